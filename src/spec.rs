//! The library's way in: a compiled spec, and checking with it.

use std::sync::{Arc, Mutex};

use crate::analysis::{self, Comparison, Explanation, Finding, Lint, ToolList};
use crate::check::{Checker, RuleResult, Verdict};
use crate::compile::{Loader, Program, compile, compile_with};
use crate::diagnostic::{CompileError, Diagnostic};
use crate::guard::Guard;
use crate::run::{Event, Run};

/// A compiled `.traj` spec. It is cheap to clone, and threads can share one.
///
/// ```
/// use trajc::{Event, Run, Spec};
///
/// let spec = Spec::compile("lookup < refund; never delete_*")?;
/// assert!(spec.check(&Run::from_iter(["lookup", "refund"].map(Event::step))).passed());
/// assert!(!spec.check(&Run::from_iter([Event::step("delete_user")])).passed());
/// # Ok::<(), trajc::CompileError>(())
/// ```
#[derive(Clone)]
pub struct Spec {
    pub(crate) program: Arc<Program>,
    /// Checkers that are not in use. One that has seen a tool's name need not classify it again.
    idle: Arc<Mutex<Vec<Checker>>>,
}

impl Spec {
    /// Compiles a spec's text. It may use packs, and no files.
    ///
    /// # Errors
    ///
    /// One diagnostic for each statement that is broken, or that passes a limit.
    pub fn compile(text: &str) -> Result<Self, CompileError> {
        Self::compile_named("<spec>", text)
    }

    /// Like [`compile`](Self::compile), with a file name for diagnostics to show.
    ///
    /// # Errors
    ///
    /// As for [`compile`](Self::compile).
    pub fn compile_named(name: &str, text: &str) -> Result<Self, CompileError> {
        Ok(Self { program: Arc::new(compile(name, text)?), idle: Arc::default() })
    }

    /// Like [`compile_named`](Self::compile_named), with the files that it uses from `loader`.
    /// [`Loader`] has an example.
    ///
    /// # Errors
    ///
    /// As for [`compile`](Self::compile). A file that cannot be read is an error at its `use`.
    pub fn compile_with(
        name: &str,
        text: &str,
        loader: &mut dyn Loader,
    ) -> Result<Self, CompileError> {
        let program = compile_with(name, text, Some(loader))?;
        Ok(Self { program: Arc::new(program), idle: Arc::default() })
    }

    /// What compiles but is probably not meant.
    ///
    /// ```
    /// let spec = trajc::Spec::compile("path [lookup*, refund]")?;
    /// assert!(spec.warnings()[0].hint().unwrap().contains("lookup{0,}"));
    /// # Ok::<(), trajc::CompileError>(())
    /// ```
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.program.diagnostics()
    }

    /// The name that diagnostics and reports give it.
    pub fn name(&self) -> &str {
        &self.program.sources.root().name
    }

    /// The text that it was compiled from, without the files that it uses.
    pub fn text(&self) -> &str {
        &self.program.sources.root().text
    }

    /// Each rule's `in N% of runs` as a share, if it has one, in order.
    pub fn thresholds(&self) -> impl ExactSizeIterator<Item = Option<f64>> {
        self.program.rules.iter().map(|rule| rule.threshold)
    }

    /// Whether each rule's threshold is `of triggered runs`, in order.
    pub fn of_triggered(&self) -> impl ExactSizeIterator<Item = bool> {
        self.program.rules.iter().map(|rule| rule.of_triggered)
    }

    /// Each rule's label, or else its text, in order.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = &str> {
        self.program.rules.iter().map(|rule| rule.name.as_str())
    }

    /// Checks one run against every rule.
    pub fn check(&self, run: &Run) -> Verdict {
        let idle = self.idle.lock().ok().and_then(|mut idle| idle.pop());
        let mut checker = idle.unwrap_or_else(|| self.checker());
        checker.check(run);
        let verdict = checker.verdict_with_warnings(run);
        if let Ok(mut idle) = self.idle.lock() {
            idle.push(checker);
        }
        verdict
    }

    /// Starts to check a run whose events are still to come.
    pub fn monitor(&self) -> Monitor {
        let reported = vec![false; self.program.rules.len()];
        Monitor { checker: self.checker(), run: Run::new(), reported }
    }

    /// Starts to judge one run's calls before they happen. [`Guard`] has an example.
    pub fn guard(&self) -> Guard {
        Guard::new(&self.program)
    }

    /// Says what each rule means. [`Explanation`] has an example.
    pub fn explain(&self) -> Vec<Explanation> {
        analysis::explain(&self.program)
    }

    /// Looks for faults in the spec itself. [`Lint`] has an example.
    pub fn lint(&self) -> Lint {
        analysis::lint(&self.program)
    }

    /// Like [`lint`](Self::lint), with what [`check_tools`](Self::check_tools) finds before the rest.
    pub fn lint_with(&self, tools: &ToolList) -> Lint {
        let mut lint = self.lint();
        lint.findings.splice(..0, self.check_tools(tools));
        lint
    }

    /// Finds the names and arguments that are not in `tools`. [`ToolList`] has an example.
    pub fn check_tools(&self, tools: &ToolList) -> Vec<Finding> {
        tools.check(&self.program)
    }

    /// Says how `new` stands to this spec. [`Comparison`] has an example.
    pub fn compare(&self, new: &Self) -> Comparison {
        analysis::compare(&self.program, &new.program)
    }

    pub(crate) fn checker(&self) -> Checker {
        Checker::new(Arc::clone(&self.program))
    }
}

