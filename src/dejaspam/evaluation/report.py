"""A report: one self-contained page, with its figures as SVG and its numbers as CSV beside it."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from io import StringIO
from itertools import cycle
from pathlib import Path
from typing import Literal, NamedTuple

import jinja2

_COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #000000 #777777 #882255 #999933".split()


class Table(NamedTuple):
    name: str
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


class Figure(NamedTuple):
    name: str
    title: str
    x_label: str
    y_label: str
    curves: Mapping[str, tuple[Sequence[float], Sequence[float]]]
    scale: Literal["linear", "log", "loglog"] = "linear"
    baseline: float | None = None


class Claim(NamedTuple):
    claim: str
    test: str
    found: str
    holds: bool


@dataclass
class Section:
    title: str
    text: str
    items: list[Table | Figure] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)


def write_report(folder: Path, title: str, sections: Sequence[Section]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    images = {}
    for item in (item for section in sections for item in section.items):
        if isinstance(item, Figure):
            (folder / f"{item.name}.svg").write_text(svg := _draw(item), "utf-8")
            images[item.name] = svg[svg.index("<svg") :]
        _write_csv(folder, item if isinstance(item, Table) else _points(item))
    if claims := [claim for section in sections for claim in section.claims]:
        _write_csv(folder, Table("claims", "", ["claim", "test", "found", "reproduced"], claims))
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    page = templates.get_template("report.html")
    html = page.render(title=title, sections=sections, images=images, claims=claims)
    (path := folder / "index.html").write_text(html, "utf-8")
    return path


def _points(figure: Figure) -> Table:
    curves = figure.curves.items()
    rows = [(name, *point) for name, curve in curves for point in zip(*curve, strict=True)]
    return Table(figure.name, figure.title, ["curve", figure.x_label, figure.y_label], rows)


def _write_csv(folder: Path, table: Table) -> None:
    with (folder / f"{table.name}.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(map(_inert, row) for row in [table.headings, *table.rows])


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula is marked as text."""
    if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")):
        try:
            float(cell)
        except ValueError:
            return f"'{cell}"
    return cell


def _draw(figure: Figure) -> str:
    import matplotlib
    from matplotlib import figure as figures
    from matplotlib import ticker

    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": figure.name}):
        canvas = figures.Figure(figsize=(7, 3.6))
        canvas.subplots_adjust(left=0.11, right=0.77, bottom=0.14, top=0.96)
        axes = canvas.subplots()
        styles = zip(cycle(_COLOURS), cycle("osD^vP*X<>"))
        for (name, (x, y)), (colour, marker) in zip(figure.curves.items(), styles, strict=False):
            mark = marker if len(x) <= 30 else ""
            axes.plot(x, y, label=name, color=colour, marker=mark, markersize=4, linewidth=1.3)
        if figure.baseline is not None:
            axes.axhline(figure.baseline, color="#555555", linestyle=":", label="no filter")
        if figure.scale != "linear":
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter(ticker.NullFormatter())
        if figure.scale == "loglog":
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
        axes.set(xlabel=figure.x_label, ylabel=figure.y_label)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1), fontsize=9)
        canvas.savefig(
            drawing := StringIO(),
            format="svg",
            metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]),
        )
    return drawing.getvalue()
