//! Which features of data, procedures and the base languages an OpenACC program may have, and from which version.

use super::AccLeaf;
use crate::Version::{Acc2_6, Acc2_7, Acc3_0, Acc3_1, Acc3_3};
use crate::{Atom, BuildOption, DIRECTIVES, Form, Language, Leaf, Storage, SyntaxForm, Version};

/// `None` for OpenMP's own atoms, and where OpenACC does not say what the feature means on a device.
pub(crate) fn since(atom: Atom) -> Option<Version> {
    match atom {
        Atom::Directive(index, _) => {
            matches!(DIRECTIVES[index], [Leaf::Call | Leaf::HostCall]).then_some(Acc2_6)
        }
        Atom::Form(form) => form_since(form),
        Atom::SyntaxForm(syntax_form) => syntax_form_since(syntax_form),
        Atom::Option(option) => (option != BuildOption::SimdClones).then_some(Acc2_6),
        _ => None,
    }
}

/// Where that depends on the language. C's library need not be on a device (§2.15.1), and C++'s is a matter of calls.
pub(crate) fn exists_at(atom: Atom, version: Version, language: Language) -> bool {
    match (atom, language) {
        (Atom::Form(Form::IntrinsicMath), Language::C | Language::Cxx)
        | (Atom::Form(Form::Vla), Language::Fortran) => false,
        (Atom::Form(Form::Complex), Language::Cxx) => version >= Acc3_3,
        (Atom::SyntaxForm(SyntaxForm::Block), Language::Fortran) => version >= Acc3_1,
        _ => true,
    }
}

fn form_since(form: Form) -> Option<Version> {
    use Form::*;
    match form {
        MapSection
        | ImplicitMap
        | ComputedStart
        | Chunks
        | EnteredChunks
        | PrivateArray
        | Member
        | AttachLater
        | DynamicArray
        | GlobalVariable
        | CommonBlock
        | NamedConstant
        | ConstantTable
        | Enumerator
        | Initialised
        | Record
        | NestedType
        | ExtendedType
        | StructPointer
        | DerivedArray
        | DerivedAssign
        | Union
        | Bitfield
        | PointerComponent
        | AllocComponent
        | DeclaredAllocComponent
        | ComponentsInArray
        | DynamicStructures
        | LinkedStructures
        | Alias
        | Repoint
        | Reallocate
        | MoveAlloc
        | VlaMapped
        | LongDouble
        | Unsigned
        | UnsignedIndex
        | Complex
        | Character
        | CharacterArray
        | Int8Index
        | IntrinsicBits
        | IntrinsicConversion
        | IntrinsicMath
        | ModuloInt8
        | RoutineCall
        | Orphaned
        | LoopInRoutine
        | OptionalRoutine
        | AssumedShape
        | AssumedShapeOnHost
        | AssumedSize
        | SequenceAssociation
        | OptionalPresent
        | OptionalAbsent
        | Function
        | Recursion
        | StructByValue
        | AdjustableArray
        | ContiguousDummy
        | DescriptorDummy
        | StructureDummy
        | Intent
        | SectionActual
        | GappedActual
        | OtherShapes
        | SeveralCalls
        | ProcedureLocal
        | BoundsInquiry
        | SeveralFiles
        | CallAcrossFiles
        | LinkOrder
        | Archive
        | MainInArchive
        | SharedLibrary
        | Submodule
        | Reference
        | ReferenceInClause
        | Template
        | Vla => Some(Acc2_6),
        ReductionSection => Some(Acc2_7),
        CaptureByCopy | CaptureByReference | CapturedPointer | GenericLambda => Some(Acc3_0),
        ReferenceMember => Some(Acc3_3),
        _ => None,
    }
}

/// What calls a function that no directive can name waits for 3.3, which gives each an implicit `routine`.
fn syntax_form_since(syntax_form: SyntaxForm) -> Option<Version> {
    use SyntaxForm::*;
    match syntax_form {
        ArraySyntax | Reshape | Where | Sum | DotProduct | Matmul | Count | Maxval | Any | Maxloc
        | SelectCase | While | Cycle | Exit | Associate | Block | Internal | Pure | Elemental | Generic
        | External | Restrict | BindC | Method | CallOperator | ExplicitThis | ReferenceVariables
        | FunctionInNamespace | ConstexprFunction | Deduced | TemplateArgument | StructuredBinding
        | StdVector | VariableInNamespace | ConstexprVariable | ClassTemplate => Some(Acc2_6),
        Lambda | DefaultCapture | NamedClosure => Some(Acc3_0),
        DoConcurrent | RangeFor => Some(Acc3_1),
        FunctionObject | StaticMethod | StdArray | StdSpan | StdAlgorithm => Some(Acc3_3),
        _ => None,
    }
}

/// The atoms of a variable that a `declare` directive at file or module scope lists.
pub(crate) fn declared_atoms(storage: Storage) -> Option<Vec<Atom>> {
    let forms: &[Form] = match storage {
        Storage::Declared => &[Form::DeclareCreate],
        Storage::Common => &[Form::DeclareCreate, Form::CommonBlock],
        Storage::To => &[Form::DeclareCopyin],
        Storage::Link => &[Form::DeclareLink],
        _ => return None,
    };
    let forms = [Form::GlobalVariable].iter().chain(forms).copied().map(Atom::Form);
    Some([AccLeaf::Declare.into()].into_iter().chain(forms).collect())
}
