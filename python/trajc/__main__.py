"""The `trajc` command."""

import shutil
import signal
import sys
import sysconfig

from trajc import _native


def main() -> int:
    # Python's own handler would only note Ctrl-C, to act on it once the command had finished.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(sys.argv)


if __name__ == "__main__":
    # Hook settings name the program, and this file is not one.
    sys.argv[0] = shutil.which("trajc", path=sysconfig.get_path("scripts")) or "trajc"
    sys.exit(main())
