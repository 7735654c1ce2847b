//! Other ways to say what moves, and device addresses.

use offuzz_grammar::build::map;
use offuzz_grammar::{
    Atom, Case, Clause, ClauseKind as Kind, Construct, Indirection, Item, Keyword, Leaf, MapType, Stmt,
    SyntaxForm, VarId,
};

use crate::choosing::Choosing;
use crate::config;
use crate::rewriter::Rewriter;

impl Rewriter<'_> {
    pub(super) fn motion_modifier(&mut self, case: &mut Case) -> Option<()> {
        let keywords = [Keyword::Present, Keyword::Close, Keyword::Iterator, Keyword::Storage];
        let options = [Kind::Map, Kind::To, Kind::From]
            .into_iter()
            .flat_map(|kind| keywords.map(|keyword| (kind, keyword)));
        let options: Vec<_> = options
            .filter(|&(kind, keyword)| kind.takes(keyword, case.version, self.language))
            .map(|keyword| (keyword, 1))
            .collect();
        let (kind, keyword) = self.needs(&options, |(kind, keyword)| Atom::Keyword(kind, keyword))?;
        let (number, _, variable) = self.any_item(case, |_, clause, variable| {
            let is_vector = |item: &Item| {
                item.place.variable != variable
                    || item.place.subscripts.is_empty()
                        && case.type_of(&item.place).is_some_and(|ty| ty.dimensions().len() == 1)
            };
            clause.kind == kind
                && (keyword != Keyword::Iterator || clause.items.iter().all(is_vector))
                && (keyword != Keyword::Storage
                    || matches!(clause.map_type(), Some(MapType::Alloc | MapType::Release)))
        })?;
        case.edit_construct(number, |construct| {
            construct.isolate(variable, |clause| clause.kind == kind, |clause| clause.with(keyword))
        });
        Some(())
    }

    pub(super) fn map_twice(&mut self, case: &mut Case) -> Option<()> {
        let (number, _, variable) =
            self.any_item(case, |_, clause, _| clause.map_type() == Some(MapType::Tofrom))?;
        let mut halves = [MapType::To, MapType::From];
        self.dice.shuffle(&mut halves);
        case.edit_construct(number, |construct| {
            construct.isolate(
                variable,
                |clause| clause.kind == Kind::Map,
                |clause| clause.without(MapType::Tofrom).with(halves[0]),
            );
            let other =
                construct.clauses.last().map(|clause| clause.clone().without(halves[0]).with(halves[1]));
            construct.clauses.extend(other);
        });
        Some(())
    }

    /// An update of no cells, the other way, just before one that the case has.
    pub(super) fn zero_length(&mut self, case: &mut Case) -> Option<()> {
        let (number, kind, array) = self.any_item(case, |_, clause, v| {
            clause.direction().is_some()
                && case[v].ty.dimensions().len() == 1
                && case[v].ty.target().is_flat()
        })?;
        let range = case[array].ty.dimensions()[0];
        let item = Item::from(array).by(self.dice.between(range.lower..=range.upper()), 0, 1);
        let clause = Clause::new(if kind == Kind::To { Kind::From } else { Kind::To }).on([item]);
        case.splice(number, |update| {
            vec![Stmt::Omp(Construct::new(&[Leaf::Update], vec![clause], Vec::new())), update]
        });
        Some(())
    }

    /// A data region gives a kernel the address of an array on the device.
    pub(super) fn device_address(&mut self, case: &mut Case) -> Option<()> {
        let ways = [Kind::UseDevicePtr, Kind::IsDevicePtr, Kind::UseDeviceAddr, Kind::HasDeviceAddr];
        let (gives, takes) = match self.needs(&ways.map(|way| (way, self.has(way).into())), Atom::Clause)? {
            Kind::UseDeviceAddr | Kind::HasDeviceAddr => (Kind::UseDeviceAddr, Kind::HasDeviceAddr),
            _ => (Kind::UseDevicePtr, Kind::IsDevicePtr),
        };
        self.move_map_out(case, Leaf::TargetData, Some(gives), takes).map(drop)
    }

    /// The program gets the address from the runtime's routines.
    pub(super) fn device_memory(&mut self, case: &mut Case) -> Option<()> {
        use SyntaxForm::{AsynchronousCopy, MappedPointer, RectangularCopy, StagedCopy};
        self.language.is_like_c().then_some(())?;
        let array = self.move_map_out(case, Leaf::Buffer, None, Kind::IsDevicePtr)?;
        let mut draws = |syntax_form, percent| self.has(syntax_form) && self.uses(syntax_form, percent);
        let syntax_forms = &mut case.variables[array.0].syntax_forms;
        if draws(MappedPointer, config::MAPPED_POINTER) {
            syntax_forms.insert(MappedPointer);
        } else {
            let copies = [RectangularCopy, AsynchronousCopy, StagedCopy];
            syntax_forms.extend(copies.into_iter().filter(|&it| draws(it, config::BUFFER_FORM)));
        }
        Some(())
    }

    /// An array's map moves from a kernel to a construct around it. The kernel lists the array in `takes` instead.
    fn move_map_out(
        &mut self,
        case: &mut Case,
        around: Leaf,
        gives: Option<Kind>,
        takes: Kind,
    ) -> Option<VarId> {
        let (mut number, _, array) = self.any_item(case, |construct, clause, variable| {
            construct.outermost() == Leaf::Target
                && clause.kind == Kind::Map
                && !case[variable].ty.is_scalar()
                && case[variable].ty.target().is_flat()
        })?;
        if self.language.is_like_c() && takes == Kind::IsDevicePtr {
            let before = case.statements().len();
            self.make_dynamic(case, array, Indirection::CPointer)?;
            // Its allocation comes before the kernel, and it is freed after.
            number += (case.statements().len() - before) / 2;
        }
        case.splice(number, |mut kernel| {
            let Stmt::Omp(target) = &mut kernel else { return vec![kernel] };
            let is_whole = |clause: &&Clause| clause.items.contains(&array.into());
            let map_type = target.listing(Kind::Map, array).filter(is_whole).and_then(Clause::map_type);
            target.unlist(array, |_| true);
            target.clauses.push(Clause::new(takes).on([array]));
            let mut clauses = vec![map(map_type.unwrap_or(MapType::Tofrom), array)];
            clauses.extend(gives.map(|kind| Clause::new(kind).on([array])));
            vec![Stmt::Omp(Construct::new(&[around], clauses, vec![kernel]))]
        });
        Some(array)
    }
}
