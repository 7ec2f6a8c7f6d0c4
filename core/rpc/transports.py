"""How a client reaches the server: its standard streams, or an editor's private socket."""

import json
import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path

from wearwhere.core.errors import InputError
from wearwhere.core.files import private_folder
from wearwhere.core.host import HostOptions
from wearwhere.core.rpc.server import Server

STALE = 24 * 3600  # seconds


def serve_streams(options: HostOptions) -> int:
    """One message a line, until the client closes its end."""
    # Whatever a plugin or a library prints must not land among the messages.
    sys.stdout.flush()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(message: bytes) -> None:
        replies.write(message + b"\n")
        replies.flush()

    Server(options).converse(sys.stdin.buffer, send, finish=True)
    os._exit(0)  # a cancelled run may still be inside a download


def serve_bridge(options: HostOptions, record: Path) -> int:
    """For the editor that `record` was installed in, until none has called for a while."""
    try:
        settings = json.loads(record.read_bytes())
        address, key, idle = settings["address"], settings["key"].encode(), float(settings["idle"])
        private_folder(Path(settings["folder"]))
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{record}: not a usable record of a bridge ({error})") from error
    with suppress(OSError, EOFError), Client(address, authkey=key):
        return 0  # another has just started
    with suppress(OSError):
        os.unlink(address)  # left by one that was killed
    for left in Path(settings["folder"]).glob("tmp*"):  # pixels, from an editor that crashed
        with suppress(OSError):
            if left.stat().st_mtime < time.time() - STALE:
                shutil.rmtree(left)
    server, clients = Server(options), list[threading.Thread]()
    listener = Listener(address, backlog=8, authkey=key)

    def talk(connection: Connection) -> None:
        with connection:
            server.converse(_messages(connection), connection.send_bytes, finish=False)

    def admit() -> None:
        while True:
            with suppress(OSError, EOFError, AuthenticationError):
                client = threading.Thread(target=talk, args=(listener.accept(),), daemon=True)
                client.start()
                clients.append(client)

    threading.Thread(target=admit, daemon=True).start()
    busy = time.monotonic()
    while time.monotonic() < busy + idle and record.exists():
        time.sleep(0.25)
        for client in list(clients):
            busy = time.monotonic()
            if not client.is_alive():
                clients.remove(client)
    with suppress(OSError):
        os.unlink(address)
    os._exit(0)


def _messages(connection: Connection) -> Iterator[bytes]:
    with suppress(OSError, EOFError):
        while True:
            yield connection.recv_bytes()
