//! From the text of one file to its syntax.

use std::collections::VecDeque;

use offuzz_grammar::{Language, Leaf, Model};
use tree_sitter::Node;

use super::c::{self, Macro};
use super::imports::View;
use super::prepared::{Pragma, Prepared};
use super::syntax::{Directive, Step, Unit};
use super::tokens::tokens;
use super::walk::{self, DEEPEST, Walk};
use super::{Source, SourceFile, directive_parser, fortran, openacc};
use crate::remark::Remark;

const UNPARSED: &str = "the code here cannot be parsed, so the directive before it may lack facts; if a macro hides its syntax, \
                        name the preprocessor's output";

/// The source has no constructs yet. `macros` has those of each file. The other model's directives are left out.
pub(super) fn parse(
    file: &SourceFile,
    view: &View,
    macros: &[Vec<Macro>],
    model: Model,
) -> Result<(Unit, Source), Remark> {
    let language = file.language();
    let macros = Vec::from_iter(view.files.iter().flat_map(|&index| &macros[index]));
    let definitions = |name: &str| {
        let given = file.flags.as_ref()?.definitions.get(name).map(String::as_str);
        // Compilers define names of their own.
        let is_absent =
            view.is_whole && !name.starts_with('_') && !file.text.contains(&format!("define {name}"));
        (given.is_some() || is_absent && macros.iter().all(|it| it.name != name)).then_some(given)
    };
    let mut prepared = match language {
        Language::C | Language::Cxx => c::prepare(&file.text, &macros, &definitions),
        Language::Fortran => fortran::prepare(&file.text, file.form, &definitions),
    };
    let has_openacc = prepared.pragmas.iter().any(|it| it.model == Model::OpenAcc)
        || !openacc::calls(&prepared.code, language).is_empty();
    let directives = directives(&mut prepared, language, model);
    let has_directives = !directives.is_empty();
    let kernels = directives.iter().filter(|(_, it)| it.is(Leaf::Target) && !it.is_end);
    let starts = Vec::from_iter(kernels.map(|(offset, _)| *offset));
    let grammar = match language {
        Language::C if file.has_extension("c") => tree_sitter_c::LANGUAGE,
        Language::C | Language::Cxx => tree_sitter_cpp::LANGUAGE,
        Language::Fortran => tree_sitter_fortran::LANGUAGE,
    };
    let mut walk =
        Walk { unit: Unit::default(), code: &prepared.code, language, directives, depth: 0, too_deep: None };
    let mut remarks = Vec::new();
    let on_line = |offset, text: &str| Remark::on_line(&file.path, prepared.line_at(offset), text);
    match walk::parse(&prepared.code, grammar.into()) {
        None => remarks.push(Remark::on_file(&file.path, "it takes too long to parse, and is left out")),
        Some(tree) => {
            if language == Language::C {
                c::read(&mut walk, tree.root_node())
            } else {
                fortran::read(&mut walk, tree.root_node())
            }
            let errors = starts.iter().filter_map(|&start| error_after(tree.root_node(), start));
            remarks.extend(errors.take(1).map(|offset| on_line(offset, UNPARSED)));
        }
    }
    if let Some(offset) = walk.too_deep.or_else(|| too_many_braces(&prepared.code)).filter(|_| has_directives)
    {
        let text = format!(
            "blocks nest more than {DEEPEST} deep; end those that are left open, or leave the file out"
        );
        return Err(on_line(offset, &text));
    }
    let mut unit = walk.unit;
    unit.records.values_mut().for_each(|record| record.line = prepared.line_at(record.offset));
    unit.steps.splice(..0, prepared.constants.into_iter().map(Step::Declare));
    remarks.extend(prepared.warnings.into_iter().map(|(line, text)| match line {
        Some(line) => Remark::on_line(&file.path, line, text),
        None => Remark::on_file(&file.path, text),
    }));
    let is_cxx = language == Language::C
        && ["cc", "cpp", "cxx", "C", "hh", "hpp", "hxx"].iter().any(|it| file.has_extension(it));
    let language = if is_cxx { Language::Cxx } else { language };
    Ok((
        unit,
        Source {
            language,
            has_openacc,
            constructs: Vec::new(),
            types: Vec::new(),
            counts: prepared.counts,
            remarks,
        },
    ))
}

/// Those of one model, in the order of their offsets.
fn directives(prepared: &mut Prepared, language: Language, model: Model) -> VecDeque<(usize, Directive)> {
    let pragmas = std::mem::take(&mut prepared.pragmas).into_iter().filter(|it| it.model == model);
    let mut directives = Vec::new();
    for Pragma { text, line, offset, branch, .. } in pragmas {
        let mut warnings = Vec::new();
        let directive = match model {
            Model::OpenMp => directive_parser::read(&tokens(&text), language, &mut warnings),
            Model::OpenAcc => openacc::read(&tokens(&text), language, &mut warnings),
        };
        directives.extend(directive.map(|directive| (offset, Directive { line, branch, ..directive })));
        warnings.into_iter().for_each(|text| prepared.warn(Some(line), text));
    }
    if model == Model::OpenAcc {
        // A call counts after its own statement, which may be the block of the directive before it.
        let placed = |(offset, call)| (offset + 1, Directive { line: prepared.line_at(offset), ..call });
        directives.extend(openacc::calls(&prepared.code, language).into_iter().map(placed));
        directives.sort_by_key(|&(offset, _)| offset);
    }
    directives.into()
}

/// Where the statement that begins at this offset cannot be parsed, if it cannot.
fn error_after(mut node: Node, offset: usize) -> Option<usize> {
    node.has_error().then_some(())?;
    while node.start_byte() < offset {
        node = node.first_child_for_byte(offset + 1).filter(Node::has_error)?;
    }
    while let Some(inner) = node.children(&mut node.walk()).find(Node::has_error) {
        node = inner;
    }
    Some(node.start_byte())
}

/// tree-sitter makes one flat error of braces that are never closed.
fn too_many_braces(code: &str) -> Option<usize> {
    let mut depth = 0;
    code.bytes().position(|byte| {
        depth += isize::from(byte == b'{') - isize::from(byte == b'}');
        depth > DEEPEST as isize
    })
}
