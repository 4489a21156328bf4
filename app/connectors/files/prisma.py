"""A review's report as a PRISMA 2020 flow diagram (Page et al., 2021), in SVG."""

from textwrap import wrap
from xml.etree.ElementTree import Element, SubElement

from app.connectors.files.xml_text import serialised
from app.domain.plurals import counted
from app.domain.reviews import Count, Report

_MARGIN, _BAND, _BOX, _GAP, _LINE, _PADDING = 10, 32, 300, 36, 18, 12
_LEFT, _RIGHT = 2 * _MARGIN + _BAND, 2 * _MARGIN + _BAND + _BOX + _GAP
_CHARACTERS_PER_LINE = 40
MAX_LISTED = 20


def _line(name: str, count: int) -> list[str]:
    return wrap(f"{name} (n\u00a0=\u00a0{count:,})", _CHARACTERS_PER_LINE)


def _listed(counts: list[Count], nameless: str) -> list[str]:
    named = [(each.name or nameless, each.count) for each in counts[:MAX_LISTED]]
    if rest := counts[MAX_LISTED:]:
        named.append((counted(len(rest), "other"), sum(each.count for each in rest)))
    return [line for name, count in named for line in _line(f"• {name}", count)]


def _stages(report: Report) -> list[tuple[str, list[str], list[str]]]:
    """Each stage's name, its box, and the box of what leaves there."""
    identified = [*_line("Records identified", report.identified), *_listed(report.files, "Other sources")]
    removed = _line("Duplicate records removed", report.duplicates) + _line(
        "Records not screened", report.not_screened
    )
    excluded = [*_line("Records excluded", report.excluded), *_listed(report.reasons, "No reason given")]
    if report.conflicts:
        excluded += _line("Conflicts not yet settled", report.conflicts)
    return [
        ("Identification", identified, ["Records removed before screening:", *removed]),
        ("Screening", _line("Records screened", report.screened), excluded),
        ("Included", _line("Records included for full-text retrieval", report.included), []),
    ]


def _add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> None:
    SubElement(
        parent, tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    ).text = text


def _box(svg: Element, x: int, y: int, height: int, lines: list[str]) -> None:
    _add(svg, "rect", x=x, y=y, width=_BOX, height=height, fill="none", stroke="black")
    first = y + (height - _LINE * len(lines)) // 2 + _LINE - 5
    for at, line in enumerate(lines):
        _add(svg, "text", line, x=x + _PADDING, y=first + at * _LINE)


def diagram(report: Report) -> bytes:
    svg, y = (
        Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "Arial, sans-serif"}),
        _MARGIN,
    )
    _add(svg, "rect", width="100%", height="100%", fill="white")
    for name, kept, removed in _stages(report):
        height = max(_LINE * max(len(kept), len(removed)) + 2 * _PADDING, 110)
        x, middle = _MARGIN + _BAND // 2 + 4, y + height // 2
        _add(svg, "rect", x=_MARGIN, y=y, width=_BAND, height=height, rx=6, fill="#cfe2f3")
        _add(
            svg,
            "text",
            name,
            x=x,
            y=middle,
            text_anchor="middle",
            font_weight="bold",
            transform=f"rotate(-90 {x} {middle})",
        )
        _box(svg, _LEFT, y, height, kept)
        if removed:
            _box(svg, _RIGHT, y, height, removed)
            across, down = (
                f"M{_LEFT + _BOX} {middle}h{_GAP}m-8-5 8 5-8 5",
                f"M{_LEFT + _BOX // 2} {y + height}v{_GAP}m-5-8 5 8 5-8",
            )
            _add(svg, "path", d=across + down, fill="none", stroke="black")
        y += height + _GAP
    width, height = _RIGHT + _BOX + _MARGIN, y - _GAP + _MARGIN
    svg.attrib |= {
        "width": str(width),
        "height": str(height),
        "viewBox": f"0 0 {width} {height}",
        "font-size": "13",
    }
    return serialised(svg)
