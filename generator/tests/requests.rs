//! What a request gives, and which requests are refused.

use std::collections::{BTreeMap, BTreeSet};

use offuzz_generator::{AtomEntry, Generated, Request, RequestError, atom_table};
use offuzz_grammar::Language::{C, Cxx, Fortran};
use offuzz_grammar::{Atom, Construct, Language, Model, Stmt, Version};
use offuzz_oracle::{Effect, Evidence, effect};
use rayon::prelude::*;

fn request(languages: &[Language], atoms: &[&str], exclude: &[&str]) -> Result<Request, RequestError> {
    request_in(Model::OpenMp, languages, atoms, exclude)
}

fn request_in(
    model: Model,
    languages: &[Language],
    atoms: &[&str],
    exclude: &[&str],
) -> Result<Request, RequestError> {
    let owned = |ids: &[&str]| ids.iter().map(|&id| id.to_owned()).collect::<Vec<_>>();
    let newest = languages.iter().map(|&language| (language, model.newest()));
    Request::new(newest, &owned(atoms), &owned(exclude))
}

fn cases(request: &Request, count: u64) -> Vec<Generated> {
    (0..count).map(|seed| request.generate(seed).unwrap()).collect()
}

fn ids(generated: &Generated) -> BTreeSet<String> {
    generated.case.atoms(generated.language).iter().map(Atom::to_string).collect()
}

/// A change here changes what seeds give, and so needs a new version of the generator.
#[test]
fn golden_seeds() {
    let expected = |generated: &Generated| {
        let program = generated.program();
        let result = program.lines().find_map(|line| line.split_once("expected: RESULT "));
        format!("{} {}", generated.id(), result.unwrap().1)
    };
    let drawn: Vec<_> = cases(&request(&[C, Fortran], &[], &[]).unwrap(), 4).iter().map(expected).collect();
    let golden = [
        "c-0 checksum=1809015138 ran_on_host=0",
        "fortran-1 checksum=1238350677 ran_on_host=0",
        "c-2 checksum=1737800653 ran_on_host=0",
        "fortran-3 checksum=1620976172 ran_on_host=0",
    ];
    assert_eq!(drawn, golden);
}

#[test]
fn an_open_request_reaches_most_atoms_and_wastes_little() {
    let cases = cases(&request(&[C, Cxx, Fortran], &[], &[]).unwrap(), 480);
    let seen: BTreeSet<_> = cases.iter().flat_map(ids).collect();
    // A campaign draws the options, for a whole batch.
    let is_drawn = |atom: &Atom| atom.since() < Version::V6_0 && !matches!(atom, Atom::Option(_));
    let older = Atom::all().filter(is_drawn).map(|atom| atom.to_string());
    let (reached, missed): (Vec<_>, Vec<_>) = older.partition(|id| seen.contains(id));
    assert!(reached.len() > 9 * missed.len(), "{missed:?}");
    assert!(!seen.contains("omp.clause.unified_shared_memory"), "only a request brings it");
    let attempts: u32 = cases.iter().map(|case| case.attempts).sum();
    assert!(attempts < 510, "{attempts} attempts");
    let copy_mode_only =
        cases.iter().filter(|case| case.expectation.evidence == Evidence::CopyModeOnly).count();
    assert!((48..240).contains(&copy_mode_only), "{copy_mode_only} need separate memory");
    for case in cases.iter().filter(|case| case.language == Fortran) {
        let program = case.program();
        let too_long = program.lines().find(|line| !line.starts_with("! ") && line.len() > 132);
        assert_eq!(too_long, None, "{}", case.id());
    }
}

#[test]
fn every_generated_atom_and_pair_can_be_asked_for() {
    atom_table().into_par_iter().filter(|entry| entry.generated).for_each(|entry| {
        let mut wanted = entry.id.trim_start_matches("pair.").split('+').map(|id| Atom::from_id(id).unwrap());
        // A request is made only if it gives a case in each of its languages.
        let request = request_in(*entry.models.keys().next().unwrap(), &[C, Cxx, Fortran], &[&entry.id], &[])
            .expect(&entry.id);
        let case = request.generate(entry.id.len() as u64).unwrap();
        let held = case.case.atoms(case.language);
        assert!(wanted.all(|atom| held.contains(&atom)), "{} lacks {}", case.id(), entry.id);
        let languages = BTreeSet::from([0, 1, 2].map(|seed| request.language_and_model_of(seed).0));
        assert_eq!(Vec::from_iter(languages), entry.languages, "{}", entry.id);
    });
}

#[test]
fn every_atom_that_both_models_have_can_be_asked_for_in_openacc() {
    let shared = atom_table().into_par_iter().filter(|entry| entry.models.len() == 2);
    // A request is made only if it gives a case in each of its languages.
    let refusal = |entry: AtomEntry| {
        let refusal = request_in(Model::OpenAcc, &[C, Cxx, Fortran], &[&entry.id], &[]).err()?;
        Some(format!("{}: {refusal}", entry.id))
    };
    assert_eq!(shared.filter_map(refusal).collect::<Vec<_>>(), [] as [String; 0]);
}

