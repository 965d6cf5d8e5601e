//! Draws a fault over the spec's text, with ariadne.

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};
use foldhash::HashMap;

use super::fault::Fault;
use super::source::{SourceMap, Span, line_ends};
use crate::text::{is_control, printable};

pub fn render(fault: &Fault, is_error: bool, sources: &SourceMap, color: bool) -> String {
    let (title, accent) = if is_error { ("error", Color::Red) } else { ("warning", Color::Yellow) };
    let kind = match (color, is_error) {
        (true, _) => ReportKind::Custom(title, accent),
        // ariadne colours a custom title whatever its settings say.
        (false, true) => ReportKind::Error,
        (false, false) => ReportKind::Warning,
    };
    let name = |file| printable(&sources.file(file).name).into_owned();
    let place = |span: Span| (name(span.file), span.range());
    let mut labels = vec![(fault.span, &*fault.label, accent)];
    labels.extend(fault.related.iter().map(|(span, text)| (*span, &**text, Color::Blue)));
    labels.sort_by_key(|(span, ..)| (span.file, span.start));

    let mut texts = HashMap::default();
    for (Span { file, .. }, ..) in &labels {
        texts.entry(name(*file)).or_insert_with(|| harmless_text(&sources.file(*file).text));
    }
    let labels = labels.into_iter().map(|(span, text, color)| {
        Label::new(place(span)).with_message(printable(text)).with_color(color)
    });
    let mut report = Report::build(kind, place(fault.span))
        .with_config(Config::new().with_color(color).with_index_type(IndexType::Byte))
        .with_message(printable(&fault.message))
        .with_labels(labels);
    report.with_helps(fault.hint.as_deref().map(printable));
    let mut drawn = Vec::new();
    // Writing to memory cannot fail.
    let _ = report.finish().write(ariadne::sources(texts), &mut drawn);
    let mut drawn = String::from_utf8_lossy(&drawn).into_owned();
    if let Some(initial) = drawn.get_mut(..1) {
        initial.make_ascii_lowercase();
    }
    drawn.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

/// The text with nothing that acts on a terminal, and every byte in its place.
fn harmless_text(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut ends = line_ends(text).peekable();
    for (at, c) in text.char_indices() {
        let ends_line = ends.next_if(|end| end.end == at + c.len_utf8()).is_some();
        match c {
            _ if ends_line => shown.extend([&" ".repeat(c.len_utf8() - 1), "\n"]),
            '\t' => shown.push(c),
            '\r' | '\u{feff}' => shown.push_str(&" ".repeat(c.len_utf8())),
            _ if is_control(c) => shown.push_str(&"?".repeat(c.len_utf8())),
            _ => shown.push(c),
        }
    }
    shown
}
