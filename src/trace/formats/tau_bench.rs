//! The results of tau-bench.

use super::native::facts;
use crate::json::{Kind, Node};
use crate::run::Run;
use crate::trace::builder::Builder;
use crate::trace::chat;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Context, Extent, Format, Holds, Turn};

pub static FORMAT: Format = Format {
    id: "tau-bench",
    title: "tau-bench",
    marks: |record, _| messages(record).map(|_| Extent::Run),
    read: Some(|record, context, deliver| deliver(run(record, context).map(|run| (run, &FORMAT)))),
    places: &[("task", Holds::Expected), ("reward_info", Holds::Expected)],
    ..Format::BASE
};

fn messages<'t, 'a>(record: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    record.get("traj").filter(|list| list.is(Kind::Array))
}

fn run<'a>(record: Node<'_, 'a>, context: Context) -> ReadResult<Run<'a>> {
    let list = messages(record).ok_or_else(|| Problem::expected("a run with a `traj`", record))?;
    let mut builder = Builder::new(record.offset());
    chat::messages(&mut builder, list, &mut Turn::new(&FORMAT, context.registry))?;
    facts::read(record, &mut builder, &[list])?;
    Ok(builder.finish())
}
