//! Whole programs in free-form Fortran.

use super::files::{Files, Mark};

use super::fortran_expr::type_name;
use super::fortran_scope;
use super::{
    Text, digested, fortran_modules, fortran_procedures, main_block, observed_types, observer,
    with_constants, with_model,
};
use crate::{Case, Language};

pub(super) fn program(files: &mut Files, case: &Case) {
    support(files, &[case]);
    unit(files, case, "shared", ["program main", "end program"]);
}

pub(super) fn batch(files: &mut Files, cases: &[&Case]) -> Vec<[Mark; 2]> {
    support(files, cases);
    let mut lines = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        let (first, case) = (files.mark(), case.named_for(Language::Fortran, Some(index)));
        unit(
            files,
            &case,
            &format!("shared_{index}"),
            [&format!("subroutine case_{index}()"), "end subroutine"],
        );
        lines.push([first, files.mark()]);
        files.main().blank();
    }
    let text = files.main();
    let calls: String =
        (0..cases.len()).map(|index| format!("    case ({index}); call case_{index}()\n")).collect();
    let uses = cases.first().map_or("", |case| fortran_scope::requirements_use(case));
    let driver = with_model(include_str!("support/driver.f90"), text.model).replace("$CALLS\n", &calls);
    text.verbatim(&driver.replace("  $USES\n", &uses.replace("use", "  use")));
    lines
}

/// The case's modules, and the program unit that holds its statements.
fn unit(files: &mut Files, case: &Case, module: &str, [opening, end]: [&str; 2]) {
    let modules = [vec!["results".into()], fortran_modules::define(files, case, module)].concat();
    let text = files.main();
    let mut code = Text::new(Language::Fortran, case.model());
    fortran_scope::declare_in_unit(&mut code, case, case.ids());
    fortran_scope::set_up(&mut code, case);
    code.blank();
    main_block(&mut code, case, Language::Fortran);
    code.line("call print_result()");
    text.line(opening);
    text.indented(|text| fortran_scope::scope(text, case, &modules, &code.finish()));
    fortran_procedures::contained(text, case, None);
    text.line(end);
}

fn support(files: &mut Files, cases: &[&Case]) {
    fortran_modules::requirements(files, cases);
    let text = files.main();
    text.verbatim(&with_constants(include_str!("support/result.f90")));
    for scalar in observed_types(cases) {
        let value = digested("x(i)", scalar, Language::Fortran);
        let template = include_str!("support/observer.f90");
        let named = template.replace("$NAME", &observer(scalar)).replace("$TYPE", &type_name(scalar));
        text.verbatim(&named.replace("$VALUE", &value));
    }
    text.line("end module");
    text.blank();
}
