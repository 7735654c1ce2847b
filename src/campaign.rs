//! A campaign's loop.
//!
//! Cases come from the generator's threads through a bounded channel, and the schedule packs them into
//! jobs. A new job starts whenever a build could, so no batch waits for another. Once all variants have tried
//! a case, its failures are stored, and only then is it logged: a case that a stop cuts short has no
//! record, and the next run takes it up. Meanwhile the desk triages what is stored.

mod board;
mod candidate;
mod desk;
mod display;
mod gate;
mod gates;
mod isolation;
mod job;
mod journal;
mod outages;
mod packed;
mod pricing;
mod schedule;
mod share;
mod sizing;
mod supply;
mod watch;

use std::collections::HashMap;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use offuzz_runner::{Check, Variant};
use offuzz_triage::{Sighting, Workshop};
use tokio::time::{MissedTickBehavior, sleep};

use crate::cases::Selection;
use crate::options::ToolchainFlags;
use crate::store::{Log, Store, Tally};
use candidate::Candidate;
use desk::Desk;
use gates::Gates;
use job::{Attempt, Fates, Job, doubted_failures, failures};
use journal::{Accounted, Journal};
use outages::Replaced;
use schedule::Schedule;
use supply::{Offer, Supply};
use watch::{Proof, Watch};

/// The most jobs in flight for each build at once. The surplus runs its programs.
const JOBS_PER_BUILD: usize = 2;
/// With a GPU, jobs also wait for their turn on it, and for canaries that are slow to build.
const JOBS_PER_BUILD_WITH_GPU: usize = 6;
/// Those further jobs start only while fewer cases are open. Each takes about 60 kB.
const MOST_OPEN: usize = 2000;
/// Cases are drawn until so many jobs are ready to start. More would only fill the memory.
const JOBS_AHEAD: usize = 2;
const TICK: Duration = Duration::from_millis(250);

/// What one run does, and for how long.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    pub(crate) started: Instant,
    pub(crate) time: Option<Duration>,
    pub(crate) jobs: usize,
    /// `None` for a run that only triages.
    pub(crate) fuzzing: Option<Fuzzing>,
    pub(crate) triage: Option<Triage>,
}

#[derive(Clone, Copy)]
pub(crate) struct Fuzzing {
    /// The campaign's total.
    pub(crate) cases: Option<u64>,
    pub(crate) batch: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Triage {
    /// Of `jobs`, while there are cases to try.
    pub(crate) share: f64,
    pub(crate) reduce_time: Duration,
}

enum Event {
    Tried(Vec<Attempt>),
    /// The seeds of a job whose variant has paused.
    Void(Vec<u64>),
    Isolated(Fates, Vec<Sighting>),
}

pub(crate) struct Campaign<'a> {
    variants: &'a [Variant],
    /// The same, for jobs.
    impatient: &'a [Variant],
    workshop: &'a Workshop,
    watch: &'a Watch,
    gates: &'a Gates,
    /// For each variant, since when.
    paused: Vec<Option<Instant>>,
    /// Each gives its variant's place once that no longer fails.
    nurses: FuturesUnordered<LocalBoxFuture<'a, usize>>,
    supply: Supply,
    schedule: Schedule<'a>,
    desk: Desk<'a>,
    journal: Journal<'a>,
    in_flight: FuturesUnordered<LocalBoxFuture<'a, Event>>,
    /// By seed, the cases that some variant has yet to try.
    open: HashMap<u64, Fates>,
}

impl Pace {
    fn cases(&self) -> Option<u64> {
        self.fuzzing?.cases
    }

    /// Whether only finishing its work ends the run.
    fn awaits_its_work(&self) -> bool {
        self.time.is_none() && (self.cases().is_some() || self.fuzzing.is_none())
    }
}

