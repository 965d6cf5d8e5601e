//! `sh`, `writes` and `reads` to their nodes.

use super::context::Lowerer;
use crate::action::FileGlob;
use crate::compile::action_test::{CommandTest, FileTest, Target};
use crate::compile::literals;
use crate::compile::tree::Node;
use crate::diagnostic::{Code, Fault, Replacement};
use crate::shell::CommandPattern;
use crate::syntax::ast::{Access, Text};
use crate::text::printable;

impl Lowerer<'_> {
    pub fn shell(&mut self, commands: &[Text], except: &[Text]) -> Result<Node, Fault> {
        if let Some(flag) = except.iter().find(|it| it.node.starts_with("\"-")) {
            return Err(bare_flag(flag, commands));
        }
        let mut read =
            |all: &[Text]| all.iter().map(|it| self.command(it)).collect::<Result<Vec<_>, _>>();
        Ok(Node::Shell { commands: read(commands)?, except: read(except)? })
    }

    pub fn file(access: Access, glob: &Text) -> Result<Node, Fault> {
        let text = literals::string(glob)?;
        if text.starts_with('^') || text.trim_end_matches('/').ends_with('$') {
            let fault = Fault::new(
                Code::InvalidGlob,
                "expected a glob",
                glob.span,
                "this looks like a regex",
            );
            let hint =
                r"for a regex write `any(@writes ~ /\.rs$/)`, and for the character itself `[$]`";
            return Err(fault.hint(hint));
        }
        let glob = FileGlob::new(&text).map_err(|why| {
            Fault::new(
                Code::InvalidGlob,
                format!("this glob is not valid: {why}"),
                glob.span,
                "no path can match this",
            )
        })?;
        let (name, file) = (quoted(&text), FileTest { glob, text });
        Ok(match access {
            Access::Writes => Node::File(format!("write to {name}"), Target::Write(file)),
            Access::Reads => Node::File(format!("read of {name}"), Target::Read(file)),
        })
    }

    /// The pattern, after what a sentence calls it.
    fn command(&mut self, command: &Text) -> Result<(String, CommandTest), Fault> {
        if command.node.starts_with('/') {
            let regex = literals::command_regex(command, &mut self.regex_bytes_left)?;
            if [r"\|", "[|]", "&&"].iter().any(|operator| command.node.contains(operator)) {
                let (message, label) =
                    ("a regex in `sh` sees one command at a time", "`|` and `&&` are not in it");
                let hint =
                    format!("to search the whole script, write `any(@args ~ {})`", command.node);
                let fault = Fault::new(Code::OperatorInRegex, message, command.span, label);
                self.faults.warnings.push(fault.hint(hint));
            }
            let noun = format!("command matching {}", printable(command.node));
            return Ok((noun, CommandTest::Regex(regex)));
        }
        let (text, span) = (literals::string(command)?, command.span);
        let pattern = CommandPattern::new(&text).map_err(|why| {
            Fault::new(Code::InvalidCommand, why, span, "no command can match this")
        })?;
        if text.split_whitespace().any(|word| word.contains('*') && !word.contains('\'')) {
            let fault = Fault::new(
                Code::StarInCommand,
                "`*` is no wildcard in `sh`",
                span,
                "needs a literal `*`",
            );
            let hint = "leave it out, since a pattern allows other words, or use a regex; \
                        to mean the character, put its word in single quotes";
            self.faults.warnings.push(fault.hint(hint));
        }
        Ok((quoted(&text), CommandTest::Words(pattern)))
    }
}

/// `sh("git push" except "--dry-run")`
fn bare_flag(flag: &Text, commands: &[Text]) -> Fault {
    let message = "an exception starts with its program, as any pattern does";
    let fault = Fault::new(Code::InvalidCommand, message, flag.span, "this starts with a flag");
    let only = commands.first().filter(|_| commands.len() == 1);
    let Some(start) = only.and_then(|it| it.node.strip_suffix('"')) else { return fault };
    let whole = format!("{start} {}", &flag.node[1..]);
    fault.hint(format!("write `{whole}`")).fix(Replacement::new(flag.span, whole))
}

fn quoted(text: &str) -> String {
    format!("`{}`", printable(text))
}
