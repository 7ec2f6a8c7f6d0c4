"""Where GIMP and Krita keep a user's plugins, and Krita its settings."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from wearwhere.core.errors import InputError

PLUGINS = {"gimp": "plug-ins", "krita": "pykrita"}


@dataclass(frozen=True)
class EditorFolder:
    plugins: Path
    kritarc: Path | None = None


def editor_folders(editor: str, named: Path | None = None) -> list[EditorFolder]:
    """One for each installation that has been run, or else the usual one."""
    if named:
        inner = named / PLUGINS[editor]
        kritarc = _krita_folders()[0].kritarc if editor == "krita" else None
        return [EditorFolder((inner if inner.is_dir() else named).absolute(), kritarc)]
    return _gimp_folders() if editor == "gimp" else _krita_folders()


def _gimp_folders() -> list[EditorFolder]:
    if named := os.environ.get("GIMP3_DIRECTORY"):
        return [EditorFolder(Path.home() / named / PLUGINS["gimp"])]
    usual = platformdirs.user_config_path("GIMP", False, roaming=True)
    roots = usual, Path.home() / ".var/app/org.gimp.GIMP/config/GIMP"
    found = [folder for root in roots for folder in sorted(root.glob("3.[0-9]*"))]
    if not found and any(
        usual.glob("2.*")
    ):  # GIMP 3 brings those settings over only to a new folder
        raise InputError(f"{usual} has only GIMP 2's settings: start GIMP 3 once, then try again")
    return [EditorFolder(folder / PLUGINS["gimp"]) for folder in found or [usual / "3.0"]]


def _krita_folders() -> list[EditorFolder]:
    settings = (
        Path.home() / "Library/Preferences"
        if sys.platform == "darwin"
        else platformdirs.user_config_path()
    )
    flatpak = Path.home() / ".var/app/org.kde.krita"
    known = {
        settings / "kritarc": platformdirs.user_data_path("krita", False, roaming=True),
        flatpak / "config/kritarc": flatpak / "data/krita",
    }
    found = []
    for kritarc in [each for each in known if each.exists()] or list(known)[:1]:
        text = kritarc.read_text("utf-8", "replace") if kritarc.exists() else ""
        moved = re.search(r"^ResourceDirectory=(.+)$", text, re.M)
        found.append(
            EditorFolder(
                (Path(moved[1].strip()) if moved else known[kritarc]) / PLUGINS["krita"], kritarc
            )
        )
    return found
