//! A whole run, with its messages, arguments and results, and each witness marked.

use std::collections::BTreeMap;

use anstyle::Style;

use super::layout::{Layout, beside};
use super::style::{BAD, BOLD, CAUTION, DIM, GOOD, NOTE, PLAIN, join_lines, pad, paint, width};
use super::wording;
use crate::check::Witness;
use crate::compile::Rule;
use crate::run::{Event, EventKind, Status};
use crate::select::{Label, SelectedRun};
use crate::summary::{Mark, Row};
use crate::text::plural;

// The lines that each kind of text gets, unless the layout is full.
const MESSAGE_LINES: usize = 12;
const ARGUMENT_LINES: usize = 6;
const RESULT_LINES: usize = 3;
const FACT_LINES: usize = 2;
/// For any text of an event that has a part in a failure, and for a reason.
const MARKED_LINES: usize = 40;

/// The width of `assistant` and two spaces.
const SPEAKER: usize = 11;

struct Failure<'r> {
    rule: &'r Rule,
    witness: Witness,
}

impl Failure<'_> {
    fn sign(&self) -> (&'static str, Style) {
        if self.rule.warn { ("!", CAUTION) } else { ("✗", BAD) }
    }

    fn reason(&self) -> Remark {
        let (sign, style) = self.sign();
        Remark { sign, style, text: format!("{}: {}", self.rule.name, self.witness.reason) }
    }
}

struct Remark {
    sign: &'static str,
    style: Style,
    text: String,
}

impl Remark {
    fn lines(&self, indent: usize, layout: Layout) -> Vec<String> {
        let heading = format!("{:indent$}{} ", "", paint(self.style, self.sign));
        beside(&heading, indent + 2, layout.fold(&self.text, indent + 2, MARKED_LINES, self.style))
    }
}

/// A crash fails every rule, and is told once in their place.
fn failures<'r>(run: &SelectedRun<'r>) -> Vec<Failure<'r>> {
    let Some(checker) = run.checker.filter(|_| run.run().crash().is_none()) else {
        return Vec::new();
    };
    let failure = |index: usize| {
        let witness = checker.witness(index, run.run())?;
        Some(Failure { rule: &checker.program().rules[index], witness })
    };
    run.failed_rules().filter_map(failure).collect()
}

/// `refund_07, trial 2  graded pass  (runs.jsonl:7:1)`
pub fn heading(label: &Label) -> String {
    let grade = label.grade.map(|grade| format!("  graded {grade}")).unwrap_or_default();
    format!("{}{grade}  {}", paint(BOLD, &label.name()), paint(DIM, &format!("({})", label.place)))
}

/// Which events to draw.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// The witnesses and their related events.
    Marked,
}

