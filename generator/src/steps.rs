//! The atoms that make room for a wanted one.

use offuzz_grammar::{
    Atom, ClauseKind as Kind, DIRECTIVES, Form, Keyword, Language, Leaf, MapType, Scalar, Subject,
    SyntaxForm, Version,
};

/// The element type that a wanted atom needs.
pub(crate) fn element_for(atom: Atom) -> Option<Scalar> {
    match atom {
        Atom::Form(Form::LongDouble | Form::IntrinsicMath) => Some(Scalar::F64),
        Atom::Form(Form::Character | Form::CharacterArray) => Some(Scalar::Bool),
        Atom::Form(Form::ModuloInt8) => Some(Scalar::I64),
        Atom::Form(Form::Bitfield | Form::IntrinsicBits) => Some(Scalar::I16),
        _ => None,
    }
}

/// Those that help a wanted clause to affect the result.
pub(crate) fn steps_to_effect(atom: Atom) -> Vec<Atom> {
    match atom {
        Atom::Clause(kind @ (Kind::Schedule | Kind::DistSchedule))
        | Atom::Argument(kind @ (Kind::Schedule | Kind::DistSchedule)) => {
            vec![Atom::Keyword(kind, Keyword::Static)]
        }
        Atom::Keyword(Kind::Defaultmap, Keyword::From) => vec![Atom::MapType(MapType::From)],
        Atom::Keyword(Kind::Defaultmap, Keyword::Alloc) => vec![Atom::MapType(MapType::Alloc)],
        _ => Vec::new(),
    }
}

