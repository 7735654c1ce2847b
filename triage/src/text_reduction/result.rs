//! A reduced program, below comments that say all that its ticket needs.

use std::path::Path;

use offuzz_grammar::{Flags, Language, Model, SourceForm};
use offuzz_oracle::{Evidence, Placement, Stage};
use offuzz_runner::{Script, public_text};

use super::Interestingness;
use crate::account::observation;
use crate::check::kind_of;
use crate::export::{commented, indented};
use crate::finding::title::{cut, quotations};
use crate::page::markdown::block;
use crate::scope::without_remarks;
use crate::vocabulary::Vocabulary;
use crate::{Checked, Export, GivenProgram};

const SIGNATURE: &str = "Reduced with offuzz and C-Vise.";

#[derive(Clone)]
pub struct ReducedProgram {
    language: Language,
    model: Model,
    /// The title, and below it the story. It ends with the signature.
    report: String,
    /// What `offuzz check` needs.
    settings: Vec<String>,
    code: String,
}

impl ReducedProgram {
    pub(super) fn new(
        test: &Interestingness,
        code: &str,
        failed: &Checked,
        passed: Option<&Checked>,
    ) -> ReducedProgram {
        let (program, variant, level) = (&test.program, &test.failing.variant, test.failing.level);
        let version = program.version.unwrap_or(variant.usual_version());
        let extension = program.path.as_ref().and_then(|path| path.extension()).unwrap_or_default();
        let script = Script {
            file: format!("program.{}", extension.display()),
            source: code,
            level,
            flags: Flags { version, options: program.options.clone() },
            arguments: Vec::new(),
        };
        let failure = failed.trial.failure.as_ref().unwrap_or(&test.failure);
        let message = failed.trial.failure.as_ref().map_or(&failed.output, |failure| &failure.message);
        let quotation = quotations(failure).into_iter().next().filter(|_| failure.stage != Stage::Run);
        let detail = (quotation.map(|message| format!(": {message}")))
            .or_else(|| Some(format!(" with `{}`", longest_directive(code)?)));
        let (compiler, seen) = (without_remarks(&variant.compiler), observation(failure, version.model()));
        let witness = test.witness.as_ref().zip(passed).map(|(witness, passed)| {
            let output = if passed.output.is_empty() {
                String::new()
            } else {
                format!(", where it prints:\n{}", indented(&passed.output))
            };
            let place = match witness.variant.placement {
                Placement::Host => format!(" with {}s on the host", Vocabulary::of(version.model()).region),
                _ => String::new(),
            };
            format!(
                "Known to work: {} at {}{place}{output}",
                without_remarks(&witness.variant.compiler),
                witness.level
            )
        });
        let paragraphs = [
            Some(cut(&format!("{compiler}: {seen}{}", detail.unwrap_or_default()))),
            Some(format!("- toolchain: {}; compiler: {}; opt: {level}", variant.toolchain, variant.compiler)),
            Some(format!("To build and run it:\n{}", indented(&script.public(variant)))),
            Some(format!("Observed: {seen}.\n{}", indented(message)).trim_end().to_owned()),
            Some(format!("Known to fail: {compiler} at {level}")),
            witness,
            Some(SIGNATURE.into()),
        ];
        let expected =
            passed.and_then(|passed| passed.trial.result.as_ref()).filter(|_| test.compares_output);
        let settings = [
            program.version.map(|version| format!("{}: {version}", version.model())),
            (program.evidence == Some(Evidence::CopyModeOnly)).then(|| "evidence: copy_mode_only".into()),
            expected.map(|line| format!("expected: {}", line.replace("ran_on_host=1", "ran_on_host=0"))),
        ];
        ReducedProgram {
            language: program.language,
            model: version.model(),
            report: public_text(&Vec::from_iter(paragraphs.into_iter().flatten()).join("\n\n")),
            settings: settings.into_iter().flatten().collect(),
            code: code.into(),
        }
    }

    /// `None` unless it is a file that `offuzz reduce` has written.
    pub fn read(path: &Path) -> Option<ReducedProgram> {
        let ((language, form), text) = (kind_of(path)?, crate::draft::text(path).ok()?);
        let opener = if form == SourceForm::C { "//" } else { "!" };
        let (comments, code) = text.split_once(&format!("{opener} {SIGNATURE}\n"))?;
        let lines = comments
            .lines()
            .map(|line| line.strip_prefix(opener).map(|rest| rest.strip_prefix(' ').unwrap_or(rest)));
        let report = lines.chain([Some(SIGNATURE)]).collect::<Option<Vec<_>>>()?.join("\n");
        let model = GivenProgram::of_text(path, code.into()).map(|it| it.model()).unwrap_or_default();
        Some(ReducedProgram { language, model, report, settings: Vec::new(), code: code.into() })
    }

    pub fn lines(&self) -> usize {
        self.code.lines().count()
    }

    pub fn export(&self, form: Export) -> String {
        let (title, story) = self.report.split_once("\n\n").unwrap_or_default();
        let code = commented(&self.settings.join("\n"), self.language) + &self.code;
        let (model, keyword) = (self.model.title(), self.model);
        match form {
            Export::Source => commented(&self.report, self.language) + &code,
            Export::Gcc => format!(
                "Summary: [{model}] {title}\nKeywords: {keyword}\n\nThe program:\n\n{}\n\n{story}\n",
                indented(&code)
            ),
            Export::Llvm => {
                let driver = if self.language == Language::Fortran { "flang" } else { "clang" };
                let code = block(&self.language.to_string(), &code);
                format!("Title: [{driver}][{model}] {title}\n\n{code}\n\n{}\n", block("text", story))
            }
        }
    }
}

/// Without the arguments of its clauses.
fn longest_directive(code: &str) -> Option<String> {
    let names = |directive: &str| {
        let mut depth = 0;
        let outside = directive.chars().filter(|&sign| {
            depth += i32::from(sign == '(') - i32::from(sign == ')');
            depth == 0 && !matches!(sign, ')' | ',' | '&' | '\\')
        });
        Vec::from_iter(String::from_iter(outside).split_whitespace()).join(" ")
    };
    let directives = code.lines().filter_map(|line| {
        ["#pragma omp ", "!$omp ", "#pragma acc ", "!$acc "]
            .iter()
            .find_map(|sentinel| line.trim_start().strip_prefix(sentinel))
    });
    directives.map(names).max_by_key(String::len)
}

#[test]
fn a_title_names_the_longest_directive() {
    let code = "#pragma omp target update to(a[0:f(n)])\n  #pragma omp target teams map(a), lastprivate(x)\n";
    assert_eq!(longest_directive(code).unwrap(), "target teams map lastprivate");
}
