//! A program that comes as text, with no tree: it is judged by its header, or by what it says of itself.

mod demand;
mod header;
mod suite;

use crate::folder;
use crate::reading::{MOST_MIB, as_on_unix};
use offuzz_grammar::Language;
use offuzz_grammar::listing::{self, BUILD_SCRIPT};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use offuzz_grammar::{BuildOption, Flags, Model, SourceForm, Version};
use offuzz_oracle::{Evidence, Memory, Outcome, Placement, Trial};
use offuzz_runner::{Executor, OptLevel, Output, Variant};
use regex::Regex;
use serde::Serialize;

use crate::vocabulary::standard;
use crate::{ReadError, Tester};
pub(crate) use demand::Demand;
use header::Header;
pub use suite::{Suite, programs_in};

const NAME_A_SOURCE: &str = "name a file in C (.c), C++ (.cpp) or Fortran (.f90, .F90, .f), or a folder";
/// Of a program's output, the last lines are shown.
const LINES_SHOWN: usize = 20;
const LINE_LENGTH: usize = 240;

#[derive(Clone, Debug)]
pub struct GivenProgram {
    pub language: Language,
    pub suite: Suite,
    /// `None` leaves the choice to each variant.
    pub version: Option<Version>,
    pub level: Option<OptLevel>,
    pub(crate) options: BTreeSet<BuildOption>,
    pub(crate) evidence: Option<Evidence>,
    pub(crate) demand: Demand,
    /// If it is a batch, the cases to run. The last one is judged.
    pub(crate) cases: Option<RangeInclusive<usize>>,
    pub(crate) source: String,
    /// As the user has named it. `None` for a program of offuzz's own.
    pub(crate) path: Option<PathBuf>,
}

/// One try of a program.
#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    #[serde(flatten)]
    pub trial: Trial,
    /// The end of what it printed.
    pub output: String,
    /// What must be equal on all variants, if it passed with nothing to hold its output against.
    #[serde(skip)]
    pub answer: Option<String>,
    /// Whether the program said that it does not apply here. Its outcome is then `built`.
    pub skipped: bool,
}

impl GivenProgram {
    pub fn read(path: &Path) -> Result<GivenProgram, ReadError> {
        let source = if path.join(BUILD_SCRIPT).exists() { folder::read(path)? } else { source_of(path)? };
        Ok(GivenProgram { path: Some(path.into()), ..GivenProgram::of_text(path, source)? })
    }

    /// `path` tells its language.
    pub(crate) fn of_text(path: &Path, source: String) -> Result<GivenProgram, ReadError> {
        let files = listing::split(&source).unwrap_or_default();
        let (name, main) =
            files.first().map_or((path, source.as_str()), |main| (Path::new(main.name), &main.text));
        let (language, form) = kind_of(name)
            .ok_or_else(|| ReadError::new(path, "it has no file in C, C++ or Fortran with a main program"))?;
        let Header { version, level, options, evidence, demand } =
            Header::of(main, form).map_err(|mistake| ReadError::new(path, mistake))?;
        let (suite, cases, path) = (Suite::default(), None, None);
        Ok(GivenProgram { language, suite, version, level, options, evidence, demand, cases, source, path })
    }

