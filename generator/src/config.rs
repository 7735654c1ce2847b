//! The ranges and ratios that shape cases. A `Percent` is a chance; a list is drawn from by weight.

use std::ops::RangeInclusive;

use offuzz_grammar::{Keyword, Linking, Version};

pub(crate) type Percent = u32;
type Count = RangeInclusive<i64>;

/// 4.5 is all that older compilers take, and 5.2 is what most are asked for.
pub(crate) const VERSIONS: &[(Version, u32)] =
    &[(Version::V4_5, 4), (Version::V5_0, 2), (Version::V5_1, 4), (Version::V5_2, 9), (Version::V6_0, 1)];
/// 2.6 is all that GCC claims.
pub(crate) const ACC_VERSIONS: &[(Version, u32)] = &[
    (Version::Acc2_6, 12),
    (Version::Acc2_7, 3),
    (Version::Acc3_0, 1),
    (Version::Acc3_1, 1),
    (Version::Acc3_2, 1),
    (Version::Acc3_3, 2),
];
/// Of gangs, workers and vector lanes. Some fill no warp, and some more than one.
pub(crate) const ACC_SIZES: [&[i64]; 3] =
    [&[1, 2, 3, 7, 16, 100], &[1, 2, 3, 4, 8], &[1, 16, 32, 32, 64, 96, 128]];
/// The most that `cache` lists of a whole array.
pub(crate) const CACHED_CELLS: usize = 64;
/// 0 stands for `*`.
pub(crate) const ACC_TILE_SIZES: &[i64] = &[0, 0, 1, 2, 3, 4, 8, 32];
pub(crate) const SERIAL_REDUCTION: Percent = 15;
pub(crate) const WAIT_FOR_ALL: Percent = 40;
/// Of the kernels that start a use of queues: those whose transfers become work of their own, and that start late.
pub(crate) const PIPELINED: Percent = 90;
/// Divisions in a row, which keep a GPU's queue busy for longer than the host needs to fill the others.
pub(crate) const DELAY: RangeInclusive<i64> = 3000..=4000;
/// Enough for the rarest pair of atoms; a plain request nearly always needs one.
pub(crate) const ATTEMPTS: u32 = 200;
/// For so many attempts, a wanted clause that changes nothing is not good enough.
pub(crate) const ATTEMPTS_AT_EFFECT: u32 = 120;
/// Each repair costs a run of the interpreter.
pub(crate) const REPAIRS: u32 = 40;
/// Several times what the largest case draws.
pub(crate) const RANDOM_BYTES: usize = 64 << 10;

/// A production that keeps making an avoided pattern gives way to the others.
pub(crate) const DRAWS_OF_A_CONSTRUCT: u32 = 6;
/// Cases that may hold one of the avoided patterns, so that one which is too wide shows. About a tenth of them do.
pub(crate) const TESTING_A_PATTERN: Percent = 15;
/// Cases that favour what the variant has seldom passed.
pub(crate) const FAVOURING: Percent = 25;
/// A seed is begun anew so often, with so many attempts each, before it may hold the patterns that name a wanted atom.
pub(crate) const STEERED_STARTS: u64 = 3;
pub(crate) const STEERED_ATTEMPTS: u32 = 6;

/// The share of features that a case may use. With few, the rare ones meet.
pub(crate) const SWARM: Count = 35..=90;
/// How much likelier a wanted atom, or a step towards it, is than its rivals.
pub(crate) const WANTED_WEIGHT: u32 = 12;
pub(crate) const WANTED: Percent = 80;

/// How readily a case takes up what few programs use. A plain one gets past the defects that stop the others.
pub(crate) const VARIETY: &[(Percent, u32)] = &[(0, 3), (25, 3), (60, 2), (100, 2)];
/// Cases with lists as long, and nests as deep, as real codes have.
pub(crate) const SPRAWLING: Percent = 4;
/// Tries at all rewrites with one run of the interpreter, before each gets a run of its own.
pub(crate) const TRIES_AT_ONCE: u32 = 3;
/// Each try at a rewrite may cost a run of the interpreter.
pub(crate) const REWRITE_TRIES: u32 = 5;
pub(crate) const WANTED_REWRITE_TRIES: u32 = 30;

/// Cases that let host and device copies drift apart. Only they show a transfer that should not have
/// happened, but they run only where memory is separate.
pub(crate) const DRIFTING: Percent = 35;
/// How often such a case brings a copy up to date all the same.
pub(crate) const REFRESH_WHILE_DRIFTING: Percent = 25;

