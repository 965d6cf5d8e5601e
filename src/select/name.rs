//! Whether a run goes by a name, in any of the ways in which reports write one.

use std::path::{Component, Path};

use crate::summary::run_name;
use crate::text::printable;
use crate::trace::LocatedRun;

/// Whether a report may have printed `name` as `printed`: as it is, made harmless, or cut short.
pub fn is_spelled(name: &str, printed: &str) -> bool {
    let start = printed.strip_suffix('…').filter(|start| !start.is_empty());
    let fits = |name: &str| name == printed || start.is_some_and(|start| name.starts_with(start));
    fits(name) || fits(&printable(name))
}

/// What someone called a run. It is read in every way that it can be, since a case id may look
/// like a place, and a file's name may have a colon.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    /// `refund_07, trial 2`
    with_trial: Option<(String, u64)>,
    places: Vec<Place>,
}

#[derive(Clone, Debug)]
struct Place {
    file: String,
    line: usize,
    column: Option<usize>,
}

impl Name {
    pub fn new(text: &str) -> Self {
        let mut places = Vec::new();
        if let Some((rest, last)) = split_number(text, ":") {
            let line = split_number(&rest, ":");
            places.extend(line.map(|(file, line)| Place { file, line, column: Some(last) }));
            places.push(Place { file: rest, line: last, column: None });
        }
        Self { text: text.to_owned(), with_trial: split_number(text, ", trial "), places }
    }

    pub fn fits(&self, found: &LocatedRun, file: &str) -> bool {
        let name = run_name(&found.run, file);
        let fits_trial = |(case, trial): &(String, u64)| {
            found.run.trial == Some(*trial) && is_spelled(&name, case)
        };
        is_spelled(&name, &self.text)
            || self.with_trial.iter().any(fits_trial)
            || self.places.iter().any(|place| place.is_in(found, file))
    }
}

fn split_number<N: std::str::FromStr>(text: &str, separator: &str) -> Option<(String, N)> {
    let (rest, number) = text.rsplit_once(separator)?;
    Some((rest.to_owned(), number.parse().ok()?))
}

impl Place {
    /// Whether the run or one of its events starts here.
    fn is_in(&self, found: &LocatedRun, file: &str) -> bool {
        let (run, mut locator) = (&found.run, found.locator);
        let mut offsets = Vec::from_iter(run.events.iter().map(|event| event.offset as usize));
        offsets.push(run.offset as usize);
        // The locator is quick only when it moves forward.
        offsets.sort_unstable();
        offsets.into_iter().any(|offset| {
            let position = locator.locate(offset);
            position.line == self.line
                && self.column.is_none_or(|column| column == position.column)
                && self.is_file(locator.file(offset).map_or(file, |file| file))
        })
    }

    fn is_file(&self, file: &str) -> bool {
        fn parts(path: &str) -> impl Iterator<Item = Component<'_>> {
            Path::new(path).components().filter(|part| *part != Component::CurDir)
        }
        parts(file).eq(parts(&self.file)) || printable(file) == self.file
    }
}
