"""Each editor's real window, by keyboard: open the dialog, preview, cancel, apply, undo.

WEARWHERE_SCREENSHOTS names a folder for the manual's pictures.
"""

import os
import time
from pathlib import Path
from shutil import which

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.editors.running import Home, available
from tests.editors.screen import Screen
from tests.helpers import pixels

STARTS = {"gimp": ["gimp", "--new-instance", "--no-splash"], "krita": ["krita", "--nosplash"]}
SEARCHES = {"gimp": ("slash", "Search Actions"), "krita": ("ctrl+Return", None)}
QUIET_GIMP = '(check-updates no) (show-welcome-dialog no) (config-version "3.99.0")'
TITLES, DIALOG = {"gimp": "target", "krita": "Krita"}, "wearwhere: Transfer"
SUIT = 5000  # pixels of orange


@pytest.fixture(params=list(STARTS))
def opened(request, photos):
    editor = request.param
    if not (available(editor) and which("Xvfb") and which("xdotool")):
        pytest.skip("run tests/editors/set-up first")
    home, screen = Home(editor), Screen()
    if editor == "gimp":
        (home.record.parents[3] / "gimprc").write_text(QUIET_GIMP)
    files = [home.folder / "source.png", home.folder / "target.png"]
    for photo, file in zip(photos, files, strict=True):
        Image.fromarray(pixels(photo)).save(file)
    process = home.start(*STARTS[editor], *files, DISPLAY=screen.display)
    yield editor, screen
    process.kill()
    screen.close()
    home.remove()


def orange(screen):
    hue, saturation, value = cv2.split(cv2.cvtColor(screen.picture(), cv2.COLOR_RGB2HSV))
    return int(((hue > 3) & (hue < 12) & (saturation > 150) & (value > 130)).sum())


def open_dialog(editor, screen):
    key, search = SEARCHES[editor]
    screen.keys(TITLES[editor], key)
    if search:
        screen.keys(search, "End")
    time.sleep(0.7)
    screen.do("type", "--delay", 60, "Transfer")
    time.sleep(1)
    screen.do("key", "Return")
    (dialog,) = screen.until(lambda: screen.windows(DIALOG), "the dialog")
    screen.do("windowmove", dialog, 60, 130)


def keep(screen, name):
    if folder := os.environ.get("WEARWHERE_SCREENSHOTS"):
        time.sleep(1)
        Image.fromarray(screen.picture()).save(Path(folder, f"{name}.jpg"), quality=80)


def test_preview_cancel_apply_and_undo(opened):
    editor, screen = opened
    screen.until(lambda: (screen.picture() @ (-1, 0, 1) > 70).sum() > 20_000, "her blue backdrop")
    window = screen.windows(TITLES[editor])[-1]
    screen.do("mousemove", 1279, 799)
    screen.do("windowmove", window, 0, 0, "windowsize", window, 1280, 800)
    time.sleep(3)
    before = screen.picture()[250:650, 400:800]
    usual = orange(screen)

    def untouched():
        return np.array_equal(screen.picture()[250:650, 400:800], before)

    open_dialog(editor, screen)
    screen.keys(DIALOG, "alt+a", "alt+c")  # while the host is still starting
    screen.until(lambda: not screen.windows(DIALOG), "the dialog to close")
    time.sleep(4)
    assert untouched()

    open_dialog(editor, screen)
    screen.keys(DIALOG, "alt+p")
    screen.until(lambda: orange(screen) > usual + SUIT, "the preview")
    keep(screen, f"{editor}-dialog")
    screen.keys(DIALOG, "alt+a")
    screen.until(lambda: not screen.windows(DIALOG), "the dialog to close")
    screen.until(lambda: orange(screen) > usual + SUIT, "the result")
    keep(screen, f"{editor}-result")
    assert not untouched()

    screen.keys(TITLES[editor], "ctrl+z")
    screen.until(untouched, "one undo to take it all back", 15)
    assert not screen.windows("Message")
