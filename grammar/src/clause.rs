//! Clauses. All have one shape; the clause table says which parts each kind takes.

use serde::{Deserialize, Serialize};
use strum::{EnumDiscriminants, VariantArray};

use crate::openacc::AccKind;
use crate::{BinaryOp, Expr, Keyword, Leaf, Place, Reduction, VarId};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Clause {
    pub kind: ClauseKind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub modifiers: Vec<Modifier>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub argument: Option<Expr>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Modifier {
    #[serde(rename = "word")]
    Keyword(Keyword),
    MapType(MapType),
    Operator(Reduction),
    /// The leaf that the clause is for.
    Directive(Leaf),
    /// A literal: a depth, a length, a step, an alignment or a lower bound.
    Number(i64),
    /// The name in a `mapper` modifier. Without one, [`Keyword::Mapper`] asks for `default`.
    Mapper(u32),
    /// A literal in a list of them, after its position.
    Listed(u8, i64),
}

/// The key of a row in the clause table.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, EnumDiscriminants,
)]
#[serde(rename_all = "snake_case")]
#[strum_discriminants(name(RowNumber))]
pub enum ClauseKind {
    // Launch.
    NumTeams,
    ThreadLimit,
    NumThreads,
    If,
    ProcBind,
    Device,
    Filter,

    // Loops.
    Collapse,
    Schedule,
    DistSchedule,
    Order,
    Bind,
    Ordered,
    Doacross,
    Safelen,
    Simdlen,
    Aligned,
    Nontemporal,
    Grainsize,
    NumTasks,

    // Data sharing.
    Default,
    Shared,
    Private,
    Firstprivate,
    Lastprivate,
    Linear,
    Reduction,
    InReduction,
    TaskReduction,
    Inclusive,
    Exclusive,
    Allocate,
    UsesAllocators,

    // Device data.
    Map,
    Defaultmap,
    To,
    From,
    UseDevicePtr,
    UseDeviceAddr,
    IsDevicePtr,
    HasDeviceAddr,

    // Synchronisation.
    Nowait,
    Nogroup,
    Depend,
    /// The name of a `critical` construct.
    Name,
    Hint,
    Read,
    Write,
    Update,
    Capture,
    Compare,
    SeqCst,
    AcqRel,
    Acquire,
    Release,
    Relaxed,

    // Declarations and messages.
    Enter,
    /// The older spelling of `enter`.
    DeclareTo,
    DeviceType,
    Indirect,
    AtomicDefaultMemOrder,
    DynamicAllocators,
    ReverseOffload,
    UnifiedAddress,
    UnifiedSharedMemory,
    At,
    Severity,
    Message,
    DeviceSafesync,
    Safesync,
    Fail,
    /// The list of a `flush` directive.
    Flushed,
    /// The kind of region that `cancel` and `cancellation point` are for.
    Canceled,
    // Tasks.
    Final,
    Untied,
    Mergeable,
    Priority,
    Affinity,
    Threadset,
    Transparent,
    Replayable,
    // Loop transformations.
    Sizes,
    Permutation,
    Full,
    Partial,
    // Assumptions.
    Holds,
    Absent,
    Contains,
    NoOpenmp,
    NoOpenmpConstructs,
    NoOpenmpRoutines,
    NoParallelism,
    // Variants.
    /// The directive stands in a `metadirective`, with one [other choice](crate::Construct::other_choice).
    When,
    Match,
    Novariants,
    Nocontext,
    Uniform,
    Inbranch,
    Notinbranch,
    Acc(AccKind),
}

