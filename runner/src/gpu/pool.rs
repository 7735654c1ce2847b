//! The GPUs of one architecture, and the queues of programs for each.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use futures_util::future::select_all;
use tokio::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard, Semaphore, SemaphorePermit, watch};

use crate::process::Environment;

/// Programs on one GPU at once. Batches spend most of their start on the processor while the driver compiles them.
/// More programs only queue in the driver, where waiting would count as run time.
pub(super) const SLOTS: usize = 13;
/// An executor never fills these, so a canary need not wait for a batch that hangs.
const SLOTS_FOR_CANARIES: usize = 2;
/// How long a GPU is left out after it has failed a program that another GPU ran.
const SUSPENSION: Duration = Duration::from_secs(60);
/// That time doubles whenever the GPU fails the test program again, but only so often.
const MOST_DOUBLINGS: usize = 6;
/// A minute's worth on a busy GPU.
const SUCCESSES_REMEMBERED: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Queue {
    Usual,
    /// For programs that may hang. It has one slot, since two would starve each other.
    Slow,
}

#[derive(Debug)]
pub(crate) struct Pool {
    cards: Vec<Card>,
    /// Rotates among equally free GPUs.
    rotation: AtomicUsize,
    /// The place of a GPU for each time that it was left out.
    losses: Mutex<Vec<usize>>,
}

#[derive(Debug)]
pub(super) struct Card {
    /// What names it in its vendor's variable.
    entry: String,
    /// Whether its driver admits only one process at a time.
    is_exclusive: bool,
    /// The variables that make it a program's only GPU.
    selection: Environment,
    /// By [`Queue`].
    slots: [Semaphore; 2],
    /// Read by every running program, and written by one that runs alone.
    access: RwLock<()>,
    /// All the time that programs have hung on it.
    stalled: Mutex<Duration>,
    /// When its latest programs ended well, oldest first.
    successes: Mutex<VecDeque<Instant>>,
    suspended_until: Mutex<Option<Instant>>,
    /// Each closes when its program ends.
    leases: Mutex<Vec<watch::Receiver<()>>>,
}

/// The right to run one program on one GPU.
pub(crate) struct Lease<'a> {
    /// The GPU's place in the pool.
    pub(crate) place: usize,
    card: &'a Card,
    stalled_before: Duration,
    alive: Option<watch::Sender<()>>,
    _slot: SemaphorePermit<'a>,
    shared: Option<RwLockReadGuard<'a, ()>>,
    alone: Option<RwLockWriteGuard<'a, ()>>,
}

impl Card {
    pub(super) fn new(entry: &str, selection: Environment, is_exclusive: bool) -> Card {
        Card {
            entry: entry.into(),
            is_exclusive,
            selection,
            slots: [SLOTS + SLOTS_FOR_CANARIES, 1].map(Semaphore::new),
            access: RwLock::new(()),
            stalled: Mutex::default(),
            successes: Mutex::default(),
            suspended_until: Mutex::default(),
            leases: Mutex::default(),
        }
    }

    /// Whichever GPU a program takes by itself.
    pub(super) fn unnamed(is_exclusive: bool) -> Card {
        Card::new("", Environment::new(), is_exclusive)
    }

    fn is_suspended(&self) -> bool {
        *self.suspended_until.lock().unwrap() > Some(Instant::now())
    }

    fn suspend_for(&self, time: Duration) {
        let mut until = self.suspended_until.lock().unwrap();
        *until = (*until).max(Some(Instant::now() + time));
    }
}

