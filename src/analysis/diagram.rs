//! A rule's automaton as a picture, with edges named after the rule's own matchers.

use indexmap::IndexMap;

use crate::automaton::{Dfa, Letter, LetterSet, State};
use crate::compile::{EVERY_STEP, Noun, Program, Rule};
use crate::text::{list, printable, shorten};

#[derive(Clone, Debug)]
pub struct Diagram {
    title: String,
    /// For each state: whether it accepts, and whether it is the dead one.
    states: Vec<(bool, bool)>,
    edges: Vec<(State, State, String)>,
}

impl Diagram {
    pub fn new(dfa: &Dfa, rule: &Rule, program: &Program) -> Self {
        let mut matchers = IndexMap::<LetterSet, &Noun>::new();
        for id in rule.alphabet.matchers().filter(|&id| id != EVERY_STEP).chain([EVERY_STEP]) {
            matchers.entry(rule.alphabet.letters_of(id)).or_insert(&program.matcher(id).noun);
        }
        let has_order = rule.alphabet.matchers().any(|id| !program.matcher(id).is_written);
        let labeler = EdgeLabeler { matchers, rule, has_order };
        let mut edges = Vec::new();
        for state in (0..dfa.states() as State).filter(|&state| dfa.decided(state) != Some(false)) {
            let mut targets = IndexMap::<State, LetterSet>::new();
            (0..dfa.letters()).for_each(|letter| {
                targets
                    .entry(dfa.next(state, letter))
                    .or_insert_with(|| LetterSet::with_capacity(dfa.letters()))
                    .insert(letter)
            });
            edges.extend(
                targets
                    .into_iter()
                    .map(|(target, letters)| (state, target, labeler.label(&letters))),
            );
        }
        let states = (0..dfa.states() as State)
            .map(|state| (dfa.accepts(state), dfa.decided(state) == Some(false)))
            .collect();
        Self { title: rule.name.clone(), states, edges }
    }

    /// A double circle is a state in which the run may end.
    pub fn dot(&self) -> String {
        let quote = |text: &str| {
            format!("\"{}\"", printable(text).replace('\\', "\\\\").replace('"', "\\\""))
        };
        let mut text = format!(
            "digraph {{\n  label={};\n  rankdir=LR;\n  start [shape=point];\n  start -> 0;\n",
            quote(&self.title)
        );
        for (state, &(accepts, is_dead)) in self.states.iter().enumerate() {
            let shape = if is_dead {
                "box, label=fail, color=red"
            } else if accepts {
                "doublecircle"
            } else {
                "circle"
            };
            text += &format!("  {state} [shape={shape}];\n");
        }
        text.extend(
            self.edges
                .iter()
                .map(|(from, to, label)| format!("  {from} -> {to} [label={}];\n", quote(label))),
        );
        text + "}\n"
    }

    pub fn mermaid(&self) -> String {
        let escape = |c: char| {
            if "\"#<>&`\\%;".contains(c) { format!("#{};", u32::from(c)) } else { c.to_string() }
        };
        let quote =
            |text: &str| format!("\"{}\"", printable(text).chars().map(escape).collect::<String>());
        let mut text = format!("flowchart LR\n  start([{}]) --> s0\n", quote(&self.title));
        for (state, &(accepts, is_dead)) in self.states.iter().enumerate() {
            let node = if is_dead {
                "[fail]".to_owned()
            } else if accepts {
                format!("((({state})))")
            } else {
                format!("(({state}))")
            };
            text += &format!("  s{state}{node}\n");
        }
        text.extend(
            self.edges
                .iter()
                .map(|(from, to, label)| format!("  s{from} -->|{}| s{to}\n", quote(label))),
        );
        text
    }
}

struct EdgeLabeler<'n> {
    matchers: IndexMap<LetterSet, &'n Noun>,
    rule: &'n Rule,
    /// The order inside a step makes too many letters to name each.
    has_order: bool,
}

