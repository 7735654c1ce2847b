//! The features of a program that are neither directives nor clauses, and their names.

use offuzz_grammar::pattern::{Fact, ItemShape};
use offuzz_grammar::{Atom, BuildOption, Case, Form, Language, Model, Pattern, Scalar, SyntaxForm};

pub(crate) struct Feature {
    pub fact: Fact,
    pub name: String,
    /// Whether a narrower feature says all that it does.
    pub is_implied: bool,
    /// Whether it is a kind of list item, and so reads well after "`map` of".
    pub is_item: bool,
}

/// What the fact is a kind of. To name both would say nothing more.
fn wider(fact: Fact) -> Option<Fact> {
    use Form::*;
    let wider = match fact.atom()? {
        Atom::Form(LinkedStructures) => PointerComponent,
        Atom::Form(NestedMapper | MapperOnArray | MapperOfExtendedType | DefaultMapper) => DeclareMapper,
        Atom::Form(FunctionTable) => FunctionPointer,
        // The tree has these as other spellings of a type, which the program then lacks.
        Atom::Form(LongDouble) => return Some(Fact::Element(Scalar::F64)),
        Atom::Form(Character | CharacterArray) => return Some(Fact::Element(Scalar::Bool)),
        Atom::Form(Member | DerivedArray | NestedType | ExtendedType | StructPointer) => Record,
        Atom::Form(PointerComponent | PolymorphicDummy | StructByValue) => Record,
        _ => return None,
    };
    Some(Fact::Atom(wider.into()))
}

/// Where one change takes out two of these, the earlier is named.
#[rustfmt::skip]
const FORMS: &[(Form, &str)] = &[
    (Form::StridedUpdate, "a strided section"), (Form::ZeroLengthSection, "a section of length zero"),
    (Form::MapTwice, "a variable in two maps"), (Form::ImplicitMap, "an implicit map"),
    (Form::NestedMapper, "nested mappers"), (Form::MapperOnArray, "a mapper for an array"),
    (Form::MapperOfExtendedType, "a mapper for an extended type"), (Form::DefaultMapper, "a default mapper"),
    (Form::DeclareMapper, "`declare mapper`"), (Form::DeclareReduction, "a user-defined reduction"),
    (Form::AllocateDirective, "the `allocate` directive"), (Form::GroupPrivate, "`groupprivate`"),
    (Form::DeviceLocal, "a `local` variable"),
    (Form::LinkedStructures, "a recursive structure"), (Form::PointerToPointer, "an array of pointers"),
    (Form::PointerComponent, "a pointer member"), (Form::AllocComponent, "an allocatable component"),
    (Form::AllocComponentWhole, "an allocatable component"), (Form::StructPointer, "a pointer to a structure"),
    (Form::DerivedArray, "an array of structures"), (Form::ExtendedType, "an extended type"),
    (Form::NestedType, "nested structures"), (Form::Union, "a union"), (Form::Bitfield, "a bit-field"),
    (Form::PolymorphicDummy, "a polymorphic argument"), (Form::StructByValue, "a structure passed by value"),
    (Form::Member, "a member of a structure"), (Form::Record, "a structure"),
    (Form::Link, "a `link` variable"), (Form::CommonBlock, "a common block"), (Form::SaveLocal, "a static local"),
    (Form::ConstantTable, "a constant array"), (Form::NamedConstant, "a named constant"),
    (Form::Enumerator, "an enumerator"), (Form::DeclareLink, "a `declare link` variable"),
    (Form::DeclareCopyin, "a `declare copyin` variable"), (Form::DeclareCreate, "a `declare create` variable"),
    (Form::GlobalVariable, "a `declare target` variable"),
    (Form::Vla, "an array of run-time size"), (Form::VlaMapped, "an array of run-time size"),
    (Form::PrivateArrayDynamic, "an array of run-time size"), (Form::PrivateArray, "a private array"),
    (Form::DynamicArray, "an allocated array"), (Form::Allocate, "an allocation on the device"),
    (Form::Complex, "a complex type"), (Form::LongDouble, "`long double`"), (Form::Character, "a character type"),
    (Form::CharacterArray, "a character type"),
    (Form::UnsignedIndex, "an unsigned loop variable"), (Form::Unsigned, "an unsigned type"),
    (Form::NonRectangular, "a non-rectangular loop nest"), (Form::QueryIdentity, "an `omp_get_` call"),
    (Form::Recursion, "recursion"), (Form::FunctionTable, "a table of functions"),
    (Form::FunctionPointer, "a function pointer"), (Form::OptionalAbsent, "an absent argument"),
    (Form::OptionalPresent, "an optional argument"), (Form::OptionalRoutine, "an optional argument"),
    (Form::AssumedShape, "an assumed-shape argument"), (Form::AssumedShapeOnHost, "an assumed-shape argument"),
    (Form::AssumedSize, "an assumed-size argument"), (Form::AdjustableArray, "an adjustable array"),
    (Form::SectionActual, "a section as an argument"), (Form::SharedLibrary, "a shared library"),
    (Form::Archive, "a static library"), (Form::Submodule, "a submodule"), (Form::SeveralFiles, "several files"),
];

