//! The controls that only OpenACC has, and the translations between the models.

use offuzz_grammar::openacc::{AccKind, AccLeaf, from_openmp, to_openmp};
use offuzz_grammar::{Case, Construct, Expr, Model, Scalar};

use super::add_clause;
use super::passes::drop_queues;
use crate::CheckedCase;
use crate::rewrites::{Rewrite, with_mapped_results};

pub(crate) const REWRITES: &[Rewrite] = &[
    Rewrite {
        label: "with explicit copy clauses for the results",
        advice: "add copy(...) for each variable of reduction",
        replacement: with_mapped_results,
    },
    Rewrite {
        label: "with explicit firstprivate",
        advice: "list the scalars that the region takes in unasked in firstprivate",
        replacement: with_firstprivate,
    },
    Rewrite {
        label: "with directives in place of the runtime routines",
        advice: "write the directive in place of the runtime routine",
        replacement: |_, construct| Some(vec![without(construct, AccKind::RuntimeCall)]),
    },
    Rewrite {
        label: "with no name in the routine directive",
        advice: "put a routine directive without a name at the procedure's definition",
        replacement: |_, construct| Some(vec![without(construct, AccKind::Named)]),
    },
    Rewrite { label: "with no async and no wait", advice: "leave async out", replacement: synchronous },
];

fn without(mut construct: Construct, kind: AccKind) -> Construct {
    construct.clauses.retain(|clause| clause.acc_kind() != Some(kind));
    construct
}

fn with_firstprivate(case: &Case, mut construct: Construct) -> Option<Vec<Construct>> {
    construct.acc_leaf().filter(|leaf| leaf.is_compute())?;
    let mut scalars = construct.implicit(case);
    // A data clause around the construct would be visible to it (§2.6.2).
    scalars.retain(|&id| {
        construct.copies_scalar_in(case, id)
            && !case[id].storage.is_global()
            && case.constructs().all(|(_, other)| !other.maps(id))
    });
    (!scalars.is_empty()).then(|| add_clause(&mut construct, AccKind::Firstprivate.clause().on(scalars)))?;
    Some(vec![construct])
}

fn synchronous(_: &Case, mut construct: Construct) -> Option<Vec<Construct>> {
    drop_queues(&mut construct);
    Some(Vec::from_iter((construct.acc_leaf() != Some(AccLeaf::Wait)).then_some(construct)))
}

/// Gives a compute construct or a data directive a false condition.
pub(crate) fn keep_on_host(construct: &mut Construct) {
    construct.clauses.retain(|it| !matches!(it.acc_kind(), Some(AccKind::If | AccKind::OnLocalDevice)));
    add_clause(construct, AccKind::If.clause().given(Expr::constant(Scalar::Bool, 0)));
}

/// The case in the oldest version of the other model in which it is legal and has the same values.
pub(crate) fn in_other_model(reduced: &CheckedCase) -> Option<CheckedCase> {
    let (case, language) = (&reduced.case, reduced.language);
    let kept = |translated| reduced.changed_to(translated).filter(|it| it.agrees_with(reduced));
    match case.model() {
        Model::OpenMp => {
            Model::OpenAcc.versions().iter().find_map(|&version| kept(from_openmp(case, version, language)?))
        }
        Model::OpenAcc => {
            Model::OpenMp.versions().iter().find_map(|&version| kept(to_openmp(case, version)?))
        }
    }
}
