//! What the lines that compilers, linkers and runtimes print mean.
//!
//! A line takes the first row that matches it, with the rows that cannot tell a failure and then those for the
//! environment ahead of the rest. Of a log's lines, the one with the lowest [`Meaning::rank`] tells the
//! failure, and the earliest among equals. A pattern's capture groups, or else the whole line, start the key.

/// A pattern for the words in which vendors state a limit.
macro_rules! limit {
    () => {
        concat!(
            r"(?i:unsupported|unimplemented|not (?:yet |currently )?(?:been )?(?:supported|implemented)",
            // What a language does not support, as in `ISO C99 and later do not support`, is no limit.
            r"|(?:target|GPU|device|platform|compiler|ptx)s?\b.{0,40} (?:do not|does not|doesn't) (?:\w+ )?support\b",
            r"|\bonly\b.* supported|only supports?\b|supports? only|implementation .* is deferred",
            r"|sorry|cannot compile this)",
        )
    };
}

mod amd;
mod cray;
mod environment;
mod general;
mod nvhpc;

use std::sync::LazyLock;

use offuzz_oracle::{Cause, Failure, Outcome};
use regex::Regex;

use Meaning::*;
use Source::{Either, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Compiler,
    Program,
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    Environment,
    /// The compiler or its code has asked for too much memory. The crash that follows tells nothing more.
    OutOfMemory,
    /// A compiler or a runtime names a missing feature and then aborts, which is no crash.
    GaveUp,
    /// A crash that names its own reason.
    InternalError,
    /// A crash that only its stack tells from others.
    Backtrace,
    /// The compiler fails on a region and names no reason: a crash, unless an error comes before it.
    Untranslated,
    Unimplemented,
    Rejection,
    FailedLink,
    RuntimeError,
    /// A runtime caught a signal, and exits with a status in its place.
    CaughtSignal,
    /// A driver's report that one of its tools failed.
    Summary,
    /// An error after which the compiler goes on, and may write a program.
    NonFatalError,
    /// Or a remark.
    Warning,
    /// It belongs to the error or warning above it.
    Note,
    Noise,
}

/// What joins the decisive line in the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Detail {
    Nothing,
    CrashSite,
    /// The word of the quoted source that a caret points at.
    MarkedWord,
    /// The log's first complaint: a verifier prints its reason before its verdict.
    FirstComplaint,
    /// These words are the whole key.
    FixedKey(&'static str),
}

type Row = (Source, Meaning, Detail, &'static str);

/// A vendor's rows come before the general ones, which would take any line with `error:`.
const TABLES: [&[Row]; 5] = [environment::ROWS, amd::ROWS, cray::ROWS, nvhpc::ROWS, general::ROWS];

/// A driver refuses the device code as a whole, whichever case first asked for it.
pub(super) static IMAGE_REFUSED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"Link error log|cuLink\w+ (?:\(ptx_code\) )?error|(?:cu|hip)ModuleLoad|Fail\w+ to load (?:binary|image)",
    )
    .unwrap()
});

/// What a device's runtime prints goes to standard output, among the program's results.
pub(super) static PRINTED_BY_DEVICE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(general::TOO_MANY_ARGUMENTS).unwrap());

/// Only tools that run after the front end print these.
pub(super) static LINKING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"collect2|lto-wrapper|linker command failed|linker-wrapper|nvlink|-cce-openmp|unresolved symbol|\bl?ld(?:\.\w+)?: ",
    )
    .unwrap()
});

pub(super) static STATES_LIMIT: LazyLock<Regex> = LazyLock::new(|| Regex::new(limit!()).unwrap());

static RULES: LazyLock<Vec<(Row, Regex)>> = LazyLock::new(|| {
    let mut rows = TABLES.concat();
    rows.sort_by_key(|&(_, meaning, ..)| {
        (meaning != Noise, meaning.can_be_cause(), !matches!(meaning, Environment | OutOfMemory))
    });
    rows.into_iter().map(|row| (row, Regex::new(row.3).unwrap())).collect()
});

pub(super) struct Reading {
    pub(super) meaning: Meaning,
    pub(super) detail: Detail,
    pub(super) text: String,
}

pub(super) fn read(source: Source, line: &str) -> Option<Reading> {
    let mut rules = RULES.iter().filter(|(row, _)| row.0 == source || row.0 == Either);
    let &((_, meaning, detail, _), ref pattern) = rules.find(|(_, pattern)| pattern.is_match(line))?;
    let groups: Vec<_> =
        pattern.captures(line)?.iter().skip(1).flatten().map(|group| group.as_str()).collect();
    let text = if groups.is_empty() { line.to_owned() } else { groups.join(": ") };
    Some(Reading { meaning, detail, text })
}

impl Meaning {
    /// Lower tells more. Diagnostics share a rank, so that the first of them tells.
    pub(super) fn rank(self) -> u8 {
        match self {
            Environment => 0,
            OutOfMemory | GaveUp => 1,
            InternalError => 2,
            Backtrace => 3,
            Untranslated | Unimplemented | Rejection | FailedLink | RuntimeError | CaughtSignal => 4,
            Summary => 5,
            NonFatalError | Warning | Note | Noise => 6,
        }
    }

    /// Whether such a line can be why a process failed.
    pub(super) fn can_be_cause(self) -> bool {
        !matches!(self, NonFatalError | Warning | Note | Noise)
    }

    pub(super) fn outcome(self, source: Source) -> Outcome {
        match self {
            OutOfMemory if source == Program => Outcome::RunError,
            OutOfMemory | InternalError | Backtrace | Untranslated => Outcome::Ice,
            CaughtSignal => Outcome::Crash,
            _ if source == Program => Outcome::RunError,
            _ => Outcome::Rejected,
        }
    }

    pub(super) fn cause(self) -> Cause {
        match self {
            Environment => Cause::Environment,
            GaveUp | Unimplemented => Cause::Unimplemented,
            _ => Cause::Unstated,
        }
    }
}

/// The directive that the compiler says it lacks in every form.
pub fn missing_directive(failure: &Failure) -> Option<&'static str> {
    failure.key.to_lowercase().ends_with("not yet implemented: metadirective").then_some("metadirective")
}
