//! Calls of OpenACC's runtime routines. The tree has one as the directive that does the same.

use std::sync::LazyLock;

use offuzz_grammar::Language;
use offuzz_grammar::openacc::AccKind;
use regex::Regex;

use crate::source::syntax::Directive;
use crate::source::tokens::{Tokens, bracketed, split, tokens};
use crate::vocabulary::{id_of, known};

const ROUTINE: &str = "acc.runtime.";
/// Of the text of a call, in characters.
const LONGEST_CALL: usize = 400;

/// Each routine, without `_finalize` and `_async`, with its directive and the clause that lists its first argument.
const DIRECTIVES: &[(&[&str], &str)] = &[
    (&["copyin", "pcopyin", "present_or_copyin"], "enter data copyin"),
    (&["create", "pcreate", "present_or_create"], "enter data create"),
    (&["attach"], "enter data attach"),
    (&["copyout"], "exit data copyout"),
    (&["delete"], "exit data delete"),
    (&["detach"], "exit data detach"),
    (&["update_device"], "update device"),
    (&["update_self"], "update self"),
    (&["wait", "async_wait", "wait_all", "async_wait_all"], "wait"),
];

static CALL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bacc_([a-z0-9_]+) ?\(").unwrap());

/// The calls in prepared code, each with its offset.
pub(in crate::source) fn calls(code: &str, language: Language) -> Vec<(usize, Directive)> {
    let call = |found: regex::Captures| {
        let (start, bracket) = (found.get(0)?.start(), found.get(0)?.end() - 1);
        (!is_declared_after(&code[..start])).then_some(())?;
        let text = String::from_iter(code[bracket..].chars().take(LONGEST_CALL));
        Some((start, directive(&found[1], bracketed(&tokens(&text))?.0, language)?))
    };
    CALL.captures_iter(code).filter_map(call).collect()
}

/// A type or `subroutine` stands before the name in a declaration.
fn is_declared_after(before: &str) -> bool {
    let mut words =
        before.trim_end_matches(' ').rsplit(|it: char| !it.is_alphanumeric() && it != '_' && it != '*');
    !matches!(words.next(), None | Some("" | "call" | "return" | "else"))
}

fn directive(routine: &str, arguments: Tokens, language: Language) -> Option<Directive> {
    let without_queue = routine.strip_suffix("_async").unwrap_or(routine);
    let name = without_queue.strip_suffix("_finalize").unwrap_or(without_queue);
    let Some((_, start)) = DIRECTIVES.iter().find(|(names, _)| names.contains(&name)) else {
        // A family of routines has the id of the first words of their names.
        let ends = routine.match_indices('_').map(|(end, _)| end).chain([routine.len()]);
        let id = ends.rev().find_map(|end| known(&format!("{ROUTINE}{}", &routine[..end])))?;
        return Some(Directive { ids: vec![id], ..Directive::default() });
    };
    let (arguments, mut words) = (split(arguments, ","), tokens(start));
    if !name.ends_with("_all") {
        let first = if language.is_like_c() { object(arguments[0]) } else { arguments[0] };
        words.extend([&["("], first, &[")"]].concat());
    }
    words.extend((name != without_queue).then_some("finalize"));
    match arguments[arguments.len() - 1] {
        _ if routine == without_queue => {}
        ["acc_async_noval"] => words.push("async"),
        queue => words.extend([&["async", "("], queue, &[")"]].concat()),
    }
    let mut directive = super::read(&words, language, &mut Vec::new())?;
    directive.ids.extend(id_of(AccKind::RuntimeCall.into()));
    Some(directive)
}

/// An address in C, without its cast and its `&`.
fn object(address: Tokens) -> Tokens {
    let uncast = bracketed(address).map(|(_, rest)| rest).filter(|rest| !rest.is_empty()).unwrap_or(address);
    uncast.strip_prefix(&["&"]).unwrap_or(uncast)
}
