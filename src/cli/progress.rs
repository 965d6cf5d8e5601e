//! A progress bar on standard error, for work that turns out to be long.

use std::io::{IsTerminal, Read};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);

pub struct Progress {
    bar: ProgressBar,
    wanted: bool,
}

impl Progress {
    /// `beside_output` says that results are printed meanwhile, perhaps to the same terminal.
    pub fn of_bytes(total: Option<u64>, beside_output: bool) -> Self {
        let template = match total {
            Some(_) => "reading {bar:30} {bytes}/{total_bytes}  {eta} left",
            None => "reading {bytes}  {bytes_per_sec}",
        };
        Self::new(total, template, beside_output)
    }

    /// An agent is always slow, so this one shows at once.
    pub fn of_trials(total: u64, beside_output: bool) -> Self {
        let progress =
            Self::new(Some(total), "running {bar:30} {pos}/{len}  {elapsed}", beside_output);
        if progress.wanted {
            progress.bar.set_draw_target(ProgressDrawTarget::stderr());
            progress.bar.enable_steady_tick(Duration::from_millis(250));
        }
        progress
    }

    pub fn advance(&self) {
        self.bar.inc(1);
    }

    /// Clears the bar while `print` writes to the terminal.
    pub fn aside(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }

    fn new(total: Option<u64>, template: &str, beside_output: bool) -> Self {
        let wanted =
            std::io::stderr().is_terminal() && !(beside_output && std::io::stdout().is_terminal());
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style);
        }
        Self { bar, wanted }
    }

    pub fn counting(&self, reader: Box<dyn Read + Send>) -> Box<dyn Read + Send> {
        if self.wanted { Box::new(self.bar.wrap_read(reader)) } else { reader }
    }

    pub fn update(&self) {
        if self.wanted && self.bar.is_hidden() && self.bar.elapsed() > PATIENCE {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
