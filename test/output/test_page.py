import os
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from find3d_ros.output.files import write_files
from find3d_ros.output.palette import colour_of
from find3d_ros.output.table import print_answer
from find3d_ros.results import Answer, Cloud, Segment, Status

MARKUP = "open </title><script>document.title='run'</script><img src=x> [bold]{task}"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.fixture
def answer():
    bar = np.random.default_rng(0).uniform((-0.1, -0.04, 0.48), (0.1, -0.03, 0.52), (300, 3))
    cloud = Cloud(bar.astype(np.float32), np.zeros((300, 3), np.uint8))
    segment = Segment(MARKUP, 0.9, cloud, bar.mean(axis=0), np.array([0.0, 1.0, 0.0]), 0.0, 3)
    return Answer(MARKUP, Status.OK, MARKUP, (segment,))


@pytest.fixture
def page(answer, tmp_path):
    wall = np.random.default_rng(0).uniform((-0.5, 0, 0), (0.5, 0, 1), (3000, 3)).astype(np.float32)
    scene = Cloud(wall, np.tile(np.uint8([200, 40, 40]), (3000, 1)))
    return write_files(tmp_path / "answer", answer, scene, np.array([0.0, 0.0, 1.0]))[-1]


def test_markup_stays_text_and_nothing_is_fetched(page):
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    parser.feed(page.read_text(encoding="utf-8"))
    assert MARKUP in texts
    assert "document.title='run'" not in texts
    assert not [tag for tag, attributes in tags if {"src", "href"} & dict(attributes).keys()]


def test_markup_stays_text_in_the_terminal(answer, capsys):
    print_answer(answer)
    assert "[bold]{task}" in capsys.readouterr().out


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")
def test_a_browser_draws_the_scene_and_the_mask(page, tmp_path):
    quiet = ["background-networking", "component-update", "sync", "quic"]
    flags = [
        "--headless",
        "--no-first-run",
        "--enable-unsafe-swiftshader",
        *(f"--disable-{q}" for q in quiet),
    ]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    flags += [
        f"--user-data-dir={tmp_path / 'profile'}",
        f"--screenshot={tmp_path / 'shot.png'}",
        "--dump-dom",
    ]
    command = [CHROMIUM, *flags, "--window-size=900,700", "--virtual-time-budget=5000", page.as_uri()]
    document = subprocess.run(command, capture_output=True, text=True, timeout=180, check=True).stdout
    assert "<title>open &lt;/title&gt;" in document
    middle = np.asarray(Image.open(tmp_path / "shot.png").convert("RGB"), int)[200:500, 250:600]
    for colour in (colour_of(0), (200, 40, 40)):
        assert (np.abs(middle - colour).max(axis=2) < 25).sum() > 100
