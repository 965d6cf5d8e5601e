//! What `compare` prints of the real runs whose verdicts change.

use anstyle::Style;
use serde::Serialize;

use super::layout::{Layout, beside};
use super::style::{
    BAD, BOLD, DIM, GOOD, NOTE, PLAIN, WIDTH, fit, join_lines, paint, paragraph, width,
};
use super::{analysis, json, text, transcript, wording};
use crate::select::{ChangedRule, ChangedRun, RunComparison};
use crate::show_command::ShowCommand;
use crate::summary::{Example, Mark};
use crate::text::plural;
use crate::warning::Warning;

const DETAIL_LINES: usize = 4;

pub fn render(compared: &RunComparison) -> String {
    let (failing, passing) = (compared.newly_failing(), compared.newly_passing());
    let counts = match (failing.len(), passing.len()) {
        (0, 0) => "no rule's verdict changes".to_owned(),
        (failing, passing) => format!("{failing} newly failing, {passing} newly passing"),
    };
    let mut headline = format!("In {}: {counts}", plural(compared.runs, "run"));
    if compared.crashed > 0 {
        headline += &format!("; {} crashed and cannot tell", compared.crashed);
    }
    if compared.skipped > 0 {
        headline += &format!("; {} unreadable skipped", compared.skipped);
    }
    let mut lines = vec![String::new(), paint(BOLD, &headline)];
    lines.extend(rules(compared));
    let [old, new] = &compared.show;
    lines.extend(section(failing, "newly failing", "now", BAD, new.as_ref()));
    lines.extend(section(passing, "newly passing", "no longer", GOOD, old.as_ref()));
    analysis::comparison(compared.comparison()) + &join_lines(&lines)
}

/// A line for each rule that changes some run's verdict, or that is not where it was.
fn rules(compared: &RunComparison) -> Vec<String> {
    let [old, new] = &compared.comparison.programs;
    let mut counts = foldhash::HashMap::<_, [usize; 2]>::default();
    for (side, runs) in [compared.newly_failing(), compared.newly_passing()].iter().enumerate() {
        let rules = runs.iter().flat_map(|run| &run.rules);
        rules.for_each(|rule| counts.entry(rule.pair).or_default()[side] += 1);
    }
    let line = |pair @ [before, after]: [Option<usize>; 2]| {
        let [failing, passing] = counts.get(&pair).copied().unwrap_or_default();
        let (rule, edit) = match (before.map(|it| &old.rules[it]), after.map(|it| &new.rules[it])) {
            (Some(old), Some(new)) if old.name != new.name => {
                (new, format!(" (was {})", fit(&old.name, WIDTH)))
            }
            (Some(old), Some(new)) if old.warn != new.warn => {
                (new, if new.warn { " (now only warns)" } else { " (only warned)" }.to_owned())
            }
            (Some(old), Some(new)) if old.text != new.text || failing + passing > 0 => {
                (new, String::new())
            }
            (None, Some(new)) => (new, " (added)".to_owned()),
            (Some(old), None) => (old, " (removed)".to_owned()),
            _ => return None,
        };
        let name = fit(&rule.name, WIDTH);
        Some(format!("{name}{edit}: {failing} newly failing, {passing} newly passing"))
    };
    let lines = compared.pairs.iter().copied().filter_map(line);
    lines.flat_map(|line| paragraph(PLAIN, &line)).collect()
}

fn section(
    runs: &[ChangedRun],
    title: &str,
    when: &str,
    style: Style,
    show: Option<&ShowCommand>,
) -> Vec<String> {
    let mut lines = Vec::new();
    for run in runs {
        let heading = transcript::heading(&run.label);
        lines.extend([String::new(), format!("{}  {heading}", paint(style.bold(), title))]);
        for ChangedRule { rule, warn, reason, example, .. } in &run.rules {
            let verb = format!("{when} {}", if *warn { "warns of" } else { "breaks" });
            lines.push(format!("  {} {}", paint(style, &verb), paint(BOLD, &fit(rule, 2 * WIDTH))));
            lines.extend(paragraph(PLAIN, &wording::sentence(reason)));
            lines.extend(example.iter().flat_map(|example| marked_events(example)));
        }
        if !run.also_fails.is_empty() {
            lines.extend(paragraph(DIM, &format!("also fails {}", run.also_fails.join(", "))));
        }
        let command = show.map(|show| text::command("whole run", &run.label.command(show)));
        lines.extend(command.map(|line| format!("  {line}")));
    }
    lines
}

/// Folded where a timeline would cut, since an edit often turns on a word late in a message.
fn marked_events(example: &Example) -> Vec<String> {
    let digits =
        example.rows.iter().filter_map(|row| row.step).max().unwrap_or(0).to_string().len();
    let mut lines = Vec::new();
    for row in &example.rows {
        let (sign, style, note) = match &row.mark {
            Mark::Witness => ("✗", BAD.bold(), None),
            Mark::Related(note) => ("•", BOLD, Some(note)),
            Mark::Context | Mark::Listed(_) => continue,
        };
        let number = row.step.map(|step| step.to_string()).unwrap_or_default();
        let heading = format!("  {sign} {number:>digits$}  {}  ", row.name);
        let detail = Layout::new().fold(&row.detail, width(&heading), DETAIL_LINES, PLAIN);
        let heading = if detail.is_empty() { heading.trim_end() } else { &heading };
        lines.extend(beside(&paint(style, heading), width(heading), detail));
        let margin = " ".repeat(digits + 6);
        lines
            .extend(note.map(|note| margin + &paint(NOTE, &fit(&format!("← {note}"), WIDTH - 12))));
    }
    lines.extend(
        example.at_end.then(|| paint(BAD.bold(), &format!("  ✗ {:digits$}  end of the run", ""))),
    );
    lines
}

pub fn to_json(compared: &RunComparison) -> String {
    #[derive(Serialize)]
    struct Report<'c> {
        #[serde(flatten)]
        comparison: analysis::Members,
        runs: u64,
        crashed: u64,
        skipped: usize,
        newly_failing: &'c [ChangedRun],
        newly_passing: &'c [ChangedRun],
        warnings: &'c [Warning],
    }
    json::pretty(&Report {
        comparison: analysis::comparison_members(compared.comparison()),
        runs: compared.runs,
        crashed: compared.crashed,
        skipped: compared.skipped,
        newly_failing: compared.newly_failing(),
        newly_passing: compared.newly_passing(),
        warnings: compared.warnings(),
    })
}
