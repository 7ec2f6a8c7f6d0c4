"""The options of every training command, and what it keeps in its work folder."""

import argparse
import pickle
from collections.abc import Callable
from pathlib import Path

from tqdm import tqdm

from training.street import Subject, all_photos, annotate, labelled_photos
from wearwhere.core import Host
from wearwhere.core.files import written_whole


def options(description: str | None) -> dict[str, Path]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds street/")
    parser.add_argument("work", type=Path, help="a folder with 11 GB free, kept for resuming")
    return vars(parser.parse_args())


def kept[T](path: Path, make: Callable[[], T]) -> T:
    """What `make` returns, from `path` if an earlier run got this far."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(path) as partial:
            partial.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def training_subjects(data: Path, work: Path, labelled_only: bool = False) -> list[Subject]:
    host, photos = Host(cache=False), labelled_photos if labelled_only else all_photos
    found = (
        kept(work / f"subjects/{path.stem}.pkl", lambda path=path: annotate(host, path))
        for path in tqdm(photos(data, measuring=False), "subjects")
    )
    return [each for each in found if each]
