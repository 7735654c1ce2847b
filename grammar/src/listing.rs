//! A program of several files as one text, in which a line such as `//--- build.sh` begins each file.
//!
//! Pages and tickets show that text, and LLVM's `split-file` takes it apart. On a disk it is a folder.

use std::ops::RangeInclusive;

use crate::Language;

/// It runs in the program's folder, calls `$COMPILER` for each step, and leaves `./program`.
pub const BUILD_SCRIPT: &str = "build.sh";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile<'a> {
    /// Relative, and inside the program's folder.
    pub name: &'a str,
    pub text: String,
    /// Its lines in the listing, counted from 1.
    pub lines: RangeInclusive<usize>,
}

/// Takes names and texts in any order. The main program comes first, so that its header opens the listing.
pub fn join<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|&(name, text)| (name == BUILD_SCRIPT, !has_main_program(text), name));
    let mark = if files.first().is_some_and(|(name, _)| name.ends_with(".f90")) { "!" } else { "//" };
    let lines = |text: &'a str| text.lines().flat_map(|line| [line, "\n"]).collect::<String>();
    files.into_iter().map(|(name, text)| format!("{mark}--- {name}\n{}", lines(text))).collect()
}

pub fn has_main_program(text: &str) -> bool {
    text.lines().any(|line| {
        let mut words =
            line.split(|sign: char| sign.is_whitespace() || sign == '(').filter(|word| !word.is_empty());
        match (words.next(), words.next()) {
            (Some("int" | "void"), Some("main")) | (Some("main"), _) => line.contains('('),
            (Some(first), Some(name)) => first.eq_ignore_ascii_case("program") && name != "=",
            _ => false,
        }
    })
}

/// `None` if the text is one file.
pub fn split(text: &str) -> Option<Vec<SourceFile<'_>>> {
    let mut files: Vec<SourceFile> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let name = line.strip_prefix("//--- ").or_else(|| line.strip_prefix("!--- "));
        match name.filter(|name| is_file_name(name)) {
            Some(name) => files.push(SourceFile { name, text: String::new(), lines: number + 1..=number }),
            None => {
                let file = files.last_mut()?;
                file.text.extend([line, "\n"]);
                file.lines = *file.lines.start()..=number;
            }
        }
    }
    files.iter().any(|file| file.name == BUILD_SCRIPT).then_some(files)
}

/// Whether it is a plain name that stays inside the folder.
pub fn is_file_name(name: &str) -> bool {
    let is_plain = |sign: char| sign.is_alphanumeric() || "_-+.".contains(sign);
    name.split('/').all(|part| {
        part.starts_with(|sign: char| sign.is_alphanumeric() || sign == '_') && part.chars().all(is_plain)
    })
}

/// The name of a program on a disk: `STEM.EXTENSION`, or the folder `STEM`.
pub fn name_on_disk(stem: &str, language: Language, source: &str) -> String {
    if split(source).is_some() { stem.into() } else { format!("{stem}.{}", language.extension()) }
}

/// The paths and texts of the program that has this [name](name_on_disk).
pub fn files_on_disk(name: &str, source: &str) -> Vec<(String, String)> {
    let inside = |file: SourceFile| (format!("{name}/{}", file.name), file.text);
    split(source)
        .map_or_else(|| vec![(name.into(), source.into())], |files| files.into_iter().map(inside).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_gives_its_files_back() {
        let files = [("z.c", "int x;\n\nint main() {}\n"), ("src/empty.h", ""), (BUILD_SCRIPT, "set -e\n")];
        let listing = join(files.into_iter().rev());
        let parts = split(&listing).unwrap();
        assert_eq!(Vec::from_iter(parts.iter().map(|file| (file.name, file.text.as_str()))), files);
        assert_eq!((parts[0].lines.clone(), parts[2].lines.clone()), (2..=4, 7..=7));
    }

    #[test]
    fn a_comment_with_dashes_makes_no_listing() {
        assert_eq!(split("//--- main.c\nint x;\n"), None);
        assert_eq!(split("int x;\n//--- build.sh\n"), None);
    }

    #[test]
    fn no_file_leaves_the_folder() {
        for name in ["../x.c", "/etc/x", "a/../../x", "", "a//b", "-o", "a b"] {
            let listing = format!("//--- build.sh\n//--- {name}\n");
            assert_eq!(split(&listing).unwrap().len(), 1, "{name}");
        }
    }
}
