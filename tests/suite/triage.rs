//! The files that `docs/triage.md` says its commands write.

use crate::support::{folder, read, trajc};

#[test]
fn the_examples_are_what_the_commands_write() {
    let runs = "examples/confirm/runs.jsonl";
    let pinned = trajc(&["show", runs, "--case", "fee", "--trial", "0", "--format", "jsonl"], "");
    assert_eq!(pinned.stdout, read("examples/confirm/pinned.jsonl"));

    let scratch = folder(&[]);
    let known = scratch.path().join("known.json");
    let check = ["check", "examples/confirm/final.traj", runs, "--update-known", "--known"];
    assert_eq!(trajc(&[&check[..], &[known.to_str().unwrap()]].concat(), "").status, 0);
    assert_eq!(read(known), read("examples/confirm/known.json"));
}
