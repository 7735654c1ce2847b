//! Executes one batch, learns from its results, logs them and stores the failures.

use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;
use offuzz_grammar::Atom;
use offuzz_oracle::{Outcome, Placement, Trial};
use offuzz_runner::{Executor, Gpu, OptLevel, Variant};
use offuzz_triage::{BatchPlace, FailureRecord, Form, Signature, Tried};

use super::{VariantLoop, is_standalone};
use crate::context::{Context, MOST_VOID_TRIES};
use crate::fuzzing::options;
use crate::fuzzing::supply::SteeredCase;
use crate::index::Familiarity;
use crate::machine::{Batch, Machine};
use crate::queue::Reservation;
use crate::store::{AtomBits, Record, Run};

/// For so long a start holds its slot on a busy GPU. It costs a batch as much as the same share of the cores would.
const SECONDS_OF_A_GPU_START: f64 = 2.0;

impl<M: Machine> VariantLoop<'_, M> {
    /// The seeds of a batch that is void, or that a stop cuts short, get no record. They are dealt out again unless
    /// another variant has tried them.
    pub(super) async fn try_batch(
        &self,
        job: Executor,
        level: OptLevel,
        mut cases: Vec<SteeredCase>,
    ) -> Result<()> {
        let started = Rc::new(Instant::now());
        self.batches.borrow_mut().retain(|batch| batch.strong_count() > 0);
        self.batches.borrow_mut().push(Rc::downgrade(&started));
        for option in options::draw(cases[0].generated.seed) {
            if !self.generator.excludes(Atom::Option(option))
                && self.machine.takes_option(self.place, option).await
            {
                options::give(option, &mut cases, &self.steering.borrow().profile().0);
            }
        }
        let cases = Vec::from_iter(&cases);
        let batch = self.batch_of(&cases, level);
        let rest = job.continuation();
        let Some(tried) = self.machine.execute(job, &batch).await else { return self.note_void(&cases) };

        let mut results = Vec::from_iter(cases.iter().zip(tried));
        results.iter().for_each(|(case, tried)| self.learn(case, level, tried));
        // Storing a failure takes more builds, and a hang its whole time, which the other cases need not wait for.
        results.sort_by_key(|(_, tried)| (tried.was_cut_short, tried.trial.failure.is_some()));
        for (case, tried) in results {
            let reservation = self.reserve(case, &tried.trial);
            match tried.was_cut_short {
                true => self.try_again(&rest, &cases, level, tried.in_batch, reservation).await?,
                false => self.record(&rest, &batch, case, tried, reservation).await?,
            }
        }
        Ok(())
    }

    /// Tries a case that was cut short alone, and if it passes so, after those that ran before it. It gets its whole
    /// time only if its hang would be stored, since a hanging kernel slows down every program on its GPU.
    async fn try_again(
        &self,
        job: &Executor,
        cases: &[&SteeredCase],
        level: OptLevel,
        in_batch: BatchPlace,
        reservation: Option<Reservation>,
    ) -> Result<()> {
        let BatchPlace { members, position, first } = in_batch;
        let case = cases[members[position]];
        for start in [position, first] {
            let cases = Vec::from_iter(members[start..=position].iter().map(|&member| cases[member]));
            let batch = Batch { has_full_time_limit: reservation.is_some(), ..self.batch_of(&cases, level) };
            let tried = self.machine.execute(job.continuation(), &batch).await;
            match tried.and_then(|mut tried| tried.pop()) {
                None => break,
                Some(tried) if tried.trial.failure.is_none() && start != first => {}
                Some(tried) => {
                    let has_hung = tried.trial.outcome == Outcome::Timeout;
                    let reservation = if has_hung { reservation } else { self.reserve(case, &tried.trial) };
                    return self.record(job, &batch, case, tried, reservation).await;
                }
            }
        }
        self.note_void(&[case])
    }

    fn batch_of<'c>(&self, cases: &[&'c SteeredCase], level: OptLevel) -> Batch<'c> {
        Batch {
            variant: self.place,
            level,
            cases: cases.iter().map(|case| &case.generated).collect(),
            is_standalone: is_standalone(cases[0]),
            has_full_time_limit: false,
            doubtful: cases.iter().map(|case| !self.steering.borrow().has_built(&case.atoms)).collect(),
        }
    }

    fn note_void(&self, cases: &[&SteeredCase]) -> Result<()> {
        let mut void_tries = self.void_tries.borrow_mut();
        cases.iter().for_each(|case| *void_tries.entry(case.generated.seed).or_default() += 1);
        let seeds =
            Vec::from_iter(void_tries.extract_if(|_, tries| *tries >= MOST_VOID_TRIES).map(|(seed, _)| seed));
        if seeds.is_empty() { Ok(()) } else { self.log(&Record::Skipped { seeds }) }
    }

    fn learn(&self, case: &SteeredCase, level: OptLevel, tried: &Tried) {
        let mut batch_plan = self.batch_plan.borrow_mut();
        let is_foreseen = || self.steering.borrow().is_likely_to_spoil_a_batch(&case.generated);
        if tried.trial.failure.is_none() || !is_foreseen() {
            batch_plan.note_outcome(level, tried);
        }
        if let Some(cpu) = tried.cpu.filter(|_| tried.in_batch.position == 0) {
            let cores_per_slot = |gpu: &Gpu| self.context.plan.jobs as f64 / gpu.slots() as f64;
            let start = self.variant().gpu.as_ref().map_or(0.0, cores_per_slot) * SECONDS_OF_A_GPU_START;
            batch_plan.note_cost(level, tried.in_batch.members.len(), cpu.as_secs_f64() + start);
        }
        self.steering.borrow_mut().learn(&case.generated, &case.atoms, &tried.trial);

        let (language, model) = self.language_and_model();
        let offloads =
            |other: &Variant| other.is_for(language, model) && other.placement != Placement::FallsBack;
        if tried.trial.outcome == Outcome::FellBackToHost
            && !offloads(self.variant())
            && self.context.variants.iter().any(offloads)
        {
            self.stopped_because
                .replace(Some("it offloads nothing, and more cases would show only that".into()));
        }
    }

    /// A place in the queue, if the trial is a failure that is worth storing.
    fn reserve(&self, case: &SteeredCase, trial: &Trial) -> Option<Reservation> {
        let (signature, familiarity) = self.recognise(case, trial)?;
        let Context { index, queue, .. } = self.context;
        queue.borrow_mut().reserve(&signature, self.place, familiarity, &index.borrow())
    }

    fn recognise(
        &self,
        SteeredCase { generated, .. }: &SteeredCase,
        trial: &Trial,
    ) -> Option<(Signature, Familiarity)> {
        let (signature, index) =
            (Signature::of(trial, generated.language, generated.case.model())?, self.context.index.borrow());
        let familiarity =
            index.familiarity(&signature, trial.failure.as_ref()?, &generated.case, self.variant());
        Some((signature, familiarity))
    }

    /// A failure is stored before its case is logged, so that a kill in between loses nothing.
    async fn record(
        &self,
        job: &Executor,
        batch: &Batch<'_>,
        case: &SteeredCase,
        Tried { trial, in_batch, .. }: Tried,
        reservation: Option<Reservation>,
    ) -> Result<()> {
        let (Context { store, journal, index, queue, .. }, generated) = (self.context, &case.generated);
        let (signature, familiarity) = self.recognise(case, &trial).unzip();
        let is_known = familiarity.is_some_and(|familiarity| familiarity != Familiarity::Unexplained);
        if !is_known
            && signature
                .as_ref()
                .is_some_and(|signature| !journal.borrow().tally().failures.contains_key(signature))
        {
            self.last_new_failure.set(Some(Instant::now()));
        }
        let (run, mut disagrees) = (Run(self.place, batch.level, trial.outcome, signature, is_known), false);
        if let Some(_reservation) = reservation {
            let mut failure = FailureRecord::new(generated, form(batch, in_batch), trial, batch.level);
            self.machine.examine(job.continuation(), self.place, generated, &mut failure).await;
            disagrees = failure.others.iter().any(|other| other.gets_past(failure.failure().stage));
            store.keep(&failure)?;
            queue.borrow_mut().add(&failure, &index.borrow());
        }
        let (seed, atoms, profile) = (generated.seed, AtomBits::of(&case.atoms), case.profile);
        self.log(&Record::Case { seed, runs: vec![run], held: Vec::new(), atoms, profile, disagrees })
    }
}

/// The program that a case of the batch was tried in.
fn form(batch: &Batch, BatchPlace { members, position, first }: BatchPlace) -> Form {
    let cases = members.iter().map(|&member| batch.cases[member].case.clone());
    if batch.is_standalone {
        Form::Standalone
    } else {
        Form::Batch { cases: cases.collect(), position, first }
    }
}
