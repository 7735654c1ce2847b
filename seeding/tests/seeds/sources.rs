//! C, C++ and Fortran as seeds.

use offuzz_generator::{Generated, Request};
use offuzz_grammar::{Atom, ClauseKind, Construct, Keyword, Language, Model, Stmt, Version, listing};
use offuzz_seeding::Seeds;

use crate::{atoms, cases, ids, read};

fn is_of_directive(id: &str) -> bool {
    id.starts_with("omp.")
}

fn depth(block: &[Stmt]) -> usize {
    let of = |stmt: &Stmt| {
        usize::from(stmt.as_construct().is_some()) + stmt.blocks().into_iter().map(depth).max().unwrap_or(0)
    };
    block.iter().map(of).max().unwrap_or(0)
}

pub(crate) fn read_back(generated: &Generated) -> Seeds {
    let (program, folder) = (generated.program(), tempfile::TempDir::new().unwrap());
    let without_header =
        program.lines().filter(|line| !line.contains(" atoms: ")).collect::<Vec<_>>().join("\n");
    let name = listing::name_on_disk("a", generated.language, &program);
    for (name, text) in listing::files_on_disk(&name, &without_header) {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    Seeds::read(&[folder.path().into()]).unwrap()
}

#[test]
fn each_atom_of_the_base_languages_is_read_from_a_program_that_has_it() {
    let never_read = [
        // These would take a comparison of one call with another, the host's calls, or the steps of the build.
        "base.procedure.non_contiguous",
        "base.procedure.other_shapes",
        "base.procedure.several_calls",
        "build.device_call_across_files",
        "build.link_order",
        "cxx.function_object.new_delete",
        // A directive reads alike in every spelling.
        "cxx.attributes",
    ];
    let mut unread = Vec::new();
    for language in [Language::C, Language::Cxx, Language::Fortran] {
        // A generated program leaves its options to `$COMPILER`.
        let is_written = |atom: &Atom| {
            atom.exists_in(language)
                && atom.since_in(Model::OpenMp).is_some()
                && !matches!(atom, Atom::Option(_))
        };
        let is_new = |atom: &Atom| language != Language::Cxx || !atom.exists_in(Language::C);
        let ids_here = Atom::all().filter(is_written).filter(is_new).map(|atom| atom.to_string());
        for id in ids_here.filter(|id| !is_of_directive(id) && !never_read.contains(&&id[..])) {
            let request = Request::new([(language, Version::V5_2)], std::slice::from_ref(&id), &[]).unwrap();
            let is_read = |seed| ids(&read_back(&request.generate(seed).unwrap())).contains(&id[..]);
            unread.extend((!(0..12).any(is_read)).then(|| format!("{id} in {language}")));
        }
    }
    assert_eq!(unread, [""; 0]);
}

#[test]
fn a_generated_program_reads_as_the_directives_and_clauses_of_its_tree() {
    let mut wrong = Vec::new();
    // A metadirective reads as its first directive, and this one has the tree's directive second.
    let is_second =
        |it: &Construct| it.other_choice().is_some() && it.says(ClauseKind::When, Keyword::Otherwise);
    for generated in cases(&[], 150) {
        // Of a nest, only the six innermost directives are asked for.
        if generated.case.constructs().any(|(_, construct)| is_second(construct))
            || depth(&generated.case.body) > 6
        {
            continue;
        }
        let seeds = read_back(&generated);
        let read = ids(&seeds);
        let held = atoms(&generated);
        // The printers add these for functions and for what holds a pointer.
        let added = ["omp.directive.declare_target", "omp.clause.map.to", "omp.clause.map.release"];
        // The tree has the memory routines as a construct with a map, and they may bring directives along.
        let is_of_routines = |id: &str| {
            held.contains("form.omp.target_memory_routines")
                && (id.starts_with("omp.clause.map")
                    || id.ends_with(".taskwait")
                    || id.ends_with(".target_data"))
        };
        let is_wrong = |id: &&String| {
            is_of_directive(id) && !is_of_routines(id) && (held.contains(*id) || !added.contains(&&id[..]))
        };
        let differing: Vec<_> = read.symmetric_difference(&held).filter(is_wrong).collect();
        if !differing.is_empty() || !seeds.warnings.is_empty() {
            let signed: Vec<_> = differing.iter().map(|id| (held.contains(*id), id)).collect();
            wrong.push(format!("{}: {signed:?} {:?}", generated.id(), seeds.warnings));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn fortran_reads_alike_however_it_was_written() {
    let clean = "subroutine s(a)\nreal a(8, 8)\n!$omp target teams distribute collapse(2) map(to: a(1:4, :))\n\
                 do i = 1, 8\ndo j = i, 8\n!$omp atomic\nx = x + 1\nend do\nend do\n!$omp barrier\nend\n";
    let free = b"\xef\xbb\xbfSUBROUTINE S(A) ! caf\xe9\r\nREAL A(8, 8); PRINT *, '!$omp task'\r\n  !$OMP TARGET TEAMS DISTRI&\r\n\
                 ! between\r\n  !$OMP &BUTE COLLAPSE(2), & ! why\r\n!$OMP MAP(TO: A(1:4, :))\r\nOUTER: DO I = 1, 8\r\nDO J = &\r\n I, 8\r\n\
                 !$OMP ATOMIC\r\nX = X + 1\r\nENDDO\r\nENDDO OUTER\r\n!$OMP ENDTARGETTEAMSDISTRIBUTE\r\n!$OMP BARRIER\r\n!!$OMP TASK\r\nEND\r\n";
    let fixed = format!(
        "      SUBROUTINE S(A)\nC     do not\n      REAL A(8, 8)\n{:72}ABC00010\nC$OMP+DISTRIBUTE COLLAPSE(2)\n*$OMP1 MAP(TO: A(1:4, :))\n      \
         DO 10 I = 1, 8\n      DO 10 J =\n     &I, 8\n!$OMP ATOMIC\n\tX = X + 1\n   10 CONTINUE\nC$OMP BARRIER\n      END\n",
        "C$OMP TARGET TEAMS"
    );
    let clean = read("a.f90", clean).unwrap();
    let nest = "target_teams_distribute + collapse + map.to + map_section + non_rectangular + target_in_procedure > atomic\n";
    assert!((clean.report.clone() + "\n").contains(nest), "{}", clean.report);
    for seeds in [read("a.F90", free).unwrap(), read("a.f", fixed).unwrap()] {
        assert_eq!((&seeds.wanted_patterns, &seeds.warnings[..]), (&clean.wanted_patterns, &[][..]));
    }
}

#[test]
fn c_reads_alike_however_it_was_written() {
    let clean = "void f() {\n#pragma omp target map(x)\nif (x) x++; else {\n#pragma omp parallel for reduction(&&: x)\n\
                 for (;;) x++;\n}\n#pragma omp target update to(x)\n}\n";
    let other = b"\xef\xbb\xbf/* caf\xe9\r\n#pragma omp task\r\n*/ void f() { char *s = \"/* {\";\r\n#if 0\r\n#pragma omp single\r\n#endif\r\n\
                  # pragma  omp target /* a\r\n b */ ma\\\r\np(x) // why\r\nif (x)\r\n x++;\r\nelse {\r\n\
                  _Pragma(\"omp parallel for reduction(&&:x)\")\r\nfor (;;) x++;\r\n}\r\n#pragma omp target update \\ \r\n to(x)\r\n}";
    let clean = read("a.c", clean).unwrap();
    assert!(
        clean.report.contains("target + map.tofrom > parallel_for + reduction.and\n"),
        "{}",
        clean.report
    );
    assert_eq!(read("a.c", other).unwrap().wanted_patterns, clean.wanted_patterns);
}

#[test]
fn what_is_unknown_is_named_with_the_nearest() {
    let source = "#pragma omp target teams distribute paralel for\n;\n#pragma omp tagret\n\
                  #pragma omp parallel for colapse(2) schedule(dinamic) unheard\n;\n#pragma omp target map(tofrm: x)\n";
    let warnings = read("a.c", source).unwrap().warnings.join("\n");
    let expected = [
        (
            "1: unknown directive `target teams distribute paralel for`",
            "`target teams distribute parallel for`",
        ),
        ("3: unknown directive `tagret`", "`target`"),
        ("4: unknown clause `colapse`", "`collapse`"),
        ("4: unknown modifier of `schedule`, `dinamic`", "`dynamic`"),
        ("4: unknown clause `unheard`", "`"),
        ("6: unknown modifier of `map`, `tofrm`", "`tofrom`"),
    ];
    for (unknown, nearest) in expected {
        assert!(
            warnings.lines().any(|line| line.contains(unknown) && line.ends_with(nearest)),
            "{unknown}: {warnings}"
        );
    }
}

fn base_features(name: &str, source: &str) -> String {
    let seeds = read(name, source).unwrap();
    ids(&seeds).iter().filter_map(|id| id.strip_prefix("base.device.")).collect::<Vec<_>>().join(" ")
}

#[test]
fn features_count_in_kernels_and_their_callees_but_not_on_the_host() {
    let fortran = "module m\ntype t\nreal, allocatable :: v(:)\nend type\ncomplex :: z\ncontains\n\
                   pure subroutine g(b, o)\n!$omp declare target\nreal :: b(*)\nreal, optional :: o\nb(1) = sqrt(o)\nend subroutine\n\
                   subroutine s(a, n)\nreal :: a(:), w(n)\ntype(t) :: r(3)\nprint *, matmul(a, a)\n\
                   !$omp target private(w)\nwhere (a > 0) a = 0\ncall g(w(2))\nr(1)%v(:) = z\n!$omp end target\nstop\nend subroutine\nend\n";
    assert_eq!(
        base_features("a.f90", fortran),
        "alloc_component array_syntax assumed_shape_target assumed_size_routine complex derived_array dynamic_components_in_array intrinsic_math \
         optional_absent optional_present optional_routine private_array private_array_dynamic private_array_dynamic_write pure routine_call sequence_association where"
    );
    let c = "typedef struct { int bits : 3; double *p; } cell;\nunion u { int i; } unused;\n\
             int g(cell c) { static int calls; return calls + g(c); }\n\
             void f(int n) { cell c; long double v[n]; printf(\"\");\n#pragma omp target map(v)\n\
             switch (c.bits) { case 1: v[0] = *c.p + g(c); break; }\nexit(0); }\n";
    assert_eq!(
        base_features("a.c", c),
        "bitfield derived_scalar function implicit_routine long_double pointer_component recursion routine_call save_local \
         select_case struct_by_value vla vla_mapped"
    );
}

#[test]
fn what_is_generated_only_in_the_other_language_is_said_to_be_so() {
    let report = read("a.c", "#pragma omp target\nexit(1);\n").unwrap().report;
    assert!(report.ends_with("other language:\n    base.device.stop, used in C"), "{report}");
}

/// Each damaged id of a header is compared with every known one, which is slow in a debug build.
fn with_one_id_in_header(program: &str) -> String {
    let (before, rest) = program.split_once(" atoms: ").unwrap();
    let (ids, after) = rest.split_once('\n').unwrap();
    format!("{before} atoms: {}\n{after}", ids.split(',').next().unwrap())
}

#[test]
fn damaged_source_is_read_or_refused_without_a_panic() {
    let mut read_ones = 0;
    for generated in cases(&[], 6) {
        let program = with_one_id_in_header(&generated.program());
        for step in [7, 13, 29, 101] {
            let kept =
                program.chars().enumerate().filter(|(index, _)| index % step != 0).map(|(_, letter)| letter);
            let damaged: String = kept.collect();
            read_ones += ["a.c", "a.f90", "a.f"].iter().filter(|name| read(name, &damaged).is_ok()).count();
        }
    }
    assert!(read_ones > 10);
}

#[test]
fn directives_are_read_in_the_other_form_and_spelling() {
    let clean = read("a.f90", "!$omp target teams distribute\n").unwrap().wanted_patterns;
    assert_eq!(read("a.F", "!$omp target &\n!$omp teams distribute\n").unwrap().wanted_patterns, clean);
    assert_eq!(read("a.fpp", "C$OMP TARGET\nC$OMP& TEAMS DISTRIBUTE\n").unwrap().wanted_patterns, clean);
    let clean = read("a.cpp", "#pragma omp target teams\n;\n").unwrap().wanted_patterns;
    for source in ["#PRAGMA OMP TARGET TEAMS\n;\n", "[[omp::directive(target teams)]]\n;\n"] {
        assert_eq!(read("a.cpp", source).unwrap().wanted_patterns, clean);
    }
}

#[test]
fn a_mistake_beside_what_is_right_is_named_too() {
    let source =
        "! atoms: colapse, omp.clause.bind\n!$omp target defaultmap(tofrom: scalr)\n!$omp end traget\n";
    let warnings = read("a.f90", source).unwrap().warnings.join("\n");
    assert!(["`colapse`", "`scalr`", "`traget`"].iter().all(|word| warnings.contains(word)), "{warnings}");
}

#[test]
fn a_metadirective_gives_its_selectors_and_its_choices() {
    let source = "#pragma omp target\n#pragma omp metadirective when(construct={target}: teams distribute) \
                  otherwise(parallel for)\nfor (int i = 0; i < 9; i++) a[i] = 1;\n";
    let seeds = read("a.c", source).unwrap();
    assert!(seeds.warnings.is_empty());
    for id in ["omp.directive.metadirective", "omp.clause.when", "omp.directive.teams_distribute"] {
        assert!(ids(&seeds).contains(id), "{id} in {:?}", ids(&seeds));
    }
}

#[test]
fn a_build_script_gives_libraries_and_options() {
    let folder = tempfile::TempDir::new().unwrap();
    let script = "$COMPILER -g -c main.c\nar rcs libmain.a main.o\n$COMPILER libmain.a -o program\n";
    std::fs::write(folder.path().join("build.sh"), script).unwrap();
    std::fs::write(folder.path().join("main.c"), "int main(void) {\n#pragma omp target\n;\n}\n").unwrap();
    let read = ids(&Seeds::read(&[folder.path().into()]).unwrap());
    let built = Vec::from_iter(read.iter().filter(|id| id.starts_with("build.")));
    assert_eq!(built, ["build.main_in_archive", "build.option.debug", "build.several_files"]);
}

fn project(files: &[(&str, &str)]) -> Seeds {
    let folder = tempfile::TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    Seeds::read(&[folder.path().into()]).unwrap()
}

#[test]
fn directives_in_macros_read_like_plain_ones() {
    let kernel = |before: &str, directive: &str| {
        format!("{before}\nvoid f(double *a) {{\n{directive}\nfor (int i = 0; i < 9; i++) a[i] = 1;\n}}\n")
    };
    let clean = read("a.cpp", kernel("", "#pragma omp target teams loop map(a[1:9])")).unwrap();
    for (before, directive) in [
        ("", "PRAGMA_OFFLOAD(\"omp target teams loop \"\n \"map(a[1:9])\")"),
        ("", "PRAGMA(omp target teams loop map(a[1:9]))"),
        (
            "#define P(x) _Pragma(#x)\n#define KERNEL(...) P(omp target teams loop __VA_ARGS__)",
            "KERNEL(map(a[1:9]))",
        ),
        ("#define KERNEL _Pragma(\"omp target teams loop map(a[1:9])\")", "KERNEL"),
        ("#define MAPS map(a[1:9])", "#pragma omp target teams loop MAPS"),
        ("", "[[omp::sequence(directive(target teams loop map(a[1:9])))]]"),
    ] {
        let seeds = read("a.cpp", kernel(before, directive)).unwrap();
        assert_eq!(
            (&seeds.wanted_patterns, seeds.reading.directives),
            (&clean.wanted_patterns, 1),
            "{directive}"
        );
    }
}

#[test]
fn macros_that_expand_without_end_are_cut_off() {
    let doubling: String =
        (0..40).map(|level| format!("#define M{} M{level} M{level}\n", level + 1)).collect();
    let seeds = read("a.c", format!("#define M0 ,\n{doubling}#pragma omp target M28\n;\n")).unwrap();
    assert!(seeds.warnings[0].contains("too much text"), "{:?}", seeds.warnings.first());
}

#[test]
fn types_and_callees_are_found_in_other_files() {
    let types = "module types\ntype field\nreal(8), pointer :: sf(:, :, :)\nend type\ncontains\n\
                 pure function g(x)\n!$omp declare target\ng = sum(x)\nend function\nend module\n";
    let kernel = "subroutine s(q)\nuse types\ntype(field) :: q(3)\n!$omp target\nq(1)%sf(1, 1, 1) = g(1.0)\n!$omp end target\nend\n";
    let seeds = project(&[("types.f90", types), ("kernel.f90", kernel)]);
    let line = seeds.report.lines().find(|line| line.contains(" target + ")).unwrap();
    for word in ["pointer_component", "dynamic_components_in_array", "intrinsic_sum", "pure"] {
        assert!(line.contains(word), "{word} in {line}");
    }
    let header = "struct Grid { double *p; };\nclass Solver { Grid g; void run(); };\n";
    let method = "#include \"a.h\"\nvoid Solver::run() {\n#pragma omp target\n  g.p[0] = 1;\n}\n";
    assert!(ids(&project(&[("a.h", header), ("a.cpp", method)])).contains("base.device.pointer_component"));
}

#[test]
fn each_branch_of_a_conditional_has_its_own_directive() {
    let source = "void f() {\n#ifdef GPU\n#pragma omp target\n#pragma omp loop\n#else\n#pragma omp parallel for\n#endif\n\
                  for (;;) {\n#pragma omp atomic\nx++;\n}\n}\n";
    let report = read("a.c", source).unwrap().report;
    assert!(report.contains("target > loop > atomic") && !report.contains("> parallel_for"), "{report}");
}

#[test]
fn an_edit_may_not_take_from_a_variable_what_protects_it() {
    use offuzz_seeding::{Protections, Sources};
    let original = "void f() {\nint a[4], b[4], s;\n#pragma omp target enter data map(to: a)\n#pragma omp target enter data map(to: b)\n\
                    #pragma omp target parallel for reduction(+: s)\nfor (int i = 0; i < 4; i++) {\ns += a[i];\n\
                    #pragma omp atomic\nb[0]++;\n}\n}\n";
    let without = |pieces: &[&str]| {
        let text = pieces.iter().fold(original.to_owned(), |text, piece| text.replace(piece, ""));
        Protections::of(&Sources::of_text("a.c".as_ref(), &text, Default::default()).unwrap())
    };
    let (atomic, enter_b) = ("#pragma omp atomic\n", "#pragma omp target enter data map(to: b)\n");
    for (pieces, kept) in [
        (&[" reduction(+: s)"][..], [false, true]),
        (&[atomic], [false, true]),
        (&[enter_b], [true, false]),
        (&[atomic, "b[0]++;", enter_b], [true, true]),
    ] {
        let (edited, whole) = (without(pieces), without(&[]));
        assert_eq!([edited.keeps_sharing_of(&whole), edited.keeps_transfers_of(&whole)], kept, "{pieces:?}");
    }
}