/// Build time grows with the number of kernels.
pub(crate) const KERNELS: Count = 2..=4;
pub(crate) const KERNELS_OF_A_SMALL_CASE: &[i64] = &[1, 1, 1, 2];
/// Further kernels to try when a wanted atom has not turned up.
pub(crate) const SPARE_KERNELS: i64 = 2;
pub(crate) const STATEMENTS_IN_KERNEL: Count = 2..=9;
pub(crate) const STATEMENTS_IN_BLOCK: Count = 1..=3;
pub(crate) const HOST_DEPTH: u32 = 3;
pub(crate) const REGION_DEPTH: u32 = 6;
pub(crate) const SPRAWLING_DEPTH: u32 = 10;
pub(crate) const SECTIONS: usize = 2;
pub(crate) const EXPRESSION_DEPTH: Count = 1..=3;
/// Few element types in one case keep conversions from crowding out arithmetic.
pub(crate) const ELEMENT_TYPES: Count = 1..=4;
/// Cases in which half of the data is unsigned, and likewise complex.
pub(crate) const UNUSUAL_NUMBERS: Percent = 25;

/// The most iterations of one loop nest. Large nests fill several teams, but are slow to interpret.
pub(crate) const ITERATIONS: &[(i64, u32)] = &[(80, 9), (600, 8), (5000, 3)];
/// An array for more iterations gets little padding: its idle cells are filled, mapped and observed all the same.
pub(crate) const LARGE_ARRAY: i64 = 600;
/// Around the sizes of a warp, a wavefront and a team.
pub(crate) const ROUND_TRIPS: &[i64] = &[16, 32, 64, 128, 256, 512, 1024, 2048, 4096];
pub(crate) const FEW_TRIPS: Count = 2..=9;
/// A host forks its threads slowly, so no `parallel` is met more often than this.
pub(crate) const PARALLEL_REGIONS: i64 = 150;
/// A device's stack is small.
pub(crate) const PRIVATE_CELLS: usize = 32;
pub(crate) const TEAM_SIZES: &[i64] = &[1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 16, 31, 32, 33, 64, 65, 128];
/// The most threads to ask for in a region that is met again and again.
pub(crate) const REPEATED_THREADS: i64 = 8;

/// Regions that measure where they ran. The call changes code generation, so the others go without.
pub(crate) const PROBE: Percent = 35;
pub(crate) const LIMIT_CLAUSE: Percent = 30;
pub(crate) const IF_CLAUSE: Percent = 18;
pub(crate) const FALSE_CONDITION: Percent = 35;
pub(crate) const COLLAPSE: Percent = 35;
pub(crate) const COLLAPSE_DEPTHS: &[(i64, u32)] = &[(1, 3), (2, 16), (3, 6), (4, 1), (5, 1)];
pub(crate) const NON_RECTANGULAR: Percent = 30;
pub(crate) const SCHEDULE: Percent = 25;
pub(crate) const CHUNK_SIZES: &[i64] = &[1, 2, 3, 4, 7, 16, 32, 33, 128];
pub(crate) const LANES: &[i64] = &[2, 3, 4, 8, 16, 32];
pub(crate) const NOWAIT: Percent = 35;
/// Each of the other clauses that few programs use.
pub(crate) const LOOP_CLAUSE: Percent = 20;
/// Launches and schedules that `omp_*` queries test. The calls change code generation, so most go without.
pub(crate) const IDENTITY: Percent = 60;
/// Items for the clauses of one kind on a construct.
pub(crate) const LISTS: &[usize] = &[1, 1, 1, 1, 2, 2, 3];
pub(crate) const LONG_LISTS: &[usize] = &[2, 4, 8, 14, 26];
/// Drawn for each case: a plain one gets past the defects that stop a crowded one.
pub(crate) const SHARING_CLAUSE: Count = 10..=50;
pub(crate) const PRIVATE_ARRAY: Percent = 25;
/// A reduction that an inner construct carries on.
pub(crate) const INHERITED_REDUCTION: Percent = 85;
pub(crate) const LISTED_LOOP_VARIABLE: Percent = 10;
pub(crate) const IMPLICIT_MAP: Percent = 30;
pub(crate) const SECTION: Percent = 45;
pub(crate) const STRIDE: Percent = 50;
pub(crate) const ALWAYS: Percent = 40;
/// `always` and `delete` where they change nothing.
pub(crate) const IDLE_MODIFIER: Percent = 15;
/// After an `exit data`. It shows a mapping that was left behind, which would otherwise strike a later case of the batch.
pub(crate) const TEST_OF_ABSENCE: Percent = 25;
/// Likewise for each variable of a kernel or a data region.
pub(crate) const TEST_OF_ABSENCE_AFTER_REGION: Percent = 4;
pub(crate) const SECOND_REFERENCE: Percent = 10;

