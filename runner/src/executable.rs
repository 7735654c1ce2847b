//! A built program, and how it is started.

mod sharing;

use std::time::Duration;

use offuzz_oracle::{Cause, Diagnostics, Failure, Family, Placement, Stage};

use crate::device::Device;
use crate::executor::GpuTurns;
use crate::gpu::Vendor;
use crate::process::{Environment, Finished, Invocation};
use crate::scratch::{PROGRAM, Scratch};
use crate::variant::Variant;
use crate::{cost, leftovers, messages, resources};
use sharing::{Hangs, Starts};

const PROCESSOR_START: Duration = Duration::from_secs(1);
/// Sixteen programs that start at once on one GPU take four seconds.
const GPU_START: Duration = Duration::from_secs(15);
/// Drivers compile GCC's PTX and Intel's SPIR-V at the first start. This is about five times NVIDIA's usual pace.
const JIT_PER_SOURCE_LINE: Duration = Duration::from_millis(40);

/// Owns its scratch folder, which goes when it is dropped.
#[derive(Debug)]
pub struct Executable {
    /// What the compiler printed, if anything.
    pub diagnostics: Option<Diagnostics>,
    variant: Variant,
    folder: Scratch,
    /// Time allowed on top of a case's own until the device has first answered.
    start_time: Duration,
    hangs: Hangs,
    /// Those of the job that built it. A canary has none, and goes straight to its GPU.
    pub(crate) gpu_turns: Option<GpuTurns>,
}

/// What one program, or one case of a batch, did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// Its standard output, as far as it got.
    pub lines: Vec<String>,
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub output: Output,
    pub cpu: Duration,
}

impl Executable {
    pub(crate) fn new(
        variant: Variant,
        folder: Scratch,
        source: &str,
        diagnostics: Option<Diagnostics>,
    ) -> Self {
        let start_time = match &variant.gpu {
            Some(gpu)
                if matches!(
                    (gpu.vendor, variant.family),
                    (Vendor::Nvidia, Family::Gcc) | (Vendor::Intel, _)
                ) =>
            {
                GPU_START + JIT_PER_SOURCE_LINE.mul_f64(source.lines().count() as f64)
            }
            Some(_) => GPU_START,
            None => PROCESSOR_START,
        };
        Executable { diagnostics, variant, folder, start_time, hangs: Hangs::default(), gpu_turns: None }
    }

    /// Runs a standalone program.
    pub async fn run(&self) -> Run {
        if let Some(failure) = self.cannot_run() {
            return Run { output: Output { lines: Vec::new(), failure: Some(failure) }, cpu: Duration::ZERO };
        }
        let finished = self.launch(&[], |_| None).await;
        let lines = finished.stdout.lines().map(String::from).collect();
        Run { output: Output { lines, failure: self.failure(&finished) }, cpu: finished.cpu }
    }

    /// Some runtimes would fall back to the host in silence, and be blamed for it.
    pub(crate) fn cannot_run(&self) -> Option<Failure> {
        let absent = self.variant.placement == Placement::BuildOnly;
        absent.then(|| messages::noticed(Stage::Run, Cause::Environment, "the device is absent"))
    }

    pub(crate) fn needs_gpu(&self) -> bool {
        self.variant.gpu.is_some()
    }

    pub(crate) fn case_time(&self) -> Duration {
        self.variant.limits.run_time
    }

    /// `on_line` reports progress by returning the time allowed from now on. No clock runs while the program
    /// waits for a GPU.
    pub(crate) async fn launch(
        &self,
        arguments: &[usize],
        on_line: impl FnMut(&str) -> Option<Duration>,
    ) -> Finished {
        match &self.variant.gpu {
            Some(gpu) => Starts::new(self, arguments, on_line).run_on(gpu).await,
            // Other programs do not starve a program on the processor, so one start will do.
            None => {
                self.start(arguments, &Environment::new(), self.start_time + self.case_time(), on_line).await
            }
        }
    }

    async fn start(
        &self,
        arguments: &[usize],
        gpu: &Environment,
        time: Duration,
        on_line: impl FnMut(&str) -> Option<Duration>,
    ) -> Finished {
        let mut words = vec![format!("./{PROGRAM}")];
        words.extend(arguments.iter().map(usize::to_string));
        let (setup, mut environment) = (&self.variant.setup, self.variant.run_environment());
        environment.extend(gpu.clone());
        let invocation = Invocation {
            words: &setup.command(&words, &environment),
            environment: &setup.beneath(&environment),
            folder: self.folder.path(),
            time,
            memory: self.variant.limits.memory,
            yields: false,
        };
        let finished = invocation.follow(on_line).await;
        cost::add_program(finished.cpu);
        finished
    }

    pub(crate) fn failure(&self, finished: &Finished) -> Option<Failure> {
        let mut failure = messages::run_failure(finished, self.folder.path())?;
        resources::blame_small_limit(&mut failure);
        self.variant.conceal_in(&mut failure);
        Some(failure)
    }
}

impl Drop for Executable {
    /// No run is in flight now, so none is about to load its copy of the device image.
    fn drop(&mut self) {
        if matches!(self.variant.device, None | Some(Device::Cpu)) {
            leftovers::remove_device_images(&self.folder.path().join(PROGRAM)).ok();
        }
    }
}
