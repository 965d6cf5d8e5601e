//! What a caller can choose about reading.

/// What a run is, and its format. By default the format is detected.
///
/// ```
/// let options = trajc::ReadOptions::new().format("native").unwrap();
/// assert_eq!(options.read(r#"["lookup", "refund"]"#.as_bytes()).count(), 1);
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ReadOptions {
    /// The id of the format that overrules detection.
    pub(crate) format: Option<&'static str>,
    /// Whether a record with a case id and no list of steps is a run. Grades alone can be
    /// compared, but any rule would pass on them.
    pub(crate) grades_suffice: bool,
    pub(crate) attempts: bool,
    pub(crate) run_by: RunBy,
}

impl ReadOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the calls that a trajc guard denied failed steps.
    pub fn attempts(self, attempts: bool) -> Self {
        Self { attempts, ..self }
    }

    /// Sets what one run of spans is.
    pub fn run_by(self, run_by: RunBy) -> Self {
        Self { run_by, ..self }
    }
}

/// What one run of spans is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum RunBy {
    /// The spans with one trace id
    #[default]
    Trace,
    /// The traces with one conversation or session id
    Conversation,
}
