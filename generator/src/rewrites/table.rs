//! The rewrites, in the order in which they are tried.

use offuzz_grammar::{Atom, Case, ClauseKind as Kind, DIRECTIVES, Form, Keyword, Leaf, SyntaxForm};

use super::hints::{ASSUMPTIONS, OPTIONAL_CLAUSES};
use crate::config::Percent;
use crate::cxx::{CLASSES, CONTAINERS, GLOBALS, OBJECTS, PLAIN_FUNCTIONS};
use crate::procedures::Side;
use crate::rewriter::Rewriter;

pub(crate) struct Rewrite {
    /// For a case of full variety.
    pub chance: Percent,
    pub yields: fn(Atom) -> bool,
    pub is_for_cxx: bool,
    /// Whether its chance is the same for a case of any variety.
    pub is_common: bool,
    /// `None` if it finds nothing to change.
    pub rewrite: fn(&mut Rewriter, &mut Case) -> Option<()>,
}

pub(crate) const fn row(
    chance: Percent,
    yields: fn(Atom) -> bool,
    rewrite: fn(&mut Rewriter, &mut Case) -> Option<()>,
) -> Rewrite {
    Rewrite { chance, yields, is_for_cxx: false, is_common: false, rewrite }
}

pub(crate) const fn common(
    chance: Percent,
    yields: fn(Atom) -> bool,
    rewrite: fn(&mut Rewriter, &mut Case) -> Option<()>,
) -> Rewrite {
    Rewrite { is_common: true, ..row(chance, yields, rewrite) }
}

