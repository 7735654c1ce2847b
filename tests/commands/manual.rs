//! Follows the manual as a reader would, and checks its links, commands and flags.
//!
//! A block is saved as a file if the text before it says "save" and ends with "as `NAME`:". Each line of an `sh` block
//! is run. So is each `$` line of a `console` block, whose other lines must be printed; `...` stands for any lines.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::rig::{PLAIN, Rig, entries};
use crate::slurm::Slurm;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const TWO_CASES: &str = "--cases 2 --no-triage --lang c";
/// A shipped finding that GCC 12 shows on the host.
const FINDING: &str = "gcc-c-wrong-answer-reduction-299e1389";
/// What the pages say, and what stands in for it on a machine without a GPU.
const STAND_INS: [(&str, &str); 2] = [
    ("arch = \"sm_90\"", "arch = 'host'\nc = ['gcc']\nversions = { '4.5' = '', '5.2' = '' }"),
    ("--partition gpu", "--partition all"),
];

enum Step {
    Save { name: String, text: String },
    Run { command: String, shown: Vec<String> },
}

fn captures<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect()
}

fn steps(page: &str) -> Vec<Step> {
    let parts = Vec::from_iter(page.split("```"));
    let mut steps = Vec::new();
    for [prose, block] in parts.as_chunks().0 {
        let (language, text) = block.split_once('\n').unwrap();
        if let [name] = captures(r"(?i)save [^.]*as `([^`]+)`:\s*$", prose)[..] {
            steps.push(Step::Save { name: name.into(), text: text.into() });
        } else if language == "sh" {
            let commands = text.lines().map(|line| line.split(" #").next().unwrap().trim());
            steps.extend(commands.map(|command| Step::Run { command: command.into(), shown: Vec::new() }));
        } else if language == "console" {
            for session in format!("\n{text}").split("\n$ ").skip(1) {
                let command = captures(r"\A((?:.*\\\n)*.*)", session)[0];
                let shown = session[command.len()..].lines().skip(1).map(String::from).collect();
                steps.push(Step::Run { command: command.replace("\\\n", ""), shown });
            }
        }
    }
    steps
}

/// The command as the test runs it. Campaigns end after two plain cases, a reduction after its first result, and
/// a job is waited for.
fn shortened(command: &str) -> String {
    let is = |verb: &str| command.contains(&format!("offuzz {verb} "));
    if is("run") && !command.contains("--cases") {
        format!("{command} {TWO_CASES} {PLAIN}")
    } else if is("submit") {
        format!("{command} {TWO_CASES} {PLAIN}; while squeue --noheader | grep -q .; do sleep 0.2; done")
    } else if is("reduce") {
        format!("{command} & until [ -s small.c ] || ! kill -0 $!; do sleep 0.2; done; kill $!; wait $!")
    } else if is("check") || is("recheck") || is("compare") {
        format!("{command} || [ $? = 1 ]")
    } else {
        command.into()
    }
}

/// Columns may be wider than the page shows them, and Debian may have updated a compiler.
fn comparable(line: &str) -> String {
    let line = Vec::from_iter(line.split_whitespace()).join(" ");
    if line.contains("Debian") { line.replace(|letter: char| letter.is_ascii_digit(), "") } else { line }
}

fn is_shown_as(printed: &str, shown: &[String]) -> bool {
    let pattern = shown.iter().map(|line| match &**line {
        "..." => r"(?:.*\n)*".into(),
        line => regex::escape(&comparable(line)) + r"\n",
    });
    let printed = String::from_iter(printed.lines().map(|line| comparable(line) + "\n"));
    Regex::new(&format!(r"\A{}\z", String::from_iter(pattern))).unwrap().is_match(&printed)
}

/// `shell` runs a command that must exit 0, and returns its standard output.
fn follow(page: &str, rig: &Rig, shell: impl Fn(&str) -> String) {
    let text = fs::read_to_string(format!("{ROOT}/docs/{page}")).unwrap();
    for step in steps(&STAND_INS.iter().fold(text, |text, (said, stand_in)| text.replace(said, stand_in))) {
        match step {
            Step::Save { name, text } => {
                fs::create_dir_all(rig.path(&name).parent().unwrap()).unwrap();
                rig.write(&name, &text);
            }
            // This test runs after a build.
            Step::Run { command, .. } if command.starts_with("make ") => {}
            Step::Run { command, shown } => {
                let printed = shell(&shortened(&command));
                assert!(
                    shown.is_empty() || is_shown_as(&printed, &shown),
                    "docs/{page} shows other output for `{command}` than this:\n{printed}"
                );
            }
        }
    }
}

/// The toolchains that `make fuzz` discovers, whatever else is installed. GCC leaves out the slow build for NVIDIA.
fn first_run_rig() -> Rig {
    let flags = "'-fopenmp', '-foffload=disable', '-Wl,--no-as-needed', '-latomic'";
    Rig::new()
        .with(
            "gcc-12-nvptx",
            &format!(
                "c = ['gcc-12', {flags}]\ncxx = ['g++-12', {flags}]\nfortran = ['gfortran-12', {flags}]\n\
                 openacc = ['-fopenacc']"
            ),
        )
        .with("llvm-22-cpu", "preset = 'llvm'\narch = 'cpu'\nc = ['clang-22']")
}

/// A site whose modules `gcc/12` and `gcc/16` both leave the system's GCC in place.
fn site_rig() -> Rig {
    let rig = Rig::new();
    rig.module("gcc/12", "setenv('GCC_MODULE', '12')");
    rig.module("gcc/16", "setenv('GCC_MODULE', '16')");
    rig
}

