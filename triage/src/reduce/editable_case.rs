//! A case in the course of being edited. Its statements keep their identity, so that edits found on one
//! state of it can be made on a later one, in any order.

use std::borrow::Cow;
use std::sync::Arc;

use offuzz_grammar::openacc::AccLeaf;
use offuzz_grammar::{BinaryOp, Case, Construct, Expr, Language, Leaf, Node, Scalar, Stmt, UnaryOp};
use offuzz_oracle::{Refusal, Rule, evaluate};

use super::CheckedCase;
use super::edit_kind::{EditKind, StmtId};

/// How often one edit may be mended.
const REPAIRS: usize = 3;

#[derive(Clone)]
pub(crate) struct EditableCase {
    /// It is [opened](Case::open), so that an edit of a variable reaches the procedures that get it.
    pub case: Case,
    pub language: Language,
    /// By statement number.
    ids: Vec<StmtId>,
}

/// One change. It does nothing to a case that no longer has what it changes.
#[derive(Clone)]
pub(crate) struct Edit {
    pub kind: EditKind,
    change: Arc<dyn Fn(&mut EditableCase) + Send + Sync>,
}

impl Edit {
    pub(crate) fn new<F>(kind: EditKind, change: F) -> Edit
    where
        F: Fn(&mut EditableCase) + Send + Sync + 'static,
    {
        Edit { kind, change: Arc::new(change) }
    }

    /// Makes the change as a part of another.
    pub(crate) fn make(&self, editable: &mut EditableCase) {
        (self.change)(editable);
    }

    pub(crate) fn of_construct<F>(id: StmtId, kind: EditKind, change: F) -> Edit
    where
        F: Fn(&mut Construct) + Send + Sync + 'static,
    {
        Edit::new(kind, move |editable| {
            editable.change(id, |stmt| {
                if let Stmt::Omp(construct) = stmt {
                    change(construct);
                }
            });
        })
    }

    /// The same change to every construct.
    pub(crate) fn of_constructs<F>(kind: EditKind, change: F) -> Edit
    where
        F: Fn(&mut Construct) + Send + Sync + 'static,
    {
        Edit::new(kind, move |editable| {
            editable.case.walk_mut(&mut |stmt| {
                if let Stmt::Omp(construct) = stmt {
                    change(construct);
                }
            });
        })
    }
}

impl EditableCase {
    pub(crate) fn new(mut case: Case, language: Language) -> EditableCase {
        case.open();
        EditableCase { ids: (0..case.statements().len()).map(StmtId).collect(), case, language }
    }

