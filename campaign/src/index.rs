//! The findings that a campaign knows, kept in step with their folders.

mod partly_reduced;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};
use std::time::{Duration, Instant};

use anyhow::Result;
use offuzz_grammar::Case;
use offuzz_grammar::pattern::Outline;
use offuzz_oracle::{Cause, Failure, Stage};
use offuzz_runner::Variant;
use offuzz_triage::{Draft, Finding, ReadError, Signature};

use crate::shipped::Shipped;
use crate::store::{Damage, FindingsLock, Folder, finding_folders_in};
pub(crate) use partly_reduced::PartlyReduced;

/// Between two looks for what other workers have found.
const REFRESH_INTERVAL: Duration = Duration::from_secs(5);

/// Differs after a file was replaced or edited.
type Stamp = [i64; 4];

pub(crate) struct Index {
    campaign: Folder,
    entries: Entries,
    /// `None` if the run does not use them.
    shipped: Option<HashMap<Signature, Shipped>>,
    /// Of each folder's data when it was read; `None` if that failed.
    stamps: HashMap<PathBuf, Option<Stamp>>,
    /// The campaign's revision when its folders were read, and when that was last looked at.
    read_at: (String, Instant),
    revision: u64,
    /// The damaged files that were met, and the warnings about them that are yet to be given.
    damaged: RefCell<(HashSet<Damage>, Vec<String>)>,
}

/// Triage jobs read them from their own threads.
#[derive(Clone, Default)]
pub(crate) struct Entries(Arc<RwLock<BTreeMap<Signature, Entry>>>);

#[derive(Clone)]
pub(crate) struct Entry {
    pub finding: Arc<Finding>,
    pub origin: Origin,
    /// A reviewer may have renamed it. That of a shipped finding is made when the campaign first adds to it.
    folder: PathBuf,
}

/// Of two findings with one name, that of the greater origin counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    Shipped,
    CarriedIn,
    Drafted,
}

/// What the findings say of a failure before it is triaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Familiarity {
    Unexplained,
    /// It holds a finding's trigger, or has a message that names the finding's fault. Triage will hardly find a new
    /// defect in it, but may learn another trigger.
    Presumed,
    /// There is nothing to learn from it.
    Known,
}

impl Entries {
    pub(crate) fn all(&self) -> Vec<Entry> {
        self.0.read().unwrap().values().cloned().collect()
    }

    /// Those that a failure on this variant may be credited to. A shipped finding must be known of its compiler.
    pub(crate) fn relevant_to(&self, variant: &Variant, ignored: Option<&Signature>) -> Vec<Arc<Finding>> {
        let mut entries = self.all();
        entries.retain(|entry| entry.origin != Origin::Shipped || entry.finding.may_recur_on(variant));
        entries
            .into_iter()
            .map(|entry| entry.finding)
            .filter(|finding| Some(&finding.signature) != ignored)
            .collect()
    }
}

impl Index {
    pub(crate) fn open(campaign: &Folder, uses_shipped: bool) -> Result<Self> {
        let (entries, stamps, damaged) = Default::default();
        let read_at = (String::new(), Instant::now());
        let mut index = Index {
            campaign: campaign.clone(),
            entries,
            shipped: None,
            stamps,
            read_at,
            revision: 1,
            damaged,
        };
        if uses_shipped {
            let enter = |shipped: Shipped| {
                let finding = shipped.finding();
                let signature = finding.signature.clone();
                index.enter(Origin::Shipped, campaign.shipped().join(signature.to_string()), finding);
                (signature, shipped)
            };
            index.shipped = Some(Shipped::all().map(enter).collect());
        }
        index.refresh().map(|()| index)
    }

    /// Rises whenever a finding changes.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    pub(crate) fn entries(&self) -> &Entries {
        &self.entries
    }

    pub(crate) fn findings(&self) -> Vec<Arc<Finding>> {
        self.entries.all().into_iter().map(|entry| entry.finding).collect()
    }

    pub(crate) fn drafted_here(&self) -> Vec<Arc<Finding>> {
        self.entries
            .all()
            .into_iter()
            .filter(|entry| entry.origin == Origin::Drafted)
            .map(|entry| entry.finding)
            .collect()
    }

    pub(crate) fn entry(&self, signature: &Signature) -> Option<Entry> {
        self.entries.0.read().unwrap().get(signature).cloned()
    }

    pub(crate) fn draft(&self, signature: &Signature) -> Option<Draft> {
        let Entry { folder, origin, .. } = self.entry(signature)?;
        match origin == Origin::Shipped && !folder.exists() {
            true => Some(self.shipped.as_ref()?.get(signature)?.draft()),
            false => self.unless_damaged(&folder, Draft::read(&folder)),
        }
    }

    pub(crate) fn familiarity(
        &self,
        signature: &Signature,
        failure: &Failure,
        case: &Case,
        variant: &Variant,
    ) -> Familiarity {
        let outline = Outline::of(case, variant.language);
        let is_triggered =
            |finding: &Finding| finding.triggers_on(variant).iter().any(|trigger| trigger.matches(&outline));
        let familiarity = |Entry { finding, .. }: &Entry| {
            let is_traced = finding.failure_signatures.contains(signature);
            match failure.cause == Cause::Environment {
                true if is_traced => Familiarity::Known,
                false if is_traced && failure.stage != Stage::Run && is_triggered(finding) => {
                    Familiarity::Known
                }
                false if finding.may_explain(failure) && is_triggered(finding) => Familiarity::Presumed,
                false if finding.is_named_by(failure, variant) => Familiarity::Presumed,
                _ => Familiarity::Unexplained,
            }
        };
        self.entries.0.read().unwrap().values().map(familiarity).max().unwrap_or(Familiarity::Unexplained)
    }

    pub(crate) fn look_for_changes(&mut self) {
        if self.read_at.1.elapsed() >= REFRESH_INTERVAL {
            self.refresh_if_revised();
        }
    }

    /// After a failed listing, the next call tries again.
    pub(crate) fn refresh_if_revised(&mut self) {
        self.read_at.1 = Instant::now();
        if self.campaign.revision() != self.read_at.0 {
            self.refresh().ok();
        }
    }

    /// Takes in what other workers and reviewers have done. A finding whose file is damaged, or is being edited,
    /// stays as it was.
    pub(crate) fn refresh(&mut self) -> Result<()> {
        let (revision, campaign, mut stamps) =
            (self.campaign.revision(), self.campaign.clone(), HashMap::new());
        let shipped = self.shipped.is_some().then(|| (Origin::Shipped, campaign.shipped()));
        for (origin, within) in shipped
            .into_iter()
            .chain([(Origin::CarriedIn, campaign.known()), (Origin::Drafted, campaign.findings())])
        {
            for folder in finding_folders_in(&within)? {
                let mut stamp = stamp(&folder);
                if stamp.is_none() || self.stamps.get(&folder) != Some(&stamp) {
                    match self.unless_damaged(&folder, Finding::read(&folder)) {
                        Some(finding) => self.enter(origin, folder.clone(), finding),
                        None => stamp = None,
                    }
                }
                stamps.insert(folder, stamp);
            }
        }
        (self.read_at.0, self.stamps) = (revision, stamps);
        self.forget_replaced_drafts();
        Ok(())
    }

    /// One for each damaged file that was first met since the last call.
    pub(crate) fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.damaged.get_mut().1)
    }

    /// Returns its folder.
    pub(crate) fn add(&mut self, lock: &FindingsLock, draft: &Draft) -> Result<PathBuf> {
        let folder = self.campaign.findings().join(draft.finding.signature.to_string());
        lock.publish(&folder, draft)?;
        self.enter(Origin::Drafted, folder.clone(), draft.finding.clone());
        Ok(folder)
    }

    pub(crate) fn amend(
        &mut self,
        lock: &FindingsLock,
        signature: &Signature,
        change: impl FnOnce(&mut Finding),
    ) -> Result<()> {
        let Some(Entry { finding, origin, folder }) = self.entry(signature) else { return Ok(()) };
        // The folder is read again, as a reviewer may have changed it. One that was removed is not written again.
        let Some(mut draft) = self.draft(signature) else {
            let mut finding = Arc::unwrap_or_clone(finding);
            change(&mut finding);
            self.enter(origin, folder, finding);
            return Ok(());
        };
        if origin == Origin::Shipped {
            lock.publish(&folder, &draft)?;
        }
        let (before, is_unedited) = (draft.reports(), draft.is_unedited_in(&folder));
        change(&mut draft.finding);
        let [data, page] = draft.reports();
        let changed =
            [data].into_iter().chain(is_unedited.then_some(page)).filter(|file| !before.contains(file));
        lock.rewrite(&folder, changed.collect())?;
        self.enter(origin, folder, draft.finding);
        Ok(())
    }

    pub(crate) fn retract_illegal(&mut self, lock: &FindingsLock) -> Result<()> {
        for Entry { finding, folder, .. } in
            self.entries.all().iter().filter(|entry| entry.origin == Origin::Drafted)
        {
            finding.retraction(folder).map_or(Ok(()), |files| lock.rewrite(folder, files))?;
        }
        self.refresh()
    }

    fn enter(&mut self, origin: Origin, folder: PathBuf, finding: Finding) {
        if self.entry(&finding.signature).is_none_or(|old| old.origin <= origin) {
            let signature = finding.signature.clone();
            self.entries
                .0
                .write()
                .unwrap()
                .insert(signature, Entry { finding: finding.into(), origin, folder });
            self.revision += 1;
        }
    }

    /// A folder that someone has removed is no damage.
    fn unless_damaged<T>(&self, folder: &Path, read: Result<T, ReadError>) -> Option<T> {
        let damage = match read {
            Ok(read) => return Some(read),
            Err(error) => folder.exists().then(|| Damage::from(error))?,
        };
        let ((met, warnings), warning) = (&mut *self.damaged.borrow_mut(), damage.warning());
        warnings.extend(met.insert(damage).then_some(warning));
        None
    }
}

/// Opening a file makes NFS ask the server, where `stat` may answer from a cache.
fn stamp(folder: &Path) -> Option<Stamp> {
    let data = File::open(folder.join("result.json")).and_then(|file| file.metadata()).ok()?;
    Some([data.ino() as i64, data.len() as i64, data.mtime(), data.mtime_nsec()])
}
