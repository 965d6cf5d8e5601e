//! Counts of unjudged tests as warnings.

use super::{Cause, Count, Place, Unjudged};
use crate::compile::Program;
use crate::diagnostic::{Code, Diagnostic, Fault, Replacement};
use crate::syntax::spell_name;
use crate::text::{plural, shorten};

impl Unjudged {
    /// One for each count that is [told](Self::told).
    pub fn warnings(&self, program: &Program) -> Vec<Diagnostic> {
        self.told(program).map(|count| count.diagnostic(program)).collect()
    }

    /// Its counts, with one for each cause in a pack. The pack's other rules would only repeat it.
    pub fn told(&self, program: &Program) -> impl Iterator<Item = &Count> {
        let mut seen = std::collections::BTreeSet::new();
        self.counts().iter().filter(move |Count { span, topic, .. }| {
            !program.sources.file(span.file).is_pack || seen.insert((span.file, topic.cause))
        })
    }
}

impl Count {
    fn diagnostic(&self, program: &Program) -> Diagnostic {
        let file = program.sources.file(self.span.file);
        let rule = if file.is_pack { &file.name } else { &program.rules[self.topic.rule].name };
        let (rule, span) = (shorten(rule, 80), program.sources.outside_packs(self.span));
        let noun = match self.first.step {
            Some(_) => "step",
            None if self.is_fact => "run",
            None => "event",
        };
        let which = if self.times == 1 { "" } else { "first " };
        let example = format!("{}{}", self.first.position(), self.first.shown_value());
        let example = match example.trim_start_matches([' ', ',']) {
            "" => String::new(),
            example => format!(" ({which}{example})"),
        };
        let message = format!(
            "`{rule}` could not judge {}: {}{example}",
            plural(self.times, noun),
            self.problem()
        );
        let fault = Fault::new(Code::Unjudged, message, span, self.consequence());
        fault.hint(self.hint()).fix(self.add_near_name(program)).warning(&program.sources)
    }

    /// Makes the name that was nearly matched into a choice of both, if the rule itself writes it.
    fn add_near_name(&self, program: &Program) -> Option<Replacement> {
        let tool = self.first.tool.as_deref().filter(|_| self.topic.cause == Cause::NearName)?;
        let (_, &span) = program
            .mentions
            .iter()
            .find(|(name, span)| name.text() == self.topic.subject && self.span.contains(**span))?;
        let other = program.rename_tool(span, tool)?.text;
        Some(Replacement::new(span, format!("({} | {other})", program.sources.text(span))))
    }

    /// For a guard, which tells of one step at a time.
    pub fn sentence(&self) -> String {
        let step = match (self.first.step, &self.first.tool) {
            (Some(step), Some(tool)) => format!("step {step} ({tool})"),
            _ => "an event".to_owned(),
        };
        let value = self.first.value.iter().map(|value| format!(" ({value})")).collect::<String>();
        format!("{step} could not be judged: {}{value}", self.problem())
    }

    fn problem(&self) -> String {
        let subject = shorten(&self.topic.subject, 80);
        match self.topic.cause {
            Cause::NearName => format!("the name is close to `{subject}`, and does not match it"),
            Cause::NoEarlier => format!("`{subject}` finds no earlier event"),
            Cause::MissingOperand => format!("`{subject}` lacks an operand"),
            Cause::DivisionByZero => format!("`{subject}` divides by zero"),
            Cause::TooLarge => format!("`{subject}` passes a limit on numbers or on work"),
            Cause::NotJson if self.is_computed => {
                format!("`{subject}` meets text that is not JSON")
            }
            Cause::NotJson => format!("`{subject}` is not JSON"),
            Cause::WrongType => format!("`{subject}` meets a value of the wrong type"),
            Cause::UnseenScript => "`sh` cannot see the script".to_owned(),
            Cause::UnknownFolder => {
                "a path is absolute, and no working folder is recorded".to_owned()
            }
            Cause::NearListedName => {
                format!("`{subject}` is expected, which is close to a name in the rule")
            }
            Cause::UnreadListedKey => format!("an expected call has `{subject}`, and no arguments"),
            Cause::UnusableList => "the expected calls cannot be read".to_owned(),
            Cause::NoStatus => "no status is recorded".to_owned(),
            Cause::Unfinished => "no status is recorded, and no end of the call".to_owned(),
            Cause::ErrorWhenOverruled => {
                "`error when` holds, but the trace records `ok`".to_owned()
            }
            Cause::ErrorWhenUnjudged => "`error when` cannot read the value it tests".to_owned(),
        }
    }

