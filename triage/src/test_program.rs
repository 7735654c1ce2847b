//! One program that shows a case, and how its output is judged.

use offuzz_grammar::{Batch, Case, Housing, Language, Pattern, listing};
use offuzz_oracle::{Cause, Failure, Outcome, Placement, Stage, Trial};
use offuzz_runner::{OptLevel, Script, Variant};
use serde::{Deserialize, Serialize};

use crate::privacy::public_trial;
use crate::{CheckedCase, Tester};

/// Of a long list of wrong values, the first tell enough.
const VALUES_KEPT: usize = 12;
/// A larger batch was not reduced, and most of it is beside the point.
pub(crate) const MOST_FUSED: usize = 3;

/// How a case is built into a program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// As the main body, printing a checksum.
    Standalone,
    /// As the procedure at `position` of a batch of `cases`, in a process that began at `first`.
    Batch { cases: Vec<Case>, position: usize, first: usize },
    /// With its expected values, printing those that differ.
    SelfChecking(Housing),
}

#[derive(Clone, Debug)]
pub(crate) struct TestProgram {
    pub checked: CheckedCase,
    pub form: Form,
    pub source: String,
}

impl Form {
    pub(crate) fn procedure(case: &Case) -> Form {
        Form::Batch { cases: vec![case.clone()], position: 0, first: 0 }
    }

    pub fn has_other_cases(&self) -> bool {
        matches!(self, Form::Batch { cases, .. } if cases.len() > 1)
    }

    /// See [`Case::fit_stored`].
    pub fn fit_stored(&mut self, language: Language) {
        if let Form::Batch { cases, .. } = self {
            cases.iter_mut().for_each(|case| case.fit_stored(language));
        }
    }

    /// For one that was read from a file: the other cases of a batch are printed without being interpreted.
    pub(crate) fn check(&self, language: Language) -> Result<(), String> {
        let Form::Batch { cases, position, first } = self else { return Ok(()) };
        if !(*first..cases.len()).contains(position) {
            return Err(format!("a batch of {} has no cases {first} to {position}", cases.len()));
        }
        cases.iter().enumerate().try_for_each(|(index, case)| {
            case.check(language).map_err(|violation| format!("in case {index} of the batch, {violation}"))
        })
    }

    /// The same form around another case.
    pub(crate) fn around(&self, case: &Case) -> Form {
        let mut form = self.clone();
        if let Form::Batch { cases, position, .. } = &mut form {
            cases[*position] = case.clone();
        }
        form
    }
}

impl TestProgram {
    /// One case that does the work of all in its batch, since the cause of a failure may lie in any of them. Where
    /// that is illegal, the first of the others.
    pub(crate) fn whole(&self) -> CheckedCase {
        let (cases, position) = match &self.form {
            Form::Batch { cases, position, .. } if (2..=MOST_FUSED).contains(&cases.len()) => {
                (cases, position)
            }
            _ => return self.checked.clone(),
        };
        let (language, other) = (self.checked.language, &cases[usize::from(*position == 0)]);
        CheckedCase::fused(cases, language)
            .or_else(|| CheckedCase::new(other.clone(), language).ok())
            .unwrap_or_else(|| self.checked.clone())
    }

    /// Also takes the trigger out of the cases that run before the failing one. `None` if that changes nothing.
    pub(crate) fn without(&self, trigger: &Pattern) -> Option<TestProgram> {
        let (checked, language) = (self.checked.without(trigger), self.checked.language);
        let checked = checked.unwrap_or_else(|| self.checked.clone());
        let mut form = self.form.around(&checked.case);
        if let Form::Batch { cases, position, first } = &mut form {
            for case in cases[*first..*position].iter_mut().filter(|case| trigger.holds(case, language)) {
                if let Some(left) =
                    CheckedCase::new(case.clone(), language).ok().and_then(|it| it.without(trigger))
                {
                    *case = left.case;
                }
            }
        }
        (checked != self.checked || form != self.form).then(|| TestProgram::new(checked, form))
    }

