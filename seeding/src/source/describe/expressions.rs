//! The facts that code has by its operations, its calls and its assignments.

use offuzz_grammar::pattern::Fact;
use offuzz_grammar::{Atom, BinaryOp, Form, Language, Leaf, Model, Scalar, SyntaxForm, UnaryOp};

use super::Describer;
use crate::source::held;
use crate::source::syntax::{Directive, Expr, Type};

const fn form(form: Form) -> Fact {
    Fact::Atom(Atom::Form(form))
}

const fn syntax_form(syntax_form: SyntaxForm) -> Fact {
    Fact::Atom(Atom::SyntaxForm(syntax_form))
}

/// Operators and functions, each list with a fact of the code that has one of them.
type Table = &'static [(&'static str, Fact)];

const IN_BOTH: Table = &[
    (
        "omp_get_thread_num omp_get_num_threads omp_get_team_num omp_get_num_teams omp_get_level",
        form(Form::QueryIdentity),
    ),
    (
        "sqrt exp log log10 log2 pow sin cos tan asin acos atan atan2 sinh cosh tanh erf erfc hypot cbrt",
        form(Form::IntrinsicMath),
    ),
    ("complex cmplx", form(Form::Complex)),
    ("/", Fact::Binary(BinaryOp::Divide)),
    ("% mod", Fact::Binary(BinaryOp::Remainder)),
    ("min", Fact::Binary(BinaryOp::Min)),
    ("max", Fact::Binary(BinaryOp::Max)),
    ("abs", Fact::Unary(UnaryOp::Abs)),
    ("&& .and.", Fact::Binary(BinaryOp::And)),
    ("|| .or.", Fact::Binary(BinaryOp::Or)),
    ("! .not.", Fact::Unary(UnaryOp::Not)),
    ("| ior", Fact::Binary(BinaryOp::BitOr)),
    ("^ ieor", Fact::Binary(BinaryOp::BitXor)),
    ("<< shiftl", Fact::Binary(BinaryOp::ShiftLeft)),
    (">> shiftr shifta", Fact::Binary(BinaryOp::ShiftRight)),
];
const IN_C: Table = &[
    ("printf puts", syntax_form(SyntaxForm::Print)),
    ("malloc calloc free new", form(Form::Allocate)),
    ("exit abort assert", syntax_form(SyntaxForm::Stop)),
    ("fabs fmin fmax floor ceil fmod trunc round fdim tgamma", form(Form::IntrinsicMath)),
];
const IN_FORTRAN: Table = &[
    (
        "iand ior ieor not ishft ishftc shiftl shiftr shifta btest ibset ibclr ibits popcnt leadz trailz",
        form(Form::IntrinsicBits),
    ),
    ("iand", Fact::Binary(BinaryOp::BitAnd)),
    ("modulo", Fact::Binary(BinaryOp::Modulo)),
    ("int nint real dble cmplx floor ceiling", form(Form::IntrinsicConversion)),
    ("aint anint dim gamma", form(Form::IntrinsicMath)),
    ("any all", syntax_form(SyntaxForm::Any)),
    ("count", syntax_form(SyntaxForm::Count)),
    ("dot_product", syntax_form(SyntaxForm::DotProduct)),
    ("matmul", syntax_form(SyntaxForm::Matmul)),
    ("maxloc minloc", syntax_form(SyntaxForm::Maxloc)),
    ("maxval minval", syntax_form(SyntaxForm::Maxval)),
    ("reshape", syntax_form(SyntaxForm::Reshape)),
    ("sum product", syntax_form(SyntaxForm::Sum)),
    ("size lbound ubound", form(Form::BoundsInquiry)),
];

/// One variable, or calls of one function.
fn is_same_device(one: &Expr, other: &Expr) -> bool {
    match (one, other) {
        (Expr::Name(one), Expr::Name(other)) => one == other,
        (Expr::Call(one, _), Expr::Call(other, _)) => is_same_device(one, other),
        _ => false,
    }
}

