//! Shells, and programs whose job is to run another.

use super::{Row, Runs, runner, running};

pub const ROWS: &[Row] = &[
    Row {
        idle_with: "-n",
        ..running(
            Runs::Shell,
            "sh,bash,zsh,dash,ksh,ash,fish",
            "-c -e -l|--login -s -u -x -o= -O= --rcfile= --init-file=",
        )
    },
    Row {
        has_long_flags: true,
        ..running(
            Runs::Script(0),
            "powershell,pwsh",
            "-command|-c -executionpolicy|-ep= -windowstyle= -workingdirectory|-wd=",
        )
    },
    running(Runs::Script(1), "cmd", ""),
    running(Runs::Script(0), "eval", ""),
    Row {
        hides_with: "-b",
        idle_with: "-l -v -e",
        folder_flag: "-D",
        ..runner(
            "sudo",
            "-u|--user= -g|--group= -h|--host= -p|--prompt= -C|--close-from= -D|--chdir= -R|--chroot= -T= -U= -r= -t= -b|--background -l|--list -E|--preserve-env -n|--non-interactive",
        )
    },
    runner("doas", "-u= -C="),
    Row {
        script_flag: "-c",
        ..running(Runs::Nothing, "su,runuser", "-c|--command= -s|--shell= -g= -u=")
    },
    Row {
        script_flag: "-S",
        folder_flag: "-C",
        ..runner("env", "-u|--unset= -C|--chdir= -S|--split-string= -i|--ignore-environment")
    },
    runner("time", "-f|--format= -o|--output>"),
    running(Runs::Command(1), "timeout,gtimeout", "-s|--signal= -k|--kill-after="),
    runner("nice", "-n|--adjustment="),
    runner("ionice", "-c|--class= -n|--classdata="),
    runner("nohup,builtin,busybox,unbuffer,chronic,caffeinate,winpty,cross-env,valgrind", ""),
    runner("exec", "-a="),
    Row { idle_with: "-v -V", ..runner("command", "") },
    runner("stdbuf", "-i= -o= -e="),
    runner("strace,ltrace", "-e= -o> -p= -s="),
    runner("xvfb-run", "-n|--server-num= -s|--server-args= -e= -f="),
    runner("wsl", "-d|--distribution= -u|--user= --cd="),
    running(Runs::Command(1), "chroot,taskset,gosu", ""),
    Row {
        script_flag: "-c",
        ..running(Runs::Command(1), "flock", "-c|--command= -w|--timeout= -E=")
    },
    Row { always_hides: true, ..runner("setsid", "") },
    Row {
        always_hides: true,
        script_flag: "-c",
        ..running(Runs::Nothing, "script", "-c|--command=")
    },
    Row { always_hides: true, ..running(Runs::Script(0), "watch", "-n|--interval=") },
    Row {
        always_hides: true,
        ..runner(
            "xargs,parallel",
            "-I= -i? -n|--max-args= -P|--max-procs= -j|--jobs= -d|--delimiter= -a|--arg-file< -E= -L= -s= -0|--null -r|--no-run-if-empty",
        )
    },
    Row {
        always_hides: true,
        has_long_flags: true,
        ..running(
            Runs::Exec,
            "find",
            "-name= -iname= -path= -ipath= -regex= -type= -maxdepth= -mindepth= -mtime= -mmin= -newer= -size= -perm= -user= -group= -printf= -fprint>",
        )
    },
    Row {
        hides_with: "-f",
        ..running(
            Runs::Script(1),
            "ssh",
            "-B= -b= -c= -D= -E= -e= -F= -I= -i= -J= -L= -l= -m= -O= -o= -p= -Q= -R= -S= -W= -w= -A -f -N -n -q -T -t -v",
        )
    },
    runner("sshpass", "-p= -f< -d="),
    Row { script_flag: "--run", ..running(Runs::Nothing, "nix-shell", "--run|--command=") },
    running(Runs::Command(1), "direnv exec", ""),
    running(Runs::AfterDashes, "mise exec|x", ""),
    running(Runs::AfterDashes, "aws-vault exec", ""),
    running(Runs::AfterDashes, "op,doppler run", ""),
    runner("asdf,pyenv,rbenv,nodenv exec", ""),
    runner("dotenv", "-e= -f= -c= -v="),
];
