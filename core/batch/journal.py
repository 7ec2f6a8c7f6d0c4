"""What a batch has finished, so that the same command can go on after a kill."""

import hashlib
import json
import sqlite3
from dataclasses import asdict, replace
from pathlib import Path

from wearwhere.core.batch.jobs import Job
from wearwhere.core.batch.places import stamp
from wearwhere.core.batch.worker import Outcome
from wearwhere.core.errors import InputError

VERSION = 1


class Journal:
    """An SQLite file, by output. `settings` is whatever else would change every result."""

    def __init__(self, path: Path, settings: object) -> None:
        self._settings = settings
        self._keys: dict[int, str] = {}
        try:
            self._database = sqlite3.connect(path, timeout=0, isolation_level=None)
            self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
            self._database.execute("PRAGMA synchronous = OFF")
            (found,) = self._database.execute("PRAGMA user_version").fetchone()
            if found > VERSION:
                raise InputError(f"{path}: a later wearwhere wrote this: delete it to start again")
            self._database.execute(f"PRAGMA user_version = {VERSION}")
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS done (output PRIMARY KEY, key, outcome, picture)"
            )
        except sqlite3.Error as error:
            advice = (
                "is this batch running already?"
                if "locked" in str(error)
                else "delete it to start again"
            )
            raise InputError(f"{path}: {error}: {advice}") from error

    def finished(self, job: Job) -> Outcome | None:
        """How it went, if the row and its inputs are as they were then and its output is there."""
        asked = job.operation, job.options, {name: (f, stamp(f)) for name, f in job.files.items()}
        key = hashlib.sha256(
            json.dumps([asked, self._settings], sort_keys=True).encode()
        ).hexdigest()
        self._keys[job.line] = key  # now, so that an input which changes during the run is noticed
        query = "SELECT outcome FROM done WHERE output = ? AND key = ?"
        row = self._database.execute(query, (job.output, key)).fetchone()
        # An output that was retouched since is the user's work, and is not made again.
        return Outcome(**json.loads(row[0])) if row and stamp(job.output) else None

    def record(self, job: Job, outcome: Outcome) -> None:
        row = (
            job.output,
            self._keys[job.line],
            json.dumps(asdict(replace(outcome, picture=""))),
            outcome.picture,
        )
        self._database.execute("REPLACE INTO done VALUES (?, ?, ?, ?)", row)

    def picture(self, job: Job) -> str:
        query = "SELECT picture FROM done WHERE output = ?"
        return str(self._database.execute(query, (job.output,)).fetchone()[0])

    def close(self) -> None:
        self._database.close()
