//! The rewrites that make a case one of C++: classes, closures, templates and the library.

mod classes;
mod closures;
mod functions;
mod variables;

use offuzz_grammar::{Case, ClauseKind, Language, Leaf, Procedure, ProcedureId, Stmt, SyntaxForm, Version};

use crate::config;
use crate::procedures::Side;
use crate::rewriter::Rewriter;
pub(crate) use classes::CLASSES;
pub(crate) use closures::OBJECTS;
pub(crate) use functions::PLAIN_FUNCTIONS;
pub(crate) use variables::{CONTAINERS, GLOBALS};

impl Rewriter<'_> {
    /// One of these that the case may have. Few cases may have one of the library.
    fn cxx_syntax_form(&mut self, syntax_forms: &[SyntaxForm]) -> Option<SyntaxForm> {
        let may_use = |&syntax_form: &SyntaxForm| {
            !syntax_form.is_of_library() || self.style.may_use_library || self.features.favours(syntax_form)
        };
        self.syntax_form_among(&Vec::from_iter(syntax_forms.iter().copied().filter(may_use)))
    }

    /// Makes the change to one of the first few candidates that it leaves legal.
    fn try_on<T: Copy>(
        &mut self,
        case: &mut Case,
        mut candidates: Vec<T>,
        change: impl Fn(&mut Case, T),
    ) -> Option<()> {
        self.dice.shuffle(&mut candidates);
        let changed = candidates.into_iter().take(config::CXX_CANDIDATES).find_map(|candidate| {
            let mut changed = case.clone();
            change(&mut changed, candidate);
            changed.check(Language::Cxx).is_ok().then_some(changed)
        });
        changed.map(|changed| *case = changed)
    }

    /// A procedure that is still written as in C: one that the case has, or a new one.
    fn plain_procedure(
        &mut self,
        case: &mut Case,
        side: Side,
        suits: impl Fn(&Case, Procedure) -> bool,
    ) -> Option<ProcedureId> {
        let is_fit = |case: &Case, it: Procedure| {
            it.construct.is_for_host() == (side == Side::Host)
                && it.signature.syntax_forms.iter().all(|&syntax_form| syntax_form == SyntaxForm::External)
                && it.signature.directives.is_empty()
                && !it.construct.has(ClauseKind::Indirect)
                && suits(case, it)
        };
        let old = Vec::from_iter(case.definitions().filter(|&it| is_fit(case, it)).map(Procedure::id));
        if let Some(id) = self.dice.any(&old).filter(|_| self.dice.chance(config::OLD_PROCEDURE)) {
            return Some(id);
        }
        match side {
            Side::Host => self.outline_on_host(case),
            Side::Device if self.dice.one_in(5) => self.function(case),
            Side::Device => self.outline_on_device(case),
        }?;
        case.definitions().next_back().filter(|&it| is_fit(case, it)).map(Procedure::id)
    }

    fn either_side(&mut self) -> Side {
        if self.dice.flip() { Side::Host } else { Side::Device }
    }
}

/// How a procedure that no directive can list gets to the device.
#[derive(Clone, Copy)]
enum Availability {
    /// Because a kernel calls it.
    Implicit,
    /// By a pair of directives around it.
    Delimited,
}

fn make_unnamed(case: &mut Case, id: ProcedureId, availability: Availability) {
    let leaf = match availability {
        Availability::Implicit if case.version >= Version::V5_0 => Leaf::Call,
        _ if case.version >= Version::V5_1 => Leaf::BeginDeclareTarget,
        _ => Leaf::DeclareTarget,
    };
    case.procedure_mut(id).0.syntax_forms.remove(&SyntaxForm::External);
    for stmt in case.procedures.iter_mut().filter(|stmt| stmt.signature().is_some_and(|it| it.id == id)) {
        if let Stmt::Omp(definition) = stmt
            && !definition.is_for_host()
        {
            (definition.leaves, definition.clauses) = (vec![leaf], Vec::new());
        }
    }
}

fn is_called_once(case: &Case, procedure: Procedure) -> bool {
    case.call_count(procedure.id()) == 1 && !procedure.is_recursive()
}
