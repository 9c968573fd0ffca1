import math
import re

import pytest
from django.template import engines
from hypothesis import given, settings
from hypothesis import strategies as st

from ratings.charts import Axis, Band, Dots, Marker, Region, Series, bar_chart, line_chart, scatter

X, Y = Axis("Across"), Axis("Up")
MACROS = engines["jinja2"].env.get_template("parts/charts.html").module


def texts(ticks):
    return [tick.text for tick in ticks]


def test_values_fall_in_place_between_round_ticks():
    chart = line_chart("", X, Y, [Series("Elo", [(0, 1483), (10, 1578)])])
    assert texts(chart.y_ticks) == ["1,480", "1,500", "1,520", "1,540", "1,560", "1,580"]
    assert chart.paths[0].outline == "M0,97 100,2"


def test_a_line_breaks_at_a_missing_value_and_a_lone_point_is_a_dot():
    points = [(0, 0), (1, 1), (2, None), (3, 1), (4, math.nan)]
    chart = line_chart("", X, Y, [Series("", points)])
    assert chart.paths[0].outline.count("M") == 2
    assert [(dot.x, dot.y) for dot in chart.dots] == [(75, 0)]


def test_a_long_line_is_thinned_but_keeps_its_ends():
    outline = line_chart("", X, Y, [Series("", [(n, n) for n in range(10_001)])]).paths[0].outline
    assert outline.startswith("M0,100 ")
    assert outline.endswith(" 100,0")
    assert outline.count(",") <= 801


def test_log_and_flipped_axes():
    x, y = Axis("", 1, 10_000, log=True), Axis("", 1, 5, flipped=True)
    chart = scatter("", x, y, [Dots("", [(100, 1), (100, 6)])])
    assert [(dot.x, dot.y) for dot in chart.dots] == [(50, 0)]
    assert texts(chart.x_ticks) == ["1", "10", "100", "1,000", "10,000"]


def test_regions_and_markers_keep_to_the_plot():
    chart = line_chart(
        "",
        Axis("", 0, 10),
        Axis("", 0, 4),
        [],
        regions=[Region("High", y=(3, 99))],
        markers=[Marker("In", x=2), Marker("Out", x=11)],
    )
    [box] = chart.regions
    assert (box.x, box.y, box.width, box.height) == (0, 0, 100, 25)
    assert [(rule.text, rule.at) for rule in chart.rules] == [("In", 20)]


def test_many_bars_get_few_labels_and_fewer_on_a_phone():
    chart = bar_chart("", "Day", Axis("", whole=True), [(f"{n} March", n) for n in range(1, 32)])
    assert len(chart.bars) == 31
    assert chart.bars[4].name == "5 March: 5"
    assert texts(tick for tick in chart.x_ticks if not tick.spare) == [
        f"{day} March" for day in (4, 16, 28)
    ]


@pytest.mark.parametrize("bars", [[], [("Monday", 0)]])
def test_an_empty_bar_chart_still_has_axes(bars):
    assert texts(bar_chart("", "Day", Axis("", whole=True), bars).y_ticks) == ["0", "1"]


def test_text_is_escaped():
    drawn = MACROS.chart(line_chart("<b>", X, Y, [Series("<i>", [(0, 0), (1, 1)])]))
    assert "&lt;b&gt;" in drawn
    assert "&lt;i&gt;" in drawn


ordinary = st.floats(-1e20, 1e20)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(ordinary, ordinary | st.sampled_from([math.nan, math.inf])), max_size=5))
def test_any_data_draws_without_nan(points):
    band = Band("", [(x, y, y) for x, y in points])
    chart = line_chart("", X, Y, [Series("", points)], dots=[Dots("", points)], bands=[band])
    assert not re.search(r"nan|inf", MACROS.chart(chart))
    assert 1 <= len(chart.y_ticks) <= 9
