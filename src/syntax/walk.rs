//! What lies inside conditions and expressions, for code that does not care about their forms.

use super::ast::{Check, Condition, Expr, ExprKind, Segment, Test};

impl<'s> Condition<'s> {
    pub fn tests(&self) -> Vec<&Test<'s>> {
        match self {
            Self::Test(test) => vec![test],
            Self::Not(inner) => inner.tests(),
            Self::And(parts) | Self::Or(parts) => parts.iter().flat_map(Self::tests).collect(),
        }
    }
}

impl<'s> Test<'s> {
    pub fn right(&self) -> Option<&Expr<'s>> {
        match &self.check {
            Check::Present => None,
            Check::Compare(_, right)
            | Check::In(right)
            | Check::Contains(right)
            | Check::ContainsAll(right)
            | Check::Matches { regex: right, .. } => Some(right),
        }
    }

    pub fn sides(&self) -> impl Iterator<Item = &Expr<'s>> {
        [&self.left].into_iter().chain(self.right())
    }
}

impl<'s> Expr<'s> {
    /// The path that it ends with.
    pub fn path(&self) -> &[Segment<'s>] {
        match &self.node {
            ExprKind::Field { path, .. } | ExprKind::Path(_, path) => path,
            _ => &[],
        }
    }

    /// This expression and all inside it, from left to right, but for those in a `last`'s matcher.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|expr| pending.extend(expr.children().into_iter().rev()))
        })
    }

    fn children(&self) -> Vec<&Self> {
        let mut children: Vec<&Self> = match &self.node {
            ExprKind::Path(base, _) => vec![base],
            ExprKind::Call(_, items) | ExprKind::List(items) | ExprKind::Arithmetic(_, items) => {
                items.iter().collect()
            }
            ExprKind::Object(members) => members.iter().map(|(_, value)| value).collect(),
            ExprKind::Last { by, .. } => by.iter().flatten().flatten().collect(),
            ExprKind::Literal(_)
            | ExprKind::Regex(_)
            | ExprKind::Variable(_)
            | ExprKind::Field { .. } => Vec::new(),
        };
        for segment in self.path() {
            match segment {
                Segment::Filter(it) => {
                    children.extend(it.tests().into_iter().flat_map(Test::sides))
                }
                Segment::Computed(key) => children.push(key),
                Segment::Key(_) | Segment::Index(_) | Segment::Each => {}
            }
        }
        children
    }
}
