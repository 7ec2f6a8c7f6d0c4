"""A street photo's top on the most prominent person of each group photo: sheets to look at."""

from pathlib import Path

from tqdm import tqdm

from benchmarks.common import options, save_sheet, seeded_pairs
from wearwhere.core import Host
from wearwhere.core.imaging import Photo, Window, grow_box, read_photo

A_SHEET = 9


def main(data: Path, out: Path) -> None:
    host, pictures = Host(cache=out / "cache"), []
    groups = sorted((data / "groups").iterdir())
    for group, (source, _) in zip(tqdm(groups, leave=False), seeded_pairs(data), strict=False):
        result = host.run("transfer", source=source, target=group, parts="top")
        x, y, width, height = result.details["target_person"]["box"]
        around = Window(
            grow_box((x + width / 2 - 0.4 * height, y, 0.8 * height, height), 8), 400, 500
        )
        pictures += [read_photo(source).pixels[:500, 140:410], Photo(result.image).view(around)]
    for sheet, start in enumerate(range(0, len(pictures), 2 * A_SHEET), 1):
        save_sheet(out / f"guests-{sheet}.jpg", pictures[start : start + 2 * A_SHEET], 6, 500)


if __name__ == "__main__":
    main(**vars(options(__doc__)))
