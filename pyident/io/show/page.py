"""A result as one HTML page, which loads nothing from anywhere else."""

import html as stdlib

from pyident.drawing import html
from pyident.support.files import PathLike, replacing
from pyident.support.words import printable
from pyident.verdict import Check, Verdict
from pyident.verdict.charting import suitable
from pyident.verdict.layout import Section
from pyident.verdict.markup import as_html

_HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { max-width: 52em; margin: 2em auto; padding: 0 1em; color: #222; background: white;
  font: 16px/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
h1 { font-size: 1.6em; line-height: 1.2; }
h2 { font-size: 1.2em; margin: 1.6em 0 0.4em; border-bottom: 1px solid #ddd; }
table { font-size: 0.93em; font-variant-numeric: tabular-nums; }
figcaption { font-size: 0.88em; }
figure, tr { break-inside: avoid; }
</style>
"""


def write_page(result: Verdict | Check, title: str, account: str, path: PathLike) -> None:
    """``account`` says what was read, a line for each file or note."""
    caution, *rest = result._sections()
    sections = [caution, Section("", account.splitlines()), *rest]
    body = as_html(sections, dict(suitable(result._charts(every=False))), level=2)
    head = f"{_HEAD}<title>{stdlib.escape(printable(title))}</title>\n</head>"
    with replacing(path) as scratch:
        page = f"{head}\n<body>\n<h1>{html.escape(title)}</h1>\n{body}\n</body>\n</html>\n"
        scratch.write_text(page, encoding="utf-8")
