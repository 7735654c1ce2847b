//! The rewrites, in the order in which they are tried.

use offuzz_grammar::{Atom, Case, ClauseKind as Kind, DIRECTIVES, Form, Keyword, Leaf, SyntaxForm};

use super::hints::{ASSUMPTIONS, OPTIONAL_CLAUSES};
use crate::builder::Builder;
use crate::config::Percent;
use crate::cxx::{CLASSES, CONTAINERS, GLOBALS, OBJECTS, PLAIN_FUNCTIONS};
use crate::procedures::Side;

pub(crate) struct Rewrite {
    /// For a case of full variety.
    pub chance: Percent,
    pub yields: fn(Atom) -> bool,
    pub is_for_cxx: bool,
    /// Whether its chance is the same for a case of any variety.
    pub is_common: bool,
    /// `None` if it finds nothing to change.
    pub rewrite: fn(&mut Builder, &mut Case) -> Option<()>,
}

pub(crate) const fn row(
    chance: Percent,
    yields: fn(Atom) -> bool,
    rewrite: fn(&mut Builder, &mut Case) -> Option<()>,
) -> Rewrite {
    Rewrite { chance, yields, is_for_cxx: false, is_common: false, rewrite }
}

pub(crate) const fn common(
    chance: Percent,
    yields: fn(Atom) -> bool,
    rewrite: fn(&mut Builder, &mut Case) -> Option<()>,
) -> Rewrite {
    Rewrite { is_common: true, ..row(chance, yields, rewrite) }
}

const fn cxx(
    chance: Percent,
    yields: fn(Atom) -> bool,
    rewrite: fn(&mut Builder, &mut Case) -> Option<()>,
) -> Rewrite {
    Rewrite { is_for_cxx: true, ..common(chance, yields, rewrite) }
}

fn among(atom: Atom, syntax_forms: &[SyntaxForm]) -> bool {
    matches!(atom, Atom::SyntaxForm(syntax_form) if syntax_forms.contains(&syntax_form))
}

fn of(atom: Atom, kinds: &[Kind]) -> bool {
    atom.clause().is_some_and(|kind| kinds.contains(&kind))
}

fn is(atom: Atom, forms: &[Form]) -> bool {
    matches!(atom, Atom::Form(form) if forms.contains(&form))
}

fn spells(atom: Atom, wanted: fn(SyntaxForm) -> bool) -> bool {
    matches!(atom, Atom::SyntaxForm(syntax_form) if wanted(syntax_form))
}

fn begins(atom: Atom, wanted: fn(Leaf) -> bool) -> bool {
    matches!(atom, Atom::Directive(index, _) if wanted(DIRECTIVES[index][0]))
}

const NOHOST: Atom = Atom::Keyword(Kind::DeviceType, Keyword::Nohost);
const AGGREGATES: &[Form] = &[
    Form::Record,
    Form::Member,
    Form::NestedType,
    Form::ExtendedType,
    Form::StructPointer,
    Form::DerivedArray,
    Form::DerivedAssign,
    Form::Union,
    Form::Bitfield,
    Form::PointerComponent,
    Form::AllocComponent,
    Form::AllocComponentWhole,
    Form::DeclaredAllocComponent,
    Form::DeclareMapper,
    Form::MapperOfExtendedType,
    Form::DefaultMapper,
    Form::NestedMapper,
    Form::MapperOnArray,
    Form::ComponentsInArray,
    Form::DynamicStructures,
    Form::LinkedStructures,
    Form::PointerToPointer,
    Form::AttachLater,
];
const LOCALS: &[Form] = &[
    Form::SaveLocal,
    Form::Vla,
    Form::PrivateArrayDynamic,
    Form::PrivateArrayDynamicWrite,
    Form::Allocate,
    Form::AllocateDerived,
];

const ROUTINES: &[Form] = &[
    Form::RoutineCall,
    Form::Orphaned,
    Form::LoopInRoutine,
    Form::AssumedShape,
    Form::AssumedSize,
    Form::PolymorphicDummy,
];
const ARGUMENTS: &[Form] = &[
    Form::AdjustableArray,
    Form::ContiguousDummy,
    Form::DescriptorDummy,
    Form::StructureDummy,
    Form::SequenceAssociation,
    Form::Intent,
    Form::BoundsInquiry,
    Form::ProcedureLocal,
];