impl std::fmt::Debug for Spec {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Spec").field(&self.rules().collect::<Vec<_>>()).finish()
    }
}

/// Checks one run while it happens. It keeps the events, in order to explain a failure.
///
/// ```
/// use trajc::{Event, Spec};
///
/// let mut monitor = Spec::compile("lookup < refund; open -> close")?.monitor();
/// assert!(monitor.push(Event::step("open")).is_empty());
/// assert_eq!(monitor.push(Event::step("refund"))[0].rule(), "lookup < refund");
/// assert_eq!(monitor.finish().failures().count(), 2);
/// # Ok::<(), trajc::CompileError>(())
/// ```
#[derive(Debug)]
pub struct Monitor {
    checker: Checker,
    run: Run<'static>,
    reported: Vec<bool>,
}

impl Monitor {
    /// Adds an event, and returns the rules that no continuation can now satisfy. Each rule is
    /// returned once.
    pub fn push(&mut self, event: Event) -> Vec<RuleResult> {
        self.push_batch([event])
    }

    /// Like [`push`](Self::push), for steps that the agent issued together.
    pub fn push_batch<'e>(
        &mut self,
        events: impl IntoIterator<Item = Event<'e>>,
    ) -> Vec<RuleResult> {
        self.run.push_batch(events.into_iter().map(Event::into_owned));
        self.checker.catch_up(&self.run);
        let mut broken = Vec::new();
        for (index, rule) in self.checker.program().rules.iter().enumerate() {
            if !self.reported[index] && self.checker.is_broken(index) {
                self.reported[index] = true;
                broken.push(RuleResult::new(rule, true, self.checker.witness(index, &self.run)));
            }
        }
        broken
    }

    /// Ends the run, and gives the verdict that [`Spec::check`] would.
    pub fn finish(self) -> Verdict {
        self.finish_with(|run| run)
    }

    /// Like [`finish`](Self::finish), once `facts` has added what is known only at the end.
    ///
    /// ```
    /// let monitor = trajc::Spec::compile("cost <= 0.05")?.monitor();
    /// assert!(monitor.finish_with(|run| run.with_cost(0.01)).passed());
    /// # Ok::<(), trajc::CompileError>(())
    /// ```
    pub fn finish_with(mut self, facts: impl FnOnce(Run<'static>) -> Run<'static>) -> Verdict {
        let run = facts(self.run);
        // `facts` is free to return other events than those seen, so the run is read afresh.
        self.checker.check(&run);
        self.checker.verdict_with_warnings(&run)
    }
}
