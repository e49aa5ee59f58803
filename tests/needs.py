import os
import shutil

import pytest


def lacking(what):
    """Skips the test, except in CI, which installs everything."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


def tool(name):
    return shutil.which(name) or lacking(f"{name} on PATH")
