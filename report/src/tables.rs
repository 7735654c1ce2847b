//! The tables that `status` and the live display share.

use offuzz_campaign::text::{joined, shortened, table_within};
use offuzz_campaign::{VariantOverview, WaitingSignature};

/// A longer message is cut.
const MESSAGE_LENGTH: usize = 110;

/// Each variant comes with its runs a minute.
pub fn progress_table<'a>(
    variants: impl Iterator<Item = (&'a VariantOverview, f64)>,
    width: usize,
) -> String {
    let row = |(variant, rate): (&VariantOverview, f64)| {
        [
            variant.identity.toolchain.clone(),
            variant.identity.language.to_string(),
            variant.identity.model.to_string(),
            format!("{rate:.0}"),
            variant.figures.failed().to_string(),
            variant.counts.each()[0].to_string(),
            variant.defects_over_time(),
            variant.last_defect_text(),
            variant.avoided_text(),
            variant.activity_text().into(),
        ]
    };
    let heads = [
        "TOOLCHAIN",
        "LANGUAGE",
        "MODEL",
        "RUNS/MIN",
        "FAILED",
        "DEFECTS",
        "OVER TIME",
        "LAST NEW",
        "AVOIDS",
        "DOING",
    ];
    table_within(width, heads, variants.map(row))
}

/// Of the first `most`. `None` if nothing waits.
pub fn waiting_table(waiting: &[WaitingSignature], most: usize, width: usize) -> Option<String> {
    let row = |waiting: &WaitingSignature| {
        let message = shortened(&waiting.message, MESSAGE_LENGTH);
        [joined(&waiting.toolchains, ", "), waiting.failures.to_string(), message]
    };
    let rows = waiting.iter().take(most).map(row);
    (!waiting.is_empty()).then(|| table_within(width, ["WAITING ON", "RUNS", "MESSAGE"], rows))
}
