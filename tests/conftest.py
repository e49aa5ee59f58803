import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, max_examples=100, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference():
    """The folder of corpora and yardsticks, which is not part of the project."""
    folder = os.environ.get("TAGSTREAM_REFERENCE_DIR")
    if not folder:
        pytest.skip("needs the reference corpora: set TAGSTREAM_REFERENCE_DIR")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def collectable():
    """A command freezes what it loads for the life of its process, and here many run in one."""
    yield
    if gc.get_freeze_count():
        gc.unfreeze()
        gc.collect()
