"""Binary Excel workbooks. Calamine gives their values, but not their number formats."""

import io

from python_calamine import CalamineWorkbook

from pagemill_shared.converted import Converted

from .number_formats import shown
from .package import Package
from .sheets import workbook
from .source import Source


def read(source: Source) -> Converted:
    package = Package(source)
    # Calamine unpacks without limits, so every member is checked first.
    for name in package.names:
        package.read(name)
    with CalamineWorkbook.from_filelike(io.BytesIO(source.data)) as book:
        sheets = ((name, book.get_sheet_by_name(name).to_python()) for name in book.sheet_names)
        return workbook(
            source, "xlsb", ((name, [dict(enumerate(map(_value, r))) for r in rows]) for name, rows in sheets)
        )


def _value(value: object) -> str:
    return shown(value, "") if isinstance(value, float) else str(value)
