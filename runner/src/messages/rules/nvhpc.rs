//! NVHPC's compilers and runtimes. nvc's front end prints `error:` as the others do.
//!
//! The letter in `NVFORTRAN-S-0155` is the severity: informative, warning, severe or fatal.

use super::{Detail::*, Meaning::*, Row, Source::*};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    (Compiler, Noise, Nothing, r"^nv[\w+]+-(?:Info|Warning)-|^Arguments to "),
    (Compiler, Warning, Nothing, r"^(NV[A-Z+]+-[IW]-\d+)-(.*)"),
    (Compiler, Warning, Nothing, r#"^"[^"]*", line \d+: (?:warning|remark)[^:]*:? *(.*)"#),
    (Compiler, Note, Nothing, r#"^"[^"]*", line \d+: note[^:]*:? *(.*)"#),

    // The driver's own errors concern its switches and the installation.
    (Compiler, Environment, Nothing, r"^nv[\w+]+-Error-(.*)"),
    (Compiler, Environment, Nothing, r"(\w+ TERMINATED by signal (?:1|2|9|15|24|25))\b"),
    (Compiler, Environment, Nothing, r"^(NV[A-Z+]+-F-\d+)-(File write error|Unable to open (?:(?:temporary|assembly|source input) file|MODULE file (?:omp_lib|openacc)))"),
    (Compiler, Environment, Nothing, r#"catastrophic error: (cannot open source file .*)"#),
    (Program, Environment, Nothing, r"(This file was compiled):|(Rebuild .* to use NVIDIA)|ALLOCATE: .*(not enough memory)"),

    (Compiler, InternalError, Nothing, r"^(NV[A-Z+]+-[SF]-\d+)-(Internal compiler error\..*?)(?: +-?\d+)?(?: +\([^()]*\))? *$"),
    (Compiler, InternalError, Nothing, r#"^"[^"]*", line \d+: (internal error: .*)"#),
    // LLVM's tools refuse the code that the compiler made.
    (Compiler, InternalError, Nothing, r"\b(llc|opt): \S+\.ll:\d+:\d+: error: (.*)"),
    (Compiler, InternalError, Nothing, r"^(nvnvvmd): error: (?:\S+ \(\d+, \d+\): )?(.*? defined with type|.*)"),
    (Compiler, InternalError, FirstComplaint, r"^(NV[A-Z+]+-[SF]-\d+)-.*(Device compiler exited with error)"),
    (Compiler, Backtrace, Nothing, r"^nv[\w+]+-Fatal-.*?(\w+ TERMINATED by signal \d+)"),

    (Compiler, Unimplemented, Nothing, concat!(r"^(NV[A-Z+]+-[SF]-\d+)-(.*", limit!(), ".*)")),
    (Compiler, Untranslated, Nothing, r"^(NV[A-Z+]+-[SF]-\d+)-(Compiler failed to translate .*)"),
    // nvfortran skips `declare reduction` with a warning, and then refuses its use.
    (Compiler, Unimplemented, Nothing, r"^(NVFORTRAN-S-\d+)-(The reduction intrinsic must be .*), not \w+"),
    (Compiler, Rejection, Nothing, r"^(NV[A-Z+]+-[SF]-\d+)-(.*)"),
    // One wording for every clause that nvc does not know.
    (Compiler, Rejection, MarkedWord, r#"^"[^"]*", line \d+: error: (invalid text in pragma)"#),
    (Compiler, Summary, Nothing, r"^NV[A-Z+]+/.*: (compilation (?:aborted|completed with severe errors))"),

    // A kernel's fault surfaces in whichever call comes next.
    (Program, RuntimeError, Nothing, r"call to cu\w+ returned error \d+[^:]*: (.*)"),
    (Program, RuntimeError, Nothing, r"^(?:Accelerator Fatal Error|FATAL ERROR): (.*?)(?:: name=.*)?$"),
    (Program, Summary, Nothing, r"(Could not run target region)"),
];
