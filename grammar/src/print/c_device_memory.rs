//! In C, the routines that give a pointer an address on the device, and copy its array there and back.

use super::c_scope::{self, speller};
use super::{Text, c};
use crate::{Case, Construct, Language, Leaf, MapType, Stmt, SyntaxForm, VarId, build};

const DEVICE: &str = "omp_get_default_device()";
const HOST: &str = "omp_get_initial_device()";

/// One end of a copy.
#[derive(Clone, Copy)]
struct End<'a> {
    pointer: &'a str,
    device: &'a str,
    /// Whether the array lies inside a larger one.
    is_padded: bool,
}

struct Array<'a> {
    case: &'a Case,
    id: VarId,
}

pub(super) fn buffer(text: &mut Text, case: &Case, buffer: &Construct) {
    let arrays =
        buffer.clauses.iter().flat_map(|clause| clause.listed().zip(clause.map_type().into_iter().cycle()));
    around(text, case, &Vec::from_iter(arrays), &buffer.body);
}

/// Inside, each array's name stands for its address on the device.
fn around(text: &mut Text, case: &Case, arrays: &[(VarId, MapType)], body: &[Stmt]) {
    let [(id, map_type), others @ ..] = arrays else { return c::block(text, case, body) };
    let (array, name) = (Array { case, id: *id }, &case[*id].name);
    let (is_mapped, host_name) = (array.has(SyntaxForm::MappedPointer), format!("{name}_host"));
    if is_mapped {
        let data = Construct::new(&[Leaf::TargetData], vec![build::map(*map_type, *id)], Vec::new());
        text.directive(&speller(case).directive(&data));
    }
    let address = match is_mapped {
        true => format!("omp_get_mapped_ptr({host_name}, {DEVICE})"),
        false => format!("omp_target_alloc({}, {DEVICE})", c_scope::bytes(case, *id)),
    };
    let on_host = End { pointer: &host_name, device: HOST, is_padded: false };
    let on_device = End { pointer: name, device: DEVICE, is_padded: false };
    text.braced("", "", |text| {
        text.line(&format!("void *{host_name} = {name};"));
        let address = c_scope::from_void(case, &case[*id].ty, None, address);
        text.line(&format!("{} = {address};", c_scope::declaration(case, *id)));
        if is_mapped {
            return around(text, case, others, body);
        }
        array.prepare(text);
        if map_type.copies_in() {
            array.transfer(text, on_device, on_host);
        }
        around(text, case, others, body);
        if map_type.copies_out() {
            array.transfer(text, on_host, on_device);
        }
        for pointer in array.staging().iter().chain([name]) {
            text.line(&format!("omp_target_free({pointer}, {DEVICE});"));
        }
    });
}

impl Array<'_> {
    fn has(&self, syntax_form: SyntaxForm) -> bool {
        self.case[self.id].has(syntax_form)
    }

    fn named(&self, what: &str) -> String {
        format!("{}_{what}", self.case[self.id].name)
    }

    fn element_size(&self) -> String {
        format!("sizeof({})", self.case.type_name(&self.case[self.id].ty, None, Language::C))
    }

    fn staging(&self) -> Option<String> {
        self.has(SyntaxForm::StagedCopy).then(|| self.named("staging"))
    }

    /// For each dimension, its extent and the padding on either side. The padding differs, so that a mix-up shows.
    fn shape(&self) -> impl Iterator<Item = (i64, i64)> {
        let extents = self.case[self.id].ty.dimensions().iter().map(|dimension| dimension.extent);
        extents.zip(1..).map(|(extent, nth)| (extent, 1 + (extent + nth) % 3))
    }

    /// Declares what the copies need.
    fn prepare(&self, text: &mut Text) {
        let list = |what, of: fn((i64, i64)) -> i64| {
            let numbers = Vec::from_iter(self.shape().map(|dimension| of(dimension).to_string()));
            format!("{}[] = {{{}}}", self.named(what), numbers.join(", "))
        };
        let padded = |(extent, padding)| extent + 2 * padding;
        if self.has(SyntaxForm::RectangularCopy) {
            text.line(&format!("const size_t {}, {};", list("shape", |it| it.0), list("origin", |_| 0)));
            if self.has(SyntaxForm::StagedCopy) {
                text.line(&format!("const size_t {}, {};", list("padded", padded), list("inset", |it| it.1)));
            }
        }
        if let Some(staging) = self.staging() {
            let (cells, size) = (self.shape().map(padded).product::<i64>(), self.element_size());
            text.line(&format!("void *{staging} = omp_target_alloc({cells} * {size}, {DEVICE});"));
        }
    }

    fn transfer(&self, text: &mut Text, to: End, from: End) {
        let Some(pointer) = &self.staging() else { return self.copy(text, to, from) };
        let staging = End { pointer, device: DEVICE, is_padded: true };
        self.copy(text, staging, from);
        self.copy(text, to, staging);
    }

    fn copy(&self, text: &mut Text, to: End, from: End) {
        let each = |padded: String, plain: String| {
            [to, from].map(|end| if end.is_padded { &padded[..] } else { &plain[..] }).join(", ")
        };
        let (rect, extent) = if self.has(SyntaxForm::RectangularCopy) {
            let offsets = each(self.named("inset"), self.named("origin"));
            let shapes = each(self.named("padded"), self.named("shape"));
            let (size, rank) = (self.element_size(), self.shape().count());
            ("_rect", format!("{size}, {rank}, {}, {offsets}, {shapes}", self.named("shape")))
        } else {
            let cells: i64 = self.shape().map(|(_, padding)| padding).sum();
            let offsets = each(format!("{cells} * {}", self.element_size()), "0".into());
            ("", format!("{}, {offsets}", c_scope::bytes(self.case, self.id)))
        };
        let is_asynchronous = self.has(SyntaxForm::AsynchronousCopy);
        let (suffix, dependences) = if is_asynchronous { ("_async", ", 0, NULL") } else { ("", "") };
        text.line(&format!(
            "omp_target_memcpy{rect}{suffix}({}, {}, {extent}, {}, {}{dependences});",
            to.pointer, from.pointer, to.device, from.device
        ));
        if is_asynchronous {
            text.directive("taskwait");
        }
    }
}
