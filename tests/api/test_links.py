from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejaqa.compare.headers.links import next_link


@pytest.mark.parametrize(
    ("header", "target"),
    [
        ('</a;b=1?c=2,3>; rel="next"', "/a;b=1?c=2,3"),
        ("</2>; Rel=NEXT", "/2"),
        ('</2>; title="page=2"; rel="next"', "/2"),
        ('</1>; title="a, <b>; rel=next \\""; rel=prev, </3>;rel="last next"', "/3"),
        ('</1>; rel="prev"\n</3> ; hreflang ; rel = "next" ,', "/3"),
        ("</茶?p=2>; rel=next; title*=UTF-8'de'n%c3%a4chstes", "/茶?p=2"),
        ('</2>; rel="next";', "/2"),
        ('</1>; rel="prev"; rel="next"', None),
        ('</2>; rel="next"; anchor="/other"', None),
        ('</2>; rel="next-archive"', None),
        ("", None),
    ],
)
def test_the_next_page(header, target):
    assert next_link(header) == target


@pytest.mark.parametrize("header", ['/2; rel="next"', "</2; rel=next", '</2> rel="next"'])
def test_a_broken_header_is_not_the_last_page(header):
    with pytest.raises(ValueError, match="not a Link header"):
        next_link(header)


@given(st.text('<>;,="\\ \nrelnxt/', max_size=60), st.text('<>;,="\\ relnxt', max_size=20))
def test_any_text_is_read_or_refused_and_any_title_is_passed_over(noise, title):
    with suppress(ValueError):
        next_link(noise)
    quoted = title.replace("\\", "\\\\").replace('"', '\\"')
    assert next_link(f'</1>; title="{quoted}", </2>; title="{quoted}"; rel=next') == "/2"