impl<'a> Describer<'a> {
    pub(super) fn visit(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Block(steps) => self.block(steps),
            Expr::Assign(sides, is_compound) => self.assignment(sides, *is_compound),
            Expr::Name(_) | Expr::Member(..) | Expr::Index(..) | Expr::Call(..) => {
                self.reference(expr, false)
            }
            Expr::Operation(operator, operands) => {
                _ = self.note_built_in(operator);
                operands.iter().for_each(|operand| self.visit(operand));
            }
            Expr::Number(_) | Expr::Real(_) | Expr::Range(_) => {
                expr.operands().into_iter().for_each(|it| self.visit(it))
            }
        }
    }

    fn assignment(&mut self, [target, value]: &'a [Expr; 2], is_compound: bool) {
        self.note_store(target, is_compound || value.names_any(&|name| Some(name) == target.root()));
        let shape =
            self.scope.designated(target).map(|variable| self.scope.shape(variable)).unwrap_or_default();
        let subscripts = target.subscripts();
        let is_array =
            subscripts.iter().any(|it| it.range().is_some()) || subscripts.is_empty() && shape.rank > 0;
        let features = [
            (is_array && self.scope.language == Language::Fortran, Atom::from(SyntaxForm::ArraySyntax)),
            (!is_array && shape.record.is_some(), Form::DerivedAssign.into()),
        ];
        held(features).for_each(|atom| self.note(atom));
        self.reference(target, true);
        self.visit(value);
    }

    fn reference(&mut self, reference: &'a Expr, is_written: bool) {
        let mut part = reference;
        loop {
            part = match part {
                Expr::Member(base, _) => base,
                Expr::Index(base, arguments) | Expr::Call(base, arguments) => {
                    matches!(part, Expr::Call(..)).then(|| self.call(base, arguments));
                    arguments.iter().for_each(|argument| self.visit(argument));
                    base
                }
                Expr::Name(_) => break,
                other => return self.visit(other),
            }
        }
        // Only device code has features, and outside constructs that is a callee's.
        let binding = reference
            .root()
            .filter(|name| !self.counters.contains(name))
            .and_then(|name| self.scope.binding(name));
        let features = binding.map(|binding| self.features_here(binding)).unwrap_or_default();
        features.into_iter().filter(|atom| atom.clause().is_none()).for_each(|atom| self.note(atom));
        let is_typed = binding.is_some_and(|binding| self.scope.shape(binding.variable).record.is_some());
        if !is_typed && let Expr::Member(base, _) = reference {
            self.note(if base.subscripts().is_empty() { Form::Record } else { Form::DerivedArray });
        }
        self.note_use(reference, is_written);
    }

    /// In Fortran it may only seem to be one.
    fn call(&mut self, callee: &Expr, arguments: &[Expr]) {
        let is_data = self.scope.designated(callee).is_some_and(|variable| {
            self.scope.language == Language::C
                || !variable.bounds.is_empty()
                || matches!(variable.ty, Type::Character)
        });
        let (name, feature) = match callee {
            _ if is_data => return,
            Expr::Name(name) => (name, None),
            Expr::Member(_, name) => {
                self.scope.bound_procedure(name).map_or((name, None), |(name, atom)| (name, Some(*atom)))
            }
            _ => return,
        };
        let procedures = self.scope.procedures(name);
        let is_wide = |argument: &Expr| {
            argument.names_any(&|name| self.scalar_of(&Expr::Name(name.into())) == Some(Scalar::I64))
        };
        let is_wide_modulo = name == "modulo" && arguments.iter().any(is_wide);
        if self.model == Model::OpenMp {
            self.note_memory_routine(name, arguments);
        }
        is_wide_modulo.then(|| self.note(Form::ModuloInt8));
        self.scope.record(name).is_some().then(|| self.note(Form::DerivedAssign));
        if procedures.is_empty()
            && (self.note_built_in(name) || name.starts_with("omp_") || name == "acc_on_device")
        {
            return;
        }
        // In Fortran it may be an array of a module that is not at hand, and in C a name in capitals is a macro.
        let is_call =
            !procedures.is_empty() || self.scope.language == Language::C && name.contains(char::is_lowercase);
        if is_call {
            let forms = Vec::from_iter(
                arguments
                    .iter()
                    .enumerate()
                    .flat_map(|(place, it)| self.actual_forms(it, place, &procedures)),
            );
            forms
                .into_iter()
                .chain([Form::RoutineCall])
                .map(Atom::Form)
                .chain(feature)
                .for_each(|atom| self.note(atom));
            self.code().calls.extend(procedures);
        }
    }

    fn actual_forms(
        &self,
        argument: &Expr,
        place: usize,
        callees: &[(usize, usize)],
    ) -> impl Iterator<Item = Form> + use<> {
        let subscripts = argument.subscripts();
        let ranges = Vec::from_iter(subscripts.iter().map(|subscript| subscript.range()));
        let is_whole = |range: Option<&[Option<Expr>]>| matches!(range, Some([None, None]));
        let skips = ranges.windows(2).any(|two| !is_whole(two[0]) && two[1].is_some());
        let is_address = matches!(argument, Expr::Operation(sign, operands) if sign == "&" && matches!(operands[..], [Expr::Index(..)]));
        let takes_array = |&(file, index): &(usize, usize)| {
            let callee = &self.scope.project.files[file].unit.procedures[index];
            let mut dummies = crate::source::scope::declared(&callee.body);
            dummies.any(|dummy| Some(&dummy.name) == callee.arguments.get(place) && !dummy.bounds.is_empty())
        };
        let is_element = self.scope.language == Language::Fortran
            && !ranges.is_empty()
            && ranges.iter().all(Option::is_none)
            && self.scope.designated(argument).is_some();
        held([
            (is_address || ranges.iter().any(Option::is_some), Form::SectionActual),
            (skips || ranges.iter().flatten().any(|parts| parts.len() > 2), Form::GappedActual),
            (is_element && callees.iter().any(takes_array), Form::SequenceAssociation),
        ])
    }

    /// Returns whether the language has such an operator or function.
    fn note_built_in(&mut self, name: &str) -> bool {
        // `sqrtf` and `dsqrt` are `sqrt`.
        let (table, plain) = match self.scope.language {
            Language::C | Language::Cxx => (IN_C, name.strip_suffix(['f', 'l'])),
            Language::Fortran => (IN_FORTRAN, name.strip_prefix('d')),
        };
        let rows = IN_BOTH
            .iter()
            .chain(table)
            .filter(|(names, _)| names.split(' ').any(|it| it == name || Some(it) == plain));
        let facts = Vec::from_iter(rows.map(|&(_, fact)| fact));
        self.code().facts.extend(&facts);
        !facts.is_empty()
    }

    /// The tree has the routines as a construct.
    fn note_memory_routine(&mut self, name: &str, arguments: &[Expr]) {
        let (is_copy, is_lookup) = (name.starts_with("omp_target_memcpy"), name == "omp_get_mapped_ptr");
        if !is_copy && !is_lookup && name != "omp_target_alloc" {
            return;
        }
        let is_rectangular = name.contains("_rect");
        let devices = arguments.get(if is_rectangular { 9..11 } else { 5..7 });
        let syntax_forms = held([
            (is_lookup, SyntaxForm::MappedPointer),
            (is_rectangular, SyntaxForm::RectangularCopy),
            (name.ends_with("_async"), SyntaxForm::AsynchronousCopy),
            (devices.is_some_and(|both| is_same_device(&both[0], &both[1])), SyntaxForm::StagedCopy),
        ]);
        let leaves = &[Leaf::Buffer];
        let place = self
            .body
            .constructs
            .iter()
            .position(|construct| construct.leaves == leaves)
            .unwrap_or_else(|| {
                let line = self.body.constructs.last().map_or(1, |before| before.line);
                self.body.constructs.push(self.begun(&Directive { leaves, line, ..Directive::default() }));
                self.body.constructs.len() - 1
            });
        let atoms = syntax_forms.map(Atom::from).chain([Atom::directive(leaves, self.scope.language)]);
        self.body.constructs[place].ids.extend(atoms.filter_map(crate::vocabulary::id_of));
    }
}
