"""Stored text as HTML."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devtwin.web.code import coloured, diff_lines
from devtwin.web.markdown import Links, as_html

LINK = '<a href="https://example.com/a" rel="noreferrer" target="_blank">'
HARMLESS = set("p a span em strong s code pre ul ol li blockquote hr br h3 h4 h5 h6".split())
HARMLESS |= set("table thead tbody tr th td".split())
PIECES = [*"[]()<>!`*\"'\n|-#& ", "](", "<script>", "<img src=x>", "javascript:x", "https://a.b/"]
PIECES += ["//a.b", "```", "|:-|", "[a]: ", "[a]", "onclick=", "#1", "&#106;"]


def markdown(text, **settings):
    return as_html(text, Links("/key", 400, **settings))


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("<b onclick=x>", "&lt;b onclick=x&gt;"),
        ("[a](https://example.com/a)", f"{LINK}a</a>"),
        ("(https://example.com/a).", f"({LINK}https://example.com/a</a>)."),
        ("![plan](https://example.com/a)", f'{LINK}<span class="image">image: plan</span></a>'),
        ("[a](../sync)", '<span class="path" title="../sync">a</span>'),
        ("#12, not `#13`", '<a href="/key/tasks/12">#12</a>, not <code>#13</code>'),
        ("left\u202eright", "left\ufffdright"),
    ],
)
def test_markdown_links_out_but_loads_nothing(text, html):
    assert markdown(text) == f"<p>{html}</p>\n"


@pytest.mark.parametrize(
    "text",
    [
        "a*0.99, b()*4",
        "call __init__ or __repr__",
        "2**8 and 3**2",
        "src/**/*.py and lib/**/*.js",
        "#333333, #000, #401 or color: #333",
    ],
)
def test_code_that_looks_like_markup_is_left_as_typed(text):
    assert markdown(text) == f"<p>{text}</p>\n"


def test_emphasis_between_words_is_still_emphasis():
    assert markdown("*a* (**b**), _c_, __d e__.") == (
        "<p><em>a</em> (<strong>b</strong>), <em>c</em>, <strong>d e</strong>.</p>\n"
    )


@pytest.mark.parametrize(
    ("text", "breaks"),
    [
        ("The export is written row by row, so that a file of any size fits in\nRAM.", 0),
        ("It is wrapped at forty columns, and\ngoes on here.", 0),
        ("Tests pass\nDocs are done", 1),
        ("A: keep every row of the old table, and add the new column to it\nB: drop it", 1),
    ],
)
def test_a_line_break_stays_unless_the_text_was_only_wrapped(text, breaks):
    assert markdown(text).count("<br") == breaks


def test_the_links_of_a_document_lead_to_records_and_files_and_never_to_other_pages():
    text = "[a](rec_0123abcd) [b](../api%20v2.md#top) [c](/src/x.py) [d](../../../sync) [e](#top)"
    assert re.findall('href="(.*?)"', markdown(text, folder="docs/adr")) == [
        "/key/records/rec_0123abcd",
        "/key/files/docs/api%20v2.md",
        "/key/files/src/x.py",
    ]


def test_a_second_file_in_a_diff_is_named_and_its_header_is_no_change():
    diff = "--- a\n+++ a\n@@ -1 +1 @@\n-x\n--- b\n+++ b#MOST\n@@ -1 +1 @@\n+y"
    assert diff_lines(diff) == [("removed", "x"), ("note", "b#MOST"), ("added", "y")]


def test_a_number_in_imported_text_is_no_link_to_a_task():
    assert markdown("Fixed in #12", imported=True) == "<p>Fixed in #12</p>\n"


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_text_makes_an_element_or_attribute_that_acts(text):
    class Checked(HTMLParser):
        def handle_starttag(self, tag, attributes):
            found = dict(attributes)
            assert tag in HARMLESS
            assert set(found) <= {"href", "rel", "target", "class", "title", "start"}
            assert found.get("href", "/key/").startswith(("https://", "/key/", "mailto:"))

    Checked().feed(markdown(text))


@pytest.mark.parametrize("text", ["[" * 40_000, f"[a]: http://{'b' * 1900}\n\n" + "[a] " * 100])
def test_text_that_is_long_or_would_swell_is_shown_as_typed(text):
    assert markdown(text) == f'<pre class="plain">{text}</pre>'


def test_a_diff_marks_the_words_that_changed():
    diff = "--- a\n+++ a\n@@ -1,2 +1,2 @@\n if a < b:\n-    wait(10)\n+    wait(250)"
    assert diff_lines(diff) == [
        ("same", "if a &lt; b:"),
        ("removed", "    wait(<mark>10</mark>)"),
        ("added", "    wait(<mark>250</mark>)"),
    ]


def test_code_keeps_its_lines_when_a_colour_spans_several():
    assert coloured("\n/* <a>\nb */", "src/x.c") == [
        "",
        '<span class="comment">/* &lt;a&gt;</span>',
        '<span class="comment">b */</span>',
    ]
