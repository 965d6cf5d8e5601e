//! A chat that VS Code exported or saved: one document, or a log of changes to one.
//!
//! A request that was taken back stays in the run, since its calls were made.

use foldhash::HashMap;

use super::request::Request;
use crate::json::{Kind, Node};
use crate::run::Run;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::logs::agent::Text;
use crate::trace::logs::lines::Log;
use crate::trace::logs::session::{self, Session};
use crate::trace::spelling::{whole_number, word};

/// The `kind` of a line that adds to a list, after cutting it to the length `i`.
const PUSH: &[u8] = b"2";

/// The chat, if this record is one or is the first line of its log.
pub fn whole<'t, 'a>(record: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    let is_first_line = record.get("kind").map(word) == Some(b"0");
    let chat = if is_first_line { record.get("v")? } else { record };
    let requests = chat.get("requests").filter(|list| list.is(Kind::Array))?;
    let has_prompt =
        || requests.items().next().is_some_and(|it| it.at(&["message", "text"]).is_some());
    (is_first_line || chat.has("responderUsername") || has_prompt()).then_some(chat)
}

pub struct Chat<'a> {
    session: Session<'a>,
    requests: Vec<Request<'a>>,
    /// Which of them the document holds now.
    listed: Vec<usize>,
    by_id: HashMap<Text<'a>, usize>,
}

impl<'a> Log<'a> for Chat<'a> {
    fn is_line(record: Node) -> bool {
        let is_change = record.get("kind").is_some_and(|kind| kind.is(Kind::Number))
            && record.get("k").is_some_and(|path| path.is(Kind::Array));
        is_change || whole(record).is_some()
    }

    fn new(first: Node<'_, 'a>) -> Self {
        let id = whole(first).and_then(|chat| chat.str("sessionId"));
        let session = Session::new(first.offset(), id, 0);
        Self { session, requests: Vec::new(), listed: Vec::new(), by_id: HashMap::default() }
    }

    fn ends_at(&self, line: Node) -> bool {
        whole(line).is_some()
    }

    fn add(&mut self, line: Node<'_, 'a>) -> ReadResult {
        if let Some(chat) = whole(line) {
            return self.extend(chat.get("requests"));
        }
        let mut path = line.get("k").into_iter().flat_map(Node::items);
        let value = line.get("v");
        if path.next().map(word) != Some(b"requests") {
            value.into_iter().for_each(Node::mark_data);
            return Ok(());
        }
        let kept = match line.get("kind").map(word) {
            Some(PUSH) => line.get("i").and_then(index).unwrap_or(usize::MAX),
            _ => 0,
        };
        let Some(number) = path.next() else {
            self.listed.truncate(kept);
            return self.extend(value);
        };
        let request = index(number).and_then(|number| self.listed.get(number));
        let request = request.ok_or_else(|| Problem::expected("an earlier request", number))?;
        match (path.next(), path.next(), value) {
            (Some(key), None, _) if word(key) == b"response" => {
                self.requests[*request].respond(kept, value)
            }
            (Some(key), None, Some(value)) => self.requests[*request].set(word(key), value),
            (None, _, Some(value)) => {
                self.requests[*request] = Request::new(value)?;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn finish(self) -> Vec<Run<'a>> {
        let mut agents = vec![self.session];
        self.requests.into_iter().for_each(|request| request.add_to(&mut agents));
        vec![session::run(agents)]
    }
}

impl<'a> Chat<'a> {
    fn extend(&mut self, requests: Option<Node<'_, 'a>>) -> ReadResult {
        for node in requests.into_iter().flat_map(Node::items) {
            let (request, next) = (Request::new(node)?, self.requests.len());
            let id = node.str("requestId");
            let index = id.map_or(next, |id| *self.by_id.entry(id).or_insert(next));
            match self.requests.get_mut(index) {
                Some(earlier) => *earlier = request,
                None => self.requests.push(request),
            }
            self.listed.push(index);
        }
        Ok(())
    }
}

fn index(node: Node) -> Option<usize> {
    whole_number(node)?.try_into().ok()
}
