//! What clauses and directives do to a program's values.

use offuzz_grammar::pattern::Fact;
use offuzz_grammar::{Atom, Clause, ClauseKind as Kind, Construct, Form, Keyword, Leaf, MapType, Role};

use super::Reasons;
use crate::story::specification as pages;

impl Reasons<'_> {
    pub(super) fn effect_of_clause(&mut self, construct: &Construct, clause: &Clause) {
        let case = &self.subject.checked.case;
        if clause.listed().next().is_some_and(|variable| case[variable].role == Role::HostFlag) {
            return;
        }
        let is_counter = |variable| construct.loops().any(|nest| nest.variable == variable);
        let effect = match clause.kind {
            Kind::Map if construct.leaves == [Leaf::Buffer] => return,
            Kind::When => {
                let text = "A `metadirective` stands for the directive in its `when` clause if the selector matches, \
                            and otherwise for its default";
                return self.add(text, &[], Kind::When);
            }
            Kind::Map => effect_of_map(clause),
            Kind::To => "copies just these elements to the device, if they are mapped",
            Kind::From => "copies just these elements to the host, if they are mapped",
            Kind::Private => "gives the construct copies of its own, and leaves the original alone",
            Kind::Firstprivate => "starts each copy with the original's value, and leaves the original alone",
            Kind::Lastprivate if clause.has(Keyword::Conditional) || clause.listed().any(is_counter) => {
                "leaves the original with the value that it would have after a sequential run"
            }
            Kind::Lastprivate => "assigns the original the value from the last iteration or section",
            Kind::Linear => {
                "advances the value by its step in each iteration, and assigns the original the last one"
            }
            Kind::Reduction if clause.has(Keyword::Inscan) => return,
            Kind::Reduction | Kind::TaskReduction => {
                "combines the original's value with every contribution, and stores the result in the original"
            }
            Kind::InReduction => "adds the task's contribution to the reduction around it",
            Kind::Inclusive => {
                "gives each iteration the value from before the loop, combined with all contributions up to its own"
            }
            Kind::Exclusive => {
                "gives each iteration the value from before the loop, combined with the contributions of earlier ones"
            }
            Kind::Depend => {
                "orders this task with its siblings that have a conflicting dependence on the item"
            }
            Kind::Capture => {
                "stores the location's value from just before or just after the update, as the statements are ordered"
            }
            Kind::Compare => "stores only if the comparison holds, in one atomic step",
            Kind::Collapse => "shares out the iterations of the whole nest, and each still runs once",
            Kind::UseDevicePtr | Kind::UseDeviceAddr => {
                "makes the name stand for the device's copy inside the region"
            }
            Kind::IsDevicePtr | Kind::HasDeviceAddr => "passes a device address on unchanged",
            Kind::Indirect => "makes a kernel's call through the host's pointer reach the device's function",
            Kind::Defaultmap => "decides how the variables that no clause lists reach the device",
            _ => return,
        };
        let text = format!("`{}` {effect}", self.subject.clause_text(clause));
        self.add(text, pages::of_clause(clause.kind), clause.kind);
        self.mapped_result(construct, clause);
    }

    pub(super) fn effect_of_directive(&mut self, construct: &Construct) {
        let name = format!("`{}`", Leaf::directive_name(&construct.leaves, self.subject.checked.language));
        let effect = match construct.innermost() {
            Leaf::Atomic => "changes its one location as the statement alone would, and no other",
            Leaf::Critical => "lets one thread at a time run its block",
            Leaf::Single => "has exactly one thread of the team run its block",
            Leaf::Sections => "runs each section exactly once",
            Leaf::Task => "runs its block once, at the latest when the task is waited for",
            leaf if leaf.transforms_loops() => "keeps the set of iterations that the loop has",
            leaf if leaf.takes_loop()
                && !construct.has(Kind::Reduction)
                && !construct.has(Kind::Lastprivate) =>
            {
                "runs each iteration of the loop exactly once"
            }
            _ => return,
        };
        self.add(
            format!("{name} {effect}"),
            pages::of_leaf(construct.innermost()),
            Atom::directive(&[construct.innermost()], self.subject.checked.language),
        );
    }

    pub(super) fn effect_of_features(&mut self) {
        if self.needs(Form::DeclareMapper) {
            let text = "A mapper replaces a structure with the items that it lists, and the same rules hold for those";
            self.add(text, pages::MAPPER, Form::DeclareMapper);
        }
        if self.needs(Form::NestedMapper) {
            let text = "A structure's members are mapped with their own default mappers, also if it has no mapper itself";
            self.add(text, pages::MAPPER, Form::DeclareMapper);
        }
        if self.needs(Form::PointerComponent) || self.needs(Form::PointerToPointer) {
            let text =
                "When a pointer's target is mapped, the device's copy of the pointer is made to point at it";
            self.add(text, &pages::MAP[..1], Form::PointerComponent);
        }
        if self.needs(Form::Link) {
            let text = "A `link` variable is on the device only while it is mapped";
            self.add(text, pages::DECLARE_TARGET, Form::Link);
        } else if self.needs(Form::GlobalVariable) {
            let text = "A `declare target` variable stays on the device, so only `always` and `target update` copy it";
            self.add(text, pages::DECLARE_TARGET, Form::GlobalVariable);
        }
    }

    pub(super) fn implicit_data(&mut self, construct: &Construct) {
        let case = &self.subject.checked.case;
        let is_plain = construct.outermost() == Leaf::Target && !construct.has(Kind::Defaultmap);
        for variable in construct.operands(case).into_iter().filter(|_| is_plain) {
            let (facts, name) = (Fact::of_variable(case, construct, variable), &case[variable].name);
            let is_local = case[variable].ty.is_flat() && Fact::of_declaration(case, variable).is_empty();
            if !is_local || construct.clauses.iter().any(|clause| clause.lists(variable)) {
                continue;
            }
            let effect = if facts.contains(&Fact::Unlisted) {
                "a scalar that `target` does not list, so it is firstprivate and the host's copy keeps its value"
            } else if !case[variable].ty.dimensions().is_empty() {
                "an array that `target` does not list, so it is mapped `tofrom`"
            } else {
                continue;
            };
            self.add(format!("`{name}` is {effect}"), pages::IMPLICIT, Form::ImplicitMap);
        }
    }
}

fn effect_of_map(clause: &Clause) -> &'static str {
    match (clause.map_type().unwrap_or(MapType::Tofrom), clause.has(Keyword::Always)) {
        (MapType::Tofrom, false) => {
            "copies to the device what is not yet there, and back when its last mapping ends"
        }
        (MapType::Tofrom, true) => "copies to the device and back, whatever other mappings there are",
        (MapType::To, false) => "copies to the device what is not yet there, and copies nothing back",
        (MapType::To, true) => "copies to the device even what is already there, and copies nothing back",
        (MapType::From, false) => "copies just these elements back, when their last mapping ends",
        (MapType::From, true) => "copies just these elements back, whatever other mappings there are",
        (MapType::Alloc, _) => "makes room on the device, and copies nothing",
        (MapType::Release, _) => "ends one mapping, and copies nothing",
        (MapType::Delete, _) => "ends all mappings, and copies nothing",
    }
}