const fn cxx(
    chance: Percent,
    yields: fn(Atom) -> bool,
    rewrite: fn(&mut Rewriter, &mut Case) -> Option<()>,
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
    row(20, |_| false, |r, case| r.split(case)),
    row(4, |a| begins(a, |leaf| leaf == Leaf::Requires) || a.clause().is_some_and(|kind| kind.goes_on(Leaf::Requires, a.since())),
        |r, case| r.require(case)),
    row(15, |a| is(a, &[Form::DeclareReduction]) || a == SyntaxForm::DefinedOperator.into(), |r, case| r.name_reduction(case)),
    row(15, |a| is(a, &[Form::LongDouble, Form::Character, Form::CharacterArray, Form::VlaMapped]),
        |r, case| r.redeclare(case)),
    cxx(15, |a| a == SyntaxForm::CompoundAssignment.into(), |r, case| r.reduce_into_class(case)),
    row(100, |a| is(a, AGGREGATES) || matches!(a, Atom::Keyword(_, Keyword::Mapper)), |r, case| r.aggregate(case)),
    // A second time, for cases with several.
    row(40, |_| false, |r, case| r.aggregate(case)),
    row(70, |a| matches!(a, Atom::Keyword(Kind::To | Kind::From, Keyword::Mapper)), |r, case| r.update_through_mapper(case)),
    row(12, |a| is(a, &[Form::DynamicArray]), |r, case| r.dynamic_array(case)),
    row(15, |a| is(a, &[Form::GlobalVariable, Form::Link, Form::CommonBlock]), |r, case| r.global(case)),
    row(20, |a| is(a, &[Form::UnsignedIndex]), |r, case| r.unsigned_counter(case)),
    row(12, |a| of(a, &[Kind::UseDevicePtr, Kind::UseDeviceAddr, Kind::IsDevicePtr, Kind::HasDeviceAddr]), |r, case| r.device_address(case)),
    row(10, |a| begins(a, |leaf| leaf == Leaf::Buffer) || spells(a, SyntaxForm::is_of_buffer), |r, case| r.device_memory(case)),
    row(10, |a| of(a, &[Kind::Aligned, Kind::Nontemporal]), |r, case| r.simd_list(case)),
    row(20, |a| matches!(a, Atom::Keyword(Kind::Map | Kind::To | Kind::From, Keyword::Close | Keyword::Present | Keyword::Iterator | Keyword::Storage)),
        |r, case| r.motion_modifier(case)),
    row(6, |a| is(a, &[Form::MapTwice]), |r, case| r.map_twice(case)),
    row(25, |a| is(a, &[Form::ZeroLengthSection]), |r, case| r.zero_length(case)),
    row(30, |a| is(a, &[Form::Chunks, Form::EnteredChunks]), |r, case| r.launch_in_chunks(case)),
    row(15, |a| is(a, &[Form::Chunks]), |r, case| r.update_in_chunks(case)),
    row(20, |a| is(a, &[Form::ComputedStart]), |r, case| r.compute_start(case)),
    row(15, |a| spells(a, |form| matches!(form, SyntaxForm::While | SyntaxForm::Cycle | SyntaxForm::Exit)), |r, case| r.leave_loop(case)),
    row(15, |a| a == SyntaxForm::Block.into() || is(a, LOCALS), |r, case| r.through_temporary(case)),
    row(80, |_| false, |r, case| r.read_neighbour(case)),
    row(6, |a| a == SyntaxForm::Associate.into(), |r, case| r.associate(case)),
    row(4, |a| spells(a, SyntaxForm::never_runs), |r, case| r.guard(case)),
    row(8, |a| begins(a, |leaf| leaf == Leaf::Task), |r, case| r.defer_on_device(case)),
    row(6, |a| is(a, &[Form::InReductionOnTarget]), |r, case| r.reduce_across_kernels(case)),
    row(25, |a| begins(a, |leaf| leaf == Leaf::Scope), |r, case| r.open_scope(case)),
    row(40, |a| matches!(a, Atom::Directive(index, _) if DIRECTIVES[index].contains(&Leaf::Workdistribute)), |r, case| r.distribute_work(case)),
    row(30, |a| begins(a, |leaf| leaf.transforms_loops() && leaf != Leaf::Fuse)
        || of(a, &[Kind::Sizes, Kind::Permutation, Kind::Full, Kind::Partial]), |r, case| r.transform_loops(case)),
    row(40, |a| begins(a, |leaf| leaf == Leaf::Fuse), |r, case| r.fuse_loops(case)),
    row(16, |a| begins(a, |leaf| leaf == Leaf::Assume) || of(a, ASSUMPTIONS), |r, case| r.assume(case)),
    row(16, |a| begins(a, |leaf| matches!(leaf, Leaf::Flush | Leaf::Taskyield | Leaf::Nothing)) || of(a, &[Kind::Flushed]),
        |r, case| r.standalone_directive(case)),
    row(8, |a| begins(a, |leaf| matches!(leaf, Leaf::Cancel | Leaf::CancellationPoint)) || of(a, &[Kind::Canceled]), |r, case| r.cancel(case)),
    row(40, |a| is(a, &[Form::GroupPrivate, Form::DeviceLocal]), |r, case| r.replicate(case)),
    row(4, |a| is(a, &[Form::AllocateDirective]), |r, case| r.allocate_by_directive(case)),
    cxx(25, |a| is(a, &[Form::MemberInitialiser, Form::GlobalObject]), |r, case| r.read_object(case)),
    row(15, |a| of(a, &[Kind::Defaultmap]), |r, case| r.default_map(case)),
    row(20, |a| of(a, &[Kind::Default, Kind::Shared]), |r, case| r.default_sharing(case)),
    row(8, |a| of(a, &[Kind::Allocate, Kind::UsesAllocators]) || is(a, &[Form::SimpleAllocator]), |r, case| r.allocate(case)),
    row(25, |a| is(a, &[Form::Reallocate, Form::MoveAlloc]), |r, case| r.reallocate(case)),
    row(12, |a| is(a, &[Form::Repoint]), |r, case| r.swap_buffers(case)),
    row(12, |a| is(a, &[Form::Alias]), |r, case| r.alias(case)),
    row(8, |a| of(a, &[Kind::Device]), |r, case| r.choose_device(case)),
    row(20, |a| of(a, &[Kind::Depend, Kind::Nowait]) || is(a, &[Form::UpdateDependNowait, Form::TargetInHostTask]),
        |r, case| r.defer_on_host(case)),
    row(8, |a| is(a, &[Form::TargetInHostParallel]), |r, case| r.host_threads(case)),
    row(30, |a| of(a, OPTIONAL_CLAUSES), |r, case| r.optional_clause(case)),
    row(20, |a| matches!(a, Atom::Keyword(_, Keyword::Strict | Keyword::RefPtrPtee)), |r, case| r.optional_keyword(case)),
    row(22, |a| of(a, &[Kind::When]) || is(a, &[Form::Metadirective]), |r, case| r.metadirective(case)),
    row(20, |a| is(a, &[Form::NamedConstant, Form::Enumerator]), |r, case| r.name_constant(case)),
    row(30, |a| is(a, &[Form::Function, Form::Recursion, Form::StructByValue])
        || spells(a, |form| matches!(form, SyntaxForm::Pure | SyntaxForm::Elemental | SyntaxForm::Generic)), |r, case| r.function(case)),
    row(30, |_| false, |r, case| r.reuse_function(case)),
    cxx(35, |a| among(a, &[SyntaxForm::HostClosure, SyntaxForm::MappedClosure, SyntaxForm::FirstprivateClosure, SyntaxForm::Forall])
        || is(a, &[Form::CapturedPointer]), |r, case| r.capture_on_host(case)),
    row(45, |a| is(a, ROUTINES) || is(a, ARGUMENTS)
        || begins(a, |leaf| leaf.is_procedure() && leaf != Leaf::HostCall)
        || spells(a, |form| matches!(form, SyntaxForm::Internal | SyntaxForm::BoundPass | SyntaxForm::BoundNopass | SyntaxForm::External))
        || of(a, &[Kind::Enter, Kind::DeclareTo, Kind::DeviceType, Kind::Indirect]) && a != NOHOST, |r, case| r.outline_on_device(case)),
    // A second time, for chains of calls.
    row(15, |_| false, |r, case| r.outline_on_device(case)),
    row(12, |a| is(a, &[Form::Recursion]), |r, case| r.recurse(case)),
    row(25, |a| is(a, &[Form::FunctionPointer, Form::FunctionTable]), |r, case| r.call_through_pointer(case)),
    row(45, |a| begins(a, |leaf| leaf == Leaf::HostCall) || is(a, &[Form::AssumedShapeOnHost]) || is(a, ARGUMENTS),
        |r, case| r.outline_on_host(case)),
    // A second time, for a solver's steps.
    row(25, |_| false, |r, case| r.outline_on_host(case)),
    row(70, |a| is(a, &[Form::SeveralCalls, Form::OtherShapes, Form::SectionActual, Form::GappedActual]), |r, case| r.call_again(case)),
    row(30, |a| is(a, &[Form::OptionalPresent, Form::OptionalAbsent, Form::OptionalRoutine]), |r, case| r.make_optional(case)),
    row(25, |a| is(a, &[Form::ConstantTable, Form::Initialised]), |r, case| r.look_up_table(case)),
    row(25, |a| spells(a, |form| matches!(form, SyntaxForm::Restrict | SyntaxForm::BindC)), |r, case| r.qualify(case)),
    row(35, |a| begins(a, |leaf| leaf == Leaf::DeclareSimd) || of(a, &[Kind::Uniform, Kind::Inbranch, Kind::Notinbranch])
        || matches!(a, Atom::Keyword(_, Keyword::Ref | Keyword::Uval)), |r, case| r.declare_simd(case)),
    row(20, |a| begins(a, |leaf| leaf == Leaf::DeclareVariant) || of(a, &[Kind::Match]) || a == NOHOST, |r, case| r.make_variant(case)),
    row(20, |a| begins(a, |leaf| leaf == Leaf::Dispatch) || of(a, &[Kind::Novariants, Kind::Nocontext]), |r, case| r.dispatch(case)),
    row(30, |a| matches!(a, Atom::Argument(kind) if kind.takes_true()), |r, case| r.spell_true(case)),
    row(60, |a| matches!(a, Atom::DirectiveName(kind) if kind != Kind::If), |r, case| r.name_leaf(case)),
    cxx(45, |a| among(a, &[SyntaxForm::Method, SyntaxForm::CallOperator, SyntaxForm::ExplicitThis])
        || is(a, &[Form::TargetInMethod, Form::ThisInClause, Form::CapturedThis]), |r, case| r.method(case)),
    cxx(30, |a| is(a, &[Form::TargetInLambda, Form::GenericLambda]), |r, case| r.lambda(case, Side::Host)),
    cxx(45, |a| among(a, &[SyntaxForm::Lambda, SyntaxForm::DefaultCapture, SyntaxForm::NamedClosure])
        || is(a, &[Form::CaptureByCopy, Form::CaptureByReference]), |r, case| r.lambda(case, Side::Device)),
    cxx(25, |a| among(a, OBJECTS) || a == SyntaxForm::FunctionObject.into() || is(a, &[Form::ReferenceMember]), |r, case| r.function_object(case)),
    cxx(20, |a| a == SyntaxForm::ReferenceVariables.into() || is(a, &[Form::Reference, Form::ReferenceInClause]), |r, case| r.reference_variables(case)),
    cxx(40, |a| among(a, &[SyntaxForm::Deduced, SyntaxForm::TemplateArgument]) || is(a, &[Form::Template]), |r, case| r.template(case)),
    cxx(30, |a| among(a, PLAIN_FUNCTIONS), |r, case| r.qualify_function(case)),
    cxx(30, |a| among(a, &[SyntaxForm::StructuredBinding, SyntaxForm::StdSpan]), |r, case| r.view_argument(case)),
    cxx(60, |a| among(a, CLASSES), |r, case| r.declare_class(case)),
    cxx(80, |a| among(a, CONTAINERS), |r, case| r.use_container(case)),
    cxx(35, |a| a == SyntaxForm::RangeFor.into(), |r, case| r.loop_over_range(case)),
    cxx(50, |a| among(a, GLOBALS), |r, case| r.qualify_global(case)),
    cxx(35, |a| among(a, &[SyntaxForm::Attributes, SyntaxForm::StdAlgorithm]), |r, case| r.write_throughout(case)),
    row(45, |a| a.is_of_build() && matches!(a, Atom::Form(_)), |r, case| r.spread_over_files(case)),
    row(0, |a| matches!(a, Atom::Option(_)), |r, case| r.take_wanted_options(case)),
];

/// Whether a rewrite can bring the atom into a case that grew without it.
pub(crate) fn comes_by_rewrite(atom: Atom) -> bool {
    REWRITES.iter().any(|rewrite| (rewrite.yields)(atom))
}
