//! What a fully reduced program needs, wherever it stands and in whichever directive model.

use offuzz_grammar::openacc::AccLeaf;
use offuzz_grammar::pattern::Fact;
use offuzz_grammar::{Atom, ClauseKind, Form, Keyword, Leaf, Pattern};
use offuzz_oracle::Stage;

use crate::vocabulary::only_moves_data;

#[derive(Debug)]
pub(crate) struct Needs(Vec<Need>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Need {
    /// Or one of its modifiers.
    Clause(Atom),
    /// A kind of data, statement or procedure, or an option of the build.
    Feature(Atom),
    Leaf(Leaf),
    /// Of an operand or its section.
    Shape(Fact),
}

/// From the least alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    /// Each needs some clause or feature, and they need none in common.
    Disjoint,
    Unknown,
    /// They need some clause, feature or directive in common.
    Overlapping,
    /// They need the same clauses, and either those are several or one needs all that the other does.
    Near,
    Equal,
}

impl Needs {
    pub(crate) fn of(trigger: &Pattern, stage: Stage) -> Needs {
        let (sites, mut needs) = (trigger.all_sites(), Vec::new());
        let leaves = sites.iter().flat_map(|site| &site.directives.with).filter(|leaf| is_telling(**leaf));
        let choices = sites.iter().flat_map(|site| &site.items).flat_map(|item| &item.0);
        // Where several facts will do, none is needed. The direction of an update is no choice.
        let of_items = choices.filter(|choice| choice.len() == 1 || choice[0].topic().is_none());
        let facts = (of_items.map(|choice| choice[0]))
            .chain(sites.iter().flat_map(|site| site.facts.iter().copied()))
            .chain(trigger.declares.iter().flatten().copied())
            .chain(trigger.anywhere.iter().copied().map(Fact::Atom));
        let leaves = leaves.map(|&leaf| match leaf {
            _ if leaf.core() == Leaf::Atomic => Need::Leaf(Leaf::Atomic),
            _ if leaf.transforms_loops() => Need::Clause(Atom::Clause(ClauseKind::Sizes)),
            _ => Need::Leaf(leaf),
        });
        for need in leaves.chain(facts.filter_map(|fact| Need::of(fact, stage))) {
            if !needs.contains(&need) {
                needs.push(need);
            }
        }
        Needs(needs)
    }

    /// Whether it names more than directives and the shapes of operands.
    pub(crate) fn is_particular(&self) -> bool {
        self.0.iter().any(Need::is_particular)
    }

    /// Whether one needs all that the other does, and that is something.
    pub(crate) fn nests_with(&self, other: &Needs) -> bool {
        let is_within = |inner: &Needs, outer: &Needs| {
            !inner.0.is_empty() && inner.0.iter().all(|need| outer.0.contains(need))
        };
        is_within(self, other) || is_within(other, self)
    }

    pub(crate) fn shares_modifier_with(&self, other: &Needs) -> bool {
        self.0.iter().any(|need| need.is_modifier() && other.0.contains(need))
    }

    /// As two kinds of schedule do.
    pub(crate) fn differs_only_in_modifiers_from(&self, other: &Needs) -> bool {
        let adds_only_modifiers = |one: &Needs, other: &Needs| {
            one.0.iter().any(Need::is_modifier)
                && one.0.iter().all(|need| need.is_modifier() || other.0.contains(need))
        };
        adds_only_modifiers(self, other) && adds_only_modifiers(other, self)
    }

