//! A summary or a diff as JSON, and each run's verdict as a line of it.

use std::io::{self, Write};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::check::{Checker, RuleResult, Verdict, Witness};
use crate::diff::{CaseDiff, CaseStatus, Diff, DiffVerdict, Overall};
use crate::run::Run;
use crate::summary::run_name;
use crate::text::is_control;
use crate::warning::Warning;

#[derive(Serialize)]
struct RunLine<'r> {
    version: u32,
    file: &'r str,
    line: Option<usize>,
    case: String,
    trial: Option<u64>,
    passed: bool,
    results: Vec<RuleLine<'r>>,
}

#[derive(Serialize)]
struct RuleLine<'r> {
    rule: &'r str,
    passed: bool,
    triggered: bool,
    step: Option<usize>,
    related: Vec<usize>,
    key: Option<&'r str>,
    reason: Option<String>,
}

impl<'r> RuleLine<'r> {
    fn new(result: &'r RuleResult, redact: bool) -> Self {
        let witness = result.witness();
        let related = witness.into_iter().flat_map(Witness::related);
        Self {
            rule: result.rule(),
            passed: result.passed(),
            triggered: result.triggered(),
            step: witness.and_then(Witness::step),
            related: related.filter_map(|related| related.step()).collect(),
            key: witness.and_then(Witness::key).filter(|_| !redact),
            reason: witness.map(|witness| witness.told(redact)),
        }
    }
}

/// As an item of `results` in `trajc check --format jsonl`.
impl Serialize for RuleResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RuleLine::new(self, false).serialize(serializer)
    }
}

/// `passed` and `results` are as in `trajc check --format jsonl`, and `warnings` are sentences.
impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'v> {
            passed: bool,
            results: &'v [RuleResult],
            warnings: Vec<&'v str>,
        }
        let warnings = self.warnings().iter().map(|warning| warning.message()).collect();
        Fields { passed: self.passed(), results: self.results(), warnings }.serialize(serializer)
    }
}

/// `diff --json`. The keys up to `only_in_candidate` are agent-trajectory-diff's.
#[derive(Serialize)]
struct DiffReport<'d> {
    version: u32,
    case_diffs: &'d [CaseDiff],
    regressions: Vec<&'d CaseDiff>,
    improvements: Vec<&'d CaseDiff>,
    path_changed_same_grade: Vec<&'d CaseDiff>,
    only_in_baseline: &'d [Arc<str>],
    only_in_candidate: &'d [Arc<str>],
    passed: bool,
    verdict: DiffVerdict,
    warnings: &'d [Warning],
    judged_singly: usize,
    superseded_in_baseline: usize,
    superseded_in_candidate: usize,
    set_aside_in_baseline: u64,
    set_aside_in_candidate: u64,
    left_out_in_baseline: usize,
    left_out_in_candidate: usize,
    overall: &'d [Overall],
}

impl Serialize for Diff {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        diff_report(self).serialize(serializer)
    }
}

fn diff_report(diff: &Diff) -> DiffReport<'_> {
    DiffReport {
        version: 1,
        case_diffs: &diff.entries,
        regressions: diff.with_status(CaseStatus::Regression).collect(),
        improvements: diff.with_status(CaseStatus::Improvement).collect(),
        path_changed_same_grade: diff.with_status(CaseStatus::PathChangedSameGrade).collect(),
        only_in_baseline: &diff.only_in_baseline,
        only_in_candidate: &diff.only_in_candidate,
        passed: !diff.has_regressed(),
        verdict: diff.verdict(),
        warnings: &diff.warnings,
        judged_singly: diff.method.singly,
        superseded_in_baseline: diff.baseline.superseded,
        superseded_in_candidate: diff.candidate.superseded,
        set_aside_in_baseline: diff.baseline.set_aside,
        set_aside_in_candidate: diff.candidate.set_aside,
        left_out_in_baseline: diff.baseline.left_out,
        left_out_in_candidate: diff.candidate.left_out,
        overall: &diff.overall,
    }
}

pub fn pretty(value: &impl Serialize) -> String {
    harmless(serde_json::to_string_pretty(value).unwrap_or_default()) + "\n"
}

/// As [`pretty`], a few whole lines at a time.
pub fn write_pretty(value: &impl Serialize, out: impl Write) -> io::Result<()> {
    let mut lines = HarmlessLines { out, pending: Vec::new() };
    serde_json::to_writer_pretty(&mut lines, value)?;
    lines.pending.push(b'\n');
    lines.flush()
}

struct HarmlessLines<W> {
    out: W,
    pending: Vec<u8>,
}

impl<W: Write> Write for HarmlessLines<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending.extend(bytes);
        // No string has a line end in it, so nothing that needs an escape is cut in two.
        if self.pending.len() >= 64 << 10 && bytes.ends_with(b"\n") {
            self.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let text =
            String::from_utf8(std::mem::take(&mut self.pending)).map_err(io::Error::other)?;
        self.out.write_all(harmless(text).as_bytes())
    }
}

/// The line for the run that `checker` has just checked.
pub fn run_line(checker: &Checker, run: &Run, file: &str, redact: bool) -> String {
    let verdict = checker.verdict(run);
    let results = verdict.results().iter().map(|result| RuleLine::new(result, redact));
    let (case, passed, results) = (run_name(run, file), verdict.passed(), results.collect());
    let line =
        RunLine { version: 1, file, line: run.line(), case, trial: run.trial(), passed, results };
    harmless(serde_json::to_string(&line).unwrap_or_default()) + "\n"
}

/// Escapes what JSON allows in a string and a terminal or a CI runner would still act on.
pub fn harmless(mut json: String) -> String {
    if json.contains("##") {
        json = json.replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b");
    }
    let is_risky = |c: char| c >= '\x7f' && is_control(c);
    if !json.contains(is_risky) {
        return json;
    }
    json.chars()
        .map(|c| if is_risky(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() })
        .collect()
}
