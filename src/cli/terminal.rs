//! Standard output and standard error.

use std::io::{ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use trajc::{Diagnostic, Warning, WarningKind, printable};

use super::Error;

/// Characters of someone else's line that are shown.
const QUOTED: usize = 300;

/// `text`, made harmless, in a style.
pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

fn labelled(color: AnsiColor, label: &str, message: &str) {
    print_error(&format!("{} {}\n", paint(color.on_default().bold(), label), printable(message)));
}

/// "1 trial", "2 trials"
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The columns that standard output has: those of `COLUMNS`, or else of its terminal.
pub fn width() -> Option<usize> {
    let given = std::env::var("COLUMNS").ok().and_then(|columns| columns.trim().parse().ok());
    let measured = || console::Term::stdout().size_checked().map(|(_, columns)| columns.into());
    given.filter(|&columns| columns > 0).or_else(measured)
}

/// Prints a result, without its colours unless a terminal wants them. Returns `false` once the
/// reader has gone, as `head` does.
pub fn print(text: &str) -> Result<bool, Error> {
    written(write_all(anstream::stdout().lock(), text))
}

/// Like [`print`], for text that has no colours.
pub fn print_data(text: &str) -> Result<bool, Error> {
    written(write_all(std::io::stdout().lock(), text))
}

fn write_all(mut stream: impl Write, text: &str) -> std::io::Result<()> {
    stream.write_all(text.as_bytes())?;
    stream.flush()
}

/// Whether anyone is still reading.
pub fn written(result: std::io::Result<()>) -> Result<bool, Error> {
    match result {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Error::new(format!("cannot write the output: {error}"))),
    }
}

fn print_error(text: &str) {
    // There is nowhere left to report a failure to.
    let _ = write_all(anstream::stderr().lock(), text);
}

pub fn warn(message: &str) {
    labelled(AnsiColor::Yellow, "warning:", message);
}

pub fn note(message: &str) {
    labelled(AnsiColor::Cyan, "note:", message);
}

fn help(hint: &str) {
    labelled(AnsiColor::Cyan, " help:", hint);
}

/// A warning with someone else's lines set off below it.
pub fn warn_quoting(message: &str, lines: &[&str]) {
    // Held so that two trials' lines are not mixed.
    let _whole = std::io::stderr().lock();
    warn(message);
    for line in lines {
        let line = String::from_iter(line.replace('\t', "    ").chars().take(QUOTED));
        print_error(&format!("  │ {}\n", printable(&line)));
    }
}

/// Those of the spec alone were printed when it was compiled.
pub fn warnings<'w>(warnings: impl IntoIterator<Item = &'w Warning>) {
    for warning in warnings {
        match (warning.kind(), warning.diagnostic()) {
            (WarningKind::Spec, _) => {}
            (WarningKind::SetAside | WarningKind::LeftOut, _) => note(warning.message()),
            (_, Some(diagnostic)) => diagnose([diagnostic]),
            (_, None) => warn(warning.message()),
        }
        match warning.kind() {
            WarningKind::Superseded => help("`--repeats trials` counts them all"),
            WarningKind::MixedModels if warning.rule().is_none() => help(
                "`--where 'meta.model == \"NAME\"'` keeps one, and `check --by meta.model` shows each",
            ),
            WarningKind::NoGrades => help("give rules with `--spec`"),
            _ => {}
        }
    }
}

pub fn diagnose<'d>(diagnostics: impl IntoIterator<Item = &'d Diagnostic>) {
    diagnostics.into_iter().for_each(|diagnostic| print_error(&diagnostic.render(true)));
}

pub fn report(error: &Error) {
    match error {
        Error::Spec(error) => diagnose(&[error.warnings(), error.diagnostics()].concat()),
        Error::Other { message, hint } => {
            labelled(AnsiColor::Red, "error:", message);
            hint.iter().for_each(|hint| help(hint));
        }
    }
}
