//! Where sources hold a trigger, and where they only nearly do.

use offuzz_grammar::pattern::{Directives, Fact, ItemShape, Site};
use offuzz_grammar::{Atom, Language, Leaf, Model, Pattern};
use offuzz_seeding::Sources;

fn facts(ids: &str) -> Vec<Fact> {
    ids.split_whitespace().map(|id| Fact::Atom(Atom::from_id(id).unwrap())).collect()
}

fn site(leaf: Leaf, ids: &str) -> Site {
    let directives = Directives { with: vec![leaf], ..Directives::default() };
    Site { directives, facts: facts(ids), ..Site::default() }
}

/// One variable of the construct has all these atoms.
fn listing(leaf: Leaf, ids: &str) -> Site {
    let item = ItemShape(facts(ids).into_iter().map(|fact| vec![fact]).collect());
    Site { items: vec![item], ..site(leaf, "") }
}

fn lines_of(pattern: &Pattern, source: &str) -> Vec<usize> {
    let sources = Sources::of_text("a.cpp".as_ref(), source, Default::default()).unwrap();
    sources.places_of(pattern, Model::OpenMp).into_iter().map(|place| place.line).collect()
}

fn lines(sites: &[Site], source: &str) -> Vec<usize> {
    lines_of(&Pattern { sites: sites.into(), ..Pattern::of_atoms(Language::Cxx, [].into()) }, source)
}

#[test]
fn a_lambda_in_a_kernel_is_not_one_around_it() {
    let source = "void f(int x) {\n#pragma omp target\n[=]() { g(x); }();\n\
                  [=]() {\n#pragma omp target\ng(x);\n}();\n}\n";
    assert_eq!(lines(&[site(Leaf::Call, "cxx.lambda")], source), [2]);
    let around = site(Leaf::HostCall, "cxx.lambda.around_directive base.procedure.several_calls");
    assert_eq!(lines(&[around], source), [5]);
}

#[test]
fn only_an_object_of_the_kernel_is_destroyed_on_the_device() {
    let source = "struct T { ~T() {} int n; };\nvoid f(T t) {\n#pragma omp target\n{ T local; }\n\
                  #pragma omp target\n{ T *p = &t; }\n}\n";
    assert_eq!(lines(&[site(Leaf::Call, "cxx.function_object.destructor")], source), [3]);
}

#[test]
fn a_procedure_may_know_a_variable_by_another_name() {
    let source = "void f(int *b) {\n#pragma omp target update to(b[0:2])\n}\n\
                  void g(int *a) {\n#pragma omp target enter data map(to: a[0:2])\nf(a);\n}\n";
    let (update, enter) =
        (listing(Leaf::Update, "omp.clause.to"), listing(Leaf::EnterData, "omp.clause.map"));
    assert!(lines(&[enter.clone(), update.clone()], source).is_empty());
    assert_eq!(lines(&[enter, Site { inner: vec![update], ..site(Leaf::HostCall, "") }], source), [2]);
}

#[test]
fn a_pointer_leads_to_an_array_of_structures_only_beyond_its_first() {
    let source = "struct T { int *p; };\nvoid f(T *s) {\n#pragma omp target map(s[0:1], s->p[0:9])\n;\n\
                  #pragma omp target map(s[0:2], s[1].p[0:9])\n;\n}\n";
    assert_eq!(lines(&[listing(Leaf::Target, "base.device.dynamic_components_in_array")], source), [5]);
}

#[test]
fn a_constant_table_fits_only_an_item_that_asks_for_a_constant() {
    let source = "const int t[2] = {1, 2};\nvoid f(int i) {\n#pragma omp target\ni = t[i];\n}\n";
    assert_eq!(
        lines(&[listing(Leaf::Target, "form.omp.map_implicit base.device.named_constant")], source),
        [3]
    );
    assert!(lines(&[listing(Leaf::Target, "form.omp.map_implicit")], source).is_empty());
}

#[test]
fn a_trigger_without_a_directive_is_at_the_definition_of_its_type() {
    let declares = vec![facts("base.device.linked_list")];
    let pattern = Pattern { declares, ..Pattern::of_atoms(Language::Cxx, [].into()) };
    assert_eq!(lines_of(&pattern, "struct Cell { int *p; };\nstruct Node { Node *next; };\n"), [2]);
}
