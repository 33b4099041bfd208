import io

import matplotlib
import pytest
from matplotlib.figure import Figure

from pyident import InputError
from pyident.drawing import canvas, html

LABELS = [r"$\nosuch$", "$x^2$", "_a", "<script>"]


def rendered(figure):
    buffer = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(buffer, format="svg")
    return buffer.getvalue()


@pytest.mark.parametrize("own", [False, True])
def test_labels_stay_text_when_rendered_later(own):
    with canvas.drawing(Figure().subplots() if own else None) as axes:
        axes.bar(LABELS, [1, 2, 3, 4])
        axes.set(title=r"$\title$", ylabel=r"$\side$")
    axes.set_yscale("log")
    svg = rendered(canvas.figure_of(axes))
    for label in r"$\nosuch$", "$x^2$", "_a", "&lt;script&gt;", r"$\title$", r"$\side$":
        assert f">{label}</text>" in svg
    assert "mathdefault{10^{0}}$</text>" not in svg


def test_the_users_own_mathematics_is_left_alone():
    ax = Figure().subplots()
    ax.set_title("$x^2$")
    with canvas.drawing(ax):
        ax.set_xlabel("$y^2$")
    assert (ax.title.get_parse_math(), ax.xaxis.label.get_parse_math()) == (True, False)


def test_one_warning_names_the_characters_that_no_font_has(monkeypatch):
    monkeypatch.setattr("pyident.drawing.fonts._installed", lambda: ["STIXGeneral"])
    with pytest.warns(UserWarning, match="has 中 文, so") as caught, canvas.drawing() as axes:
        axes.set(xticks=[0, 1], xticklabels=["中", "é"], title="文 ⌖")
    assert len(caught) == 1
    assert axes.title.get_fontfamily()[-1] == "STIXGeneral"
    svg = rendered(axes.figure)
    assert all(f">{label}</text>" in svg for label in (r"\u4e2d", "é", r"\u6587 ⌖"))


def test_a_figure_is_saved_whole_or_not_at_all(tmp_path):
    with canvas.panels((1, 1)) as figure:
        figure.text(0, 0, "a")
    canvas.save(figure, tmp_path / "a.PDF")
    with pytest.raises(InputError, match=r"\.png, \.pdf or \.svg"):
        canvas.save(figure, tmp_path / "a.gif")
    assert [path.read_bytes()[:4] for path in tmp_path.iterdir()] == [b"%PDF"]
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert 'alt="&quot;&gt;"' in html.figure(figure, '">')


def test_html_escapes_every_cell_and_counts_the_rows_left_out():
    page = html.table([{"<b>": label, "p": 1 / 3} for label in LABELS[::-1]], limit=3)
    assert "<script>" not in page
    assert "<b>" not in page
    for text in "&lt;script&gt;", "<span>$</span>x^2<span>$</span>", "0.3333", "1 more row":
        assert text in page
