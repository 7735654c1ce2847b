//! From source text to an executable, or to the reason why there is none.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use offuzz_grammar::{BuildOption, Flags, listing};
use offuzz_oracle::{Cause, Failure, Family, Stage};

use crate::executable::Executable;
use crate::process::{Finished, Invocation};
use crate::resources::Limits;
use crate::scratch::PROGRAM;
use crate::toolchain::OptLevel;
use crate::variant::Variant;
use crate::{canary, cost, messages, resources, scratch};

/// GNU ld otherwise reads all of libLLVM, which the offload runtime needs, only to check that runtime's own symbols.
/// That is more than half the cost of a small build. The code is the same, so no published command has the flag.
const QUICK_LINK: &str = "-Wl,--allow-shlib-undefined";

#[derive(Debug)]
pub struct Build {
    pub result: Result<Executable, BuildFailure>,
    pub cpu: Duration,
}

#[derive(Clone, Debug)]
pub struct BuildFailure {
    pub failure: Failure,
    /// The source lines, from 1, that errors point at. Empty if none does.
    pub lines: BTreeSet<usize>,
}

impl Variant {
    /// Builds in an empty scratch folder. A version or an option that the variant does not take gets no flag. The source
    /// may be a [listing].
    pub async fn build(&self, source: &str, level: OptLevel, flags: impl Into<Flags>) -> Build {
        let flags = flags.into();
        for &option in &flags.options {
            self.takes_option(option).await;
        }
        let (mut build, log) = self.build_once(source, level, &flags).await;
        if let Err(BuildFailure { failure, .. }) = &mut build.result {
            self.blame_library(failure, &log).await;
            resources::blame_small_limit(failure);
            self.conceal_in(failure);
        }
        build
    }

    /// Also returns all that the compiler printed.
    pub(crate) async fn build_once(&self, source: &str, level: OptLevel, flags: &Flags) -> (Build, String) {
        let extension = self.original.as_ref().and_then(|path| path.extension()?.to_str());
        let file = format!("{PROGRAM}.{}", extension.unwrap_or(self.language.extension()));
        let unbuilt = |reason: &str| {
            let failure = messages::noticed(Stage::Compile, Cause::Environment, reason);
            Err(BuildFailure { failure, lines: BTreeSet::new() })
        };
        let listed = listing::split(source);
        let files = match &listed {
            None => vec![(file.as_str(), source)],
            Some(files) => files.iter().map(|file| (file.name, file.text.as_str())).collect(),
        };
        let mut command = self.build_command(source, level, flags, &file);
        let links_one_file = listed.is_none() && !self.is_compile_only;
        command.extend((self.family == Family::Llvm && links_one_file).then(|| QUICK_LINK.into()));
        let folder = match scratch::holding(self.folder.as_deref(), &files) {
            Ok(folder) => folder,
            Err(error) => {
                let result =
                    unbuilt(&format!("cannot write to the temporary folder: {}", scratch::reason(&error)));
                return (Build { result, cpu: Duration::ZERO }, String::new());
            }
        };
        // Nothing is known of a user's program.
        let (lines, started) = (source.lines().count(), Instant::now());
        let usual = self.build_times.time_for(lines).filter(|_| self.original.is_none());
        let mut finished = self.compile_within(&command, folder.path(), usual).await;
        // One that was kept waiting gets its whole time.
        if usual.is_some_and(|usual| {
            usual < self.limits.build_time && started.elapsed() >= usual && finished.cpu < usual / 2
        }) {
            finished = self.compile(&command, folder.path()).await;
        }
        let log = messages::build_log(&finished);
        let result = match messages::build_failure(&finished, folder.path()) {
            Some(failure) => {
                Err(BuildFailure { failure, lines: messages::blamed_lines(&log, listed.as_deref()) })
            }
            None if folder.path().join(PROGRAM).is_file() => {
                self.build_times.note(lines, started.elapsed());
                let mut diagnostics = messages::diagnostics(&finished, folder.path(), &self.usual_output);
                let texts = diagnostics
                    .iter_mut()
                    .flat_map(|printed| printed.admission.iter_mut().chain([&mut printed.text]));
                texts.for_each(|text| self.conceal(text));
                Ok(Executable::new(self.clone(), folder, source, diagnostics))
            }
            None => unbuilt("the compiler reported success and wrote no program"),
        };
        (Build { result, cpu: finished.cpu }, log)
    }

    pub(crate) async fn compile(&self, words: &[String], folder: &Path) -> Finished {
        self.compile_within(words, folder, None).await
    }

    async fn compile_within(&self, words: &[String], folder: &Path, time: Option<Duration>) -> Finished {
        let Limits { build_time, memory, .. } = self.limits;
        let time = time.map_or(build_time, |time| time.min(build_time));
        let words = &self.setup.command(words, &self.environment);
        // Programs start on a GPU one at a time, and all wait while the one in the driver waits for a core.
        let yields = self.gpu.is_some();
        let environment = &self.setup.beneath(&self.environment);
        let finished = Invocation { words, environment, folder, time, memory, yields }.run().await;
        cost::add_compiler(finished.cpu);
        finished
    }

    /// Whether the canary builds with the option, and prints nothing new. An option may need a linker or a plug-in
    /// that is not installed.
    pub async fn takes_option(&self, option: BuildOption) -> bool {
        let test = async || {
            let variant = self.for_smoke_test(None);
            let flags = Flags { version: self.usual_version(), options: [option].into() };
            let (build, log) = variant.build_once(canary::source(self), OptLevel::O1, &flags).await;
            build.result.is_ok() && log.lines().count() <= self.usual_output.lines().count()
        };
        self.spelling(option).is_some() && *self.smoke_tests.option(option).get_or_init(test).await
    }
}
