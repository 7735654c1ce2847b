//! Draws the type of a variable that is to hold some plain ones. Its productions nest freely: a structure, an array of
//! them, a pointer or an allocatable, a list or a tree, and a table of rows.

use std::collections::BTreeMap;

use offuzz_grammar::{
    Atom, Case, Dimension, Expr, Field, Form, Indirection, Language, Place, Scalar, Structure, StructureId,
    Type, VarId, Variable,
};
use strum::VariantArray;

use super::{Copying, Member, pointer_in};
use crate::choosing::Choosing;
use crate::config::{self, Percent};
use crate::rewriter::Rewriter;

/// By a structure and its pointer's field: the field that holds the number of rows in the target.
pub(super) type Lengths = BTreeMap<(StructureId, usize), usize>;

pub(super) struct Drawing<'d, 'b> {
    rewriter: &'d mut Rewriter<'b>,
    case: &'d mut Case,
    copying: Copying,
    may_point: bool,
    members: Vec<Member>,
    lengths: Lengths,
}

/// Members that will have one field, in different elements of an array or different nodes of a list.
#[derive(Clone)]
struct Group {
    /// Places in [`Drawing::members`].
    members: Vec<usize>,
    /// The dimensions of the old variables that no array has taken yet.
    dimensions: Vec<Dimension>,
}

/// What stands around the object that is being drawn.
#[derive(Clone, Copy, Default)]
struct Around {
    structures: usize,
    indirections: usize,
    /// How many instances of the object the arrays make, less one.
    repeats: i64,
    /// Whether an array has taken a dimension of the old variables.
    has_taken: bool,
}

impl<'d, 'b> Drawing<'d, 'b> {
    pub(super) fn new(
        rewriter: &'d mut Rewriter<'b>,
        case: &'d mut Case,
        variables: &[VarId],
        copying: Copying,
        may_point: bool,
    ) -> Self {
        let members = variables.iter().map(|&old| Member { old, home: Place::from(variables[0]) }).collect();
        Drawing { rewriter, case, copying, may_point, members, lengths: Lengths::new() }
    }

    pub(super) fn finish(mut self) -> (Type, Vec<Member>, Lengths) {
        let group = |(index, member): (usize, &Member)| Group {
            members: vec![index],
            dimensions: self.case[member.old].ty.dimensions().to_vec(),
        };
        let groups = Vec::from_iter(self.members.iter().enumerate().map(group));
        let rows = if let [only] = &groups[..] { self.rows(only, Around::default()) } else { None };
        (rows.unwrap_or_else(|| self.structures(groups, Around::default())), self.members, self.lengths)
    }

    fn uses(&mut self, form: Form, percent: Percent) -> bool {
        self.rewriter.has(form) && self.rewriter.uses(form, percent)
    }

    fn old(&self, group: &Group) -> &Variable {
        &self.case[self.members[group.members[0]].old]
    }

    fn homes(&mut self, group: &Group) -> impl Iterator<Item = &mut Place> {
        let members = self.members.iter_mut().enumerate().filter(|(index, _)| group.members.contains(index));
        members.map(|(_, member)| &mut member.home)
    }

    /// A structure or an array of them, perhaps behind a pointer or an allocatable.
    fn structures(&mut self, mut groups: Vec<Group>, mut around: Around) -> Type {
        let outside = around;
        let dimensions = self.array(&mut groups, &mut around);
        let form = match (around.structures, self.rewriter.language) {
            (0, Language::C | Language::Cxx) if dimensions.is_empty() => Form::StructPointer,
            (0, _) => Form::DynamicArray,
            _ => Form::DynamicStructures,
        };
        let indirection =
            self.indirection(outside, false).filter(|_| self.uses(form, config::INDIRECT_STRUCTURE));
        around.indirections += usize::from(indirection.is_some());
        around.structures += 1;
        let structure = self.list(&groups, around).unwrap_or_else(|| self.structure(groups, around));
        let ty = Type::array(structure, &dimensions);
        indirection.into_iter().fold(ty, Type::behind)
    }

    /// The dimensions of an array of structures: the first of the old variables, or a new one.
    fn array(&mut self, groups: &mut Vec<Group>, around: &mut Around) -> Vec<Dimension> {
        let form = if self.rewriter.features.favours(Form::ComponentsInArray) {
            Form::ComponentsInArray
        } else {
            Form::DerivedArray
        };
        if !self.uses(form, config::ARRAY_OF_STRUCTURES) {
            return Vec::new();
        }
        let first = groups[0]
            .dimensions
            .first()
            .copied()
            .filter(|first| groups.iter().all(|it| it.dimensions.first() == Some(first)));
        let leaves_rows = first.is_some_and(|first| first.extent <= config::MOST_INSTANCES)
            && groups[0].dimensions.len() > 1;
        let dimension = match first {
            Some(first)
                if around.has_taken || !self.may_point || leaves_rows || self.rewriter.dice.one_in(4) =>
            {
                groups.iter_mut().for_each(|group| _ = group.dimensions.remove(0));
                around.has_taken = true;
                first
            }
            _ if around.has_taken || !self.may_point => return Vec::new(),
            _ => self.new_dimension(groups),
        };
        around.repeats = (around.repeats + 1) * dimension.extent - 1;
        vec![dimension]
    }