/// What only C++ has. These come before the others, and likewise in this order.
#[rustfmt::skip]
const OF_CXX: &[(Atom, &str)] = {
    use {Atom::{Form as F, SyntaxForm as S}, Form::*, SyntaxForm::*};
    &[
        (S(MappedClosure), "a closure in `map`"), (S(FirstprivateClosure), "a closure in `firstprivate`"),
        (F(CapturedThis), "a lambda that captures `this`"), (F(GenericLambda), "a generic lambda"),
        (S(Forall), "a closure passed to a template"), (S(HostClosure), "a closure from the host"),
        (F(CapturedPointer), "a captured pointer"), (F(CaptureByReference), "a capture by reference"),
        (F(CaptureByCopy), "a capture by copy"), (S(DefaultCapture), "a default capture"),
        (F(TargetInLambda), "an enclosing lambda"), (S(Lambda), "a lambda"),
        (S(Virtual), "a virtual call"), (S(ObjectOnHeap), "`new`"), (S(InConstructor), "a constructor"),
        (S(InDestructor), "a destructor"), (S(FunctionObject), "a function object"),
        (S(ExplicitThis), "`this->`"), (F(ThisInClause), "a member of `this` in a clause"),
        (S(CallOperator), "`operator()`"), (F(TargetInMethod), "an enclosing member function"),
        (S(Method), "a member function"), (S(StaticMethod), "a static member function"),
        (S(StaticMember), "a static data member"), (F(GlobalObject), "a global object"),
        (S(CopyConstructor), "a copy constructor"), (S(Destructor), "a destructor"),
        (S(UserConstructor), "a constructor"), (F(MemberInitialiser), "a member initializer"),
        (S(CompoundAssignment), "`operator+=`"), (S(ClassTemplate), "a class template"),
        (S(StructuredBinding), "a structured binding"), (S(RangeFor), "a range-based `for`"),
        (F(ReferenceMember), "a reference member"), (F(ReferenceInClause), "a reference in a clause"),
        (S(ReferenceVariables), "a reference variable"), (F(Reference), "a reference parameter"),
        (S(StdSpan), "`std::span`"), (S(StdVector), "`std::vector`"), (S(StdArray), "`std::array`"),
        (S(StdPair), "`std::pair`"), (S(StdAlgorithm), "`std::min` or `std::max`"),
        (S(TemplateArgument), "a non-type template parameter"), (F(Template), "a function template"),
        (S(Deduced), "a deduced type"), (S(ConstexprFunction), "a `constexpr` function"),
        (S(ConstexprVariable), "a `constexpr` variable"), (S(VariableInNamespace), "a namespace"),
        (S(FunctionInNamespace), "a namespace"), (S(Attributes), "directives as attributes"),
    ]
};

