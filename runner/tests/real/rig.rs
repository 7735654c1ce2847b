//! A folder with a configuration file, and the variants that it gives.

use std::fs;
use std::path::PathBuf;

use offuzz_grammar::Version;
use offuzz_runner::{Executable, OptLevel, Survey, SurveyError, Variant, survey};
use tempfile::TempDir;

pub(crate) const GCC_HOST: &str = "c = ['gcc-12', '-fopenmp', '-foffload=disable']";
pub(crate) const GFORTRAN_HOST: &str = "fortran = ['gfortran-12', '-fopenmp', '-foffload=disable']";
pub(crate) const CPU_FLAGS: &str =
    "'-fopenmp', '-fopenmp-targets=x86_64-pc-linux-gnu', '-Wl,-rpath,/usr/lib/llvm-22/lib'";

pub(crate) struct Rig(TempDir);

impl Rig {
    pub(crate) fn new() -> Self {
        Rig(TempDir::with_prefix("offuzz test é ").unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) -> PathBuf {
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    /// A `c` key whose compiler is a shell script.
    pub(crate) fn wrapper(&self, script: &str, flags: &str) -> String {
        format!("c = ['sh', '{}', {flags}]", self.write("wrapper", script).display())
    }

    pub(crate) async fn read(&self, config: &str, only: &[String]) -> Result<Survey, SurveyError> {
        survey(Some(&self.write("offuzz.toml", config)), only, &[], &[], 2).await
    }

    pub(crate) async fn survey(&self, keys: &str) -> Survey {
        self.read(&format!("[[toolchain]]\nname = 'tested'\n{keys}"), &[]).await.unwrap()
    }

    pub(crate) async fn variant(&self, keys: &str) -> Variant {
        let mut survey = self.survey(keys).await;
        survey.variants.pop().unwrap_or_else(|| panic!("{:#?}", survey.unusable))
    }
}

pub(crate) async fn build(variant: &Variant, source: &str) -> Executable {
    variant.build(source, OptLevel::O0, Version::V4_5).await.result.unwrap()
}

pub(crate) fn c_main(body: &str) -> String {
    let headers = ["omp", "signal", "stdio", "stdlib", "string", "sys/resource", "unistd"];
    let includes = headers.map(|name| format!("#include <{name}.h>\n")).concat();
    format!("{includes}int main(int argc, char **argv) {{\n{body}\nreturn 0;\n}}\n")
}
