//! What a name stands for, in its own file or in one that this file sees.

use std::collections::HashMap;

use offuzz_grammar::openacc::AccLeaf;
use offuzz_grammar::{Atom, ClauseKind as Kind, Form, Language, Leaf, Scalar};

use super::directive_names::DECLARE_MAPPER;
use super::openacc::global_form;
use super::syntax::{Attribute, Construct, Expr, Record, Step, Type, Unit, Variable, in_scope};

/// Of constants that are defined by constants, and of types by types.
const LONGEST_CHAIN: usize = 12;
/// The kinds that Fortran's intrinsic modules name, in bytes.
const KINDS: &[(&[&str], i64)] = &[
    (&["int8", "c_int8_t"], 1),
    (&["int16", "c_int16_t", "c_short"], 2),
    (&["int32", "real32", "c_int", "c_int32_t", "c_float"], 4),
    (&["int64", "real64", "c_int64_t", "c_long", "c_size_t", "c_double"], 8),
];

/// The index of a file, and that of a procedure in it.
pub(super) type ProcedureId = (usize, usize);

pub(super) struct Project<'a> {
    pub files: Vec<Names<'a>>,
    procedures: HashMap<&'a str, Vec<ProcedureId>>,
}

/// What one file declares outside its procedures.
pub(super) struct Names<'a> {
    pub unit: &'a Unit,
    globals: HashMap<&'a str, &'a Variable>,
    /// What `declare target` applies to, with the atoms that a variable has by that.
    pub on_device: HashMap<&'a str, Vec<Atom>>,
    /// The types that have mappers, each with whether one is the default.
    mappers: HashMap<&'a str, bool>,
}

/// Where a variable is declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    /// Outside procedures.
    Static,
    Argument,
    Procedure,
    /// In a block inside a target construct.
    Kernel,
}

#[derive(Clone, Copy)]
pub(super) struct Binding<'a> {
    pub variable: &'a Variable,
    pub home: Home,
    /// How many blocks were open around its declaration.
    pub level: usize,
}

pub(super) struct Scope<'a> {
    pub project: &'a Project<'a>,
    pub language: Language,
    /// The indices of the files that are seen.
    pub files: &'a [usize],
    /// The class of the method that is being read.
    pub owner: Option<&'a str>,
    pub blocks: Vec<HashMap<&'a str, Binding<'a>>>,
}

/// A variable's type, with its aliases followed.
#[derive(Default)]
pub(super) struct Shape<'a> {
    /// `None` also if the kind is not known.
    pub scalar: Option<Scalar>,
    pub is_real: bool,
    pub record: Option<(&'a str, &'a Record)>,
    /// With C's stars.
    pub rank: usize,
    pub pointers: usize,
    /// Whether its type is neither known, nor a name that may stand for a number.
    pub is_unknown: bool,
}

