"""Installing a bridge: its code, and a record of how to start this host."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from wearwhere.core.cache import default_cache_folder
from wearwhere.core.editor_folders import PLUGINS, EditorFolder, editor_folders
from wearwhere.core.errors import InputError
from wearwhere.core.files import scratch_folder, written_whole
from wearwhere.core.host import Host, HostOptions
from wearwhere.core.rpc.server import VERSION

BRIDGES = Path(__file__).parents[1] / "bridges"
NAMES = {"gimp": "wearwhere", "krita": "wearwhere_bridge"}
RECORD = "bridge/host.json"
IDLE = 900  # seconds
LONGEST_ADDRESS = 100  # bytes, for a Unix socket
# GIMP runs NAME/NAME.py, and Krita imports the package NAME.
LAUNCHERS = {
    "gimp": (
        "wearwhere.py",
        "#!/usr/bin/env python3\nfrom bridge.gimp.plugin import main\n\nmain()\n",
    ),
    "krita": ("__init__.py", "from .bridge.krita.plugin import register, run\n\nregister()\n"),
}
DESKTOP = """[Desktop Entry]
Type=Service
ServiceTypes=Krita/PythonPlugin
X-KDE-Library=wearwhere_bridge
X-Python-2-Compatible=false
Name=wearwhere
Comment=Edit the people in photographs
"""


def install(editor: str, to: Path | None, options: HostOptions, host: Host) -> list[Path]:
    operations = json.dumps(
        [{"version": VERSION, **each.described()} for each in host.operations.values()]
    )
    installed = []
    for place in editor_folders(editor, to):
        folder = place.plugins / NAMES[editor]
        files = {
            **_code(editor),
            RECORD: json.dumps(_record(options), ensure_ascii=False),
            "bridge/operations.json": operations,
        }
        try:
            if folder.exists() and not (folder / RECORD).exists():
                raise InputError(f"{folder}: this is there already, and is not our bridge")
            place.plugins.mkdir(parents=True, exist_ok=True)
            with scratch_folder(place.plugins) as scratch:
                for name, text in files.items():
                    (file := scratch / "new" / name).parent.mkdir(parents=True, exist_ok=True)
                    file.write_text(text, "utf-8", newline="\n")
                (scratch / "new" / RECORD).chmod(0o600)  # it holds the key
                (scratch / "new" / LAUNCHERS[editor][0]).chmod(0o755)
                if folder.exists():
                    folder.rename(scratch / "old")
                (scratch / "new").rename(folder)
            if editor == "krita":
                folder.with_suffix(".desktop").write_text(DESKTOP)
                _enable(place, True)
        except OSError as error:
            raise InputError(f"{folder}: cannot install there: {error.strerror}") from error
        installed.append(folder)
    return installed


def uninstall(editor: str, to: Path | None) -> list[Path]:
    removed = []
    for place in editor_folders(editor, to):
        folder = place.plugins / NAMES[editor]
        if (folder / RECORD).exists():
            try:
                shutil.rmtree(folder)
                folder.with_suffix(".desktop").unlink(missing_ok=True)
                _enable(place, False)
            except OSError as error:
                raise InputError(f"{folder}: cannot remove it: {error.strerror}") from error
            removed.append(folder)
    return removed


def bridge_problems() -> Iterator[tuple[str, Path | None, str]]:
    """Each editor, the bridge that it has in a usual place if any, and what is wrong with that."""
    for editor in PLUGINS:
        places = []
        with suppress(InputError):
            places = [p for p in editor_folders(editor) if (p.plugins / NAMES[editor]).exists()]
        for place in places:
            yield editor, place.plugins / NAMES[editor], _problem(editor, place)
        if not places:
            yield editor, None, ""


def _problem(editor: str, place: EditorFolder) -> str:
    folder = place.plugins / NAMES[editor]
    try:
        if any((folder / name).read_text("utf-8") != text for name, text in _code(editor).items()):
            return f"the bridge in {folder} is from another version"
        record = json.loads((folder / RECORD).read_bytes())
        environment = {**os.environ, **record["environment"]}
        subprocess.run(
            [*record["command"], "--help"],
            env=environment,
            capture_output=True,
            check=True,
            timeout=60,
        )
        if (
            place.kritarc
            and f"enable_{NAMES[editor]}=true".encode() not in place.kritarc.read_bytes()
        ):
            return f"the bridge is not enabled in {place.kritarc}"
    except (OSError, ValueError, KeyError, subprocess.SubprocessError) as error:
        return f"the bridge in {folder} cannot start its host ({error})"
    return ""


def _code(editor: str) -> dict[str, str]:
    sources = [*BRIDGES.glob("*.py"), *(BRIDGES / editor).glob("*.py")]
    files = {
        f"bridge/{path.relative_to(BRIDGES).as_posix()}": path.read_text("utf-8")
        for path in sources
    }
    return files | dict([LAUNCHERS[editor]])


def _record(options: HostOptions) -> dict[str, object]:
    # Under the user's home, which a Flatpak shares with the host. Its /tmp is its own.
    folder, name = default_cache_folder().absolute() / "editors", secrets.token_hex(4)
    address = rf"\\.\pipe\wearwhere-{name}" if os.name == "nt" else str(folder / name)
    if len(os.fsencode(address)) > LONGEST_ADDRESS:
        raise InputError(
            f"{folder}: too long a path for a socket: set WEARWHERE_CACHE to a shorter one"
        )
    return {
        "version": VERSION,
        "command": [sys.executable, "-P", "-m", "wearwhere", *options.absolute().flags()],
        "environment": {
            k: v for k, v in os.environ.items() if k.startswith("WEARWHERE_") or k == "PYTHONPATH"
        },
        "folder": str(folder),
        "address": address,
        "key": secrets.token_hex(16),
        "idle": IDLE,
    }


def _enable(place: EditorFolder, enabled: bool) -> None:
    """Change our one line of Krita's settings. A parser would rewrite the others too."""
    if place.kritarc is None:
        return
    kritarc, key = place.kritarc.resolve(), f"enable_{NAMES['krita']}=".encode()
    text = re.sub(
        rb"(?m)^" + key + rb".*\n?", b"", kritarc.read_bytes() if kritarc.exists() else b""
    )
    if enabled:
        if not re.search(rb"(?m)^\[python\]\r?\n", text):
            text += b"\n[python]\n"
        text = re.sub(rb"(?m)^\[python\](\r?\n)", rb"\g<0>" + key + rb"true\1", text, count=1)
    kritarc.parent.mkdir(parents=True, exist_ok=True)
    with written_whole(kritarc) as partial:
        partial.write_bytes(text)
        if kritarc.exists():
            shutil.copymode(kritarc, partial)
