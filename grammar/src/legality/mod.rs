//! Static legality: what can be told from the tree alone, also in code that never runs.

mod atomic;
mod blocks;
mod building;
mod calls;
mod classes;
mod clauses;
mod closures;
mod conflicts;
mod constants;
mod counters;
mod cxx_procedures;
mod cxx_variables;
mod defaults;
mod items;
mod limits;
mod lists;
mod mappers;
mod nesting;
mod objects;
mod openacc;
mod procedures;
mod promises;
mod selectors;
mod syntax_forms;
mod transformations;
mod typing;
mod variables;

use strum::{Display, VariantArray};
use thiserror::Error;

use crate::{
    BinaryOp, Call, Case, ClauseKind, Construct, Expr, Keyword, Language, Leaf, Loop, Node, Procedure,
    ProcedureId, Role, Sharing, Stmt, VarId, Version,
};
pub use atomic::Atomic;
use limits::Census;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Restriction {
    /// A name is repeated, or could be more than a variable's name in a program.
    Name,
    /// A statement names a variable that the case lacks.
    Undeclared,
    /// An array has no cells, or the variables have too many.
    Extent,
    TooLarge,
    TooDeep,

    /// Operands, subscripts or list items have the wrong type, rank or range.
    Type,
    /// An operation that a compiler would work out itself, and refuse if it failed, even in dead code.
    ConstantExpression,
    /// A counter is used outside its loop, or a host flag as data.
    Role,
    /// The leaves make no directive, or the directive lacks a clause or block that it needs.
    Directive,
    /// The statement may not stand inside the enclosing construct.
    Nesting,
    /// The loop is not canonical, not perfectly nested, or changes its own bounds.
    LoopForm,
    /// No leaf takes the clause in this version and language, or it is repeated.
    Clause,
    /// One variable is in two lists that exclude each other.
    ConflictingLists,
    /// The item of a clause on `for` or `distribute` is private in the region that it binds to.
    PrivateInBindingRegion,
    /// A clause's argument or a loop's bound depends on which copy of a variable is read.
    AmbiguousOperand,
    /// A section has a stride, a length or a gap that is not allowed.
    Section,
    /// In Fortran, a loop could write its counter back while other code uses it.
    SharedCounter,
    /// A private array may not fit on a device's stack.
    LargePrivate,
    /// The block of an `atomic`, `sections`, ordered or scanning construct has another form than its clauses ask.
    Block,
    /// A variable is not listed where it must be, or where what it becomes unasked is unclear.
    Unlisted,
    /// The clause or call does not take a pointer, structure or global, or means something else for it.
    Storage,
    /// A structure has fields that its language lacks, or holds itself.
    Structure,
    /// A mapper is missing or repeated, or what it does is unclear.
    Mapper,
    /// Two list items of one construct overlap, or may not be mapped together.
    OverlappingItems,
    /// A target construct names a member of a structure of which it maps only others.
    UnlistedMember,
    /// A statement or a clause needs its variables to be apart, and pointer assignments or arguments may have joined them.
    Alias,
    /// A procedure is never called, is declared as no language can, or does what its declarations forbid.
    Procedure,
    /// A call's arguments do not fit the procedure.
    Argument,
    /// A statement names a variable of another procedure, or of its caller.
    Scope,
    /// The allocator is not available in the target region.
    Allocator,
    /// The syntax form does not exist here, or would not do what its block does.
    SyntaxForm,
    /// A context selector is not sure to choose the directive or the variant, or the other choice is illegal.
    Selector,
    /// An assumption, or what `declare simd` says of its calls, may not hold.
    Promise,
    /// The files cannot hold the procedures so, or no linker is sure to take them so.
    Building,
    /// A lambda or a function object cannot capture this, or cannot stand here, or it is unclear what it would reach.
    Closure,
    /// A reference cannot be bound to this, or it is unclear what a construct makes of a reference or of `this`.
    Reference,
    /// A class cannot be declared or constructed so, or a clause does not take a class of the library.
    Class,
    /// C++ has no such template, or its instances would differ from the one procedure.
    Template,
    /// OpenACC: a loop or a routine has a level that is not free there, or it is unclear whether gangs divide a loop.
    Level,
    /// A task or a loop does not pass on a reduction that it must. In OpenACC, also a result used before its region has ended.
    NestedReduction,
    /// OpenACC: the version does not say what this feature of the base language means on a device.
    Unspecified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[error("{}", restriction.explanation().unwrap_or_else(|| format!("statement {statement} breaks the {restriction} restriction")))]
pub struct Violation {
    pub restriction: Restriction,
    /// The statement's number: see [`Case::walk`].
    pub statement: usize,
}

type Checked = Result<(), Restriction>;

fn require(holds: bool, restriction: Restriction) -> Checked {
    if holds { Ok(()) } else { Err(restriction) }
}

impl Case {
    /// Checks that the case is a legal program in `language`, as far as that shows without running it.
    pub fn check(&self, language: Language) -> Result<(), Violation> {
        self.check_limits()?;
        self.check_as_written(language)?;
        // A compiler works out named constants as it does literals, also in code that never runs.
        if self.variables.iter().any(|variable| variable.storage.is_constant()) {
            self.with_constants_folded().check_as_written(language)?;
        }
        if let Some(instance) = self.instantiated() {
            instance.with_constants_folded().check_as_written(language)?;
        }
        let unchosen = |statement| Violation { restriction: Restriction::Selector, statement };
        match Vec::from_iter(self.open_choices())[..] {
            [] => Ok(()),
            [(number, when)] => {
                let other = self.with_other_choice(number);
                other.check(language).map_err(|_| unchosen(number))?;
                // The constructs around it are printed once, with the counters that its first choice needs.
                let around =
                    self.constructs().zip(other.constructs()).take_while(|((this, _), _)| *this < number);
                let mut lists = around.map(|((_, it), (_, side))| {
                    [self.counter_clauses(it, language), other.counter_clauses(side, language)]
                });
                if !when.depends_on_device() || lists.all(|[this, other]| this == other) {
                    Ok(())
                } else {
                    Err(unchosen(number))
                }
            }
            // Each would double the programs to check.
            [.., (number, _)] => Err(unchosen(number)),
        }
    }

    fn check_as_written(&self, language: Language) -> Result<(), Violation> {
        let mut checker = Checker::new(self, language);
        let checked = checker
            .declarations()
            .and_then(|()| checker.cxx_declarations())
            .and_then(|()| checker.mappers())
            .and_then(|()| checker.procedures())
            .and_then(|()| checker.block(&self.body, None))
            .and_then(|()| checker.building())
            .and_then(|()| checker.acc_features());
        checked.map_err(|restriction| self.violation(restriction, checker.at))
    }

    fn violation(&self, restriction: Restriction, at: Option<&Stmt>) -> Violation {
        let number = at.and_then(|at| self.statements().into_iter().position(|stmt| std::ptr::eq(stmt, at)));
        Violation { restriction, statement: number.unwrap_or(0) }
    }

    /// After this, nothing that walks the tree can panic on an index, or run out of stack.
    pub(crate) fn check_limits(&self) -> Result<(), Violation> {
        self.check_sizes()?;
        limits::call_graph(self).map_err(|restriction| self.violation(restriction, None))
    }

    /// The same for walks that do not follow calls.
    pub(crate) fn check_sizes(&self) -> Result<(), Violation> {
        let mut census = Census::of(self);
        census.take().map_err(|restriction| Violation { restriction, statement: census.statements })
    }
}

struct Checker<'a> {
    case: &'a Case,
    language: Language,
    /// The enclosing constructs and procedures, outermost first, also those around the calls that lead here.
    constructs: Vec<&'a Construct>,
    /// The variables of the enclosing loops.
    looping: Vec<VarId>,
    /// See [`Case::aliased`].
    aliased: Vec<VarId>,
    /// The variable of the mapper at hand.
    in_mapper: Option<VarId>,
    /// By variable, the procedure that declares it.
    owners: Vec<Option<ProcedureId>>,
    /// The procedures among `constructs`, each with its call unless it is a function.
    calls: Vec<(Procedure<'a>, Option<&'a Call>)>,
    /// The statement at hand.
    at: Option<&'a Stmt>,
}

