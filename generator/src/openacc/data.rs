//! OpenACC's other ways to get data to the device and back.

use offuzz_grammar::openacc::{AccKind, AccLeaf};
use offuzz_grammar::{Actual, Atom, Case, Clause, Construct, Item, Keyword, Leaf, Stmt, VarId};

use crate::choosing::Choosing;
use crate::rewriter::Rewriter;

/// Whether a data region around the statement with this number lists the variable.
pub(super) fn is_visible(case: &Case, number: usize, variable: VarId) -> bool {
    let statements = case.statements();
    case.constructs().any(|(outer, region)| {
        outer < number && number < outer + statements[outer].size() && region.data_item(variable).is_some()
    })
}

/// A list item, with its construct.
struct Listing {
    number: usize,
    construct: Construct,
    kind: AccKind,
    item: Item,
}

impl Listing {
    fn without_item(&self) -> Construct {
        let mut construct = self.construct.clone();
        construct.drop_items(|clause, item| clause.kind == self.kind.into() && *item == self.item);
        construct
    }

    /// The item goes into this clause. A structure stays before its members.
    fn move_to(&self, case: &mut Case, clause: Clause) {
        let mut construct = self.without_item();
        let at = if self.item.place.is_variable() { 0 } else { construct.clauses.len() };
        construct.clauses.insert(at, clause.on([self.item.clone()]));
        case.edit_construct(self.number, |old| *old = construct);
    }

    /// A directive of the same kind, with just these clauses and the same condition.
    fn beside(&self, leaf: AccLeaf, clauses: Vec<Clause>) -> Stmt {
        leaf.stmt([clauses, Vec::from_iter(self.construct.acc_clause(AccKind::If).cloned())].concat(), [])
    }

    fn pointer(&self) -> Item {
        Item::pointer(self.item.place.clone())
    }
}

fn listings(case: &Case, suits: impl Fn(&Construct, AccKind, &Item) -> bool) -> Vec<Listing> {
    let mut found = Vec::new();
    for (number, construct) in case.constructs() {
        for (clause, kind) in construct.clauses.iter().filter_map(|it| Some((it, it.acc_kind()?))) {
            let items = clause.transfers().iter().filter(|item| suits(construct, kind, item));
            found.extend(items.map(|item| Listing {
                number,
                construct: construct.clone(),
                kind,
                item: item.clone(),
            }));
        }
    }
    found
}

pub(super) fn is_structured(construct: &Construct) -> bool {
    construct.outermost() == Leaf::Target || construct.acc_leaf() == Some(AccLeaf::Data)
}

