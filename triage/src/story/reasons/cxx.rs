//! What OpenMP says of closures, objects and references.

use offuzz_grammar::{ClauseKind, Form, SyntaxForm};

use super::Reasons;
use crate::story::specification as pages;

impl Reasons<'_> {
    pub(super) fn rules_for_cxx(&mut self) {
        if self.needs(SyntaxForm::HostClosure) {
            let text = "Since OpenMP 5.0 a kernel may call a closure that the host has made";
            self.add(text, &[], Form::CaptureByCopy);
            if self.needs(Form::CaptureByReference) || self.needs(Form::CapturedPointer) {
                let text = "The references and pointers that a mapped closure has captured lead to the device's copies";
                self.add(text, &[], Form::CaptureByReference);
            }
        }
        if self.needs(Form::TargetInMethod) || self.needs(Form::ThisInClause) {
            let text =
                "A kernel in a member function may use the object's members, and a data clause may list them";
            self.add(text, pages::IMPLICIT, Form::TargetInMethod);
        }
        if self.needs(Form::ReferenceInClause) {
            let text = "A reference in a clause stands for the object that it refers to";
            self.add(text, &[], Form::ReferenceInClause);
        }
        let privatises = self.subject.parts.iter().any(|part| part.construct.has(ClauseKind::Private));
        if privatises && (self.needs(Form::MemberInitialiser) || self.needs(SyntaxForm::UserConstructor)) {
            let text = "A private copy of an object is made by its default constructor";
            self.add(text, pages::of_clause(ClauseKind::Private), ClauseKind::Private);
        }
        if self.needs(Form::GlobalObject) {
            let text = "The device's copy of a `declare target` object is initialized as the host's is";
            self.add(text, pages::DECLARE_TARGET, Form::GlobalObject);
        }
    }
}
