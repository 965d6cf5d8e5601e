//! Colour and column width. Colour is always written; the output stream strips it where unwanted.

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::text::printable;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub const NOTE: Style = AnsiColor::Cyan.on_default();

/// The width that reports keep to. It is fixed, so that output is the same everywhere.
pub const WIDTH: usize = 100;

/// `text`, made harmless, in a style.
pub fn paint(style: Style, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{style}{}{style:#}", printable(text)) }
}

/// `text` without its colours.
pub fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

pub fn join_lines(lines: &[String]) -> String {
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

pub fn width(text: &str) -> usize {
    printable(text).width()
}

/// `text`, made harmless, cut to at most `columns`.
pub fn fit(text: &str, columns: usize) -> String {
    let text = printable(text);
    if text.width() <= columns {
        return text.into_owned();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// `text`, made harmless, with spaces up to `columns`.
pub fn pad(text: &str, columns: usize) -> String {
    format!("{}{}", printable(text), " ".repeat(columns.saturating_sub(width(text))))
}

/// Breaks prose at spaces into lines of at most `columns`.
pub fn wrap(text: &str, columns: usize) -> Vec<String> {
    let options = textwrap::Options::new(columns)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(&printable(text), options).into_iter().map(String::from).collect()
}

/// Prose set in by two columns.
pub fn paragraph(style: Style, text: &str) -> Vec<String> {
    wrap(text, WIDTH - 2).iter().map(|line| format!("  {}", paint(style, line))).collect()
}
