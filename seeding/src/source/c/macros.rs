//! C's macros. In code only those are expanded that lead to a `_Pragma`; in a directive all are.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use super::lexer::{Token, arguments, spelled};

pub(super) const PRAGMA: &str = "_Pragma";
const DEEPEST: usize = 32;
/// The tokens that expansions may add to one file. A few lines of macros could otherwise fill the memory.
const MOST_TOKENS: usize = 2_000_000;

pub(in crate::source) struct Macro {
    pub name: String,
    /// `None` for one without brackets.
    pub(super) parameters: Option<Vec<String>>,
    pub(super) body: Vec<Token>,
}

pub(super) struct Macros<'a> {
    by_name: HashMap<&'a str, &'a Macro>,
    with_pragma: HashSet<&'a str>,
    tokens_left: Cell<usize>,
}

impl Macro {
    /// `None` unless the line is a `#define`.
    pub(in crate::source) fn defined_by(line: &[Token]) -> Option<Macro> {
        let [hash, define, name, rest @ ..] = line else { return None };
        (hash.text == "#" && define.text == "define").then_some(())?;
        let bracket = arguments(rest).filter(|_| !rest[0].is_spaced);
        let body = &rest[bracket.as_ref().map_or(0, |(_, length)| *length)..];
        let parameter = |tokens: &[Token]| spelled(tokens).trim().replace("...", "__VA_ARGS__");
        Some(Macro {
            name: name.text.clone(),
            parameters: bracket.map(|(parameters, _)| parameters.into_iter().map(parameter).collect()),
            body: body.iter().map(|token| Token { is_of_macro: true, ..token.clone() }).collect(),
        })
    }

    fn filled(&self, arguments: &[&[Token]], expand: impl Fn(&[Token]) -> Vec<Token>) -> Vec<Token> {
        let argument = |token: &Token| {
            let place = self.parameters.as_ref()?.iter().position(|name| *name == token.text)?;
            let count = if token.text == "__VA_ARGS__" { usize::MAX } else { 1 };
            let pieces = Vec::from_iter(arguments.iter().copied().skip(place).take(count));
            Some(pieces.join(&Token { text: ",".into(), ..token.clone() }))
        };
        let mut filled: Vec<Token> = Vec::new();
        for (index, token) in self.body.iter().enumerate() {
            let before = index.checked_sub(1).map_or("", |index| &self.body[index].text);
            let mut new = match argument(token) {
                None if matches!(&token.text[..], "#" | "##") => continue,
                None => vec![token.clone()],
                Some(given) if before == "#" => {
                    let text = format!("\"{}\"", spelled(&given).trim());
                    vec![Token { text, is_of_macro: given.iter().all(|it| it.is_of_macro), ..token.clone() }]
                }
                Some(given) => expand(&given),
            };
            new.iter_mut().take(1).for_each(|first| first.is_spaced = token.is_spaced);
            if let (Some(last), "##", false) = (filled.last_mut(), before, new.is_empty()) {
                last.text += &new.remove(0).text;
            }
            filled.extend(new);
        }
        filled
    }
}

impl<'a> Macros<'a> {
    /// Of several definitions of a name, the first counts, unless only another leads to a `_Pragma`.
    pub(super) fn new(definitions: &[&'a Macro]) -> Macros<'a> {
        let mut by_name = HashMap::from_iter(definitions.iter().rev().map(|it| (&it.name[..], *it)));
        let mut with_pragma = HashSet::from([PRAGMA]);
        for _ in 0..DEEPEST {
            let before = with_pragma.len();
            for &definition in definitions {
                let has_pragma = |token: &Token| {
                    with_pragma.contains(&token.text[..])
                        || ["\"omp ", "\"acc "].iter().any(|it| token.text.starts_with(it))
                };
                if definition.body.iter().any(has_pragma) && with_pragma.insert(&definition.name) {
                    by_name.insert(&definition.name[..], definition);
                }
            }
            if with_pragma.len() == before {
                break;
            }
        }
        Macros { by_name, with_pragma, tokens_left: Cell::new(MOST_TOKENS) }
    }

    pub(super) fn in_code(&self, tokens: &[Token]) -> Vec<Token> {
        self.expand(tokens, false, &[])
    }

    pub(super) fn in_directive(&self, tokens: &[Token]) -> Vec<Token> {
        self.expand(tokens, true, &[])
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.tokens_left.get() == 0
    }

    fn expand(&self, mut rest: &[Token], expands_all: bool, around: &[&str]) -> Vec<Token> {
        let mut expanded = Vec::new();
        while let [token, after @ ..] = rest {
            rest = after;
            let name = &token.text[..];
            let is_due = (expands_all || self.with_pragma.contains(name))
                && !around.contains(&name)
                && around.len() < DEEPEST
                && !self.is_exhausted();
            let call = self.by_name.get(name).filter(|_| is_due).and_then(|definition| {
                Some((
                    definition,
                    if definition.parameters.is_some() { arguments(after)? } else { Default::default() },
                ))
            });
            let Some((definition, (given, length))) = call else {
                expanded.push(token.clone());
                continue;
            };
            rest = &after[length..];
            let deeper = |name| [around, &[name]].concat();
            let filled =
                definition.filled(&given, |argument| self.expand(argument, expands_all, &deeper("")));
            self.tokens_left.set(self.tokens_left.get().saturating_sub(filled.len() + 1));
            let new = self.expand(&filled, expands_all, &deeper(name)).into_iter().enumerate();
            expanded.extend(new.map(|(nth, it)| Token {
                line: token.line,
                is_spaced: it.is_spaced || nth == 0,
                ..it
            }));
        }
        expanded
    }
}
