//! A run's events as aligned lines.

use super::style::{BAD, BOLD, DIM, NOTE, PLAIN, WIDTH, fit, pad, paint, width};
use crate::summary::{Mark, Row};
use crate::text::plural;

const NAME_COLUMNS: usize = 32;

pub fn lines(rows: &[Row], at_end: bool) -> Vec<String> {
    let digits = rows.iter().filter_map(|row| row.step).max().unwrap_or(0).to_string().len();
    let names = rows.iter().map(|row| width(&row.name)).max().unwrap_or(0).min(NAME_COLUMNS);
    let room = WIDTH - (8 + digits + names);
    let note = |row: &Row| match &row.mark {
        Mark::Related(note) | Mark::Listed(note) if !note.is_empty() => {
            format!("← {}", fit(note, room / 2))
        }
        _ => String::new(),
    };
    // The notes share a column, which cuts short only the details beside them.
    let notes = rows.iter().map(|row| width(&note(row))).max().unwrap_or(0);
    let details =
        rows.iter().map(|row| width(&row.detail)).max().unwrap_or(0).min(room - notes - 2);
    let indent = " ".repeat(6 + digits);
    let mut lines = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        if row.steps_skipped > 0 && index > 0 {
            lines.push(format!(
                "{indent}{}",
                paint(DIM, &format!("⋮ {}", plural(row.steps_skipped, "step")))
            ));
        }
        let (sign, style) = match row.mark {
            Mark::Witness => ("✗", BAD.bold()),
            Mark::Related(_) => (" ", BOLD),
            Mark::Listed(_) if row.step.is_some() => (" ", BOLD),
            Mark::Context | Mark::Listed(_) => (" ", DIM),
        };
        let (number, note) = (row.step.map(|step| step.to_string()).unwrap_or_default(), note(row));
        let detail = if note.is_empty() {
            fit(&row.detail, room)
        } else {
            pad(&fit(&row.detail, details), details)
        };
        let is_last_column = detail.is_empty() && note.is_empty();
        let name = if is_last_column { row.name.clone() } else { pad(&row.name, names) };
        let columns = [
            paint(style, &format!("{sign} {number:>digits$}  {name}")),
            paint(if row.mark == Mark::Context { DIM } else { PLAIN }, &detail),
            paint(NOTE, &note),
        ];
        lines.push(
            columns
                .iter()
                .filter(|column| !column.is_empty())
                .fold(String::new(), |line, column| line + "  " + column),
        );
        if let Some(error) = &row.error {
            let said = if error.is_empty() {
                "↳ failed".to_owned()
            } else {
                format!("↳ failed: {error}")
            };
            lines.push(format!(
                "{indent}{}",
                paint(
                    if row.mark == Mark::Context { DIM } else { BAD },
                    &fit(&said, WIDTH - indent.len())
                )
            ));
        }
    }
    if at_end {
        lines
            .push(format!("  {}", paint(BAD.bold(), &format!("✗ {:digits$}  end of the run", ""))));
    }
    lines
}
