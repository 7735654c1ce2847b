//! A case that the interpreter has accepted, and the rules that every case made from it keeps.

use std::collections::BTreeSet;

use offuzz_generator::Generated;
use offuzz_grammar::{Case, Housing, Language, Role, Sharing, Stmt};
use offuzz_oracle::{
    Evidence, Expectation, Failure, Observation, Placement, Refusal, Rule, clauses_behind, interpret,
    snapshots,
};

use crate::Subject;

/// A legal case in one language, with what it must print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckedCase {
    pub case: Case,
    pub language: Language,
    pub expectation: Expectation,
}

impl From<&Generated> for CheckedCase {
    fn from(generated: &Generated) -> Self {
        let Generated { case, language, expectation, .. } = generated.clone();
        CheckedCase { case, language, expectation }
    }
}

impl CheckedCase {
    pub fn new(case: Case, language: Language) -> Result<CheckedCase, Refusal> {
        let expectation = interpret(&case, language)?;
        Ok(CheckedCase { case, language, expectation })
    }

    /// One case that does the work of these in turn, if that is legal.
    pub(crate) fn fused<'c>(
        cases: impl IntoIterator<Item = &'c Case>,
        language: Language,
    ) -> Option<CheckedCase> {
        let fused = cases.into_iter().cloned().reduce(|all, next| all.followed_by(&next))?;
        CheckedCase::new(fused, language).ok()
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject { case: &self.case, expectation: &self.expectation, is_doubtful: false }
    }

    pub(crate) fn atom_ids(&self) -> Vec<String> {
        let atoms = self.case.atoms(self.language);
        let mut ids = Vec::from_iter(atoms.iter().map(|atom| atom.id_in(self.case.model())));
        ids.sort();
        ids
    }

    /// A finding's program, below `key: value` comment lines.
    pub fn self_checking_program(&self, housing: Housing, header: &[(&str, String)]) -> String {
        let case = self.case.tidied();
        let snapshots = snapshots(&case).expect("the interpreter has accepted the case");
        case.self_checking_program(self.language, housing, &snapshots, header)
    }

    /// The last line that [`Self::self_checking_program`] must print. Empty if the case observes nothing.
    pub fn passing_line(&self, placement: Placement) -> String {
        if !self.case.observes() {
            return String::new();
        }
        let measures =
            self.expectation.observations.iter().any(|seen| self.case[seen.variable].role == Role::HostFlag);
        let line = self.expectation.result_line(&self.case, placement);
        let flag = line.rsplit(' ').next().filter(|_| measures);
        flag.map_or("RESULT check=pass".into(), |flag| format!("RESULT {flag} check=pass"))
    }

    /// A changed case, if it is legal and holds in every memory mode that this one holds in.
    pub(crate) fn changed_to(&self, case: Case) -> Option<CheckedCase> {
        CheckedCase::new(case, self.language).ok().filter(|changed| changed.holds_wherever(self))
    }

    pub(crate) fn holds_wherever(&self, other: &CheckedCase) -> bool {
        !self.needs_separate_memory() || other.needs_separate_memory()
    }

    pub(crate) fn needs_separate_memory(&self) -> bool {
        self.expectation.evidence == Evidence::CopyModeOnly
    }

    pub(super) fn has_wrong_flag(&self, failure: &Failure) -> bool {
        self.wrong_value(failure).is_some_and(|seen| self.case[seen.variable].role == Role::HostFlag)
    }

    /// The clauses that the first wrong value may have passed through. `None` if the failure names no value.
    pub(super) fn clauses_behind(&self, failure: &Failure) -> Option<BTreeSet<&'static str>> {
        self.wrong_value(failure).map(|seen| clauses_behind(&self.case, seen))
    }

    fn wrong_value(&self, failure: &Failure) -> Option<&Observation> {
        self.expectation.observations.get(failure.wrong_observation()?)
    }

    /// Whether both must print the same values.
    pub(crate) fn agrees_with(&self, other: &CheckedCase) -> bool {
        let values =
            |of: &CheckedCase| of.expectation.observations.iter().map(|seen| seen.value).collect::<Vec<_>>();
        values(self) == values(other)
    }

    /// The same in each older version in which it is legal and has the same result, the oldest first.
    pub(crate) fn in_older_versions(&self) -> Vec<CheckedCase> {
        let older = self.case.model().versions().iter().filter(|&&it| it < self.case.version);
        let changed = older.filter_map(|&version| self.changed_to(Case { version, ..self.case.clone() }));
        changed.filter(|changed| changed.agrees_with(self)).collect()
    }

    pub(crate) fn tidied(&self) -> CheckedCase {
        CheckedCase::new(self.case.tidied(), self.language)
            .expect("names and order of declarations change nothing")
    }

    /// Whether each function sets its result. One that does not is legal only while it is never called, so the reducer
    /// could no longer call it in place of another.
    fn sets_results(&self) -> bool {
        self.case.definitions().all(|procedure| {
            let sets = |result| {
                Stmt::any_in(&procedure.construct.body, |stmt| {
                    stmt.as_store().is_some_and(|(place, _)| place.variable == result)
                })
            };
            procedure.signature.result.is_none_or(sets)
        })
    }

    /// Whether nothing that the program may read is left unset.
    pub(crate) fn starts_defined(&self) -> bool {
        self.sets_results() && self.host_sets_values()
    }

    /// Whether the host itself sets all that is observed or copied into a firstprivate. If it does not, a
    /// defect shows as leftover memory, which differs from run to run and may even be right.
    fn host_sets_values(&self) -> bool {
        let mut host = self.case.clone();
        let in_body: usize = host.body.iter().map(Stmt::size).sum();
        for (number, stmt) in self.case.statements().into_iter().enumerate().rev() {
            match stmt {
                Stmt::Omp(construct) if construct.signature.is_none() => host.splice(number, |stmt| {
                    let copied = construct.sharing().filter(|(sharing, _)| *sharing == Sharing::Firstprivate);
                    let mut inner = stmt.blocks()[0].to_vec();
                    if construct.outermost().moves_data_only() {
                        return inner;
                    }
                    let mut observed: Vec<_> =
                        copied.map(|(_, variable)| Stmt::Observe(variable.into())).collect();
                    for stmt in inner.drain(..) {
                        stmt.walk(&mut |stmt| {
                            observed.extend(matches!(stmt, Stmt::Observe(_)).then(|| stmt.clone()))
                        });
                    }
                    // A procedure can observe nothing.
                    if number < in_body { observed } else { Vec::new() }
                }),
                _ => continue,
            }
        }
        host.drop_uncalled();
        !interpret(&host, self.language).is_err_and(|refusal| refusal.rule == Rule::Uninitialised)
    }
}

#[test]
fn a_function_without_its_result_is_not_defined_even_if_it_is_never_called() {
    let newest = [(Language::C, offuzz_grammar::Version::V5_2)];
    let request =
        offuzz_generator::Request::new(newest, &["base.device.function_table".into()], &[]).unwrap();
    let without_a_body = |checked: &CheckedCase| {
        let functions = checked
            .case
            .constructs()
            .filter(|(_, it)| it.signature.as_ref().is_some_and(|it| it.result.is_some()));
        Vec::from_iter(functions.filter_map(|(number, _)| {
            let mut case = checked.case.clone();
            case.edit_construct(number, |function| function.body.clear());
            checked.changed_to(case)
        }))
    };
    let cases = (0..20).map(|seed| CheckedCase::from(&request.generate(seed).unwrap()));
    let emptied =
        Vec::from_iter(cases.filter(CheckedCase::starts_defined).flat_map(|it| without_a_body(&it)));
    assert!(!emptied.is_empty() && !emptied.iter().any(CheckedCase::starts_defined));
}
