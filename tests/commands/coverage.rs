//! The atoms and atom pairs that `status` reports.

use std::collections::BTreeSet;

use offuzz_generator::{Profile, Request};
use offuzz_grammar::{Language, Version};
use serde_json::{Value, json};

use crate::rig::{CRASH, IS_CASE, PLAIN, Rig};

#[test]
fn status_counts_the_atoms_that_the_programs_name() {
    let crash = format!("if {IS_CASE}; then {CRASH}; fi");
    let rig = Rig::new().with_wrapped_gcc("sound", "").with_wrapped_gcc("broken", &crash);
    rig.offuzz(&format!("run --out out --cases 1 --no-triage {PLAIN}"));
    rig.offuzz("run --out out --cases 3 --no-triage --toolchain sound");
    let log = rig.read("out/logs/0.jsonl");
    let records = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let small = records.filter_map(|record| record["profile"]["small"].as_u64()).next().unwrap() as u32;
    let excluded = Vec::from_iter(PLAIN.rsplit(' ').next().unwrap().split(',').map(String::from));
    let request = Request::new([(Language::C, Version::V4_5)], &[], &excluded).unwrap();
    let atoms_of = |seed| -> Vec<String> {
        let program = request.generate_for(&Profile { small, ..Profile::default() }, seed).unwrap().program();
        let header = program.lines().find_map(|line| line.strip_prefix("// atoms: ")).unwrap();
        header.split(", ").map(String::from).collect()
    };
    let cases = Vec::from_iter((0..3).map(atoms_of));

    let (status, table) = (rig.json("status out"), rig.offuzz("status out"));
    for (variant, cases) in [(&status["variants"][0], &cases[..]), (&status["variants"][1], &cases[..1])] {
        let (mut atoms, mut pairs) = (BTreeSet::new(), BTreeSet::new());
        for case in cases {
            for atom in case {
                atoms.insert(atom);
                pairs.extend(case.iter().filter(|other| *other < atom).map(|other| (other, atom)));
            }
        }
        assert_eq!([&variant["atoms"], &variant["atom_pairs"]], [atoms.len(), pairs.len()]);
        let row =
            format!("{} c openmp {} {} ", variant["toolchain"].as_str().unwrap(), atoms.len(), pairs.len());
        assert!(table.split_whitespace().collect::<Vec<_>>().join(" ").contains(&row), "{row} in {table}");
    }
    let atom = &cases[0][0];
    assert_eq!(status["variants"][1]["by_atom"][atom], json!({"passed": 0, "built": 0, "failed": 1}));
    let sound = &status["variants"][0]["by_atom"][atom];
    assert!(sound["failed"] == 0 && (sound["passed"] != 0 || sound["built"] != 0), "{sound}");
    assert_eq!(status["atom_pairs"], status["variants"][0]["atom_pairs"]);
}

#[test]
fn a_long_log_is_read_whole_also_where_it_names_no_atoms() {
    let rig = Rig::new().with_wrapped_gcc("gcc", "");
    rig.offuzz("run --out out --cases 0");
    let case = |seed| json!({"case": {"seed": seed, "runs": [[0, "-O2", "pass"]]}}).to_string() + "\n";
    let log = rig.read("out/logs/0.jsonl") + &(0..60_000).map(case).collect::<String>();
    rig.write("out/logs/0.jsonl", &log);
    let status = rig.json("status out");
    assert_eq!([&status["cases"], &status["atoms"]], [60_000, 0]);

    rig.write("out/logs/0.jsonl", &format!("{log}garbage\n"));
    assert!(rig.offuzz("status out").contains(&format!("damaged at line {}", log.lines().count() + 1)));
}
