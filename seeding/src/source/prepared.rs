//! A file as tree-sitter gets it: plain code, with the directives set aside.

use offuzz_grammar::Model;

use super::conditionals::{Branch, Conditionals};
use super::syntax::Variable;

#[derive(Default)]
pub(super) struct Prepared {
    pub code: String,
    /// Where in the code each of the file's lines begins.
    line_starts: Vec<(usize, usize)>,
    pub pragmas: Vec<Pragma>,
    /// The macros that stand for a value.
    pub constants: Vec<Variable>,
    pub counts: Counts,
    pub warnings: Vec<(Option<usize>, String)>,
}

/// A directive that is not parsed yet.
pub(super) struct Pragma {
    pub model: Model,
    /// What follows the sentinel.
    pub text: String,
    pub line: usize,
    /// Of the code that follows it.
    pub offset: usize,
    pub branch: Option<Branch>,
}

/// The directives, without those that end a construct.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    /// Each place where one is written. One in the definition of a macro counts once.
    pub written: usize,
    /// How many of those are OpenACC's.
    pub of_openacc: usize,
    /// The uses of such macros.
    pub from_macros: usize,
    /// Those in branches that the build leaves out.
    pub left_out: usize,
}

impl Prepared {
    pub(super) fn push_code(&mut self, line: usize, before: &str, text: &str) {
        if self.line_starts.last().is_none_or(|&(_, last)| last != line) {
            self.line_starts.push((self.code.len(), line));
        }
        self.code.extend([before, text]);
    }

    pub(super) fn push_directive(
        &mut self,
        model: Model,
        text: String,
        line: usize,
        is_written_here: bool,
        conditionals: &Conditionals,
    ) {
        if !text.trim_start().starts_with("end") {
            if is_written_here {
                self.count_written(model, conditionals.is_skipping());
            }
            self.counts.from_macros += usize::from(!is_written_here && !conditionals.is_skipping());
        }
        if !conditionals.is_skipping() {
            self.pragmas.push(Pragma {
                model,
                text,
                line,
                offset: self.code.len(),
                branch: conditionals.branch(),
            });
        }
    }

    pub(super) fn count_written(&mut self, model: Model, is_skipped: bool) {
        *if is_skipped { &mut self.counts.left_out } else { &mut self.counts.written } += 1;
        self.counts.of_openacc += usize::from(model == Model::OpenAcc && !is_skipped);
    }

    pub(super) fn warn(&mut self, line: Option<usize>, text: impl Into<String>) {
        self.warnings.push((line, text.into()));
    }

    pub(super) fn line_at(&self, offset: usize) -> usize {
        let after = self.line_starts.partition_point(|&(start, _)| start <= offset);
        self.line_starts.get(after.saturating_sub(1)).map_or(1, |&(_, line)| line)
    }
}