/// The features that OpenACC has other names for. Its `kernels` does not make a scalar firstprivate.
const IN_OPENACC: &[(Fact, &str)] = &[
    (Fact::Atom(Atom::Form(Form::ImplicitMap)), "an implicit data clause"),
    (Fact::Atom(Atom::Form(Form::GlobalVariable)), "a `declare` variable"),
    (Fact::Unlisted, "an unlisted scalar"),
];

/// Where it stands among features, and its name. `None` for one that has no name that a reader would know.
fn named(fact: Fact, language: Language) -> Option<(usize, String)> {
    let typed = |what: &str, scalar: Scalar| format!("{what} `{}`", scalar.name(language));
    if let Some(rank) = OF_CXX.iter().position(|&(atom, _)| fact == Fact::Atom(atom)) {
        return Some((rank, OF_CXX[rank].1.into()));
    }
    let (rank, name) = match fact {
        Fact::Atom(Atom::Form(form)) => {
            let (rank, (_, name)) = FORMS.iter().enumerate().find(|(_, row)| row.0 == form)?;
            let name = match language == Language::Fortran {
                true => name.replace("structure", "derived type").replace("member", "component"),
                false => name.to_string(),
            };
            return Some((OF_CXX.len() + rank, name));
        }
        Fact::Atom(Atom::SyntaxForm(syntax_form)) => (0, statement_name(syntax_form, language)?.into()),
        Fact::Atom(Atom::Option(option)) => (0, option_name(option).into()),
        Fact::Unlisted => (1, "an implicitly firstprivate scalar".into()),
        Fact::ComputedLength => (2, "a section of run-time length".into()),
        Fact::Offset => (3, "a section at an offset".into()),
        Fact::Section => (4, "an array section".into()),
        Fact::Rank(1) => (9, "an array".into()),
        Fact::Rank(rank) => (8 - rank.min(3), format!("an array of rank {rank}")),
        Fact::OfElement => (9, "an array element".into()),
        Fact::Element(scalar) if scalar != Scalar::I32 => (10, typed("type", scalar)),
        Fact::Counter(scalar) => (10, typed("a loop variable of type", scalar)),
        Fact::WideArgument => (11, "a 64-bit argument".into()),
        Fact::ComputedArgument => (12, "a non-constant argument".into()),
        Fact::NoTrips => (13, "an empty iteration space".into()),
        Fact::Downward => (13, "a loop that counts down".into()),
        Fact::Stepped => (14, "a non-unit step".into()),
        Fact::ComputedBounds => (15, "non-constant bounds".into()),
        _ => return None,
    };
    Some((OF_CXX.len() + FORMS.len() + rank, name))
}

fn statement_name(syntax_form: SyntaxForm, language: Language) -> Option<&'static str> {
    let in_fortran = |fortran, other| if language == Language::Fortran { fortran } else { other };
    Some(match syntax_form {
        SyntaxForm::ArraySyntax => "an array assignment",
        SyntaxForm::Reshape => "`reshape`",
        SyntaxForm::Where => "`where`",
        SyntaxForm::DoConcurrent => "`do concurrent`",
        SyntaxForm::Sum => "`sum`",
        SyntaxForm::DotProduct => "`dot_product`",
        SyntaxForm::Matmul => "`matmul`",
        SyntaxForm::Associate => "`associate`",
        SyntaxForm::Block => in_fortran("`block`", "a local variable"),
        SyntaxForm::While => in_fortran("`do while`", "`while`"),
        SyntaxForm::Stop => "`stop`",
        SyntaxForm::ErrorStop => "`error stop`",
        SyntaxForm::SelectCase => in_fortran("`select case`", "`switch`"),
        SyntaxForm::Cycle => in_fortran("`cycle`", "`continue`"),
        SyntaxForm::Exit => in_fortran("`exit`", "`break`"),
        SyntaxForm::Print => in_fortran("`print`", "`printf`"),
        SyntaxForm::Internal => "an internal procedure",
        SyntaxForm::BoundPass | SyntaxForm::BoundNopass => "a type-bound procedure",
        SyntaxForm::Elemental => "an elemental procedure",
        SyntaxForm::Generic => "a generic interface",
        SyntaxForm::DefinedOperator => "a defined operator",
        SyntaxForm::RectangularCopy => "`omp_target_memcpy_rect`",
        SyntaxForm::AsynchronousCopy => "an asynchronous copy",
        SyntaxForm::StagedCopy => "a copy within the device",
        SyntaxForm::MappedPointer => "`omp_get_mapped_ptr`",
        _ => return None,
    })
}

