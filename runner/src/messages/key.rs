//! Turns a decisive line into a key that is equal for one defect in different programs.

use std::sync::LazyLock;

use regex::Regex;

const MAX_LENGTH: usize = 240;
const FRAME_COUNT: usize = 3;

/// Applied in order.
#[rustfmt::skip]
const REPLACEMENTS: &[(&str, &str)] = &[
    // NVHPC's positions, and the positions and address ranges of Cray's runtime.
    (r"\(\S*program(?:_\w+)?\.(?:c|h|f90): \d+\)| from \S*program(?:_\w+)?\.(?:c|h|f90):\d+", ""),
    (r" \([0-9a-fx]+ (?:to|-) [0-9a-fx]+(?: index \d+)?\)", ""),
    // Positions, and ifx's echo of the name in question.
    (r#"loc\(.*?:\d+:\d+\)+:? ?|\(?\S*program(?:_\w+)?\.(?:c|h|f90)\b(?::\d+)*(?:\(\d+\))?\)?:? ?| at \(\d\)|\s+\[\w+\]$"#, ""),
    (r"; did you mean .*| \(first use in this function\)", ""),
    // Fortran compilers name the whole directive in a complaint about one of its clauses.
    (r"\bTARGET(?: (?:TEAMS|DISTRIBUTE|PARALLEL|DO|SIMD|LOOP))+\b", "TARGET"),
    (r"(LASTPRIVATE), ALLOCATE or LINEAR", "$1 or ALLOCATE"),
    (r"(array section in) (?:TO|FROM) clause", "$1 a motion clause"),
    (r"(Unhandled clause \w+ in) omp\.\w+ operation", "$1 an operation"),
    // LLVM's back end prints the whole node that it has no instruction for.
    (r"(Cannot select: ).*? = (\w+).*", "$1$2"),
    // A kernel's fault surfaces in whichever call comes next, most often in this one.
    (r"^libgomp: cu.*? error: (an illegal .*|misaligned address|unspecified launch failure)", "libgomp: cuCtxSynchronize error: $1"),
    (r"(cuCtxSynchronize error: unspecified launch failure)$", "$1 (perhaps abort was called)"),
    (r"(Prototype doesn't match for '_gfortran_[a-z]+)\w+", "$1"),
    // Temporary files vanish; the compiler's own files keep their base name.
    (r#"[^\s'"`]*offuzz_\w+[^\s'"`,:]*"#, "FILE"),
    (r#"(^|[\s'"`(])[\w.+-]*(?:/+[\w.+-]+)*/+([\w+-]+\.[\w.]+)"#, "$1$2"),
    (r#"(^|[\s'"`(])(?:/+[\w.+-]+)*/+([\w.+-]+)"#, "$1$2"),
    // The program's names: mangled, generated, then quoted with whatever surrounds them.
    (r"(?i)[\w.$]*(?:__omp_offloading_|case_\d|mix_|\._omp_fn|\$_omp_fn|\$ck_L|nvkernel_)[\w.$]*", "NAME"),
    (r"\bt\$\d+|[\w$]+\([:,]+\)", "NAME"),
    (r"(?i)\bmy_[a-z]+(?:_in_\d+)?\b", "NAME"),
    (r"(\$udr_)\w+", "${1}NAME"),
    (r"\b_Q[MFPQ][\w.$]+", "NAME"),
    (r"(gomp_critical_user_)[\w.]*", "${1}NAME"),
    (r"\b0x[0-9a-fA-F]+\b", "N"),
    // A few functions of libm look like generated names, and are disguised while those are replaced.
    (r"\b(log|exp)(2|10)\b", "${1}_$2"),
    (r"%[\w.]+|\b[a-zA-Z]{1,3}\d+(?:\.\d+)?\b", "NAME"),
    (r"\b(log|exp)_(2|10)\b", "$1$2"),
    // A reduced program has names of one letter, which flang does not quote.
    (r"\b[a-z](NAME|\(|\[)", "NAME$1"),
    (r"\b((?i:atomic) variable) [a-z]\b", "$1 NAME"),
    (r"'(?:[^' ]*\bNAME[^']*|[a-zA-Z])'", "'NAME'"),
    (r#""[a-zA-Z]""#, "\"NAME\""),
    (r"-?\b\d+(?:\.\d+)*\b", "N"),
    (r"\s+", " "),
];

/// Applied after those, and to stored keys as well.
#[rustfmt::skip]
const IN_ANY_KEY: &[(&str, &str)] = &[
    // What the printers call procedures, types, mappers, locks, modules, depend objects, and the globals of a batch.
    (r"(?i)(?:\b\w*_|\b)(?:(?:calc|work|type|mapper|lock|action|shared_)\d+|(?:in|out|inout|mutexinoutset|inoutset)_[a-z]\d+|[a-z]\d*_in_\d+)\w*|\b[a-z]\d+_(?:host|count)\b", "NAME"),
    // The same in C++: mangled, a class that holds one, or qualified.
    (r"\b_Z\w*?\d(?:calc|work|type)\d\w*|\b\w+_holder\b|(?:\b\w+::)+(?:NAME|[a-z]\b)", "NAME"),
    // A batch's case is a reduced program's `main`.
    (r"function 'main'", "function 'NAME'"),
    // A parser that has lost its way names whatever comes next.
    (r"^(expected .* before )'[^']+'(?: token)?", "$1'NAME'"),
    (r"(Unexpected !\$(?:OMP|ACC) END )[A-Z ]+ statement", "${1}NAME statement"),
    // These frames of GCC only tell how deep the statement is nested.
    (r"(\| gimplify_expr)(?: \| (?:gimplify_(?:expr|stmt|and_add|body|function_tree)|cgraph_node::analyze)\b)+", "$1"),
    // clang has a function for each directive, and for each kind of loop.
    (r"(EmitOMPTarget)(?:Teams|Parallel|Simd)\w*(Directive)", "$1$2"),
    (r"EmitOMP(?:Worksharing|Distribute)Loop(?: \|.*)?", "EmitOMPLoop"),
    // One check names whichever directive or clause it meets.
    (r"(^construct |closely nested inside |mappable type in )'[a-z ]+'", "$1'NAME'"),
    (r"(closely nested inside 'NAME' region);.*", "$1"),
    // GCC adds this to any error in a template.
    (r" \[-Wtemplate-body\]", ""),
];

/// A named frame, as GCC prints it, and LLVM with and without its symbolizer.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^ *(?:#\d+ |\d+ +\S+ +)?0x[0-9a-f]+ (?:(?:void|bool|auto) )?((?:\(anonymous namespace\)::)?[A-Za-z_][\w:~]*)")
        .unwrap()
});

/// Frames that report a crash, or that every stack ends in.
static REPORTING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?:llvm::sys::|llvm::report_|llvm::llvm_unreachable|llvm::CrashRecovery|_|diagnostic|Fortran::common::die)|SignalHandler|^(?:g?signal|raise|abort|pthread_kill|crash_signal|internal_error|fancy_abort|call_init|main)$",
    )
    .unwrap()
});

