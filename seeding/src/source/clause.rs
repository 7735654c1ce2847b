//! The clauses of a directive. A clause's name and words are the last words of their atoms' ids.

use offuzz_grammar::{Atom, ClauseKind as Kind, Language, Leaf, Reduction};
use strum::VariantArray;

use super::directive_names::DECLARE_REDUCTION;
use super::directive_names::{DECLARE_MAPPER, is_word_of_name};
use super::expression::expression;
use super::selector::selector_ids;
use super::syntax::{Clause, Item};
use super::tokens::{Tokens, bracketed, find, is_name, outermost, split};
use crate::vocabulary::{self, CLAUSE, Id, id_of, known, names_after};

struct Reader<'a> {
    clause: Clause,
    id: Id,
    leaves: &'a [Leaf],
    language: Language,
    warnings: &'a mut Vec<String>,
}

pub(super) fn read_all(
    leaves: &[Leaf],
    mut rest: Tokens,
    language: Language,
    warnings: &mut Vec<String>,
) -> Vec<Clause> {
    let mut clauses = Vec::new();
    while let [name, after @ ..] = rest {
        let inside;
        (inside, rest) = bracketed(after).filter(|_| is_name(name)).unwrap_or((&[], after));
        let id = match (leaves, *name) {
            (_, ",") => continue,
            ([Leaf::Ordered], "depend") => id_of(Kind::Doacross.into()),
            ([Leaf::DeclareTarget | Leaf::BeginDeclareTarget], "to") => id_of(Kind::DeclareTo.into()),
            _ => known(&format!("{CLAUSE}{name}")),
        };
        let Some(id) = id else {
            warnings.push(vocabulary::unknown("clause", name, names_after(CLAUSE)));
            continue;
        };
        let kind = Atom::from_id(id).and_then(Atom::clause);
        let clause = Clause { kind, ids: vec![id], items: Vec::new(), arguments: Vec::new() };
        let mut reader = Reader { clause, id, leaves, language, warnings };
        reader.read(name, inside);
        clauses.push(reader.clause);
    }
    clauses
}

/// The reduction operator of this name in any language.
pub(super) fn operator(name: &str) -> Option<Reduction> {
    let is_named = |op: &Reduction| Language::VARIANTS.iter().any(|&it| op.identifier(it) == Some(name));
    Reduction::VARIANTS.iter().copied().find(is_named)
}

