//! Shows the values behind one computed test: "n is 2, but max(0, 3 − 1 × 2) is 1, where …".

use std::cell::RefCell;

use indexmap::IndexSet;

use crate::field::{Check, Expr, Fields, Function, Last, Operator, Segment, Value, decide};
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::text::{list, shorten};

/// The values that are shown of one `[*]`, and the operands that are named after "where".
const MOST_VALUES: usize = 6;
const MOST_OPERANDS: usize = 8;
const NAME_CHARACTERS: usize = 100;
const WORKING_CHARACTERS: usize = 200;

pub struct Working<'w, S> {
    subject: &'w S,
    /// Where a `last` got its value, or why it has none: "from step 2".
    source: &'w dyn Fn(&Last) -> String,
    /// The operands whose values have been put in their place.
    operands: RefCell<IndexSet<Expr>>,
}

impl<'w, S: Fields> Working<'w, S> {
    pub fn new(subject: &'w S, source: &'w dyn Fn(&Last) -> String) -> Self {
        Self { subject, source, operands: RefCell::default() }
    }

    pub fn clause(self, left: &Expr, check: &Check) -> String {
        let judgement = decide(self.subject, left, check);
        let mut clause = self.side(left);
        let rights =
            || list(check.operands().iter().take(MOST_VALUES).map(|it| self.side(it)), "and");
        let is_constant = check.operands().iter().all(|it| it.as_constant().is_some());
        clause += &match check {
            Check::Compare(_, _) if is_constant && judgement.problem.is_some() => String::new(),
            Check::Compare(operator, right) if is_constant && !left.is_many() => {
                match if judgement.holds { *operator } else { operator.opposite() } {
                    _ if self.value(left).is_none() => String::new(),
                    Comparison::Equal => String::new(),
                    Comparison::NotEqual => format!(", not {right}"),
                    order => format!(", which is {} {right}", order.english()),
                }
            }
            Check::In(items) if !judgement.holds && !items.is_empty() => {
                let shown = items.iter().take(MOST_VALUES).map(|it| self.item(it));
                let more = (items.len() > MOST_VALUES).then(|| "another of the list".to_owned());
                format!(", not {}", list(shown.chain(more), "or"))
            }
            _ if is_constant => String::new(),
            Check::Compare(_, right) if self.value(left) == self.value(right) => {
                format!(", and {}", rights())
            }
            Check::Compare(..) => format!(", but {}", rights()),
            _ => format!(", {} {}", if judgement.holds { "and" } else { "but" }, rights()),
        };
        if let Check::Compare(_, right) = check {
            clause.extend(self.difference(left, right));
        }
        match self.legend() {
            legend if legend.is_empty() => clause,
            legend => format!("{clause}, where {}", list(legend, "and")),
        }
    }

    /// What two sets do not share, which is hard to spot in two lists.
    fn difference(&self, left: &Expr, right: &Expr) -> Option<String> {
        let [ours, theirs] = [left, right].map(|expr| {
            let mut items = None;
            self.subject.each(expr, |value| {
                let set = value.container().filter(|_| value.is_set());
                items = set.map(|it| {
                    IndexSet::<_>::from_iter(it.items().map(|it| Value::Json(it).shown()))
                });
            });
            items
        });
        let (ours, theirs) = (ours?, theirs?);
        let only =
            |one: &IndexSet<String>, other| list(one.difference(other).take(MOST_VALUES), "and");
        Some(match [only(&ours, &theirs), only(&theirs, &ours)].each_ref().map(String::as_str) {
            ["", ""] => return None,
            [first, ""] => format!(": only the first has {first}"),
            ["", second] => format!(": only the second has {second}"),
            [first, second] => {
                format!(": only the first has {first}, and only the second {second}")
            }
        })
    }

    /// "total is 3", for each operand. Naming one may bring in its keys.
    fn legend(&self) -> Vec<String> {
        let operand = |at: usize| self.operands.borrow().get_index(at).cloned();
        (0..MOST_OPERANDS).map_while(operand).map(|it| self.named(&it)).collect()
    }

    fn side(&self, expr: &Expr) -> String {
        match self.value(expr) {
            Some(value) if is_calculation(expr) => {
                format!("{} is {value}", shorten(&self.filled_in(expr), WORKING_CHARACTERS))
            }
            _ => self.named(expr),
        }
    }

    /// `100 (50 × 2)`
    fn item(&self, expr: &Expr) -> String {
        match self.value(expr) {
            Some(value) if is_calculation(expr) => format!("{value} ({})", self.filled_in(expr)),
            _ => self.filled_in(expr),
        }
    }

