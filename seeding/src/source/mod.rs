//! The directives of C, C++ and Fortran sources, with the facts about them that patterns ask for.
//!
//! Each file is *prepared* (directives and the preprocessor's lines are set aside), parsed by tree-sitter into
//! [`syntax`], and then *described*, with the declarations of the files that it includes or uses. Nothing is built.
//! OpenMP and OpenACC are read apart, so the constructs of one never hold those of the other.

mod c;
mod calls;
mod clause;
mod conditionals;
mod construct;
mod describe;
mod directive;
mod directive_names;
mod directive_parser;
mod expression;
mod fortran;
mod imports;
mod metadirective;
mod openacc;
mod parsing;
mod prepared;
mod scope;
mod selector;
mod syntax;
mod tokens;
mod walk;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use offuzz_grammar::SourceForm as Form;
use offuzz_grammar::pattern::Site;
use offuzz_grammar::{Language, Model};
use rayon::prelude::*;

use crate::remark::Remark;
use crate::vocabulary::Id;
pub(crate) use construct::{Construct, DefinedType, Operand};
pub(crate) use prepared::Counts;

/// Trees are walked by recursion.
const STACK_BYTES: usize = 128 << 20;

/// What a compiler's command line says of a file.
#[derive(Clone, Debug, Default)]
pub struct BuildFlags {
    pub include_folders: Vec<PathBuf>,
    pub definitions: HashMap<String, String>,
}

pub(crate) struct SourceFile {
    pub path: Arc<Path>,
    pub text: String,
    pub form: Form,
    /// Without them, every branch of a conditional is read.
    pub flags: Option<Arc<BuildFlags>>,
}

pub(crate) struct Source {
    pub language: Language,
    /// Whether it has a directive or a runtime call of OpenACC.
    has_openacc: bool,
    /// The outermost ones.
    pub constructs: Vec<Construct>,
    pub types: Vec<DefinedType>,
    pub counts: Counts,
    pub remarks: Vec<Remark>,
}

impl SourceFile {
    /// C++ is read by the rules of C.
    fn language(&self) -> Language {
        if self.form == Form::C { Language::C } else { Language::Fortran }
    }

    fn has_extension(&self, extension: &str) -> bool {
        self.path.extension().is_some_and(|it| it == extension)
    }
}

impl Source {
    /// What seeded cases should have. An orphaned directive counts inside its caller.
    pub(crate) fn sites(&self, model: Model) -> Vec<Site> {
        self.constructs
            .iter()
            .filter(|it| it.model == model && !it.is_orphaned)
            .map(Construct::site)
            .collect()
    }

    /// The atoms of every directive, also those that are not generated and so are in no site.
    pub(crate) fn ids(&self) -> Vec<Id> {
        let outermost = self.constructs.iter().filter(|construct| !construct.is_orphaned);
        outermost.flat_map(Construct::flattened).flat_map(Construct::ids).collect()
    }
}

/// For a file whose name does not tell.
pub(crate) fn form_by_directives(text: &str) -> Option<Form> {
    text.lines().find_map(|line| {
        let start: String = line.split_whitespace().flat_map(str::chars).take(10).collect();
        match start.to_lowercase().replace("acc", "omp") {
            start if start == "#pragmaomp" => Some(Form::C),
            start if start.starts_with("!$omp") => Some(Form::FreeFortran),
            start if start.starts_with("c$omp") || start.starts_with("*$omp") => Some(Form::FixedFortran),
            _ => None,
        }
    })
}

/// One source for each file, and after those one for each further file that they include.
pub(crate) fn read_all(files: Vec<SourceFile>) -> Result<Vec<Source>, Remark> {
    let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    threads.expect("a process can start threads").install(|| read_together(files))
}

fn read_together(mut files: Vec<SourceFile>) -> Result<Vec<Source>, Remark> {
    let views = imports::follow(&mut files);
    let macros: Vec<_> = files
        .par_iter()
        .map(|file| if file.form == Form::C { c::macros(&file.text) } else { Vec::new() })
        .collect();
    let mut sources = read_in(Model::OpenMp, &files, &views, &macros)?;
    if sources.iter().any(|source| source.has_openacc) {
        for (source, more) in sources.iter_mut().zip(read_in(Model::OpenAcc, &files, &views, &macros)?) {
            let said: HashSet<_> = source.remarks.iter().cloned().collect();
            source.remarks.extend(more.remarks.into_iter().filter(|remark| !said.contains(remark)));
            source.constructs.extend(more.constructs);
        }
    }
    Ok(sources)
}

/// As a compiler reads them that has only this model turned on.
fn read_in(
    model: Model,
    files: &[SourceFile],
    views: &[imports::View],
    macros: &[Vec<c::Macro>],
) -> Result<Vec<Source>, Remark> {
    let parsed: Vec<_> =
        files.par_iter().zip(views).map(|(file, view)| parsing::parse(file, view, macros, model)).collect();
    let (units, mut sources): (Vec<_>, Vec<_>) =
        parsed.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
    let project = scope::Project::of(&units);
    let described: Vec<_> = (0..files.len())
        .into_par_iter()
        .map(|index| describe::unit(&project, &files[index], &views[index], model))
        .collect();
    let followed = calls::followed(&described);
    for ((source, constructs), described) in sources.iter_mut().zip(followed).zip(described) {
        (source.constructs, source.types) = (constructs, described.types);
    }
    Ok(sources)
}

/// The values of the rows whose condition holds.
fn held<T, const N: usize>(rows: [(bool, T); N]) -> impl Iterator<Item = T> {
    rows.into_iter().filter_map(|(holds, value)| holds.then_some(value))
}
