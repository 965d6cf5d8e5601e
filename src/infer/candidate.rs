//! A rule that might go into the spec.

use std::fmt;

use super::spelling::name;

/// Tools are as the trace names them. Fields and whole rules are as a spec spells them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Candidate<'s> {
    Order(Order<'s>),
    /// No step follows this tool.
    Final(&'s str),
    /// A field's values are not made up. It is read in these tools, or with `None` in all.
    Sourced {
        tools: Option<Vec<&'s str>>,
        field: String,
        sources: &'static str,
    },
    Command(String),
    Called(&'s str),
    Never(&'s str),
    Count {
        tool: &'s str,
        most: usize,
    },
    /// The tool succeeds at most once for each value of the key.
    Once {
        tool: &'s str,
        key: String,
    },
    Steps(usize),
    Budget(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Order<'s> {
    /// Any one of these will do.
    pub earlier: Vec<&'s str>,
    pub must_succeed: bool,
    pub later: &'s str,
    pub key: Option<String>,
}

/// The parts of the spec, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Order,
    Sources,
    Commands,
    Counts,
    Budgets,
}

impl Candidate<'_> {
    pub fn section(&self) -> Section {
        match self {
            Self::Order(_) | Self::Final(_) => Section::Order,
            Self::Sourced { .. } => Section::Sources,
            Self::Command(_) => Section::Commands,
            Self::Called(_) | Self::Never(_) | Self::Count { .. } | Self::Once { .. } => {
                Section::Counts
            }
            Self::Steps(_) | Self::Budget(_) => Section::Budgets,
        }
    }
}

impl fmt::Display for Candidate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Order(Order { earlier, must_succeed, later, key }) => {
                let status = if *must_succeed { "ok " } else { "" };
                let earlier: Vec<_> =
                    earlier.iter().map(|tool| format!("{status}{}", name(tool))).collect();
                write!(f, "{} < {}", earlier.join(" | "), name(later))?;
                key.iter().try_for_each(|key| write!(f, " per {key}"))
            }
            Self::Final(tool) => write!(f, "after {}: steps == 0", name(tool)),
            Self::Sourced { tools, field, sources } => {
                let names =
                    tools.as_ref().map(|tools| Vec::from_iter(tools.iter().copied().map(name)));
                match names.as_deref() {
                    None => f.write_str("any")?,
                    Some([only]) => f.write_str(only)?,
                    Some(several) => write!(f, "({})", several.join(" | "))?,
                }
                write!(f, ".{field} from {sources}")
            }
            Self::Called(tool) => write!(f, "called {}", name(tool)),
            Self::Never(tool) => write!(f, "never {}", name(tool)),
            Self::Count { tool, most } => write!(f, "count({}) <= {most}", name(tool)),
            Self::Once { tool, key } => write!(f, "count(ok {}) <= 1 per {key}", name(tool)),
            Self::Steps(most) => write!(f, "steps <= {most}"),
            Self::Command(rule) | Self::Budget(rule) => f.write_str(rule),
        }
    }
}
