//! `offuzz near`.

use std::fs;

use serde_json::Value;

use crate::rig::Rig;

const STRIDED: &str = "llvm-c-wrong-answer-target-update-strided-67e89de7";
const APP: &str = "void halo(double *v) {\n  #pragma omp target update from(v[0:4])\n  #pragma omp target update from(v[1:3:3])\n}\n";

/// Each as `finding file:line`.
fn places(rig: &Rig, arguments: &str) -> Vec<String> {
    let place = |it: &Value| format!("{} {}:{}", it["finding"], it["file"], it["line"]).replace('"', "");
    rig.json(&format!("near {arguments}"))["matches"].as_array().unwrap().iter().map(place).collect()
}

#[test]
fn a_match_has_its_place_compilers_report_and_workaround() {
    let rig = Rig::new();
    rig.write("app.c", APP);
    assert_eq!(places(&rig, "app.c"), [format!("{STRIDED} app.c:3")]);
    let text = rig.offuzz("near .");
    for phrase in [
        "2 OpenMP directives in 1 of 1 file",
        "clang 22",
        "llvm-project/pull/156889",
        "each contiguous piece",
        "app.c:3",
    ] {
        assert!(text.contains(phrase), "{phrase} in {text}");
    }
    assert!(places(&rig, "app.c --family gcc").is_empty());

    rig.offuzz("near app.c --sarif near.sarif");
    let sarif: Value = serde_json::from_str(&rig.read("near.sarif")).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!((&result["ruleId"], &result["level"]), (&STRIDED.into(), &"error".into()));
    assert_eq!(result["locations"][0]["physicalLocation"]["region"]["startLine"], 3);
    assert_eq!(serde_json::from_str::<Value>(&rig.offuzz("near app.c --sarif")).unwrap(), sarif);
    rig.refuses("near . --sarif app.c", &["would overwrite app.c"]);
    assert_eq!(rig.read("app.c"), APP);
}

#[test]
fn each_shipped_defect_is_matched_in_its_own_program() {
    let findings = concat!(env!("CARGO_MANIFEST_DIR"), "/findings");
    let output = Rig::new().command("near --json").arg(findings).output().unwrap();
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut unmatched = Vec::new();
    for folder in crate::rig::entries(findings.as_ref()).iter().filter(|folder| folder.is_dir()) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let is_own = |it: &Value| {
            it["finding"] == name && it["file"].as_str().unwrap().contains(&format!("{name}/program"))
        };
        let says = |file, text| fs::read_to_string(folder.join(file)).is_ok_and(|all| all.contains(text));
        // No source shows how it is built.
        let result: Value = serde_json::from_slice(&fs::read(folder.join("result.json")).unwrap()).unwrap();
        let needs = |part| result["triggers"][0]["pattern"][part].as_array().is_some_and(|it| !it.is_empty());
        let is_only_of_build = needs("anywhere") && !needs("sites") && !needs("declares");
        let is_left_out =
            says("review.json", "\"duplicate\"") || result["verdict"] == "environment" || is_only_of_build;
        unmatched.extend(
            (!is_left_out && !found["matches"].as_array().unwrap().iter().any(is_own))
                .then(|| name.to_owned()),
        );
    }
    assert_eq!(unmatched, [""; 0]);
}

#[test]
fn the_plainest_kernel_is_near_no_finding() {
    let rig = Rig::new();
    let in_c = "int main(void) {\n  int x = 0;\n#pragma omp target map(x)\n  x = 1;\n}\n";
    rig.write("a.c", in_c);
    rig.write("a.cpp", in_c);
    rig.write("a.f90", "integer :: x\n!$omp target map(x)\nx = 1\n!$omp end target\nend\n");
    let found: Value =
        serde_json::from_slice(&rig.command("near --json a.c a.cpp a.f90").output().unwrap().stdout).unwrap();
    assert_eq!(found["matches"], serde_json::json!([]));
}

#[test]
fn code_on_the_host_and_other_variables_are_no_match() {
    let rig = Rig::new();
    let kernel = |directive: &str| {
        format!(
            "subroutine s(x, y)\ninteger :: x, y\n{directive}\n!$omp critical\ny = x\n!$omp end critical\nend\n"
        )
    };
    rig.write("host.f90", &kernel("!$omp parallel"));
    assert!(places(&rig, "host.f90").is_empty());
    rig.write("device.f90", &kernel("!$omp target map(y)"));
    assert_eq!(places(&rig, "device.f90"), ["llvm-fortran-rejected-critical-816beb9b device.f90:4"]);

    let two = |private: &str| {
        format!(
            "!$omp target map(x)\nx = 1\n!$omp end target\n!$omp target private({private})\n!$omp end target\nend\n"
        )
    };
    rig.write("same.f90", &two("x"));
    rig.write("other.f90", &two("y"));
    assert_eq!(places(&rig, "same.f90 other.f90"), ["llvm-fortran-rejected-private-df1dd0ad same.f90:4"]);
}

#[test]
fn a_compilation_database_gives_files_headers_and_branches() {
    let rig = Rig::new();
    fs::create_dir_all(rig.path("my include")).unwrap();
    fs::create_dir_all(rig.path("build")).unwrap();
    rig.write(
        "my include/offload.h",
        "#define TEXT(x) #x\n#define OMP(x) _Pragma(TEXT(omp x))\n#define STEP 3\n",
    );
    let code = "#include <offload.h>\ntemplate <class T> void f(T *v) {\n#ifdef GPU\n  OMP(target update\n from(v[1:3:STEP]))\n\
                #else\n  OMP(target update to(v[2:3:STEP]))\n#endif\n}\n";
    rig.write("a.cpp", code);
    rig.write("unbuilt.c", APP);
    let entry = r#"{"directory": ".", "file": "../a.cpp", "command": "touch ran '-I../my include' -D GPU"}"#;
    rig.write("build/compile_commands.json", &format!("[{entry}, {entry}]"));
    let found = rig.json("near build/compile_commands.json");
    assert_eq!(
        [&found["read"]["files"], &found["read"]["directives"], &found["read"]["left_out"]],
        [2, 1, 1]
    );
    assert_eq!(places(&rig, "build/compile_commands.json"), [format!("{STRIDED} build/./../a.cpp:4")]);
    assert!(!rig.path("build/ran").exists());
}

#[test]
fn what_is_not_read_is_said() {
    let rig = Rig::new();
    rig.write("a.fpp", "subroutine s\n$:GPU_PARALLEL_LOOP(collapse=3)\n@:ALLOCATE(a)\nend\n");
    rig.write("b.f90", "!$acc atomic captur\nend\n");
    let warnings = rig.json("near .")["warnings"].to_string();
    for phrase in [
        "a.fpp:2: this call of a Fypp macro",
        "run `fypp` first",
        "(in 2 places)",
        "b.f90:1: unknown OpenACC clause",
    ] {
        assert!(warnings.contains(phrase), "{phrase} in {warnings}");
    }
    rig.write("notes.txt", "nothing");
    rig.write("compile_commands.json", "[{");
    rig.refuses("near absent", &["absent", "no such file"]);
    rig.refuses("near notes.txt", &["notes.txt", "no source"]);
    rig.refuses("near scratch", &["no source"]);
    rig.refuses("near compile_commands.json", &["compile_commands.json", "write it again"]);
    rig.refuses("near b.f90 --known scratch", &["no findings in scratch"]);
}
