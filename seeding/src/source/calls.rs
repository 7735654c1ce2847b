//! Follows the calls of device code, in any file. A construct gets the features and the orphaned directives of its callees.

use std::collections::HashSet;

use offuzz_grammar::pattern::Fact;
use offuzz_grammar::{Atom, Form, Language, Leaf};

use super::construct::{Code, Construct};
use super::describe::{Body, Described};
use super::scope::ProcedureId;

/// A call chain is followed no further, so that many procedures are read in linear time.
const MOST_CALLEES: usize = 32;
const MOST_ORPHANS: usize = 8;

struct Calls<'a> {
    files: &'a [Described],
    /// The procedures whose orphaned directives now stand inside a caller's.
    adopted: HashSet<ProcedureId>,
}

/// The outermost constructs of each file, in the order of their lines.
pub(super) fn followed(files: &[Described]) -> Vec<Vec<Construct>> {
    let mut calls = Calls { files, adopted: HashSet::new() };
    let mut roots = Vec::new();
    for (file, described) in files.iter().enumerate() {
        for (index, body) in described.procedures.iter().chain([&described.outside]).enumerate() {
            for construct in &body.constructs {
                let mut construct = construct.clone();
                calls.follow(&mut construct, false);
                roots.push(((file, index), construct));
            }
        }
    }
    roots.sort_by_key(|(_, construct)| construct.line);
    let mut constructs = vec![Vec::new(); files.len()];
    for (procedure, construct) in roots {
        let is_orphaned = is_orphan(&construct) && calls.adopted.contains(&procedure);
        constructs[procedure.0].push(Construct { is_orphaned, ..construct });
    }
    constructs
}

fn is_orphan(construct: &Construct) -> bool {
    let is_of_host =
        |leaf: Leaf| matches!(leaf.core(), Leaf::Target | Leaf::Requires) || leaf.moves_data_only();
    construct.leaves.first().is_some_and(|&leaf| !is_of_host(leaf) && !leaf.is_procedure())
}

fn put_on_device(construct: &mut Construct) {
    (construct.is_on_device, construct.is_orphaned) = (true, true);
    construct.inner.iter_mut().for_each(put_on_device);
}

impl Calls<'_> {
    fn body(&self, (file, index): ProcedureId) -> &Body {
        &self.files[file].procedures[index]
    }

    fn follow(&mut self, construct: &mut Construct, is_inside_kernel: bool) {
        let begins_device =
            construct.leaves.first().is_some_and(|&leaf| leaf.core() == Leaf::Target || leaf.is_procedure());
        construct.is_on_device = is_inside_kernel || begins_device;
        for inner in &mut construct.inner {
            self.follow(inner, construct.is_on_device);
        }
        if !construct.is_on_device {
            return;
        }
        let callees = self.callees(&mut construct.code);
        let orphans = callees.iter().flat_map(|&id| self.body(id).constructs.iter().map(move |it| (id, it)));
        let orphans =
            orphans.filter(|(_, it)| is_orphan(it)).take(MOST_ORPHANS).map(|(id, it)| (id, it.clone()));
        for (id, mut orphan) in Vec::from_iter(orphans) {
            put_on_device(&mut orphan);
            self.adopted.insert(id);
            construct.code.facts.insert(Fact::Atom(Form::Orphaned.into()));
            construct.inner.push(orphan);
        }
    }

    /// The procedures that the code calls, itself or through others. It gets their facts.
    fn callees(&self, code: &mut Code) -> Vec<ProcedureId> {
        let (mut callees, mut next) = (Vec::from_iter(code.calls.iter().copied().take(MOST_CALLEES)), 0);
        while let Some(&id) = callees.get(next) {
            let body = self.body(id);
            let implicit = (!body.is_declared).then(|| Atom::directive(&[Leaf::Call], Language::C));
            let recursion = body.code.calls.contains(&id).then_some(Form::Recursion.into());
            let features = [Form::RoutineCall.into()].into_iter().chain(implicit).chain(recursion);
            code.facts.extend(features.map(Fact::Atom).chain(body.code.facts.iter().copied()));
            let inside = body.constructs.iter().filter(|it| is_orphan(it)).flat_map(Construct::flattened);
            for &callee in body.code.calls.iter().chain(inside.flat_map(|it| &it.code.calls)) {
                callees
                    .extend((callees.len() < MOST_CALLEES && !callees.contains(&callee)).then_some(callee));
            }
            next += 1;
        }
        callees
    }
}
