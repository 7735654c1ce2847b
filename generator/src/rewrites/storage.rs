//! Moves a variable to the heap or to file or module scope, or declares it otherwise.

use offuzz_grammar::build::update;
use offuzz_grammar::{
    Atom, Case, Clause, ClauseKind as Kind, Construct, Direction, Encoding, Form, Indirection, Keyword,
    Language, Leaf, MapType, Node, Stmt, Storage, VarId, Version,
};
use strum::VariantArray;

use crate::choosing::Choosing;
use crate::config;
use crate::edits::map_explicitly;
use crate::rewriter::Rewriter;

impl Rewriter<'_> {
    /// Some variable that a clause lists. Mostly it is a wanted clause, or one on a wanted directive.
    fn any_listed(&mut self, case: &Case, suits: impl Fn(VarId) -> bool) -> Option<VarId> {
        let (wanted, language) = (self.features.wanted, self.language);
        let is_wanted = |construct: &Construct, clause: &Clause| {
            let directive = Atom::directive(&construct.leaves, language);
            wanted.iter().any(|&atom| atom == directive || atom.clause() == Some(clause.kind))
        };
        let beside = self.any_item(case, |construct, clause, v| is_wanted(construct, clause) && suits(v));
        let item = beside.filter(|_| self.dice.chance(config::BESIDE_WANTED));
        item.or_else(|| self.any_item(case, |_, _, variable| suits(variable))).map(|(.., variable)| variable)
    }

    /// The same of those that are still plain and local.
    pub(crate) fn any_moved(&mut self, case: &Case, suits: impl Fn(VarId) -> bool) -> Option<VarId> {
        self.any_listed(case, |variable| case[variable].is_bare() && suits(variable))
    }

    /// One of these that the version and the language have.
    fn storage_among(&mut self, suits: fn(Storage) -> bool) -> Option<Storage> {
        let exists =
            |storage: &Storage| storage.exists_in(self.language) && storage.since() <= self.case.version;
        let options: Vec<_> = Storage::VARIANTS
            .iter()
            .copied()
            .filter(|storage| suits(*storage) && exists(storage))
            .map(|storage| (storage, 1))
            .collect();
        let language = self.language;
        self.needs(&options, |storage| *storage.atoms(language).last().expect("it is not local"))
    }

    pub(super) fn dynamic_array(&mut self, case: &mut Case) -> Option<()> {
        let is_pointer =
            self.language == Language::Fortran && case.version >= Version::V5_0 && self.dice.flip();
        let array = self.any_moved(case, |v| !case[v].ty.is_scalar())?;
        self.make_dynamic(
            case,
            array,
            if is_pointer { Indirection::FortranPointer } else { Indirection::usual_in(self.language) },
        )
    }

    /// A pointer in C that no clause lists is only looked up.
    pub(super) fn make_dynamic(
        &mut self,
        case: &mut Case,
        array: VarId,
        indirection: Indirection,
    ) -> Option<()> {
        if self.language.is_like_c() && !self.dice.one_in(4) {
            map_explicitly(case, array);
        }
        crate::data::make_dynamic(case, array, indirection)
    }

    pub(super) fn name_reduction(&mut self, case: &mut Case) -> Option<()> {
        let (.., variable) = self.any_item(case, |_, clause, _| clause.operator().is_some())?;
        self.declare_reduction(case, variable)
    }

    /// An array of run-time size, or a variable that is kept in another type.
    pub(super) fn redeclare(&mut self, case: &mut Case) -> Option<()> {
        let encodings = Encoding::VARIANTS.iter().map(|&encoding| (Some(encoding), encoding.form()));
        let options = encodings.chain([(None, Form::VlaMapped)]).map(|(encoding, form)| {
            let is_text =
                encoding == Some(Encoding::Character) && self.features.favours(Form::CharacterArray);
            (encoding, self.weight_of_all(&[if is_text { Form::CharacterArray } else { form }.into()]))
        });
        let (language, options) = (self.language, options.collect::<Vec<_>>());
        let encoding = self.dice.weighted(&options)?;
        let variable = self.any_listed(case, |v| match encoding {
            Some(encoding) => {
                case[v].ty.scalar().is_some_and(|it| encoding.holds(it, language))
                    && case[v].encoding.is_none()
            }
            None => case[v].is_bare() && case[v].ty.dimensions().len() == 1,
        })?;
        match encoding {
            Some(_) => case.variables[variable.0].encoding = encoding,
            None => case.variables[variable.0].storage = Storage::Sized,
        }
        Some(())
    }

    pub(super) fn unsigned_counter(&mut self, case: &mut Case) -> Option<()> {
        let number = self.any_on_device(case, |stmt| stmt.as_loop().is_some())?;
        let counter = case.statements()[number].as_loop()?.variable;
        case.retype(&counter.into(), case[counter].ty.element().counterpart()?)?;
        // A subscript needs no cast.
        case.walk_mut(&mut |stmt| {
            stmt.rewrite_places(&mut |place| {
                for subscript in &mut place.subscripts {
                    if let Node::Convert(operand) = &subscript.node
                        && operand.loads(&counter.into())
                    {
                        *subscript = (**operand).clone();
                    }
                }
            })
        });
        self.has(Form::UnsignedIndex).then_some(())
    }

    /// What is always present moves only by `always` or by `target update`.
    pub(super) fn global(&mut self, case: &mut Case) -> Option<()> {
        let (variable, storage) = (self.any_moved(case, |_| true)?, self.storage_among(Storage::is_global)?);
        map_explicitly(case, variable);
        case.variables[variable.0].storage = storage;
        if storage == Storage::Link {
            return Some(());
        }
        let is_map = |clause: &Clause| clause.kind == Kind::Map;
        let by_update = self.dice.flip();
        let maps: Vec<_> = case
            .constructs()
            .filter_map(|(number, construct)| {
                Some((number, construct.listing(Kind::Map, variable)?.map_type()?))
            })
            .collect();
        for (number, map_type) in maps.into_iter().rev() {
            case.splice(number, |mut stmt| {
                let Stmt::Omp(construct) = &mut stmt else { return vec![stmt] };
                if !by_update || construct.outermost() != Leaf::Target {
                    let moves = !matches!(map_type, MapType::Alloc | MapType::Release | MapType::Delete);
                    construct.isolate(variable, is_map, |clause| {
                        clause.with_any(moves.then_some(Keyword::Always))
                    });
                    return vec![stmt];
                }
                construct.unlist(variable, is_map);
                [update(Direction::To, variable), stmt]
                    .into_iter()
                    .chain(map_type.copies_out().then(|| update(Direction::From, variable)))
                    .collect()
            });
        }
        Some(())
    }
}
