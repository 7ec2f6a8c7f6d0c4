"""A table's rows as jobs."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wearwhere.core.batch.places import identity, is_url
from wearwhere.core.batch.table import Row, read_table
from wearwhere.core.errors import InputError
from wearwhere.core.host import Host, hooks_and_plugins
from wearwhere.core.operation import FILE_KINDS, Kind, Operation

OWN_COLUMNS = ("operation", "output", "reference", "use", "seed", "steps")
SWITCHES = dict.fromkeys(("true", "yes", "y", "on", "1", "x"), True)
SWITCHES |= dict.fromkeys(("false", "no", "n", "off", "0"), False)


@dataclass(frozen=True)
class Job:
    """`files` and `output` are absolute paths or URLs. A row that cannot run has only a `fault`."""

    line: int
    operation: str = ""
    output: str = ""
    files: dict[str, str] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    reference: str = ""
    fault: str = ""


def read_jobs(host: Host, path: Path) -> tuple[list[Job], list[str]]:
    """The jobs, and the columns that mean nothing to any operation."""
    known = {p.name for operation in host.operations.values() for p in operation.parameters}
    rows, ignored = read_table(path, known | set(OWN_COLUMNS))
    jobs = []
    for row in rows:
        output = _located(row.cells["output"], path) if "output" in row.cells else ""
        try:
            jobs.append(_job(host, row, output, path))
        except InputError as error:
            jobs.append(Job(row.line, row.cells.get("operation", ""), output, fault=str(error)))
    return jobs, ignored


def refuse_clashes(jobs: list[Job], path: Path) -> None:
    """Two rows with one output, or an output that is another row's input."""
    readers = {identity(file): job.line for job in jobs for file in job.files.values()}
    writers: dict[str, int] = {}
    for job in filter(lambda job: job.output, jobs):
        place = identity(job.output)
        if writers.setdefault(place, job.line) != job.line:
            raise InputError(
                f"{path}: lines {writers[place]} and {job.line} both write {job.output}"
            )
        if readers.get(place, job.line) != job.line:
            raise InputError(
                f"{path}: line {job.line} would overwrite {job.output}, which line "
                f"{readers[place]} reads"
            )


def _job(host: Host, row: Row, output: str, table: Path) -> Job:
    cells = dict(row.cells)
    if row.spare:
        raise InputError(f"'{row.spare[0]}' is under no column: put a value with commas in quotes")
    operation = (
        host.operation(cells.pop("operation").lower())
        if "operation" in cells
        else _implied(host, cells)
    )
    cells.pop("output", None)
    reference = _located(cells.pop("reference"), table) if "reference" in cells else ""
    kinds = {parameter.name: parameter.kind for parameter in operation.parameters}
    files = {
        name: _located(cell, table) for name, cell in cells.items() if kinds.get(name) in FILE_KINDS
    }
    options = {
        name: _value(name, cell, kinds.get(name), table)
        for name, cell in cells.items()
        if name not in files
    }
    return Job(row.line, operation.name, output, files, options, reference)


def _implied(host: Host, cells: Mapping[str, str]) -> Operation:
    """The one operation whose photos the row names."""
    photos = {p.name for each in host.operations.values() for p in each.parameters if p.required}
    fitting = [
        each
        for each in host.operations.values()
        if (needed := {p.name for p in each.parameters if p.required})
        and needed <= cells.keys()
        and photos & cells.keys() <= {p.name for p in each.parameters}
    ]
    if len(fitting) != 1:
        raise InputError(f"the row needs an operation: {', '.join(host.operations)}")
    return fitting[0]


def _value(name: str, cell: str, kind: Kind | None, table: Path) -> object:
    if name == "use":
        return hooks_and_plugins([cell])
    if name == "steps":
        return _located(cell, table)
    if name == "seed":
        whole = cell.replace(",", ".").removesuffix(".0").removesuffix(".00")
        return int(whole) if whole.isdecimal() else cell
    return SWITCHES.get(cell.lower(), cell) if kind is Kind.SWITCH else cell


def _located(cell: str, table: Path) -> str:
    if is_url(cell):
        return cell
    # A table made on Windows has its separators.
    return os.path.abspath(table.parent / os.path.expanduser(cell.replace("\\", "/")))
