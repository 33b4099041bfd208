"""The HTML report, as a browser reads it."""

import json
import os
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path

import pytest

from pyident.drawing import html

LABELS = [
    "<script>window.ran=1</script>",
    "<img src=x onerror=window.ran=1>",
    'a"><u>under</u>',
    "&lt;$x$",
]
ROWS = "".join(
    f"{group}\t{label}\t{count}\n"
    for group, counts in {"<i>": (90, 10, 50, 50), "B": (10, 90, 50, 50)}.items()
    for label, count in zip(LABELS, counts, strict=True)
)
# It opens each page in a frame, and writes down what the browser made of it.
INSPECTOR = """<!DOCTYPE html><body onload="
  document.querySelector('pre').textContent = JSON.stringify(Array.from(window, frame => ({
    ran: Boolean(frame.ran),
    tags: Array.from(frame.document.querySelectorAll('*'), element => element.localName),
    text: frame.document.body.innerText,
    title: frame.document.title,
    images: Array.from(frame.document.images, image => [image.src.slice(0, 5), image.naturalWidth]),
  })))"><pre></pre>"""


@pytest.fixture
def browse(tmp_path):
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")

    def browse(*pages):
        frames = "".join(f'<iframe src="{page}"></iframe>' for page in pages)
        (outer := tmp_path / "inspector.html").write_text(INSPECTOR + frames)
        flags = [
            "--headless",
            "--no-sandbox",  # which root cannot have
            "--allow-file-access-from-files",
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            f"--user-data-dir={tmp_path / 'profile'}",
        ]
        command = [chromium, *flags, "--dump-dom", outer.as_uri()]
        done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300)
        return json.loads(unescape(re.search("<pre>(.+)</pre>", done.stdout, re.S)[1]))

    return browse


def test_labels_stay_text_in_a_browser(run, browse, monkeypatch):
    files = {"<u>.tsv": f"page\tlabel\tcount\n{ROWS}"}
    run("identify", *files, "--column", "label", "--report", "verdict.html", **files)
    assert run("compare", *files, "--by", "page", "--report", "groups.html").status == 1
    # The same page without its two guards shows that the labels would do harm.
    monkeypatch.setattr(html, "escape", str)
    run("identify", *files, "--column", "label", "--report", "raw.html")
    raw = Path("raw.html")
    raw.write_text(raw.read_text("utf-8").replace("Content-Security-Policy", "none"), "utf-8")

    verdict, groups, unguarded = browse("verdict.html", "groups.html", "raw.html")
    assert unguarded["ran"]
    assert {"script", "u"} <= set(unguarded["tags"])
    assert [label for label in LABELS if label not in verdict["text"]] == []
    assert "No difference between" in groups["text"]
    for page in verdict, groups:
        assert (page["ran"], page["title"]) == (False, "<u>.tsv")
        assert LABELS[0] in page["text"]
        assert not {"script", "u", "i", "link"} & set(page["tags"])
        assert len(page["images"]) > 1
        assert all(source == "data:" and width > 0 for source, width in page["images"])


def test_a_report_is_written_even_if_no_model_fits(run):
    run("identify", "f", "--alphabet", "a,b", "--report", "r.html", f="x,n\na,3\nc,2\n")
    page = Path("r.html").read_text("utf-8")
    assert page.index("Mismatch") < page.index("Read 5 draws") < page.index("refuted")


@pytest.mark.parametrize(("name", "cause"), [("r.pdf", "end in .html"), ("no/r.html", "folder")])
def test_a_bad_name_is_refused_before_the_work(run, name, cause):
    assert cause in run("check", "a=1", "absent", "--report", name).err


@pytest.mark.filterwarnings("default:no font")
def test_a_character_that_no_font_has_is_a_plain_warning(run):
    result = run("check", "a=1", "f", "--plot", "p.svg", f="x,n\na,3\n\U00030000,2\n")
    assert result.err.startswith("pyident: warning: no font")
