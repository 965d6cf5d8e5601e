//! Expressions, `let $name` and `last`, beyond the conformance cases.

use serde_json::{Value, json};
use trajc::{Event, Spec, Status, ToolList};

use crate::support::{check, trajc};

fn step(tool: &str, args: Value) -> Value {
    json!({"tool": tool, "args": args})
}

fn order(id: u8, total: u8) -> Value {
    json!({"tool": "get", "args": {"id": id}, "result": {"total": total}, "status": "ok"})
}

#[test]
fn tests_hold_fail_or_say_that_they_could_not_be_judged() {
    let args = json!({
        "n": 2, "zero": 0, "none": null, "word": "five", "digits": "2.0", "list": [3, 1, 3],
        "empty": [], "rows": [{"id": 1, "usd": 5}, {"id": 2}], "odd": [{"usd": "5,000"}],
        "24h": 1, "day": "2024-05-14", "huge": "9e999",
    });
    let (yes, no, unjudged) = ((true, false), (false, false), (false, true));
    for (test, wanted) in [
        ("n == .digits", yes),
        ("(n + 1) * 2 == 6 and 7 - n - 1 == 4 and 8 / n / 2 == 2", yes),
        ("1 / 3 + n / 3 == 1", yes),
        ("abs(1 - n) == min(list[*]) and max(list, 4) == 4", yes),
        ("sum(rows[*].usd) == 5 and sum(empty[*] * 2) == 0", yes),
        ("set(list) == set(1, 3) and len(set(list[*])) == 2", yes),
        ("list == [3, 1, n + 1] and list[n] == 3 and list[0 - n] == 1", yes),
        ("n in .rows[*].id and not 5 in set(list)", yes),
        ("rows[?id == @args.n][0].id == 2", yes),
        ("time(day) + 24h == time(\"2024-05-15T02:00:00+02:00\")", yes),
        ("24h == 1 and \"24h\" + 1 == 2", yes),
        ("match(word, /i.e/) == \"ive\"", yes),
        ("match(word, /x/)", no),
        ("len(rows[?usd > 9]) > 0", no),
        ("absent and n > .absent", no),
        ("last(a) and n > last(a).n", no),
        ("n > .absent", unjudged),
        ("n > .none", unjudged),
        ("n > .word", unjudged),
        ("n + word > 0", unjudged),
        ("n / zero > 0", unjudged),
        ("sum(absent[*]) == 0", unjudged),
        ("min(empty[*]) < 1", unjudged),
        ("len(odd[?usd > 9]) > 0", unjudged),
        ("set(list) == .list", unjudged),
        ("n in .word", unjudged),
        ("json(word).id == 1", unjudged),
        ("n > last(a).n", unjudged),
        ("n > @meta.cap", unjudged),
        ("huge * huge * huge * huge * huge * huge > 0", unjudged),
    ] {
        let verdict = check(&format!("never a({test})"), json!([step("a", args.clone())]));
        assert_eq!((!verdict.passed(), !verdict.warnings().is_empty()), wanted, "{test}");
    }
}

#[test]
fn a_named_matcher_takes_the_keys_of_the_rule_that_uses_it() {
    let run = json!([order(1, 10), order(2, 5), step("refund", json!({"id": 1, "usd": 8}))]);
    let spec = "let over = refund(usd > last(get).@result.total); never over per id; never over";
    let verdict = check(spec, run);
    assert_eq!(Vec::from_iter(verdict.results().iter().map(|it| it.passed())), [true, false]);
}

#[test]
fn facts_take_expressions_and_old_rules_keep_their_meaning() {
    let run = json!({"trajectory": [], "cost": 3, "tokens": 6, "output": "{\"n\": 2}"});
    for rule in [
        "cost / tokens == 0.5",
        "(cost + 1) * 2 == 8 and (cost > 1)",
        "json(output).n < cost",
        "let $each = tokens / cost; $each == 2",
        "max(cost) < b",
    ] {
        assert!(check(rule, &run).passed(), "{rule}");
    }
}

