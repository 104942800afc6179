"""The `skerry` command."""

import signal
import sys

from ._native import command


def main() -> None:
    # Python's own handler would wait for the command to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(command(["skerry", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
