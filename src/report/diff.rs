//! A diff for a terminal.

use std::sync::Arc;

use anstyle::Style;
use similar::{Algorithm, ChangeTag};

use super::style::{
    BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, fit, join_lines, pad, paint, paragraph, width,
};
use super::{text, wording};
use crate::diff::{CaseDiff, CaseStatus, Change, Diff, DiffVerdict, Direction, Grade};
use crate::limits;
use crate::summary::Score;
use crate::text::plural;

const CASES_NAMED: usize = 50;
const PATH_ROWS: usize = 14;

pub fn render(diff: &Diff) -> String {
    let style = match diff.verdict() {
        DiffVerdict::Regression => BAD,
        DiffVerdict::NoRegression if diff.warnings.is_empty() => GOOD,
        DiffVerdict::NoRegression | DiffVerdict::Inconclusive => CAUTION,
    };
    let verdict = paint(style.bold(), &verdict(diff));
    let names = paint(BOLD, &format!("{} → {}", diff.baseline.name, diff.candidate.name));
    let mut lines = vec![format!("{names}  {verdict}"), String::new()];
    lines.extend(counts(diff).iter().map(|(count, name, style)| {
        format!("  {}  {name}", paint(*style, &format!("{count:>4}")))
    }));
    if !diff.overall.is_empty() {
        let names = diff
            .overall
            .iter()
            .map(|overall| width(overall.rule.as_deref().unwrap_or(overall.measure)))
            .max()
            .unwrap_or(0)
            .min(36);
        lines.push(String::new());
        for overall in &diff.overall {
            let (name, (style, finding)) = (
                fit(overall.rule.as_deref().unwrap_or(overall.measure), names),
                finding(&overall.change),
            );
            lines.push(format!(
                "  {}  {}  {}",
                pad(&name, names),
                figures(&overall.change),
                paint(style, finding)
            ));
        }
    }
    for note in notes(diff) {
        lines.extend([String::new()].into_iter().chain(paragraph(PLAIN, &note)));
    }
    for (status, title, style) in sections(diff) {
        let (full, named): (Vec<_>, Vec<_>) = diff
            .with_status(status)
            .enumerate()
            .partition(|(index, _)| *index < in_full(diff, status));
        for (_, entry) in &full {
            lines.extend([
                String::new(),
                format!(
                    "{}  {}  {}",
                    paint(style.bold(), title),
                    paint(BOLD, &fit(&entry.case_id, 200)),
                    grades(entry)
                ),
            ]);
            lines.extend(details(entry));
            lines.extend(commands(diff, entry));
        }
        let also = if full.is_empty() { title.to_owned() } else { format!("also {title}") };
        lines.extend(naming(
            &also,
            &named.iter().map(|(_, entry)| &*entry.case_id).collect::<Vec<_>>(),
        ));
    }
    lines.extend(naming("only in baseline", &diff.only_in_baseline));
    lines.extend(naming("only in candidate", &diff.only_in_candidate));
    join_lines(&lines)
}

pub fn verdict(diff: &Diff) -> String {
    match (diff.verdict(), diff.warnings.len()) {
        (DiffVerdict::Regression, _) => "REGRESSION".to_owned(),
        (DiffVerdict::Inconclusive, _) => "INCONCLUSIVE".to_owned(),
        (DiffVerdict::NoRegression, 0) => "NO REGRESSION".to_owned(),
        (DiffVerdict::NoRegression, count) => {
            format!("NO REGRESSION with {}", plural(count, "warning"))
        }
    }
}

