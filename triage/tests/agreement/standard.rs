//! Without its directives, a program is standard C, C++ or Fortran. With them, it keeps to the rules of its scopes.

use std::process::Command;

use offuzz_grammar::{Atom, Building, Case, Language, Version};
use tempfile::TempDir;

use crate::witnesses::asked_for;

fn assert_every_base_atom_is_standard(language: Language, prefix: &str, compiler: &[&str]) {
    let (folder, mut checked) = (TempDir::new().unwrap(), 0);
    let file = format!("program.{}", language.extension());
    for atom in Atom::all().filter(|atom| atom.to_string().starts_with(prefix)) {
        let Some(drawn) = asked_for(atom, language, Version::V5_2, checked) else { continue };
        let in_one_file = Case { building: Building::default(), ..drawn.case };
        std::fs::write(folder.path().join(&file), in_one_file.program(language, &[])).unwrap();
        let mut command = Command::new(compiler[0]);
        command.args(&compiler[1..]).args(["-fsyntax-only", &file]).current_dir(folder.path());
        let output = command.output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        // gfortran 12 loses the kind of an implied loop's variable in a constant expression. Later releases keep it.
        let is_its_own_fault = errors.matches("Error:").count() == 1
            && errors.contains("Different type kinds")
            && errors.contains("([(");
        assert!(output.status.success() || is_its_own_fault, "{atom}: {errors}");
        checked += 1;
    }
    assert!(checked >= 30, "{checked}");
}

#[test]
fn c() {
    assert_every_base_atom_is_standard(Language::C, "base.", &["clang-22", "-std=c11", "-pedantic-errors"]);
}

#[test]
fn cxx() {
    let compiler = ["clang++-22", "-std=c++20", "-pedantic-errors", "-Wno-unknown-attributes"];
    assert_every_base_atom_is_standard(Language::Cxx, "cxx.", &compiler);
}

#[test]
fn fortran() {
    assert_every_base_atom_is_standard(Language::Fortran, "base.", &["gfortran-12", "-std=f2018"]);
}

#[test]
fn a_fortran_scope_declares_the_reductions_that_it_uses() {
    let folder = TempDir::new().unwrap();
    for seed in 0..6 {
        let atom = offuzz_grammar::Form::DeclareReduction.into();
        let drawn = asked_for(atom, Language::Fortran, Version::V4_5, seed).unwrap();
        let in_one_file = Case { building: Building::default(), ..drawn.case };
        std::fs::write(folder.path().join("program.f90"), in_one_file.program(Language::Fortran, &[]))
            .unwrap();
        let mut command = Command::new("gfortran-12");
        command.args(["-fopenmp", "-fsyntax-only", "program.f90"]).current_dir(folder.path());
        let errors = String::from_utf8(command.output().unwrap().stderr).unwrap();
        assert!(!errors.contains("DECLARE REDUCTION"), "{errors}");
    }
}
