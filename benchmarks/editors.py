"""What a second run costs in each real editor, over the same call in Python."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import measuring_pairs, options, report
from benchmarks.timing import resized, seconds, yardstick
from tests.editors.running import Home
from wearwhere.core import Host

MOST = {1: 1, 12: 4}  # Y, by megapixels
RUNS = 4


def main(data: Path, out: Path) -> None:
    host, before, pair, extra = Host(cache=out / "cache"), yardstick(), measuring_pairs(data)[0], {}
    for editor in ("gimp", "krita"):
        home = Home(editor)
        for megapixels in MOST:
            source, target = (resized(photo, megapixels, home.folder) for photo in pair)
            step = {"run": "transfer", "values": {"source": source}, "afresh": True}
            steps = home.run({"timed": {"photo": target, "timing": True, "steps": [step] * RUNS}})[
                "timed"
            ]["steps"]
            assert not any(each["error"] for each in steps)
            call = partial(host.run, "transfer", source=source, target=target)
            in_python = [seconds(lambda call=call: call().image) for _ in range(RUNS)]
            extra[editor, megapixels] = np.median(
                [each["seconds"] for each in steps[1:]]
            ) - np.median(in_python[1:])
        home.remove()
    y = (before + yardstick()) / 2
    for (editor, megapixels), taken in extra.items():
        report(f"{editor}, {megapixels} MP: Y more than Python", taken / y, most=MOST[megapixels])


if __name__ == "__main__":
    main(**vars(options(__doc__)))
