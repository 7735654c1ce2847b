//! Sections that start where a variable says, and transfers and kernels that go through an array chunk by chunk.

use offuzz_grammar::build::{map, set};
use offuzz_grammar::{
    BinaryOp, Case, Clause, ClauseKind as Kind, Construct, Expr, Form, Indirection, Item, Keyword, Leaf,
    Loop, MapType, Node, Place, Role, Scalar, Stmt, Type, VarId,
};

use crate::choosing::Choosing;
use crate::config;
use crate::rewriter::Rewriter;

/// A loop over `first..=last` in steps of `width`. Its counter is the first subscript of a chunk.
struct Chunks {
    counter: VarId,
    scalar: Scalar,
    first: i64,
    last: i64,
    width: i64,
}

impl Chunks {
    fn start(&self) -> Expr {
        Expr::load(self.scalar, self.counter.into())
    }

    fn are_even(&self) -> bool {
        (self.last - self.first + 1) % self.width == 0
    }

    fn end(&self) -> Expr {
        let full = self.start().offset(self.width - 1);
        if self.are_even() { full } else { full.with(BinaryOp::Min, self.last) }
    }

    /// The item's rows from `reach[0]` after the chunk's start to `reach[1]` after its end.
    fn cut(&self, case: &Case, item: &Item, reach: [i64; 2]) -> Item {
        let (mut item, constant) = (case.spelled_out(item), |value| Expr::constant(self.scalar, value));
        let left = Expr::binary(BinaryOp::Subtract, constant(self.last + 1), self.start());
        let count = if self.are_even() { constant(self.width) } else { left.with(BinaryOp::Min, self.width) };
        let rows = &mut item.section[0];
        (rows.first, rows.shift, rows.count) =
            (reach[0], Some(self.start()), count.offset(reach[1] - reach[0]));
        item
    }

    fn for_each(&self, construct: Construct) -> Stmt {
        let [first, last] = [self.first, self.last].map(|bound| Expr::constant(self.scalar, bound));
        Stmt::Loop(Loop {
            variable: self.counter,
            first,
            last,
            step: self.width,
            body: vec![Stmt::Omp(construct)],
        })
    }
}

/// Whether a map clause may take a section of it, whatever else is present.
fn may_cut(case: &Case, clause: &Clause, item: &Item) -> bool {
    let ty = case.type_of(&item.place).filter(|ty| !ty.dimensions().is_empty() && !item.is_pointer);
    let takes_section = |ty: &Type| {
        clause.direction().is_some() || ty.indirection().is_none_or(|it| it == Indirection::CPointer)
    };
    ty.is_some_and(takes_section)
        && !clause.has(Keyword::Iterator)
        && item.section.iter().all(|triplet| triplet.shift.is_none() && triplet.stride == 1)
}

/// The least and the greatest `k`, if the first subscript of each use of the array is `counter + k`.
fn reach(body: &[Stmt], array: &Place, counter: VarId) -> Option<[i64; 2]> {
    let distance = |place: &Place| {
        let subscript = place.subscripts.get(array.subscripts.len()).filter(|_| place.is_within(array))?;
        let (base, distance) = match &subscript.node {
            Node::Binary(BinaryOp::Add, sides) => (&sides[0], sides[1].as_constant()?),
            Node::Binary(BinaryOp::Subtract, sides) => (&sides[0], -sides[1].as_constant()?),
            _ => (subscript, 0),
        };
        base.loads(&counter.into()).then_some(distance)
    };
    let uses = Stmt::places_in(body).into_iter().filter(|place| place.variable == array.variable);
    let distances: Vec<_> = uses.map(distance).collect::<Option<_>>()?;
    Some([*distances.iter().min()?, *distances.iter().max()?])
}

/// The kernel's outermost loop, if it is all of the kernel and any part of its trips can run alone.
fn divisible_loop(target: &Construct) -> Option<&Loop> {
    let depends_on_trips = |stmt: &Stmt| {
        let has_order = |construct: &Construct| {
            construct.has(Kind::Ordered)
                || construct.has(Kind::Linear)
                || !construct.is_rectangular()
                || construct.outermost().is_procedure()
        };
        let asks = |expr: &&Expr| matches!(expr.node, Node::Identity(..));
        stmt.as_construct().is_some_and(has_order) || stmt.expressions().iter().any(asks)
    };
    let is_apt = target.outermost() == Leaf::Target
        && !target.is_deferred()
        && [Kind::Ordered, Kind::Linear, Kind::Defaultmap, Kind::Default]
            .iter()
            .all(|&kind| !target.has(kind))
        && target.is_rectangular()
        && !Stmt::any_in(&target.body, depends_on_trips);
    let mut block = &target.body[..];
    while let [Stmt::Omp(inner)] = block {
        block = &inner.body;
    }
    let [Stmt::Loop(nest)] = block else { return None };
    Some(nest).filter(|nest| is_apt && nest.step == 1 && nest.span().is_some_and(|(_, trips)| trips > 1))
}

