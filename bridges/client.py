"""Talking to the host, which is started when it is first needed and stays for the next run."""

from __future__ import annotations

import json
import os
import subprocess
import threading
import time
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any

VERSION = 1
RECORD, OPERATIONS = (Path(__file__).with_name(name) for name in ("host.json", "operations.json"))
PATIENCE = 45  # seconds: a host that is working says so every second
REINSTALL = 'Run "wearwhere bridge install" again in a terminal, then "wearwhere doctor".'
FLATPAK = " A Flatpak also needs: flatpak override --user --talk-name=org.freedesktop.Flatpak"
# An editor sets these for its own Python and libraries.
NOT_INHERITED = ("PYTHON", "LD_LIBRARY_PATH", "LD_PRELOAD", "DYLD_", "QT_")


class BridgeError(Exception):
    """Its message is for the retoucher."""


def read_record() -> dict[str, Any]:
    try:
        # It holds paths, and Krita's window takes the file system to be ASCII.
        record: dict[str, Any] = json.loads(os.fsdecode(RECORD.read_bytes()))
        Path(record["folder"]).mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, ValueError, KeyError) as error:
        raise BridgeError(f"The bridge does not know where wearwhere is. {REINSTALL}") from error
    return record


def operations(refresh: bool = False) -> list[dict[str, Any]]:
    """As last described, so that a missing host still has a menu in which to explain itself."""
    if refresh:
        with suppress(BridgeError, OSError, ValueError, KeyError, subprocess.TimeoutExpired):
            host = _start(
                read_record(),
                [],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            answer = host.communicate(_request("operations", {}) + b"\n", timeout=10)[0]
            fresh = OPERATIONS.with_suffix(f".{os.getpid()}")
            fresh.write_text(json.dumps(json.loads(answer)["result"]))
            fresh.replace(OPERATIONS)
    described: list[dict[str, Any]] = json.loads(OPERATIONS.read_bytes())
    return described


class Call:
    """One request, on a thread of its own. `message` is the host's latest word on it."""

    def __init__(self, method: str, params: dict[str, Any]) -> None:
        self.message = "Starting wearwhere"
        self._answer: dict[str, Any] = {}
        self._heard = time.monotonic()
        self._ended = threading.Event()
        threading.Thread(target=self._talk, args=(_request(method, params),), daemon=True).start()

    def wait(self, seconds: float) -> bool:
        """Whether it has ended, well or not."""
        if not self._ended.wait(seconds) and time.monotonic() > self._heard + PATIENCE:
            self._fail("wearwhere is not answering. End its process, and try again.")
        return self._ended.is_set()

    def cancel(self) -> None:
        self._fail("Cancelled.")

    def result(self) -> dict[str, Any]:
        if "error" in self._answer:
            raise BridgeError(self._answer["error"]["message"])
        result: dict[str, Any] = self._answer["result"]
        if result["version"] != VERSION:
            raise BridgeError(f"This bridge is from another version of wearwhere. {REINSTALL}")
        return result

    def _end(self, answer: dict[str, Any]) -> None:
        self._answer = self._answer or answer
        self._ended.set()

    def _fail(self, message: str) -> None:
        self._end({"error": {"message": message}})

    def _talk(self, request: bytes) -> None:
        try:
            record = read_record()
            with self._connect(record) as connection:  # closing it cancels the run
                connection.send_bytes(request)
                while not self._ended.is_set():
                    if connection.poll(0.05):
                        message, self._heard = json.loads(connection.recv_bytes()), time.monotonic()
                        if "method" in message:
                            self.message = message["params"]["message"]
                        else:
                            self._end(message)
        except BridgeError as error:
            self._fail(str(error))
        except (OSError, EOFError, AuthenticationError):
            self._fail(
                "wearwhere stopped in the middle of the work, perhaps for want of memory. Try "
                "again; "
                'if it stops again, run "wearwhere doctor" in a terminal.'
            )

    def _connect(self, record: dict[str, Any]) -> Any:
        host, log = None, Path(record["folder"], "host.log")
        while not self._ended.is_set():
            with suppress(FileNotFoundError, ConnectionError, EOFError):
                return Client(record["address"], authkey=record["key"].encode())
            if host is None or host.poll() == 0:
                with log.open("wb") as file:
                    host = _start(
                        record,
                        ["--bridge", str(RECORD)],
                        stdin=subprocess.DEVNULL,
                        stdout=file,
                        stderr=file,
                    )
            elif host.returncode is not None:
                why = log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
                raise BridgeError(_cannot_start(why))
            time.sleep(0.03)
        raise BridgeError("Cancelled.")


def _request(method: str, params: dict[str, Any]) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()


def _in_flatpak() -> bool:
    return "FLATPAK_ID" in os.environ


def _cannot_start(why: str) -> str:
    flatpak = f"{FLATPAK} {os.environ['FLATPAK_ID']}" if _in_flatpak() else ""
    return f"wearwhere could not be started ({why}). {REINSTALL}{flatpak}"


def _start(record: dict[str, Any], options: list[str], **streams: Any) -> subprocess.Popen[bytes]:
    environment = {k: v for k, v in os.environ.items() if not k.startswith(NOT_INHERITED)}
    command = [*record["command"], "serve", *options]
    if _in_flatpak():
        passed = (f"--env={name}={value}" for name, value in record["environment"].items())
        command = ["flatpak-spawn", "--host", *passed, *command]
    try:
        return subprocess.Popen(
            command,
            env={**environment, **record["environment"]},
            cwd=record["folder"],
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            **streams,
        )
    except OSError as error:
        raise BridgeError(_cannot_start(f"{command[0]}: {error.strerror}")) from error
