//! An agent whose log names each call by an id, and comes back to it as it goes on.

use foldhash::HashMap;
use jiff::Timestamp;

use super::agent::{Agent, Spawn, Stamp, Text};
use super::merge::merge;
use crate::json::{Json, Node};
use crate::run::{Event, EventKind, Run, Status};
use crate::trace::error::{Problem, ReadResult};
use crate::trace::spelling::{self, is_empty};

#[derive(Default)]
pub struct Session<'a> {
    pub agent: Agent<'a>,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
    /// The index of the latest call with each id.
    calls: HashMap<Text<'a>, usize>,
}

pub struct Call<'t, 'a> {
    pub name: Option<Node<'t, 'a>>,
    pub id: Option<Text<'a>>,
    pub args: Option<Node<'t, 'a>>,
    /// Calls in a row with the same label were issued together.
    pub batch: Option<Text<'a>>,
}

impl<'a> Session<'a> {
    pub fn new(offset: usize, id: Option<Text<'a>>, depth: u32) -> Self {
        let mut agent = Agent::new(offset, depth);
        (agent.builder.run.case, agent.id) = (id.clone(), id);
        Self { agent, ..Self::default() }
    }

    pub fn run(&mut self) -> &mut Run<'a> {
        &mut self.agent.builder.run
    }

    /// Sets the time of the events that are added next.
    pub fn set_time(&mut self, time: Option<Timestamp>) {
        self.agent.builder.time = time;
    }

    pub fn add_tokens(&mut self, tokens: Option<u64>) {
        self.tokens = self.tokens.into_iter().chain(tokens).reduce(u64::saturating_add);
    }

    pub fn add_cost(&mut self, cost: Option<Node>) {
        self.cost =
            self.cost.into_iter().chain(cost.and_then(spelling::float)).reduce(|a, b| a + b);
    }

    /// Adds an event that is no call, and returns its index.
    pub fn push(&mut self, event: Event<'a>, offset: usize) -> usize {
        self.agent.builder.push(event, offset, None);
        self.stamp(offset, None)
    }

    /// What a sub-agent is told comes from its parent, and is no message.
    pub fn say(&mut self, kind: EventKind, text: Json<'a>, offset: usize) {
        if kind == EventKind::User && self.agent.depth > 0 {
            self.agent.prompt.get_or_insert_with(|| text.text().into_owned().into());
        } else if text.raw() != "\"\"" {
            self.push(Event::message(kind, text), offset);
        }
    }

    /// The agent's own trouble is no call, but a rule should be able to see it.
    pub fn add_error(&mut self, line: Node, message: Option<Node<'_, 'a>>) {
        let index = self.push(Event::span("error").with_status(Status::Error), line.offset());
        self.event(index).details_mut().message = message.map(Node::data);
    }

    /// Adds a step that has not ended, and returns its index.
    pub fn open(&mut self, node: Node, call: Call<'_, 'a>) -> ReadResult<usize> {
        let name = call.name.filter(|&name| !is_empty(name));
        let name = name.ok_or_else(|| Problem::expected("a tool call with a name", node))?;
        node.mark_read();
        let mut step = Event::step(name.text());
        (step.args, step.unfinished) = (call.args.map(Node::data), true);
        Ok(self.add_step(step, node.offset(), call.id, call.batch))
    }

    /// Adds a step as it is, and returns its index.
    pub fn add_step(
        &mut self,
        step: Event<'a>,
        offset: usize,
        id: Option<Text<'a>>,
        batch: Option<Text<'a>>,
    ) -> usize {
        let (builder, unfinished) = (&mut self.agent.builder, step.unfinished);
        builder.push(step, offset, batch);
        builder.expect_answer(id.clone());
        let index = self.stamp(offset, id.clone());
        self.event(index).unfinished = unfinished;
        self.calls.extend(id.map(|id| (id, index)));
        index
    }

    fn stamp(&mut self, line: usize, call_id: Option<Text<'a>>) -> usize {
        let time = self.agent.builder.time;
        self.agent.stamp(Stamp { time, line, call_id, ..Stamp::default() });
        self.agent.stamps.len() - 1
    }

    pub fn find(&self, id: Option<&str>) -> Option<usize> {
        self.calls.get(id?).copied()
    }

    /// The call with this id, if it has not ended.
    pub fn find_open(&self, id: Option<&str>) -> Option<usize> {
        self.find(id).filter(|&index| self.agent.builder.run.events[index].unfinished)
    }

    /// The call that `result` answers. A result with none is reported.
    pub fn answered(&mut self, result: Node, id: Option<&str>) -> Option<usize> {
        result.mark_read();
        let index = self.find(id);
        if index.is_none() {
            self.agent.builder.leave_unread(result, "a result with no call".to_owned());
        }
        index
    }

    pub fn event(&mut self, index: usize) -> &mut Event<'a> {
        &mut self.agent.events()[index]
    }

    /// Says that this call starts a sub-agent.
    pub fn spawn(&mut self, event: usize) -> &mut Spawn<'a> {
        let spawns = &mut self.agent.spawns;
        let place = spawns.partition_point(|spawn| spawn.event < event);
        if spawns.get(place).is_none_or(|spawn| spawn.event != event) {
            spawns.insert(place, Spawn { event, ..Spawn::default() });
        }
        &mut spawns[place]
    }
}

/// Makes a run of each main agent. A sub-agent goes with the one that names it, or else with the
/// one above it.
pub fn runs<'a>(sessions: Vec<Session<'a>>) -> impl Iterator<Item = Run<'a>> {
    let (mut groups, mut owners) = (Vec::<Vec<Session>>::new(), HashMap::default());
    let (mains, subs): (Vec<_>, Vec<_>) = sessions.into_iter().partition(|it| it.agent.depth == 0);
    let starts = Vec::from_iter(mains.iter().map(|it| it.agent.builder.run.offset));
    for session in mains.into_iter().chain(subs) {
        let agent = &session.agent;
        let named = agent.id.as_ref().and_then(|id| owners.get(id)).copied();
        let above = starts.partition_point(|&it| it <= agent.builder.run.offset).checked_sub(1);
        let index = named.or(above).filter(|_| agent.depth > 0).unwrap_or_else(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        owners.extend(agent.spawns.iter().filter_map(|it| Some((it.agent_id.clone()?, index))));
        groups[index].push(session);
    }
    groups.into_iter().map(run)
}

/// Makes one run of a main agent and its sub-agents.
pub fn run(group: Vec<Session<'_>>) -> Run<'_> {
    let tokens = group.iter().filter_map(|it| it.tokens).reduce(u64::saturating_add);
    let cost = group.iter().filter_map(|it| it.cost).reduce(|a, b| a + b);
    let mut run = merge(group.into_iter().map(|it| it.agent).collect());
    run.tokens = tokens.map(Json::from_value);
    // Rounding hides the error of adding binary fractions, which could cross a rule's bound.
    run.cost = cost.map(|cost| Json::from_value((cost * 1e12).round() / 1e12));
    run
}

/// A duration in milliseconds, as seconds.
pub fn milliseconds<'a>(duration: Node) -> Option<Json<'a>> {
    Some(Json::from_value(spelling::float(duration)? / 1e3))
}
