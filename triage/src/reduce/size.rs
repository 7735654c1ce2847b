//! How much there is to read. Every step of a reduction lowers it, so a reduction ends.

use offuzz_grammar::{
    Action, Building, Case, Clause, Construct, Dimension, Dummy, Expr, Field, File, Item, Language, Leaf,
    Loop, MapType, Mapper, Modifier, Node, Passing, Reduction, Role, Scalar, Signature, Stmt, Structure,
    Type, Variable,
};

use super::CheckedCase;
use crate::openacc::passes::{size_of_construct, size_of_version};

pub(crate) const STATEMENT: u64 = 1000;
const CONSTRUCT: u64 = 1500;
const LEAF: u64 = 700;
const VARIABLE: u64 = 600;
/// Also a dimension, an unusual type and an unusual lower bound.
pub(crate) const CLAUSE: u64 = 400;
const ITEM: u64 = 200;
/// Also a modifier.
pub(crate) const OPERATION: u64 = 100;
/// Code that may never run puzzles a reader more than the assignments that would let it run.
const MAYBE_DEAD: u64 = 5 * STATEMENT;
/// A reviewer can try a case that holds in any memory mode on the host, so that is worth a few lines.
const SEPARATE_MEMORY: u64 = 4 * STATEMENT;

impl CheckedCase {
    pub(crate) fn size(&self) -> u64 {
        size(&self.case, self.language) + SEPARATE_MEMORY * u64::from(self.needs_separate_memory())
    }
}

/// The lower bound that needs no mention.
pub(super) fn usual_lower(language: Language) -> i64 {
    match language {
        Language::C | Language::Cxx => 0,
        Language::Fortran => 1,
    }
}

pub(super) fn size(case: &Case, language: Language) -> u64 {
    let structures = case.used_structures();
    let variables = case.used().into_iter().map(|id| variable(&case[id], language));
    let declarations: u64 = variables
        .chain(structures.iter().map(|&id| structure(&case[id], language)))
        .chain(case.used_mappers().map(|it| mapper(case, it)))
        .sum();
    declarations
        + building(&case.building)
        + size_of_version(case.version)
        + case.statements().into_iter().map(|stmt| statement(case, stmt, language)).sum::<u64>()
}

fn building(building: &Building) -> u64 {
    let file = |file: &File| {
        CONSTRUCT + when(file.has_submodule, CLAUSE) + when(file.linking != File::default().linking, CLAUSE)
    };
    building.files.iter().map(file).sum::<u64>()
        + when(building.main_is_archived, CLAUSE)
        + CLAUSE * (building.options.len() + building.syntax_forms.len()) as u64
}

/// It grows with the number's digits.
fn magnitude(number: i64) -> u64 {
    (8.0 * (1.0 + number.unsigned_abs() as f64).log2()) as u64 + u64::from(number < 0)
}

fn when(holds: bool, size: u64) -> u64 {
    if holds { size } else { 0 }
}

fn variable(variable: &Variable, language: Language) -> u64 {
    when(variable.role != Role::Counter, VARIABLE)
        + when(!variable.storage.is_local(), STATEMENT + variable.storage as u64)
        + when(variable.encoding.is_some(), CLAUSE)
        + when(!variable.initial.is_empty(), CLAUSE)
        + CLAUSE * variable.syntax_forms.len() as u64
        + declared_type(&variable.ty, language)
}

fn declared_type(ty: &Type, language: Language) -> u64 {
    let dimension = |each: &Dimension| {
        CLAUSE + 4 * magnitude(each.extent) + when(each.lower != usual_lower(language), CLAUSE)
    };
    let layer = |layer: &Type| match layer {
        Type::Scalar(scalar) => {
            when(*scalar != Scalar::I32, CLAUSE) + when(*scalar != scalar.plain(), CLAUSE)
        }
        Type::Array { dimensions, .. } => dimensions.iter().map(dimension).sum(),
        Type::Structure(_) => CLAUSE,
        Type::Indirect(indirection, _) => STATEMENT + *indirection as u64,
    };
    ty.layers().map(layer).sum()
}

fn structure(structure: &Structure, language: Language) -> u64 {
    let field = |field: &Field| {
        VARIABLE
            + when(field.bits.is_some(), CLAUSE)
            + when(field.initial.is_some(), 2 * STATEMENT)
            + when(field.encoding.is_some(), CLAUSE)
            + declared_type(&field.ty, language)
    };
    STATEMENT
        + when(structure.is_union || structure.inherited > 0, CLAUSE)
        + CLAUSE * structure.syntax_forms.len() as u64
        + structure.fields.iter().map(field).sum::<u64>()
}

fn mapper(case: &Case, mapper: &Mapper) -> u64 {
    let size = |each: &Clause| {
        clause(case, each)
            + when(each.map_type() != Some(MapType::Tofrom), OPERATION)
            + OPERATION * each.exprs().count() as u64
    };
    CONSTRUCT + mapper.clauses.iter().map(size).sum::<u64>()
}

