//! What a program's directives do for each of its variables. An edit of the text that loses some of that may bring in
//! a race or a stale copy, which no run need show.

use std::collections::BTreeSet;

use offuzz_grammar::openacc::AccKind;
use offuzz_grammar::pattern::Fact;
use offuzz_grammar::{Atom, ClauseKind, Leaf, MapType};

use crate::near::Sources;
use crate::source::{Construct, Operand};

#[derive(Debug, Default)]
pub struct Protections {
    /// Each use of a variable in a construct: the directives around it, the clauses that list it, and how it is used.
    uses: BTreeSet<String>,
    /// Each variable of a directive that only moves data, with that directive and its clause.
    transfers: Vec<(String, String)>,
    /// The variables that the device uses, or that are copied back.
    live: BTreeSet<String>,
    /// How often each directive that orders threads or tasks occurs, and whether anything is left for it to order.
    waits: usize,
    has_concurrency: bool,
}

impl Protections {
    pub fn of(sources: &Sources) -> Protections {
        let mut protections = Protections::default();
        for construct in sources.sources.iter().flat_map(|source| &source.constructs) {
            protections.add(construct, "");
        }
        protections
    }

    fn add(&mut self, construct: &Construct, around: &str) {
        let has = |kind: AccKind| construct.has(Fact::clause(kind.into()));
        // Each of these may be what keeps a loop or a region from running in parallel.
        let limits = [AccKind::Seq, AccKind::Auto, AccKind::NumGangs].map(has);
        let path = if construct.moves_data() {
            around.into()
        } else {
            format!("{around}{:?}{limits:?}", construct.leaves)
        };
        self.waits += usize::from(
            [Leaf::Barrier, Leaf::Taskwait, Leaf::Taskgroup].into_iter().any(|leaf| construct.is(leaf))
                || has(AccKind::Wait),
        );
        let is_deferred = construct.has(Fact::clause(ClauseKind::Nowait))
            || has(AccKind::Async)
            || construct.leaves == [Leaf::Task];
        let is_team = construct.leaves.last() == Some(&Leaf::Parallel);
        self.has_concurrency |= (is_deferred || is_team) && construct.operands.iter().any(|it| it.is_written);
        for Operand { name, facts, listings, is_used, is_used_directly, is_written, .. } in
            &construct.operands
        {
            let returns = [
                Atom::Clause(ClauseKind::From),
                Atom::MapType(MapType::From),
                Atom::MapType(MapType::Tofrom),
                AccKind::Copy.into(),
                AccKind::Copyout.into(),
                AccKind::UpdateSelf.into(),
                AccKind::Host.into(),
            ];
            let is_copied_back = returns.into_iter().any(|atom| facts.contains(&Fact::Atom(atom)));
            if construct.is_on_device && *is_used || construct.moves_data() && is_copied_back {
                self.live.insert(name.clone());
            }
            if construct.moves_data() {
                self.transfers
                    .extend(listings.iter().map(|it| (name.clone(), format!("{:?} {it}", construct.leaves))));
            } else {
                let ways = [(is_used, "used"), (is_used_directly, "used directly"), (is_written, "written")];
                let ways = ways.into_iter().filter(|(holds, _)| **holds);
                self.uses.extend(ways.map(|(_, way)| format!("{path} {name} {listings:?} {way}")));
            }
        }
        construct.inner.iter().for_each(|inner| self.add(inner, &path));
    }

    /// Whether each variable that is still used in a construct is used as in the original, under the same clauses.
    pub fn keeps_sharing_of(&self, original: &Protections) -> bool {
        self.uses.is_subset(&original.uses) && (self.waits == original.waits || !self.has_concurrency)
    }

    /// Whether each variable that the device still matters to has all the transfers that it had.
    pub fn keeps_transfers_of(&self, original: &Protections) -> bool {
        let of_live = |all: &Protections| {
            Vec::from_iter(all.transfers.iter().filter(|(name, _)| self.live.contains(name)).cloned())
        };
        of_live(self) == of_live(original)
    }
}
