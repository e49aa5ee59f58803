import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

CHECK = """
import pathlib, tagengine, tagengine.tasks, tagstream.cli
for package in tagengine, tagstream:
    assert pathlib.Path(package.__file__).is_relative_to(pathlib.Path.cwd()), package
for task in "citations", "affiliations":
    assert tagengine.load(f"{task}:naive-bayes").method == "naive-bayes"
tagstream.cli.main(["demo"])
"""


def test_the_wheel_holds_the_models_and_works_outside_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(Path(__file__).parents[1])).build(
        directory=str(tmp_path), versions=["standard"]
    )
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        assert max(member.file_size for member in archive.infolist()) < 5_000_000
    environment = os.environ | {"NO_COLOR": "1"}
    output = subprocess.check_output([sys.executable, "-c", CHECK], cwd=tmp_path / "site", env=environment)
    assert b"<date>2019</date>" in output
    assert b"<country>Japan</country>" in output
