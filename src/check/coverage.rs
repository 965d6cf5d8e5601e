//! Notices what a spec reads that the input never had, which is most likely a mistake in the spec.
//!
//! What could not be judged of a single step is for `unjudged`.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::class::Class;
use super::list_coverage::ListCoverage;
use super::unjudged::{Cause, Unjudged};
use crate::compile::{
    Atom, Expr, Field, Name, NameSet, Probe, Program, Root, Segment, Want, short_name,
};
use crate::diagnostic::{Code, Diagnostic, Fault};
use crate::field::{Fields, Value, View};
use crate::formula::Formula;
use crate::limits;
use crate::monitor::CallList;
use crate::run::{EventKind, Run, Status};
use crate::syntax::spell_name;
use crate::text::{closest, list, shorten};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Coverage {
    tools: BTreeSet<String>,
    /// One for each of the program's probes.
    findings: Vec<Finding>,
    /// The probes of facts that no run has yet satisfied.
    open_facts: Vec<usize>,
    #[serde(default)]
    lists: ListCoverage,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Finding {
    best: Presence,
    /// The keys that stood where the wanted one did not.
    neighbours: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Presence {
    /// No event was the probe's subject, so the rule had nothing to read it from.
    #[default]
    NoSubject,
    Absent,
    NotANumber,
    Present,
}

impl Coverage {
    pub fn new(program: &Program) -> Self {
        let is_fact =
            |&probe: &usize| program.probes[probe].want.expressions().iter().any(Expr::is_fact);
        Self {
            tools: BTreeSet::new(),
            findings: vec![Finding::default(); program.probes.len()],
            open_facts: (0..program.probes.len()).filter(is_fact).collect(),
            lists: ListCoverage::default(),
        }
    }

    pub fn observe_tool(&mut self, name: &str) {
        keep(&mut self.tools, name, limits::SUGGESTED_TOOLS);
    }

    #[inline]
    pub fn observe(&mut self, view: &View, class: &Class, program: &Program) {
        for &probe in &class.probes {
            let finding = &mut self.findings[probe];
            match (&program.probes[probe].want, view.status) {
                _ if finding.best == Presence::Present => {}
                (Want::Success, Status::Error) => {}
                (Want::Success | Want::Status, Status::Unset) => finding.best = Presence::Absent,
                (Want::Success | Want::Status, _) => finding.best = Presence::Present,
                (Want::Action(_), _) if view.runs_commands() => finding.best = Presence::Present,
                (want, _) => finding.look(want, view),
            }
        }
    }

    pub fn observe_facts(&mut self, run: &Run, program: &Program) {
        self.open_facts.retain(|&probe| {
            self.findings[probe].look(&program.probes[probe].want, run);
            self.findings[probe].best != Presence::Present
        });
    }

    /// `part` counts the lists of the rule at `rule`.
    pub fn observe_list(&mut self, rule: usize, part: usize, list: &CallList) {
        self.lists.observe(rule, part, list);
    }

    pub fn merge(&mut self, other: &Self) {
        self.lists.merge(&other.lists);
        other.tools.iter().for_each(|tool| self.observe_tool(tool));
        for (ours, theirs) in self.findings.iter_mut().zip(&other.findings) {
            ours.best = ours.best.max(theirs.best);
            theirs
                .neighbours
                .iter()
                .for_each(|key| keep(&mut ours.neighbours, key, limits::SUGGESTED_FIELDS));
        }
    }

    /// Its warnings, less those that `unjudged` says better.
    pub fn warnings(&self, program: &Program, unjudged: &Unjudged) -> Vec<Diagnostic> {
        let topics = || unjudged.counts().iter().map(|count| &count.topic);
        let is_counted =
            |cause, subject: &str| topics().any(|it| it.cause == cause && it.subject == subject);
        let is_repeat = |want: &Want| match want.expressions().first() {
            Some(field) => {
                is_counted(Cause::WrongType, &field.to_string())
                    || field
                        .reads(|it| is_counted(Cause::NotJson, &Field::whole(it.root).to_string()))
            }
            None => topics().any(|topic| topic.cause.is_about_status()),
        };
        let mut faults = self.misspelt_tools(program, |name| is_counted(Cause::NearName, name));
        faults.extend(self.lists.faults(program));
        let mut said = BTreeSet::new();
        let is_unseen = |probe: usize| self.findings[probe].best == Presence::Absent;
        if !topics().any(|topic| topic.cause == Cause::UnseenScript) {
            faults.extend(super::packs::blind(program, is_unseen));
        }
        let is_own = |probe: &Probe| !program.sources.file(probe.place.span.file).is_pack;
        for (probe, finding) in program.probes.iter().zip(&self.findings).filter(|it| is_own(it.0))
        {
            let fault = finding.fault(probe).filter(|_| !is_repeat(&probe.want));
            faults.extend(fault.filter(|fault| said.insert(fault.message.clone())));
        }
        faults.sort_by_key(Fault::position);
        faults.truncate(crate::limits::DIAGNOSTICS);
        faults.into_iter().map(|fault| fault.warning(&program.sources)).collect()
    }

    fn misspelt_tools(&self, program: &Program, is_counted: impl Fn(&str) -> bool) -> Vec<Fault> {
        let seen: BTreeSet<&str> = self
            .tools
            .iter()
            .flat_map(|tool| [Some(&**tool), short_name(tool)])
            .flatten()
            .collect();
        // A tool that the spec also names or declares is one that its author knows of.
        let exact = |tool: &str| Name::Exact(tool.to_owned());
        let is_unnamed =
            |tool: &&str| !program.mentions.contains_key(&exact(tool)) && !program.declares(tool);
        let is_alternative = |name: &str, tool: &str| {
            program.declares(tool)
                || program.name_sets.iter().any(|set| set.has(&exact(name)) && set.matches(tool))
        };
        let strangers: Vec<&str> = seen.iter().copied().filter(is_unnamed).collect();
        let check = |(name, &span): (&Name, &crate::diagnostic::Span)| {
            let meant = match name {
                _ if is_counted(name.text()) => None,
                Name::Exact(name) if seen.contains(&**name) => None,
                Name::Exact(name) => seen
                    .iter()
                    .copied()
                    .find(|tool| tool.eq_ignore_ascii_case(name) && !is_alternative(name, tool))
                    .or_else(|| closest(name, strangers.iter().copied()))
                    .or_else(|| {
                        strangers
                            .iter()
                            .copied()
                            .find(|tool| is_qualified(tool, name) || is_qualified(name, tool))
                    }),
                Name::Glob(glob) => {
                    let exact = NameSet::from_iter([name.clone()]);
                    let relaxed = NameSet::from_iter([Name::Glob(
                        glob.to_lowercase().replace(['_', '-'], ""),
                    )]);
                    let is_near =
                        |tool: &&str| relaxed.matches(&tool.to_lowercase().replace(['_', '-'], ""));
                    strangers
                        .iter()
                        .copied()
                        .find(is_near)
                        .filter(|_| !seen.iter().any(|tool| exact.matches(tool)))
                }
            }?;
            let message = format!(
                "no step matches `{}`, but some call `{}`",
                name.text(),
                shorten(meant, 80)
            );
            Some(
                Fault::new(Code::ToolNotSeen, message, span, "matches nothing in these runs")
                    .suggest(Some(&spell_name(meant)), |_| program.rename_tool(span, meant)),
            )
        };
        program.mentions.iter().filter_map(check).take(crate::limits::DIAGNOSTICS).collect()
    }
}

/// Whether `long` is `short` with a namespace, as `crm.lookup` is for `lookup`.
fn is_qualified(long: &str, short: &str) -> bool {
    long.strip_suffix(short)
        .is_some_and(|head| head.ends_with(['.', '/', ':']) || head.ends_with("__"))
}

fn keep(names: &mut BTreeSet<String>, name: &str, most: usize) {
    if !names.contains(name) && names.insert(name.to_owned()) && names.len() > most {
        names.pop_last();
    }
}

impl Finding {
    fn look(&mut self, want: &Want, subject: &impl Fields) {
        self.best = self.best.max(Presence::Absent);
        for field in want.expressions() {
            subject.any(field, &mut |value| {
                let fits = !matches!(want, Want::Number(_)) || value.number().is_some();
                self.best =
                    self.best.max(if fits { Presence::Present } else { Presence::NotANumber });
                fits
            });
        }
        if self.best == Presence::Absent
            && let Some(field) = want.first_field()
            && let Some((Segment::Key(_), parent)) = field.path.split_last()
        {
            subject.each(
                &Expr::Field(Field { root: field.root, path: parent.to_vec() }),
                |value| {
                    if let Value::Json(node) = value {
                        node.members().for_each(|member| {
                            keep(&mut self.neighbours, &member.key(), limits::SUGGESTED_FIELDS)
                        });
                    }
                },
            );
        }
    }

    fn fault(&self, probe: &Probe) -> Option<Fault> {
        let (span, subject) = (probe.place.span, &probe.subject_text);
        let is_any_step = probe.subject == Formula::Atom(Atom::Kind(EventKind::Step));
        let events = if is_any_step { "step".to_owned() } else { format!("`{subject}`") };
        let wanted = list(probe.want.expressions().iter().map(|field| format!("`{field}`")), "or");
        let textual = "if errors are only text, say which: `error when @result ~ /^Error/`";
        Some(match (self.best, &probe.want) {
            (Presence::NoSubject | Presence::Present, _) => return None,
            (Presence::NotANumber, _) => Fault::new(
                Code::NumberNotSeen,
                format!("{wanted} never holds a number"),
                span,
                "read as a number",
            ),
            (_, Want::Status) => Fault::new(
                Code::StatusNotSeen,
                "no step in these runs has a status",
                span,
                "this cannot see a failure",
            )
            .hint(textual),
            (_, Want::Success) => {
                let message =
                    format!("no {events} in these runs has the status `ok`, and some have none");
                let unset = "if success is left unset, as in OpenTelemetry, add `unset is ok`";
                Fault::new(Code::StatusNotSeen, message, span, "a step with no status is not `ok`")
                    .hint(format!("{textual}; {unset}"))
            }
            (_, want) if want.expressions().iter().any(Expr::is_fact) => self.with_neighbours(
                Fault::new(
                    Code::FieldNotSeen,
                    format!("no run records {wanted}"),
                    span,
                    "every comparison with it is false",
                ),
                probe,
            ),
            _ => self.with_neighbours(
                Fault::new(
                    Code::FieldNotSeen,
                    format!("no {events} in these runs has {wanted}"),
                    span,
                    "never present",
                ),
                probe,
            ),
        })
    }

    fn with_neighbours(&self, fault: Fault, probe: &Probe) -> Fault {
        let Some(Field { root, path, .. }) = probe.want.first_field() else { return fault };
        if *root == Root::Args && matches!(&path[..], [Segment::Key(key), _, ..] if key == "meta") {
            return fault.hint("in a condition `meta` is an argument, and the run's is `@meta`");
        }
        let (Some(Segment::Key(key)), false) = (path.last(), self.neighbours.is_empty()) else {
            return fault;
        };
        let known = || self.neighbours.iter().map(String::as_str);
        let shown = list(known().take(12).map(|key| format!("`{}`", shorten(key, 40))), "and");
        let place = if *root == Root::Args && path.len() == 1 {
            "the arguments seen are"
        } else {
            "in its place are"
        };
        fault
            .hint(format!("{place} {shown}"))
            .suggest(closest(key, known()), |meant| probe.place.rename_key(key, meant))
    }
}

#[cfg(test)]
mod tests {
    use crate::check::{Checker, Unjudged};
    use crate::json::Json;
    use crate::run::{Event, Run};

    #[test]
    fn a_misspelt_name_or_key_has_a_fix() {
        let mut step = Event::step("refund");
        step.args = Some(Json::from_value(serde_json::json!({"order": {"unit price": 5}})));
        let run = Run::from_iter([step]);
        for (text, right) in [
            ("never a | refnud", "never a | refund"),
            ("never any(len(ordre) > 9)", "never any(len(order) > 9)"),
            ("never any(order.unitprice > 9)", r#"never any(order."unit price" > 9)"#),
            ("steps <= 5 per ordre | id", "steps <= 5 per order | id"),
        ] {
            let mut checker = Checker::new(crate::compile::compile("", text).unwrap().into());
            checker.check(&run);
            let warnings = checker.coverage().warnings(checker.program(), &Unjudged::default());
            assert_eq!(warnings[0].fix().unwrap().apply(text).unwrap(), right);
        }
    }
}
