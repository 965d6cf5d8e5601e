//! JSON puts no limit on a number's digits.

use crate::support::{check, trajc};

#[test]
fn a_long_number_is_read_and_so_is_what_follows_it() {
    let digits = "1234567890".repeat(500);
    for (number, test) in
        [("N", "> 9"), ("-N", "< 0"), ("N.5", "> 9"), ("Ne+2", "> 9"), ("0.N", "< 1")]
    {
        let number = number.replace('N', &digits);
        let run = format!(
            r#"{{"trajectory": [{{"tool": "a", "result": {number}, "args": {{"n": [{number},{number}], "m": 2}}}}, "b"]}}"#
        );
        let spec = format!("called a(@result {test}, n[1] {test}, m == 2); last b");
        assert!(check(&spec, &run).passed(), "{test}");
        let shown = trajc(&["show", "-", "--format=jsonl"], format!("{run}\n{run}"));
        assert_eq!(shown.stdout.matches(&number).count(), 6, "{}", shown.stderr);
    }
}

#[test]
fn a_fault_in_or_after_a_long_number_is_still_found() {
    for value in ["N.", "Ne", "0N", "Nx", "N,\n]"] {
        let value = value.replace('N', &"9".repeat(5000));
        let run =
            format!("[\"a\"]\n{{\"trajectory\": [{{\"tool\": \"a\", \"result\": {value}}}]}}");
        trajc(&["check", "-e", "called a", "-"], run).assert_refused(&["<stdin>:"]);
    }
}
