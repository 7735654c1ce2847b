//! Seed, request and profile in, case out. Nothing here does I/O.
//!
//! A `Builder` grows a case from tables of productions: `host` has those for host code, `region` those for code inside
//! `target`, and `values` those for expressions. A `Rewriter` then applies `rewrites` to the finished tree.
//! Those in `data` move its arrays into structures and behind pointers, and write the deep copies.
//! Those in `cxx` turn procedures into closures, methods and templates, and structures into classes.
//! `openacc` translates such a tree, and adds what only OpenACC has.
//! `seeded` directs all that towards the patterns that seeds ask for, and `mutation` changes the case of a finding.
//! `steering` picks the patterns to avoid, and `redrawing` draws again each construct that holds one.
//! The generator only tries for legality. The interpreter decides it.

mod atom_table;
mod builder;
mod choosing;
mod config;
mod constraints;
mod copies;
mod cxx;
mod data;
mod descriptions;
mod dice;
mod edits;
mod estimate;
mod features;
mod generated;
mod growing;
mod host;
mod mutation;
mod omissions;
mod openacc;
mod patterns;
mod procedures;
mod redrawing;
mod region;
mod repair;
mod request;
mod rewriter;
mod rewrites;
mod scope;
mod seeded;
mod steering;
mod steps;
mod style;
mod values;
mod window;

pub use atom_table::{AtomEntry, atom_table};
pub use generated::Generated;
pub use patterns::{RequestError, matching_ids};
pub use request::{Barren, Request};
pub use seeded::{Wanted, WantedPattern};
pub use steering::{Avoided, Profile};

/// A seed gives the same case only under the same version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
