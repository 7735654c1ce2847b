//! Keeps a run's log, its progress file and its display in step.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Write;
use std::rc::Rc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use offuzz_runner::{Cost, Variant};
use offuzz_triage::Signature;
use rustix::time::{ClockId, clock_gettime};

use crate::index::Index;
use crate::queue::Queue;
use crate::store::{AtomBits, CpuSeconds, Identity, Log, Record, Store, Tally, unwritable};
use crate::terminal::printable;
use crate::text::{counted, timestamp};
use crate::{Plan, ToolchainChoice, VariantOverview, WaitingSignature, outcomes_text};

/// Between two records of time spent, and at first between two lines of figures.
const ACCOUNTING_INTERVAL: Duration = Duration::from_secs(10);
const LONGEST_LINE_INTERVAL: Duration = Duration::from_secs(600);
/// Between two looks at what the other workers have logged.
const EXCHANGE_INTERVAL: Duration = Duration::from_secs(60);

/// Where a person follows the run.
pub trait Display {
    fn say(&self, line: &str);

    /// Whether it shows snapshots. If not, it is given a line of figures now and then.
    fn is_live(&self) -> bool;

    fn show(&self, snapshot: Snapshot);
}

pub struct Snapshot {
    pub cases: u64,
    /// The campaign's, in one line.
    pub figures: String,
    /// Those of this run.
    pub variants: Vec<VariantOverview>,
    /// The most frequent first.
    pub waiting: Vec<WaitingSignature>,
}

pub(crate) struct Journal {
    log: Log,
    progress_file: File,
    display: Box<dyn Display>,
    started: Instant,
    /// Each variant of the run, with what it is doing.
    activities: Vec<(Identity, String)>,
    /// The clocks at the last record of time spent.
    accounted: (Instant, Cost, Duration),
    next_exchange: Instant,
    next_line: Instant,
    /// Why variants have had no case. Each reason is given once.
    reasons_told: BTreeSet<String>,
}

impl Journal {
    pub(crate) fn open(store: &Rc<Store>, plan: Plan, display: Box<dyn Display>) -> Result<Self> {
        let (log, folder, worker) = (Log::open(store.clone())?, store.folder(), store.worker());
        let path = folder.progress(worker);
        let mut journal = Journal {
            log,
            progress_file: File::options()
                .create(true)
                .append(true)
                .open(&path)
                .map_err(unwritable(&path))?,
            display,
            started: plan.started,
            activities: Vec::new(),
            accounted: (plan.started, Cost::default(), Duration::ZERO),
            next_exchange: Instant::now(),
            next_line: Instant::now() + ACCOUNTING_INTERVAL,
            reasons_told: BTreeSet::new(),
        };
        let place = match worker.count {
            1 => folder.path().display().to_string(),
            count => format!("{} as rank {} of {count} workers", folder.path().display(), worker.rank),
        };
        let end = if plan.cases().is_none() && plan.time.is_none() { "; Ctrl-C stops it" } else { "" };
        journal.announce(&match journal.tally().cases {
            _ if plan.fuzzing.is_none() => format!("Triaging the failures in {place}{end}"),
            0 => format!("Starting the campaign in {place}{end}"),
            cases => format!("Going on with the campaign in {place} after {}{end}", counted(cases, "case")),
        });
        journal.tally().damaged.clone().iter().for_each(|damage| journal.announce(&damage.warning()));
        Ok(journal)
    }

    pub(crate) fn start(&mut self, toolchains: &ToolchainChoice, variants: &[Variant]) -> Result<()> {
        self.activities = variants.iter().map(|variant| (variant.into(), "starting".into())).collect();
        self.log.append(&Record::Start {
            time: humantime::format_rfc3339_millis(SystemTime::now() - self.accounted.0.elapsed())
                .to_string(),
            generator: offuzz_generator::VERSION.into(),
            flags: toolchains.anchored(),
            variants: variants.iter().map(Into::into).collect(),
            atoms: AtomBits::ids(),
        })
    }

    pub(crate) fn tally(&self) -> &Tally {
        self.log.tally()
    }

    pub(crate) fn append(&mut self, record: &Record) -> Result<()> {
        self.log.append(record)
    }

    pub(crate) fn announce(&mut self, news: &str) {
        self.write_progress(news);
        self.display.say(news);
    }

