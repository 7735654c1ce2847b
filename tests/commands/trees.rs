//! Trees from someone else's files.

use std::fs;
use std::path::Path;

use offuzz_generator::Request;
use offuzz_grammar::build::{each, map, observe, omp, set};
use offuzz_grammar::{Batch, Case, Housing, Language, Leaf, MapType, Scalar, Version};
use offuzz_oracle::interpret;
use offuzz_triage::{CheckedCase, Draft};
use serde_json::{Value, json};

use crate::rig::{CRASH, IS_CASE, PLAIN, Rig, entries, text};

fn request(languages: &[Language]) -> Request {
    Request::new(languages.iter().map(|&language| (language, Version::V6_0)), &[], &[]).unwrap()
}

fn write_finding(rig: &Rig, folder: &str, case: &Case) {
    fs::create_dir_all(rig.path(folder)).unwrap();
    rig.write(&format!("{folder}/case.json"), &serde_json::to_string(case).unwrap());
    rig.write(&format!("{folder}/result.json"), r#"{"language": "c"}"#);
}

fn kernel(name: &str, extent: i64) -> Case {
    let mut case = Case::new(Version::V5_2);
    let (a, i) = (case.array(name, Scalar::I32, &[extent]), case.counter("i"));
    case.body =
        vec![omp([Leaf::Target], [map(MapType::From, a)], [each(i, 0..4, [set(a.at(i), i)])]), observe(a)];
    case
}

#[test]
fn a_tree_beyond_a_limit_is_refused_with_the_limit() {
    let rig = Rig::new();
    let (mut deep, mut long) = (kernel("a", 4), kernel("a", 4));
    let threads = (0..30).fold(Vec::new(), |inner, _| vec![omp([Leaf::Parallel], [], inner)]);
    deep.body.push(omp([Leaf::Target], [], threads));
    long.body.extend(vec![long.body[1].clone(); 200_000]);
    for (case, phrase) in [
        (kernel("a b;", 4), "a name of its own"),
        (kernel("a", 2_000_000_000), "1000000 cells"),
        (deep, "steps of the interpreter"),
        (long, "20000 statements"),
    ] {
        write_finding(&rig, "theirs", &case);
        rig.refuses("generate --out g --cases 1 --seeds theirs", &["theirs/case.json", phrase]);
    }
    write_finding(&rig, "all/refused", &kernel("a", 3));
    write_finding(&rig, "all/accepted", &kernel("a", 4));
    let output = rig.command("generate --out g --cases 1 --seeds all").output().unwrap();
    let warnings = text(&output.stderr);
    assert!(
        output.status.success() && warnings.contains("refused/case.json: the case is refused"),
        "{warnings}"
    );
}

#[test]
fn the_rest_of_a_batch_is_checked_too() {
    let rig = Rig::new();
    let shipped = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("findings"));
    let finding = shipped.iter().find(|folder| folder.join("program.c").exists()).unwrap();
    for file in ["case.json", "program.c"] {
        fs::copy(finding.join(file), rig.path(file)).unwrap();
    }
    let mut result: Value = serde_json::from_slice(&fs::read(finding.join("result.json")).unwrap()).unwrap();
    (result["program"]["housing"], result["program"]["range"]) = (Value::Null, json!([0, 1]));
    rig.write("result.json", &result.to_string());
    let read = |in_batch: &[Case]| {
        rig.write("company.json", &serde_json::to_string(in_batch).unwrap());
        Draft::read(&rig.path("")).err().map(|error| error.to_string()).unwrap_or_default()
    };
    let (legal, mut illegal) = (kernel("a", 4), kernel("a", 4));
    illegal.body.push(omp([Leaf::Target, Leaf::Simd], [], []));
    assert_eq!(read(&[legal.clone(), legal.clone()]), "");
    assert!(read(&[kernel("a b;", 4), legal.clone()]).contains("company.json: each variable needs a name"));
    assert!(read(&[illegal, legal.clone()]).contains("company.json: in case 0"));
    assert!(read(&[legal]).contains("company.json: a batch of 1"));
}

#[test]
fn the_largest_batch_can_be_fused() {
    let request = request(&[Language::C]);
    let cases = (0..).map(|seed| request.generate(seed).unwrap().case);
    let alike = cases.filter(|case| case.version == Version::V5_2 && case.requirements().is_empty());
    // A case has one type of pointer to functions, so two cases with such pointers stay apart.
    let alike = alike.filter(|case| case.pointed_procedures().is_empty());
    // So do two with a choice that a compiler must build both ways, and two that need their files.
    let alike = alike.filter(|case| case.open_choices().next().is_none() && case.building.files.is_empty());
    let fused = alike.take(48).reduce(|all, next| all.followed_by(&next)).unwrap();
    assert_eq!(interpret(&fused, Language::C).err(), None);
}

