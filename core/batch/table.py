"""Reading a CSV as spreadsheets save it, and writing one that they will not take for formulas."""

import csv
import difflib
import io
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from wearwhere.core.errors import InputError

MOST_BYTES = 100 * 2**20
TITLE_ROWS = 50
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]


@dataclass(frozen=True)
class Row:
    """`cells` are those that hold anything, by column. `spare` ones lie past the header's end."""

    line: int
    cells: dict[str, str]
    spare: list[str]


def read_table(path: Path, known: Collection[str]) -> tuple[list[Row], list[str]]:
    """The rows under the header, which is the line with most `known` names; and its other names."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path}: larger than {MOST_BYTES >> 20} MB")
        text = str(from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=1).best() or "")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    lines = io.StringIO(text.replace("\ufeff", "").replace("\0", ""), newline=None).readlines()
    found, start, delimiter = max(
        (
            (len({_name(cell) for cell in line.split(d)} & set(known)), -n, d)
            for n, line in enumerate(lines[:TITLE_ROWS])
            for d in ",;\t|"
        ),
        default=(0, 0, ","),
    )
    if found < 2:
        raise InputError(
            f"{path}: found no header row that names the columns (is it saved as CSV?)"
        )
    reader = csv.reader(lines[-start:], delimiter=delimiter, skipinitialspace=delimiter != "\t")
    rows, line = [], 1 - start
    try:
        header = [_name(cell) for cell in next(reader)]
        _check_header(path, header, known)
        for cells in reader:
            line, last = line + 1, reader.line_num - start
            cells = [cell.strip() for cell in cells]
            named = {
                name: cell
                for name, cell in zip(header, cells, strict=False)
                if cell and name in known
            }
            if any("\n" in cell for cell in named.values()):
                raise InputError(
                    f"{path}, line {line}: a cell runs over lines: a quotation mark is never closed"
                )
            repeated = [_name(cell) for cell in cells] == header
            if named and not repeated and not cells[0].startswith("#"):
                spare = [cell for n, cell in enumerate(cells) if cell and not any(header[n:])]
                rows.append(Row(line, named, spare))
            line = last
    except csv.Error as error:
        raise InputError(f"{path}, line {line + 1}: {error}") from error
    if not rows:
        raise InputError(f"{path}: there are no rows under the header")
    return rows, [name for name in header if name and name not in known]


def _name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip(" \t\n\xa0\"'#-").lower())


def _check_header(path: Path, header: list[str], known: Collection[str]) -> None:
    for name in filter(None, header):
        if name in known and header.count(name) > 1:
            raise InputError(f"{path}: there are two columns named {name}")
        # A column of notes is harmless. A misspelt option would be ignored in every row.
        absent = [each for each in known if each not in header]
        if name not in known and (meant := difflib.get_close_matches(name, absent, 1, 0.84)):
            raise InputError(f"{path}: unknown column '{name}': did you mean {meant[0]}?")


def encode_table(rows: Iterable[Sequence[object]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows([_as_text(cell) for cell in row] for row in rows)
    return buffer.getvalue().encode("utf-8-sig")  # without the mark, Excel reads it as Latin


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell
