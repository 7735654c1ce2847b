//! The construct, the clause or the word that plays a part in each directive model.

use offuzz_grammar::openacc::{AccKind, AccLeaf};
use offuzz_grammar::{Clause, ClauseKind, Construct, Language, Leaf, MapType, Model, VarId, Version};

use crate::openacc;

pub(crate) struct Vocabulary {
    /// The kernel that one thread runs.
    pub kernel: Leaf,
    /// The code of a kernel.
    pub region: &'static str,
    /// Those among whom a kernel's work is divided.
    pub workers: &'static str,
}

impl Vocabulary {
    pub(crate) fn of(model: Model) -> Vocabulary {
        match model {
            Model::OpenMp => {
                Vocabulary { kernel: Leaf::Target, region: "target region", workers: "teams and threads" }
            }
            Model::OpenAcc => Vocabulary {
                kernel: Leaf::Acc(AccLeaf::Serial),
                region: "compute region",
                workers: "gangs, workers and vector lanes",
            },
        }
    }
}

/// Reads `OpenACC 2.6`.
pub(crate) fn standard(version: Version) -> String {
    format!("{} {version}", version.model().title())
}

/// The model of a section such as `3.3 §2.9`.
pub(crate) fn model_of_section(section: &str) -> Model {
    let version = section.split(' ').next().and_then(|word| word.parse().ok());
    version.map_or(Model::OpenMp, Version::model)
}

/// Gives the construct a clause that copies the variable to the device and back.
pub(crate) fn add_tofrom(construct: &mut Construct, variable: VarId) {
    match construct.acc_leaf() {
        Some(_) => openacc::add_clause(construct, AccKind::Copy.clause().on([variable])),
        None => construct.clauses.push(Clause::new(ClauseKind::Map).with(MapType::Tofrom).on([variable])),
    }
}

/// Whether it only moves data, as some clause of nearly every program does.
pub(crate) fn only_moves_data(kind: ClauseKind) -> bool {
    use AccKind::{Copy, Copyin, Copyout, Create, Delete, Device, UpdateSelf};
    matches!(
        kind,
        ClauseKind::Map
            | ClauseKind::To
            | ClauseKind::From
            | ClauseKind::Acc(Copy | Copyin | Copyout | Create | Delete | Device | UpdateSelf)
    )
}

/// What the program calls the construct.
pub(crate) fn name_of(construct: &Construct, language: Language) -> String {
    construct.runtime_routine().unwrap_or_else(|| Leaf::directive_name(leaves_of(construct), language))
}

/// Its own, or for a procedure those of its `declare variant` or `declare simd`.
pub(crate) fn leaves_of(construct: &Construct) -> &[Leaf] {
    let declared = construct.signature.as_ref().and_then(|signature| signature.directives.first());
    &declared.unwrap_or(construct).leaves
}

/// As a sentence lists them.
pub(crate) fn listed(names: &[String]) -> String {
    match names {
        [earlier @ .., last] if !earlier.is_empty() => format!("{} and {last}", earlier.join(", ")),
        _ => names.concat(),
    }
}
