//! The library's diagnostics and failing tests, as the protocol has them.

use gen_lsp_types::{self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity, TextEdit};
use trajc::{Diagnostic, Place, Severity, TestResult, printable};

use super::document::Document;

pub struct Problem {
    pub diagnostic: lsp::Diagnostic,
    /// Each is one way to mend it, and the first is the likeliest.
    pub fixes: Vec<Fix>,
}

pub struct Fix {
    pub title: String,
    pub edit: TextEdit,
}

impl Problem {
    pub fn of_diagnostic(found: &Diagnostic, document: &Document) -> Self {
        let severity = match (found.code(), found.severity()) {
            // A file of `let`s for others to use is as it should be.
            ("no-rule", _) => DiagnosticSeverity::Information,
            (_, Severity::Error) => DiagnosticSeverity::Error,
            _ => DiagnosticSeverity::Warning,
        };
        let mut places = found.places();
        let lines = [Some(found.message()), found.hint()].into_iter().flatten().map(printable);
        let message = Vec::from_iter(lines).join("\n");
        // What is about several files stands at the first of its places that this one has.
        let shown = places.iter().position(|(place, _)| place.file == document.name).unwrap_or(0);
        let mut diagnostic = located(&places[shown].0, found.code(), severity, message, document);
        if places[shown].0.file == document.name {
            places.remove(shown);
        }
        let related = places.iter().filter_map(|(place, label)| related(place, label, document));
        diagnostic.related_information = Some(related.collect());

        let text = &document.source.text;
        let fixes =
            found.fixes().into_iter().filter(|_| found.file() == document.name).map(|fix| {
                let (old, new) =
                    (text.content.get(fix.span()).unwrap_or_default(), fix.replacement());
                let title = match (old.trim(), new.trim()) {
                    ("", new) => format!("Insert `{new}`"),
                    (old, "") => format!("Remove `{old}`"),
                    (_, new) => format!("Change to `{new}`"),
                };
                Fix { title: printable(&title).into_owned(), edit: text.edit(fix.span(), new) }
            });
        Self { diagnostic, fixes: fixes.collect() }
    }

    pub fn of_failed_test(test: &TestResult, document: &Document) -> Self {
        let reason = test.reason.as_deref().unwrap_or_default();
        let message =
            printable(&format!("this test of `{}` fails: {reason}", test.rule)).into_owned();
        let mut diagnostic =
            located(&test.place, "failed-test", DiagnosticSeverity::Error, message, document);
        let elsewhere = Some(&test.place).filter(|place| place.file != document.name);
        diagnostic.related_information =
            elsewhere.and_then(|place| Some(vec![related(place, "the test", document)?]));
        Self { diagnostic, fixes: Vec::new() }
    }
}

fn located(
    place: &Place,
    code: &str,
    severity: DiagnosticSeverity,
    message: String,
    document: &Document,
) -> lsp::Diagnostic {
    let message = match place.file == document.name {
        true => message,
        false => format!("in {}: {message}", printable(file_name(&place.file))),
    };
    lsp::Diagnostic {
        range: document.source.text.range(document.span_here(place)),
        severity: Some(severity),
        code: Some(lsp::Code::String(code.to_owned())),
        source: Some("trajc".to_owned()),
        message: lsp::Message::String(message),
        ..Default::default()
    }
}

fn related(
    place: &Place,
    label: &str,
    document: &Document,
) -> Option<DiagnosticRelatedInformation> {
    let location = document.sources.location(place)?;
    Some(DiagnosticRelatedInformation { location, message: printable(label).into_owned() })
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(std::path::is_separator).next().unwrap_or(path)
}