    /// That of its version, or else of its directives. It is OpenMP if it has those of both models, or of neither.
    pub fn model(&self) -> Model {
        static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(
                r#"(?im)^[ \t]*(?:#[ \t]*pragma[ \t]+|[!c*]\$)(omp|acc)\b|_Pragma\s*\(\s*"(omp|acc)\b"#,
            )
            .unwrap()
        });
        if let Some(version) = self.version {
            return version.model();
        }
        let sentinels =
            DIRECTIVE.captures_iter(&self.source).map(|found| found.extract::<1>().1[0].to_lowercase());
        let has_only_openacc = BTreeSet::from_iter(sentinels).into_iter().eq([Model::OpenAcc.sentinel()]);
        if has_only_openacc { Model::OpenAcc } else { Model::OpenMp }
    }

    /// The `RESULT` line that it must print on a device, if its header has one.
    pub fn expected(&self) -> Option<&str> {
        self.demand.line()
    }

    /// Whether its wrong answers may only mean that it was written for a device with memory of its own.
    pub fn may_need_copies(&self, results: &[Checked]) -> bool {
        let any = |outcome, memory| {
            results.iter().any(|result| (result.trial.outcome, result.trial.memory) == (outcome, memory))
        };
        self.evidence.is_none()
            && any(Outcome::WrongAnswer, Memory::Unified)
            && !any(Outcome::Pass, Memory::Unified)
            && !any(Outcome::WrongAnswer, Memory::Copy)
    }

    /// The level of its header, or else the variant's nearest to -O2, the most used.
    pub fn level_on(&self, variant: &Variant) -> OptLevel {
        self.level.unwrap_or_else(|| variant.nearest_level(OptLevel::O2))
    }

    /// Builds it once, and runs it until it fails, at most `runs` times. Fails with the reason if the
    /// variant does not take its model or its version.
    pub async fn try_on(
        &self,
        variant: &Variant,
        level: OptLevel,
        executor: &Executor,
        runs: u32,
    ) -> Result<Checked, String> {
        let version = self.version.unwrap_or_else(|| variant.usual_version());
        if self.model() != variant.model() {
            return Err(format!("it does not take {}", self.model().title()));
        }
        if !variant.takes(version) {
            return Err(format!("it does not take {}", standard(version)));
        }
        let absolute = self.path.as_ref().and_then(|path| std::path::absolute(path).ok());
        let variant = absolute.map_or_else(|| variant.clone(), |path| variant.for_file(&path));
        let tester = Tester::new(executor, &variant, level);
        let unrun = |trial| Ok(Checked { trial, output: String::new(), answer: None, skipped: false });
        let lacks_copies = self.evidence == Some(Evidence::CopyModeOnly) && variant.memory != Memory::Copy;
        let executable =
            match tester.build(&self.source, Flags { version, options: self.options.clone() }).await {
                Err(unbuilt) => return unrun(tester.failed(unbuilt.failure)),
                Ok(executable) => executable,
            };
        let diagnostics = executable.diagnostics.clone();
        if lacks_copies || variant.placement == Placement::BuildOnly {
            return unrun(Trial { diagnostics, ..tester.trial(Outcome::Built) });
        }
        let run = async || match &self.cases {
            None => self.judge(tester, version, tester.run(&executable).await),
            Some(cases) => {
                let mut run = tester.run_batch(&executable, cases.clone()).await;
                let Output { lines, failure } = run.cases.remove(cases.end()).expect("it was asked for");
                self.judge(tester, version, Output { lines, failure: failure.or(run.untraced) })
            }
        };
        let mut checked = run().await;
        for _ in 1..runs {
            if checked.trial.failure.is_none() {
                checked = run().await;
            }
        }
        checked.trial.diagnostics = diagnostics;
        Ok(checked)
    }

    fn judge(&self, tester: Tester<'_>, version: Version, mut output: Output) -> Checked {
        output.lines.iter_mut().for_each(|line| *line = line.trim().into());
        let shown = shown(&output.lines);
        if self.suite.is_skipped(&output) {
            return Checked {
                trial: tester.trial(Outcome::Built),
                output: shown,
                answer: None,
                skipped: true,
            };
        }
        let placement = tester.variant.placement_in(version);
        let failure = self.demand.judge(placement, &output, &shown);
        output.failure = failure.or_else(|| self.suite.complaint(placement, &output.lines, &shown));
        let is_unchecked = output.failure.is_none() && !self.suite.has_passed(&output.lines);
        let answer = self.demand.answer(&output.lines).filter(|_| is_unchecked);
        Checked {
            trial: tester.judge_by(version, output, |_, _| None),
            output: shown,
            answer,
            skipped: false,
        }
    }

    /// A file is built as a copy under another name. This puts the user's own name back into messages.
    pub fn name_itself_in(&self, Checked { trial, output, .. }: &mut Checked) {
        let Some((path, extension)) = self.path.as_ref().and_then(|path| Some((path, path.extension()?)))
        else {
            return;
        };
        let (copy, name) = (format!("program.{}", extension.display()), path.display().to_string());
        let messages = trial.failure.iter_mut().map(|failure| &mut failure.message);
        for text in messages.chain(trial.diagnostics.iter_mut().map(|it| &mut it.text)).chain([output]) {
            *text = text.replace(&copy, &name);
        }
    }
}

pub(crate) fn kind_of(file: &Path) -> Option<(Language, SourceForm)> {
    let extension = file.extension()?.to_str()?;
    match extension.to_lowercase().as_str() {
        "c" if extension == "c" => Some((Language::C, SourceForm::C)),
        "c" | "cc" | "cpp" | "cxx" => Some((Language::Cxx, SourceForm::C)),
        "f90" | "f95" | "f03" | "f08" => Some((Language::Fortran, SourceForm::FreeFortran)),
        "f" | "for" => Some((Language::Fortran, SourceForm::FixedFortran)),
        _ => None,
    }
}

fn source_of(path: &Path) -> Result<String, ReadError> {
    kind_of(path).ok_or_else(|| ReadError::new(path, NAME_A_SOURCE))?;
    let (mut bytes, most) = (Vec::new(), MOST_MIB << 20);
    let read = File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes));
    if read.map_err(|error| ReadError::new(path, error))? as u64 > most {
        return Err(ReadError::new(
            path,
            format!("it is larger than {MOST_MIB} MiB; name a smaller program"),
        ));
    }
    // A compiler would be blamed for refusing it.
    if bytes.contains(&0) {
        return Err(ReadError::new(path, "it is not plain text; save it as UTF-8"));
    }
    let source = as_on_unix(&String::from_utf8_lossy(&bytes));
    if source.trim().is_empty() {
        return Err(ReadError::new(path, "it is empty; name a whole program"));
    }
    Ok(source)
}

fn shown(lines: &[String]) -> String {
    let skipped = lines.len().saturating_sub(LINES_SHOWN);
    let printable = |line: &String| -> String {
        line.chars().filter(|&letter| letter == '\t' || !letter.is_control()).take(LINE_LENGTH).collect()
    };
    let kept = lines[skipped..].iter().map(printable);
    (skipped > 0).then(|| "...".into()).into_iter().chain(kept).collect::<Vec<_>>().join("\n")
}
