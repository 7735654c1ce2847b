//! Spreads a case over several files, and gives it the options that are asked for.

use offuzz_grammar::{Atom, Case, File, Form, Linking};

use crate::choosing::Choosing;
use crate::config;
use crate::rewriter::Rewriter;

impl Rewriter<'_> {
    pub(super) fn spread_over_files(&mut self, case: &mut Case) -> Option<()> {
        let procedures = Vec::from_iter(case.definitions().map(|it| (it.id(), it.construct.is_for_host())));
        let has_declarations =
            !case.structures.is_empty() || case.variables.iter().any(|it| it.storage.is_at_file_scope());
        (has_declarations || !procedures.is_empty() || self.features.favours(Form::MainInArchive))
            .then_some(())?;
        let count = if procedures.len() > 1 && self.dice.chance(config::THIRD_FILE) { 2 } else { 1 };
        case.building.files = (0..count).map(|_| self.file()).collect();
        case.building.main_is_archived = self.uses(Form::MainInArchive, config::MAIN_IN_ARCHIVE);
        let has_library = case.building.files.iter().any(|file| file.linking == Linking::SharedLibrary);
        for (id, is_for_host) in procedures {
            // Device code goes into a shared library only with the kernels that call it.
            let stays = has_library && !is_for_host || self.dice.one_in(6);
            case.procedure_mut(id).0.file = if stays { 0 } else { 1 + self.dice.below(count) };
        }
        Some(())
    }

    fn file(&mut self) -> File {
        let linking = config::LINKINGS
            .iter()
            .find(|(it, percent)| it.form().is_some_and(|form| self.uses(form, *percent)));
        let linking = linking.map_or(Linking::Object, |&(linking, _)| linking);
        File { linking, has_submodule: self.uses(Form::Submodule, config::SUBMODULE) }
    }

    /// A campaign draws the others for a whole batch.
    pub(super) fn take_wanted_options(&mut self, case: &mut Case) -> Option<()> {
        let wanted = self
            .features
            .wanted
            .iter()
            .filter_map(|&atom| if let Atom::Option(it) = atom { Some(it) } else { None });
        case.building.options.extend(wanted);
        (!case.building.options.is_empty()).then_some(())
    }
}