impl Pool {
    pub(super) fn new(cards: impl IntoIterator<Item = Card>) -> Pool {
        Pool { cards: cards.into_iter().collect(), rotation: AtomicUsize::new(0), losses: Mutex::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.cards.len()
    }

    /// The places of the GPUs that are not suspended, without `avoided` unless it is the only one. Never empty.
    pub(super) fn working(&self, avoided: Option<usize>) -> Vec<usize> {
        let mut places = Vec::from_iter(0..self.len());
        places.rotate_left(self.rotation.fetch_add(1, Ordering::Relaxed) % self.len());
        let drawback = |&place: &usize| (self.cards[place].is_suspended(), Some(place) == avoided);
        let drawbacks: Vec<_> = places.iter().map(drawback).collect();
        let least = drawbacks.iter().min();
        places
            .into_iter()
            .zip(&drawbacks)
            .filter(|(_, drawback)| Some(*drawback) == least)
            .map(|(place, _)| place)
            .collect()
    }

    pub(super) fn suspend(&self, place: usize) {
        self.cards[place].suspend_for(SUSPENSION);
    }

    pub(super) fn leave_out(&self, place: usize) {
        // Several variants may test it at once.
        if !self.cards[place].is_suspended() {
            let mut losses = self.losses.lock().unwrap();
            let doublings = losses.iter().filter(|&&lost| lost == place).count().min(MOST_DOUBLINGS);
            self.cards[place].suspend_for(SUSPENSION * (1 << doublings));
            losses.push(place);
        }
    }

    pub(super) fn losses(&self) -> Vec<&str> {
        self.losses.lock().unwrap().iter().map(|&place| self.cards[place].entry.as_str()).collect()
    }

    /// On the freest of `places`, or else on the first to have a slot.
    pub(super) async fn lease(&self, queue: Queue, mut places: Vec<usize>) -> Lease<'_> {
        let free = |place: usize| self.cards[place].slots.each_ref().map(Semaphore::available_permits);
        places.sort_by_cached_key(|&place| {
            let [usual, slow] = free(place);
            Reverse((slow, usual))
        });
        let slots = places.iter().map(|&place| Box::pin(self.cards[place].slots[queue as usize].acquire()));
        let (slot, chosen, others) = select_all(slots).await;
        drop(others);
        let (place, slot) = (places[chosen], slot.expect("the semaphore is never closed"));
        let card = &self.cards[place];
        let (shared, alone) = match card.is_exclusive {
            true => (None, Some(card.access.write().await)),
            false => (Some(card.access.read().await), None),
        };
        let stalled_before = *card.stalled.lock().unwrap();
        let (alive, mut leases) = (watch::Sender::new(()), card.leases.lock().unwrap());
        leases.retain(|lease| lease.has_changed().is_ok());
        leases.push(alive.subscribe());
        Lease { place, card, stalled_before, alive: Some(alive), _slot: slot, shared, alone }
    }
}

impl Lease<'_> {
    pub(crate) fn selection(&self) -> &Environment {
        &self.card.selection
    }

    pub(crate) fn note_success(&self) {
        let mut successes = self.card.successes.lock().unwrap();
        successes.push_back(Instant::now());
        if successes.len() > SUCCESSES_REMEMBERED {
            successes.pop_front();
        }
    }

    /// The longest that no program has ended well, within the `last` time.
    pub(crate) fn longest_time_without_success(&self, last: Duration) -> Duration {
        let successes = self.card.successes.lock().unwrap();
        let ages = successes.iter().map(Instant::elapsed).filter(|&age| age < last);
        let ages = Vec::from_iter([last].into_iter().chain(ages).chain([Duration::ZERO]));
        ages.windows(2).map(|pair| pair[0].saturating_sub(pair[1])).max().unwrap_or(last)
    }

    pub(crate) fn note_stall(&mut self, time: Duration) {
        *self.card.stalled.lock().unwrap() += time;
        self.stalled_before += time;
    }

    /// Waits for the programs that run beside it now, and returns how long others have hung during this lease.
    pub(crate) async fn stalled(&mut self) -> Duration {
        self.alive = None;
        let others = self.card.leases.lock().unwrap().clone();
        for mut other in others {
            other.changed().await.ok();
        }
        *self.card.stalled.lock().unwrap() - self.stalled_before
    }

    /// Waits until the GPU's other programs have ended, and keeps new ones out.
    pub(crate) async fn make_exclusive(&mut self) {
        if self.alone.is_none() {
            self.shared = None;
            self.alone = Some(self.card.access.write().await);
        }
    }
}
