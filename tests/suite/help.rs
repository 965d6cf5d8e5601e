//! `--help` and completions.

use crate::support::trajc;

/// The words that start `command` and each command under it.
fn commands(command: &[String]) -> Vec<Vec<String>> {
    let help = help(command);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next()).filter(|it| *it != "help");
    let under = names.flat_map(|name| commands(&[command, &[name.to_owned()]].concat()));
    under.chain([command.to_vec()]).collect()
}

fn help(command: &[String]) -> String {
    trajc(&Vec::from_iter(command.iter().map(String::as_str).chain(["--help"])), "").stdout
}

#[test]
fn every_command_has_an_example_of_itself() {
    let commands = commands(&[]);
    assert!(commands.contains(&vec!["guard".into(), "mcp".into()]), "{commands:?}");
    for command in commands {
        let help = help(&command);
        let examples = help.split_once("\nExample").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("trajc {}", command.join(" "))), "{help}");
    }
}

#[test]
fn every_shell_learns_the_flags() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let output = trajc(&["completions", shell], "");
        assert!(output.status == 0 && output.stdout.contains("print-settings"), "{shell}");
    }
    trajc(&["completions", "tcsh"], "").assert_refused(&["bash"]);
}
