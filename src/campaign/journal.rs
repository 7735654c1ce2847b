//! Keeps a run's log, its figures and its display in step.

use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use offuzz_runner::Variant;
use offuzz_triage::{Cost, Signature, Workshop};
use rustix::time::{ClockId, clock_gettime};

use super::Pace;
use super::desk::{Load, Roll};
use super::display::Display;
use super::job::{Attempt, Fates, Standing};
use crate::options::ToolchainFlags;
use crate::store::{AtomBits, CpuSeconds, Log, Record, Run, Store, Tally};
use crate::text::timestamp;

/// The least time between two records of time spent.
const ACCOUNTING: Duration = Duration::from_secs(10);
/// Between two looks at what the other workers have logged.
const EXCHANGING: Duration = Duration::from_secs(60);

pub(super) struct Journal<'a> {
    workshop: &'a Workshop,
    log: Log<'a>,
    exchanged: Instant,
    display: Display,
    accounted: Accounted,
}

/// The clocks at the last record of time spent.
pub(super) struct Accounted {
    at: Instant,
    cost: Cost,
    own: Duration,
}

impl Accounted {
    pub(super) fn nothing_since(at: Instant) -> Accounted {
        Accounted { at, cost: Cost::default(), own: Duration::ZERO }
    }
}

impl<'a> Journal<'a> {
    pub(super) fn open(
        store: &Store,
        log: Log<'a>,
        flags: &ToolchainFlags,
        variants: &[Variant],
        workshop: &'a Workshop,
        pace: Pace,
        accounted: Accounted,
    ) -> Result<Self> {
        let mut journal = Journal {
            workshop,
            display: Display::open(store, log.tally(), variants, pace)?,
            log,
            exchanged: Instant::now(),
            accounted,
        };
        journal.log.append(&Record::Start {
            time: humantime::format_rfc3339_millis(SystemTime::now() - journal.accounted.at.elapsed())
                .to_string(),
            generator: offuzz_generator::VERSION.into(),
            flags: flags.anchored(),
            variants: variants.iter().map(Into::into).collect(),
            atoms: AtomBits::ids(),
        })?;
        journal.log.exchange()?;
        Ok(journal)
    }

    pub(super) fn finish(&mut self, fates: &Fates) -> Result<()> {
        if fates.attempts.is_empty() {
            return self.hold(fates.candidate.seed, fates.held.clone());
        }
        let run = |attempt: &Attempt| {
            let is_known = attempt.standing != Standing::Unexplained;
            Run(attempt.variant, attempt.level, attempt.trial.outcome, attempt.signature(), is_known)
        };
        let runs = fates.attempts.iter().map(run).collect();
        let atoms = AtomBits::of(&fates.candidate.atoms);
        self.log.append(&Record::Case { seed: fates.candidate.seed, runs, held: fates.held.clone(), atoms })
    }

    pub(super) fn hold(&mut self, seed: u64, held: Vec<usize>) -> Result<()> {
        self.log.append(&Record::Case { seed, runs: Vec::new(), held, atoms: AtomBits::default() })
    }

    pub(super) fn skip(&mut self, seeds: Vec<u64>) -> Result<()> {
        if seeds.is_empty() { Ok(()) } else { self.log.append(&Record::Skipped { seeds }) }
    }

    /// Logs the time of each new finding that this worker has `drafted`.
    pub(super) fn note_findings(&mut self, roll: &Roll, drafted: Vec<Signature>) -> Result<()> {
        let new = drafted.into_iter().filter(|signature| !self.log.tally().drafted.contains_key(signature));
        let drafted: BTreeMap<_, _> = new.map(|signature| (signature, timestamp())).collect();
        if !drafted.is_empty() {
            self.account(drafted)?;
        }
        self.display.show_findings(roll, self.log.tally());
        Ok(())
    }

    pub(super) fn announce(&mut self, news: &str) {
        self.display.say(news);
    }

    pub(super) fn tick(&mut self, load: Load) -> Result<()> {
        if self.exchanged.elapsed() >= EXCHANGING {
            self.log.exchange()?;
            self.exchanged = Instant::now();
        }
        self.display.refresh(self.log.tally(), load);
        if self.accounted.at.elapsed() >= ACCOUNTING { self.account(BTreeMap::new()) } else { Ok(()) }
    }

    pub(super) fn close(mut self, load: Load) -> Result<(Tally, Accounted)> {
        self.account(BTreeMap::new())?;
        let tally = self.log.close()?;
        self.display.close(&tally, load);
        Ok((tally, self.accounted))
    }

    fn account(&mut self, drafted: BTreeMap<Signature, String>) -> Result<()> {
        let own = clock_gettime(ClockId::ProcessCPUTime).try_into()?;
        let now = Accounted { at: Instant::now(), cost: self.workshop.cost(), own };
        let seconds = |time: Duration| time.as_millis() as f64 / 1000.0;
        let last = &self.accounted;
        let cpu_seconds = CpuSeconds {
            compilers: seconds(now.cost.compilers - last.cost.compilers),
            programs: seconds(now.cost.programs - last.cost.programs),
            own: seconds(now.own - last.own),
        };
        self.log.append(&Record::Spent { seconds: seconds(now.at - last.at), cpu_seconds, drafted })?;
        self.accounted = now;
        self.log.flush()
    }
}
