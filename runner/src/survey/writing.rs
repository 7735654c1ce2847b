//! Writes a survey as an `offuzz.toml` that gives the same variants.

use offuzz_grammar::Model;
use offuzz_oracle::Placement;
use toml::Value;

use super::Survey;
use crate::device::Device;
use crate::toolchain::openacc_flags;
use crate::variant::Variant;

const OPENING: &str = include_str!("opening.toml");
const EXAMPLES: &str = include_str!("examples.toml");

impl Survey {
    pub fn config_text(&self) -> String {
        let mut parts = vec![OPENING.to_owned()];
        parts.extend(self.variants.chunk_by(|a, b| a.toolchain == b.toolchain).map(entry));
        let unusable = self.unusable.iter().map(|entry| format!("{}: {}", entry.name(), entry.reason));
        let skipped = self.skipped.iter().map(|entry| format!("{}: {}", entry.toolchain, entry.reason));
        let left_out: String =
            unusable.chain(skipped).map(|text| comment(&format!("Left out {text}"))).collect();
        parts.extend((!left_out.is_empty()).then_some(left_out));
        parts.push(EXAMPLES.into());
        parts.join("\n")
    }
}

/// The variants are one toolchain's.
fn entry(all: &[Variant]) -> String {
    let first = &all[0];
    // The commands of the first model serve both.
    let variants = &all[..all.partition_point(|variant| variant.model() == first.model())];
    let mut text: String = variants
        .iter()
        .map(|variant| comment(&format!("{}: {}", variant.compiler, placement(variant))))
        .collect();
    if first.device == Some(Device::Host)
        && Device::named_by(&first.command).and_then(Device::vendor).is_some()
    {
        text += "# Its GPU is not here. For a machine that has it, remove `device` and `memory`.\n";
    }
    text += "[[toolchain]]\n";
    let mut set = |key: &str, value: Value| text += &format!("{key} = {value}\n");
    set("name", first.toolchain.as_str().into());
    for variant in variants {
        set(variant.language.key(), variant.command.clone().into());
    }
    if let Some(variant) = all[variants.len()..].iter().find(|variant| variant.model() == Model::OpenAcc) {
        set("openacc", openacc_flags(variant.family, variant.language).to_vec().into());
    }
    if let Some(device) = first.device {
        set("device", device.to_string().into());
    }
    for (name, value) in &first.environment {
        set(&format!("env.{name}"), value.as_str().into());
    }
    let was_measured =
        |variant: &Variant| !matches!(variant.placement, Placement::BuildOnly | Placement::FallsBack);
    if all.iter().all(|variant| was_measured(variant) && variant.memory == first.memory) {
        set("memory", first.memory.to_string().into());
    }
    // The key is for both languages. Without flags, each compiler's `_OPENMP` tells its versions.
    let shared =
        first.versions.iter().filter(|(version, _)| variants.iter().all(|variant| variant.takes(**version)));
    let flags: Vec<_> = shared.filter_map(|(version, flag)| Some((version, flag.as_deref()?))).collect();
    for (version, flag) in flags {
        set(&format!("versions.\"{version}\""), flag.into());
    }
    text
}

fn placement(variant: &Variant) -> &'static str {
    match variant.placement {
        Placement::Device | Placement::DeviceClaimingHost => "runs on the device",
        Placement::Host => "runs on the host",
        Placement::FallsBack => "falls back to the host, though its device is here",
        Placement::BuildOnly => "only builds, as its device is not here",
    }
}

/// TOML allows no control character in a comment.
fn comment(text: &str) -> String {
    text.lines().map(|line| format!("# {}\n", line.replace(char::is_control, " "))).collect()
}
