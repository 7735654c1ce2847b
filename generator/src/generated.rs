//! A finished case, with its seed and what it must print.

use offuzz_grammar::{Case, Language};
use offuzz_oracle::{Expectation, Placement};

use crate::VERSION;

#[derive(Clone, Debug)]
pub struct Generated {
    pub seed: u64,
    pub language: Language,
    pub case: Case,
    pub expectation: Expectation,
    /// 1 if no attempt was thrown away.
    pub attempts: u32,
}

impl Generated {
    pub fn id(&self) -> String {
        format!("{}-{}", self.language.key(), self.seed)
    }

    /// The standalone program, with its header.
    pub fn program(&self) -> String {
        let (model, model_key) = (self.case.model(), self.case.model().to_string());
        let mut atoms: Vec<_> = self.case.atoms(self.language).iter().map(|atom| atom.id_in(model)).collect();
        atoms.sort();
        let header = [
            ("id", self.id()),
            ("generator", format!("offuzz {VERSION}, seed {}", self.seed)),
            ("atoms", atoms.join(", ")),
            ("evidence", self.expectation.evidence.to_string()),
            (&model_key, self.case.version.to_string()),
            ("expected", self.expectation.result_line(&self.case, Placement::Device)),
        ];
        self.case.program(self.language, &header)
    }
}
