//! Runs a spec's `test` statements.

mod plan;
mod written;

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde::Serialize;

use self::plan::{Expected, PlannedTest, Runs};
use crate::check::{Checker, Unjudged};
use crate::diagnostic::{Code, CompileError, Fault, Place, Span};
use crate::error::Error;
use crate::input::{Traces, lock};
use crate::run::Run;
use crate::spec::Spec;
use crate::summary::{Example, run_name};
use crate::trace::LocatedRun;
use crate::warning::{Warning, WarningKind};

/// How a spec's tests came out. It serialises as `trajc test --format json`.
///
/// ```
/// let spec = trajc::Spec::compile("
///     looked_up: lookup < refund
///     short: steps <= 5
///     test looked_up passes lookup, refund
///     test looked_up fails refund, lookup at 1
/// ")?;
/// let report = spec.test()?;
/// assert!(report.passed && report.tests.len() == 2);
/// assert_eq!(report.untested, ["short"]);
/// # Ok::<(), trajc::CompileError>(())
/// ```
#[derive(Debug, Serialize)]
#[non_exhaustive]
#[must_use]
pub struct TestReport {
    version: u32,
    /// The spec's name.
    pub spec: String,
    /// Whether every test passed.
    pub passed: bool,
    /// In the spec's order. There is at least one.
    pub tests: Vec<TestResult>,
    /// The rules that no test expects to fail, and that might thus pass every run.
    pub untested: Vec<String>,
    /// Why a test's pass may mean less than it seems to.
    pub warnings: Vec<Warning>,
}

/// How one `test` statement came out. [`TestReport`] has an example.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct TestResult {
    /// The rule that it tests.
    pub rule: String,
    /// The statement, on one line.
    pub text: String,
    /// The file or pack that it is in.
    pub file: String,
    /// Its line there.
    pub line: usize,
    /// Its bytes there.
    #[serde(skip)]
    pub place: Place,
    /// Whether each of its runs came out as it says.
    pub passed: bool,
    /// Its runs: one, or those of its trace.
    pub runs: u64,
    /// Those that came out otherwise.
    pub failed: u64,
    /// What happened in the first of those, as a sentence for people. Its wording may change.
    pub reason: Option<String>,
    #[serde(skip)]
    pub(crate) example: Option<Example>,
}

/// What one run showed.
struct Finding {
    /// How it differs from what the test says, with the rule's witness if it has one.
    mismatch: Option<(String, Option<Example>)>,
    /// The first thing that the rule could not judge, in a run that it passed.
    unjudged: Option<String>,
}

struct Tester<'t> {
    spec: &'t Spec,
    idle: Mutex<Vec<Checker>>,
    warnings: Arc<Mutex<Vec<Warning>>>,
}

impl Spec {
    /// Runs the `test` statements of the spec, and of all that it uses. [`TestReport`] has an example.
    ///
    /// # Errors
    ///
    /// If there is no test, or one names no rule, has a faulty run, or has a trace that cannot be read.
    pub fn test(&self) -> Result<TestReport, CompileError> {
        let (program, planned) = (&self.program, plan::plan(&self.program)?);
        let tester = Tester { spec: self, idle: Mutex::default(), warnings: Arc::default() };
        let (mut tests, mut errors) = (Vec::new(), Vec::new());
        let mut can_fail = vec![false; program.rules.len()];
        for test in &planned {
            can_fail[test.rule] |= test.expected != Expected::Pass;
            match tester.test(test) {
                Ok(result) => tests.push(result),
                Err(fault) => errors.push(fault),
            }
        }
        if !errors.is_empty() {
            return Err(CompileError::new(errors, &program.sources));
        }
        let untested = program.rules.iter().zip(can_fail).filter(|(_, can_fail)| !can_fail);
        let warnings = std::mem::take(&mut *lock(&tester.warnings));
        Ok(TestReport {
            version: 1,
            spec: self.name().to_owned(),
            passed: tests.iter().all(|test| test.passed),
            tests,
            untested: untested.map(|(rule, _)| rule.name.clone()).collect(),
            warnings,
        })
    }
}

