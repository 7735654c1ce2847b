//! OpenACC's rewrites, in the order in which they are tried.

use offuzz_grammar::openacc::AccKind::{self, *};
use offuzz_grammar::openacc::AccLeaf;
use offuzz_grammar::{Atom, ClauseKind, DIRECTIVES, Keyword, Leaf};

use crate::rewrites::{Rewrite, common, row};

fn of(atom: Atom, kinds: &[AccKind]) -> bool {
    matches!(atom.clause(), Some(ClauseKind::Acc(kind)) if kinds.contains(&kind))
}

fn has(atom: Atom, leaves: &[AccLeaf]) -> bool {
    matches!(atom, Atom::Directive(index, _) if leaves.iter().any(|&leaf| DIRECTIVES[index].contains(&Leaf::Acc(leaf))))
}

fn says(atom: Atom, keywords: &[Keyword]) -> bool {
    matches!(atom, Atom::Keyword(ClauseKind::Acc(_), keyword) if keywords.contains(&keyword))
}

/// Those that choose directives come before those that add clauses. Queues come late, since they depend on all else.
#[rustfmt::skip]
pub(super) const REWRITES: &[Rewrite] = &[
    common(45, |a| has(a, &[AccLeaf::Kernels, AccLeaf::Serial]), |r, case| r.choose_compute_construct(case)),
    common(25, |_| false, |r, case| r.choose_compute_construct(case)),
    common(30, |a| has(a, &[AccLeaf::Loop]), |r, case| r.split_or_combine(case)),
    common(20, |a| has(a, &[AccLeaf::Loop]) || of(a, &[Seq, Auto]), |r, case| r.direct_plain_loop(case)),
    common(75, |a| matches!(a, Atom::Clause(_)) && of(a, &[Gang, Worker, Vector, Seq, Independent, Auto]), |r, case| r.choose_levels(case)),
    common(60, |_| false, |r, case| r.choose_levels(case)),
    common(40, |_| false, |r, case| r.choose_levels(case)),
    common(40, |a| of(a, &[NumGangs, NumWorkers, VectorLength]), |r, case| r.give_launch_sizes(case)),
    common(45, |a| !matches!(a, Atom::Clause(_)) && of(a, &[Gang, Worker, Vector]), |r, case| r.size_level(case)),
    row(40, |a| of(a, &[Tile]), |r, case| r.tile_loops(case)),
    row(35, |a| has(a, &[AccLeaf::Cache]) || of(a, &[Cached]), |r, case| r.cache_section(case)),
    row(60, |a| matches!(a, Atom::Directive(index, _) if DIRECTIVES[index] == [Leaf::Call]), |r, case| r.leave_routine_implicit(case)),
    row(35, |a| of(a, &[Named]), |r, case| r.name_routine(case)),
    row(40, |a| has(a, &[AccLeaf::HostData]) || of(a, &[UseDevice, Deviceptr]), |r, case| r.pass_device_address(case)),
    row(40, |a| has(a, &[AccLeaf::Declare]), |r, case| r.declare_in_procedure(case)),
    common(20, |_| false, |r, case| r.enclose_in_data_region(case)),
    common(50, |a| of(a, &[Attach, Detach]), |r, case| r.attach_by_hand(case)),
    row(40, |a| of(a, &[Finalize]), |r, case| r.copy_out_finally(case)),
    common(55, |a| of(a, &[Present, NoCreate]), |r, case| r.assert_presence(case)),
    common(25, |a| of(a, &[Default]), |r, case| r.give_default(case)),
    common(40, |a| says(a, &[Keyword::Readonly, Keyword::PresentOr]) || of(a, &[Host, IfPresent]), |r, case| r.respell_data_clause(case)),
    row(40, |a| says(a, &[Keyword::Zero]), |r, case| r.zero_on_device(case)),
    row(20, |a| of(a, &[OnLocalDevice]), |r, case| r.say_self(case)),
    common(30, |a| of(a, &[Async, Wait]) || has(a, &[AccLeaf::Wait]), |r, case| r.use_queues(case)),
    row(30, |_| false, |r, case| r.use_queues(case)),
    row(50, |a| of(a, &[RuntimeCall]), |r, case| r.call_runtime(case)),
    row(8, |a| of(a, &[DeviceType]), |r, case| r.name_device_type(case)),
];
