//! One line that says what goes wrong, and with what.

use std::sync::LazyLock;

use offuzz_oracle::{Cause, Failure, OtherCause, Outcome, Recurrence, Stage, Verdict};
use offuzz_runner::{exhausts_memory, missing_directive};
use regex::Regex;

use super::{Finding, lowest_failing_level};
use crate::story::Story;

const LONGEST_TITLE: usize = 100;
/// A message that says no more than that the build failed.
const EMPTY_MESSAGES: [&str; 7] = [
    "Stack dump",
    "Could not parse",
    "failed to create the LLVM module",
    "verification of lowering to FIR failed",
    "Segmentation fault",
    "segmentation violation",
    "time limit reached",
];

impl Finding {
    pub(super) fn worded_title(&self, story: &Story) -> String {
        let (compiler, failure) = (self.scope.short_name(), &self.failure);
        if failure.cause == Cause::Environment {
            return cut(&format!("Not the fault of {compiler}: {}", failure.key));
        }
        let (symptom, condition) = (self.symptom(), self.condition());
        let unnamed = match () {
            _ if self.program.range.is_some_and(|(first, last)| first < last) => {
                "a test that follows another"
            }
            _ if self.narrow_trigger().is_none() => "a program that is not fully reduced",
            _ => "a valid program",
        };
        if let Some(directive) = missing_directive(failure) {
            return format!("{compiler} {symptom} `{directive}`");
        }
        if self.lacks_feature()
            && story.subjects.is_empty()
            && let Some(said) = quotations(failure).first()
        {
            return cut(&format!("{compiler} {symptom} a feature: {said}"));
        }
        let narrowed = |subject: &String| match story.too_wide.contains(subject) {
            true => match subject.strip_prefix("a ").or(subject.strip_prefix("an ")) {
                Some(thing) => format!("a certain {thing}"),
                None => format!("a use of {subject}"),
            },
            false => subject.clone(),
        };
        let mut subjects = Vec::from_iter(story.subjects.iter().map(narrowed));
        subjects.extend(subjects.is_empty().then(|| unnamed.into()));
        let details = self.details();
        let title =
            |subject: &str, detail: &str| format!("{compiler} {symptom} {subject}{condition}{detail}");
        // Where a compiler crashes tells a maintainer more than a long subject does.
        let is_precise =
            |(place, subject): &(usize, &String)| *place == 0 || story.subjects.contains(subject);
        let with_place = subjects.iter().enumerate().take(2).filter(is_precise).map(|(_, subject)| subject);
        let with_place = with_place.filter(|_| failure.outcome == Outcome::Ice);
        let with_place = with_place.flat_map(|subject| details.iter().map(|detail| title(subject, detail)));
        // So does the reason for a refusal, which also says which use is meant.
        let bare = if story.subjects.is_empty() { &subjects } else { &story.subjects };
        let refused = bare.iter().filter(|_| failure.outcome == Outcome::Rejected);
        let with_reason = refused.flat_map(|subject| {
            let reasons = details.iter().filter(|detail| detail.contains(": "));
            reasons.map(|reason| title(subject, reason))
        });
        let others = subjects.iter().flat_map(|subject| {
            details.iter().map(String::as_str).chain([""]).map(|detail| title(subject, detail))
        });
        let fitting =
            with_place.chain(with_reason).chain(others).find(|title| title.chars().count() <= LONGEST_TITLE);
        fitting.unwrap_or_else(|| cut(&title(&subjects[subjects.len() - 1], "")))
    }

    fn symptom(&self) -> String {
        let failure = &self.failure;
        let symptom = match (failure.outcome, failure.stage) {
            _ if self.lacks_feature() => return "does not implement".into(),
            _ if self.other_cause() == Some(OtherCause::Limit) => {
                return "needs a larger stack or heap for".into();
            }
            _ if exhausts_memory(failure) => "runs out of memory on",
            _ if finds_invalid_code(failure) => "produces invalid IR for",
            _ if writes_invalid_ptx(failure) => "produces invalid PTX for",
            (Outcome::Ice, _) => "crashes on",
            (Outcome::Timeout, Stage::Run) => "hangs at run time with",
            (Outcome::Timeout, _) => "hangs on",
            (_, Stage::Compile) => "rejects",
            (_, Stage::Link) => "cannot link",
            (Outcome::FellBackToHost, _) => "falls back to the host for",
            (Outcome::WrongAnswer, _) => "gives a wrong result for",
            (Outcome::Crash, _) => "crashes at run time with",
            (_, Stage::Run) if failure.key.contains("Assertion") => "fails a runtime assertion with",
            (_, Stage::Run) => "fails at run time with",
        };
        let sometimes = if self.confirmation.recurrence == Recurrence::Sometimes { "sometimes " } else { "" };
        format!("{sometimes}{symptom}")
    }

    /// Whether the compiler or its manual says so.
    pub(crate) fn lacks_feature(&self) -> bool {
        self.failure.cause == Cause::Unimplemented
            || self.diagnostics().is_some_and(|printed| printed.admission.is_some())
            || self.attribution.as_ref().is_some_and(|attribution| attribution.stated_limit.is_some())
    }

    /// The cause other than the compiler that its verdict rests on.
    pub(crate) fn other_cause(&self) -> Option<OtherCause> {
        let (cause, _) = self.attribution.as_ref()?.other_cause()?;
        (self.verdict == Verdict::Environment).then_some(cause)
    }

