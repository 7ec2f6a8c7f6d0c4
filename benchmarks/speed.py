"""The table of times, as ratios to Y, through Python, the RPC, batch and the command."""

import json
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from benchmarks import doors
from benchmarks.common import measuring_pairs, options, report
from benchmarks.doors import Job
from benchmarks.timing import WEARWHERE, resized, seconds, yardstick
from wearwhere.core import Host
from wearwhere.core.imaging import read_photo
from wearwhere.hooks.subjects import everyone
from wearwhere.plugins.person_insertion.openpose import ORDERS

COLD_RUNS = 3


class Case(NamedTuple):
    """`first` loads what the `jobs` need, and is not counted."""

    name: str
    target: str
    first: list[Job]
    jobs: list[Job]


def cases(data: Path, out: Path) -> list[Case]:
    host, pairs, made = (
        Host(cache=out / "cache"),
        measuring_pairs(data.absolute()),
        out.absolute() / "timed",
    )
    photos = list(dict.fromkeys(photo for pair in pairs for photo in pair))
    pairs = list(zip(photos[::2], photos[1::2], strict=False))  # so that every photo is new
    made.mkdir(parents=True, exist_ok=True)
    counts = {
        g: len(everyone(host.context(), read_photo(g))) for g in sorted((data / "groups").iterdir())
    }
    fives = [resized(group, 1, made) for group, count in counts.items() if count == 5]
    crowd = resized(min(counts, key=lambda group: abs(counts[group] - 20)), 24, made)

    def job(operation: str, **arguments: object) -> Job:
        return {"operation": operation, **{name: str(value) for name, value in arguments.items()}}

    def transfer(pair: tuple[Path, Path], megapixels: int = 0, **more: str) -> Job:
        source, target = (resized(each, megapixels, made) if megapixels else each for each in pair)
        return job("transfer", source=source, target=target, **more)

    def repose(person: Path, model: Path) -> Job:
        joints = host.run("analyze", photo=model).details["people"][0]["joints"]
        (path := made / f"{model.stem}.json").write_text(
            json.dumps([joints.get(name.lower(), [0] * 3) for name in ORDERS[18]])
        )
        return job("repose", person=person, pose=path)

    def draw(person: Path, model: Path) -> Job:
        layout = Image.fromarray(host.run("labels", photo=model).image)
        layout.resize(Image.open(person).size, Image.Resampling.NEAREST).save(
            path := made / f"{model.stem}.png"
        )
        return job("draw", person=person, layout=path)

    warm, few = [transfer(pairs[-1])], pairs[:8]
    adding = [*warm, job("insert", person=pairs[-1][0], scene=pairs[-1][1])]
    return [
        Case("Transfer, new 550x830 pair", "3", warm, [transfer(pair) for pair in pairs[:24]]),
        Case(
            "The same pair, other parts",
            "1.5",
            [transfer(p) for p in pairs[:24]],
            [transfer(p, parts="top") for p in pairs[:24]],
        ),
        Case(
            "Transfer, two of 12 MP", "12, 2 GB", warm, [transfer(pair, 12) for pair in pairs[:2]]
        ),
        Case("Transfer, two of 120 MP", "10 times that", warm, [transfer(pairs[0], 120)]),
        Case(
            f"One guest of {counts[min(counts, key=lambda g: abs(counts[g] - 20))]}, 24 MP",
            "25, 3 GB",
            warm,
            [job("transfer", source=photos[0], target=crowd, target_person=8)],
        ),
        Case("Insert there", "25, 3 GB", adding, [job("insert", person=photos[0], scene=crowd)]),
        Case(
            f"Insert, {len(fives)} groups of five, 1 MP",
            "8",
            adding,
            [job("insert", person=p, scene=s) for p, s in zip(photos, fives, strict=False)],
        ),
        Case("Repose", "3", [repose(*pairs[-1])], [repose(*pair) for pair in few]),
        Case("Draw", "3", [draw(*pairs[-1])], [draw(*pair) for pair in few]),
    ]


def main(data: Path, out: Path) -> None:
    listed, before, rows = cases(data, out), yardstick(), []
    for case in listed:
        timed = [door(case.first + case.jobs) for door in (doors.python, doors.rpc, doors.batch)]
        again = case.first[:COLD_RUNS] if case.jobs[0].get("parts") else []
        timed.append(doors.command(again + case.jobs[:COLD_RUNS]))
        skipped = [len(case.first)] * 3 + [len(again)]
        rows.append(
            [np.median(times[n:]) for (times, _), n in zip(timed, skipped, strict=True)]
            + [max(peak for _, peak in timed)]
        )
    light = {
        " ".join(words): np.median(
            [seconds(lambda w=words: subprocess.check_output([*WEARWHERE, *w])) for _ in range(5)]
        )
        for words in (["--help"], ["plugins", "list"])
    }
    y = (before + yardstick()) / 2

    report("Y, in seconds", y)
    print(
        "| Median, in Y | Python | RPC | Batch | Command, cold | Peak GB | Target |\n"
        + "|---" * 7
        + "|"
    )
    for case, (*times, peak) in zip(listed, rows, strict=True):
        print(
            "",
            case.name,
            *(f"{each / y:.1f}" for each in times),
            f"{peak:.1f}",
            case.target,
            "",
            sep=" | ",
        )
    for name, taken in light.items():
        report(name, taken / y, most=1)


if __name__ == "__main__":
    main(**vars(options(__doc__)))