pub fn render(selected: &SelectedRun, extent: Extent, layout: Layout) -> String {
    let (run, failures) = (selected.run(), failures(selected));
    let mut lines = vec![heading(selected.label)];
    if extent == Extent::Whole || failures.is_empty() {
        lines.extend(verdict(selected, &failures).iter().flat_map(|it| it.lines(2, layout)));
        lines.extend((extent == Extent::Whole).then(String::new));
    }

    let (mut remarks, mut signs) = (BTreeMap::<_, Vec<Remark>>::new(), BTreeMap::new());
    for failure @ Failure { rule, witness } in &failures {
        let at = witness.event.unwrap_or(run.events.len());
        remarks.entry(at).or_default().push(failure.reason());
        if !rule.warn || signs.get(&at).is_none_or(|&(sign, _)| sign != "✗") {
            signs.insert(at, failure.sign());
        }
        for related in witness.related.iter().chain(&witness.afterwards) {
            let text = format!("{}: {}", rule.name, related.note);
            remarks
                .entry(related.event)
                .or_default()
                .push(Remark { sign: "←", style: NOTE, text });
            signs.entry(related.event).or_insert(("•", NOTE));
        }
    }
    let digits = run.steps().count().to_string().len();
    let indent = digits + 6;
    let margin = |index: usize, step: Option<usize>| {
        let (sign, style) = signs.get(&index).copied().unwrap_or((" ", PLAIN));
        let number = step.map(|step| step.to_string()).unwrap_or_default();
        format!("  {}  ", paint(style.bold(), &format!("{sign} {number:>digits$}")))
    };
    let remarks_at = |index: usize| {
        remarks.get(&index).into_iter().flatten().flat_map(|remark| remark.lines(indent, layout))
    };
    let events = run.events.iter().zip(Row::all(run)).enumerate();
    let mut last = None;
    let mut gap_before = |index: usize| {
        let skipped = index - last.replace(index).map_or(index, |last| last + 1);
        let gap = paint(DIM, &format!("⋮ {}", plural(skipped, "event")));
        (skipped > 0).then(|| format!("{:indent$}{gap}", ""))
    };
    for (index, (event, row)) in events {
        if extent == Extent::Marked && !signs.contains_key(&index) {
            continue;
        }
        lines.extend(gap_before(index));
        let status = selected.checker.map_or(event.status, |checker| checker.status(index));
        let entry = Entry { event, status, indent, layout, is_marked: signs.contains_key(&index) };
        let aside = if let Mark::Listed(aside) = &row.mark { &**aside } else { "" };
        lines.extend(beside(&margin(index, row.step), indent, entry.lines(aside)));
        lines.extend(remarks_at(index));
    }
    if signs.contains_key(&run.events.len()) {
        lines.extend(gap_before(run.events.len()));
        lines.push(margin(run.events.len(), None) + &paint(BOLD, "end of the run"));
        lines.extend(remarks_at(run.events.len()));
    }
    let facts = if extent == Extent::Whole { facts(selected, layout) } else { Vec::new() };
    lines.extend((!facts.is_empty()).then(String::new).into_iter().chain(facts));
    join_lines(&lines) + "\n"
}

/// What the spec makes of the run as a whole.
fn verdict(run: &SelectedRun, failures: &[Failure]) -> Vec<Remark> {
    let (Some(checker), None) = (run.checker, run.run().crash()) else {
        let crash = run.run().crash().map(|why| format!("crashed: {why}"));
        return Vec::from_iter(crash.map(|text| Remark { sign: "✗", style: BAD, text }));
    };
    let mut remarks = Vec::new();
    for failure in failures {
        remarks.push(failure.reason());
        let advice = failure.rule.advice.iter().map(|advice| format!("advice: {advice}"));
        remarks.extend(advice.map(|text| Remark { sign: " ", style: CAUTION, text }));
    }
    let results = || checker.program().rules.iter().zip(checker.outcomes());
    let is_told = |rule: &Rule| failures.iter().any(|failure| std::ptr::eq(failure.rule, rule));
    let others = results().filter(|(rule, outcome)| !outcome.passed && !is_told(rule));
    let others = Vec::from_iter(others.map(|(rule, _)| &*rule.name));
    if !others.is_empty() {
        let text = format!("also fails {}", others.join(", "));
        remarks.push(Remark { sign: "✗", style: DIM, text });
    }
    if let passed @ 1.. = results().filter(|(_, outcome)| outcome.passed).count() {
        let untriggered = match results().filter(|(_, outcome)| !outcome.triggered).count() {
            0 => String::new(),
            count => format!(", {count} of them not triggered"),
        };
        let text = format!("passes {}{untriggered}", plural(passed, "rule"));
        remarks.push(Remark { sign: "✓", style: GOOD, text });
    }
    remarks
}

/// One event, drawn from column `indent` on.
struct Entry<'e> {
    event: &'e Event<'e>,
    status: Status,
    indent: usize,
    layout: Layout,
    is_marked: bool,
}

