//! Takes the directives and the preprocessor's lines out of C and C++, and leaves code for tree-sitter.

use std::sync::LazyLock;

use offuzz_grammar::Model;
use regex::Regex;

use super::lexer::{self, Token, arguments, spelled, string};
use super::macros::{Macro, Macros, PRAGMA};
use crate::source::conditionals::{Conditionals, Definitions};
use crate::source::expression::expression;
use crate::source::prepared::Prepared;
use crate::source::syntax::{Attribute, Variable};
use crate::source::tokens::{is_name, tokens};

/// The grammars lack C's complex types, so each becomes one name.
pub(super) const COMPLEX_FLOAT: &str = "_Complex_float";
pub(super) const COMPLEX_DOUBLE: &str = "_Complex_double";

static SENTINEL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\s*(?i:(omp|acc))(?:\s|$)").unwrap());

struct Preprocessor<'a> {
    macros: Macros<'a>,
    conditionals: Conditionals,
    prepared: Prepared,
}

pub(in crate::source) fn prepare(text: &str, macros: &[&Macro], definitions: Definitions) -> Prepared {
    let mut preprocessor = Preprocessor {
        macros: Macros::new(macros),
        conditionals: Conditionals::default(),
        prepared: Prepared::default(),
    };
    // The call of a macro may span lines.
    let mut code = Vec::new();
    for line in lexer::lines(text) {
        if line[0].text == "#" {
            preprocessor.code(&std::mem::take(&mut code));
            preprocessor.command(&line, definitions);
        } else {
            code.extend(line);
        }
    }
    preprocessor.code(&code);
    if preprocessor.macros.is_exhausted() {
        preprocessor
            .prepared
            .warn(None, "its macros expand to too much text, so the later ones are not read");
    }
    preprocessor.prepared
}

