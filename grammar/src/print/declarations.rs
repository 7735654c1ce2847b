//! The declarative directives that a case's clauses and variables call for, in either language.

use std::collections::BTreeSet;

use super::directive::Speller;
use super::names;
use crate::{
    Expr, Keyword, MapType, Mapper, Model, Modifier, Place, Reduction, Role, Storage, SyntaxForm, Type,
    VarId, Variable, Version,
};

impl Speller<'_> {
    /// Each `declare reduction` once, but for those that come with an operator of Fortran.
    pub(super) fn reductions(self) -> Vec<String> {
        let clauses =
            self.case.clauses_with(Keyword::Declared).filter(|it| !self.case.reduces_by_operator(it));
        let reductions = clauses.flat_map(|clause| {
            clause.sharing().filter_map(move |(sharing, variable)| {
                let (op, ty) = (sharing.operator()?, self.case[variable].ty.picked());
                let has_operator =
                    ty.structure().is_some_and(|id| self.case[id].has(SyntaxForm::CompoundAssignment));
                let combiner = match op {
                    Reduction::Plus | Reduction::Minus if has_operator => "omp_out += omp_in".into(),
                    _ => self.combination(op, ty, ["omp_out", "omp_out", "omp_in"]),
                };
                Some(self.reduction(&names::declared_reduction(clause, op), op, ty, &combiner))
            })
        });
        let mut seen = BTreeSet::new();
        reductions.filter(|directive| seen.insert(directive.clone())).collect()
    }

    /// Each `declare mapper`, after those of the structures inside its own.
    pub(super) fn mappers(self) -> Vec<String> {
        let mut mappers = Vec::from_iter(&self.case.mappers);
        mappers.sort_by_key(|mapper| self.case[mapper.variable].ty.structure());
        mappers.into_iter().map(|mapper| self.mapper(mapper)).collect()
    }

    /// For each depend object: its name, and the directives that make and destroy it.
    pub(super) fn depend_objects(self) -> BTreeSet<[String; 3]> {
        let objects = self.case.clauses_with(Keyword::Depobj).map(|clause| {
            let name = names::depend_object(self.case, clause);
            let mut plain = clause.clone().without(Keyword::Depobj);
            plain.modifiers.retain(|modifier| matches!(modifier, Modifier::Keyword(_)));
            let again = if self.case.version >= Version::V5_2 { format!("({name})") } else { String::new() };
            [
                name.clone(),
                format!("depobj({name}) {}", self.clause(&plain)),
                format!("depobj({name}) destroy{again}"),
            ]
        });
        objects.collect()
    }

    /// `name` is the variable's, or that of its common block.
    pub(super) fn global(self, variable: VarId, name: &str) -> String {
        let name = names::unqualified(name);
        if self.case.model() == Model::OpenAcc {
            return super::openacc::declare(self.case[variable].storage, name);
        }
        let clause = match self.case[variable].storage {
            Storage::Enter => " enter",
            Storage::To => " to",
            Storage::Link => " link",
            Storage::DeviceLocal => " local",
            Storage::GroupPrivate => return format!("groupprivate({name})"),
            _ => "",
        };
        format!("declare target{clause}({name})")
    }

    pub(super) fn allocation(self, variable: VarId) -> String {
        let Variable { name, ty, .. } = &self.case[variable];
        let align = if self.case.version >= Version::V5_1 && !ty.is_scalar() { " align(64)" } else { "" };
        format!("allocate({name}) allocator(omp_default_mem_alloc){align}")
    }

    /// The assignment that gives the first of these objects the combined values of the other two.
    pub(super) fn combination(self, op: Reduction, ty: &Type, names: [&str; 3]) -> String {
        let (fields, scalar) = self.case.sole_scalar(ty).expect("a reduction has one scalar to combine");
        let mut operands = self.case.without_body();
        let [result, left, right] = names.map(|name| {
            Expr::load(
                scalar,
                Place { fields: fields.clone(), ..operands.declare(name, ty.clone(), Role::Data).into() },
            )
        });
        let combiner = if op == Reduction::Minus { Reduction::Plus } else { op }.operator();
        let value = |expr: &Expr| operands.expr_text(expr, self.language);
        format!("{} = {}", value(&result), value(&Expr::binary(combiner, left, right)))
    }

    pub(super) fn reduction(self, name: &str, op: Reduction, ty: &Type, combiner: &str) -> String {
        let (_, scalar) = self.case.sole_scalar(ty).expect("a reduction has one scalar to combine");
        let identity = self.case.expr_text(&Expr::constant(scalar, op.identity(scalar)), self.language);
        // Without an initialiser a private copy is constructed as any other object is.
        let initialiser = match self.case.starts_as_identity(ty, op) {
            true => String::new(),
            false => {
                format!(" initializer(omp_priv = {})", self.case.object_of(ty, &identity, self.language))
            }
        };
        format!("declare reduction({name}: {}: {combiner}){initialiser}", self.bare_type(ty))
    }

    /// A scalar or a structure, as a directive names it.
    fn bare_type(self, ty: &Type) -> String {
        ty.structure().map_or_else(
            || self.case.type_name(ty, None, self.language),
            |id| self.case.structure_name(id, self.language),
        )
    }

    fn mapper(self, mapper: &Mapper) -> String {
        let variable = &self.case[mapper.variable];
        let name = mapper.name.map(|_| format!("{}: ", names::mapper(mapper.name))).unwrap_or_default();
        let between = if self.language.is_like_c() { "" } else { " ::" };
        let clauses =
            mapper.clauses.iter().map(|clause| self.clause(&clause.clone().without(MapType::Tofrom)));
        format!(
            "declare mapper({name}{}{between} {}) {}",
            self.bare_type(&variable.ty),
            variable.name,
            Vec::from_iter(clauses).join(" ")
        )
    }
}
