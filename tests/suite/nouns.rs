//! Wording follows what a matcher is, whatever its tools are called.

use serde_json::json;
use trajc::Spec;

use crate::support::check;

/// Words that the sentences use themselves.
const NAMES: [&str; 9] = [
    "send_message",
    "next_step",
    "timespan",
    "step",
    "successful",
    "user",
    "assistant",
    "failed jobs",
    "span",
];

/// The reason, the English and the diagram for a rule about one tool.
fn wording(rule: &str, tool: &str) -> String {
    let spec = format!("r: {}", rule.replace("TOOL", &json!(tool).to_string()));
    let step = json!({"tool": tool, "status": "ok"});
    let verdict = check(&spec, json!({"trajectory": [step, step, {"tool": "a"}]}));
    let explanation = &Spec::compile(&spec).unwrap().explain()[0];
    format!("{verdict}\n{}\n{}", explanation.english(), explanation.dot().unwrap())
}

#[test]
fn a_tools_name_changes_nothing_but_the_name() {
    for rule in [
        "count(TOOL) <= 1",
        "count(ok TOOL) <= 1",
        "count(TOOL(x == \"message\")) >= 3",
        "a -> TOOL",
        "last TOOL",
        "path [TOOL, a]",
        "ok TOOL < a since TOOL | b and never TOOL",
    ] {
        for name in NAMES {
            assert_eq!(wording(rule, name), wording(rule, "Zz").replace("Zz", name), "{rule}");
        }
    }
}

#[test]
fn what_is_counted_has_its_own_unit() {
    let run = json!({"trajectory": []});
    for (spec, amount) in [
        ("count(send_message) >= 2", "2 calls of send_message"),
        ("count(failed a(step > 1)) >= 2", "2 failed calls of a where step > 1"),
        (r#"count(sh("echo \"step\"")) >= 2"#, r#"2 calls of `echo "step"`"#),
        ("let messages = a | b; count(messages) >= 2", "2 calls of messages"),
        ("let chat = user | assistant; count(chat) >= 2", "2 × chat"),
        ("count(user(@text~/yes/)) >= 2", "2 × user message matching /yes/"),
        ("count(failed any) >= 2", "2 × failed step"),
        ("steps >= 2", "2 steps"),
    ] {
        let verdict = check(spec, &run).to_string();
        assert!(verdict.ends_with(&format!("at least {amount}, not 0")), "{verdict}");
    }
}
