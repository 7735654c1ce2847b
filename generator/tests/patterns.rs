//! The scores that directed generation goes by.

use offuzz_generator::Request;
use offuzz_grammar::pattern::{Directives, Outline};
use offuzz_grammar::{Case, DIRECTIVES, Language, Pattern, Version, from_json};

fn cases() -> Vec<Case> {
    let request = Request::new([(Language::C, Version::V5_2)], &[], &[]).unwrap();
    (0..40).map(|seed| request.generate(seed).unwrap().case).collect()
}

#[test]
fn a_rule_for_one_directive_admits_no_other() {
    for &leaves in DIRECTIVES {
        let rule = Directives::only(leaves);
        assert_eq!(Vec::from_iter(DIRECTIVES.iter().filter(|other| rule.admit(other))), [&leaves]);
    }
}

#[test]
fn a_case_holds_all_of_its_pattern_and_another_case_holds_a_part() {
    let cases = cases();
    for (case, other) in cases.iter().zip(&cases[1..]) {
        let pattern = Pattern::of_case(case, Language::C);
        let [score, other_score] = [case, other].map(|case| pattern.score(&Outline::of(case, Language::C)));
        assert!(pattern.holds(case, Language::C) && !pattern.holds(other, Language::C), "{pattern}");
        assert_eq!(score, pattern.full_score(), "{pattern}");
        assert!((1..score).contains(&other_score), "{pattern}");
    }
}

#[test]
fn what_atomic_stores_to_fits_only_a_shape_that_asks_for_it() {
    let cases = cases();
    let holders = |item: &str| {
        let site = format!(r#"{{"directives": {{"with": ["atomic"]}}, "items": [{item}]}}"#);
        let pattern: Pattern = from_json(&format!(r#"{{"language": "c", "sites": [{site}]}}"#)).unwrap();
        cases.iter().filter(|case| pattern.holds(case, Language::C)).count()
    };
    assert!(holders(r#"[["stored"], ["scalar"]]"#) > 0);
    assert_eq!(holders(r#"[["scalar"]]"#), 0);
}