    /// The case as a program.
    pub(crate) fn closed(&self) -> Cow<'_, Case> {
        let mut case = Cow::Borrowed(&self.case);
        if !case.procedures.is_empty() {
            case.to_mut().close();
        }
        case
    }

    pub(crate) fn statements(&self) -> impl DoubleEndedIterator<Item = (StmtId, &Stmt)> {
        self.ids.iter().copied().zip(self.case.statements())
    }

    pub(crate) fn constructs(&self) -> impl Iterator<Item = (StmtId, &Construct)> {
        self.statements().filter_map(|(id, stmt)| {
            if let Stmt::Omp(construct) = stmt { Some((id, construct)) } else { None }
        })
    }

    fn number(&self, id: StmtId) -> Option<usize> {
        self.ids.iter().position(|&other| other == id)
    }

    pub(crate) fn get(&self, id: StmtId) -> Option<&Stmt> {
        Some(self.case.statements()[self.number(id)?])
    }

    /// The statement's own identity, then those of the statements inside it.
    pub(crate) fn subtree(&self, id: StmtId) -> &[StmtId] {
        self.number(id)
            .zip(self.get(id))
            .map_or(&[], |(number, stmt)| &self.ids[number..number + stmt.size()])
    }

    /// `change` must neither add nor remove statements.
    pub(crate) fn change(&mut self, id: StmtId, change: impl FnOnce(&mut Stmt)) {
        if let Some(number) = self.number(id) {
            self.case.edit(number, change);
        }
    }

    pub(crate) fn delete(&mut self, id: StmtId) {
        self.keep_block(id, None);
    }

    /// Puts the statement's first block in its place.
    pub(crate) fn unwrap(&mut self, id: StmtId) {
        self.keep_block(id, Some(0));
    }

    /// Puts one of the statement's blocks, or nothing, in its place.
    pub(crate) fn keep_block(&mut self, id: StmtId, kept: Option<usize>) {
        let Some(number) = self.number(id) else { return };
        self.case.splice(number, |stmt| {
            let old: Vec<_> = self.ids.drain(number..number + stmt.size()).collect();
            let Some(kept) = kept else { return Vec::new() };
            let (first, second) = old[1..].split_at(stmt.blocks()[0].iter().map(Stmt::size).sum());
            self.ids.splice(number..number, [first, second][kept].iter().copied());
            stmt.blocks()[kept].to_vec()
        });
    }

    /// Takes a statement from where it is, and puts it in front of another.
    pub(crate) fn hoist(&mut self, id: StmtId, outer: StmtId) {
        let (Some(stmt), Some(_)) = (self.get(id).cloned(), self.number(outer)) else { return };
        let ids = self.subtree(id).to_vec();
        self.delete(id);
        let Some(number) = self.number(outer) else { return };
        self.case.splice(number, |outer| vec![stmt, outer.clone()]);
        self.ids.splice(number..number, ids);
    }

    /// Puts a statement without blocks at the start of a construct, or of the main program after its `requires`.
    pub(crate) fn insert_first(&mut self, construct: Option<StmtId>, new: Stmt) {
        let number = match construct.and_then(|id| self.number(id)) {
            Some(number) => {
                self.case.edit_construct(number, |construct| construct.body.insert(0, new));
                number + 1
            }
            None => {
                let start = self.case.body.iter().take_while(|stmt| stmt.is(Leaf::Requires)).count();
                self.case.body.insert(start, new);
                start
            }
        };
        let unused = self.ids.iter().map(|id| id.0 + 1).max().unwrap_or(0);
        self.ids.insert(number, StmtId(unused));
    }

    pub(crate) fn delete_where(&mut self, unwanted: impl Fn(&Stmt) -> bool) {
        let doomed: Vec<_> = self.statements().filter(|(_, stmt)| unwanted(stmt)).map(|(id, _)| id).collect();
        doomed.into_iter().for_each(|id| self.delete(id));
    }

    /// With these edits made and their remains cleared away. It need not be legal.
    pub(crate) fn edited<'e>(&self, edits: impl IntoIterator<Item = &'e Edit>) -> Option<EditableCase> {
        let mut edited = self.clone();
        edits.into_iter().for_each(|edit| edit.make(&mut edited));
        (edited.case != self.case).then(|| {
            edited.sweep();
            edited
        })
    }

    /// Interprets it. An operation that has come to overflow gives way to a constant.
    pub(crate) fn settle(&mut self) -> Option<CheckedCase> {
        for _ in 0..REPAIRS {
            match CheckedCase::new(self.closed().into_owned(), self.language) {
                Ok(checked) => return Some(checked),
                Err(refusal) => self.repair(&refusal)?,
            }
        }
        None
    }

    fn repair(&mut self, refusal: &Refusal) -> Option<()> {
        matches!(refusal.rule, Rule::Overflow | Rule::Inexact | Rule::DivisionByZero | Rule::Shift)
            .then_some(())?;
        let index = refusal.expression?;
        self.case.edit(refusal.statement?, |stmt| {
            if let Some(expr) = stmt.expression_mut(index) {
                *expr = Expr::constant(expr.scalar, expr.scalar.one());
            }
        });
        self.sweep();
        Some(())
    }

    /// Folds constants, and removes what is left with nothing to do, innermost first.
    fn sweep(&mut self) {
        let defined = Vec::from_iter(self.case.definitions().map(|procedure| procedure.id()));
        self.case.walk_mut(&mut |stmt| {
            stmt.rewrite_exprs(&mut |expr| match &expr.node {
                Node::Call(operands)
                    if operands[0].as_procedure().is_some_and(|id| !defined.contains(&id)) =>
                {
                    *expr = Expr::constant(expr.scalar, expr.scalar.one())
                }
                _ => fold(expr),
            });
            for triplet in stmt.items_mut().flat_map(|item| &mut item.section) {
                if let Some(first) = triplet.start(0).as_constant() {
                    (triplet.first, triplet.shift) = (first, None);
                }
            }
        });
        while let Some((id, kept)) = self.idle() {
            self.keep_block(id, kept);
        }
        for id in self.case.live_procedures() {
            let (signature, body) = self.case.procedure_mut(id);
            signature
                .locals
                .retain(|&local| Stmt::places_in(body).iter().any(|place| place.variable == local));
        }
        self.case.drop_unfit_syntax_forms(self.language);
        self.case.open();
    }

    fn idle(&self) -> Option<(StmtId, Option<usize>)> {
        let associated: Vec<_> = self
            .constructs()
            .filter(|(_, construct)| !construct.leaves.is_empty())
            .flat_map(|(_, construct)| construct.loops())
            .collect();
        let live = self.case.live_procedures();
        self.statements().rev().find_map(|(id, stmt)| match stmt {
            Stmt::Call(call) => self.case.candidates(&call.callee).is_empty().then_some((id, None)),
            Stmt::Omp(Construct { signature: Some(signature), .. }) => {
                (!live.contains(&signature.id)).then_some((id, None))
            }
            Stmt::If { then, otherwise, .. } if then.is_empty() && otherwise.is_empty() => Some((id, None)),
            Stmt::If { condition, .. } => {
                condition.as_constant().map(|holds| (id, Some((holds == 0).into())))
            }
            Stmt::Loop(nest) => {
                let is_associated = associated.iter().any(|&other| std::ptr::eq(other, nest));
                (nest.body.is_empty() && !is_associated).then_some((id, None))
            }
            Stmt::Omp(construct) => {
                let is_idle = match construct.leaves[..] {
                    [] => true,
                    [Leaf::Scan | Leaf::Requires] => construct.clauses.is_empty(),
                    [leaf]
                        if matches!(
                            leaf.core(),
                            Leaf::Atomic | Leaf::Sections | Leaf::Dispatch | Leaf::Fuse
                        ) =>
                    {
                        construct.body.is_empty()
                    }
                    [Leaf::Acc(AccLeaf::Cache)] => construct.clauses.is_empty(),
                    [leaf, ..] => {
                        leaf.moves_data_only()
                            && construct.clauses.iter().all(|clause| clause.transfers().is_empty())
                    }
                };
                is_idle.then_some((id, Some(0)))
            }
            Stmt::Spelled(spelled) => {
                (spelled.body.is_empty() && !spelled.syntax_form.never_runs()).then_some((id, None))
            }
            Stmt::Assign { .. }
            | Stmt::Accumulate { .. }
            | Stmt::Object { .. }
            | Stmt::Probe(_)
            | Stmt::Observe(_) => None,
        })
    }
}

