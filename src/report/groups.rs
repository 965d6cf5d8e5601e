//! The groups of a check, side by side.

use super::style::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, WIDTH, fit, pad, paint, width};
use super::wording;
use crate::limits;
use crate::summary::{GroupRule, GroupSummary, RuleSummary, Summary};
use crate::text::plural;

/// A longer rule gets a line of its own.
const RULE_COLUMNS: usize = 32;
/// Of a group's name, where each group has a line. That keeps the line within 80 columns.
const NAME_COLUMNS: usize = 40;

/// One figure for each group.
pub struct Row<'s> {
    pub label: &'s str,
    pub is_rule: bool,
    pub cells: Vec<Cell>,
}

pub struct Cell {
    pub text: String,
    pub sign: Sign,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    None,
    Meets,
    Caution,
    Misses,
}

/// As many as a report shows. If there are more, those that fail come before those that pass.
pub fn shown(summary: &Summary) -> Vec<&GroupSummary> {
    let mut groups = Vec::from_iter(&summary.groups);
    if groups.len() > limits::GROUPS_SHOWN {
        groups.sort_by_key(|group| (group.passed, std::cmp::Reverse(group.runs)));
        groups.truncate(limits::GROUPS_SHOWN);
    }
    groups
}

/// What there is to say of the groups that are not [`shown`].
pub fn others(summary: &Summary) -> Option<String> {
    let more = summary.groups.len().checked_sub(limits::GROUPS_SHOWN).filter(|&more| more > 0)?;
    let failing = summary.groups.iter().filter(|group| !group.passed).count();
    let failing = failing.saturating_sub(limits::GROUPS_SHOWN);
    Some(format!("and {}, {failing} failing; the JSON report has all", plural(more, "more group")))
}

pub fn rows<'s>(summary: &'s Summary, groups: &[&GroupSummary]) -> Vec<Row<'s>> {
    let figure = |label, text: &dyn Fn(&GroupSummary) -> Option<String>| {
        let cell = |group: &&GroupSummary| Cell {
            text: text(group).unwrap_or_else(|| "–".to_owned()),
            sign: Sign::None,
        };
        let cells = groups.iter().map(cell).collect();
        groups.iter().any(|it| text(it).is_some()).then_some(Row { label, is_rule: false, cells })
    };
    let rules = summary.rules.iter().enumerate().map(|(index, rule)| {
        let cells = groups.iter().map(|group| rule_cell(rule, &group.rules[index])).collect();
        Row { label: &rule.rule, is_rule: true, cells }
    });
    let before = figure("runs", &|group| {
        let crashed = (group.crashed > 0).then(|| format!(", {} crashed", group.crashed));
        Some(format!("{}{}", group.runs, crashed.unwrap_or_default()))
    });
    // Groups may differ in their trials, and only figures for one k can be compared.
    let depths = groups.iter().filter_map(|it| Some(it.grade.as_ref()?.rates.pass_k.len()));
    let k = depths.filter(|&k| k > 1).min().unwrap_or(0);
    let after = [
        figure("grade", &|group| {
            let grade = group.grade.as_ref()?;
            let (runs, rate) = (grade.passed + grade.failed, wording::rate(&grade.rates));
            Some(format!("{}/{runs} {rate}", grade.passed))
        }),
        figure("pass^k", &|group| {
            let chance = group.grade.as_ref()?.rates.pass_k.get(k.checked_sub(1)?)?;
            Some(format!("k={k} {chance:.3}"))
        }),
        figure("steps", &|it| Some(format!("p50 {}  p95 {}", it.steps.p50, it.steps.p95))),
    ];
    before.into_iter().chain(rules).chain(after.into_iter().flatten()).collect()
}

fn rule_cell(rule: &RuleSummary, own: &GroupRule) -> Cell {
    let runs = own.passed + own.failed;
    let figures = format!("{}/{runs} {}", own.passed, wording::rate(&own.rates));
    let is_untriggered =
        own.failed == 0 && (runs == 0 || !rule.of_triggered && own.untriggered == runs);
    let (text, sign) = match (own.ok, rule.warn) {
        _ if is_untriggered => ("never triggered".to_owned(), Sign::Caution),
        (true, _) => (figures, Sign::Meets),
        (false, true) => (figures, Sign::Caution),
        (false, false) => (figures, Sign::Misses),
    };
    Cell { text, sign }
}

impl Cell {
    fn width(&self) -> usize {
        width(&self.text) + 2
    }

    fn painted(&self, columns: usize) -> String {
        let (style, sign) = match self.sign {
            Sign::None => (PLAIN, " "),
            Sign::Meets => (GOOD, "✓"),
            Sign::Caution => (CAUTION, "!"),
            Sign::Misses => (BAD, "✗"),
        };
        format!("{} {}", paint(style, sign), pad(&self.text, columns.saturating_sub(2)))
    }
}

/// A column for each group if they fit, and otherwise a line for each under every rule.
pub fn text(summary: &Summary) -> Vec<String> {
    let Some(by) = &summary.by else { return Vec::new() };
    let (title, groups) = (fit(&format!("by {by}"), WIDTH), shown(summary));
    let rows = rows(summary, &groups);
    let table =
        in_columns(&title, &groups, &rows).unwrap_or_else(|| in_lines(&title, &groups, &rows));
    let others = others(summary).map(|note| format!("  {}", paint(DIM, &note)));
    [String::new()].into_iter().chain(table).chain(others).collect()
}

fn in_columns(title: &str, groups: &[&GroupSummary], rows: &[Row]) -> Option<Vec<String>> {
    let labels = rows.iter().map(|row| width(row.label) + 2).filter(|&it| it <= RULE_COLUMNS + 2);
    let labels = labels.fold(width(title), usize::max);
    let columns = Vec::from_iter(groups.iter().enumerate().map(|(at, group)| {
        rows.iter().map(|row| row.cells[at].width()).fold(width(group.name()) + 2, usize::max)
    }));
    if labels + columns.iter().map(|columns| columns + 2).sum::<usize>() > WIDTH {
        return None;
    }
    let names = groups.iter().zip(&columns).map(|(it, &columns)| {
        format!("    {}{}", paint(BOLD, it.name()), pad("", columns - 2 - width(it.name())))
    });
    let mut lines = vec![paint(BOLD, &pad(title, labels)) + &String::from_iter(names)];
    for row in rows {
        let mut label = format!("  {}", fit(row.label, WIDTH - 2));
        if width(&label) > labels {
            lines.push(std::mem::take(&mut label));
        }
        let cells = row.cells.iter().zip(&columns);
        let cells = cells.map(|(cell, &columns)| format!("  {}", cell.painted(columns)));
        lines.push(pad(&label, labels) + &String::from_iter(cells));
    }
    Some(lines)
}

fn in_lines(title: &str, groups: &[&GroupSummary], rows: &[Row]) -> Vec<String> {
    let names = groups.iter().map(|it| width(it.name())).filter(|&it| it <= NAME_COLUMNS);
    let names = names.max().unwrap_or(0);
    let mut lines = vec![paint(BOLD, title)];
    for row in rows {
        lines.push(format!("  {}", fit(row.label, WIDTH - 2)));
        for (group, cell) in groups.iter().zip(&row.cells) {
            // Long names often differ only at their ends, so none is cut.
            let mut name = format!("    {}", pad(group.name(), names));
            if width(group.name()) > names {
                lines.push(std::mem::replace(&mut name, pad("", names + 4)));
            }
            lines.push(format!("{name}  {}", cell.painted(0)));
        }
    }
    lines
}
