//! Tests that would read something other than they seem to.

use indexmap::IndexMap;

use super::types;
use crate::compile::lower::context::{Lowerer, Owner};
use crate::compile::tree::{Condition, TestTree};
use crate::diagnostic::{Code, Fault, Replacement, Span};
use crate::field::{Check, Expr, Function};
use crate::json::quote;
use crate::syntax::ast::{self, Comparison, ExprKind, Literal};
use crate::syntax::{FACTS, spell_key};
use crate::text::closest;

impl Lowerer<'_> {
    fn source(&self, span: Span) -> &str {
        self.program.sources.text(span)
    }

    /// The first word of a field that is written with no `.` or `@` before it.
    fn bare_root<'e>(&self, expr: &'e ast::Expr) -> Option<&'e str> {
        let ExprKind::Field { root, .. } = &expr.node else { return None };
        let has_dot = self.source(expr.span).trim_start_matches(['(', ' ']).starts_with('.');
        (!has_dot && !root.node.starts_with('@')).then_some(root.node)
    }

    /// `status == pending` may mean a string or a field, and a wrong guess would check nothing.
    pub fn refuse_bare_word(&self, test: &ast::Test, owner: Owner) -> Result<(), Fault> {
        let Some(right) = test.right() else { return Ok(()) };
        let items = match &right.node {
            ExprKind::List(items) => &items[..],
            _ => std::slice::from_ref(right),
        };
        let is_ambiguous = |root: &&str| owner != Owner::Run || !FACTS.contains(root);
        let mut bare =
            items.iter().filter_map(|it| Some((it, self.bare_root(it).filter(is_ambiguous)?)));
        let Some((item, root)) = bare.next() else { return Ok(()) };
        let text = self.program.text(item.span);
        let is_whole = item.span == right.span;
        let means_field = !item.path().is_empty()
            || match &test.check {
                ast::Check::Compare(operator, _) => operator.is_order(),
                ast::Check::In(_) | ast::Check::ContainsAll(_) => is_whole,
                _ => false,
            };
        let string = (quote(&text), "the string");
        let field = match (root, owner) {
            ("meta", Owner::Event | Owner::Element) if !item.path().is_empty() => {
                (format!("@{text}"), "the run's metadata")
            }
            (_, Owner::Run) => (format!("meta.{text}"), "the run's metadata"),
            _ => (format!(".{text}"), "the field"),
        };
        let constant =
            ["true", "false", "null"].into_iter().find(|it| it.eq_ignore_ascii_case(&text));
        let constant = constant.or((text == "None").then_some("null"));
        let fact =
            closest(root, FACTS.iter().copied()).filter(|_| owner == Owner::Run && means_field);
        let [first, second] = match (constant, fact) {
            (Some(constant), _) => [(constant.to_owned(), "the constant"), string],
            (_, Some(fact)) => [(text.replacen(root, fact, 1), "the fact"), string],
            _ if root.contains('*') => [(text.replace('*', " * "), "the product"), string],
            _ if means_field => [field, string],
            _ => [string, field],
        };
        let message = format!("`{text}` could be a string or a field");
        let hint =
            format!("write `{}` for {}, or `{}` for {}", first.0, first.1, second.0, second.1);
        Err(Fault::new(Code::UnexpectedToken, message, item.span, "say which")
            .hint(hint)
            .fix(Replacement::new(item.span, first.0))
            .other_fix(Replacement::new(item.span, second.0)))
    }

    /// The errors and warnings of a test that release 0.1 could not have had.
    pub fn vet_new_test(
        &mut self,
        test: &ast::Test,
        left: &Expr,
        check: &Check,
    ) -> Result<(), Fault> {
        let is_literal = |it: &ast::Expr| matches!(it.node, ExprKind::Literal(_));
        let is_old = match &test.check {
            ast::Check::Present | ast::Check::Matches { .. } => true,
            ast::Check::Compare(_, right) => is_literal(right),
            ast::Check::In(right) => {
                matches!(&right.node, ExprKind::List(it) if it.iter().all(is_literal))
            }
            ast::Check::Contains(right) => {
                matches!(right.node, ExprKind::Literal(Literal::String(_)))
            }
            ast::Check::ContainsAll(_) => false,
        };
        if is_old && left.is_plain() {
            return Ok(());
        }
        self.vet_first_word(test)?;
        let sides = Vec::from_iter([left].into_iter().chain(check.operands()));
        if sides.iter().all(|side| side.is_fixed()) {
            return Err(self.constant_test(test));
        }
        self.warn_of_pairs(&sides, test.span);
        types::require_comparable(
            left,
            check,
            test.span,
            test.right().map_or(test.span, |it| it.span),
        )
    }

    /// `price*quantity` is the name of one field.
    pub fn warn_of_star(&mut self, root: &ast::Text) {
        if root.node.starts_with('"') || !root.node.trim_matches('*').contains('*') {
            return;
        }
        let (message, spaced) =
            (format!("`{}` is one name", root.node), root.node.replace('*', " * "));
        let fault = Fault::new(Code::StarInField, message, root.span, "not a product")
            .hint(format!("write `{spaced}`, or quote the name if a field has it"));
        self.faults.warnings.push(fault.fix(Replacement::new(root.span, spaced)));
    }

    /// `time(output) < time(meta.due)` is an order of two tools, as it always was.
    pub fn function_as_tool(
        &self,
        inner: &ast::Matcher,
        conditions: &[ast::Condition],
    ) -> Option<Fault> {
        let (ast::MatcherKind::Name(name), [ast::Condition::Test(test)]) =
            (&inner.node, conditions)
        else {
            return None;
        };
        let is_function = Function::ALL.iter().any(|function| function.name() == *name);
        let is_fact = self.bare_root(&test.left).is_some_and(|root| FACTS.contains(&root));
        (is_function && is_fact && test.right().is_none()).then(|| {
            let message = format!("`{name}` is taken for a tool's name");
            Fault::new(Code::UnlikelyToolName, message, inner.span, "not the function")
                .hint("to compare facts, subtract: `time(output) - time(meta.due) < 0`; or quote the name if a tool has it")
        })
    }

    /// `24h < .age` and `"admin" in .roles` start with a field.
    fn vet_first_word(&mut self, test: &ast::Test) -> Result<(), Fault> {
        let mut first = &test.left;
        while let ExprKind::Arithmetic(_, operands) = &first.node {
            first = &operands[0];
        }
        let Some(word) = self.bare_root(first).filter(|_| first.path().is_empty()) else {
            return Ok(());
        };
        let message = format!("at the start of a test, `{word}` is the name of a field");
        let turned = self.turned_around(test).filter(|_| first.span == test.left.span);
        let as_field = Replacement::new(first.span, format!(".{word}"));
        let hint = match &turned {
            Some(it) => format!("for the value write `{it}`, and for the field `.{word}`"),
            None => format!("put the value later or in a `let`; for the field write `.{word}`"),
        };
        let fault =
            Fault::new(Code::MisplacedValue, message, first.span, "not a value here").hint(hint);
        let fault = match turned {
            Some(turned) => fault.fix(Replacement::new(test.span, turned)).other_fix(as_field),
            None => fault,
        };
        if crate::syntax::is_literal(word) {
            return Err(fault);
        }
        let key = word.trim_matches('"');
        let has_constants = test.right().is_none_or(|it| matches!(it.node, ExprKind::List(_)));
        let is_needless = spell_key(key) == key || matches!(test.check, ast::Check::In(_));
        if key != word && is_needless && !has_constants {
            self.faults.warnings.push(fault.with_code(Code::QuotedField));
        }
        Ok(())
    }

    /// The same test with its sides swapped.
    fn turned_around(&self, test: &ast::Test) -> Option<String> {
        let (left, right) = (self.source(test.left.span), test.right()?);
        let text = self.source(right.span);
        let text = text.strip_prefix('.').filter(|it| !it.starts_with('"')).unwrap_or(text);
        let operator = match &test.check {
            ast::Check::Compare(Comparison::Less, _) => Comparison::Greater,
            ast::Check::Compare(Comparison::AtMost, _) => Comparison::AtLeast,
            ast::Check::Compare(Comparison::Greater, _) => Comparison::Less,
            ast::Check::Compare(Comparison::AtLeast, _) => Comparison::AtMost,
            ast::Check::Compare(operator, _) => *operator,
            ast::Check::In(_) if matches!(right.node, ExprKind::Field { .. }) => {
                return Some(format!("{text}[*] == {left}"));
            }
            _ => return None,
        };
        Some(format!("{text} {} {left}", operator.symbol()))
    }

    fn constant_test(&self, test: &ast::Test) -> Fault {
        let message = "this test reads no field";
        let fault =
            Fault::new(Code::MisplacedValue, message, test.span, "the same for every event");
        let ExprKind::Literal(Literal::Number(digits)) = test.left.node else { return fault };
        fault
            .hint(format!("for a field of that name, write `{}`", quote(digits)))
            .fix(Replacement::new(test.left.span, quote(digits)))
    }

    /// `items[*].price > .items[*].cap` sets every price against every cap.
    pub fn warn_of_pairs(&mut self, sides: &[&Expr], span: Span) {
        let repeated = |lists: Vec<Expr>| {
            let mut seen = indexmap::IndexSet::new();
            lists.into_iter().find(|list| !seen.insert(list.clone()))
        };
        let across = sides.iter().take(2).flat_map(|side| side.lists()).collect();
        let inner = sides.iter().flat_map(|side| side.descendants());
        let mut inner = inner.filter(|it| matches!(it, Expr::Apply(..))).map(Expr::lists);
        if let Some(list) = repeated(across).or_else(|| inner.find_map(repeated)) {
            let hint = format!("inside `{list}[?…]`, all fields are those of one element");
            self.faults.warnings.push(chosen_apart(&list, span).hint(hint));
        }
    }

    /// `pay[*].id ~ /^card/ and pay[*].amount > 200` holds of a cheap card and a dear voucher.
    pub fn warn_of_lists(&mut self, parts: &[Condition]) {
        let mut by_list = IndexMap::<Expr, IndexMap<usize, &TestTree>>::new();
        for (at, part) in parts.iter().enumerate() {
            for test in
                wanted_tests(part).into_iter().filter(|it| self.source(it.span).contains("[*]"))
            {
                for list in test.left.lists() {
                    by_list.entry(list).or_default().entry(at).or_insert(test);
                }
            }
        }
        for (list, tests) in by_list.iter().filter(|(_, tests)| tests.len() > 1) {
            let span = tests[0].span.to(tests[tests.len() - 1].span);
            let is_one_stretch = tests.keys().zip(tests.keys().skip(1)).all(|(a, b)| a + 1 == *b)
                && tests.keys().all(|&at| matches!(parts[at], Condition::Test(_)));
            let joined = self.as_filter(tests.values().copied(), span).filter(|_| is_one_stretch);
            let example = joined.clone().unwrap_or_else(|| format!("len({list}[?… and …]) > 0"));
            let fault =
                chosen_apart(list, span).hint(format!("to test one element, write `{example}`"));
            self.faults.warnings.push(fault.fix(joined.map(|it| Replacement::new(span, it))));
        }
    }

    /// The tests as one filter, if each starts with its list and has constants on the right.
    fn as_filter<'t>(
        &self,
        tests: impl Iterator<Item = &'t TestTree>,
        span: Span,
    ) -> Option<String> {
        let (mut list, mut inner, mut end) = ("", Vec::new(), span.start);
        for test in tests {
            let between = self.source(span.with(end..test.span.start)).trim();
            let (before, rest) = self.source(test.span).split_once("[*]")?;
            let is_simple = test.left.as_field().is_some() && test.check.is_plain(&test.left);
            if !is_simple || !matches!(between, "" | "," | "and") {
                return None;
            }
            let is_word = |it: &&str| it.starts_with(char::is_alphabetic) && !it.starts_with("not");
            inner.push(
                rest.strip_prefix('.').filter(is_word).map_or(format!("@{rest}"), Into::into),
            );
            (list, end) = (before, test.span.end);
        }
        Some(format!("len({list}[?{}]) > 0", inner.join(" and ")))
    }
}

/// Those outside every `not`.
fn wanted_tests(condition: &Condition) -> Vec<&TestTree> {
    match condition {
        Condition::Test(test) => vec![test],
        Condition::Not(_) => Vec::new(),
        Condition::And(parts) | Condition::Or(parts) => {
            parts.iter().flat_map(wanted_tests).collect()
        }
    }
}

fn chosen_apart(list: &Expr, span: Span) -> Fault {
    let message = format!("each `{list}[*]` here chooses its own element");
    Fault::new(Code::ElementsApart, message, span, "they need not be the same one")
}
