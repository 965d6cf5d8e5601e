//! A spec's `test` statements, each with its rule and its runs.
//!
//! The compiler drops tests once they parse, so that only those who run them pay for them.

use std::path::PathBuf;

use foldhash::HashMap;

use super::written::Reader;
use crate::compile::{Program, imports, literals};
use crate::diagnostic::{Code, CompileError, Fault, Replacement, Span};
use crate::run::Run;
use crate::syntax::ast::Statement;
use crate::syntax::test_lines::{RuleTest, TestRuns};
use crate::text::{closest, shorten};

pub struct PlannedTest {
    pub rule: usize,
    pub expected: Expected,
    pub runs: Runs,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Pass,
    Failure,
    /// At this step, or with none at anything but a step.
    FailureAt(Option<usize>),
}

pub enum Runs {
    Written(Box<Run<'static>>),
    /// A trace, and where the test names it.
    File(PathBuf, Span),
}

struct Planner<'p> {
    program: &'p Program,
    rules: HashMap<&'p str, usize>,
    reader: Reader<'p>,
}

pub fn plan(program: &Program) -> Result<Vec<PlannedTest>, CompileError> {
    let sources = &program.sources;
    let rules = program.rules.iter().enumerate().rev().map(|(at, rule)| (&*rule.name, at));
    let mut planner = Planner { program, rules: rules.collect(), reader: Reader::new(sources) };
    let (mut tests, mut errors) = (Vec::new(), Vec::new());
    for statement in imports::statements(sources, &mut Vec::new()) {
        let Statement::Test(test) = statement else { continue };
        match planner.test(&test) {
            Ok(test) => tests.push(test),
            Err(fault) => errors.push(fault),
        }
        if errors.len() >= crate::limits::DIAGNOSTICS {
            break;
        }
    }
    if errors.is_empty() {
        errors.extend(lack_of_tests(&tests, program));
    }
    if errors.is_empty() { Ok(tests) } else { Err(CompileError::new(errors, sources)) }
}

/// A pack's tests say nothing of the rules around it.
fn lack_of_tests(tests: &[PlannedTest], program: &Program) -> Option<Fault> {
    let is_own = |span: Span| !program.sources.file(span.file).is_pack;
    let rule = program.rules.iter().find(|rule| is_own(rule.span))?;
    let whose = if tests.is_empty() { "" } else { " of its own" };
    let message = format!("this spec has no test{whose}, so nothing can be tested");
    let hint = "label a rule, and add `test LABEL fails RUN`; `trajc explain` prints runs to copy";
    let fault = Fault::new(Code::NoTest, message, rule.span, "a rule with no test").hint(hint);
    tests.iter().all(|test| !is_own(test.span)).then_some(fault)
}

impl<'p> Planner<'p> {
    fn test(&mut self, test: &RuleTest<'p>) -> Result<PlannedTest, Fault> {
        let rule = self.rule(test)?;
        let expected = match &test.at {
            _ if test.passes => Expected::Pass,
            None => Expected::Failure,
            Some(at) if at.node == "end" => Expected::FailureAt(None),
            Some(at) => Expected::FailureAt(Some(literals::count(at, 1, "a step")? as usize)),
        };
        let runs = match &test.runs.node {
            TestRuns::Written { events, facts } => {
                Runs::Written(Box::new(self.reader.run(events, facts, test.runs.span)?))
            }
            TestRuns::File(path) => {
                let folder = self.program.sources.file(path.span.file).folder.as_ref();
                let folder = folder.ok_or_else(|| {
                    let message = "cannot read a trace for a spec that is only text";
                    Fault::new(Code::UnreadableFile, message, path.span, "no file is read")
                        .hint("compile the spec from its file, or say where its files are")
                })?;
                Runs::File(folder.join(literals::string(path)?), path.span)
            }
        };
        Ok(PlannedTest { rule, expected, runs, span: test.span })
    }

    fn rule(&self, test: &RuleTest) -> Result<usize, Fault> {
        let (span, parts) = (test.label.span, test.label.node.iter().map(literals::string));
        let written = parts.collect::<Result<Vec<_>, _>>()?.join(".");
        let name = self.program.sources.label(&written, span.file);
        self.rules.get(&*name).copied().ok_or_else(|| {
            let message = format!("no rule has the label `{}`", shorten(&written, 80));
            let labelled = self.program.rules.iter().filter(|rule| rule.name != rule.text);
            let mut labels = labelled.map(|rule| &*rule.name);
            let meant = closest(&name, labels.clone())
                .or_else(|| labels.find(|label| label.rsplit('.').next() == Some(&name)));
            Fault::new(Code::UnknownLabel, message, span, "this test has nothing to check")
                .hint(format!("put `{}:` before the rule", shorten(&written, 80)))
                .suggest(meant, |meant| Some(Replacement::new(span, meant)))
        })
    }
}
