"""What a run ends with: a table, and a contact sheet."""

import csv
import io
import json
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from .job import TILE, Job, Row
from .ledger import Ledger

_TILES_ON_A_SHEET = 100
_CAPTION_HEIGHT, _GAP = 38, 6
_NOT_PRINTED = ("source", "repairs", "warnings", "error", "volume")


@dataclass(frozen=True)
class Results:
    rows: list[Row]
    """One for each output, in the order asked for. `pandas.DataFrame` takes them."""
    table: Path
    sheets: list[Path]
    reused: int
    """How many an earlier run had finished."""

    @property
    def failed(self) -> list[Row]:
        return [row for row in self.rows if row["error"]]

    def __str__(self) -> str:
        columns = [column for column in _columns(self.rows) if column not in _NOT_PRINTED]
        lines = [columns, *([_brief(row.get(column, "-")) for column in columns] for row in self.rows)]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        text = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        done = f"Finished {len(self.rows) - len(self.failed)} of {len(self.rows)}"
        earlier = f", {self.reused} of them in an earlier run" if self.reused else ""
        return "\n".join([*text, f"{done}{earlier}. See {self.table} and {self.sheets[0]}."])


def write_results(jobs: Sequence[Job], rows: list[Row], ledger: Ledger, reused: int) -> Results:
    text = io.StringIO()
    table = csv.writer(text)
    columns = _columns(rows)
    table.writerows([map(_cell, columns), *([_cell(row.get(column, "")) for column in columns] for row in rows)])
    path = ledger.write("table.csv", text.getvalue().encode("utf-8-sig", errors="backslashreplace"))
    sheets: list[Path] = []
    for first in range(0, len(jobs), _TILES_ON_A_SHEET):
        page = slice(first, first + _TILES_ON_A_SHEET)
        name = f"sheet-{len(sheets) + 1}.png" if sheets else "sheet.png"
        sheets.append(ledger.write(name, _sheet(jobs[page], rows[page], ledger)))
    return Results(rows, path, sheets, reused)


def _columns(rows: list[Row]) -> list[str]:
    fullest = max(rows, key=len)
    return list(fullest)


def _cell(value: object) -> object:
    # A spreadsheet would run a file's name that begins like a formula.
    if isinstance(value, str):
        return "'" + value if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
    return json.dumps(value)


def _brief(value: object) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else value if isinstance(value, str) else json.dumps(value)
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def _sheet(jobs: Sequence[Job], rows: list[Row], ledger: Ledger) -> bytes:
    across = math.ceil(math.sqrt(len(jobs)))
    width, height = TILE[0] + _GAP, TILE[1] + _CAPTION_HEIGHT + _GAP
    sheet = Image.new("RGB", (across * width + _GAP, math.ceil(len(jobs) / across) * height + _GAP), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    for index, (job, row) in enumerate(zip(jobs, rows, strict=True)):
        x, y = _GAP + index % across * width, _GAP + index // across * height
        if row["error"]:
            draw.rectangle((x, y, x + TILE[0] - 1, y + TILE[1] - 1), "#fbe3e1")
            draw.text((x + 10, y + 10), textwrap.fill(_brief(row["error"]), 42, max_lines=12), "#8c1d18", font)
        else:
            with Image.open(ledger.tile(job)) as tile:
                sheet.paste(tile, (x, y))
        name = _brief(job.name)
        while font.getlength(name) > TILE[0]:
            name = "..." + name[4:]
        draw.text((x, y + TILE[1] + 3), f"{name}\n{'failed' if row['error'] else job.caption(row)}", "black", font)
    encoded = io.BytesIO()
    sheet.save(encoded, "PNG")
    return encoded.getvalue()
