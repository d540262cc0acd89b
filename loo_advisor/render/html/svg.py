"""A matplotlib figure as an SVG element that can sit among others in a page."""

import re
import threading
import warnings
from collections.abc import Callable
from io import StringIO

import matplotlib.style
from markupsafe import Markup, escape
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

INK, MUTED, RULE = "#1c2430", "#566170", "#d5dae1"
BLUE, ORANGE, PALE = "#0b4f8a", "#e69f00", "#dde2e8"
"""They differ in lightness as well as hue, so they survive colour blindness and a grey printer."""
POINTS_PER_INCH = 72

_STYLE = {
    "svg.fonttype": "none",  # the browser sets the text, so every script has glyphs and it can be searched
    "text.parse_math": False,
    "font.size": 12,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.limits": (-3, 5),
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelsize": 11,
    "ytick.labelsize": 11,
    "grid.color": RULE,
}
_SETTINGS_IN_USE = threading.Lock()
"""matplotlib takes its SVG settings only from rcParams, which all threads share."""


def svg(draw: Callable[[Axes], None], alt: str, size: tuple[float, float], margins: tuple[float, ...]) -> Markup:
    """Sizes are in the page's pixels, margins in the order of CSS. The user's rcParams neither count nor change."""
    (width, height), (top, right, bottom, left) = size, margins
    markup = StringIO()
    with (
        _SETTINGS_IN_USE,
        matplotlib.style.context(["default", _STYLE | {"svg.hashsalt": alt}]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((width / POINTS_PER_INCH, height / POINTS_PER_INCH))
        box = left / width, bottom / height, 1 - (left + right) / width, 1 - (top + bottom) / height
        draw(figure.add_axes(box))
        FigureCanvasSVG(figure).print_svg(markup)  # type: ignore[no-untyped-call]
    # Users' text is escaped by now, so these patterns meet only matplotlib's own tags.
    body = markup.getvalue().partition("</metadata>")[2]
    body = re.sub(r"<style.*?</style>", "", body)  # it would restyle the whole page
    body = re.sub(r'<g id="[^"]*"', "<g", body)  # each figure would have a figure_1
    body = re.sub(r"(<text [^>]*?)font-family: [^;\"]*;?", r"\1", body)
    body = re.sub(r">\s+<", "><", body)
    return Markup(f'<svg viewBox="0 0 {width:g} {height:g}" role="img" aria-label="{escape(alt)}">{body.strip()}')