/// Those one step before `atom`.
pub(crate) fn steps_towards(atom: Atom, language: Language, version: Version) -> Vec<Atom> {
    let directives = |helps: &dyn Fn(&[Leaf]) -> bool| -> Vec<Atom> {
        DIRECTIVES
            .iter()
            .filter(|leaves| helps(leaves))
            .map(|leaves| Atom::directive(leaves, language))
            .collect()
    };
    let plain = |wanted: &[Leaf]| directives(&|leaves| matches!(leaves, [only] if wanted.contains(only)));
    let clauses = |kinds: &[Kind]| kinds.iter().copied().map(Atom::Clause).collect::<Vec<_>>();
    let taking = |kind: Kind, unless: &[Leaf]| {
        directives(&|leaves| {
            kind.goes_on_any(leaves, version) && !unless.iter().any(|leaf| leaves.contains(leaf))
        })
    };
    let holding_data = || plain(&[Leaf::TargetData, Leaf::EnterData]);
    let sharing_threads = || {
        directives(&|leaves| {
            leaves.ends_with(&[Leaf::Parallel, Leaf::For]) && !leaves.contains(&Leaf::Distribute)
        })
    };
    match atom {
        Atom::Directive(index, _) => match DIRECTIVES[index][0] {
            Leaf::ExitData => plain(&[Leaf::EnterData]),
            Leaf::Update => holding_data(),
            Leaf::Teams | Leaf::Parallel | Leaf::Simd | Leaf::Task | Leaf::Taskloop | Leaf::Error => {
                plain(&[Leaf::Target])
            }
            Leaf::Distribute => directives(&|outer| outer == [Leaf::Target, Leaf::Teams]),
            Leaf::Loop => directives(&|outer| matches!(outer, [Leaf::Target, Leaf::Teams | Leaf::Parallel])),
            Leaf::For
            | Leaf::Sections
            | Leaf::Single
            | Leaf::Masked
            | Leaf::Master
            | Leaf::Scope
            | Leaf::Cancel
            | Leaf::CancellationPoint => directives(&|outer| outer == [Leaf::Target, Leaf::Parallel]),
            Leaf::Barrier => [clauses(&[Kind::Nowait]), plain(&[Leaf::For])].concat(),
            Leaf::Section => plain(&[Leaf::Sections]),
            Leaf::Critical => sharing_threads(),
            Leaf::Ordered => clauses(&[Kind::Ordered]),
            Leaf::Scan => vec![Atom::Keyword(Kind::Reduction, Keyword::Inscan)],
            Leaf::Taskgroup => clauses(&[Kind::TaskReduction]),
            Leaf::Taskwait => plain(&[Leaf::Task]),
            Leaf::Tile | Leaf::Stripe | Leaf::Interchange => clauses(&[Kind::Collapse]),
            Leaf::DeclareSimd => vec![Form::Function.into()],
            Leaf::DeclareVariant => vec![Form::RoutineCall.into()],
            Leaf::Dispatch => plain(&[Leaf::HostCall]),
            _ => Vec::new(),
        },
        Atom::Clause(kind) => match kind {
            Kind::Map | Kind::If | Kind::Defaultmap => Vec::new(),
            Kind::When => [plain(&[Leaf::Parallel]), vec![Form::QueryIdentity.into()]].concat(),
            Kind::Fail => clauses(&[Kind::Compare]),
            Kind::Depend | Kind::Device => holding_data(),
            Kind::Default | Kind::Allocate => clauses(&[Kind::Private, Kind::Firstprivate]),
            Kind::Shared => clauses(&[Kind::Default]),
            Kind::UsesAllocators | Kind::DynamicAllocators => clauses(&[Kind::Allocate]),
            Kind::AtomicDefaultMemOrder => plain(&[Leaf::Atomic]),
            Kind::InReduction => clauses(&[Kind::TaskReduction]),
            Kind::Inclusive | Kind::Exclusive => plain(&[Leaf::Scan]),
            Kind::Doacross => vec![Atom::Number(Kind::Ordered)],
            Kind::Acquire | Kind::AcqRel => clauses(&[Kind::Capture]),
            Kind::Filter => [clauses(&[Kind::NumThreads]), taking(kind, &[])].concat(),
            Kind::Ordered => taking(kind, &[Leaf::Distribute, Leaf::Simd]),
            Kind::Schedule => {
                [taking(kind, &[Leaf::Distribute, Leaf::Simd]), vec![Form::QueryIdentity.into()]].concat()
            }
            Kind::DistSchedule | Kind::NumTeams | Kind::NumThreads | Kind::ThreadLimit => {
                [taking(kind, &[]), vec![Form::QueryIdentity.into()]].concat()
            }
            Kind::Linear => taking(kind, &[Leaf::Distribute]),
            Kind::Safelen => taking(kind, &[Leaf::Distribute, Leaf::For]),
            Kind::Nowait => plain(&[Leaf::For, Leaf::Single]),
            Kind::IsDevicePtr | Kind::HasDeviceAddr | Kind::UseDevicePtr | Kind::UseDeviceAddr => Vec::new(),
            _ => taking(kind, &[]),
        },
        Atom::Keyword(_, Keyword::Ref | Keyword::Uval) => plain(&[Leaf::DeclareSimd]),
        Atom::Keyword(Kind::DeviceType, Keyword::Nohost) => plain(&[Leaf::DeclareVariant]),
        Atom::Keyword(_, Keyword::RefPtrPtee) => vec![Form::DynamicArray.into()],
        Atom::DirectiveName(Kind::Ordered) => vec![Atom::Number(Kind::Ordered)],
        Atom::DirectiveName(Kind::Transparent) => vec![Atom::Number(Kind::Transparent)],
        Atom::Keyword(Kind::Default, Keyword::Shared) => plain(&[Leaf::Task, Leaf::Taskloop]),
        Atom::Keyword(Kind::Reduction, Keyword::Inscan) => {
            directives(&|leaves| matches!(leaves, [Leaf::Parallel, Leaf::For, ..] | [Leaf::Simd]))
        }
        Atom::Keyword(Kind::Reduction, Keyword::Task) => {
            [clauses(&[Kind::Reduction]), sharing_threads()].concat()
        }
        Atom::Keyword(Kind::Map, Keyword::Always | Keyword::Present)
        | Atom::Keyword(Kind::Defaultmap, Keyword::Present) => holding_data(),
        Atom::Keyword(kind, Keyword::Mapper) => vec![kind.into(), Form::DeclareMapper.into()],
        Atom::Keyword(Kind::Bind, Keyword::Teams) => {
            directives(&|leaves| leaves.ends_with(&[Leaf::Teams, Leaf::Loop]))
                .into_iter()
                .chain(clauses(&[Kind::Bind]))
                .collect()
        }
        Atom::Keyword(Kind::Schedule | Kind::DistSchedule, Keyword::Static) => {
            vec![Atom::Argument(atom.clause().expect("it is a keyword"))]
        }
        Atom::MapType(MapType::Release | MapType::Delete) => {
            [plain(&[Leaf::ExitData]), holding_data()].concat()
        }
        Atom::MapType(MapType::Alloc) => holding_data(),
        Atom::Keyword(..)
        | Atom::Operator(..)
        | Atom::Argument(_)
        | Atom::Number(_)
        | Atom::DirectiveName(_)
        | Atom::MapType(_) => atom.clause().map(Atom::Clause).into_iter().collect(),
        Atom::SyntaxForm(SyntaxForm::Restrict | SyntaxForm::BindC) => vec![Form::RoutineCall.into()],
        Atom::SyntaxForm(SyntaxForm::Method) => {
            vec![Form::Record.into(), Form::StructureDummy.into(), Form::Reference.into()]
        }
        Atom::SyntaxForm(
            SyntaxForm::Lambda | SyntaxForm::FunctionObject | SyntaxForm::ReferenceVariables,
        ) => [plain(&[Leaf::Call]), vec![Form::RoutineCall.into(), Form::Reference.into()]].concat(),
        Atom::SyntaxForm(SyntaxForm::HostClosure) => {
            [plain(&[Leaf::TargetData]), vec![SyntaxForm::Lambda.into()]].concat()
        }
        Atom::SyntaxForm(SyntaxForm::ExplicitThis) => vec![SyntaxForm::Method.into()],
        Atom::SyntaxForm(SyntaxForm::StructuredBinding) => {
            vec![Form::StructByValue.into(), Form::Function.into()]
        }
        Atom::SyntaxForm(SyntaxForm::ConstexprFunction) => vec![Form::Function.into()],
        Atom::SyntaxForm(SyntaxForm::ConstexprVariable) => vec![Form::NamedConstant.into()],
        Atom::SyntaxForm(SyntaxForm::StaticMember | SyntaxForm::VariableInNamespace) => {
            vec![Form::GlobalVariable.into()]
        }
        Atom::SyntaxForm(SyntaxForm::StdVector) => vec![Form::DynamicArray.into()],
        Atom::SyntaxForm(SyntaxForm::CompoundAssignment) => clauses(&[Kind::Reduction]),
        Atom::SyntaxForm(SyntaxForm::DefinedOperator) => {
            vec![Form::DeclareReduction.into(), Form::Record.into()]
        }
        Atom::SyntaxForm(syntax_form) if syntax_form.is_of_buffer() => plain(&[Leaf::Buffer]),
        Atom::SyntaxForm(SyntaxForm::StdPair | SyntaxForm::ClassTemplate) => vec![Form::Record.into()],
        Atom::SyntaxForm(syntax_form) if syntax_form.subject() == Subject::Structure => {
            vec![Form::MemberInitialiser.into()]
        }
        Atom::SyntaxForm(syntax_form) => {
            syntax_form.refines().iter().take(1).map(|&refined| refined.into()).collect()
        }
        Atom::Option(_) => Vec::new(),
        Atom::Form(form) => match form {
            Form::StridedUpdate | Form::ZeroLengthSection | Form::UpdateDependNowait => {
                plain(&[Leaf::Update])
            }
            Form::DeclareReduction => clauses(&[Kind::Reduction]),
            Form::ReductionSection => vec![Kind::Reduction.into(), Form::PrivateArray.into()],
            Form::SimpleAllocator => clauses(&[Kind::Allocate]),
            Form::PrivateArray => clauses(&[Kind::Private, Kind::Firstprivate]),
            Form::TeamsPrivateArrayAroundParallel => {
                let outer = directives(&|leaves| leaves == [Leaf::Target, Leaf::Teams, Leaf::Distribute]);
                [
                    outer,
                    directives(&|leaves| leaves == [Leaf::Parallel, Leaf::For]),
                    vec![Form::PrivateArray.into()],
                ]
                .concat()
            }
            Form::ParallelInSequentialLoop => directives(&|leaves| leaves[0] == Leaf::Parallel),
            Form::NonRectangular => clauses(&[Kind::Collapse]),
            Form::NestedSimd => plain(&[Leaf::Simd]),
            Form::SaveLocal | Form::InReductionOnTarget => plain(&[Leaf::Target]),
            Form::Metadirective => clauses(&[Kind::When]),
            Form::DeviceLocal | Form::GroupPrivate => {
                [plain(&[Leaf::Target, Leaf::Teams]), clauses(&[Kind::Private])].concat()
            }
            Form::CallAcrossFiles | Form::Submodule | Form::Archive | Form::LinkOrder => {
                [plain(&[Leaf::DeclareTarget]), vec![Form::RoutineCall.into()]].concat()
            }
            Form::SharedLibrary => plain(&[Leaf::HostCall]),
            Form::DefaultMapper | Form::MapperOfExtendedType => {
                let extended = (form == Form::MapperOfExtendedType).then_some(Form::ExtendedType);
                [Form::DeclareMapper].into_iter().chain(extended).map(Atom::Form).collect()
            }
            Form::NestedMapper => vec![Form::DefaultMapper.into(), Form::NestedType.into()],
            Form::MapperOnArray => vec![Form::DeclareMapper.into(), Form::DerivedArray.into()],
            Form::SeveralCalls
            | Form::OtherShapes
            | Form::SectionActual
            | Form::GappedActual
            | Form::OptionalPresent
            | Form::OptionalAbsent => [plain(&[Leaf::HostCall]), vec![Form::RoutineCall.into()]].concat(),
            Form::OptionalRoutine => vec![Form::RoutineCall.into()],
            Form::ContiguousDummy | Form::BoundsInquiry => {
                vec![Form::AssumedShape.into(), Form::AssumedShapeOnHost.into()]
            }
            Form::CaptureByCopy => vec![SyntaxForm::Lambda.into()],
            Form::GenericLambda => vec![SyntaxForm::Lambda.into(), SyntaxForm::Deduced.into()],
            Form::Template => vec![SyntaxForm::Deduced.into()],
            Form::TargetInLambda => [plain(&[Leaf::HostCall]), vec![SyntaxForm::Lambda.into()]].concat(),
            Form::CaptureByReference => vec![SyntaxForm::Lambda.into(), Form::Reference.into()],
            Form::CapturedPointer => vec![SyntaxForm::Lambda.into(), Form::DynamicArray.into()],
            Form::CapturedThis => vec![SyntaxForm::Lambda.into(), SyntaxForm::Method.into()],
            Form::TargetInMethod | Form::ThisInClause => {
                [plain(&[Leaf::HostCall]), vec![SyntaxForm::Method.into()]].concat()
            }
            Form::ReferenceMember | Form::ReferenceInClause => vec![Form::Reference.into()],
            Form::DescriptorDummy => vec![Form::DynamicArray.into()],
            Form::StructureDummy => vec![Form::Record.into()],
            Form::PolymorphicDummy => vec![Form::StructureDummy.into()],
            Form::DynamicStructures => vec![Form::NestedType.into()],
            Form::DeclaredAllocComponent | Form::AllocComponentWhole => vec![Form::AllocComponent.into()],
            _ => Vec::new(),
        },
    }
}