    pub(crate) fn new(checked: CheckedCase, form: Form) -> TestProgram {
        let mut program = TestProgram { checked, form, source: String::new() };
        let CheckedCase { case, language, expectation } = &program.checked;
        // Only what `offuzz check` cannot tell from the program. A batch has no header.
        let prints_checksum = program.form == Form::Standalone;
        let header = [
            Some((case.model().title(), case.version.to_string())),
            program.checked.needs_separate_memory().then(|| ("evidence", expectation.evidence.to_string())),
            prints_checksum.then(|| ("expected", program.expected(Placement::Device))),
        ];
        let header = Vec::from_iter(header.into_iter().flatten());
        program.source = match &program.form {
            Form::Standalone => case.program(*language, &header),
            Form::Batch { cases, .. } => Batch::new(&Vec::from_iter(cases), *language).source,
            Form::SelfChecking(housing) => program.checked.self_checking_program(*housing, &header),
        };
        program
    }

    pub(crate) fn file(&self) -> String {
        listing::name_on_disk("program", self.checked.language, &self.source)
    }

    /// The `RESULT` line that it must print. Empty if it checks nothing.
    pub(crate) fn expected(&self, placement: Placement) -> String {
        let CheckedCase { case, expectation, .. } = &self.checked;
        match self.form {
            Form::Standalone | Form::Batch { .. } => expectation.result_line(case, placement),
            Form::SelfChecking(_) => self.checked.passing_line(placement),
        }
    }

    /// A shell script that builds and runs it on this machine.
    pub(crate) fn runnable_script(&self, variant: &Variant, level: OptLevel) -> String {
        self.script(level).runnable(variant)
    }

    /// The same, as it may be published.
    pub(crate) fn public_script(&self, variant: &Variant, level: OptLevel) -> String {
        self.script(level).public(variant)
    }

    pub(crate) fn script(&self, level: OptLevel) -> Script<'_> {
        let arguments = match self.form {
            Form::Standalone | Form::SelfChecking(_) => Vec::new(),
            Form::Batch { first, position, .. } => vec![first, position],
        };
        Script { file: self.file(), source: &self.source, level, flags: self.checked.case.flags(), arguments }
    }

    /// The same text, in a version that the variant takes and in which it is legal.
    pub(crate) fn suited_to(&self, variant: &Variant) -> Option<TestProgram> {
        if variant.takes(self.checked.case.version) {
            return Some(self.clone());
        }
        let mut others = variant
            .versions
            .keys()
            .rev()
            .filter(|it| it.model() == self.checked.case.model() && !self.form.has_other_cases());
        let checked = others.find_map(|&version| {
            let changed = self.checked.changed_to(Case { version, ..self.checked.case.clone() });
            changed.filter(|changed| changed.agrees_with(&self.checked))
        })?;
        Some(TestProgram { checked, ..self.clone() })
    }

    /// Builds it once. Returns a trial for each run, or a single one if nothing ran. A hang is the last run, and so is
    /// a failure like `sought`.
    pub(crate) async fn try_on(&self, tester: Tester<'_>, runs: u32, sought: Option<&Failure>) -> Vec<Trial> {
        let subject = self.checked.subject();
        let executable = match tester.build(&self.source, subject.case.flags()).await {
            Err(unbuilt) => return vec![tester.failed(unbuilt.failure)],
            Ok(executable) => executable,
        };
        let with_diagnostics = |trial| Trial { diagnostics: executable.diagnostics.clone(), ..trial };
        if !tester.can_run(subject) {
            return vec![with_diagnostics(tester.trial(Outcome::Built))];
        }
        let mut trials: Vec<Trial> = Vec::new();
        let is_last = |trial: &Trial| {
            trial.outcome == Outcome::Timeout || sought.is_some_and(|sought| fails_like(trial, sought))
        };
        while trials.len() < runs as usize && !trials.last().is_some_and(is_last) {
            trials.push(match self.form {
                Form::Standalone => tester.judge(subject, tester.run(&executable).await),
                Form::Batch { first, position, .. } => {
                    let mut run = tester.run_batch(&executable, first..=position).await;
                    let trial = tester.judge(subject, run.cases.remove(&position).expect("it was asked for"));
                    run.untraced
                        .filter(|_| trial.failure.is_none())
                        .map_or(trial, |whole| tester.failed(whole))
                }
                Form::SelfChecking(_) => {
                    let judge =
                        |placement, lines: &[String]| printed_verdict(&self.expected(placement), lines);
                    tester.judge_by(subject.case.version, tester.run(&executable).await, judge)
                }
            });
        }
        trials.into_iter().map(with_diagnostics).collect()
    }
}

