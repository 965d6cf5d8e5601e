//! Any script can be checked, and a command on the line before it is never missed.

#![no_main]

use std::sync::LazyLock;

use serde_json::json;
use trajc::{Run, Spec};

static SPEC: LazyLock<Spec> = LazyLock::new(|| {
    let rules = r#"
        called sh("first")
        ok sh("pytest", "CI=1 make test") < sh("git commit") since writes "./**/*.py"
        after sh("git stash"): never sh("rm -r" except "rm -r dist", "./rm") | reads ".env"
        use std.git; use std.destructive
    "#;
    Spec::compile(rules).unwrap()
});

libfuzzer_sys::fuzz_target!(|script: &str| {
    let arguments = json!({"command": format!("first\n{script}")});
    let run = json!({"trajectory": [{"tool": "Bash", "args": arguments, "status": "ok"}]});
    let verdict = SPEC.check(&serde_json::from_value::<Run>(run).unwrap());
    assert!(verdict.results()[0].passed() && !verdict.to_string().contains('\x1b'));
});
