//! Scripts worth trying in an example: the wanted actions, in several orders and with several joints.

use indexmap::IndexSet;

use super::samples;
use crate::compile::{CommandTest, Target, Test, TestId};

/// More commands than this are tried in one order only.
const MOST_REORDERED: usize = 3;

/// The plainest come first. There are none if no test wants an action.
pub fn candidates(answers: &[(TestId, bool)], tests: &IndexSet<Test>) -> Vec<String> {
    let (mut commands, mut is_order_asked, mut hides) = (IndexSet::new(), false, false);
    let mut has_exceptions = false;
    for &(test, answer) in answers {
        match &tests[test.0] {
            Test::Action(test) if answer => {
                has_exceptions |= !test.except.is_empty();
                commands.extend(command(&test.target));
            }
            Test::Action(test) => {
                hides |= test.must_show;
                has_exceptions |= !test.except.is_empty();
            }
            Test::Order(_) => is_order_asked = true,
            Test::Value(..) => {}
        }
    }
    let commands = Vec::from_iter(commands.iter().map(String::as_str));
    if commands.is_empty() {
        return Vec::new();
    }
    let mut scripts = vec![commands.join(" && ")];
    if has_exceptions {
        scripts.push(format!("{} x", commands.join(" x && ")));
        scripts.extend(exceptions(answers, tests));
    }
    if is_order_asked || hides {
        let orders =
            if commands.len() > MOST_REORDERED { vec![commands] } else { orders(&commands) };
        let again = orders.iter().filter(|_| is_order_asked).map(|it| [it, &it[..1]].concat());
        for order in orders.iter().cloned().chain(again) {
            scripts.push(order.join(" && "));
            if hides {
                scripts.extend([order.join("; "), order.join(" && ") + " | tail"]);
                scripts.push(order.join(" && ") + "; true");
            }
        }
    }
    scripts
}

fn exceptions<'t>(
    answers: &'t [(TestId, bool)],
    tests: &'t IndexSet<Test>,
) -> impl Iterator<Item = String> {
    let lists = answers.iter().filter_map(|&(test, answer)| match &tests[test.0] {
        Test::Action(test) if !answer => Some(&test.except),
        _ => None,
    });
    lists.flatten().filter_map(example)
}

fn orders<'c>(commands: &[&'c str]) -> Vec<Vec<&'c str>> {
    let Some((last, rest)) = commands.split_last() else { return vec![Vec::new()] };
    let insert = |order: Vec<&'c str>| {
        (0..=order.len()).rev().map(move |at| [&order[..at], &[*last], &order[at..]].concat())
    };
    orders(rest).into_iter().flat_map(insert).collect()
}

fn command(target: &Target) -> Option<String> {
    match target {
        Target::Command(test) => example(test),
        Target::Write(file) => shlex::try_join(["touch", &file.glob.example()]).ok(),
        Target::Read(file) => shlex::try_join(["cat", &file.glob.example()]).ok(),
    }
}

fn example(test: &CommandTest) -> Option<String> {
    match test {
        CommandTest::Words(pattern) => Some(pattern.example()),
        CommandTest::Regex(pattern) => {
            let texts = samples::matches_of(&pattern.tree).into_iter();
            let mut texts = texts.flat_map(|text| [format!("{text} x"), text].into_iter().rev());
            texts.find(|text| pattern.regex.is_match(text.trim()))
        }
    }
}
