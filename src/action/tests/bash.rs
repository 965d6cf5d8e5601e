//! Generated scripts, run by bash. Each command is a stub that logs its name, and fails if told to.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use fastrand::Rng;

use super::{Action, ActionKind, of_script};

const SCRIPTS: u64 = 150;
/// Each script runs once for each of these chances, in percent, that a stub fails.
const FAILURE_RATES: [u8; 3] = [5, 20, 50];
const STUB: &str = "#!/bin/sh\necho $1 >&9\ncase \" $FAILING \" in *\" $1 \"*) exit 1;; esac\n";

struct Generator {
    random: Rng,
    stubs: usize,
    names: usize,
}

impl Generator {
    fn list(&mut self, depth: u32) -> String {
        let chains = Vec::from_iter((0..self.random.u8(1..=2)).map(|_| self.chain(depth)));
        let options =
            ["", "", "", "set -e\n", "set -o pipefail\n", "set -eo pipefail\n", "set +e\n"];
        options[self.random.usize(..options.len())].to_owned() + &chains.join("\n")
    }

    fn chain(&mut self, depth: u32) -> String {
        let mut chain = self.pipeline(depth);
        while self.random.u8(..3) == 0 {
            chain += [" && ", " && ", " || "][self.random.usize(..3)];
            chain += &self.pipeline(depth);
        }
        if self.random.u8(..20) == 0 { chain + " &" } else { chain }
    }

    fn pipeline(&mut self, depth: u32) -> String {
        let first = self.command(depth);
        match self.random.u8(..10) {
            0 => format!("! {first}"),
            1 | 2 => format!("{first} | {}", self.command(depth)),
            _ => first,
        }
    }

    fn command(&mut self, depth: u32) -> String {
        self.stubs += 1;
        let stub = format!("stub {}", self.stubs);
        if depth == 0 || self.random.bool() {
            let others = ["exit", "exit 0", "exit 1", "false", "true", "return"];
            return match self.random.usize(..40) {
                at @ 0..6 => others[at].to_owned(),
                6 => format!("env A=1 {stub} >out"),
                7 => format!("{stub} <missing"),
                8 => format!("xargs {stub} </dev/null"),
                9 => format!(r"find . -prune -exec {stub} \;"),
                _ => stub,
            };
        }
        self.names += 1;
        let (name, list) = (format!("n{}", self.names), self.list(depth - 1));
        let quoted = format!("'{}'", list.replace('\'', r"'\''"));
        match self.random.u8(..16) {
            0 => format!("( {list}\n)"),
            1 => format!("{{ {list}\n}}"),
            2 => format!("{stub} \"$( {list}\n)\""),
            3 => format!("out=$( {list}\n)"),
            4 => format!("if {list}\nthen {}\nfi", self.list(depth - 1)),
            5 => format!("if {stub}; then {list}\nelse {}\nfi", self.list(depth - 1)),
            6 => format!("for i in 1 2; do {list}\ndone"),
            7 => format!("while {stub}; do {list}\nbreak; done"),
            8 => format!("case a in b) {stub};; a) {list}\n;; esac"),
            9 => format!("{{ {name}() {{ {list}\n}}; {name}; }}"),
            10 => format!("bash -c {quoted}"),
            11 => format!("bash -ec {quoted}"),
            12 => format!("eval {quoted}"),
            13 => format!("( trap {quoted} EXIT; {stub} )"),
            14 => format!("{{ bash <<'{name}'\n{list}\n{name}\n}}"),
            _ => format!("{{ cat <<{name}\n$({stub})\n{name}\n{list}\n}}"),
        }
    }
}

fn stub_of(action: &Action) -> Option<usize> {
    let ActionKind::Command(command) = &action.kind else { return None };
    command.texts().find_map(|text| text.strip_prefix("stub ")?.split(' ').next()?.parse().ok())
}

#[test]
fn bash_agrees() {
    let folder = tempfile::tempdir().unwrap();
    let stub = folder.path().join("stub");
    std::fs::write(&stub, STUB).unwrap();
    std::fs::set_permissions(&stub, std::fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", folder.path().display(), std::env::var("PATH").unwrap());
    let (mut proofs, mut guards) = (0, 0);
    for seed in 0..SCRIPTS {
        let mut generator = Generator { random: Rng::with_seed(seed), stubs: 0, names: 0 };
        let script = generator.list(2);
        let actions = of_script(&script);
        for rate in FAILURE_RATES {
            let failing =
                Vec::from_iter((1..=generator.stubs).filter(|_| generator.random.u8(..100) < rate));
            // The log is a pipe, so reading it to its end waits for commands in the background.
            let output = Command::new("bash")
                .args(["-c", &format!("exec 9>&1 >/dev/null\n{script}")])
                .env_clear()
                .env("PATH", &path)
                .env("FAILING", Vec::from_iter(failing.iter().map(usize::to_string)).join(" "))
                .current_dir(folder.path())
                .stdin(Stdio::null())
                .output()
                .unwrap();
            let log = String::from_utf8(output.stdout).unwrap();
            let ran = Vec::from_iter(log.lines().map(|line| line.parse::<usize>().unwrap()));
            let context = format!("seed {seed}, ran {ran:?}, failing {failing:?}:\n{script}");
            let has_passed = |stub, ran: &[usize]| ran.contains(&stub) && !failing.contains(&stub);
            for (at, &stub) in ran.iter().enumerate() {
                let action = actions.iter().find(|it| stub_of(it) == Some(stub));
                let action = action.unwrap_or_else(|| panic!("{stub} was not seen; {context}"));
                for guard in
                    action.guarded_by.iter().filter_map(|&it| stub_of(&actions[it as usize]))
                {
                    assert!(has_passed(guard, &ran[..at]), "{guard} guards {stub}; {context}");
                    guards += 1;
                }
            }
            let shown =
                actions.iter().filter(|it| it.hidden_by.is_none() && output.status.success());
            for stub in shown.filter_map(stub_of) {
                assert!(has_passed(stub, &ran), "{stub} counts as passed; {context}");
                proofs += 1;
            }
        }
    }
    assert!(proofs > SCRIPTS / 3 && guards > SCRIPTS, "only {proofs} proofs and {guards} guards");
}
