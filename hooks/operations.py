"""Operations: what users run. Every plugin contributes."""

from wearwhere.core import Operation, hookspec


@hookspec
def operations() -> list[Operation]:
    """Describe operations.

    This runs for `--help`, so import heavy libraries inside each operation's `run`.
    """