/// Reads what a self-checking program says of itself.
fn printed_verdict(expected: &str, lines: &[String]) -> Option<Failure> {
    if expected.is_empty() {
        return None;
    }
    let lines: Vec<&str> = lines.iter().map(|line| line.trim()).collect();
    let failure = |outcome, key: &str, message| {
        Some(Failure { outcome, stage: Stage::Run, cause: Cause::Unstated, key: key.into(), message })
    };
    let Some(end) = lines.iter().rposition(|line| line.starts_with("RESULT ")) else {
        return failure(
            Outcome::RunError,
            "no RESULT line",
            lines[..lines.len().min(VALUES_KEPT)].join("\n"),
        );
    };
    let (values, result) = (&lines[..end.min(VALUES_KEPT)], lines[end]);
    let more = (end > VALUES_KEPT).then(|| format!("... and {} more", end - VALUES_KEPT));
    let message = [values, more.as_deref().as_slice(), &[result]].concat().join("\n");
    // A stored program may say that it does not measure where it runs.
    if result.replace(" ran_on_host=-1", "") == expected || result == expected {
        None
    } else if result.contains("ran_on_host=1") && expected.contains("ran_on_host=0") {
        failure(Outcome::FellBackToHost, "a region ran on the host", message)
    } else {
        failure(Outcome::WrongAnswer, values.first().unwrap_or(&result), message)
    }
}

/// `failure` is as a finding states it.
pub(crate) fn fails_like(trial: &Trial, failure: &Failure) -> bool {
    trial.failure.is_some() && public_trial(trial).failure.is_some_and(|seen| seen.is_like(failure))
}

#[test]
fn the_trigger_of_a_batch_names_what_an_earlier_case_does_and_is_taken_out_of_that() {
    use offuzz_grammar::build::{map, map_always, observe, omp, set};
    use offuzz_grammar::{Atom, Clause, ClauseKind, Keyword, Leaf, MapType, Scalar, Version, build::Var};

    let kernel = |clause: fn(MapType, Var) -> Clause| {
        let mut case = Case::new(Version::V5_0);
        let x = case.scalar("x", Scalar::I32);
        case.body = vec![omp([Leaf::Target], [clause(MapType::From, x)], [set(x, 1)]), observe(x)];
        case
    };
    let failing = CheckedCase::new(kernel(map), Language::C).unwrap();
    let form = Form::Batch { cases: vec![kernel(map_always), kernel(map)], position: 1, first: 0 };
    let program = TestProgram::new(failing.clone(), form);
    let trigger = program.whole().as_trigger();
    assert!(trigger.atoms().contains(&Atom::Keyword(ClauseKind::Map, Keyword::Always)), "{trigger}");
    assert!(!trigger.holds(&failing.case, Language::C));

    let cured = program.without(&trigger).unwrap();
    assert!(program.source.contains("always") && !cured.source.contains("always"), "{}", cured.source);
    assert!(cured.checked == failing && cured.without(&trigger).is_none());
}