impl ClauseKind {
    /// The part that it plays for code that serves both models. OpenMP's clauses give the parts their names.
    pub fn core(self) -> ClauseKind {
        if let ClauseKind::Acc(kind) = self { kind.core().unwrap_or(self) } else { self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sharing {
    Shared,
    Private,
    Firstprivate,
    Lastprivate,
    Linear,
    Reduction(Reduction),
    InReduction(Reduction),
    TaskReduction(Reduction),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum MapType {
    To,
    From,
    Tofrom,
    Alloc,
    Release,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, VariantArray)]
pub enum Direction {
    To,
    From,
}

/// A whole object, or an array section with one triplet for each dimension. A pointer or an allocatable stands for
/// its target too; in C, for its target alone.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Item {
    #[serde(flatten)]
    pub place: Place,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub section: Vec<Triplet>,
    /// In C: it is a pointer in a structure, and not that pointer's target.
    #[serde(default, skip_serializing_if = "crate::is_default::is_default")]
    pub is_pointer: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Triplet {
    pub first: i64,
    /// It is added to `first` when the directive runs, and has the type of `count`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shift: Option<Expr>,
    pub count: Expr,
    pub stride: i64,
}

impl Triplet {
    /// Its first subscript, counted from `origin`.
    pub fn start(&self, origin: i64) -> Expr {
        let zero = || Expr::constant(self.count.scalar, 0);
        self.shift.clone().unwrap_or_else(zero).offset(self.first - origin)
    }

    pub fn last(&self) -> Expr {
        let length = self.count.clone().scale(self.stride);
        let end = match (&self.shift, length.as_constant()) {
            (None, _) => length,
            (Some(shift), Some(length)) => shift.clone().offset(length),
            (Some(shift), None) => Expr::binary(BinaryOp::Add, shift.clone(), length),
        };
        end.offset(self.first - self.stride)
    }
}

impl Clause {
    pub fn new(kind: ClauseKind) -> Clause {
        Clause { kind, modifiers: Vec::new(), argument: None, items: Vec::new() }
    }

    /// The data-sharing clause, still without its list.
    pub fn sharing_as(sharing: Sharing) -> Clause {
        Clause::new(sharing.kind()).with_any(sharing.operator())
    }

    pub fn with(self, modifier: impl Into<Modifier>) -> Clause {
        self.with_any([modifier])
    }

    /// Modifiers are kept sorted, so that equal clauses compare equal.
    pub fn with_any(mut self, modifiers: impl IntoIterator<Item: Into<Modifier>>) -> Clause {
        self.modifiers.extend(modifiers.into_iter().map(Into::into));
        self.modifiers.sort();
        self.modifiers.dedup();
        self
    }

    pub fn without(mut self, modifier: impl Into<Modifier>) -> Clause {
        let unwanted = modifier.into();
        self.modifiers.retain(|&modifier| modifier != unwanted);
        self
    }

    pub fn given(self, argument: Expr) -> Clause {
        Clause { argument: Some(argument), ..self }
    }

    pub fn on(mut self, items: impl IntoIterator<Item: Into<Item>>) -> Clause {
        self.items.extend(items.into_iter().map(Into::into));
        self
    }

    /// Whether it is of this kind, or plays its part.
    pub fn is(&self, kind: ClauseKind) -> bool {
        self.kind == kind || self.kind.core() == kind
    }

    pub fn has(&self, keyword: Keyword) -> bool {
        self.modifiers.contains(&keyword.into())
    }

    pub fn keywords(&self) -> impl Iterator<Item = Keyword> {
        self.modifiers.iter().filter_map(|&modifier| {
            if let Modifier::Keyword(keyword) = modifier { Some(keyword) } else { None }
        })
    }

    pub fn map_type(&self) -> Option<MapType> {
        if let Some(kind) = self.acc_kind() {
            return kind.map_type();
        }
        self.modifiers
            .iter()
            .find_map(|&modifier| if let Modifier::MapType(it) = modifier { Some(it) } else { None })
    }

    pub fn operator(&self) -> Option<Reduction> {
        self.modifiers
            .iter()
            .find_map(|&modifier| if let Modifier::Operator(it) = modifier { Some(it) } else { None })
    }

    pub fn directive(&self) -> Option<Leaf> {
        self.modifiers
            .iter()
            .find_map(|&modifier| if let Modifier::Directive(it) = modifier { Some(it) } else { None })
    }

    pub fn number(&self) -> Option<i64> {
        self.modifiers
            .iter()
            .find_map(|&modifier| if let Modifier::Number(it) = modifier { Some(it) } else { None })
    }

    /// The clause with this list of literals.
    pub fn listing_numbers(self, numbers: impl IntoIterator<Item = i64>) -> Clause {
        self.with_any(
            numbers.into_iter().zip(0..).map(|(number, position)| Modifier::Listed(position, number)),
        )
    }

    pub fn numbers(&self) -> impl Iterator<Item = i64> {
        self.modifiers
            .iter()
            .filter_map(|&modifier| if let Modifier::Listed(_, it) = modifier { Some(it) } else { None })
    }

    pub fn direction(&self) -> Option<Direction> {
        Direction::VARIANTS.iter().copied().find(|direction| self.is(direction.kind()))
    }

    /// The list of a map or data-motion clause.
    pub fn transfers(&self) -> &[Item] {
        match self.kind {
            ClauseKind::Map | ClauseKind::To | ClauseKind::From => &self.items,
            ClauseKind::Acc(kind) if kind.lists_storage() => &self.items,
            _ => &[],
        }
    }

    /// What a data-sharing clause makes its items.
    pub fn attribute(&self) -> Option<Sharing> {
        match self.kind.core() {
            ClauseKind::Shared => Some(Sharing::Shared),
            ClauseKind::Private => Some(Sharing::Private),
            ClauseKind::Firstprivate => Some(Sharing::Firstprivate),
            ClauseKind::Lastprivate => Some(Sharing::Lastprivate),
            ClauseKind::Linear => Some(Sharing::Linear),
            ClauseKind::Reduction => self.operator().map(Sharing::Reduction),
            ClauseKind::InReduction => self.operator().map(Sharing::InReduction),
            ClauseKind::TaskReduction => self.operator().map(Sharing::TaskReduction),
            _ => None,
        }
    }

    pub fn sharing(&self) -> impl Iterator<Item = (Sharing, VarId)> {
        self.attribute()
            .into_iter()
            .flat_map(|sharing| self.listed().map(move |variable| (sharing, variable)))
    }

    /// Whether it may write to the originals of its items.
    pub fn writes_items(&self) -> bool {
        self.attribute().is_some_and(Sharing::writes_back)
            || self.map_type().is_some_and(MapType::copies_out)
            || self.is(ClauseKind::From)
    }

    /// The variable of each item in its list.
    pub fn listed(&self) -> impl Iterator<Item = VarId> {
        self.items.iter().map(|item| item.place.variable)
    }

    pub fn lists(&self, variable: VarId) -> bool {
        self.listed().any(|listed| listed == variable)
    }
}

impl Direction {
    pub fn kind(self) -> ClauseKind {
        match self {
            Direction::To => ClauseKind::To,
            Direction::From => ClauseKind::From,
        }
    }
}

impl Sharing {
    pub fn kind(self) -> ClauseKind {
        match self {
            Sharing::Shared => ClauseKind::Shared,
            Sharing::Private => ClauseKind::Private,
            Sharing::Firstprivate => ClauseKind::Firstprivate,
            Sharing::Lastprivate => ClauseKind::Lastprivate,
            Sharing::Linear => ClauseKind::Linear,
            Sharing::Reduction(_) => ClauseKind::Reduction,
            Sharing::InReduction(_) => ClauseKind::InReduction,
            Sharing::TaskReduction(_) => ClauseKind::TaskReduction,
        }
    }

    pub fn operator(self) -> Option<Reduction> {
        match self {
            Sharing::Reduction(op) | Sharing::InReduction(op) | Sharing::TaskReduction(op) => Some(op),
            Sharing::Shared
            | Sharing::Private
            | Sharing::Firstprivate
            | Sharing::Lastprivate
            | Sharing::Linear => None,
        }
    }

    /// Whether a compound `target` maps the item `tofrom`, if no clause maps it.
    pub fn is_mapped_unasked(self) -> bool {
        self.writes_back() && !matches!(self, Sharing::InReduction(_))
    }

    /// Whether the construct ends by writing the original.
    pub fn writes_back(self) -> bool {
        !matches!(self, Sharing::Shared | Sharing::Private | Sharing::Firstprivate)
    }
}

impl MapType {
    pub fn copies_in(self) -> bool {
        matches!(self, MapType::To | MapType::Tofrom)
    }

    pub fn copies_out(self) -> bool {
        matches!(self, MapType::From | MapType::Tofrom)
    }
}

impl From<VarId> for Item {
    fn from(variable: VarId) -> Item {
        Place::from(variable).into()
    }
}

impl From<Place> for Item {
    fn from(place: Place) -> Item {
        Item { place, section: Vec::new(), is_pointer: false }
    }
}

impl Item {
    /// The pointer at this place itself.
    pub fn pointer(place: Place) -> Item {
        Item { is_pointer: true, ..place.into() }
    }
}

macro_rules! modifiers {
    ($($variant:ident($from:ty)),*) => {$(
        impl From<$from> for Modifier {
            fn from(value: $from) -> Modifier {
                Modifier::$variant(value)
            }
        }
    )*};
}

modifiers!(Keyword(Keyword), MapType(MapType), Operator(Reduction), Directive(Leaf), Number(i64));
