//! The commands, as `--help` and the man pages describe them.

use clap::{Parser, Subcommand};

use crate::commands::{
    atoms, check, compare, export, generate, init, manual, mark, near, recheck, reduce, report, run, status,
    submit, toolchains, triage,
};

const EXAMPLES: &str = "\
Examples:
  offuzz toolchains        See which compilers work here
  offuzz run --time 10m    Fuzz them; run it again to go on
  offuzz status campaign   See the figures and findings so far
  offuzz report campaign   Write pages to browse
  offuzz near src/         See which known defects touch your code
  offuzz compare OLD NEW   See what a new compiler breaks and fixes

Exit status: 0 if the job was done, with or without findings; 1 from check and recheck if a program fails, and from compare for a regression; 2 if \
the job could not be done.

NO_COLOR turns colours off. Builds go to TMPDIR.";

/// A differential fuzzer for OpenMP and OpenACC offload compilers, in C, C++ and Fortran
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run a campaign, or go on with the one in --out
    ///
    /// Generates cases, builds and runs each on every toolchain that takes it, and drafts a finding for
    /// each distinct defect. It runs until --cases, --time or Ctrl-C stops it. A campaign keeps the seed,
    /// languages, models, versions and atoms that it began with.
    #[command(after_help = examples(&[
        "run --out weekend --time 60h",
        "run --out reductions --cases 500 --lang fortran --atoms 'omp.clause.reduction*'",
        "run --out acc --time 1h --toolchain gcc-16-nvptx --model openacc",
        "run --out tuesday --seed 1000000 --known monday",
    ]))]
    Run(run::Args),
    /// Start a campaign as a Slurm or Flux job, or go on with the one in --out
    ///
    /// The job runs one worker on each node, in this working folder, and passes on the flags of `offuzz run`.
    /// All nodes must see --out. A second job for one campaign waits for the first to end.
    #[command(after_help = examples(&[
        "submit --out week --nodes 4 --time 24h --partition gpu --account my-project",
        "submit --out week --nodes 4 --time 24h --scheduler flux --dry-run",
        "submit --out quick --time 30m --gpus-per-node 1 --cores-per-node 16 -- --qos=debug",
    ]))]
    Submit(submit::Args),
    /// Reduce, confirm and draft the failures that a campaign has stored
    ///
    /// Without --config or --toolchain it uses the toolchains of the campaign's last run.
    #[command(after_help = examples(&["triage campaign --time 1h"]))]
    Triage(triage::Args),
    /// Show a campaign's figures, also while it runs
    #[command(after_help = examples(&["status campaign", "status campaign --json"]))]
    Status(status::Args),
    /// Write static pages of a campaign's findings, progress and atoms
    ///
    /// They need no server and no network, so their folder can be copied anywhere.
    #[command(after_help = examples(&["report campaign", "report campaign --out ~/weekend-report"]))]
    Report(report::Args),
    /// Mark a finding accepted, duplicate or not a bug
    ///
    /// The mark is kept in the finding's folder, and may be set while the campaign runs.
    #[command(after_help = examples(&[
        "mark campaign/findings/NAME accepted --link https://gcc.gnu.org/PR123456",
        "mark campaign/findings/NAME not-a-bug --note 'the order is unspecified'",
    ]))]
    Mark(mark::Args),
    /// Print a finding as one source file, or as text for a tracker
    #[command(after_help = examples(&["export campaign/findings/NAME > bug.c", "export campaign/findings/NAME --as gcc"]))]
    Export(export::Args),
    /// Build and run self-checking programs on every toolchain, and print the matrix
    ///
    /// A program with an `expected: RESULT ...` comment must print that line. Any other must exit
    /// with status 0, and print no check=fail, and no ran_on_host=1 on a device. If it checks nothing, the
    /// toolchains' outputs are compared.
    #[command(after_help = examples(&["check tests/ -I include --junit results.xml", "check bug.c --opt O0,O3 --toolchain llvm-22-cpu"]))]
    Check(check::Args),
    /// Run findings on today's toolchains: still failing, fixed, or changed
    ///
    /// Each goes to the toolchains of its compiler's family that have a device like the one that showed it.
    #[command(after_help = examples(&["recheck campaign", "recheck reviewed --config nightly.toml --junit results.xml"]))]
    Recheck(recheck::Args),
    /// List the known findings whose triggers your sources hold, without building
    ///
    /// Each comes with your files and lines, the compilers that it was seen with, its public report, and the
    /// work-arounds that cured it.
    #[command(after_help = examples(&["near ~/solver/src", "near build/compile_commands.json --family llvm --sarif near.sarif"]))]
    Near(near::Args),
    /// Compare two toolchains on known findings: regressions, fixed, failing on both, untried
    ///
    /// With --time it first looks for new differences in a campaign.
    #[command(after_help = examples(&["compare gcc-12-nvptx gcc-16-nvptx", "compare llvm-21-cpu llvm-22-cpu --time 30m --seeds ~/solver/src"]))]
    Compare(compare::Args),
    /// Shrink a failing program of your own, with C-Vise
    ///
    /// Each smaller program must fail in the same way, be right on another toolchain, and be clean under
    /// sanitizers. Ctrl-C or --time stops it with the smallest so far.
    #[command(after_help = examples(&["reduce bug.c --toolchain llvm-22-cpu --out small.c", "export small.c --as llvm"]))]
    Reduce(reduce::Args),
    #[command(hide = true)]
    ReduceTest(reduce::TestArgs),
    /// Write standalone programs without building them
    #[command(after_help = examples(&["generate --out programs --cases 50 --lang c", "generate --out acc --model openacc --openacc 2.7"]))]
    Generate(generate::Args),
    /// List the compilers found or configured, and what a test build and run of each shows
    #[command(after_help = examples(&["toolchains", "toolchains --config cluster.toml --json"]))]
    Toolchains(toolchains::Args),
    /// Write a commented offuzz.toml for the compilers on this machine
    #[command(after_help = examples(&["init", "init gpu.toml --toolchain llvm-22-sm90"]))]
    Init(init::Args),
    /// List atoms, the features that --atoms and --exclude name
    #[command(after_help = examples(&["atoms | grep reduction"]))]
    Atoms(atoms::Args),
    /// Print a completion script for a shell
    #[command(after_help = examples(&["completions bash > ~/.local/share/bash-completion/completions/offuzz"]))]
    Completions(manual::CompletionsArgs),
    /// Print the man page
    #[command(after_help = examples(&["man | man -l -", "man --out ~/.local/share/man/man1"]))]
    Man(manual::ManArgs),
}

fn examples(commands: &[&str]) -> String {
    commands.iter().fold("Examples:".into(), |text, command| format!("{text}\n  offuzz {command}"))
}
