//! What each atom is, in a line. `descriptions.txt` has all that cannot be put together from others.

use std::collections::HashMap;
use std::sync::LazyLock;

use offuzz_grammar::{Atom, DIRECTIVES, Language};

static WRITTEN: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    include_str!("descriptions.txt").lines().filter_map(|line| line.split_once(": ")).collect()
});

pub(crate) fn description(id: &str) -> Option<String> {
    if let Some(written) = WRITTEN.get(id) {
        return Some(written.to_string());
    }
    if let Some((first, second)) = id.strip_prefix("pair.").and_then(|pair| pair.split_once('+')) {
        return Some(format!("Both {first} and {second} in one program"));
    }
    if let Some(Atom::Directive(index, language)) = Atom::from_id(id) {
        let names =
            DIRECTIVES[index].iter().map(|leaf| format!("`{}`", leaf.name(language.unwrap_or(Language::C))));
        let names = Vec::from_iter(names);
        let (last, others) = names.split_last().filter(|(_, others)| !others.is_empty())?;
        return Some(format!("{} and {last} as one directive", others.join(", ")));
    }
    if let Some(operator) = id.strip_prefix("acc.clause.reduction.") {
        return description(&format!("omp.clause.reduction.{operator}"));
    }
    if let Some((clause, directive)) = id.strip_prefix("acc.clause.").and_then(|it| it.split_once(".on_")) {
        return Some(format!("`{clause}` on the `{directive}` directive"));
    }
    if let Some(clause) = id.strip_prefix("acc.clause.").and_then(|it| it.strip_suffix(".present_or")) {
        return Some(format!("`{clause}` under its older name, `present_or_{clause}`"));
    }
    match id.strip_prefix("omp.clause.")?.split_once('.')? {
        (clause, "directive_name") => {
            Some(format!("`{clause}` with the name of the directive that it is for"))
        }
        _ => None,
    }
}
