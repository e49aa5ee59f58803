import subprocess
import sys

import pytest

ELSEWHERE = """
import os, sys
import click  # which would look for Windows's own modules
sys.platform, sys.modules["resource"], sys.modules["fcntl"] = "win32", None, None
del os.fork, os.register_at_fork
import tagstream.__main__
"""


@pytest.mark.parametrize("arguments", [[], ["--help"], ["tag", "citations"]])
def test_another_system_is_told_so_before_any_import_fails(arguments):
    done = subprocess.run([sys.executable, "-c", ELSEWHERE, *arguments], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: tagstream runs on Linux and macOS, and this system is win32.")
