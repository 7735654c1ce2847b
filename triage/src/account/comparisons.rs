//! What else was tried, as far as it tells a maintainer something.

use offuzz_oracle::{Failure, Outcome, Stage};
use offuzz_runner::exhausts_memory;

use crate::control::TriedControl;
use crate::finding::lowest_failing_level;
use crate::finding::title::finds_invalid_code;
use crate::scope::{Scope, release, without_remarks};
use crate::showing::Showing;
use crate::vocabulary::listed;
use crate::{Finding, KnownVersions};

impl Finding {
    pub(crate) fn comparisons(&self, versions: &KnownVersions) -> Vec<String> {
        let (passes, [work, fail]) = (self.passes(), self.known_versions(versions));
        let fail = fail.into_iter().filter(|compiler| *compiler != without_remarks(&self.scope.compiler));
        let lines = [
            self.levels(),
            sentence(&format!("The same compiler {passes} it"), self.contrasts().join("; or ")),
            self.story
                .as_ref()
                .and_then(|it| Some(format!("It fails in the same way {}.", it.leftovers.as_ref()?))),
            sentence("It fails in the same way", listed(&self.translations())),
            sentence("It fails in the same way with", listed(&Vec::from_iter(fail))),
            sentence("It works with", listed(&work)),
        ];
        lines.into_iter().flatten().chain(self.passing_languages()).chain(self.other_families()).collect()
    }

    /// What a compiler without the defect does with the program.
    fn passes(&self) -> &'static str {
        match self.failure.stage {
            Stage::Compile => "compiles",
            Stage::Link => "builds",
            Stage::Run => "correctly runs",
        }
    }

    fn levels(&self) -> Option<String> {
        let at = |holds: fn(&Showing) -> bool| {
            let others =
                self.controls.iter().filter(move |control| control.file.is_none() && holds(&control.showing));
            others.map(|control| control.level)
        };
        let mut failing = Vec::from_iter(at(Showing::shows).chain([self.level]));
        failing.sort();
        let names = |levels: &[_]| Vec::from_iter(levels.iter().map(|level| format!("`{level}`"))).join(", ");
        match &Vec::from_iter(at(Showing::always_passes))[..] {
            [] if self.is_refusal() && self.failure.stage == Stage::Compile => None,
            [] => (failing.len() > 1).then(|| format!("It fails at {}.", names(&failing))),
            passing => Some(format!("It fails at {}, and not at {}.", names(&failing), names(passing))),
        }
    }

    /// The changes that cure it.
    pub(crate) fn contrasts(&self) -> Vec<String> {
        self.story.iter().flat_map(|story| &story.contrasts).cloned().collect()
    }

    /// A sentence, and the lines that it leads up to.
    pub(crate) fn cure(&self) -> Option<(String, &str)> {
        let label = self.story.as_ref()?.cure.as_ref()?;
        let diff = self.controls.iter().find(|control| control.change == *label)?.diff.as_ref()?;
        Some((format!("The same compiler {} it after this change:", self.passes()), diff))
    }

    fn translations(&self) -> Vec<String> {
        let is_translation = |it: &&TriedControl| {
            (it.scope.language, it.scope.model) != (self.scope.language, self.scope.model)
                && it.showing.shows()
        };
        self.controls.iter().filter(is_translation).map(|it| format!("when written {}", it.change)).collect()
    }

    /// A line for each other language in which the program passes, with the toolchain's compiler for that language.
    pub(crate) fn passing_languages(&self) -> impl Iterator<Item = String> {
        let passes =
            |it: &&TriedControl| it.scope.language != self.scope.language && it.showing.passes_unreservedly();
        let line = |it: &TriedControl| {
            format!("{} {} a version {}.", it.scope.short_name(), self.passes(), it.change)
        };
        self.controls.iter().filter(passes).map(line)
    }

    /// A line for each compiler of another family that is a witness, or that fails too.
    pub(crate) fn other_families(&self) -> Vec<String> {
        let is_crash = |failure: &Failure| !exhausts_memory(failure) && !finds_invalid_code(failure);
        let mut lines = Vec::new();
        let others = self.matrix.iter().filter(|cell| !cell.scope.is_kin(&self.scope));
        for (scope, showing) in others.filter_map(|cell| Some((&cell.scope, cell.showing.as_ref()?))) {
            let fate = match showing.trial.outcome {
                _ if showing.hindrance().is_some() => continue,
                Outcome::Ice if showing.trial.failure.as_ref().is_some_and(is_crash) => "crashes on",
                _ if !showing.trial.gets_past(Stage::Link) => "cannot build",
                Outcome::Pass | Outcome::Built if !self.witnesses.contains(&scope.toolchain) => continue,
                _ if self.fails_to_build() => self.passes(),
                Outcome::Pass => self.passes(),
                _ => "also fails on",
            };
            // It was tried at the level that first failed, and the ticket's command may have a lower one.
            let is_tickets = self.level == lowest_failing_level(&self.controls, self.level);
            let level = if is_tickets { String::new() } else { format!(" at `{}`", showing.trial.level) };
            let line = format!("{} {fate} it{level}.", without_remarks(&scope.compiler));
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines
    }

    /// Whether a release that is newer than all that fail is known to work.
    pub(crate) fn is_fixed_later(&self) -> bool {
        let [work, fail] = self.known_versions(&KnownVersions::default());
        work.last().zip(fail.last()).is_some_and(|(work, fail)| release(work) > release(fail))
    }

    /// The releases of its compiler that are known to work, and those known to fail, the oldest first. One that works
    /// counts only on a like device.
    pub(crate) fn known_versions(&self, versions: &KnownVersions) -> [Vec<String>; 2] {
        let scope = &self.scope;
        let is_like = |other: &Scope| {
            other.is_kin(scope)
                && other.arch == scope.arch
                && (self.fails_to_build()
                    || (other.placement, other.memory) == (scope.placement, scope.memory))
        };
        let passing = self.matrix.iter().filter(|cell| {
            is_like(&cell.scope) && cell.showing.as_ref().is_some_and(Showing::passes_unreservedly)
        });
        let failing = self.scopes().filter(|shown| shown.language == scope.language);
        let failing = failing.map(|shown| without_remarks(&shown.compiler));
        let fail = Vec::from_iter(failing.chain(versions.known_to_fail.clone()));
        let work =
            passing.map(|cell| without_remarks(&cell.scope.compiler)).chain(versions.known_to_work.clone());
        [Vec::from_iter(work.filter(|compiler| !fail.contains(compiler))), fail].map(|mut compilers| {
            compilers.sort_by_key(|compiler| (release(compiler), compiler.clone()));
            compilers.dedup();
            compilers
        })
    }
}

fn sentence(opening: &str, rest: String) -> Option<String> {
    (!rest.is_empty()).then(|| format!("{opening} {rest}."))
}
