//! Which directives exist, and what nests in what.

use crate::Leaf::*;
use crate::Version::{V4_5, V5_0, V5_1, V5_2, V6_0};
use crate::{Language, Leaf, Version, openacc};

/// Every directive of both models, as its leaves.
pub const DIRECTIVES: &[&[Leaf]] = &{
    let mut all: [&[Leaf]; OF_OPENMP.len() + openacc::DIRECTIVES.len()] =
        [&[]; OF_OPENMP.len() + openacc::DIRECTIVES.len()];
    let (first, second) = all.split_at_mut(OF_OPENMP.len());
    first.copy_from_slice(OF_OPENMP);
    second.copy_from_slice(openacc::DIRECTIVES);
    all
};

/// §17.3.
const OF_OPENMP: &[&[Leaf]] = &[
    &[Target],
    &[Target, Simd],
    &[Target, Loop],
    &[Target, Parallel],
    &[Target, Parallel, For],
    &[Target, Parallel, For, Simd],
    &[Target, Parallel, Loop],
    &[Target, Teams],
    &[Target, Teams, Distribute],
    &[Target, Teams, Distribute, Simd],
    &[Target, Teams, Distribute, Parallel, For],
    &[Target, Teams, Distribute, Parallel, For, Simd],
    &[Target, Teams, Loop],
    &[Teams],
    &[Teams, Distribute],
    &[Teams, Distribute, Simd],
    &[Teams, Distribute, Parallel, For],
    &[Teams, Distribute, Parallel, For, Simd],
    &[Teams, Loop],
    &[Distribute],
    &[Distribute, Simd],
    &[Distribute, Parallel, For],
    &[Distribute, Parallel, For, Simd],
    &[Parallel],
    &[Parallel, For],
    &[Parallel, For, Simd],
    &[Parallel, Loop],
    &[Parallel, Sections],
    &[For],
    &[For, Simd],
    &[Simd],
    &[Loop],
    &[Sections],
    &[Section],
    &[Single],
    &[Masked],
    &[Barrier],
    &[Critical],
    &[Atomic],
    &[Ordered],
    &[Scan],
    &[Task],
    &[Taskloop],
    &[Taskgroup],
    &[Taskwait],
    &[Error],
    &[TargetData],
    &[EnterData],
    &[ExitData],
    &[Update],
    &[Buffer],
    &[Requires],
    &[Call],
    &[DeclareTarget],
    &[BeginDeclareTarget],
    &[HostCall],
    &[Master],
    &[Taskloop, Simd],
    &[Masked, Taskloop],
    &[Masked, Taskloop, Simd],
    &[Master, Taskloop],
    &[Master, Taskloop, Simd],
    &[Parallel, Masked],
    &[Parallel, Masked, Taskloop],
    &[Parallel, Masked, Taskloop, Simd],
    &[Parallel, Master],
    &[Parallel, Master, Taskloop],
    &[Parallel, Master, Taskloop, Simd],
    &[Scope],
    &[Workdistribute],
    &[Teams, Workdistribute],
    &[Target, Teams, Workdistribute],
    &[Flush],
    &[Taskyield],
    &[Nothing],
    &[Cancel],
    &[CancellationPoint],
    &[Assume],
    &[Dispatch],
    &[Tile],
    &[Stripe],
    &[Unroll],
    &[Reverse],
    &[Interchange],
    &[Fuse],
    &[DeclareSimd],
    &[DeclareVariant],
];

impl Leaf {
    /// Its name in C, its section, and its first version.
    fn row(self) -> (&'static str, &'static str, Version) {
        match self {
            Target => ("target", "5.2 §13.8", V4_5),
            Teams => ("teams", "6.0 §12.2", V4_5),
            Distribute => ("distribute", "5.2 §11.6", V4_5),
            Parallel => ("parallel", "6.0 §12.1", V4_5),
            For => ("for", "5.2 §11.5", V4_5),
            Simd => ("simd", "6.0 §12.4", V4_5),
            Loop => ("loop", "5.2 §11.7", V5_0),
            Sections => ("sections", "6.0 §13.3", V4_5),
            Section => ("section", "6.0 §13.3.1", V4_5),
            Single => ("single", "6.0 §13.1", V4_5),
            Masked => ("masked", "6.0 §12.5", V5_1),
            Barrier => ("barrier", "6.0 §17.3.1", V4_5),
            Critical => ("critical", "6.0 §17.2", V4_5),
            Atomic => ("atomic", "6.0 §17.8.5", V4_5),
            Ordered => ("ordered", "6.0 §17.10", V4_5),
            // What the original adds to a scan is settled only from 5.2.
            Scan => ("scan", "5.2 §5.6", V5_2),
            Task => ("task", "5.2 §12.5", V4_5),
            Taskloop => ("taskloop", "6.0 §14.2", V4_5),
            Taskgroup => ("taskgroup", "6.0 §17.4", V4_5),
            Taskwait => ("taskwait", "6.0 §17.5", V4_5),
            Error => ("error", "5.2 §8.5", V5_1),
            TargetData => ("target data", "5.2 §13.5", V4_5),
            EnterData => ("target enter data", "5.2 §13.6", V4_5),
            ExitData => ("target exit data", "5.2 §13.7", V4_5),
            Update => ("target update", "5.2 §13.9", V4_5),
            Buffer => ("omp_target_alloc", "6.0 §25.3", V4_5),
            Requires => ("requires", "6.0 §10.5", V5_0),
            Call => ("a call", "5.2 §7.8", V5_0),
            HostCall => ("a procedure", "5.2 §13.8", V4_5),
            DeclareTarget => ("declare target", "6.0 §9.9.1", V4_5),
            BeginDeclareTarget => ("begin declare target", "6.0 §9.9.2", V5_1),
            Master => ("master", "5.2 §10.5", V4_5),
            Scope => ("scope", "6.0 §13.2", V5_1),
            Workdistribute => ("workdistribute", "6.0 §13.5", V6_0),
            Flush => ("flush", "6.0 §17.8.6", V4_5),
            Taskyield => ("taskyield", "6.0 §14.12", V4_5),
            Nothing => ("nothing", "6.0 §10.7", V5_1),
            Cancel => ("cancel", "6.0 §18.2", V4_5),
            CancellationPoint => ("cancellation point", "6.0 §18.3", V4_5),
            Assume => ("assume", "6.0 §10.6.3", V5_1),
            // In 5.1 it makes a task, with copies of its own.
            Dispatch => ("dispatch", "6.0 §9.7", V5_2),
            Tile => ("tile", "6.0 §11.8", V5_1),
            Stripe => ("stripe", "6.0 §11.7", V6_0),
            Unroll => ("unroll", "6.0 §11.9", V5_1),
            Reverse => ("reverse", "6.0 §11.5", V6_0),
            Interchange => ("interchange", "6.0 §11.4", V6_0),
            Fuse => ("fuse", "6.0 §11.3", V6_0),
            DeclareSimd => ("declare simd", "6.0 §9.8", V4_5),
            DeclareVariant => ("declare variant", "6.0 §9.6.4", V5_0),
            Acc(leaf) => (leaf.row().0, leaf.row().1, Version::Acc2_6),
        }
    }

