//! Variables: their types, where they are declared, and in which type their values are kept.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::{Language, Scalar, SyntaxForm, Type, Version};

/// An index into [`Case::variables`](crate::Case::variables).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct VarId(pub usize);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: Type,
    pub role: Role,
    #[serde(default, skip_serializing_if = "Storage::is_local")]
    pub storage: Storage,

    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoding: Option<Encoding>,
    /// What its declaration gives its cells, in storage order. The values repeat if there are more cells.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub initial: Vec<i64>,
    #[serde(rename = "idioms", default, skip_serializing_if = "BTreeSet::is_empty")]
    pub syntax_forms: BTreeSet<SyntaxForm>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Data,
    /// Exists only inside the loops that it counts. C declares it in the loop's header.
    Counter,
    /// Records where a region ran. No expression reads it, so no checksum depends on the device.
    HostFlag,
    /// What a mapper calls the structure that it maps. No statement names it.
    Mapped,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, VariantArray,
)]
#[serde(rename_all = "snake_case")]
pub enum Storage {
    #[default]
    Local,
    /// An array whose extent is known only at run time. Fortran has it only in a block.
    Sized,

    /// `static` or `save`, in a block of a procedure on the device.
    Saved,
    /// At file or module scope, in a `declare target` directive with no clause, or in OpenACC's `declare create`.
    Declared,
    /// The same, in a Fortran common block.
    Common,
    /// The same, with this clause.
    Enter,
    /// In OpenACC, `declare copyin`.
    To,
    Link,
    /// `const` or `parameter`, at file or module scope.
    Constant,
    Enumerator,
    /// A local in an `allocate` directive.
    Allocated,
    /// At file or module scope, with a copy for each device. Only kernels name it, and none builds on another's value.
    DeviceLocal,
    /// The same with a copy for each team.
    GroupPrivate,
}

/// Another type that holds the same values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    LongDouble,
    /// A logical is one of two strings.
    Character,
}

impl Variable {
    pub fn new(name: impl Into<String>, ty: Type, role: Role) -> Variable {
        let (storage, encoding, initial, syntax_forms) = Default::default();
        Variable { name: name.into(), ty, role, storage, encoding, initial, syntax_forms }
    }

    pub fn has(&self, syntax_form: SyntaxForm) -> bool {
        self.syntax_forms.contains(&syntax_form)
    }

    /// One for each cell, if its declaration gives it values.
    pub fn initial_values(&self) -> impl Iterator<Item = i64> {
        self.initial.iter().copied().cycle().take(self.ty.cells())
    }

    /// Whether it is a local scalar, or a local array of scalars.
    pub fn is_bare(&self) -> bool {
        self.storage.is_local() && self.ty.is_flat()
    }

    pub fn is_plain(&self) -> bool {
        self.is_bare() && self.encoding.is_none()
    }
}

impl Storage {
    pub fn is_local(&self) -> bool {
        *self == Storage::Local
    }

    pub fn is_global(self) -> bool {
        self.is_always_present() || self == Storage::Link
    }

    pub fn is_always_present(self) -> bool {
        matches!(self, Storage::Declared | Storage::Common | Storage::Enter | Storage::To)
            || self.is_constant()
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Storage::Constant | Storage::Enumerator)
    }

    pub fn is_replicated(self) -> bool {
        matches!(self, Storage::DeviceLocal | Storage::GroupPrivate)
    }

    pub fn is_at_file_scope(self) -> bool {
        self.is_global() || self.is_replicated()
    }

    pub fn exists_in(self, language: Language) -> bool {
        use Storage::*;
        match self {
            Common => language == Language::Fortran,
            Sized => language != Language::Cxx,
            Local | Saved | Declared | Enter | To | Link => true,
            Constant | Enumerator | Allocated | DeviceLocal | GroupPrivate => true,
        }
    }

    pub fn since(self) -> Version {
        match self {
            Storage::Allocated => Version::V5_0,
            Storage::Enter => Version::V5_2,
            Storage::DeviceLocal | Storage::GroupPrivate => Version::V6_0,
            _ => Version::V4_5,
        }
    }
}

impl Encoding {
    pub fn holds(self, scalar: Scalar, language: Language) -> bool {
        match self {
            Encoding::LongDouble => scalar == Scalar::F64 && language.is_like_c(),
            Encoding::Character => scalar == Scalar::Bool && language == Language::Fortran,
        }
    }
}
