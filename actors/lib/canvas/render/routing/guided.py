"""Routes that follow the user's waypoints or a fixed figure. Each router returns the bends between the ends."""

from inkreel.actors.lib.canvas.render.geometry import Box, Point, clamp
from inkreel.actors.lib.canvas.render.routing.ends import End
from inkreel.actors.lib.canvas.render.style import Style


def through_waypoints(source: End, target: End, waypoints: list[Point], style: Style) -> list[Point]:
    """Level and plumb segments in turn. Each waypoint gives the position of one of them."""
    hints = list(waypoints)
    level = True
    x, y = source.point
    bends: list[Point] = []
    if hints:
        hints[0] = _snapped(hints[0], source.fixed)
        hints[-1] = _snapped(hints[-1], target.fixed)
        level = _starts_level(source, target, hints)
        if not _in_line(source, hints[0], level):
            bends.append((x, hints[0][1]) if level else (hints[0][0], y))
        x, y = hints[0]
    for hint in hints:
        level = not level
        x, y = (x, hint[1]) if level else (hint[0], y)
        bends.append((x, y))
    if not _in_line(target, (x, y), level):
        bends.append((target.point[0], y) if level else (x, target.point[1]))
    return _outside(_outside(bends, source)[::-1], target)[::-1]


def _snapped(hint: Point, fixed: Point | None) -> Point:
    if fixed is None:
        return hint
    x, y = (exact if abs(exact - rough) < 1 else rough for exact, rough in zip(fixed, hint, strict=True))
    return x, y


def _reach(end: End) -> Box:
    return Box(*end.fixed, 0, 0) if end.fixed else end.box


def _in_line(end: End, point: Point, level: bool) -> bool:
    """Whether a level (or else plumb) line through the point meets the end."""
    box = _reach(end)
    return box.y <= point[1] <= box.bottom if level else box.x <= point[0] <= box.right


def _starts_level(source: End, target: End, hints: list[Point]) -> bool:
    level, plumb = _in_line(source, hints[0], True), _in_line(source, hints[0], False)
    if level != plumb:
        return level
    level, plumb = _in_line(target, hints[-1], True), _in_line(target, hints[-1], False)
    if level or plumb:
        return plumb if len(hints) % 2 else level
    return True


def _outside(bends: list[Point], end: End) -> list[Point]:
    """Drops the leading bends that a sliding end's own shape covers."""
    if end.fixed:
        return bends
    return bends[next((i for i, bend in enumerate(bends) if not end.box.holds(bend)), len(bends)) :]


def elbow(source: End, target: End, waypoints: list[Point], style: Style) -> list[Point]:
    a, b = source.box, target.box
    if waypoints:
        both = Box.around([*a.corners(), *b.corners()])
        stacked = not both.y <= waypoints[0][1] <= both.bottom
        beside = not both.x <= waypoints[0][0] <= both.right
    else:
        beside = max(a.y, b.y) == min(a.bottom, b.bottom) and max(a.x, b.x) != min(a.right, b.right)
        stacked = max(a.x, b.x) == min(a.right, b.right)
    router = top_to_bottom if not beside and (stacked or style.get("elbow") == "vertical") else side_to_side
    return router(source, target, waypoints, style)


def side_to_side(source: End, target: End, waypoints: list[Point], style: Style) -> list[Point]:
    return _one_crosspiece(_reach(source), _reach(target), waypoints)


def top_to_bottom(source: End, target: End, waypoints: list[Point], style: Style) -> list[Point]:
    a, b = (Box(y, x, h, w) for x, y, w, h in (_reach(source), _reach(target)))
    return [(y, x) for x, y in _one_crosspiece(a, b, [(y, x) for x, y in waypoints])]


def _one_crosspiece(a: Box, b: Box, waypoints: list[Point]) -> list[Point]:
    x, y = waypoints[0] if waypoints else ((max(a.x, b.x) + min(a.right, b.right)) / 2, None)
    heights = [y if y is not None and box.y <= y <= box.bottom else box.center[1] for box in (a, b)]
    bends = [(x, height) for height in heights if not any(box.w and box.holds((x, height)) for box in (a, b))]
    return bends or [(x, (max(a.y, b.y) + min(a.bottom, b.bottom)) / 2 if y is None else y)]


def entity_relation(source: End, target: End, waypoints: list[Point], style: Style) -> list[Point]:
    """Leaves and enters sideways, with a slanted piece between the two stubs."""
    a, b, stub = _reach(source), _reach(target), style.number("segment", 30)
    leaves_left, enters_left = b.right < a.x, a.right < b.x
    start = (a.x - stub if leaves_left else a.right + stub), a.center[1]
    end = (b.x - stub if enters_left else b.right + stub), b.center[1]
    if leaves_left == enters_left:
        x = max(start[0], end[0])
        return [(x, start[1]), (x, end[1])]
    if (start[0] < end[0]) == leaves_left:
        y = (start[1] + end[1]) / 2
        return [start, (start[0], y), (end[0], y), end]
    return [start, end]


def loop(source: End, target: End, waypoints: list[Point], style: Style) -> list[Point]:
    """From a shape back to itself."""
    box, half = source.box, style.number("segment", 10)
    (cx, cy), side = box.center, style.get("direction", "west")
    if waypoints and not box.holds(waypoints[0]):
        x, y = waypoints[0]
    elif side in ("north", "south"):
        x, y = cx, box.y - 2 * half if side == "north" else box.bottom + 2 * half
    else:
        x, y = box.x - 2 * half if side == "east" else box.right + 2 * half, cy
    if box.x <= x <= box.right:
        spread = clamp(abs(x - cx), half, box.w)
        return [(cx - spread, y), (cx + spread, y)]
    spread = clamp(abs(y - cy), half, box.h)
    return [(x, cy - spread), (x, cy + spread)]
