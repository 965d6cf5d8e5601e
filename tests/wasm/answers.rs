//! Checks runs against specs inside WebAssembly. `conformance.mjs` builds and runs it.
//!
//! The target has no input or output. So the cases are compiled in, and the answers are left in
//! memory, behind a mark.

use trajc::Spec;

fn main() {
    std::panic::set_hook(Box::new(|panic| leave(&panic.to_string())));
    reads_zstd();
    let mut answers = Vec::new();
    for case in include_str!(env!("CASES")).split('\0') {
        let (spec, runs) = case.split_once('\x1f').unwrap();
        let spec = Spec::compile(spec).unwrap();
        for run in trajc::read_runs(runs.as_bytes()) {
            let verdict = spec.check(&run.unwrap());
            // Reasons are worked out only on demand.
            std::hint::black_box(verdict.to_string());
            answers.push(match verdict.results()[0].witness().map(|witness| witness.step()) {
                None => "pass".to_owned(),
                Some(None) => "end".to_owned(),
                Some(Some(step)) => step.to_string(),
            });
        }
    }
    leave(&answers.join(" "));
}

/// WebAssembly has a decoder of its own. The file has a frame to skip, and two with a run each.
fn reads_zstd() {
    let file = include_bytes!("two-runs.jsonl.zst");
    let runs =
        |bytes: &[u8]| trajc::read_runs(bytes).collect::<Result<Vec<_>, _>>().map(|it| it.len());
    assert_eq!(runs(file).unwrap(), 2);
    assert!(runs(&file[..file.len() - 6]).is_err());
    assert!(runs(&[&file[..file.len() - 4], &[0; 4]].concat()).is_err());
}

fn leave(text: &str) {
    std::hint::black_box(["\x02output\x02", text, "\0"].concat().leak());
}
