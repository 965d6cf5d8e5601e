//! The library's way in: a compiled spec, and checking with it.

use std::sync::{Arc, Mutex};

use crate::analysis::{self, Comparison, Explanation, Finding, Lint, ToolList};
use crate::check::{Checker, RuleResult, Verdict};
use crate::compile::{Loader, Program, compile, compile_filter, compile_with};
use crate::diagnostic::{CompileError, Diagnostic};
use crate::guard::{Guard, LoadError};
use crate::input::Filter;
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
    /// The facts that its guards start with.
    pub(crate) guard_facts: Arc<Run<'static>>,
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
        Ok(Self::new(compile(name, text)?))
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
        Ok(Self::new(compile_with(name, text, Some(loader))?))
    }

    fn new(program: Program) -> Self {
        Self { program: Arc::new(program), idle: Arc::default(), guard_facts: Arc::default() }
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

    /// Compiles a filter that has this spec's `let`s, `tools`, `error when` and `unset is ok`.
    ///
    /// # Errors
    ///
    /// As for [`Filter::compile`].
    pub fn filter(&self, text: &str) -> Result<Filter, CompileError> {
        Ok(Filter { program: Arc::new(compile_filter(text, Some(&self.program))?) })
    }

    /// Starts to check a run whose events are still to come.
    pub fn monitor(&self) -> Monitor {
        let reported = vec![false; self.program.rules.len()];
        Monitor { checker: self.checker(), run: Run::new(), reported }
    }

    /// Starts to judge one run's calls before they happen. [`Guard`] has an example.
    pub fn guard(&self) -> Guard {
        self.guard_from(&Run::new())
    }

    /// A guard that goes on from `history`, and knows its `meta`, `input` and `case`. A rule that
    /// the history broke is returned by the first [`record`](Guard::record) or [`observe`](Guard::observe).
    ///
    /// ```
    /// let spec = trajc::Spec::compile(r#"lookup < refund; if meta.tier == "free" then never ship"#)?;
    /// let log = r#"{"trajectory": ["lookup"], "meta": {"tier": "free"}}"#;
    /// let mut guard = spec.guard_from(&trajc::read_runs(log.as_bytes()).next().unwrap()?);
    /// assert!(guard.ask(trajc::Event::step("refund")).allowed());
    /// assert!(!guard.ask(trajc::Event::step("ship")).allowed());
    /// # Ok::<(), trajc::Error>(())
    /// ```
    pub fn guard_from(&self, history: &Run) -> Guard {
        let facts = Run {
            case: history.case.clone(),
            input: history.input.clone(),
            meta: [&history.meta[..], &self.guard_facts.meta].concat(),
            ..Run::new()
        };
        let mut guard = Guard::new(&self.program, facts.into_owned());
        guard.add_history(&history.events);
        guard
    }

    /// Sets `meta.KEY` for its guards, also in a [`Hook`](crate::Hook) or an [`McpProxy`](crate::McpProxy).
    /// It outranks a history's. Checking a run goes by that run's own `meta`.
    ///
    /// ```
    /// let spec = trajc::Spec::compile(r#"if meta.tier == "free" then never refund"#)?;
    /// let mut guard = spec.with_guard_meta("tier", "free").guard();
    /// assert!(!guard.ask(trajc::Event::step("refund")).allowed());
    /// # Ok::<(), trajc::CompileError>(())
    /// ```
    #[must_use]
    pub fn with_guard_meta(self, key: &str, value: impl Into<serde_json::Value>) -> Self {
        let facts = Arc::unwrap_or_clone(self.guard_facts).with_meta(key, value);
        Self { guard_facts: Arc::new(facts), ..self }
    }

    /// The guard that was saved, with the facts that it had. [`Guard::save`] has an example.
    ///
    /// # Errors
    ///
    /// If the bytes are of another spec or a later version, or are damaged.
    pub fn load_guard(&self, saved: &[u8]) -> Result<Guard, LoadError> {
        self.guard().load(saved)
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