    /// What the title would be false without.
    fn condition(&self) -> String {
        let place = match self.confirmation.recurrence {
            Recurrence::Always | Recurrence::Sometimes => "",
            Recurrence::InSomeDirectories => ", depending on the build directory's name",
            Recurrence::OnOneGpu => ", on one GPU of two",
            Recurrence::OnOneNode => ", on one node of two",
        };
        match self.attribution.as_ref().and_then(|attribution| attribution.other_cause()) {
            Some((OtherCause::Setting, test)) => format!("{place}, but not {}", test.change),
            _ => place.into(),
        }
    }

    /// Endings for a title, the best first.
    fn details(&self) -> Vec<String> {
        let is_cured_by_level =
            self.controls.iter().any(|it| it.file.is_none() && it.showing.always_passes());
        let level = if is_cured_by_level {
            format!(" at {}", lowest_failing_level(&self.controls, self.level))
        } else {
            String::new()
        };
        let quotes = match self.failure.outcome {
            _ if self.lacks_feature() => Vec::new(),
            Outcome::Ice => {
                crash_site(&self.failure).map(|function| format!(" (in {function})")).into_iter().collect()
            }
            Outcome::WrongAnswer | Outcome::FellBackToHost | Outcome::Timeout => return vec![level],
            _ => Vec::new(),
        };
        let messages = quotations(&self.failure).into_iter().filter(|_| !self.lacks_feature());
        let endings = quotes.into_iter().chain(messages.map(|message| format!(": {message}")));
        let endings = endings.map(|ending| format!("{level}{ending}"));
        endings.chain(is_cured_by_level.then(|| level.clone())).collect()
    }
}

/// The function in which the compiler gave up, if its message names one.
fn crash_site(failure: &Failure) -> Option<&str> {
    static IN_FUNCTION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"compiler error: in (\w+), at").unwrap());
    // An operator's name says nothing.
    static FRAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^Stack dump (?:\| [\w:]*operator )*\| (?:\w+::)*(\w+)").unwrap());
    let found = IN_FUNCTION.captures(&failure.message).or_else(|| FRAME.captures(&failure.key))?;
    Some(found.get(1)?.as_str())
        .filter(|function| *function != "operator" && failure.message.contains(function))
}

/// Whether the compiler stops in good order, since its check of its own intermediate code fails.
pub(crate) fn finds_invalid_code(failure: &Failure) -> bool {
    let marks = [
        "verification of lowering",
        "Broken module",
        "Broken function",
        "Invalid record",
        "failed to create the LLVM module",
    ];
    failure.outcome == Outcome::Ice
        && marks.iter().any(|mark| failure.message.contains(mark))
        && !failure.message.contains("Stack dump")
}

/// Whether NVIDIA's assembler cannot read what the compiler gives it.
pub(crate) fn writes_invalid_ptx(failure: &Failure) -> bool {
    failure.outcome == Outcome::Rejected && failure.message.contains("Ptx assembly aborted due to errors")
}

/// The parts of the key that say something, in the message's own words: a key has placeholders for names and numbers.
pub(crate) fn quotations(failure: &Failure) -> Vec<String> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b(NAME|N)\b").unwrap());
    let message = Vec::from_iter(failure.message.split_whitespace()).join(" ");
    let quoted = |part: &str| {
        let pattern = regex::escape(part).replace("'NAME'", "'[^']+'");
        let pattern = PLACEHOLDER.replace_all(&pattern, r"[\w.]+").into_owned();
        Some(Regex::new(&pattern).ok()?.find(&message)?.as_str().trim_end_matches('.').replace('`', "'"))
    };
    let parts = failure.key.split(" | ").map(|part| part.trim_start_matches("internal compiler error: "));
    let is_telling =
        |part: &&str| part.contains(' ') && !part.starts_with("pass: ") || part.starts_with("SIG");
    parts
        .filter(is_telling)
        .filter(|part| !EMPTY_MESSAGES.iter().any(|empty| part.contains(empty)))
        .filter_map(quoted)
        .collect()
}

pub(crate) fn cut(text: &str) -> String {
    let Some((limit, _)) = text.char_indices().nth(LONGEST_TITLE) else { return text.to_owned() };
    let clause_end = text[..limit].rfind(": ").filter(|&end| end > limit / 2);
    text[..clause_end.or(text[..limit].rfind(' ')).unwrap_or(limit)].trim_end_matches([',', ':']).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(key: &str, message: &str) -> Failure {
        let (outcome, stage, cause) = (Outcome::Ice, Stage::Compile, Cause::Unstated);
        Failure { outcome, stage, cause, key: key.into(), message: message.into() }
    }

    #[test]
    fn a_quotation_has_the_message_s_names_and_numbers() {
        let twice = failure("'NAME' appears N times", "a.c:3:1: error: 'x' appears  2 times\n");
        assert_eq!(quotations(&twice), ["'x' appears 2 times"]);
        let lost = failure("expected ';' before 'NAME'", "error: expected ';' before '-' token");
        assert_eq!(quotations(&lost), ["expected ';' before '-'"]);
        assert!(quotations(&failure("'NAME' is private", "error: 'x' is shared")).is_empty());
        assert!(quotations(&failure("Stack dump | llvm::f", "Stack dump: llvm::f")).is_empty());
    }

    #[test]
    fn a_crash_is_placed_in_a_function_that_its_message_names() {
        assert_eq!(crash_site(&failure("", "internal compiler error: in lower, at a.cc:4")), Some("lower"));
        assert_eq!(
            crash_site(&failure("Stack dump | llvm::Builder::emit", "#4 llvm::Builder::emit()")),
            Some("emit")
        );
        assert_eq!(crash_site(&failure("Stack dump | llvm::Builder::emit", "Stack dump:")), None);
    }

    #[test]
    fn a_long_title_is_cut_between_words() {
        assert_eq!(cut(&format!("Stack dump, {}", "é".repeat(LONGEST_TITLE))), "Stack dump");
    }
}
