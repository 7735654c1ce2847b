//! The `key: value` comments in which a program says how it is to be built and judged.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use offuzz_grammar::{BuildOption, Comment, Model, SourceForm, Version, comments};
use offuzz_oracle::Evidence;
use offuzz_runner::OptLevel;
use regex::Regex;
use strum::VariantArray;

use super::Demand;

/// A finding's list, as the catalog and `export` put it above a program.
static LEVEL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"; opt: (-O\d)").unwrap());
/// A `RESULT` line that has lost its first word, or has it in small letters.
static VALUES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?i:result:?\s+)?(\w+=\s*\S+\s*)+$").unwrap());
/// A `RESULT` line after another key than `expected:`, or after none.
static MISSPELLED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:^\W*(?i:expect).*|(?i:\bexpected):\s*)\bRESULT\s+\w+\s*=").unwrap());

#[derive(Debug, Default, PartialEq)]
pub(super) struct Header {
    pub version: Option<Version>,
    pub level: Option<OptLevel>,
    pub options: BTreeSet<BuildOption>,
    pub evidence: Option<Evidence>,
    pub demand: Demand,
}

/// The value of one key, and the first line that gave it.
struct Setting<T>(Option<(T, usize)>);

impl<T: PartialEq> Setting<T> {
    fn set(&mut self, value: T, key: &str, line: usize) -> Result<(), String> {
        match &self.0 {
            Some((earlier, first)) if *earlier != value => {
                return Err(format!("the `{key}:` comments on lines {first} and {line} disagree; keep one"));
            }
            Some(_) => {}
            None => self.0 = Some((value, line)),
        }
        Ok(())
    }

    fn value(self) -> Option<T> {
        self.0.map(|(value, _)| value)
    }
}

impl Header {
    /// Comments are mostly prose, so a value counts only if it is meant as one.
    pub(super) fn of(source: &str, form: SourceForm) -> Result<Header, String> {
        let (mut expected, mut version, mut evidence) = (Setting(None), Setting(None), Setting(None));
        let (comments, mut level, mut is_exported) = (comments(source, Some(form)), None, false);
        let mut options = BTreeSet::new();
        for (index, &Comment { line, text, is_opening }) in comments.iter().enumerate() {
            // An exported finding lists and quotes what happened on one toolchain.
            if is_exported && is_opening && (text.starts_with(" - ") || text.starts_with("  ")) {
                continue;
            }
            let (key, value) = text.split_once(':').unwrap_or_default();
            let (key, value) = (key.trim().to_lowercase(), unquoted(value.trim()));
            let word = value.split_whitespace().next().unwrap_or_default();
            // Among the code, a sentence about OpenMP is likelier than a setting with a remark.
            let may_be_setting = is_opening || word == value;
            let next = comments.get(index + 1).map_or("", |next| next.text.trim());
            match key.trim_start_matches(['-', ' ']) {
                "toolchain" if key.starts_with('-') && is_opening && value.contains("; ") => {
                    let flag = LEVEL.captures(value).map(|found| found[1].to_owned());
                    level = OptLevel::VARIANTS.iter().copied().find(|known| Some(known.to_string()) == flag);
                    is_exported = true;
                }
                // Prose may begin so too.
                "options" if is_opening => {
                    let named = value.split(',').map(|name| name.trim().parse::<BuildOption>().ok());
                    options.extend(named.collect::<Option<Vec<_>>>().unwrap_or_default());
                }
                "expected" if word == "RESULT" && word != value => {
                    expected.set(value.split_whitespace().collect::<Vec<_>>().join(" "), "expected", line)?;
                }
                "expected" if value.contains("RESULT") || is_opening && VALUES.is_match(value) => {
                    return Err(unreadable(line));
                }
                key if key.starts_with("expect") && value.is_empty() && next.starts_with("RESULT ") => {
                    return Err(unreadable(line));
                }
                key @ ("openmp" | "openacc") if may_be_setting && is_numbered(word) => {
                    let model = key.parse().expect("it names a model");
                    version.set(version_named(model, word, line)?, key, line)?;
                }
                "evidence" if may_be_setting => {
                    evidence_named(value, line)?
                        .map_or(Ok(()), |named| evidence.set(named, "evidence", line))?;
                }
                _ if MISSPELLED.is_match(text) => return Err(unreadable(line)),
                _ => {}
            }
        }
        let demand = expected.value().map_or(Demand::NoComplaint, Demand::Line);
        Ok(Header { options, version: version.value(), level, evidence: evidence.value(), demand })
    }
}

fn unreadable(line: usize) -> String {
    format!(
        "line {line} seems to say what the program must print; write `expected: RESULT name=value ...` \
         on one line, or reword the comment"
    )
}

fn unquoted(value: &str) -> &str {
    let inside = |quote| value.strip_prefix(quote)?.trim_end_matches('.').strip_suffix(quote);
    ['"', '\'', '`'].into_iter().find_map(inside).unwrap_or(value)
}

fn is_numbered(word: &str) -> bool {
    word.trim_start_matches(['v', 'V']).starts_with(|first: char| first.is_ascii_digit())
}

