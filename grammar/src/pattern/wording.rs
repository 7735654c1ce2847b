//! A pattern in one line.

use std::fmt;

use super::{Fact, ItemShape, Pattern, Site};
use crate::openacc::AccKind;
use crate::{Atom, ClauseKind, Form, Language, Leaf, Model, Scalar};

#[derive(Clone, Copy)]
struct Dialect {
    language: Language,
    model: Model,
}

/// The first of each pair goes without saying beside the second.
const IMPLIED: &[(Form, Form)] = &[
    (Form::PrivateArray, Form::PrivateArrayDynamic),
    (Form::PrivateArrayDynamicWrite, Form::PrivateArrayDynamic),
    (Form::PrivateArrayDynamic, Form::Vla),
    (Form::DynamicArray, Form::PointerToPointer),
    (Form::GlobalVariable, Form::Link),
    (Form::GlobalVariable, Form::DeclareCreate),
    (Form::GlobalVariable, Form::DeclareCopyin),
    (Form::GlobalVariable, Form::DeclareLink),
    (Form::GlobalVariable, Form::CommonBlock),
    (Form::Record, Form::PointerComponent),
    (Form::Record, Form::AllocComponent),
    (Form::Record, Form::NestedType),
    (Form::Record, Form::StructPointer),
    (Form::Record, Form::ExtendedType),
    (Form::AllocComponent, Form::AllocComponentWhole),
    (Form::DeclareMapper, Form::DefaultMapper),
    (Form::DefaultMapper, Form::NestedMapper),
    (Form::NestedType, Form::NestedMapper),
    (Form::NestedType, Form::DynamicStructures),
    (Form::DerivedArray, Form::ComponentsInArray),
    (Form::DerivedArray, Form::MapperOnArray),
    (Form::DynamicStructures, Form::LinkedStructures),
    (Form::Member, Form::AttachLater),
    (Form::NamedConstant, Form::ConstantTable),
    (Form::SeveralFiles, Form::CallAcrossFiles),
    (Form::SeveralFiles, Form::LinkOrder),
    (Form::SeveralFiles, Form::Archive),
    (Form::SeveralFiles, Form::MainInArchive),
    (Form::SeveralFiles, Form::SharedLibrary),
    (Form::SeveralFiles, Form::Submodule),
];

/// The words for those of the facts that no other implies.
fn described(facts: &[Fact], dialect: Dialect) -> String {
    let of = |form: Form| Fact::Atom(form.into());
    let is_implied =
        |fact| IMPLIED.iter().any(|&(implied, by)| fact == of(implied) && facts.contains(&of(by)));
    let mut words =
        Vec::from_iter(facts.iter().filter(|&&fact| !is_implied(fact)).map(|&it| word(it, dialect)));
    words.dedup();
    joined(words, " and ")
}

/// In the words of OpenACC if it names something that only OpenACC has.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let model = self.atoms().into_iter().map(|atom| atom.since().model()).max();
        f.write_str(&self.text_in(model.unwrap_or_default()))
    }
}

impl Pattern {
    /// One line, in the words of this model.
    pub fn text_in(&self, model: Model) -> String {
        let dialect = Dialect { language: self.language, model };
        let variables =
            self.declares.iter().map(|kind| format!("a variable with {}", described(kind, dialect)));
        let (of_build, others): (Vec<Atom>, _) = self.anywhere.iter().partition(|atom| atom.is_of_build());
        let of_build = described(&Vec::from_iter(of_build.into_iter().map(Fact::Atom)), dialect);
        let anywhere = [joined(others.iter().map(|atom| atom.id_in(model)), " with "), of_build];
        let anywhere = anywhere.into_iter().filter(|words| !words.is_empty());
        let sites = self.sites.iter().map(|place| site(place, dialect));
        let text = joined(sites.chain(variables).chain(anywhere), ", and ");
        if text.is_empty() { "a plain program".into() } else { text }
    }
}

fn joined(words: impl IntoIterator<Item = String>, between: &str) -> String {
    words.into_iter().collect::<Vec<_>>().join(between)
}