    fn consequence(&self) -> &'static str {
        match self.topic.cause {
            Cause::NearName => "takes it for another tool",
            Cause::NoEarlier | Cause::MissingOperand | Cause::DivisionByZero | Cause::TooLarge => {
                "takes that test for false"
            }
            Cause::NotJson => "finds no field there",
            Cause::WrongType => "cannot read that value",
            Cause::UnseenScript => "finds no command there",
            Cause::UnknownFolder => "takes it for a file outside that folder",
            Cause::NoStatus | Cause::Unfinished => "takes it for neither `ok` nor `failed`",
            Cause::NearListedName => "drops that call from the list",
            Cause::UnreadListedKey => "matches that call by its name alone",
            Cause::UnusableList => "takes the pairing for failed",
            Cause::ErrorWhenOverruled => "takes it for `ok`",
            Cause::ErrorWhenUnjudged => "may have the wrong status",
        }
    }

    fn hint(&self) -> String {
        match self.topic.cause {
            Cause::NearName => {
                let tool = spell_name(self.first.tool.as_deref().unwrap_or_default());
                return format!("did you mean `{tool}`? Add it with `|`, or if it is another tool, list it in `tools`");
            }
            Cause::NearListedName => "spell the name in the list as the steps do, or if it is another tool, list it in `tools`",
            Cause::UnreadListedKey => "put its arguments under `args`",
            Cause::UnusableList => r#"write a list of names and calls: `["lookup", {"name": "refund", "args": {"id": 1}}]`"#,
            Cause::NoEarlier => "if it may be lacking, test for it first: `last(M) and …`; `last(M by any)` ignores the keys of `per`",
            Cause::MissingOperand => "if the operand may be lacking, test for it first: `total and amount > .total`",
            Cause::DivisionByZero => "test the divisor first: `n != 0 and total / n > 5`",
            Cause::TooLarge => "compare fewer or smaller values in one test",
            Cause::NotJson => "record it as JSON, or test it whole, as text, with `~` or `contains`",
            Cause::WrongType => "record it with the type that the rule expects, or test it as text with `~`",
            Cause::UnseenScript => "`sh` reads one script or one list of words, from the argument `command` or `cmd`",
            Cause::UnknownFolder => "start the glob with `**/`, or with the folder's absolute path",
            Cause::NoStatus => {
                "if success is left unset, as in OpenTelemetry, add `unset is ok`; \
                 if errors are only text, say which: `error when @result ~ /^Error/`"
            }
            Cause::Unfinished => "record each call's result or status; `unset is ok` is only for calls that ended",
            Cause::ErrorWhenOverruled => "a recorded status is kept, so put the condition in the rule: `never any(…)`",
            Cause::ErrorWhenUnjudged => "record the result as JSON with the types that it expects, or test it as text with `~`",
        }
        .to_owned()
    }
}

impl Place {
    /// `at runs.jsonl:2, step 1, refund`
    fn position(&self) -> String {
        let file = self.file.iter().zip(self.line).map(|(file, line)| format!("{file}:{line}"));
        let step =
            self.step.iter().zip(&self.tool).map(|(step, tool)| format!("step {step}, `{tool}`"));
        match Vec::from_iter(file.chain(step)).join(", ") {
            position if position.is_empty() => position,
            position => format!("at {position}"),
        }
    }

    fn shown_value(&self) -> String {
        self.value.iter().map(|value| format!(", with {value}")).collect()
    }
}
