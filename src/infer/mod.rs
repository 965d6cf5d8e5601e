//! A first spec, from runs that went well.
//!
//! 1. `sample` keeps a bounded share of the runs, and `corpus` sorts them into good and failed.
//! 2. `error_text` finds the `error when` lines that the traces need.
//! 3. `order`, `arguments`, `commands`, `counts` and `budgets` each propose one kind of candidate.
//! 4. `scoring` tries the candidates with the real checker, so a wrong proposal only costs time.
//! 5. `selection` and `redundancy` keep the few that are supported and not implied by others.
//! 6. `layout` writes them as a spec.

mod arguments;
mod budgets;
mod candidate;
mod commands;
mod corpus;
mod counts;
mod error_text;
mod layout;
mod order;
mod redundancy;
mod sample;
mod scoring;
mod selection;
mod spelling;

use self::arguments::Arguments;
use self::sample::Sample;
use self::scoring::Scorer;
use crate::error::{Error, InferError};
use crate::input::Traces;
use crate::run::Run;
use crate::text::printable;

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

impl Traces {
    /// Like [`infer()`], for the runs in these traces.
    ///
    /// # Errors
    ///
    /// If a trace cannot be read, or there is nothing to learn from.
    pub fn infer(self) -> Result<String, Error> {
        let mut sample = Sample::default();
        let take = |run| {
            sample.add(run);
            std::ops::ControlFlow::Continue(())
        };
        let selection = self.each_kept(|run, _| run.clone().into_owned(), take)?;
        let note = selection.note().map(|note| format!("# {}.\n", printable(&note)));
        Ok(note.unwrap_or_default() + &infer_from(&sample)?)
    }
}

fn infer_from(sample: &Sample) -> Result<String, InferError> {
    let corpus = sample.corpus()?;
    let error_lines = error_text::find(&corpus)?;
    let scorer = Scorer::new(&corpus).with_error_lines(&error_lines);
    let arguments = Arguments::of(&corpus);
    let proposals = [
        order::propose(&corpus, &arguments),
        arguments.propose_sources(&corpus),
        commands::propose(&scorer)?,
        counts::propose(&corpus, &arguments),
        budgets::propose(&corpus, &scorer)?,
    ];
    let mut rules = Vec::new();
    for candidates in proposals {
        rules.extend(scorer.score_candidates(candidates)?);
    }
    let mut rules = selection::select(rules, &corpus);
    redundancy::drop_redundant(&mut rules, &scorer)?;
    Ok(layout::render(&corpus, &error_lines, &rules))
}
