import json
import os
import stat
import subprocess
import sys
import time
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path

import numpy as np
import pytest

from tests.editors.running import Home
from tests.helpers import OUTSIDE, pixels


class Served:
    def __init__(self):
        line = [sys.executable, "-m", "wearwhere", "serve", "--manifest", OUTSIDE]
        self.process = subprocess.Popen(
            line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=OUTSIDE.parents[2]
        )
        self.progress = []

    def send(self, method, id=1, **params):
        self.write(
            json.dumps(
                {"jsonrpc": "2.0", "id": id, "method": method, "params": params}, default=str
            )
        )

    def write(self, line):
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()

    def next(self):
        return json.loads(self.process.stdout.readline())

    def answer(self):
        while "method" in (message := self.next()):
            self.progress.append(message["params"])
        return message


@pytest.fixture(scope="module")
def served():
    server = Served()
    yield server
    server.process.kill()


def test_operations_are_described(served):
    served.send("operations", "a")
    answer = served.answer()
    insert = next(each for each in answer["result"] if each["name"] == "insert")
    assert (answer["jsonrpc"], answer["id"]) == ("2.0", "a")
    assert {"transfer", "repose", "draw", "invert"} <= {each["name"] for each in answer["result"]}
    assert [(p["name"], p["kind"], p["required"]) for p in insert["parameters"]][1:3] == [
        ("scene", "edited photo", True),
        ("box", "box", False),
    ]


def test_a_run_streams_progress_and_gives_the_same_pixels(served, photos, dressed, tmp_path):
    served.send(
        "run",
        7,
        operation="transfer",
        arguments=dict(zip(("source", "target"), photos, strict=True)),
        output=tmp_path / "o.png",
    )
    assert served.answer()["result"]["confidence"] == dressed.details["confidence"]
    assert np.array_equal(pixels(tmp_path / "o.png"), dressed.image)
    assert {"id": 7, "message": "Painting the clothes", "setup": False} in served.progress


def test_cancel_stops_a_run_before_it_writes(served, photos, tmp_path):
    arguments = {"person": photos[0], "scene": photos[1], "candidates": 24}
    served.send("run", 1, operation="insert", arguments=arguments, output=tmp_path / "o.png")
    assert served.next()["method"] == "progress"
    served.send("cancel", 2)
    answers = {each["id"]: each for each in (served.answer(), served.answer())}
    assert (answers[1]["error"]["code"], answers[2]["result"]) == (-32800, True)
    served.send(
        "run", 3, operation="invert", arguments={"photo": photos[0]}, output=tmp_path / "next.png"
    )
    assert "result" in served.answer()
    assert os.listdir(tmp_path) == ["next.png"]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("{not json", -32700),
        ("[]", -32600),
        ('{"id": 1, "method": "fly"}', -32601),
        ('{"id": 1, "method": "run", "params": [1]}', -32602),
        ('{"id": 1, "method": "run", "params": {"operation": "transfer"}}', -32602),
        (
            '{"id": 1, "method": "run", "params": {"operation": "fly", "output": "o.png"}}',
            -32602,
        ),
    ],
)
def test_an_error_leaves_it_serving(served, line, code):
    served.write(line)
    assert served.answer()["error"]["code"] == code
    served.write('[{"id": 8, "method": "cancel"}, {"method": "cancel"}]')
    assert served.answer() == [{"jsonrpc": "2.0", "id": 8, "result": False}]


def test_it_finishes_what_was_asked_and_ends_with_its_client(hopper, tmp_path):
    server = Served()
    server.send("run", operation="invert", arguments={"photo": hopper}, output=tmp_path / "o.png")
    server.process.stdin.close()
    assert "result" in server.answer()
    assert server.process.wait(20) == 0


@pytest.fixture
def home():
    made = Home("gimp")
    yield made
    made.remove()


def call_from(home, photo, before_waiting=""):
    """As the bridge calls, in a Python that sees the standard library alone."""
    code = f"""
import sys
from bridge.client import BridgeError, Call
call = Call("run", dict(operation="analyze", arguments=dict(photo=sys.argv[1]), layers="out"))
{before_waiting}
while not call.wait(1): pass
try: print(len(call.result()["people"]))
except BridgeError as error: print(error)
"""
    line = [sys.executable, "-S", "-c", code, photo]
    return subprocess.run(
        line,
        cwd=home.record.parents[1],
        env=home.environment,
        capture_output=True,
        text=True,
        timeout=100,
    ).stdout


def amend(home, **changes):
    record = json.loads(home.record.read_bytes()) | changes
    home.record.write_text(json.dumps(record))
    return record


def test_an_editors_host_is_private_and_leaves_when_idle(home, hopper):
    record = amend(home, idle=2)
    assert call_from(home, hopper) == "1\n"
    assert stat.S_IMODE(os.stat(record["folder"]).st_mode) == 0o700
    assert stat.S_IMODE(home.record.stat().st_mode) == 0o600
    with pytest.raises(AuthenticationError):
        Client(record["address"], authkey=b"a guess")
    for _ in range(200):
        time.sleep(0.1 * Path(record["address"]).exists())
    assert not Path(record["address"]).exists()


def test_a_crashed_host_gets_a_message_and_the_next_call_works(home, hopper):
    kill = f"""
import subprocess
while call.message.startswith("Starting"): call.wait(0.01)
subprocess.run(["pkill", "-9", "-f", "serve --bridge " + {str(home.record)!r} + "$"])
"""
    assert "stopped in the middle" in call_from(home, hopper, kill)
    assert call_from(home, hopper) == "1\n"


@pytest.mark.parametrize("command", [["/no/python"], [sys.executable, "-m", "no_such_module"]])
def test_a_missing_host_gets_a_message_and_doctor_sees_it(home, hopper, command):
    assert "No problems" in home.wearwhere("doctor").stdout
    amend(home, command=command)
    assert "wearwhere bridge install" in call_from(home, hopper)
    with pytest.raises(subprocess.CalledProcessError) as failure:
        home.wearwhere("doctor")
    assert "cannot start its host" in failure.value.stdout


def test_a_flatpak_starts_the_host_outside_itself(home, hopper):
    (spawn := home.folder / "flatpak-spawn").write_text(
        '#!/bin/sh\necho "$@" > "$0.log"\nshift 2\nexec "$@"\n'
    )
    spawn.chmod(0o755)
    home.environment |= {"FLATPAK_ID": "org.gimp.GIMP", "PATH": f"{home.folder}:/usr/bin:/bin"}
    assert call_from(home, hopper) == "1\n"
    assert (
        (home.folder / "flatpak-spawn.log").read_text().startswith("--host --env=WEARWHERE_MODELS=")
    )


def test_installing_in_krita_keeps_every_other_setting(home):
    settings = "a=é\n\n[python]\nenable_other=false\n\n[z]\nb=1\n".encode()
    (kritarc := home.folder / ".config/kritarc").write_bytes(settings)
    for _ in range(2):
        home.wearwhere("bridge", "install", "krita")
    assert kritarc.read_bytes() == settings.replace(b"n]\n", b"n]\nenable_wearwhere_bridge=true\n")
    home.wearwhere("bridge", "uninstall", "krita")
    assert kritarc.read_bytes() == settings
    assert os.listdir(home.folder / ".local/share/krita/pykrita") == []
