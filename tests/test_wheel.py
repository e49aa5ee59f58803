import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

CHECK = """
import pathlib, tagengine, tagengine.core.bundled, tagstream.cli
for package in tagengine, tagstream:
    assert pathlib.Path(package.__file__).is_relative_to(pathlib.Path.cwd()), package
for task in "citations", "affiliations":
    assert tagengine.load(f"{task}:naive-bayes").method == "naive-bayes"
tagstream.cli.main(["demo", "--once"])
"""


def test_the_wheel_tells_the_whole_demo_outside_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(Path(__file__).parents[1])).build(
        directory=str(tmp_path), versions=["standard"]
    )
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        assert max(member.file_size for member in archive.infolist()) < 10_000_000
    environment = os.environ | {"NO_COLOR": "1"}
    output = subprocess.check_output([sys.executable, "-c", CHECK], cwd=tmp_path / "site", env=environment)
    for expected in (
        b"<salary>",
        b"naive-bayes  <citation>",
        b"bayes-net    <affiliation>",
        b"4 authors, 3 affiliations and 6 references",
        b"http://127.0.0.1:",
    ):
        assert expected in output
    before, after = map(int, re.search(rb"F1 went\s+from\s+(\d+)\s+to\s+(\d+)", output).groups())
    assert after > before + 20