#[test]
fn the_first_run() {
    let rig = first_run_rig();
    follow("first-run.md", &rig, |command| rig.shell(command));
    assert_eq!(rig.json("status my-campaign")["cases"], 2);
    assert!(rig.path("my-campaign/report/index.html").exists());
}

/// If the generator has changed, the page needs a seed that again gives a short case with this defect. A seed that
/// leaves 16 when divided by 61 is stored as a standalone program.
#[test]
fn the_worked_example() {
    let rig = Rig::new();
    follow("example.md", &rig, |command| rig.shell(command));
    let draft = &rig.json("status example")["drafts"][0];
    assert_eq!(draft["verdict"], "needs_human");
    assert!(draft["review"].to_string().contains("duplicate"), "{draft}");
}

#[test]
fn the_recipe_for_a_new_compiler() {
    let rig = site_rig().with_gcc();
    // Two cases find nothing, so the campaign begins with a finding.
    rig.offuzz(&format!("run --out upgrade --cases 0 --lang c {PLAIN}"));
    for folder in ["upgrade/findings", "reviewed"] {
        rig.shell(&format!("mkdir -p {folder} && cp -R '{ROOT}/findings/{FINDING}' {folder}"));
    }
    follow("new-compiler.md", &rig, |command| rig.at_site(command));
    assert!(rig.read(&format!("upgrade/findings/{FINDING}/versions.json")).contains("known_to_fail"));
    assert!(rig.read("results.xml").contains("still_failing"), "{}", rig.read("results.xml"));
    assert_eq!(rig.json("status tuesday")["carried_in"], 1);
}

#[test]
fn the_recipe_for_an_application() {
    let rig = first_run_rig();
    follow("application.md", &rig, |command| rig.shell(command));
    assert_eq!(rig.json("status near-app")["cases"], 2);
    assert!(rig.read("results.xml").contains("wrong_answer"), "{}", rig.read("results.xml"));
}

#[test]
fn the_recipe_for_a_bug() {
    let rig = first_run_rig();
    follow("own-bug.md", &rig, |command| rig.shell(command));
    assert!(rig.read("small.c").contains("lastprivate(last)"), "{}", rig.read("small.c"));
}

#[test]
fn the_recipe_for_a_cluster() {
    let rig = site_rig();
    let slurm = Slurm::start(&rig);
    follow("cluster.md", &rig, |command| slurm.shell(command));
    assert_eq!(rig.json("status week")["cases"], 2);
    assert!(rig.path("week/logs/1.jsonl").exists() && rig.path("week/report/index.html").exists());
}

fn manual() -> Vec<PathBuf> {
    let mut pages = entries(&Path::new(ROOT).join("docs"));
    pages.push(Path::new(ROOT).join("README.md"));
    pages
}

/// As GitHub names them.
fn anchors(page: &str) -> Vec<String> {
    let is_dropped = |letter: char| !(letter.is_alphanumeric() || "-_".contains(letter));
    let anchor = |heading: &str| heading.to_lowercase().replace(' ', "-").replace(is_dropped, "");
    captures(r"(?m)^#+ (.*)", page).into_iter().map(anchor).collect()
}

#[test]
fn links_lead_somewhere() {
    let others = ["CHANGELOG.md", "findings/README.md"].map(|name| Path::new(ROOT).join(name));
    for page in manual().iter().chain(&others) {
        let text = fs::read_to_string(page).unwrap();
        for link in captures(r"\]\(([^):]+)\)", &text) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            let has_anchor = || anchors(&fs::read_to_string(&target).unwrap()).contains(&anchor.into());
            assert!(target.exists() && (anchor.is_empty() || has_anchor()), "{}: {link}", page.display());
        }
    }
    let readme = fs::read_to_string(format!("{ROOT}/README.md")).unwrap();
    for page in entries(&Path::new(ROOT).join("docs")) {
        assert!(readme.contains(page.strip_prefix(ROOT).unwrap().to_str().unwrap()), "{}", page.display());
    }
}

#[test]
fn the_commands_and_flags_that_are_named_exist() {
    const FLAG: &str = r"(?:^|[\s`])(--[a-z][a-z-]*)";
    let rig = Rig::new();
    let overview = rig.offuzz("--help");
    let mut commands = captures(r"(?m)^  ([a-z]+)  ", &overview);
    commands.retain(|&command| command != "help");
    let help = |command: &str| rig.offuzz(&format!("{command} --help"));
    let all_help = String::from_iter(commands.iter().map(|command| help(command))) + &overview;

    for page in manual() {
        let text = fs::read_to_string(&page).unwrap().replace("\\\n", "");
        let inline = captures(r"`offuzz ([a-z][^`]*)`", &text);
        let in_blocks =
            text.split("```").filter(|part| part.starts_with("sh") || part.starts_with("console"));
        let lines = in_blocks.flat_map(|block| captures(r"(?m)^(?:\$ |srun .* )?offuzz ([^#\n]*)", block));
        for usage in inline.into_iter().chain(lines) {
            let help = help(usage.split(' ').next().unwrap());
            for flag in captures(FLAG, usage) {
                assert!(captures(FLAG, &help).contains(&flag), "{}: offuzz {usage}", page.display());
            }
        }
        for flag in captures(r"`(--[a-z][^`]*)`", &text).into_iter().flat_map(|code| captures(FLAG, code)) {
            assert!(captures(FLAG, &all_help).contains(&flag), "{}: {flag}", page.display());
        }
    }
    let reference = fs::read_to_string(format!("{ROOT}/docs/commands.md")).unwrap();
    assert!(commands.contains(&"run"), "{overview}");
    for command in commands {
        assert!(reference.contains(&format!("`{command}`")), "docs/commands.md lacks {command}");
    }
}
