//! Rules that say which runs are wanted.

use std::fmt;
use std::sync::Arc;

use crate::compile::{Program, compile_filter};
use crate::diagnostic::{CompileError, Diagnostic};

/// Rules that a run has to pass in order to be read at all.
///
/// ```
/// use trajc::{Filter, Spec, Traces};
///
/// let traces = Traces::new()
///     .text("log", "[\"lookup\", \"refund\"]\n[\"lookup\"]\n")
///     .filter(Filter::compile("called refund")?);
/// let summary = Spec::compile("steps == 2")?.check_all(traces)?;
/// assert!(summary.passed && (summary.runs, summary.left_out) == (1, 1));
/// # Ok::<(), trajc::Error>(())
/// ```
#[derive(Clone)]
pub struct Filter {
    pub(crate) program: Arc<Program>,
}

impl Filter {
    /// Compiles rules of any kind. [`Spec::filter`](crate::Spec::filter) lets them use a spec's names.
    ///
    /// # Errors
    ///
    /// As for [`Spec::compile`](crate::Spec::compile), and for `use`, `test`, `warn` or a share of runs.
    pub fn compile(text: &str) -> Result<Self, CompileError> {
        Ok(Self { program: Arc::new(compile_filter(text, None)?) })
    }

    /// What compiles but is probably not meant.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.program.diagnostics()
    }

    /// Its rules, on one line.
    pub(crate) fn text(&self) -> String {
        Vec::from_iter(self.program.rules.iter().map(|rule| &*rule.text)).join("; ")
    }
}

impl fmt::Debug for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Filter").field(&self.text()).finish()
    }
}
