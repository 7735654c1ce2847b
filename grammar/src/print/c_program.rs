//! Whole programs in C and C++.

use super::files::{Files, Mark};

use super::c_scope::{self, speller};
use super::{
    Text, c_files, cxx_library, digested, main_block, observed_types, observer, with_constants, with_model,
};
use crate::{Case, Language};

pub(super) fn program(files: &mut Files, case: &Case) {
    support(files, &[case]);
    c_files::file_scope(files, case);
    let text = files.main();
    text.line("int main(void) {");
    text.indented(|text| {
        body(text, case);
        text.line("return 0;");
    });
    text.line("}");
}

pub(super) fn batch(files: &mut Files, cases: &[&Case]) -> Vec<[Mark; 2]> {
    support(files, cases);
    let mut lines = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        let (first, case) = (files.mark(), &case.named_for(files.language, Some(index)));
        c_files::file_scope(files, case);
        let text = files.main();
        text.line(&format!("static void case_{index}(void) {{"));
        text.indented(|text| body(text, case));
        text.line("}");
        lines.push([first, files.mark()]);
        files.main().blank();
    }
    let text = files.main();
    let names: Vec<_> = (0..cases.len()).map(|index| format!("case_{index}")).collect();
    text.line(&format!("static void (*const cases[])(void) = {{{}}};", names.join(", ")));
    text.verbatim(&with_model(include_str!("support/driver.c"), text.model));
    lines
}

fn support(files: &mut Files, cases: &[&Case]) {
    let (language, text) = (files.language, c_files::common_text(files, cases));
    let headers = match language {
        Language::Cxx => cxx_library::headers(cases),
        _ => [
            ("complex.h", cases.iter().any(|case| case.has_complex())),
            ("math.h", cases.iter().any(|case| case.calls_mathematics(language))),
        ]
        .into_iter()
        .filter_map(|(header, is_needed)| is_needed.then_some(header))
        .collect(),
    };
    headers.iter().for_each(|header| text.line(&format!("#include <{header}>")));
    text.verbatim(&with_model(include_str!("support/common.h"), text.model));
    cases.first().and_then(|case| speller(case).requires()).iter().for_each(|it| text.directive(it));
    let text = files.main();
    text.blank();
    text.verbatim(&with_constants(include_str!("support/result.c")));
    for scalar in observed_types(cases) {
        let value = digested("value", scalar, language);
        text.line(&format!("OBSERVER({}, {}, {value})", observer(scalar), scalar.name(language)));
    }
    text.blank();
}

fn body(text: &mut Text, case: &Case) {
    for id in c_scope::bare_variables(case) {
        text.line(&format!("{};", c_scope::declaration(case, id)));
    }
    c_scope::set_up(text, case);
    text.blank();
    main_block(text, case, Language::C);
    text.line("print_result();");
}
