//! Seed files: ids, each perhaps with a weight.

use std::path::Path;

use offuzz_generator::matching_ids;

use crate::remark::{Mistakes, Remark, shortened, summarised};
use crate::vocabulary::{self, Id};

const MOST_COMBINATIONS: usize = 20_000;
const MOST_WEIGHT: f64 = 1e6;
/// Each costs a comparison with every id.
const MOST_MISTAKES: usize = 20;
const FAMILIES: &[&str] = &["omp.", "acc.", "base.", "form.", "pair."];

/// Atoms that one case is to hold together.
pub(crate) struct Entry {
    pub atoms: Vec<Id>,
    pub weight: f64,
}

/// Whether a text that nobody named as a list looks like one.
pub(crate) fn is_one(text: &str) -> bool {
    // Prose has bullets, and names files such as `omp.h`.
    let begins_one = |words: Vec<String>| match &words[..] {
        [all] | [all, _] if all == "*" => words.get(1).is_none_or(|weight| number(weight).is_some()),
        _ => words.iter().take(2).any(|word| is_like_an_id(word)),
    };
    text.lines().map(words).find(|words| !words.is_empty()).is_some_and(begins_one)
}

pub(crate) fn is_like_an_id(word: &str) -> bool {
    FAMILIES.iter().filter_map(|family| word.strip_prefix(family)).any(|rest| rest.contains(['.', '*']))
}

pub(crate) fn read(path: &Path, text: &str) -> Result<Vec<Entry>, Mistakes> {
    let (mut entries, mut mistakes) = (Vec::new(), Vec::new());
    for (line, number) in text.lines().zip(1..) {
        let read = weighted(&words(line)).and_then(|patterns| {
            for (pattern, weight) in patterns {
                entries.extend(combinations(pattern)?.into_iter().map(|atoms| Entry { atoms, weight }));
                if entries.len() > MOST_COMBINATIONS {
                    return Err(too_many());
                }
            }
            Ok(())
        });
        mistakes.extend(read.err().map(|text| Remark::on_line(path, number, text)));
        if mistakes.len() == MOST_MISTAKES || entries.len() > MOST_COMBINATIONS {
            break;
        }
    }
    entries.retain(|entry| entry.weight > 0.0);
    if mistakes.is_empty() { Ok(entries) } else { Err(Mistakes(summarised(&mistakes))) }
}

/// The ids and numbers of a line, without its comment and whatever stands between them.
pub(crate) fn words(line: &str) -> Vec<String> {
    let line = line.split(['#', '!']).next().unwrap_or_default().split("//").next().unwrap_or_default();
    let is_gap = |letter: char| letter.is_whitespace() || ",;:=\"'`\u{201c}\u{201d}\u{feff}".contains(letter);
    let mut words: Vec<String> = Vec::new();
    for word in line.split(is_gap).filter(|word| !matches!(*word, "" | "-")).map(str::to_lowercase) {
        match words.last_mut() {
            Some(last) if last.ends_with('+') || word.starts_with('+') && number(&word).is_none() => {
                *last += &word
            }
            _ => words.push(word),
        }
    }
    // What `generate` writes above a program is a list too.
    let is_key = words.first().is_some_and(|first| first == "atoms");
    words.split_off(is_key.into())
}

fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|_| word.contains(|letter: char| letter.is_ascii_digit()))
}

/// A weight follows its id, unless the line begins with one.
fn weighted(words: &[String]) -> Result<Vec<(&str, f64)>, String> {
    let mut words: Vec<_> = words.iter().map(|word| (&word[..], number(word))).collect();
    if words.first().is_some_and(|(_, weight)| weight.is_some()) {
        words.reverse();
    }
    let (mut patterns, mut is_open) = (Vec::new(), false);
    for (word, weight) in words {
        match (weight, patterns.last_mut()) {
            (None, _) if word.starts_with(|first: char| first.is_ascii_digit()) => {
                return Err(format!("`{}` is no weight; write a number such as 3 or 0.5", shortened(word)));
            }
            (None, _) => patterns.push((word, 1.0)),
            (Some(weight), _) if !(0.0..=MOST_WEIGHT).contains(&weight) => {
                return Err(format!(
                    "the weight {} is out of range; give one from 0 to {MOST_WEIGHT}",
                    shortened(word)
                ));
            }
            (Some(weight), Some(last)) if is_open => last.1 = weight,
            (Some(_), _) => {
                let word = shortened(word);
                return Err(format!(
                    "the weight {word} belongs to no atom; write `ID WEIGHT`, and a half as 0.5"
                ));
            }
        }
        is_open = weight.is_none();
    }
    Ok(patterns)
}

/// Every combination of atoms that the pattern stands for, generated or not.
pub(crate) fn combinations(pattern: &str) -> Result<Vec<Vec<Id>>, String> {
    let choices = |pattern: &str| -> Result<Vec<Vec<Id>>, String> {
        let ids = match vocabulary::known(pattern) {
            Some(id) => vec![id],
            None if pattern.is_empty() => return Err("a `+` lacks an atom; write `pair.A+B`".into()),
            None => matching_ids(shortened(pattern)).map_err(|error| error.to_string())?,
        };
        Ok(ids.into_iter().map(|id| id.trim_start_matches("pair.").split('+').collect()).collect())
    };
    if !pattern.contains('+') {
        return choices(pattern);
    }
    let mut all = vec![Vec::new()];
    for part in pattern.trim_start_matches("pair.").split('+') {
        let choices = choices(part)?;
        if all.len() * choices.len() > MOST_COMBINATIONS {
            return Err(too_many());
        }
        let joined = |first: &Vec<Id>, more: &Vec<Id>| -> Vec<Id> {
            first.iter().chain(more.iter().filter(|id| !first.contains(id))).copied().collect()
        };
        all = all.iter().flat_map(|first| choices.iter().map(|more| joined(first, more))).collect();
    }
    Ok(all)
}

fn too_many() -> String {
    format!("the file asks for more than {MOST_COMBINATIONS} combinations; use narrower wildcards")
}
