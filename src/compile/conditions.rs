//! Conditions and fields to tests.

use super::literals;
use super::predicate::{Check, Literal, Test};
use super::program::{Atom, EVERY_STEP, Probe, TestId, Want};
use super::statements::Compiler;
use crate::diagnostic::{Code, Fault, Replacement, Span};
use crate::field::{Fact, Field, ROOTS, Root, SCRIPT_ARGUMENTS, Segment};
use crate::formula::Formula;
use crate::run::Status;
use crate::shell::CommandPattern;
use crate::syntax::ast::{self, Comparison, Condition};
use crate::text::{closest, list};

/// The events that a condition is asked of, and how the spec writes them.
pub type Subject = (Formula<Atom>, String);

impl Compiler {
    pub fn condition(
        &mut self,
        condition: &Condition,
        subject: &Subject,
    ) -> Result<Formula<Atom>, Fault> {
        let mut each = |parts: &[Condition]| {
            parts.iter().map(|part| self.condition(part, subject)).collect::<Result<Vec<_>, _>>()
        };
        Ok(match condition {
            Condition::And(parts) => Formula::all(each(parts)?),
            Condition::Or(parts) => Formula::any(each(parts)?),
            Condition::Not(inner) => self.condition(inner, subject)?.negate(),
            Condition::Test(test) => {
                let (field, check) = (field(&test.field)?, self.check(&test.check)?);
                if field.is(Root::Status) {
                    require_words(test, &Status::ALL.map(Status::name))?;
                    self.probe(subject, Want::Status, test.field.span, None);
                    if let Some(formula) = status_formula(&check) {
                        return Ok(formula);
                    }
                }
                Formula::Atom(Atom::Test(self.test(
                    field,
                    check,
                    subject,
                    test.field.span,
                    Some(&test.field),
                )))
            }
        })
    }

    pub fn shell(&mut self, commands: &[ast::Text], span: Span) -> Result<Formula<Atom>, Fault> {
        let fields = SCRIPT_ARGUMENTS.map(Field::argument);
        let steps = self.subject(EVERY_STEP);
        self.probe(&steps, Want::Value(fields.to_vec()), span, None);
        let mut tests = Vec::new();
        for command in commands {
            let (text, span) = (literals::string(command)?, || command.span);
            let pattern = CommandPattern::new(&text).map_err(|why| {
                Fault::new(Code::InvalidCommand, why, span(), "no command can match this")
            })?;
            if text.split_whitespace().any(|word| word.contains('*') && !word.contains('\'')) {
                let fault = Fault::new(
                    Code::StarInCommand,
                    "`*` is no wildcard in `sh`",
                    span(),
                    "needs a literal `*`",
                );
                let hint = "leave it out, since a pattern allows other words; \
                            to mean the character, put its word in single quotes";
                self.program.warnings.push(fault.hint(hint));
            }
            tests.push(Formula::Atom(Atom::Test(TestId(
                self.program.tests.insert_full(Test::Shell(pattern)).0,
            ))));
        }
        Ok(Formula::all([steps.0, Formula::any(tests)]))
    }

    pub fn fact(&mut self, test: &ast::Test) -> Result<TestId, Fault> {
        let root = ROOTS.iter().find(|(name, _)| *name == test.field.root.node);
        let root = root.map_or(Root::Fact(Fact::Meta), |(_, root)| *root);
        let field = Field { root, path: path(&test.field)?, length: test.field.length };
        if field.is(Root::Fact(Fact::Grade)) {
            require_words(test, &["pass", "fail"])?;
        }
        let check = self.check(&test.check)?;
        Ok(self.test(
            field,
            check,
            &(Formula::Constant(false), String::new()),
            test.field.span,
            Some(&test.field),
        ))
    }

    pub fn test(
        &mut self,
        field: Field,
        check: Check,
        subject: &Subject,
        span: Span,
        written: Option<&ast::Field>,
    ) -> TestId {
        let is_ordered = |operator| !matches!(operator, Comparison::Equal | Comparison::NotEqual);
        let want = match check {
            Check::Compare(operator, Literal::Number(_)) if is_ordered(operator) => {
                Want::Number(field.clone())
            }
            _ => Want::Value(vec![field.clone()]),
        };
        self.probe(subject, want, span, written);
        TestId(self.program.tests.insert_full(Test::Field(field, check)).0)
    }

