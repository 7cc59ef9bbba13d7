"""A cell's style: its own keys over the named styles and defaults that draw.io has built in."""

from inkreel.actors.lib.canvas.render.geometry import number

_COMMON = "fontFamily=Helvetica;fontColor=default;strokeColor=default;align=center;verticalAlign=middle"
VERTEX = f"{_COMMON};shape=label;fontSize=12;fillColor=default"
EDGE = f"{_COMMON};shape=connector;fontSize=11;endArrow=classic;rounded=1;labelBackgroundColor=default"

_TEXT = "fillColor=none;gradientColor=none;strokeColor=none;align=left;verticalAlign=top"
_LABEL = "fontStyle=1;align=left;spacingLeft=52;imageWidth=42;imageHeight=42;rounded=1"
_BELOW = "verticalLabelPosition=bottom;verticalAlign=top;labelBackgroundColor=default"
NAMED = {
    "text": _TEXT,
    "edgeLabel": f"{_TEXT};labelBackgroundColor=default;fontSize=11",
    "label": _LABEL,
    "icon": f"{_BELOW};rounded=1;imageAlign=center;imageWidth=48;imageHeight=48;spacing=0;spacingTop=6",
    "swimlane": "shape=swimlane;fontStyle=1;startSize=23",
    "group": "verticalAlign=top;fillColor=none;strokeColor=none;gradientColor=none",
    "ellipse": "shape=ellipse;perimeter=ellipsePerimeter",
    "rhombus": "shape=rhombus;perimeter=rhombusPerimeter",
    "triangle": "shape=triangle;perimeter=trianglePerimeter",
    "line": "shape=line;strokeWidth=4;labelBackgroundColor=default;verticalAlign=top;spacingTop=8",
    "image": f"shape=image;{_BELOW}",
    "arrow": "shape=arrow;edgeStyle=none;fillColor=default",
}
ALIGNMENTS = {"left": 0.0, "top": 0.0, "center": 0.5, "middle": 0.5, "right": 1.0, "bottom": 1.0}
_QUARTER_TURNS = {"south": 90, "west": 180, "north": 270}


class Style(dict[str, str]):
    """A key set to "none" is absent."""

    @classmethod
    def parse(cls, text: str, defaults: str) -> "Style":
        style = cls()
        style._read(defaults)
        style._read(text)
        return style

    def _read(self, text: str) -> None:
        for entry in text.split(";"):
            key, assigned, value = entry.strip().partition("=")
            if not assigned:
                if key in NAMED:
                    self._read(NAMED[key])
            elif value == "none":
                self.pop(key, None)
            else:
                self[key] = value

    def but(self, **changes: str) -> "Style":
        return Style(self | changes)

    def number(self, key: str, default: float = 0.0) -> float:
        return number(self.get(key), default)

    def flag(self, key: str, default: bool = False) -> bool:
        return self[key] not in ("0", "false", "") if key in self else default

    @property
    def shape(self) -> str:
        return self.get("shape") or "label"

    @property
    def stroke_width(self) -> float:
        return max(self.number("strokeWidth", 1), 0)

    @property
    def direction_degrees(self) -> int:
        return _QUARTER_TURNS.get(self.get("direction", ""), 0)
