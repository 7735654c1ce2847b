//! The interpreter on small cases: what it refuses, and what it computes.

mod acc_program;
mod cxx;
mod device_data;
mod fills;
mod numbers;
mod objects;
mod openacc;
mod order;
mod pairs;
mod procedures;
mod program;
mod sharing;
mod storage;
mod structures;
mod syntax_forms;
mod tasks;
