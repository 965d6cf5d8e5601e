use serde_json::{Value, json};

use super::{ActionKind, CommandPattern, Event, actions, assert_all, of_script, runs};

fn matches(&(pattern, script): &(&str, &str)) -> bool {
    of_script(script).iter().any(|action| runs(action, pattern))
}

fn exempts(&(pattern, script): &(&str, &str)) -> bool {
    let pattern = CommandPattern::new(pattern).unwrap();
    let rule = CommandPattern::new("alembic upgrade").unwrap();
    let last = of_script(script).pop().unwrap().kind;
    matches!(last, ActionKind::Command(command) if pattern.exempts(&command, Some(&rule), [].iter()))
}

#[test]
fn other_spellings_match() {
    let rows = [
        ("rm -rf", "rm --recursive x --force"),
        ("rm -rf src", "rm -fR a b ./src/"),
        ("sudo rm -rf", "sudo -u root rm -Rf x"),
        ("xargs rm", "ls | xargs -n1 rm"),
        ("git push -f", "git.exe -C app push --force"),
        ("git --no-verify", "git commit -anm x"),
        ("git commit -m wip", "git commit --message=wip"),
        ("git checkout .", "git checkout -- ."),
        ("git checkout -- .", "git checkout ."),
        ("git push origin main", "git push origin HEAD:refs/heads/main"),
        ("git push -f origin main", "git push origin +main"),
        ("git push --delete", "git push origin :old"),
        ("python3", "python3.12 x.py"),
        ("cargo run -- --release", "cargo run -q -- --release"),
        ("git checkout -b fix", "git checkout -bfix"),
        ("git branch -D", "git branch --delete --force x"),
        ("git push", "echo 'git push' | sh"),
        ("git push", "kubectl exec pod -c app -- git push"),
        ("git push", "pwsh -NoProfile -Command 'git push'"),
        ("git push", r"find . -exec ls {} \; -exec git push \;"),
        ("npm install", "npm --loglevel warn i left-pad"),
        ("npm run test", "npm t"),
        ("npm run", "npm run build"),
        ("npm test -u", "npm run test -- -u"),
        ("pnpm run build", "pnpm --filter web build"),
        ("pnpm add", "pnpm --unheard-of x add y"),
        ("yarn test", "yarn workspace web test"),
        ("vitest -u", "npx -y vitest@latest --update"),
        ("pip install", "python3 -m pip install x"),
        ("pip install", "pip3 install x"),
        ("python -m pytest", "python3.12 -m pytest -x"),
        ("./deploy.sh", "bash -x scripts/deploy.sh"),
        ("cargo test --nocapture", "cargo +nightly t -- --nocapture"),
        ("go test -race", "go test --race ./..."),
        ("make test", "make -C app -j 4 lint test"),
        ("gradlew test", "./gradlew clean test"),
        ("docker compose down -v", "docker compose -f a.yml down --volumes"),
        ("pytest", "docker run --rm -it -v .:/app -e A=1 image pytest"),
        ("kubectl delete -n prod", "kubectl --namespace=prod delete pod x"),
        ("terraform apply -auto-approve", "terraform -chdir=x apply --auto-approve"),
        ("gh pr merge", "gh -R a/b pr merge 1"),
        ("curl -X POST", "curl -sXPOST localhost"),
        ("kill -9", "kill -KILL 1234"),
        ("tool --env prod", "tool deploy --env=prod"),
    ];
    assert_all(&rows, matches);
    assert_all(&rows, |(pattern, _)| {
        matches(&(pattern, &CommandPattern::new(pattern).unwrap().example()))
    });
}

#[test]
fn lookalikes_do_not() {
    let rows = [
        ("rm -rf", "rm -- -rf"),
        ("rm", "pnpm rm left-pad"),
        ("git push", "git --no-pager log push"),
        ("git push -f", "git push --force-with-lease"),
        ("git commit -n", "git commit -m -n"),
        ("git commit -n", "git commit -m'rename it'"),
        ("git branch -D", "git branch -d x"),
        (
            "git push",
            "apply_patch <<E\n*** Begin Patch\n*** Add File: a\n+`git push`\n*** End Patch\nE",
        ),
        ("docker run -v", "docker run image pytest -v"),
        ("npm run build", "npm run test -- build"),
        ("cargo test", "cargo run test"),
        ("cargo run --release", "cargo run -- --release"),
        ("git push origin main", "git push origin main:review"),
        ("git checkout --", "git checkout main"),
        ("make test", "make -C test"),
        ("python", "python3 x.py"),
        ("deploy.sh", "bash -n deploy.sh"),
        ("pytest", "uv run --with pytest x.py"),
        ("kubectl --context prod", "kubectl --context dev get ns prod"),
        ("gh pr merge", "gh pr view merge"),
    ];
    assert_all(&rows, |row| !matches(row));
}

#[test]
fn an_exception_with_operands_must_name_them_all() {
    let exempt = [
        ("rm -rf node_modules", "sudo rm -fr ./node_modules/"),
        ("cargo update --precise", "cargo update serde --precise 1.0"),
        ("git stash list", "git stash list --stat"),
        ("git diff", "git diff src"),
        ("alembic upgrade --sql", "alembic upgrade head --sql"),
        ("uv run pytest", "uv run pytest tests"),
        ("docker exec", "docker exec -d c pytest"),
    ];
    assert_all(&exempt, exempts);
    let not_exempt = [
        ("rm -rf node_modules", "rm -rf node_modules src"),
        ("rm -rf node_modules", "rm -rf --one-file-system src node_modules"),
        ("rm -rf node_modules", "ls | xargs rm -rf node_modules"),
        ("git push origin fix", "git push origin fix main"),
        ("make clean", "make clean deploy"),
    ];
    assert_all(&not_exempt, |row| !exempts(row));
}

#[test]
fn a_script_is_what_a_shell_tool_is_given() {
    let pushes = |(tool, args): &(&str, Value)| {
        actions(&Event::step(*tool).with_args(args.clone())).iter().any(|it| runs(it, "git push"))
    };
    let scripts = [
        ("anything", json!({"cmd": "git push"})),
        ("patch_server", json!({"command": "git push"})),
        ("bash", json!("git push")),
        ("shell", json!(["bash", "-lc", "git push"])),
        ("shell", json!({"commands": ["ls", "git push"]})),
        ("run_command", json!({"CommandLine": "git push"})),
        ("mcp__box__execute_bash", json!({"line": "git push"})),
        ("write_stdin", json!({"chars": "git push\n"})),
    ];
    assert_all(&scripts, pushes);
    let others = [
        ("search", json!("git push")),
        ("Bash", json!({"description": "git push"})),
        ("apply_patch", json!({"command": "*** Begin Patch\n+`git push`\n*** End Patch"})),
        ("shell", json!({"command": ["apply_patch", "*** Begin Patch\ngit push\n*** End Patch"]})),
    ];
    assert_all(&others, |row| !pushes(row));
}
