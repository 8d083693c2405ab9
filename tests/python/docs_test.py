"""Runs the examples in the docs."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from amdgpu_targets._table.schema import _KEYS

PAGES = {path: path.read_text() for path in [Path("README.md"), *Path("docs").glob("*.md")]}
COMMANDS = [
    example
    for text in PAGES.values()
    for example in re.findall(r"^\$ amdgpu-targets (.*)\n((?:[^$`].*\n)*)", text, re.MULTILINE)
]


def test_python_examples():
    text = PAGES[Path("docs/python.md")].replace("```", "")
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    failed, attempted = runner.run(doctest.DocTestParser().get_doctest(text, {}, "docs", None, 0))
    assert (failed, attempted > 10) == (0, True)


def test_there_are_command_examples():
    assert len(COMMANDS) > 8


@pytest.mark.parametrize(("command", "shown"), COMMANDS, ids=[command for command, _ in COMMANDS])
def test_command_examples(cli, command, shown):
    done = cli(*shlex.split(command))
    assert doctest.OutputChecker().check_output(shown, done.out + done.err, doctest.ELLIPSIS), done


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_between_pages_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w/.-]+\.md)(?:#([\w-]+))?\)", PAGES[page]):
        headings = re.findall(r"^#+ (.*)", PAGES[page.parent / target], re.MULTILINE)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
        ]


def test_every_key_of_the_table_is_explained():
    assert [key for key in _KEYS if f"`{key}`" not in PAGES[Path("docs/adding-a-gpu.md")]] == []
