//! Procedures, their arguments, and calls through pointers.

use offuzz_grammar::{
    Actual, Case, Clause, ClauseKind, Dummy, Expr, Indirection, Inquiry, Keyword, Leaf, Node, Passing,
    ProcedureId, Scalar, Signature, Stmt, VarId,
};

use super::variables::removal;
use crate::reduce::edit_kind::EditKind;
use crate::reduce::editable_case::{Edit, EditableCase};

/// The body of a subroutine takes the place of its one call.
pub(crate) fn inlinings(editable: &EditableCase) -> Vec<Edit> {
    let subroutines = editable.case.definitions().filter(|procedure| !procedure.is_function());
    let inlining = |id: ProcedureId| {
        Edit::new(EditKind::Inline(id), move |editable| {
            let find = |wanted: &dyn Fn(&Stmt) -> bool| {
                editable.statements().find(|(_, stmt)| wanted(stmt)).map(|it| it.0)
            };
            let definition = find(&|stmt| stmt.signature().is_some_and(|signature| signature.id == id));
            let call = find(&|stmt| stmt.as_call().is_some_and(|call| call.callee == id.constant()));
            if let Some((definition, call)) = definition.zip(call)
                && editable.case.substitute_arguments(id).is_some()
            {
                editable.hoist(definition, call);
                editable.delete(call);
                editable.unwrap(definition);
            }
        })
    };
    subroutines.map(|procedure| inlining(procedure.id())).collect()
}

/// A procedure goes without its `declare target`. Its `routine` stays, since only OpenACC 3.3 implies one.
pub(super) fn undeclared(editable: &EditableCase) -> Vec<Edit> {
    let is_declared = |leaves: &[Leaf]| matches!(leaves, [Leaf::DeclareTarget | Leaf::BeginDeclareTarget]);
    let declared = editable.constructs().filter(|(_, it)| is_declared(&it.leaves));
    let implicit = |(id, _)| {
        Edit::of_construct(id, EditKind::Undeclare(id), |it| {
            (it.leaves, it.clauses) = (vec![Leaf::Call], Vec::new())
        })
    };
    declared.map(implicit).collect()
}

pub(super) fn of_signature(
    id: ProcedureId,
    kind: EditKind,
    change: impl Fn(&mut Signature) + Send + Sync + 'static,
) -> Edit {
    Edit::new(kind, move |editable| {
        if editable.case.procedure(id).is_some() {
            change(editable.case.procedure_mut(id).0);
        }
    })
}

/// Each takes away one thing that is unusual in a dummy argument.
const PLAINER: &[fn(&mut Case, ProcedureId, usize)] = &[
    |case, id, nth| dummy(case, id, nth).intent = None,
    |case, id, nth| dummy(case, id, nth).passing = Passing::Reference,
    |case, id, nth| {
        if dummy(case, id, nth).passing == Passing::Contiguous {
            dummy(case, id, nth).passing = Passing::AssumedShape;
        }
    },
    |case, id, nth| dummy(case, id, nth).is_captured = false,
    as_pointer,
    without_descriptor,
    required,
    not_from_an_element,
];

fn dummy(case: &mut Case, id: ProcedureId, nth: usize) -> &mut Dummy {
    &mut case.procedure_mut(id).0.dummies[nth]
}

/// A clause can list what a pointer in C points to, but not an array that is passed as one.
fn as_pointer(case: &mut Case, id: ProcedureId, nth: usize) {
    let Dummy { variable, passing, .. } = *dummy(case, id, nth);
    if passing == Passing::LvalueReference {
        case.variables[variable.0].ty = case[variable].ty.clone().behind(Indirection::CPointer);
        dummy(case, id, nth).passing = Passing::Value;
    }
}

fn without_descriptor(case: &mut Case, id: ProcedureId, nth: usize) {
    let variable = dummy(case, id, nth).variable;
    if case[variable].ty.indirection().is_some() {
        case.variables[variable.0].ty = case[variable].ty.target().clone();
        dummy(case, id, nth).passing = Passing::Reference;
    }
}

fn required(case: &mut Case, id: ProcedureId, nth: usize) {
    dummy(case, id, nth).is_optional = false;
    let variable = dummy(case, id, nth).variable;
    answer_presence(case, variable, true);
}

/// An opened procedure asks about the argument itself.
fn answer_presence(case: &mut Case, dummy: VarId, is_present: bool) {
    let passed = case.shared_arguments(&case.statements()).into_iter().filter(|(other, _)| *other == dummy);
    let names = Vec::from_iter(passed.map(|(_, item)| item.place.clone()).chain([dummy.into()]));
    case.walk_mut(&mut |stmt| {
        stmt.rewrite_exprs(&mut |expr| {
            if matches!(&expr.node, Node::Inquire(Inquiry::Present, place) if names.contains(place)) {
                *expr = Expr::constant(Scalar::Bool, is_present.into());
            }
        })
    });
}