impl Rewriter<'_> {
    fn any_listing(
        &mut self,
        case: &Case,
        suits: impl Fn(&Construct, AccKind, &Item) -> bool,
    ) -> Option<Listing> {
        let mut found = listings(case, suits);
        (!found.is_empty()).then(|| found.swap_remove(self.dice.below(found.len())))
    }

    /// What an outer directive has made present is said to be so.
    pub(super) fn assert_presence(&mut self, case: &mut Case) -> Option<()> {
        let kind = self.needs(&[(AccKind::Present, 4), (AccKind::NoCreate, 1)], Atom::from)?;
        let enters =
            |variable| case.constructs().any(|(_, it)| it.outermost().moves_data_only() && it.maps(variable));
        let (number, mut construct) =
            self.any_construct(case, |it| is_structured(it) && it.named().into_iter().any(enters))?;
        let is_held = |variable| is_visible(case, number, variable) || is_entered(case, number, variable);
        let (before, unlisted) = (construct.clone(), construct.implicit(case));
        let mut items = Vec::from_iter(
            before.clauses.iter().filter(|it| it.map_type().is_some()).flat_map(|it| it.items.clone()),
        );
        if construct.outermost() == Leaf::Target {
            items.extend(unlisted.into_iter().filter(|&id| !case[id].ty.is_scalar()).map(Item::from));
        }
        items.retain(|item| item.place.is_variable() && is_held(item.place.variable) && !self.dice.one_in(4));
        (!items.is_empty()).then_some(())?;
        construct.drop_items(|clause, item| clause.map_type().is_some() && items.contains(item));
        construct.clauses.insert(0, kind.clause().on(items));
        case.edit_construct(number, |old| *old = construct);
        Some(())
    }

    pub(super) fn respell_data_clause(&mut self, case: &mut Case) -> Option<()> {
        use AccKind::*;
        let keyworded = |kind: AccKind, keyword| (kind, kind.clause().with(keyword));
        let spellings = [
            keyworded(Copyin, Keyword::Readonly),
            keyworded(Copy, Keyword::PresentOr),
            keyworded(Copyin, Keyword::PresentOr),
            keyworded(Copyout, Keyword::PresentOr),
            keyworded(Create, Keyword::PresentOr),
            (UpdateSelf, Host.clause()),
            (Device, IfPresent.clause()),
        ];
        let options =
            Vec::from_iter(spellings.iter().map(|it| (it, if it.1.has(Keyword::PresentOr) { 1 } else { 5 })));
        let (old, new) = self.needs(&options, |(_, new)| *new.atoms().last().expect("it has an atom"))?;
        let listing = self.any_listing(case, |_, kind, _| kind == *old)?;
        match new.kind.has_list() {
            true => listing.move_to(case, new.clone()),
            false => case.edit_construct(listing.number, |update| update.clauses.push(new.clone())),
        }
        Some(())
    }

    /// The device starts from zeros, and not from the host's values.
    pub(super) fn zero_on_device(&mut self, case: &mut Case) -> Option<()> {
        let listing = self.any_listing(case, |_, kind, _| matches!(kind, AccKind::Copy | AccKind::Copyin))?;
        let kind = if listing.kind == AccKind::Copy { AccKind::Copyout } else { AccKind::Create };
        let zero = self.acc_keyword(kind, Keyword::Zero, 100)?;
        listing.move_to(case, kind.clause().with(zero));
        Some(())
    }

    /// An item enters twice, and `finalize` brings it back all the same.
    pub(super) fn copy_out_finally(&mut self, case: &mut Case) -> Option<()> {
        let exit = self
            .any_listing(case, |it, kind, _| it.outermost() == Leaf::ExitData && kind == AccKind::Copyout)?;
        let (item, rest) = (|| [exit.item.clone()], exit.without_item());
        let again = exit.beside(AccLeaf::EnterData, vec![AccKind::Copyin.clause().on(item())]);
        let last = exit.beside(
            AccLeaf::ExitData,
            vec![AccKind::Copyout.clause().on(item()), AccKind::Finalize.clause()],
        );
        let is_left = rest.items().next().is_some();
        case.splice(exit.number, |_| {
            [again, last].into_iter().chain(is_left.then_some(Stmt::Omp(rest))).collect()
        });
        Some(())
    }

    /// An `enter data` and its `exit data` in one block become a data region around what is between them.
    pub(super) fn enclose_in_data_region(&mut self, case: &mut Case) -> Option<()> {
        let entry = self.any_listing(case, |it, _, _| {
            it.outermost() == Leaf::EnterData && it.clauses.len() == 1 && it.items().count() == 1
        })?;
        let (block, first) = case.block_of(entry.number);
        let is_exit = |stmt: &Stmt| {
            stmt.is(Leaf::ExitData)
                && stmt.as_construct().is_some_and(|it| it.clauses.len() == 1 && it.items().eq([&entry.item]))
        };
        let last = first + block[first..].iter().rposition(is_exit)?;
        let kind = match (entry.kind, block[last].as_construct()?.has_acc(AccKind::Copyout)) {
            (AccKind::Copyin, true) => AccKind::Copy,
            (AccKind::Create, true) => AccKind::Copyout,
            (kind, _) => kind,
        };
        let body = block[first + 1..last].to_vec();
        block.splice(first..=last, [AccLeaf::Data.stmt([kind.clause().on([entry.item.clone()])], body)]);
        Some(())
    }

    /// The runtime's routines move a component without attaching it, so a clause or another routine must do that.
    pub(super) fn attach_by_hand(&mut self, case: &mut Case) -> Option<()> {
        let is_component = |item: &Item| {
            !item.is_pointer
                && !item.place.fields.is_empty()
                && case.type_of(&item.place).is_some_and(|ty| ty.indirection().is_some())
        };
        let is_alone = |it: &Construct| it.clauses.len() == 1 && it.items().count() == 1;
        let entry = self.any_listing(case, |it, _, item| {
            it.outermost() == Leaf::EnterData && is_alone(it) && is_component(item)
        })?;
        let exits = listings(case, |it, _, item| {
            it.outermost() == Leaf::ExitData && is_alone(it) && *item == entry.item
        });
        let [exit] = &exits[..] else { return None };
        (entry.number < exit.number).then_some(())?;
        let by_call = |listing: &Listing, leaf| {
            listing.beside(
                leaf,
                vec![listing.kind.clause().on([listing.item.clone()]), AccKind::RuntimeCall.clause()],
            )
        };
        let act = |kind: AccKind, leaf: AccLeaf| leaf.stmt([kind.clause().on([entry.pointer()])], []);
        let (attach, detach) =
            (act(AccKind::Attach, AccLeaf::EnterData), act(AccKind::Detach, AccLeaf::ExitData));
        let (mut opening, mut closing) = (
            vec![by_call(&entry, AccLeaf::EnterData), attach],
            vec![detach, by_call(exit, AccLeaf::ExitData)],
        );
        if !self.uses(AccKind::RuntimeCall, 60) || self.dice.one_in(4) {
            // The clause has attached it, so it is detached and attached once more.
            opening.splice(..1, [Stmt::Omp(entry.construct.clone()), closing.remove(0)]);
            closing = vec![Stmt::Omp(exit.construct.clone())];
        } else if entry.item.place.subscripts.is_empty() && self.dice.flip() {
            // Each kernel attaches it for itself.
            (_, _) = (opening.pop(), closing.remove(0));
            let names_it = |it: &Construct| {
                Stmt::places_in(&it.body).iter().any(|place| place.is_within(&entry.item.place))
            };
            let kernels = Vec::from_iter(
                case.constructs()
                    .filter(|(_, it)| it.outermost() == Leaf::Target && names_it(it))
                    .map(|it| it.0),
            );
            for number in kernels {
                case.edit_construct(number, |kernel| {
                    kernel.clauses.push(AccKind::Attach.clause().on([entry.pointer()]))
                });
            }
        }
        case.splice(exit.number, |_| closing);
        case.splice(entry.number, |_| opening);
        Some(())
    }

    /// Each directive that moves one variable, or each `wait`, becomes calls of the runtime's routines.
    pub(super) fn call_runtime(&mut self, case: &mut Case) -> Option<()> {
        let is_plain = |it: &Construct| {
            it.outermost().is_standalone()
                && ![AccKind::RuntimeCall, AccKind::If, AccKind::IfPresent]
                    .iter()
                    .any(|&kind| it.has_acc(kind))
        };
        let (_, chosen) = self.any_construct(case, is_plain)?;
        let wanted = chosen.items().next().map(|item| item.place.member());
        let is_wanted = |it: &Construct| {
            is_plain(it)
                && if wanted.is_none() {
                    *it == chosen
                } else {
                    it.items().any(|item| Some(item.place.member()) == wanted)
                }
        };
        let numbers = Vec::from_iter(
            case.constructs().filter(|(_, it)| is_wanted(it)).map(|(number, it)| (number, it.clone())),
        );
        for (number, directive) in numbers.into_iter().rev() {
            let (lists, mut common): (Vec<_>, Vec<_>) =
                directive.clauses.iter().cloned().partition(|it| it.kind.has_list());
            let is_chosen = |item: &Item| Some(item.place.member()) == wanted;
            let mut rest = directive.clone();
            rest.drop_items(|_, item| is_chosen(item));
            common.push(AccKind::RuntimeCall.clause());
            let call = |list: Option<Clause>| {
                let clauses = list.into_iter().chain(common.clone()).collect();
                Stmt::Omp(Construct { clauses, ..directive.clone() })
            };
            let items = lists.iter().flat_map(|it| {
                it.items.iter().filter(|item| is_chosen(item)).map(move |item| (it.kind, item))
            });
            let mut calls =
                Vec::from_iter(items.map(|(kind, item)| call(Some(Clause::new(kind).on([item.clone()])))));
            calls.extend(wanted.is_none().then(|| call(None)));
            calls.extend(rest.items().next().is_some().then(|| Stmt::Omp(rest.clone())));
            case.splice(number, |_| calls);
        }
        Some(())
    }

    /// The data clauses of a procedure's one construct become its `declare` directive.
    pub(super) fn declare_in_procedure(&mut self, case: &mut Case) -> Option<()> {
        let is_whole = |item: &Item| {
            item.place.is_variable()
                && item.section.is_empty()
                && case[item.place.variable].ty.indirection().is_none()
        };
        let listing = self.any_listing(case, |it, kind, item| {
            is_structured(it)
                && kind.map_type().is_some()
                && is_whole(item)
                && case.locals().contains(&item.place.variable)
        })?;
        let id = case
            .definitions()
            .find(|it| it.signature.variables().any(|id| id == listing.item.place.variable))?
            .id();
        let rest = listing.without_item();
        let is_idle = rest.outermost() != Leaf::Target && rest.items().next().is_none();
        case.splice(listing.number, |_| if is_idle { rest.body } else { vec![Stmt::Omp(rest)] });
        let (_, body) = case.procedure_mut(id);
        *body = vec![AccLeaf::Declare.stmt([listing.kind.clause().on([listing.item])], std::mem::take(body))];
        Some(())
    }

    /// A kernel gets an array by its device address, which `host_data` gives to it or to the procedure that holds it.
    pub(super) fn pass_device_address(&mut self, case: &mut Case) -> Option<()> {
        let is_array = |item: &Item| {
            let variable = &case[item.place.variable];
            let may_be_address = self.language.is_like_c() == variable.ty.indirection().is_some();
            item.place.is_variable()
                && item.section.is_empty()
                && may_be_address
                && variable.ty.target().is_flat()
                && !variable.ty.dimensions().is_empty()
        };
        let mut found = listings(case, |it, kind, item| {
            it.outermost() == Leaf::Target && kind.map_type().is_some() && is_array(item)
        });
        let listing = (!found.is_empty()).then(|| found.swap_remove(self.dice.below(found.len())))?;
        let (array, checks) = (listing.item.place.variable, self.uses(AccKind::IfPresent, 20));
        let around = |array: VarId, inner: Stmt| {
            let clauses = [AccKind::UseDevice.clause().on([array])]
                .into_iter()
                .chain(checks.then(|| AccKind::IfPresent.clause()));
            vec![AccLeaf::Data.stmt(
                [listing.kind.clause().on([array])],
                [AccLeaf::HostData.stmt(Vec::from_iter(clauses), [inner])],
            )]
        };
        listing.move_to(case, AccKind::Deviceptr.clause());
        let holder = case.definitions().find_map(|it| {
            Some((it.id(), it.signature.dummies.iter().position(|dummy| dummy.variable == array)?))
        });
        let Some((id, position)) = holder else {
            case.splice(listing.number, |kernel| around(array, kernel));
            return Some(());
        };
        let calls = case.statements().into_iter().enumerate().filter_map(|(number, stmt)| {
            let call = stmt.as_call().filter(|call| call.callee.as_procedure() == Some(id))?;
            Some(Actual::whole_variable(&call.actuals[position]).map(|actual| (number, actual)))
        });
        for (number, actual) in calls.collect::<Option<Vec<_>>>()?.into_iter().rev() {
            case.splice(number, |call| around(actual, call));
        }
        Some(())
    }
}

/// Whether more directives have entered the variable than left it, in the text before this statement.
fn is_entered(case: &Case, number: usize, variable: VarId) -> bool {
    let earlier = case.constructs().take_while(|(other, _)| *other < number);
    let count = |(_, it): (_, &Construct)| {
        i32::from(it.outermost() == Leaf::EnterData) - i32::from(it.outermost() == Leaf::ExitData)
    };
    case[variable].storage.is_always_present()
        || earlier.filter(|(_, it)| it.data_item(variable).is_some()).map(count).sum::<i32>() > 0
}
