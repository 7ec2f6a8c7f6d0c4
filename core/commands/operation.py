"""An operation's subcommand, made from its description."""

import json
import re
from functools import partial
from pathlib import Path

from wearwhere.core.commands import Call, NewCommand
from wearwhere.core.commands.terminal import say, show_progress
from wearwhere.core.context import Progress
from wearwhere.core.operation import Kind, Operation, Parameter

METAVARS = {
    Kind.PERSON: "N|X,Y|X,Y,W,H",
    Kind.LABEL_MAP: "FILE",
    Kind.NUMBER: "NUMBER",
    Kind.BOX: "X,Y,W,H",
    Kind.COUNT: "N",
}


def _flag(parameter: Parameter) -> str:
    return "--" + parameter.name.replace("_", "-")


def describe(command: NewCommand, operation: Operation) -> None:
    add = command(operation.name, operation.summary, partial(_run, operation)).add_argument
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


def join_values(argv: list[str], operation: Operation) -> list[str]:
    """Read `--parts top shoes` and `--box -5 2 30 40` as one value each.

    `nargs` would swallow file names too, and argparse takes "-5,2" for an option.
    """
    parameters = {_flag(p): p for p in operation.parameters}
    joined: list[str] = []
    for word in argv:
        flag, equals, _ = joined[-1].partition("=") if joined else ("", "", "")
        if flag in parameters and _continues(parameters[flag], word):
            joined[-1] += f",{word}" if equals else f"={word}"
        else:
            joined.append(word)
    return joined


def _continues(parameter: Parameter, word: str) -> bool:
    pieces = word.lower().strip(",").split(",")
    if parameter.kind in (Kind.BOX, Kind.PERSON):
        return all(re.fullmatch(r"-?\d+(\.\d*)?", piece) for piece in pieces)
    return parameter.kind is Kind.CHOICES and set(pieces) <= set(parameter.choices)


def _run(operation: Operation, call: Call) -> int:
    from wearwhere.core.outputs import check_output

    host, options = call.host, call.arguments
    arguments = {p.name: getattr(options, p.name) for p in operation.parameters}
    check_output(operation, arguments, options.output)
    result = host.run(operation.name, seed=options.seed, steps=options.steps, **arguments)
    show_progress(Progress(f"Writing {options.output}"))
    written = result.save(options.output)
    show_progress(Progress(""))
    for warning in result.warnings:
        say(f"warning: {warning}")
    if options.json:
        print(json.dumps({"output": str(options.output), **result.summary()}))
    else:
        print(*result.notes, *(f"Wrote {path}" for path in written), sep="\n")
    return 0