/// Works out an operation whose operands are folded already.
pub(crate) fn fold(expr: &mut Expr) {
    let scalar = expr.scalar;
    let is_constant = |expr: &Expr| expr.as_constant().is_some();
    let is_small = |expr: &Expr| expr.as_constant().is_none_or(|value| Scalar::I16.holds(value.into()));
    *expr = match &expr.node {
        Node::Constant(_) | Node::Load(_) | Node::Identity(..) | Node::Call(_) | Node::Inquire(..) => return,
        _ if expr.children().iter().all(is_constant) => Expr::constant(
            scalar,
            evaluate(expr).filter(|&value| scalar.holds(value.into())).unwrap_or(scalar.one()),
        ),
        Node::Select(operands) if is_constant(&operands[0]) => {
            operands[if operands[0].as_constant() == Some(0) { 2 } else { 1 }].clone()
        }
        Node::Unary(UnaryOp::Not, operand) => operand.clone().negated(),
        Node::Convert(operand) if operand.scalar == scalar => (**operand).clone(),
        Node::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), operands)
            if scalar == Scalar::I32 && operands.iter().chain(operands[0].children()).all(is_small) =>
        {
            let Some(amount) = operands[1].as_constant() else { return };
            operands[0].clone().offset(if *op == BinaryOp::Add { amount } else { -amount })
        }
        Node::Unary(..) | Node::Binary(..) | Node::Select(_) | Node::Convert(_) => return,
    };
}