impl<'a> Project<'a> {
    pub(super) fn of(units: &'a [Unit]) -> Project<'a> {
        let mut procedures = HashMap::<_, Vec<_>>::new();
        for (file, unit) in units.iter().enumerate() {
            for (index, procedure) in unit.procedures.iter().enumerate() {
                procedures.entry(&procedure.name[..]).or_default().push((file, index));
            }
        }
        Project { files: units.iter().map(Names::of).collect(), procedures }
    }
}

impl<'a> Names<'a> {
    fn of(unit: &'a Unit) -> Names<'a> {
        let globals = declared(&unit.steps).map(|variable| (&variable.name[..], variable)).collect();
        let mut names = Names { unit, globals, on_device: HashMap::new(), mappers: HashMap::new() };
        let procedures = unit.procedures.iter().map(|procedure| (&procedure.body, &procedure.name[..]));
        for (steps, procedure) in procedures.chain([(&unit.steps, "")]) {
            for step in in_scope(steps) {
                if let Step::Construct(construct) = step {
                    names.note(construct, procedure);
                }
            }
        }
        names
    }

    fn note(&mut self, Construct { directive, body }: &'a Construct, procedure: &'a str) {
        if directive.ids.contains(&DECLARE_MAPPER) {
            let words = Vec::from_iter(directive.argument.iter().map(String::as_str));
            let is_named = matches!(words[..], [name, ":", next, ..] if name != "default" && next != ":");
            words.into_iter().for_each(|word| *self.mappers.entry(word).or_default() |= !is_named);
        }
        let is_global = directive.is(Leaf::Acc(AccLeaf::Declare)) && procedure.is_empty();
        if !(directive.declares_target() || is_global) || directive.is_end {
            return;
        }
        for name in declared_on_device(self.unit, directive.listed(), body, procedure) {
            self.on_device.entry(name).or_insert(vec![Form::GlobalVariable.into()]);
        }
        for clause in &directive.clauses {
            let atom = match clause.kind {
                _ if is_global => global_form(clause),
                Some(kind @ (Kind::Enter | Kind::DeclareTo)) => Some(kind.into()),
                _ => Atom::from_id(clause.ids[0]),
            };
            let names = clause.items.iter().filter_map(|item| item.expr.root());
            names.for_each(|name| self.on_device.entry(name).or_default().extend(atom));
        }
    }
}

/// What a `declare target` directive applies to: its lists, else its block, else the procedure that it stands in.
pub(super) fn declared_on_device<'a>(
    unit: &'a Unit,
    listed: impl Iterator<Item = &'a str>,
    body: &'a [Step],
    procedure: &'a str,
) -> Vec<&'a str> {
    let name = |step: &'a Step| match step {
        Step::Declare(variable) => Some(&variable.name[..]),
        Step::Define(index) => Some(&unit.procedures[*index].name[..]),
        _ => None,
    };
    let names = Vec::from_iter(listed.chain(in_scope(body).into_iter().filter_map(name)));
    if names.is_empty() { vec![procedure] } else { names }
}

pub(super) fn declared(steps: &[Step]) -> impl Iterator<Item = &Variable> {
    in_scope(steps).into_iter().filter_map(|step| if let Step::Declare(it) = step { Some(it) } else { None })
}

impl<'a> Scope<'a> {
    fn seen<T>(&self, find: impl Fn(&'a Names<'a>) -> Option<T>) -> Option<T> {
        self.files.iter().find_map(|&file| find(&self.project.files[file]))
    }

