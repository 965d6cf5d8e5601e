//! What a caller can choose about reading.

/// How traces are read.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    /// The id of the format that overrules detection.
    pub format: Option<&'static str>,
    /// Whether a record with a case id and no list of steps is a run. Grades alone can be
    /// compared, but any rule would pass on them.
    pub grades_suffice: bool,
    /// Whether the calls that our own guard denied are failed steps.
    pub attempts: bool,
    pub run_by: RunBy,
}

/// What one run of spans is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum RunBy {
    /// The spans with one trace id
    #[default]
    Trace,
    /// The traces with one conversation or session id
    Conversation,
}
