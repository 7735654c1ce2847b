//! One failure, in the smallest batch that shows it, with all that is needed to try it again.

use offuzz_generator::Generated;
use offuzz_grammar::{Atom, Batch, Case, ClauseKind, Language, Pattern, listing};
use offuzz_oracle::{Failure, Outcome, Stage, Trial};
use offuzz_runner::{OptLevel, Variant, public_text};
use serde::{Deserialize, Serialize};

use crate::hash::short_hash;
use crate::privacy::node;
use crate::signature::dialect;
use crate::test_program::TestProgram;
use crate::vocabulary::only_moves_data;
use crate::{Form, Signature, Subject, Tester};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FailureRecord {
    pub signature: Signature,
    pub id: String,
    pub seed: u64,
    /// The version that drew the case. Another may draw something else from the seed.
    pub generator: String,
    pub language: Language,
    pub case: Case,
    pub form: Form,
    /// The text that was built.
    pub source: String,
    /// The failure, in this form.
    pub trial: Trial,
    pub level: OptLevel,
    /// Tells machines apart without naming them.
    pub node: String,
    /// The same case on the other variants.
    pub others: Vec<Trial>,
}

impl<'a> From<&'a Generated> for Subject<'a> {
    fn from(generated: &'a Generated) -> Self {
        Subject { case: &generated.case, expectation: &generated.expectation, is_doubtful: false }
    }
}

impl FailureRecord {
    /// The trial must have failed.
    pub fn new(generated: &Generated, form: Form, trial: Trial, level: OptLevel) -> FailureRecord {
        FailureRecord {
            signature: Signature::of(&trial, generated.language, generated.case.model())
                .expect("the trial failed"),
            id: generated.id(),
            seed: generated.seed,
            generator: offuzz_generator::VERSION.into(),
            language: generated.language,
            case: generated.case.clone(),
            source: match &form {
                Form::Batch { cases, .. } => Batch::new(&Vec::from_iter(cases), generated.language).source,
                Form::Standalone | Form::SelfChecking(_) => generated.program(),
            },
            form,
            trial,
            level,
            node: node(),
            others: Vec::new(),
        }
    }

    /// Retries a failure from a batch alone, and drops the rest of the batch if it fails alike. A hang would take
    /// its whole time limit again, and is left for triage to try alone.
    pub async fn isolate(&mut self, generated: &Generated, tester: Tester<'_>) {
        if self.form.has_other_cases() && self.trial.outcome != Outcome::Timeout {
            let alone = TestProgram::new(generated.into(), Form::procedure(&self.case));
            let trial = alone.try_on(tester, 1, None).await.remove(0);
            if trial.failure.as_ref().is_some_and(|failure| failure.is_like(self.failure())) {
                (self.form, self.source, self.trial) = (alone.form, alone.source, trial);
            }
        }
    }

    /// Tells it from every other failure of its signature.
    pub fn name(&self) -> String {
        format!("{}-on-{}", self.id, self.trial.toolchain)
    }

    /// Reads `llvm-c-wrong-answer-lastprivate-1f2e3d4c`. The hash is of the stored failure, and so unique.
    pub(crate) fn finding_signature(&self, trigger: Option<&Pattern>) -> Signature {
        let FailureRecord { trial, language, signature, .. } = self;
        let atoms = trigger.map(Pattern::atoms).unwrap_or_default();
        let model = self.case.model();
        let directive = format!("{}.directive.", model.sentinel());
        let telling = |(atom, id): &(&Atom, String)| {
            let is_data_clause =
                matches!(atom, Atom::Clause(kind @ ClauseKind::Acc(_)) if only_moves_data(*kind));
            (!id.contains(".map") && !is_data_clause, !id.starts_with(&directive))
        };
        let subject = atoms.iter().map(|atom| (atom, atom.id_in(model))).max_by_key(telling);
        let subject = subject.map(|(_, id)| {
            id.splitn(if id.starts_with("cxx.") { 2 } else { 3 }, '.').last().unwrap_or_default().to_owned()
                + "-"
        });
        let hash = short_hash(&format!("{signature}/{}", self.name()));
        let language = dialect(*language, model);
        let words =
            format!("{}-{language}-{}-{}{hash}", trial.family, trial.outcome, subject.unwrap_or_default());
        Signature::from(words.replace(['_', '.'], "-"))
    }

    /// The source's files, each with its text.
    pub fn files(&self) -> Vec<(String, String)> {
        listing::files_on_disk(&listing::name_on_disk("program", self.language, &self.source), &self.source)
    }

    pub fn failure(&self) -> &Failure {
        self.trial.failure.as_ref().expect("only failures are recorded")
    }

    /// Whether this variant is the one that failed, and can still do what it failed at.
    pub fn can_be_retried_on(&self, variant: &Variant) -> bool {
        let Trial { toolchain, compiler, placement, failure, .. } = &self.trial;
        let is_built_alike = (toolchain, self.language) == (&variant.toolchain, variant.language)
            && self.case.model() == variant.model()
            && (*compiler == variant.compiler || public_text(compiler) == variant.compiler);
        failure.as_ref().is_some_and(|failure| {
            is_built_alike
                && (failure.stage != Stage::Run || *placement == variant.placement_in(self.case.version))
        })
    }
}