    pub(crate) fn likeness(&self, other: &Needs) -> Likeness {
        let [fewer, more] = if self.0.len() <= other.0.len() { [self, other] } else { [other, self] };
        let (common, further): (Vec<Need>, Vec<Need>) =
            more.0.iter().partition(|need| fewer.0.contains(need));
        let clauses = |needs: &[Need]| needs.iter().filter(|need| matches!(need, Need::Clause(_))).count();
        let is_contained = common.len() == fewer.0.len();
        if is_contained && further.is_empty() && !common.is_empty() {
            Likeness::Equal
        } else if clauses(&fewer.0) == clauses(&common)
            && clauses(&further) == 0
            && (clauses(&common) > 1 || is_contained && fewer.is_particular() && common.len() > 1)
        {
            Likeness::Near
        } else if fewer.is_particular() && more.is_particular() && !common.iter().any(Need::is_particular) {
            Likeness::Disjoint
        } else if common.is_empty() {
            Likeness::Unknown
        } else {
            Likeness::Overlapping
        }
    }
}

impl Need {
    fn of(fact: Fact, stage: Stage) -> Option<Need> {
        let in_core =
            |kind: ClauseKind| if kind.core() == ClauseKind::From { ClauseKind::To } else { kind.core() };
        let Some(atom) = fact.atom() else {
            return match fact {
                Fact::Rank(2..) => Some(Need::Shape(Fact::Rank(2))),
                Fact::Section | Fact::Offset | Fact::ComputedLength | Fact::ListedInside(_) => {
                    Some(Need::Shape(fact))
                }
                _ => None,
            };
        };
        match atom {
            Atom::Clause(kind) if in_core(kind) == ClauseKind::To => {
                Some(Need::Shape(Fact::clause(ClauseKind::To)))
            }
            Atom::Clause(kind) if only_moves_data(kind) => None,
            Atom::Clause(ClauseKind::Enter | ClauseKind::DeclareTo) => None,
            // All loop transformations count as one need.
            Atom::Clause(ClauseKind::Sizes | ClauseKind::Partial | ClauseKind::Full) => None,
            Atom::Clause(kind) if kind.core() != ClauseKind::Map => {
                Some(Need::Clause(Atom::Clause(kind.core())))
            }
            // A selector says only how the program came to its directive, unless the wrong one was chosen.
            Atom::Keyword(ClauseKind::When, _) if stage != Stage::Run => None,
            // With each of these, host and device choose different directives.
            Atom::Keyword(kind @ ClauseKind::When, Keyword::Host | Keyword::Gpu) => {
                Some(Need::Clause(Atom::Keyword(kind, Keyword::Nohost)))
            }
            Atom::Keyword(kind, keyword) => Some(Need::Clause(Atom::Keyword(in_core(kind), keyword))),
            Atom::Clause(_) | Atom::Argument(_) | Atom::Number(_) | Atom::DirectiveName(_) => {
                Some(Need::Clause(atom))
            }
            Atom::Directive(..) | Atom::MapType(_) => None,
            Atom::Operator(..) | Atom::Form(Form::ImplicitMap) => Some(Need::Shape(fact)),
            Atom::Form(Form::DeclareCopyin) => Some(Need::Feature(Form::DeclareCreate.into())),
            Atom::Form(form) if is_incidental(form) => None,
            Atom::Form(_) | Atom::SyntaxForm(_) | Atom::Option(_) => Some(Need::Feature(atom)),
        }
    }

    fn is_modifier(&self) -> bool {
        matches!(self, Need::Clause(Atom::Keyword(..)))
    }

    fn is_particular(&self) -> bool {
        matches!(self, Need::Clause(_) | Need::Feature(_))
    }
}

/// The reducer puts `serial` wherever any compute construct would do.
fn is_telling(leaf: Leaf) -> bool {
    !(leaf.moves_data_only()
        || leaf.is_procedure()
        || matches!(leaf, Leaf::Target | Leaf::Acc(AccLeaf::Serial)))
}

/// These come along with a member, a global or a procedure, and which of them survives a reduction is chance.
fn is_incidental(form: Form) -> bool {
    use Form::{AttachLater, GlobalVariable, Initialised, Member, NamedConstant, Record, SeveralCalls};
    matches!(
        form,
        AttachLater | GlobalVariable | Initialised | Member | NamedConstant | Record | SeveralCalls
    )
}
