//! From what the files of one path hold to wanted patterns, each with its share of the cases.

use std::collections::HashMap;

use offuzz_generator::{Wanted, WantedPattern};
use offuzz_grammar::pattern::Site;
use offuzz_grammar::{Atom, Language, Model, Pattern};
use strum::VariantArray;

use crate::input::{Content, Input};
use crate::source::Source;
use crate::vocabulary::{Id, atoms};

/// The weights of one path add up to about this.
const WHOLE: f64 = 1e6;
/// A file with no more directives than this is also asked for whole.
const SMALL_FILE: usize = 8;
/// A header with more atoms than this lists all that its program holds, and not what it is about.
const SMALL_HEADER: usize = 8;
/// Of a deeper nest, the innermost directives are kept.
const DEEPEST: usize = 6;
/// Every case has these, so they say nothing of a source.
const COMMONPLACE: &[&str] = &[
    "omp.directive.target",
    "omp.clause.map",
    "omp.clause.map.to",
    "omp.clause.map.from",
    "omp.clause.map.tofrom",
    "acc.directive.parallel",
    "acc.clause.copy",
    "acc.clause.copyin",
    "acc.clause.copyout",
];

/// Each file has the same share, but programs pool theirs, so that what they repeat does not crowd out the rest.
pub(crate) fn wanted_patterns(inputs: &[Input]) -> Vec<WantedPattern> {
    let mut shares: Vec<(f64, Wanted)> = Vec::new();
    // Each pattern with its place in the order of the files, and the sum of the squares of its weights.
    let (mut pool, mut programs) = (HashMap::<Pattern, (usize, f64)>::new(), 0.0);
    for input in inputs {
        match &input.content {
            Content::List(entries) => {
                let total: f64 = entries.iter().map(|entry| entry.weight).sum();
                shares.extend(
                    entries
                        .iter()
                        .map(|entry| (entry.weight / total, Wanted::Atoms { atoms: atoms(&entry.atoms) })),
                );
            }
            Content::Finding(wanted) => shares.push((1.0, wanted.clone())),
            Content::Program { header, source } => {
                let patterns = patterns(header, source);
                programs += f64::from(!patterns.is_empty());
                for (weight, pattern) in patterns {
                    // Weights add up as squares: a nest that is written 100 times gets 10 times the cases.
                    let place = pool.len();
                    pool.entry(pattern).or_insert((place, 0.0)).1 += weight * weight;
                }
            }
            Content::Other => {}
        }
    }
    let mut pool = Vec::from_iter(pool);
    pool.sort_by_key(|&(_, (place, _))| place);
    let pooled: f64 = pool.iter().map(|(_, (_, squares))| squares.sqrt()).sum();
    for (pattern, (_, squares)) in pool {
        shares.push((programs * squares.sqrt() / pooled, Wanted::Pattern { pattern }));
    }
    let total: f64 = shares.iter().map(|(share, _)| share).sum();
    shares
        .into_iter()
        .map(|(share, wanted)| WantedPattern { weight: (WHOLE * share / total).ceil() as u32, wanted })
        .collect()
}

/// What one program asks for, with weights: each of its nests, its part in each model if that is small, and the atoms of its header.
fn patterns(header: &[Id], source: &Source) -> Vec<(f64, Pattern)> {
    let pattern = |ids: &[Id], sites| Pattern { sites, ..Pattern::of_atoms(source.language, atoms(ids)) };
    let subject = if header.len() <= SMALL_HEADER { header } else { &[] };
    let (mut patterns, mut of_nests) = (Vec::new(), 0.0_f64);
    for sites in Model::VARIANTS.iter().map(|&model| source.sites(model)) {
        let weighted =
            |nest: &Vec<&Site>| (interest(nest, source.language), pattern(subject, vec![nested(nest)]));
        let each_nest = Vec::from_iter(nests(&sites).iter().map(weighted));
        let weight: f64 = each_nest.iter().map(|(weight, _)| weight).sum();
        patterns.extend(each_nest);
        of_nests += weight;
        if (1..=SMALL_FILE).contains(&size(&sites)) {
            patterns.push((weight.max(1.0), pattern(subject, sites)));
        }
    }
    if patterns.is_empty() && !subject.is_empty() {
        patterns.push((1.0, pattern(subject, Vec::new())));
    }
    let each = of_nests.max(1.0) / (4 * header.len().max(1)) as f64;
    patterns.extend(header.iter().map(|&id| (each, pattern(&[id], Vec::new()))));
    patterns
}

fn size(sites: &[Site]) -> usize {
    sites.iter().map(|site| 1 + size(&site.inner)).sum()
}

/// Each way from an outermost directive to an innermost one.
pub(crate) fn nests(sites: &[Site]) -> Vec<Vec<&Site>> {
    let mut ways = Vec::new();
    for site in sites {
        let inner = if site.inner.is_empty() { vec![Vec::new()] } else { nests(&site.inner) };
        ways.extend(
            inner.into_iter().map(|way| if way.len() < DEEPEST { [vec![site], way].concat() } else { way }),
        );
    }
    ways
}

fn nested(nest: &[&Site]) -> Site {
    let inner = if nest.len() > 1 { vec![nested(&nest[1..])] } else { Vec::new() };
    let Site { directives, facts, items, .. } = nest[0];
    Site { directives: directives.clone(), facts: facts.clone(), items: items.clone(), inner }
}

/// A nest with more in it has more that can go wrong.
fn interest(nest: &[&Site], language: Language) -> f64 {
    let is_telling = |atom: &Atom| !COMMONPLACE.contains(&&atom.to_string()[..]);
    let telling = nest.iter().flat_map(|site| site.atoms(language)).filter(is_telling);
    (telling.count() as f64).sqrt().max(0.1)
}