#[test]
fn every_other_atom_has_its_reason_and_few_are_the_catalogs() {
    let omitted: Vec<_> = atom_table().into_iter().filter(|entry| !entry.generated).collect();
    omitted.iter().for_each(|entry| assert!(entry.reason.is_some(), "{} has no reason", entry.id));
    let is_the_catalogs = |entry: &&AtomEntry| Atom::catalog().any(|id| id == entry.id);
    assert!(Atom::catalog().count() - omitted.iter().filter(is_the_catalogs).count() >= 400);
}

#[test]
fn a_clause_that_is_asked_for_affects_result() {
    for id in
        ["omp.clause.map.always", "omp.clause.dist_schedule", "omp.clause.private", "omp.clause.depend.out"]
    {
        for generated in cases(&request(&[C, Fortran], &[id], &[]).unwrap(), 4) {
            let effect = effect(
                &generated.case,
                generated.language,
                &generated.expectation,
                Atom::from_id(id).unwrap(),
            );
            assert!(effect > Effect::None, "{id} in {}", generated.id());
        }
    }
}

#[test]
fn some_cases_are_as_large_as_real_codes() {
    fn depth(block: &[Stmt]) -> usize {
        block
            .iter()
            .flat_map(Stmt::blocks)
            .map(|inner| usize::from(!inner.is_empty()) + depth(inner))
            .max()
            .unwrap_or(0)
    }
    let cases = cases(&request(&[C], &[], &[]).unwrap(), 200);
    let most = |figure: fn(&Construct) -> usize| {
        cases
            .iter()
            .flat_map(|generated| generated.case.constructs())
            .map(|(_, construct)| figure(construct))
            .max()
            .unwrap()
    };
    assert!(most(|construct| construct.clauses.len()) >= 12 && most(Construct::depth) == 5);
    assert!(most(|construct| construct.clauses.iter().map(|clause| clause.items.len()).sum()) >= 36);
    assert!(most(|construct| depth(&construct.body)) >= 7);
}

#[test]
fn every_atom_but_map_can_be_excluded() {
    let all: Vec<_> = Atom::all().map(|atom| atom.to_string()).filter(|id| id != "omp.clause.map").collect();
    all.par_iter().zip(0..all.len()).for_each(|(id, seed)| {
        let case = request(&[C], &[], &[id]).unwrap().generate(seed as u64).unwrap();
        assert!(!ids(&case).contains(id), "{} holds {id}", case.id());
    });
}

#[test]
fn wildcards_and_pairs() {
    let wanted = ["pair.omp.clause.reduction.m*+omp.clause.collapse"];
    let excluded = ["*simd", "pair.omp.clause.if+omp.clause.collapse"];
    for case in cases(&request(&[C], &wanted, &excluded).unwrap(), 20) {
        let ids = ids(&case);
        assert!(
            ids.contains("omp.clause.collapse")
                && ids.iter().any(|id| id.starts_with("omp.clause.reduction.m"))
        );
        assert!(!ids.contains("omp.clause.if") && !ids.iter().any(|id| id.ends_with("simd")), "{ids:?}");
    }
}

#[test]
fn no_case_is_newer_than_asked() {
    let only = |atoms: &[String]| Request::new(BTreeMap::from([(Fortran, Version::V4_5)]), atoms, &[]);
    assert!(cases(&only(&[]).unwrap(), 10).iter().all(|case| case.case.version == Version::V4_5));
    let error = only(&["form.omp.target_update_strided".to_owned()]).unwrap_err().to_string();
    assert!(error.contains("fortran up to OpenMP 4.5"), "{error}");
}

#[test]
fn requests_that_cannot_be_met_say_why() {
    let refused: [(&[&str], &[&str], &str); 7] = [
        (&["omp.clause.colapse"], &[], "the nearest is `omp.clause.collapse`"),
        (&[], &["omp.nothing.*"], "unknown atom `omp.nothing.*`"),
        (&["pair.omp.clause.if+omp.clause.iff"], &[], "unknown atom `omp.clause.iff`"),
        (&["base.device.host_data_generic"], &[], "does not generate it"),
        (&["omp.clause.reduction.eqv"], &[], "no atom of --atoms exists in c"),
        (&["omp.clause.if"], &["omp.clause.i*"], "escapes --exclude"),
        (&[], &["omp.directive.target*"], "exclude less"),
    ];
    for (atoms, exclude, words) in refused {
        let error = request(&[C], atoms, exclude).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    assert!(request(&[C], &[], &["base.device.host_data_generic"]).is_ok());
}
