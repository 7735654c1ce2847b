//! The command that builds a program, with each family's spelling of the build options.

use std::path::Path;

use offuzz_grammar::listing::{self, BUILD_SCRIPT};
use offuzz_grammar::{BuildOption, Flags, Language, Model};
use offuzz_oracle::Family;

use super::Variant;
use crate::scratch::PROGRAM;
use crate::{Device, OptLevel};

impl Variant {
    pub(crate) fn spelling(&self, option: BuildOption) -> Option<&'static str> {
        let has_device = !matches!(self.device, None | Some(Device::Host));
        Some(match (option, self.family) {
            (BuildOption::Debug, _) => "-g",
            (BuildOption::Pic, _) => "-fPIC",
            (BuildOption::Size, Family::Gcc | Family::Llvm | Family::Intel) => "-Os",
            (BuildOption::Lto, Family::Gcc | Family::Llvm) => "-flto",
            (BuildOption::NoInline, Family::Gcc | Family::Llvm | Family::Intel) => "-fno-inline",
            (BuildOption::UnrollLoops, Family::Gcc | Family::Llvm | Family::Intel) => "-funroll-loops",
            (BuildOption::DeviceLto, Family::Llvm) if has_device => "-foffload-lto",
            (BuildOption::DeviceChecks, Family::Llvm) if has_device => "-fopenmp-target-debug",
            (BuildOption::DeviceO3, Family::Gcc) if has_device => "-foffload-options=-O3",
            (BuildOption::SimdClones, Family::Gcc) if self.model() == Model::OpenMp => {
                "-fopenmp-target-simd-clone=any"
            }
            (BuildOption::Cxx20, _) if self.language == Language::Cxx => "-std=c++20",
            _ => return None,
        })
    }

    /// The compiler with all its flags. It goes without an option that it is known not to take.
    fn compiler_words(&self, level: OptLevel, flags: &Flags) -> Vec<String> {
        let is_usable = |option: &BuildOption| self.smoke_tests.option(*option).get() != Some(&false);
        let options = Vec::from_iter(
            flags.options.iter().copied().filter(is_usable).filter_map(|it| self.spelling(it)),
        );
        let mut words = self.command.clone();
        words.extend(self.versions.get(&flags.version).cloned().flatten());
        words.extend((!options.contains(&"-Os")).then(|| level.to_string()));
        words.extend(options.into_iter().map(String::from));
        words
    }

    pub(crate) fn build_command(
        &self,
        source: &str,
        level: OptLevel,
        flags: &Flags,
        file: &str,
    ) -> Vec<String> {
        let mut words = self.compiler_words(level, flags);
        if listing::split(source).is_some() {
            // The shell would split `$COMPILER` inside such a word, so there it names a function.
            if words.iter().any(|word| word.contains(char::is_whitespace)) {
                let call =
                    Vec::from_iter(words.iter().map(|word| shell_escape::escape(word.into()))).join(" ");
                let script =
                    format!("compiler() {{ {call} \"$@\"; }}; COMPILER=compiler; . ./{BUILD_SCRIPT}");
                return vec!["sh".into(), "-c".into(), script];
            }
            return vec![
                "env".into(),
                format!("COMPILER={}", words.join(" ")),
                "sh".into(),
                BUILD_SCRIPT.into(),
            ];
        }
        words.extend(self.is_compile_only.then(|| "-c".into()));
        words.extend([file.into(), "-o".into(), PROGRAM.into()]);
        let folder = self.original.as_deref().and_then(Path::parent);
        words.extend(folder.map(|folder| format!("-I{}", folder.display())));
        let needs_mathematics = folder.is_some() || source.contains("#include <math.h>");
        words.extend((self.language == Language::C && needs_mathematics).then(|| "-lm".into()));
        words
    }
}
