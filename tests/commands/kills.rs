//! SIGKILL and a full disk, at any moment.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::Value;

use crate::rig::{CRASH, IS_CASE, PLAIN, Rig, assert_refused, entries, files, on_source, text, wait_until};

/// The whole lines of all logs.
fn logged_lines(rig: &Rig) -> Vec<String> {
    let logs = files(&rig.path("out/logs")).into_iter().filter(|(name, _)| name.ends_with(".jsonl"));
    let whole = |(_, bytes): (_, Vec<u8>)| {
        Vec::from_iter(
            text(&bytes).split_inclusive('\n').filter(|line| line.ends_with('\n')).map(String::from),
        )
    };
    logs.flat_map(whole).collect()
}

/// Each round has one to three workers, which are killed at moments of their own.
fn survives_kills(kills: usize, more_faults: &str) {
    let faults = format!("if grep -q num_teams program.c; then {CRASH}; fi; {more_faults}");
    let rig = Rig::new().with_wrapped_gcc("planted", &faults);
    let flags = format!(
        "--out out --batch 2 --reduce-time 2s --atoms omp.clause.num_teams,omp.clause.firstprivate {PLAIN}"
    );
    let (mut dice, mut left, mut lines) = (fastrand::Rng::with_seed(6), kills, Vec::new());
    while left > 0 {
        let count = dice.usize(1..=3).min(left);
        left -= count;
        let start = |rank| {
            let mut run = rig.command(&format!("run --rank {rank} --workers {count} --jobs 1 {flags}"));
            run.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
        };
        for mut worker in Vec::from_iter((0..count).map(start)) {
            std::thread::sleep(Duration::from_millis(dice.u64(0..3000)));
            worker.kill().unwrap();
            let output = worker.wait_with_output().unwrap();
            assert_eq!(output.status.code(), None, "{}", text(&output.stderr));
        }
        let now = logged_lines(&rig);
        assert!(lines.iter().all(|line| now.contains(line)), "a record was lost");
        lines = now;
        if rig.path("out/campaign.json").exists() {
            let is_finished = |line: &&String| line.contains(r#""runs":[["#);
            assert_eq!(rig.json("status out")["cases"], lines.iter().filter(is_finished).count());
        }
    }

    let total = lines.iter().filter(|line| line.starts_with(r#"{"case""#)).count() + 6;
    rig.offuzz(&format!("run --cases {total} {flags}"));
    let (status, seeds) = (rig.json("status out"), rig.logged_seeds());
    assert!(status["cases"] == total && status["waiting"] == Value::Array(Vec::new()), "{status:#}");
    assert!(seeds.windows(2).all(|pair| pair[0] != pair[1]), "{seeds:?}");
    fs::remove_file(rig.path("out/.work/checkpoint.json")).ok();
    assert_eq!(rig.json("status out"), status);

    let drafts = rig.drafts();
    assert_eq!(drafts.iter().filter(|draft| draft.field("outcome") == "ice").count(), 1, "{status:#}");
    assert!(drafts.iter().all(|draft| draft.page().starts_with("# Draft finding")));
    assert_eq!(rig.failing_json("recheck out")["states"]["still_failing"], drafts.len());
    assert_eq!(entries(&rig.path("scratch")), [] as [&Path; 0]);
    println!("{kills} kills, {total} cases, {} findings", drafts.len());
}

#[test]
fn a_few_kills_lose_and_repeat_nothing() {
    survives_kills(5, "");
}

#[test]
#[ignore = "takes minutes; `make kills` runs it"]
fn a_hundred_kills_lose_and_repeat_nothing() {
    survives_kills(100, &on_source("s/firstprivate/private/g"));
}

#[test]
fn a_kill_ends_the_builds_and_the_next_run_removes_the_rest_and_spares_a_living_one() {
    let script = format!(
        r#"if {IS_CASE}; then
             sleep 600 & echo $! >"$0.child"; setsid sleep 600 & echo $! >"$0.part"; mv "$0.part" "$0.stray"; wait
           fi"#
    );
    let rig = Rig::new().with_wrapped_gcc("slow", &script);
    let mut run = rig.command("run --out out --cases 1").stderr(Stdio::null()).spawn().unwrap();
    wait_until("a build hangs", || rig.path("slow.stray").exists());
    let is_alive = |file| {
        let stat = fs::read_to_string(format!("/proc/{}/stat", rig.read(file).trim()));
        stat.is_ok_and(|stat| !stat.contains(") Z "))
    };
    let scratch = || entries(&rig.path("scratch")).len();

    let before = scratch();
    rig.offuzz("toolchains");
    let spared = (is_alive("slow.child"), is_alive("slow.stray"), scratch());
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!(spared, (true, true, before));
    wait_until("the compiler's child is dead", || !is_alive("slow.child"));
    assert!(scratch() > 0 && is_alive("slow.stray"));

    rig.offuzz("toolchains");
    assert_eq!(scratch(), 0);
    wait_until("the child that left its group is dead", || !is_alive("slow.stray"));
}

#[test]
fn a_change_of_a_finding_that_a_kill_cut_short_is_completed() {
    let rig = Rig::new().with_wrapped_gcc("planted", &format!("if {IS_CASE}; then {CRASH}; fi"));
    rig.offuzz(&format!("run --out out --cases 1 --reduce-time 0s {PLAIN}"));
    let draft = rig.only_draft();
    let page = draft.page();
    fs::create_dir(rig.path("out/.work/pending")).unwrap();
    rig.write("out/.work/pending/.target", &format!("findings/{}", draft.field("signature")));
    rig.write("out/.work/pending/finding.md", &page);
    fs::write(draft.folder.join("finding.md"), "The page before the change").unwrap();
    rig.offuzz("run --out out --cases 0");
    assert_eq!(draft.page(), page);
}

/// A limit on the size of files stands for the disk: the log is the largest, and a record is cut in two.
#[test]
fn a_full_disk_ends_a_run_with_whole_records() {
    let rig = Rig::new().with_wrapped_gcc("gcc", "");
    let flags = format!("--out out --batch 1 --no-triage {PLAIN}");
    rig.offuzz(&format!("run --cases 2 {flags}"));
    let padding = format!("{{\"skipped\":{{\"seeds\":[{}0]}}}}\n", "0,".repeat(1 << 20));
    rig.write("out/logs/0.jsonl", &(rig.read("out/logs/0.jsonl") + &padding));

    let run = rig.command(&format!("run {flags}")).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("it goes on", || rig.read("out/progress.log").contains("Going on"));
    let room = Some(rig.read("out/logs/0.jsonl").len() as u64 + 200);
    prlimit(Some(Pid::from_child(&run)), Resource::Fsize, Rlimit { current: room, maximum: room }).unwrap();
    assert_refused(&run.wait_with_output().unwrap(), &["cannot write to out/logs/0.jsonl", "free space"]);
    assert!(rig.read("out/logs/0.jsonl").ends_with('\n'));
    assert_eq!(entries(&rig.path("scratch")), [] as [&Path; 0]);

    let total = rig.logged_seeds().len() + 4;
    rig.offuzz(&format!("run --cases {total} {flags}"));
    assert_eq!((rig.logged_seeds().len(), &rig.json("status out")["cases"]), (total, &total.into()));
}
