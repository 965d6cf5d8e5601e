//! Real output against the schemas in `schemas/`.

use serde_json::{Value, json};

use crate::support::{folder, read, root, trajc, trajc_in};

/// The published schemas leave room for new keys. Today's output must have none that they lack.
fn close(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(close),
        Value::Object(members) => {
            members.values_mut().for_each(close);
            if members.contains_key("properties") {
                members.insert("additionalProperties".into(), false.into());
            }
        }
        _ => {}
    }
}

fn faults(name: &str, documents: &[Value]) -> Vec<String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    for name in std::collections::BTreeSet::from([name, "run"]) {
        let text = read(root().join(format!("schemas/{name}.json")));
        let mut schema = serde_json::from_str(&text).unwrap();
        close(&mut schema);
        compiler.add_resource(&format!("file:///{name}.json"), schema).unwrap();
    }
    let schema = compiler.compile(&format!("file:///{name}.json"), &mut schemas).unwrap();
    let fault = |document| Some(format!("{:#}", schemas.validate(document, schema).err()?));
    documents.iter().filter_map(fault).collect()
}

#[track_caller]
pub fn assert_valid(name: &str, documents: &[Value]) {
    assert!(!documents.is_empty());
    assert_eq!(faults(name, documents), [""; 0]);
}

fn report(command: &str, arguments: &[&str]) -> Value {
    trajc(&[&[command, "--format", "json"], arguments].concat(), "").json()
}

const REFUND: [&str; 2] = ["examples/refund/refund.traj", "examples/refund/runs.jsonl"];
const SUPPORT: [&str; 2] = ["examples/support/support.traj", "examples/support/runs.jsonl"];

#[test]
fn check() {
    let trials = report("check", &[REFUND[0], REFUND[1], REFUND[1], "--each-case"]);
    assert_valid("summary", &[report("check", &SUPPORT), trials.clone()]);
    assert_valid(
        "verdict",
        &trajc(&["check", "--format", "jsonl", SUPPORT[0], SUPPORT[1]], "").lines(),
    );

    let (mut extra, mut mistyped) = (trials.clone(), trials);
    (extra["steps"]["p99"], mistyped["rules"][0]["rate"]) = (json!(1), json!("80%"));
    assert_eq!(faults("summary", &[extra, mistyped, json!({})]).len(), 3);
}

#[test]
fn diff() {
    let once = report("diff", &[REFUND[1], "examples/refund/candidate.jsonl", "--spec", REFUND[0]]);
    let trials = |grade: &str, tool: &str| {
        let run =
            |trial| json!({"case_id": "c", "trial": trial, "grade": grade, "trajectory": [tool]});
        String::from_iter((0..9).map(|trial| format!("{}\n", run(trial)))).into_bytes()
    };
    let files = folder(&[("old", &trials("pass", "a")), ("new", &trials("fail", "b"))]);
    let rates =
        trajc_in(files.path(), &["diff", "old", "new", "-e", "never b", "--format", "json"], "");
    assert_valid("diff", &[once, rates.json()]);
}

#[test]
fn analyses() {
    assert_valid(
        "explain",
        &[report("explain", &[SUPPORT[0]]), report("explain", &["-e", "cost < 1"])],
    );
    let faulty = ["called a; never a", "a < b; never a; steps >= 0; never a | c"];
    assert_valid("lint", &faulty.map(|rules| report("lint", &["-e", rules])));
    let others = ["examples/refund/proposed.traj", REFUND[0], SUPPORT[0]];
    assert_valid("compare", &others.map(|other| report("compare", &[REFUND[0], other])));
}

#[test]
fn native_runs_from_every_format() {
    assert_valid("run", &trajc(&["show", "--format", "jsonl", "tests/fixtures"], "").lines());
}