    pub fn name(self, language: Language) -> &'static str {
        if (self, language) == (For, Language::Fortran) { "do" } else { self.row().0 }
    }

    /// The name of the directive that these leaves make.
    pub fn directive_name(leaves: &[Leaf], language: Language) -> String {
        leaves.iter().map(|leaf| leaf.name(language)).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn section(self) -> &'static str {
        self.row().1
    }

    /// The first version that has the directive.
    pub fn since(leaves: &[Leaf]) -> Version {
        let oldest = match leaves {
            [Target, Loop] => V6_0,
            [_, _, ..] if leaves.contains(&Master) => V5_0,
            _ => V4_5,
        };
        leaves.iter().map(|leaf| leaf.row().2).fold(oldest, Version::max)
    }

    /// Whether the version and the language have the directive. 6.0 drops `master`.
    pub fn exist_at(leaves: &[Leaf], version: Version, language: Language) -> bool {
        Leaf::since(leaves) <= version
            && leaves.iter().all(|leaf| leaf.model().is_none_or(|model| model == version.model()))
            && leaves.iter().all(|&leaf| leaf.exists_in(language) && (leaf != Master || version < V6_0))
    }

    pub fn exists_in(self, language: Language) -> bool {
        match language {
            Language::C | Language::Cxx => self != Workdistribute,
            Language::Fortran => !matches!(self, Buffer | Call | BeginDeclareTarget),
        }
    }

    /// Whether it may stand in a target region with nothing but calls between it and `outer`. Constructs
    /// that would bind to the one thread outside any `parallel` are left out.
    pub fn nests_in(self, outer: Leaf, version: Version) -> bool {
        let for_one_thread = self.is_procedure()
            || self.makes_tasks()
            || self.transforms_loops()
            || matches!(self, Parallel | Simd | Loop | Atomic | Critical | Taskgroup | Taskwait | Error)
            || matches!(self, Flush | Taskyield | Nothing | Assume | Cancel | CancellationPoint);
        match outer {
            Target => for_one_thread || self == Teams,
            Teams => self.is_procedure() || matches!(self, Distribute | Parallel | Loop | Workdistribute),
            Parallel => {
                for_one_thread || matches!(self, For | Sections | Single | Masked | Master | Scope | Barrier)
            }
            For => for_one_thread || matches!(self, Ordered | Scan),
            Distribute | Section | Single | Masked | Master | Scope | Assume => for_one_thread,
            Task | Taskloop | Taskgroup => for_one_thread,
            Simd => self.is_procedure() || matches!(self, Simd | Loop | Atomic | Scan) && version >= V5_0,
            Loop => matches!(self, Parallel | Loop | Simd),
            Sections => self == Section,
            Critical => self.is_procedure(),
            Atomic | Ordered | Barrier | Scan | Taskwait | Error | Requires => false,
            TargetData | EnterData | ExitData | Update | Buffer => false,
            Workdistribute | Flush | Taskyield | Nothing | Cancel | CancellationPoint => false,
            DeclareSimd | DeclareVariant | Acc(_) => false,
            Call | DeclareTarget | BeginDeclareTarget | HostCall | Dispatch | Tile | Stripe | Unroll
            | Reverse | Interchange | Fuse => unreachable!("its block nests in the region around it"),
        }
    }

    /// The same in host code, where only what launches kernels and moves data is of interest.
    pub fn nests_on_host(self, outer: Option<Leaf>) -> bool {
        let for_one_thread = self.moves_data_only()
            || matches!(self, Target | Task | Taskgroup | Taskwait | HostCall | Dispatch);
        match outer {
            None => for_one_thread || matches!(self, Parallel | Requires),
            Some(TargetData | Buffer) => for_one_thread || self == Parallel,
            Some(Single | Masked | Master | Section | Task | Taskgroup) => for_one_thread,
            Some(Parallel) => matches!(self, Single | Masked | Master | Sections),
            Some(Sections) => self == Section,
            Some(_) => false,
        }
    }
}
