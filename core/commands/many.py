"""`score`, `batch` and `compare`."""

import json
from dataclasses import replace
from pathlib import Path

from wearwhere.core.commands import Call, NewCommand
from wearwhere.core.commands.terminal import say
from wearwhere.core.errors import InputError
from wearwhere.core.host import HostOptions, hooks_and_plugins

METRICS = {
    "action": "append",
    "default": [],
    "metavar": "A,B",
    "help": "which metrics (default: all installed)",
}


def describe(command: NewCommand) -> None:
    add = command(
        "score", "Measure a result against a reference, or a folder of each.", _score
    ).add_argument
    add("reference", type=Path, metavar="REFERENCE")
    add("result", type=Path, metavar="RESULT")
    add("--metrics", **METRICS)  # type: ignore[arg-type]
    add("--json", action="store_true", help="print the figures, and each pair's, as JSON")

    add = command(
        "batch", "Run every row of a CSV, and go on from where a killed run stopped.", _batch
    ).add_argument
    add("jobs", type=Path, metavar="JOBS.csv", help="columns: operation, output, and any option")
    add("--workers", type=int, metavar="N", help="jobs at once (default: one a core)")
    add("--reports", type=Path, metavar="DIR", help="for the results (default: beside the CSV)")
    add("--executor", choices=["local", "ray"], default="local")
    add("--address", help="of the Ray cluster (default: RAY_ADDRESS, or a new one here)")

    add = command(
        "compare", "Run a CSV's rows with two choices of plugins, onto one page.", _compare
    ).add_argument
    add(
        "jobs",
        type=Path,
        metavar="PAIRS.csv",
        help="as for batch, with no output; and any reference",
    )
    for side in "ab":
        add(
            f"--{side}",
            action="append",
            default=[],
            metavar="HOOK=PLUGIN",
            help="one side's choice",
        )
    add("--metrics", **METRICS)  # type: ignore[arg-type]
    add("-o", "--output", required=True, type=Path, metavar="PAGE.html")


def _names(given: list[str]) -> list[str]:
    return " ".join(given).replace(",", " ").split()


def _score(call: Call) -> int:
    from wearwhere.core.scoring import combine, lacking, measure, paired, usable

    arguments, offered = call.arguments, call.host.gather("metrics")
    metrics, pairs = (
        usable(offered, _names(arguments.metrics)),
        paired(arguments.reference, arguments.result),
    )
    answers = [measure(metrics, *pair) for pair in pairs]
    figures = combine(metrics, answers)
    if not arguments.metrics and (absent := [metric.name for metric in offered if lacking(metric)]):
        say(f"Left out {', '.join(absent)}: install the [metrics] extra")
    if arguments.json:
        each = [
            {"result": str(pair[1]), **combine(metrics, [answer])}
            for pair, answer in zip(pairs, answers, strict=True)
        ]
        print(json.dumps({"version": 1, **figures, "pairs": each}))
    else:
        print(*(f"{m.name:10} {figures[m.name]:7.4f}  {m.about}" for m in metrics), sep="\n")
    return 0


def _batch(call: Call) -> int:
    from wearwhere.core.batch.executors import Executor, LocalPool, RayCluster
    from wearwhere.core.batch.run import run_batch

    arguments = call.arguments
    if arguments.workers is not None and arguments.workers < 1:
        raise InputError("--workers must be 1 or more")

    def start(options: HostOptions, jobs: int) -> Executor:
        if arguments.executor == "ray":
            return RayCluster(options, arguments.workers, arguments.address)
        return LocalPool(options, arguments.workers, jobs)

    reports = arguments.reports or arguments.jobs.parent
    return int(run_batch(call.host, call.options.absolute(), arguments.jobs, reports, start) > 0)


def _compare(call: Call) -> int:
    from wearwhere.core.batch.compare import compare

    arguments, host = call.arguments, replace(call.options, cache=False).host()
    sides = [hooks_and_plugins(side) for side in (arguments.a, arguments.b)]
    failed = compare(host, arguments.jobs, sides, _names(arguments.metrics), arguments.output)
    print(f"Wrote {arguments.output}")
    return int(failed > 0)
