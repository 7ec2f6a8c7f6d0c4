"""A virtual screen, and a keyboard to work it."""

import os
import subprocess
import time

import numpy as np
from PIL import ImageGrab


class Screen:
    def __init__(self):
        reading, writing = os.pipe()
        # Otherwise it restarts whenever its last client leaves, and drops one that is arriving.
        line = f"Xvfb -displayfd {writing} -screen 0 1280x800x24 -nolisten tcp -noreset".split()
        self._server = subprocess.Popen(line, pass_fds=[writing], stderr=subprocess.DEVNULL)
        self.display = f":{int(os.read(reading, 16))}"

    def close(self):
        self._server.terminate()

    def do(self, *words):
        line = ["xdotool", *map(str, words)]
        return subprocess.run(
            line, env=os.environ | {"DISPLAY": self.display}, capture_output=True, text=True
        ).stdout

    def windows(self, title):
        """By `getwindowname`, since a search by name misses Qt's windows."""
        shown = self.do("search", "--onlyvisible", "--class", ".").split()
        return [window for window in shown if title in self.do("getwindowname", window)]

    def keys(self, title, *keys):
        """There is no window manager, so the window is given the focus first."""
        window = self.until(lambda: self.windows(title), f"a window called {title}")[-1]
        self.do("windowfocus", "--sync", window)
        time.sleep(0.3)
        self.do("key", "--delay", 120, *keys)

    def picture(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display).convert("RGB"))

    def until(self, condition, what, seconds=90):
        end = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < end, f"waited in vain for {what}"
            time.sleep(0.2)
        return found