impl Campaign<'_> {
    /// Runs until all is done, the time is up or `stop` resolves. Returns the whole campaign's figures.
    pub(crate) async fn run(
        store: &Store,
        selection: &Selection,
        flags: &ToolchainFlags,
        variants: Vec<Variant>,
        pace: Pace,
        stop: impl Future<Output = ()>,
    ) -> Result<Tally> {
        let mut stop = pin!(async {
            tokio::select! {
                () = sleep(pace.time.unwrap_or(Duration::MAX).saturating_sub(pace.started.elapsed())) => {}
                () = stop => {}
            }
        });
        let (mut variants, workshop) = (Arc::from(variants), Arc::new(Workshop::new(pace.jobs)));
        let (worker, mut accounted) = (store.worker(), Accounted::nothing_since(pace.started));
        // Once more for each compiler that is replaced, so that the log names the new one.
        loop {
            let (log, watch) = (Log::open(store)?, Arc::new(Watch::new(&variants)));
            let batch = pace.fuzzing.and_then(|fuzzing| fuzzing.batch);
            let turn = log.tally().seeds.len() as usize + worker.rank as usize;
            let impatient: Vec<_> = variants.iter().map(Variant::impatient).collect();
            let gates = Arc::new(Gates::new(Arc::clone(&variants)));
            let campaign = Campaign {
                variants: &variants,
                impatient: &impatient,
                workshop: &workshop,
                watch: &watch,
                gates: &gates,
                paused: vec![None; variants.len()],
                nurses: FuturesUnordered::new(),
                supply: Supply::new(selection, log.tally(), Arc::clone(&gates), worker, pace)?,
                schedule: Schedule::new(&variants, &gates, batch, turn),
                desk: Desk::open(store, &variants, workshop.clone(), watch.clone(), pace)?,
                journal: Journal::open(store, log, flags, &variants, &workshop, pace, accounted)?,
                in_flight: FuturesUnordered::new(),
                open: HashMap::new(),
            };
            let (replaced, tally);
            (replaced, tally, accounted) = campaign.carry_out(pace, stop.as_mut()).await?;
            let Some(replaced) = replaced else { return Ok(tally) };
            tokio::select! {
                () = &mut stop => return Ok(tally),
                survey = flags.survey(pace.jobs) => variants = replaced.renew(&variants, survey?)?.into(),
            }
        }
    }

    async fn carry_out(
        mut self,
        pace: Pace,
        stop: Pin<&mut impl Future<Output = ()>>,
    ) -> Result<(Option<Replaced>, Tally, Accounted)> {
        let ended = self.drive(pace, stop).await;
        self.in_flight.clear();
        self.nurses.clear();
        self.desk.close().await;
        let closed = self.journal.close(self.desk.load());
        let (replaced, (tally, accounted)) = (ended?, closed?);
        Ok((replaced, tally, accounted))
    }

    async fn drive(
        &mut self,
        pace: Pace,
        mut stop: Pin<&mut impl Future<Output = ()>>,
    ) -> Result<Option<Replaced>> {
        let has_gpu = self.variants.iter().any(|variant| variant.gpu.is_some());
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            self.desk.file_reports()?;
            if let Some(drafted) = self.desk.take_changes() {
                self.gates.heed(&self.desk.findings());
                self.journal.note_findings(&self.desk.roll(), drafted)?;
            }
            for news in self.desk.take_news() {
                self.journal.announce(&news);
            }
            if let Some(replaced) = self.heed_canaries() {
                return Ok(Some(replaced));
            }
            let is_drawing = self.supply.is_wanted() && !self.supply.is_stalled();
            // Not sooner, since cases that the gate holds back are yet to be replaced.
            if !is_drawing && self.in_flight.len() + self.schedule.waiting() < pace.jobs {
                self.schedule.flush();
            }
            let waiting = self.schedule.waiting();
            let is_fuzzing = is_drawing || self.in_flight.len() + waiting > 0;
            self.desk.start_tasks(is_fuzzing)?;
            if !is_fuzzing && !self.supply.is_wanted() && !self.desk.is_busy() {
                return Ok(None);
            }
            if !is_fuzzing && !self.desk.is_at_work() && pace.awaits_its_work() {
                self.give_up_after_long_pause()?;
            }
            let is_wide = has_gpu && self.open.len() < MOST_OPEN;
            let width = pace.jobs * if is_wide { JOBS_PER_BUILD_WITH_GPU } else { JOBS_PER_BUILD };
            tokio::select! {
                // A scheduler that signals compilers along with offuzz must not make failures of them.
                biased;
                () = &mut stop => return Ok(None),
                _ = ticks.tick() => self.journal.tick(self.desk.load())?,
                Some(place) = self.nurses.next() => self.welcome_back(place),
                Some(event) = self.in_flight.next() => match event {
                    Event::Tried(attempts) => attempts.into_iter().for_each(|own| self.collect(own)),
                    Event::Void(seeds) => seeds.into_iter().for_each(|own| self.note(own, |own| own.takers -= 1)),
                    Event::Isolated(fates, sightings) => self.finish(fates, sightings)?,
                },
                () = self.desk.receive_report() => {}
                // Jobs under way build first, and the gate learns from them before it sees the next.
                () = self.workshop.vacancy(), if waiting > 0 && self.in_flight.len() < width => self.start_next(),
                case = self.supply.next(), if is_drawing && waiting < JOBS_AHEAD => {
                    let (offer, skipped) = case?;
                    self.journal.skip(skipped)?;
                    match offer {
                        Offer::Case(candidate) => self.admit(candidate),
                        Offer::Held { seed, variants } => self.journal.hold(seed, variants)?,
                    }
                }
            }
        }
    }

    fn admit(&mut self, candidate: Rc<Candidate>) {
        let fates = self.schedule.admit(candidate);
        self.supply.note_takers(fates.takers);
        match fates.takers {
            0 => self.supply.take_back(fates.candidate),
            _ => _ = self.open.insert(fates.candidate.seed, fates),
        }
    }

    fn start_next(&mut self) {
        let Some((job, held)) = self.schedule.next_job() else { return };
        for seed in held {
            self.note(seed, |fates| fates.held.push(job.variant));
        }
        if !job.cases.is_empty() {
            self.start(job);
        }
    }

    fn start(&mut self, job: Job) {
        let (watch, variant) = (self.watch, job.variant);
        let bench = self.workshop.bench(&self.impatient[variant], job.level);
        let seeds = job.cases.iter().map(|candidate| candidate.seed).collect();
        let tried = async move {
            let proofs = |attempts: &Vec<Attempt>| {
                let mut proofs = watch.proofs(variant, doubted_failures(attempts));
                proofs.extend(failures(attempts).next().map(|_| Proof::fresh(variant, Check::Version)));
                proofs
            };
            let attempts = watch.over(&[variant], job.run(bench), proofs).await;
            attempts.iter().for_each(|attempts| watch.believe(variant, failures(attempts)));
            attempts.map_or(Event::Void(seeds), Event::Tried)
        };
        self.in_flight.push(tried.boxed_local());
    }

    fn collect(&mut self, mut attempt: Attempt) {
        self.schedule.learn(&attempt);
        if attempt.was_cut_short() {
            return self.note(attempt.candidate.seed, |fates| fates.held.push(attempt.variant));
        }
        attempt.standing = self.desk.standing(&attempt);
        self.note(attempt.candidate.seed, |fates| fates.attempts.push(attempt));
    }

    /// Adds one variant's part in a case. After the last, the failures worth storing are isolated.
    fn note(&mut self, seed: u64, add: impl FnOnce(&mut Fates)) {
        let mut fates = self.open.remove(&seed).expect("a scheduled case is open");
        add(&mut fates);
        if fates.attempts.len() + fates.held.len() < fates.takers {
            self.open.insert(seed, fates);
            return;
        }
        fates.attempts.sort_by_key(|attempt| attempt.variant);
        let wanted: Vec<bool> = fates.attempts.iter().map(|attempt| self.desk.reserve(attempt)).collect();
        let (variants, workshop) = (self.variants, self.workshop);
        let isolated = async move {
            let sightings = isolation::sightings(&fates.attempts, &wanted, variants, workshop).await;
            Event::Isolated(fates, sightings)
        };
        self.in_flight.push(isolated.boxed_local());
    }

    fn finish(&mut self, fates: Fates, sightings: Vec<Sighting>) -> Result<()> {
        if fates.takers == 0 {
            self.supply.take_back(fates.candidate);
            return Ok(());
        }
        sightings.into_iter().try_for_each(|sighting| self.desk.file(sighting))?;
        if fates.attempts.is_empty() {
            self.supply.replace_one();
        }
        self.journal.finish(&fates)
    }
}
