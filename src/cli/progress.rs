//! A progress bar on standard error, for work that turns out to be long.

use std::io::IsTerminal;
use std::ops::ControlFlow;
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
    pub fn of_bytes(beside_output: bool) -> Self {
        Self::new(None, "reading {bytes}  {bytes_per_sec}", beside_output)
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
        let progress = Self { bar, wanted };
        progress.set_template(template);
        progress
    }

    fn set_template(&self, template: &str) {
        ProgressStyle::with_template(template).into_iter().for_each(|it| self.bar.set_style(it));
    }

    pub fn update(&self, progress: &trajc::Progress) -> ControlFlow<()> {
        self.bar.set_position(progress.bytes);
        if self.wanted && self.bar.is_hidden() && self.bar.elapsed() > PATIENCE {
            if let Some(total) = progress.total_bytes {
                self.bar.set_length(total);
                self.set_template("reading {bar:30} {bytes}/{total_bytes}  {eta} left");
            }
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        ControlFlow::Continue(())
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
