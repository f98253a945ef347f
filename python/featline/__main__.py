"""The `featline` command."""

import signal
import sys

from ._featline import run_command


def main() -> int:
    """Run the command line, and return its exit status."""
    # Python's SIGINT handler would not run until the native command has returned.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(["featline", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