impl EdgeLabeler<'_> {
    fn label(&self, letters: &LetterSet) -> String {
        if letters.is_full() {
            return "any event".to_owned();
        }
        // Only one edge out of a state has the events that no matcher names.
        if letters.ones().any(|letter| self.matchers.keys().all(|set| !set[letter])) {
            let steps = self.rule.alphabet.letters_of(EVERY_STEP);
            let is_no_step = !steps.is_clear() && steps.is_disjoint(letters);
            let is_unnamed = |letter| self.matchers.keys().all(|set| !set[letter]);
            let is_alone = self.matchers.keys().all(|set| set.is_subset(&steps))
                && letters.ones().all(is_unnamed);
            return if is_no_step && is_alone { "not a step" } else { "anything else" }.to_owned();
        }
        let mut whole: Vec<_> = self
            .matchers
            .iter()
            .filter(|(set, _)| !set.is_clear() && set.is_subset(letters))
            .collect();
        whole.sort_by_key(|(set, _)| std::cmp::Reverse(set.count_ones(..)));
        let (mut rest, mut names) = (letters.clone(), Vec::new());
        for (set, &noun) in whole {
            names.extend((!rest.is_disjoint(set)).then(|| {
                if noun.is_any_step() { "any step".to_owned() } else { noun.to_string() }
            }));
            rest.difference_with(set);
        }
        while let Some(letter) = rest.minimum().filter(|_| self.has_order) {
            let (name, named) = self.widest_with(letter, letters);
            names.push(name);
            rest.difference_with(&named);
        }
        names.extend(rest.ones().filter_map(|letter| self.letter(letter, &rest)));
        shorten(&list(names, "or"), if self.has_order { 320 } else { 160 }).into_owned()
    }

    /// The name and the letters of a group in `edge` that has `letter`, told by few matchers.
    fn widest_with(&self, letter: Letter, edge: &LetterSet) -> (String, LetterSet) {
        let offset = self.rule.alphabet.same_batch_letter(0);
        let alike = |sets: &[(&LetterSet, &&Noun)]| {
            let mut alike = LetterSet::with_capacity(edge.len());
            alike.insert_range(..);
            for (set, _) in sets {
                if set[letter] { alike.intersect_with(set) } else { alike.difference_with(set) }
            }
            alike
        };
        let mut needed = Vec::from_iter(&self.matchers);
        let depends_on_batch = !alike(&needed).is_subset(edge);
        let mut allowed = edge.clone();
        if depends_on_batch {
            allowed.insert_range(if letter < offset { offset..edge.len() } else { 0..offset });
        }
        for at in (0..needed.len()).rev() {
            let matcher = needed.remove(at);
            if !alike(&needed).is_subset(&allowed) {
                needed.insert(at, matcher);
            }
        }
        let name = |(set, noun): &(&LetterSet, &&Noun)| match set[letter] {
            true => noun.to_string(),
            false => format!("not {}", noun.with_article()),
        };
        let batch = match depends_on_batch {
            true if letter < offset => " in a new batch",
            true => " in the same batch",
            false => "",
        };
        (Vec::from_iter(needed.iter().map(name)).join(" & ") + batch, alike(&needed))
    }

    /// `None` for the same-batch form of a letter whose other form is also in `among`.
    fn letter(&self, letter: Letter, among: &LetterSet) -> Option<String> {
        let offset = self.rule.alphabet.same_batch_letter(0);
        let batch = match (offset, letter.checked_sub(offset)) {
            (0, _) => "",
            (_, Some(first)) if among[first] => return None,
            (_, Some(_)) => " in the same batch",
            (_, None) if among[letter + offset] => "",
            (_, None) => " in a new batch",
        };
        let named = || self.matchers.iter().filter(|(_, noun)| !noun.is_any_step());
        let (has, lacks): (Vec<_>, Vec<_>) = named().partition(|(set, _)| set[letter]);
        if has.is_empty() {
            return Some(format!("another step{batch}"));
        }
        let could_have =
            |set: &LetterSet| set.ones().any(|other| has.iter().all(|(ours, _)| ours[other]));
        let lacks =
            lacks.iter().filter(|(set, _)| could_have(set)).map(|(_, noun)| format!("not {noun}"));
        Some(
            has.iter()
                .map(|(_, noun)| noun.to_string())
                .chain(lacks)
                .collect::<Vec<_>>()
                .join(" & ")
                + batch,
        )
    }
}
