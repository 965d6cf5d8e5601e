//! Why a script's success may say nothing of one of its commands.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HiddenBy {
    /// A pipe into this program.
    Pipe(String),
    /// This program comes after it, whatever its outcome.
    Sequence(String),
    /// This program runs if it fails.
    Or(String),
    /// It stands after `||`.
    Fallback,
    Background,
    Negation,
    Substitution,
    /// It is what an `if` asks.
    Condition,
    /// It is in a branch of an `if` or a `case`.
    Branch,
    Loop,
    Function,
    /// An `exit` or a `return` may end the script well without it.
    Exit,
    Trap,
    /// This program runs it, and can succeed without it.
    Runner(String),
    /// The script is not understood well enough to tell.
    Unclear,
}

impl HiddenBy {
    pub fn reason(&self, command: &str) -> String {
        let cause = match self {
            Self::Pipe(program) => &format!("`| {program}`"),
            Self::Sequence(program) => &format!("`; {program}`"),
            Self::Or(program) => &format!("`|| {program}`"),
            Self::Runner(program) => &format!("`{program}`"),
            Self::Background => "`&`",
            Self::Negation => "`!`",
            Self::Substitution => "`$(…)`",
            Self::Condition => "`if`",
            Self::Loop => "a loop",
            Self::Function => "a shell function",
            Self::Trap => "`trap`",
            Self::Fallback => return format!("{command} comes after `||`, so it may not have run"),
            Self::Branch => return format!("{command} is in a branch that may not have run"),
            Self::Exit => {
                return format!("the script can exit with 0 though {command} did not pass");
            }
            Self::Unclear => return format!("the script does not show whether {command} passed"),
        };
        format!("{cause} hides whether {command} passed")
    }

    /// What an agent can do so that the outcome shows, with no capital and no full stop.
    pub fn remedy(&self, command: &str) -> String {
        let how = match self {
            Self::Pipe(_) => "with no pipe, or after `set -o pipefail`",
            Self::Sequence(_) => "last, or join what follows it with `&&`",
            Self::Or(program) => &format!("without `|| {program}`"),
            Self::Runner(program) => &format!("without `{program}`"),
            Self::Background => "without `&`, and wait for it to end",
            Self::Negation => "without `!`",
            Self::Substitution => "outside `$(…)`",
            Self::Condition | Self::Branch => "outside any `if` or `case`",
            Self::Loop => "outside the loop",
            Self::Fallback | Self::Function | Self::Exit | Self::Trap | Self::Unclear => {
                "in a call of its own"
            }
        };
        format!("run {command} {how}")
    }
}
