//! What is wrong with an input, and where.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

const MOST_SHOWN: usize = 200;
/// Of the input's own text in a message.
const MOST_QUOTED: usize = 100;

/// Why the seeds cannot be used: a line for each mistake, with its place and its remedy.
#[derive(Debug)]
pub struct Mistakes(pub(crate) Vec<String>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Remark {
    path: PathBuf,
    line: Option<usize>,
    text: String,
}

impl Remark {
    pub(crate) fn on_file(path: &Path, text: impl ToString) -> Remark {
        Remark { path: path.into(), line: None, text: text.to_string() }
    }

    pub(crate) fn on_line(path: &Path, line: usize, text: impl ToString) -> Remark {
        Remark { line: Some(line), ..Remark::on_file(path, text) }
    }
}

/// Each text once, at its first place.
pub(crate) fn summarised<'a>(remarks: impl IntoIterator<Item = &'a Remark>) -> Vec<String> {
    let (mut firsts, mut counts) = (Vec::new(), HashMap::<&str, usize>::new());
    for remark in remarks {
        let count = counts.entry(&remark.text).or_default();
        firsts.extend((*count == 0).then_some(remark));
        *count += 1;
    }
    let line = |remark: &&Remark| match counts[&remark.text[..]] {
        1 => remark.to_string(),
        count => format!("{remark} (in {count} places)"),
    };
    let more = (firsts.len() > MOST_SHOWN).then(|| format!("and {} more", firsts.len() - MOST_SHOWN));
    firsts.iter().take(MOST_SHOWN).map(line).chain(more).collect()
}

/// Short enough to show, and to compare with every known name.
pub(crate) fn shortened(text: &str) -> &str {
    text.char_indices().nth(MOST_QUOTED).map_or(text, |(end, _)| &text[..end])
}

pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let text = format!("{}{line}: {}", self.path.display(), self.text);
        f.write_str(&printable(&text))
    }
}

impl From<Remark> for Mistakes {
    fn from(remark: Remark) -> Mistakes {
        Mistakes(vec![remark.to_string()])
    }
}

impl fmt::Display for Mistakes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.join("\n"))
    }
}

impl std::error::Error for Mistakes {}
