//! Shows in mid-campaign whether a variant still is as it was tested.

use std::time::{Duration, Instant};

use offuzz_oracle::{Memory, Placement};

use super::{build, last_line};
use crate::compiler::Banner;
use crate::executable::Executable;
use crate::gpu::Gpu;
use crate::scratch;
use crate::variant::Variant;

/// A build that waits for a licence is not worth the time limit of a large batch.
const BUILD_TIME: Duration = Duration::from_secs(120);
/// LLVM's runtime leaves a file for each run, until the program is dropped.
const KEPT_FOR: Duration = Duration::from_secs(3600);

/// How much a check tries. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    /// Asks the compiler for its version.
    Version,
    /// Runs the test program.
    Run,
    /// Builds it anew first.
    Build,
    /// Finds room in `TMPDIR` for larger builds too. Until it does, no other check passes.
    Room,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Health {
    Healthy,
    /// One line, and below it what the compiler or program printed.
    Failing(String),
    /// Another compiler answers to the command, with this version line, and works.
    Replaced(String),
}

/// A variant's test program, kept built.
#[derive(Debug)]
pub struct Canary {
    variant: Variant,
    built: Option<(Executable, Instant)>,
    awaits_room: bool,
    /// How often one of its GPUs had been left out at the last check.
    losses: usize,
}

impl Canary {
    pub fn new(variant: &Variant) -> Canary {
        let mut variant = variant.clone();
        variant.limits.build_time = variant.limits.build_time.min(BUILD_TIME);
        Canary {
            losses: variant.gpu.iter().flat_map(Gpu::losses).count(),
            variant,
            built: None,
            awaits_room: false,
        }
    }

    pub async fn check(&mut self, check: Check) -> Health {
        self.awaits_room |= check == Check::Room;
        if self.awaits_room {
            if let Err(reason) = scratch::check_room() {
                return Health::Failing(reason);
            }
            self.awaits_room = false;
        }
        let compiler = self.compiler().await;
        if compiler == self.variant.compiler {
            return match self.try_program(check).await {
                Ok(Some(printed)) if !self.is_as_tested(&printed) => {
                    Health::Failing(format!("its test program prints {printed:?}, unlike before"))
                }
                Ok(_) => self.new_loss().map_or(Health::Healthy, Health::Failing),
                Err(reason) => Health::Failing(reason),
            };
        }
        // An installation under way, or a complaint about a licence, is no new compiler.
        match self.try_program(Check::Build).await {
            Err(reason) => Health::Failing(reason),
            Ok(_) => match self.compiler().await {
                again if again == compiler => Health::Replaced(compiler),
                again if again == self.variant.compiler => {
                    Health::Failing(format!("it gave its version as {compiler:?} for a while"))
                }
                // It differs every time, and so tells nothing.
                _ => Health::Healthy,
            },
        }
    }

    /// What ran since the last check may have run on that GPU.
    fn new_loss(&mut self) -> Option<String> {
        let losses = Vec::from_iter(self.variant.gpu.iter().flat_map(Gpu::losses));
        losses.get(std::mem::replace(&mut self.losses, losses.len())).cloned()
    }

    async fn compiler(&self) -> String {
        let Variant { command, setup, environment, .. } = &self.variant;
        self.variant.public_version(&Banner::of(command, setup, environment).await)
    }

    /// The program's last line, if it was run.
    async fn try_program(&mut self, check: Check) -> Result<Option<String>, String> {
        if check == Check::Version {
            return Ok(None);
        }
        let kept = self.built.take().filter(|(_, when)| check < Check::Build && when.elapsed() < KEPT_FOR);
        let (executable, _) = self.built.insert(match kept {
            Some(kept) => kept,
            None => (build(&self.variant, self.variant.usual_version()).await?, Instant::now()),
        });
        last_line(&self.variant, executable).await
    }

    /// Unified memory may be that of the heap alone, which the program does not see.
    fn is_as_tested(&self, printed: &str) -> bool {
        let on_host = u8::from(self.variant.placement != Placement::Device);
        match printed.strip_prefix(&format!("RESULT ran_on_host={on_host} separate=")) {
            Some("1") => true,
            Some("0") => self.variant.memory == Memory::Unified,
            _ => false,
        }
    }
}
