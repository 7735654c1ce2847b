//! The binary, end to end, on real compilers.

mod attribution;
mod bad_input;
mod browser;
mod campaigns;
mod check;
mod compare;
mod confirmation;
mod coverage;
mod cxx;
mod damage;
mod drafts;
mod faults;
mod folders;
mod formats;
mod kills;
mod leaks;
mod limits;
mod listings;
mod manual;
mod near;
mod openacc;
mod outages;
mod recheck;
mod reduce;
mod report;
mod report_lists;
mod review;
mod rig;
mod setup;
mod shipped;
#[expect(dead_code, reason = "the tests of clusters use the rest")]
#[path = "../clusters/site.rs"]
mod site;
#[expect(dead_code, reason = "the tests of clusters use the rest")]
#[path = "../clusters/slurm.rs"]
mod slurm;
mod terminal;
mod trees;
mod triage;
mod unruly;
mod workers;