/// The statuses that are listed, with their titles.
pub fn sections(diff: &Diff) -> [(CaseStatus, &'static str, Style); 4] {
    [
        (CaseStatus::Regression, "regression", BAD),
        (CaseStatus::Improvement, "improvement", GOOD),
        (
            CaseStatus::GradeChanged,
            match (diff.method.singly, diff.method.by_rate) {
                (_, 0) => "grade added or lost",
                (0, _) if !diff.method.could_fail => "rate changed, too few trials to tell",
                (0, _) => "rate changed within noise",
                _ => "grade added, lost or within noise",
            },
            PLAIN,
        ),
        (CaseStatus::PathChangedSameGrade, "path changed, same grade", CAUTION),
    ]
}

/// With several trials most paths vary by chance, and drawing them would bury what does not.
pub fn in_full(diff: &Diff, status: CaseStatus) -> usize {
    if diff.method.singly > 0 || matches!(status, CaseStatus::Regression | CaseStatus::Improvement)
    {
        limits::CASES_IN_FULL
    } else {
        0
    }
}

pub fn counts(diff: &Diff) -> Vec<(usize, &'static str, Style)> {
    let listed = sections(diff).into_iter().chain([(CaseStatus::Unchanged, "unchanged", PLAIN)]);
    let mut counts: Vec<_> = listed
        .map(|(status, title, style)| (diff.with_status(status).count(), title, style))
        .collect();
    counts.extend([
        (diff.only_in_baseline.len(), "only in baseline", CAUTION),
        (diff.only_in_candidate.len(), "only in candidate", PLAIN),
    ]);
    counts.retain(|(count, ..)| *count > 0);
    counts
}

/// `+9`
pub fn points(share: f64) -> String {
    format!("{:+}", (share * 100.0).round() + 0.0)
}

/// `43% → 41%  -2 points (-13 to +9)`
pub fn figures(change: &Change) -> String {
    let [before, after] = [change.baseline_rate, change.candidate_rate].map(wording::percent);
    let [low, high] = change.interval.map(points);
    format!("{before:>3}% → {after:>3}%  {:>3} points ({low} to {high})", points(change.change))
}

pub fn finding(change: &Change) -> (Style, &'static str) {
    match change.direction {
        Direction::Down => (BAD, "a drop that noise does not explain"),
        Direction::Up => (GOOD, "a rise that noise does not explain"),
        Direction::Level if change.too_few_runs => (CAUTION, "too few runs to tell"),
        Direction::Level => (PLAIN, "within noise"),
    }
}

pub fn notes(diff: &Diff) -> Vec<String> {
    let mut notes = method(diff);
    for (name, side) in diff.sides() {
        if let crashes @ 1.. = side.crashes {
            notes
                .push(format!("In the {name}, {crashes} of {} crashed.", plural(side.runs, "run")));
        }
        if let superseded @ 1.. = side.superseded {
            let runs = plural(superseded, "run");
            notes.push(format!(
                "In the {name}, a later line with the same case and trial superseded {runs}."
            ));
        }
        if side.left_out > 0 {
            notes.push(format!(
                "In the {name}, the filter left out {}.",
                plural(side.left_out, "run")
            ));
        }
        if side.set_aside > 0 {
            notes.push(format!("In the {name}: {}.", super::wording::set_aside(side.set_aside)));
        }
        let denied = wording::denied(side.denied);
        notes.extend(denied.map(|calls| format!("The {name} has {calls}.")));
        if side.skipped > 0 {
            notes
                .push(format!("In the {name}, {} could not be read.", plural(side.skipped, "run")));
        }
    }
    notes
}

/// How the cases were judged, and what that cannot show.
fn method(diff: &Diff) -> Vec<String> {
    let (method, mut notes) = (&diff.method, Vec::new());
    if diff.verdict() == DiffVerdict::Inconclusive {
        notes.push(
            "A candidate that failed every grade and rule would have passed this diff too."
                .to_owned(),
        );
    } else if method.singly > 0 {
        let cases = match method.by_rate {
            0 => String::new(),
            _ => format!(" in {}", plural(method.singly, "case")),
        };
        notes.push(format!(
            "With one trial a side{cases}, noise cannot be told apart from a real change, so every change counts."
        ));
    }
    if !diff.overall.is_empty() {
        let over = match method.singly {
            0 => format!("{} and {} runs", diff.baseline.runs, diff.candidate.runs),
            _ => format!("the {} with several trials", plural(method.by_rate, "case")),
        };
        let alone = if method.cases_too_small {
            " No case has enough trials to tell on its own."
        } else {
            ""
        };
        notes.push(format!("Rates are over {over}, with 95% intervals.{alone}"));
    }
    notes
}

/// `pass → fail`, or `4/4 → 0/4`.
pub fn grades(entry: &CaseDiff) -> String {
    let word = |grade| if grade == Grade::Pass { "pass" } else { "fail" };
    match (&entry.rates, [entry.baseline_grade, entry.candidate_grade].map(|it| it.map(word))) {
        (_, [None, None]) => String::new(),
        (Some(rates), [Some(_), Some(_)]) => scores(rates.scores),
        (_, [before, after]) if before == after => before.unwrap_or_default().to_owned(),
        (_, grades) => grades.map(|grade| grade.unwrap_or("no grade")).join(" → "),
    }
}

fn scores(scores: [Score; 2]) -> String {
    scores.map(|score| format!("{}/{}", score.passes, score.runs)).join(" → ")
}

pub fn names(cases: &[impl AsRef<str>]) -> String {
    let more = cases
        .len()
        .checked_sub(CASES_NAMED)
        .filter(|&more| more > 0)
        .map(|more| format!("and {more} more"));
    cases
        .iter()
        .take(CASES_NAMED)
        .map(|case| fit(case.as_ref(), 60))
        .chain(more)
        .collect::<Vec<_>>()
        .join(", ")
}

fn naming(title: &str, cases: &[impl AsRef<str>]) -> Vec<String> {
    if cases.is_empty() {
        return Vec::new();
    }
    let listed = paragraph(PLAIN, &names(cases));
    [String::new(), paint(BOLD, title)].into_iter().chain(listed).collect()
}

pub fn details(entry: &CaseDiff) -> Vec<String> {
    let mut lines = match (entry.sequence_changed, entry.output_changed) {
        (true, _) => path(&entry.baseline_tool_sequence, &entry.candidate_tool_sequence),
        (false, true) => vec![format!("  {}", paint(DIM, "the same tools, and another output"))],
        (false, false) => vec![format!("  {}", paint(DIM, "the same tools and output"))],
    };
    lines.extend(entry.crashes.as_ref().map(|crashes| {
        let [before, after] = crashes.runs;
        let counts = format!(
            "{}/{before} → {}/{after}",
            crashes.baseline_crashes, crashes.candidate_crashes
        );
        let is_now = crashes.candidate_crashes > 0;
        format!("  {}  {counts}", paint(if is_now { BAD } else { GOOD }, "crashed"))
    }));
    let rate =
        |pair| entry.rates.as_ref().map(|_| format!("  {}", scores(pair))).unwrap_or_default();
    for broken in &entry.broken_rules {
        let place = broken
            .shown
            .as_ref()
            .map(|shown| paint(DIM, &format!("({})", shown.example.place)))
            .unwrap_or_default();
        lines.push(format!(
            "  {} {}{}  {place}",
            paint(BAD, "now breaks"),
            paint(BOLD, &broken.rule),
            rate(broken.scores)
        ));
        lines.extend(
            broken
                .shown
                .iter()
                .flat_map(|shown| text::witness(&shown.example, shown.advice.as_deref())),
        );
    }
    let fixed = entry.fixed_rules.iter();
    lines.extend(fixed.map(|fixed| {
        format!("  {} {}{}", paint(GOOD, "now keeps"), paint(BOLD, &fixed.rule), rate(fixed.scores))
    }));
    lines
}

/// How to read a case's runs: the candidate's, and for a regression the baseline's too.
pub fn commands(diff: &Diff, entry: &CaseDiff) -> Vec<String> {
    let is_bare =
        [&entry.baseline_tool_sequence, &entry.candidate_tool_sequence].map(|it| it.is_empty());
    let crashes = entry.crashes.as_ref().map(|it| [it.baseline_crashes, it.candidate_crashes]);
    // A diff also takes a grade with no run, and a crash for the cases that it never started.
    let is_grade =
        is_bare == [true; 2] && entry.broken_rules.is_empty() && entry.fixed_rules.is_empty();
    let has_run =
        |side: usize| !(is_grade || is_bare[side] && crashes.is_some_and(|it| it[side] > 0));
    let shows = [0, 1].map(|side| diff.show[side].as_ref().filter(|_| has_run(side)));
    let sides = ["baseline", "candidate"].into_iter().zip(shows);
    let sides = sides.skip(usize::from(entry.status != CaseStatus::Regression));
    let line = |side, command: String| format!("  {}", text::command(side, &command));
    sides.filter_map(|(side, show)| Some(line(side, show?.of_run(&entry.case_id, None)))).collect()
}

/// The two paths aligned, with the baseline's step numbers on the left and the candidate's on the right.
fn path(before: &[Arc<String>], after: &[Arc<String>]) -> Vec<String> {
    let same = before.iter().zip(after).take_while(|(a, b)| a == b).count();
    let (start, digits) = (same.saturating_sub(2), before.len().max(after.len()).to_string().len());
    let [old, new] =
        [before, after].map(|tools| &tools[start..tools.len().min(start + limits::STEPS_ALIGNED)]);
    let operations = similar::capture_diff_slices(Algorithm::Myers, old, new);
    let mut changes = operations.iter().flat_map(|operation| operation.iter_changes(old, new));
    let number = |index: Option<usize>| {
        index.map(|index| (start + index + 1).to_string()).unwrap_or_default()
    };
    let mut lines =
        vec![format!("  {}", paint(DIM, &format!("the paths first differ at step {}", same + 1)))];
    for change in changes.by_ref().take(PATH_ROWS) {
        let (sign, style) = match change.tag() {
            ChangeTag::Equal => (' ', DIM),
            ChangeTag::Delete => ('-', BAD),
            ChangeTag::Insert => ('+', GOOD),
        };
        let (left, right) = (number(change.old_index()), number(change.new_index()));
        lines.push(format!(
            "  {}",
            paint(
                style,
                &format!(
                    "{sign} {left:>digits$} {right:>digits$}  {}",
                    fit(change.value_ref(), 80)
                )
            )
        ));
    }
    let more = format!("  ⋮ {} and {} steps in all", before.len(), after.len());
    lines.extend(changes.next().map(|_| format!("  {}", paint(DIM, &more))));
    lines
}