/// GCC's pass, or the kind of construct that Cray's optimiser prints ahead of its report.
static SUBJECT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)during \w+ (pass: [\w-]+)|^([A-Z]+_[A-Z_]+)\n *Error message +::").unwrap()
});

/// A vendor's number for a message, which is the one number that stays.
static MESSAGE_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:ftn|lib|NV[A-Z+]+-[A-Z])-\d+").unwrap());

struct Replacements(Vec<(Regex, &'static str)>);

impl Replacements {
    fn new(rows: &[(&str, &'static str)]) -> Replacements {
        Replacements(rows.iter().map(|&(pattern, with)| (Regex::new(pattern).unwrap(), with)).collect())
    }

    fn applied_to(&self, text: &str) -> String {
        self.0
            .iter()
            .fold(text.into(), |text, (pattern, with)| pattern.replace_all(&text, *with).into_owned())
    }
}

pub(super) fn normalise(text: &str) -> String {
    static IN_A_MESSAGE: LazyLock<Replacements> = LazyLock::new(|| Replacements::new(REPLACEMENTS));
    let (number, text) = text.split_at(MESSAGE_NUMBER.find(text).map_or(0, |number| number.end()));
    let key = IN_A_MESSAGE.applied_to(text);
    format!("{number}{}", with_plain_names(&key)).trim().chars().take(MAX_LENGTH).collect()
}

/// Makes each name, with its subscripts and members, the one word `NAME`. It also brings a stored key up to date.
pub fn with_plain_names(key: &str) -> String {
    static IN_A_KEY: LazyLock<Replacements> = LazyLock::new(|| Replacements::new(IN_ANY_KEY));
    let key = IN_A_KEY.applied_to(key);
    let (mut plain, mut rest) = (String::new(), &key[..]);
    while let Some((before, after)) = rest.split_once("NAME") {
        plain.extend([before, "NAME"]);
        rest = after;
        while let Some(after) = after_selector(rest) {
            rest = after;
        }
    }
    plain + rest
}

/// What follows the member or the bracket that the text begins with.
fn after_selector(text: &str) -> Option<&str> {
    if !text.starts_with(['(', '[']) {
        return ["NAME", ".NAME", "->NAME"].iter().find_map(|member| text.strip_prefix(member));
    }
    let mut depth = 0;
    let end = text.find(|sign| {
        depth += i32::from("([".contains(sign)) - i32::from(")]".contains(sign));
        depth == 0
    })?;
    Some(&text[end + 1..])
}

/// Where a compiler crashed: the top frames, and what it was working on, if it says.
pub(super) fn crash_site(log: &str) -> Vec<&str> {
    let named = FRAME.captures_iter(log).map(|frame| frame.extract::<1>().1[0]);
    let mut frames: Vec<&str> = named.filter(|name| !REPORTING.is_match(name)).collect();
    frames.dedup();
    frames.truncate(FRAME_COUNT);
    frames.extend(SUBJECT.captures(log).map(|subject| subject.extract::<1>().1[0]));
    frames
}

/// The word above the caret, where line number `line` is followed by a quoted line and a caret.
pub(super) fn marked_word(log: &str, line: usize) -> Option<&str> {
    let mut below = log.lines().skip(line + 1);
    let (quoted, caret) = (below.next()?, below.next()?.find('^')?);
    let mut words = quoted.get(caret..)?.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.next().filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::normalise;

    #[test]
    fn one_defect_has_one_key_in_different_programs() {
        for (one, other) in [
            ("'a1[0:4]' is not mappable at (1)", "'s22' is not mappable at (2)"),
            ("bad in 'case_3._omp_fn.0' (size 16)", "bad in '_QMcasesPcase_12' (size -4)"),
            ("cannot read /tmp/offuzz_aB3/program-1f.o", "cannot read /scratch/me/offuzz_Zz9/cc0.s"),
            ("address 0x00007ffe0815c0 of mix_i32", "address 0x55aa of mix_real"),
            ("ftn-7032: Calls -- $udr_i_1CASES", "ftn-7032: Calls -- $udr_r_12RESULTS"),
            ("ftn-7060: t$14 of \"A\" in CASE_1", "ftn-7060: t$2 of \"S12\" in CASE_20"),
            ("bad 'a1(:,:)' in main_$ck_L55_17", "bad 's2' in case_3$cases_$ck_L9_1_cce$noloop$form"),
            (
                "no 'nvkernel_main_F1L189_8' (program.c: 4)",
                "no 'nvkernel_cases_case_2__F1L20_2' (./program.c: 51)",
            ),
            ("near '.gomp_critical_user_': bad", "near '.gomp_critical_user_x.var': bad"),
            (
                "Unhandled clause order in omp.wsloop operation",
                "Unhandled clause order in omp.loop operation",
            ),
            (
                "Cannot select: 0x5a: i32,ch = AtomicCmpSwap<(load store monotonic (s32) on %ir.4)> 0x1, 0x2",
                "Cannot select: 0x7b: i64,ch = AtomicCmpSwap<(load store release (s64) on %ir.9)> 0x3",
            ),
            (
                "Cannot find function declaration for 'calc1'",
                "Cannot find function declaration for 'work2003'",
            ),
            (
                "mapper 'mapper1' not found for 'struct type4002[3]'",
                "mapper 'mapper2' not found for 'struct type1[1]'",
            ),
            ("variable '__vtab_shared_Type3' is unmarked", "variable '__vtab_shared_2_Type2001' is unmarked"),
            ("'q1_in_3' and 'my_plus_in_3' clash", "'q' and 'my_min' clash"),
            ("Atomic variable q1%f2(1_8)%f1 cannot be", "Atomic variable q%f1 cannot be"),
            ("Atomic variable s1 cannot be", "Atomic variable x cannot be"),
            ("The atomic variable a1(int(i8+1893_4,kind=8)) should", "The atomic variable a(1_8) should"),
            (
                "Prototype doesn't match for '_gfortran_matmul_i4'",
                "Prototype doesn't match for '_gfortran_matmul_r8'",
            ),
            ("no declaration for '_ZL5work1iiRA5_A5_bRb'", "no declaration for 'work2'"),
            ("'grid::x1_in_0' must be global", "'grid::x' must be global"),
            ("'s1_in_0_holder::s1_in_0' is not mappable", "'s' is not mappable [-Wtemplate-body]"),
            ("'x1_in_2_holder::omp_null' is unknown", "'x_holder::omp_null' is unknown"),
            ("in enclosing function 'case_0'", "in enclosing function 'main'"),
            ("expected ';' before '-' token", "expected ';' before 'otherwise'"),
            ("Unexpected !$OMP END TARGET DATA statement", "Unexpected !$OMP END SECTIONS statement"),
            (
                "fault | gimplify_expr | gimplify_stmt | gimplify_expr",
                "fault | gimplify_expr | gimplify_body",
            ),
            ("dump | EmitOMPTargetDirective", "dump | EmitOMPTargetTeamsDistributeDirective"),
            ("dump | EmitOMPWorksharingLoop | emitInlinedDirective", "dump | EmitOMPDistributeLoop | other"),
            ("construct 'parallel loop' not allowed", "construct 'tile' not allowed"),
            ("closely nested inside 'target' region; perhaps", "closely nested inside 'teams' region"),
            ("at /build/a/lib/Sema.cpp:12", "at ../lib/Sema.cpp:14"),
        ] {
            assert_eq!(normalise(one), normalise(other));
        }
    }

    #[test]
    fn what_names_a_defect_stays() {
        for text in [
            "unexpected 'to' clause, use 'enter' instead",
            "unresolved symbol _gfortran_pow_i4_i4",
            "undefined reference to `log2'",
            "NVC++-S-0155: bad",
            "ftn-1747: bad",
            "Undefined reference to '_ZNSt7complexIfEC2ERKS_IdE'",
        ] {
            assert_eq!(normalise(text), text);
        }
    }
}