impl Entry<'_> {
    /// `text` beside `heading`, which is `columns` wide.
    fn part(
        &self,
        heading: &str,
        columns: usize,
        text: &str,
        most: usize,
        style: Style,
    ) -> Vec<String> {
        let most = if self.is_marked { MARKED_LINES } else { most };
        beside(heading, columns, self.layout.fold(text, self.indent + columns, most, style))
    }

    fn lines(&self, aside: &str) -> Vec<String> {
        let aside = if aside.is_empty() { String::new() } else { format!("({aside})") };
        let speaker = match self.event.kind {
            EventKind::User => "user",
            EventKind::Assistant => "assistant",
            EventKind::Step | EventKind::Span => {
                return [self.call(&aside), self.outcome()].concat();
            }
        };
        let text = format!("{aside} {}", self.event.text().unwrap_or_default());
        let text = text.strip_prefix(' ').unwrap_or(&text);
        self.part(&paint(BOLD, &pad(speaker, SPEAKER)), SPEAKER, text, MESSAGE_LINES, PLAIN)
    }

    fn call(&self, aside: &str) -> Vec<String> {
        let event = self.event;
        let kind = if event.is_step() { "" } else { "span " };
        let name = format!("{kind}{} {aside}", event.name);
        let name = name.trim_end();
        let arguments =
            event.args.as_ref().map(|it| it.parse_through_string().root().text().into_owned());
        let arguments = arguments.filter(|it| it != "{}").unwrap_or_default();
        let room = self.layout.columns().saturating_sub(self.indent + width(name) + 2);
        if width(&arguments) <= room && room > 0 {
            return vec![format!("{}  {}", paint(BOLD, name), paint(PLAIN, &arguments))];
        }
        let mut lines = self.part("", 0, name, FACT_LINES, BOLD);
        if !arguments.is_empty() {
            lines.extend(self.part("  ", 2, &arguments, ARGUMENT_LINES, PLAIN));
        }
        lines
    }

    fn outcome(&self) -> Vec<String> {
        let (event, details) = (self.event, self.event.details());
        let (word, style) = match self.status {
            Status::Error => ("failed", BAD),
            Status::Unset if event.unfinished => ("never ended", CAUTION),
            Status::Ok | Status::Unset => ("", if self.is_marked { PLAIN } else { DIM }),
        };
        let texts = [&details.code, &details.message, &event.content];
        let texts = texts.into_iter().flatten().map(|json| json.text());
        let mut parts = Vec::from_iter([word.into()].into_iter().chain(texts));
        parts.retain(|part| !part.trim().is_empty());
        parts.dedup();
        if parts.is_empty() && self.status == Status::Ok {
            parts.push("ok".into());
        }
        match parts.is_empty() {
            true => Vec::new(),
            false => self.part(&paint(style, "↳ "), 2, &parts.join(": "), RESULT_LINES, style),
        }
    }
}

fn facts(run: &SelectedRun, layout: Layout) -> Vec<String> {
    let run = run.run();
    let facts = [
        ("input", &run.input, MESSAGE_LINES),
        ("output", &run.output, MESSAGE_LINES),
        ("cost", &run.cost, FACT_LINES),
        ("tokens", &run.tokens, FACT_LINES),
        ("duration", &run.duration, FACT_LINES),
    ];
    let facts = facts
        .into_iter()
        .filter_map(|(name, value, most)| Some((name.to_owned(), value.as_ref()?.text(), most)));
    let meta = run.meta.iter().map(|(key, it)| (format!("meta.{key}"), it.text(), FACT_LINES));
    let denied = wording::denied(run.denied.into());
    let denied = denied.map(|text| ("denied".to_owned(), text.into(), FACT_LINES));
    let all = Vec::from_iter(denied.into_iter().chain(facts).chain(meta));
    let names = all.iter().map(|(name, ..)| width(name)).filter(|&it| it <= layout.columns() / 3);
    let indent = names.max().unwrap_or(0) + 4;
    let mut lines = Vec::new();
    for (name, text, most) in &all {
        let mut heading = format!("  {}", paint(DIM, &pad(name, indent - 2)));
        if width(name) + 4 > indent {
            lines.extend(beside("  ", 2, layout.fold(name, 2, FACT_LINES, DIM)));
            heading = " ".repeat(indent);
        }
        lines.extend(beside(&heading, indent, layout.fold(text, indent, *most, PLAIN)));
    }
    lines
}
