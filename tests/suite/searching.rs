//! What `contains`, `~` and `from` see of a text.

use serde_json::{Value, json};

use crate::support::check;

#[test]
fn escapes_inside_json_are_decoded() {
    for (test, result, holds) in [
        (r#"contains "é""#, json!(r#"got {"s": "\u00e9"}"#), true),
        (r#"!~ /é/"#, json!(r#"{"s": "\u00e9"}"#), false),
        (r"~ /\bdrop\b/", json!({"sql": "a;\ndrop b"}), true),
        (r#"contains "say \"no\"""#, json!(["say \"no\""]), true),
        (r#"contains "a\\nb""#, json!(["a\nb"]), true),
        (r"~ /\bew\b/", json!({"path": r"C:\new"}), false),
    ] {
        let run = json!([{"tool": "a", "result": result}]);
        assert_eq!(check(&format!("called a(@result {test})"), run).passed(), holds, "{test}");
    }
}

#[test]
fn from_finds_a_value_in_any_script() {
    for (value, source, is_found) in [
        ("B7", json!({"ids": "A6\tB7"}), true),
        ("B7", json!("注文B7を"), true),
        ("B7", json!("คำสั่งB7ครับ"), true),
        ("B7", json!("주문B7을"), true),
        ("東京", json!("Aは東京3区"), true),
        ("B7", json!("注文B77を"), false),
        ("B7", json!("éB7"), false),
    ] {
        // Enough look-ups come first, in the second run, for the sources to be indexed.
        for earlier in [0, 300] {
            let ids = Vec::from_iter((0..earlier).map(|id| id.to_string()));
            let find = |result: Value| json!({"tool": "find", "result": result});
            let run = json!([find(source.clone()), find(json!(ids)), {"tool": "use", "args": {"ids": ids}}, {"tool": "use", "args": {"ids": [value]}}]);
            assert_eq!(check("use.ids[*] from find", run).passed(), is_found, "{source}");
        }
    }
}
