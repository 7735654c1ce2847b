//! The flags that choose cases.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use offuzz_grammar::{Language, Version};
use offuzz_seeding::Seeds;
use strum::VariantArray;

use super::one_of;
use crate::terminal::print;
use offuzz_campaign::terminal::note;
use offuzz_campaign::text::joined;
use offuzz_campaign::{Selection, languages_to_test};

#[derive(Args)]
#[command(next_help_heading = "Which cases")]
pub(crate) struct CaseFlags {
    /// The first seed [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Languages: c, c++, fortran [default: run takes all that the toolchains have; generate takes c and fortran, and
    /// c++ if a seed or an atom is of it]
    #[arg(long, value_name = "LANG,...", value_delimiter = ',', value_parser = one_of(Language::VARIANTS))]
    lang: Vec<Language>,
    /// Use no OpenMP version newer than this, such as 5.1
    #[arg(long, value_name = "VERSION", value_parser = one_of(offuzz_grammar::Model::OpenMp.versions()))]
    openmp: Option<Version>,
    /// Every case holds at least one of these; * is a wildcard, and pair.A+B asks for both together
    #[arg(long, value_name = "ID,...", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    atoms: Vec<String>,
    /// No case holds any of these
    #[arg(long, value_name = "ID,...", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    exclude: Vec<String>,
    /// Fuzz near this: a list of atoms, a source, a compile_commands.json, a finding, or a folder; or a shipped set:
    /// asynchrony, catalog, data-motion, derived-types, reductions. May be repeated
    #[arg(long, value_name = "PATH")]
    seeds: Vec<PathBuf>,
    /// A pipe can be read only once.
    #[arg(skip)]
    read: OnceCell<Seeds>,
    /// The seeded atoms that the user has been told are ruled out.
    #[arg(skip)]
    ruled_out: RefCell<BTreeSet<String>>,
}

impl CaseFlags {
    /// The selection, where `offered` gives the newest version to be had in a language.
    pub(crate) fn select(&self, offered: impl Fn(Language) -> Option<Version>) -> Result<Selection> {
        let mut newest = BTreeMap::new();
        for &language in if self.lang.is_empty() { Language::VARIANTS } else { &self.lang } {
            match offered(language) {
                Some(version) => {
                    _ = newest.insert(language, self.openmp.map_or(version, |cap| cap.min(version)))
                }
                None if self.lang.is_empty() => {}
                None => bail!(
                    "no usable toolchain has a compiler for {language}; take it out of --lang, or see what \
                     `offuzz toolchains` says"
                ),
            }
        }
        let selection = Selection {
            seed: self.seed.unwrap_or_default(),
            newest,
            openmp: self.openmp,
            atoms: self.atoms.clone(),
            exclude: self.exclude.clone(),
            seeds: self.seed_names(),
            wanted_patterns: self.seeds()?.wanted_patterns.clone(),
        };
        self.tell_ruled_out(&selection)?;
        Ok(selection)
    }

    pub(crate) fn languages(&self) -> Vec<Language> {
        languages_to_test(self.lang.iter().copied())
    }

    /// The first call reads and reports them.
    fn seeds(&self) -> Result<&Seeds> {
        if let Some(seeds) = self.read.get() {
            return Ok(seeds);
        }
        let seeds = Seeds::read(&self.seeds)?;
        if !self.seeds.is_empty() {
            print(&seeds.report)?;
        }
        seeds.warnings.iter().for_each(|warning| note(&format!("warning: {warning}")));
        Ok(self.read.get_or_init(|| seeds))
    }

    /// Spelled alike with or without the `./` and the last `/` that a shell adds.
    fn seed_names(&self) -> Vec<String> {
        let name = |path: &PathBuf| {
            let below = path.strip_prefix(".").ok().filter(|below| !below.as_os_str().is_empty());
            PathBuf::from_iter(below.unwrap_or(path)).display().to_string()
        };
        self.seeds.iter().map(name).collect()
    }

    fn tell_ruled_out(&self, selection: &Selection) -> Result<()> {
        if selection.wanted_patterns.is_empty() {
            return Ok(());
        }
        let mut ids = selection.request()?.rules_out(&selection.wanted_patterns);
        ids.retain(|&id| self.ruled_out.borrow_mut().insert(id.into()));
        if !ids.is_empty() {
            note(&format!(
                "warning: the languages, the OpenMP versions or --exclude leave out these seeded atoms: {}",
                joined(ids, ", ")
            ));
        }
        Ok(())
    }

    /// The selection that no toolchain limits.
    pub(crate) fn select_freely(&self) -> Result<Selection> {
        let mut seeded = self.seeds()?.wanted_patterns.iter();
        let wants_cxx = self.lang.contains(&Language::Cxx)
            || self.atoms.iter().any(|pattern| pattern.contains(Language::Cxx.key()))
            || seeded.any(|entry| entry.wanted.is_of_cxx());
        self.select(|language| {
            offuzz_grammar::Model::OpenMp
                .versions()
                .last()
                .copied()
                .filter(|_| wants_cxx || language != Language::Cxx)
        })
    }

    /// A flag that is left out agrees with anything.
    pub(crate) fn agree_with(&self, stored: &Selection, folder: &Path) -> Result<()> {
        let flags = [
            ("--seed", words(self.seed), words([stored.seed])),
            ("--lang", words(&self.lang), words(stored.newest.keys())),
            ("--openmp", words(self.openmp), words(stored.openmp)),
            ("--atoms", words(&self.atoms), words(&stored.atoms)),
            ("--exclude", words(&self.exclude), words(&stored.exclude)),
            ("--seeds", words(self.seed_names()), words(&stored.seeds)),
        ];
        for (flag, given, stored) in flags {
            if !given.is_empty() && given != stored {
                let began = match joined(stored, ",") {
                    value if value.is_empty() => format!("without {flag}"),
                    value => format!("with {flag} {value}"),
                };
                bail!(
                    "the campaign in {} began {began}; leave {flag} out to go on with it, or choose another --out",
                    folder.display()
                );
            }
        }
        if !self.seeds.is_empty() && self.read.set(Seeds::default()).is_ok() {
            note(
                "The campaign goes on with the seeds that it stored when it began; --seeds is not read again.",
            );
        }
        Ok(())
    }
}

fn words(items: impl IntoIterator<Item: ToString>) -> BTreeSet<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}
