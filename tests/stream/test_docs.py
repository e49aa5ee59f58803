"""Runs the commands and programs in the manual, a page at a time, on files with the names that they use.

The README and the guides get no such help: they start in an empty folder, as a newcomer does.
"""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from deploy.kafka.broker import free_ports
from tests.examples import marked
from tests.needs import tool

from tagengine.core import bundled as tasks
from tagengine.formats import read_examples
from tagstream.embedded.store import SqliteStore

ROOT = Path(__file__).parents[2]
GUIDES = [ROOT / "README.md", *sorted((ROOT / "docs/guides").glob("*.md"))]
PAGES = [*GUIDES, *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
RUN_ELSEWHERE = re.compile(
    r"^(.*docker |make |.*python -m (benchmarks|training)|.*--documents-topic).*\n", re.MULTILINE
)
PROGRAMS = ("curl", "dot", "openssl", "pandoc", "sqlite3", "xmllint")
PRELUDE = """
set -eo pipefail
curl() { command curl --silent --fail --noproxy '*' --retry 60 --retry-connrefused --retry-delay 1 "$@"; }
stop() { for job in $(jobs -p); do kill "$job"; wait "$job" || true; done; }
"""
ANYSTYLE = "<dataset><sequence><author>Ito, K.</author><date>2020</date></sequence></dataset>"
ARTICLE = '<ref-list><ref id="r1"><mixed-citation>{}</mixed-citation></ref></ref-list>'


def script(page, port):
    """Outside a guide, each block stops what it started. Servers stay on loopback, on a free port."""
    parts = []
    for number, (kind, block) in enumerate(BLOCK.findall(page.read_text())):
        if kind == "python":
            block = f"cat > block{number}.py <<'PYTHON'\n{block}PYTHON\necho | python block{number}.py\n"
        elif kind == "console":
            block = "".join(re.findall(r"^\$ (.*\n)", block, re.MULTILINE))
            block = "tagstream serve &\n" * ("curl" in block and page not in GUIDES) + block
        if re.search(r"^[^#\s]", block := RUN_ELSEWHERE.sub("", block), re.MULTILINE):
            parts.append(block.replace(":8000", f":{port}").replace("0.0.0.0", "127.0.0.1"))
    return ("" if page in GUIDES else "stop\n").join(parts) + "stop\n" * bool(parts)


def shown_outputs(page):
    """As patterns, in which `…` stands for anything."""
    command = "" if page in GUIDES else "(?:echo |tagstream tag )"
    outputs = re.findall(rf"^\$ {command}.*\n((?:[^$`\n].*\n)+)", page.read_text(), re.MULTILINE)
    return [".*?".join(map(re.escape, re.split(r"\n?…\n?", output.strip("…\n")))) for output in outputs]


def name_of(page):
    return str(page.relative_to(ROOT))


def as_lines(examples):
    records = (
        {"text": e.text, "spans": [{"start": s.start, "end": s.end, "label": s.label} for s in e.spans]}
        for e in examples
    )
    return "".join(f"{json.dumps(record)}\n" for record in records)


@pytest.fixture(scope="module")
def files():
    citations, affiliations = (
        list(read_examples([tasks.folders()[name] / "guard.txt"]))[:12]
        for name in ("citations", "affiliations")
    )
    advert, toml = (
        "Tidewrack is hiring a Chef in Leeds.",
        re.search("```toml\n(.*?)```", (ROOT / "docs/tasks.md").read_text(), re.DOTALL),
    )
    return {
        "references.txt": "\n".join(example.text for example in citations),
        "article.xml": ARTICLE.format("Ito K. Tides. Nature. 2020;4:1-9."),
        "anystyle-output.xml": ANYSTYLE,
        "gold.jsonl": as_lines([marked("[author|Ito, K.] [date|2020]")]),
        "fixes.txt": "<author>Ito K</author>. <title>Tides</title>. <date>2020</date>",
        "more.xml": "<documents><citation><date>2020</date></citation></documents>",
        "held-out.jsonl": as_lines([marked("[who|Bo] flew to [city|Lima]")]),
        **dict.fromkeys(["affiliations.jsonl", "documents.jsonl"], as_lines(affiliations)),
        **dict.fromkeys(["examples.jsonl", "train.jsonl"], as_lines(citations * 2)),
        "seminars/1.txt": "<speaker>Ada</speaker> speaks\nat <stime>3 pm</stime>",
        "my-task.toml": toml[1],
        "mine.list": "object = token and class = distance -> keep",
        **dict.fromkeys(["adverts/1.txt", "adverts.txt", "paper.md"], advert),
        "advert.html": f"<p>{advert}</p>",
        "export.dat": f"Advert\n{advert}",
    }


@pytest.mark.parametrize("page", [page for page in PAGES if script(page, 0)], ids=name_of)
def test_the_commands_of_a_page(page, files, tmp_path, request):
    [port] = free_ports(1)
    commands = script(page, port)
    needed = [
        *(name for name in PROGRAMS if re.search(rf"\b{name} ", commands)),
        *["pandoc"] * (".docx" in commands),
    ]
    for name in needed:
        tool(name)
    if page not in GUIDES:
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content)
        SqliteStore(tmp_path / "tagstream-data").close()
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    if "tagstream topics" in commands:
        environment |= request.getfixturevalue("site").environment | {"TAGSTREAM_COUNT": "1"}
    else:
        environment["TAGSTREAM_PORT"] = str(port)
    if ".docx" in commands:
        commands = (
            f"(echo References; cat references.txt) | sed G | pandoc -f commonmark -o paper.docx\n{commands}"
        )

    with (tmp_path / "log").open("w") as log:
        shell = subprocess.Popen(
            ["bash", "-xc", PRELUDE + commands],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        assert shell.wait(300) == 0, (tmp_path / "log").read_text()[-3000:]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
    for backup in re.findall(r"\bbackup\.sqlite|\bcorrections\.jsonl(?=\))", commands):
        assert (tmp_path / backup).stat().st_mode & 0o077 == 0
    printed = re.sub(r"^\++ .*\n", "", (tmp_path / "log").read_text(), flags=re.MULTILINE)
    for output in shown_outputs(page):
        assert re.search(output, printed, re.DOTALL), printed[-3000:]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