impl<'a> Checker<'a> {
    fn new(case: &'a Case, language: Language) -> Checker<'a> {
        let (constructs, looping, calls) = Default::default();
        let (aliased, owners) = (case.aliased(), case.owners());
        Checker { case, language, constructs, looping, aliased, in_mapper: None, owners, calls, at: None }
    }

    fn block(&mut self, block: &'a [Stmt], parent: Option<&Stmt>) -> Checked {
        for (index, stmt) in block.iter().enumerate() {
            self.at = Some(stmt);
            self.statement(stmt, parent, index + 1 == block.len())?;
            self.callees(stmt)?;
            let (constructs, looping) = (self.constructs.len(), self.looping.len());
            match stmt {
                Stmt::Omp(construct) => self.constructs.push(construct),
                Stmt::Loop(nest) => self.looping.push(nest.variable),
                _ => {}
            }
            stmt.blocks().into_iter().try_for_each(|inner| self.block(inner, Some(stmt)))?;
            self.constructs.truncate(constructs);
            self.looping.truncate(looping);
        }
        Ok(())
    }

    fn statement(&self, stmt: &Stmt, parent: Option<&Stmt>, is_last: bool) -> Checked {
        self.scopes(stmt)?;
        self.types(stmt)?;
        self.uses_of_statics(stmt)?;
        if self.language == Language::Cxx {
            self.uses_of_classes(stmt)?;
            self.uses_of_references(stmt)?;
            self.uses_of_closures(stmt)?;
        }
        match stmt {
            Stmt::Assign { place, .. } | Stmt::Accumulate { place, .. } => {
                require(!self.looping.contains(&place.variable), Restriction::LoopForm)
            }
            Stmt::If { .. } => Ok(()),
            Stmt::Loop(nest) => self.any_loop(nest),
            Stmt::Omp(construct) => self.construct(construct),
            Stmt::Spelled(spelled) => {
                self.spelled(spelled, is_last && parent.is_some_and(|outer| outer.as_loop().is_some()))
            }
            Stmt::Object { place, action } => self.object(place, action, parent),
            Stmt::Call(call) => self.call(call),
            Stmt::Probe(_) => require(self.may_query(false), Restriction::Nesting),
            Stmt::Observe(_) => require(self.is_sequential_host_code(), Restriction::Nesting),
        }
    }

    fn any_loop(&self, nest: &Loop) -> Checked {
        require(nest.step != 0 && !self.looping.contains(&nest.variable), Restriction::LoopForm)?;
        require(!self.changes(&nest.body, [&nest.first, &nest.last]), Restriction::LoopForm)?;
        // C and Fortran disagree on which copy any other loop would use.
        let listed = self.constructs.last().is_some_and(|construct| {
            construct.loops().any(|associated| std::ptr::eq(associated, nest))
                && construct.shares(nest.variable)
        });
        require(
            listed && self.case[nest.variable].is_plain() || self.case[nest.variable].role == Role::Counter,
            Restriction::Role,
        )
    }

    fn construct(&self, construct: &Construct) -> Checked {
        let leaves = &construct.leaves[..];
        let exists = Leaf::exist_at(leaves, self.case.version, self.language);
        require(exists && (!leaves[0].is_standalone() || construct.body.is_empty()), Restriction::Directive)?;
        require(construct.signature.is_none() && !leaves[0].is_procedure(), Restriction::Procedure)?;
        if construct.acc_leaf().is_some() {
            return self.acc_construct(construct);
        }
        self.nesting(construct)?;
        self.clauses(construct)?;
        if construct.outermost().makes_tasks() {
            self.reduction_items_in_task(construct)?;
        }
        self.counters_written_back(construct)?;
        self.associated_loops(construct)?;
        self.transformation(construct)?;
        self.choice(construct)?;
        self.assumptions(construct)?;
        self.block_form(construct)
    }

    /// Whether `block` may change what one of `exprs` reads: also by another name.
    fn changes<'e>(&self, block: &[Stmt], exprs: impl IntoIterator<Item = &'e Expr>) -> bool {
        let mut read = Vec::new();
        for expr in exprs {
            // Only an allocation changes what an inquiry tells.
            let allocates = || self.case.reaches(block, |stmt| matches!(stmt, Stmt::Object { .. }));
            expr.walk(&mut |expr| match &expr.node {
                Node::Inquire(..) if !allocates() => {}
                _ => read.extend(expr.place().map(|place| place.variable)),
            });
        }
        if read.iter().any(|variable| self.aliased.contains(variable)) {
            read.extend(&self.aliased);
        }
        !read.is_empty() && self.case.written_by(block).iter().any(|variable| read.contains(variable))
    }

