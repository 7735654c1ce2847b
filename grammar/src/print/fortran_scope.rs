//! In Fortran, the declarations around a case's statements.

use std::collections::{BTreeMap, BTreeSet};

use super::directive::Speller;
use super::fortran_expr::subscripted;
use super::{Text, fortran_expr};
use crate::{
    Action, Case, Dimension, Encoding, Expr, Indirection, Keyword, Language, Model, Place, Role, Stmt,
    Storage, Type, VarId, Variable,
};

/// The keywords of `declare reduction` and `threadset`, which `omp_lib` does not define.
const NOT_IMPORTED: &[&str] = &["omp_in", "omp_out", "omp_priv", "omp_pool", "omp_team"];

pub(super) fn speller(case: &Case) -> Speller<'_> {
    Speller { case, language: Language::Fortran }
}

pub(super) fn keywords(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

/// The specification part's opening, with just what `code` needs of the model's module, and then `code`.
pub(super) fn scope(text: &mut Text, case: &Case, modules: &[String], code: &str) {
    let (prefix, library) =
        if case.model() == Model::OpenMp { ("omp_", "omp_lib") } else { ("acc_", "openacc") };
    let imported: BTreeSet<_> = keywords(code)
        .filter(|keyword| keyword.starts_with(prefix) && !NOT_IMPORTED.contains(keyword))
        .collect();
    if !imported.is_empty() {
        text.line(&format!("use {library}, only: {}", Vec::from_iter(imported).join(", ")));
    }
    modules.iter().for_each(|module| text.line(&format!("use {module}")));
    text.verbatim(requirements_use(case));
    text.line("implicit none");
    text.verbatim(code);
}

pub(super) fn requirements_use(case: &Case) -> &'static str {
    if case.requirements().is_empty() { "" } else { "use requirements\n" }
}

pub(super) fn bounds(dimensions: &[Dimension]) -> impl DoubleEndedIterator<Item = String> {
    dimensions.iter().map(|dimension| match dimension.lower {
        1 => dimension.extent.to_string(),
        lower => format!("{lower}:{}", dimension.upper()),
    })
}

/// Declares those of the variables that neither the module, a procedure nor a block does.
pub(super) fn declare_in_unit(text: &mut Text, case: &Case, variables: impl Iterator<Item = VarId>) {
    let locals = case.locals();
    declare(
        text,
        case,
        variables.filter(|id| {
            !case[*id].storage.is_at_file_scope() && case[*id].role != Role::Mapped && !locals.contains(id)
        }),
    );
}

/// The type with its attributes, and the name with its bounds.
pub(super) fn declared(case: &Case, name: &str, ty: &Type, encoding: Option<Encoding>) -> (String, String) {
    let element = case.type_name(ty, encoding, Language::Fortran);
    let deferred = || subscripted(name, ty.dimensions().iter().map(|_| ":".to_owned()));
    match ty.indirection() {
        None => (element, subscripted(name, bounds(ty.dimensions()))),
        Some(Indirection::Allocatable) => (element + ", allocatable", deferred()),
        Some(Indirection::FortranPointer | Indirection::CPointer) => (element + ", pointer", deferred()),
    }
}

pub(super) fn declare(text: &mut Text, case: &Case, variables: impl Iterator<Item = VarId>) {
    let pointed_to = case.actions().into_iter().filter_map(|(_, action)| match action {
        Action::Point(target) if case.indirections(&target.place).all(|it| !it.is_pointer()) => {
            Some(target.place.variable)
        }
        _ => None,
    });
    let (mut alike, targets) = (BTreeMap::<_, Vec<String>>::new(), Vec::from_iter(pointed_to));
    for id in variables {
        let Variable { name, ty, storage, encoding, .. } = &case[id];
        let (mut attributes, name) = declared(case, name, ty, *encoding);
        match storage {
            Storage::Saved => attributes += ", save",
            Storage::Constant => attributes += ", parameter",
            _ => {}
        }
        attributes += if targets.contains(&id) { ", target" } else { "" };
        alike.entry((ty.scalar(), attributes)).or_default().push(name + &initialiser(case, &case[id]));
    }
    for ((_, attributes), names) in alike {
        text.line(&format!("{attributes} :: {}", names.join(", ")));
    }
}

/// Nothing if it has no initial values.
fn initialiser(case: &Case, variable: &Variable) -> String {
    let literal = |value| fortran_expr::of_its_kind(case, &Expr::constant(variable.ty.element(), value));
    let values = Vec::from_iter(variable.initial_values().map(literal)).join(", ");
    match variable.ty.dimensions() {
        _ if values.is_empty() => values,
        [] => format!(" = {values}"),
        [_] => format!(" = [{values}]"),
        dimensions => {
            let shape = Vec::from_iter(dimensions.iter().rev().map(|each| each.extent.to_string()));
            format!(" = reshape([{values}], [{}])", shape.join(", "))
        }
    }
}

/// Those that the block uses, in its own scope: a module exports only a reduction that is named after an operator.
pub(super) fn declare_reductions(text: &mut Text, case: &Case, block: &[Stmt]) {
    if case.clauses_with(Keyword::Declared).next().is_some() {
        let own = Case { body: block.to_vec(), procedures: Vec::new(), ..case.without_body() };
        speller(&own).reductions().iter().for_each(|directive| text.directive(directive));
    }
}

/// The last declarations.
pub(super) fn set_up(text: &mut Text, case: &Case) {
    declare_reductions(text, case, &case.body);
    if case.clauses_with(Keyword::Pool).next().is_some() {
        text.line(
            "type(omp_alloctrait), parameter :: pool_traits(1) = [omp_alloctrait(omp_atk_alignment, 64)]",
        );
        text.line("integer(omp_allocator_handle_kind) :: pool");
    }
    let objects = speller(case).depend_objects();
    objects.iter().for_each(|[name, ..]| text.line(&format!("integer(omp_depend_kind) :: {name}")));
    let counters = observers_counters(case);
    if text.checks.is_none() && !counters.is_empty() {
        text.line(&format!("integer :: {}", counters.join(", ")));
    }
    for id in case.ids().filter(|&id| case[id].storage == Storage::Allocated) {
        text.directive(&speller(case).allocation(id));
    }
    // Before an `allocate` statement the directive would be that statement's.
    if case.variables.iter().any(|variable| variable.storage == Storage::Allocated) {
        text.line("continue");
    }
}

/// The open dimensions of arrays of structures, which an implied loop runs over.
pub(super) fn looped_dimensions(case: &Case, place: &Place) -> usize {
    let innermost = case.leaf(place).field.map_or(&case[place.variable].ty, |field| &field.ty);
    case.open_dimensions(place).len().saturating_sub(Type::dimensions(innermost).len())
}

/// The variables of those loops.
fn observers_counters(case: &Case) -> Vec<String> {
    let observed = case
        .statements()
        .into_iter()
        .filter_map(|stmt| if let Stmt::Observe(place) = stmt { Some(place) } else { None });
    (0..observed.map(|place| looped_dimensions(case, place)).max().unwrap_or(0))
        .map(|nth| format!("at{nth}"))
        .collect()
}
