//! Standard output and standard error.

use std::io::{ErrorKind, Write};

use super::Error;
use crate::diagnostic::Diagnostic;
use crate::report::style::{BAD, CAUTION, NOTE, fit, paint};
use crate::text::printable;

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

fn written(result: std::io::Result<()>) -> Result<bool, Error> {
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

/// For output that has no place to count the traces with no agent.
pub fn note_set_aside(traces: u64) {
    if traces > 0 {
        let message = crate::report::wording::set_aside(traces);
        print_error(&format!("{} {message}\n", paint(NOTE.bold(), "note:")));
    }
}

pub fn warn(message: &str) {
    warn_quoting(message, &[]);
}

/// A warning with someone else's lines set off below it.
pub fn warn_quoting(message: &str, lines: &[&str]) {
    let quoted: String = lines
        .iter()
        .map(|line| format!("  │ {}\n", fit(&line.replace('\t', "    "), 300)))
        .collect();
    print_error(&format!("{} {}\n{quoted}", paint(CAUTION.bold(), "warning:"), printable(message)));
}

pub fn diagnose(diagnostics: &[Diagnostic]) {
    diagnostics.iter().for_each(|diagnostic| print_error(&diagnostic.render(true)));
}

pub fn report(error: &Error) {
    match error {
        Error::Spec(error) => diagnose(&[error.warnings(), error.diagnostics()].concat()),
        Error::Other { message, hint } => {
            print_error(&format!("{} {}\n", paint(BAD.bold(), "error:"), printable(message)));
            if let Some(hint) = hint {
                print_error(&format!("{} {}\n", paint(NOTE.bold(), " help:"), printable(hint)));
            }
        }
    }
}
