//! `trajc explain`

use trajc::Explanation;

use super::spec_file::Source;
use super::{Error, Exit, terminal};

/// Say what each rule means, with a run that passes and one that fails.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// What to print; `dot` and `mermaid` draw the automata
    #[arg(long, value_enum, default_value_t)]
    format: Output,
}

const EXAMPLES: &str = "Examples:\n  trajc explain refund.traj\n  trajc explain -e 'a -> b within 3' --format dot | dot -Tsvg > rule.svg";

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Output {
    #[default]
    Text,
    Json,
    Dot,
    Mermaid,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let explanations = arguments.source.compile()?.explain();
    let drawn = |draw: fn(&Explanation) -> Option<String>| {
        let pictures = explanations.iter().filter_map(|explanation| {
            let picture = draw(explanation);
            if picture.is_none() {
                let why = if explanation.states().is_some() {
                    "has too many states to draw"
                } else {
                    "is not a finite automaton"
                };
                terminal::warn(&format!("`{}` {why}", explanation.rule()));
            }
            picture
        });
        pictures.collect::<Vec<_>>().join("\n")
    };
    match arguments.format {
        Output::Text => terminal::print(&Explanation::render_all(&explanations, true))?,
        Output::Json => terminal::print_data(&Explanation::all_to_json(&explanations))?,
        Output::Dot => terminal::print_data(&drawn(Explanation::dot))?,
        Output::Mermaid => terminal::print_data(&drawn(Explanation::mermaid))?,
    };
    Ok(Exit::Success)
}
