//! Writes the spec. No comment holds text from a trace, so none can be broken out of.

use fixedbitset::FixedBitSet;

use textwrap::core::Word;
use textwrap::wrap_algorithms::wrap_first_fit;

use super::candidate::Section;
use super::error_text::ErrorLine;
use super::evidence::Evidence;
use super::spelling::name;
use super::trial::{Finding, Score};
use crate::text::plural;

const WIDTH: usize = 100;

pub fn render(evidence: &Evidence, error_lines: &[ErrorLine], findings: &[Finding]) -> String {
    let mut paragraphs = vec![header(evidence, findings)];
    paragraphs.extend(tools(evidence));
    paragraphs.extend(error_lines.iter().map(|line| {
        let runs = plural(line.runs, "run");
        format!("# No step is marked as an error, but this finds one in {runs}.\n{line}\n")
    }));
    for section in findings.chunk_by(|a, b| a.rule.section() == b.rule.section()) {
        paragraphs.push(format!("# {}\n", heading(section[0].rule.section())));
        let rule =
            |finding: &Finding| format!("# {}\n{finding}\n", support(&finding.score, evidence));
        paragraphs.push(section.iter().map(rule).collect());
    }
    paragraphs.join("\n")
}

fn heading(section: Section) -> &'static str {
    match section {
        Section::Order => "--- Order",
        Section::Sources => "--- No made-up ids: each stands in something that the agent was given",
        Section::Commands => "--- Common rules for a shell, tried on these runs",
        Section::Counts => "--- Counts",
        Section::Budgets => "--- Budgets",
    }
}

fn header(evidence: &Evidence, findings: &[Finding]) -> String {
    let good = plural(evidence.good.len(), "run");
    let mut lines = vec![match evidence.is_graded {
        true => format!("Inferred from {good} graded pass."),
        false => format!("Inferred from {good} with no grade, taken to be good."),
    }];
    if !evidence.failed.is_empty() {
        let mut caught = FixedBitSet::new();
        let binding = findings.iter().filter(|finding| finding.score.broken == 0);
        binding.for_each(|finding| caught.union_with(&finding.score.caught));
        let (caught, failed) = (caught.count_ones(..), plural(evidence.failed.len(), "run"));
        lines.push(format!("It catches {caught} of {failed} graded fail, which it was fitted to."));
    }
    if evidence.unsampled > 0 {
        let runs = plural(evidence.unsampled, "more run");
        lines.push(format!(
            "That is a sample. Check the spec on the whole input, which has {runs}."
        ));
    }
    if evidence.ignored > 0 {
        lines.push(format!(
            "Left out, as unfinished or ungraded: {}.",
            plural(evidence.ignored, "run")
        ));
    }
    if evidence.is_thin() {
        lines.push("That is little evidence: any rule here may be a coincidence.".to_owned());
    }
    lines.push("These are the agent's habits. Keep those that you mean to require.".to_owned());
    lines.iter().map(|line| format!("# {line}\n")).collect()
}

fn tools(evidence: &Evidence) -> Option<String> {
    let items = Vec::from_iter(evidence.tools.iter().map(|tool| format!("{}, ", name(tool))));
    // A name may have spaces, so each is handed over as one word.
    let words = Vec::from_iter(items.iter().map(|item| Word::from(item)));
    let lines = wrap_first_fit(&words, &["tools ", "    "].map(|lead| (WIDTH - lead.len()) as f64));
    let line = |words: &&[Word]| Vec::from_iter(words.iter().map(|it| it.word)).join(" ");
    let list = Vec::from_iter(lines.iter().map(line)).join("\n    ");
    let note = "# Rules may name no other tool. That catches typos; add any that you need.";
    Some(format!("{note}\ntools {}\n", list.strip_suffix(',')?))
}

fn support(score: &Score, evidence: &Evidence) -> String {
    let tested = score.held + score.broken;
    let mut text = format!("Holds in {} of {}", score.held, plural(tested, "good run"));
    if tested < evidence.good.len() {
        text += " where it applies";
    }
    if !evidence.failed.is_empty() {
        text += &format!("; catches {}", plural(score.catches(), "failed run"));
    }
    text + "."
}
