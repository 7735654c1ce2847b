//! OpenACC: its directives and clauses, what they are to the parallel core, and the translations from and to OpenMP.
//!
//! Its restrictions are in `legality/openacc`, and its spelling is in `print/openacc.rs`. Sections are those of 3.3.

mod clauses;
mod directives;
mod features;
mod from_openmp;
mod loops;
mod regions;
mod to_openmp;

pub use clauses::AccKind;
pub(crate) use clauses::CLAUSES;
pub use directives::AccLeaf;
pub(crate) use directives::DIRECTIVES;
pub(crate) use features::{declared_atoms, exists_at, since};
pub use from_openmp::from_openmp;
pub use loops::{LAUNCH_SIZES, LEVELS, Partition};
pub use to_openmp::to_openmp;
