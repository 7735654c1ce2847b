//! What a report to a compiler's maintainers needs of a variant.

use offuzz_oracle::Family;

use super::{PLACEMENT_VARIABLES, Variant};
use crate::compiler::ask_compiler;
use crate::privacy::public_text;

impl Variant {
    /// The variables that offuzz sets for its programs only to tune the runtime.
    pub fn tuning(&self) -> Vec<String> {
        let is_tuning = |name: &String| {
            !PLACEMENT_VARIABLES.contains(&name.as_str()) && !self.environment.contains_key(name)
        };
        self.run_environment().into_keys().filter(is_tuning).collect()
    }

    /// The same without these of them.
    pub fn untuned(&self, names: &[String]) -> Variant {
        Variant { untuned: [&self.untuned, names].concat(), ..self.clone() }
    }

    /// How GCC was configured, as it may be published. Other trackers ask only for the version.
    pub async fn compiler_details(&self) -> Option<String> {
        (self.family == Family::Gcc).then_some(())?;
        let mut details = ask_compiler(&self.command[..1], "-v", &self.setup, &self.environment).await.stderr;
        self.conceal(&mut details);
        // gfortran goes on to link nothing.
        let last = details.lines().position(|line| line.starts_with("gcc version"))?;
        Some(public_text(&Vec::from_iter(details.lines().take(last + 1)).join("\n")))
    }
}
