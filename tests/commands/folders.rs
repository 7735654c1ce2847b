//! Programs of several files, and build options.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::rig::{Rig, entries, text};

const PLAIN: &str =
    "--openmp 4.5 --exclude form.omp.target_update_strided,omp.clause.lastprivate,base.device.complex";
const HOST: &str = "'-fopenmp', '-foffload=disable'";

/// gcc-12, which crashes if the shell's condition holds of its arguments.
fn crashing_if(condition: &str) -> Rig {
    let rig = Rig::new().with("planted", &format!("c = ['./planted', {HOST}]\nopt_levels = ['-O0', '-O1']"));
    let crash = "echo 'internal compiler error: in plant, at plant.c:1' >&2; exit 4";
    rig.write("planted", &format!("#!/bin/sh\nif {condition}; then {crash}; fi\nexec gcc-12 \"$@\"\n"));
    fs::set_permissions(rig.path("planted"), fs::Permissions::from_mode(0o755)).unwrap();
    rig
}

#[test]
fn generated_folders_pass_check_in_both_languages() {
    let rig = Rig::new().with_gcc();
    rig.offuzz(&format!("generate --out programs --cases 6 --atoms build.several_files {PLAIN}"));
    assert!(entries(&rig.path("programs")).iter().all(|program| program.join("build.sh").is_file()));
    let matrix: serde_json::Value =
        serde_json::from_str(&rig.shell("offuzz check programs/* --opt O0 --json || :")).unwrap();
    let programs = matrix["programs"].as_array().unwrap();
    for language in ["c", "fortran"] {
        let passes =
            |it: &serde_json::Value| it["language"] == language && it["results"][0]["outcome"] == "pass";
        assert!(programs.iter().any(passes), "{matrix}");
    }
}

#[test]
fn check_builds_a_copy_of_a_folder_as_users_leave_it() {
    let rig = Rig::new().with_gcc();
    fs::create_dir(rig.path("app")).unwrap();
    let main = "// expected: RESULT x=7\n#include <stdio.h>\nint part(void);\n\
                int main(void) { printf(\"RESULT x=%d\\n\", part()); }\n";
    rig.write("app/main.c", main);
    rig.write("app/part.c", "int part(void) { return 7; }\n");
    rig.write("app/part.o", "\0stale");
    rig.write("app/build.sh", "set -e\r\n$COMPILER -c part.c\r\n$COMPILER main.c part.o -o program\r\n");
    assert_eq!(rig.outcome("check app").0, 0);
    assert_eq!((entries(&rig.path("app")).len(), rig.read("app/part.o")), (4, "\0stale".into()));

    rig.write("app/part.c", "int part(void) { return 8; }\n");
    assert_eq!(rig.failing_json("check app")["programs"][0]["results"][0]["outcome"], "wrong_answer");
}

#[test]
fn a_failure_that_needs_an_archive_is_drafted_as_a_folder() {
    let rig = crashing_if(r#"echo "$*" | grep -qE '\.a( |$)'"#);
    rig.offuzz(&format!("run --out out --cases 2 --atoms build.archive {PLAIN}"));
    let draft = rig.only_draft();
    assert_eq!(draft.fields(["outcome", "verdict"]), ["ice", "compiler_bug"]);
    assert!(draft.folder.join("program/build.sh").is_file() && draft.has_passing_control());
    assert!(draft.field("trigger").contains("archive"), "{}", draft.field("trigger"));
    assert!(draft.page().contains("--- build.sh"), "{}", draft.page());

    let folder = format!("out/findings/{}", draft.field("signature"));
    assert!(rig.shell(&format!("offuzz export {folder} --as gcc")).contains("ar rcs"));
    assert_eq!(rig.outcome(&format!("check {folder}/program")).0, 1);
    let reproduced = std::process::Command::new("sh")
        .args(["-c", draft.field("reproduce")])
        .current_dir(&draft.folder)
        .env("TMPDIR", rig.path("scratch"))
        .output()
        .unwrap();
    assert!(text(&reproduced.stderr).contains("in plant"), "{reproduced:?}");
    assert!(rig.outcome("recheck out").1.contains("still failing"));
    rig.offuzz("report out");
    rig.write("planted", "#!/bin/sh\nexec gcc-12 \"$@\"\n");
    assert_eq!(rig.outcome("recheck out").0, 0);
}

#[test]
fn a_failure_that_needs_no_second_file_is_drafted_in_one() {
    let rig = crashing_if("cat ./*.c | grep -q num_teams");
    rig.offuzz(&format!(
        "run --out out --cases 1 --atoms pair.build.several_files+omp.clause.num_teams {PLAIN}"
    ));
    assert!(rig.only_draft().folder.join("program.c").is_file());
}

#[test]
fn a_draft_keeps_only_the_option_that_its_failure_needs() {
    let rig = crashing_if(r#"echo "$*" | grep -qe -fno-inline && cat ./*.c | grep -qe checksum -e check="#);
    let atoms = "pair.build.option.no_inline+build.option.debug";
    rig.offuzz(&format!("run --out out --cases 1 --atoms {atoms} {PLAIN}"));
    let draft = rig.only_draft();
    assert_eq!(draft.result["program"]["options"], serde_json::json!(["no_inline"]));
    assert!(draft.field("reproduce").contains("-fno-inline") && draft.has_passing_control());
    assert!(rig.outcome("recheck out").1.contains("still failing"));
}

#[test]
fn a_failure_that_needs_the_option_for_size_is_tried_at_no_level() {
    let rig = crashing_if(r#"echo "$*" | grep -qe -Os && cat ./*.c | grep -qe checksum -e check="#);
    rig.offuzz(&format!("run --out out --cases 1 --atoms build.option.size {PLAIN}"));
    let controls = rig.only_draft().result["controls"].as_array().unwrap().clone();
    assert!(
        !controls.is_empty() && controls.iter().all(|control| control["file"].is_string()),
        "{controls:?}"
    );
}
