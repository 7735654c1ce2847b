//! In C, what stands at file scope, and in which file.

use super::c_scope::{declaration, definition, speller};
use super::files::{Files, HEADER, Part};
use super::{Text, c_procedures, c_scope, cxx_classes, cxx_closures, cxx_procedures};
use crate::{Case, Language, Storage, StructureId, SyntaxForm, VarId};

/// Where the lines go that every file needs. That is a header if there are several, and the main file includes it.
pub(super) fn common_text<'f>(files: &'f mut Files, cases: &[&Case]) -> &'f mut Text {
    if cases.iter().all(|case| case.building.files.is_empty()) {
        return files.main();
    }
    files.main().line(&format!("#include \"{HEADER}\""));
    files.text(Part::Header)
}

pub(super) fn file_scope(files: &mut Files, case: &Case) {
    let last = case.building.files.len();
    let text = files.text(if last == 0 { Part::Main } else { Part::Header });
    let start = text.lines();
    c_procedures::define_pointer_type(text, case);
    define_structures(text, case);
    speller(case).mappers().iter().for_each(|mapper| text.directive(mapper));
    let globals = Vec::from_iter(case.ids().filter(|&id| case[id].storage.is_at_file_scope()));
    globals.iter().for_each(|&id| declare_global(text, case, id));
    speller(case).reductions().iter().for_each(|declaration| text.directive(declaration));
    cxx_closures::define_foralls(text, case);
    let procedures =
        Vec::from_iter(case.live_procedures().into_iter().rev().filter_map(|id| case.procedure(id)));
    for &procedure in
        procedures.iter().filter(|it| case.is_exported(it.id()) && !it.signature.has(SyntaxForm::Method))
    {
        cxx_procedures::in_its_namespace(text, procedure, |text| {
            c_procedures::declare(text, case, procedure)
        });
    }
    if text.lines() > start {
        text.blank();
    }
    for number in 1..=last {
        files.text(Part::of(case, number, false));
    }
    for id in globals.into_iter().filter(|&id| last > 0 && case[id].storage != Storage::Enumerator) {
        files.text(Part::of(case, last, false)).line(&format!(
            "{}{};",
            qualifier(case, id),
            definition(case, id)
        ));
    }
    // Each comes after those that it calls.
    for procedure in procedures.into_iter().filter(|it| !it.signature.is_inline()) {
        let text = files.text(Part::of(case, case.file_of(procedure.id()), false));
        cxx_procedures::in_its_namespace(text, procedure, |text| c_procedures::define(text, case, procedure));
    }
}

fn qualifier(case: &Case, id: VarId) -> &'static str {
    if case[id].storage == Storage::Constant { "const " } else { "" }
}

fn declare_global(text: &mut Text, case: &Case, id: VarId) {
    let (variable, is_alone) = (&case[id], case.building.files.is_empty());
    let declared = match variable.storage {
        Storage::Enumerator => format!("enum {{ {} = {} }};", variable.name, variable.initial[0]),
        _ if variable.has(SyntaxForm::StaticMember) => format!("static {};", declaration(case, id)),
        _ if !is_alone => format!("extern {}{};", qualifier(case, id), declaration(case, id)),
        _ if variable.has(SyntaxForm::ConstexprVariable) => format!("constexpr {};", definition(case, id)),
        Storage::Constant => format!("static const {};", definition(case, id)),
        _ => format!("{};", definition(case, id)),
    };
    let declare = |text: &mut Text, declared: &str| {
        text.line(declared);
        if variable.storage != Storage::Enumerator {
            text.directive(&speller(case).global(id, &variable.name));
        }
    };
    let Some((scope, _)) = variable.name.split_once("::") else { return declare(text, &declared) };
    let (keyword, end) =
        if variable.has(SyntaxForm::StaticMember) { ("struct", "};") } else { ("namespace", "}") };
    text.line(&format!("{keyword} {scope} {{"));
    text.indented(|text| declare(text, &declared.replace(&format!("{scope}::"), "")));
    text.line(end);
    if variable.has(SyntaxForm::StaticMember) && is_alone {
        text.line(&format!("{};", definition(case, id)));
    }
}

fn define_structures(text: &mut Text, case: &Case) {
    for id in (0..case.structures.len()).map(StructureId) {
        if case.building.is_cxx {
            cxx_classes::define(text, case, id);
            continue;
        }
        let fields =
            Vec::from_iter((0..case[id].fields.len()).map(|number| c_scope::field(case, id, number) + ";"));
        text.line(&format!("{} {{ {} }};", case.structure_name(id, Language::C), fields.join(" ")));
    }
}
