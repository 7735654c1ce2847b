//! Runs a program on a GPU that others use too, so that they cannot be what makes it fail.
//!
//! A hung kernel slows or starves every other on its GPU. So a program first gets only a part of its time,
//! which keeps hangs short. One that needs more is started again in a slow queue, with its whole time. If it uses
//! that up while others hung too and the GPU stood still, it is started once more, alone.
//! A program is shown to hang at a place only once, since triage repeats it many times.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use futures_util::future::{OptionFuture, join_all};
use offuzz_oracle::Cause;

use super::{Executable, Output};
use crate::executor::GpuTurns;
use crate::gpu::{Gpu, Lease, Queue};
use crate::process::{End, Finished};
use crate::variant::SHORT_LIMIT_DIVISOR;

/// The short limit on a program's start-up is the full one divided by this.
const SHORT_START_DIVISOR: u32 = 2;
/// A GPU has starved nobody if programs ended well in each such part of the wait. No hang is as short.
const WAIT_PARTS: u32 = 2 * SHORT_LIMIT_DIVISOR;

/// Where a program has used up its whole time: its arguments, and the lines that it had printed.
pub(super) type Hangs = Mutex<HashSet<(Vec<usize>, usize)>>;

#[derive(Clone, Copy)]
enum TimeLimit {
    Short,
    Full,
}

/// Several starts of one program, whose output reaches the caller as that of one.
pub(super) struct Starts<'a, OnLine> {
    executable: &'a Executable,
    arguments: &'a [usize],
    on_line: OnLine,
    /// The lines passed on so far. A later start prints them again.
    lines_passed_on: usize,
    /// What the last line of progress was answered with.
    allowed: Option<Duration>,
    /// Whether the last start ended before the point that an earlier one reached.
    fell_short: bool,
    cpu: Duration,
}

impl Executable {
    /// Runs a test program, which passes if its last line is one of `passing`. A GPU on which it fails is left
    /// out, if it passes on another. The output is that of a run that passed, if there is one.
    pub(crate) async fn run_on_each_gpu(&self, passing: &[&str]) -> Output {
        let Some(gpus) = self.variant.gpu.as_ref().map(Gpu::each) else { return self.run().await.output };
        let run = async |gpu: &Gpu| {
            let finished = Starts::new(self, &[], |_| None).run_on(gpu).await;
            Output {
                lines: finished.stdout.lines().map(String::from).collect(),
                failure: self.failure(&finished),
            }
        };
        let mut outputs = join_all(gpus.iter().map(run)).await;
        let passes = |output: &Output| {
            output.failure.is_none()
                && output.lines.last().is_some_and(|line| passing.contains(&line.as_str()))
        };
        let passed = outputs.iter().position(passes);
        for (gpu, _) in gpus.iter().zip(&outputs).filter(|(_, output)| passed.is_some() && !passes(output)) {
            gpu.leave_out();
        }
        outputs.swap_remove(passed.unwrap_or_default())
    }
}

impl<'a, OnLine: FnMut(&str) -> Option<Duration>> Starts<'a, OnLine> {
    pub(super) fn new(executable: &'a Executable, arguments: &'a [usize], on_line: OnLine) -> Self {
        Starts {
            executable,
            arguments,
            on_line,
            lines_passed_on: 0,
            allowed: None,
            fell_short: false,
            cpu: Duration::ZERO,
        }
    }

    pub(super) async fn run_on(mut self, gpu: &Gpu) -> Finished {
        let (mut finished, mut place) = self.run_with_short_limit(gpu, None).await;
        if self.blames_machine(&finished) && gpu.has_other_than(place) {
            let suspect = place;
            (finished, place) = self.run_with_short_limit(gpu, Some(suspect)).await;
            if !self.blames_machine(&finished) {
                gpu.suspend(suspect);
            }
        }
        let hangs = &self.executable.hangs;
        let is_left_to_caller = self.executable.variant.has_short_time_limit && self.allowed.is_some();
        if !timed_out(&finished)
            || is_left_to_caller
            || hangs.lock().unwrap().contains(&(self.arguments.into(), self.lines_passed_on))
        {
            return finished;
        }
        finished = self.run_with_full_limit(gpu, place).await;
        if timed_out(&finished) {
            hangs.lock().unwrap().insert((self.arguments.into(), self.lines_passed_on));
        }
        finished
    }

    async fn run_with_full_limit(&mut self, gpu: &Gpu, avoided: usize) -> Finished {
        let mut lease = gpu.lease(Queue::Slow, Some(avoided)).await;
        let finished = self.start(&mut lease, TimeLimit::Full).await;
        let wait = self.last_wait(TimeLimit::Full);
        let may_have_starved = timed_out(&finished)
            && lease.longest_time_without_success(wait) > wait / WAIT_PARTS
            && lease.stalled().await > wait / 2;
        if !may_have_starved && !self.fell_short {
            return finished;
        }
        // This is the last resort, since every other program must wait.
        lease.make_exclusive().await;
        self.start(&mut lease, TimeLimit::Full).await
    }

    /// Also returns the place of the GPU.
    async fn run_with_short_limit(&mut self, gpu: &Gpu, avoided: Option<usize>) -> (Finished, usize) {
        let _turn = OptionFuture::from(self.executable.gpu_turns.as_ref().map(GpuTurns::take)).await;
        let mut lease = gpu.lease(Queue::Usual, avoided).await;
        (self.start(&mut lease, TimeLimit::Short).await, lease.place)
    }

    async fn start(&mut self, lease: &mut Lease<'_>, limit: TimeLimit) -> Finished {
        let (executable, arguments, time) = (self.executable, self.arguments, self.first_time(limit));
        let mut printed = 0;
        let on_line = |line: &str| {
            printed += 1;
            let allowed = if printed > self.lines_passed_on { (self.on_line)(line) } else { self.allowed };
            self.allowed = allowed.or(self.allowed);
            allowed.map(|time| limit.of(time, SHORT_LIMIT_DIVISOR))
        };
        let finished = executable.start(arguments, lease.selection(), time, on_line).await;
        self.fell_short = self.allowed.is_some() && printed < self.lines_passed_on;
        self.lines_passed_on = self.lines_passed_on.max(printed);
        self.cpu += finished.cpu;
        match finished.end {
            End::TimedOut => lease.note_stall(self.last_wait(limit)),
            End::Exited(status) if status.success() => lease.note_success(),
            _ => {}
        }
        Finished { cpu: self.cpu, ..finished }
    }

    /// How long a start that timed out had gone without progress.
    fn last_wait(&self, limit: TimeLimit) -> Duration {
        self.allowed.map_or(self.first_time(limit), |time| limit.of(time, SHORT_LIMIT_DIVISOR))
    }

    /// The time allowed until the first line of progress.
    fn first_time(&self, limit: TimeLimit) -> Duration {
        limit.of(self.executable.start_time, SHORT_START_DIVISOR)
            + limit.of(self.executable.case_time(), SHORT_LIMIT_DIVISOR)
    }

    fn blames_machine(&self, finished: &Finished) -> bool {
        self.executable.failure(finished).is_some_and(|failure| failure.cause == Cause::Environment)
    }
}

impl TimeLimit {
    fn of(self, time: Duration, divisor: u32) -> Duration {
        match self {
            TimeLimit::Short => time / divisor,
            TimeLimit::Full => time,
        }
    }
}

fn timed_out(finished: &Finished) -> bool {
    matches!(finished.end, End::TimedOut)
}
