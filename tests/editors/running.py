"""Running the real editors, each with a home of its own and the bridge installed in it."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from wearwhere.core.models import default_model_folder

HERE = Path(__file__).parent
ROOT = (
    Path(os.environ.get("WEARWHERE_EDITORS", "~/.cache/wearwhere-editors")).expanduser().resolve()
)
PROGRAMS = {"gimp": "gimp-console", "krita": "kritarunner"}


def available(editor):
    return (ROOT / "ready").exists() or bool(shutil.which(PROGRAMS[editor]))


class Home:
    """Under a short path, which a socket needs, with a space and another script in it."""

    def __init__(self, editor, *options):
        self.editor, self.folder = editor, Path(tempfile.mkdtemp(prefix="ww é人 "))
        self.environment = {
            "PATH": "/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "HOME": str(self.folder),
            "WEARWHERE_MODELS": str(default_model_folder()),
            # These choose BLAS's kernels, and another kernel rounds differently.
            **{name: value for name, value in os.environ.items() if name.startswith("OPENBLAS_")},
        }
        (self.folder / ".config").mkdir()
        self.wearwhere("bridge", "install", editor, *options)
        (self.record,) = self.folder.rglob("host.json")

    def wearwhere(self, *words):
        line = [sys.executable, "-m", "wearwhere", *map(str, words)]
        return subprocess.run(
            line, env=self.environment, capture_output=True, text=True, check=True
        )

    def start(self, *words, **variables):
        line = [
            "env",
            "-i",
            *(f"{k}={v}" for k, v in (self.environment | variables).items()),
            *map(str, words),
        ]
        if (ROOT / "ready").exists():
            shared = {"/proc", "/dev", "/tmp", tempfile.gettempdir(), sys.prefix, sys.base_prefix}
            shared |= {str(HERE.parents[1]), str(default_model_folder())}
            steps = [
                shlex.join(step)
                for path in sorted(shared)
                for step in (
                    ["mkdir", "-p", f"{ROOT}{path}"],
                    ["mount", "--rbind", path, f"{ROOT}{path}"],
                )
            ]
            inside = shlex.join(["exec", "chroot", str(ROOT), *line])
            line = ["unshare", "--mount", "sh", "-ec", "; ".join([*steps, inside])]
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(line, stdout=log, stderr=log, stdin=subprocess.DEVNULL)

    def run(self, cases):
        """Each case's answer from the editor's driver script, without a window."""
        (self.folder / "cases.json").write_text(json.dumps(cases, default=str))
        answers = self.folder / "answers.json"
        answers.unlink(missing_ok=True)
        if self.editor == "gimp":
            code = f"import runpy; runpy.run_path({str(HERE / 'in_gimp.py')!r})['main']()"
            editor = self.start(
                "gimp-console",
                "-i",
                "-f",
                "--batch-interpreter=python-fu-eval",
                "-b",
                code,
                "--quit",
            )
        else:
            scripts = self.folder / ".local/share/kritarunner/pykrita"
            scripts.mkdir(parents=True, exist_ok=True)
            shutil.copy(HERE / "in_krita.py", scripts)
            editor = self.start(
                "kritarunner", "-s", "in_krita", "-f", "main", QT_QPA_PLATFORM="offscreen"
            )
        try:
            editor.wait(400)
        finally:
            editor.kill()
        assert answers.exists(), (self.folder / "log").read_text()[-3000:]
        return json.loads(answers.read_text())

    def remove(self):
        """Its host leaves when the record has gone."""
        shutil.rmtree(self.folder, ignore_errors=True)
