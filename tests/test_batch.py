import csv
import io
import os
import shutil
import subprocess
import sys
import time
from html.parser import HTMLParser

import numpy as np
import pytest

from tests.helpers import OUTSIDE, pixels
from wearwhere.core import InputError
from wearwhere.core.batch.jobs import read_jobs

CLEAN = [
    ["operation", "source", "target", "parts", "harmonize", "both", "seed", "output"],
    ["transfer", "é a.png", "b.jpg", "top,shoes", "0.5", "TRUE", "3", "out/1.png"],
    ["transfer", "b.jpg", "é a.png", "", "", "", "", "out/2.png"],
]


@pytest.fixture
def folder(photos, tmp_path, monkeypatch):
    (here := tmp_path / "jobs").mkdir()
    for photo, name in zip(photos, ("é a.png", "b.jpg"), strict=True):
        shutil.copy(photo, here / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(OUTSIDE.parents[2]))
    return here


def text_of(rows, **dialect):
    csv.writer(buffer := io.StringIO(), **dialect).writerows(rows)
    return buffer.getvalue()


def table(folder, rows):
    (folder / "jobs.csv").write_text(text_of(rows), "utf-8", newline="")
    return folder / "jobs.csv"


def results(folder):
    with (folder / "jobs.results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Tags(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += f" {text}"


def test_rows_run_bad_ones_are_reported_and_each_photo_is_analysed_once(command, folder, dressed):
    rows = [["Operation", "Source", "Target", "Parts", "Output", "Notes"]]
    rows += [
        ["transfer", "é a.png", "b.jpg", parts, f"out/{parts}.png", "hi"]
        for parts in ("outfit", "top", "hair")
    ]
    rows += [["transfer", "<b>.png", "b.jpg", "", "out/x.png"], ["=1+1", "", "", "", "out/y.png"]]
    status, _, said = command("batch", table(folder, rows), "--no-cache", "--workers", 2)
    assert status == 1
    assert "line 5" in said and "line 6: unknown operation" in said
    assert sorted(os.listdir(folder / "out")) == ["hair.png", "outfit.png", "top.png"]
    assert np.array_equal(pixels(folder / "out/outfit.png"), dressed.image)
    found = results(folder)
    assert [row["status"] for row in found] == ["failed"] * 2 + ["ok"] * 3
    assert (confidences := [float(row["confidence"]) for row in found[2:]]) == sorted(confidences)
    assert " ".join(row["computed"] for row in found).split().count("fit") == 2
    assert found[1]["operation"] == "'=1+1"
    page = Tags(folder / "jobs.results.html")
    assert "<b>.png: No such file" in page.text
    assert [a["src"][:23] for tag, a in page.tags if tag == "img"] == [
        "data:image/jpeg;base64,"
    ] * 3


@pytest.mark.parametrize(
    ("output", "message"),
    [("OUT/../out/1.PNG", "lines 2 and 3 both write"), ("é a.png", "would overwrite")],
)
def test_a_clash_of_outputs_is_refused_up_front(command, folder, output, message):
    rows = [*CLEAN[:2], ["transfer", "b.jpg", "b.jpg", "", "", "", "", output]]
    status, _, said = command("batch", table(folder, rows))
    assert (status, message in said, (folder / "out").exists()) == (2, True, False)


def test_after_a_kill_it_finishes_the_rest_and_redoes_what_changed(command, folder):
    rows = [
        ["operation", "photo", "amount", "output"],
        *(["invert", "b.jpg", "1", f"out/{n}.png"] for n in range(60)),
    ]
    words = ["batch", table(folder, rows), "--manifest", OUTSIDE]
    with subprocess.Popen(
        [sys.executable, "-m", "wearwhere", *words], stderr=subprocess.PIPE
    ) as process:
        while len(list(folder.glob("out/*.png"))) < 8 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
        process.stderr.read()  # to its end, which is when the workers have gone too
    assert len(list(folder.glob("out/*.png"))) < 60
    (folder / "out/.wearwhere-left").mkdir()
    before = {n: (folder / f"out/{n}.png").stat().st_mtime_ns for n in (0, 1)}
    rows[2][2] = "0.5"
    table(folder, rows)
    assert command(*words)[0] == 0
    assert len(os.listdir(folder / "out")) == 60
    assert (folder / "out/0.png").stat().st_mtime_ns == before[0]
    assert np.abs(pixels(folder / "out/1.png") - 127.5).max() <= 1.5
    assert "finished before: 60" in command(*words)[1]


def test_a_row_that_kills_its_worker_fails_alone(command, folder):
    rows = [
        ["operation", "photo", "output"],
        *(
            [name, "b.jpg", f"{n}.png"]
            for n, name in enumerate(["invert", "crash", "invert", "invert"])
        ),
    ]
    assert command("batch", table(folder, rows), "--manifest", OUTSIDE)[0] == 1
    assert [(row["line"], row["status"]) for row in results(folder)][:2] == [
        ("3", "failed"),
        ("2", "ok"),
    ]
    assert sum(row["status"] == "ok" for row in results(folder)) == 3


def test_the_table_reads_the_same_however_it_was_saved(host, folder):
    def read(path):
        return [
            (job.operation, job.output, job.files, job.options, job.fault)
            for job in read_jobs(host, path)[0]
        ]

    expected, random = read(table(folder, CLEAN)), np.random.default_rng(0)
    assert expected[0][3] == {"parts": "top,shoes", "harmonize": "0.5", "both": True, "seed": 3}
    for _ in range(150):
        order, spell = (
            random.permutation(8),
            random.choice([str.upper, str.title, " {} ".format, "--{}".format]),
        )
        rows = [[spell(name) for name in CLEAN[0]], *CLEAN[1:]]
        rows = [
            [row[n].replace("/", random.choice(["/", "\\"])) for n in order] + [""] * 2
            for row in rows
        ]
        rows = (
            [["Jobs for May, final"], []][: random.integers(3)]
            + rows[:2]
            + [[""] * 10] * random.integers(2)
            + rows[2:]
        )
        text = text_of(
            rows,
            delimiter=random.choice(list(",;\t")),
            quoting=int(random.integers(2)),
            lineterminator=random.choice(["\n", "\r\n", "\r"]),
        )
        (folder / "jobs.csv").write_bytes(
            text.encode(random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
        )
        assert read(folder / "jobs.csv") == expected


def test_a_mangled_table_gives_jobs_or_an_input_error(host, folder):
    random, good, outcomes = np.random.default_rng(0), text_of(CLEAN).encode(), set()
    for _ in range(300):
        mangled = bytearray(good)
        for place in random.integers(len(good), size=4):
            mangled[place] = random.choice(list(b',;"\n\r\t\0\xff~#'))
        (folder / "jobs.csv").write_bytes(mangled)
        try:
            outcomes.add(bool(read_jobs(host, folder / "jobs.csv")[0]))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("operation,output\n", "no rows"),
        ("operation,part,output\na,b,c", "did you mean parts"),
        ('operation,output\n"a,b\nc,d\n', "never closed"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused(command, folder, text, message):
    (folder / "jobs.csv").write_text(text)
    status, _, said = command("batch", folder / "jobs.csv")
    assert (status, message in said) == (2, True)


def test_compare_puts_two_choices_on_one_page(command, folder):
    pairs = table(folder, [["source", "target"], ["é a.png", "b.jpg"]])
    assert (
        command(
            "compare",
            pairs,
            "--b",
            "warp_garments=mesh",
            "--metrics",
            "untouched",
            "-o",
            "page.html",
        )[0]
        == 0
    )
    page = Tags(folder.parent / "page.html")
    pictures = {a["alt"]: a["src"] for tag, a in page.tags if tag == "img"}
    assert list(pictures) == ["source", "target", "warp_garments=pieces", "warp_garments=mesh"]
    assert len(set(pictures.values())) == 4
    assert all(word in page.text for word in ("seconds", "confidence", "untouched"))
    assert command("compare", pairs, "-o", "page.html")[0] == 2


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_shows_the_page_with_nothing_else_to_fetch(command, folder, tmp_path):
    rows = [["operation", "photo", "output"], ["invert", "b.jpg", "<i>.png"]]
    assert command("batch", table(folder, rows), "--manifest", OUTSIDE)[0] == 0
    flags = "--headless --disable-gpu --disable-quic --no-first-run"
    flags += " --disable-background-networking --disable-component-update --disable-sync"
    line = [
        "chromium",
        *flags.split(),
        *["--no-sandbox"] * (os.geteuid() == 0),
        f"--user-data-dir={tmp_path / 'profile'}",
    ]
    subprocess.run(
        [
            *line,
            "--window-size=900,900",
            "--screenshot=page.png",
            (folder / "jobs.results.html").as_uri(),
        ],
        check=True,
        capture_output=True,
        timeout=90,
    )
    red, _, blue = pixels("page.png").astype(int).transpose(2, 0, 1)
    assert (red - blue > 60).sum() > 15_000  # her blue backdrop, inverted
