"""Turns a long text in Markdown into HTML. Raw HTML stays text, and nothing is fetched."""

from collections.abc import Sequence
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

_LONGEST_HIGHLIGHTED = 20_000


def as_html(text: str) -> str:
    """Line breaks and indents within a paragraph are kept, for `white-space: pre-wrap`."""
    html: str = _parser().render(text)
    return html


def as_typed(text: str) -> str:
    """For a text that is not Markdown."""
    return f"<p>{escape(text)}</p>"


def _highlighted(code: str, language: str, attributes: str) -> str:
    """Empty where the parser should only escape it."""
    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return ""
    is_short = len(code) <= _LONGEST_HIGHLIGHTED
    return highlight(code, lexer, HtmlFormatter(nowrap=True, classprefix="c-")) if is_short else ""


def _picture(renderer: RendererHTML, tokens: Sequence[Token], at: int, *rest: Any) -> str:
    return escape(f"[{tokens[at].content or tokens[at].attrs['src']}]")


def _tag(renderer: RendererHTML, tokens: Sequence[Token], at: int, *rest: Any) -> str:
    token = tokens[at]
    token.hidden = False
    if token.tag == "a":
        token.attrs |= {"target": "_blank", "rel": "noreferrer nofollow ugc"}
    # The CSP allows no inline style, and a text's headings are not the page's.
    if style := token.attrs.pop("style", ""):
        token.attrs["class"] = str(style).replace("text-align:", "to-")
    if token.type.startswith("heading"):
        token.tag, token.attrs = "p", {"class": token.tag} if token.nesting > 0 else {}
    return renderer.renderToken(tokens, at, *rest)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("js-default", {"highlight": _highlighted})
    # These would drop the indent of unfenced code, "[1]: a source", and LaTeX's backslashes.
    parser.disable(["newline", "reference", "escape"])
    parser.add_render_rule("image", _picture)
    for name in (
        *("link_open", "th_open", "td_open"),
        *("heading_open", "heading_close", "paragraph_open", "paragraph_close"),
    ):
        parser.add_render_rule(name, _tag)
    return parser
