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
}
