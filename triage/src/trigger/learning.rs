//! From a reduced case to its trigger. All that is true of the case is taken to matter, since the reducer has
//! removed the rest. Variations then show which of the things that cannot be removed can be exchanged.

use offuzz_grammar::openacc::AccLeaf;
use offuzz_grammar::pattern::{Directives, Fact, ItemShape, Site, Topic};
use offuzz_grammar::{Atom, Case, Construct, Form, Leaf, Pattern, Role, Scalar, Stmt, VarId};

use super::probes::{self, Rehousing, Variation};
use crate::reduce::CheckedCase;
use crate::reduce::edit_kind::StmtId;
use crate::vocabulary::only_moves_data;

/// The questions about one reduced case.
pub(super) struct Inquiry<'a> {
    reduced: &'a CheckedCase,
    /// One for each construct, in source order.
    places: Vec<Place<'a>>,
}

struct Place<'a> {
    id: StmtId,
    /// The statements inside it end before this one.
    end: usize,
    construct: &'a Construct,
    items: Vec<Item>,
    rehousings: Vec<Rehousing>,
}

struct Item {
    variable: VarId,
    facts: Vec<(Fact, Vec<Variation>)>,
}

/// Whether the fact is true of most variables that are only there to carry values to and from the device.
fn is_commonplace(fact: Fact) -> bool {
    matches!(fact, Fact::Atom(Atom::Clause(kind)) if only_moves_data(kind))
        || matches!(
            fact,
            Fact::Atom(Atom::MapType(_) | Atom::Form(Form::ImplicitMap))
                | Fact::Unlisted
                | Fact::ListedInside(_)
                | Fact::Scalar
                | Fact::Rank(1)
                | Fact::Element(Scalar::I32)
        )
}

fn is_declared(fact: Fact) -> bool {
    matches!(fact.topic(), Some(Topic::Type | Topic::Rank))
}

fn is_carrier(facts: impl IntoIterator<Item = Fact>) -> bool {
    facts.into_iter().all(is_commonplace)
}

/// A structure that no construct names is there only because a mapper goes with its last variable.
fn mapper_or_all(mut facts: Vec<Fact>) -> Vec<Fact> {
    if facts.contains(&Fact::Atom(Form::DeclareMapper.into())) {
        facts.retain(|fact| {
            use Form::{DeclareMapper, DefaultMapper, MapperOfExtendedType, NestedMapper};
            matches!(
                fact,
                Fact::Atom(Atom::Form(DeclareMapper | DefaultMapper | MapperOfExtendedType | NestedMapper))
            )
        });
    }
    facts
}

fn only_offloads(leaves: &[Leaf]) -> bool {
    leaves.iter().all(|&leaf| match leaf {
        Leaf::Target | Leaf::Taskwait | Leaf::Section | Leaf::Acc(AccLeaf::Serial | AccLeaf::Wait) => true,
        Leaf::Buffer | Leaf::Acc(AccLeaf::Declare | AccLeaf::HostData) => false,
        _ => leaf.moves_data_only(),
    })
}

impl Item {
    fn new(case: &Case, construct: &Construct, variable: VarId) -> Item {
        let mut facts = Fact::of_variable(case, construct, variable);
        // The reducer keeps the map of a result whether or not it matters.
        if construct.sharing().any(|(sharing, listed)| listed == variable && sharing.writes_back()) {
            facts.retain(|fact| match *fact {
                Fact::Atom(Atom::Clause(kind)) => !only_moves_data(kind),
                _ => !matches!(fact, Fact::Atom(Atom::MapType(_))),
            });
        }
        // A host flag cannot be given another type, so nothing is known of whether its own matters.
        if case[variable].role == Role::HostFlag {
            facts.retain(|fact| !matches!(fact, Fact::Scalar | Fact::Element(_)));
        }
        Item { variable, facts: facts.into_iter().map(|fact| (fact, Vec::new())).collect() }
    }

    fn is_carrier(&self) -> bool {
        is_carrier(self.facts.iter().map(|(fact, _)| *fact))
    }

    /// Whether it is firstprivate unasked, and has a clause further in. Compilers mix the two up.
    fn is_listed_inside(&self) -> bool {
        self.facts.iter().any(|(fact, _)| matches!(fact, Fact::ListedInside(_)))
    }

