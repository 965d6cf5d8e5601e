//! Programs that read or write the files that they are given.

use super::{Files, Operands, Row, program, with_files, with_subcommands};

const POWERSHELL: &str = "-path -literalpath -filepath -destination -value= -encoding= -itemtype= \
    -totalcount|-head|-first= -tail|-last= -pattern= -erroraction= -recurse|-r -force -raw -append";

const fn cmdlet(files: Files, names: &'static str) -> Row {
    Row { has_long_flags: true, ..with_files(files, names, POWERSHELL) }
}

pub const ROWS: &[Row] = &[
    with_files(
        Files::Reads,
        "cat,tac,less,more,bat,zcat,strings,wc,cmp,comm,rev,md5sum,sha1sum,sha256sum,shasum",
        "",
    ),
    with_files(Files::ReadsFirst, "source,.", ""),
    with_files(Files::Reads, "head,tail", "-n|--lines= -c|--bytes= -f|--follow -q|--quiet"),
    program("ls", "-R|--recursive -a|--all -A|--almost-all"),
    with_files(Files::Reads, "nl", "-b= -n= -s= -v= -w="),
    with_files(
        Files::Reads,
        "cut,paste",
        "-d|--delimiter= -f|--fields= -c|--characters= -b|--bytes=",
    ),
    with_files(Files::Reads, "sort", "-o|--output> -k|--key= -t|--field-separator= -S= -T="),
    with_files(Files::ReadsFirst, "uniq", "-f= -s= -w="),
    with_files(Files::Reads, "diff", "-U= -x|--exclude= -I= -r|--recursive"),
    with_files(Files::Reads, "base64", "-w|--wrap= -o> -d|--decode"),
    with_files(Files::Reads, "od,hexdump", "-A= -j= -N= -t= -n= -s= -e="),
    with_files(Files::ReadsFirst, "xxd", "-c= -g= -l= -s="),
    with_files(
        Files::Filters,
        "grep,egrep,fgrep,zgrep",
        "-e|--regexp= -f|--file< -m|--max-count= -A|--after-context= -B|--before-context= -C|--context= \
         -d= --include= --exclude= --exclude-dir= -r|-R|--recursive -i|--ignore-case -n|--line-number \
         -v|--invert-match -l|--files-with-matches -E|--extended-regexp -F|--fixed-strings -q|--quiet",
    ),
    Row {
        idle_with: "--files",
        ..with_files(
            Files::Filters,
            "rg,ag",
            "-e|--regexp= -f|--file< -m|--max-count= -A|--after-context= -B|--before-context= -C|--context= \
             -g|--glob= --iglob= -t|--type= -T|--type-not= -r|--replace= -j|--threads= -M|--max-columns= \
             -d|--max-depth= --color= --sort= -i|--ignore-case -n|--line-number",
        )
    },
    with_files(
        Files::Filters,
        "awk,gawk,mawk",
        "-f|--file< -F|--field-separator= -v|--assign= -i|--include=",
    ),
    with_files(Files::Filters, "jq", "-f|--from-file< --indent= -r|--raw-output"),
    with_files(
        Files::Edits,
        "sed,gsed",
        "-i|--in-place? -e|--expression= -f|--file< -n|--quiet|--silent -E|-r|--regexp-extended",
    ),
    with_files(Files::Edits, "perl", "-i? -e|-E= -I= -M? -m? -F?"),
    with_files(Files::Edits, "yq", "-i|--inplace -o|--output-format= -p|--input-format="),
    with_files(Files::Writes, "tee,sponge", "-a|--append"),
    with_files(Files::Writes, "touch", "-d|--date= -r|--reference= -t="),
    with_files(Files::Writes, "truncate,shred", "-s|--size= -r|--reference= -n|--iterations="),
    with_files(Files::Writes, "unlink,trash,dos2unix,unix2dos,ed,vi,vim,nano", "-c="),
    Row {
        operands: Operands::Unordered,
        ..with_files(
            Files::Removes,
            "rm",
            "-r|-R|--recursive -f|--force -d|--dir -v|--verbose -i -I --no-preserve-root",
        )
    },
    with_files(
        Files::Copies,
        "cp",
        "-r|-R|--recursive -f|--force -a|--archive -n|--no-clobber -v|--verbose -p -t|--target-directory= -S|--suffix=",
    ),
    with_files(
        Files::Moves,
        "mv",
        "-f|--force -n|--no-clobber -v|--verbose -t|--target-directory= -S|--suffix=",
    ),
    with_files(Files::Links, "ln", "-s|--symbolic -f|--force -t|--target-directory= -S|--suffix="),
    Row {
        idle_with: "-d",
        ..with_files(
            Files::Copies,
            "install",
            "-d|--directory -m|--mode= -o|--owner= -g|--group= -t|--target-directory=",
        )
    },
    Row {
        idle_with: "-n",
        ..with_files(
            Files::Copies,
            "rsync",
            "-a|--archive -r|--recursive -n|--dry-run -v|--verbose -z|--compress -e|--rsh= -f|--filter= --exclude= --include= --delete",
        )
    },
    with_files(Files::Copies, "scp", "-P= -i= -o= -F= -J= -l= -c= -r"),
    with_files(Files::Dd, "dd", ""),
    with_files(Files::Patches, "apply_patch,applypatch", ""),
    Row {
        idle_with: "--dry-run",
        folder_flag: "-d",
        ..with_files(
            Files::Patches,
            "patch",
            "-p|--strip= -i|--input< -d|--directory= -o|--output>",
        )
    },
    program("chmod,chown,chgrp", "-R|--recursive -f|--silent -v|--verbose"),
    program("mkdir", "-p|--parents -m|--mode="),
    program(
        "tar",
        "-f|--file= -C|--directory= -x|--extract -c|--create -t|--list -z|--gzip --exclude=",
    ),
    // The commands that SWE-agent installs.
    with_files(Files::ReadsFirst, "open", "-a="),
    with_files(Files::WritesFirst, "create", ""),
    with_subcommands("str_replace_editor", "--file_text= --old_str= --new_str= --insert_line="),
    with_files(Files::ReadsFirst, "str_replace_editor view", ""),
    with_files(Files::WritesFirst, "str_replace_editor create,str_replace,insert,undo_edit", ""),
    cmdlet(Files::Reads, "get-content,gc"),
    cmdlet(
        Files::WritesFirst,
        "set-content,add-content,clear-content,out-file,new-item,tee-object",
    ),
    cmdlet(Files::Removes, "remove-item,del"),
    cmdlet(Files::Copies, "copy-item,copy"),
    cmdlet(Files::Moves, "move-item,move"),
];
