//! `offuzz init`.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use offuzz_runner::survey;

use crate::options::cores;
use crate::signals::Signals;
use crate::terminal::print;
use offuzz_campaign::DEFAULT_CONFIG;
use offuzz_campaign::store::fill_or_remove;
use offuzz_campaign::terminal::note;
use offuzz_campaign::text::counted;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file to write; it must not exist
    #[arg(default_value = DEFAULT_CONFIG)]
    file: PathBuf,
    /// Only these, of the toolchains found on PATH
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    toolchain: Vec<String>,
}

pub(crate) async fn init(Args { file, toolchain }: Args) -> Result<()> {
    let name = file.display();
    ensure!(!file.exists(), "{name} exists; move it away, or name another file: `offuzz init FILE`");
    note("Testing the toolchains on PATH with a test program each");
    let survey =
        Signals::catch()?.guard(async { Ok(survey(None, &toolchain, &[], &[], cores()).await?) }).await?;
    super::toolchains::warn(&survey);
    let written = File::create_new(&file)
        .and_then(|created| fill_or_remove(created, &file, survey.config_text().as_bytes()));
    written.with_context(|| format!("cannot write to {name}"))?;
    print(&match survey.variants.chunk_by(|a, b| a.toolchain == b.toolchain).count() {
        0 => format!(
            "Wrote {name} with examples only, as no compiler on PATH is usable. Describe yours there."
        ),
        count => format!("Wrote {name} with {}.", counted(count as u64, "toolchain")),
    })
}
