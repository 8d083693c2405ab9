"""The entry point of every py_test."""

import os
import sys

import pytest

options = ["-q", "--import-mode=importlib", "-p", "no:cacheprovider", "--rootdir=."]
options += ["-p", "no:hypothesispytest"]  # no test needs it, and it takes two seconds to load
options.append(f"--junitxml={os.environ['XML_OUTPUT_FILE']}")
if pattern := os.environ.get("TESTBRIDGE_TEST_ONLY"):
    options += ["-k", pattern]
sys.exit(pytest.main([*options, *sys.argv[1:]]))
