//! What was read from one path, for a person.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use offuzz_grammar::pattern::Site;
use offuzz_grammar::{Atom, Language, Model};
use serde::Serialize;
use strum::VariantArray;

use crate::input::{Content, Input};
use crate::remark::printable;
use crate::shares::nests;
use crate::vocabulary::{Id, id_of, why_not_generated};

const MOST_COMBINATIONS: usize = 30;

/// How much of the sources was read.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Reading {
    pub files: usize,
    pub files_with_directives: usize,
    /// Each place where one is written, without those that end a construct.
    pub directives: usize,
    /// How many of those are OpenACC's.
    pub openacc_directives: usize,
    /// The uses of macros whose definitions hold a directive.
    pub from_macros: usize,
    /// The directives in branches that the build leaves out.
    pub left_out: usize,
}

impl Reading {
    pub(crate) fn of(inputs: &[Input]) -> Reading {
        let mut reading = Reading::default();
        reading.add(inputs);
        reading
    }

    pub(crate) fn add(&mut self, inputs: &[Input]) {
        for input in inputs {
            let Content::Program { source, .. } = &input.content else { continue };
            self.files += 1;
            self.files_with_directives += usize::from(source.counts.written + source.counts.from_macros > 0);
            self.directives += source.counts.written;
            self.openacc_directives += source.counts.of_openacc;
            self.from_macros += source.counts.from_macros;
            self.left_out += source.counts.left_out;
        }
    }
}

impl std::fmt::Display for Reading {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let directives = match (self.directives - self.openacc_directives, self.openacc_directives) {
            (of_openmp, 0) => counted(of_openmp, "OpenMP directive"),
            (0, of_openacc) => counted(of_openacc, "OpenACC directive"),
            (of_openmp, of_openacc) => format!("{of_openmp} OpenMP and {of_openacc} OpenACC directives"),
        };
        write!(out, "{directives} in {} of {}", self.files_with_directives, counted(self.files, "file"))?;
        for (count, what) in [
            (self.from_macros, "more where macros are used"),
            (self.left_out, "more that the build leaves out"),
        ] {
            if count > 0 {
                write!(out, ", and {count} {what}")?;
            }
        }
        Ok(())
    }
}

pub(crate) fn used(inputs: &[Input]) -> BTreeMap<Id, usize> {
    let tally = Tally::of(inputs);
    tally.listed.into_iter().map(|id| (id, 1)).chain(tally.used).collect()
}

#[derive(Default)]
struct Tally {
    /// Each kind of input, in the singular, with its number.
    inputs: BTreeMap<String, usize>,
    /// The atoms of programs and findings. A list's are in plain sight.
    used: BTreeMap<Id, usize>,
    listed: BTreeSet<Id>,
    combinations: BTreeMap<String, usize>,
    /// The atoms of sources that are generated only in another language.
    foreign: BTreeSet<String>,
}

pub(crate) fn text(path: &Path, inputs: &[Input], passed_over: usize) -> String {
    let tally = Tally::of(inputs);
    let others = passed_over + inputs.iter().filter(|input| matches!(input.content, Content::Other)).count();
    let all = tally.ids();
    let mut read: Vec<_> = tally.inputs.iter().map(|(noun, &count)| counted(count, noun)).collect();
    read.push(counted(all.len(), "atom"));
    read.extend((others > 0).then(|| format!("{} passed over", counted(others, "other file"))));
    let name = printable(&path.display().to_string());
    let mut lines = vec![format!("Seeds from {name}: {}", read.join(", "))];
    lines.extend(
        Some(Reading::of(inputs)).filter(|it| it.files > 0).map(|reading| format!("  Read {reading}.")),
    );

    let generated = tally.used.iter().filter(|(id, _)| why_not_generated(id).is_none());
    section(&mut lines, "Atoms, by how often they are used", by_count(generated));
    let mut combinations = by_count(&tally.combinations);
    if combinations.len() > MOST_COMBINATIONS {
        let more = combinations.split_off(MOST_COMBINATIONS).len();
        combinations.push(format!("and {more} more"));
    }
    section(&mut lines, "Combinations; `>` leads to a directive inside", combinations);
    let omitted = all.iter().filter_map(|id| Some(format!("{id}: {}", why_not_generated(id)?)));
    section(&mut lines, "Known, but not generated", omitted.collect());
    section(&mut lines, "Known, but generated only in another language", Vec::from_iter(tally.foreign));
    lines.join("\n")
}

