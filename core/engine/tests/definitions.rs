//! Every definition in the registry is well formed.

use std::collections::HashSet;
use std::rc::Rc;

use irpad_engine::registry::{DIALECTS, passes};
use irpad_ir::prelude::*;

#[test]
fn every_op_has_a_valid_format_and_a_summary() {
    let cx = Context::new(Rc::new(Source::new("", "")), &DIALECTS, Limits::default());
    let mut names = HashSet::new();
    for dialect in cx.dialects() {
        for def in dialect.ops() {
            def.assert_well_formed(&cx);
            assert!(def.name.starts_with(&format!("{}.", dialect.name)), "{} is in {}", def.name, dialect.name);
            assert!(!def.summary.is_empty(), "{} has no summary", def.name);
            assert!(names.insert(def.name), "{} is defined twice", def.name);
        }
    }
}

#[test]
fn every_pass_accepts_its_own_defaults() {
    assert!(passes().is_sorted_by(|a, b| a.name < b.name), "two passes share a name");
    for pass in passes() {
        for option in pass.options {
            let text = format!("{}={{{}}}", option.name, option.default);
            assert!(PassOptions::parse(pass, passes(), &text).is_ok(), "{}: {text}", pass.name);
        }
    }
}
