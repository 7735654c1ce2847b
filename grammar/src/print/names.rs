//! The names of what a program declares beyond the case's variables.

use crate::procedure::NUMBERS_OF_A_CASE;
use crate::{
    Case, Clause, Indirection, Keyword, Language, Modifier, Procedure, ProcedureId, Reduction, Stmt,
    StructureId, SyntaxForm, Type, VarId,
};

/// Parts a global's own name from what makes it unique in a batch.
const IN_CASE: &str = "_in_";
pub(super) const THIS: &str = "this";
pub(super) const NAMESPACE_OF_FUNCTIONS: &str = "kernels";

impl Case {
    /// With a number for each structure. In C, as the `nth` case of a program, also with names of its own for what
    /// stands at file scope, and with pointers for the scalars and structures that are passed by reference.
    pub(super) fn named_for(&self, language: Language, nth: Option<usize>) -> Case {
        let mut named = self.clone();
        // Also in Fortran, where a `bind(c)` name is the whole program's.
        named.renumber_procedures(|ProcedureId(id)| {
            ProcedureId(id + NUMBERS_OF_A_CASE * nth.unwrap_or(0) as i64)
        });
        let nth = nth.filter(|_| language.is_like_c());
        let number = NUMBERS_OF_A_CASE * nth.unwrap_or(0) as i64;
        for (index, structure) in named.structures.iter_mut().enumerate() {
            structure.number = number as usize + index + 1;
        }
        for dummy in self.definitions().flat_map(|it| &it.signature.dummies).filter(|_| language.is_like_c())
        {
            let ty = &mut named.variables[dummy.variable.0].ty;
            if !dummy.passing.keeps_type() && matches!(ty, Type::Scalar(_) | Type::Structure(_)) {
                *ty = ty.clone().behind(Indirection::CPointer);
            }
        }
        for variable in named.variables.iter_mut().filter(|variable| variable.storage.is_at_file_scope()) {
            variable.name.extend(nth.map(|nth| format!("{IN_CASE}{nth}")));
        }
        named.walk_mut(&mut |stmt| {
            let Stmt::Omp(construct) = stmt else { return };
            for clause in construct.clauses.iter_mut().filter(|clause| clause.has(Keyword::Declared)) {
                clause.modifiers.extend(nth.map(|nth| Modifier::Number(nth as _)));
            }
        });
        if language == Language::Cxx {
            self.name_for_cxx(&mut named);
        }
        named
    }

    /// Names are qualified, and a lambda's body has those of what it captures.
    fn name_for_cxx(&self, named: &mut Case) {
        named.building.is_cxx = true;
        for (id, variable) in self.ids().zip(&mut named.variables) {
            variable.syntax_forms.extend(self.is_std_array(id).then_some(SyntaxForm::StdArray));
            if self.is_this(id) {
                variable.name = THIS.into();
            } else if variable.has(SyntaxForm::StaticMember) {
                variable.name = format!("{0}_holder::{0}", variable.name);
            } else if variable.has(SyntaxForm::VariableInNamespace) {
                variable.name.insert_str(0, "grid::");
            }
        }
        let callers_first = self.live_procedures().into_iter().filter_map(|id| self.procedure(id));
        for (dummy, source) in callers_first.flat_map(|lambda| self.captured_by_name(lambda)) {
            let is_explicit = named[source].has(SyntaxForm::ExplicitThis);
            named.variables[dummy.0].name = named[source].name.clone();
            named.variables[dummy.0].syntax_forms.extend(is_explicit.then_some(SyntaxForm::ExplicitThis));
        }
    }

    /// In a member function a parameter could hide a member, or a member a global, if their names had one form.
    pub(super) fn field_name(&self, structure: StructureId, number: usize) -> String {
        let mut objects = self.definitions().filter_map(|it| it.signature.object());
        match self[structure].has(SyntaxForm::StdPair) {
            true => ["first", "second"][number].into(),
            false if objects.any(|this| self[this].ty == Type::Structure(structure)) => field(number) + "_",
            false => field(number),
        }
    }

    /// The variable as output names it.
    pub(super) fn label(&self, variable: VarId) -> &str {
        unqualified(&self[variable].name).split(IN_CASE).next().unwrap_or_default()
    }
}

pub(super) fn procedure(procedure: Procedure) -> String {
    called(procedure) + if procedure.signature.selector().is_some() { "_variant" } else { "" }
}

/// The call of a variant names its base procedure.
pub(super) fn called(procedure: Procedure) -> String {
    format!("{}{}", if procedure.is_function() { "calc" } else { "work" }, procedure.id().0)
}

/// The procedure that a constant names.
pub(super) fn named_procedure(case: &Case, id: i64) -> String {
    case.procedure(ProcedureId(id)).map_or_else(String::new, |procedure| match called(procedure) {
        name if procedure.signature.has(SyntaxForm::FunctionInNamespace) => {
            format!("{NAMESPACE_OF_FUNCTIONS}::{name}")
        }
        name if procedure.signature.has(SyntaxForm::StaticMethod) => format!("{name}_holder::{name}"),
        name => name,
    })
}

pub(super) fn unqualified(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

/// The variable that holds a closure from the host.
pub(super) fn closure(procedure: Procedure) -> String {
    match procedure.signature {
        signature if signature.has(SyntaxForm::Forall) => "body".into(),
        signature if signature.has(SyntaxForm::Lambda) => called(procedure),
        _ => called(procedure) + "_object",
    }
}

/// The type of the case's pointers to procedures.
pub(super) fn pointer_type(case: &Case) -> String {
    match case.definitions().next().map_or(0, |first| first.id().0 / NUMBERS_OF_A_CASE) {
        0 => "action".into(),
        nth => format!("action{nth}"),
    }
}

pub(super) fn declared_reduction(clause: &Clause, op: Reduction) -> String {
    let in_case =
        clause.modifiers.iter().find_map(|it| if let Modifier::Number(nth) = it { Some(nth) } else { None });
    format!("my_{}{}", op.row().0, in_case.map_or(String::new(), |nth| format!("{IN_CASE}{nth}")))
}

/// One of Fortran's own operators if the reduction has it, and else a new one.
pub(super) fn defined_operator(op: Reduction) -> String {
    match op {
        Reduction::Plus => "+".into(),
        Reduction::Times => "*".into(),
        _ => format!(".my{}.", op.row().0),
    }
}

pub(super) fn mapper(name: Option<u32>) -> String {
    name.map_or("default".into(), |name| format!("mapper{name}"))
}

pub(super) fn field(number: usize) -> String {
    format!("f{}", number + 1)
}

pub(super) fn depend_object(case: &Case, clause: &Clause) -> String {
    let kind = clause
        .keywords()
        .filter(|&keyword| keyword != Keyword::Depobj)
        .map(|keyword| keyword.name().to_owned());
    kind.chain(clause.listed().map(|variable| case.label(variable).to_owned())).collect::<Vec<_>>().join("_")
}