impl Rewriter<'_> {
    fn chunks(&mut self, case: &mut Case, scalar: Scalar, first: i64, count: i64) -> Chunks {
        let pieces = self.dice.between(2..=config::MOST_CHUNKS).min(count);
        let counter = case.declare_another('c', scalar.into(), Role::Counter);
        Chunks { counter, scalar, first, last: first + count - 1, width: (count + pieces - 1) / pieces }
    }

    /// The sections of one array that start at one row take it from a variable.
    pub(super) fn compute_start(&mut self, case: &mut Case) -> Option<()> {
        let is_moved = |clause: &Clause| !clause.transfers().is_empty() && !clause.has(Keyword::Iterator);
        let on_host = |construct: &&Construct| {
            construct.outermost() != Leaf::Target || !construct.has(Kind::Defaultmap)
        };
        let clauses = case
            .constructs()
            .map(|(_, construct)| construct)
            .filter(on_host)
            .flat_map(|construct| &construct.clauses);
        let cut = clauses
            .filter(|it| is_moved(it))
            .flat_map(|it| &it.items)
            .filter(|item| !item.section.is_empty());
        let chosen = self.dice.any(&Vec::from_iter(cut))?.clone();
        let (old, scalar) = (&chosen.section[0], chosen.section[0].count.scalar);
        let start = case.declare_another('n', scalar.into(), Role::Data);
        let (shift, rest) = (Expr::load(scalar, start.into()), self.dice.pick(&[0, 0, 0, 1, -1]));
        case.walk_mut(&mut |stmt| {
            let Stmt::Omp(construct) = stmt else { return };
            let items = construct.clauses.iter_mut().filter(|it| is_moved(it)).flat_map(|it| &mut it.items);
            for rows in
                items.filter(|item| item.place == chosen.place).flat_map(|item| item.section.first_mut())
            {
                if (rows.first, &rows.shift, rows.count.scalar) == (old.first, &None, scalar) {
                    (rows.first, rows.shift) = (rest, Some(shift.clone()));
                }
            }
        });
        case.body.insert(case.opening(), set(shift, old.first - rest));
        Some(())
    }

    pub(super) fn update_in_chunks(&mut self, case: &mut Case) -> Option<()> {
        let (number, mut update) = self.any_construct(case, |construct| {
            construct.outermost() == Leaf::Update && !construct.is_deferred() && !construct.has(Kind::Depend)
        })?;
        let options =
            update.clauses.iter().flat_map(|clause| clause.items.iter().map(move |item| (clause, item)));
        let options = Vec::from_iter(options.filter(|(clause, item)| may_cut(case, clause, item)));
        let (clause, item) = self.dice.any(&options).map(|(clause, item)| (clause.clone(), item.clone()))?;
        let rows = case.spelled_out(&item).section.swap_remove(0);
        let chunks =
            self.chunks(case, Scalar::I32, rows.first, rows.count.as_constant().filter(|&count| count > 1)?);
        update.drop_items(|other, listed| other.kind == clause.kind && *listed == item);
        let mut part = update.clone();
        part.drop_items(|_, _| true);
        part.clauses.push(Clause { items: vec![chunks.cut(case, &item, [0, 0])], ..clause });
        let rest = Some(update).filter(|rest| rest.items().next().is_some()).map(Stmt::Omp);
        case.splice(number, |_| rest.into_iter().chain([chunks.for_each(part)]).collect());
        Some(())
    }

    /// A kernel is launched for each chunk of its trips, and maps only the rows that those touch. The chunks of a C
    /// pointer may all enter first, and leave after the last launch.
    pub(super) fn launch_in_chunks(&mut self, case: &mut Case) -> Option<()> {
        let (number, mut kernel) =
            self.any_construct(case, |construct| divisible_loop(construct).is_some())?;
        let (nest, old) = (divisible_loop(&kernel)?.clone(), kernel.clone());
        let (first, trips) = nest.span()?;
        let chunks = self.chunks(case, nest.first.scalar, first, trips);
        let is_wide = matches!(chunks.scalar, Scalar::I32 | Scalar::I64);
        let enters =
            self.has(Form::EnteredChunks) && !kernel.has(Kind::If) && self.uses(Form::EnteredChunks, 50);
        let (mut cut, mut entered) = (Vec::new(), Vec::new());
        for clause in kernel.clauses.iter_mut().filter(|clause| clause.kind == Kind::Map) {
            let mut is_all_cut = true;
            for index in 0..clause.items.len() {
                let item = clause.items[index].clone();
                let is_only =
                    old.items().filter(|other| other.place.variable == item.place.variable).count() == 1;
                let is_apt = is_wide && is_only && may_cut(case, clause, &item);
                let Some(reach) = reach(&nest.body, &item.place, nest.variable).filter(|_| is_apt) else {
                    is_all_cut = false;
                    continue;
                };
                clause.items[index] = chunks.cut(case, &item, reach);
                cut.push(item.place.variable);
                if enters && reach[0] == reach[1] && case[item.place.variable].is_bare() {
                    entered.push((clause.map_type()?, clause.items[index].clone()));
                }
            }
            // What an earlier launch has stored must not be overwritten by fresh storage.
            if clause.map_type() == Some(MapType::From) && !is_all_cut {
                *clause = clause.clone().without(MapType::From).with(MapType::Tofrom);
            }
        }
        cut.first()?;
        let trips = Stmt::Loop(Loop { first: chunks.start(), last: chunks.end(), ..nest.clone() });
        let whole = Stmt::Loop(nest);
        kernel.body[0].walk_mut(&mut |stmt| {
            if *stmt == whole {
                *stmt = trips.clone();
            }
        });
        let entered = self.dice.any(&Vec::from_iter(&entered)).cloned();
        let around = |leaf, map_type: fn(MapType) -> MapType| {
            let clause = entered.iter().map(|(old, item)| map(map_type(*old), item.clone())).next();
            clause.map(|clause| chunks.for_each(Construct::new(&[leaf], vec![clause], Vec::new())))
        };
        let entry = around(Leaf::EnterData, |old| if old.copies_in() { MapType::To } else { MapType::Alloc });
        let exit =
            around(Leaf::ExitData, |old| if old.copies_out() { MapType::From } else { MapType::Release });
        case.splice(number, |_| entry.into_iter().chain([chunks.for_each(kernel)]).chain(exit).collect());
        entered
            .map_or(Some(()), |(_, item)| self.make_dynamic(case, item.place.variable, Indirection::CPointer))
    }
}
