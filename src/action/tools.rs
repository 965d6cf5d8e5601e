//! The files of tools that are no shells: editors, readers and patches.

use super::ActionKind;
use crate::json::{Kind, Node};
use crate::shell::patch;

/// A tool is about files if its name is one of these verbs, with nothing beside it but
/// [`FILLERS`], or with the word "file".
const WRITING: &[&str] = &[
    "write",
    "edit",
    "multiedit",
    "create",
    "replace",
    "insert",
    "append",
    "delete",
    "remove",
    "move",
    "rename",
    "save",
    "update",
    "overwrite",
    "copy",
    "patch",
    "undo",
];
const READING: &[&str] = &["read", "view", "open", "cat", "get", "grep", "search"];
const FILLERS: &[&str] =
    &["multi", "notebook", "str", "string", "search", "apply", "image", "tool", "many"];

/// What an editor's `command` may be, if it is not `view`.
const EDITS: &[&str] =
    &["create", "str_replace", "insert", "undo_edit", "write", "edit", "delete", "rename"];

/// In lower case, and with no `_`.
const PATH_KEYS: &[&str] = &[
    "filepath",
    "path",
    "file",
    "filename",
    "absolutepath",
    "notebookpath",
    "targetfile",
    "targetnotebook",
    "relativepath",
    "relativeworkspacepath",
    "uri",
    "paths",
    "filepaths",
    "files",
];
const SOURCE_KEYS: &[&str] = &["source", "sourcepath", "src", "from", "oldpath"];
const DESTINATION_KEYS: &[&str] =
    &["destination", "destinationpath", "dest", "dst", "to", "newpath"];
/// Lists of edits, each of which may name its own file.
const LIST_KEYS: &[&str] = &["replacements", "edits", "files", "changes"];
const PATCH_KEYS: &[&str] = &["command", "cmd", "input", "patch", "patchtext", "diff"];

/// The words of a tool's name in lower case, without its server or namespace.
pub struct ToolName(Vec<String>);

impl ToolName {
    pub fn new(name: &str) -> Self {
        let name = name.rsplit("__").next().unwrap_or(name);
        let name = name.strip_prefix("copilot_").unwrap_or(name);
        let (mut words, mut last) = (Vec::<String>::new(), ' ');
        for c in name.rsplit(['.', '/', ':']).next().unwrap_or(name).chars() {
            if c.is_alphanumeric() {
                if !last.is_alphanumeric() || c.is_uppercase() && last.is_lowercase() {
                    words.push(String::new());
                }
                words.last_mut().into_iter().for_each(|word| word.push(c.to_ascii_lowercase()));
            }
            last = c;
        }
        Self(words)
    }

    pub fn has(&self, words: &[&str]) -> bool {
        self.0.iter().any(|word| words.contains(&word.as_str()))
    }

    /// Whether it has one of `words`, and nothing else but `others`.
    pub fn is(&self, words: &[&str], others: &[&str]) -> bool {
        let is_listed = |word: &str| words.contains(&word) || others.contains(&word);
        self.has(words) && self.0.iter().all(|word| is_listed(word))
    }

    fn does(&self, verbs: &[&str]) -> bool {
        self.is(verbs, FILLERS) || self.has(verbs) && self.has(&["file", "files"])
    }
}

pub struct Files {
    pub touched: Vec<ActionKind>,
    /// Whether its `command` may be a script, as that of an editor or a patch is not.
    pub takes_script: bool,
}

pub fn files(tool: &ToolName, args: Node) -> Files {
    let bare = args.as_str().into_iter();
    let texts = bare.chain(under(args, PATCH_KEYS).filter_map(Node::as_str));
    let patches =
        Vec::from_iter(texts.filter(|it| tool.is(&["patch"], &["apply"]) || patch::is_patch(it)));
    let patched = patches.iter().flat_map(|text| patch::files(text));
    let mut touched = Vec::from_iter(patched.map(|file| ActionKind::Write(file.to_owned())));

    let command = args.str("command").filter(|_| under(args, PATH_KEYS).next().is_some());
    let is_view = command.as_deref() == Some("view");
    let is_edit = command.is_some_and(|it| EDITS.contains(&&*it));
    if is_view {
        touched.extend(paths(args, PATH_KEYS).map(ActionKind::Read));
    } else if is_edit || tool.does(WRITING) || tool.is(&["change"], &["file"]) {
        let source = if tool.has(&["copy"]) { ActionKind::Read } else { ActionKind::Write };
        if tool.has(&["copy", "move", "rename"]) || is_edit {
            touched.extend(paths(args, SOURCE_KEYS).map(source));
            touched.extend(paths(args, DESTINATION_KEYS).map(ActionKind::Write));
        }
        touched.extend(written(args).into_iter().map(ActionKind::Write));
    } else if tool.does(READING) && !tool.is(&["info", "search"], &["get", "file", "files"]) {
        // Gemini CLI's `read_many_files` takes `include`.
        let included = paths(args, &["include"]).filter(|_| tool.has(&["many"]));
        touched.extend(paths(args, PATH_KEYS).chain(included).map(ActionKind::Read));
    }
    Files { touched, takes_script: patches.is_empty() && !is_view && !is_edit }
}

fn written(args: Node) -> Vec<String> {
    let edits = under(args, LIST_KEYS).flat_map(Node::items).chain(args.get("operation"));
    let mut files =
        Vec::from_iter([args].into_iter().chain(edits).flat_map(|it| paths(it, PATH_KEYS)));
    // Codex lists a patch's changes by path.
    for change in args.get("changes").into_iter().flat_map(Node::members) {
        if change.is(Kind::Object) {
            files.push(change.key().into_owned());
            files.extend(paths(change.get("update").unwrap_or(change), &["movepath"]));
        }
    }
    files.dedup();
    files
}

fn paths(args: Node, keys: &[&str]) -> impl Iterator<Item = String> {
    let values = under(args, keys).flat_map(|value| value.items().chain([value]));
    values.filter_map(Node::as_str).filter(|it| !it.is_empty()).map(String::from)
}

/// The members of `args` whose keys are among `keys`, in any style of spelling.
pub fn under<'t, 'a>(args: Node<'t, 'a>, keys: &[&str]) -> impl Iterator<Item = Node<'t, 'a>> {
    args.members().filter(|&member| has_key(member, keys))
}

pub fn has_key(member: Node, keys: &[&str]) -> bool {
    let plain = member.raw_key().iter().filter(|&&it| it != b'_').map(u8::to_ascii_lowercase);
    keys.iter().any(|key| plain.clone().eq(key.bytes()))
}
