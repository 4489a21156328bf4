"""Results as Markdown, ready for the docs."""

from collections.abc import Iterable, Mapping, Sequence


def figure(value: float) -> str:
    return f"{value:.3f}".removeprefix("0")


def header(*names: str) -> None:
    row(*names)
    row(*["---"] * len(names))


def row(*cells: str | float) -> None:
    shown = (
        c if isinstance(c, str) else f"{c:,.1f}" if isinstance(c, float) and c < 100 else f"{c:,.0f}"
        for c in cells
    )
    print(f"| {' | '.join(shown)} |", flush=True)


def table(headings: Sequence[str], rows: Mapping[str, Iterable[str]]) -> None:
    header(*headings)
    for name, cells in rows.items():
        row(name, *cells)


def side_by_side(title: str, columns: dict[str, dict[str, float]]) -> None:
    header(title, *columns)
    for name in next(iter(columns.values())):
        row(name, *(column[name] for column in columns.values()))
