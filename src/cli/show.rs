//! `trajc show`

use std::path::PathBuf;
use std::sync::Mutex;

use super::pipeline::lock;
use super::scan::{self, Consumer};
use super::{Error, Exit, terminal};
use crate::report;
use crate::summary::{Inventory, run_name};
use crate::text::list;
use crate::trace::Found;

/// Show what was read from traces: their format, tools and fields.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files, folders, or `-` for standard input
    #[arg(value_name = "TRACE", required = true)]
    paths: Vec<PathBuf>,
    /// List the events of the runs with this case id
    #[arg(long, value_name = "ID")]
    case: Option<String>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Output,
    #[command(flatten)]
    reading: scan::Reading,
}

const EXAMPLES: &str = "Examples:\n  trajc show logs/\n  trajc show runs.jsonl --case refund_07\n  \
    trajc show spans.json --format jsonl > native.jsonl";

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Output {
    /// An overview, or with --case a timeline
    #[default]
    Text,
    /// Each run in the native format
    Jsonl,
}

struct Show<'a> {
    arguments: &'a Arguments,
    /// The inventory, and whether any run has been printed.
    total: Mutex<(Inventory, bool)>,
}

impl Consumer for Show<'_> {
    type Worker = ();
    type Batch = (Inventory, String);

    fn worker(&self) {}

    fn batch(&self) -> Self::Batch {
        Default::default()
    }

    fn add(&self, (): &mut (), (inventory, text): &mut Self::Batch, found: &Found, file: &str) {
        match (&self.arguments.case, self.arguments.format) {
            (None, Output::Text) => inventory.add(found, file),
            (Some(case), _) if *case != run_name(&found.run, file) => {
                inventory.add_name(&found.run, file)
            }
            (_, Output::Text) => *text += &report::inventory::timeline(found, file),
            (_, Output::Jsonl) => *text += &report::native::line(&found.run),
        }
    }

    fn take(&self, (inventory, text): Self::Batch) -> Result<bool, Error> {
        let mut total = lock(&self.total);
        total.0.merge(inventory);
        total.1 |= !text.is_empty();
        if self.arguments.format == Output::Text {
            terminal::print(&text)
        } else {
            terminal::print_data(&text)
        }
    }

    fn set_aside(&self, traces: u64) {
        lock(&self.total).0.set_aside = traces;
    }

    fn prints(&self) -> bool {
        self.arguments.case.is_some() || self.arguments.format == Output::Jsonl
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let show = Show { arguments, total: Mutex::default() };
    let scanned = scan::scan(&arguments.paths, arguments.reading, &show)?;
    scanned.unread.messages().iter().for_each(|warning| terminal::warn(warning));
    let (inventory, printed) = &*lock(&show.total);
    match &arguments.case {
        Some(case) if !printed => {
            let hint = format!(
                "the first are {}",
                list(inventory.names.iter().map(|name| format!("`{name}`")), "and")
            );
            return Err(Error::hinted(format!("no run has the case id `{case}`"), hint));
        }
        None if arguments.format == Output::Text => {
            inventory.blind_spots.warnings().iter().for_each(|warning| terminal::warn(warning));
            terminal::print(&report::inventory::render(inventory))?;
        }
        _ => terminal::note_set_aside(inventory.set_aside),
    }
    Ok(Exit::Success)
}