fn statement(case: &Case, stmt: &Stmt, language: Language) -> u64 {
    let itself = match stmt {
        Stmt::Omp(construct) => {
            let clauses: u64 = construct.clauses.iter().map(|each| clause(case, each)).sum();
            let is_declared =
                matches!(construct.leaves[..], [Leaf::DeclareTarget | Leaf::BeginDeclareTarget]);
            CONSTRUCT
                + LEAF * construct.leaves.len() as u64
                + when(is_declared, OPERATION)
                + size_of_construct(construct)
                + construct.signature.as_deref().map_or(0, |it| signature(case, it))
                + clauses
        }
        Stmt::Call(call) => {
            ITEM * call.actuals.len() as u64 + call.objects().map(|it| section(case, it)).sum::<u64>()
        }
        Stmt::Loop(nest) if nest.span().is_some_and(|(_, trips)| trips == 0) => {
            MAYBE_DEAD + range(nest, language)
        }
        Stmt::Loop(nest) => range(nest, language),
        Stmt::If { .. } => MAYBE_DEAD,
        Stmt::Probe(_) => CLAUSE,
        Stmt::Accumulate { op, .. } => OPERATION + when(*op != Reduction::Plus, OPERATION),
        Stmt::Object { action: Action::Construct(_), .. } => CLAUSE,
        Stmt::Object { .. } => 2 * OPERATION,
        Stmt::Spelled(_) | Stmt::Assign { .. } | Stmt::Observe(_) => 0,
    };
    STATEMENT + itself + stmt.expressions().into_iter().map(operation).sum::<u64>()
}

fn signature(case: &Case, signature: &Signature) -> u64 {
    let dummy = |dummy: &Dummy| {
        when(!matches!(dummy.passing, Passing::Value | Passing::Reference), CLAUSE)
            // More than a pointer, so that a program ends up in C if it can.
            + when(dummy.passing == Passing::LvalueReference, STATEMENT)
            + when(dummy.passing == Passing::Contiguous, OPERATION)
            + when(dummy.intent.is_some(), OPERATION)
            + when(dummy.is_optional, CLAUSE)
            + when(dummy.is_captured, OPERATION)
    };
    let directive =
        |it: &Construct| CONSTRUCT + it.clauses.iter().map(|each| clause(case, each)).sum::<u64>();
    signature.directives.iter().map(directive).sum::<u64>()
        + OPERATION * signature.file as u64
        + CLAUSE * signature.syntax_forms.len() as u64
        + signature.dummies.iter().map(dummy).sum::<u64>()
}

fn range(nest: &Loop, language: Language) -> u64 {
    let span = nest.first.as_constant().zip(nest.last.as_constant());
    let trips = span.map_or(i32::MAX.into(), |(first, last)| last.saturating_sub(first) / nest.step);
    4 * magnitude(trips)
        + when(nest.first.as_constant() != Some(usual_lower(language)), OPERATION / 2)
        + when(nest.step != 1, OPERATION + magnitude(nest.step))
}

fn clause(case: &Case, clause: &Clause) -> u64 {
    let modifier = |&modifier: &Modifier| match modifier {
        Modifier::MapType(_) => 0,
        Modifier::Operator(op) => when(op != Reduction::Plus, OPERATION),
        Modifier::Keyword(keyword) => {
            clause.kind.rank(keyword).map_or(OPERATION, |rank| OPERATION / 10 * rank as u64)
        }
        Modifier::Directive(_) | Modifier::Mapper(_) => OPERATION,
        Modifier::Number(number) | Modifier::Listed(_, number) => OPERATION + 4 * magnitude(number),
    };
    let sections: u64 = clause.items.iter().map(|item| section(case, item)).sum();
    CLAUSE + clause.modifiers.iter().map(modifier).sum::<u64>() + ITEM * clause.items.len() as u64 + sections
}

fn section(case: &Case, item: &Item) -> u64 {
    let triplets = item.section.iter().zip(case.open_dimensions(&item.place));
    triplets
        .map(|(triplet, each)| {
            OPERATION + 4 * magnitude(triplet.first - each.lower) + 4 * magnitude(triplet.stride)
        })
        .sum()
}

fn operation(expr: &Expr) -> u64 {
    when(expr.scalar != Scalar::I32, 5)
        + match expr.node {
            Node::Constant(value) => {
                20 + magnitude(value / expr.scalar.one()) + when(value % expr.scalar.one() != 0, 20)
            }
            Node::Convert(_) => OPERATION / 4,
            Node::Call(_) => CLAUSE,
            Node::Load(_) | Node::Inquire(..) | Node::Identity(..) => 2 * OPERATION,
            Node::Unary(..) | Node::Binary(..) | Node::Select(_) => OPERATION,
        }
}
