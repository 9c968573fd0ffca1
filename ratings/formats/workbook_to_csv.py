"""A script that writes each visible sheet of a workbook as CSV. `workbooks` runs it.

It imports nothing from the project, so that it starts quickly however the project was installed.
"""

import csv
import json
import sys
from contextlib import suppress
from pathlib import Path

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

PROTECTED = 3
TOO_MANY_CELLS = 4


def as_text(value: object) -> str:
    """A cell as a spreadsheet shows it: 1984, not 1984.0."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    return str(value)


def convert(path: Path, cells_left: int) -> list[str]:
    """Writes 0.csv, 1.csv and so on beside the workbook, and returns their sheets' names."""
    names: list[str] = []
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
        for about in workbook.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            if sheet.end is None:
                continue
            cells_left -= (sheet.end[0] + 1) * sheet.width
            if cells_left < 0:
                sys.exit(TOO_MANY_CELLS)
            with path.with_name(f"{len(names)}.csv").open("w", encoding="utf-8", newline="") as out:
                csv.writer(out, quoting=csv.QUOTE_ALL).writerows(
                    map(as_text, row) for row in sheet.iter_rows()
                )
            names.append(about.name)
    return names


def cap_memory(size: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # Refused where a lower cap is already in force, and by some versions of macOS.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (size, size))


if __name__ == "__main__":
    workbook_path, most_cells, most_memory = sys.argv[1:]
    cap_memory(int(most_memory))
    try:
        print(json.dumps(convert(Path(workbook_path), int(most_cells))))
    except PasswordError:
        sys.exit(PROTECTED)
