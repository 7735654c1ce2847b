//! Toolchains, devices and processes: source in, classified result out.
//!
//! [`survey`] finds or reads the toolchains and tests each as a [`Variant`]. A variant builds source
//! text into an [`Executable`], which runs alone or as a batch of cases. An [`Executor`] shares the
//! machine among such work. Dropping any of these futures kills the processes that it started.

mod batch;
mod building;
mod canary;
mod compiler;
mod config;
mod cost;
mod device;
mod discovery;
mod environment;
mod executable;
mod executor;
mod gpu;
mod leftovers;
mod libraries;
mod messages;
mod offload_flags;
mod owner;
mod preset;
mod privacy;
mod process;
mod resources;
mod scratch;
mod setup;
mod sibling;
mod strays;
mod survey;
mod target;
mod toolchain;
mod variant;
mod versions;

pub use batch::BatchRun;
pub use building::{Build, BuildFailure};
pub use canary::{Canary, Check, Health};
pub use config::ConfigError;
pub use cost::Cost;
pub use device::Device;
pub use discovery::Unusable;
pub use environment::{cleared_variables, steers_runtime};
pub use executable::{Executable, Output, Run};
pub use executor::{Executor, Weights};
pub use gpu::{Gpu, Vendor};
pub use libraries::{depends_on_program, lacks_library, missed_routine};
pub use messages::{missing_directive, with_plain_names};
pub use owner::Owner;
pub use privacy::{FOLDER_STAND_IN, public_text};
pub use resources::{Limits, exhausts_memory, lacks_room};
pub use scratch::SCRATCH_PREFIX;
pub use setup::Setup;
pub use survey::{Skipped, Survey, SurveyError, check_config, survey};
pub use toolchain::OptLevel;
pub use variant::{Script, Setting, Variant, exported_variables, public_commands, variant_name};
