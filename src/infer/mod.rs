//! A first spec, from runs that went well.
//!
//! Each kind of rule has a file that proposes candidates. The real checker then tries them on the
//! runs, so a proposal that is wrong costs time and nothing else.

mod arguments;
mod budgets;
mod candidate;
mod commands;
mod counts;
mod error;
mod error_text;
mod evidence;
mod layout;
mod order;
mod proof;
mod sample;
mod selection;
mod spelling;
mod trial;

use self::arguments::Arguments;
pub use self::error::InferError;
pub use self::sample::Sample;
use self::trial::Trial;
use crate::run::Run;

/// Writes the text of a spec that describes the runs that went well: those graded pass, or else
/// those with no grade. They all pass it. A comment gives the evidence for each rule.
///
/// Of more than 2,000 runs or 64 MB with one grade, it keeps a sample, and the spec says so.
///
/// ```
/// use trajc::{Event, Run, Spec};
///
/// let run = |tools: [&'static str; 2]| Run::from_iter(tools.map(Event::step));
/// let text = trajc::infer(vec![run(["lookup", "refund"]); 10])?;
/// assert!(text.contains("\nlookup < refund\n"));
/// assert!(!Spec::compile(&text)?.check(&run(["refund", "lookup"])).passed());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If there is nothing to learn from: no run, no run that went well, or no step in those that did.
pub fn infer<'a>(runs: impl IntoIterator<Item = Run<'a>>) -> Result<String, InferError> {
    let mut sample = Sample::default();
    runs.into_iter().for_each(|run| sample.add(run));
    infer_from(&sample)
}

pub fn infer_from(sample: &Sample) -> Result<String, InferError> {
    let evidence = sample.evidence()?;
    let error_lines = error_text::find(&evidence)?;
    let trial = Trial::new(&evidence).given(&error_lines);
    let arguments = Arguments::of(&evidence);
    let proposals = [
        order::propose(&evidence, &arguments),
        arguments.propose_sources(&evidence),
        commands::propose(&trial)?,
        counts::propose(&evidence, &arguments),
        budgets::propose(&evidence, &trial)?,
    ];
    let mut findings = Vec::new();
    for candidates in proposals {
        findings.extend(trial.judge(candidates)?);
    }
    let mut findings = selection::select(findings, &evidence);
    proof::drop_redundant(&mut findings, &trial)?;
    Ok(layout::render(&evidence, &error_lines, &findings))
}
