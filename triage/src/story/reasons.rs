//! The rules of OpenMP by which a program is valid, or must give its expected values.

mod cxx;
mod effects;
mod validity;

use offuzz_grammar::pattern::Fact;
use offuzz_grammar::{Atom, Clause, Construct, Form, Leaf, Model, Version};
use offuzz_oracle::{Failure, Outcome, Stage};
use serde::{Deserialize, Serialize};

use super::specification::{self as pages, Pages, cite};
use crate::openacc;
use crate::subject::Subject;
use crate::vocabulary::model_of_section;

pub(crate) const ANOTHER_PART: &str =
    "The operand is another part of the variable, and so not the location that is updated";

/// More would not be read.
const MOST_REASONS: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reason {
    /// A sentence without its full stop, with code between backquotes.
    pub text: String,
    /// Such as `5.2 §5.4.5`.
    pub section: Option<String>,
    pub link: Option<String>,
}

impl std::fmt::Display for Reason {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let section = self
            .section
            .as_ref()
            .map(|section| format!(" ({} {section})", model_of_section(section).title()))
            .unwrap_or_default();
        let link = self.link.as_ref().map(|link| format!(" {link}")).unwrap_or_default();
        write!(out, "{}{section}.{link}", self.text)
    }
}

struct Reasons<'a> {
    subject: &'a Subject<'a>,
    version: Version,
    /// The failure's key, in small letters.
    complaint: String,
    found: Vec<Reason>,
}

pub(super) fn of(subject: &Subject, failure: &Failure) -> Vec<Reason> {
    let mut found = match subject.checked.case.model() {
        Model::OpenMp => in_openmp(subject, failure),
        Model::OpenAcc => openacc::reasons::of(subject, failure),
    };
    found.truncate(MOST_REASONS);
    found
}

fn in_openmp(subject: &Subject, failure: &Failure) -> Vec<Reason> {
    let case = &subject.checked.case;
    let mut reasons =
        Reasons { subject, version: case.version, complaint: failure.key.to_lowercase(), found: Vec::new() };
    reasons.rules_for_cxx();
    if failure.outcome == Outcome::WrongAnswer {
        // What the failure needs comes first, and then what carries its values to the host.
        for part in &subject.parts {
            part.clauses.iter().for_each(|clause| reasons.effect_of_clause(part.construct, clause));
            reasons.effect_of_directive(part.construct);
        }
        reasons.effect_of_features();
        for (_, construct) in case.constructs() {
            construct.clauses.iter().for_each(|clause| reasons.effect_of_clause(construct, clause));
            reasons.implicit_data(construct);
        }
    } else {
        if failure.stage == Stage::Run {
            reasons.effect_of_features();
        }
        reasons.validity_of_features();
        subject.parts.iter().filter(|part| part.is_directive()).for_each(|part| reasons.validity_of(part));
    }
    reasons.found
}

impl Reasons<'_> {
    fn add(&mut self, text: impl Into<String>, pages: Pages, atom: impl Into<Atom>) {
        let (text, (section, link)) = (text.into(), cite(pages, atom.into(), self.version));
        if self.found.iter().all(|earlier| earlier.text != text) {
            self.found.push(Reason { text, section, link });
        }
    }

    fn needs(&self, atom: impl Into<Atom>) -> bool {
        let fact = Fact::Atom(atom.into());
        self.subject.features.iter().any(|feature| feature.fact == fact)
    }

    fn leaf_name(&self, leaf: Leaf) -> String {
        format!("`{}`", leaf.name(self.subject.checked.language))
    }

    fn directive(&self, construct: &Construct) -> Atom {
        Atom::directive(&construct.leaves, self.subject.checked.language)
    }

    fn mapped_result(&mut self, construct: &Construct, clause: &Clause) {
        let unmapped = construct.unmapped_results();
        if clause.listed().any(|variable| unmapped.contains(&variable)) {
            let text =
                format!("On a combined `target` construct, `{}` implies `map(tofrom)`", clause.kind.name());
            self.add(text, pages::MAPPED_RESULTS, Form::ImplicitMap);
        }
    }
}
