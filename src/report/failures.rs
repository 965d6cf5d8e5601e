//! The failing runs as a table, with a row for each rule that each fails.

use super::layout::{Layout, beside};
use super::style::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, join_lines, pad, paint, width};
use super::text;
use crate::select::{FailingRun, Failures};
use crate::text::{plural, printable};

const HEADINGS: [&str; 5] = ["case", "trial", "place", "grade", "rule"];
/// A longer cell pushes the rest of its own row aside. None is cut, since a name has to be whole.
const CELL_COLUMNS: usize = 48;
/// With less room than this, the reason goes below its row.
const REASON_COLUMNS: usize = 40;
const REASON_LINES: usize = 4;

struct Row<'f> {
    cells: [String; 5],
    reason: &'f str,
}

pub fn render(failures: &Failures, layout: Layout) -> String {
    let rows = Vec::from_iter(failures.runs.iter().flat_map(|run| rows(run, failures)));
    let columns: [usize; 5] = std::array::from_fn(|column| {
        let widths = rows.iter().map(|row| width(&row.cells[column]).min(CELL_COLUMNS));
        widths.max().filter(|&it| it > 0).map_or(0, |it| it.max(HEADINGS[column].len()))
    });
    let start = |cells: &[String; 5]| {
        let shown = cells.iter().zip(columns).filter(|&(_, columns)| columns > 0);
        String::from_iter(shown.map(|(cell, columns)| pad(cell, columns) + "  "))
    };
    let headings = start(&HEADINGS.map(str::to_owned));
    let has_room = |start: &str| layout.width.is_none_or(|it| width(start) + REASON_COLUMNS <= it);
    let mut lines = vec![headline(failures)];
    if !rows.is_empty() {
        let reason = if has_room(&headings) { "reason" } else { "" };
        lines.extend([String::new(), paint(DIM, (headings + reason).trim_end())]);
    }
    for Row { cells, reason } in &rows {
        let start = start(cells);
        let fold = |indent| layout.fold(&printable(reason), indent, REASON_LINES, PLAIN);
        match layout.width {
            None => lines.push(paint(BOLD, &start) + &printable(reason)),
            Some(_) if has_room(&start) => {
                lines.extend(beside(&paint(BOLD, &start), width(&start), fold(width(&start))));
            }
            Some(_) => {
                lines.push(paint(BOLD, start.trim_end()));
                lines.extend(beside("  ", 2, fold(2)));
            }
        }
    }
    if let (Some(show), Some(first)) = (&failures.show, failures.runs.first()) {
        lines.extend([String::new(), text::command("whole run", &first.label.command(show))]);
    }
    join_lines(&lines)
}

fn headline(Failures { runs, checked, untriggered, rule, .. }: &Failures) -> String {
    let subject = rule.as_ref().map_or("a rule".to_owned(), |rule| format!("`{rule}`"));
    let verb = if runs.len() == 1 { "fails" } else { "fail" };
    let count = format!("{} of {} {verb} {subject}", runs.len(), plural(*checked, "run"));
    match (runs.len(), untriggered) {
        (0, all) if all == checked => {
            paint(CAUTION.bold(), &format!("{count}, and none gave it anything to check"))
        }
        (0, _) => paint(GOOD.bold(), &count),
        _ => paint(BAD.bold(), &count),
    }
}

fn rows<'f>(run: &'f FailingRun, failures: &Failures) -> impl Iterator<Item = Row<'f>> {
    let (label, has_one_rule) = (&run.label, failures.rule.is_some());
    // A crash fails every rule, and one telling is enough.
    let is_every_rule = run.crashed && !has_one_rule;
    run.reasons().take(if is_every_rule { 1 } else { usize::MAX }).map(move |(rule, reason)| {
        let cells = [
            label.case.clone(),
            label.trial.map(|trial| trial.to_string()).unwrap_or_default(),
            if label.is_shared { label.place.clone() } else { String::new() },
            label.grade.unwrap_or_default().to_owned(),
            if is_every_rule { "every rule" } else { rule }.to_owned(),
        ];
        Row { cells, reason }
    })
}
