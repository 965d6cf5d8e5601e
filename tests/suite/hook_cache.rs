//! The cache beside a hook's journal changes no decision, whatever happens to it.

use std::path::PathBuf;

use serde_json::{Value, json};
use trajc::{Event, Hook, HookEvent, Spec, Status};

use crate::support::{read, trajc};

struct Session {
    spec: Spec,
    folder: tempfile::TempDir,
}

impl Session {
    fn new(rules: &str) -> Self {
        Self { spec: Spec::compile(rules).unwrap(), folder: tempfile::tempdir().unwrap() }
    }

    fn send(&self, mut input: Value) -> String {
        input["session_id"] = "s".into();
        let event = HookEvent::read(input.to_string().as_bytes()).unwrap();
        Hook::new()
            .answer(&event, Some(&self.spec), self.folder.path())
            .unwrap()
            .unwrap_or_default()
    }

    fn allows(&self, id: usize, tool: &str, args: &Value) -> bool {
        let mut input =
            json!({"tool_use_id": id.to_string(), "tool_name": tool, "tool_input": args});
        input["hook_event_name"] = "PreToolUse".into();
        !self.send(input).contains(r#""deny""#)
    }

    fn end(&self, id: usize, tool: &str, is_ok: bool, result: &str) -> String {
        self.send(json!({
            "hook_event_name": if is_ok { "PostToolUse" } else { "PostToolUseFailure" },
            "tool_use_id": id.to_string(), "tool_name": tool, "tool_response": result, "error": result,
        }))
    }

    fn look_up(&self, ids: std::ops::Range<usize>, result: &str) {
        for id in ids {
            assert!(self.allows(id, "lookup", &json!({"id": id})));
            self.end(id, "lookup", true, result);
        }
    }

    fn may_refund(&self, id: usize) -> bool {
        self.allows(usize::MAX, "refund", &json!({"id": id}))
    }

    fn file(&self, ending: &str) -> PathBuf {
        self.folder.path().join(format!("session-s.{ending}"))
    }
}

/// Some outcomes come after the cache has stopped waiting for them.
#[test]
fn a_hook_decides_as_a_guard_that_keeps_everything() {
    let specs = [
        "ok a < b per id; count(c) <= 100",
        "ok a < b since c; no loop[2]",
        "b.id from ok a; no repeat[3] within 10 except a",
        "never b(id > last(ok a).@result.id); sum(c.id) <= 3000",
    ];
    for (seed, rules) in (0..).zip(specs) {
        let (session, mut random) = (Session::new(rules), fastrand::Rng::with_seed(seed));
        let (mut guard, mut in_flight, mut denied) = (session.spec.guard(), Vec::new(), 0);
        for step in 0..600 {
            let (tool, id) = (["a", "a", "b", "c"][random.usize(..4)], random.usize(..=step / 4));
            let args = json!({"id": id});
            let call = guard.ask(Event::step(tool).with_args(args.clone())).call();
            assert_eq!(session.allows(step, tool, &args), call.is_some(), "{rules}: step {step}");
            denied += usize::from(call.is_none());
            let delay = if step % 50 == 7 { 450 } else { random.usize(..3) };
            in_flight.extend(call.map(|call| (step + delay, step, tool, call, args.to_string())));
            for (_, id, tool, call, result) in in_flight.extract_if(.., |it| it.0 == step) {
                let is_ok = random.u8(..4) > 0;
                session.end(id, tool, is_ok, &result);
                let status = if is_ok { Status::Ok } else { Status::Error };
                guard.record(call, |step| step.with_status(status).with_result(result));
            }
        }
        assert!(
            (20..400).contains(&denied) && session.file("trajc-cache").exists(),
            "{rules}: {denied}"
        );
    }
}

#[test]
fn an_outcome_counts_however_late_it_comes() {
    let session = Session::new("ok lookup < refund per id");
    assert!(session.allows(0, "lookup", &json!({"id": 0})));
    session.look_up(1..400, "");
    assert!(!session.may_refund(0));
    session.end(0, "lookup", true, "");
    assert!(session.may_refund(0));
}

#[test]
fn the_cache_is_small_private_and_no_trace() {
    let session = Session::new("ok lookup < refund");
    session.look_up(0..300, &"x".repeat(5000));
    let cache = session.file("trajc-cache").metadata().unwrap();
    assert!(cache.len() < 30_000, "{}", cache.len());
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&cache) & 0o777, 0o600);
    let folder = session.folder.path().to_str().unwrap();
    let output = trajc(&["check", "--strict", "-e", "called lookup", folder], "");
    assert!(output.status == 0 && !output.to_string().contains("cache"), "{output}");
}

#[test]
fn a_cache_that_does_not_fit_is_rebuilt() {
    let mut session = Session::new("ok lookup < refund per id");
    session.look_up(0..100, "");
    let (cache, journal) = (session.file("trajc-cache"), session.file("jsonl"));
    let (saved, lines) = (read(&cache), read(&journal));
    let changed = saved.replace(r#"[["7"],"#, r#"[["107"],"#);
    assert_ne!(changed, saved);
    for damaged in ["", "\n\n", &saved[..100], &saved[..saved.len() - 1], &changed] {
        std::fs::write(&cache, damaged).unwrap();
        assert!(session.may_refund(7) && !session.may_refund(107));
        assert!(read(&cache).len() >= saved.len());
    }

    // The journal is edited, cut short, and then removed.
    std::fs::write(&journal, lines.replace(r#"{"id":7}"#, r#"{"id":107}"#)).unwrap();
    assert!(!session.may_refund(7) && session.may_refund(107));
    std::fs::write(&journal, String::from_iter(lines.split_inclusive('\n').take(150))).unwrap();
    assert!(session.may_refund(74) && !session.may_refund(75));
    session.spec = Spec::compile("count(lookup) <= 75").unwrap();
    assert!(!session.allows(0, "lookup", &json!({})));
    std::fs::remove_file(&journal).unwrap();
    assert!(session.allows(0, "lookup", &json!({})));
}

#[test]
fn a_broken_rule_is_told_once_across_caches() {
    let session = Session::new("no errors");
    let fail = |id| session.allows(id, "a", &json!({})).then(|| session.end(id, "a", false, "no"));
    assert_eq!((0..150).filter_map(fail).filter(|reply| !reply.is_empty()).count(), 1);
}
