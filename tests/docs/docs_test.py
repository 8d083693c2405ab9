"""Runs the examples in the docs."""

import doctest
import os
import re
import shlex
from pathlib import Path

import pytest

from generator.schema import KEYS

PAGES = {path: path.read_text() for path in [*Path().glob("*.md"), *Path("docs").glob("*.md")]}
COMMANDS = [
    example
    for path, text in PAGES.items()
    if path.name != "tutorial.md"  # its commands need a build, so tests/integration runs them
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
        headings = re.findall(
            r"^#+ (.*)", PAGES[Path(os.path.normpath(page.parent / target))], re.MULTILINE
        )
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
        ]


def test_every_key_of_the_table_is_explained():
    assert [key for key in KEYS if f"`{key}`" not in PAGES[Path("docs/adding-a-gpu.md")]] == []


def test_each_rule_of_the_reference_has_an_example_and_types():
    sections = re.findall(r"(?ms)^### (\w+)\n(.*?)(?=^##)", PAGES[Path("docs/rules.md")])
    rules = {name: text for name, text in sections if "| Attribute |" in text}
    assert {"amdgpu_device_library", "amdgpu_bundle", "hip_library"} < set(rules)
    for name, text in rules.items():
        assert re.search(rf"(?m)^{name}\(", text), f"add an example to {name}'s docstring"
        untyped = re.findall(r"(?m)^\| `(\w+)` \| +\|", text)
        assert not untyped, f"in {name}'s docstring, start with a type: `srcs: (list of labels) `"