/// Bounds and arguments that are variables, and so reach the device at run time.
pub(crate) const PARAMETER: Percent = 35;
/// Reuse makes data flow between kernels; a fresh variable always fits.
pub(crate) const REUSE: Percent = 70;
/// Integers that start near the ends of their range.
pub(crate) const WIDE: Percent = 15;
/// Operations that are kept though they might overflow. Those that do are repaired.
pub(crate) const GAMBLE: Percent = 12;
/// Subscripts that are computed from data.
pub(crate) const INDIRECT: Percent = 8;
/// Array statements whose counter may stand for itself, or in a subscript that moves unevenly.
pub(crate) const VECTOR_SUBSCRIPTS: Percent = 20;
/// How many variables try to join the first in a structure.
pub(crate) const MORE_MEMBERS: &[usize] = &[0, 0, 1, 1, 2, 3, 5];
pub(crate) const DEEPEST_STRUCTURE: usize = 4;
pub(crate) const NESTED_STRUCTURE: Percent = 40;
pub(crate) const ARRAY_OF_STRUCTURES: Percent = 40;
/// Of one pointer in the elements of arrays. Each is allocated and mapped by itself, which is slow on a GPU.
pub(crate) const MOST_INSTANCES: i64 = 12;
/// Objects that are behind a pointer or an allocatable.
pub(crate) const INDIRECT_STRUCTURE: Percent = 40;
pub(crate) const INDIRECT_ARRAY: Percent = 80;
pub(crate) const INDIRECT_SCALAR: Percent = 25;
pub(crate) const TABLE_OF_ROWS: Percent = 45;
pub(crate) const LINKED_STRUCTURES: Percent = 50;
/// Pointers that have the number of their rows beside them.
pub(crate) const LENGTH_FIELD: Percent = 50;
/// A member at the structure's own address hides a wrong offset.
pub(crate) const FIRST_PADDING: Percent = 70;
pub(crate) const PADDING: Percent = 20;
/// Unions and extended types.
pub(crate) const ODD_STRUCTURE: Percent = 18;
pub(crate) const CONSTRUCTOR: Percent = 50;
pub(crate) const IMPLICIT_AGGREGATE: Percent = 60;
pub(crate) const GLOBAL_AGGREGATE: Percent = 25;
/// In structures that stay present, arrays that come and go. The others are updated.
pub(crate) const ATTACHED_WHERE_MAPPED: Percent = 60;
/// A structure that is copied back with its members' targets must get the host's pointers again.
pub(crate) const HOLDERS_COPIED_BACK: Percent = 50;
pub(crate) const DEFAULT_MAPPER: Percent = 65;
/// Structures that get a mapper though they have no pointer. No result shows whether it was used.
pub(crate) const MAPPER: Percent = 15;
/// In Fortran, of the derived types that have a declared reduction.
pub(crate) const DEFINED_OPERATOR: Percent = 70;
/// For each of the other ways to fill device memory that the program manages.
pub(crate) const BUFFER_FORM: Percent = 50;
pub(crate) const MAPPED_POINTER: Percent = 20;
/// A block's array that a procedure fills.
pub(crate) const TEMPORARY_ARGUMENT: Percent = 35;
/// Each of the rarer ways to declare a procedure or an argument.
pub(crate) const PROCEDURE_FORM: Percent = 20;
pub(crate) const DECLARATION_CLAUSE: Percent = 25;
pub(crate) const OUTLINED_STATEMENTS: &[usize] = &[1, 1, 2, 4];
/// Functions in C that are not `static`, and so may not be inlined away.
pub(crate) const EXTERNAL: Percent = 50;
/// A device's stack is small.
pub(crate) const DEEPEST_RECURSION: i64 = 4;
pub(crate) const MOST_ARGUMENTS: usize = 40;
/// On the device, structures that are passed in the place of their members.
pub(crate) const WHOLE_STRUCTURE: Percent = 80;
/// Where a subroutine touches only one element, or one row or column.
pub(crate) const PASSED_ELEMENT: Percent = 60;
pub(crate) const PASSED_SECTION: Percent = 70;
/// Of the scalars that Fortran only reads.
pub(crate) const BY_VALUE: Percent = 30;
pub(crate) const WITH_DESCRIPTOR: Percent = 50;
pub(crate) const INTENT: Percent = 60;
pub(crate) const INQUIRY: Percent = 60;
/// In Fortran. C could not list the argument.
pub(crate) const PRIVATE_AS_LOCAL: Percent = 50;
/// Subroutines on the device that are bindings of a structure which they get.
pub(crate) const BOUND_TO_ARGUMENT: Percent = 50;
/// Pure, elemental, generic and internal ones.
pub(crate) const KIND_OF_FUNCTION: Percent = 65;
pub(crate) const POLYMORPHIC: Percent = 90;
pub(crate) const FUNCTION_LOCAL: Percent = 40;
/// In a second call: arrays that are new, and those of them that differ in shape. The rest are sections.
pub(crate) const OTHER_ARRAY: Percent = 80;
pub(crate) const OTHER_SHAPE: Percent = 75;
/// Sections with a stride, where the subroutine could take one.
pub(crate) const GAPS: Percent = 60;
pub(crate) const ABSENT: Percent = 70;
pub(crate) const TABLE_OF_FUNCTIONS: Percent = 65;
pub(crate) const FUNCTION_READS_GLOBAL: Percent = 60;
/// A rewrite for a wanted atom goes where the other wanted atoms are, so that the two meet.
pub(crate) const BESIDE_WANTED: Percent = 80;

