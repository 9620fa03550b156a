"""Charts as inline SVG, which needs no script and no network.

Floats only place marks. Every figure printed beside one is exact text made by the caller.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from datetime import date
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup

from recon.model.money import decimal_text, exponents
from recon.views.html import Html, Tone

if TYPE_CHECKING:
    import altair as alt

# Middle shades, legible on a light page and on a dark one.
COLOURS: dict[Tone, str] = {
    "good": "#3a9d6e",
    "attention": "#d9574a",
    "warning": "#dba53a",
    "neutral": "#6f8fb8",
}
_RULE = "#8a94a3"
# The renderer carries this font, so text measures the same on every machine.
_FONT = "Liberation Sans, Arial, sans-serif"
_ROW_HEIGHT = 31  # that of a table's row, so that a chart lines up beside one


class Bar(NamedTuple):
    label: str
    value: int
    tone: Tone = "neutral"
    text: str | None = None  # printed beside the bar, in place of the value


def svg(chart: alt.Chart | alt.LayerChart, description: str) -> Html:
    """Any Altair chart, in the house style. ``description`` is for screen readers."""
    import vl_convert

    spec = chart.to_dict(validate=False)
    spec["config"] = {
        "aria": False,
        "background": None,
        "font": _FONT,
        "view": {"stroke": None},
        "axis": {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": 400, "ticks": False,
                 "labelPadding": 6, "titlePadding": 8, "labelLimit": 240, "domain": False},
        "text": {"fontSize": 12},
    }  # fmt: skip
    drawn = Markup(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))
    return Html(Markup('<figure role="img" aria-label="{}">{}</figure>').format(description, drawn))


def bars(items: Sequence[Bar], description: str, *, width: int = 300) -> Html:
    """One horizontal bar a row, in the order given."""
    return _spans(items, [0] * len(items), description, width)


def waterfall(
    steps: Sequence[Bar], total: str, currency: str, description: str, *, width: int = 280
) -> Html:
    """Amounts in minor units, each starting where the last one ended, and then their ``total``."""
    *starts, end = accumulate((step.value for step in steps), initial=0)
    exponent = exponents()[currency]
    items = [
        bar._replace(text=decimal_text(bar.value, exponent)) for bar in (*steps, Bar(total, end))
    ]
    return _spans(items, [*starts, 0], description, width)


def histogram(items: Sequence[Bar], axis_title: str, description: str, *, width: int = 440) -> Html:
    """Upright bars, in the order given."""
    import altair as alt

    base = alt.Chart(_data(items), width=width, height=150).encode(
        x=alt.X("row:O", title=axis_title, axis=_labels(items, labelAngle=0)),
        y=alt.Y("value:Q", axis=None, scale=alt.Scale(nice=False)),
    )
    drawn = base.mark_bar(cornerRadiusEnd=2).encode(color=alt.Color("colour:N", scale=None))
    return svg(drawn + base.mark_text(dy=-8).encode(text="text:N"), description)


def over_time(
    points: Sequence[tuple[date, int]], currency: str, description: str, *, width: int = 440
) -> Html:
    """An amount in minor units as it stood on each date."""
    import altair as alt

    exponent = exponents()[currency]
    values = [{"day": day.isoformat(), "value": minor / 10**exponent} for day, minor in points]
    long = (points[-1][0] - points[0][0]).days > 300
    days = alt.Axis(format="%b %Y" if long else "%-d %b", grid=False, tickCount=6)
    amounts = alt.Axis(format=f",.{exponent}f", tickCount=4, tickMinStep=10**-exponent)
    line = (
        alt.Chart({"values": values}, width=width, height=150)
        .mark_line(interpolate="step-after", color=COLOURS["neutral"], point=len(points) == 1)
        .encode(
            x=alt.X("day:T", title=None, scale=alt.Scale(type="utc"), axis=days),
            y=alt.Y("value:Q", title=currency, axis=amounts),
        )
    )
    return svg(line, description)


def _spans(items: Sequence[Bar], starts: Sequence[int], description: str, width: int) -> Html:
    import altair as alt

    base = alt.Chart(_data(items, starts), width=width, height=_ROW_HEIGHT * len(items)).encode(
        y=alt.Y("row:O", title=None, axis=_labels(items), scale=alt.Scale(paddingInner=0.3))
    )
    # The outline keeps a cent visible beside thousands.
    spans = base.mark_bar(strokeWidth=1, cornerRadius=1).encode(
        x=alt.X("start:Q", axis=None, scale=alt.Scale(nice=False)),
        x2="end:Q",
        color=alt.Color("colour:N", scale=None),
        stroke=alt.Stroke("colour:N", scale=None),
    )
    figures = base.mark_text(align="left", dx=6).encode(
        x=alt.X("right:Q", axis=None), text="text:N"
    )
    zero = alt.Chart({"values": [{"zero": 0}]}).mark_rule(color=_RULE, opacity=0.5)
    return svg(zero.encode(x=alt.X("zero:Q", axis=None)) + spans + figures, description)


def _data(items: Sequence[Bar], starts: Sequence[int] | None = None) -> dict[str, Any]:
    return {
        "values": [
            {
                "row": row,
                "value": float(bar.value),
                "start": float(start),
                "end": float(start + bar.value),
                "right": float(max(start, start + bar.value)),
                "colour": COLOURS[bar.tone],
                "text": f"{bar.value:,}" if bar.text is None else bar.text,
            }
            for row, (bar, start) in enumerate(zip(items, starts or [0] * len(items), strict=True))
        ]
    }


def _labels(items: Sequence[Bar], **options: Any) -> alt.Axis:
    import altair as alt

    # Rows are keyed by position, so that two equal labels stay two bars.
    labels = json.dumps([bar.label for bar in items])
    return alt.Axis(labelExpr=f"{labels}[datum.value]", **options)
