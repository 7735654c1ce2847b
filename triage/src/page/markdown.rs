//! Puts outside text into Markdown so that it stays text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::account::Piece;
use crate::story::Reason;
use crate::vocabulary::model_of_section;

/// A code span on one line.
pub(super) fn code(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let ticks = "`".repeat(longest_ticks(&text) + 1);
    let pad = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

pub(crate) fn block(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_ticks(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// Running text on one line.
pub(crate) fn plain(text: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\\`*\[\]<>&#~$]|\b_+|_+\b").unwrap());
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let escape = |found: &Captures| found[0].chars().flat_map(|sign| ['\\', sign]).collect::<String>();
    MARKUP.replace_all(&text, escape).into_owned()
}

/// Likewise, but what stands between backquotes becomes code.
pub(crate) fn with_code(text: &str) -> String {
    if !text.matches('`').count().is_multiple_of(2) || text.contains("``") {
        return plain(text);
    }
    let part = |(place, part): (usize, &str)| {
        let space = |is_there: bool| if is_there { " " } else { "" };
        match place % 2 {
            0 if part.trim().is_empty() => space(!part.is_empty()).into(),
            0 => format!("{}{}{}", space(part.starts_with(' ')), plain(part), space(part.ends_with(' '))),
            _ => code(part),
        }
    };
    text.split('`').enumerate().map(part).collect()
}

pub(crate) fn rendered(piece: &Piece) -> String {
    let bullets =
        |items: Vec<String>| Vec::from_iter(items.iter().map(|item| format!("- {item}"))).join("\n");
    let reason = |Reason { text, section, link }: &Reason| match (section, link) {
        (Some(section), Some(link))
            if link.starts_with("https://") && !link.contains([' ', '(', ')', '\n']) =>
        {
            format!(
                "{} ([{} {}]({link})).",
                with_code(text),
                model_of_section(section).title(),
                plain(section)
            )
        }
        (Some(section), _) => {
            format!("{} ({} {}).", with_code(text), model_of_section(section).title(), plain(section))
        }
        (None, _) => format!("{}.", with_code(text)),
    };
    match piece {
        Piece::Text(text) => with_code(text),
        Piece::Labelled(label, text) => format!("**{label}:** {}", with_code(text)).trim_end().into(),
        Piece::Code(language, text) => block(language, text),
        Piece::Reasons(reasons) => bullets(reasons.iter().map(reason).collect()),
        Piece::List(items) => bullets(items.iter().map(|item| with_code(item)).collect()),
    }
}

pub(super) fn table<const N: usize>(heads: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    grid(heads.map(String::from).into(), rows.map(Vec::from))
}

pub(super) fn grid(heads: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        format!("| {} |", cells.iter().map(|cell| cell.replace('|', r"\|")).collect::<Vec<_>>().join(" | "))
    };
    let rule = vec!["---".into(); heads.len()];
    [heads, rule].into_iter().chain(rows).map(line).collect::<Vec<_>>().join("\n")
}

fn longest_ticks(text: &str) -> usize {
    text.split(|letter| letter != '`').map(str::len).max().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outside_text_cannot_end_its_quotation() {
        assert_eq!(code("no `x'\n# <b>"), "`` no `x' # <b> ``");
        assert_eq!(plain("<b>\n[x](y) __a_b *"), r"\<b\> \[x\](y) \_\_a_b \*");
        assert_eq!(with_code("`a[0]` <b> `*`."), r"`a[0]` \<b\> `*`.");
        assert_eq!(with_code("no `x' <b>"), r"no \`x' \<b\>");
        assert_eq!(block("text", "```\n# <b>\n"), "````text\n```\n# <b>\n````");
        assert_eq!(table(["A"], [[code("x | y")]].into_iter()), "| A |\n| --- |\n| `x \\| y` |");
    }
}
