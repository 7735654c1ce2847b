//! What tells one edit from another.

use offuzz_grammar::openacc::{AccKind, AccLeaf};
use offuzz_grammar::{
    BuildOption, Clause, ClauseKind, Dimension, Expr, Field, Item, Keyword, Leaf, MapType, Place,
    ProcedureId, Reduction, Scalar, StructureId, SyntaxForm, VarId, Version,
};

/// Identifies a statement across edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StmtId(pub usize);

/// Equal for the same change, whichever state of the case it was found on. The search remembers by it which edits
/// cured the failure. The passes say what each does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum EditKind {
    // Arrays and sections.
    AddDimension(VarId),
    DropDimension(Place, usize, usize),
    Rebase(i64),
    CutHead(Place, usize, Dimension, i64),
    CutTail(i64, i64),
    PlainerSection(Place, Vec<StmtId>, usize),

    // The build.
    PlainerBuilding(usize),
    DropOption(BuildOption),
    IntoMainFile(ProcedureId),

    // C++.
    DropFormOfCase(SyntaxForm),
    DropFormOfVariable(VarId, SyntaxForm),
    DropFormOfStructure(StructureId, SyntaxForm),
    DropInitialValues(StructureId),

    // Constructs and clauses.
    DropLeaves(StmtId, &'static [Leaf], bool),
    Merge(StmtId),
    Absorb(StmtId),
    ExplicitMap(StmtId, VarId),
    SetMapType(StmtId, MapType),
    FlipUpdate(StmtId),
    DropClause(StmtId, Clause),
    DropClauses(&'static [ClauseKind]),
    DropItem(StmtId, ClauseKind, (Place, bool)),
    DropModifier(Keyword),
    PlainerClause(StmtId, Clause),
    SetOperator(VarId, Reduction),

    // Expressions.
    ReplaceExpression(StmtId, Expr, usize, Expr),
    PlainAssignment(StmtId),
    NearSubscript(Expr, i64),
    FoldConstants,

    // Loops.
    UsualRange(StmtId, i64),
    FewerTrips(StmtId, i64),
    CountUp(StmtId),

    // Mappers.
    DropMapper(VarId),
    DropMapperItem(VarId, Item),
    WholeMapperItem(VarId, Item),
    MapperTofrom(VarId),

    // OpenACC.
    LowerVersion(Version),
    DropQueues,
    DropReductions(VarId),
    SetLeaf(StmtId, AccLeaf),
    SetLevel(Option<StmtId>, AccKind),
    SetDataClause(StmtId, AccKind),

    // Pointers.
    TargetInPlace(Place, usize, bool),
    Allocatable(Place, usize),
    UsualBounds(StmtId),
    DropAlias(StmtId),

    // Procedures.
    Inline(ProcedureId),
    CallByName(ProcedureId),
    Undeclare(StmtId),
    DropSyntaxForm(ProcedureId, SyntaxForm),
    DropDirective(ProcedureId, Leaf),
    DropDirectiveClause(ProcedureId, Clause),
    DropDummy(VarId),
    PlainerDummy(VarId, usize),

    // Statements.
    Delete(Vec<StmtId>),
    DropMoves(Place, Vec<StmtId>),
    Unwrap(StmtId),
    KeepBranch(StmtId, usize),
    ReviveBranch(StmtId, usize),
    ToStore(StmtId, usize),
    FlagToData(VarId),
    HoldMapped(VarId, StructureId),
    UnmapMember(StructureId, usize),
    MemberToInteger(StructureId, usize),
    OneTrip(StmtId, usize),
    Hoist(StmtId),

    // Structures.
    Extract(Place, bool),
    AssignMember(StmtId),
    Dissolve(StructureId),
    StructureToInteger(VarId),
    PlainStructure(StructureId),
    PlainField(StructureId, usize),
    DropField(StructureId, usize, Field),

    // Variables.
    Remove(Place),
    PlainerStorage(VarId, usize),
    Retype(Place, Scalar),
    RetypeAll(Scalar),
}
