//! A failure in C++ that also shows in C is one finding, and is drafted in C.

use offuzz_grammar::Language;
use offuzz_runner::Variant;

use super::reducing::checksum_form;
use super::{Defect, TriageJob};
use crate::test_program::TestProgram;
use crate::{CheckedCase, FailureRecord, Reduced, Tester};

impl<'a> TriageJob<'a> {
    /// The reduced case as a failure in C, under the name of the stored one, and the variant that it fails on. The two
    /// front ends may have other words for one fault.
    pub(super) async fn also_in_c(
        &self,
        defect: &Defect,
        reduced: &Reduced,
    ) -> Option<(FailureRecord, &'a Variant)> {
        (self.record.language == Language::Cxx).then_some(())?;
        let variant = self.sibling(Language::C, self.variant.model())?;
        let checked = CheckedCase::new(reduced.checked.case.clone(), Language::C).ok()?;
        let form = checksum_form(reduced, &checked);
        form.check(Language::C).ok()?;
        let program = TestProgram::new(checked, form).suited_to(variant)?;
        let trials = program
            .try_on(Tester::new(self.executor, variant, self.record.level), defect.effort.runs, None)
            .await;
        let symptom = (defect.failure.outcome, defect.failure.stage);
        let trial = trials
            .into_iter()
            .find(|trial| trial.failure.as_ref().is_some_and(|it| (it.outcome, it.stage) == symptom))?;
        let TestProgram { checked, form, source } = program;
        let others = Vec::new();
        let record = FailureRecord {
            language: Language::C,
            case: checked.case,
            form,
            source,
            trial,
            others,
            ..self.record.clone()
        };
        Some((record, variant))
    }
}