fn site(place: &Site, dialect: Dialect) -> String {
    let is_clause = |fact: &&Fact| matches!(fact, Fact::Atom(atom) if atom.clause().is_some());
    let choices: Vec<_> = place.facts.iter().map(|&fact| vec![fact]).collect();
    let clauses = place.facts.iter().filter_map(|&fact| clause(fact, &choices, dialect));
    let clauses = joined(place.items.iter().map(|each| item(each, dialect)).chain(clauses), " and ");
    let name = |leaves: &[Leaf]| Leaf::directive_name(leaves, dialect.language);
    let rule = &place.directives;
    let mut text = match (&rule.with[..], &rule.without[..], &rule.except[..]) {
        ([], [], []) => "any directive".to_owned(),
        ([], [cure], []) => format!("any directive without {}", name(&[*cure])),
        ([], ..) => "some directives".to_owned(),
        (with, [], []) => name(with),
        (with, [cure], []) => format!("{} without {}", name(with), name(&[*cure])),
        (with, _, []) => format!("plain {}", name(with)),
        (with, ..) => format!("some forms of {}", name(with)),
    };
    if !clauses.is_empty() {
        text = format!("{clauses} on {text}");
    }
    let most_trips = place.facts.iter().rfind(|fact| matches!(fact, Fact::Trips(_)));
    let shapes = place
        .facts
        .iter()
        .filter(|fact| !is_clause(fact) && !matches!(fact, Fact::Trips(_)))
        .chain(most_trips);
    let shapes = described(&Vec::from_iter(shapes.copied()), dialect);
    if !shapes.is_empty() {
        text += &format!(" with {shapes}");
    }
    match &place.inner[..] {
        [] => text,
        inner => {
            format!("{} inside {text}", joined(inner.iter().map(|place| site(place, dialect)), " and "))
        }
    }
}

fn item(shape: &ItemShape, dialect: Dialect) -> String {
    let choices = |wanted: fn(Fact) -> bool, between| {
        let chosen = shape.0.iter().filter(move |choice| wanted(choice[0]));
        chosen.map(move |choice| joined(choice.iter().map(|&fact| word(fact, dialect)), between))
    };
    let has = |fact| shape.facts().any(|held| held == fact);
    let clauses = shape.0.iter().map(|choice| {
        let spelled = choice.iter().filter_map(|&fact| match fact {
            Fact::Atom(Atom::Form(Form::ImplicitMap)) | Fact::Unlisted => Some(word(fact, dialect)),
            _ => clause(fact, &shape.0, dialect),
        });
        joined(spelled, " or ")
    });
    let clauses = joined(clauses.filter(|words| !words.is_empty()), " with ");

    let rank = shape.facts().filter(|fact| matches!(fact, Fact::Scalar | Fact::Rank(_))).last();
    let mut object = match rank {
        _ if has(Fact::Atom(Form::StridedUpdate.into())) => "a strided section".to_owned(),
        _ if has(Fact::Section) => "a section".to_owned(),
        Some(rank) => word(rank, dialect),
        None => joined(choices(|fact| matches!(fact, Fact::ListedInside(_)), ""), " and "),
    };
    if let Some(rank @ Fact::Rank(2..)) = rank.filter(|_| has(Fact::Section)) {
        object += &format!(" of {}", word(rank, dialect));
    }
    for detail in choices(|fact| matches!(fact, Fact::Offset | Fact::ComputedLength), "") {
        object += &format!(" {detail}");
    }
    if clauses.is_empty() && object.is_empty() {
        object = "a variable".into();
    }
    let types = choices(|fact| matches!(fact, Fact::Element(_)), " or ").map(|types| format!("type {types}"));
    let text = joined([clauses, object].into_iter().chain(types).filter(|words| !words.is_empty()), " of ");
    let is_detail = |fact| match fact {
        Fact::Atom(Atom::Form(form)) => !matches!(form, Form::ImplicitMap | Form::StridedUpdate),
        _ => matches!(
            fact,
            Fact::Real | Fact::Allocated | Fact::InRecord | Fact::Stored | Fact::Updated | Fact::Written
        ),
    };
    match described(&Vec::from_iter(shape.facts().filter(|&fact| is_detail(fact))), dialect) {
        details if details.is_empty() => text,
        details => format!("{text} with {details}"),
    }
}

/// If the fact is a clause: its name, with the parts of it that are among `choices`.
fn clause(fact: Fact, choices: &[Vec<Fact>], dialect: Dialect) -> Option<String> {
    let Fact::Atom(Atom::Clause(kind)) = fact else { return None };
    let is_part =
        |fact| matches!(fact, Fact::Atom(atom) if atom.clause() == Some(kind) && atom != kind.into());
    let parts = choices.iter().filter(|choice| is_part(choice[0]));
    let parts =
        joined(parts.map(|choice| joined(choice.iter().map(|&fact| word(fact, dialect)), " or ")), ", ");
    let name = match kind {
        ClauseKind::Name | ClauseKind::Acc(AccKind::Named) => "a name",
        ClauseKind::When => "metadirective when",
        kind => kind.name(),
    };
    Some(if parts.is_empty() { name.into() } else { format!("{name}({parts})") })
}

