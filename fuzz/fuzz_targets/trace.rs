//! Any bytes give runs or errors, never nothing, and every run can be checked.

#![no_main]

use std::sync::LazyLock;

use trajc::Spec;

static SPEC: LazyLock<Spec> = LazyLock::new(|| {
    let rules = r#"
        error when @result ~ /^Error/
        ok any << any since user per id | @result.id, @agent
        no loop[2]; no repeat[2] by @args, @result; surfaced errors
        any.@args[*] from any | user; sum(any.@args[*]) <= 5
        never sh("rm -rf", "git push") | any(@code > 1, @duration > 1s)
        cost < 1 and tokens < 1 or len(meta) > 2
    "#;
    Spec::compile(rules).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let describe = |run: Result<_, trajc::ReadError>| match run {
        Ok(run) => SPEC.check(&run).to_string(),
        Err(error) => error.to_string(),
    };
    let lines: Vec<String> = trajc::read_runs(bytes).take(100).map(describe).collect();
    assert!(!lines.is_empty() && !lines.concat().contains('\x1b'));
});