fn not_from_an_element(case: &mut Case, id: ProcedureId, nth: usize) {
    case.walk_mut(&mut |stmt| {
        if let Stmt::Call(call) = stmt
            && call.callee == id.constant()
            && let Some(Actual::Object(item)) = call.actuals.get_mut(nth)
            && item.is_element()
        {
            item.section.clear();
        }
    });
}

/// A procedure goes without one of its syntax forms, directives or their clauses, or an argument is passed in a plainer way.
pub(crate) fn plainer(editable: &EditableCase) -> Vec<Edit> {
    let mut edits = Vec::new();
    for procedure in editable.case.definitions() {
        let (id, signature) = (procedure.id(), procedure.signature);
        let syntax_forms = signature.syntax_forms.iter().copied();
        edits.extend(syntax_forms.map(|syntax_form| {
            of_signature(id, EditKind::DropSyntaxForm(id, syntax_form), move |it| it.remove(syntax_form))
        }));
        for directive in &signature.directives {
            let leaf = directive.outermost();
            edits.push(of_signature(id, EditKind::DropDirective(id, leaf), move |it| {
                it.directives.retain(|directive| directive.outermost() != leaf)
            }));
            edits.extend(directive.clauses.iter().cloned().map(|clause| {
                let plainest = Clause::new(ClauseKind::Match).with(Keyword::Condition);
                of_signature(id, EditKind::DropDirectiveClause(id, clause.clone()), move |it| {
                    for directive in
                        it.directives.iter_mut().filter(|directive| directive.outermost() == leaf)
                    {
                        directive.clauses.retain(|other| *other != clause);
                        directive.clauses.extend((leaf == Leaf::DeclareVariant).then(|| plainest.clone()));
                    }
                })
            }));
        }
        for variable in signature.dummies.iter().map(|dummy| dummy.variable) {
            edits.extend(PLAINER.iter().enumerate().map(|(step, plainer)| {
                Edit::new(EditKind::PlainerDummy(variable, step), move |editable| {
                    let dummies = editable.case.procedure(id).map_or(&[][..], |it| &it.signature.dummies);
                    if let Some(nth) = dummies.iter().position(|dummy| dummy.variable == variable) {
                        plainer(&mut editable.case, id, nth);
                    }
                })
            }));
        }
    }
    edits
}

/// A dummy argument goes, with what is passed for it. If that is always one constant, the body gets that.
pub(crate) fn dropped_arguments(editable: &EditableCase) -> Vec<Edit> {
    let (mut edits, pointed) = (Vec::new(), editable.case.pointed_procedures());
    for procedure in editable.case.definitions() {
        let calls = editable.case.calls_of(procedure.id());
        let is_pointed = pointed.iter().any(|it| it.id() == procedure.id());
        for (nth, dummy) in procedure.signature.dummies.iter().enumerate() {
            let (variable, first) =
                (dummy.variable, calls.first().and_then(|call| call.actuals.get(nth)).cloned());
            // The procedures that one pointer may reach have the same arguments.
            let peers = pointed.iter().filter(|_| is_pointed).filter_map(|it| it.signature.dummies.get(nth));
            let peers = Vec::from_iter(peers.map(|peer| peer.variable).filter(|&peer| peer != variable));
            edits.push(Edit::new(EditKind::DropDummy(variable), move |editable| {
                peers.iter().for_each(|&peer| removal(peer).make(editable));
                match &first {
                    Some(Actual::Value(value)) if value.as_constant().is_some() => {
                        editable.case.substitute_value(variable, value)
                    }
                    _ => answer_presence(&mut editable.case, variable, first != Some(Actual::Absent)),
                }
                removal(variable).make(editable);
            }));
        }
    }
    edits
}

/// A call through a pointer becomes one by name.
pub(crate) fn by_name(editable: &EditableCase) -> Vec<Edit> {
    let direct = |id: ProcedureId| {
        Edit::new(EditKind::CallByName(id), move |editable| {
            editable.delete_where(|stmt| {
                stmt.as_store().is_some_and(|(_, value)| value.scalar == Scalar::Procedure)
            });
            editable.case.walk_mut(&mut |stmt| {
                stmt.rewrite_exprs(&mut |expr| {
                    if expr.scalar == Scalar::Procedure && matches!(expr.node, Node::Load(_)) {
                        *expr = id.constant();
                    }
                });
            });
            for pointer in editable
                .case
                .ids()
                .filter(|&id| editable.case.holds_procedures(&editable.case[id].ty))
                .collect::<Vec<_>>()
            {
                removal(pointer).make(editable);
            }
        })
    };
    editable.case.pointed_procedures().into_iter().map(|procedure| direct(procedure.id())).collect()
}
