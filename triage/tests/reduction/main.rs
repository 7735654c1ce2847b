//! The reducer, triggers, controls and findings' programs.

mod controls;
mod faults;
mod leftovers;
mod openacc;
mod procedures;
mod programs;
mod real;
mod reducer;
mod samples;
mod structures;
mod triggers;
