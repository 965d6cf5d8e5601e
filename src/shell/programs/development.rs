//! Version control, package managers, build tools and test runners.

use super::{
    Files, Operands, Row, Runs, program, runner, running, with_files, with_subcommands,
    with_targets,
};

const fn package_manager(names: &'static str, flags: &'static str) -> Row {
    Row { runs: Runs::PackageScript, forwards: true, ..with_subcommands(names, flags) }
}

const NPX: &str = "-p|--package= -w|--workspace= -c|--call= -y|--yes --registry=";
const UV_RUN: &str = "-p|--python= -w|--with= --with-requirements= --with-editable= --project= \
    --directory= --package= --extra= --group= --only-group= --no-group= --env-file= --index= --from= \
    --index-url= --extra-index-url= --default-index= --config-file= --cache-dir= -m|--module";
const PIP_INSTALL: &str = "-r|--requirement< -c|--constraint< -e|--editable -i|--index-url= \
    --extra-index-url= -f|--find-links= -t|--target= -U|--upgrade -y|--yes --user --break-system-packages";

pub const ROWS: &[Row] = &[
    Row {
        folder_flag: "-C",
        ..with_subcommands(
            "git",
            "-C= -c= --git-dir= --work-tree= --namespace= --config-env= -P|--no-pager --paginate --bare \
             --no-optional-locks --no-replace-objects --literal-pathspecs",
        )
    },
    program("git add|stage", "-A|--all -f|--force -u|--update -p|--patch -n|--dry-run"),
    program(
        "git commit",
        "-m|--message= -F|--file< -C|--reuse-message= -c|--reedit-message= -t|--template= --author= --date= \
         --fixup= --squash= --trailer= -n|--no-verify -a|--all -s|--signoff -S|--gpg-sign? -u|--untracked-files? \
         -q|--quiet -v|--verbose --amend --no-edit --allow-empty",
    ),
    Row {
        operands: Operands::Refspecs,
        ..program(
            "git push",
            "-f|--force -d|--delete -u|--set-upstream -n|--dry-run -o|--push-option= -q|--quiet -v|--verbose \
             --repo= --force-with-lease --no-verify --tags --all --mirror",
        )
    },
    program(
        "git pull",
        "-r|--rebase -f|--force -s|--strategy= -X|--strategy-option= --depth= --ff-only",
    ),
    program("git fetch", "-p|--prune -f|--force -t|--tags --depth= --all"),
    program("git clone", "-b|--branch= -o|--origin= --depth="),
    with_files(
        Files::WritesAfterDashes,
        "git checkout",
        "-b= -B= -f|--force -t|--track -p|--patch",
    ),
    program(
        "git switch",
        "-c|--create= -C|--force-create= -f|--force|--discard-changes -d|--detach",
    ),
    Row {
        idle_with: "-S",
        active_with: "-W",
        ..with_files(Files::Writes, "git restore", "-s|--source= -S|--staged -W|--worktree")
    },
    Row {
        idle_with: "--cached -n",
        ..with_files(Files::Removes, "git rm", "-r -f|--force -n|--dry-run --cached")
    },
    Row { idle_with: "-n", ..with_files(Files::Moves, "git mv", "-f|--force -n|--dry-run") },
    Row {
        idle_with: "--check --stat --cached",
        ..with_files(Files::Patches, "git apply", "-p= -R|--reverse")
    },
    Row {
        shorthand: Some(("-D", ["-d", "-f"])),
        ..program(
            "git branch",
            "-d|--delete -D -f|--force -m|--move -c|--copy -C -a|--all -r|--remotes -l|--list -u|--set-upstream-to=",
        )
    },
    program(
        "git tag",
        "-d|--delete -f|--force -a|--annotate -s|--sign -l|--list -m|--message= -F|--file<",
    ),
    program("git clean", "-f|--force -n|--dry-run -d -x -X -e|--exclude="),
    program("git reset", "--hard --soft --mixed -q|--quiet"),
    program(
        "git rebase",
        "-i|--interactive --onto= -x|--exec= -s|--strategy= -X|--strategy-option=",
    ),
    program(
        "git merge",
        "-m|--message= -s|--strategy= -X|--strategy-option= --no-ff --ff-only --squash",
    ),
    program("git cherry-pick,revert", "-n|--no-commit -m|--mainline="),
    program(
        "git log,show,diff",
        "-n|--max-count= --grep= --author= --since|--after= --until|--before= -S= -G= -c -C? --output> --cached|--staged",
    ),
    program("git grep", "-e= -c|--count"),
    program("git config", "--global --local --system -f|--file= -l|--list"),
    with_subcommands("git stash", "-m|--message= -u|--include-untracked -a|--all"),
    with_subcommands("git remote,worktree,submodule,bisect,reflog,lfs", "-f|--force -v|--verbose"),
    Row { always_hides: true, ..running(Runs::Script(0), "git submodule foreach", "") },
    Row { always_hides: true, ..runner("git bisect run", "") },
    // JavaScript
    Row {
        forwards: true,
        ..with_subcommands(
            "npm",
            "-w|--workspace= -C|--prefix= --registry= --loglevel= --tag= --otp= --access= --omit= -g|--global \
             -D|--save-dev -E|--save-exact -f|--force -s|--silent -y|--yes --workspaces --if-present",
        )
    },
    package_manager(
        "pnpm",
        "-F|--filter= -C|--dir= --reporter= --registry= --tag= -r|--recursive -w|--workspace-root -g|--global -D|--save-dev -s|--silent",
    ),
    package_manager("yarn", "workspace= --cwd= --registry= --tag= -D|--dev -s|--silent"),
    package_manager(
        "bun",
        "--cwd= -F|--filter= -e|--eval= -g|--global -d|-D|--dev -b|--bun --silent --watch",
    ),
    Row {
        operands: Operands::Subcommand,
        ..running(Runs::NamedScript, "npm,pnpm,yarn,bun,composer run|run-script", "")
    },
    program("npm install|i|add,uninstall|remove|rm|un|r,test|t|tst,update|up|upgrade", ""),
    program("pnpm,bun install|i,remove|rm|uninstall,update|up|upgrade,test|t", ""),
    program("yarn install,remove,upgrade,up,test,global", ""),
    program(
        "pnpm,yarn,bun add,audit,create,info,init,link,unlink,list,ls,outdated,pack,patch,publish,why",
        "",
    ),
    Row { script_flag: "-c", ..runner("npx,pnpx,bunx", NPX) },
    Row { script_flag: "-c", ..runner("npm,bun exec|x", NPX) },
    runner("pnpm,yarn exec,dlx", "-p|--package="),
    runner("corepack", ""),
    Row {
        idle_with: "-e -p -c --test",
        ..runner(
            "node,tsx,ts-node",
            "-e|--eval= -p|--print= -r|--require= --import= --loader= --env-file< -c|--check",
        )
    },
    with_subcommands("deno", "-A|--allow-all -c|--config="),
    program("jest", "-u|--updateSnapshot -t|--testNamePattern= -c|--config= -i|--runInBand"),
    program("vitest", "-u|--update -t|--testNamePattern= -c|--config= -w|--watch"),
    program("prettier", "-w|--write -c|--check --config="),
    program("eslint", "-c|--config= --ext= --max-warnings= --fix"),
    program("tsc", "-p|--project= -b|--build -w|--watch"),
    // Python
    Row { idle_with: "-c", ..runner("python,py,pypy", "-c= -W= -X= -m -u -V|--version") },
    program(
        "pytest,py.test",
        "-k= -m= -p= -c= -o|--override-ini= -n|--numprocesses= -W= -r= --maxfail= --tb= --ignore= --deselect= --rootdir= \
         -x|--exitfirst -q|--quiet -v|--verbose -s -V|--version -h|--help --co|--collect-only --lf|--last-failed",
    ),
    with_subcommands("pip", "--python= --proxy= --cache-dir= -q|--quiet -v|--verbose"),
    program("pip install,uninstall,download", PIP_INSTALL),
    Row {
        folder_flag: "--directory",
        ..with_subcommands(
            "uv",
            "--directory= --project= -p|--python= --cache-dir= --config-file= -q|--quiet -v|--verbose --offline",
        )
    },
    with_subcommands("uv pip,tool,python", ""),
    program("uv pip install,uninstall", PIP_INSTALL),
    runner("uv run", UV_RUN),
    runner("uv tool run", UV_RUN),
    runner("uvx", UV_RUN),
    with_subcommands(
        "poetry",
        "-C|--directory= -P|--project= -G|--group= -q|--quiet -n|--no-interaction",
    ),
    runner("poetry,pipenv,pdm,hatch,rye run", ""),
    runner("pipx run", "--spec= --python= --pip-args="),
    with_subcommands("conda,mamba,micromamba", "-n|--name= -p|--prefix= -c|--channel= -y|--yes"),
    runner("conda,mamba,micromamba run", "--cwd="),
    runner("pixi run", "-e|--environment= --manifest-path="),
    runner(
        "coverage run",
        "-m|--module --source= --include= --omit= --rcfile= --data-file= --context=",
    ),
    with_subcommands("ruff", "--config= --select= --ignore= --fix --check"),
    Row { forwards: true, ..program("tox,nox", "-e= -s|--session= -c=") },
    with_subcommands("pre-commit", "-a|--all-files -c|--config="),
    // Others
    Row {
        forwards: true,
        ..with_subcommands(
            "cargo,cross",
            "-p|--package= -F|--features= -j|--jobs= -Z= -C= --manifest-path= --target= --target-dir= --profile= \
             --config= --color= --bin= --example= --test= --bench= --exclude= --precise= --registry= -r|--release \
             -q|--quiet -v|--verbose --workspace|--all --locked --offline --frozen --all-features --all-targets",
        )
    },
    program("cargo,cross build|b,check|c,test|t,run|r,doc|d,remove|rm", ""),
    program("cargo clippy", "-D|--deny= -W|--warn= -A|--allow="),
    program("cargo publish", "-n|--dry-run"),
    with_subcommands("cargo nextest,insta", ""),
    running(Runs::Command(1), "rustup run", ""),
    Row {
        has_long_flags: true,
        ..with_subcommands(
            "go",
            "-C= -o= -run= -bench= -count= -tags= -timeout= -ldflags= -coverprofile> -p= -v -race -short -cover -u",
        )
    },
    with_subcommands("go mod,work", ""),
    runner("go tool", ""),
    Row { has_long_flags: true, ..program("gofmt,goimports,java,javac", "") },
    with_targets(
        "make,gmake",
        "-C|--directory= -f|--file|--makefile= -I|--include-dir= -o= -W= -j|--jobs? -n|--dry-run|--just-print \
         -B|--always-make -k|--keep-going -i|--ignore-errors -s|--silent",
    ),
    with_targets("ninja,rake,task", "-C= -f= -j="),
    with_targets(
        "mvn,mvnw",
        "-D|--define= -P|--activate-profiles= -f|--file= -pl|--projects= -s|--settings= -T= -q|--quiet -B|--batch-mode -o|--offline -am",
    ),
    with_targets(
        "gradle,gradlew",
        "-D= -P= -p|--project-dir= -x|--exclude-task= --tests= -q|--quiet",
    ),
    with_subcommands("just", "-f|--justfile= -d|--working-directory="),
    with_subcommands("bazel,bazelisk,dotnet,swift,mix,composer,bundle,gem,rails,flutter,dart", ""),
    runner("bundle,composer exec", ""),
    Row { idle_with: "-e -c", ..runner("ruby", "-e= -I= -r= -c -S") },
    Row { idle_with: "-r -l", ..runner("php", "-r= -d= -l") },
];