#[test]
fn a_witness_shows_the_values_and_their_source() {
    let book = json!({"id": 1, "paid": 2, "bags": 3, "who": ["a", "b"], "legs": ["x", "z"]});
    let got = json!({"tool": "get", "args": {"id": 1}, "result": {"free": 1, "legs": ["x", "y"]}});
    let run = json!([got, step("book", book)]).to_string();
    let reason = |test: &str| {
        let spec = format!("let $got = last(get by id).@result; never book({test})");
        check(&spec, &run).results()[0].witness().unwrap().clone()
    };
    let bags = reason("paid != max(0, bags - $got.free * len(who))");
    assert_eq!(
        bags.reason(),
        "step 2 (book) is not allowed: paid is 2, but max(0, 3 − 1 × 2) is 1, \
         where bags is 3, $got.free is 1 (from step 1) and len(who) is 2"
    );
    assert_eq!((bags.related()[0].step(), bags.related()[0].note()), (Some(1), "gives $got.free"));
    let legs = reason("set(legs) != set($got.legs)");
    assert!(
        legs.reason().ends_with(r#"only the first has "z", and only the second "y""#),
        "{legs:?}"
    );
    let lacking = reason("not paid <= last(get by paid).@result.free");
    assert!(
        lacking.reason().ends_with(r#"has no value (no earlier get has paid "2")"#),
        "{lacking:?}"
    );

    let rule = "never book(legs[1] != last(get).@result.legs[1])";
    let redacted = trajc(&["check", "-e", rule, "--redact", "-"], &run);
    assert!(redacted.status == 1 && !redacted.stdout.contains("\"y\""), "{redacted}");
}

#[test]
fn mistakes_have_a_code_and_edits() {
    for (text, code, fixes) in [
        ("never a(x > y)", "unexpected-token", &["never a(x > .y)", r#"never a(x > "y")"#][..]),
        ("never a(x == y)", "unexpected-token", &[r#"never a(x == "y")"#, "never a(x == .y)"]),
        ("never a(24h < .age)", "misplaced-value", &["never a(age > 24h)", "never a(.24h < .age)"]),
        ("never a(x > .5)", "invalid-number", &["never a(x > 0.5)"]),
        ("never a(x > 2*y)", "unexpected-token", &["never a(x > 2 * y)", r#"never a(x > "2*y")"#]),
        ("never a(x -1 > 2)", "unexpected-token", &["never a(x - 1 > 2)"]),
        ("never a(x not in .y)", "unexpected-token", &["never a(not x in .y)"]),
        ("let n = 5; never a", "unexpected-token", &["let $n = 5; never a"]),
        ("never a(length(x) > 1)", "unknown-function", &["never a(len(x) > 1)"]),
        ("let $n = $n + 1; never a", "unknown-value", &[]),
        (r#"never a(x + "y" > 1)"#, "wrong-type", &[]),
        ("never a(set(x) == [1])", "wrong-type", &[]),
        ("never a(x[?y])", "wrong-type", &[]),
        ("never a(x > last(b))", "wrong-type", &[]),
        ("never a(x / 0 > 1)", "impossible-value", &[]),
        (r#"never a(x > time("soon"))"#, "impossible-value", &[]),
        ("never a(x > last(b(y > last(c).y)).x)", "misplaced-value", &[]),
        ("never a per last(b).x", "misplaced-value", &[]),
        ("cost > last(b).x", "misplaced-value", &[]),
    ] {
        let error = Spec::compile(text).unwrap_err();
        let edits = error.diagnostics()[0].fixes();
        let fixed = Vec::from_iter(edits.iter().map(|edit| edit.apply(text).unwrap()));
        assert_eq!(error.diagnostics()[0].code(), code, "{error}");
        assert_eq!(fixed, fixes, "{error}");
        fixed.iter().for_each(|text| drop(Spec::compile(text).unwrap()));
    }
}

#[test]
fn likely_slips_draw_a_warning() {
    for (text, code, fixed) in [
        (
            "never a(p[*].x > 1, p[*].y)",
            "elements-apart",
            Some("never a(len(p[?x > 1 and y]) > 0)"),
        ),
        ("never a(sum(p[*].x * p[*].y) > 1)", "elements-apart", None),
        (r#"never a("root" in .roles)"#, "quoted-field", Some(r#"never a(roles[*] == "root")"#)),
        ("never a(usd*n > 1)", "star-in-field", Some("never a(usd * n > 1)")),
        ("time(output) < time(meta.due)", "unlikely-tool-name", None),
    ] {
        let spec = Spec::compile(text).unwrap();
        let warning = &spec.warnings()[0];
        let edited = warning.fix().and_then(|fix| fix.apply(text));
        assert_eq!((warning.code(), edited.as_deref()), (code, fixed));
    }
}

#[test]
fn blow_ups_are_refused() {
    let doubling = |form: &str| {
        let line =
            |n: usize| format!("let $v{} = {}\n", n + 1, form.replace('#', &format!("$v{n}")));
        format!(
            "let $v0 = {}\n{}never a(x > $v70)",
            form.replace('#', "1"),
            String::from_iter((0..70).map(line))
        )
    };
    let deep = format!("never a({}x{} > 1)", "x[".repeat(100), "]".repeat(100));
    for text in [doubling("# + # + x"), doubling("[#, #]"), deep] {
        assert_eq!(Spec::compile(&text).unwrap_err().diagnostics()[0].code(), "limit-exceeded");
    }
    let nested = format!("never a({}x >{})", "(x[?".repeat(30), "] > 1)".repeat(30));
    assert_eq!(Spec::compile(&nested).unwrap_err().diagnostics()[0].code(), "unexpected-token");
}

#[test]
fn a_list_of_tools_checks_fields_in_filters_and_in_last() {
    let rows = json!({"items": {"properties": {"price": {}}}});
    let schema = json!({"properties": {"amount": {}, "rows": rows}});
    let tools =
        ToolList::parse(&json!([{"name": "a", "inputSchema": schema}]).to_string()).unwrap();
    for (test, hint) in [
        ("amount > .amuont * 2", "did you mean `amount`?"),
        ("len(rows[?prise > 1]) > 0", "did you mean `price`?"),
        ("amount > last(a).amuont", "did you mean `amount`?"),
    ] {
        let findings = Spec::compile(&format!("never a({test})")).unwrap().check_tools(&tools);
        assert_eq!(Vec::from_iter(findings.iter().map(|it| it.diagnostic().hint())), [Some(hint)]);
    }
}

#[test]
fn formatting_keeps_the_new_forms() {
    let text = r#"let $cap = {"a": [1, -2], "b": {}}
let $got = last(ok (a | b) by id | @result.id, n).@result
never a(x + 1 > (y - 2) * (3 / .z), .x in .y, x contains all ["a"], not .y)
never a(len(p[?@ ~ /x/ and not (path[0] or q)]) > $cap[k][-1]) per json(x).id
cost * (tokens + 1) / 2 < 5 and path [a+, b+]
"#;
    assert_eq!(trajc::format(text).unwrap(), text);
    assert_eq!(trajc::format(&text.replace(' ', "  ").replace('(', " ( ")).unwrap(), text);
}

#[test]
fn analysis_gives_examples_and_proves_only_what_is_so() {
    let rules = "never a(x > .y * 2); never b(x > last(ok get by id).@result.total); \
                 never c(len(p[?id ~ /^v/]) > 1)";
    let explained = trajc(&["explain", "-e", rules], "");
    assert!(explained.status == 0 && !explained.stdout.contains("no example"), "{explained}");
    let relation = |old: &str, new: &str| {
        format!(
            "{:?}",
            Spec::compile(old).unwrap().compare(&Spec::compile(new).unwrap()).relation()
        )
    };
    let rule = "never a(x > last(b).x)";
    assert_eq!(relation(rule, "let $x = last(b).x; never a(x > $x)"), "Equivalent");
    for other in ["never a(x > last(c).x)", "never a(x > last(b by id).x)"] {
        assert_ne!(relation(rule, other), "Equivalent");
    }
    let with_status = "never a(x > last(ok b).x)";
    assert_ne!(relation(with_status, &format!("unset is ok; {with_status}")), "Equivalent");
}

#[test]
fn a_guard_recalls_late_outcomes_and_no_denied_call() {
    let rules = "never refund(not usd <= last(ok get).@result.total) per id | @result.id
                 never bags(n < last(bags).n); never bags(n > 5)";
    let spec = Spec::compile(rules).unwrap();
    let mut guard = spec.guard();
    let call = |tool, args| Event::step(tool).with_args(args);
    let refund = |usd: u8| call("refund", json!({"id": 1, "usd": usd}));
    let [old, new] = [(); 2].map(|()| guard.ask(call("get", json!({"id": 1}))).call().unwrap());
    assert!(!guard.ask(refund(1)).allowed());
    guard.record(new, |it| it.with_status(Status::Ok).with_result(json!({"total": 5})));
    guard = spec.load_guard(&guard.save()).unwrap();
    guard.record(old, |it| it.with_status(Status::Ok).with_result(json!({"total": 9})));
    assert!(guard.ask(refund(6)).denials()[0].reason().contains("is 5 (from step 2)"));
    assert!(guard.ask(refund(5)).allowed());

    let allowed = [2, 9, 3, 2].map(|n| guard.ask(call("bags", json!({"n": n}))).allowed());
    assert_eq!(allowed, [true, false, true, false]);
}

#[test]
fn meta_in_a_condition_is_told_from_the_runs() {
    let run = r#"{"metadata": {"cap": 1}, "trajectory": [{"tool": "pay", "args": {"usd": 2}}]}"#;
    let output = crate::support::trajc(&["check", "-e", "never pay(usd > 1 * meta.cap)", "-"], run);
    assert!(output.stderr.contains("the run's is `@meta`"), "{output}");
}