fn word(fact: Fact, dialect: Dialect) -> String {
    let in_words = |name: String| {
        name.chars()
            .flat_map(|letter| letter.is_uppercase().then_some(' ').into_iter().chain(letter.to_lowercase()))
            .collect::<String>()
    };
    let is_openacc = dialect.model == Model::OpenAcc;
    match fact {
        Fact::Atom(Atom::Form(Form::ImplicitMap)) if is_openacc => "implicit data clause".into(),
        Fact::Atom(Atom::Form(Form::GlobalVariable)) if is_openacc => "declare".into(),
        Fact::Unlisted if is_openacc => "implicit attribute".into(),
        Fact::Atom(Atom::Clause(ClauseKind::DeclareTo)) => "declare target to".into(),
        Fact::Atom(Atom::Clause(kind)) => kind.name().into(),
        Fact::Atom(Atom::Operator(_, op)) => op.identifier(dialect.language).unwrap_or_default().into(),
        Fact::Atom(Atom::Form(Form::ImplicitMap)) => "implicit map".into(),
        Fact::Atom(Atom::Form(Form::MapTwice)) => "a second map of it".into(),
        Fact::Atom(Atom::Form(Form::Record)) => {
            if dialect.language.is_like_c() { "a structure" } else { "a derived type" }.into()
        }
        Fact::Atom(Atom::Form(Form::StructPointer)) => "a structure behind a pointer".into(),
        Fact::Atom(Atom::Form(Form::MapperOfExtendedType)) => "type extension".into(),
        Fact::Atom(Atom::Form(Form::Vla)) => "an array of run-time size".into(),
        Fact::Atom(Atom::Form(Form::PrivateArrayDynamic)) => "a private array of run-time size".into(),
        Fact::Atom(Atom::Form(Form::DeclareLink)) => "declare link".into(),
        Fact::Atom(Atom::Form(Form::GlobalVariable)) => "declare target".into(),
        Fact::Atom(Atom::Form(Form::Link)) => "declare target link".into(),
        Fact::Atom(Atom::Form(Form::AllocComponent | Form::AllocComponentWhole)) => {
            "an allocatable component".into()
        }
        Fact::Atom(Atom::Form(Form::DynamicArray)) => "allocated storage".into(),
        Fact::Atom(Atom::Form(Form::QueryIdentity)) => "a query of the launch".into(),
        Fact::Atom(Atom::Form(Form::NonRectangular)) => "a non-rectangular nest".into(),
        Fact::Atom(Atom::Form(Form::Archive)) => "a static archive".into(),
        Fact::Atom(Atom::Form(Form::MainInArchive)) => "the main program in a static archive".into(),
        Fact::Atom(Atom::Form(Form::LinkOrder)) => "the main program linked last".into(),
        Fact::Atom(Atom::Option(option)) => format!("the build option {option}"),
        Fact::Uses(atom) => word(Fact::Atom(atom), dialect),
        Fact::Atom(atom) => atom.to_string().rsplit('.').next().unwrap_or_default().replace('_', " "),
        Fact::OfElement => "an array's element".into(),
        Fact::Element(scalar) => Scalar::name(scalar, dialect.language),
        Fact::Scalar => "a scalar".into(),
        Fact::Rank(1) => "an array".into(),
        Fact::Rank(rank) => format!("an array of rank {rank} or more"),
        Fact::Unlisted => "implicit firstprivate".into(),
        Fact::ListedInside(clause) => format!("an inner {} item", word(Fact::Atom(clause), dialect)),
        Fact::Section => "a section".into(),
        Fact::Offset => "at an offset".into(),
        Fact::ComputedLength => "with a computed length".into(),
        Fact::Real => "a real type".into(),
        Fact::Allocated => "allocated storage".into(),
        Fact::InRecord => word(Fact::Atom(Form::Record.into()), dialect),
        Fact::Stored => "a store".into(),
        Fact::Updated => "an update".into(),
        Fact::Written => "an assignment to it".into(),
        Fact::WideArgument => "an argument of 64 bits".into(),
        Fact::ComputedArgument => "a computed argument".into(),
        Fact::FalseCondition => "a false condition".into(),
        Fact::Trips(count) => format!("{count} or more iterations"),
        Fact::NoTrips => "no iterations".into(),
        Fact::Downward => "a loop that counts down".into(),
        Fact::Stepped => "a step beyond 1".into(),
        Fact::ComputedBounds => "computed bounds".into(),
        Fact::Counter(scalar) => format!("a loop variable of type {}", scalar.name(dialect.language)),
        Fact::SequentialLoop => "a sequential loop".into(),
        Fact::Unary(op) => format!("the operation{}", in_words(format!("{op:?}"))),
        Fact::Binary(op) => format!("the operation{}", in_words(format!("{op:?}"))),
    }
}
