//! What a step does: the commands that it runs, and the files that it reads and writes.

mod glob;

use smallvec::SmallVec;

pub use self::glob::FileGlob;
use crate::run::Event;
pub use crate::shell::HiddenBy;
use crate::shell::{Command, Script};

#[derive(Clone, Debug)]
pub struct Action {
    pub kind: ActionKind,
    /// `None` if the step's success proves that this ran and succeeded.
    pub hidden_by: Option<HiddenBy>,
    /// The earlier actions that have succeeded if this one runs at all, by index.
    pub guarded_by: SmallVec<[u32; 2]>,
}

#[derive(Clone, Debug)]
pub enum ActionKind {
    Command(Command),
    Write(String),
    Read(String),
}

/// What a step runs and touches, in the order in which it does.
pub fn actions(step: &Event) -> Vec<Action> {
    let Some(args) = step.args.as_ref().map(|args| args.parse_through_string()) else {
        return Vec::new();
    };
    let mut script = Script::default();
    for command in ["command", "cmd"].iter().filter_map(|key| args.root().member(key)) {
        match command.as_str() {
            Some(text) => script.add_text(&text),
            None => script.add_words(command.items().map(|it| it.text().into_owned()).collect()),
        }
    }
    let file = args.root().str("file_path").map(|path| match step.name() {
        "Read" => ActionKind::Read(path.into_owned()),
        _ => ActionKind::Write(path.into_owned()),
    });
    let kinds = script.commands.into_iter().map(ActionKind::Command).chain(file);
    kinds.map(|kind| Action { kind, hidden_by: None, guarded_by: SmallVec::new() }).collect()
}