    /// The expression with values in place of its operands.
    fn filled_in(&self, expr: &Expr) -> String {
        if is_calculation(expr) {
            return expr.spell(&|operand| self.filled_in(operand), sign);
        }
        if expr.as_constant().is_none() {
            self.operands.borrow_mut().insert(expr.clone());
        }
        self.value(expr).unwrap_or_else(|| if expr.is_many() { "" } else { "?" }.to_owned())
    }

    /// "$order.total is 5 (from step 2)"
    fn named(&self, expr: &Expr) -> String {
        let value = self.value(expr);
        let mut sources = IndexSet::new();
        self.follow(expr, value.is_none(), &mut sources);
        let name = shorten(&expr.to_string(), NAME_CHARACTERS).into_owned();
        let statement = match (value, expr) {
            (Some(_), Expr::Last(last)) if last.field.is_none() => format!("there is a {name}"),
            (Some(value), Expr::Len(inner)) if matches!(**inner, Expr::Filter(_)) => {
                format!("{name} is {value}{}", self.counted(inner))
            }
            (Some(value), _) if expr.is_many() => format!("{name} gives {value}"),
            (Some(value), _) => format!("{name} is {value}"),
            (None, Expr::Field(_)) => format!("{name} is missing"),
            (None, _) => format!("{name} has no value"),
        };
        if sources.is_empty() {
            statement
        } else {
            format!("{statement} ({})", list(sources, "and"))
        }
    }

    /// The elements that a filter keeps, by the field that it tests first.
    fn counted(&self, kept: &Expr) -> String {
        let Expr::Filter(filter) = kept else { return String::new() };
        let mut path = vec![Segment::Each];
        if let Some((Expr::Apply(Operator::Path(field), _), _)) = filter.tests.first() {
            path.extend(field.iter().cloned());
        }
        let elements = self.value(&Expr::Apply(Operator::Path(path), vec![kept.clone()]));
        elements.map(|it| format!(" ({it})")).unwrap_or_default()
    }

    /// Finds the sources of its `last`s. Its keys, and the operands of what has no value, are named.
    fn follow(&self, expr: &Expr, is_missing: bool, sources: &mut IndexSet<String>) {
        let name = |operand: &Expr| {
            if !operand.is_fixed() {
                self.operands.borrow_mut().insert(operand.clone());
            }
        };
        match (expr, &expr.operands()[..]) {
            (Expr::Last(last), _) => drop(sources.insert((self.source)(last))),
            (Expr::Apply(Operator::Lookup, _), [base, key]) => {
                self.follow(base, is_missing, sources);
                name(key);
            }
            (Expr::Filter(filter), _) => {
                self.follow(&filter.list, is_missing, sources);
                let inside = expr.operands().into_iter().skip(1).flat_map(Expr::descendants);
                inside.filter(|it| matches!(it, Expr::Last(_) | Expr::Field(_))).for_each(name);
            }
            (Expr::Apply(Operator::Arithmetic(_) | Operator::Function(_), _), operands)
                if is_missing =>
            {
                for &operand in operands {
                    if is_calculation(operand) {
                        self.follow(operand, true, sources)
                    } else {
                        name(operand)
                    }
                }
            }
            (_, operands) => operands.iter().for_each(|it| self.follow(it, is_missing, sources)),
        }
    }

    fn value(&self, expr: &Expr) -> Option<String> {
        let mut values = Vec::new();
        self.subject.any(expr, &mut |value| {
            values.push(if values.len() < MOST_VALUES { value.shown() } else { "…".to_owned() });
            values.len() > MOST_VALUES
        });
        (!values.is_empty()).then(|| values.join(", "))
    }
}

/// Whether it is easiest to follow with numbers in place of its operands.
fn is_calculation(expr: &Expr) -> bool {
    use Function::{Abs, Max, Min, Sum};
    let Expr::Apply(operator, operands) = expr else { return false };
    match operator {
        Operator::Function(Min | Max | Sum) => !operands.iter().any(Expr::is_many),
        Operator::Arithmetic(_) | Operator::Function(Abs) => !expr.is_many(),
        _ => false,
    }
}

fn sign(operator: Arithmetic) -> &'static str {
    match operator {
        Arithmetic::Subtract => "−",
        Arithmetic::Multiply => "×",
        Arithmetic::Add | Arithmetic::Divide => operator.symbol(),
    }
}
