//! What is kept of a parsed file. It is the same for C, C++ and Fortran, and no name in it is resolved yet.

use std::collections::{BTreeSet, HashMap};

use offuzz_grammar::{Atom, ClauseKind, Leaf, Scalar};

use super::conditionals::Branch;
use crate::vocabulary::Id;

#[derive(Default)]
pub(super) struct Unit {
    /// What stands outside all procedures.
    pub steps: Vec<Step>,
    pub procedures: Vec<Procedure>,
    pub records: HashMap<String, Record>,
    /// C's `typedef`, as the declaration of a variable that has the type's name.
    pub aliases: HashMap<String, Variable>,
    /// The procedure behind each of Fortran's type-bound names, and the kind of its binding.
    pub bindings: HashMap<String, (String, Atom)>,
}

#[derive(Default)]
pub(super) struct Procedure {
    pub name: String,
    /// The class of a method.
    pub owner: Option<String>,
    /// The procedure that contains it.
    pub host: Option<usize>,
    pub arguments: Vec<String>,
    pub features: Vec<Atom>,
    /// It begins with the declarations of the arguments.
    pub body: Vec<Step>,
}

/// A structure, class or derived type.
#[derive(Default)]
pub(super) struct Record {
    pub fields: Vec<Variable>,
    pub base: Option<String>,
    pub is_union: bool,
    /// Whether C++ gives a member a default value.
    pub has_initialiser: bool,
    /// Where it is defined, in the prepared code and in the file.
    pub offset: usize,
    pub line: usize,
}

#[derive(Clone, Default)]
pub(super) struct Variable {
    pub name: String,
    pub ty: Type,
    pub attributes: BTreeSet<Attribute>,
    /// One for each dimension.
    pub bounds: Vec<Expr>,
    /// C's stars. Fortran's pointers and allocatables have an attribute instead.
    pub pointers: usize,
    pub value: Option<Expr>,
}

#[derive(Clone, Default)]
pub(super) enum Type {
    #[default]
    Unknown,
    /// With Fortran's kind, if that is given.
    Scalar(Scalar, Option<Expr>),
    LongDouble,
    Character,
    Named(String),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Attribute {
    Allocatable,
    Bitfield,
    Common,
    Constant,
    Contiguous,
    Enumerator,
    Intent,
    Optional,
    Pointer,
    Polymorphic,
    Reference,
    Restrict,
    Saved,
    Value,
}

#[derive(Clone)]
pub(super) enum Step {
    Declare(Variable),
    /// The place of a procedure's definition, by its index.
    Define(usize),
    Construct(Box<Construct>),
    Loop(Box<Loop>),
    /// A scope.
    Block(Vec<Step>),
    /// Any other statement that holds statements.
    Group(Vec<Step>),
    Evaluate(Expr),
    /// Gives a pointer or an allocatable a target.
    Attach(Expr, Attachment),
    Feature(Atom),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attachment {
    Allocate,
    Point,
    Move,
}

#[derive(Clone)]
pub(super) struct Construct {
    pub directive: Directive,
    pub body: Vec<Step>,
}

#[derive(Clone, Default)]
pub(super) struct Loop {
    /// `None` for a loop that does not count.
    pub header: Option<Header>,
    pub body: Vec<Step>,
}

#[derive(Clone)]
pub(super) struct Header {
    pub counter: String,
    pub first: Expr,
    pub last: Expr,
    pub step: Expr,
}

#[derive(Clone, Default)]
pub(super) struct Directive {
    pub line: usize,
    pub branch: Option<Branch>,
    /// Empty if the grammar has none for it.
    pub leaves: &'static [Leaf],
    pub is_end: bool,

    /// Its own, without those of its clauses.
    pub ids: Vec<Id>,
    /// Those of the C++ function or lambda that it stands in.
    pub ids_of_holder: Vec<Id>,
    /// The tokens in brackets right after its name.
    pub argument: Vec<String>,
    pub clauses: Vec<Clause>,
}

#[derive(Clone)]
pub(super) struct Clause {
    /// `None` if the grammar lacks it.
    pub kind: Option<ClauseKind>,
    /// Its own, then those of its parts.
    pub ids: Vec<Id>,
    pub items: Vec<Item>,
    pub arguments: Vec<Expr>,
}

#[derive(Clone)]
pub(super) struct Item {
    pub expr: Expr,
    /// Without blanks.
    pub text: String,
}

#[derive(Clone)]
pub(super) enum Expr {
    Name(String),
    Number(i64),
    /// A real number, by the bytes of its type.
    Real(i64),
    Member(Box<Expr>, String),
    /// C's subscripts.
    Index(Box<Expr>, Vec<Expr>),
    /// A call or, in Fortran, subscripts.
    Call(Box<Expr>, Vec<Expr>),
    /// The parts between the colons of a section.
    Range(Vec<Option<Expr>>),
    /// The operator is empty where it does not matter.
    Operation(String, Vec<Expr>),
    /// With whether the operator reads the target, as `+=` does.
    Assign(Box<[Expr; 2]>, bool),
    /// The body of a lambda.
    Block(Vec<Step>),
}

impl Clause {
    /// Whether it is of this kind, or plays its part.
    pub(super) fn is(&self, kind: ClauseKind) -> bool {
        self.kind.is_some_and(|own| own == kind || own.core() == kind)
    }
}

impl Variable {
    pub(super) fn has(&self, attribute: Attribute) -> bool {
        self.attributes.contains(&attribute)
    }

