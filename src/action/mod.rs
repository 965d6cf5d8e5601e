//! What a step does: the commands that it runs, and the files that it reads and writes.

mod glob;
mod scripts;
mod tools;

use smallvec::SmallVec;

pub use self::glob::FileGlob;
use self::tools::ToolName;
use crate::json::{Json, Node};
use crate::limits;
use crate::run::Event;
use crate::shell::path;
pub use crate::shell::{Action, ActionKind, HiddenBy};

/// The arguments that say where a call works.
const FOLDER_ARGUMENTS: &[&str] = &[
    "workdir",
    "cwd",
    "dir_path",
    "directory",
    "working_directory",
    "workingDirectory",
    "working_dir",
];

/// What a step runs and touches, in the order in which it does.
pub fn actions(step: &Event) -> Vec<Action> {
    let Some(args) = step.args.as_ref().map(Json::parse_through_string) else { return Vec::new() };
    let (tool, args) = (ToolName::new(step.name()), args.root());
    let folders = Folders::new(step, args);
    let files = tools::files(&tool, args);
    let mut actions = match files.takes_script {
        true => scripts::actions(&tool, args, path::has_drive(&folders.current)),
        false => Vec::new(),
    };
    let plain = |kind| Action { kind, hidden_by: None, guarded_by: SmallVec::new() };
    actions.extend(files.touched.into_iter().map(plain));
    folders.resolve(actions)
}

struct Folders {
    /// What paths are made relative to, if it is known.
    run: Option<String>,
    /// Where the step's own relative paths start.
    current: String,
}

impl Folders {
    fn new(step: &Event, args: Node) -> Self {
        let plain = |folder: &Option<Json>| folder.as_ref().map(|it| path::join("", &it.text()));
        let cwd = plain(&step.details().cwd).filter(|cwd| !cwd.is_empty());
        let stated = FOLDER_ARGUMENTS.iter().find_map(|key| args.str(key));
        let stated = stated.filter(|folder| folder.len() <= limits::PATH_BYTES);
        let current = path::join(cwd.as_deref().unwrap_or(""), stated.as_deref().unwrap_or("."));
        Self { run: plain(&step.details().run_folder).or(cwd), current }
    }

    /// Gives each file its final path, and drops devices.
    fn resolve(&self, actions: Vec<Action>) -> Vec<Action> {
        let (mut kept, mut places) = (Vec::with_capacity(actions.len()), Vec::new());
        for mut action in actions {
            if let ActionKind::Read(file) | ActionKind::Write(file) = &mut action.kind {
                let whole = path::join(&self.current, file);
                if path::is_device(&whole) {
                    places.push(None);
                    continue;
                }
                let relative = self.run.as_ref().and_then(|run| path::inside(run, &whole));
                *file = match relative.unwrap_or(&whole) {
                    "" => ".".to_owned(),
                    path => path.to_owned(),
                };
            }
            action.guarded_by =
                action.guarded_by.iter().filter_map(|&at| places[at as usize]).collect();
            places.push(Some(kept.len() as u32));
            kept.push(action);
        }
        kept
    }
}

#[cfg(test)]
mod tests;