    pub(crate) fn set_activities(&mut self, activities: Vec<String>) {
        self.activities.iter_mut().zip(activities).for_each(|((_, old), new)| *old = new);
    }

    /// A draft that replaces another keeps the time at which the defect was first drafted.
    pub(crate) fn note_finding(&mut self, finding: &Signature, replaced: Option<&Signature>) -> Result<()> {
        let earlier = self.tally().drafted.get(replaced.unwrap_or(finding));
        self.account(
            [(finding.clone(), earlier.map_or_else(timestamp, |earlier| earlier.time.clone()))].into(),
        )
    }

    pub(crate) fn tick(&mut self, counts_text: &str, index: &Index, queue: &Queue) -> Result<()> {
        let now = Instant::now();
        if now >= self.next_exchange {
            self.log.exchange()?;
            self.next_exchange = now + EXCHANGE_INTERVAL;
        }
        if now >= self.accounted.0 + ACCOUNTING_INTERVAL {
            self.account(BTreeMap::new())?;
        }
        let figures = figures(self.tally(), counts_text);
        if now >= self.next_line {
            let elapsed = Duration::from_secs((now - self.started).as_secs());
            self.next_line = now + (elapsed / 10).clamp(ACCOUNTING_INTERVAL, LONGEST_LINE_INTERVAL);
            let mut lines = format!("{}: {figures}", humantime::format_duration(elapsed));
            for variant in self.overviews(index).iter().filter(|variant| variant.figures.runs == 0) {
                let reason =
                    format!("\n  No case yet on {}: {}", variant.identity.name(), variant.activity_text());
                if self.reasons_told.insert(reason.clone()) {
                    lines += &reason;
                }
            }
            self.write_progress(&lines);
            if !self.display.is_live() {
                self.display.say(&lines);
            }
        }
        if self.display.is_live() {
            let (cases, waiting) = (self.tally().cases, queue.waiting(self.tally()));
            self.display.show(Snapshot { cases, figures, variants: self.overviews(index), waiting });
        }
        Ok(())
    }

    pub(crate) fn close(mut self, counts_text: String) -> Result<Tally> {
        self.account(BTreeMap::new())?;
        self.log.exchange()?;
        self.write_progress(&format!("Stopped at {}", figures(self.tally(), &counts_text)));
        self.log.close()
    }

    fn overviews(&self, index: &Index) -> Vec<VariantOverview> {
        let findings = index.drafted_here();
        let mut overviews = VariantOverview::of_each(self.tally(), findings.iter().map(AsRef::as_ref));
        overviews.retain_mut(|overview| {
            let current = self.activities.iter().find(|(identity, _)| *identity == overview.identity);
            overview.activity = current.map(|(_, activity)| activity.clone());
            current.is_some()
        });
        overviews
    }

    fn account(&mut self, drafted: BTreeMap<Signature, String>) -> Result<()> {
        let (now, cost, offuzz) =
            (Instant::now(), Cost::so_far(), clock_gettime(ClockId::ProcessCPUTime).try_into()?);
        let (then, earlier, earlier_offuzz) = std::mem::replace(&mut self.accounted, (now, cost, offuzz));
        let seconds = |time: Duration| time.as_millis() as f64 / 1000.0;
        let cpu_seconds = CpuSeconds {
            compilers: seconds(cost.compilers - earlier.compilers),
            programs: seconds(cost.programs - earlier.programs),
            offuzz: seconds(offuzz - earlier_offuzz),
        };
        let activities = self.activities.iter().map(|(_, activity)| activity.clone()).collect();
        self.log.append(&Record::Spent { seconds: seconds(now - then), cpu_seconds, drafted, activities })?;
        self.log.flush()
    }

    /// Further lines are indented, so that outside text cannot pass for an entry. A full disk stops the campaign
    /// at its next record, with a better message.
    fn write_progress(&mut self, text: &str) {
        let entry = format!("{} {}\n", timestamp(), printable(text).replace('\n', "\n  "));
        self.progress_file.write_all(entry.as_bytes()).ok();
    }
}

fn figures(tally: &Tally, counts_text: &str) -> String {
    format!("{}, {counts_text} ({})", counted(tally.cases, "case"), outcomes_text(&tally.total.outcomes))
}
