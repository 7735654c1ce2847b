//! Atoms: the names of features. A case's atoms are computed from its tree.
//!
//! `catalog.txt` lists the ids of the OffTarget catalog (github.com/sbryngelson/offtarget, MIT). offuzz
//! adds ids, in the same style, for the features that it generates and the catalog does not name.

mod base;
mod cxx;
mod data;
mod forms;
mod holding;
mod procedures;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use strum::VariantArray;

use crate::tables::clauses::Takes;
use crate::{
    BuildOption, ClauseKind, DIRECTIVES, Keyword, Language, Leaf, MapType, Model, Reduction, Subject,
    SyntaxForm, Version, openacc,
};
pub use forms::Form;

pub type AtomSet = BTreeSet<Atom>;

/// A feature that the tree can express.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    /// An index into [`DIRECTIVES`], and the language if the directive's name depends on it.
    Directive(usize, Option<Language>),
    Clause(ClauseKind),
    Keyword(ClauseKind, Keyword),
    Operator(ClauseKind, Reduction),
    MapType(MapType),
    /// The clause has the argument or the number that it may go without.
    Argument(ClauseKind),
    Number(ClauseKind),
    DirectiveName(ClauseKind),
    Form(Form),
    SyntaxForm(SyntaxForm),
    Option(BuildOption),
}

/// Directives and clauses that are written only as a part of something else, with the atom of that.
const PARTS: &[(&str, &str)] = &[
    ("omp.directive.depobj", "omp.clause.depend.depobj"),
    ("omp.clause.destroy", "omp.clause.depend.depobj"),
    ("omp.directive.begin_metadirective", "omp.directive.metadirective"),
    ("omp.clause.otherwise", "omp.clause.when.otherwise"),
    ("omp.clause.initializer", "omp.directive.declare_reduction"),
    ("omp.clause.allocator", "omp.directive.allocate"),
    ("omp.clause.align", "omp.directive.allocate"),
];

static BY_ID: LazyLock<BTreeMap<String, Atom>> = LazyLock::new(|| {
    let directives = DIRECTIVES
        .iter()
        .flat_map(|leaves| Language::VARIANTS.iter().map(|&language| Atom::directive(leaves, language)));
    directives
        .chain(ClauseKind::all().flat_map(Atom::of_kind))
        .chain(MapType::VARIANTS.iter().copied().map(Atom::MapType))
        .chain(Form::VARIANTS.iter().copied().map(Atom::Form))
        .chain(SyntaxForm::VARIANTS.iter().copied().map(Atom::SyntaxForm))
        .chain(BuildOption::VARIANTS.iter().copied().map(Atom::Option))
        .map(|atom| (atom.to_string(), atom))
        .collect()
});

impl Atom {
    /// Every atom, in the order of their ids.
    pub fn all() -> impl Iterator<Item = Atom> {
        BY_ID.values().copied()
    }

    fn of_kind(kind: ClauseKind) -> Vec<Atom> {
        let row = kind.row();
        let has_operators = matches!(kind.core(), ClauseKind::Reduction | ClauseKind::InReduction);
        let operators = Reduction::VARIANTS.iter().filter(|op| has_operators && op.exists_in(kind.since()));
        [Atom::Clause(kind)]
            .into_iter()
            .chain(row.atom_keywords().map(|keyword| Atom::Keyword(kind, keyword)))
            .chain(operators.map(|&op| Atom::Operator(kind, op)))
            .chain(matches!(row.argument, Takes::Optional(..)).then_some(Atom::Argument(kind)))
            .chain(matches!(row.number, Takes::Optional(..)).then_some(Atom::Number(kind)))
            .chain(kind.names_leaf_since().map(|_| Atom::DirectiveName(kind)))
            .collect()
    }

    pub fn from_id(id: &str) -> Option<Atom> {
        let shared = || {
            let atom = *BY_ID.get(&id.replacen("form.acc.", "form.omp.", 1))?;
            atom.since_in(Model::OpenAcc).map(|_| atom)
        };
        let known = BY_ID.get(PARTS.iter().find(|(part, _)| *part == id).map_or(id, |(_, whole)| whole));
        known.copied().or_else(shared)
    }

    /// Its id in a program of this model. A form that both have goes by either name.
    pub fn id_in(self, model: Model) -> String {
        match model {
            Model::OpenMp => self.to_string(),
            Model::OpenAcc => self.to_string().replacen("form.omp.", "form.acc.", 1),
        }
    }

    /// The oldest version of the model in which offuzz uses it, if there is one.
    pub fn since_in(self, model: Model) -> Option<Version> {
        match self.since() {
            since if since.model() == model => Some(since),
            _ if model == Model::OpenAcc => openacc::since(self),
            _ => None,
        }
    }

