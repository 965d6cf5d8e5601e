//! Decides what an unreadable run or file means, and keeps the list of those passed over.

use super::files::Input;
use crate::limits;
use crate::text::plural;
use crate::trace::{Format, InputKind, ReadError, UnreadList, readable};
use crate::warning::{Warning, WarningKind};

#[derive(Default)]
pub struct Skipped {
    /// Runs and lines, under `skip_bad`.
    pub bad: Notices,
    /// A folder's files that are clearly no traces.
    pub other_files: Notices,
    /// The calls and files that may have been meant to be checked.
    pub unread: UnreadList,
    /// Files that are no traces, each with the formats that it may be a companion of.
    companions: Vec<(String, Vec<&'static Format>)>,
    formats_seen: Vec<&'static Format>,
}

#[derive(Default)]
pub struct Notices {
    named: Vec<String>,
    pub count: usize,
}

impl Skipped {
    /// Returns the error if it has to end the job.
    pub fn add(&mut self, error: ReadError, input: &Input, skip_bad: bool) -> Option<ReadError> {
        let error = error.or_in_file(&input.name);
        let companion_of = Vec::from_iter(readable().filter(|format| input.is_companion(format)));
        match error.input {
            InputKind::Unclear | InputKind::OtherJson | InputKind::NotJson
                if !companion_of.is_empty() =>
            {
                self.companions.push((error.to_string(), companion_of));
            }
            InputKind::OtherJson if input.is_found => {
                self.unread.push(|| format!("skipped {error}"))
            }
            // A `.json` file that is empty or broken is more likely from a run that crashed.
            InputKind::NotJson | InputKind::Unclear if input.is_found && !input.claims_json() => {
                self.other_files.add(error.to_string());
            }
            _ if skip_bad && !error.is_io => self.bad.add(error.to_string()),
            _ => return Some(error),
        }
        None
    }

    pub fn saw(&mut self, format: &'static Format) {
        if !self.formats_seen.contains(&format) {
            self.formats_seen.push(format);
        }
    }

    pub fn merge(&mut self, mut later: Self) {
        later.formats_seen.into_iter().for_each(|format| self.saw(format));
        self.companions.append(&mut later.companions);
        self.unread.merge(later.unread);
        self.bad.merge(later.bad);
        self.other_files.merge(later.other_files);
    }

    /// A companion with no trace of its format beside it is unread after all.
    pub fn finish(&mut self) -> Vec<Warning> {
        for (message, companion_of) in std::mem::take(&mut self.companions) {
            if !companion_of.iter().any(|format| self.formats_seen.contains(format)) {
                self.unread.push(|| format!("skipped {message}"));
            }
        }
        let others = self.other_files.messages("other file");
        let all = others.chain(self.bad.messages("other unreadable run"));
        all.map(|what| Warning::new(WarningKind::Skipped, format!("skipped {what}"))).collect()
    }
}

impl Notices {
    pub fn add(&mut self, message: String) {
        self.merge(Self { named: vec![message], count: 1 });
    }

    fn merge(&mut self, later: Self) {
        self.named.extend(later.named.into_iter().take(limits::SKIPPED_SHOWN - self.named.len()));
        self.count += later.count;
    }

    fn messages(&self, noun: &str) -> impl Iterator<Item = String> {
        let more = self.count - self.named.len();
        self.named.iter().cloned().chain((more > 0).then(|| plural(more, noun)))
    }
}
