"""Charts as frozen values, which the macro in `templates/parts/charts.html` draws as SVG."""

from ratings.charts.axes import Axis
from ratings.charts.builders import bar_chart, histogram, line_chart, scatter
from ratings.charts.data import Band, Dots, Marker, Region, Series, Style
from ratings.charts.shapes import Chart

__all__ = [
    "Axis",
    "Band",
    "Chart",
    "Dots",
    "Marker",
    "Region",
    "Series",
    "Style",
    "bar_chart",
    "histogram",
    "line_chart",
    "scatter",
]
