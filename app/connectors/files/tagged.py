"""MEDLINE, Web of Science, EndNote and RefWorks text. Each is RIS with other tags, and is read as RIS."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from app.connectors.files.ris import ris_row
from app.connectors.files.rows import Format, Location, Rejection, Row, UnreadableError

PUBMED = "https://pubmed.ncbi.nlm.nih.gov"


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """How one format writes its references."""

    name: str
    start: re.Pattern[str]
    """Finds the first reference, by more than prose could begin with."""
    tag: re.Pattern[str]
    first_tags: tuple[str, ...]
    last_tag: str | None = None
    ris_tags: Mapping[str, str]
    """Other tags, such as cited references and the database's own dates, are not read."""
    one_per_line: tuple[str, ...] = ()
    """The tags whose further lines are further values, not the rest of the first."""


def _pairs(table: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in table.split())


DIALECTS = {
    Format.MEDLINE: Dialect(
        name="MEDLINE",
        start=re.compile(r"^(PMID\s?[-–—]\s*\d+|OWN\s[-–—]\s\w+)\s*\n[A-Z]{2,4}\s*[-–—]\s", re.MULTILINE),
        tag=re.compile(r"([A-Z]{2,4})\s{0,2}[-–—](?:\s|$)"),
        # ERIC's records have no PMID.
        first_tags=("PMID", "OWN"),
        ris_tags=_pairs(
            "PMID:PM TI:TI BTI:T1 TT:TT AB:AB OAB:N2 FAU:AU AU:A1 CN:A4 JT:T2 TA:JA DP:PY LID:DO AID:DO "
            "VI:VL IP:IS PG:SP IS:SN LA:LA MH:KW OT:KW PT:M3 PL:CY PB:PB PMC:C2 GN:N1"
        ),
    ),
    Format.WOS: Dialect(
        name="Web of Science text",
        start=re.compile(r"^(FN .*\n+VR \d|PT [A-Z] *\n+[A-Z][A-Z0-9] )", re.MULTILINE),
        tag=re.compile(r"([A-Z][A-Z0-9])(?:\s|$)"),
        first_tags=("PT",),
        last_tag="ER",
        ris_tags=_pairs(
            "TI:TI AB:AB AF:AU AU:A1 CA:A4 SO:T2 JI:J2 PY:PY PD:DA DI:DO PM:PM UT:AN VL:VL IS:IS BP:SP "
            "EP:EP AR:C7 SN:SN BN:SN LA:LA DE:KW ID:KW DT:M3 PU:PB PI:CY"
        ),
        one_per_line=("AF", "AU", "CA"),
    ),
    Format.ENDNOTE: Dialect(
        name="EndNote text",
        start=re.compile(r"^%0 \S.*\n+%\S ", re.MULTILINE),
        tag=re.compile(r"(%\S)(?:\s|$)"),
        first_tags=("%0",),
        ris_tags=_pairs(
            "%0:M3 %T:TI %X:AB %A:AU %E:A2 %J:T2 %B:JO %D:PY %8:DA %R:DO %U:UR %M:AN %V:VL %N:IS %P:SP "
            "%@:SN %G:LA %K:KW %I:PB %C:CY %Z:N1 %O:N1 %<:RN %F:LB %W:DP %~:DB %1:C1 %2:C2 %3:C3 %4:C4"
        ),
        one_per_line=("%A", "%K", "%U", "%Z"),
    ),
    Format.REFWORKS: Dialect(
        name="RefWorks text",
        start=re.compile(r"^RT [A-Z].*\n+(SR|ID|A1|T1) ", re.MULTILINE),
        tag=re.compile(r"([A-Z][A-Z0-9]|PMID)(?:\s|$)"),
        first_tags=("RT",),
        ris_tags=_pairs(
            "RT:M3 T1:TI AB:AB A1:AU A2:A2 JF:T2 JO:JA T2:JO YR:PY FD:DA DO:DO PMID:PM UL:UR LK:UR AN:AN "
            "VO:VL IS:IS SP:SP OP:EP SN:SN LA:LA K1:KW PB:PB PP:CY NO:N1 DB:DB"
        ),
    ),
}


def _row(location: Location, fields: list[list[str]], dialect: Dialect) -> Row | Rejection:
    lines = ["TY  - JOUR"]
    for tag, *parts in fields:
        if tag not in dialect.ris_tags or (tag in ("LID", "AID") and not parts[-1].endswith("[doi]")):
            continue
        values = parts if tag in dialect.one_per_line else [" ".join(parts)]
        lines += [f"{dialect.ris_tags[tag]}  - {value}" for value in values]
    if fields[0][0] == "PMID":
        lines.append(f"UR  - {PUBMED}/{fields[0][1]}/")
    return ris_row(location, lines)


def tagged_rows(lines: Iterator[str], name: str, dialect: Dialect) -> Iterator[Row | Rejection]:
    """One row a reference."""
    fields: list[list[str]] = []
    location, has_text = Location(name), False
    for number, line in enumerate(lines, 1):
        has_text = has_text or not line.isspace()
        if not (found := dialect.tag.match(line)):
            if fields and not line.isspace():
                fields[-1].append(line.strip())
            continue
        tag = found[1]
        # MEDLINE's `OWN` begins a reference, unless a `PMID` has just done so.
        starts = tag in dialect.first_tags and (len(fields) != 1 or tag == fields[0][0])
        if fields and (starts or tag == dialect.last_tag):
            yield _row(location, fields, dialect)
            fields = []
        elif tag == dialect.last_tag:
            yield Rejection(Location(name, number), f"this reference has no {dialect.first_tags[0]!r} line")
        if starts:
            location = Location(name, number)
        if starts or fields:
            fields.append([tag, line[found.end() :].strip()])
    if fields and dialect.last_tag:
        reason = f"the file ends before this reference's {dialect.last_tag!r} line; it may be cut short"
        yield Rejection(location, reason)
    elif fields:
        yield _row(location, fields, dialect)
    elif has_text and location.line is None:
        raise UnreadableError(f"not {dialect.name}: no line begins with {dialect.first_tags[0]!r}")
