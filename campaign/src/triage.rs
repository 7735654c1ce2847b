//! The triage scheduler: starts a job for the most promising failure whenever triage's share has a core for it.

mod follow_up;
mod job;

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::try_join;
use futures_util::{TryStreamExt, stream};
use offuzz_runner::{Executor, Weights};
use offuzz_triage::Signature;
use tokio::runtime::Handle;
use tokio::task::yield_now;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::context::{Context, MOST_VOID_TRIES, POLL_INTERVAL};
use crate::health::HealthMonitor;
use crate::queue::QueuedFailure;
use crate::store::{FindingsLock, Lock};
use follow_up::FollowUp;

/// Between two tries for a signature that another worker has. Each costs the file server a few requests.
const LOCK_RETRY: Duration = Duration::from_secs(2);
/// Triage has half of the machine when there is a failure of a new kind for every so many cores.
const CORES_PER_NEW_KIND: f64 = 4.0;

pub(crate) struct Triage<'a> {
    context: &'a Context,
    health: Arc<HealthMonitor>,
    executor: Executor,
    /// The follow-up checks that are due, as of a revision of the findings index.
    due: RefCell<(u64, Vec<FollowUp>)>,
    /// Each is tried once in a run.
    begun: RefCell<HashSet<FollowUp>>,
    /// By signature, since its failures are likely to be one defect.
    claims: RefCell<HashMap<Signature, Claim>>,
    /// When another worker last had a signature.
    refused: RefCell<HashMap<Signature, Instant>>,
    is_over: Cell<bool>,
    threads: TaskTracker,
    closing: CancellationToken,
}

struct Claim {
    variant: usize,
    /// One such job at a time is enough: its kernels slow down every program on the GPU.
    hangs_on_gpu: bool,
    _lock: Lock,
}

enum Work {
    FollowUp(FollowUp),
    Failure(QueuedFailure),
}

impl Work {
    fn signature_and_variant(&self) -> (&Signature, usize) {
        match self {
            Work::FollowUp(follow_up) => (&follow_up.finding, follow_up.variant),
            Work::Failure(queued) => (&queued.signature, queued.variant),
        }
    }
}

impl<'a> Triage<'a> {
    pub(crate) fn new(context: &'a Context, health: Arc<HealthMonitor>, executor: &Executor) -> Self {
        let (due, begun, claims, refused, is_over, threads, closing) = Default::default();
        let executor = executor.new_share();
        Triage { context, health, executor, due, begun, claims, refused, is_over, threads, closing }
    }

    /// Ends when fuzzing is over and nothing is left. Jobs that wait for a GPU do not keep others from the cores.
    pub(crate) async fn run(&self, is_fuzzing_over: &impl Fn() -> bool) -> Result<()> {
        let run_jobs = |needs_gpu, width: usize| {
            let next = move |()| async move {
                Ok(self.next_job(needs_gpu, is_fuzzing_over).await?.map(|job| (job, ())))
            };
            stream::try_unfold((), next).try_for_each_concurrent(width, |(work, job)| self.run_job(work, job))
        };
        if self.context.plan.triage.is_some() {
            try_join(run_jobs(false, self.context.plan.jobs), run_jobs(true, self.context.gpu_slots()))
                .await?;
        }
        Ok(())
    }

    /// Its share of the cores follows its backlog. On the GPUs it has its largest share at once, since a reduction's
    /// time runs while it waits there.
    pub(crate) fn weigh_against(&self, fuzzing: Weights) {
        let Some(plan) = self.context.plan.triage else { return };
        let backlog = self.context.queue.borrow().new_kinds().max(self.claims.borrow().len()).max(1);
        let odds = backlog as f64 * CORES_PER_NEW_KIND / self.context.plan.jobs as f64;
        let largest_odds = plan.largest_share / (1.0 - plan.largest_share);
        self.executor.set_weights(Weights {
            cores: fuzzing.cores.max(1.0) * odds.min(largest_odds),
            gpus: fuzzing.gpus.max(1.0) * largest_odds,
        });
    }

    pub(crate) fn jobs_on(&self, variant: usize) -> usize {
        self.claims.borrow().values().filter(|claim| claim.variant == variant).count()
    }

    /// For each variant, the jobs that may be at work on one of its defects. C and C++ have most of theirs in common.
    fn jobs_on_like_variants(&self) -> Vec<usize> {
        let front_end = |place: usize| {
            let variant = &self.context.variants[place];
            (&variant.toolchain, variant.model(), variant.language.base())
        };
        let claims = self.claims.borrow();
        let jobs =
            |place| claims.values().filter(|claim| front_end(claim.variant) == front_end(place)).count();
        (0..self.context.variants.len()).map(jobs).collect()
    }

    /// Waits until the jobs have killed their processes and removed their scratch folders.
    pub(crate) async fn close(&self) {
        self.closing.cancel();
        self.threads.close();
        self.threads.wait().await;
    }

