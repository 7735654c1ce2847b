//! GCC, LLVM and ifx, with the linkers and assemblers that every vendor uses.

use super::{Detail::*, Meaning::*, Row, Source::*};

pub(super) const TOO_MANY_ARGUMENTS: &str = r"(Too many arguments in kmp_invoke_microtask).*";

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    // Quoted source, warnings and advice.
    (Compiler, Noise, Nothing, r"^\s*\d* \||^\s*(?i:!\$omp|!\$acc|#\s*pragma)|^\d+\.\s+Program arguments:"),
    (Compiler, Warning, Nothing, r"(?i)^(?:\S+:? )??(?:warning|remark|portability|info)\b(?: #\d+)?[ :]*(.*)"),
    (Compiler, Note, Nothing, r"(?i)^(?:\S+:? )??note\b[ :]*(.*)"),
    (Compiler, Noise, Nothing, r"^during \w+ pass:|^\S+: (?:In|At) |^In (?:function|file)|^\s+inlined from"),
    (Compiler, NonFatalError, Nothing, r"^error: loc\(.*\): ((?:stride cannot be specified on an|zero sized) array section)"),
    // The loader says this in every process, and starts it all the same.
    (Either, Noise, Nothing, r"^ERROR: ld\.so: object .* cannot be preloaded"),
    (Program, Noise, Nothing, r"omptarget error: (?:Consult|Source location|Run with)"),

    // Crashes of GCC, LLVM and ifx.
    (Compiler, GaveUp, Nothing, r"error: .*(not yet implemented: .*)"),
    (Compiler, InternalError, FirstComplaint, r"(internal compiler error: .?verify_\w+.? failed)"),
    (Compiler, Backtrace, CrashSite, r"(internal compiler error: (?:Segmentation fault|Aborted|Bus error|Illegal instruction|Floating point exception))"),
    (Compiler, InternalError, Nothing, r"(internal compiler error: .*)"),
    (Compiler, InternalError, CrashSite, r"\*\*(Internal compiler error: [^*]*)"),
    (Compiler, InternalError, FirstComplaint, r"(failed to create the LLVM module|Broken (?:module|function) found|verification of lowering to FIR failed)"),
    (Compiler, InternalError, FirstComplaint, r"error: (Lowering to LLVM IR failed)"),
    (Compiler, InternalError, FirstComplaint, r"(LLVM ERROR: aborting)"),
    (Compiler, InternalError, Nothing, r"error: (invalid LLVM IR input: .*|Invalid (?:record|instruction with no BB)\b)"),
    (Compiler, InternalError, Nothing, r"(Assertion .* failed|UNREACHABLE executed.*|fatal internal error: .*)"),
    (Compiler, InternalError, Nothing, r"((?:error in backend|LLVM ERROR): .*)"),
    // A back end or an assembler refuses the code that the compiler made.
    (Compiler, InternalError, Nothing, r"error: .*\bin function .*: (invalid addrspacecast)"),
    (Compiler, InternalError, Nothing, r"\.mkoffload\.\S*s:\d+:\d+: error: (.*)"),
    (Compiler, Backtrace, CrashSite, r"^(Stack dump):"),
    (Compiler, Backtrace, CrashSite, r"(unable to execute command: .*|command failed due to signal|terminated with signal .*|died due to signal.*)"),
    (Compiler, Backtrace, CrashSite, r"error #1010[56]: .*(terminated by .*|core dumped)"),

    // Drivers repeat that a tool failed; its own line says why.
    (Compiler, Summary, Nothing, r"(\S+ returned \d+ exit status|lto-wrapper failed|\S+ command failed with exit code \d+)"),
    (Compiler, Summary, Nothing, r"error: ('\S+' failed|Semantic errors|Could not scan|too many errors)|(Ptx assembly aborted)"),

    // LLVM's back ends lack a feature, or arithmetic on a type. Any other missing call is of the compiler's making.
    (Compiler, Unimplemented, Nothing, concat!(r"error: .*\bin function .*\): (.*", limit!(), ".*)")),
    (Compiler, Unimplemented, Nothing, r"error: (no libcall available for (?:f(?:add|sub|mul|div|ma|neg)|[su]int_to_fp|fp_\w+))\b"),

    // The device's library lacks an entry point of the model's runtime. GNU ld, the host's linker, has other words.
    (Compiler, Unimplemented, Nothing, concat!(
        r"((?:undefined symbol: |unresolved symbol |Undefined reference to ')(?:__kmpc_|GOMP_|GOACC_|acc_|omp_",
        // Compilers give other names with `omp_` to a program's own parts, such as `omp_outlined`.
        r"(?:(?:get|set|unset|is|in|init|destroy|test|target|aligned|fulfill|pause|display|capture)_|(?:c|re)?alloc|free))\S*)",
    )),

    // Linkers and assemblers.
    (Compiler, FailedLink, Nothing, r"((?:undefined symbol:|unresolved symbol) .*|(?i:undefined reference to) \S+)"),
    (Compiler, FailedLink, Nothing, r"((?i:multiple definition of) \S+|relocation truncated to fit: \w+)"),
    (Compiler, FailedLink, Nothing, r"^(?:nvlink (?:error|fatal)\s*|\S*\b(?:ld[.\w]*|lld): error): (.*)"),
    (Compiler, Rejection, Nothing, r"^ptxas.*?\b(?:error|fatal)\s*: (.*)"),

    // Front ends. What flang's parser expects depends on all that stands around the directive.
    (Compiler, Rejection, Nothing, r"error: (Could not parse)"),
    (Compiler, Unimplemented, Nothing, r"(?:^|: )(sorry, unimplemented: .*)"),
    (Compiler, Unimplemented, Nothing, concat!(r"(?i)(?:^|: )(?:fatal )?error(?: #\d+)?: (.*", limit!(), ".*)")),
    (Compiler, Rejection, Nothing, r"(?i)(?:^|: )(?:fatal |catastrophic )?error(?: #\d+)?: (.*)"),

    // Runtimes.
    (Program, CaughtSignal, Nothing, r"^forrtl: \w+ \(\d+\): (SIG[A-Z]+|.*(?:illegal instruction|divide by zero|Abort trap|Bus error))"),
    (Program, Summary, Nothing, r"omptarget fatal error \d+: (.*)"),
    (Program, GaveUp, Nothing, TOO_MANY_ARGUMENTS),
    (Program, Unimplemented, Nothing, concat!(r"^(?:libgomp: |OMP: Error).*", limit!())),
    // The kernel needs more registers or threads than the GPU has for so many workers and lanes.
    (Program, Unimplemented, Nothing, r"^(libgomp: The Nvidia accelerator has insufficient resources to launch)"),
    // One missing mapping is worded in several ways, by the routine that misses it.
    (Program, RuntimeError, FixedKey("libgomp: the data is not mapped"), r"^libgomp: \S+ (?:is )?not (?:mapped|a mapped block)$"),
    (Program, RuntimeError, Nothing, r"^(libgomp: present clause: !acc_is_present)"),
    (Program, RuntimeError, Nothing, r": (Assertion `.*' failed)"),
    (Program, RuntimeError, Nothing, r"^(libgomp: .*|OMP: Error.*|forrtl: severe.*)"),
    (Program, RuntimeError, Nothing, r#"((?:omptarget|"?PluginInterface"?|CUDA|AMDGPU|OFFLOAD) (?i:message|error|fatal error \d+): .*)"#),
    (Program, RuntimeError, Nothing, r"(Fortran runtime error.*|Assertion failure at .*|SUMMARY: \w+Sanitizer: [\w -]+)"),
];
