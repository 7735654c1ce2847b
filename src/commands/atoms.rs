//! `offuzz atoms`.

use anyhow::{Result, ensure};
use offuzz_generator::atom_table;
use offuzz_grammar::Model;
use strum::VariantArray;

use crate::options::one_of;
use crate::terminal::{print, print_json};
use offuzz_campaign::text::{joined, table};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// List only the atoms whose id or description holds each of these; `*` stands for any text
    #[arg(value_name = "WORD")]
    filter: Vec<String>,
    /// List only the atoms that are generated in one of these directive models: openmp, openacc
    #[arg(long, value_name = "MODEL,...", value_delimiter = ',', value_parser = one_of(Model::VARIANTS))]
    model: Vec<Model>,
    /// Show what `offuzz run --seeds` reads there, with how often each atom is used
    #[arg(long, value_name = "PATH")]
    seeds: Vec<std::path::PathBuf>,
    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

pub(crate) fn list(args: Args) -> Result<()> {
    let mut atoms = atom_table();
    atoms.retain(|atom| args.filter.iter().all(|word| atom.mentions(word)));
    atoms.retain(|atom| {
        args.model.is_empty() || args.model.iter().any(|model| atom.models.contains_key(model))
    });
    if !args.seeds.is_empty() {
        let mut seeds = offuzz_seeding::Seeds::read(&args.seeds)?;
        seeds
            .warnings
            .iter()
            .for_each(|warning| offuzz_campaign::terminal::note(&format!("warning: {warning}")));
        seeds.used.retain(|id, _| atoms.iter().any(|atom| atom.id == *id));
        let value =
            serde_json::json!({"read": seeds.reading, "atoms": seeds.used, "warnings": seeds.warnings});
        return if args.json { print_json(&value) } else { print(&seeds.report) };
    }
    ensure!(!atoms.is_empty() || args.json, "no atom has all those words; give fewer, or none to list all");
    if args.json {
        return print_json(&atoms);
    }
    let rows = atoms.into_iter().map(|atom| {
        [
            atom.id,
            joined(atom.languages, ","),
            joined(atom.models.iter().map(|(model, since)| format!("{} {since}", model.title())), ", "),
            joined(atom.section, ""),
            if atom.generated { "yes" } else { "no" }.into(),
            atom.description
                + &atom.reason.map(|reason| format!(". Not generated: {reason}")).unwrap_or_default(),
        ]
    });
    print(&table(["ID", "LANGUAGES", "SINCE", "SECTION", "GENERATED", "DESCRIPTION"], rows))
}
