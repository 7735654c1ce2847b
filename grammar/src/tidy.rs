//! Declarations and names.

use crate::{Case, ProcedureId, Role, Scalar, StructureId, VarId, Variable};

impl Case {
    /// Without the declarations that nothing needs, and with short names in the order of first use.
    pub fn tidied(&self) -> Case {
        let mut case = self.clone();
        case.drop_uncalled();
        let ids = Vec::from_iter(case.definitions().map(|procedure| procedure.id()));
        case.renumber_procedures(|old| {
            ProcedureId(1 + ids.iter().take_while(|&&id| id != old).count() as i64)
        });
        case.with_short_names()
    }

    fn with_short_names(&self) -> Case {
        let (mut used, structures) = (self.used(), self.used_structures());
        let mut tidy = Case { variables: Vec::new(), ..self.clone() };
        tidy.structures = structures.iter().map(|&id| self[id].clone()).collect();
        tidy.mappers = self.used_mappers().cloned().collect();
        used.extend(tidy.mappers.iter().map(|mapper| mapper.variable));
        let mut counts = [0; 8];
        for variable in used.iter().map(|&id| &self[id]) {
            let (class, names): (usize, &[&str]) = match variable.role {
                Role::Data if variable.ty.scalar() == Some(Scalar::Procedure) => (6, &["p"]),
                Role::Data if variable.storage.is_constant() => (7, &["t", "n"]),
                Role::Data if variable.ty.is_scalar() => (0, &["x", "y", "z", "u", "v", "w"]),
                Role::Data if variable.ty.structure().is_some() => (4, &["s", "q", "g", "h"]),
                Role::Data => (1, &["a", "b", "c", "d", "e", "f"]),
                Role::Counter => (2, &["i", "j", "k", "l", "m"]),
                Role::HostFlag => (3, &["on_host"]),
                Role::Mapped => (5, &["r"]),
            };
            let (round, name) = (counts[class] / names.len(), names[counts[class] % names.len()]);
            counts[class] += 1;
            let name = if round == 0 { name.to_owned() } else { format!("{name}{}", round + 1) };
            tidy.variables.push(Variable { name, ..variable.clone() });
        }
        tidy.renumber(|old| VarId(used.iter().position(|&id| id == old).expect("it is named")));
        tidy.renumber_structures(|old| StructureId(structures.binary_search(&old).expect("it is used")));
        tidy
    }

    /// The variables that its statements name, in the order of first use.
    pub fn used(&self) -> Vec<VarId> {
        let mut used = Vec::new();
        self.walk(&mut |stmt| {
            stmt.own_mentions(&mut |variable, _| {
                if !used.contains(&variable) {
                    used.push(variable);
                }
            })
        });
        used
    }

    /// The structures in the types of those variables, in the order of their definitions.
    pub fn used_structures(&self) -> Vec<StructureId> {
        let mut structures =
            Vec::from_iter(self.used().into_iter().flat_map(|id| self.structures_in(&self[id].ty)));
        structures.sort();
        structures.dedup();
        structures
    }

    /// A new variable, with a name that begins with this letter and that no other has.
    pub fn declare_another(&mut self, letter: char, ty: crate::Type, role: Role) -> VarId {
        let is_free = |name: &String| self.variables.iter().all(|variable| variable.name != *name);
        let name =
            (1..).map(|number| format!("{letter}{number}")).find(is_free).expect("the names never end");
        self.declare(name, ty, role)
    }

    /// One case that does this one's work and then the other's.
    pub fn followed_by(&self, other: &Case) -> Case {
        let (mut both, mut other) = (self.clone(), other.clone());
        other.renumber(|VarId(index)| VarId(index + self.variables.len()));
        other.renumber_structures(|StructureId(index)| StructureId(index + self.structures.len()));
        let last = self.definitions().map(|procedure| procedure.id().0).max().unwrap_or(0);
        other.renumber_procedures(|ProcedureId(id)| ProcedureId(id + last));
        both.procedures.append(&mut other.procedures);
        both.variables.append(&mut other.variables);
        both.structures.append(&mut other.structures);
        both.mappers.append(&mut other.mappers);
        if both.building.files.is_empty() {
            both.building.files = std::mem::take(&mut other.building.files);
        }
        // One `requires` directive serves both.
        let repeated =
            usize::from(!other.requirements().is_empty() && other.requirements() == self.requirements());
        both.body.extend(other.body.drain(repeated..));
        both.tidied()
    }
}
