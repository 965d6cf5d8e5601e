//! Small inputs on which release 0.1 gave a wrong exit status.

use crate::support::{json_lines, read, root, trajc_in};

#[test]
fn each_gives_a_right_status() {
    let cases = json_lines(&read("tests/faults/cases.jsonl"));
    assert!(cases.len() > 70);
    let wrong = Vec::from_iter(cases.iter().filter_map(|case| {
        let arguments = case["args"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
        let output = trajc_in(&root().join("tests/faults"), &Vec::from_iter(arguments), "");
        let is_right = case["exit"].as_array().unwrap().contains(&output.status.into());
        (!is_right).then(|| format!("{case}\n{output}"))
    }));
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}
