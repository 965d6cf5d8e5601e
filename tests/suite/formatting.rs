//! `trajc::format`: its style, and what it keeps of specs whose layout is scrambled at random.

use std::sync::LazyLock;

use fastrand::Rng;
use regex_automata::meta::Regex;
use trajc::{Run, Spec, format};

use crate::model::{Event, Generator};
use crate::properties::seeds;
use crate::support::{json_lines, parse_run, read};

/// One of each construct, and keywords in the places where they are plain words.
const IN_STYLE: &str = r#"tools a, "b.c", when, len
let edit = (Edit | Write) except ok (a | b)
error when (path[0] == 1 or in in [1]) and not (len(@result) > 5s)
warn per: path [*, a?, (b | c)+, d{2}, e{1,3}, f(x){0,}, ...] per path[0], in[*] | len(user)
not (steps in 2..6) or (count(a(path[*] in [-1, "x"])) <= 2 and path []) in 90.5% of runs
after when(x)(y) until "b.c"(not (and) and or[0]): never sh("a", "b")(@code != null)
no repeat[2] within 3 by path[0], @args.in[1] except (a | b) and path [a] else "Stop."
sum((a | b).path[0]) <= 1.5 and a.len(x) from (user(@text !~ /#; +x/i) | any(sum[0]))
if output[0] in [true] then (meta.path[0] contains "a  b") or len(output) > 0
a << (b) since (c) and a -> (b) within 3 and only (a), (b)
never a(rows.1. 2 == 1, rows.1.x.2)
ok sh("a", /^b/i except "a c", /d/)(x) < writes "*.rs"(len(@writes) > 1) | writes since reads "b"
"#;

#[track_caller]
fn assert_formats(text: &str, expected: &str) {
    assert_eq!(format(text).unwrap(), expected);
    assert_eq!(format(expected).unwrap(), expected);
}

#[test]
fn spacing_is_canonical() {
    for seed in seeds().step_by(20) {
        assert_formats(&scramble(IN_STYLE, &mut Rng::with_seed(seed), false), IN_STYLE);
    }
}

#[test]
fn statements_get_a_line_each_and_comments_stay_in_place() {
    assert_formats(
        "\n\n  #top  \n\n\n\na<b;;never c;   # why\n\t# below\n  called d;\n\n\n",
        "#top\n\na < b\nnever c # why\n# below\ncalled d\n",
    );
    assert_formats(" # nothing else", "# nothing else\n");
    assert_formats(" ;\n\n", "");
}

#[test]
fn line_breaks_inside_a_statement_are_kept_and_indented() {
    assert_formats(
        "a<  # first\nb\n# advice\n          else \"x\"\npath[\na(\nx,\n\n\ny\n),\n# last\n  ]",
        "a < # first\n    b\n    # advice\n    else \"x\"\n\
         path [\n    a(\n        x,\n\n        y\n    ),\n    # last\n]\n",
    );
}

#[test]
fn a_semicolon_stays_where_a_line_break_would_not_end_the_statement() {
    assert_formats("a<b per then;never c per or;", "a < b per then;\nnever c per or\n");
    assert_formats("never a;or\n:never b;or:never c", "never a;\nor\n    : never b\nor: never c\n");
}

#[test]
fn the_byte_order_mark_and_the_first_line_ending_are_kept() {
    assert_formats("\u{feff}a<b # c \r\n\r\nnever d\n", "\u{feff}a < b # c\r\n\r\nnever d\r\n");
    assert_formats("a<b\nnever d # c\r\n", "a < b\nnever d # c\n");
}

#[test]
fn only_a_rule_without_a_label_changes_its_name() {
    let spec = Spec::compile(&format("a<b; short :steps<=5").unwrap()).unwrap();
    assert_eq!(spec.rules().collect::<Vec<_>>(), ["a < b", "short"]);
}

#[test]
fn a_spec_has_to_parse_but_not_to_compile() {
    let broken = "never a\nnevr b";
    assert_eq!(
        format(broken).unwrap_err().to_string(),
        Spec::compile(broken).unwrap_err().to_string()
    );
    assert_formats("no loop [1]", "no loop[1]\n");
}

#[test]
fn a_spec_is_not_formatted_past_the_size_limit() {
    let full = format!("a<b #{}\n", "x".repeat((1 << 20) - 6));
    Spec::compile(&full).unwrap();
    assert!(format(&full).unwrap_err().diagnostics()[0].message().contains("would be larger"));
}

#[test]
fn conformance_specs_keep_their_comments_and_verdicts() {
    let mut rng = Rng::with_seed(0);
    let files = ["cases", "shell"].map(|name| read(format!("tests/conformance/{name}.jsonl")));
    for case in files.iter().flat_map(|text| json_lines(text)) {
        assert_survives(case["spec"].as_str().unwrap(), &[parse_run(&case["run"])], &mut rng);
    }
}

#[test]
fn the_examples_keep_their_comments_and_verdicts() {
    for (spec, runs) in [
        ("examples/coding/coding.traj", "examples/coding/runs.jsonl"),
        ("examples/support/support.traj", "examples/support/runs.jsonl"),
        ("tests/conformance/airline.traj", "examples/support/runs.jsonl"),
    ] {
        let runs: Vec<_> = read(runs).lines().map(parse_run).collect();
        (0..3).for_each(|seed| assert_survives(&read(spec), &runs, &mut Rng::with_seed(seed)));
    }
}

#[test]
fn generated_rules_keep_their_comments_and_verdicts() {
    for seed in seeds().step_by(3) {
        let mut generator = Generator::new(seed);
        let (regular, mixed) = (generator.regular(2), generator.mixed(2));
        let text = format!("{regular}; {mixed}\n{}", generator.keyed());
        let runs = [3, 6, 9, 12].map(|length| parse_run(Event::run_json(&generator.run(length))));
        assert_survives(&text, &runs, &mut Rng::with_seed(seed));
    }
}

#[track_caller]
fn assert_survives(text: &str, runs: &[Run], rng: &mut Rng) {
    assert_eq!(format(&scramble(text, rng, false)).unwrap(), format(text).unwrap());

    let scrambled = scramble(text, rng, true);
    let formatted = format(&scrambled).unwrap();
    assert_eq!(format(&formatted).unwrap(), formatted, "{scrambled}");
    assert_eq!(comments(&formatted), comments(&scrambled), "{scrambled}");
    assert!(!formatted.contains("\n\n\n") && !formatted.contains(" \n"), "{formatted}");
    assert_eq!(verdicts(&formatted, runs), verdicts(text, runs), "{scrambled}");
}

/// For each rule on each run: whether it is triggered, and where it fails.
fn verdicts(text: &str, runs: &[Run]) -> Vec<(bool, Option<Option<usize>>)> {
    let spec = Spec::compile(text).unwrap();
    let results = runs.iter().flat_map(|run| spec.check(run).results().to_vec());
    results.map(|result| (result.triggered(), result.witness().map(|at| at.event()))).collect()
}

/// A second lexer, so that a mistake in the real one cannot hide here.
fn tokens(text: &str) -> Vec<&str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let literal = r#"#.*|"(\\.|[^"\\])*"|/(\\.|[^/\\])+/\w*|-?\d+\.\d+\w*"#;
        Regex::new(&format!(r"{literal}|[@-]?[\w*]+(-[\w*]+)*|<<|->|[<>=!]=|!~|\.+|\n|\S")).unwrap()
    });
    TOKEN.find_iter(text).map(|found| &text[found.range()]).collect()
}

