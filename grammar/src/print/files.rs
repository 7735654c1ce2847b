//! The files beside the main program's, and the script that builds them all.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::Text;
use crate::listing::{self, BUILD_SCRIPT};
use crate::{Case, Language, Linking};

pub(super) const HEADER: &str = "program.h";

/// One file. In a batch it serves all the cases that have such a one. They are in the order of compilation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Header,
    /// Fortran's module with the `requires` directive.
    Requirements,
    Other {
        is_for_procedures_only: bool,
        linking: Linking,
        is_submodule: bool,
    },
    Main,
}

pub(super) struct Files {
    pub language: Language,
    texts: BTreeMap<Part, Text>,
    main_is_archived: bool,
    calls_mathematics: bool,
}

/// For each file, how many lines it had at some moment.
pub(super) type Mark = BTreeMap<Part, usize>;

impl Part {
    /// The file with this number, or its submodule's.
    pub(super) fn of(case: &Case, number: usize, is_submodule: bool) -> Part {
        let files = &case.building.files;
        number.checked_sub(1).map_or(Part::Main, |index| Part::Other {
            is_for_procedures_only: number < files.len(),
            linking: files[index].linking,
            is_submodule,
        })
    }

    /// Keys of messages leave out the name of any file that begins with `program`.
    fn stem(self) -> String {
        match self {
            Part::Header | Part::Main => "program".into(),
            Part::Requirements => "program_requires".into(),
            Part::Other { is_for_procedures_only, linking, is_submodule } => {
                let linking = match linking {
                    Linking::BeforeMain => "_first",
                    Linking::Object => "",
                    Linking::Archive => "_static",
                    Linking::SharedLibrary => "_shared",
                };
                let role = if is_for_procedures_only { "work" } else { "base" };
                format!("program_{role}{linking}{}", if is_submodule { "_body" } else { "" })
            }
        }
    }

    fn linking(self) -> Linking {
        if let Part::Other { linking, .. } = self { linking } else { Linking::Object }
    }
}

impl Files {
    pub(super) fn new(language: Language, cases: &[&Case], main: Text) -> Files {
        Files {
            language,
            texts: BTreeMap::from([(Part::Main, main)]),
            main_is_archived: cases.iter().any(|case| case.building.main_is_archived),
            calls_mathematics: cases.iter().any(|case| case.calls_mathematics(language)),
        }
    }

    pub(super) fn main(&mut self) -> &mut Text {
        self.text(Part::Main)
    }

    pub(super) fn text(&mut self, part: Part) -> &mut Text {
        let (language, model) = (self.language, self.texts[&Part::Main].model);
        self.texts.entry(part).or_insert_with(|| {
            let mut text = Text::new(language, model);
            if language.is_like_c() && part != Part::Header {
                text.verbatim(&format!("#include \"{HEADER}\"\n\n"));
            }
            text
        })
    }

    /// All that has been written.
    pub(super) fn code(&self) -> String {
        self.texts.values().map(Text::as_str).collect()
    }

    pub(super) fn mark(&self) -> Mark {
        self.texts.iter().map(|(&part, text)| (part, text.lines())).collect()
    }

    pub(super) fn finish(self) -> String {
        self.finish_with_lines(&[]).0
    }

    /// Also gives, for each pair of marks, the lines of the listing that were written between them.
    pub(super) fn finish_with_lines(self, spans: &[[Mark; 2]]) -> (String, Vec<Vec<RangeInclusive<usize>>>) {
        let (names, script) = (Vec::from_iter(self.texts.keys().map(|&part| self.name(part))), self.script());
        let files = names.iter().zip(self.texts.values()).map(|(name, text)| (name.as_str(), text.as_str()));
        let source = match names.len() {
            1 => self.code(),
            _ => listing::join(files.chain([(BUILD_SCRIPT, script.as_str())])),
        };
        let files = listing::split(&source).unwrap_or_default();
        let start =
            |part: Part| files.iter().find(|it| it.name == self.name(part)).map_or(1, |it| *it.lines.start());
        let between = |[before, after]: &[Mark; 2]| {
            let lines = |(&part, end): (&Part, &usize)| {
                start(part) + before.get(&part).unwrap_or(&0)..=start(part) + end - 1
            };
            after.iter().map(lines).filter(|lines| !lines.is_empty()).collect()
        };
        let lines = spans.iter().map(between).collect();
        (source, lines)
    }

    fn name(&self, part: Part) -> String {
        if part == Part::Header {
            HEADER.into()
        } else {
            format!("{}.{}", part.stem(), self.language.extension())
        }
    }

    fn script(&self) -> String {
        let sources = Vec::from_iter(self.texts.keys().copied().filter(|&part| part != Part::Header));
        let mut lines = vec!["set -e".to_owned()];
        for &part in &sources {
            let pic = if part.linking() == Linking::SharedLibrary { " -fPIC" } else { "" };
            lines.push(format!("$COMPILER{pic} -c {}", self.name(part)));
        }
        let objects = |linking| {
            let linked =
                sources.iter().rev().filter(|&&part| part != Part::Main && part.linking() == linking);
            Vec::from_iter(linked.map(|part| part.stem() + ".o")).join(" ")
        };
        let libm = if self.calls_mathematics { " -lm" } else { "" };
        let mut inputs = vec![objects(Linking::BeforeMain)];
        if self.main_is_archived {
            lines.push("ar rcs libmain.a program.o".into());
        }
        inputs.extend([
            if self.main_is_archived { "libmain.a" } else { "program.o" }.into(),
            objects(Linking::Object),
        ]);
        if let members = objects(Linking::Archive)
            && !members.is_empty()
        {
            lines.push(format!("ar rcs libstatic.a {members}"));
            inputs.push("libstatic.a".into());
        }
        if let members = objects(Linking::SharedLibrary)
            && !members.is_empty()
        {
            lines.push(format!("$COMPILER -fPIC -shared {members}{libm} -o libshared.so"));
            inputs.push("-L. -lshared -Wl,-rpath,'$ORIGIN'".into());
        }
        inputs.retain(|input| !input.is_empty());
        lines.push(format!("$COMPILER {}{libm} -o program", inputs.join(" ")));
        lines.join("\n")
    }
}