    /// Variables of one type go into different elements, and others all into one.
    fn new_dimension(&mut self, groups: &mut Vec<Group>) -> Dimension {
        let (pairs, dice) = (self.are_alike(groups), &mut self.rewriter.dice);
        let extent = dice.between(1..=3).max(if pairs { groups.len() as i64 } else { 1 });
        let (lower, skipped) = (self.rewriter.style.origin, dice.between(0..=extent - 1));
        for (nth, group) in groups.iter().enumerate() {
            let subscript = lower + (skipped + if pairs { nth as i64 } else { 0 }) % extent;
            self.homes(group).for_each(|home| home.subscripts.push(Expr::constant(Scalar::I32, subscript)));
        }
        if pairs {
            *groups = vec![merged(groups)];
        }
        Dimension { lower, extent }
    }

    fn are_alike(&self, groups: &[Group]) -> bool {
        let kind = |group: &Group| (self.old(group).ty.clone(), self.old(group).encoding);
        groups.iter().all(|group| kind(group) == kind(&groups[0]))
    }

    /// A kind of pointer that may stand here, for an array of scalars or for structures.
    fn indirection(&mut self, around: Around, is_leaf: bool) -> Option<Indirection> {
        let is_fortran = self.rewriter.language == Language::Fortran;
        // One Fortran directive cannot list both a pointer and a part of its target in every version.
        let is_listable = self.copying != Copying::ByMember || !is_fortran || is_leaf && around.repeats == 0;
        if !self.may_point || around.repeats >= config::MOST_INSTANCES || !is_listable {
            return None;
        }
        let is_root = around.structures == 0;
        let weight = |indirection: Indirection| {
            let form = if indirection.is_pointer() { Form::PointerComponent } else { Form::AllocComponent };
            // Only a mapper takes a pointer's target along with its structure.
            let needs_mapper = self.copying == Copying::Whole && indirection.is_pointer() && !is_root;
            let atoms: Vec<Atom> =
                if needs_mapper { vec![form.into(), Form::DeclareMapper.into()] } else { vec![form.into()] };
            (
                indirection,
                self.rewriter.weight_of_all(&atoms)
                    * u32::from(indirection.exists_in(self.rewriter.language)),
            )
        };
        let options = Vec::from_iter(Indirection::VARIANTS.iter().copied().map(weight));
        self.rewriter.dice.weighted(&options)
    }

    fn structure(&mut self, mut groups: Vec<Group>, around: Around) -> Type {
        let (mut fields, mut lengths) = (Vec::new(), Vec::new());
        while !groups.is_empty() {
            self.pad(&mut fields);
            let nests = around.structures < config::DEEPEST_STRUCTURE
                && self.uses(Form::NestedType, config::NESTED_STRUCTURE);
            let count = if nests { 1 + self.rewriter.dice.below(groups.len()) } else { 1 };
            let inner = Vec::from_iter(groups.drain(..count));
            inner.iter().for_each(|group| self.homes(group).for_each(|home| home.fields.push(fields.len())));
            fields.push(if nests {
                Field::of(self.structures(inner, around))
            } else {
                self.leaf(&inner[0], around)
            });
            let ty = &fields[fields.len() - 1].ty;
            let has_rows =
                ty.indirection().is_some_and(Indirection::is_pointer) && !ty.dimensions().is_empty();
            if has_rows && self.rewriter.dice.chance(config::LENGTH_FIELD) {
                lengths.push(fields.len() - 1);
                fields.push(Field::of(Scalar::I32));
            }
        }
        self.pad(&mut fields);
        let mut structure = Structure::of(fields);
        self.decorate(&mut structure, around);
        let id = StructureId(self.case.structures.len());
        self.lengths.extend(lengths.into_iter().map(|pointer| ((id, pointer), pointer + 1)));
        self.case.define(structure)
    }

    fn pad(&mut self, fields: &mut Vec<Field>) {
        let (dice, lower) = (&mut self.rewriter.dice, self.rewriter.style.origin);
        if dice.chance(if fields.is_empty() { config::FIRST_PADDING } else { config::PADDING }) {
            let dimensions =
                Vec::from_iter(dice.one_in(5).then(|| Dimension { lower, extent: dice.between(2..=3) }));
            fields.push(Field::padding(Type::array(dice.pick(Scalar::PLAIN), &dimensions)));
        }
    }