/// Why no case can come of a path.
pub(crate) fn why_nothing(inputs: &[Input]) -> String {
    let ids = Tally::of(inputs).ids();
    if ids.is_empty() {
        return "it has no atom, directive or finding that offuzz knows; give C, C++ or Fortran source with \
                directives, a finding, or a list with ids from `offuzz atoms`"
            .into();
    }
    let ids = Vec::from_iter(ids).join(", ");
    format!(
        "its atoms are known, but not generated: {ids}; `offuzz atoms` says why, and lists those that are"
    )
}

impl Tally {
    fn of(inputs: &[Input]) -> Tally {
        let mut tally = Tally::default();
        inputs.iter().for_each(|input| tally.add(&input.content));
        tally
    }

    fn ids(&self) -> BTreeSet<Id> {
        self.used.keys().chain(&self.listed).copied().collect()
    }

    fn add(&mut self, content: &Content) {
        let (noun, used) = match content {
            Content::List(entries) => {
                self.listed.extend(entries.iter().flat_map(|entry| &entry.atoms));
                ("list".into(), Vec::new())
            }
            Content::Finding(wanted) => {
                ("finding".into(), wanted.atoms().into_iter().filter_map(id_of).collect())
            }
            Content::Program { header, source } => {
                let is_combination =
                    |nest: &&Vec<&Site>| nest.len() + nest[0].atoms(source.language).count() > 2;
                let sites = Vec::from_iter(Model::VARIANTS.iter().flat_map(|&model| source.sites(model)));
                for nest in nests(&sites).iter().filter(is_combination) {
                    let spelled: Vec<_> = nest.iter().map(|site| spelled(site, source.language)).collect();
                    *self.combinations.entry(spelled.join(" > ")).or_default() += 1;
                }
                let mut used = source.ids();
                let only_in_header: Vec<_> = header.iter().filter(|id| !used.contains(id)).collect();
                used.extend(only_in_header);
                let is_foreign =
                    |id: &&str| Atom::from_id(id).is_some_and(|atom| !atom.exists_in(source.language));
                let foreign = used.iter().copied().filter(is_foreign);
                self.foreign.extend(foreign.map(|id| format!("{id}, used in {}", source.language.title())));
                (format!("{} source", source.language.title()), used)
            }
            Content::Other => return,
        };
        *self.inputs.entry(noun).or_default() += 1;
        used.into_iter().for_each(|id| *self.used.entry(id).or_default() += 1);
    }
}

/// The last words of its ids, the directive first. A clause goes without saying beside one of its parts.
fn spelled(site: &Site, language: Language) -> String {
    let all: BTreeSet<Id> = site.atoms(language).filter_map(id_of).collect();
    let is_implied =
        |id: &str| all.iter().any(|part| part.strip_prefix(id).is_some_and(|rest| rest.starts_with('.')));
    let mut ids: Vec<_> = all.iter().filter(|id| !is_implied(id)).collect();
    ids.sort_by_key(|id| (!id.contains(".directive."), !id.contains(".clause.")));
    let text = ids.iter().filter_map(|id| id.splitn(3, '.').last()).collect::<Vec<_>>().join(" + ");
    if text.is_empty() { "(not generated)".into() } else { text }
}

fn by_count<'a>(counts: impl IntoIterator<Item = (impl std::fmt::Display, &'a usize)>) -> Vec<String> {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.into_iter().map(|(name, count)| format!("{count:>5}  {name}")).collect()
}

fn section(lines: &mut Vec<String>, heading: &str, rows: Vec<String>) {
    lines.extend((!rows.is_empty()).then(|| format!("  {heading}:")));
    lines.extend(rows.iter().map(|row| format!("    {row}")));
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
