//! Reads a directive of OpenACC from its tokens.

mod clauses;
mod runtime;

use std::collections::HashMap;
use std::sync::LazyLock;

use offuzz_grammar::openacc::{AccKind, AccLeaf};
use offuzz_grammar::{Atom, ClauseKind as Kind, DIRECTIVES, Form, Language, Leaf};

use super::syntax::{Clause, Directive};
use super::tokens::{Tokens, bracketed, is_name};
use crate::vocabulary::{self, Id, id_of, names_after};
pub(super) use runtime::calls;

const DIRECTIVE: &str = "acc.directive.";
/// As in `end parallel loop`.
const MOST_WORDS: usize = 3;

/// By their names without blanks, which Fortran may leave out.
static NAMES: LazyLock<HashMap<String, Id>> = LazyLock::new(|| {
    let id = |name| vocabulary::known(&format!("{DIRECTIVE}{name}"));
    names_after(DIRECTIVE).filter_map(|name| Some((name.replace('_', ""), id(name)?))).collect()
});

/// `None` if it is unknown.
pub(super) fn read(tokens: Tokens, language: Language, warnings: &mut Vec<String>) -> Option<Directive> {
    let words = tokens.iter().take(MOST_WORDS).take_while(|token| is_name(token)).count();
    let named = |length: usize| {
        let name = tokens[..length].concat().replace('_', "");
        let ended = name.strip_prefix("end");
        Some((length, ended.is_some(), *NAMES.get(ended.unwrap_or(&name))?))
    };
    let Some((length, is_end, id)) = (1..=words).rev().find_map(named) else {
        let name = tokens.iter().find(|&&word| word != "end").unwrap_or(&"");
        let known =
            names_after(DIRECTIVE).map(|name| name.replace('_', " ").replace("host data", "host_data"));
        warnings.push(vocabulary::unknown("OpenACC directive", name, known));
        return None;
    };
    let leaves =
        if let Some(Atom::Directive(index, _)) = Atom::from_id(id) { DIRECTIVES[index] } else { &[] };
    let mut directive = Directive { leaves, is_end, ..Directive::default() };
    directive.ids.extend((!is_end).then_some(id));

    let mut reader = clauses::Reader { directive: &id[DIRECTIVE.len()..], language, warnings };
    let (inside, rest) = bracketed(&tokens[length..]).unwrap_or((&[], &tokens[length..]));
    match leaves {
        _ if inside.is_empty() => {}
        [Leaf::Acc(AccLeaf::Cache)] => directive.clauses.push(reader.of_kind(AccKind::Cached, inside)),
        [Leaf::Acc(AccLeaf::Wait)] => directive.clauses.push(reader.of_kind(AccKind::Wait, inside)),
        [Leaf::Acc(AccLeaf::Routine)] => {
            directive.argument = inside.iter().map(|token| token.to_string()).collect();
            directive.ids.extend(id_of(AccKind::Named.into()));
        }
        _ => {}
    }
    directive.clauses.extend(reader.read_all(rest));
    if leaves.is_empty() {
        // Their `if` and `device_type` are not those that cases have.
        directive.clauses.retain(|clause| clause.kind.is_none());
    }
    Some(directive)
}

/// What a clause of `declare` makes of a variable at the level of a file or a module.
pub(super) fn global_form(clause: &Clause) -> Option<Atom> {
    match clause.kind {
        Some(Kind::Acc(AccKind::Create)) => Some(Form::DeclareCreate.into()),
        Some(Kind::Acc(AccKind::Copyin)) => Some(Form::DeclareCopyin.into()),
        Some(_) => None,
        None => Atom::from_id(clause.ids[0]),
    }
}
