//! Syntax forms: the base languages' other ways to write a statement, a procedure, a variable, a structure or a whole case.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::Language;
use crate::Version::{V4_5, V5_0, V5_1};
use crate::form_row::{ALL, CXX, FORTRAN, FormRow, LIKE_C};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum SyntaxForm {
    // Of a loop whose trips do not depend on each other.
    ArraySyntax,
    Reshape,
    Where,
    DoConcurrent,

    // Of a loop that accumulates into one place.
    Sum,
    DotProduct,
    Matmul,
    Count,
    Maxval,
    Any,
    /// The loop assigns a value, and the place gets the number of the first trip with the largest.
    Maxloc,

    // Of other statements.
    /// A chain of branches that compare one integer with constants.
    SelectCase,
    While,
    /// A branch at the end of a loop.
    Cycle,
    /// A loop that ends with a branch. It stops at the first trip that does not take the branch.
    Exit,
    Associate,
    /// It declares a variable.
    Block,
    /// These three have no block, and a condition that never holds.
    Stop,
    ErrorStop,
    Print,

    // Of a procedure.
    /// It is contained in its one caller.
    Internal,
    /// The type of its first argument has it as a binding.
    BoundPass,
    /// The same, and that argument is only there to call it by.
    BoundNopass,
    Pure,
    Elemental,
    /// A function that is called by a generic name.
    Generic,
    /// In C, it is not `static`.
    External,
    /// In C, its pointers are `restrict`.
    Restrict,
    BindC,

    // Of a procedure in C++.
    /// It is written at its one call. Its [captured](crate::Dummy::is_captured) arguments go into the closure.
    Lambda,
    DefaultCapture,
    /// The closure is a variable.
    NamedClosure,
    /// It is a class, whose members are the captured arguments. Each call makes an object.
    FunctionObject,
    /// The call goes through a base class, whose own function does nothing.
    Virtual,
    ObjectOnHeap,
    InConstructor,
    InDestructor,
    /// The closure or the object is made on the host, just before the target construct around its one call.
    HostClosure,
    /// That construct has it in a `map` clause, or in a `firstprivate` clause.
    MappedClosure,
    FirstprivateClosure,
    /// That construct stands in a function template, which gets the closure.
    Forall,
    /// Its first argument is `this`.
    Method,
    CallOperator,
    StaticMethod,
    /// It is a block at its one call, which declares the dummy arguments.
    ReferenceVariables,
    FunctionInNamespace,
    ConstexprFunction,

    // Of a variable in C++.
    /// A dummy argument whose type is a template's parameter, or `auto`.
    Deduced,
    /// A dummy argument that is itself a template's parameter.
    TemplateArgument,
    /// The members of `this` are named through it.
    ExplicitThis,
    StructuredBinding,
    StdArray,
    /// A pointer whose target a vector owns.
    StdVector,
    StdSpan,
    /// The loops over all of this array are written so; see [`Case::ranged_array`](crate::Case::ranged_array).
    RangeFor,
    StaticMember,
    VariableInNamespace,
    ConstexprVariable,

    // Of an array that a [`Leaf::Buffer`](crate::Leaf::Buffer) lists.
    RectangularCopy,
    /// A `taskwait` follows each copy.
    AsynchronousCopy,
    /// It goes by way of the middle of a larger buffer on the device.
    StagedCopy,
    /// A `target data` construct maps it, and a routine tells its address there.
    MappedPointer,

    /// Of a derived type in Fortran. Its declared reductions stand in the module, and go by the name of an operator.
    DefinedOperator,

    // Of a structure in C++.
    /// A constructor gives the members their initial values.
    UserConstructor,
    CopyConstructor,
    /// It overwrites the members.
    Destructor,
    /// It has the `+=` or the `*=` that its reductions use.
    CompoundAssignment,
    ClassTemplate,
    StdPair,

    // Of a whole case in C++.
    Attributes,
    /// `std::min`, `std::max` and `std::abs` stand in the place of macros.
    StdAlgorithm,
}

/// What a syntax form is a way to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A loop that becomes one statement on array sections, or may run in any order.
    Array,
    Statement,
    Procedure,
    Variable,
    Structure,
    Case,
}

impl SyntaxForm {
    /// What Fortran 2008 brought waits for 5.1, and what is polymorphic for 5.0.
    #[rustfmt::skip]
    pub(crate) fn row(self) -> FormRow {
        use SyntaxForm::*;
        let (id, since, languages) = match self {
            ArraySyntax => ("base.device.array_syntax", V4_5, FORTRAN),
            Reshape => ("base.device.intrinsic_reshape", V4_5, FORTRAN),
            Where => ("base.device.where", V4_5, FORTRAN),
            DoConcurrent => ("base.device.do_concurrent", V5_1, FORTRAN),
            Sum => ("base.device.intrinsic_sum", V4_5, FORTRAN),
            DotProduct => ("base.device.intrinsic_dot_product", V4_5, FORTRAN),
            Matmul => ("base.device.intrinsic_matmul", V4_5, FORTRAN),
            Count => ("base.device.intrinsic_count", V4_5, FORTRAN),
            Maxval => ("base.device.intrinsic_maxval", V4_5, FORTRAN),
            Any => ("base.device.intrinsic_any", V4_5, FORTRAN),
            Maxloc => ("base.device.intrinsic_maxloc", V4_5, FORTRAN),
            SelectCase => ("base.device.select_case", V4_5, ALL),
            While => ("base.device.while", V4_5, LIKE_C),
            Cycle => ("base.device.cycle", V4_5, ALL),
            Exit => ("base.device.exit_cycle", V4_5, ALL),
            Associate => ("base.device.associate", V4_5, FORTRAN),
            Block => ("base.device.block", V5_1, ALL),
            Stop => ("base.device.stop", V4_5, FORTRAN),
            ErrorStop => ("base.device.error_stop", V5_1, FORTRAN),
            Print => ("base.device.print", V4_5, ALL),
            Internal => ("base.device.internal_procedure", V4_5, FORTRAN),
            BoundPass => ("base.device.type_bound_pass", V5_0, FORTRAN),
            BoundNopass => ("base.device.type_bound_nopass", V5_0, FORTRAN),
            Pure => ("base.device.pure", V4_5, FORTRAN),
            Elemental => ("base.device.elemental", V4_5, FORTRAN),
            Generic => ("base.device.generic_interface", V4_5, FORTRAN),
            External => ("base.procedure.external", V4_5, LIKE_C),
            Restrict => ("base.procedure.restrict", V4_5, &[Language::C][..]),
            BindC => ("base.procedure.bind_c", V4_5, FORTRAN),
            Lambda => ("cxx.lambda", V5_0, CXX),
            DefaultCapture => ("cxx.lambda.default_capture", V5_0, CXX),
            NamedClosure => ("cxx.lambda.named", V5_0, CXX),
            FunctionObject => ("cxx.function_object", V5_0, CXX),
            Virtual => ("cxx.function_object.virtual_call", V5_0, CXX),
            ObjectOnHeap => ("cxx.function_object.new_delete", V5_1, CXX),
            InConstructor => ("cxx.function_object.constructor", V5_0, CXX),
            InDestructor => ("cxx.function_object.destructor", V5_0, CXX),
            HostClosure => ("cxx.closure.made_on_host", V5_0, CXX),
            MappedClosure => ("cxx.closure.mapped", V5_0, CXX),
            FirstprivateClosure => ("cxx.closure.firstprivate", V5_0, CXX),
            Forall => ("cxx.closure.forall", V5_0, CXX),
            Method => ("cxx.method", V5_0, CXX),
            CallOperator => ("cxx.method.operator", V5_0, CXX),
            StaticMethod => ("cxx.class.static_function", V4_5, CXX),
            ReferenceVariables => ("cxx.reference.variable", V5_0, CXX),
            FunctionInNamespace => ("cxx.namespace.function", V4_5, CXX),
            ConstexprFunction => ("cxx.constexpr.function", V5_0, CXX),
            Deduced => ("cxx.template.deduced_type", V4_5, CXX),
            TemplateArgument => ("cxx.template.constant", V4_5, CXX),
            ExplicitThis => ("cxx.method.explicit_this", V5_0, CXX),
            StructuredBinding => ("cxx.structured_binding", V5_1, CXX),
            StdArray => ("cxx.std.array", V5_1, CXX),
            StdVector => ("cxx.std.vector", V5_1, CXX),
            StdSpan => ("cxx.std.span", V5_1, CXX),
            RangeFor => ("cxx.range_for", V5_0, CXX),
            StaticMember => ("cxx.class.static_member", V5_0, CXX),
            VariableInNamespace => ("cxx.namespace.variable", V4_5, CXX),
            ConstexprVariable => ("cxx.constexpr.variable", V5_0, CXX),
            RectangularCopy => ("form.omp.target_memcpy_rect", V4_5, LIKE_C),
            AsynchronousCopy => ("form.omp.target_memcpy_async", V5_1, LIKE_C),
            StagedCopy => ("form.omp.target_memcpy_within_device", V4_5, LIKE_C),
            MappedPointer => ("form.omp.get_mapped_ptr", V5_1, LIKE_C),
            DefinedOperator => ("base.device.defined_operator", V4_5, FORTRAN),
            UserConstructor => ("cxx.class.constructor", V5_0, CXX),
            CopyConstructor => ("cxx.class.copy_constructor", V5_0, CXX),
            Destructor => ("cxx.class.destructor", V5_0, CXX),
            CompoundAssignment => ("cxx.class.operator", V5_0, CXX),
            ClassTemplate => ("cxx.class.template", V5_0, CXX),
            StdPair => ("cxx.std.pair", V5_0, CXX),
            Attributes => ("cxx.attributes", V5_1, CXX),
            StdAlgorithm => ("cxx.std.algorithm", V5_0, CXX),
        };
        let section = match self.subject() {
            _ if matches!(self, HostClosure | MappedClosure | Forall) => "6.0 §7.9.6",
            _ if self == RangeFor => "5.2 §4.4.1",
            _ if self == Attributes => "5.2 §3.1",
            _ if self == DefinedOperator => "5.2 §5.5.11",
            _ if self.is_of_buffer() => "5.2 §18.8",
            Subject::Array | Subject::Statement | Subject::Variable | Subject::Case => "5.2 §13.8",
            Subject::Procedure => "6.0 §9.9",
            Subject::Structure => "5.2 §5.3",
        };
        FormRow { id, section, since, languages }
    }

    pub fn subject(self) -> Subject {
        use SyntaxForm::*;
        match self {
            ArraySyntax | Reshape | Where | DoConcurrent => Subject::Array,
            Sum | DotProduct | Matmul | Count | Maxval | Any | Maxloc => Subject::Array,
            SelectCase | While | Cycle | Exit | Associate | Block => Subject::Statement,
            Stop | ErrorStop | Print => Subject::Statement,
            Internal | BoundPass | BoundNopass | Pure | Elemental | Generic | External => Subject::Procedure,
            Restrict | BindC | Lambda | DefaultCapture | NamedClosure | FunctionObject => Subject::Procedure,
            Virtual | ObjectOnHeap | InConstructor | InDestructor | HostClosure => Subject::Procedure,
            MappedClosure | FirstprivateClosure | Forall | Method | CallOperator => Subject::Procedure,
            StaticMethod | ReferenceVariables | FunctionInNamespace | ConstexprFunction => Subject::Procedure,
            Deduced | TemplateArgument | ExplicitThis | StructuredBinding | StdArray => Subject::Variable,
            StdVector | StdSpan | RangeFor | StaticMember => Subject::Variable,
            VariableInNamespace | ConstexprVariable => Subject::Variable,
            UserConstructor | CopyConstructor | Destructor | CompoundAssignment => Subject::Structure,
            RectangularCopy | AsynchronousCopy | StagedCopy | MappedPointer => Subject::Variable,
            ClassTemplate | StdPair | DefinedOperator => Subject::Structure,
            Attributes | StdAlgorithm => Subject::Case,
        }
    }

    /// It only says more of one of these.
    pub fn refines(self) -> &'static [SyntaxForm] {
        use SyntaxForm::*;
        match self {
            DefaultCapture | NamedClosure => &[Lambda],
            Virtual | ObjectOnHeap | InConstructor | InDestructor => &[FunctionObject],
            HostClosure => &[Lambda, FunctionObject],
            MappedClosure | FirstprivateClosure | Forall => &[HostClosure],
            CallOperator => &[Method],
            _ => &[],
        }
    }

    /// Whether it needs a header of C++'s library.
    pub fn is_of_library(self) -> bool {
        use SyntaxForm::*;
        matches!(self, StdArray | StdVector | StdSpan | StdPair | StdAlgorithm)
    }

    pub fn is_of_buffer(self) -> bool {
        use SyntaxForm::*;
        matches!(self, RectangularCopy | AsynchronousCopy | StagedCopy | MappedPointer)
    }

    pub fn never_runs(self) -> bool {
        matches!(self, SyntaxForm::Stop | SyntaxForm::ErrorStop | SyntaxForm::Print)
    }

    /// Whether it does just what its block does, and so may hold any construct.
    pub(crate) fn is_transparent(self) -> bool {
        matches!(self, SyntaxForm::SelectCase | SyntaxForm::While | SyntaxForm::Cycle)
    }
}