/// The JSON pointer of every value.
fn pointers(value: &Value, pointer: String, all: &mut Vec<String>) {
    for (index, inner) in value.as_array().into_iter().flatten().enumerate() {
        pointers(inner, format!("{pointer}/{index}"), all);
    }
    for (key, inner) in value.as_object().into_iter().flatten() {
        pointers(inner, format!("{pointer}/{key}"), all);
    }
    all.push(pointer);
}

/// Changes one value in a way that mostly keeps the file's format.
fn damage(tree: &mut Value, pointers: &[String], dice: &mut fastrand::Rng) -> Option<()> {
    const NUMBERS: [i64; 10] = [0, 1, 2, -1, 9, 1000, 999_999, i32::MAX as i64, i64::MAX, i64::MIN];
    let key =
        |pointer: &str| pointer.rsplit('/').find(|part| part.parse::<usize>().is_err()).map(String::from);
    let pointer = dice.choice(pointers)?;
    let alike: Vec<_> = pointers.iter().filter(|other| key(other) == key(pointer)).collect();
    let other = tree.pointer(dice.choice(alike)?)?.clone();
    match tree.pointer_mut(pointer)? {
        Value::Number(number) if dice.bool() => *number = dice.choice(NUMBERS)?.into(),
        Value::String(name) if pointer.ends_with("/name") => name.push_str("planted"),
        Value::Array(list) if !list.is_empty() && dice.bool() => {
            let at = dice.usize(..list.len());
            if dice.bool() { list.truncate(at) } else { list.push(list[at].clone()) }
        }
        value => *value = other,
    }
    Some(())
}

#[test]
fn a_damaged_tree_is_refused_or_printed_but_never_panics() {
    let request = request(&[Language::C, Language::Fortran]);
    let (mut dice, mut accepted, mut refused) = (fastrand::Rng::with_seed(1), 0, 0);
    let cases = (0..).map(|seed| request.generate(seed).unwrap());
    // A longer search takes `DAMAGED_CASES=1000`.
    let count = std::env::var("DAMAGED_CASES").map_or(20, |count| count.parse().unwrap());
    for generated in cases.filter(|generated| generated.case.statements().len() < 50).take(count) {
        let (tree, language) = (serde_json::to_value(&generated.case).unwrap(), generated.language);
        let mut all = Vec::new();
        pointers(&tree, String::new(), &mut all);
        for _ in 0..40 {
            let mut tree = tree.clone();
            for _ in 0..dice.usize(1..=2) {
                damage(&mut tree, &all, &mut dice);
            }
            let Ok(case) = serde_json::from_value::<Case>(tree) else { continue };
            // Triage matches triggers against a stored failure before it interprets it.
            case.atoms(language);
            if case.check(language).is_ok() {
                assert!(!Batch::new(&[&case], language).source.contains("planted"));
            }
            match CheckedCase::new(case, language) {
                Ok(checked) => accepted += checked.self_checking_program(Housing::Main, &[]).len().min(1),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(accepted > 50 && refused > 50, "{accepted} accepted, {refused} refused");
}

#[test]
fn what_rests_on_a_program_that_is_now_refused_blames_no_compiler() {
    let rig = Rig::new().with_wrapped_gcc("planted", &format!("if {IS_CASE}; then {CRASH}; fi"));
    rig.offuzz(&format!("run --out out --cases 1 {PLAIN}"));
    let mut draft = rig.only_draft();
    draft.result.as_object_mut().unwrap().remove("attribution");
    fs::write(draft.folder.join("result.json"), draft.result.to_string()).unwrap();
    fs::write(draft.folder.join("case.json"), json!(kernel("a", 3)).to_string()).unwrap();
    let stored = entries(&entries(&rig.path("out/failures"))[0]).remove(0);
    let mut record: Value = serde_json::from_slice(&fs::read(stored.join("sighting.json")).unwrap()).unwrap();
    record["case"] = json!(kernel("a", 3));
    fs::write(stored.join("sighting.json"), record.to_string()).unwrap();
    fs::remove_file(stored.join("triaged")).unwrap();

    rig.offuzz("triage out");
    assert_eq!(rig.only_draft().fields(["verdict", "rule"]), ["our_bug", "illegal-program"]);
    assert!(rig.json("status out")["waiting"] == json!([]) && stored.join("sighting.json").exists());
}
