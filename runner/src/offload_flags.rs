//! Which of a compiler's flags offload needs.

use std::sync::LazyLock;

use offuzz_grammar::Model;
use regex::Regex;

/// Flags that choose the device, its memory mode or exact arithmetic, or that find libraries.
static OFFLOAD_FLAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?x)^(?:
          -(?:f|fi|q)openmp(?:=.*|-targets=.*|-version=.*|-force-usm)? | -h\ ?omp | -mp(?:=.*)? | -gpu=.*
        | -fopenacc | -acc(?:=.*)? | -h\ ?acc
        | -foffload=.* | -foffload-options=(?:[\w-]+=)?-(?:l|march=|misa=|mxnack=)\S* | --?offload-(?:arch|targets)=.*
        | -Xopenmp-target.* | -march=(?:gfx|sm_).* | -Xoffload-linker.* | -nogpulib | -fp-model[=\ ]precise
        | -[lLB].* | -Wl,(?:-rpath.*|--no-as-needed) | --(?:sysroot|gcc-|[\w-]+-path).*
        )$",
    )
    .unwrap()
});
/// Those of them that GCC, LLVM and Intel's compilers need only for a device.
static DEVICE_FLAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:-(?:f|fi|q)openmp-targets=|-foffload|--?offload-|-Xopenmp-target|-Xoffload-|-march=(?:gfx|sm_)|-nogpulib)").unwrap()
});

static OPENMP_FLAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:-(?:f|fi|q)openmp(?:[=-].*)?|-Xopenmp-target.*|-h ?omp|-mp(?:=.*)?)$").unwrap()
});
static OPENACC_FLAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:-fopenacc|-acc(?:=.*)?|-h ?acc)$").unwrap());

/// The compiler, then each flag with its arguments.
pub(crate) fn flags_of(command: &[String]) -> impl Iterator<Item = &[String]> {
    let passes_on = |word: &str| word == "-mllvm" || word == "-mmlir" || word.starts_with("-X");
    command.chunk_by(move |word, next| passes_on(word) || !next.starts_with('-'))
}

/// The model that a flag switches on, or that it is only for.
pub(crate) fn model_of(flag: &[String]) -> Option<Model> {
    let flag = flag.join(" ");
    (OPENMP_FLAG.is_match(&flag).then_some(Model::OpenMp))
        .or(OPENACC_FLAG.is_match(&flag).then_some(Model::OpenAcc))
}

pub(crate) fn is_for_offload(flag: &str) -> bool {
    OFFLOAD_FLAG.is_match(flag)
}

pub(crate) fn is_for_device(flag: &str) -> bool {
    DEVICE_FLAG.is_match(flag)
}
