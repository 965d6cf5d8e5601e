//! Adds the blocks of a message's content to a run.

use super::blocks::classify;
use super::calls::call;
use crate::json::{Json, Kind, Node};
use crate::run::EventKind;
use crate::text::shorten;
use crate::trace::builder::Builder;
use crate::trace::error::ReadResult;
use crate::trace::format::{Block, Turn};
use crate::trace::spelling::is_empty;

/// `has_twins` says that the message's `tool_calls` has the calls, so that they count once.
pub fn read<'a>(
    builder: &mut Builder<'a>,
    content: Node<'_, 'a>,
    speaker: EventKind,
    has_twins: bool,
    turn: &mut Turn<'a>,
) -> ReadResult {
    let mut reader = Reader { builder, speaker, has_twins, is_one_batch: false, texts: Vec::new() };
    let outer = turn.batch.clone();
    let outcome = reader.blocks(content, turn);
    reader.say();
    turn.batch = outer;
    outcome
}

/// Adds one response of a model, among whose calls their results may have streamed in.
pub fn response_blocks<'a>(
    builder: &mut Builder<'a>,
    content: Node<'_, 'a>,
    turn: &mut Turn<'a>,
) -> ReadResult {
    let (speaker, texts) = (EventKind::Assistant, Vec::new());
    let mut reader = Reader { builder, speaker, has_twins: false, is_one_batch: true, texts };
    reader.blocks(content, turn)?;
    reader.say();
    Ok(())
}

struct Reader<'b, 't, 'a> {
    builder: &'b mut Builder<'a>,
    speaker: EventKind,
    has_twins: bool,
    is_one_batch: bool,
    /// Text blocks in a row, which make one message.
    texts: Vec<Node<'t, 'a>>,
}

impl<'t, 'a> Reader<'_, 't, 'a> {
    fn blocks(&mut self, content: Node<'t, 'a>, turn: &mut Turn<'a>) -> ReadResult {
        let mut blocks = content.items().chain(content.is(Kind::Object).then_some(content));
        blocks.try_for_each(|block| self.block(block, turn))
    }

    fn block(&mut self, node: Node<'t, 'a>, turn: &mut Turn<'a>) -> ReadResult {
        let Some((block, dialect)) = classify(node, turn.dialects) else {
            // The audit looks into any unknown block. One that speaks of tools needs no more proof.
            if let Some(kind) = node.str("type").filter(|kind| kind.contains("tool")) {
                let what = format!("a block of the unknown type `{}`", shorten(&kind, 60));
                self.builder.leave_unread(node, what);
            }
            return Ok(());
        };
        if !matches!(block, Block::Call(_) if self.has_twins) {
            dialect.into_iter().for_each(|dialect| turn.notice(dialect));
        }
        match block {
            Block::Text(text) => {
                text.mark_data();
                let is_injected = self.speaker == EventKind::User && (turn.is_injected)(text.raw());
                self.texts.extend((!is_empty(text) && !is_injected).then_some(text));
            }
            Block::Wrapper(inner) => self.blocks(inner, turn)?,
            Block::Batch(inner) => {
                self.say();
                self.builder.end_batch();
                turn.batch = Some("".into());
                inner.into_iter().try_for_each(|inner| self.blocks(inner, turn))?;
            }
            Block::Call(_) if self.has_twins => node.mark_copy(),
            Block::Call(inner) => {
                self.say();
                call(self.builder, inner, turn.batch.clone())?;
            }
            Block::OwnCall(inner, read) => {
                self.say();
                read(self.builder, inner, turn)?;
            }
            Block::Result(inner, read) => {
                read(self.builder, inner, turn)?;
                // What a server's tool answers is known before the message goes on.
                if self.speaker == EventKind::Assistant && !self.is_one_batch {
                    self.builder.end_batch();
                }
            }
            Block::Nothing => node.mark_data(),
        }
        Ok(())
    }

    fn say(&mut self) {
        if let Some(offset) = self.texts.first().map(|first| first.offset()) {
            let text = Json::join(self.texts.drain(..).map(Node::json).collect());
            self.builder.say(self.speaker, text, offset);
        }
    }
}
