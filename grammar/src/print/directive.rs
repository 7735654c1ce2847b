//! Directives and clauses, which the two languages spell almost alike.

use super::names;
use crate::{
    Case, Clause, ClauseKind as Kind, Construct, Keyword, Language, Leaf, Model, Modifier, Procedure,
    SyntaxForm, Version,
};

/// Spells for one case in one language.
#[derive(Clone, Copy)]
pub(super) struct Speller<'a> {
    pub case: &'a Case,
    pub language: Language,
}

impl Speller<'_> {
    pub(super) fn directive(self, construct: &Construct) -> String {
        let mut clauses =
            [construct.clauses.clone(), self.case.counter_clauses(construct, self.language)].concat();
        clauses.retain(|clause| clause.kind != Kind::Nowait || !self.ends_with_nowait(construct));
        let mut name = Leaf::directive_name(&construct.leaves, self.language) + &critical_name(construct);
        name.extend(construct.clause(Kind::Flushed).map(|list| format!("({})", self.list(list).1)));
        for keyword in construct.clause(Kind::Canceled).into_iter().flat_map(Clause::keywords) {
            name += &format!(
                " {}",
                if keyword == Keyword::For { Leaf::For.name(self.language) } else { keyword.name() }
            );
        }
        let is_spelled_apart =
            |kind| matches!(kind, Kind::Name | Kind::Flushed | Kind::Canceled | Kind::When);
        self.with_clauses(name, clauses.iter().filter(|clause| !is_spelled_apart(clause.kind)))
            + &closure_clauses(self.case, construct)
    }

    /// Fortran's end directive.
    pub(super) fn end(self, construct: &Construct) -> String {
        if construct.ends_metadirective(self.language) {
            return "end metadirective".into();
        }
        let nowait = if self.ends_with_nowait(construct) { " nowait" } else { "" };
        format!(
            "end {}{}{nowait}",
            Leaf::directive_name(&construct.leaves, self.language),
            critical_name(construct)
        )
    }

    pub(super) fn ends_with_nowait(self, construct: &Construct) -> bool {
        self.language == Language::Fortran
            && self.case.version < Version::V5_2
            && construct.is_collective()
            && construct.has(Kind::Nowait)
    }

    /// The directive that makes the procedure available on the device.
    pub(super) fn declare_target(self, procedure: Procedure) -> String {
        if self.case.model() == Model::OpenAcc {
            return self.routine(procedure);
        }
        let mut clauses = Vec::from_iter(&procedure.construct.clauses);
        clauses.sort_by_key(|clause| clause.kind);
        let mut text = procedure.construct.outermost().name(self.language).to_owned();
        if let Some(list) =
            clauses.first().filter(|first| matches!(first.kind, Kind::Enter | Kind::DeclareTo))
        {
            let leaf =
                list.directive().map(|leaf| format!("{}: ", leaf.name(self.language))).unwrap_or_default();
            text += &format!(" {}({leaf}{})", list.kind.name(), names::procedure(procedure));
            clauses.remove(0);
        }
        self.with_clauses(text, clauses.into_iter())
    }

    /// The two stand-alone directives around the block of an `ordered` construct that has a `doacross` clause.
    pub(super) fn doacross(self, ordered: &Construct) -> Option<[String; 2]> {
        let wait = self.clause(ordered.clause(Kind::Doacross)?);
        let post = if self.case.version < Version::V5_2 { "depend(source)" } else { "doacross(source:)" };
        Some([format!("ordered {wait}"), format!("ordered {post}")])
    }

    pub(super) fn requires(self) -> Option<String> {
        let clauses = self.case.requirements();
        (!clauses.is_empty()).then(|| self.with_clauses("requires".into(), clauses.iter()))
    }

    fn with_clauses<'c>(self, name: String, clauses: impl Iterator<Item = &'c Clause>) -> String {
        clauses.fold(name, |text, clause| format!("{text} {}", self.clause(clause)))
    }

    pub(super) fn clause(self, clause: &Clause) -> String {
        if clause.acc_kind().is_some() {
            return self.acc_clause(clause);
        }
        let is_old_doacross = clause.kind == Kind::Doacross && self.case.version < Version::V5_2;
        let name = if is_old_doacross { Kind::Depend.name() } else { clause.kind.name() };
        let (mut modifiers, mut body) = self.parts(clause);
        match clause.directive().map(|leaf| leaf.name(self.language)) {
            // These have their modifiers after their arguments.
            Some(leaf)
                if matches!(clause.kind, Kind::Aligned | Kind::Linear | Kind::Default | Kind::Defaultmap) =>
            {
                body = format!("{body}{} {leaf}", if body.contains(": ") { "," } else { ":" })
            }
            leaf => _ = modifiers.splice(0..0, leaf.map(String::from)),
        }
        match (&modifiers[..], &body[..]) {
            ([], "") => name.to_owned(),
            ([], _) => format!("{name}({body})"),
            _ => format!("{name}({}: {body})", modifiers.join(", ")),
        }
    }

    /// What stands before the colon, and what after.
    fn parts(self, clause: &Clause) -> (Vec<String>, String) {
        let keywords = |wanted: &[Keyword]| -> Vec<String> {
            wanted
                .iter()
                .filter(|&&keyword| clause.has(keyword))
                .map(|keyword| keyword.name().to_owned())
                .collect()
        };
        let slot = |keyword| keywords(&clause.kind.rivals(keyword).collect::<Vec<_>>());
        let number = || clause.number().map(|number| number.to_string()).into_iter();
        let argument = || clause.argument.iter().map(|argument| self.case.expr_text(argument, self.language));
        let joined = |pieces: Vec<String>, between| pieces.join(between);
        let (mut modifiers, items) = self.list(clause);
        let body = match clause.kind {
            Kind::Schedule | Kind::DistSchedule => {
                modifiers = keywords(&[Keyword::Monotonic, Keyword::Nonmonotonic, Keyword::Simd]);
                joined(slot(Keyword::Static).into_iter().chain(argument()).collect(), ", ")
            }
            Kind::Order => return (slot(Keyword::Reproducible), Keyword::Concurrent.name().into()),
            Kind::NumTeams => return (number().collect(), argument().collect()),
            Kind::Doacross => return (vec!["sink".into()], argument().collect()),
            Kind::Device => return (keywords(&[Keyword::DeviceNum]), self.device(clause).into()),
            Kind::Defaultmap | Kind::Default => {
                joined([slot(Keyword::None), slot(Keyword::Scalar)].concat(), ": ")
            }
            Kind::NumThreads | Kind::Grainsize | Kind::NumTasks => {
                return (keywords(&[Keyword::Strict]), argument().collect());
            }
            Kind::Sizes | Kind::Permutation => {
                joined(clause.numbers().map(|it| it.to_string()).collect(), ", ")
            }
            Kind::When | Kind::Match => self.selector(clause),
            Kind::Transparent => {
                let kinds = ["omp_not_impex", "omp_import", "omp_export", "omp_impex"];
                clause.number().map_or("", |number| kinds[number as usize - 1]).into()
            }
            Kind::Hint => {
                let family = if self.case.version < Version::V5_0 { "lock" } else { "sync" };
                format!("omp_{family}_hint_{}", slot(Keyword::None).concat())
            }
            Kind::Message => "\"offuzz\"".into(),
            Kind::UsesAllocators if clause.has(Keyword::Pool) && self.case.version < Version::V5_2 => {
                "pool(pool_traits)".into()
            }
            Kind::UsesAllocators => {
                modifiers
                    .extend(clause.has(Keyword::Memspace).then(|| "memspace(omp_default_mem_space)".into()));
                modifiers.extend(clause.has(Keyword::Traits).then(|| "traits(pool_traits)".into()));
                slot(Keyword::Pool).concat()
            }
            Kind::Allocate => {
                let allocator = slot(Keyword::Pool).concat();
                modifiers.push(if clause.has(Keyword::Allocator) {
                    format!("allocator({allocator})")
                } else {
                    allocator
                });
                modifiers.extend(number().map(|bytes| format!("align({bytes})")));
                items
            }
            Kind::Linear | Kind::Aligned => {
                let step = number()
                    .map(|step| if clause.has(Keyword::Step) { format!("step({step})") } else { step });
                let after = joined(
                    keywords(&[Keyword::Val, Keyword::Ref, Keyword::Uval]).into_iter().chain(step).collect(),
                    ", ",
                );
                if after.is_empty() { items } else { format!("{items}: {after}") }
            }
            Kind::Depend if clause.has(Keyword::Depobj) => {
                return (vec![Keyword::Depobj.name().into()], names::depend_object(self.case, clause));
            }
            kind if kind.has_list() => {
                let is_spelled = |keyword: &Keyword| {
                    !matches!(
                        keyword,
                        Keyword::Iterator | Keyword::Mapper | Keyword::Declared | Keyword::Storage
                    )
                };
                let plain = clause.keywords().filter(is_spelled).map(|keyword| keyword.name().to_owned());
                // A dependence's type is the last thing before its list, as a map's type and an operator are.
                let at = if kind == Kind::Depend { modifiers.len() } else { 0 };
                modifiers.splice(at..at, plain);
                modifiers.extend(
                    clause.modifiers.iter().filter_map(|&modifier| self.type_or_operator(clause, modifier)),
                );
                items
            }
            _ => clause
                .keywords()
                .map(|keyword| keyword.name().to_owned())
                .chain(number())
                .chain(argument())
                .collect(),
        };
        (modifiers, body)
    }

    fn type_or_operator(self, clause: &Clause, modifier: Modifier) -> Option<String> {
        match modifier {
            Modifier::MapType(_) if clause.has(Keyword::Storage) => Some(Keyword::Storage.name().into()),
            Modifier::MapType(map_type) => Some(map_type.name().into()),
            Modifier::Operator(op) if self.case.reduces_by_operator(clause) => {
                Some(names::defined_operator(op))
            }
            Modifier::Operator(op) if clause.has(Keyword::Declared) => {
                Some(names::declared_reduction(clause, op))
            }
            Modifier::Operator(op) => {
                Some(op.identifier(self.language).expect("the case is legal in its language").into())
            }
            Modifier::Keyword(_)
            | Modifier::Directive(_)
            | Modifier::Number(_)
            | Modifier::Mapper(_)
            | Modifier::Listed(..) => None,
        }
    }

    fn device(self, clause: &Clause) -> &'static str {
        match (clause.has(Keyword::LastDevice), self.language) {
            (false, _) => "omp_get_default_device()",
            // With no device, the default one stands for the host.
            (true, Language::C | Language::Cxx) => "MAX(omp_get_num_devices() - 1, omp_get_default_device())",
            (true, Language::Fortran) => "max(omp_get_num_devices() - 1, omp_get_default_device())",
        }
    }
}

