//! Programs whose job is to run another.

struct Wrapper {
    /// The program, and its subcommand if it needs one.
    name: &'static [&'static str],
    /// Its flags that take the next word as their value.
    valued: &'static str,
    /// Plain words of its own before the command.
    operands: usize,
}

const fn wrapper(name: &'static [&'static str], valued: &'static str) -> Wrapper {
    Wrapper { name, valued, operands: 0 }
}

const WRAPPERS: &[Wrapper] = &[
    wrapper(&["sudo"], "-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir"),
    wrapper(&["doas"], "-u -C"),
    wrapper(&["env"], "-u -C --unset --chdir"),
    wrapper(&["time"], "-f -o --format --output"),
    Wrapper { operands: 1, ..wrapper(&["timeout"], "-s -k --signal --kill-after") },
    wrapper(&["xargs"], "-I -n -P -d -a -E -L -s --max-args --max-procs --delimiter --arg-file"),
    wrapper(&["nice"], "-n --adjustment"),
    wrapper(&["nohup"], ""),
    wrapper(&["exec"], "-a"),
    wrapper(&["command"], "-v -V"),
    wrapper(&["stdbuf"], "-i -o -e"),
    wrapper(&["npx"], "-p --package -w --workspace"),
    wrapper(&["poetry", "run"], ""),
    wrapper(
        &["uv", "run"],
        "-p -w --python --with --with-requirements --with-editable --project --directory \
         --package --extra --group --only-group --no-group --env-file --index",
    ),
];

const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh"];

/// The words of a command that name a program, and the scripts that it hands to a shell.
///
/// `input` is the text that it is given as standard input.
pub fn unwrap(words: &[String], input: Option<&str>) -> (Vec<usize>, Vec<String>) {
    let (mut programs, mut scripts) = (Vec::new(), Vec::new());
    let mut next = Some(0);
    while let Some((at, word)) = next.and_then(|at| Some((at, words.get(at)?))) {
        programs.push(at);
        let (program, rest) = (base_name(word), &words[at + 1..]);
        let skipped = match program {
            _ if is_assignment(word) => Some(0),
            _ if SHELLS.contains(&program) => {
                scripts.extend(shell_script(rest, input).map(str::to_owned));
                None
            }
            "eval" => {
                scripts.push(rest.join(" "));
                None
            }
            "find" => rest
                .iter()
                .position(|word| ["-exec", "-execdir"].contains(&&**word))
                .map(|flag| flag + 1),
            _ if is_python(program) => python_module(rest),
            _ => WRAPPERS.iter().find_map(|wrapper| wrapper.own_words(program, rest)),
        };
        next = skipped.map(|skipped| at + 1 + skipped);
    }
    (programs, scripts)
}

impl Wrapper {
    /// How many of the words after `program` are the wrapper's, if `program` is this wrapper.
    fn own_words(&self, program: &str, rest: &[String]) -> Option<usize> {
        let (name, subcommand) = self.name.split_first()?;
        if *name != program || !rest.iter().take(subcommand.len()).eq(subcommand) {
            return None;
        }
        Some(past_flags(rest, subcommand.len(), |flag| self.takes_value(flag)) + self.operands)
    }

    fn takes_value(&self, flag: &str) -> bool {
        // In a cluster such as `-Eu`, the last letter decides. In `-uroot` the value is attached.
        let is_valued = |flag: &str| self.valued.split(' ').any(|valued| valued == flag);
        if flag.starts_with("--") {
            return is_valued(flag);
        }
        let first =
            flag.char_indices().skip(1).find(|(_, letter)| is_valued(&format!("-{letter}")));
        first.is_some_and(|(at, _)| at + 1 == flag.len())
    }
}

fn past_flags(words: &[String], mut at: usize, takes_value: impl Fn(&str) -> bool) -> usize {
    while let Some(flag) = words.get(at).filter(|word| word.starts_with('-')) {
        at += 1 + usize::from(takes_value(flag));
    }
    at
}

/// Whether `word` starts like `A=`, `A+=` or `A[1]=`.
pub fn is_assignment(word: &str) -> bool {
    let rest = word.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let is_element = || rest.starts_with('[') && (rest.contains("]=") || rest.contains("]+="));
    rest.len() < word.len() && (rest.starts_with('=') || rest.starts_with("+=") || is_element())
}

fn is_python(program: &str) -> bool {
    program
        .strip_prefix("python")
        .is_some_and(|version| version.chars().all(|c| c.is_ascii_digit() || c == '.'))
}

/// Where the module stands in `python -u -m pytest`.
fn python_module(rest: &[String]) -> Option<usize> {
    let flags = &rest[..past_flags(rest, 0, |flag| ["-W", "-X"].contains(&flag)).min(rest.len())];
    flags.iter().position(|flag| flag == "-m").map(|flag| flag + 1)
}

/// The script in `bash -euo pipefail -c SCRIPT`, or the input of a shell that is given no file.
fn shell_script<'w>(rest: &'w [String], input: Option<&'w str>) -> Option<&'w str> {
    let is_short = |flag: &str| flag.starts_with('-') && !flag.starts_with("--");
    let end = past_flags(rest, 0, |flag| is_short(flag) && flag.ends_with(['o', 'O']));
    let has = |letter| rest.iter().take(end).any(|flag| is_short(flag) && flag.contains(letter));
    match rest.get(end) {
        operand if has('c') => operand.map(String::as_str),
        Some(file) if !has('s') && file != "/dev/stdin" => None,
        _ => input,
    }
}

/// `rm` for `/bin/rm`.
pub fn base_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}
