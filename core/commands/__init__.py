"""The subcommands. Each module has `describe`, which adds its own, and imports little until run."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass

from wearwhere.core.host import Host, HostOptions

NewCommand = Callable[[str, str, Callable[["Call"], int]], argparse.ArgumentParser]
"""Adds a subcommand, from its name, its summary, and what runs it and gives the exit status."""


@dataclass(frozen=True)
class Call:
    """`host` was made from `options`."""

    host: Host
    options: HostOptions
    arguments: argparse.Namespace