impl Tester<'_> {
    fn test(&self, test: &PlannedTest) -> Result<TestResult, Fault> {
        let program = &self.spec.program;
        let mut result = TestResult {
            rule: program.rules[test.rule].name.clone(),
            text: program.text(test.span),
            file: program.sources.file(test.span.file).name.clone(),
            line: program.sources.line(test.span),
            place: program.sources.place(test.span),
            passed: true,
            runs: 0,
            failed: 0,
            reason: None,
            example: None,
        };
        let mut first_unjudged = None;
        let mut count = |Finding { mismatch, unjudged }| {
            result.runs += 1;
            result.failed += u64::from(mismatch.is_some());
            first_unjudged = first_unjudged.take().or(unjudged);
            if let Some((reason, example)) = mismatch.filter(|_| result.passed) {
                (result.passed, result.reason, result.example) = (false, Some(reason), example);
            }
        };
        match &test.runs {
            Runs::Written(run) => count(self.judge(test, run, "the run")),
            Runs::File(path, span) => self.read(test, path, *span, count)?,
        }
        lock(&self.warnings).extend(first_unjudged.map(|message| {
            let label = format!("`{}` holds here, and may have missed something", result.rule);
            let fault = Fault::new(Code::Unjudged, message, test.span, label);
            Warning::in_spec(WarningKind::Unjudged, fault.warning(&program.sources))
        }));
        Ok(result)
    }

    fn read(
        &self,
        test: &PlannedTest,
        path: &Path,
        span: Span,
        mut count: impl FnMut(Finding) + Send,
    ) -> Result<(), Fault> {
        let warnings = Arc::clone(&self.warnings);
        let traces =
            Traces::new().path(path).on_warning(move |it| lock(&warnings).push(it.clone()));
        let judge = |run: &Run, file: &str| {
            self.judge(test, run, &format!("the run {}", run_name(run, file)))
        };
        let take = |finding| {
            count(finding);
            ControlFlow::Continue(())
        };
        traces.for_each(judge, take).map_err(|error: Error| {
            let fault =
                Fault::new(Code::UnreadableFile, error.to_string(), span, "the test's trace");
            match error {
                Error::Io { .. } => {
                    fault.hint("a path starts at the folder of the file that names it")
                }
                _ => fault,
            }
        })
    }

    /// `name` is what a sentence calls the run.
    fn judge(&self, test: &PlannedTest, run: &Run, name: &str) -> Finding {
        let idle = lock(&self.idle).pop();
        let mut checker = idle.unwrap_or_else(|| self.spec.checker());
        let outcome = checker.check(run)[test.rule];
        let witness = (!outcome.passed).then(|| checker.witness(test.rule, run)).flatten();
        let found = witness.as_ref().map(|witness| witness.step);
        let mismatch = match (test.expected, found) {
            _ if run.crash().is_some() => {
                Some("crashed, so it says nothing of the rule".to_owned())
            }
            (Expected::Pass, None) | (Expected::Failure, Some(_)) => None,
            (Expected::Pass, Some(_)) => Some("should pass, but fails".to_owned()),
            (_, None) if outcome.triggered => Some("should fail, but passes".to_owned()),
            (_, None) => Some("should fail, but does not even trigger the rule".to_owned()),
            (Expected::FailureAt(wanted), Some(step)) => {
                (wanted != step).then(|| format!("should fail {}, but fails elsewhere", at(wanted)))
            }
        };
        let mismatch = mismatch.map(|what| {
            let example = witness.as_ref().map(|witness| {
                Example::new(witness, &checker, &LocatedRun::built(run.clone()), name, false)
            });
            let why = witness.iter().map(|witness| format!(": {}", witness.reason));
            (format!("{name} {what}{}", String::from_iter(why)), example)
        });
        let gaps = Unjudged::of(&checker, run);
        let gap =
            gaps.counts().iter().find(|count| outcome.passed && count.topic.rule == test.rule);
        let unjudged = gap.map(|count| format!("in {name}, {}", count.sentence()));
        lock(&self.idle).push(checker);
        Finding { mismatch, unjudged }
    }
}

fn at(step: Option<usize>) -> String {
    step.map_or("at its end".to_owned(), |step| format!("at step {step}"))
}
