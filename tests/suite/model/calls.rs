//! The rules about expected calls, by trying every pairing.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Call {
    name: &'static str,
    /// Only an expected call can have none.
    args: Option<BTreeMap<&'static str, u8>>,
    batch: usize,
}

/// `(a | b) VERB meta.want`, with a list and a run for it.
#[derive(Debug)]
pub struct CallsCase {
    verb: &'static str,
    in_order: bool,
    comparing: &'static str,
    list: Vec<Call>,
    steps: Vec<Call>,
}

/// A step that has happened, or one that is still to come in a batch and can be anything.
type Step<'c> = (Option<&'c Call>, usize);

impl CallsCase {
    pub fn random(random: &mut Rng) -> Self {
        let call = |random: &mut Rng| {
            let args = ["x", "y"]
                .into_iter()
                .filter_map(|key| Some((key, random.u8(..5).checked_sub(2)? / 2)));
            let args = Some(args.collect());
            Call { name: random.choice(["a", "a", "a", "b", "c"]).unwrap(), args, batch: 0 }
        };
        let mut steps = Vec::from_iter((0..random.usize(..7)).map(|_| call(random)));
        let mut list = steps.clone();
        for item in &mut list {
            match random.u8(..10) {
                0 => *item = call(random),
                1 | 2 => item.args = None,
                3 => item.args.iter_mut().for_each(|args| args.retain(|_, _| random.bool())),
                _ => {}
            }
        }
        list.extend((random.u8(..4) == 0).then(|| call(random)));
        if random.bool() {
            random.shuffle(&mut list);
        }
        list.truncate(list.len().saturating_sub(usize::from(random.u8(..4) == 0)));
        let mut batch = 0;
        for step in &mut steps {
            batch += usize::from(random.u8(..3) == 0);
            step.batch = batch;
        }
        let verb = random.choice(["matches", "includes", "among"]).unwrap();
        let comparing = random.choice(["", " loosely", " loosely", " by @name", " by x"]).unwrap();
        Self { verb, in_order: random.bool(), comparing, list, steps }
    }

    pub fn rule(&self, list: &str) -> String {
        let order = if self.in_order { " in order" } else { "" };
        format!("(a | b) {} {list}{order}{}", self.verb, self.comparing)
    }

    pub fn list_json(&self) -> Value {
        let item = |call: &Call| match &call.args {
            Some(args) => json!({"name": call.name, "args": args}),
            None => json!(call.name),
        };
        self.list.iter().map(item).collect()
    }

    pub fn run_json(&self) -> Value {
        let step = |it: &Call| json!({"tool": it.name, "args": it.args, "batch": it.batch});
        let steps: Value = self.steps.iter().map(step).collect();
        json!({"trajectory": steps, "metadata": {"want": self.list_json()}})
    }

    /// The witness's index, which for the end is the run's length.
    pub fn witness(&self) -> Option<usize> {
        let (list, length) =
            (Vec::from_iter(self.list.iter().filter(|it| it.name != "c")), self.steps.len());
        let selected = |end: usize| self.steps[..end].iter().filter(|step| step.name != "c");
        let so_far = |end: usize| Vec::from_iter(selected(end).map(|it| (Some(it), it.batch)));
        let can_go_on = |&last: &usize| {
            let batch = self.steps[last].batch;
            let rest =
                self.steps[last + 1..].iter().filter(|it| it.batch == batch).map(|_| (None, batch));
            let later = list.iter().map(|_| (None, batch + 1));
            let steps = Vec::from_iter(so_far(last + 1).into_iter().chain(rest).chain(later));
            self.pairs(&steps, &list, &mut vec![None; list.len()])
        };
        let holds = self.pairs(&so_far(length), &list, &mut vec![None; list.len()]);
        (!holds).then(|| (0..length).find(|last| !can_go_on(last)).unwrap_or(length))
    }

    /// `batches` has, for each expected call, the batch of the step that was given it.
    fn pairs(&self, steps: &[Step], list: &[&Call], batches: &mut [Option<usize>]) -> bool {
        if self.in_order && !batches.iter().flatten().is_sorted() {
            return false;
        }
        let Some((&(step, batch), rest)) = steps.split_first() else {
            return self.verb == "among" || batches.iter().all(Option::is_some);
        };
        let mut free = Vec::from_iter((0..list.len()).filter(|&place| batches[place].is_none()));
        // Steps that can be anything lose nothing by taking the free calls in order.
        free.truncate(if step.is_none() { 1 } else { list.len() });
        let takes = |place: usize| {
            batches[place] = Some(batch);
            let works =
                step.is_none_or(|it| self.fits(it, list[place])) && self.pairs(rest, list, batches);
            batches[place] = None;
            works
        };
        free.into_iter().any(takes)
            || ((step.is_none() || self.verb == "includes") && self.pairs(rest, list, batches))
    }

    fn fits(&self, step: &Call, item: &Call) -> bool {
        let (Some(actual), Some(expected)) = (&step.args, &item.args) else {
            return step.name == item.name;
        };
        match self.comparing {
            " by x" => actual.get("x") == expected.get("x"),
            _ if step.name != item.name => false,
            " loosely" => expected.iter().all(|(key, value)| actual.get(key) == Some(value)),
            " by @name" => true,
            _ => actual == expected,
        }
    }
}
