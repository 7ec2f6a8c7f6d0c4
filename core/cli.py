"""The `wearwhere` command. An operation's subcommand is made from its description."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from wearwhere.core.context import Progress
from wearwhere.core.errors import InputError, WearwhereError
from wearwhere.core.host import Host
from wearwhere.core.inspection import doctor, list_plugins
from wearwhere.core.operation import Kind, Operation, Parameter

METAVARS = {Kind.PERSON: "N|X,Y|X,Y,W,H", Kind.LABEL_MAP: "FILE", Kind.NUMBER: "NUMBER"}
CLEAR_LINE = "\r\x1b[K"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    """Exit with 0, with 2 for bad input, 130 when interrupted, and 1 for any other failure."""
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except WearwhereError as error:
        _say(f"wearwhere: {error}")
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        _say("wearwhere: interrupted")
        return 130


def _dispatch(argv: list[str]) -> int:
    # Manifests can add subcommands, so the host's options are read before the rest.
    shared = _host_options()
    options, argv = shared.parse_known_args(argv)
    host = Host(
        cache=not options.no_cache,
        use=dict(map(_hook_and_plugin, options.use)),
        manifests=options.manifest,
        models=options.models,
        progress=_show_progress,
    )
    parser = _Parser(
        prog="wearwhere", description="Edit the people in photographs.", parents=[shared]
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, parents=[shared])

    for operation in host.operations.values():
        _describe(command(operation.name, operation.summary), operation)
    plugins = command("plugins", "List the plugins, and which one serves each hook.")
    plugins.add_argument("action", choices=["list"])
    plugins.add_argument("--json", action="store_true", help="print it as JSON")
    command("doctor", "Check the installation, the plugins and the models.")

    if argv and argv[0] in host.operations:
        argv = _join_choices(argv, host.operations[argv[0]])
    arguments = parser.parse_args(argv)
    if arguments.command == "plugins":
        return list_plugins(host, arguments.json)
    if arguments.command == "doctor":
        return doctor(host)
    return _run(host, host.operations[arguments.command], arguments)


def _host_options() -> _Parser:
    parser = _Parser(prog="wearwhere", add_help=False, allow_abbrev=False)
    add = parser.add_argument_group("host options").add_argument
    add("--use", action="append", default=[], metavar="HOOK=PLUGIN", help="swap a plugin")
    add("--manifest", action="append", default=[], metavar="FILE", help="add its plugins")
    add("--models", metavar="DIR", help="the folder of pretrained models")
    add("--no-cache", action="store_true", help="neither read nor write the cache of stages")
    return parser


def _hook_and_plugin(text: str) -> tuple[str, str]:
    hook, equals, plugin = text.partition("=")
    if not equals:
        raise InputError(f"--use takes HOOK=PLUGIN, not '{text}'")
    return hook.strip(), plugin.strip()


def _flag(parameter: Parameter) -> str:
    return "--" + parameter.name.replace("_", "-")


def _describe(parser: argparse.ArgumentParser, operation: Operation) -> None:
    add = parser.add_argument
    for parameter in operation.parameters:
        text = parameter.help.replace("%", "%%")
        if parameter.choices:
            text += f": {', '.join(parameter.choices)}"
        if parameter.default is not None and parameter.kind is not Kind.SWITCH:
            text += f" (default: {parameter.default})"
        if parameter.required:
            add(parameter.name, metavar=parameter.name.upper(), help=text)
        elif parameter.kind is Kind.SWITCH:
            add(_flag(parameter), action="store_true", help=text)
        else:
            action = "append" if parameter.kind is Kind.CHOICES else "store"
            add(_flag(parameter), action=action, metavar=METAVARS.get(parameter.kind), help=text)
    what = "the folder" if operation.saves_folder else "the picture (.ora keeps layers)"
    add("-o", "--output", required=True, type=Path, metavar="OUT", help=f"{what} to write")
    add("--seed", type=int, default=0, help="the same inputs and seed give the same pixels")
    add("--json", action="store_true", help="print the result's details as JSON")
    add("--steps", metavar="DIR", help="also write a picture of each stage there")


def _join_choices(argv: list[str], operation: Operation) -> list[str]:
    """Read `--parts top shoes` as `--parts top,shoes`; `nargs` would swallow file names too."""
    choices = {_flag(p): p.choices for p in operation.parameters if p.kind is Kind.CHOICES}
    joined: list[str] = []
    for word in argv:
        if len(joined) > 1 and word.strip(",").lower() in choices.get(joined[-2], ()):
            joined[-1] += f",{word}"
        else:
            joined.append(word)
    return joined


def _run(host: Host, operation: Operation, options: argparse.Namespace) -> int:
    from wearwhere.core.outputs import check_folder, check_image, input_files

    arguments = {p.name: getattr(options, p.name) for p in operation.parameters}
    if operation.saves_folder:
        check_folder(options.output)
    else:
        check_image(options.output, input_files(operation, arguments))
    result = host.run(operation.name, seed=options.seed, steps=options.steps, **arguments)
    _show_progress(Progress(f"Writing {options.output}"))
    written = result.save(options.output)
    _show_progress(Progress(""))
    for warning in result.warnings:
        _say(f"warning: {warning}")
    if options.json:
        print(json.dumps({"output": str(options.output), **result.summary()}))
    else:
        print(*result.notes, *(f"Wrote {path}" for path in written), sep="\n")
    return 0


def _show_progress(progress: Progress) -> None:
    """A terminal gets a line that rewrites itself. A log gets only the slow, one-off work."""
    if progress.setup:
        _say(progress.message)
    elif sys.stderr.isatty():
        print(CLEAR_LINE + progress.message, end="", file=sys.stderr, flush=True)


def _say(message: str) -> None:
    start = CLEAR_LINE if sys.stderr.isatty() else ""
    print(start + " ".join(message.splitlines()), file=sys.stderr)