fn version_named(model: Model, word: &str, line: usize) -> Result<Version, String> {
    word.parse().ok().filter(|version: &Version| version.model() == model).ok_or_else(|| {
        let known: Vec<_> = model.versions().iter().map(Version::to_string).collect();
        format!("line {line} names {} {word:?}; choose from {}", model.title(), known.join(", "))
    })
}

fn evidence_named(value: &str, line: usize) -> Result<Option<Evidence>, String> {
    let value = value.to_lowercase();
    match value.split_whitespace().next() {
        Some("construct") => Ok(Some(Evidence::Construct)),
        Some("copy_mode_only") => Ok(Some(Evidence::CopyModeOnly)),
        _ if value.replace(['-', '_', ' '], "").starts_with("copymode") => {
            Err(format!("line {line} names the evidence {value:?}; choose from construct, copy_mode_only"))
        }
        _ => Ok(None),
    }
}

#[cfg(test)]
mod tests {
    use SourceForm::*;

    use super::*;

    #[test]
    fn a_findings_list_gives_only_the_level_and_prose_gives_nothing() {
        let source = "! - toolchain: x; arch: gfx942; opt: -O1\r\n! - expected: `RESULT a=1`\r\n\r\n\
                      ! Observed:\r\n!   expected: RESULT a=3\r\n!   expected RESULT a=4\r\n\
                      ! openmp: has teams\r\n!evidence: copy_mode_only\r\n! expected: RESULT a=2 \r\n\
                      ! Expected: a sum of 10\r\nprogram p\r\n! OpenMP: 4.5 has no loop\r\n";
        let (level, evidence) = (Some(OptLevel::O1), Some(Evidence::CopyModeOnly));
        let demand = Demand::Line("RESULT a=2".into());
        assert_eq!(
            Header::of(source, FreeFortran),
            Ok(Header { options: BTreeSet::new(), version: None, level, evidence, demand })
        );
    }

    #[test]
    fn settings_are_read_from_any_comment() {
        for (form, before, each, after) in [
            (C, "/* Copyright\n   the authors' */\n", "// @\n", ""),
            (C, "", "/* @ */\n", ""),
            (C, "/**\n", " * @\n", " */\n"),
            (C, "/*****\n", " * - @   *\n", " *****/\n"),
            (C, "/*\n", "\t@\n", "*/\n"),
            (C, "#include <omp.h>\n#define A \\\n  1\n", "///@\n", ""),
            (C, "int f() { return puts(\"/*\\\"\") + '\"'; }\n", "int x; // @\n", ""),
            (FreeFortran, "/* Copyright\n*/\n#include \"a.h\"\n", "!> @\n", ""),
            (FreeFortran, "program p\nprint *, 'a\\' // \"!\"\n", "  ! @\n", ""),
            (FixedFortran, "Copyright\n", "C @\n", ""),
            (FixedFortran, "", "c@\n", ""),
            (FixedFortran, "      PROGRAM P\n", "*     @\n", ""),
        ] {
            let settings = ["Expected : RESULT  a=1", "openmp: 5.1", "evidence: copy_mode_only"];
            let source =
                [before, &settings.map(|setting| each.replace('@', setting)).concat(), after].concat();
            let (version, evidence) = (Some(Version::V5_1), Some(Evidence::CopyModeOnly));
            let header = Header {
                options: BTreeSet::new(),
                version,
                level: None,
                evidence,
                demand: Demand::Line("RESULT a=1".into()),
            };
            assert_eq!(Header::of(&source, form), Ok(header), "{source}");
        }
    }

    #[test]
    fn code_is_no_comment() {
        assert_eq!(Header::of("puts(\"// expected: RESULT a=1\");\n", C), Ok(Header::default()));
        assert_eq!(Header::of("print *, '! expected: RESULT a=1'\n", FreeFortran), Ok(Header::default()));
    }

    #[test]
    fn settings_that_disagree_or_cannot_be_read_are_mistakes() {
        for (source, phrase) in [
            ("// expected: RESULT a=1\nint x;\n// expected: RESULT a=2", "lines 1 and 3 disagree"),
            ("// openmp: 4.5\n// openmp: 5.0", "`openmp:` comments on lines 1 and 2"),
            ("// evidence: construct\n// evidence: copy_mode_only", "`evidence:` comments"),
            ("// expected: RESULT", "line 1 seems"),
            ("// expected: result a=1", "line 1 seems"),
            ("// expected: checksum=5 ran_on_host=0", "line 1 seems"),
            ("\n// expected RESULT a=1", "line 2 seems"),
            ("// Expected output: RESULT a=1", "line 1 seems"),
            ("/* expected:\n * RESULT a=1 */", "line 1 seems"),
            ("// openmp: v5.1", "choose from 4.5"),
            ("// evidence: copy-mode-only", "choose from construct"),
        ] {
            assert!(Header::of(source, C).is_err_and(|mistake| mistake.contains(phrase)), "{source}");
        }
        assert!(Header::of("// expected: RESULT a=1\n// expected: \"RESULT a=1\"", C).is_ok());
    }
}
