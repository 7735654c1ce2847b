//! Takes the directives and the preprocessor's lines out of Fortran. What is left for tree-sitter is in free form and in
//! lower case, with one line for each statement.

use std::sync::LazyLock;

use offuzz_grammar::Model;
use regex::Regex;

use crate::source::Form;
use crate::source::conditionals::{Conditionals, Definitions};
use crate::source::expression::expression;
use crate::source::prepared::Prepared;
use crate::source::syntax::{Attribute, Variable};
use crate::source::tokens::{bracketed, tokens};

const LAST_COLUMN: usize = 72;
const SENTINELS: [(&str, Model); 2] = [("$omp", Model::OpenMp), ("$acc", Model::OpenAcc)];

static FYPP_VALUE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{.*?\}\$|@\{.*?\}@").unwrap());

/// With its continuations, and without its comments and the insides of its strings.
struct Line {
    /// Of its first line in the file.
    number: usize,
    kind: LineKind,
    text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LineKind {
    Code,
    /// What follows the sentinel.
    Directive(Model),
    /// What follows `#`.
    Preprocessor,
}

/// One line of the file, without its sentinel and its marks of continuation.
struct Piece<'a> {
    kind: LineKind,
    text: &'a str,
    /// Whether its own mark joins it to the line before.
    continues: bool,
}

pub(in crate::source) fn prepare(text: &str, form: Form, definitions: Definitions) -> Prepared {
    let (mut prepared, mut conditionals, mut fypp_calls) =
        (Prepared::default(), Conditionals::default(), Vec::new());
    for Line { number, kind, text } in lines(text, form) {
        match (kind, &tokens(&text)[..]) {
            (LineKind::Preprocessor, ["define", name, value @ ..]) => prepared.constants.push(Variable {
                name: name.to_lowercase(),
                attributes: [Attribute::Constant].into(),
                value: Some(expression(value, offuzz_grammar::Language::Fortran)),
                ..Variable::default()
            }),
            (LineKind::Preprocessor, [":", "call", ..]) | (LineKind::Code, ["$" | "@", ":", ..]) => {
                fypp_calls.push(number)
            }
            (LineKind::Preprocessor, command) => conditionals.read(command, definitions),
            (LineKind::Directive(model), _) => {
                prepared.push_directive(model, text, number, true, &conditionals)
            }
            (LineKind::Code, _) if conditionals.is_skipping() => {}
            // Only the call of a macro looks so.
            (LineKind::Code, [name, rest @ ..])
                if name.contains('_') && matches!(bracketed(rest), Some((_, []))) =>
            {
                prepared.push_code(number, &format!("call {}", text.trim()), "\n");
            }
            (LineKind::Code, _) => prepared.push_code(number, text.trim(), "\n"),
        }
    }
    let warning = "this call of a Fypp macro is not read, nor the directives that it writes; run `fypp` first, and name its output";
    fypp_calls.into_iter().for_each(|line| prepared.warn(Some(line), warning));
    prepared
}

fn lines(text: &str, form: Form) -> Vec<Line> {
    let text = FYPP_VALUE.replace_all(text, "x");
    let mut lines: Vec<Line> = Vec::new();
    // The line that may go on, and the quote of a string that is open in it.
    let (mut open, mut quote): (Option<usize>, _) = (None, None);
    let (mut in_macro, mut is_marked) = (false, false);
    for (line, number) in text.lines().zip(1..) {
        let is_of_macro = std::mem::replace(&mut in_macro, false);
        // Column 6 may hold any sign.
        if is_of_macro
            || line.trim_start().starts_with('#')
                && !(form == Form::FixedFortran && line.starts_with("     #"))
        {
            in_macro = line.trim_end().ends_with(['\\', '&']);
            let text = line.trim_start().trim_start_matches('#').into();
            lines.extend((!is_of_macro).then_some(Line { number, kind: LineKind::Preprocessor, text }));
            continue;
        }
        let line = &line.to_lowercase()[..];
        // An extension does not always tell the form, so the directives of either are read.
        let is_fixed =
            form == Form::FixedFortran || line.strip_prefix(['c', '*']).and_then(directive).is_some();
        let Some(piece) = (if is_fixed { fixed(line) } else { free(line) }) else { continue };
        let goes_on = |&index: &usize| lines[index].kind == piece.kind && (piece.continues || is_marked);
        let index = open.filter(goes_on).unwrap_or_else(|| {
            quote = None;
            lines.push(Line { number, kind: piece.kind, text: String::new() });
            lines.len() - 1
        });
        let joined = &mut lines[index].text;
        // Only a line with a mark of its own may go on in the middle of a word.
        joined.extend((!piece.continues).then_some(' '));
        strip(piece.text, &mut quote, joined);
        is_marked =
            joined.trim_end().ends_with('&') || quote.is_some() && piece.text.trim_end().ends_with('&');
        joined.truncate(joined.trim_end().strip_suffix('&').map_or(joined.len(), str::len));
        open = Some(index);
    }
    lines
}