    /// Perhaps makes it a union or an extended type, or its member a bit-field. No clause can list a part of a union.
    fn decorate(&mut self, structure: &mut Structure, around: Around) {
        if structure.fields.len() > 1 && self.uses(Form::ExtendedType, config::ODD_STRUCTURE) {
            structure.inherited = 1 + self.rewriter.dice.below(structure.fields.len() - 1);
        }
        let [(number, member)] = Vec::from_iter(structure.members())[..] else { return };
        let is_narrow = matches!(member.ty, Type::Scalar(Scalar::I8 | Scalar::I16 | Scalar::I32))
            && member.encoding.is_none();
        if self.copying != Copying::Whole || around.indirections > 0 && around.structures > 1 {
            return;
        }
        if is_narrow && self.uses(Form::Bitfield, 4 * config::ODD_STRUCTURE) {
            let least = 8 * i64::from(member.ty.element().bytes());
            structure.fields[number].bits =
                Some(self.rewriter.dice.between(least..=(least + 5).min(32)) as u32);
        } else if member.ty.is_flat() && self.uses(Form::Union, config::ODD_STRUCTURE) {
            (structure.is_union, structure.inherited) = (true, 0);
        }
    }

    /// The field for what is left of the old variables.
    fn leaf(&mut self, group: &Group, around: Around) -> Field {
        let (element, encoding) = (self.old(group).ty.element(), self.old(group).encoding);
        let wants_one = [Form::PointerComponent, Form::AllocComponent]
            .iter()
            .any(|&form| self.rewriter.features.favours(form));
        let percent = if group.dimensions.is_empty() && !wants_one {
            config::INDIRECT_SCALAR
        } else {
            config::INDIRECT_ARRAY
        };
        let ty = self.rows(group, around).unwrap_or_else(|| {
            let indirection = self.indirection(around, true).filter(|_| self.rewriter.dice.chance(percent));
            indirection.into_iter().fold(Type::array(element, &group.dimensions), Type::behind)
        });
        Field { encoding, ..Field::of(ty) }
    }

    /// In C, an array of pointers to the rows, perhaps behind a pointer itself.
    fn rows(&mut self, group: &Group, around: Around) -> Option<Type> {
        let (rows, columns) = group.dimensions.split_first().filter(|(_, columns)| !columns.is_empty())?;
        let fits = self.may_point
            && self.copying != Copying::Whole
            && (around.repeats + 1) * rows.extent <= config::MOST_INSTANCES;
        (fits && self.uses(Form::PointerToPointer, config::TABLE_OF_ROWS)).then_some(())?;
        let table = Type::array(
            Type::array(self.old(group).ty.element(), columns).behind(Indirection::CPointer),
            &[*rows],
        );
        Some(if self.rewriter.dice.flip() { table.behind(Indirection::CPointer) } else { table })
    }

    /// A list or a tree, with each variable in a node of its own. No mapper may follow its links.
    fn list(&mut self, groups: &[Group], around: Around) -> Option<Type> {
        let is_linkable = self.copying == Copying::Resident
            || self.copying == Copying::ByMember && self.rewriter.language.is_like_c();
        let fits = self.may_point
            && is_linkable
            && around.repeats < config::MOST_INSTANCES
            && self.are_alike(groups);
        (fits && self.uses(Form::LinkedStructures, config::LINKED_STRUCTURES)).then_some(())?;
        let mut fields = Vec::new();
        self.pad(&mut fields);
        let (links, value) = (1 + usize::from(self.rewriter.dice.one_in(3)), fields.len());
        fields.push(self.leaf(&merged(groups), Around { indirections: around.indirections + 1, ..around }));
        let link = Type::Structure(StructureId(self.case.structures.len()))
            .behind(pointer_in(self.rewriter.language));
        fields.extend(std::iter::repeat_n(Field::of(link), links));
        let skipped = usize::from(groups.len() == 1) + self.rewriter.dice.below(2);
        for (nth, group) in groups.iter().enumerate() {
            let way = Vec::from_iter((0..skipped + nth).map(|_| value + 1 + self.rewriter.dice.below(links)));
            self.homes(group).for_each(|home| home.fields.extend(way.iter().chain([&value])));
        }
        Some(self.case.define(Structure::of(fields)))
    }
}

fn merged(groups: &[Group]) -> Group {
    Group {
        members: groups.iter().flat_map(|group| group.members.clone()).collect(),
        dimensions: groups[0].dimensions.clone(),
    }
}
