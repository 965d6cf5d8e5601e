//! What `show` prints for people.

use super::style::{BAD, BOLD, DIM, PLAIN, WIDTH, fit, join_lines, pad, paint, width, wrap};
use super::{timeline, wording};
use crate::run::Run;
use crate::summary::{FEATURES, Inventory, Row, run_name};
use crate::text::plural;

const NAME_COLUMNS: usize = 44;

pub fn render(inventory: &Inventory) -> String {
    let formats = inventory.formats.iter().map(|(format, runs)| match inventory.formats.len() {
        1 => (*format).to_owned(),
        _ => format!("{format} ({runs})"),
    });
    let calls: u64 = inventory.tools.values().map(|tool| tool.calls).sum();
    let more = if inventory.runs > inventory.names.len() as u64 { ", …" } else { "" };
    let mut lines = entry("format", &commas(formats));
    lines.extend(entry(
        "runs",
        &format!(
            "{}: {}{more}",
            inventory.runs,
            commas(inventory.names.iter().map(|name| fit(name, 60)))
        ),
    ));
    if inventory.set_aside > 0 {
        lines.extend(entry("not runs", &super::wording::set_aside(inventory.set_aside)));
    }
    lines.extend(entry("not shown", &inventory.selection.note().unwrap_or_default()));
    lines.extend(entry("steps", &format!("{calls}: {} in a run", inventory.steps.spread())));
    lines.extend(entry("denied", &wording::denied(inventory.denied).unwrap_or_default()));
    if calls > 0 {
        lines.extend([String::new()].into_iter().chain(tools(inventory)));
    }

    let features =
        || FEATURES.iter().zip(inventory.features).map(|(&(name, _), runs)| (name, runs));
    let recorded = features().filter(|&(_, runs)| runs > 0).map(|(name, runs)| {
        if runs == inventory.runs {
            name.to_owned()
        } else {
            format!("{name} ({})", plural(runs, "run").replace(' ', "\u{a0}"))
        }
    });
    lines.push(String::new());
    lines.extend(entry("recorded", &commas(recorded)));
    lines.extend(entry("meta", &commas(&inventory.meta_keys)));
    lines.extend(entry(
        "not recorded",
        &commas(features().filter(|&(_, runs)| runs == 0).map(|(name, _)| name)),
    ));
    join_lines(&lines).replace('\u{a0}', " ")
}

fn commas(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    items.into_iter().map(|item| item.as_ref().to_owned()).collect::<Vec<_>>().join(", ")
}

/// A heading with wrapped text beside it, or nothing if there is no text.
fn entry(heading: &str, text: &str) -> Vec<String> {
    let headings = [heading].into_iter().chain(std::iter::repeat(""));
    let lines = wrap(text, WIDTH - 14).into_iter().filter(|line| !line.is_empty()).zip(headings);
    lines.map(|(line, heading)| format!("{}  {line}", paint(BOLD, &pad(heading, 12)))).collect()
}

fn tools(inventory: &Inventory) -> Vec<String> {
    let mut tools: Vec<_> = inventory.tools.iter().collect();
    tools.sort_by_key(|&(name, tool)| (std::cmp::Reverse(tool.calls), name));
    let names = tools.iter().map(|(name, _)| width(name)).max().unwrap_or(0).clamp(4, NAME_COLUMNS);
    let digits = tools.first().map_or(0, |(_, tool)| tool.calls.to_string().len()).max(6);
    let has_status = tools.iter().any(|(_, tool)| tool.ok + tool.failed > 0);
    let status = |ok: &str, failed: &str, style| {
        if has_status {
            format!("  {ok:>digits$}  {}", paint(style, &format!("{failed:>digits$}")))
        } else {
            String::new()
        }
    };
    let indent = 4 + names + (digits + 2) * if has_status { 3 } else { 1 };
    let heading = format!(
        "  {}  {:>digits$}{}  arguments",
        pad("tool", names),
        "calls",
        status("ok", "failed", PLAIN)
    );
    let mut lines = vec![paint(DIM, &heading)];
    for (name, tool) in tools {
        let status = status(
            &tool.ok.to_string(),
            &tool.failed.to_string(),
            if tool.failed > 0 { BAD } else { PLAIN },
        );
        let fields = wrap(
            &commas(tool.fields.iter().map(|field| fit(field, 40))),
            WIDTH.saturating_sub(indent).max(30),
        );
        lines.push(format!(
            "  {}  {:>digits$}{status}  {}",
            pad(name, names),
            tool.calls,
            fields.join(&format!("\n{:indent$}", ""))
        ));
    }
    lines
}

/// Every event of one run.
pub fn timeline(run: &Run, file: &str) -> String {
    let trial = run.trial.map(|trial| format!(", trial {trial}")).unwrap_or_default();
    let place = format!("({file}:{})", run.line.unwrap_or(1));
    let mut lines = vec![format!(
        "{}  {}",
        paint(BOLD, &format!("{}{trial}", run_name(run, file))),
        paint(DIM, &place)
    )];
    lines.extend(timeline::lines(&Row::all(run), false));
    lines.extend(facts(run));
    join_lines(&lines) + "\n"
}

fn facts(run: &Run) -> Vec<String> {
    let grade = run.grade_word().map(|word| ("grade", word.into()));
    let facts = [
        ("cost", run.cost.as_ref()),
        ("tokens", run.tokens.as_ref()),
        ("duration", run.duration.as_ref()),
        ("output", run.output_json()),
    ];
    let facts = facts.into_iter().filter_map(|(name, value)| Some((name, value?.text())));
    let line = |(name, text): (&str, std::borrow::Cow<str>)| {
        format!(
            "  {}  {}",
            paint(DIM, &pad(name, 8)),
            fit(&text.split_whitespace().collect::<Vec<_>>().join(" "), WIDTH - 12)
        )
    };
    let denied = wording::denied(run.denied.into()).map(|text| ("denied", text.into()));
    denied.into_iter().chain(grade).chain(facts).map(line).collect()
}
