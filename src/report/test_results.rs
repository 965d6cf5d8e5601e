//! What `trajc test` prints.

use super::style::{
    BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, WIDTH, fit, join_lines, paint, paragraph,
};
use super::{timeline, wording};
use crate::testing::{TestReport, TestResult};
use crate::text::plural;

pub fn render(report: &TestReport) -> String {
    let failed = Vec::from_iter(report.tests.iter().filter(|test| !test.passed));
    let tests = plural(report.tests.len(), "test");
    let (style, verdict, count) = match (failed.len(), report.warnings.len()) {
        (0, 0) => (GOOD, "PASS".to_owned(), tests),
        (0, warnings) => (CAUTION, format!("PASS with {}", plural(warnings, "warning")), tests),
        (failed, _) => (BAD, "FAIL".to_owned(), format!("{failed} of {tests} failed")),
    };
    let mut lines =
        vec![format!("{}  {}  {count}", paint(BOLD, &report.spec), paint(style.bold(), &verdict))];
    lines.extend(failed.into_iter().flat_map(failure));
    if !report.untested.is_empty() {
        lines.extend([String::new(), paint(CAUTION, "No test shows that these rules can fail:")]);
        lines.extend(report.untested.iter().map(|rule| format!("  {}", fit(rule, WIDTH - 2))));
    }
    join_lines(&lines)
}

fn failure(test: &TestResult) -> Vec<String> {
    let place = paint(DIM, &format!("({}:{})", test.file, test.line));
    let mut lines =
        vec![String::new(), format!("{}  {place}", paint(BOLD, &fit(&test.text, 2 * WIDTH)))];
    if test.runs > 1 {
        let count = format!("wrong in {} of {} runs; the first:", test.failed, test.runs);
        lines.extend(paragraph(DIM, &count));
    }
    lines.extend(test.reason.iter().flat_map(|it| paragraph(PLAIN, &wording::sentence(it))));
    lines.extend(test.example.iter().flat_map(|it| timeline::lines(&it.rows, it.at_end)));
    lines
}
