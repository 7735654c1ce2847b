//! Templates, `constexpr`, structured bindings and attributes.

use offuzz_grammar::Passing::{LvalueReference, Value};
use offuzz_grammar::SyntaxForm::*;

use super::Side;
use crate::cxx::*;
use crate::program::*;

/// A kernel calls a template whose constant is `V`.
fn with_constant(argument: Actual, body: impl Into<Vec<Stmt>>) -> Program {
    on_device([call(FIRST, [argument, object(A)])])
        .defining(Call, taking([by(Value, V), by(LvalueReference, U)]), body)
        .declared_as(V, TemplateArgument)
}

pub(super) fn template_gets_a_variable_for_its_constant(side: Side) -> Program {
    with_constant(value(side.either(N, 2)), [set(U.at(V), 1)])
}

pub(super) fn store_to_the_constant_of_a_template(side: Side) -> Program {
    with_constant(value(2), [side.flaw(set(V, 1)), vec![set(U.at(V), 1)]].concat())
}

/// A compiler sees the constant, also in code that never runs.
pub(super) fn instance_has_a_subscript_beyond_its_array(side: Side) -> Program {
    with_constant(value(side.pick(4, 3)), [when(equal(U.at(0), 9), [set(U.at(V), 1)])])
}

pub(super) fn virtual_function_is_a_template(side: Side) -> Program {
    let object_kind = written_as([FunctionObject, side.pick(Virtual, InConstructor)], [by(Value, V)]);
    on_device([call(FIRST, [value(N)])]).defining(BeginDeclareTarget, object_kind, []).declared_as(V, Deduced)
}

pub(super) fn template_with_a_static_variable(side: Side) -> Program {
    on_device([call(FIRST, [value(N)])])
        .defining(Call, taking([by(Value, V)]), [declaring(W, None, [set(W.at(0), V)])])
        .stored(W, side.pick(Storage::Saved, Storage::Local))
        .declared_as(V, Deduced)
}

pub(super) fn constexpr_function_reads_a_global(side: Side) -> Program {
    let function = Signature { syntax_forms: [ConstexprFunction].into(), ..returning([by(Value, V)]) };
    on_device([set(X, apply_first([X.into()]))])
        .defining(Call, function, [set(RESULT, side.pick(N, V))])
        .stored(N, Storage::Declared)
        .in_cxx()
}

pub(super) fn construct_names_a_structured_binding(side: Side) -> Program {
    let store = add(V.field(0), 1);
    program([bare(Target, [call(FIRST, [object(T)])])])
        .defining(Call, taking([by(LvalueReference, V)]), [side.pick(atomic(store.clone()), store)])
        .with_class(seven([]))
        .declared_as(V, StructuredBinding)
}

pub(super) fn attributes_before_5_1(side: Side) -> Program {
    let mut program = program([raise_a([])]).version(side.pick(V5_0, V5_1)).in_cxx();
    program.case.building.syntax_forms.insert(Attributes);
    program
}

pub(super) fn static_member_that_is_local(side: Side) -> Program {
    program([]).stored(N, side.pick(Storage::Local, Storage::Declared)).declared_as(N, StaticMember)
}

pub(super) fn static_member_in_a_shared_clause(side: Side) -> Program {
    let team = omp([Parallel], side.flaw(share(offuzz_grammar::Sharing::Shared, N)), []);
    on_device([team]).stored(N, Storage::Declared).declared_as(N, StaticMember)
}
