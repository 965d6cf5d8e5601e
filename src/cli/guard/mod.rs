//! `trajc guard`

mod claude;
mod hook;
mod journal;
mod mcp;
mod proxy;
mod session;

use std::ffi::OsStr;

pub use self::hook::misused as misused_hook;
use super::{Error, Exit, terminal};
use crate::compile::{Fact, Field, Root, Rule};
use crate::guard::Objection;
use crate::run::EventKind;
use crate::spec::Spec;

/// Stop a call that breaks a rule, before it runs.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    host: Host,
}

const EXAMPLES: &str = "Examples:\n  trajc guard hook agent.traj --print-settings\n  \
                        trajc guard mcp agent.traj -- python server.py";

#[derive(clap::Subcommand)]
enum Host {
    Hook(hook::Arguments),
    Mcp(proxy::Arguments),
}

/// `program` is the name that this command was started by.
pub fn run(arguments: Arguments, program: &OsStr) -> Result<Exit, Error> {
    match arguments.host {
        Host::Hook(arguments) => hook::run(arguments, program),
        Host::Mcp(arguments) => proxy::run(&arguments),
    }
}

/// What the agent reads in place of a denied call's result.
fn denial(objections: &[Objection]) -> String {
    told("trajc denied this call, so it did not run.", objections)
}

fn told(heading: &str, objections: &[Objection]) -> String {
    objections.iter().fold(heading.to_owned(), |text, objection| format!("{text}\n{objection}"))
}

/// Names the rules that a host cannot enforce. It never sees `unseen` events, and cannot make the
/// agent go on unless it `sees_the_end`.
fn warn_of_gaps(spec: &Spec, host: &str, unseen: &[EventKind], sees_the_end: bool) {
    let program = &*spec.program;
    let gap = |rule: &Rule| {
        let is_output = |fact: &&Field| fact.root == Root::Fact(Fact::Output);
        let unknown = rule.facts(program).find(|fact| !(sees_the_end && is_output(fact)));
        Some(match (unseen.iter().find(|&&kind| rule.reads(kind, program)), unknown) {
            (Some(EventKind::Span), _) => "it sees no spans, so the rule is off".to_owned(),
            (Some(_), _) => "it sees no messages, so the rule is off".to_owned(),
            (None, Some(fact)) => format!("it does not know the run's `{fact}`"),
            _ if !sees_the_end && rule.has_obligations() => {
                "it can deny calls, but not make the agent meet an obligation".to_owned()
            }
            _ => return None,
        })
    };
    for (rule, gap) in program.rules.iter().filter_map(|rule| Some((rule, gap(rule)?))) {
        terminal::warn(&format!("a {host} cannot enforce `{}`: {gap}", rule.name));
    }
}
