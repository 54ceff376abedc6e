"""Tables whose cells are drawn."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from .aligned import stacked, tabulate
from .shapes import Box, Drawing, Grid, Run, Word, bounds, is_number, line_of, rows_of, runs_of

SNAP = 3.0
MAX_RULES = 1_000
MAX_CELLS = 20_000


def joined_rules(drawing: Drawing) -> Drawing:
    """The drawing, with dashes and doubled lines made whole."""
    flipped = _joined([Box(rule.top, rule.left, rule.bottom, rule.right) for rule in drawing.down])
    down = [Box(rule.top, rule.left, rule.bottom, rule.right) for rule in flipped]
    return Drawing(
        _joined(drawing.across), down, drawing.fills, drawing.curves, drawing.pictures, _outlined(drawing.fills)
    )


def _outlined(fills: list[Box]) -> list[Box]:
    """The top and bottom edges of shading, but for the seams of what is painted a line at a time."""
    edges = [Box(fill.left, y, fill.right, y) for fill in fills for y in (fill.top, fill.bottom)]
    seams = set.intersection(*({(round(edge.x), round(edge.y)) for edge in edges[side::2]} for side in (0, 1)))
    return _joined([edge for edge in edges if (round(edge.x), round(edge.y)) not in seams])


def _joined(rules: list[Box]) -> list[Box]:
    levels: list[list[Box]] = []
    for rule in sorted(rules, key=lambda rule: rule.top):
        if levels and rule.top - levels[-1][0].top <= SNAP:
            levels[-1].append(rule)
        else:
            levels.append([rule])
    whole: list[Box] = []
    for level in levels:
        y, first = level[len(level) // 2].top, len(whole)
        for rule in sorted(level, key=lambda rule: rule.left):
            if len(whole) > first and rule.left <= whole[-1].right + SNAP:
                whole[-1].right = max(whole[-1].right, rule.right)
            else:
                whole.append(Box(rule.left, y, rule.right, y))
    return [rule for rule in whole if rule.width > 2 * SNAP][:MAX_RULES]


def ruled_tables(words: list[Word], drawing: Drawing) -> tuple[list[Grid], list[Word]]:
    """The tables, and the words outside them."""
    grids = []
    for across, down in sorted(_networks(drawing), key=lambda network: Box(*bounds(network[0] + network[1])).height):
        frame = Box(*bounds(across + down))
        inside = [word for word in words if frame.holds(word)]
        if len(inside) >= 4 and (grid := _read(frame, across, down, inside, drawing)):
            grids.append(grid)
            words = [word for word in words if not grid.holds(word)]
    return grids, words


def _networks(drawing: Drawing) -> Iterator[tuple[list[Box], list[Box]]]:
    """Sets of rules that touch."""
    networks: list[tuple[set[int], list[Box]]] = []
    for post in drawing.down:
        touched = {
            index
            for index, rail in enumerate(drawing.across)
            if post.top - SNAP <= rail.top <= post.bottom + SNAP and rail.left - SNAP <= post.left <= rail.right + SNAP
        }
        met = [network for network in networks if not touched.isdisjoint(network[0])]
        if touched:
            networks = [network for network in networks if touched.isdisjoint(network[0])]
            networks.append((touched.union(*(n[0] for n in met)), [post, *(rule for n in met for rule in n[1])]))
    for rails, posts in networks:
        yield [drawing.across[index] for index in sorted(rails)], posts


def _edges(positions: list[float], low: float, high: float) -> list[float]:
    return [low, *sorted({position for position in positions if low + SNAP < position < high - SNAP}), high]


def _read(frame: Box, across: list[Box], down: list[Box], words: list[Word], drawing: Drawing) -> Grid | None:
    xs = _edges([rule.left for rule in down], frame.left, frame.right)
    across = across + _shaded_edges(frame, xs, across, drawing)
    ys = _edges([rule.top for rule in across], frame.top, frame.bottom)
    if len(xs) < 3 or len(ys) < 3 or len(xs) * len(ys) > MAX_CELLS:
        return None
    owners = _owners(xs, ys, across, down)
    # A title or a note in a row as wide as the frame is no part of the table.
    for row, inner in (0, Box(xs[0], ys[1], xs[-1], ys[-1])), (-1, Box(xs[0], ys[0], xs[-1], ys[-2])):
        outside = sum(not inner.holds(word) for word in words)
        if len(set(owners[row])) == 1 and owners[1 if row == 0 else -2][0] != owners[row][0] and outside > 3:
            return _read(inner, across, down, [word for word in words if inner.holds(word)], drawing)
    content: dict[tuple[int, int], list[Word]] = defaultdict(list)
    for word in words:
        content[owners[bisect(ys, word.y, 1, len(ys) - 1) - 1][bisect(xs, word.x, 1, len(xs) - 1) - 1]].append(word)
    cells = {place: [runs_of(row) for row in rows_of(held)] for place, held in content.items()}
    rows, columns = sorted({row for row, _ in cells}), sorted({column for _, column in cells})
    drawn = len({owner for row in owners for owner in row})
    if len(rows) < 2 or len(columns) < 2 or len(cells) < 3:
        return None
    has_header = all((0, column) in cells for column in range(1, len(xs) - 1))
    if not has_header and _is_chart(frame, len(cells) / drawn, drawing):
        return None
    if _hides_columns(cells):
        return tabulate([runs_of(row) for row in rows_of(words)], drawing, framed=True)
    table: list[list[list[str]]] = []
    for row in rows:
        lines = [[line_of(line) for line in cells.get((row, column), [])] for column in columns]
        table += _split(lines, is_header=not table)
    return Grid(frame.left, frame.top, frame.right, frame.bottom, table, words[-1].style)


def _shaded_edges(frame: Box, xs: list[float], across: list[Box], drawing: Drawing) -> list[Box]:
    """Where shading that fills whole cells starts or stops, a row does."""
    fills = [
        fill
        for fill in drawing.fills
        if frame.holds(fill) and all(any(abs(side - x) < 2 for x in xs) for side in (fill.left, fill.right))
    ]
    return [edge for edge in _outlined(fills) if all(abs(edge.top - rule.top) > 2 * SNAP for rule in across)]


def _owners(xs: list[float], ys: list[float], across: list[Box], down: list[Box]) -> list[list[tuple[int, int]]]:
    """For each square of the grid, the first square of the merged cell that it is in."""
    posts, rails = defaultdict(list), defaultdict(list)
    for rule in down:
        posts[rule.left].append(rule)
    for rule in across:
        rails[rule.top].append(rule)
    owners: list[list[tuple[int, int]]] = []
    for row, (top, bottom) in enumerate(pairwise(ys)):
        owners.append([])
        for column, (left, right) in enumerate(pairwise(xs)):
            if column and not any(rule.top < (top + bottom) / 2 < rule.bottom for rule in posts[left]):
                owners[row].append(owners[row][-1])
            elif row and not any(rule.left < (left + right) / 2 < rule.right for rule in rails[top]):
                above = owners[row - 1][column]
                owners[row].append(above if above[1] == column else (row, column))
            else:
                owners[row].append((row, column))
    return owners


def _is_chart(frame: Box, filled: float, drawing: Drawing) -> bool:
    curves = sum(frame.holds(curve) and max(curve.width, curve.height) > 15 for curve in drawing.curves)
    return filled < (0.6 if curves else 0.25)


def _hides_columns(cells: dict[tuple[int, int], list[list[Run]]]) -> bool:
    """Whether figures often stand side by side in one cell, so that only some columns are drawn."""
    lines = [line for cell in cells.values() for line in cell]
    split = sum(len(line) > 1 and is_number(line[-1].text) and len(line[0].text) > 1 for line in lines)
    return split >= 3 and split > len(lines) * 0.15


def _split(cells: list[list[Run]], *, is_header: bool) -> list[list[list[str]]]:
    """One drawn row as the rows that it holds. Figures do not wrap, so stacked figures are rows."""
    figures = [sum(is_number(line.text) and line.text[0] not in "([" for line in cell) for cell in cells]
    stacks = sum(count >= 2 and count >= len(cell) * 0.6 for count, cell in zip(figures, cells, strict=True))
    filled = sum(map(bool, cells))
    if not stacks or stacks * 3 < filled - 1 or (is_header and max(figures) < 3):
        cuts = [] if is_header else _blank_lines(cells)
        bands = pairwise([float("-inf"), *cuts, float("inf")])
        return [[[line.text for line in cell if top < line.y <= end] for cell in cells] for top, end in bands]
    column_of = {line: column for column, cell in enumerate(cells) for line in cell}
    rows = [{column_of[line]: line for line in row} for row in rows_of(column_of)]
    return stacked(rows, len(cells), [])


def _blank_lines(cells: list[list[Run]]) -> list[float]:
    """Where every column pauses and then starts again on one line, a row starts that has no rule."""
    rows = rows_of(line for cell in cells for line in cell)
    return [
        row[0].top
        for above, row in pairwise(rows)
        if row[0].top - above[0].bottom > 0.8 * row[0].height and len(row) == len(cells) and row[0] in cells[0]
    ]