    pub(super) fn binding(&self, name: &str) -> Option<Binding<'a>> {
        self.blocks.iter().rev().find_map(|block| block.get(name).copied()).or_else(|| {
            let member = self.owner.and_then(|owner| self.field(self.record(owner)?.1, name));
            let variable = member.or_else(|| self.seen(|names| names.globals.get(name).copied()))?;
            Some(Binding { variable, home: Home::Static, level: 0 })
        })
    }

    pub(super) fn record(&self, name: &str) -> Option<(&'a str, &'a Record)> {
        self.seen(|names| names.unit.records.get_key_value(name)).map(|(name, record)| (&name[..], record))
    }

    /// Its own, then those that it inherits.
    pub(super) fn fields(&self, record: &'a Record) -> impl Iterator<Item = &'a Variable> {
        let base = |record: &&'a Record| Some(self.record(record.base.as_ref()?)?.1);
        std::iter::successors(Some(record), base).take(LONGEST_CHAIN).flat_map(|record| &record.fields)
    }

    fn field(&self, record: &'a Record, name: &str) -> Option<&'a Variable> {
        self.fields(record).find(|field| field.name == name)
    }

    /// The variable of a reference, or the last member that it selects.
    pub(super) fn designated(&self, reference: &Expr) -> Option<&'a Variable> {
        let variable = self.binding(reference.root()?)?.variable;
        reference
            .members()
            .into_iter()
            .try_fold(variable, |outer, name| self.field(self.shape(outer).record?.1, name))
    }

    pub(super) fn device_atoms(&self, name: &str) -> &'a [Atom] {
        self.seen(|names| names.on_device.get(name)).map_or(&[], Vec::as_slice)
    }

    /// Whether the type has a default mapper, if it has any.
    pub(super) fn mapper(&self, record: &str) -> Option<bool> {
        self.seen(|names| names.mappers.get(record).copied())
    }

    pub(super) fn bound_procedure(&self, name: &str) -> Option<&'a (String, Atom)> {
        self.seen(|names| names.unit.bindings.get(name))
    }

    /// Those that are seen, or else the only one in the project.
    pub(super) fn procedures(&self, name: &str) -> Vec<ProcedureId> {
        let all = self.project.procedures.get(name).map_or(&[][..], Vec::as_slice);
        Vec::from_iter(all.iter().copied().filter(|(file, _)| all.len() == 1 || self.files.contains(file)))
    }

    pub(super) fn shape(&self, mut variable: &'a Variable) -> Shape<'a> {
        let mut shape = Shape::default();
        for _ in 0..LONGEST_CHAIN {
            shape.rank += variable.bounds.len() + variable.pointers;
            shape.pointers += variable.pointers;
            match &variable.ty {
                Type::Unknown => shape.is_unknown = true,
                Type::Character => {}
                Type::LongDouble => shape.is_real = true,
                Type::Scalar(scalar, kind) => {
                    shape.is_real = scalar.is_real();
                    shape.scalar =
                        kind.as_ref().map_or(Some(*scalar), |kind| of_kind(*scalar, self.constant(kind)?));
                }
                Type::Named(name) => {
                    shape.record = self.record(name);
                    if let Some(alias) =
                        self.seen(|names| names.unit.aliases.get(name)).filter(|_| shape.record.is_none())
                    {
                        variable = alias;
                        continue;
                    }
                    // A template's parameter is as a rule a number, and has a short name.
                    shape.is_unknown = shape.record.is_none() && name.len() > 2;
                }
            }
            break;
        }
        shape
    }

    /// Whether its value is known only at run time. A name in capitals that is not declared is taken for a macro.
    pub(super) fn varies(&self, expr: &Expr) -> bool {
        let is_variable = |name: &str| match self.binding(name) {
            Some(Binding { variable, .. }) => {
                !variable.has(Attribute::Constant)
                    || variable.value.as_ref().is_some_and(|it| self.constant(it).is_none())
            }
            None => name.contains(char::is_lowercase),
        };
        self.constant(expr).is_none() && expr.names_any(&is_variable)
    }

    pub(super) fn constant(&self, expr: &Expr) -> Option<i64> {
        self.constant_within(expr, LONGEST_CHAIN)
    }

    fn constant_within(&self, expr: &Expr, depth: usize) -> Option<i64> {
        let value = |expr| self.constant_within(expr, depth.checked_sub(1)?);
        match expr {
            Expr::Number(number) => Some(*number),
            Expr::Name(name) => match self.binding(name) {
                Some(Binding { variable, .. }) => {
                    value(variable.value.as_ref().filter(|_| variable.has(Attribute::Constant))?)
                }
                None => KINDS.iter().find(|(names, _)| names.contains(&&name[..])).map(|&(_, bytes)| bytes),
            },
            Expr::Call(callee, arguments) => match (callee.root()?, arguments.first()?) {
                ("kind", Expr::Real(bytes)) => Some(*bytes),
                ("selected_real_kind", digits) => Some(if value(digits)? > 6 { 8 } else { 4 }),
                ("selected_int_kind", digits) => Some(if value(digits)? > 9 { 8 } else { 4 }),
                _ => None,
            },
            Expr::Operation(sign, operands) => match (&sign[..], &operands[..]) {
                ("-", [only]) => value(only)?.checked_neg(),
                ("+", [left, right]) => value(left)?.checked_add(value(right)?),
                ("-", [left, right]) => value(left)?.checked_sub(value(right)?),
                ("*", [left, right]) => value(left)?.checked_mul(value(right)?),
                ("/", [left, right]) => value(left)?.checked_div(value(right)?),
                _ => None,
            },
            _ => None,
        }
    }
}

fn of_kind(default: Scalar, bytes: i64) -> Option<Scalar> {
    Some(match (default, bytes) {
        (Scalar::I32, 1) => Scalar::I8,
        (Scalar::I32, 2) => Scalar::I16,
        (Scalar::I32, 8) => Scalar::I64,
        (Scalar::F32, 8) => Scalar::F64,
        (Scalar::C32, 8) | (Scalar::C32, 16) => Scalar::C64,
        (_, 4) => default,
        _ => return None,
    })
}