    /// A job begins only once it has a core and the GPU has room, since its time limits count from then.
    async fn next_job(
        &self,
        needs_gpu: bool,
        is_fuzzing_over: &impl Fn() -> bool,
    ) -> Result<Option<(Work, Executor)>> {
        while !self.is_over.get() {
            if self.best_work(needs_gpu).is_none() {
                let is_drained = self.context.queue.borrow().is_drained() && self.due.borrow().1.is_empty();
                match is_drained && self.claims.borrow().is_empty() && is_fuzzing_over() {
                    true => self.is_over.set(true),
                    false => sleep(POLL_INTERVAL).await,
                }
                continue;
            }
            let job = self.executor.start_job_for(needs_gpu).await;
            match self.best_work(needs_gpu) {
                Some(work) if self.claim(&work)? => return Ok(Some((work, job))),
                // Each try for a lock keeps this thread waiting for the file server.
                _ => yield_now().await,
            }
        }
        Ok(None)
    }

    fn best_work(&self, needs_gpu: bool) -> Option<Work> {
        let Context { journal, index, queue, .. } = self.context;
        let (index, mut due) = (index.borrow(), self.due.borrow_mut());
        if due.0 != index.revision() {
            *due = (index.revision(), FollowUp::all_due(&index, &self.context.variants));
            due.1.retain(|follow_up| !self.begun.borrow().contains(follow_up));
        }
        self.refused.borrow_mut().retain(|_, time| time.elapsed() < LOCK_RETRY);
        let is_free = |signature: &Signature, variant| {
            let is_locked =
                self.claims.borrow().contains_key(signature) || self.refused.borrow().contains_key(signature);
            !is_locked && self.health.is_healthy(variant)
        };
        let follow_up = due.1.iter().find(|follow_up| {
            follow_up.needs_gpu == needs_gpu && is_free(&follow_up.finding, follow_up.variant)
        });
        let queue = queue.borrow();
        let has_hang = needs_gpu && self.claims.borrow().values().any(|claim| claim.hangs_on_gpu);
        follow_up.cloned().map(Work::FollowUp).or_else(|| {
            let like_jobs = self.jobs_on_like_variants();
            let jobs = |queued: &QueuedFailure| {
                (queued.needs_gpu == needs_gpu
                    && !(has_hang && queued.is_hang)
                    && is_free(&queued.signature, queued.variant))
                .then(|| like_jobs[queued.variant])
            };
            queue.best(journal.borrow().tally(), jobs).cloned().map(Work::Failure)
        })
    }

    /// False if another worker has the signature, or has done the work.
    fn claim(&self, work: &Work) -> Result<bool> {
        let (Context { store, index, queue, .. }, (signature, variant)) =
            (self.context, work.signature_and_variant());
        let Some(lock) = store.try_lock(&format!("triage-{signature}"))? else {
            self.refused.borrow_mut().insert(signature.clone(), Instant::now());
            return Ok(false);
        };
        index.borrow_mut().refresh_if_revised();
        match work {
            Work::FollowUp(follow_up) => {
                self.due.borrow_mut().1.retain(|other| other != follow_up);
                self.begun.borrow_mut().insert(follow_up.clone());
            }
            Work::Failure(queued) => {
                queue.borrow_mut().refresh(signature, &index.borrow());
                if !queue.borrow_mut().take(queued) {
                    return Ok(false);
                }
            }
        }
        let hangs_on_gpu = matches!(work, Work::Failure(queued) if queued.is_hang && queued.needs_gpu);
        self.claims.borrow_mut().insert(signature.clone(), Claim { variant, hangs_on_gpu, _lock: lock });
        Ok(true)
    }

    /// Work that a paused variant has made void is done again.
    async fn run_job(&self, work: Work, job: Executor) -> Result<()> {
        let is_done = match &work {
            Work::FollowUp(follow_up) => self.follow_up(follow_up, job.into()).await?,
            Work::Failure(queued) => self.triage(queued, job.into()).await?,
        };
        self.claims.borrow_mut().remove(work.signature_and_variant().0);
        match work {
            _ if is_done => {}
            Work::FollowUp(follow_up) => {
                self.begun.borrow_mut().remove(&follow_up);
                self.due.borrow_mut().1.push(follow_up);
            }
            Work::Failure(queued) if queued.void_tries + 1 >= MOST_VOID_TRIES => {
                self.postpone(&queued, "the machine kept failing while it was triaged");
            }
            Work::Failure(queued) => self.context.queue.borrow_mut().put_back(queued),
        }
        Ok(())
    }

    /// The reducer interprets its candidates, which would stall the loops. `None` if the work panics, since one
    /// failure must not end a week's campaign.
    async fn on_a_thread<T: Send + 'static>(
        &self,
        work: impl AsyncFnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let (runtime, closing) = (Handle::current(), self.closing.clone());
        self.threads
            .spawn_blocking(move || runtime.block_on(closing.run_until_cancelled(work())))
            .await
            .ok()
            .flatten()
    }

    /// One worker at a time changes the findings, knowing all that the others have entered.
    async fn lock_findings(&self) -> Result<FindingsLock<'a>> {
        loop {
            if let Some(lock) = self.context.store.try_lock_findings()? {
                return self.context.index.borrow_mut().refresh().map(|()| lock);
            }
            sleep(POLL_INTERVAL).await;
        }
    }
}
