"""Microsoft's compound files, and the Excel 97 workbook."""

import struct
from collections.abc import Mapping, Sequence

_END, _FREE = 0xFFFFFFFE, 0xFFFFFFFF


def compound(streams: Mapping[str, bytes]) -> bytes:
    """Up to about 60 KB of streams, each under 4 KB. A `/` in a name makes a storage."""
    paths = ["", *sorted({"/".join(name.split("/")[: n + 1]) for name in streams for n in range(name.count("/") + 1)})]
    small, small_table, starts = b"", [], {}
    for name, data in streams.items():
        count = -(-len(data) // 64)
        starts[name] = len(small_table) if count else _END
        small_table += [*range(len(small_table) + 1, len(small_table) + count), _END][:count]
        small += data.ljust(count * 64, b"\0")
    sectors, table = b"", [0xFFFFFFFD]

    def store(data: bytes) -> int:
        nonlocal sectors
        start, count = len(table), -(-len(data) // 512)
        table.extend([*range(start + 1, start + count), _END])
        sectors += data.ljust(count * 512, b"\0")
        return start

    def first_in(folder: str, after: int) -> int:
        return next((n for n in range(after + 1, len(paths)) if paths[n].rpartition("/")[0] == folder), _FREE)

    starts[""] = store(small)
    table_start = store(struct.pack(f"<{len(small_table)}I", *small_table))
    directory = b""
    for number, path in enumerate(paths):
        folder, _, name = path.rpartition("/")
        label = (name or "Root Entry").encode("utf-16-le") + b"\0\0"
        kind = 2 if path in streams else 1 if path else 5
        links = _FREE, first_in(folder, number) if path else _FREE, first_in(path, 0)
        size = len(streams.get(path, b"") if path else small)
        directory += struct.pack("<64sHBB3I36xIQ", label, len(label), kind, 1, *links, starts.get(path, 0), size)
    layout = 0, 1, store(directory), 0, 4096, table_start, -(-len(small_table) // 128), _END, 0, 0
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, *layout)
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff") + sectors


def xls(name: str, rows: Sequence[Sequence[str | float]]) -> bytes:
    """One sheet. Numbers have the format `#,##0`."""

    def record(kind: int, data: bytes = b"") -> bytes:
        return struct.pack("<HH", kind, len(data)) + data

    def begin(kind: int) -> bytes:
        return record(0x809, struct.pack("<4H8x", 0x600, kind, 3515, 1996))

    cells = b"".join(
        record(0x204, struct.pack("<4HB", down, across, 0, len(value), 0) + value.encode("latin-1"))
        if isinstance(value, str)
        else record(0x203, struct.pack("<3Hd", down, across, 0, value))
        for down, row in enumerate(rows)
        for across, value in enumerate(row)
    )
    head = begin(5) + record(0xE0, struct.pack("<3H14x", 0, 3, 0xFFF5))
    sheet = record(0x85, struct.pack("<IHBB", len(head) + 16 + len(name), 0, len(name), 0) + name.encode())
    return compound({"Workbook": head + sheet + record(10) + begin(16) + cells + record(10)})
