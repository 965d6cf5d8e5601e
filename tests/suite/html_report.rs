//! What the HTML report holds, read back with no browser.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use trajc::{CheckOptions, Event, Run, Spec};

use crate::diff_command::diff;
use crate::reports::{HOSTILE_RULES, runs_full_of};
use crate::support::{folder, json_lines, trajc, trajc_in};

struct Page {
    /// Each run's entry.
    runs: Vec<Value>,
    /// The transcripts, by their runs' numbers.
    whole: Vec<(usize, Value)>,
    whole_bytes: usize,
}

fn unpack(packed: &str) -> String {
    let deflated = BASE64_STANDARD.decode(packed).unwrap();
    std::io::read_to_string(flate2::read::DeflateDecoder::new(&deflated[..])).unwrap()
}

impl Page {
    fn new(html: &str) -> Self {
        let elements = |start| html.split(start).skip(1).map(|it| it.split('<').next().unwrap());
        let data = elements(r#"type="application/json">"#).next().unwrap();
        let data: Value = serde_json::from_str(data).unwrap();
        let blocks = data["listing"]["blocks"].as_array().unwrap();
        let lines: String = blocks.iter().map(|block| unpack(block.as_str().unwrap())).collect();
        let numbers: Vec<Vec<usize>> = serde_json::from_value(data["whole"].clone()).unwrap();
        let packed: Vec<&str> = elements(r#"class="whole">"#).flat_map(str::lines).collect();
        let transcripts = packed.iter().map(|it| serde_json::from_str(&unpack(it)).unwrap());
        Self {
            runs: json_lines(&(lines + data["listing"]["rest"].as_str().unwrap())),
            whole: numbers.concat().into_iter().zip(transcripts).collect(),
            whole_bytes: packed.concat().len(),
        }
    }

    fn whole_cases(&self) -> Vec<&str> {
        self.whole.iter().map(|(run, _)| self.runs[*run]["case"].as_str().unwrap()).collect()
    }
}

/// A run that takes about 1 KB when it is packed.
fn run(case: usize, tool: &str) -> String {
    let mut random = fastrand::Rng::with_seed(case as u64);
    let result: String = (0..800).map(|_| random.alphanumeric()).collect();
    let steps = json!([{"tool": tool, "result": result}]);
    format!("{}\n", json!({"case_id": format!("c{case}"), "trajectory": steps}))
}

#[test]
fn every_failure_is_listed_and_the_room_goes_to_each_rule_on_any_number_of_threads() {
    let tool = |case| if case == 5999 { "rare" } else { ["fine", "common"][case % 2] };
    let trace: String = (0..6000).map(|case| run(case, tool(case))).collect();
    let html = |jobs| {
        let flags = ["--format=html", "--html-size=100KB", "--jobs", jobs, "-"];
        trajc(&[&["check", "-e", "never common; never rare"], &flags[..]].concat(), &trace).stdout
    };
    let one = html("1");
    assert!(one == html("4"));
    let page = Page::new(&one);
    let failure = &page.runs[5997]["failures"][0];
    assert!(failure["reason"].as_str().unwrap().contains("step 1 (common)"), "{failure}");
    assert!(failure["place"].as_str().unwrap().contains(":5998:"), "{failure}");
    assert!((80 << 10..=100 << 10).contains(&page.whole_bytes), "{}", page.whole_bytes);
    assert!(page.whole.iter().all(|(run, _)| run % 2 == 1));
    assert_eq!(page.whole_cases().last(), Some(&"c5999"));
}

#[test]
fn a_new_failure_is_kept_before_the_known_ones() {
    let known = br#"{"version": 1, "known_failures": [{"case": "c0", "rule": "never bad"}]}"#;
    let folder = folder(&[("known.json", known)]);
    let flags = ["--known=known.json", "--format=html", "--html-size=1.5KB", "-"];
    let arguments = [&["check", "-e", "never bad"], &flags[..]].concat();
    let output = trajc_in(folder.path(), &arguments, run(0, "bad") + &run(1, "bad"));
    assert_eq!(Page::new(&output.stdout).whole_cases(), ["c1"]);
}

#[test]
fn a_diff_gives_its_room_to_both_sides_of_a_regression() {
    let side = |last| (0..50).map(move |case| run(case, if case == 49 { last } else { "fine" }));
    let (baseline, candidate): (String, String) = (side("fine").collect(), side("bad").collect());
    let flags = ["-e", "never bad", "--format=html", "--html-size=2.5KB"];
    let page = Page::new(&diff(&baseline, &candidate, &flags).stdout);
    assert_eq!((page.runs.len(), page.whole_cases()), (100, vec!["c49", "c49"]));
}

#[test]
fn redaction_leaves_no_value_in_what_is_packed() {
    let more = json!({"case_id": "b", "input": "SECRET", "metadata": {"SECRET": "SECRET"}, "trajectory": [
        {"tool": "pay", "code": "SECRET", "cwd": "/SECRET", "agent": "SECRET", "depth": 1, "type": "SECRET"}]});
    let trace = format!("{}{more}", runs_full_of("SECRET", "pay"));
    for redact in [&["--redact"][..], &[]] {
        let flags = [&["-e", HOSTILE_RULES, "--format=html"], redact].concat();
        let check = trajc(&[&["check", "-"], &flags[..]].concat(), &trace);
        for html in [check.stdout, diff(&trace, &trace, &flags).stdout] {
            let page = Page::new(&html);
            let whole = json!(page.whole).to_string();
            assert!(whole.contains("pay") && page.whole.len() == page.runs.len());
            assert_eq!([whole, html].map(|it| it.contains("SECRET")), [redact.is_empty(); 2]);
        }
    }
}

#[test]
fn tallies_from_other_processes_bring_their_runs() {
    let spec = Spec::compile("never refund").unwrap();
    let [mut here, mut there] = [(); 2].map(|()| spec.tally(CheckOptions::new().detailed(true)));
    here.add(&Run::from_iter([Event::user("Hello")]).with_case("a"));
    there.add(&Run::from_iter([Event::step("refund")]).with_case("b"));
    here.merge_saved(&there.save()).unwrap();
    let page = Page::new(&here.finish().unwrap().to_html());
    assert_eq!(page.whole_cases(), ["a", "b"]);
    assert_eq!(page.whole[1].1["witnesses"][0]["event"], 0);
}

#[test]
fn a_size_needs_its_unit() {
    for size in ["200", "-1MB", "MB", "1TB"] {
        trajc(&["check", "-e", "never a", &format!("--html-size={size}"), "-"], "")
            .assert_refused(&["such as 200MB"]);
    }
}
