//! Public traces of many tools, in the folder `wild` beside `TRAJC_TRACES`.

use crate::real_runs::{outline, samples, trace};
use crate::support::trajc;

#[test]
#[ignore = "needs the public traces"]
fn each_in_a_format_that_is_read_gives_its_tools_and_errors_with_no_warning() {
    let mut wrong = Vec::new();
    for (name, expected) in samples("../wild/expected.json") {
        let output = trajc(&["show", "--format=jsonl", &trace(&format!("../wild/{name}"))], "");
        if !name.starts_with("other/")
            && (outline(&output) != expected || !output.stderr.is_empty())
        {
            wrong.push(format!("{name}: {} {}", outline(&output), output.stderr));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs the public traces"]
fn none_is_misread_in_silence_even_beside_a_readable_file() {
    let mut silent = Vec::new();
    for (name, expected) in samples("../wild/expected.json") {
        let path = trace(&format!("../wild/{name}"));
        if outline(&trajc(&["show", "--format=jsonl", &path], "")) == expected {
            continue;
        }
        for beside in [&[][..], &["examples/support/runs.jsonl"]] {
            let arguments = [&["check", "--strict", "-e", "steps >= 0", &path], beside].concat();
            silent.extend((trajc(&arguments, "").status != 3).then(|| name.clone()));
        }
    }
    assert!(silent.is_empty(), "{silent:?}");
}
