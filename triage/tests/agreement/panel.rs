//! The toolchains of `checkers.toml`, and cases tried on them in batches.

use std::collections::BTreeMap;
use std::process::Command;

use futures_util::future::join_all;
use offuzz_grammar::{Language, Version};
use offuzz_oracle::Trial;
use offuzz_runner::{Executor, OptLevel, Variant, survey};
use offuzz_triage::{CheckedCase, Tester};
use tempfile::TempDir;
use tokio::sync::Semaphore;

const BATCH: usize = 16;
const PLACEHOLDERS: [(&str, &str); 3] = [
    ("$RT", "/usr/lib/llvm-22/lib/clang/22/lib/linux"),
    ("$ANY", r#"{ "4.5" = "", "5.0" = "", "5.1" = "", "5.2" = "" }"#),
    (
        "$LLVM",
        r#"{ "4.5" = "-fopenmp-version=45", "5.0" = "-fopenmp-version=50", "5.1" = "-fopenmp-version=51", "5.2" = "-fopenmp-version=52", "6.0" = "-fopenmp-version=60" }"#,
    ),
];

pub(crate) struct Panel {
    variants: Vec<Variant>,
    executor: Executor,
    batches: Semaphore,
    _files: TempDir,
}

impl Panel {
    /// Panics if one of the toolchains is missing.
    pub(crate) async fn new(languages: &[Language], names: &[&str]) -> Panel {
        let files = TempDir::new().unwrap();
        let [file, source, library, suppressions] =
            ["checkers.toml", "league.c", "league.so", "suppressions.txt"]
                .map(|name| files.path().join(name));
        std::fs::write(&source, include_str!("league.c")).unwrap();
        std::fs::write(&suppressions, include_str!("suppressions.txt")).unwrap();
        let built =
            Command::new("clang-22").args(["-shared", "-fPIC", "-o"]).args([&library, &source]).status();
        assert!(built.unwrap().success());
        let template = include_str!("checkers.toml")
            .replace("$LEAGUE", library.to_str().unwrap())
            .replace("$SUPPRESSIONS", suppressions.to_str().unwrap());
        let text = PLACEHOLDERS.iter().fold(template, |text, (name, value)| text.replace(name, value));
        std::fs::write(&file, text).unwrap();
        let names: Vec<_> = names.iter().map(|&name| name.to_owned()).collect();
        let jobs = std::thread::available_parallelism().unwrap().get();
        let survey = survey(Some(&file), &names, languages, &[], jobs).await.unwrap();
        assert!(survey.unusable.is_empty(), "{:#?}", survey.unusable);
        Panel {
            variants: survey.variants,
            executor: Executor::new(jobs),
            batches: Semaphore::new(jobs),
            _files: files,
        }
    }

    fn variant(&self, name: &str, language: Language) -> &Variant {
        self.variants
            .iter()
            .find(|variant| variant.toolchain == name && variant.language == language)
            .unwrap()
    }

    pub(crate) fn newest(&self, name: &str, language: Language) -> Version {
        *self.variant(name, language).versions.keys().last().unwrap()
    }

    /// Without optimisation the checkers see every access.
    pub(crate) fn tester(&self, name: &str, language: Language) -> Tester<'_> {
        Tester::new(&self.executor, self.variant(name, language), OptLevel::O0)
    }

    /// One trial for each case.
    pub(crate) async fn try_on(&self, name: &str, cases: &[&CheckedCase]) -> Vec<Trial> {
        let mut order: Vec<usize> = (0..cases.len()).collect();
        order.sort_by_key(|&at| cases[at].case.version);
        let versions = order.chunk_by(|&a, &b| cases[a].case.version == cases[b].case.version);
        let batches = versions.flat_map(|same| same.chunks(BATCH)).map(async |batch| {
            let _turn = self.batches.acquire().await.unwrap();
            let subjects: Vec<_> = batch.iter().map(|&at| cases[at].subject()).collect();
            let tried = self.tester(name, cases[batch[0]].language).try_batch(&subjects).await;
            batch.iter().copied().zip(tried.into_iter().map(|tried| tried.trial)).collect::<Vec<_>>()
        });
        join_all(batches).await.into_iter().flatten().collect::<BTreeMap<_, _>>().into_values().collect()
    }
}
