//! A matcher with its names resolved and its literals read, still in the shape in which it is written.
//!
//! Two things are made from it: the formula that decides it, and the noun that sentences call it by.

use super::action_test::{CommandTest, Target};
use super::atoms::Atom;
use super::names::Name;
use super::predicate::Check;
use super::probe::{Place, Want};
use crate::diagnostic::Span;
use crate::field::Expr;
use crate::formula::Formula;
use crate::run::{EventKind, Status};

pub struct MatcherTree {
    pub node: Node,
    pub span: Span,
}

pub enum Node {
    Tool(Name),
    /// A use of a `let`, with the formula that it stands for.
    Let {
        name: String,
        formula: Formula<Atom>,
    },
    /// `any`, `user`, `assistant` or `span`.
    Kind(EventKind),
    /// Each pattern, after what a sentence calls it.
    Shell {
        commands: Vec<(String, CommandTest)>,
        except: Vec<(String, CommandTest)>,
    },
    /// `writes` or `reads`, likewise.
    File(String, Target),
    Status(Status, Box<MatcherTree>),
    Where(Box<MatcherTree>, Vec<Condition>),
    Either(Vec<MatcherTree>),
    Except(Box<MatcherTree>, Vec<MatcherTree>),
}

pub enum Condition {
    Test(Box<TestTree>),
    Not(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
}

pub struct TestTree {
    pub left: Expr,
    pub check: Check,
    pub span: Span,
    /// What it needs of the input, and where it asks.
    pub wants: Vec<(Want, Place)>,
}

impl MatcherTree {
    pub fn every_step(span: Span) -> Self {
        Self { node: Node::Kind(EventKind::Step), span }
    }
}
