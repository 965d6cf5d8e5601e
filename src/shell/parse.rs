//! Shell syntax to lists of words, with tree-sitter's Bash grammar.

use std::cell::RefCell;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::limits;

/// The words of each simple command, or `None` if `text` does not parse within the limits.
pub fn commands(text: &str) -> Option<Vec<Vec<String>>> {
    let tree = parse(text).filter(|tree| !tree.root_node().has_error())?;
    let mut collector = Collector { text, commands: Vec::new(), room: 16 * text.len() };
    // Each node comes with the words that stand after its redirections.
    let mut pending = vec![(tree.root_node(), Vec::new())];
    while let Some((node, mut trailing)) = pending.pop() {
        let children: Vec<Node> = node.named_children(&mut node.walk()).collect();
        let mut heir = children.len().checked_sub(1);
        match node.kind() {
            "command" | "declaration_command" | "unset_command" => {
                collector.add(own_words(node).into_iter().chain(std::mem::take(&mut trailing)))?;
            }
            "redirected_statement" => {
                trailing
                    .splice(..0, children.iter().flat_map(|&child| words_after_redirection(child)));
                heir = Some(0);
            }
            "list" | "pipeline" | "negated_command" => {}
            _ => trailing.clear(),
        }
        for (index, child) in children.into_iter().enumerate() {
            pending.push((
                child,
                if Some(index) == heir { std::mem::take(&mut trailing) } else { Vec::new() },
            ));
        }
    }
    Some(collector.commands)
}

/// For text that does not parse: cut at every operator and space, with quotes ignored.
pub fn rough_commands(text: &str) -> impl Iterator<Item = Vec<String>> {
    let text = text.replace("\\\n", " ").replace(['"', '\'', '\\'], "");
    let words = |command: &str| command.split_whitespace().map(str::to_owned).collect();
    let commands: Vec<Vec<String>> =
        text.split([';', '&', '|', '\n', '(', ')', '`']).map(words).collect();
    commands.into_iter().filter(|words| !words.is_empty())
}

fn parse(text: &str) -> Option<Tree> {
    thread_local!(static PARSER: RefCell<Option<Parser>> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok().map(|()| parser)
    }));
    if text.len() > limits::SHELL_BYTES {
        return None;
    }
    // Recovery from an error is slow, and its tree would not be used.
    let mut stop_on_error = |state: &ParseState| {
        if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    PARSER.with_borrow_mut(|parser| {
        let parser = parser.as_mut()?;
        parser.reset();
        let options = ParseOptions::new().progress_callback(&mut stop_on_error);
        parser.parse_with_options(
            &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
            None,
            Some(options),
        )
    })
}

fn own_words(command: Node) -> Vec<Node> {
    let is_word = |child: &Node| {
        let is_prefix = command.kind() == "command" && child.kind() == "variable_assignment";
        !is_prefix && !child.kind().ends_with("_redirect") && child.kind() != "comment"
    };
    command.children(&mut command.walk()).filter(is_word).collect()
}

/// The grammar takes `--force` in `git push >log --force` for a second destination.
fn words_after_redirection(redirection: Node) -> Vec<Node> {
    let mut cursor = redirection.walk();
    match redirection.kind() {
        "file_redirect" => {
            redirection.children_by_field_name("destination", &mut cursor).skip(1).collect()
        }
        "heredoc_redirect" => redirection.children_by_field_name("argument", &mut cursor).collect(),
        _ => Vec::new(),
    }
}

struct Collector<'t> {
    text: &'t str,
    commands: Vec<Vec<String>>,
    /// A word has the text of all that nests in it, so deep `$(…)` would cost its square.
    room: usize,
}

impl Collector<'_> {
    fn add<'n>(&mut self, nodes: impl Iterator<Item = Node<'n>>) -> Option<()> {
        let (mut words, mut end) = (Vec::new(), None);
        for node in nodes {
            let written = self.text.get(node.byte_range())?;
            self.room = self.room.checked_sub(written.len())?;
            // The grammar runs some lines together, as when the second starts with a backslash.
            let start = node.end_byte() - written.trim_start().len();
            let gap = end.and_then(|end| self.text.get(end..start)).unwrap_or_default();
            if gap.replace("\\\n", "").replace("\\\r\n", "").contains('\n') {
                self.commands.push(std::mem::take(&mut words));
            }
            end = Some(node.end_byte());
            let written = if node.kind() == "ansi_c_string" { &written[1..] } else { written };
            words.push(
                shlex::split(written).map_or_else(|| written.to_owned(), |parts| parts.join(" ")),
            );
        }
        self.commands.push(words);
        Some(())
    }
}
