import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.formats.cells import escape, unescape
from tests.files.samples import seeded


@pytest.mark.parametrize("text", ["=1+1", "+44", "-1", "@SUM(A1)", " =1", "\tx", "＝1", "'=1"])
def test_a_formula_gets_an_apostrophe(text):
    assert escape(text) == f"'{text}"


@pytest.mark.parametrize("text", ["", "1984", "a=b", "'Tis the season", "'"])
def test_other_text_is_left_alone(text):
    assert escape(text) == unescape(text) == text


@seeded(300)
@given(st.text("'=+-@ \t\r\na"))
def test_the_escape_is_safe_and_reversible(text):
    assert not escape(text).lstrip().startswith(tuple("=+-@"))
    assert unescape(escape(text)) == text
