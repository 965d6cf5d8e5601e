//! Writes the spec. No comment holds text from a trace, so a trace cannot end a comment and add a rule.

use fixedbitset::FixedBitSet;

use textwrap::core::Word;
use textwrap::wrap_algorithms::wrap_first_fit;

use super::candidate::Section;
use super::corpus::Corpus;
use super::error_text::ErrorLine;
use super::scoring::{Score, ScoredRule};
use super::spelling::name;
use crate::text::plural;

const WIDTH: usize = 100;

pub fn render(corpus: &Corpus, error_lines: &[ErrorLine], scored_rules: &[ScoredRule]) -> String {
    let mut paragraphs = vec![header(corpus, scored_rules)];
    paragraphs.extend(tools(corpus));
    paragraphs.extend(error_lines.iter().map(|line| {
        let runs = plural(line.runs, "run");
        format!("# No step is marked as an error, but this finds one in {runs}.\n{line}\n")
    }));
    for section in scored_rules.chunk_by(|a, b| a.rule.section() == b.rule.section()) {
        paragraphs.push(format!("# {}\n", heading(section[0].rule.section())));
        let rule =
            |scored: &ScoredRule| format!("# {}\n{scored}\n", support(&scored.score, corpus));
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

fn header(corpus: &Corpus, scored_rules: &[ScoredRule]) -> String {
    let good = plural(corpus.good.len(), "run");
    let mut lines = vec![match corpus.is_graded {
        true => format!("Inferred from {good} graded pass."),
        false => format!("Inferred from {good} with no grade, taken to be good."),
    }];
    if !corpus.failed.is_empty() {
        let mut caught = FixedBitSet::new();
        let binding = scored_rules.iter().filter(|scored| scored.score.broken == 0);
        binding.for_each(|scored| caught.union_with(&scored.score.caught));
        let (caught, failed) = (caught.count_ones(..), plural(corpus.failed.len(), "run"));
        lines.push(format!("It catches {caught} of {failed} graded fail, which it was fitted to."));
    }
    if corpus.unsampled > 0 {
        let runs = plural(corpus.unsampled, "more run");
        lines.push(format!(
            "That is a sample. Check the spec on the whole input, which has {runs}."
        ));
    }
    if corpus.ignored > 0 {
        lines.push(format!(
            "Left out, as unfinished or ungraded: {}.",
            plural(corpus.ignored, "run")
        ));
    }
    if corpus.has_few_runs() {
        lines.push("That is little evidence: any rule here may be a coincidence.".to_owned());
    }
    lines.push("These are the agent's habits. Keep those that you mean to require.".to_owned());
    lines.iter().map(|line| format!("# {line}\n")).collect()
}

fn tools(corpus: &Corpus) -> Option<String> {
    let items = Vec::from_iter(corpus.tools.iter().map(|tool| format!("{}, ", name(tool))));
    // A name may have spaces, so each is handed over as one word.
    let words = Vec::from_iter(items.iter().map(|item| Word::from(item)));
    let lines = wrap_first_fit(&words, &["tools ", "    "].map(|lead| (WIDTH - lead.len()) as f64));
    let line = |words: &&[Word]| Vec::from_iter(words.iter().map(|it| it.word)).join(" ");
    let list = Vec::from_iter(lines.iter().map(line)).join("\n    ");
    let note = "# Rules may name no other tool. That catches typos; add any that you need.";
    Some(format!("{note}\ntools {}\n", list.strip_suffix(',')?))
}

fn support(score: &Score, corpus: &Corpus) -> String {
    let tested = score.held + score.broken;
    let mut text = format!("Holds in {} of {}", score.held, plural(tested, "good run"));
    if tested < corpus.good.len() {
        text += " where it applies";
    }
    if !corpus.failed.is_empty() {
        text += &format!("; catches {}", plural(score.catches(), "failed run"));
    }
    text + "."
}
