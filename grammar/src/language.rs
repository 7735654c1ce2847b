//! Base languages, directive models and their versions.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Language {
    C,
    #[serde(rename = "c++")]
    #[strum(to_string = "c++", serialize = "cxx", serialize = "cpp")]
    Cxx,
    Fortran,
}

impl Language {
    /// The language whose syntax and whose rules in OpenMP it builds on.
    pub fn base(self) -> Language {
        if self == Language::Cxx { Language::C } else { self }
    }

    pub fn is_like_c(self) -> bool {
        self.base() == Language::C
    }

    /// In the names of files and folders, and as a key of the configuration.
    pub fn key(self) -> &'static str {
        match self {
            Language::C => "c",
            Language::Cxx => "cxx",
            Language::Fortran => "fortran",
        }
    }

    /// As a sentence names it.
    pub fn title(self) -> &'static str {
        match self {
            Language::C => "C",
            Language::Cxx => "C++",
            Language::Fortran => "Fortran",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Language::C => "c",
            Language::Cxx => "cpp",
            Language::Fortran => "f90",
        }
    }
}

/// A family of directives.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Model {
    #[default]
    OpenMp,
    OpenAcc,
}

impl Model {
    /// As a sentence names it.
    pub fn title(self) -> &'static str {
        match self {
            Model::OpenMp => "OpenMP",
            Model::OpenAcc => "OpenACC",
        }
    }

    /// What its directives and its atoms' ids begin with.
    pub fn sentinel(self) -> &'static str {
        match self {
            Model::OpenMp => "omp",
            Model::OpenAcc => "acc",
        }
    }

    /// Ascending.
    pub fn versions(self) -> &'static [Version] {
        use Version::*;
        match self {
            Model::OpenMp => &[V4_5, V5_0, V5_1, V5_2, V6_0],
            Model::OpenAcc => &[Acc2_6, Acc2_7, Acc3_0, Acc3_1, Acc3_2, Acc3_3],
        }
    }

    pub fn newest(self) -> Version {
        self.versions()[self.versions().len() - 1]
    }
}

/// A version of a model's specification. Those of OpenACC come last, so that no rule which OpenMP has only in an old
/// version reaches them.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumString,
)]
pub enum Version {
    #[serde(rename = "4.5")]
    #[strum(serialize = "4.5")]
    V4_5,
    #[serde(rename = "5.0")]
    #[strum(serialize = "5.0")]
    V5_0,
    #[serde(rename = "5.1")]
    #[strum(serialize = "5.1")]
    V5_1,
    #[serde(rename = "5.2")]
    #[strum(serialize = "5.2")]
    V5_2,
    #[serde(rename = "6.0")]
    #[strum(serialize = "6.0")]
    V6_0,
    #[serde(rename = "2.6")]
    #[strum(serialize = "2.6")]
    Acc2_6,
    #[serde(rename = "2.7")]
    #[strum(serialize = "2.7")]
    Acc2_7,
    #[serde(rename = "3.0")]
    #[strum(serialize = "3.0")]
    Acc3_0,
    #[serde(rename = "3.1")]
    #[strum(serialize = "3.1")]
    Acc3_1,
    #[serde(rename = "3.2")]
    #[strum(serialize = "3.2")]
    Acc3_2,
    #[serde(rename = "3.3")]
    #[strum(serialize = "3.3")]
    Acc3_3,
}

impl Version {
    pub fn model(self) -> Model {
        if self < Version::Acc2_6 { Model::OpenMp } else { Model::OpenAcc }
    }

    /// The value of `_OPENMP` or `_OPENACC` in this version.
    pub fn date(self) -> u32 {
        match self {
            Version::V4_5 => 201511,
            Version::V5_0 => 201811,
            Version::V5_1 => 202011,
            Version::V5_2 => 202111,
            Version::V6_0 => 202411,
            Version::Acc2_6 => 201711,
            Version::Acc2_7 => 201811,
            Version::Acc3_0 => 201911,
            Version::Acc3_1 => 202011,
            Version::Acc3_2 => 202111,
            Version::Acc3_3 => 202211,
        }
    }
}
