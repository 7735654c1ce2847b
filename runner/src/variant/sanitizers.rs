//! A variant's compiler as a checker of programs: for the host, with sanitizers, and strict about what is undefined.

use offuzz_grammar::{Language, Model};
use offuzz_oracle::{Family, Memory, Placement};

use super::Variant;
use crate::device::Device;

const SANITIZERS: &str = "-g -fsanitize=address,undefined -fno-sanitize-recover=all";
const IN_C_AND_CXX: &str =
    "-ftrivial-auto-var-init=pattern -Werror=uninitialized -Werror=return-type -Werror=format";
const IN_C: &str = "-Werror=implicit -Werror=int-conversion -Werror=incompatible-pointer-types";
const IN_GFORTRAN: &str =
    "-fcheck=bounds,do,pointer -finit-integer=-77777 -finit-real=snan -finit-derived -ffree-line-length-none";
/// Fresh memory is filled, so that a read of it changes the result. OpenMP's runtimes leak.
const ASAN_OPTIONS: &str = "detect_leaks=0:max_malloc_fill_size=1073741824";

impl Variant {
    /// `None` if its compiler has no sanitizers.
    pub fn sanitized(&self) -> Option<Variant> {
        let flags: &[&str] = match (self.family, self.language) {
            (Family::Gcc, Language::C) => &["-foffload=disable", IN_C_AND_CXX, IN_C],
            (Family::Gcc, Language::Cxx) => &["-foffload=disable", IN_C_AND_CXX],
            (Family::Gcc, Language::Fortran) => &["-foffload=disable", IN_GFORTRAN],
            (Family::Llvm, Language::C) => &[IN_C_AND_CXX, IN_C],
            (Family::Llvm, Language::Cxx) => &[IN_C_AND_CXX],
            _ => return None,
        };
        let is_kept =
            |flag: &&String| flag.starts_with("-Wl,") || flag.starts_with("-std=") || flag.starts_with("-l");
        let model = match self.model() {
            Model::OpenMp => "-fopenmp",
            Model::OpenAcc => "-fopenacc",
        };
        let added = [model, SANITIZERS]
            .into_iter()
            .chain(flags.iter().copied())
            .flat_map(|flags| flags.split(' '))
            .map(String::from);
        let mut sanitized = Variant {
            toolchain: format!("{} with sanitizers", self.toolchain),
            command: self.command[..1]
                .iter()
                .chain(self.command[1..].iter().filter(is_kept))
                .cloned()
                .chain(added)
                .collect(),
            device: Some(Device::Host),
            arch: None,
            gpu: None,
            placement: Placement::Host,
            claims_host_in: Default::default(),
            memory: Memory::Unified,
            ..self.clone()
        };
        sanitized.environment.insert("ASAN_OPTIONS".into(), ASAN_OPTIONS.into());
        Some(sanitized)
    }
}