impl Preprocessor<'_> {
    fn command(&mut self, line: &[Token], definitions: Definitions) {
        if line.get(1).is_some_and(|word| word.text.eq_ignore_ascii_case("pragma")) {
            self.directive(&spelled(&line[2..]), line[0].line, true);
        } else if let Some(definition) = Macro::defined_by(line) {
            self.definition(&definition);
        } else {
            self.conditionals.read(&tokens(&spelled(&line[1..])), definitions);
        }
    }

    fn definition(&mut self, Macro { name, parameters, body }: &Macro) {
        let text = spelled(body);
        if parameters.is_none() && !body.is_empty() && !self.conditionals.is_skipping() {
            let value = Some(expression(&tokens(&text), offuzz_grammar::Language::C));
            let attributes = [Attribute::Constant].into();
            self.prepared.constants.push(Variable {
                name: name.clone(),
                attributes,
                value,
                ..Variable::default()
            });
        }
        // Its directives are read where it is used, but are written here.
        let texts = body.iter().filter_map(|token| string(std::slice::from_ref(token)));
        for (model, _) in texts.filter_map(|text| model_of(&text)) {
            self.prepared.count_written(model, self.conditionals.is_skipping());
        }
    }

    fn code(&mut self, code: &[Token]) {
        let expanded = self.macros.in_code(code);
        let mut rest = &expanded[..];
        while let [token, after @ ..] = rest {
            if let Some(length) = self.pragma_call(token, after).or_else(|| self.attribute(rest)) {
                rest = &after[length..];
                continue;
            }
            if let Some(length) = self.statement_macro(rest).filter(|_| !self.conditionals.is_skipping()) {
                self.prepared.push_code(token.line, " ", ";");
                rest = &rest[length..];
                continue;
            }
            let pair = [token, after.first().unwrap_or(token)].map(|token| &token.text[..]);
            let (text, length) = match pair {
                ["float", "_Complex" | "complex"] | ["_Complex" | "complex", "float"] => (COMPLEX_FLOAT, 2),
                ["double", "_Complex" | "complex"] | ["_Complex" | "complex", "double"] => {
                    (COMPLEX_DOUBLE, 2)
                }
                // tree-sitter takes a function's body that has only an empty block for an initialiser.
                ["{", "}"] if self.follows_directive() => ("{;}", 2),
                [text, _] if text.ends_with('"') => ("\"\"", 1),
                [text, _] => (text, 1),
            };
            if self.conditionals.keeps(text) {
                self.prepared.push_code(token.line, if token.is_spaced { " " } else { "" }, text);
            }
            rest = &rest[length..];
        }
        self.prepared.code.push('\n');
    }

    fn follows_directive(&self) -> bool {
        self.prepared.pragmas.last().is_some_and(|it| self.prepared.code[it.offset..].trim_start().is_empty())
    }

    /// The length of a macro's call that stands for whole statements, and so has no semicolon.
    fn statement_macro(&self, tokens: &[Token]) -> Option<usize> {
        let (name, before) = (&tokens[0].text, self.prepared.code.trim_end());
        (is_name(name) && !name.contains(char::is_lowercase)).then_some(())?;
        (before.is_empty() || before.ends_with([';', '{', '}'])).then_some(())?;
        let length = 1 + arguments(&tokens[1..])?.1;
        let ends_line =
            |next: &Token| next.line > tokens[length - 1].line && (is_name(&next.text) || next.text == "}");
        tokens.get(length).is_none_or(ends_line).then_some(length)
    }

    /// Reads `_Pragma("omp ...")`, and returns the length of its brackets. A macro whose definition is not at hand is
    /// taken for the same, also without the quotes.
    fn pragma_call(&mut self, name: &Token, after: &[Token]) -> Option<usize> {
        let is_macro = is_name(&name.text) && !name.text.contains(char::is_lowercase);
        let may_be_directive =
            || after.get(1).is_some_and(|it| SENTINEL.is_match(it.text.trim_start_matches('"')));
        (name.text == PRAGMA || is_macro && may_be_directive()).then_some(())?;
        let (_, length) = arguments(after)?;
        let inside = &after[1..length - 1];
        let expanded = self.macros.in_directive(inside);
        match string(&expanded) {
            Some(text) => self.directive(&text, name.line, expanded.iter().any(|it| !it.is_of_macro)),
            None if name.text == PRAGMA => {
                let warning =
                    "the argument of `_Pragma` comes from a macro that is not at hand; add its header";
                self.prepared.warn(Some(name.line), warning);
            }
            None if inside.get(1).is_some_and(|word| is_name(&word.text)) => {
                self.directive(&spelled(inside), name.line, !name.is_of_macro);
            }
            None => return None,
        }
        Some(length)
    }

    /// Reads `[[omp::directive(...)]]` and `[[omp::sequence(...)]]`, and returns the tokens after the first.
    fn attribute(&mut self, tokens: &[Token]) -> Option<usize> {
        let text = |index: usize| tokens.get(index).map_or("", |token| &token.text);
        let is_openmp = text(2) == "omp" || text(2) == "using" && text(3) == "omp";
        (text(0) == "[" && text(1) == "[" && is_openmp).then_some(())?;
        let mut index = 2;
        while !matches!(text(index), "]" | "") {
            index += 1;
            if let Some((_, length)) = arguments(&tokens[index..]).filter(|_| text(index - 1) == "directive")
            {
                let inside = spelled(&tokens[index + 1..index + length - 1]);
                self.directive(&format!("omp {inside}"), tokens[index].line, !tokens[0].is_of_macro);
                index += length;
            }
        }
        Some((index + 1).min(tokens.len() - 1))
    }

    fn directive(&mut self, pragma: &str, line: usize, is_written_here: bool) {
        let Some((model, text)) = model_of(pragma) else { return };
        let expanded = spelled(&self.macros.in_directive(&lexer::lines(&text).concat()));
        self.prepared.push_directive(model, expanded, line, is_written_here, &self.conditionals);
    }
}

/// With what follows the sentinel.
fn model_of(pragma: &str) -> Option<(Model, String)> {
    let found = SENTINEL.captures(pragma)?;
    let (sentinel, rest) = (&found[1], &pragma[found[0].len()..]);
    let model = if sentinel.eq_ignore_ascii_case("omp") { Model::OpenMp } else { Model::OpenAcc };
    // C's names keep their case. A compiler would not take a directive in capitals, but its meaning is plain.
    Some((model, if sentinel.contains(char::is_uppercase) { rest.to_lowercase() } else { rest.into() }))
}
