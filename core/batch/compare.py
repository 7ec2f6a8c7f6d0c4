"""`compare`: the same jobs under two choices of plugins, side by side on one page."""

import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

from tqdm import tqdm

from wearwhere.core.batch.jobs import Job, read_jobs
from wearwhere.core.batch.page import Card, Table, write_page
from wearwhere.core.batch.places import fetched
from wearwhere.core.batch.worker import thumbnail
from wearwhere.core.errors import InputError, WearwhereError
from wearwhere.core.host import Host
from wearwhere.core.imaging import Photo, read_photo
from wearwhere.core.operation import Kind
from wearwhere.core.outputs import check_folder
from wearwhere.core.scoring import combine, measure, usable

PICTURE = 440
Choices = Mapping[str, Mapping[str, str]]
Figures = dict[str, Any]


def compare(
    host: Host, table: Path, sides: list[dict[str, str]], names: list[str], output: Path
) -> int:
    """The number of rows that failed. `host` has no cache, so that the times are the plugins'."""
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: the page's name must end in .html")
    check_folder(output.parent)
    hooks = sorted({hook for side in sides for hook in side})
    full = [{**host.use, **host.manifest.choosing({**host.use, **side})} for side in sides]
    if full[0] == full[1]:
        raise InputError("both sides choose the same plugins: give --a or --b as HOOK=PLUGIN")
    choices = {
        " ".join(f"{hook}={use[hook]}" for hook in hooks): {h: use[h] for h in hooks}
        for use in full
    }
    jobs, metrics = read_jobs(host, table)[0], usable(host.gather("metrics"), names)
    with suppress(WearwhereError):  # once untimed, to load the models
        _side_by_side(host, next((job for job in jobs if not job.fault), jobs[0]), choices, [])

    cards, figures = [], []
    for job in tqdm(jobs, unit="row", disable=None):
        title = f"Line {job.line}: {job.operation}"
        try:
            pictures, measured = _side_by_side(host, job, choices, metrics)
        except WearwhereError as error:
            cards.append(Card(title, remarks=[str(error)], bad=True))
            tqdm.write(f"{table}, line {job.line}: {error}")
            continue
        figures.append(measured)
        cards.append(Card(title, pictures, _figures(choices, metrics, [measured])))
    write_page(
        output,
        " against ".join(choices),
        _figures(choices, metrics, figures) if figures else (),
        cards,
    )
    return len(jobs) - len(figures)


def _side_by_side(
    host: Host, job: Job, choices: Choices, metrics: list[Any]
) -> tuple[dict[str, str], list[Figures]]:
    if job.fault:
        raise InputError(job.fault)
    kinds = {p.name: p.kind for p in host.operation(job.operation).parameters}
    with tempfile.TemporaryDirectory() as scratch:
        files: dict[str, Any] = {
            key: fetched(place, Path(scratch, key)) for key, place in job.files.items()
        }
        photos = {
            key: read_photo(file)
            for key, file in files.items()
            if kinds[key] in (Kind.PHOTO, Kind.EDITED_PHOTO)
        }
        # Without a true answer, a result is measured against the photo that was edited.
        reference = next(
            (photo for key, photo in photos.items() if kinds[key] is Kind.EDITED_PHOTO), None
        )
        if job.reference:
            reference = photos["reference"] = read_photo(
                fetched(job.reference, Path(scratch, "reference"))
            )
        pictures, figures = {key: thumbnail(photo, PICTURE) for key, photo in photos.items()}, []
        for name, use in choices.items():
            options = {**job.options, "use": {**job.options.get("use", {}), **use}}
            start = time.perf_counter()
            result = host.run(job.operation, **options, **files)
            picture, seconds = Photo(result.image, "the result"), time.perf_counter() - start
            pictures[name] = thumbnail(picture, PICTURE)
            own = {"seconds": seconds, "confidence": result.details.get("confidence")}
            figures.append({"own": own, "metrics": measure(metrics, reference or picture, picture)})
    return pictures, figures


def _figures(choices: Choices, metrics: list[Any], rows: list[list[Figures]]) -> Table:
    """Metrics over all `rows`, and the median time and confidence, with a column for each side."""
    columns = []
    for side in zip(*rows, strict=True):
        own = {
            key: [f["own"][key] for f in side if f["own"][key] is not None]
            for key in side[0]["own"]
        }
        medians = {key: float(median(values)) if values else None for key, values in own.items()}
        columns.append({**medians, **combine(metrics, [f["metrics"] for f in side])})
    return [("", *choices), *((name, *(column[name] for column in columns)) for name in columns[0])]
