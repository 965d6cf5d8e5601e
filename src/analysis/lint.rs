//! Faults in a spec itself. Each finding is proved.
//!
//! Rules that always hold are found first, and left out of the rest. Then come contradictions. Only
//! if there are none does it look for redundant rules and uncallable tools, since everything follows
//! from a contradiction.

use std::sync::Arc;

use indexmap::IndexSet;

use super::prover::{Claim, ClaimKind, Prover, Search};
use crate::compile::{Atom, Name, Part, PartKind, PathForm, Program, Rule, compile};
use crate::diagnostic::{Code, Diagnostic, Fault};
use crate::limits;
use crate::syntax::spell_name;
use crate::text::{list, shorten};

/// What is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FindingKind {
    /// No run passes all of these rules.
    Contradiction,
    /// The first rule follows from the others.
    Redundant,
    /// No run fails this rule.
    AlwaysTrue,
    /// These rules make it impossible to call a tool that the spec seems to allow.
    Uncallable,
    /// A name that is not in the [`ToolList`](crate::ToolList).
    UnknownTool,
    /// An argument that the [`ToolList`](crate::ToolList) does not give that tool.
    UnknownField,
}

/// One fault in a spec. [`Lint`] has an example.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(super) kind: FindingKind,
    pub(super) rules: Vec<String>,
    pub(super) diagnostic: Diagnostic,
}

impl Finding {
    /// What is wrong.
    pub fn kind(&self) -> FindingKind {
        self.kind
    }

    /// The rules that it is about, by label or text.
    pub fn rules(&self) -> &[String] {
        &self.rules
    }

    /// The finding in words, over the spans of all its rules.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.diagnostic
    }
}

/// What linting a spec found.
///
/// ```
/// let lint = trajc::Spec::compile("called b; steps <= 9; a < b; never a")?.lint();
/// assert_eq!(lint.findings()[0].kind(), trajc::FindingKind::Contradiction);
/// assert_eq!(lint.findings()[0].rules(), ["called b", "a < b", "never a"]);
/// # Ok::<(), trajc::CompileError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Lint {
    pub(crate) program: Arc<Program>,
    pub(crate) findings: Vec<Finding>,
    undecided: Vec<String>,
}

impl Lint {
    /// The faults, each proved.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The rules about which some question had neither a proof nor an example.
    pub fn undecided(&self) -> &[String] {
        &self.undecided
    }
}

struct Linter<'p> {
    program: &'p Program,
    prover: Prover<'p>,
    findings: Vec<Finding>,
    undecided: IndexSet<usize>,
}

pub fn lint(program: &Arc<Program>) -> Lint {
    // A second program has a rule for each named tool that says that it is called.
    let names: Vec<&Name> = program.mentions.keys().collect();
    let spell = |name: &Name| {
        if let Name::Exact(name) = name { spell_name(name) } else { name.text().to_owned() }
    };
    let calls = compile(
        "",
        &names.iter().map(|name| format!("called {}\n", spell(name))).collect::<String>(),
    )
    .ok()
    .map(Arc::new);
    let programs: Vec<&Arc<Program>> = [program].into_iter().chain(&calls).collect();
    let mut linter = Linter {
        program,
        prover: Prover::new(&programs),
        findings: Vec::new(),
        undecided: IndexSet::new(),
    };

    let all = (0..program.rules.len()).map(|rule| Claim::holds(0, rule));
    let fallible: Vec<Claim> = all.filter(|&claim| !linter.is_always_true(claim)).collect();
    // A rule that some runs may break cannot be relied on in a proof.
    let is_reliable = |claim: &Claim| !program.rules[claim.rule].only_warns();
    let reliable: Vec<Claim> = fallible.iter().copied().filter(is_reliable).collect();
    for &claim in fallible.iter().filter(|claim| !is_reliable(claim)) {
        linter.contradictions(vec![claim]);
    }
    if !linter.contradictions(reliable.clone()) {
        linter.redundancies(&fallible, reliable.clone());
        for (index, name) in names.iter().enumerate().filter(|_| calls.is_some()) {
            linter.uncallable(name, Claim::holds(1, index), &reliable);
        }
    }
    linter.findings.sort_by_key(|finding| finding.diagnostic.position());
    linter.undecided.sort_unstable();
    let undecided = linter.undecided.iter().map(|&rule| program.rules[rule].name.clone()).collect();
    Lint { program: Arc::clone(program), findings: linter.findings, undecided }
}

