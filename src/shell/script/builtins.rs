//! The commands that steer the shell itself, and its functions.

use std::rc::Rc;

use super::facts::{Facts, Outcome, State, meet};
use super::{ActionKind, Function, HiddenBy, Script};
use crate::limits;
use crate::shell::command::{Command, Line};
use crate::shell::{path, tree};

impl Script {
    /// Follows `words` if they call a function or such a command.
    pub(super) fn builtin(&mut self, words: &[String], before: &Outcome) -> Option<Outcome> {
        let prefix = words.iter().take_while(|it| *it == "builtin" || *it == "command").count();
        let ((name, arguments), start) = (words[prefix..].split_first()?, before.either());
        if let Some(function) =
            self.functions.iter().rposition(|it| it.name == *name && prefix == 0)
        {
            self.add_line(words, &start);
            self.hide_from(self.actions.len() - 1, &HiddenBy::Function);
            return Some(self.call(function, start));
        }
        let run = |script: &mut Self| script.run(words.to_vec(), None, start.clone());
        Some(match name.as_str() {
            "false" => Outcome::failed(run(self).failed),
            "exit" | "return" => {
                run(self);
                self.leave(name == "return", arguments.first().map(String::as_str), before)
            }
            "exec" if !arguments.is_empty() => {
                self.shell.exits = meet(&run(self).ok, &self.shell.exits);
                Outcome::default()
            }
            "eval" => {
                let action = self.add_line(words, &start);
                let mut end = self.text(&arguments.join(" "), Outcome::any(start));
                end.ok.iter_mut().for_each(|facts| facts.add([action]));
                end
            }
            "set" => {
                let mut end = Outcome::ok(run(self).ok);
                end.each().for_each(|facts| set_options(facts, arguments));
                self.options_unset += usize::from(arguments.iter().any(|it| it.starts_with('+')));
                end
            }
            "export" | "unset" => {
                let end = run(self);
                let changes = arguments.iter().filter(|it| it.contains('=') == (name == "export"));
                changes.for_each(|word| self.set_variable(word));
                end
            }
            "trap" => {
                let script = arguments.iter().find(|it| *it != "--");
                self.shell.traps.extend(script.filter(|it| !it.starts_with('-')).cloned());
                run(self)
            }
            "cd" | "pushd" | "popd" | "Set-Location" => {
                let end = run(self);
                self.change_folder(name == "popd", arguments);
                end
            }
            _ => return None,
        })
    }

    /// Adds a command, and nothing that it runs. Returns its index.
    fn add_line(&mut self, words: &[String], start: &State) -> u32 {
        let line = Rc::new(Line::new(words.to_vec()));
        let own = 0..line.invocations.len();
        self.push(ActionKind::Command(Command { line, own }), start);
        self.actions.len() as u32 - 1
    }

    fn leave(&mut self, is_return: bool, status: Option<&str>, before: &Outcome) -> Outcome {
        let end = match status.map(|status| (status, status.parse::<u8>())) {
            None | Some(("$?", _)) => before.clone(),
            Some((_, Ok(0))) => Outcome::ok(before.either()),
            Some((_, Ok(_))) => Outcome::failed(before.either()),
            Some(_) => Outcome::any(before.either()),
        };
        match &mut self.shell.returns {
            Some(returns) if is_return => *returns = returns.meet(&end),
            _ => {
                self.shell.exits = meet(&self.shell.exits, &end.ok);
                // Outside a function it is an error, and in a function's subshell it is `exit`.
                if is_return {
                    return Outcome::any(before.either());
                }
            }
        }
        Outcome::default()
    }

    fn change_folder(&mut self, goes_back: bool, arguments: &[String]) {
        let target = arguments.iter().find(|it| *it == "-" || !it.starts_with('-'));
        if goes_back || target.is_some_and(|it| it == "-") {
            self.shell.folder = self.shell.earlier_folders.pop().unwrap_or_default();
        } else {
            self.shell.earlier_folders.push(self.shell.folder.clone());
            self.enter(target.map_or("~", String::as_str));
        }
    }

    pub(super) fn enter(&mut self, folder: &str) {
        let folder = path::join(&self.shell.folder, folder);
        if self.spend(folder.len()) && folder.len() <= limits::PATH_BYTES {
            self.shell.folder = folder;
        }
    }

    pub(super) fn define(&mut self, name: &str, body: &Rc<tree::Command>) {
        self.is_over_limit |= self.functions.len() == limits::SHELL_FUNCTIONS;
        self.functions.push(Function {
            name: name.to_owned(),
            body: Rc::clone(body),
            is_certain: !self.shell.is_conditional,
            is_called: false,
            is_running: false,
        });
    }

    fn call(&mut self, index: usize, start: State) -> Outcome {
        let function = &mut self.functions[index];
        if std::mem::replace(&mut function.is_running, true) {
            return Outcome::any(start);
        }
        function.is_called = true;
        let (body, is_certain) = (Rc::clone(&function.body), function.is_certain);
        let follow = |script: &mut Self| script.command(&body, Outcome::any(start.clone()));
        let outer = self.shell.returns.replace(Outcome::default());
        let last = match is_certain {
            true => follow(self),
            false => self.optional(&start, &HiddenBy::Function, |script| drop(follow(script))),
        };
        let returns = std::mem::replace(&mut self.shell.returns, outer).unwrap_or_default();
        self.functions[index].is_running = false;
        let end = last.meet(&returns);
        self.hide_lost(&last.ok, &end.ok, || HiddenBy::Function);
        self.hide_lost(&returns.ok, &end.ok, || HiddenBy::Function);
        end
    }

    /// Something that is not seen, such as `xargs` or a later step, may call them.
    pub(super) fn uncalled_functions(&mut self) {
        let first = self.actions.len();
        while let Some(index) = self.functions.iter().position(|it| !it.is_called) {
            self.call(index, Some(Facts::default()));
        }
        self.hide_from(first, &HiddenBy::Function);
    }
}

/// `set -euo pipefail`, `set +e`.
fn set_options(facts: &mut Facts, arguments: &[String]) {
    let mut words = arguments.iter();
    while let Some(word) = words.next().filter(|it| it.starts_with(['-', '+']) && *it != "--") {
        let is_on = word.starts_with('-');
        let name = word.contains('o').then(|| words.next()).flatten().map(String::as_str);
        if word.contains('e') || name == Some("errexit") {
            facts.errexit = is_on;
        }
        if name == Some("pipefail") {
            facts.pipefail = is_on;
        }
    }
}