/// Of one transfer or one kernel's trips.
pub(crate) const MOST_CHUNKS: i64 = 5;

/// Loop transformations whose loops another construct divides.
pub(crate) const BELOW_CONSTRUCT: Percent = 65;
/// Also factors of `unroll`. Most leave a partial tile.
pub(crate) const TILE_SIZES: &[i64] = &[1, 2, 2, 3, 4, 4, 5, 8, 16, 32];
/// Teams whose `omp_get_level` is tested. It shows a `parallel` that was dropped.
pub(crate) const LEVEL: Percent = 15;
#[rustfmt::skip]
pub(crate) const SELECTORS: &[(Keyword, u32)] = &[(Keyword::Condition, 5), (Keyword::Target, 4), (Keyword::Teams, 1), (Keyword::Parallel, 2),
    (Keyword::Any, 1), (Keyword::Nohost, 2), (Keyword::Host, 1), (Keyword::Gpu, 2)];
pub(crate) const TABLE_RANKS: &[usize] = &[0, 1, 1, 1, 1, 2];
pub(crate) const TABLE_EXTENTS: Count = 2..=7;

/// Cases whose kernels have long expressions of many types, and so many live values.
pub(crate) const HEAVY: Percent = 8;
pub(crate) const HEAVY_EXPRESSION_DEPTH: Count = 3..=6;

pub(crate) const THIRD_FILE: Percent = 50;
/// The first that is drawn. Other files are linked as objects, after the main program.
pub(crate) const LINKINGS: &[(Linking, Percent)] =
    &[(Linking::SharedLibrary, 40), (Linking::Archive, 35), (Linking::BeforeMain, 35)];
/// Such a case cannot share a batch with the others.
pub(crate) const MAIN_IN_ARCHIVE: Percent = 8;
pub(crate) const SUBMODULE: Percent = 50;

// C++. A case without its features finds what C finds, so they are likely even in a plain case.

/// Of the cases that may use the library. Its headers are slow to compile, so its features go together.
pub(crate) const USES_LIBRARY: Percent = 25;
pub(crate) const BY_LVALUE_REFERENCE: Percent = 65;
/// For each argument of a lambda or a function object.
pub(crate) const CAPTURED: Percent = 80;
/// For each argument of a template.
pub(crate) const DEDUCED: Percent = 70;
/// For each of the ways to write a closure or a method otherwise.
pub(crate) const CXX_DETAIL: Percent = 40;
/// Of a procedure that the case has already, against a new one.
pub(crate) const OLD_PROCEDURE: Percent = 50;
/// How many variables or structures are tried for a syntax form.
pub(crate) const CXX_CANDIDATES: usize = 4;
