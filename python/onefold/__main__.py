"""The `onefold` command."""

import signal
import sys

from onefold import _native


def main() -> None:
    # Ctrl-C must end the process at once. Python's handler would run only after the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(["onefold", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