    /// Whether the construct does more with it than carry it, its type and rank aside.
    fn is_singled_out(&self) -> bool {
        !is_carrier(self.facts.iter().map(|(fact, _)| *fact).filter(|&fact| !is_declared(fact)))
    }

    /// Its shape, and whether the variable turned out to be more than a carrier.
    fn conclude(&self, fails: &impl Fn(&CheckedCase) -> Option<bool>) -> (ItemShape, bool) {
        let (mut shape, mut matters) = (Vec::new(), !self.is_carrier());
        for (fact, variations) in &self.facts {
            let with =
                |answer| variations.iter().filter(move |variation| fails(&variation.checked) == Some(answer));
            let exchanged: Vec<_> = with(true).map(|variation| variation.instead).collect();
            let cured =
                with(false).any(|variation| variation.is_telling && !exchanged.contains(&variation.instead));
            matters |= cured;
            if cured || exchanged.is_empty() || matches!(fact, Fact::Atom(Atom::Clause(_))) {
                let mut choice: Vec<_> = [*fact].into_iter().chain(exchanged.into_iter().flatten()).collect();
                choice.dedup();
                shape.push(choice);
            }
        }
        (ItemShape(shape), matters)
    }
}

impl<'a> Inquiry<'a> {
    pub(super) fn new(reduced: &'a CheckedCase, thrifty: bool) -> Inquiry<'a> {
        let case = &reduced.case;
        let mut places = Vec::new();
        for (number, stmt) in case.statements().into_iter().enumerate() {
            let Stmt::Omp(construct) = stmt else { continue };
            let items = construct.operands(case).into_iter().map(|v| Item::new(case, construct, v));
            let (id, end) = (StmtId(number), number + stmt.size());
            places.push(Place { id, end, construct, items: items.collect(), rehousings: Vec::new() });
        }
        // A variable's type and rank are told where it is singled out, and not again wherever it is carried.
        let items = places.iter().flat_map(|place| &place.items);
        let singled_out: Vec<_> =
            items.filter(|item| item.is_singled_out()).map(|item| item.variable).collect();
        for item in places.iter_mut().flat_map(|place| &mut place.items) {
            if singled_out.contains(&item.variable) && !item.is_singled_out() {
                item.facts.retain(|(fact, _)| !is_declared(*fact));
            }
        }
        let is_marked = |place: &Place| {
            place.items.iter().any(|item| !item.is_carrier())
                || !Fact::of_construct(case, place.construct).is_empty()
        };
        let has_marks = places.iter().any(is_marked);
        for index in 0..places.len() {
            // A kernel's directive can be exchanged if the constructs around it only lead up to it.
            let place = &places[index];
            let is_last = places.get(index + 1).is_none_or(|next| next.id.0 >= place.end);
            let kernel =
                places[..=index].iter().rposition(|around| around.construct.outermost() == Leaf::Target);
            let kernel = kernel.filter(|&kernel| {
                let mut outer = places[kernel..index].iter();
                outer.all(|around| around.end == place.end && !is_marked(around))
                    && places[kernel].id.0 + index - kernel == place.id.0
            });
            let is_asked = is_last && (is_marked(place) || !has_marks);
            let rehousings = kernel
                .filter(|_| is_asked)
                .map(|kernel| probes::of_directive(reduced, places[kernel].id, place.id, thrifty));
            places[index].rehousings = rehousings.unwrap_or_default();
        }
        for place in &mut places {
            place.rehousings.extend(probes::of_compute(reduced, place.id));
            place.items.retain(|item| !has_marks || !item.is_carrier() || item.is_listed_inside());
            for Item { variable, facts } in &mut place.items {
                for (fact, variations) in facts {
                    *variations = probes::of_fact(reduced, place.id, *variable, *fact, thrifty);
                }
            }
        }
        Inquiry { reduced, places }
    }

    /// The cases to try, each once.
    pub(super) fn probes(&self) -> Vec<&CheckedCase> {
        let variations = self
            .places
            .iter()
            .flat_map(|place| &place.items)
            .flat_map(|item| &item.facts)
            .flat_map(|entry| &entry.1);
        let rehousings = self.places.iter().flat_map(|place| &place.rehousings);
        let mut probes = Vec::new();
        for probe in variations.map(|entry| &entry.checked).chain(rehousings.map(|entry| &entry.checked)) {
            if !probes.contains(&probe) {
                probes.push(probe);
            }
        }
        probes
    }

    /// `fails` is `None` for a probe that was not tried.
    pub(super) fn conclude(&self, fails: impl Fn(&CheckedCase) -> Option<bool>) -> Pattern {
        let mut sites = self.sites(&self.places, &fails, false);
        let case = &self.reduced.case;
        let is_placed = |variable| {
            self.places.iter().flat_map(|place| &place.items).any(|item| item.variable == variable)
        };
        let unplaced = case
            .used()
            .into_iter()
            .filter(|&variable| !is_placed(variable) && !case.locals().contains(&variable));
        let declares: Vec<_> = unplaced
            .map(|variable| mapper_or_all(Fact::of_declaration(case, variable)))
            .filter(|group| !group.is_empty())
            .collect();
        if sites.is_empty() && declares.is_empty() && case.build_atoms().is_empty() {
            sites = self.sites(&self.places, &fails, true);
        }
        Pattern {
            language: self.reduced.language,
            sites,
            declares,
            anywhere: case.build_atoms().into_iter().collect(),
        }
    }

    /// Carriers, and the constructs that only offload, are left out unless they are all that there is.
    fn sites(
        &self,
        mut places: &[Place],
        fails: &impl Fn(&CheckedCase) -> Option<bool>,
        with_carriers: bool,
    ) -> Vec<Site> {
        let mut sites: Vec<Site> = Vec::new();
        while let [place, rest @ ..] = places {
            let inside;
            (inside, places) = rest.split_at(rest.iter().take_while(|next| next.id.0 < place.end).count());
            let inner = self.sites(inside, fails, with_carriers);
            let mut site = self.site(place, fails, with_carriers);
            site.facts.retain(|fact| inner.iter().all(|nested| !nested.facts.contains(fact)));
            // An empty procedure is left only because its call names a variable.
            let is_idle = place.construct.body.is_empty()
                && matches!(place.construct.leaves[..], [Leaf::Call | Leaf::HostCall]);
            let says_nothing = site.items.is_empty()
                && site.facts.is_empty()
                && (is_idle || only_offloads(&site.directives.with));
            let found = if says_nothing && !with_carriers { inner } else { vec![Site { inner, ..site }] };
            for site in found {
                if !sites.contains(&site) {
                    sites.push(site);
                }
            }
        }
        sites
    }

    fn site(
        &self,
        place: &Place,
        fails: &impl Fn(&CheckedCase) -> Option<bool>,
        with_carriers: bool,
    ) -> Site {
        let mut site =
            Site { facts: Fact::of_construct(&self.reduced.case, place.construct), ..Site::default() };
        // A function's facts are told where it is defined. That it is one tells nothing, since it cannot become a subroutine.
        let case = &self.reduced.case;
        let is_of_function = |fact: &Fact| {
            let mut functions = case
                .definitions()
                .filter(|it| it.is_function() && !std::ptr::eq(it.construct, place.construct));
            functions.any(|function| {
                fact.atom().is_some_and(|atom| case.procedure_atoms(function).contains(&atom))
            })
        };
        site.facts.retain(|fact| {
            *fact != Fact::Atom(Form::Function.into())
                && (place.construct.signature.is_some() || !is_of_function(fact))
        });
        // A loop with computed bounds may have any number of trips.
        if site.facts.contains(&Fact::ComputedBounds) {
            site.facts.retain(|fact| !matches!(fact, Fact::Trips(_)));
        }
        for (shape, matters) in place.items.iter().map(|item| item.conclude(fails)) {
            if (matters || with_carriers) && !site.items.contains(&shape) {
                site.items.push(shape);
            }
        }
        let with = |answer| {
            let tried = place.rehousings.iter().filter(move |moved| fails(&moved.checked) == Some(answer));
            let alike = tried.filter(|moved| {
                site.fits_on_any_directive(&moved.checked.case, &moved.construct, moved.checked.language)
            });
            alike.map(|moved| &moved.construct.leaves[..])
        };
        let failing: Vec<_> = [&place.construct.leaves[..]].into_iter().chain(with(true)).collect();
        site.directives = Directives::between(&failing, &with(false).collect::<Vec<_>>());
        site
    }
}
