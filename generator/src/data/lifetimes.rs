//! What happens to pointers and allocatables between kernels: new storage, a swap, and a second name for an array.

use offuzz_grammar::build::map;
use offuzz_grammar::{
    Action, Case, ClauseKind, Construct, Dimension, Expr, Form, Indirection, Item, Language, Leaf, MapType,
    Place, Role, Stmt, Type, VarId,
};

use super::pointer_in;
use super::storage::{counters, integer, load, make_dynamic, over, surround};
use crate::choosing::Choosing;
use crate::edits::map_explicitly;
use crate::rewriter::Rewriter;

/// An array behind a pointer or an allocatable, and a moment at which it is not present.
struct Idle {
    place: Place,
    ty: Type,
    /// The number of a statement, which the new ones go before.
    before: usize,
}

impl Idle {
    /// Another variable of its type.
    fn spare(&self, case: &mut Case) -> Place {
        let spare = case.declare_another('p', self.ty.clone(), Role::Data);
        case.variables[spare.0].encoding = case.encoding_of(&self.place);
        spare.into()
    }

    /// Stores to each of the usual elements of `to`: the same element of `from`, or else a constant.
    fn copy(&self, case: &mut Case, to: &Place, from: Option<&Place>) -> Vec<Stmt> {
        let (dimensions, scalar) = (self.ty.dimensions(), self.ty.element());
        let counters = counters(case, dimensions.len());
        let element = |place: &Place| Place {
            subscripts: place.subscripts.iter().cloned().chain(counters.iter().copied().map(load)).collect(),
            ..place.clone()
        };
        let value =
            from.map_or(Expr::constant(scalar, scalar.one()), |from| Expr::load(scalar, element(from)));
        over(
            &Vec::from_iter(counters.iter().copied().zip(dimensions.iter().copied())),
            vec![Stmt::Assign { place: element(to), value }],
        )
    }

    fn insert(&self, case: &mut Case, statements: Vec<Stmt>) {
        case.splice(self.before, |next| statements.into_iter().chain([next]).collect());
    }
}