/// Those that change what the others look for come first. Procedures come late, since they take all else in.
#[rustfmt::skip]
pub(crate) const REWRITES: &[Rewrite] = &[
    row(20, |_| false, |b, case| b.split(case)),
    row(4, |a| begins(a, |leaf| leaf == Leaf::Requires) || a.clause().is_some_and(|kind| kind.goes_on(Leaf::Requires, a.since())),
        |b, case| b.require(case)),
    row(15, |a| is(a, &[Form::DeclareReduction]), |b, case| b.name_reduction(case)),
    row(15, |a| is(a, &[Form::LongDouble, Form::Character, Form::CharacterArray, Form::VlaMapped]),
        |b, case| b.redeclare(case)),
    cxx(15, |a| a == SyntaxForm::CompoundAssignment.into(), |b, case| b.reduce_into_class(case)),
    row(100, |a| is(a, AGGREGATES) || matches!(a, Atom::Keyword(_, Keyword::Mapper)), |b, case| b.aggregate(case)),
    // A second time, for cases with several.
    row(40, |_| false, |b, case| b.aggregate(case)),
    row(30, |a| matches!(a, Atom::Keyword(Kind::To | Kind::From, Keyword::Mapper)), |b, case| b.update_through_mapper(case)),
    row(12, |a| is(a, &[Form::DynamicArray]), |b, case| b.dynamic_array(case)),
    row(15, |a| is(a, &[Form::GlobalVariable, Form::Link, Form::CommonBlock]), |b, case| b.global(case)),
    row(20, |a| is(a, &[Form::UnsignedIndex]), |b, case| b.unsigned_counter(case)),
    row(12, |a| of(a, &[Kind::UseDevicePtr, Kind::UseDeviceAddr, Kind::IsDevicePtr, Kind::HasDeviceAddr])
        || begins(a, |leaf| leaf == Leaf::Buffer), |b, case| b.device_address(case)),
    row(10, |a| of(a, &[Kind::Aligned, Kind::Nontemporal]), |b, case| b.simd_list(case)),
    row(20, |a| matches!(a, Atom::Keyword(Kind::Map | Kind::To | Kind::From, Keyword::Close | Keyword::Present | Keyword::Iterator | Keyword::Storage)),
        |b, case| b.motion_modifier(case)),
    row(6, |a| is(a, &[Form::MapTwice]), |b, case| b.map_twice(case)),
    row(5, |a| is(a, &[Form::ZeroLengthSection]), |b, case| b.zero_length(case)),
    row(30, |a| is(a, &[Form::Chunks, Form::EnteredChunks]), |b, case| b.launch_in_chunks(case)),
    row(15, |a| is(a, &[Form::Chunks]), |b, case| b.update_in_chunks(case)),
    row(20, |a| is(a, &[Form::ComputedStart]), |b, case| b.compute_start(case)),
    row(15, |a| spells(a, |form| matches!(form, SyntaxForm::While | SyntaxForm::Cycle | SyntaxForm::Exit)), |b, case| b.leave_loop(case)),
    row(15, |a| a == SyntaxForm::Block.into() || is(a, LOCALS), |b, case| b.through_temporary(case)),
    row(80, |_| false, |b, case| b.read_neighbour(case)),
    row(6, |a| a == SyntaxForm::Associate.into(), |b, case| b.associate(case)),
    row(4, |a| spells(a, SyntaxForm::never_runs), |b, case| b.guard(case)),
    row(8, |a| begins(a, |leaf| leaf == Leaf::Task), |b, case| b.defer_on_device(case)),
    row(6, |a| is(a, &[Form::InReductionOnTarget]), |b, case| b.reduce_across_kernels(case)),
    row(25, |a| begins(a, |leaf| leaf == Leaf::Scope), |b, case| b.open_scope(case)),
    row(40, |a| matches!(a, Atom::Directive(index, _) if DIRECTIVES[index].contains(&Leaf::Workdistribute)), |b, case| b.distribute_work(case)),
    row(30, |a| begins(a, |leaf| leaf.transforms_loops() && leaf != Leaf::Fuse)
        || of(a, &[Kind::Sizes, Kind::Permutation, Kind::Full, Kind::Partial]), |b, case| b.transform_loops(case)),
    row(40, |a| begins(a, |leaf| leaf == Leaf::Fuse), |b, case| b.fuse_loops(case)),
    row(16, |a| begins(a, |leaf| leaf == Leaf::Assume) || of(a, ASSUMPTIONS), |b, case| b.assume(case)),
    row(16, |a| begins(a, |leaf| matches!(leaf, Leaf::Flush | Leaf::Taskyield | Leaf::Nothing)) || of(a, &[Kind::Flushed]),
        |b, case| b.standalone_directive(case)),
    row(8, |a| begins(a, |leaf| matches!(leaf, Leaf::Cancel | Leaf::CancellationPoint)) || of(a, &[Kind::Canceled]), |b, case| b.cancel(case)),
    row(40, |a| is(a, &[Form::GroupPrivate, Form::DeviceLocal]), |b, case| b.replicate(case)),
    row(4, |a| is(a, &[Form::AllocateDirective]), |b, case| b.allocate_by_directive(case)),
    cxx(25, |a| is(a, &[Form::MemberInitialiser, Form::GlobalObject]), |b, case| b.read_object(case)),
    row(15, |a| of(a, &[Kind::Defaultmap]), |b, case| b.default_map(case)),
    row(20, |a| of(a, &[Kind::Default, Kind::Shared]), |b, case| b.default_sharing(case)),
    row(8, |a| of(a, &[Kind::Allocate, Kind::UsesAllocators]) || is(a, &[Form::SimpleAllocator]), |b, case| b.allocate(case)),
    row(25, |a| is(a, &[Form::Reallocate, Form::MoveAlloc]), |b, case| b.reallocate(case)),
    row(12, |a| is(a, &[Form::Repoint]), |b, case| b.swap_buffers(case)),
    row(12, |a| is(a, &[Form::Alias]), |b, case| b.alias(case)),
    row(8, |a| of(a, &[Kind::Device]), |b, case| b.choose_device(case)),
    row(20, |a| of(a, &[Kind::Depend, Kind::Nowait]) || is(a, &[Form::UpdateDependNowait, Form::TargetInHostTask]),
        |b, case| b.defer_on_host(case)),
    row(8, |a| is(a, &[Form::TargetInHostParallel]), |b, case| b.host_threads(case)),
    row(30, |a| of(a, OPTIONAL_CLAUSES), |b, case| b.optional_clause(case)),
    row(20, |a| matches!(a, Atom::Keyword(_, Keyword::Strict | Keyword::RefPtrPtee)), |b, case| b.optional_keyword(case)),
    row(22, |a| of(a, &[Kind::When]) || is(a, &[Form::Metadirective]), |b, case| b.metadirective(case)),
    row(20, |a| is(a, &[Form::NamedConstant, Form::Enumerator]), |b, case| b.name_constant(case)),
    row(30, |a| is(a, &[Form::Function, Form::Recursion, Form::StructByValue])
        || spells(a, |form| matches!(form, SyntaxForm::Pure | SyntaxForm::Elemental | SyntaxForm::Generic)), |b, case| b.function(case)),
    row(30, |_| false, |b, case| b.reuse_function(case)),
    cxx(35, |a| among(a, &[SyntaxForm::HostClosure, SyntaxForm::MappedClosure, SyntaxForm::FirstprivateClosure, SyntaxForm::Forall])
        || is(a, &[Form::CapturedPointer]), |b, case| b.capture_on_host(case)),
    row(45, |a| is(a, ROUTINES) || is(a, ARGUMENTS)
        || begins(a, |leaf| leaf.is_procedure() && leaf != Leaf::HostCall)
        || spells(a, |form| matches!(form, SyntaxForm::Internal | SyntaxForm::BoundPass | SyntaxForm::BoundNopass | SyntaxForm::External))
        || of(a, &[Kind::Enter, Kind::DeclareTo, Kind::DeviceType, Kind::Indirect]) && a != NOHOST, |b, case| b.outline_on_device(case)),
    // A second time, for chains of calls.
    row(15, |_| false, |b, case| b.outline_on_device(case)),
    row(12, |a| is(a, &[Form::Recursion]), |b, case| b.recurse(case)),
    row(25, |a| is(a, &[Form::FunctionPointer, Form::FunctionTable]), |b, case| b.call_through_pointer(case)),
    row(45, |a| begins(a, |leaf| leaf == Leaf::HostCall) || is(a, &[Form::AssumedShapeOnHost]) || is(a, ARGUMENTS),
        |b, case| b.outline_on_host(case)),
    // A second time, for a solver's steps.
    row(25, |_| false, |b, case| b.outline_on_host(case)),
    row(70, |a| is(a, &[Form::SeveralCalls, Form::OtherShapes, Form::SectionActual, Form::GappedActual]), |b, case| b.call_again(case)),
    row(30, |a| is(a, &[Form::OptionalPresent, Form::OptionalAbsent, Form::OptionalRoutine]), |b, case| b.make_optional(case)),
    row(25, |a| is(a, &[Form::ConstantTable, Form::Initialised]), |b, case| b.look_up_table(case)),
    row(25, |a| spells(a, |form| matches!(form, SyntaxForm::Restrict | SyntaxForm::BindC)), |b, case| b.qualify(case)),
    row(35, |a| begins(a, |leaf| leaf == Leaf::DeclareSimd) || of(a, &[Kind::Uniform, Kind::Inbranch, Kind::Notinbranch])
        || matches!(a, Atom::Keyword(_, Keyword::Ref | Keyword::Uval)), |b, case| b.declare_simd(case)),
    row(20, |a| begins(a, |leaf| leaf == Leaf::DeclareVariant) || of(a, &[Kind::Match]) || a == NOHOST, |b, case| b.make_variant(case)),
    row(20, |a| begins(a, |leaf| leaf == Leaf::Dispatch) || of(a, &[Kind::Novariants, Kind::Nocontext]), |b, case| b.dispatch(case)),
    row(30, |a| matches!(a, Atom::Argument(kind) if kind.takes_true()), |b, case| b.spell_true(case)),
    row(60, |a| matches!(a, Atom::DirectiveName(kind) if kind != Kind::If), |b, case| b.name_leaf(case)),
    cxx(45, |a| among(a, &[SyntaxForm::Method, SyntaxForm::CallOperator, SyntaxForm::ExplicitThis])
        || is(a, &[Form::TargetInMethod, Form::ThisInClause, Form::CapturedThis]), |b, case| b.method(case)),
    cxx(30, |a| is(a, &[Form::TargetInLambda, Form::GenericLambda]), |b, case| b.lambda(case, Side::Host)),
    cxx(45, |a| among(a, &[SyntaxForm::Lambda, SyntaxForm::DefaultCapture, SyntaxForm::NamedClosure])
        || is(a, &[Form::CaptureByCopy, Form::CaptureByReference]), |b, case| b.lambda(case, Side::Device)),
    cxx(25, |a| among(a, OBJECTS) || a == SyntaxForm::FunctionObject.into() || is(a, &[Form::ReferenceMember]), |b, case| b.function_object(case)),
    cxx(20, |a| a == SyntaxForm::ReferenceVariables.into() || is(a, &[Form::Reference, Form::ReferenceInClause]), |b, case| b.reference_variables(case)),
    cxx(40, |a| among(a, &[SyntaxForm::Deduced, SyntaxForm::TemplateArgument]) || is(a, &[Form::Template]), |b, case| b.template(case)),
    cxx(30, |a| among(a, PLAIN_FUNCTIONS), |b, case| b.qualify_function(case)),
    cxx(30, |a| among(a, &[SyntaxForm::StructuredBinding, SyntaxForm::StdSpan]), |b, case| b.view_argument(case)),
    cxx(60, |a| among(a, CLASSES), |b, case| b.declare_class(case)),
    cxx(80, |a| among(a, CONTAINERS), |b, case| b.use_container(case)),
    cxx(35, |a| a == SyntaxForm::RangeFor.into(), |b, case| b.loop_over_range(case)),
    cxx(50, |a| among(a, GLOBALS), |b, case| b.qualify_global(case)),
    cxx(35, |a| among(a, &[SyntaxForm::Attributes, SyntaxForm::StdAlgorithm]), |b, case| b.write_throughout(case)),
    row(45, |a| a.is_of_build() && matches!(a, Atom::Form(_)), |b, case| b.spread_over_files(case)),
    row(0, |a| matches!(a, Atom::Option(_)), |b, case| b.take_wanted_options(case)),
];

/// Whether a rewrite can bring the atom into a case that grew without it.
pub(crate) fn comes_by_rewrite(atom: Atom) -> bool {
    REWRITES.iter().any(|rewrite| (rewrite.yields)(atom))
}
