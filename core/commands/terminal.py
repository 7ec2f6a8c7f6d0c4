"""What the command says on standard error."""

import sys

from wearwhere.core.context import Progress

CLEAR_LINE = "\r\x1b[K"


def show_progress(progress: Progress) -> None:
    """A terminal gets a line that rewrites itself. A log gets only the slow, one-off work."""
    if progress.setup:
        say(progress.message)
    elif sys.stderr.isatty():
        print(CLEAR_LINE + progress.message, end="", file=sys.stderr, flush=True)


def say(message: str) -> None:
    start = CLEAR_LINE if sys.stderr.isatty() else ""
    print(start + " ".join(message.splitlines()), file=sys.stderr)
