//! In Fortran, a case's modules and submodules, and the files that they stand in.

use super::files::{Files, Part};
use super::fortran_scope::{declare, scope, speller};
use super::{Text, fortran_operators, fortran_procedures, fortran_types};
use crate::{Case, Language, Storage, SyntaxForm};

/// A `requires` directive must come before every device construct of a file, so all units get it from one module.
pub(super) fn requirements(files: &mut Files, cases: &[&Case]) {
    let Some(directive) = cases.first().and_then(|case| speller(case).requires()) else { return };
    let is_one_file = cases.iter().all(|case| case.building.files.is_empty());
    let text = files.text(if is_one_file { Part::Main } else { Part::Requirements });
    text.line("module requirements");
    text.indented(|text| text.directive(&directive));
    text.line("end module");
    text.blank();
}

/// One module for each file, from the last. Returns their names, of which the first is `stem`.
pub(super) fn define(files: &mut Files, case: &Case, stem: &str) -> Vec<String> {
    let (last, mut modules) = (case.building.files.len(), Vec::new());
    for number in (0..=last).rev() {
        let name = if number == last { stem.into() } else { format!("{stem}_{}", ["steps", "work"][number]) };
        let has_submodule = number > 0 && case.building.files[number - 1].has_submodule;
        let [mut head, mut procedures, mut bodies] =
            [(); 3].map(|()| Text::new(Language::Fortran, case.model()));
        if number == last {
            declarations(&mut head, case, stem);
            fortran_operators::define(&mut head, &mut procedures, case);
        }
        let in_file = case
            .definitions()
            .filter(|it| !it.signature.has(SyntaxForm::Internal) && case.file_of(it.id()) == number);
        for procedure in in_file {
            if has_submodule {
                fortran_procedures::define_apart(&mut head, &mut bodies, case, procedure);
            } else {
                fortran_procedures::define(&mut procedures, case, procedure, "");
            }
            if procedure.signature.has(SyntaxForm::Generic) {
                fortran_procedures::overload(&mut head, &mut procedures, case, procedure);
            }
        }
        if number == 0 && head.lines() + procedures.lines() == 0 {
            continue;
        }
        let text = files.text(Part::of(case, number, false));
        unit(text, case, [&format!("module {name}"), "end module"], &modules, [head, procedures]);
        if has_submodule {
            let ends = [&format!("submodule ({name}) {name}_body"), "end submodule"];
            unit(
                files.text(Part::of(case, number, true)),
                case,
                ends,
                &[],
                [Text::new(Language::Fortran, case.model()), bodies],
            );
        }
        modules.push(name);
    }
    modules
}

fn unit(
    text: &mut Text,
    case: &Case,
    [opening, end]: [&str; 2],
    used: &[String],
    [head, procedures]: [Text; 2],
) {
    text.line(opening);
    text.indented(|text| scope(text, case, used, &head.finish()));
    if procedures.lines() > 0 {
        text.line("contains");
        text.indented(|text| text.verbatim(&procedures.finish()));
    }
    text.line(end);
    text.blank();
}

/// The case's types, globals and declarative directives.
fn declarations(code: &mut Text, case: &Case, module: &str) {
    fortran_types::define(code, case);
    for global in case.ids().filter(|&id| case[id].storage.is_at_file_scope()) {
        let (name, storage) = (&case[global].name, case[global].storage);
        if storage == Storage::Enumerator {
            code.verbatim(&format!(
                "enum, bind(c)\n  enumerator :: {name} = {}\nend enum",
                case[global].initial[0]
            ));
            continue;
        }
        declare(code, case, [global].into_iter());
        if storage == Storage::Common {
            // The name of a common block is the whole program's.
            let block = format!("/{module}_{name}/");
            code.line(&format!("common {block} {name}"));
            code.directive(&speller(case).global(global, &block));
        } else if storage != Storage::Constant {
            code.directive(&speller(case).global(global, name));
        }
    }
    speller(case).mappers().iter().for_each(|it| code.directive(it));
}
