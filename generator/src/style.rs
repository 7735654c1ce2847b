//! What is drawn once for a whole case.

use offuzz_grammar::{Form, Language, Scalar};

use crate::config::{self, Percent};
use crate::dice::Dice;
use crate::features::Features;
use crate::steps::element_for;

pub(crate) struct Style {
    pub elements: Vec<Scalar>,
    pub counter: Scalar,
    /// The usual lower bound of arrays and loops.
    pub origin: i64,
    pub iterations: i64,
    pub sharing_clause: Percent,
    /// Whether host and device copies may drift apart.
    pub drifts: bool,
    /// How readily it takes up what few programs use.
    pub variety: Percent,
    /// Whether it has long lists and deep nests.
    pub is_sprawling: bool,
    /// Whether it gives the optimiser and the back end much to do.
    pub is_heavy: bool,
    /// False for most cases in C++.
    pub may_use_library: bool,
}

impl Style {
    pub(crate) fn draw(dice: &mut Dice, features: &Features, language: Language) -> Style {
        let is_heavy = dice.chance(config::HEAVY);
        let mut elements: Vec<_> = (0..dice.between(config::ELEMENT_TYPES) * (1 + i64::from(is_heavy)))
            .map(|_| dice.pick(Scalar::PLAIN))
            .collect();
        elements.extend(
            features.wanted.iter().filter_map(|&atom| element_for(atom)).flat_map(|element| [element; 2]),
        );
        let variety = dice.weighted(config::VARIETY).expect("the weights are positive");
        let may_use_library = language != Language::Cxx || dice.chance(config::USES_LIBRARY);
        for (form, types) in [(Form::Unsigned, Scalar::UNSIGNED), (Form::Complex, Scalar::COMPLEX)] {
            let is_drawn = features.allows(form) && dice.chance(config::UNUSUAL_NUMBERS * variety / 100);
            let is_drawn = is_drawn && (may_use_library || form != Form::Complex);
            if types[0].exists_in(language) && (is_drawn || features.favours(form)) {
                let count = elements.len();
                elements.extend((0..count).map(|_| dice.pick(types)));
            }
        }
        let is_wide =
            features.favours(Form::Int8Index) || dice.one_in(5) && !features.excludes(Form::Int8Index);
        Style {
            elements,
            counter: if is_wide { Scalar::I64 } else { Scalar::I32 },
            origin: (language == Language::Fortran).into(),
            iterations: dice.weighted(config::ITERATIONS).expect("the weights are positive"),
            sharing_clause: dice.between(config::SHARING_CLAUSE) as Percent,
            drifts: dice.chance(config::DRIFTING),
            variety,
            is_sprawling: dice.chance(config::SPRAWLING),
            is_heavy,
            may_use_library,
        }
    }
}
