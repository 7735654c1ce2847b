//! What a seed asks for.

use offuzz_grammar::{Atom, AtomSet, Case, DIRECTIVES, Language, Model, Pattern};
use serde::Serialize;

use super::counterparts::{nearest, nearest_pattern};

/// What some share of the cases should be like.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct WantedPattern {
    /// Its share of the cases, against the weights of the others.
    pub weight: u32,
    #[serde(flatten)]
    pub wanted: Wanted,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Wanted {
    /// An entry of a list, which is of no language.
    Atoms { atoms: AtomSet },
    /// What was read from a source.
    Pattern { pattern: Pattern },
    /// A case to mutate.
    Finding { language: Language, case: Case },
}

impl Wanted {
    /// Every atom that it names.
    pub fn atoms(&self) -> AtomSet {
        match self {
            Wanted::Atoms { atoms } => atoms.clone(),
            Wanted::Pattern { pattern } => pattern.atoms(),
            Wanted::Finding { language, case } => case.atoms(*language),
        }
    }

    /// Whether it was read from C++, or names an atom that only C++ has.
    pub fn is_of_cxx(&self) -> bool {
        self.language() == Some(Language::Cxx) || self.atoms().iter().any(|atom| atom.is_only_in_cxx())
    }

    pub(super) fn language(&self) -> Option<Language> {
        match self {
            Wanted::Atoms { .. } => None,
            Wanted::Pattern { pattern } => Some(pattern.language),
            Wanted::Finding { language, .. } => Some(*language),
        }
    }

    /// `None` if both models have all that it names.
    pub fn model(&self) -> Option<Model> {
        if let Wanted::Finding { case, .. } = self {
            return Some(case.model());
        }
        let atoms = self.atoms();
        let lacks_some = |model| atoms.iter().any(|atom| atom.since_in(model).is_none());
        // A source in OpenACC may have features that are generated only in OpenMP.
        if lacks_some(Model::OpenMp) {
            Some(Model::OpenAcc)
        } else {
            lacks_some(Model::OpenAcc).then_some(Model::OpenMp)
        }
    }

    /// The wanted pattern for cases in this language and model.
    pub(super) fn pattern(&self, language: Language, model: Model) -> Pattern {
        let pattern = match self {
            Wanted::Atoms { atoms } => Pattern::of_atoms(language, atoms.clone()),
            Wanted::Pattern { pattern } => {
                let anywhere = pattern.anywhere.iter().map(|&atom| self.translated(atom, language)).collect();
                Pattern { language, anywhere, ..pattern.clone() }
            }
            Wanted::Finding { case, .. } => Pattern::of_case(case, language),
        };
        let is_of_other_model = self.language().is_some() && self.model().is_some_and(|own| own != model);
        if is_of_other_model { nearest_pattern(&pattern, model) } else { pattern }
    }

    /// What stands for one of its atoms in this language and model, if anything does.
    pub(crate) fn counterpart(&self, atom: Atom, language: Language, model: Model) -> Option<Atom> {
        let atom = self.translated(atom, language);
        if self.language().is_some() { nearest(atom, model, language) } else { Some(atom) }
    }

    /// A source's `do` is C's `for`, but a list that names one means that one.
    fn translated(&self, atom: Atom, language: Language) -> Atom {
        match atom {
            Atom::Directive(index, _) if self.language().is_some() => {
                Atom::directive(DIRECTIVES[index], language)
            }
            _ => atom,
        }
    }
}