    pub fn probe(
        &mut self,
        (subject, text): &Subject,
        want: Want,
        span: Span,
        written: Option<&ast::Field>,
    ) {
        let subject_text = crate::text::shorten(text, 60).into_owned();
        // Each probe copies its subject, and a huge spec can have many of both.
        self.matcher_room = self.matcher_room.saturating_sub(subject.atoms().len());
        if self.matcher_room > 0 {
            self.program.probes.push(Probe {
                subject: subject.clone(),
                subject_text,
                want,
                span,
                keys: written.map(key_spans).unwrap_or_default(),
            });
        }
    }

    fn check(&mut self, check: &ast::Check) -> Result<Check, Fault> {
        Ok(match check {
            ast::Check::Present => Check::Present,
            ast::Check::Compare(operator, value) => {
                Check::Compare(*operator, literals::value(value)?)
            }
            ast::Check::In(values) => {
                Check::In(values.iter().map(literals::value).collect::<Result<_, _>>()?)
            }
            ast::Check::Contains(text) => Check::Contains(literals::string(text)?),
            ast::Check::Matches { regex, negated } => Check::Matches {
                pattern: literals::regex(regex, &mut self.regex_room)?,
                negated: *negated,
            },
        })
    }
}

/// A field of an event.
pub fn field(field: &ast::Field) -> Result<Field, Fault> {
    let (root, mut path, length) = (&field.root, path(field)?, field.length);
    if !root.node.starts_with('@') {
        path.insert(0, Segment::Key(literals::string(root)?));
        return Ok(Field { root: Root::Args, path, length });
    }
    let Some(&(_, known)) = ROOTS.iter().find(|(name, _)| *name == root.node) else {
        let names = || ROOTS.iter().map(|(name, _)| *name).filter(|name| name.starts_with('@'));
        let fault = Fault::new(
            Code::UnknownAttribute,
            format!("an event has no `{}`", root.node),
            root.span,
            "unknown",
        );
        return Err(fault
            .hint(format!("it has {}", list(names(), "and")))
            .suggest(closest(root.node, names()), |meant| {
                Some(Replacement::new(root.span, meant))
            }));
    };
    if !path.is_empty() && !matches!(known, Root::Args | Root::Result) {
        let fault = Fault::new(
            Code::UnknownAttribute,
            format!("`{}` has nothing inside it", root.node),
            field.span,
            "no such path",
        );
        return Err(fault.hint("a path goes on into `@args` and `@result`"));
    }
    Ok(Field { root: known, path, length })
}

/// Where each key of a field's path is written.
fn key_spans(field: &ast::Field) -> Vec<(String, Span)> {
    let later = field.path.iter().filter_map(|segment| match segment {
        ast::Segment::Key(key) => Some(key),
        _ => None,
    });
    let keys = [&field.root].into_iter().chain(later);
    keys.filter_map(|key| Some((literals::string(key).ok()?, key.span))).collect()
}

fn path(field: &ast::Field) -> Result<Vec<Segment>, Fault> {
    let segment = |segment: &ast::Segment| match segment {
        ast::Segment::Key(key) => literals::string(key).map(Segment::Key),
        ast::Segment::Index(index) => {
            Ok(Segment::Index(literals::count(index, 0, "an index")? as usize))
        }
        ast::Segment::Each => Ok(Segment::Each),
    };
    field.path.iter().map(segment).collect()
}

/// Refuses `@status == "failed"`, which no event could ever satisfy.
fn require_words(test: &ast::Test, words: &[&str]) -> Result<(), Fault> {
    let values = match &test.check {
        ast::Check::Compare(_, value) => std::slice::from_ref(value),
        ast::Check::In(values) => values,
        _ => &[],
    };
    for value in values {
        if !matches!(literals::value(value)?, Literal::String(word) if words.contains(&word.as_str()))
        {
            let words = list(words.iter().map(|word| format!("\"{word}\"")), "or");
            let message = format!("`{}` is always {words}", test.field.root.node);
            return Err(Fault::new(Code::ImpossibleValue, message, value.span, "never this"));
        }
    }
    Ok(())
}

/// Lets the automata see that `@status == "ok"` and `ok` are one question.
fn status_formula(check: &Check) -> Option<Formula<Atom>> {
    let (listed, wanted) = match check {
        Check::Compare(Comparison::Equal, word) => (std::slice::from_ref(word), true),
        Check::Compare(Comparison::NotEqual, word) => (std::slice::from_ref(word), false),
        Check::In(words) => (&words[..], true),
        _ => return None,
    };
    let fits =
        |status: &Status| listed.contains(&Literal::String(status.name().to_owned())) == wanted;
    Some(Formula::any(
        Status::ALL.into_iter().filter(fits).map(|status| Formula::Atom(Atom::Status(status))),
    ))
}
