//! The clauses of OpenACC. A clause's name and words are the last words of their atoms' ids.

use offuzz_grammar::openacc::AccKind;
use offuzz_grammar::{Atom, ClauseKind as Kind, Language};

use crate::source::clause::operator;
use crate::source::expression::expression;
use crate::source::syntax::{Clause, Item};
use crate::source::tokens::{Tokens, bracketed, find, is_name, split};
use crate::vocabulary::{self, id_of, known, names_after};

const CLAUSE: &str = "acc.clause.";
/// The clauses with a list of variables that have no kind in the grammar.
const OTHER_LISTS: &[&str] = &["link", "device_resident", "deviceptr"];

pub(super) struct Reader<'a> {
    /// The last word of its id.
    pub directive: &'a str,
    pub language: Language,
    pub warnings: &'a mut Vec<String>,
}

impl Reader<'_> {
    pub(super) fn read_all(&mut self, mut rest: Tokens) -> Vec<Clause> {
        let mut clauses = Vec::new();
        while let [name, after @ ..] = rest {
            let inside;
            (inside, rest) = bracketed(after).filter(|_| is_name(name)).unwrap_or((&[], after));
            if *name != "," {
                clauses.extend(self.read(name, inside));
            }
        }
        clauses
    }

    fn read(&mut self, written: &str, inside: Tokens) -> Option<Clause> {
        let older = (written.strip_prefix("present_or_").or_else(|| written.strip_prefix('p')))
            .filter(|name| matches!(*name, "copy" | "copyin" | "copyout" | "create"));
        let name = older.unwrap_or(if written == "dtype" { "device_type" } else { written });
        // A clause that is not generated on this directive has an id of its own there.
        let id = match (self.directive, name) {
            ("update", "self") => id_of(AccKind::UpdateSelf.into()),
            _ => known(&format!("{CLAUSE}{name}.on_{}", self.directive))
                .or_else(|| known(&format!("{CLAUSE}{name}"))),
        };
        let Some(id) = id else {
            self.warnings.push(vocabulary::unknown("OpenACC clause", name, names_after(CLAUSE)));
            return None;
        };
        let mut clause = match Atom::from_id(id) {
            Some(Atom::Clause(Kind::Acc(kind))) => self.of_kind(kind, inside),
            _ => {
                let items = if OTHER_LISTS.contains(&name) { self.items(inside) } else { Vec::new() };
                Clause { kind: None, ids: vec![id], items, arguments: Vec::new() }
            }
        };
        if older.is_some() {
            self.add_word(&mut clause, "present_or");
        }
        Some(clause)
    }

    pub(super) fn of_kind(&mut self, acc_kind: AccKind, inside: Tokens) -> Clause {
        let kind = Kind::Acc(acc_kind);
        let ids = Vec::from_iter(id_of(kind.into()));
        let mut clause = Clause { kind: Some(kind), ids, items: Vec::new(), arguments: Vec::new() };
        match acc_kind {
            AccKind::Default => self.add_word(&mut clause, &inside.concat()),
            AccKind::DeviceType if inside != ["*"] => self.add_word(&mut clause, "named"),
            AccKind::DeviceType => {}
            AccKind::Reduction => {
                let colon = find(inside, ":");
                let op = colon.and_then(|colon| operator(&inside[..colon].concat()));
                clause.ids.extend(op.and_then(|op| id_of(Atom::Operator(kind, op))));
                clause.items = self.items(&inside[colon.map_or(0, |colon| colon + 1)..]);
            }
            _ if kind.has_list() => {
                let list = self.after_modifiers(&mut clause, inside);
                clause.items = self.items(list);
            }
            _ => self.arguments(&mut clause, kind, inside),
        }
        clause
    }

    fn arguments(&mut self, clause: &mut Clause, kind: Kind, inside: Tokens) {
        for mut piece in split(inside, ",") {
            // The device's number has a colon after it too.
            if let ["devnum", ":", rest @ ..] = piece {
                self.add_word(clause, "devnum");
                piece = find(rest, ":").map_or(&[], |colon| &rest[colon + 1..]);
            }
            let value = self.after_modifiers(clause, piece);
            if !matches!(piece, [] | ["dim", ":", ..] | ["static", ":", "*"]) {
                clause.arguments.push(expression(value, self.language));
            }
        }
        clause.ids.extend(id_of(Atom::Argument(kind)).filter(|_| !clause.arguments.is_empty()));
        if kind == AccKind::NumGangs.into() && clause.arguments.len() > 1 {
            self.add_word(clause, "dimensions");
        }
    }

    fn after_modifiers<'t>(&mut self, clause: &mut Clause, tokens: Tokens<'t>) -> Tokens<'t> {
        // Neither C++'s `::` nor a conditional expression ends a modifier.
        let ends_modifiers = |&colon: &usize| {
            tokens.get(colon + 1) != Some(&":") && tokens[..colon].iter().all(|it| is_name(it) || *it == ",")
        };
        let Some(colon) = find(tokens, ":").filter(ends_modifiers) else { return tokens };
        tokens[..colon].iter().filter(|word| is_name(word)).for_each(|word| self.add_word(clause, word));
        &tokens[colon + 1..]
    }

    fn add_word(&mut self, clause: &mut Clause, word: &str) {
        let name = clause.kind.map_or("", Kind::name);
        let prefix = format!("{CLAUSE}{name}.");
        match known(&format!("{prefix}{word}")) {
            Some(id) => clause.ids.push(id),
            None => {
                let what = format!("modifier of `{name}`,");
                self.warnings.push(vocabulary::unknown(&what, word, names_after(&prefix)));
            }
        }
    }

    fn items(&self, list: Tokens) -> Vec<Item> {
        let item = |item: Tokens| Item { expr: expression(item, self.language), text: item.concat() };
        split(list, ",").into_iter().map(item).collect()
    }
}
