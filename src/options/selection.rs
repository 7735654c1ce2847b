//! The flags that choose cases.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use offuzz_grammar::{Language, Model, Version};
use offuzz_seeding::Seeds;
use strum::VariantArray;

use super::{models, one_of};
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
    /// Directive models: openmp, openacc [default: those that --openmp, --openacc, --atoms or --seeds ask for; else run
    /// takes all that the toolchains have, and generate takes openmp]
    #[arg(long, value_name = "MODEL,...", value_delimiter = ',', value_parser = one_of(Model::VARIANTS))]
    model: Vec<Model>,
    /// Use no OpenMP version newer than this, such as 5.1
    #[arg(long, value_name = "VERSION", value_parser = one_of(Model::OpenMp.versions()))]
    openmp: Option<Version>,
    /// Use no OpenACC version newer than this, such as 2.7
    #[arg(long, value_name = "VERSION", value_parser = one_of(Model::OpenAcc.versions()))]
    openacc: Option<Version>,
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
    /// The selection, where `offered` gives the newest version to be had in a language and model.
    pub(crate) fn select(&self, offered: impl Fn(Language, Model) -> Option<Version>) -> Result<Selection> {
        let newest = |model, cap: Option<Version>| {
            let languages = if self.lang.is_empty() { Language::VARIANTS } else { &self.lang };
            let capped = |version: Version| cap.map_or(version, |cap| cap.min(version));
            languages
                .iter()
                .filter_map(|&language| Some((language, capped(offered(language, model)?))))
                .collect()
        };
        let selection = Selection {
            seed: self.seed.unwrap_or_default(),
            newest: newest(Model::OpenMp, self.openmp),
            newest_openacc: newest(Model::OpenAcc, self.openacc),
            openmp: self.openmp,
            openacc: self.openacc,
            atoms: self.atoms.clone(),
            exclude: self.exclude.clone(),
            seeds: self.seed_names(),
            wanted_patterns: self.seeds()?.wanted_patterns.clone(),
        };
        let remedy = "or see what `offuzz toolchains` says";
        let is_selected = |language: Language| selection.newest_versions().any(|(it, _)| it == language);
        if let Some(language) = self.lang.iter().find(|&&language| !is_selected(language)) {
            bail!("no usable toolchain has a compiler for {language}; take it out of --lang, {remedy}");
        }
        if let Some(model) = self.model.iter().find(|model| !selection.models().contains(model)) {
            bail!("no usable toolchain has {}; take it out of --model, {remedy}", model.title());
        }
        self.tell_ruled_out(&selection)?;
        Ok(selection)
    }

    pub(crate) fn languages(&self) -> Vec<Language> {
        languages_to_test(self.lang.iter().copied())
    }

    /// Those that the flags name or imply. Empty if they leave the choice open.
    pub(crate) fn models(&self) -> Result<Vec<Model>> {
        if !self.model.is_empty() {
            for pattern in &self.atoms {
                if let [only] = models::having(pattern)[..]
                    && !self.model.contains(&only)
                {
                    bail!(
                        "only {} has `{pattern}`; add {only} to --model, or leave --model out",
                        only.title()
                    );
                }
            }
            return Ok(self.model.clone());
        }
        let mut implied = models::implied_by_atoms(&self.atoms);
        implied.extend(self.openmp.into_iter().chain(self.openacc).map(Version::model));
        if implied.is_empty() && models::is_openacc_seeded(&self.seeds()?.wanted_patterns) {
            implied.extend(Model::VARIANTS);
        }
        Ok(Vec::from_iter(BTreeSet::from_iter(implied)))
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
                "warning: the languages, the models, their versions or --exclude leave out these seeded atoms: {}",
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
        let models = self.models()?;
        self.select(|language, model| {
            let is_wanted = models.contains(&model) || models.is_empty() && model == Model::OpenMp;
            (is_wanted && (wants_cxx || language != Language::Cxx)).then(|| model.newest())
        })
    }

    /// A flag that is left out agrees with anything.
    pub(crate) fn agree_with(&self, stored: &Selection, folder: &Path) -> Result<()> {
        let flags = [
            ("--seed", words(self.seed), words([stored.seed])),
            ("--lang", words(&self.lang), words(stored.newest_versions().map(|(language, _)| language))),
            ("--model", words(&self.model), words(stored.models())),
            ("--openmp", words(self.openmp), words(stored.openmp)),
            ("--openacc", words(self.openacc), words(stored.openacc)),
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
