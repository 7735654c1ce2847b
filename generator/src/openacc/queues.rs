//! Puts kernels and transfers into queues, with just the waits that their data need.

use std::collections::BTreeSet;

use offuzz_grammar::openacc::{AccKind, AccLeaf};
use offuzz_grammar::{Atom, Case, Clause, Construct, Expr, Keyword, Leaf, Scalar, Stmt, VarId, mentions};

use crate::choosing::Choosing;
use crate::config;
use crate::rewriter::Rewriter;

/// `None` is the queue of `async` without an argument. Only a wait for all queues reaches it.
type Queue = Option<i64>;

/// Work in a queue that the host has not waited for.
struct Pending {
    queue: Queue,
    variables: BTreeSet<VarId>,
}

fn takes_queue(construct: &Construct) -> bool {
    let is_work =
        matches!(construct.outermost(), Leaf::Target | Leaf::EnterData | Leaf::ExitData | Leaf::Update);
    is_work
        && ![AccKind::If, AccKind::OnLocalDevice, AccKind::Async, AccKind::Wait]
            .iter()
            .any(|&it| construct.has_acc(it))
}

impl Rewriter<'_> {
    /// Takes one block of the case's body, from some kernel on.
    pub(super) fn use_queues(&mut self, case: &mut Case) -> Option<()> {
        let in_body: usize = case.body.iter().map(Stmt::size).sum();
        let kernels = case
            .constructs()
            .filter(|(number, it)| *number < in_body && it.outermost() == Leaf::Target && takes_queue(it));
        let number = self.dice.any(&Vec::from_iter(kernels.map(|(number, _)| number)))?;
        let (declared, queues) = (case.clone(), self.dice.pick(&[1, 2, 2, 3, 3]));
        let (block, index) = case.block_of(number);
        let start = self.dice.below(index + 1);
        let (mut pending, mut queued): (Vec<Pending>, _) = (Vec::new(), Vec::new());
        for mut stmt in block.split_off(start) {
            let variables = touched(&declared, &stmt);
            // The host changes no pointer while a queue may still follow it.
            let moves_storage =
                declared.reaches(std::slice::from_ref(&stmt), |it| matches!(it, Stmt::Object { .. }));
            let meets = |it: &&Pending| moves_storage || !it.variables.is_disjoint(&variables);
            let mut awaited = BTreeSet::from_iter(pending.iter().filter(meets).map(|it| it.queue));
            match &mut stmt {
                Stmt::Omp(work) if takes_queue(work) && !self.dice.one_in(6) => {
                    let has_number = self.uses(Atom::Argument(AccKind::Async.into()), 90);
                    // Only a wait between two queues can show that it was dropped, since a copy makes the host wait too.
                    let weigh = |queue| (queue, if awaited.contains(&Some(queue)) { 1 } else { 4 });
                    let queue =
                        self.dice.weighted(&Vec::from_iter((1..=queues).map(weigh))).filter(|_| has_number);
                    awaited.remove(&queue);
                    let argument = queue.map(|queue| Expr::constant(Scalar::I32, queue));
                    let in_queue = Clause { argument, ..AccKind::Async.clause() };
                    if !awaited.is_empty() && self.uses(AccLeaf::Wait, 35) {
                        queued.push(self.wait_directive(&awaited, Some(in_queue.clone())));
                    } else if !awaited.is_empty() {
                        work.clauses.push(self.wait_clause(&awaited, work.outermost()));
                    }
                    work.clauses.push(in_queue);
                    pending.push(Pending { queue, variables });
                }
                _ if awaited.is_empty() => {}
                waiting => {
                    match waiting {
                        Stmt::Omp(work) if takes_queue(work) && self.dice.flip() => {
                            work.clauses.push(self.wait_clause(&awaited, work.outermost()))
                        }
                        _ => queued.push(self.wait_directive(&awaited, None)),
                    }
                    pending.retain(|it| !awaited.contains(&it.queue) && !awaited.contains(&None));
                }
            }
            queued.push(stmt);
        }
        let left = BTreeSet::from_iter(
            pending.iter().map(|it| if self.dice.chance(config::WAIT_FOR_ALL) { None } else { it.queue }),
        );
        queued.extend((!left.is_empty()).then(|| self.wait_directive(&left, None)));
        block.extend(queued);
        Some(())
    }

    fn wait_clause(&mut self, queues: &BTreeSet<Queue>, on: Leaf) -> Clause {
        let Some(numbers) = queues.iter().copied().collect::<Option<Vec<_>>>() else {
            return AccKind::Wait.clause();
        };
        let keyword = self.acc_keyword(AccKind::Wait, Keyword::Queues, 30).filter(|_| on.is_standalone());
        AccKind::Wait.clause().listing_numbers(numbers).with_any(keyword)
    }

    fn wait_directive(&mut self, queues: &BTreeSet<Queue>, in_queue: Option<Clause>) -> Stmt {
        let list = Some(self.wait_clause(queues, Leaf::Acc(AccLeaf::Wait)))
            .filter(|clause| !clause.modifiers.is_empty());
        AccLeaf::Wait.stmt(Vec::from_iter(list.into_iter().chain(in_queue)), [])
    }
}

/// The variables that a statement or its callees name, but for the scalars that no directive lists and nothing writes.
fn touched(case: &Case, stmt: &Stmt) -> BTreeSet<VarId> {
    let block = std::slice::from_ref(stmt);
    let mut variables = case.globals_reached(block);
    mentions(block, &mut |variable, _| _ = variables.insert(variable));
    let is_parameter = |id: VarId| case[id].name.starts_with('n') && !case.written_by(block).contains(&id);
    let is_copied_back = Stmt::any_in(block, |it| it.acc_leaf() == Some(AccLeaf::Kernels));
    variables.retain(|&id| {
        case[id].role != offuzz_grammar::Role::Counter && (is_copied_back || !is_parameter(id))
    });
    variables
}
