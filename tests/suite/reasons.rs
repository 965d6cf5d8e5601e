//! The sentence that each kind of failure gets.

use serde_json::{Value, json};

use crate::support::check;

/// A run in short: `a` is a step, `a+` and `a-` have a status, `&a` joins a batch, `>hi` is the user.
fn run(short: &str) -> Value {
    let mut batch = 0;
    let event = |word: &str| {
        if let Some(text) = word.strip_prefix('>') {
            return json!({"role": "user", "text": text});
        }
        batch += usize::from(!word.starts_with('&'));
        let (word, id) = word.split_once('=').map_or((word, None), |(word, id)| (word, Some(id)));
        let ok = word.ends_with(['+', '-']).then(|| word.ends_with('+'));
        json!({"tool": word.trim_matches(['&', '+', '-']), "ok": ok, "batch": batch, "args": {"id": id}, "result": id})
    };
    json!({"cost": 2, "output": "Done.", "trajectory": short.split_whitespace().map(event).collect::<Vec<_>>()})
}

fn table(cases: &[(&str, &str)]) -> String {
    let explain = |&(spec, short): &(&str, &str)| {
        let verdict = check(spec, run(short));
        let witness = verdict.results()[0].witness().unwrap_or_else(|| panic!("{spec} holds"));
        let related = witness
            .related()
            .iter()
            .map(|related| format!("\n    event {}: {}", related.event() + 1, related.note()));
        format!(
            "{spec}    on    {short}\n    {}{}\n",
            witness.reason(),
            related.collect::<String>()
        )
    };
    cases.iter().map(explain).collect()
}

#[test]
fn order_and_count() {
    insta::assert_snapshot!(table(&[
        ("lookup < refund", "search refund lookup"),
        ("ok lookup < refund", "lookup- refund"),
        ("ok lookup < refund", "lookup refund"),
        ("lookup << refund", "lookup &refund"),
        ("ok test < commit since edit", "test+ edit commit"),
        ("ok test < commit since edit", "test+ edit test- commit"),
        ("user(@text ~ /yes/) < book since user", ">yes >wait book"),
        ("confirm < book since user", "confirm >wait book"),
        ("a < b < c", "a c"),
        ("open -> close", "open close open x"),
        ("failed fetch -> ok fetch within 2", "fetch- x fetch- fetch+"),
        ("never delete_*", "delete_user"),
        ("never refund(id ~ /^B/)", "refund=B-1"),
        ("never user", "a >stop"),
        ("no errors", "a+ b-"),
        ("called ok deploy", "deploy-"),
        ("count(search) <= 2", "search x search search"),
        ("count(search) >= 2", "search"),
        ("count(search) != 1", "search"),
        ("steps <= 1", "a b"),
        ("only a, b", "a c"),
        ("first auth", "x auth"),
        ("last ok reply", "reply-"),
        ("last reply", ""),
        ("path [lookup+, check?, refund]", "lookup check check"),
        ("path [lookup+, check?, refund]", "lookup"),
        ("path [..., a, ..., b, ...]", "b a"),
        ("path [a]", "a a"),
    ]));
}

#[test]
fn scopes_and_combinations() {
    insta::assert_snapshot!(table(&[
        ("after logout until login: never any", "logout x"),
        ("after edit: called fmt", "edit fmt edit"),
        ("after open until open: called close", "open x open"),
        ("before commit: last ok test", "test+ x commit"),
        ("before commit since edit: never lint", "edit lint x commit"),
        ("steps <= 2 and called a", "b b b"),
        ("a < c or never d", "c d"),
        ("if called refund then called notify", "refund"),
        ("not (called a and called b)", "a b"),
        ("cost <= 0.05", ""),
        ("tokens < 100", ""),
        ("output contains \"refund\" and never x", ""),
        ("surfaced errors", "pay-"),
    ]));
}

#[test]
fn data() {
    insta::assert_snapshot!(table(&[
        ("no loop[3]", "x a a a"),
        ("no loop[2]", "a b a b"),
        ("no repeat[2] within 3", "a b a"),
        ("lookup < refund per id", "lookup=A-1 refund=A-2"),
        ("ok lookup < refund per id", "lookup-=A-1 lookup+=A-2 refund=A-1"),
        ("lookup < refund per id", "lookup=A-1 refund"),
        ("open -> close per id", "open=1 close=2"),
        ("count(refund) <= 1 per id", "refund=1 refund=2 refund=1"),
        ("sum(refund.id) <= 0.3", "refund=0.1 x refund=0.25"),
        ("sum(refund.id) >= 1", "refund=0.1"),
        ("pay.id from get", "get=card_123 pay=card_12"),
        ("pay.id from get", ">card_9 pay=card_9"),
    ]));
}
