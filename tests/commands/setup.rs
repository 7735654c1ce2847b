//! `init`, `completions` and `man`, and the live display.

use crate::rig::{CRASH, IS_CASE, PLAIN, Rig, files};

#[test]
fn the_written_configuration_gives_the_variants_that_discovery_does() {
    let rig = Rig::new();
    let discovered = rig.json("toolchains --toolchain llvm-22-cpu,gcc-12-nvptx");
    assert!(
        rig.offuzz("init --toolchain llvm-22-cpu,gcc-12-nvptx").contains("offuzz.toml with 2 toolchains")
    );
    let written = rig.read("offuzz.toml");
    rig.refuses("init", &["offuzz.toml exists", "another file"]);
    assert!(rig.read("offuzz.toml") == written && written.contains(": runs on the device\n"), "{written}");

    rig.write("offuzz.toml", &format!("\u{feff}{}", written.replace('\n', "\r\n")));
    assert_eq!(rig.json("toolchains")["variants"], discovered["variants"]);
}

#[test]
fn without_a_compiler_the_examples_are_there_to_fill_in() {
    let rig = Rig::new();
    assert!(rig.command("init").env("PATH", rig.path("scratch")).output().unwrap().status.success());
    rig.refuses("toolchains", &["there is no toolchain"]);
    let written = rig.read("offuzz.toml");
    let examples = &written[written.find("# [[toolchain]]").unwrap()..];
    rig.write("offuzz.toml", &examples.replace("# ", "").replace("/opt/rocm-afar", "absent"));
    rig.refuses("toolchains", &["offuzz.toml:4: there is no folder", "absent/bin"]);
    rig.offuzz("submit --dry-run --scheduler slurm --time 1h");
}

#[test]
fn bash_completes_commands_and_flags() {
    let rig = Rig::new();
    rig.write("script", &rig.offuzz("completions bash"));
    let complete = r#"source ./script; COMP_WORDS=(offuzz "$@"); COMP_CWORD=$#; _offuzz offuzz "${!#}"; echo ${COMPREPLY[@]}"#;
    rig.write("complete", complete);
    assert_eq!(rig.shell("bash complete rec; bash complete recheck --ju"), "recheck\n--junit\n");
}

#[test]
fn every_command_has_examples_and_a_man_page() {
    let rig = Rig::new();
    rig.offuzz("man --out pages");
    assert!(rig.offuzz("man").contains(".TH offuzz 1"));
    let pages = files(&rig.path("pages"));
    let commands: Vec<_> =
        pages.keys().filter_map(|name| name.strip_prefix("offuzz-")?.strip_suffix(".1")).collect();
    assert!(commands.contains(&"run") && commands.contains(&"recheck"), "{commands:?}");
    for command in commands {
        assert!(rig.offuzz(&format!("{command} --help")).contains(&format!("Examples:\n  offuzz {command}")));
    }
}

#[test]
fn a_terminal_of_80_columns_shows_a_row_for_each_variant() {
    let crash = format!("if {IS_CASE}; then {CRASH}; fi");
    let rig = Rig::new().with_wrapped_gcc("sound", "").with_wrapped_gcc("broken", &crash);
    rig.offuzz(&format!("run --out out --cases 1 {PLAIN}"));
    // Two seconds of building are sure to see the board drawn.
    rig.wrapper("sound", "sleep 2", "gcc-12");
    let screen =
        rig.shell("TERM=xterm script -qec 'stty cols 80 rows 24; offuzz run --out out --cases 2' /dev/null");
    let words = screen.split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in [
        "TOOLCHAIN LANGUAGE MODEL RUNS/MIN FAILED DEFECTS OVER TIME LAST NEW",
        "sound c openmp 0 0 0 0 0 0 0 0 none avoids: nothing; doing: trying a batch for",
        "broken c openmp 0 1 1",
        "s ago avoids: 1 known, 0 provisional; doing:",
    ] {
        assert!(words.contains(phrase), "{phrase} in {words}");
    }
}