impl Linter<'_> {
    /// The premises that make `goal` impossible, if that can be proved.
    fn refute(&mut self, goal: &[Claim], premises: &[Claim]) -> Option<Vec<Claim>> {
        match self.prover.find(goal, premises) {
            Search::Never(core) => return Some(self.prover.minimal(goal, core)),
            Search::Unknown(claims) => self
                .undecided
                .extend(claims.iter().filter(|claim| claim.program == 0).map(|claim| claim.rule)),
            Search::Run(_) => {}
        }
        None
    }

    fn report(
        &mut self,
        kind: FindingKind,
        claims: &[Claim],
        fault: Fault,
        others: &[Claim],
        label: &str,
    ) {
        let fault = others
            .iter()
            .fold(fault, |fault, &claim| fault.also(self.prover.rule(claim).span, label));
        let diagnostic = if kind == FindingKind::Contradiction {
            fault.error(&self.program.sources)
        } else {
            fault.warning(&self.program.sources)
        };
        self.findings.push(Finding {
            kind,
            rules: claims.iter().map(|&claim| self.prover.rule(claim).name.clone()).collect(),
            diagnostic,
        });
    }

    fn quoted(&self, claims: &[Claim]) -> String {
        list(
            claims.iter().map(|&claim| format!("`{}`", shorten(&self.prover.rule(claim).name, 60))),
            "and",
        )
    }

    fn is_always_true(&mut self, claim: Claim) -> bool {
        let is_proved = self.refute(&[claim.with(ClaimKind::Fails)], &[]).is_some();
        if is_proved {
            let message =
                format!("{} holds in every run, so it checks nothing", self.quoted(&[claim]));
            self.report(
                FindingKind::AlwaysTrue,
                &[claim],
                Fault::new(
                    Code::AlwaysTrue,
                    message,
                    self.prover.rule(claim).span,
                    "no run can fail this",
                ),
                &[],
                "",
            );
        }
        is_proved
    }

    /// Returns whether there are any.
    fn contradictions(&mut self, mut claims: Vec<Claim>) -> bool {
        let before = claims.len();
        while let Some(core) = self.refute(&[], &claims).filter(|core| !core.is_empty()) {
            let core = self.smaller_contradiction(&claims, core.len()).unwrap_or(core);
            let (message, label) = match core.len() {
                1 => (format!("no run can pass {}", self.quoted(&core)), "this can never hold"),
                _ => (
                    format!("no run can pass {} together", self.quoted(&core)),
                    "this cannot hold with the others",
                ),
            };
            self.report(
                FindingKind::Contradiction,
                &core,
                Fault::new(Code::Contradiction, message, self.prover.rule(core[0]).span, label),
                &core[1..],
                "nor can this",
            );
            claims.retain(|claim| !core.contains(claim));
        }
        claims.len() < before
    }

    /// A set from which no rule can be dropped may still be larger than another.
    fn smaller_contradiction(&mut self, claims: &[Claim], size: usize) -> Option<Vec<Claim>> {
        let (mut subsets, mut next) = (vec![Vec::<Claim>::new()], 0);
        while let Some(subset) =
            subsets.get(next).filter(|_| !self.prover.is_out_of_budget()).cloned()
        {
            if matches!(self.prover.find(&[], &subset), Search::Never(_)) {
                return Some(subset);
            }
            let later = claims.iter().filter(|claim| {
                subset.len() + 1 < size && subset.last().is_none_or(|last| last.rule < claim.rule)
            });
            subsets.extend(
                later
                    .take(limits::CONTRADICTION_SUBSETS - subsets.len())
                    .map(|&claim| [&subset[..], &[claim]].concat()),
            );
            next += 1;
        }
        None
    }

    /// From the last rule up, so that of two equal rules only the second is reported.
    fn redundancies(&mut self, claims: &[Claim], mut premises: Vec<Claim>) {
        let sources = &self.program.sources;
        // Nobody can take a rule out of a pack.
        let is_own =
            |claim: &&Claim| !sources.file(self.program.rules[claim.rule].span.file).is_pack;
        for &claim in Vec::from_iter(claims.iter().rev().filter(is_own)) {
            let others: Vec<Claim> =
                premises.iter().copied().filter(|&other| other != claim).collect();
            let Some(core) = self.refute(&[claim.with(ClaimKind::Fails)], &others) else {
                continue;
            };
            let message = format!("{} follows from {}", self.quoted(&[claim]), self.quoted(&core));
            let fault = Fault::new(
                Code::RedundantRule,
                message,
                self.prover.rule(claim).span,
                "this adds nothing",
            );
            self.report(
                FindingKind::Redundant,
                &[&[claim], &core[..]].concat(),
                fault,
                &core,
                "given this",
            );
            premises = others;
        }
    }

    fn uncallable(&mut self, name: &Name, called: Claim, premises: &[Claim]) {
        let program = self.program;
        let names = |part: &Part| {
            let atoms = part
                .matchers()
                .into_iter()
                .flat_map(|matcher| program.matcher(matcher).formula.atoms());
            atoms
                .into_iter()
                .any(|atom| matches!(atom, Atom::Name(set) if program.name_sets[set.0].has(name)))
        };
        let rules = || premises.iter().map(|&claim| (claim, &program.rules[claim.rule]));
        let naming: Vec<(Claim, &Rule)> =
            rules().filter(|(_, rule)| rule.root.descendants().any(names)).collect();
        let Some(core) = (!naming.is_empty()).then(|| self.refute(&[called], premises)).flatten()
        else {
            return;
        };
        // A rule that names the tool and forbids it is deliberate, unless an `only` lists the tool.
        let mut bans =
            |claim: Claim| matches!(self.prover.find(&[called], &[claim]), Search::Never(_));
        let (banning, others): (Vec<_>, Vec<_>) =
            naming.into_iter().partition(|&(claim, _)| bans(claim));
        let is_deliberate = banning.iter().any(|(_, rule)| {
            !matches!(rule.root.kind, PartKind::Order(_) | PartKind::Response { .. })
        });
        let is_listed = others
            .iter()
            .any(|(_, rule)| matches!(rule.root.kind, PartKind::Path { form: PathForm::Only, .. }));
        if let (true, Some(&span)) = (is_listed || !is_deliberate, program.mentions.get(name)) {
            let message = format!(
                "no passing run can call `{}`, because of {}",
                name.text(),
                self.quoted(&core)
            );
            self.report(
                FindingKind::Uncallable,
                &core,
                Fault::new(Code::UncallableTool, message, span, "named as if it could be called"),
                &core,
                "this rules it out",
            );
        }
    }
}
