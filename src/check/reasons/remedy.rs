//! What an agent can do about a failure that has not happened yet.
//!
//! A breadth-first search of the rule's automata finds the fewest events after which the proposed
//! call would be accepted, or the run could end. If the automata accept it as it is, a data rule
//! is at fault, and that rule gives the advice.

use indexmap::IndexMap;

use super::{Explainer, Miss, Stretch};
use crate::automaton::Letter;
use crate::check::group::{States, is_broken, step_machines};
use crate::check::outcome::Failure;
use crate::compile::{Atom, CommandTest, EVERY_STEP, Leaf, MatcherId, Target, Test};
use crate::limits;
use crate::monitor::Past;
use crate::run::{EventKind, Status};
use crate::text::list;

const MOST_CHOICES: usize = 6;

impl Explainer<'_> {
    /// For a failure at the end, what would satisfy the rule. For one at a step, what would make that
    /// step acceptable. `start` are the group's states before the witness.
    pub fn remedy(&self, failure: &Failure, start: States) -> Option<String> {
        let stretch = self.stretch(failure);
        let (past, proposed) = match stretch.items.split_last() {
            Some((last, past)) if !stretch.ended => (past, Some(last.letter)),
            _ => (stretch.items, None),
        };
        let Some(proposed) = proposed else {
            let way = self.shortest_way(start, |states| self.would_hold(states))?;
            let Some(&first) = way.first() else { return self.data_remedy(stretch) };
            let how = self.how(first, stretch);
            return Some(format!("{}{how}", self.instructions(&way)));
        };
        let admits = |states: &States| !is_broken(&self.after_letter(states, proposed), self.rule);
        let is_fatal = |letter| is_broken(&self.after_letter(&start, letter), self.rule);
        let allows_no_step =
            self.key.is_none() && self.rule.alphabet.letters_of(EVERY_STEP).ones().all(is_fatal);
        match self.shortest_way(start, admits) {
            Some(way) if way.is_empty() => self.data_remedy(stretch),
            Some(_) if self.key.is_some_and(|key| key.is_empty()) => {
                let keys = self.rule.per.iter().flat_map(|per| &per.keys).flat_map(|it| it.first());
                Some(format!("say which {} this call is for", list(keys, "and")))
            }
            Some(way) => {
                let pending = self.near_miss(way[0], past.iter().map(|item| item.event));
                let wait = pending.filter(|&(_, miss)| miss == Miss::Status(Status::Unset));
                let wait =
                    wait.map(|(event, _)| format!("wait for {} to end, or ", self.label(event)));
                let (steps, how) = (self.instructions(&way), self.how(way[0], stretch));
                Some(format!("{}{steps} first{how}", wait.unwrap_or_default()))
            }
            None if allows_no_step => {
                Some("stop here, since no further call is allowed".to_owned())
            }
            None => (stretch.witness().and_then(|call| self.reordering(call)))
                .or_else(|| Some("change this call or do without it".to_owned())),
        }
    }

    fn how(&self, matcher: MatcherId, stretch: Stretch) -> String {
        let remedy = self.unhiding(matcher, stretch);
        remedy.map(|remedy| format!("; for its outcome to show, {remedy}")).unwrap_or_default()
    }

    fn after_letter(&self, states: &States, letter: Letter) -> States {
        let mut states = states.clone();
        step_machines(&mut states, self.rule, letter);
        states
    }

    /// Whether the automata make the rule true, with the other leaves as they stand.
    fn would_hold(&self, states: &States) -> bool {
        self.rule.formula.holds(|leaf| match &self.rule.leaves[leaf] {
            Leaf::Machine(machine) => machine.accepts(states[leaf]),
            Leaf::Fact(test) => crate::check::predicate::holds(self.program.test(*test), self.run),
            Leaf::Data(_) => true,
        })
    }

    /// The fewest events, each named by a matcher, that lead from `start` to a goal.
    fn shortest_way(
        &self,
        start: States,
        is_goal: impl Fn(&States) -> bool,
    ) -> Option<Vec<MatcherId>> {
        // "Any other call" is tried last, and a call that has to fail is never advised.
        let mut matchers: Vec<_> = self.rule.alphabet.matchers().collect();
        matchers.rotate_left(1);
        let moves: Vec<(MatcherId, Letter)> = (matchers.into_iter())
            .filter(|&matcher| self.program.matcher(matcher).is_written)
            .filter(|&matcher| !self.needs(matcher, Atom::Status(Status::Error)))
            .filter_map(|matcher| Some((matcher, self.rule.alphabet.plainest_letter(matcher)?)))
            .collect();
        let mut reached = IndexMap::<States, Option<(usize, MatcherId)>>::from([(start, None)]);
        for current in 0..=limits::REMEDY_WORK / moves.len().max(1) {
            let states = reached.get_index(current)?.0.clone();
            if is_goal(&states) {
                let trail = std::iter::successors(reached[current], |&(from, _)| reached[from]);
                let mut way: Vec<MatcherId> = trail.map(|(_, matcher)| matcher).collect();
                way.reverse();
                return Some(way);
            }
            for &(matcher, letter) in &moves {
                let next = self.after_letter(&states, letter);
                if !is_broken(&next, self.rule) {
                    reached.entry(next).or_insert(Some((current, matcher)));
                }
            }
        }
        None
    }

    /// Whether every event of `matcher` satisfies `atom`.
    fn needs(&self, matcher: MatcherId, atom: Atom) -> bool {
        let formula = &self.program.matcher(matcher).formula;
        formula.evaluate(&mut |other| (other == atom).then_some(false)) == Some(false)
    }

    fn instructions(&self, way: &[MatcherId]) -> String {
        let instruction = |same: &[MatcherId]| match same.len() {
            1 => self.instruction(same[0]),
            times => format!("{} {times} times", self.instruction(same[0])),
        };
        list(way.chunk_by(PartialEq::eq).map(instruction), "and then")
    }

    /// `call lookup with id "A-1"`, `wait for a user message`
    pub(super) fn instruction(&self, matcher: MatcherId) -> String {
        let needs = |kind| self.needs(matcher, Atom::Kind(kind));
        let noun = self.noun(matcher).with_article();
        let key = self.key.filter(|key| !key.is_empty());
        let with = key.map(|key| format!(" with {}", self.group_name(key))).unwrap_or_default();
        let outcome =
            if self.needs(matcher, Atom::Status(Status::Ok)) { " successfully" } else { "" };
        match self.calls_spelled_out(matcher) {
            Some(calls) => format!("{calls}{with}{outcome}"),
            None if needs(EventKind::Assistant) => format!("send {noun}"),
            None if needs(EventKind::User) || needs(EventKind::Span) => format!("wait for {noun}"),
            None if matcher == EVERY_STEP => format!("make another call{with}"),
            None => format!("make a call{with} that counts as {noun}"),
        }
    }

    /// For a matcher that is only tools, commands, files and status. A `let` name would tell an agent nothing.
    fn calls_spelled_out(&self, matcher: MatcherId) -> Option<String> {
        let formula = &self.program.matcher(matcher).formula;
        let [mut tools, mut commands, mut writes, mut reads] = [(); 4].map(|()| Vec::new());
        for atom in formula.atoms() {
            let target = |atom| match atom {
                Atom::Test(test) => match self.program.test(test) {
                    Test::Action(test) => Some(&test.target),
                    _ => None,
                },
                _ => None,
            };
            let is_wanted = formula.holds(|other| {
                other == atom
                    || matches!(other, Atom::Kind(_) | Atom::Status(_))
                    || target(atom).is_some_and(|own| Some(own) == target(other))
            });
            match atom {
                Atom::Kind(EventKind::Step) | Atom::Status(_) => {}
                Atom::Name(set) if is_wanted => {
                    tools.extend(
                        self.program.name_sets[set.0].names().map(|name| name.text().to_owned()),
                    );
                }
                Atom::Test(_) if is_wanted => match target(atom)? {
                    Target::Command(CommandTest::Words(pattern)) => {
                        commands.push(format!("`{}`", pattern.example()));
                    }
                    Target::Command(CommandTest::Regex(pattern)) => {
                        commands.push(format!("a command matching {}", pattern.source));
                    }
                    Target::Write(file) => writes.push(format!("`{}`", file.text)),
                    Target::Read(file) => reads.push(format!("`{}`", file.text)),
                },
                _ => return None,
            }
        }
        commands.dedup();
        let choices = [("call", tools), ("run", commands), ("write to", writes), ("read", reads)]
            .into_iter()
            .filter(|(_, all)| !all.is_empty());
        let choices = choices
            .map(|(verb, all)| format!("{verb} {}", list(all.iter().take(MOST_CHOICES), "or")));
        Some(list(choices, "or")).filter(|text| !text.is_empty())
    }

    fn data_remedy(&self, stretch: Stretch) -> Option<String> {
        self.rule.data_rules().find_map(|rule| {
            let (monitor, read) = self.replay(rule, stretch);
            let noun = &|matcher| self.matcher_noun(matcher);
            if stretch.ended {
                return monitor.decided().is_none().then(|| monitor.remedy(noun))?;
            }
            let &call = read.last().filter(|_| monitor.decided() == Some(false))?;
            if rule.reads_time() && self.events.event(call).details().time.is_none() {
                return Some("tell the guard the time of each event".to_owned());
            }
            monitor.remedy(noun).or_else(|| rule.remedy(&self.view(call), noun))
        })
    }
}
