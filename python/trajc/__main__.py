"""The `trajc` command."""

import signal
import sys

from trajc import _native


def main() -> int:
    # Python's own handler would only note Ctrl-C, to act on it once the command had finished.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["trajc", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
