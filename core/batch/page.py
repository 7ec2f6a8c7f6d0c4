"""A self-contained HTML page of pictures and figures. Everything given to it stays text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from wearwhere.core.errors import InputError
from wearwhere.core.files import written_whole

HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="generator" content="wearwhere page 1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }
body { margin: 1.5rem }
main { display: flex; flex-wrap: wrap; gap: 1rem; align-items: start }
section { border: 1px solid #8886; border-radius: 6px; padding: 0 1rem 1rem; min-width: 16rem }
section.bad { border-color: #d33 }
section p, h2, figcaption { contain: inline-size; overflow-wrap: anywhere }
h2 { font-size: 1rem }
.row { display: flex; gap: .5rem }
figure { margin: 0; min-width: 0 }
img { display: block; max-width: 100% }
table { border-collapse: collapse; margin: .75rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .1rem 1rem .1rem 0; text-align: left }
</style>
"""

Table = Sequence[Sequence[object]]


@dataclass(frozen=True)
class Card:
    """`pictures` are JPEGs in base 64, by caption."""

    title: str
    pictures: Mapping[str, str] = field(default_factory=dict)
    table: Table = ()
    remarks: Sequence[str] = ()
    bad: bool = False


def write_page(path: Path, title: str, summary: Table, cards: Iterable[Card]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            written_whole(path) as partial,
            partial.open("w", encoding="utf-8", errors="replace") as page,
        ):
            page.write(
                f"{HEAD}<title>{escape(title)}</title><h1>{escape(title)}</h1>{_table(summary)}<main>\n"
            )
            page.writelines(map(_section, cards))
            page.write("</main></html>\n")
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from error


def _section(card: Card) -> str:
    figures = "".join(
        f'<figure><img alt="{escape(caption)}" src="data:image/jpeg;base64,{escape(picture)}">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
        for caption, picture in card.pictures.items()
    )
    remarks = "".join(f"<p>{escape(remark)}</p>" for remark in card.remarks)
    kind = ' class="bad"' if card.bad else ""
    body = f'<div class="row">{figures}</div>{_table(card.table)}{remarks}'
    return f"<section{kind}><h2>{escape(card.title)}</h2>{body}</section>\n"


def _table(rows: Table) -> str:
    def text(cell: object) -> str:
        return (
            "" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else escape(str(cell))
        )

    lines = (
        f"<tr><th>{text(name)}" + "".join(f"<td>{text(cell)}" for cell in cells)
        for name, *cells in rows
    )
    return f"<table>{''.join(lines)}</table>" if rows else ""
