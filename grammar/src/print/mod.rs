//! Prints cases as programs: one alone, or many behind a driver.
//!
//! Each `Observe` prints `name=number`, and a case ends with `RESULT checksum=N ran_on_host=F`. A digest
//! folds a variable's values in storage order, and the checksum folds the digests.

mod c;
mod c_device_memory;
mod c_expr;
mod c_files;
mod c_objects;
mod c_procedures;
mod c_program;
mod c_scope;
mod c_syntax_forms;
mod cxx_calls;
mod cxx_classes;
mod cxx_closures;
mod cxx_library;
mod cxx_procedures;
mod cxx_statements;
mod declarations;
mod directive;
mod files;
mod fortran;
mod fortran_arrays;
mod fortran_calls;
mod fortran_expr;
mod fortran_modules;
mod fortran_objects;
mod fortran_operators;
mod fortran_procedures;
mod fortran_program;
mod fortran_scope;
mod fortran_syntax_forms;
mod fortran_types;
mod items;
mod names;
mod openacc;
mod places;
mod selectors;
mod self_check;
mod structures;
mod text;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::{
    Case, Clause, DIGEST_FACTOR, DIGEST_MODULUS, Encoding, Expr, Identity, Keyword, Language, Model,
    REAL_ONE, Role, Scalar, Stmt, Type, Version,
};
use files::Files;
pub use self_check::{Housing, Snapshot};
use text::Text;

/// Many cases as procedures of one program. `./program FIRST LAST` runs those cases, counted from 0,
/// and prints `CASE k` before each. Each case must [share a program](Case::may_share_program) with the first.
pub struct Batch {
    pub source: String,
    /// For each case, the lines that it takes up, counted from 1.
    pub lines: Vec<Vec<RangeInclusive<usize>>>,
}

impl Batch {
    pub fn new(cases: &[&Case], language: Language) -> Batch {
        let model = cases.first().map(|case| case.model()).unwrap_or_default();
        let mut files = Files::new(language, cases, Text::new(language, model));
        let spans = match language {
            Language::C | Language::Cxx => c_program::batch(&mut files, cases),
            Language::Fortran => fortran_program::batch(&mut files, cases),
        };
        let (source, lines) = files.finish_with_lines(&spans);
        Batch { source, lines }
    }
}

impl Case {
    /// A standalone program with the case as its main body, below `key: value` comment lines. One of several files
    /// is a [listing](crate::listing).
    pub fn program(&self, language: Language, header: &[(&str, String)]) -> String {
        let mut files = self.files(language, header);
        match language {
            Language::C | Language::Cxx => c_program::program(&mut files, &self.named_for(language, None)),
            Language::Fortran => fortran_program::program(&mut files, &self.named_for(language, None)),
        }
        files.finish()
    }

    /// A header also names the options, which no line of the program shows.
    fn files(&self, language: Language, header: &[(&str, String)]) -> Files {
        let options = Vec::from_iter(self.building.options.iter().map(ToString::to_string));
        let options = (!options.is_empty() && !header.is_empty()).then(|| ("options", options.join(", ")));
        Files::new(
            language,
            &[self],
            Text::with_header(language, self.model(), &[header, options.as_slice()].concat()),
        )
    }

    /// Its clauses that have this keyword.
    fn clauses_with(&self, keyword: Keyword) -> impl Iterator<Item = &Clause> {
        self.constructs()
            .flat_map(|(_, construct)| &construct.clauses)
            .filter(move |clause| clause.has(keyword))
    }

    fn expr_text(&self, expr: &Expr, language: Language) -> String {
        match language {
            Language::C | Language::Cxx => c_expr::value(self, expr),
            Language::Fortran => fortran_expr::value(self, expr),
        }
    }
}

/// The element types that need a procedure to observe them.
fn observed_types(cases: &[&Case]) -> BTreeSet<Scalar> {
    let mut types = BTreeSet::new();
    for case in cases {
        case.walk(&mut |stmt| match stmt {
            Stmt::Observe(place) if case[place.variable].role == Role::Data => {
                types.extend(case.scalar_of(place))
            }
            _ => {}
        });
    }
    types
}

fn observer(scalar: Scalar) -> String {
    format!("observe_{scalar:?}").to_lowercase()
}

/// What a digest takes in for a value that a program has under this name.
fn digested(name: &str, scalar: Scalar, language: Language) -> String {
    let mut case = Case::new(Version::V4_5).named_for(language, None);
    let value = Expr::load(scalar, case.declare(name, scalar.into(), Role::Data).into());
    case.expr_text(&value.digested(), language)
}

/// The case's statements. Its depend objects are made once the storage that they name is allocated.
fn main_block(text: &mut Text, case: &Case, language: Language) {
    let block = match language {
        Language::C | Language::Cxx => c::block,
        Language::Fortran => fortran::block,
    };
    let (opening, rest) = case.body.split_at(case.opening());
    let objects = directive::Speller { case, language }.depend_objects();
    block(text, case, opening);
    objects.iter().for_each(|[_, make, _]| text.directive(make));
    block(text, case, rest);
    objects.iter().for_each(|[.., destroy]| text.directive(destroy));
}

/// The `omp_*` calls of an identity: the one that gives a member's number, and the one that counts members.
fn queries(identity: Identity) -> [&'static str; 2] {
    if identity.asks_of_teams() {
        ["omp_get_team_num()", "omp_get_num_teams()"]
    } else {
        ["omp_get_thread_num()", "omp_get_num_threads()"]
    }
}

/// The call that tells whether code runs on the host.
fn is_on_host(model: Model) -> &'static str {
    match model {
        Model::OpenMp => "omp_is_initial_device()",
        Model::OpenAcc => "acc_on_device(acc_device_host)",
    }
}

/// Fills the model's words into a piece of run-time support.
fn with_model(template: &str, model: Model) -> String {
    let words = match model {
        Model::OpenMp => [("$HEADER", "omp.h"), ("$KERNEL", "target"), ("$COPY", "map(tofrom: ")],
        Model::OpenAcc => {
            [("$HEADER", "openacc.h"), ("$KERNEL", "parallel"), ("$COPY", "num_gangs(1) copy(")]
        }
    };
    words
        .iter()
        .fold(template.replace("$SENTINEL", model.sentinel()), |text, (name, word)| text.replace(name, word))
}

/// What follows the bounds of a loop or a section: its step, unless that is 1.
fn step_suffix(separator: &str, step: i64) -> String {
    if step == 1 { String::new() } else { format!("{separator}{step}") }
}

/// Of a block that ends with a branch: the statements before that, the condition that skips its arm, and the arm.
fn split_at_skip(body: &[Stmt]) -> (&[Stmt], Expr, &[Stmt]) {
    let (last, before) = body.split_last().expect("it ends with a branch");
    let (condition, then) = last.as_guarded().expect("the branch has one arm");
    (before, condition.clone().negated(), then)
}

/// Printed text, with how tightly its outermost operator binds.
struct Printed {
    text: String,
    binding: u8,
}

impl Printed {
    const TIGHTEST: u8 = u8::MAX;

    fn new(text: String, binding: u8) -> Printed {
        Printed { text, binding }
    }

    fn atom(text: String) -> Printed {
        Printed::new(text, Printed::TIGHTEST)
    }

    /// The text, in parentheses if it binds less tightly than `binding`.
    fn at_least(self, binding: u8) -> String {
        if self.binding < binding { format!("({})", self.text) } else { self.text }
    }
}

/// The shortest decimal that is exactly this real, with a point.
fn decimal(value: i64) -> String {
    let digits = format!("{:.8}", value as f64 / REAL_ONE as f64);
    let digits = digits.trim_end_matches('0');
    if digits.ends_with('.') { format!("{digits}0") } else { digits.to_owned() }
}

/// Fills the constants of the digest into a piece of run-time support.
fn with_constants(template: &str) -> String {
    template.replace("$FACTOR", &DIGEST_FACTOR.to_string()).replace("$MODULUS", &DIGEST_MODULUS.to_string())
}

impl Scalar {
    /// The type as a declaration spells it.
    pub fn name(self, language: Language) -> String {
        match language {
            Language::Cxx if self.is_complex() => format!("std::complex<{}>", self.plain().name(language)),
            Language::C | Language::Cxx => c_expr::type_name(self).to_owned(),
            Language::Fortran => fortran_expr::type_name(self),
        }
    }
}

impl Case {
    /// Of a case that is named for C or C++.
    fn c_type(&self, scalar: Scalar) -> String {
        self.type_name(&scalar.into(), None, Language::C)
    }

    /// The type of the innermost layer of `ty`, as a declaration spells it.
    fn type_name(&self, ty: &Type, encoding: Option<Encoding>, language: Language) -> String {
        match (ty.structure(), language) {
            (Some(id), Language::C | Language::Cxx) => self.structure_name(id, language),
            (Some(id), Language::Fortran) => format!("type({})", self.structure_name(id, language)),
            (None, _) if ty.element() == Scalar::Procedure => names::pointer_type(self),
            (None, _) => scalar_name(
                ty.element(),
                encoding,
                if self.building.is_cxx { Language::Cxx } else { language },
            ),
        }
    }
}

/// The type that values are kept in.
fn scalar_name(element: Scalar, encoding: Option<Encoding>, language: Language) -> String {
    match (encoding, language) {
        (None, _) => element.name(language),
        (Some(Encoding::LongDouble), _) => "long double".into(),
        (Some(Encoding::Character), _) => "character(3)".into(),
    }
}
