//! The nearest pattern in the other model, for a request that lacks the model of a seed.

use offuzz_grammar::openacc::{AccKind, AccLeaf};
use offuzz_grammar::pattern::{Fact, ItemShape, Site};
use offuzz_grammar::{
    Atom, ClauseKind as Kind, DIRECTIVES, Form, Keyword, Language, Leaf, MapType, Model, Pattern,
};

const fn acc(kind: AccKind) -> Atom {
    Atom::Clause(Kind::Acc(kind))
}

/// An atom of OpenACC, and the nearest of OpenMP. Of several rows with one atom, the first counts.
const NEAREST: &[(Atom, Atom)] = &[
    (acc(AccKind::Copy), Atom::MapType(MapType::Tofrom)),
    (acc(AccKind::Copyin), Atom::MapType(MapType::To)),
    (acc(AccKind::Copyout), Atom::MapType(MapType::From)),
    (acc(AccKind::Create), Atom::MapType(MapType::Alloc)),
    (acc(AccKind::NoCreate), Atom::MapType(MapType::Alloc)),
    (acc(AccKind::Delete), Atom::MapType(MapType::Release)),
    (acc(AccKind::Finalize), Atom::MapType(MapType::Delete)),
    (acc(AccKind::Present), Atom::Keyword(Kind::Map, Keyword::Present)),
    (acc(AccKind::Attach), Atom::Keyword(Kind::Map, Keyword::Always)),
    (acc(AccKind::Device), Atom::Clause(Kind::To)),
    (acc(AccKind::UpdateSelf), Atom::Clause(Kind::From)),
    (acc(AccKind::Host), Atom::Clause(Kind::From)),
    (acc(AccKind::Deviceptr), Atom::Clause(Kind::IsDevicePtr)),
    (acc(AccKind::UseDevice), Atom::Clause(Kind::UseDeviceAddr)),
    (acc(AccKind::UseDevice), Atom::Clause(Kind::UseDevicePtr)),
    (acc(AccKind::NumGangs), Atom::Clause(Kind::NumTeams)),
    (acc(AccKind::VectorLength), Atom::Clause(Kind::ThreadLimit)),
    (acc(AccKind::Collapse), Atom::Clause(Kind::Collapse)),
    (acc(AccKind::Private), Atom::Clause(Kind::Private)),
    (acc(AccKind::Firstprivate), Atom::Clause(Kind::Firstprivate)),
    (acc(AccKind::Reduction), Atom::Clause(Kind::Reduction)),
    (acc(AccKind::If), Atom::Clause(Kind::If)),
    (acc(AccKind::Async), Atom::Clause(Kind::Nowait)),
    (acc(AccKind::Read), Atom::Clause(Kind::Read)),
    (acc(AccKind::Write), Atom::Clause(Kind::Write)),
    (acc(AccKind::Update), Atom::Clause(Kind::Update)),
    (acc(AccKind::Capture), Atom::Clause(Kind::Capture)),
    (Atom::Form(Form::DeclareLink), Atom::Form(Form::Link)),
    (Atom::Form(Form::DeclareCreate), Atom::Clause(Kind::Enter)),
    (Atom::Form(Form::DeclareCopyin), Atom::Clause(Kind::Enter)),
];

/// The atom itself if the model has it. `None` if the model has nothing like it.
pub(super) fn nearest(atom: Atom, model: Model, language: Language) -> Option<Atom> {
    match (atom, model) {
        _ if atom.since_in(model).is_some() => Some(atom),
        (Atom::Directive(index, _), Model::OpenMp) => {
            Some(Atom::directive(&openmp_leaves(DIRECTIVES[index])?, language))
        }
        (Atom::Directive(index, _), Model::OpenAcc) => {
            Some(Atom::directive(openacc_leaves(DIRECTIVES[index])?, language))
        }
        (Atom::Operator(kind, op), _) => {
            let operator = Atom::Operator(nearest(kind.into(), model, language)?.clause()?, op);
            Atom::all().find(|&known| known == operator)
        }
        (_, Model::OpenMp) => NEAREST.iter().find(|row| row.0 == atom).map(|row| row.1),
        (_, Model::OpenAcc) => NEAREST.iter().find(|row| row.1 == atom).map(|row| row.0),
    }
}

fn openmp_leaves(leaves: &[Leaf]) -> Option<Vec<Leaf>> {
    use Leaf::*;
    Some(match leaves {
        [Acc(AccLeaf::Parallel), _] => vec![Target, Teams, Distribute, Parallel, For],
        [Acc(AccLeaf::Kernels), _] => vec![Target, Teams, Loop],
        [Acc(AccLeaf::Serial), _] => vec![Target, Simd],
        [Acc(AccLeaf::Parallel)] => vec![Target, Teams],
        [Acc(AccLeaf::Cache)] => return None,
        _ => vec![leaves[0].core()],
    })
}

fn openacc_leaves(leaves: &[Leaf]) -> Option<&'static [Leaf]> {
    use Leaf::*;
    Some(match leaves {
        [Target, .., last] if last.takes_loop() => &[Acc(AccLeaf::Parallel), Acc(AccLeaf::Loop)],
        [Target, ..] => &[Acc(AccLeaf::Parallel)],
        [.., Distribute | For | Simd | Loop] => &[Acc(AccLeaf::Loop)],
        [BeginDeclareTarget] => &[Acc(AccLeaf::Routine)],
        [Assume] => return None,
        _ => DIRECTIVES.iter().find(|other| matches!(other, [leaf @ Acc(_)] if leaves == [leaf.core()]))?,
    })
}

/// Of a pattern that was read from a source or a case, whose sites have only atoms for facts.
pub(super) fn nearest_pattern(pattern: &Pattern, model: Model) -> Pattern {
    let language = pattern.language;
    Pattern {
        sites: nearest_sites(&pattern.sites, model, language),
        anywhere: pattern.anywhere.iter().filter_map(|&atom| nearest(atom, model, language)).collect(),
        ..pattern.clone()
    }
}

/// A site that has no counterpart gives way to those inside it.
fn nearest_sites(sites: &[Site], model: Model, language: Language) -> Vec<Site> {
    let nearest = |atom| nearest(atom, model, language);
    let item = |item: &ItemShape| {
        let mut facts = item.facts();
        let clause = match facts.next()?.atom() {
            Some(atom) => Some(nearest(atom)?.clause()?),
            None => None,
        };
        Some(ItemShape::of(clause, facts))
    };
    let site = |site: &Site| {
        let mut atoms = Vec::from_iter(site.atoms(language).filter_map(nearest));
        atoms.extend(Vec::from_iter(atoms.iter().filter_map(|atom| atom.clause()).map(Atom::Clause)));
        atoms.sort();
        atoms.dedup();
        let inner = nearest_sites(&site.inner, model, language);
        let is_sequential = site.directives.with == [Leaf::Acc(AccLeaf::Loop)]
            && site.facts.contains(&Fact::clause(AccKind::Seq.into()));
        if atoms.is_empty() || is_sequential {
            return inner;
        }
        vec![Site { items: site.items.iter().filter_map(item).collect(), inner, ..Site::of_atoms(atoms) }]
    };
    sites.iter().flat_map(site).collect()
}
