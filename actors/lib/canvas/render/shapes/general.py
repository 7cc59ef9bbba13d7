"""The shapes of draw.io's General, Misc and Advanced palettes that are more than a polygon."""

from inkreel.actors.lib.canvas.render.colors import INK_FILL
from inkreel.actors.lib.canvas.render.geometry import clamp
from inkreel.actors.lib.canvas.render.pen import Part, line
from inkreel.actors.lib.canvas.render.shapes.paths import corner_radius, oval, polygon, rectangle
from inkreel.actors.lib.canvas.render.style import Style


def box(w: float, h: float, style: Style) -> list[Part]:
    outer = Part(rectangle(0, 0, w, h, corner_radius(w, h, style)))
    if not style.flag("double"):
        return [outer]
    gap = max(2, style.stroke_width + 1) + style.number("margin")
    w, h = max(w - 2 * gap, 0), max(h - 2 * gap, 0)
    return [outer, line(rectangle(gap, gap, w, h, corner_radius(w, h, style)))]


def ellipse(w: float, h: float, style: Style) -> list[Part]:
    return [Part(oval(0, 0, w, h))]


def double_ellipse(w: float, h: float, style: Style) -> list[Part]:
    gap = style.number("margin", min(3 + style.stroke_width, w / 5, h / 5))
    return [Part(oval(0, 0, w, h)), line(oval(gap, gap, w - 2 * gap, h - 2 * gap))]


def line_ellipse(w: float, h: float, style: Style) -> list[Part]:
    bar = f"M{w / 2} 0V{h}" if style.get("line") == "vertical" else f"M0 {h / 2}H{w}"
    return [Part(oval(0, 0, w, h)), line(bar)]


def state(w: float, h: float, style: Style) -> list[Part]:
    gap = min(4, w / 5, h / 5)
    disc = Part(oval(gap, gap, w - 2 * gap, h - 2 * gap))
    return [disc, line(oval(0, 0, w, h))] if style.shape == "endState" else [disc]


def waypoint(w: float, h: float, style: Style) -> list[Part]:
    size = max(0, style.number("size", 6) - 2) + 2 * style.stroke_width
    dot = style.but(fillColor=style.get("strokeColor", "").replace("default", INK_FILL))
    return [Part(oval((w - size) / 2, (h - size) / 2, size, size), stroke=False, style=dot)]


def process_bar(w: float, h: float, style: Style) -> float:
    size = style.number("size", 0.1)
    return max(clamp(size if style.flag("fixedSize") else size * w, 0, w), corner_radius(w, h, style))


def process(w: float, h: float, style: Style) -> list[Part]:
    bar = round(process_bar(w, h, style))
    return [*box(w, h, style), line(f"M{bar} 0V{h}M{w - bar} 0V{h}")]


def internal_storage(w: float, h: float, style: Style) -> list[Part]:
    least = corner_radius(w, h, style)
    dx, dy = clamp(style.number("dx", 20), least, w), clamp(style.number("dy", 20), least, h)
    return [*box(w, h, style), line(f"M0 {dy}H{w}M{dx} 0V{h}")]


def plus(w: float, h: float, style: Style) -> list[Part]:
    gap = min(w, h) / 5 + 1
    return [*box(w, h, style), line(f"M{w / 2} {gap}V{h - gap}M{gap} {h / 2}H{w - gap}")]


def partial_rectangle(w: float, h: float, style: Style) -> list[Part]:
    stops = {"top": f"{w} 0", "right": f"{w} {h}", "bottom": f"0 {h}", "left": "0 0"}
    sides = "".join(("L" if style.flag(side, True) else "M") + stop for side, stop in stops.items())
    return [Part(rectangle(0, 0, w, h), stroke=False), line(f"M0 0{sides}", style.but(linecap="square"))]


def cylinder_cap(h: float, style: Style) -> float:
    return h * clamp(style.number("size"), 0, 1) if "size" in style else min(40, round(h / 5))


def _drum(w: float, h: float, cap: float, rims: list[float]) -> list[Part]:
    body = f"M0 {cap}C0 {-cap / 3} {w} {-cap / 3} {w} {cap}V{h - cap}C{w} {h + cap / 3} 0 {h + cap / 3} 0 {h - cap}Z"
    return [Part(body), line("".join(f"M0 {y}C0 {y + cap} {w} {y + cap} {w} {y}" for y in rims))]


def cylinder(w: float, h: float, style: Style) -> list[Part]:
    cap = cylinder_cap(h, style)
    return _drum(w, h, cap, [cap])


def datastore_cap(h: float, style: Style) -> float:
    return min(h / 2, round(h / 8) + style.stroke_width - 1)


def datastore(w: float, h: float, style: Style) -> list[Part]:
    cap = datastore_cap(h, style)
    return _drum(w, h, cap, [cap, cap * 1.5, cap * 2])


def round_cylinder(w: float, h: float, style: Style) -> list[Part]:
    cap = clamp(style.number("size", 15), 0, h / 2)
    arc, lid = f"A{w / 2} {cap} 0 0", style.flag("lid", True)
    top = f"M0 {cap}{arc} 1 {w} {cap}" if lid else f"M0 0{arc} 0 {w} 0"
    body = Part(f"{top}V{h - cap}{arc} 1 0 {h - cap}Z")
    return [body, line(f"M0 {cap}{arc} 0 {w} {cap}")] if lid else [body]


def document(w: float, h: float, style: Style) -> list[Part]:
    wave = h * clamp(style.number("size", 0.3), 0, 1)
    y = h - wave / 2
    return [Part(f"M0 0H{w}V{y}Q{w * 0.75} {y - wave * 0.9} {w / 2} {y}T0 {y}Z")]


