//! A campaign: its loops, its folder, and the schedulers that place its workers.
//!
//! ```text
//! each variant:     loop { wait until healthy; generate a batch for its profile; execute; log; queue the failures }
//! each triage job:  take the most promising failure; triage it; publish the finding
//! findings ─▶ each variant's profile
//! ```
//!
//! The loops run on one thread and share one executor. Generating and triage's own computing have other threads.

mod context;
mod counts;
mod fuzzing;
mod health;
mod index;
mod journal;
mod known;
mod machine;
mod overview;
mod plan;
mod queue;
mod run;
pub mod scheduler;
mod selection;
mod shipped;
mod steering;
pub mod store;
pub mod terminal;
pub mod text;
mod toolchain_choice;
mod triage;
mod worker;

pub use counts::{Counts, outcomes_text};
pub use journal::{Display, Snapshot};
pub use known::StoredFinding;
pub use overview::VariantOverview;
pub use plan::{FuzzingPlan, Plan, TriagePlan};
pub use run::run;
pub use selection::{Selection, is_atom_of, languages_to_test};
pub use store::WaitingSignature;
pub use toolchain_choice::{DEFAULT_CONFIG, ToolchainChoice};
pub use worker::Worker;
