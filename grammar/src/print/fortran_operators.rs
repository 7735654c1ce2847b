//! In Fortran, reductions that are named after an operator on a derived type. A module may export only those.

use std::collections::BTreeSet;

use super::fortran_scope::speller;
use super::{Text, names};
use crate::{Case, Keyword, Language};

/// The generic operators and their reductions go to the module's specification part, and the functions below it.
pub(super) fn define(head: &mut Text, procedures: &mut Text, case: &Case) {
    let mut defined = BTreeSet::new();
    for clause in case.clauses_with(Keyword::Declared).filter(|clause| case.reduces_by_operator(clause)) {
        let op = clause.operator().expect("it is a reduction");
        for variable in clause.listed() {
            let ty = case[variable].ty.picked();
            let structure =
                case.structure_name(ty.structure().expect("it has an operator"), Language::Fortran);
            let function = format!("{}_{structure}", op.row().0);
            if !defined.insert(function.clone()) {
                continue;
            }
            let operator = names::defined_operator(op);
            head.verbatim(&format!(
                "interface operator({operator})\n  module procedure {function}\nend interface"
            ));
            let combiner = format!("omp_out = omp_out {operator} omp_in");
            head.directive(&speller(case).reduction(&operator, op, ty, &combiner));

            procedures.line(&format!("function {function}(left, right) result(both)"));
            procedures.indented(|text| {
                text.line(&format!("type({structure}), intent(in) :: left, right"));
                text.line(&format!("type({structure}) :: both"));
                text.directive("declare target");
                text.line(&speller(case).combination(op, ty, ["both", "left", "right"]));
            });
            procedures.line("end function");
        }
    }
}
