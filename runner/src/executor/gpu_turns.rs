//! A job's place in the queue for starts on a GPU.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::slots::{Slot, Slots, Ticket};

/// So many starts of a job go before the older jobs of its share. Most jobs need no more, and a reduction needs some
/// sixty, which would keep them waiting for minutes.
const EARLY_TURNS: u32 = 6;

#[derive(Clone, Debug)]
pub(crate) struct GpuTurns {
    gpus: Arc<Slots>,
    ticket: Ticket,
    taken: Arc<AtomicU32>,
}

impl GpuTurns {
    pub(super) fn new(gpus: Arc<Slots>, ticket: Ticket) -> GpuTurns {
        GpuTurns { gpus, ticket, taken: Arc::default() }
    }

    /// For one start.
    pub(crate) async fn take(&self) -> Slot {
        let is_early = self.taken.fetch_add(1, Ordering::Relaxed) < EARLY_TURNS;
        self.gpus.acquire(Ticket { is_urgent: is_early, ..self.ticket }, None).await
    }
}

#[tokio::test]
async fn a_job_that_has_had_few_turns_goes_before_older_ones() {
    let (gpus, order) = (Arc::new(Slots::new(1)), std::cell::RefCell::new(Vec::new()));
    let share = gpus.add_share();
    let [oldest, older, young] = [(); 3].map(|()| GpuTurns::new(gpus.clone(), gpus.ticket(share)));
    for _ in 0..EARLY_TURNS {
        drop(oldest.take().await);
        drop(older.take().await);
    }
    let turn = young.take().await;
    let wait = async |job: &GpuTurns, name| {
        let _turn = job.take().await;
        order.borrow_mut().push(name);
    };
    tokio::join!(biased; wait(&older, "older"), wait(&oldest, "oldest"), wait(&young, "young"), async { drop(turn) });
    assert_eq!(order.take(), ["young", "oldest", "older"]);
}
