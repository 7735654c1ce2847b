//! The state of a case while it grows, and its variables.

use std::collections::BTreeMap;

use offuzz_grammar::{
    Atom, BinaryOp, Case, Dimension, Expr, Language, Node, Role, Scalar, Stmt, Type, VarId, Version,
};

use crate::choosing::Choosing;
use crate::config::{self, Percent};
use crate::copies::Copies;
use crate::dice::Dice;
use crate::estimate::Estimate;
use crate::features::Features;
use crate::rewriter::Rewriter;
use crate::scope::Scope;
use crate::style::Style;

pub(crate) struct Builder<'a> {
    pub dice: Dice<'a>,
    pub features: Features<'a>,
    pub language: Language,
    pub style: Style,
    /// Until the end its body has only the statements that initialise variables.
    pub case: Case,
    /// The variables that statements may compute with.
    pub data: BTreeMap<VarId, Datum>,
    pub scope: Scope,
    /// Variables whose values should reach the result, so that the clause that set them affects the result.
    pub unread: Vec<VarId>,
    pub host_flag: VarId,
    /// Whether some region has measured that it runs on the device.
    pub measured: bool,
    /// Whether the result depends on some `always` modifier.
    pub always_matters: bool,
    pub kernels_left: i64,
    /// Read-only integers, with their values.
    parameters: BTreeMap<VarId, i64>,
    counters: Vec<VarId>,
}

/// All of a builder that productions change.
pub(crate) struct Checkpoint {
    case: Case,
    data: BTreeMap<VarId, Datum>,
    scope: Scope,
    unread: Vec<VarId>,
    measured: bool,
    always_matters: bool,
    kernels_left: i64,
    parameters: BTreeMap<VarId, i64>,
    counters: Vec<VarId>,
}

#[derive(Clone)]
pub(crate) struct Datum {
    pub estimate: Estimate,
    pub copies: Copies,
    /// Whether a construct has touched it since it was last observed.
    pub unobserved: bool,
}

