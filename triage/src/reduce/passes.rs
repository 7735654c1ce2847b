//! The table of passes. A pass lists edits; whether an edit is legal, smaller and still failing is decided
//! elsewhere.

pub(crate) mod arrays;
pub(crate) mod building;
pub(crate) mod constructs;
pub(crate) mod cxx;
pub(crate) mod expressions;
mod extents;
mod leftovers;
pub(crate) mod loops;
mod mappers;
pub(crate) mod modifiers;
mod pointers;
pub(crate) mod procedures;
pub(crate) mod sections;
pub(crate) mod statements;
mod structures;
pub(crate) mod variables;

use super::editable_case::{Edit, EditableCase};
use crate::openacc::passes as openacc;

pub(crate) struct Pass {
    /// How likely one of its edits is to cure the failure, before anything is known. Edits that are
    /// unlikely to are tried many at once.
    pub doubt: f64,
    pub edits: fn(&EditableCase) -> Vec<Edit>,
}

const fn pass(doubt: f64, edits: fn(&EditableCase) -> Vec<Edit>) -> Pass {
    Pass { doubt, edits }
}

/// The big cuts come first.
pub(crate) const PASSES: &[Pass] = &[
    pass(0.05, openacc::versions),
    pass(0.15, building::plainer),
    pass(0.08, cxx::plainer),
    pass(0.2, procedures::inlinings),
    pass(0.08, extents::tails),
    pass(0.2, variables::removals),
    pass(0.2, variables::member_removals),
    pass(0.3, structures::extractions),
    pass(0.3, statements::chunks),
    pass(0.3, statements::data_directives),
    pass(0.2, statements::singles),
    pass(0.2, statements::unwrappings),
    pass(0.2, constructs::clause_groups),
    pass(0.2, openacc::queues),
    pass(0.25, openacc::directives),
    pass(0.2, variables::storage),
    pass(0.3, procedures::by_name),
    pass(0.15, procedures::dropped_arguments),
    pass(0.2, pointers::aliases),
    pass(0.2, pointers::in_place),
    pass(0.2, mappers::plainer),
    pass(0.1, structures::constructors),
    pass(0.2, structures::levels),
    pass(0.05, structures::fields),
    pass(0.1, pointers::plainer),
    pass(0.15, constructs::clauses),
    pass(0.3, constructs::leaves),
    pass(0.3, openacc::reductions),
    pass(0.25, openacc::levels),
    pass(0.2, statements::hoistings),
    pass(0.1, constructs::merges),
    pass(0.1, constructs::absorptions),
    pass(0.15, constructs::list_items),
    pass(0.15, sections::plainer),
    pass(0.2, extents::heads),
    pass(0.1, modifiers::modifiers),
    pass(0.15, procedures::plainer),
    pass(0.1, building::procedures_together),
    pass(0.15, variables::literals),
    pass(0.1, procedures::undeclared),
    pass(0.08, loops::ranges),
    pass(0.1, arrays::ranks),
    pass(0.08, variables::types),
    pass(0.03, arrays::lower_bounds),
    pass(0.05, expressions::simplifications),
    pass(0.08, expressions::constants),
    pass(0.5, expressions::subscripts),
    pass(0.2, leftovers::listed_structures),
    pass(0.2, leftovers::idle_members),
    pass(0.2, leftovers::holders_of_mappers),
    pass(0.2, leftovers::branches_as_stores),
    pass(0.2, leftovers::allocations_as_stores),
    pass(0.2, leftovers::dead_branches),
    pass(0.2, leftovers::empty_loops),
    pass(0.2, leftovers::probes),
];
