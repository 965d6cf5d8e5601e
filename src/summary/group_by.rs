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
        // A fact is spelt as in a rule, so it is read as the left side of one.
        let program = compile("", &format!("{text} == case")).ok();
        let is_one_test =
            |it: &&crate::compile::Program| it.rules.len() == 1 && it.tests.len() == 1;
        match program.as_ref().filter(is_one_test).map(|it| (&it.tests[0], &it.rules[0].text)) {
            Some((Test::Value(Expr::Field(field), _), rule))
                if field.is_fact()
                    && !field.path.contains(&Segment::Each)
                    && rule.ends_with("== case")
                    && rule.split(['.', '[', ' ']).next()
                        == Some(&Field::whole(field.root).to_string()) =>
            {
                Ok(Self(Some(field.clone())))
            }
            _ => Err(Error::NotAFact(text.to_owned())),
        }
    }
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
        self.0.as_ref().is_none_or(|field| match (field.root, &field.path[..]) {
            (Root::Fact(Fact::Meta), [Segment::Key(key)]) => key == "model",
            (root, _) => matches!(root, Root::Fact(Fact::Case | Fact::Grade)),
        })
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
