import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejaqa.api.tokens import command_words
from dejaqa.errors import CallError


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (r"C:\tools\token.exe --new", [r"C:\tools\token.exe", "--new"]),
        (r'"C:\Program Files (x86)\a b.exe" x', [r"C:\Program Files (x86)\a b.exe", "x"]),
        (r"'C:\My Tools\t.exe' x", [r"C:\My Tools\t.exe", "x"]),
        (r'py .\get.py --in="D:\my keys\" y', ["py", r".\get.py", "--in=D:\\my keys\\", "y"]),
        (r"t --in=C:\keys\ ..\$x", ["t", "--in=C:\\keys\\", r"..\$x"]),
        (r'\\server\c$\t.exe "\\server\a b"', [r"\\server\c$\t.exe", r"\\server\a b"]),
        (r"C:\Users\O'Brien\t.exe", [r"C:\Users\O'Brien\t.exe"]),
        (r"venv\Scripts\python tools\{{n}}", [r"venv\Scripts\python", r"tools\{{n}}"]),
        (r'./my\ token "say \"hi\"" it\'s a\\b', ["./my token", 'say "hi"', "it's", r"a\b"]),
    ],
)
def test_a_command_takes_windows_paths_and_posix_escapes(command, words):
    assert command_words(command) == words


@given(st.lists(st.text("aC:.\\'\" ={", max_size=8), min_size=1, max_size=4))
def test_quoted_words_come_back_and_any_text_is_words_or_a_clear_error(words):
    assert command_words(shlex.join(words)) == words
    try:
        assert command_words("".join(words))
    except CallError as error:
        assert "the token command" in str(error)
