//! Draws a construct again for as long as it holds an avoided pattern.

use offuzz_grammar::{Case, Leaf, Loop, Stmt};

use crate::builder::Builder;
use crate::config;

impl Builder<'_> {
    /// Runs a production that makes a construct, and runs it again for as long as the block holds an avoided pattern.
    /// All that was built before stays. Returns false if nothing was added.
    pub(crate) fn steered(
        &mut self,
        block: &mut Vec<Stmt>,
        build: impl Fn(&mut Self, &mut Vec<Stmt>) -> bool,
    ) -> bool {
        let steering = self.features.steering;
        // Only a whole kernel can be translated.
        let translates = steering.translation.is_some();
        if if translates { self.scope.position.leaf.is_some() } else { steering.avoided.is_empty() } {
            return build(self, block);
        }
        // A production may add items to a `target update` that ends the block.
        let (length, update) = (block.len(), block.last().filter(|stmt| stmt.is(Leaf::Update)).cloned());
        for _ in 0..config::DRAWS_OF_A_CONSTRUCT {
            let before = self.checkpoint();
            let is_built = build(self, block);
            let is_allowed = || match translates {
                true => self.translates(&block[length..]),
                false => steering.allows(&self.case, block, self.language),
            };
            if block.len() == length || is_allowed() {
                return is_built;
            }
            block.truncate(length - usize::from(update.is_some()));
            block.extend(update.clone());
            self.roll_back(before);
        }
        false
    }

    /// Whether these statements of host code translate into legal ones that the profile allows.
    fn translates(&self, block: &[Stmt]) -> bool {
        let around = |body, variable| {
            vec![Stmt::Loop(Loop { variable, first: self.integer(1), last: self.integer(1), step: 1, body })]
        };
        let body =
            self.scope.indices.iter().rev().fold(block.to_vec(), |body, index| around(body, index.variable));
        let case = Case { body, ..self.case.without_body() };
        self.features.steering.allows(&case, &case.body, self.language)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use offuzz_grammar::build::{omp, update};
    use offuzz_grammar::pattern::Site;
    use offuzz_grammar::{Atom, AtomSet, Direction, Language, Pattern, Scalar, Version};

    use super::*;
    use crate::dice::Dice;
    use crate::features::Features;
    use crate::steering::Steering;

    #[test]
    fn a_construct_that_is_drawn_again_leaves_no_item_in_the_update_before_it() {
        let (language, version, none) = (Language::C, Version::V5_2, AtomSet::new());
        let sites = vec![Site::of_atoms([Atom::directive(&[Leaf::Target], language)])];
        let avoided = vec![Arc::new(Pattern { sites, ..Pattern::of_atoms(language, AtomSet::new()) })];
        let (steering, mut dice) = (Steering { avoided, ..Steering::default() }, Dice::new(&[]));
        let features = Features::draw(&mut dice, &[], &none, &steering, language, version);
        let mut builder = Builder::new(dice, features, language, version);
        let before = vec![update(Direction::To, builder.case.scalar("x", Scalar::I32))];

        let mut block = before.clone();
        let is_built = builder.steered(&mut block, |builder, block| {
            let Stmt::Omp(update) = &mut block[0] else { unreachable!("the block begins with the update") };
            update.clauses[0].items.push(builder.case.scalar("y", Scalar::I32).into());
            block.push(omp([Leaf::Target], [], []));
            true
        });
        assert_eq!((is_built, block), (false, before));
    }
}