/// A row of a table of productions. `build` may still find that nothing fits, and return false.
pub(crate) struct Production {
    /// 0 where its precondition fails.
    pub weight: fn(&Builder) -> u32,
    pub build: fn(&mut Builder, &mut Vec<Stmt>) -> bool,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(
        mut dice: Dice<'a>,
        features: Features<'a>,
        language: Language,
        version: Version,
    ) -> Self {
        let style = Style::draw(&mut dice, &features, language);
        let mut case = Case::new(version);
        Builder {
            host_flag: case.declare("on_host", Type::Scalar(Scalar::I32), Role::HostFlag),
            kernels_left: match features.steering.is_small {
                true => dice.pick(config::KERNELS_OF_A_SMALL_CASE),
                false => dice.between(config::KERNELS),
            },
            dice,
            features,
            language,
            style,
            case,
            data: BTreeMap::new(),
            scope: Scope::default(),
            unread: Vec::new(),
            measured: false,
            always_matters: false,
            parameters: BTreeMap::new(),
            counters: Vec::new(),
        }
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            case: self.case.clone(),
            data: self.data.clone(),
            scope: self.scope.clone(),
            unread: self.unread.clone(),
            measured: self.measured,
            always_matters: self.always_matters,
            kernels_left: self.kernels_left,
            parameters: self.parameters.clone(),
            counters: self.counters.clone(),
        }
    }

    /// The tree has grown, and all that was tracked for that is dropped.
    pub(crate) fn into_rewriter(self) -> Rewriter<'a> {
        let Builder { dice, features, language, style, case, data, .. } = self;
        Rewriter { dice, features, language, style, case, data: data.into_keys().collect() }
    }

    /// The dice go on, so what is drawn next differs.
    pub(crate) fn roll_back(&mut self, checkpoint: Checkpoint) {
        Checkpoint {
            case: self.case,
            data: self.data,
            scope: self.scope,
            unread: self.unread,
            measured: self.measured,
            always_matters: self.always_matters,
            kernels_left: self.kernels_left,
            parameters: self.parameters,
            counters: self.counters,
        } = checkpoint;
    }

    /// Adds the statements of one production, trying the others if it does not fit.
    pub(crate) fn produce(&mut self, table: &[Production], block: &mut Vec<Stmt>) -> bool {
        let mut rows: Vec<_> = table.iter().map(|row| (row.weight)(self)).enumerate().collect();
        while let Some(row) = self.dice.weighted(&rows) {
            if (table[row].build)(self, block) {
                return true;
            }
            rows[row].1 = 0;
        }
        false
    }

    /// Whether to use a feature that few programs use, and so a plain case does not.
    pub(crate) fn ventures(&mut self, atom: impl Into<Atom>, percent: Percent) -> bool {
        self.uses(atom, percent * self.style.variety / 100)
    }

    /// The weight of a production that yields such a feature.
    pub(crate) fn venture_weight(&self, atom: Atom, weight: u32) -> u32 {
        match self.features.weight(atom) {
            1 => (weight * self.style.variety).div_ceil(100),
            factor => weight * factor,
        }
    }

    pub(crate) fn datum(&mut self, variable: VarId) -> &mut Datum {
        self.data.get_mut(&variable).expect("the variable holds data")
    }

    pub(crate) fn element_type(&mut self) -> Scalar {
        self.dice.pick(&self.style.elements)
    }

    /// A new variable, initialised at the start of the case. Without extents it is a scalar.
    pub(crate) fn declare(&mut self, element: Scalar, extents: &[i64], may_be_wide: bool) -> VarId {
        let dimension = |&extent| {
            let odd = self.language == Language::Fortran && self.dice.one_in(5);
            Dimension { lower: if odd { self.dice.between(-5..=3) } else { self.style.origin }, extent }
        };
        let (prefix, ty) = match extents {
            [] => ('s', Type::Scalar(element)),
            _ => ('a', Type::array(element, &Vec::from_iter(extents.iter().map(dimension)))),
        };
        let variable = self.case.declare(self.name(prefix), ty, Role::Data);
        let datum = Datum { estimate: Estimate::default(), copies: Copies::default(), unobserved: false };
        self.data.insert(variable, datum);
        let initialisation = self.initialise(variable, may_be_wide);
        self.case.body.push(initialisation);
        variable
    }

    /// The variable that the next declaration will make, so that the scope can be asked about it first.
    pub(crate) fn next_variable(&self) -> VarId {
        VarId(self.case.variables.len())
    }

    fn name(&self, prefix: char) -> String {
        let taken = self.case.variables.iter().filter(|variable| variable.name.starts_with(prefix));
        format!("{prefix}{}", taken.count() + 1)
    }

    /// The `nth` counter. Statements that follow one another use the same ones again.
    pub(crate) fn counter(&mut self, nth: usize) -> VarId {
        while self.counters.len() <= nth {
            let counter = self.case.declare(self.name('i'), Type::Scalar(self.style.counter), Role::Counter);
            self.counters.push(counter);
        }
        self.counters[nth]
    }

    pub(crate) fn load(&self, variable: VarId) -> Expr {
        Expr::load(self.case[variable].ty.element(), variable.into())
    }

    pub(crate) fn integer(&self, value: i64) -> Expr {
        Expr::constant(self.style.counter, value)
    }

    /// An integer with this value: a literal or a parameter.
    pub(crate) fn known(&mut self, value: i64) -> Expr {
        if self.dice.chance(config::PARAMETER) { self.parameter(value) } else { self.integer(value) }
    }

    fn parameter(&mut self, value: i64) -> Expr {
        let existing =
            self.parameters.iter().find(|(_, held)| **held == value).map(|(&variable, _)| variable);
        let variable = existing.unwrap_or_else(|| {
            let variable = self.case.declare(self.name('n'), Type::Scalar(self.style.counter), Role::Data);
            self.case.body.push(Stmt::Assign { place: variable.into(), value: self.integer(value) });
            self.parameters.insert(variable, value);
            variable
        });
        self.load(variable)
    }

    /// Some parameter, and its value.
    pub(crate) fn any_parameter(&mut self) -> (Expr, i64) {
        let values: Vec<_> = self.parameters.values().copied().collect();
        let value = self.dice.any(&values).unwrap_or_else(|| self.dice.between(config::FEW_TRIPS));
        (self.parameter(value), value)
    }

    /// A condition with this truth value.
    pub(crate) fn known_condition(&mut self, holds: bool) -> Expr {
        if self.dice.one_in(4) {
            return Expr::constant(Scalar::Bool, holds.into());
        }
        let (parameter, value) = self.any_parameter();
        let margin = self.dice.between(1..=9);
        parameter.with(BinaryOp::Greater, if holds { value - margin } else { value + margin })
    }

    /// The value of what [`Self::known`] or [`Self::known_condition`] returned.
    pub(crate) fn value_of(&self, expr: &Expr) -> i64 {
        match &expr.node {
            Node::Constant(value) => *value,
            Node::Load(place) => self.parameters[&place.variable],
            Node::Binary(BinaryOp::Greater, sides) => {
                (self.value_of(&sides[0]) > self.value_of(&sides[1])).into()
            }
            _ => unreachable!("{expr:?} has no known value"),
        }
    }
}

impl<'a> Choosing<'a> for Builder<'a> {
    fn dice(&mut self) -> &mut Dice<'a> {
        &mut self.dice
    }

    fn features(&self) -> &Features<'a> {
        &self.features
    }

    fn language(&self) -> Language {
        self.language
    }

    fn version(&self) -> Version {
        self.case.version
    }
}
