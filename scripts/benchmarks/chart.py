"""A chart of wall times as SVG: a pair of bars for each piece of work, scaled to its slower."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape

from measure import seconds

WIDTH, LEFT, LONGEST, BAR, GROUP = 720, 96, 540, 16, 72
STYLE = """<style>
text { font: 13px sans-serif; fill: #24292f }
.work { font-weight: bold }
.theirs { fill: #8c959f }
.ours { fill: #0969da }
</style>"""


def draw_pair(top: int, work: str, ours: float, theirs: float) -> Iterator[str]:
    yield f'<text class="work" x="12" y="{top + 12}">{escape(work)}</text>'
    bars = (
        ("theirs", "pahole", theirs, ""),
        ("ours", "dwarf2ctf", ours, f", {theirs / ours:.1f} times as fast"),
    )
    for number, (style, name, wall, remark) in enumerate(bars):
        y = top + 20 + number * (BAR + 3)
        length = LONGEST * wall / max(ours, theirs)
        yield f'<text x="12" y="{y + 12}">{name}</text>'
        yield f'<rect class="{style}" x="{LEFT}" y="{y}" width="{length:.1f}" height="{BAR}"/>'
        yield f'<text x="{LEFT + length + 6:.1f}" y="{y + 12}">{seconds(wall)}{remark}</text>'


def draw(pairs: Sequence[tuple[str, float, float]]) -> str:
    """Each pair is the work's name, our seconds and pahole's."""
    height = 12 + GROUP * len(pairs)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" role="img">',
        "<title>Wall time of dwarf2ctf and pahole</title>",
        STYLE,
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
    ]
    for number, pair in enumerate(pairs):
        lines += draw_pair(12 + GROUP * number, *pair)
    return "\n".join([*lines, "</svg>\n"])