impl Reader<'_> {
    fn add(&mut self, holds: bool, id: Id) {
        self.clause.ids.extend(holds.then_some(id));
    }

    fn add_atom(&mut self, holds: bool, atom: Atom) {
        self.clause.ids.extend(holds.then(|| id_of(atom)).flatten());
    }

    /// Returns whether the word is one that the clause takes.
    fn add_keyword(&mut self, word: &str) -> bool {
        known(&format!("{}.{word}", self.id)).map(|id| self.add(true, id)).is_some()
    }

    fn read(&mut self, name: &str, inside: Tokens) {
        // The colon of a conditional expression ends no modifiers.
        let colon = find(inside, ":").filter(|&colon| find(&inside[..colon], "?").is_none());
        let (before, after) =
            colon.map_or((&[][..], inside), |colon| (&inside[..colon], &inside[colon + 1..]));
        let declares = matches!(self.leaves, [Leaf::DeclareTarget | Leaf::BeginDeclareTarget]);
        match self.clause.kind {
            kind if declares && !matches!(kind, Some(Kind::DeviceType | Kind::Indirect)) => {
                before.iter().for_each(|word| _ = self.add_keyword(word));
                split(after, ",").into_iter().for_each(|item| self.item(item));
            }
            Some(Kind::Match) => self.clause.ids.extend(selector_ids(Kind::Match, inside)),
            Some(Kind::Doacross) => {}
            _ if name == "destroy" => {}
            Some(kind @ (Kind::Linear | Kind::Aligned)) if !before.is_empty() => {
                let is_number = |piece: &Tokens| !piece.first().is_some_and(|word| self.add_keyword(word));
                let has_number = split(after, ",").into_iter().filter(is_number).count() > 0;
                self.add_atom(has_number, Atom::Number(kind));
                self.list(kind, &[], before);
            }
            Some(kind) if kind.has_list() => self.list(kind, before, after),
            _ => self.listless(before, after),
        }
    }

    fn list(&mut self, kind: Kind, modifiers: Tokens, items: Tokens) {
        let mut pieces = split(modifiers, ",");
        if matches!(kind, Kind::Reduction | Kind::InReduction | Kind::TaskReduction) {
            let name = pieces.pop().unwrap_or_default().concat();
            match operator(&name) {
                Some(op) => self.add_atom(true, Atom::Operator(kind, op)),
                None => self.add(!name.is_empty(), DECLARE_REDUCTION),
            }
        }
        let mut has_type = false;
        for word in pieces.into_iter().flat_map(outermost).map(|(_, word)| word).filter(|word| is_name(word))
        {
            has_type |= matches!(Atom::from_id(&format!("{}.{word}", self.id)), Some(Atom::MapType(_)))
                || word == "storage";
            self.add(word == "mapper", DECLARE_MAPPER);
            match word {
                _ if self.add_keyword(word) => {}
                _ if is_word_of_name(word) => _ = self.add_keyword("directive_name"),
                _ if kind == Kind::Allocate => {
                    self.add(true, "omp.clause.allocate.allocator_simple_modifier")
                }
                _ => self.unknown_keyword(word),
            }
        }
        let maps_both_ways = matches!(self.leaves.first(), Some(Leaf::Target | Leaf::TargetData));
        self.add(kind == Kind::Map && !has_type && maps_both_ways, "omp.clause.map.tofrom");
        for item in split(items, ",") {
            match (item, bracketed(item.get(1..).unwrap_or_default())) {
                // Before 5.2 the word stands around the list.
                ([word, ..], Some((inner, []))) if kind == Kind::Linear && self.add_keyword(word) => {
                    split(inner, ",").into_iter().for_each(|item| self.item(item));
                }
                _ => self.item(item),
            }
        }
    }

    fn item(&mut self, item: Tokens) {
        self.clause.items.push(Item { expr: expression(item, self.language), text: item.concat() });
    }

    fn listless(&mut self, before: Tokens, after: Tokens) {
        let (mut bounds, mut arguments) = (Vec::new(), Vec::new());
        for piece in split(before, ",") {
            match piece {
                [] => {}
                [word, ..] if self.add_keyword(word) => {}
                _ if piece.iter().all(|word| is_word_of_name(word)) => _ = self.add_keyword("directive_name"),
                _ => bounds.push(piece),
            }
        }
        // 6.0 puts a directive's name before `defaultmap`'s own colon.
        let parts = |piece| if find(piece, "?").is_some() { vec![piece] } else { split(piece, ":") };
        for piece in split(after, ",").into_iter().flat_map(parts) {
            match piece {
                [] => {}
                [word] if self.add_keyword(word) => {}
                _ => arguments.push(piece),
            }
        }
        self.clause.arguments = arguments.iter().map(|tokens| expression(tokens, self.language)).collect();
        let Some(kind) = self.clause.kind else { return };
        let is_choice =
            |atom: &Atom| matches!(*atom, Atom::Keyword(it, word) if it == kind && kind.rank(word).is_some());
        let choices = Vec::from_iter(Atom::all().filter(is_choice).filter_map(id_of));
        if let Some(word) = bounds.iter().chain(&arguments).next()
            && !choices.is_empty()
            && !choices.iter().any(|choice| self.clause.ids.contains(choice))
        {
            return self.unknown_keyword(&word.concat());
        }
        for (pieces, atom) in [(&bounds, Atom::Number(kind)), (&arguments, Atom::Argument(kind))] {
            let strays = pieces.iter().filter(|_| !choices.is_empty() && id_of(atom).is_none());
            strays.for_each(|word| self.unknown_keyword(&word.concat()));
        }
        self.add_atom(!arguments.is_empty(), Atom::Argument(kind));
        let counts = matches!(kind, Kind::Ordered | Kind::Partial | Kind::Safesync | Kind::Transparent);
        self.add_atom(!bounds.is_empty() || counts && !arguments.is_empty(), Atom::Number(kind));
        if kind == Kind::UsesAllocators && after.contains(&"(") {
            self.add_keyword("traits");
        }
    }

    fn unknown_keyword(&mut self, word: &str) {
        let what = format!("modifier of `{}`,", self.id.trim_start_matches(CLAUSE));
        self.warnings.push(vocabulary::unknown(&what, word, names_after(&format!("{}.", self.id))));
    }
}
