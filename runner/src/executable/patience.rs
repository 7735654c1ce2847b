//! How often one variant's programs get their whole time limit.
//!
//! Proving a hang takes that long, and may take a GPU or the cores from all other work. A compiler that hangs often would
//! set the campaign's pace, for hangs that are mostly alike.

use std::sync::Mutex;
use std::time::{Duration, Instant};

/// After a proof has begun, the next one waits for so many time limits,
const REST: u32 = 60;
/// or until so many programs in a row have gone without, since then there is little else to do.
const MOST_REFUSED: u32 = 10;

#[derive(Debug, Default)]
pub(crate) struct Patience(Mutex<Option<Rest>>);

#[derive(Debug)]
struct Rest {
    since: Instant,
    refused: u32,
}

impl Patience {
    /// Whether suspects now go without their whole time limit, which is this.
    pub(super) fn is_resting(&self, limit: Duration) -> bool {
        let rest = self.0.lock().unwrap();
        rest.as_ref().is_some_and(|rest| rest.since.elapsed() / REST < limit && rest.refused < MOST_REFUSED)
    }

    /// A program seems to hang. Unless there is a rest, one begins. Returns whether there was one.
    pub(super) fn note_suspect(&self, limit: Duration) -> bool {
        let is_resting = self.is_resting(limit);
        match &mut *self.0.lock().unwrap() {
            Some(rest) if is_resting => rest.refused += 1,
            rest => *rest = Some(Rest { since: Instant::now(), refused: 0 }),
        }
        is_resting
    }

    /// A program has ended in time.
    pub(super) fn note_progress(&self) {
        self.0.lock().unwrap().iter_mut().for_each(|rest| rest.refused = 0);
    }

    /// The suspect was only slow.
    pub(super) fn restore(&self) {
        *self.0.lock().unwrap() = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rest_lasts_until_only_suspects_come_or_time_has_passed() {
        let (patience, limit) = (Patience::default(), Duration::from_secs(10));
        let proved = (0..=2 * MOST_REFUSED).filter(|_| !patience.note_suspect(limit));
        assert_eq!(Vec::from_iter(proved), [0, MOST_REFUSED + 1]);
        patience.note_progress();
        (1..MOST_REFUSED).for_each(|_| _ = patience.note_suspect(limit));
        assert!(patience.is_resting(limit) && !patience.is_resting(Duration::ZERO));
        patience.restore();
        assert!(!patience.is_resting(limit));
    }
}