impl Rewriter<'_> {
    /// Some such array that a later construct names. If the case has none, a plain one becomes one.
    fn idle_array(&mut self, case: &mut Case, suits: fn(Indirection) -> bool) -> Option<Idle> {
        let allocated = case.body.iter().filter_map(|stmt| match stmt {
            Stmt::Object { place, action: Action::Allocate(_) } => Some((place, case.type_of(place)?)),
            _ => None,
        });
        let is_array = |ty: &Type| {
            ty.indirection().is_some_and(suits) && ty.target().is_flat() && !ty.dimensions().is_empty()
        };
        let known = Vec::from_iter(allocated.filter(|(_, ty)| is_array(ty)).map(|(place, _)| place));
        let place = match self.dice.any(&known).cloned() {
            Some(place) if !self.dice.one_in(4) => place,
            _ => {
                let array = self.any_moved(case, |id| !case[id].ty.is_scalar())?;
                let kinds = [Indirection::usual_in(self.language), pointer_in(self.language)];
                map_explicitly(case, array);
                make_dynamic(
                    case,
                    array,
                    self.dice.any(&Vec::from_iter(kinds.into_iter().filter(|&it| suits(it))))?,
                )?;
                array.into()
            }
        };
        let before = self.dice.weighted(&idle_moments(case, &place))?;
        Some(Idle { ty: case.type_of(&place)?.clone(), place, before })
    }

    /// The array gets new storage with the same values, often with other bounds.
    pub(crate) fn reallocate(&mut self, case: &mut Case) -> Option<()> {
        let moves = self.has(Form::MoveAlloc) && self.uses(Form::MoveAlloc, 40);
        let array = self.idle_array(case, if moves { |it| !it.is_pointer() } else { |_| true })?;
        let (place, spare) = (array.place.clone(), array.spare(case));
        let action = Action::Allocate(self.wider_bounds(case, &array));
        let mut statements = Vec::new();
        if moves {
            statements.push(Stmt::Object { place: spare.clone(), action });
            statements.extend(array.copy(case, &spare, Some(&place)));
            statements.push(Stmt::Object { place, action: Action::Move(spare) });
        } else {
            statements.push(Stmt::allocate(spare.clone()));
            statements.extend(array.copy(case, &spare, Some(&place)));
            statements.extend([Stmt::free(place.clone()), Stmt::Object { place: place.clone(), action }]);
            statements.extend(array.copy(case, &place, Some(&spare)));
            statements.push(Stmt::free(spare));
        }
        array.insert(case, statements);
        Some(())
    }

    /// None where the array is passed, copied or cut, for which it needs its usual ones.
    fn wider_bounds(&mut self, case: &Case, array: &Idle) -> Vec<[Expr; 2]> {
        let variable = array.place.variable;
        let is_used_whole = case.constructs().any(|(_, construct)| {
            let is_opaque = construct.outermost() == Leaf::Buffer || construct.has(ClauseKind::Default);
            let lists = construct
                .clauses
                .iter()
                .any(|it| it.lists(variable) && it.transfers().is_empty() && it.kind != ClauseKind::Shared);
            lists || is_opaque && construct.named().contains(&variable)
        });
        let is_fortran = self.language == Language::Fortran;
        let passes_it = |stmt: &Stmt| {
            stmt.as_call().is_some_and(|call| call.objects().any(|it| it.place.variable == variable))
        };
        if is_used_whole
            || Stmt::any_in(&case.body, passes_it)
            || is_fortran && !array.place.fields.is_empty() && !case.mappers.is_empty()
            || self.dice.one_in(4)
        {
            return Vec::new();
        }
        let widen = |(nth, usual): (usize, &Dimension)| {
            let (below, above) = (
                self.dice.between(0..=2 * i64::from(is_fortran)),
                self.dice.between(0..=3 * i64::from(is_fortran || nth == 0)),
            );
            [integer(usual.lower - below), integer(usual.upper() + above)]
        };
        array.ty.dimensions().iter().enumerate().map(widen).collect()
    }

    /// The array's values go into a second buffer, and the two pointers change places.
    pub(crate) fn swap_buffers(&mut self, case: &mut Case) -> Option<()> {
        let array = self.idle_array(case, Indirection::is_pointer)?;
        let (place, next, saved) = (array.place.clone(), array.spare(case), array.spare(case));
        let mut statements = array.copy(case, &next, Some(&place));
        statements.extend([
            Stmt::point(saved.clone(), place.clone()),
            Stmt::point(place, next.clone()),
            Stmt::point(next.clone(), saved),
        ]);
        // A kernel that still finds the old buffer then gets other values.
        statements.extend(array.copy(case, &next, None));
        array.insert(case, statements);
        surround(case, vec![Stmt::allocate(next.clone())], vec![Stmt::free(next)]);
        Some(())
    }

    /// A kernel reaches an array, or the section of it that it maps, through a pointer.
    pub(crate) fn alias(&mut self, case: &mut Case) -> Option<()> {
        let is_array = |id: &VarId| {
            case[*id].storage.is_local()
                && case[*id].ty.target().is_flat()
                && !case[*id].ty.dimensions().is_empty()
        };
        let kernels = case.constructs().filter(|(_, construct)| construct.outermost() == Leaf::Target);
        let options = kernels.flat_map(|(number, kernel)| {
            kernel.named().into_iter().filter(is_array).map(move |array| (number, array))
        });
        let (number, array) = self.dice.any(&Vec::from_iter(options))?;
        let mut kernel = case.statements()[number].as_construct()?.clone();
        let listed =
            kernel.clauses.iter().flat_map(|it| it.transfers()).find(|item| item.place.variable == array);
        let (is_listed, target) = (listed.is_some(), listed.cloned().unwrap_or(array.into()));
        let lengths = target
            .section
            .iter()
            .map(|it| Some(Dimension { lower: it.start(0).as_constant()?, extent: it.count.as_constant()? }));
        let mut dimensions = lengths.collect::<Option<Vec<_>>>()?;
        if dimensions.is_empty() {
            dimensions = case[array].ty.dimensions().to_vec();
        }
        let ty = Type::array(case[array].ty.element(), &dimensions).behind(pointer_in(self.language));
        let pointer = case.declare_another('p', ty, Role::Data);
        case.variables[pointer.0].encoding = case[array].encoding;
        // Inside a region that maps the array, a kernel in C may use both names.
        let is_around = |&(outer, region): &(usize, &Construct)| {
            region.outermost() == Leaf::TargetData
                && !region.has(ClauseKind::If)
                && outer < number
                && number < outer + case.statements()[outer].size()
                && region.items().any(|item| *item == Item::from(array))
        };
        let is_present = !is_listed && case.constructs().any(|it| is_around(&it));
        kernel.clauses.extend((!is_listed && !is_present).then(|| map(MapType::Tofrom, array)));
        let mut stmt = Stmt::Omp(kernel);
        stmt.walk_mut(&mut |stmt| {
            stmt.items_mut()
                .filter(|item| item.place.variable == array)
                .for_each(|item| item.section.clear());
            stmt.rewrite_places(&mut |place| {
                if place.variable == array
                    && (!is_present || self.language == Language::Fortran || self.dice.flip())
                {
                    place.variable = pointer;
                }
            });
        });
        case.splice(number, |_| vec![Stmt::point(pointer, target), stmt]);
        Some(())
    }
}

/// The statements of the case's body, and the first of those in a loop there, before which the array has values and is
/// not present. Those between two constructs that name it have more weight.
fn idle_moments(case: &Case, array: &Place) -> Vec<(usize, u32)> {
    let takes_target_along = case.type_of(array).and_then(Type::indirection)
        == Some(Indirection::Allocatable)
        || !case.mappers.is_empty();
    let moves_it = |item: &Item| {
        !item.is_pointer && (item.place == *array || takes_target_along && array.is_within(&item.place))
    };
    let names_it = |stmt: &Stmt| {
        Stmt::any_in(std::slice::from_ref(stmt), |it| {
            it.is(Leaf::Target) && Stmt::places_in(it.blocks()[0]).iter().any(|place| place.is_within(array))
        })
    };
    let (mut moments, mut number, mut references, mut is_filled, mut was_named) =
        (Vec::new(), 0, 0, false, false);
    for stmt in &case.body {
        if references == 0 && is_filled && names_it(stmt) {
            moments.push((
                number + usize::from(stmt.as_loop().is_some()),
                if was_named || stmt.as_loop().is_some() { 5 } else { 1 },
            ));
        }
        stmt.walk(&mut |inner| {
            is_filled |= inner.as_store().is_some_and(|(place, _)| place.is_within(array));
            let clauses = inner.as_construct().into_iter().flat_map(|it| &it.clauses);
            for clause in
                clauses.filter(|clause| clause.kind == ClauseKind::Map && clause.items.iter().any(moves_it))
            {
                references = match clause.map_type() {
                    Some(MapType::Delete) => 0,
                    _ => (references + i32::from(inner.is(Leaf::EnterData))
                        - i32::from(inner.is(Leaf::ExitData)))
                    .max(0),
                };
            }
        });
        (number, was_named) = (number + stmt.size(), was_named || names_it(stmt));
    }
    moments
}
