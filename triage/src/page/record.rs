//! The list of facts that the drafts of the OffTarget catalog begin with.

use offuzz_oracle::Evidence;

use super::markdown::{code, plain};
use crate::Finding;
use crate::finding::ILLEGAL_PROGRAM;
use crate::scope::Scope;

impl Finding {
    pub(super) fn header(&self) -> String {
        let Finding { level, version, failure, program, machine, .. } = self;
        let Scope { toolchain, memory, language, compiler, arch, .. } = &self.scope;
        let driver = self.driver.as_ref().map(|driver| format!("; driver {}", code(driver)));
        let arch = arch.as_deref().map_or("none".into(), code);
        let model = self.model().title();
        let sections: Vec<_> = self.citations.iter().map(|cited| cited.section.as_str()).collect();
        let items = [
            ("compiler", code(compiler) + &driver.unwrap_or_default()),
            (
                "toolchain",
                format!(
                    "{toolchain}; arch: {arch}; machine: {}; memory mode: {memory}; opt: {level}",
                    plain(machine)
                ),
            ),
            (
                "program",
                format!(
                    "{} ({language}, {model} {version}, offuzz {} seed {}, sha256 {})",
                    program.file, program.generator, program.seed, program.sha256
                ),
            ),
            ("expected", if self.expected.is_empty() { "no error".into() } else { code(&self.expected) }),
            (
                "actual",
                format!("{} at the {} stage ({})", failure.outcome, failure.stage, code(&failure.key)),
            ),
            ("verdict", format!("{} by rule {}", self.verdict, self.rule)),
            ("reason", self.reason.clone()),
            (
                "citations",
                if sections.is_empty() { "none".into() } else { format!("{model} {}", sections.join(", ")) },
            ),
            ("legality", self.legality()),
            ("witnesses", if self.witnesses.is_empty() { "none".into() } else { self.witnesses.join(", ") }),
        ];
        items.map(|(key, value)| format!("- {key}: {value}\n")).concat()
    }

    pub(crate) fn legality(&self) -> String {
        if self.rule == ILLEGAL_PROGRAM {
            return "offuzz's checker refuses it".into();
        }
        let memory = match self.evidence {
            Evidence::Construct => "",
            Evidence::CopyModeOnly => " whose host and device memory are separate",
        };
        format!(
            "offuzz's checker accepts it, and its interpreter finds one result for every conforming \
             implementation{memory}; no person has read it"
        )
    }
}