fn comments(text: &str) -> Vec<&str> {
    tokens(text).into_iter().filter(|token| token.starts_with('#')).map(str::trim_end).collect()
}

/// The same spec with random spacing and, if `add_lines`, new line breaks and comments.
fn scramble(text: &str, rng: &mut Rng, add_lines: bool) -> String {
    const BREAK_AFTER: &[&str] = &["\n", ";", "<", "<<", "->", "|", "=", ":", ",", "and", "or"];
    const BREAK_BEFORE: &[&str] = &["\n", "|", "and", "or", "then", "per", "else"];
    let (all, mut scrambled, mut depth) = (tokens(text), String::new(), 0);
    for (at, &token) in all.iter().enumerate() {
        scrambled += token;
        depth += i32::from(matches!(token, "(" | "[" | "{"));
        depth -= i32::from(matches!(token, ")" | "]" | "}"));
        let next = all.get(at + 1).copied().unwrap_or("\n");
        let may_break = depth > 0 || BREAK_AFTER.contains(&token) || BREAK_BEFORE.contains(&next);
        while add_lines && may_break && rng.u8(..4) == 0 {
            let comment = format!("#{at} \"a; (b  or \n");
            scrambled += ["\n", "\r\n", " \n\n\n", &comment][rng.usize(..4)];
        }
        let near = &all[at.saturating_sub(1)..all.len().min(at + 2)];
        let may_touch = tokens(&near.concat()) == near;
        scrambled +=
            ["", "", " ", "   ", "\t", "\u{a0}"][rng.usize(if may_touch { 0..6 } else { 2..6 })];
    }
    scrambled
}
