//! What puts a run in a group.

use std::fmt;
use std::str::FromStr;

use crate::compile::{Test, compile};
use crate::digest::digest;
use crate::error::Error;
use crate::field::{Expr, Fact, Field, Fields, Root, Segment};
use crate::json::Kind;
use crate::limits;
use crate::run::Run;
use crate::text::shorten;

/// A fact of a run, such as `meta.model` or `grade`, or else its `file`.
///
/// ```
/// use trajc::{CheckOptions, GroupBy, Run, Spec};
///
/// let by: GroupBy = "meta.model".parse()?;
/// let run = Run::new().with_meta("model", "small");
/// assert_eq!(by.group(&run, "runs.jsonl").as_deref(), Some("small"));
///
/// let mut tally = Spec::compile("never refund")?.tally(CheckOptions::new().by(by));
/// tally.add(&run);
/// assert_eq!(tally.finish()?.groups[0].runs, 1);
/// # Ok::<(), trajc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupBy(Option<Field>);

impl FromStr for GroupBy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.trim() == "file" {
            return Ok(Self(None));
        }
        fact(text.trim())
            .map(|field| Self(Some(field)))
            .ok_or_else(|| Error::NotAFact(text.to_owned()))
    }
}

/// A fact is spelt as in a rule, so it is read as the left side of one, which must have no more to it.
fn fact(text: &str) -> Option<Field> {
    let program = compile("", &format!("{text} == case")).ok()?;
    let ([rule], 1) = (&program.rules[..], program.tests.len()) else { return None };
    let Test::Value(Expr::Field(field), _) = &program.tests[0] else { return None };
    let root = Field::whole(field.root).to_string();
    let is_alone = rule.text.ends_with("== case") && text.split(['.', '[']).next() == Some(&root);
    (is_alone && field.is_fact() && !field.path.contains(&Segment::Each)).then(|| field.clone())
}

impl GroupBy {
    /// The name of the group of a run from `file`: the fact's text, or its JSON if it is no string.
    /// A run that lacks the fact, or has `null`, has none.
    pub fn group(&self, run: &Run, file: &str) -> Option<String> {
        let Some(field) = &self.0 else { return Some(file.to_owned()) };
        let mut name = None;
        run.each(&Expr::Field(field.clone()), |value| {
            name = (value.kind() != Kind::Null).then(|| short_name(&value.text()));
        });
        name
    }

    /// Whether a redacted report may show its values, as it does show files, cases and grades.
    pub(super) fn is_public(&self) -> bool {
        let is_shown = |field: &Field| matches!(field.root, Root::Fact(Fact::Case | Fact::Grade));
        self.is_model() || self.0.as_ref().is_none_or(is_shown)
    }

    pub(super) fn is_model(&self) -> bool {
        self.0.as_ref().is_some_and(|field| field.to_string() == "meta.model")
    }
}

/// Long values that start alike stay apart.
fn short_name(text: &str) -> String {
    match shorten(text, limits::GROUP_NAME) {
        short if short == text => text.to_owned(),
        short => format!("{short}{}", &digest(text)[..8]),
    }
}

impl fmt::Display for GroupBy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(field) => field.fmt(f),
            None => f.write_str("file"),
        }
    }
}
