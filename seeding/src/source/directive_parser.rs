//! Reads a directive from its tokens.

use std::collections::HashSet;
use std::sync::LazyLock;

use offuzz_grammar::{Atom, ClauseKind as Kind, DIRECTIVES, Form, Language, Leaf, SyntaxForm};

use super::clause;
use super::directive_names::{DECLARE_MAPPER, DECLARE_REDUCTION, NAMES, WORDS_OF_NAMES, is_word_of_name};
use super::metadirective;
use super::syntax::Directive;
use super::tokens::{Tokens, bracketed, is_name};
use crate::vocabulary::{self, CLAUSE, DIRECTIVE, names_after};

/// The longest name has seven words.
const MOST_WORDS: usize = 10;
const LONGEST_RUN: usize = 100;

static CLAUSES: LazyLock<HashSet<&str>> = LazyLock::new(|| names_after(CLAUSE).collect());

/// `None` if it is unknown.
pub(super) fn read(tokens: Tokens, language: Language, warnings: &mut Vec<String>) -> Option<Directive> {
    let tokens = if language == Language::Fortran { parted(tokens) } else { tokens.to_vec() };
    let (is_end, tokens) = tokens.strip_prefix(&["end"]).map_or((false, &tokens[..]), |rest| (true, rest));
    let words = tokens.iter().take(MOST_WORDS).take_while(|token| is_name(token)).count();
    let named = |length: usize| Some((length, *NAMES.get(&tokens[..length].concat().replace('_', ""))?));
    let (mut length, id) = (1..=words).rev().find_map(named).unwrap_or((0, ""));
    if Atom::from_id(id) == Some(Form::Metadirective.into()) {
        return Some(metadirective::read(&tokens[length..], is_end, |variant| {
            read(variant, language, warnings)
        }));
    }
    // The kind of region that it is for follows its name.
    let cancels = id.starts_with("omp.directive.cancel") && length < words;
    length += usize::from(cancels);
    // A word that is no clause, or is nearer to a directive's, belongs to a name that offuzz lacks.
    let is_of_name = |&index: &usize| match tokens.get(index + 1) {
        _ if index == 0 => true,
        Some(&"(") => {
            is_word_of_name(tokens[index]) && !CLAUSES.contains(tokens[index])
                || tokens[index - 1] == "declare"
        }
        _ => !CLAUSES.contains(tokens[index]) && is_nearer_to_name(tokens[index]),
    };
    let stray = (length..words).take_while(is_of_name).count();
    if stray > 0 && !is_end || length == 0 {
        let name = if words == 0 { tokens.concat() } else { tokens[..length + stray].join(" ") };
        let known = names_after(DIRECTIVE).filter(|name| is_of(name, language));
        warnings.push(vocabulary::unknown("directive", &name, known.map(|name| name.replace('_', " "))));
    }
    if length == 0 {
        return None;
    }
    let leaves =
        if let Some(Atom::Directive(index, _)) = Atom::from_id(id) { DIRECTIVES[index] } else { &[] };
    let mut directive = Directive { leaves, is_end, ..Directive::default() };
    directive.ids.extend((!is_end).then_some(id));
    directive.ids.extend(vocabulary::id_of(Kind::Canceled.into()).filter(|_| cancels));
    let mut rest = &tokens[length + stray..];
    if let Some((argument, after)) = bracketed(rest) {
        directive.argument = argument.iter().map(|token| token.to_string()).collect();
        directive.ids.extend(match leaves {
            [Leaf::Critical] if !is_end => vocabulary::id_of(Kind::Name.into()),
            [Leaf::Flush] => vocabulary::id_of(Kind::Flushed.into()),
            [] if id == DECLARE_REDUCTION && language == Language::Fortran => {
                let is_operator = argument.first().is_some_and(|identifier| !is_name(identifier));
                vocabulary::id_of(SyntaxForm::DefinedOperator.into()).filter(|_| is_operator)
            }
            _ => None,
        });
        rest = after;
    }
    // These declare what the tree has as one word, and their clauses are no features of a kernel.
    if !matches!(id, DECLARE_REDUCTION | DECLARE_MAPPER) {
        directive.clauses = clause::read_all(leaves, rest, language, warnings);
    }
    Some(directive)
}

fn is_of(name: &str, language: Language) -> bool {
    Atom::from_id(&format!("{DIRECTIVE}{name}")).is_none_or(|atom| atom.exists_in(language))
}

fn is_nearer_to_name(word: &str) -> bool {
    let word = crate::remark::shortened(word);
    let distance = |known: &HashSet<&str>| {
        known.iter().map(|candidate| strsim::damerau_levenshtein(candidate, word)).min()
    };
    distance(&WORDS_OF_NAMES).is_some_and(|edits| edits <= 2 && Some(edits) <= distance(&CLAUSES))
}

/// With blanks put back between the words that Fortran lets run together, as in `endparalleldo`.
fn parted<'a>(tokens: Tokens<'a>) -> Vec<&'a str> {
    fn words(run: &str) -> Option<Vec<&str>> {
        let is_word = |word: &str| word == "end" || is_word_of_name(word) || CLAUSES.contains(word);
        if run.is_empty() {
            return Some(Vec::new());
        }
        let mut firsts =
            (1..=run.len()).rev().map(|length| run.split_at(length)).filter(|(first, _)| is_word(first));
        firsts.find_map(|(first, rest)| Some([vec![first], words(rest)?].concat()))
    }
    let (mut parted, mut depth) = (Vec::new(), 0);
    for &token in tokens {
        depth += i32::from(token == "(") - i32::from(token == ")");
        let is_run = depth == 0 && is_name(token) && token.len() <= LONGEST_RUN;
        parted.extend(is_run.then(|| words(token)).flatten().unwrap_or(vec![token]));
    }
    parted
}