    fn associated_loops(&self, construct: &Construct) -> Checked {
        require(construct.loops().count() == construct.depth(), Restriction::LoopForm)?;
        require(construct.is_rectangular() || self.may_be_slanted(construct), Restriction::LoopForm)?;
        let is_own = |variable| construct.loops().any(|nest| nest.variable == variable);
        for bound in construct.loops().flat_map(|nest| [&nest.first, &nest.last]) {
            let has_copies = |v| !is_own(v) && privatises(self.case, construct, v);
            require(!bound.reads_any(has_copies), Restriction::AmbiguousOperand)?;
        }
        Ok(())
    }

    /// Of the non-rectangular nests, those whose inner loops step by one to an outer variable plus a constant.
    fn may_be_slanted(&self, construct: &Construct) -> bool {
        use ClauseKind::*;
        let is_own = |variable| construct.loops().any(|nest| nest.variable == variable);
        let is_variable = |expr: &Expr| matches!(&expr.node, Node::Load(place) if is_own(place.variable));
        let is_affine = |bound: &Expr| match &bound.node {
            Node::Binary(BinaryOp::Add | BinaryOp::Subtract, sides) => {
                is_variable(&sides[0]) && sides[1].as_constant().is_some()
            }
            _ => is_variable(bound),
        };
        self.case.version >= Version::V5_0
            && ![Schedule, DistSchedule, Ordered, Grainsize, NumTasks, Linear]
                .into_iter()
                .any(|kind| construct.has(kind))
            && construct.loops().all(|nest| {
                let slanted: Vec<_> =
                    [&nest.first, &nest.last].into_iter().filter(|bound| bound.reads_any(is_own)).collect();
                slanted.is_empty() || nest.step == 1 && matches!(slanted[..], [only] if is_affine(only))
            })
    }
}

fn privatises(case: &Case, construct: &Construct, variable: VarId) -> bool {
    let by_default = [Keyword::Private, Keyword::Firstprivate]
        .into_iter()
        .any(|keyword| construct.says(ClauseKind::Default, keyword));
    construct.sharing().any(|(sharing, listed)| listed == variable && sharing != Sharing::Shared)
        || by_default && case[variable].role != Role::Counter && !construct.shares(variable)
}