def tape(w: float, h: float, style: Style) -> list[Part]:
    wave = h * clamp(style.number("size", 0.4), 0, 1)
    top, low = wave / 2, h - wave / 2
    upper = f"M0 {top}Q{w / 4} {top + wave * 0.9} {w / 2} {top}T{w} {top}"
    return [Part(f"{upper}V{low}Q{w * 0.75} {low - wave * 0.9} {w / 2} {low}T0 {low}Z")]


def _shade(path: str, style: Style, key: str) -> list[Part]:
    darkness = clamp(style.number(key), -1, 1)
    tint = Style(fillColor="#000000" if darkness > 0 else "#ffffff", fillOpacity=str(abs(darkness) * 100))
    return [Part(path, stroke=False, style=tint)] if darkness else []


def note(w: float, h: float, style: Style) -> list[Part]:
    s = clamp(style.number("size", 30), 0, min(w, h))
    fold = f"M{w - s} 0V{s}H{w}"
    return [Part(f"M0 0H{w - s}L{w} {s}V{h}H0Z"), *_shade(fold, style, "darkOpacity"), line(fold)]


def cube(w: float, h: float, style: Style) -> list[Part]:
    s = clamp(style.number("size", 20), 0, min(w, h))
    return [
        Part(polygon([(0, 0), (w - s, 0), (w, s), (w, h), (s, h), (0, h - s)])),
        *_shade(polygon([(0, 0), (w - s, 0), (w, s), (s, s)]), style, "darkOpacity"),
        *_shade(polygon([(0, 0), (s, s), (s, h), (0, h - s)]), style, "darkOpacity2"),
        line(f"M{s} {h}V{s}L0 0M{s} {s}H{w}"),
    ]


def folder(w: float, h: float, style: Style) -> list[Part]:
    tab_w, tab_h = min(w, style.number("tabWidth", 60)), min(h, style.number("tabHeight", 20))
    x = 0 if style.get("tabPosition") == "left" else w - tab_w
    return [Part(rectangle(x, 0, tab_w, tab_h)), Part(rectangle(0, tab_h, w, h - tab_h))]


def data_storage(w: float, h: float, style: Style) -> list[Part]:
    s = style.number("size", 20) if style.flag("fixedSize") else w * style.number("size", 0.1)
    return [Part(f"M{s} 0H{w}Q{w - 2 * s} {h / 2} {w} {h}H{s}Q{-s} {h / 2} {s} 0Z")]


def delay(w: float, h: float, style: Style) -> list[Part]:
    x = w - min(w, h / 2)
    return [Part(f"M0 0H{x}Q{w} 0 {w} {h / 2}Q{w} {h} {x} {h}H0Z")]


def display(w: float, h: float, style: Style) -> list[Part]:
    x = w - min(w, h / 2)
    nose = min(x, max(0, style.number("size", 0.25)) * w)
    return [Part(f"M0 {h / 2}L{nose} 0H{x}Q{w} 0 {w} {h / 2}Q{w} {h} {x} {h}H{nose}Z")]


def curly_bracket(w: float, h: float, style: Style) -> list[Part]:
    x = w * clamp(style.number("size", 0.5), 0, 1)
    if not style.flag("rounded"):
        return [line(f"M{w} 0H{x}V{h}H{w}M0 {h / 2}H{x}")]
    r, mid = min(10, x, w - x, h / 4), h / 2
    upper = f"M{w} 0H{x + r}Q{x} 0 {x} {r}V{mid - r}Q{x} {mid} {x - r} {mid}H0"
    return [line(f"{upper}H{x - r}Q{x} {mid} {x} {mid + r}V{h - r}Q{x} {h} {x + r} {h}H{w}")]


def dimension(w: float, h: float, style: Style) -> list[Part]:
    tip = 10 + style.stroke_width
    y = h - tip / 2
    heads = "".join(f"M{back} {y - tip / 2}L{x} {y}L{back} {h}" for x, back in ((0, tip), (w, w - tip)))
    return [line(f"M0 0V{h}M{w} 0V{h}M0 {y}H{w}{heads}")]


def stick_figure(w: float, h: float, style: Style) -> list[Part]:
    limbs = f"M{w / 2} {h / 4}V{h * 2 / 3}M0 {h / 3}H{w}M0 {h}L{w / 2} {h * 2 / 3}L{w} {h}"
    return [Part(oval(w / 4, 0, w / 2, h / 4)), line(limbs)]


def lifeline(w: float, h: float, style: Style) -> list[Part]:
    head = clamp(style.number("size", 40), 0, h)
    figure = stick_figure if style.get("participant") == "umlActor" else box
    return [*figure(w, head, style), line(f"M{w / 2} {head}V{h}", style.but(dashed=style.get("lifelineDashed", "1")))]


def uml_frame(w: float, h: float, style: Style) -> list[Part]:
    tab_w, tab_h = min(w, style.number("width", 60)), min(h, style.number("height", 30))
    tab = polygon([(0, 0), (tab_w, 0), (tab_w, max(0, tab_h - 15)), (max(0, tab_w - 10), tab_h), (0, tab_h)])
    return [Part(rectangle(0, 0, w, h), style=style.but(fillColor=style.get("swimlaneFillColor", ""))), Part(tab)]


def component(w: float, h: float, style: Style) -> list[Part]:
    module = style.shape == "module"
    lug_w, lug_h = style.number("jettyWidth", 20 if module else 32), style.number("jettyHeight", 10 if module else 12)
    tops = (lug_h, 3 * lug_h) if module else (0.3 * h - lug_h / 2, 0.7 * h - lug_h / 2)
    return [Part(rectangle(lug_w / 2, 0, w - lug_w / 2, h)), *(Part(rectangle(0, y, lug_w, lug_h)) for y in tops)]