/// All `critical` constructs of one name must have one hint, so the name holds the hint.
fn critical_name(construct: &Construct) -> String {
    let Some(number) = construct.clause(Kind::Name).and_then(Clause::number) else { return String::new() };
    let hint = construct.clause(Kind::Hint).into_iter().flat_map(Clause::keywords);
    format!(" (lock{number}{})", hint.map(|keyword| format!("_{}", keyword.name())).collect::<String>())
}

impl Case {
    /// One of its clauses as a program spells it.
    pub fn clause_text(&self, clause: &Clause, language: Language) -> String {
        Speller { case: &self.named_for(language, None), language }.clause(clause)
    }

    /// The context selector of one of its `when` or `match` clauses.
    pub fn selector_text(&self, clause: &Clause, language: Language) -> String {
        Speller { case: &self.named_for(language, None), language }.selector(clause)
    }
}

/// The clauses of a target construct for its closures, each after a space.
fn closure_clauses(case: &Case, target: &Construct) -> String {
    let clause = |closure: Procedure| match names::closure(closure) {
        name if closure.signature.has(SyntaxForm::MappedClosure) => format!(" map(to: {name})"),
        name if closure.signature.has(SyntaxForm::FirstprivateClosure) => format!(" firstprivate({name})"),
        _ => String::new(),
    };
    case.host_closures(target).into_iter().map(clause).collect()
}
