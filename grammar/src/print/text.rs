//! Indented source text, with long lines continued as the language asks.

use crate::{Language, Model};

/// Well inside Fortran's limit of 132 columns.
const WIDTH: usize = 100;

pub(super) struct Text {
    language: Language,
    pub(super) model: Model,
    text: String,
    indent: usize,
    lines: usize,
    /// In a self-checking program: the lines that stand for each `Observe` yet to be written.
    pub(super) checks: Option<std::vec::IntoIter<Vec<String>>>,
}

impl Text {
    pub(super) fn new(language: Language, model: Model) -> Text {
        Text { language, model, text: String::new(), indent: 0, lines: 0, checks: None }
    }

    /// It begins with a `key: value` comment line for each pair.
    pub(super) fn with_header(language: Language, model: Model, header: &[(&str, String)]) -> Text {
        let mut text = Text::new(language, model);
        let mark = if language.is_like_c() { "// " } else { "! " };
        for (key, value) in header {
            text.put(&[mark, key, ": ", value]);
        }
        text
    }

    pub(super) fn finish(self) -> String {
        self.text
    }

    pub(super) fn as_str(&self) -> &str {
        &self.text
    }

    /// How many lines have been written.
    pub(super) fn lines(&self) -> usize {
        self.lines
    }

    /// Writes whole lines as they are.
    pub(super) fn verbatim(&mut self, lines: &str) {
        for line in lines.lines() {
            self.put(&[line]);
        }
    }

    pub(super) fn blank(&mut self) {
        self.put(&[]);
    }

    pub(super) fn line(&mut self, line: &str) {
        self.wrapped("", line, if self.language.is_like_c() { "" } else { " &" }, "    ");
    }

    pub(super) fn directive(&mut self, directive: &str) {
        let sentinel = self.model.sentinel();
        match self.language {
            Language::C | Language::Cxx => {
                self.wrapped(&format!("#pragma {sentinel} "), directive, " \\", "    ")
            }
            Language::Fortran => {
                self.wrapped(&format!("!${sentinel} "), directive, " &", &format!("!${sentinel}& "))
            }
        }
    }

    pub(super) fn indented(&mut self, write: impl FnOnce(&mut Text)) {
        self.indent += 2;
        write(self);
        self.indent -= 2;
    }

    /// A block of C or C++, with what stands before its first brace and after its last.
    pub(super) fn braced(&mut self, head: &str, tail: &str, write: impl FnOnce(&mut Text)) {
        self.line(format!("{head} {{").trim_start());
        self.indented(write);
        self.line(&format!("}}{tail}"));
    }

    fn wrapped<'a>(&mut self, mut start: &'a str, mut rest: &str, end: &str, restart: &'a str) {
        loop {
            let room = WIDTH.saturating_sub(self.indent + start.len()).max(WIDTH / 2);
            let after_bracket = |head: &str| head.rfind(") ").map(|at| at + 1).filter(|&at| at > room / 2);
            let cut = rest.get(..room).and_then(|head| after_bracket(head).or(head.rfind(' ')));
            let Some(cut) = cut else { return self.put(&[start, rest]) };
            self.put(&[start, &rest[..cut], end]);
            (start, rest) = (restart, &rest[cut + 1..]);
        }
    }

    fn put(&mut self, pieces: &[&str]) {
        if pieces.iter().any(|piece| !piece.is_empty()) {
            self.text.extend(std::iter::repeat_n(' ', self.indent));
        }
        self.text.extend(pieces.iter().copied());
        self.text.push('\n');
        self.lines += 1;
    }
}