/// If the text begins with the rest of a sentinel: what follows that.
fn directive(text: &str) -> Option<(LineKind, &str)> {
    SENTINELS
        .iter()
        .find_map(|&(sentinel, model)| Some((LineKind::Directive(model), text.strip_prefix(sentinel)?)))
}

/// `None` for a comment or an empty line.
fn free(line: &str) -> Option<Piece<'_>> {
    let line = line.trim_start();
    let is_sentinel_end = |rest: &&str| rest.is_empty() || rest.starts_with([' ', '\t', '&']);
    let (kind, text) = match (line.strip_prefix('!').and_then(directive), line.strip_prefix("!$")) {
        (Some((kind, rest)), _) if is_sentinel_end(&rest) => (kind, rest),
        (_, Some(rest)) if is_sentinel_end(&rest) => (LineKind::Code, rest),
        _ if line.is_empty() || line.starts_with('!') => return None,
        _ => (LineKind::Code, line),
    };
    let marked = text.trim_start().strip_prefix('&');
    Some(Piece { kind, text: marked.unwrap_or(text), continues: marked.is_some() })
}

fn fixed(line: &str) -> Option<Piece<'_>> {
    // Compilers can be told to read past column 72, so only a card's number is cut off there.
    let is_card_number = |rest: &str| {
        let rest = rest.trim_end();
        rest.len() <= 8
            && rest.ends_with(|last: char| last.is_ascii_digit())
            && rest.trim_start().chars().all(char::is_alphanumeric)
    };
    let line = line
        .split_at_checked(LAST_COLUMN)
        .filter(|(_, rest)| is_card_number(rest))
        .map_or(line, |(code, _)| code);
    let is_comment = line.starts_with(['c', '*', '!']);
    let indented =
        line.trim_start().strip_prefix('!').and_then(directive).filter(|(_, rest)| rest.starts_with(' '));
    let sentinel = line.get(1..).filter(|_| is_comment).and_then(directive).or(indented);
    let (kind, from_sixth) = match line.split_at_checked(5) {
        _ if sentinel.is_some() => sentinel?,
        Some((sentinel, rest)) if is_comment && sentinel[1..].trim_end() == "$" => (LineKind::Code, rest),
        Some(("     ", rest)) if !rest.trim_start().starts_with('!') || rest.starts_with('!') => {
            (LineKind::Code, rest)
        }
        _ if is_comment || line.trim_start().starts_with('!') => return None,
        _ => {
            let marked =
                line.strip_prefix('\t').and_then(|rest| rest.strip_prefix(|mark| matches!(mark, '1'..='9')));
            let piece =
                Piece { kind: LineKind::Code, text: marked.unwrap_or(line), continues: marked.is_some() };
            return Some(piece).filter(|_| !line.trim().is_empty());
        }
    };
    let mut letters = from_sixth.chars();
    let continues = !matches!(letters.next()?, ' ' | '0' | '\t');
    Some(Piece { kind, text: letters.as_str(), continues }).filter(|_| !from_sixth.trim().is_empty())
}

/// Adds the text to `code`, without its comment and the insides of its strings.
fn strip(text: &str, quote: &mut Option<char>, code: &mut String) {
    for letter in text.chars() {
        match (*quote, letter) {
            (Some(open), _) => *quote = Some(open).filter(|&open| open != letter),
            (None, '!') => return,
            (None, '"' | '\'') => {
                *quote = Some(letter);
                code.push_str("''");
            }
            (None, _) => code.push(letter),
        }
    }
}
