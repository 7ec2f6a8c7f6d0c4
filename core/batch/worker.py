"""One job, done in whichever process is given it."""

import base64
import tempfile
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import cv2

from wearwhere.core.batch.jobs import Job
from wearwhere.core.batch.places import fetched, identity, is_url, upload
from wearwhere.core.errors import InputError, in_one_line
from wearwhere.core.host import Host, HostOptions
from wearwhere.core.imaging import Photo, Window
from wearwhere.core.outputs import check_output

THUMBNAIL = 360


@dataclass(frozen=True)
class Outcome:
    """`computed` lists the cached stages that it had to run, and `picture` is a JPEG in base 64."""

    error: str = ""
    confidence: float | None = None
    reason: str = ""
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0.0
    computed: list[str] = field(default_factory=list)
    picture: str = ""


@cache
def _host(options: HostOptions, threads: int) -> Host:
    """Kept for the life of the process, with its models."""
    cv2.setNumThreads(threads)
    return options.host()


def do_job(options: HostOptions, threads: int, job: Job) -> Outcome:
    start = time.perf_counter()
    try:
        host = _host(options, threads)
        if not job.output:
            raise InputError("the row needs an output")
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            files: dict[str, Any] = {
                key: fetched(place, scratch / key) for key, place in job.files.items()
            }
            if identity(job.output) in map(identity, job.files.values()):
                raise InputError(
                    f"{job.output}: this is one of the inputs, and those are never overwritten"
                )
            output = (
                scratch / "out" / PurePosixPath(job.output).name
                if is_url(job.output)
                else Path(job.output)
            )
            check_output(host.operation(job.operation), files, output)
            result = host.run(job.operation, **job.options, **files)
            result.save(output)
            if is_url(job.output):
                upload(output.parent, job.output)
    except Exception as error:  # one row's failure, of any kind, is that row's alone
        return Outcome(in_one_line(error), seconds=time.perf_counter() - start)
    confidence = result.details.get("confidence")
    return Outcome(
        confidence=float(confidence) if isinstance(confidence, int | float) else None,
        reason=str(result.details.get("reason") or ""),
        warnings=result.warnings,
        picture=thumbnail(Photo(result.image), THUMBNAIL),
        computed=[
            hook for hook, kept in result.stages if not kept and host.registry.contract(hook).cached
        ],
        seconds=time.perf_counter() - start,
    )


def thumbnail(photo: Photo, side: int) -> str:
    small = cv2.cvtColor(photo.view(Window.over(photo.box, side)), cv2.COLOR_RGB2BGR)
    return base64.b64encode(
        cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].data
    ).decode()