    /// Whether the model of this version has it by then.
    pub fn is_known_by(self, version: Version) -> bool {
        self.since_in(version.model()).is_some_and(|since| since <= version)
    }

    /// Whether this version or an older one of its model has it in the language.
    pub fn exists_by(self, newest: Version, language: Language) -> bool {
        newest
            .model()
            .versions()
            .iter()
            .any(|&version| version <= newest && self.exists_at(version, language))
    }

    /// The ids of directives and clauses that another atom stands for.
    pub fn parts() -> impl Iterator<Item = &'static str> {
        PARTS.iter().map(|&(part, _)| part)
    }

    /// The ids of the OffTarget catalog, whether or not the tree can express them.
    pub fn catalog() -> impl Iterator<Item = &'static str> {
        include_str!("catalog.txt").lines()
    }

    pub fn directive(leaves: &[Leaf], language: Language) -> Atom {
        let index =
            DIRECTIVES.iter().position(|&known| known == leaves).expect("the leaves make a directive");
        Atom::Directive(index, leaves.contains(&Leaf::For).then_some(language.base()))
    }

    /// The clause that it is, or is a part of.
    pub fn clause(self) -> Option<ClauseKind> {
        match self {
            Atom::Clause(kind)
            | Atom::Keyword(kind, _)
            | Atom::Operator(kind, _)
            | Atom::Argument(kind)
            | Atom::Number(kind)
            | Atom::DirectiveName(kind) => Some(kind),
            Atom::MapType(_) => Some(ClauseKind::Map),
            Atom::Directive(..) | Atom::Form(_) | Atom::SyntaxForm(_) | Atom::Option(_) => None,
        }
    }

    /// Whether it says how a program is built, and so belongs to no construct.
    pub fn is_of_build(self) -> bool {
        matches!(self, Atom::Option(_))
            || matches!(self, Atom::SyntaxForm(syntax_form) if syntax_form.subject() == Subject::Case)
            || matches!(self, Atom::Form(form) if form.row().id.starts_with("build."))
    }

    pub fn exists_in(self, language: Language) -> bool {
        match self {
            Atom::Directive(index, only) => {
                only.is_none_or(|only| only == language.base())
                    && DIRECTIVES[index].iter().all(|leaf| leaf.exists_in(language))
            }
            Atom::Operator(_, op) => op.identifier(language).is_some(),
            Atom::Keyword(kind, keyword) => kind.takes(keyword, self.since(), language),
            // From 6.0 Fortran gives these only a `c_ptr`.
            Atom::DirectiveName(ClauseKind::IsDevicePtr | ClauseKind::UseDevicePtr) => language.is_like_c(),
            Atom::Form(form) => form.row().exists_in(language),
            Atom::SyntaxForm(syntax_form) => syntax_form.row().exists_in(language),
            Atom::Option(BuildOption::Cxx20) => language == Language::Cxx,
            _ => true,
        }
    }

    pub fn is_only_in_cxx(self) -> bool {
        Language::VARIANTS.iter().all(|&language| self.exists_in(language) == (language == Language::Cxx))
    }

    /// The oldest version in which offuzz uses it in every language that has it. That is one of OpenMP if both models have it.
    pub fn since(self) -> Version {
        let optional = |takes| if let Takes::Optional(since, _) = takes { Some(since) } else { None };
        let in_row = match self {
            Atom::Directive(index, _) => Some(Leaf::since(DIRECTIVES[index])),
            Atom::Keyword(kind, keyword) => kind.takes_since(keyword),
            Atom::Argument(kind) => optional(kind.row().argument),
            Atom::Number(kind) => optional(kind.row().number),
            Atom::DirectiveName(kind) => kind.names_leaf_since(),
            Atom::Form(form) => Some(form.row().since),
            Atom::SyntaxForm(syntax_form) => Some(syntax_form.row().since),
            Atom::Option(BuildOption::Cxx20) => Some(Version::V5_1),
            Atom::Option(_) => Some(Version::V4_5),
            Atom::Clause(_) | Atom::Operator(..) | Atom::MapType(_) => None,
        };
        in_row.max(self.clause().map(ClauseKind::since)).expect("it has a row, or its clause has")
    }

    /// Whether the version has it: 6.0 drops what 5.2 deprecates.
    pub fn exists_at(self, version: Version, language: Language) -> bool {
        let remains = match self {
            Atom::Directive(index, _) => Leaf::exist_at(DIRECTIVES[index], version, language),
            Atom::Operator(_, op) => op.exists_in(version),
            Atom::Keyword(kind, keyword) => kind.takes(keyword, version, language),
            Atom::Clause(kind @ ClauseKind::DeclareTo) => kind.goes_on(Leaf::DeclareTarget, version),
            // Only from 5.0 are the functions of `std::complex` on the device unasked.
            Atom::Form(Form::Complex) => language != Language::Cxx || version >= Version::V5_0,
            _ => true,
        };
        let is_sayable = version.model() == Model::OpenMp || openacc::exists_at(self, version, language);
        self.exists_in(language) && self.is_known_by(version) && remains && is_sayable
    }

    /// The version and the section of the specification that define it.
    pub fn section(self) -> Option<&'static str> {
        Some(match self {
            Atom::SyntaxForm(syntax_form) => syntax_form.row().section,
            _ if self.is_of_build() => return None,
            Atom::Directive(index, _) => match DIRECTIVES[index] {
                [leaf] => leaf.section(),
                [Leaf::Acc(_), _] => "3.3 §2.11",
                _ => "5.2 §17.3",
            },
            Atom::Operator(ClauseKind::Acc(_), _) => "3.3 §2.5.15",
            Atom::Operator(..) => "5.2 §5.5.3",
            Atom::DirectiveName(kind) if kind != ClauseKind::If => "6.0 §5.4",
            Atom::Form(form) => form.row().section,
            _ => self.clause().expect("the others belong to clauses").section(),
        })
    }
}

/// As its id.
impl Serialize for Atom {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Atom {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Atom, D::Error> {
        let id = String::deserialize(deserializer)?;
        Atom::from_id(&id)
            .ok_or_else(|| de::Error::custom(format!("this version of offuzz has no atom {id}")))
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let optional = |takes| if let Takes::Optional(_, name) = takes { name } else { "" };
        let model = self.since().model().sentinel();
        let (kind, part) = match *self {
            Atom::Directive(index, language) => {
                return match DIRECTIVES[index] {
                    [Leaf::Call] => f.write_str("base.device.implicit_routine"),
                    [Leaf::HostCall] => f.write_str("form.omp.target_in_procedure"),
                    [Leaf::Buffer] => f.write_str("form.omp.target_memory_routines"),
                    leaves => {
                        let name = Leaf::directive_name(leaves, language.unwrap_or(Language::C));
                        write!(f, "{model}.directive.{}", name.replace(' ', "_"))
                    }
                };
            }
            Atom::Form(form) => return f.write_str(form.row().id),
            Atom::SyntaxForm(syntax_form) => return f.write_str(syntax_form.row().id),
            Atom::Option(option) => return write!(f, "build.option.{option}"),
            Atom::Clause(ClauseKind::Flushed) => return f.write_str("form.omp.flush_list"),
            Atom::Clause(ClauseKind::Canceled) => return f.write_str("form.omp.canceled_region"),
            Atom::Clause(ClauseKind::Name) => return f.write_str("form.omp.critical_named"),
            Atom::Clause(ClauseKind::DeclareTo) => return f.write_str("form.omp.declare_target_to"),
            Atom::Clause(ClauseKind::Acc(kind)) if kind.special_id().is_some() => {
                return f.write_str(kind.special_id().unwrap_or_default());
            }
            Atom::Clause(kind) => return write!(f, "{model}.clause.{}", kind.name()),
            Atom::Keyword(kind, keyword) => (kind, keyword.name()),
            Atom::Operator(kind, op) => (kind, op.row().0),
            Atom::MapType(map_type) => (ClauseKind::Map, map_type.name()),
            Atom::Argument(kind) => (kind, optional(kind.row().argument)),
            Atom::Number(kind) => (kind, optional(kind.row().number)),
            Atom::DirectiveName(kind) => (kind, "directive_name"),
        };
        write!(f, "{model}.clause.{}.{part}", kind.name())
    }
}

impl From<Form> for Atom {
    fn from(form: Form) -> Atom {
        Atom::Form(form)
    }
}

impl From<ClauseKind> for Atom {
    fn from(kind: ClauseKind) -> Atom {
        Atom::Clause(kind)
    }
}

impl From<SyntaxForm> for Atom {
    fn from(syntax_form: SyntaxForm) -> Atom {
        Atom::SyntaxForm(syntax_form)
    }
}

impl From<openacc::AccKind> for Atom {
    fn from(kind: openacc::AccKind) -> Atom {
        Atom::Clause(kind.into())
    }
}

impl From<openacc::AccLeaf> for Atom {
    fn from(leaf: openacc::AccLeaf) -> Atom {
        Atom::directive(&[Leaf::Acc(leaf)], Language::C)
    }
}
