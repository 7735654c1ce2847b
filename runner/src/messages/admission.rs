//! Where a compiler says that it does not build what the program asks for.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

use super::entries::entries;
use super::key::normalise;
use super::rules::{self, Meaning, Reading, Source};

/// These speak of a part of the program, whichever they name.
static UNFINISHED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)unimplemented|not (?:yet |currently )?(?:been )?implemented|failed to translate")
        .unwrap()
});

static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)open(?:mp|acc)|\b(?:omp|acc|pragma|directive|clause|modifier|construct|(?:target|compute) region)s?\b").unwrap()
});

static IGNORED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\bignor(?:ed|ing)\b|\bunrecogni[sz]ed|not recogni[sz]ed").unwrap());

/// Warnings that can have the words above, although the program keeps its meaning.
const HARMLESS: &[&str] = &[
    // Flags. flang implements a modifier of a later version all the same.
    r#"(?i)\boptions?\b|command.line|(?:^|['"`])--?[a-z]|try -fopenmp-version|^OpenMP offloading target"#,
    // Missed optimisations.
    r"(?i)not (?:be )?(?:vectori[sz]ed|unrolled|inlined)|\[-[WR]pass|for .?simd.?(?: function|$)",
    // Other numbers of teams, threads, gangs, workers or lanes than the program asks for.
    r"(?i)\b(?:limited|reduced|lowered) to\b|\bexceeds?\b|, ignoring (?:\d|runtime setting)|\bpartition(?:ed|ing)\b",
    // The program's own words.
    r"(?i)omp error.? encountered|^ftn-1984:|#pragma message|\[-W(?:user-defined-warnings|#|cpp)",
];

static IS_HARMLESS: LazyLock<RegexSet> = LazyLock::new(|| RegexSet::new(HARMLESS).unwrap());

pub(super) struct Admission {
    /// The line of the log, counted from 0.
    pub(super) line: usize,
    pub(super) text: String,
    meaning: Meaning,
}

impl Admission {
    /// Whether it comes with every build and names no directive, as the complaints of a site's wrapper do.
    pub(super) fn is_routine(&self, usual: &str) -> bool {
        let is_same = |other: Admission| normalise(&other.text) == normalise(&self.text);
        !DIRECTIVE.is_match(&self.text) && admissions(usual).any(is_same)
    }
}

/// Errors, and warnings that a directive, clause or modifier is left out, in the order of the log.
pub(super) fn admissions(log: &str) -> impl Iterator<Item = Admission> {
    entries(log).filter_map(move |(line, entry)| {
        let Reading { meaning, text, .. } = rules::read(Source::Compiler, &entry)?;
        let admits = match meaning {
            Meaning::Noise | Meaning::Environment => false,
            Meaning::Warning | Meaning::Note => leaves_out(&text, log),
            _ => true,
        };
        admits.then_some(Admission { line, text, meaning })
    })
}

/// The first warning that something is left out, unless an error comes before it.
pub(super) fn ahead_of_errors(log: &str) -> Option<Admission> {
    // flang's summary comes before its messages.
    let is_aside = |meaning| matches!(meaning, Meaning::NonFatalError | Meaning::Summary);
    admissions(log)
        .find(|admission| !is_aside(admission.meaning))
        .filter(|first| !first.meaning.can_be_cause())
}

/// Whether one of the notes below the error in line number `error` states a limit.
pub(super) fn notes_state_limit(log: &str, error: usize) -> bool {
    entries(log)
        .skip_while(|(line, _)| *line <= error)
        .filter_map(|(_, entry)| rules::read(Source::Compiler, &entry))
        .take_while(|reading| matches!(reading.meaning, Meaning::Note | Meaning::Noise))
        .any(|reading| reading.meaning == Meaning::Note && rules::STATES_LIMIT.is_match(&reading.text))
}

fn leaves_out(warning: &str, log: &str) -> bool {
    let is_unsupported = rules::STATES_LIMIT.is_match(warning) && !warning.contains("deprecated");
    // flang prints the text of an `error` directive as it does its own, and then quotes the directive.
    let is_quoted = || ['"', '\''].iter().any(|quote| log.contains(&format!("({quote}{warning}{quote})")));
    (UNFINISHED.is_match(warning)
        || DIRECTIVE.is_match(warning) && (IGNORED.is_match(warning) || is_unsupported))
        && !IS_HARMLESS.is_match(warning)
        && !is_quoted()
}