/// Those that the trigger asks for and the case has, the most particular first.
pub(crate) fn features(trigger: &Pattern, case: &Case) -> Vec<Feature> {
    let mut facts = trigger.declares.concat();
    facts.extend(trigger.anywhere.iter().copied().map(Fact::Atom));
    for site in trigger.all_sites() {
        facts.extend(site.facts.iter().copied().chain(site.items.iter().flat_map(ItemShape::facts)));
    }
    let held = facts.into_iter().filter(|&fact| has(case, fact));
    let mut ranked = Vec::from_iter(held.filter_map(|fact| Some((named(fact, trigger.language)?, fact))));
    ranked.sort_by_key(|((rank, _), _)| *rank);
    let mut features: Vec<Feature> = Vec::new();
    for ((_, name), fact) in ranked {
        let renamed = IN_OPENACC.iter().find(|row| row.0 == fact && case.model() == Model::OpenAcc);
        let is_behind_pointers = matches!(fact, Fact::Rank(3..))
            && features.iter().any(|earlier| earlier.fact == Fact::Atom(Form::PointerToPointer.into()));
        let name = match renamed {
            Some(row) => row.1.into(),
            None if is_behind_pointers => "rows behind an array of pointers".into(),
            None => name,
        };
        let is_item = name.contains("section") && !name.contains("argument") || name.starts_with("an array");
        // A strided section is a section, and a section is of an array.
        let is_implied = features.iter().any(|earlier| {
            matches!(fact, Fact::Section | Fact::Rank(1)) && earlier.is_item
                || std::iter::successors(wider(earlier.fact), |&it| wider(it)).any(|it| it == fact)
        });
        if features.iter().all(|earlier| earlier.name != name) {
            features.push(Feature { fact, name, is_implied, is_item });
        }
    }
    features
}

pub(crate) fn has(case: &Case, fact: Fact) -> bool {
    let in_constructs = case.constructs().any(|(_, construct)| {
        Fact::of_construct(case, construct).contains(&fact)
            || construct.operand_facts(case).iter().any(|(_, facts)| facts.contains(&fact))
    });
    in_constructs
        || case.used().into_iter().any(|variable| Fact::of_declaration(case, variable).contains(&fact))
        || fact.atom().is_some_and(|atom| case.build_atoms().contains(&atom))
        || fact.atom().is_some_and(|atom| atom.is_only_in_cxx() && case.atoms(Language::Cxx).contains(&atom))
}

/// Each family has its own flag for it, which the ticket's command shows.
pub(crate) fn option_name(option: BuildOption) -> &'static str {
    match option {
        BuildOption::Debug => "debug information",
        BuildOption::Size => "optimisation for size",
        BuildOption::Lto => "link-time optimisation",
        BuildOption::Pic => "position-independent code",
        BuildOption::NoInline => "the flag that stops inlining",
        BuildOption::UnrollLoops => "loop unrolling",
        BuildOption::DeviceLto => "link-time optimisation on the device",
        BuildOption::DeviceO3 => "`-O3` on the device",
        BuildOption::DeviceChecks => "the device runtime's checks",
        BuildOption::SimdClones => "automatic SIMD clones",
        BuildOption::Cxx20 => "C++20",
    }
}
