//! The `trajc show` command that reports print, so that a reader can go on to a whole run.

use crate::limits;
use crate::text::printable;

/// The `trajc show` command for the traces and the spec behind a report, quoted for a POSIX shell.
///
/// ```
/// let show = trajc::ShowCommand::new(["my runs.jsonl", "--spec", "refund.traj"]).unwrap();
/// assert_eq!(
///     show.of_run("refund_07", Some(2)),
///     "trajc show 'my runs.jsonl' --spec refund.traj --case refund_07 --trial 2"
/// );
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShowCommand {
    prefix: String,
}

impl ShowCommand {
    /// `arguments` are those after `trajc show`: the traces, the spec and the reading flags. There
    /// is no command if it would be too long to read, or is not safe to print as it is.
    pub fn new(arguments: impl IntoIterator<Item = impl AsRef<str>>) -> Option<Self> {
        let words = arguments.into_iter().map(|word| format!(" {}", quote(word.as_ref())));
        let prefix = format!("trajc show{}", String::from_iter(words));
        (prefix.len() <= limits::SHOW_COMMAND_BYTES && printable(&prefix) == prefix)
            .then_some(Self { prefix })
    }

    /// The command up to the flags that pick runs.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// Shows the runs called `name`: a case id, or the `file:line:column` of a run or of one of
    /// its events. A place tells apart the runs that share a case and a trial.
    pub fn of_run(&self, name: &str, trial: Option<u64>) -> String {
        let trial = trial.map(|trial| format!(" --trial {trial}")).unwrap_or_default();
        format!("{} {}{trial}", self.prefix, flag("case", name))
    }

    /// Lists the runs that fail `rule`, or else any rule.
    pub(crate) fn of_failures(&self, rule: Option<&str>) -> String {
        let failing = rule.map_or("--failing".to_owned(), |rule| flag("failing", rule));
        format!("{} {failing}", self.prefix)
    }
}

/// `show` also knows a name by its printable spelling.
fn flag(name: &str, value: &str) -> String {
    let joint = if value.starts_with('-') { '=' } else { ' ' };
    format!("--{name}{joint}{}", quote(&printable(value)))
}

/// Single quotes throughout, since inside double ones an interactive shell still expands `!`.
fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./:,+@=".contains(c);
    match !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_back_each_word() {
        let words = ["a b", "it's", "", "$(x)`y`!", "*.json", "~", r"a\b", "é", "#"];
        let show = ShowCommand::new(words).unwrap();
        assert_eq!(shlex::split(show.prefix()).unwrap()[2..], words);
        assert!(show.of_run("-x\n", None).ends_with(r" --case='-x\n'"));
    }

    #[test]
    fn what_cannot_be_printed_is_no_command() {
        assert_eq!(ShowCommand::new(["a\x1b"]), None);
        assert_eq!(ShowCommand::new(["a".repeat(limits::SHOW_COMMAND_BYTES)]), None);
    }
}