    /// Whether its storage is elsewhere.
    pub(super) fn is_indirect(&self) -> bool {
        self.pointers > 0 || self.has(Attribute::Pointer) || self.has(Attribute::Allocatable)
    }
}

impl Expr {
    pub(super) fn other(operands: Vec<Expr>) -> Expr {
        Expr::Operation(String::new(), operands)
    }

    pub(super) fn operation(operator: &str, operands: impl Into<Vec<Expr>>) -> Expr {
        Expr::Operation(operator.into(), operands.into())
    }

    pub(super) fn number(text: &str) -> Expr {
        let digits = text.split('_').next().unwrap_or(text).trim_end_matches(['u', 'U', 'l', 'L']);
        digits.parse().map_or(Expr::Real(if text.contains('d') { 8 } else { 4 }), Expr::Number)
    }

    /// The name that a reference to a variable, or to a part of one, begins with.
    pub(super) fn root(&self) -> Option<&str> {
        match self {
            Expr::Name(name) => Some(name),
            Expr::Member(base, _) | Expr::Index(base, _) | Expr::Call(base, _) => base.root(),
            Expr::Operation(sign, operands) if operands.len() == 1 && matches!(&sign[..], "*" | "&") => {
                operands[0].root()
            }
            _ => None,
        }
    }

    pub(super) fn operands(&self) -> Vec<&Expr> {
        match self {
            Expr::Name(_) | Expr::Number(_) | Expr::Real(_) | Expr::Block(_) => Vec::new(),
            Expr::Member(base, _) => vec![base],
            Expr::Index(base, others) | Expr::Call(base, others) => {
                [&**base].into_iter().chain(others).collect()
            }
            Expr::Range(parts) => parts.iter().flatten().collect(),
            Expr::Operation(_, operands) => operands.iter().collect(),
            Expr::Assign(sides, _) => sides.iter().collect(),
        }
    }

    pub(super) fn names_any(&self, is_it: &impl Fn(&str) -> bool) -> bool {
        matches!(self, Expr::Name(name) if is_it(name))
            || self.operands().iter().any(|it| it.names_any(is_it))
    }

    /// The members that a reference selects, from the variable on.
    pub(super) fn members(&self) -> Vec<&str> {
        match self {
            Expr::Member(base, name) => [base.members(), vec![name]].concat(),
            Expr::Index(base, _) | Expr::Call(base, _) => base.members(),
            _ => Vec::new(),
        }
    }

    /// The subscripts after the last name of a reference.
    pub(super) fn subscripts(&self) -> Vec<&Expr> {
        match self {
            Expr::Index(base, last) | Expr::Call(base, last) => {
                base.subscripts().into_iter().chain(last).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The reference up to each member that it selects, from the variable on, and then all of it.
    pub(super) fn levels(&self) -> Vec<&Expr> {
        let mut part = self;
        while let Expr::Index(base, _) | Expr::Call(base, _) = part {
            part = base;
        }
        let outer = if let Expr::Member(base, _) = part { base.levels() } else { Vec::new() };
        [outer, vec![self]].concat()
    }

    pub(super) fn range(&self) -> Option<&[Option<Expr>]> {
        if let Expr::Range(parts) = self { Some(parts) } else { None }
    }
}

impl Step {
    /// The steps directly inside it.
    pub(super) fn inner(&self) -> &[Step] {
        match self {
            Step::Construct(construct) => &construct.body,
            Step::Loop(nest) => &nest.body,
            Step::Block(steps) | Step::Group(steps) => steps,
            Step::Declare(_) | Step::Define(_) | Step::Evaluate(_) | Step::Attach(..) | Step::Feature(_) => {
                &[]
            }
        }
    }

    pub(super) fn feature(atom: impl Into<Atom>) -> Step {
        Step::Feature(atom.into())
    }
}

/// The steps of one scope, also those inside its groups and directives.
pub(super) fn in_scope(steps: &[Step]) -> Vec<&Step> {
    let inside = |step| match step {
        &Step::Group(_) | &Step::Construct(_) => in_scope(Step::inner(step)),
        _ => Vec::new(),
    };
    steps.iter().flat_map(|step| [step].into_iter().chain(inside(step))).collect()
}
