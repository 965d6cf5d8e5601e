//! The keys that stand beside a run's events, in any format.

use crate::json::{Json, Kind, Node};
use crate::run::Unread;
use crate::trace::builder::Builder;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::spelling::{self, any_case};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Trajectory,
    Calls,
    Events,
    /// What names the run. The lowest rank wins.
    Name(u8),
    Trial,
    Grade,
    Reward,
    Input,
    Output,
    Cost,
    Tokens,
    Usage,
    Duration,
    Metadata,
    Unread,
}

pub const CASE_ID: Key = Key::Name(0);
pub const TASK_ID: Key = Key::Name(1);
pub const ID: Key = Key::Name(2);
pub const RUN_ID: Key = Key::Name(3);
pub const CONVERSATION_ID: Key = Key::Name(4);

/// The key under which a converted run keeps what its first reader left unread.
pub const UNREAD: &str = "trajc_unread";

pub fn key(member: Node) -> Option<Key> {
    any_case(member.raw_key(), |key| {
        Some(match key {
            b"trajectory" => Key::Trajectory,
            b"steps" | b"calls" | b"toolcalls" => Key::Calls,
            b"events" => Key::Events,
            b"case_id" | b"caseid" | b"case" => CASE_ID,
            b"task_id" | b"taskid" => TASK_ID,
            b"id" => ID,
            b"runid" | b"traceid" => RUN_ID,
            b"conversationid" | b"sessionid" | b"threadid" => CONVERSATION_ID,
            b"trial" | b"epoch" => Key::Trial,
            b"grade" | b"passed" => Key::Grade,
            b"reward" => Key::Reward,
            b"input" => Key::Input,
            b"output" => Key::Output,
            b"cost" | b"costusd" | b"totalcostusd" | b"agentcost" => Key::Cost,
            b"tokens" | b"totaltokens" => Key::Tokens,
            b"usage" | b"usagemetadata" => Key::Usage,
            b"duration" | b"totaltime" => Key::Duration,
            b"metadata" | b"meta" => Key::Metadata,
            key if key == UNREAD.as_bytes() => Key::Unread,
            _ => return None,
        })
    })
}

/// Reads every member of `record` but those in `taken`. What has no meaning here goes into `meta`.
pub fn read<'a>(record: Node<'_, 'a>, builder: &mut Builder<'a>, taken: &[Node]) -> ReadResult {
    let (run, mut name_rank, mut stated) = (&mut builder.run, u8::MAX, Vec::new());
    for member in record
        .members()
        .filter(|member| taken.iter().all(|taken| taken.offset() != member.offset()))
    {
        let (kind, value) = (member.kind(), Some(member.json()));
        let is_scalar = matches!(kind, Kind::String | Kind::Number);
        match key(member) {
            Some(_) if kind == Kind::Null => {}
            Some(Key::Name(rank))
                if is_scalar && rank < name_rank && !spelling::is_empty(member) =>
            {
                (run.case, name_rank) = (Some(member.text()), rank);
                run.meta.extend((rank > 0).then(|| (member.key(), member.json())));
            }
            Some(Key::Trial) => {
                run.trial = Some(
                    spelling::whole_number(member)
                        .ok_or_else(|| Problem::expected("a trial's number", member))?,
                );
            }
            Some(Key::Grade) if spelling::grade(member).is_some() => {
                run.grade = spelling::grade(member)
            }
            Some(Key::Input) => run.input = value,
            Some(Key::Output) => run.output = value,
            Some(Key::Cost) if is_scalar => run.cost = value,
            Some(Key::Duration) if is_scalar => run.duration = value,
            Some(Key::Tokens) if is_scalar => run.tokens = value,
            Some(Key::Metadata) if kind == Kind::Object => stated.extend(member.members()),
            Some(Key::Unread) if kind == Kind::Array => {
                let unread = |it: Node| Unread::new(it.offset(), it.text().into_owned());
                run.unread.extend(member.items().map(unread));
                run.was_audited = true;
                record.get("metadata").into_iter().for_each(Node::mark_data);
            }
            other => {
                match other {
                    Some(Key::Reward) => run.grade = run.grade.or(spelling::grade(member)),
                    Some(Key::Tokens | Key::Usage) => {
                        run.tokens =
                            run.tokens.take().or(spelling::tokens(member).map(Json::from_value));
                    }
                    _ => {}
                }
                run.meta.push((member.key(), member.json()));
            }
        }
    }
    // The last entry for a key counts, and what `metadata` states outranks a stray key.
    run.meta.extend(stated.into_iter().map(|member| (member.key(), member.json())));
    Ok(())
}
