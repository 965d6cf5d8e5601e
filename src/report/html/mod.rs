//! A trace viewer in one page that needs no network.
//!
//! `check.rs` and `diff.rs` say what the page is about. The scripts in `page/` are joined in the
//! order below, share one scope, and draw a screenful at a time. Whole runs come after them, so the
//! page can be read while the browser is still loading those.

mod check;
mod diff;

use serde::Serialize;
use serde_json::{Value, json};

pub use self::check::render as check;
pub use self::diff::render as diff;
use super::json::harmless;
use super::wording::markup;
use crate::summary::KeptRuns;

macro_rules! joined {
    ($($file:literal),*) => { concat!($(include_str!(concat!("page/", $file))),*) };
}

const STYLE: &str = joined!("theme.css", "base.css", "overview.css", "lists.css", "reader.css");
const SCRIPT: &str = joined!(
    "dom.js",
    "data.js",
    "address.js",
    "filters.js",
    "overview.js",
    "grid.js",
    "list.js",
    "json.js",
    "values.js",
    "events.js",
    "align.js",
    "timeline.js",
    "command.js",
    "reader.js",
    "keys.js",
    "main.js"
);

/// Transcripts in one element. The page splits only the element that it needs.
const RUNS_IN_A_BLOCK: usize = 256;

/// `data.js` has the same type, as `Report`.
#[derive(Serialize)]
struct Report<'r> {
    name: String,
    verdict: String,
    state: State,
    subtitle: String,
    warnings: Vec<String>,
    /// Labelled lines about the runs as a whole.
    overview: Vec<(&'static str, String)>,
    rules: Vec<Value>,
    /// For each side, the start of the command that shows its runs.
    show: Vec<Option<&'r str>>,
    /// Single runs were not kept.
    partial: bool,
    /// What only a check has, or only a diff.
    #[serde(flatten)]
    more: Value,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Ok,
    Warn,
    Bad,
    Plain,
}

fn page(report: &Report, runs: &KeptRuns) -> String {
    let blocks = runs.whole.chunks(RUNS_IN_A_BLOCK);
    let numbers = |block: &[(u64, String)]| Value::from_iter(block.iter().map(|(run, _)| *run));
    let data = json!({
        "report": report,
        "listing": runs.listing,
        "whole": blocks.clone().map(numbers).collect::<Value>(),
        "size": runs.size,
        "redacted": runs.redacted,
    });
    let mut page = format!(
        include_str!("page/page.html"),
        title = markup(&format!("{}: {}", report.name, report.verdict)),
        style = STYLE,
        // With no `<` in it, nothing in the data can end its element.
        data = harmless(data.to_string()).replace('<', "\\u003c"),
        script = SCRIPT,
    );
    page.reserve(runs.whole.iter().map(|(_, transcript)| transcript.len() + 2).sum());
    for block in blocks {
        page += "<script type=\"text/plain\" class=\"whole\">";
        block.iter().for_each(|(_, transcript)| page.extend([transcript, "\n"]));
        page += "</script>\n";
    }
    page + "</body>\n</html>\n"
}
