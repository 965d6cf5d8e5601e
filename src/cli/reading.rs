//! The flags and paths of every command that reads traces.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use trajc::{Cases, Filter, ReadOptions, RunBy, Spec, Traces};

use super::identity::Target;
use super::progress::Progress;
use super::{Error, show_command, terminal};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct Flags {
    /// The traces' format, if it should not be detected
    #[arg(long, value_name = "FORMAT", value_parser = formats())]
    from: Option<String>,
    /// Records to join to the runs by case id, under `meta`
    #[arg(long, value_name = "FILE")]
    pub cases: Option<PathBuf>,
    /// Keep only the runs for which this rule holds; if repeated, all must hold
    #[arg(long = "where", value_name = "RULE")]
    filters: Vec<String>,
    /// Pass over runs that cannot be read, and list them
    #[arg(long)]
    skip_bad: bool,
    /// Make the calls that a trajc guard denied failed steps
    #[arg(long)]
    attempts: bool,
    /// What one run of spans is
    #[arg(long, value_enum, default_value_t, value_name = "UNIT")]
    run_by: RunBy,
    /// Threads to use [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn formats() -> PossibleValuesParser {
    let mut names = Vec::from_iter(ReadOptions::formats());
    names.sort_unstable();
    PossibleValuesParser::new(names)
}

/// `from` has passed [`formats`].
pub fn options(from: Option<&str>) -> ReadOptions {
    from.and_then(|name| ReadOptions::new().format(name)).unwrap_or_default()
}

impl Flags {
    /// The flags with which another command would read the same runs.
    pub fn words(&self) -> Option<Vec<String>> {
        let Self { from, cases, filters, skip_bad, attempts, run_by, jobs: _ } = self;
        let mut words = Vec::new();
        words.extend(from.iter().flat_map(|format| ["--from".to_owned(), format.clone()]));
        if let Some(path) = cases {
            words.extend(["--cases".to_owned(), show_command::lasting(path)?]);
        }
        words.extend(show_command::lines("--where", filters));
        words.extend(skip_bad.then(|| "--skip-bad".to_owned()));
        words.extend(attempts.then(|| "--attempts".to_owned()));
        if *run_by != RunBy::default() {
            let unit = clap::ValueEnum::to_possible_value(run_by)?;
            words.extend(["--run-by", unit.get_name()].map(str::to_owned));
        }
        Some(words)
    }

    /// `prints` says that results are printed while the traces are read.
    pub fn traces(&self, paths: &[PathBuf], prints: bool) -> Result<Traces, Error> {
        self.filtered(&self.filters(None)?, paths, prints)
    }

    /// Those of `--where`, which may use the names of `spec`. Prints their warnings.
    pub fn filters(&self, spec: Option<&Spec>) -> Result<Vec<Filter>, Error> {
        let compile = |text: &String| {
            let filter = spec.map_or_else(|| Filter::compile(text), |spec| spec.filter(text));
            filter.inspect(|filter| terminal::diagnose(&filter.warnings())).map_err(Error::Spec)
        };
        self.filters.iter().map(compile).collect()
    }

    /// Like [`traces`](Self::traces), with what [`filters`](Self::filters) gave.
    pub fn filtered(
        &self,
        filters: &[Filter],
        paths: &[PathBuf],
        prints: bool,
    ) -> Result<Traces, Error> {
        if paths.is_empty() {
            let hint = "name a file, a folder, or `-` for standard input";
            return Err(Error::hinted("no trace was given", hint));
        }
        let mut traces = paths.iter().fold(Traces::new(), |traces, path| match path.to_str() {
            Some("-") => traces.stream("<stdin>", std::io::stdin()),
            _ => traces.path(path),
        });
        traces = filters.iter().cloned().fold(traces, Traces::filter);
        if let Some(stdout) = Target::stdout() {
            stdout.keep_apart("standard output", &[paths, self.cases.as_slice()].concat())?;
            traces = traces.except(move |path| stdout.is_at(path));
        }
        if let Some(path) = &self.cases {
            traces = traces.cases(Cases::from_file(path)?);
        }
        if let Some(jobs) = self.jobs {
            traces = traces.threads(jobs);
        }
        let options = options(self.from.as_deref()).attempts(self.attempts).run_by(self.run_by);
        let bar = std::sync::Arc::new(Progress::of_bytes(prints));
        let beside_bar = std::sync::Arc::clone(&bar);
        Ok(traces
            .options(options)
            .skip_bad(self.skip_bad)
            .on_progress(move |progress| bar.update(progress))
            .on_warning(move |warning| beside_bar.aside(|| terminal::warnings([warning]))))
    }
}
