"""Reading order: cut a page into flows of one column each."""

from collections import Counter
from collections.abc import Iterator

from .scripts import UNSPACED, is_right_to_left
from .shapes import Box, Grid, Run, is_number, rows_of

Item = Run | Grid
MAX_CUTS = 12


def flows(items: list[Item], depth: int = 0) -> Iterator[list[Item]]:
    cut = _best_cut(items) if depth < MAX_CUTS else None
    if cut is None:
        yield items
        return
    x, band = cut
    inside = set(band)
    top = min(item.y for item in band)
    sides = [[item for item in band if item.x < x], [item for item in band if item.x >= x]]
    if is_right_to_left("".join(item.text for item in band if isinstance(item, Run))):
        sides.reverse()
    above = [item for item in items if item not in inside and item.y < top]
    below = [item for item in items if item not in inside and item.y >= top]
    for piece in filter(None, (above, *sides, below)):
        yield from flows(piece, depth + 1)


def _is_prose(item: Item) -> bool:
    if isinstance(item, Grid):
        return False
    if item.width < item.style.size * 9:
        return len(item.words) > 1 and item.words[0].text == "•"
    return (len(item.words) >= 4 and item.text.count(".") < 8) or UNSPACED.match(item.text[-1]) is not None


def _best_cut(items: list[Item]) -> tuple[float, list[Item]] | None:
    """The gutter with the most prose beside it, and what stands on its two sides."""
    prose = {item for item in items if _is_prose(item)}
    if len(prose) < 4:
        return None
    ordered = sorted(items, key=lambda item: item.y)
    # Ties go to the first counted, and a set's order differs from run to run.
    starts = Counter(round(item.left) - 2 for item in ordered if item in prose)
    ends = Counter(round(item.right / 4) * 4 + 4 for item in ordered if item in prose)
    best, most = None, 0
    for x, count in starts.most_common(6) + ends.most_common(3):
        for band in _bands(ordered, x, prose) if count > 1 else ():
            left, right = [item for item in band if item.x < x], [item for item in band if item.x >= x]
            score = len(prose.intersection(band))
            if left and right and score > most and _are_columns(left, right, prose):
                best, most = (float(x), band), score
    return best


def _bands(items: list[Item], x: float, prose: set[Item]) -> Iterator[list[Item]]:
    """Stretches that nothing crosses at x."""
    band: list[Item] = []
    floor = float("-inf")
    for item in items:
        if item.left < x < item.right:
            yield _trimmed([other for other in band if other.y < item.top], prose)
            band, floor = [], item.bottom
        elif item.y > floor:
            band.append(item)
    yield _trimmed(band, prose)


def _trimmed(band: list[Item], prose: set[Item]) -> list[Item]:
    """Without what is set apart above or below the columns: a table, or a row of authors."""
    slabs: list[list[Item]] = []
    bottom = float("-inf")
    for item in sorted(band, key=lambda item: item.top):
        if item.top - bottom > min(item.height, 12) * 1.2:
            slabs.append([])
        slabs[-1].append(item)
        bottom = max(bottom, item.bottom)

    def is_apart(slab: list[Item]) -> bool:
        return len(prose.intersection(slab)) * 4 < len(slab) and any(len(row) > 2 for row in rows_of(slab))

    for end in (0, -1):
        while slabs and is_apart(slabs[end]):
            slabs.pop(end)
    return [item for slab in slabs for item in slab]


def _are_columns(left: list[Item], right: list[Item], prose: set[Item]) -> bool:
    def lines(side: list[Item]) -> list[Run]:
        found = [item for item in side if item in prose and isinstance(item, Run)]
        mostly = sum(item.width for item in found) > 0.5 * sum(item.width for item in side if isinstance(item, Run))
        return found if mostly else []

    on_left, on_right = lines(left), lines(right)
    if len(on_left) >= 3 and len(on_right) >= 3:
        return True
    text, other = (on_left, right) if len(on_left) > len(on_right) else (on_right, left)
    if len(text) < 5 or sum(not run.text[0].isupper() and run.text[0].isalpha() for run in text) < len(text) * 0.4:
        return False
    # Prose beside something else. Labels and their figures share baselines; a column and its neighbour need not.
    if len(other) < 3 and not any(isinstance(item, Grid) or item in prose for item in other):
        return False
    level = sum(_is_level(item, text) or (other is left and _is_mark(item, right)) for item in other)
    figures = sum(isinstance(item, Run) and is_number(item.text) for item in other)
    return level < len(other) * 0.5 or (text is on_left and not figures and bool(on_right))


def _is_level(item: Box, lines: list[Run]) -> bool:
    return any(abs(item.bottom - line.bottom) < 1.5 for line in lines)


def _is_mark(item: Box, beside: list[Item]) -> bool:
    """Whether it is the number of a list's item, which need not share the item's baseline."""
    reach = 2 * item.height
    return item.width < reach and any(
        0 < line.left - item.right < reach and abs(item.y - line.y) < item.height / 2 for line in beside
    )
