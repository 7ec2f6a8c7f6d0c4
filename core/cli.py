"""The `wearwhere` command."""

import argparse
import io
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from wearwhere.core.commands import Call, doctor, editors, many, operation, plugins
from wearwhere.core.commands.terminal import say, show_progress
from wearwhere.core.errors import InputError, WearwhereError
from wearwhere.core.host import HostOptions, hooks_and_plugins


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    """Exit with 0, with 2 for bad input, 130 when interrupted, and 1 for any other failure."""
    if isinstance(
        sys.stdout, io.TextIOWrapper
    ):  # a file's name may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except WearwhereError as error:
        say(f"wearwhere: {error}")
        return 2 if isinstance(error, InputError) else 1
    except MemoryError:
        say("wearwhere: there is not enough memory for photos of this size")
        return 1
    except KeyboardInterrupt:
        say("wearwhere: interrupted")
        return 130


def _dispatch(argv: list[str]) -> int:
    # Manifests can add subcommands, so the host's options are read before the rest.
    shared = _host_options()
    given, argv = shared.parse_known_args(argv)
    use = tuple(hooks_and_plugins(given.use).items())
    options = HostOptions(
        not given.no_cache, use, tuple(given.manifest), given.models, given.device
    )
    host = options.host(show_progress)
    parser = _Parser(
        prog="wearwhere", description="Edit the people in photographs.", parents=[shared]
    )
    commands = parser.add_subparsers(dest="_command", metavar="COMMAND", required=True)

    def command(name: str, summary: str, run: Callable[[Call], int]) -> argparse.ArgumentParser:
        escaped = summary.replace("%", "%%")
        added = commands.add_parser(name, help=escaped, description=summary, parents=[shared])
        added.set_defaults(_run=run)
        return added

    for described in host.operations.values():
        operation.describe(command, described)
    for module in (many, editors, plugins, doctor):
        module.describe(command)
    if argv[:1] != ["doctor"]:
        for failure in host.failures.values():
            say(f"warning: {failure}")
    if argv and argv[0] in host.operations:
        argv = operation.join_values(argv, host.operations[argv[0]])
    arguments = parser.parse_args(argv)
    status: int = arguments._run(Call(host, options, arguments))
    return status


def _host_options() -> _Parser:
    parser = _Parser(prog="wearwhere", add_help=False, allow_abbrev=False)
    add = parser.add_argument_group("host options").add_argument
    add("--use", action="append", default=[], metavar="HOOK=PLUGIN", help="swap a plugin")
    add("--manifest", action="append", default=[], metavar="FILE", help="add its plugins")
    add("--models", metavar="DIR", help="the folder of pretrained models")
    add("--no-cache", action="store_true", help="neither read nor write the cache of stages")
    add("--device", help="cpu (the default), gpu, auto, or a provider such as cuda")
    return parser
