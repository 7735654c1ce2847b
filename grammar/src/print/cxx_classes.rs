//! The definitions of structures in C++: base classes, templates, and member functions.

use super::{Text, c_expr, c_scope, cxx_procedures};
use crate::{Case, Expr, Language, StructureId, SyntaxForm, Type, Version};

pub(super) fn define(text: &mut Text, case: &Case, id: StructureId) {
    let (structure, name) = (&case[id], case.structure_name(id, Language::C));
    let (inherited, count) = (structure.inherited, structure.fields.len());
    let element = |number: usize| {
        case.type_name(&structure.fields[number].ty, structure.fields[number].encoding, Language::C)
    };
    if structure.has(SyntaxForm::StdPair) {
        return text.line(&format!("using {name} = std::pair<{}, {}>;", element(0), element(1)));
    }
    let parameter = case.template_field(id).filter(|_| structure.has(SyntaxForm::ClassTemplate));
    let field = |number: usize| {
        let declared = match parameter == Some(number) {
            true => {
                format!("T {}", c_scope::around(&case.field_name(id, number), &structure.fields[number].ty))
            }
            false => c_scope::field(case, id, number),
        };
        let is_left_to_constructor = structure.has(SyntaxForm::UserConstructor) && number >= inherited;
        match initial(case, id, number).filter(|_| !is_left_to_constructor) {
            Some(value) => format!("{declared} = {value};"),
            None => declared + ";",
        }
    };
    let fields = |numbers: std::ops::Range<usize>| Vec::from_iter(numbers.map(field)).join(" ");
    if let Some(number) = parameter {
        text.line(&format!("template <class T> struct {name}_of {{ {} }};", fields(0..count)));
        return text.line(&format!("using {name} = {name}_of<{}>;", element(number)));
    }
    let mut head = format!("{} {name}", structure.keyword());
    if inherited > 0 {
        text.line(&format!("struct {name}_base {{ {} }};", fields(0..inherited)));
        head += &format!(" : {name}_base");
    }
    let methods = case
        .definitions()
        .filter(|it| it.signature.object().is_some_and(|this| case[this].ty == Type::Structure(id)));
    let methods = Vec::from_iter(methods);
    let special = special_functions(case, id, &name);
    if methods.is_empty() && special.is_empty() {
        return text.line(&format!("{head} {{ {} }};", fields(inherited..count)));
    }
    text.braced(&head, ";", |text| {
        text.line(&fields(inherited..count));
        // No call names them, so it is unclear whether they get to the device unasked.
        if !special.is_empty() {
            text.directive(if case.version < Version::V5_1 {
                "declare target"
            } else {
                "begin declare target"
            });
            special.iter().for_each(|function| text.line(function));
            text.directive("end declare target");
        }
        for &method in &methods {
            if method.construct.acc_leaf().is_some() && case.is_exported(method.id()) {
                text.directive(&c_scope::speller(case).routine(method));
            }
            text.line(&(cxx_procedures::method_head(case, method, "") + ";"));
        }
    });
}

fn initial(case: &Case, id: StructureId, number: usize) -> Option<String> {
    let field = &case[id].fields[number];
    Some(c_expr::value(case, &Expr::constant(field.ty.scalar()?, field.initial?)))
}

/// Its constructors, its destructor and its operators.
fn special_functions(case: &Case, id: StructureId, name: &str) -> Vec<String> {
    let (structure, mut functions) = (&case[id], Vec::new());
    let each = |statement: fn(&str) -> String| -> String {
        structure.members().map(|(number, _)| statement(&case.field_name(id, number))).collect()
    };
    if structure.has(SyntaxForm::UserConstructor) {
        let given = |number| Some(format!("{}({})", case.field_name(id, number), initial(case, id, number)?));
        let given =
            Vec::from_iter((structure.inherited..structure.fields.len()).filter_map(given)).join(", ");
        functions.push(format!("{name}(){}{given} {{}}", if given.is_empty() { "" } else { " : " }));
    } else if structure.has(SyntaxForm::CopyConstructor) {
        functions.push(format!("{name}() = default;"));
    }
    if structure.has(SyntaxForm::CopyConstructor) {
        functions
            .push(format!("{name}(const {name} &other) {{ {}}}", each(|it| format!("{it} = other.{it}; "))));
        functions.push(format!("{name} &operator=(const {name} &) = default;"));
    }
    if structure.has(SyntaxForm::Destructor) {
        functions.push(format!("~{name}() {{ {}}}", each(|it| format!("{it} = 0; "))));
    }
    if structure.has(SyntaxForm::CompoundAssignment) {
        let sums = each(|it| format!("{it} += other.{it}; "));
        functions.push(format!("{name} &operator+=(const {name} &other) {{ {sums}return *this; }}"));
    }
    functions
}
