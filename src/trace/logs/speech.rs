//! Tells what a person said from what a program put in a user message.

use crate::json::{Json, Kind, Node};
use crate::run::EventKind;
use crate::trace::builder::Builder;

/// How the text starts that hosts, hooks, schedulers and other agents write.
const INJECTED: &[&str] = &[
    // Claude Code
    "<command-name>",
    "<command-message>",
    "<local-command-",
    "<bash-",
    "<system-reminder>",
    "<task-notification>",
    "<ide_",
    "<teammate-message",
    "<cross-session-message",
    "<agent-message",
    "<channel source=",
    "<scheduled-task",
    "<user-prompt-submit-hook>",
    "[Request interrupted by user",
    "Stop hook feedback:",
    "Another Claude session sent a message",
    "This session is being continued from a previous conversation",
    // Codex
    "<environment_context>",
    "<user_instructions>",
    "<user_shell_command>",
    "<turn_aborted>",
    "<skill>",
    "<subagent_notification>",
    "<hook_prompt",
    "<heartbeat>",
    "<goal_context>",
    "<codex_internal_context",
    "<codex_delegation>",
    "<recommended_plugins>",
    "# AGENTS.md instructions",
];

/// `raw` is a JSON string with its quotes, or plain text.
pub fn is_injected(raw: &str) -> bool {
    let text = raw.trim_start_matches('"').trim_start_matches("\\n").trim_start();
    INJECTED.iter().any(|start| text.starts_with(start)) && !is_prompt_with_arguments(text)
}

/// `/review the parser`. A command for the host itself, such as `/model`, starts with its name.
fn is_prompt_with_arguments(text: &str) -> bool {
    text.starts_with("<command-message>")
        && text.split_once("<command-args>").is_some_and(|(_, rest)| !rest.starts_with("</"))
}

/// The strings in a message's content, which is one string or a list of blocks.
pub fn texts<'t, 'a>(content: Node<'t, 'a>) -> impl Iterator<Item = Node<'t, 'a>> {
    let blocks = content.items().filter_map(|block| block.get("text"));
    blocks.chain([content]).filter(|text| text.is(Kind::String))
}

/// Adds those of `texts` that a person wrote, as one message.
pub fn say_typed<'t, 'a: 't>(builder: &mut Builder<'a>, texts: impl Iterator<Item = Node<'t, 'a>>) {
    let typed: Vec<Node> = texts.filter(|text| !is_injected(text.raw())).collect();
    if let Some(first) = typed.first() {
        let text = Json::join(typed.iter().map(|text| text.json()).collect());
        builder.say(EventKind::User, text, first.offset());
    }
}
