//! Marks the statements of a program by their indentation. C-Vise removes what stands between braces, so with the marks
//! it can remove a loop with its directive, in Fortran too, and leaves the rest as the user wrote it.

use std::ops::Range;

const DEEPEST: usize = 50;
const OPENING: &str = "\u{1}{";
const CLOSING: &str = "\u{1}}";
/// Stand for the program's own braces.
const HIDDEN: [(char, char); 2] = [('{', '\u{2}'), ('}', '\u{3}')];

pub(super) fn marked(text: &str) -> String {
    let lines = Vec::from_iter(text.lines());
    let (mut openings, mut closings) = (vec![0; lines.len()], vec![0; lines.len()]);
    for (first, last) in spans(&lines, 0..lines.len(), 0).into_iter().filter(|(first, last)| last > first) {
        openings[first] += 1;
        closings[last] += 1;
    }
    let line = |(index, line): (usize, &&str)| {
        let line = HIDDEN
            .iter()
            .fold(line.to_string(), |line, (brace, hidden)| line.replace(*brace, &hidden.to_string()));
        format!(
            "{}{line}\n{}",
            format!("{OPENING}\n").repeat(openings[index]),
            format!("{CLOSING}\n").repeat(closings[index])
        )
    };
    lines.iter().enumerate().map(line).collect()
}

/// The first and the last line of each statement among these lines, and of runs of statements: halves, quarters and so on.
fn spans(lines: &[&str], mut range: Range<usize>, depth: usize) -> Vec<(usize, usize)> {
    let (mut statements, mut all) = (Vec::new(), Vec::new());
    while let Some(first) = range.find(|&first| !is_closing(lines[first]) && !continues(lines, first)) {
        let is_command = words(lines[first]).starts_with('#') && !lines[first].contains("pragma");
        let last =
            end_of(lines, first).filter(|_| !is_command).unwrap_or(first).min(range.end.max(first + 1) - 1);
        all.extend(if depth < DEEPEST { spans(lines, first + 1..last + 1, depth + 1) } else { Vec::new() });
        statements.push((first, last));
        range.start = last + 1;
    }
    let lengths = std::iter::successors(Some(1), |length| Some(length * 2))
        .take_while(|&it| it < statements.len().max(2));
    let runs = lengths.flat_map(|length| statements.chunks(length));
    all.extend(runs.map(|run| (run[0].0, run[run.len() - 1].1)));
    all.sort();
    all.dedup();
    all
}

/// Also without empty lines.
pub(super) fn unmarked(text: &str) -> String {
    let lines = text.lines().filter(|line| !line.starts_with('\u{1}') && !line.trim().is_empty());
    let text: String = lines.flat_map(|line| [line, "\n"]).collect();
    HIDDEN.iter().fold(text, |text, (brace, hidden)| text.replace(*hidden, &brace.to_string()))
}

fn words(line: &str) -> String {
    line.trim_start().to_lowercase()
}

/// Their indentation says nothing.
fn is_directive(line: &str) -> bool {
    ["#", "!$", "c$omp", "*$omp", "c$acc", "*$acc"].iter().any(|start| words(line).starts_with(start))
}

fn is_closing(line: &str) -> bool {
    ["}", "end", "else", "contains", "case"].iter().any(|start| words(line).starts_with(start))
        || is_end_directive(line)
}

/// What follows the sentinel of a directive in free-form Fortran.
fn after_sentinel(line: &str) -> Option<String> {
    ["!$omp", "!$acc"].iter().find_map(|sentinel| words(line).strip_prefix(sentinel).map(String::from))
}

fn is_end_directive(line: &str) -> bool {
    after_sentinel(line).is_some_and(|rest| rest.starts_with(" end"))
}

fn continues(lines: &[&str], index: usize) -> bool {
    index > 0 && lines[index - 1].trim_end().ends_with(['\\', '&'])
}

/// The last line of the statement that begins here. A directive goes with the statement after it.
fn end_of(lines: &[&str], first: usize) -> Option<usize> {
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let is_code = |&index: &usize| !is_directive(lines[index]) && !continues(lines, index);
    let head = (first..lines.len()).find(is_code).filter(|&head| !is_closing(lines[head]))?;
    let mut last = head;
    for index in (head + 1..lines.len()).filter(is_code) {
        let (line, depth) = (lines[index], indentation(lines[head]));
        let is_part = indentation(line) > depth
            || indentation(line) == depth && (is_closing(line) || words(line) == "{");
        let has_ended = last > head
            && indentation(lines[last]) == depth
            && (words(lines[last]) == "}" || words(lines[last]).starts_with("end"));
        if !is_part || has_ended {
            break;
        }
        last = index;
    }
    let mut ends = lines[first..head].iter().filter(|line| after_sentinel(line).is_some()).count();
    while let Some(next) = lines.get(last + 1) {
        let is_end = ends > 0 && is_end_directive(next);
        if !is_end && !continues(lines, last + 1) {
            break;
        }
        (ends, last) = (ends - usize::from(is_end), last + 1);
    }
    Some(last)
}

#[test]
fn a_loop_is_marked_with_its_directive_and_by_itself() {
    let text = "x = 1\n!$omp target &\n!$omp loop\ndo i = 1, 2\n  a(i) = '{'\nend do\n!$omp end target loop\ny = 2\n";
    let expected = "<\nx = 1\n<\n!$omp target &\n!$omp loop\n<\ndo i = 1, 2\n  a(i) = '\u{2}'\nend do\n>\n!$omp end target loop\n>\n>\ny = 2\n";
    assert_eq!(marked(text).replace(OPENING, "<").replace(CLOSING, ">"), expected);
    assert_eq!(unmarked(&marked(text)), text);
}
