"""Documents to send, and the rate at which a process gets through them."""

from __future__ import annotations

import base64
import gzip
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import orjson
from lxml import etree
from tests.stream.web.harness import Client

from benchmarks.pages import one_core, reference

REFERENCES = 50
HTTP_BATCH = 100
BEFORE = "A study of lists\n\n1. Introduction\n\nWe show that this is so [1], as in 2019.\n\nReferences\n\n"
AFTER = "\n\nFigure legends\n\nFigure 1. Counts from 2010 to 2020 (Smith, 2021).\n"
TAGSTREAM = (sys.executable, "-m", "tagstream")
# As installed, with its bytecode kept.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
_AFTER = dict.fromkeys(("name", "string-name"), ", ") | {"year": ";", "volume": ":", "fpage": "-"}
_AFTER |= dict.fromkeys(("person-group", "article-title", "chapter-title", "source", "lpage"), ". ")


def manuscript(citations: Sequence[str]) -> str:
    return BEFORE + "".join(f"[{number}] {text}\n" for number, text in enumerate(citations, 1)) + AFTER


def _articles() -> Iterator[bytes]:
    for path in sorted((reference() / "corpora/articles").glob("*.jsonl.gz")):
        with gzip.open(path) as lines:
            yield from (orjson.loads(line)["jats"].encode() for line in lines)
    yield from map(Path.read_bytes, sorted((reference() / "corpora/pdfs").glob("*.xml")))


def _printed(element: etree._Element) -> str:
    """Where a publisher leaves the punctuation to its style sheet, a plain one is added."""
    text = element.text or ""
    for child in element.iterchildren("*"):
        is_bare = not (child.tail or "").strip() and child.getnext() is not None
        text += _printed(child) + (_AFTER.get(child.tag, " ") if is_bare else child.tail or "")
    return text


@cache
def _published() -> dict[str, list[str]]:
    found = {tag: [] for tag in ("mixed-citation", "element-citation", "aff", "person-group")}
    for article in _articles():
        for element in etree.fromstring(article).iter(*found):
            found[element.tag].append(" ".join(_printed(element).split()))
    return found


def _corpus_texts(name: str, *splits: str) -> list[str]:
    paths = [reference() / "corpora" / name / f"{split}.jsonl" for split in splits or ("train", "dev")]
    return [orjson.loads(line)["text"] for path in paths for line in path.read_bytes().splitlines()]


@cache
def texts(task: str) -> list[str]:
    """Real ones, all different, in a mixed order. Lists and manuscripts are made of real references."""
    match task:
        case "citations":
            found = _corpus_texts(task, "train", "dev", "more-styles", "social-science")
            found += _published()["mixed-citation"] + _published()["element-citation"]
        case "affiliations":
            found = _corpus_texts(task) + _published()["aff"]
        case "names":
            found = _corpus_texts(task) + [each.rstrip(".") for each in _published()["person-group"]]
        case "header":
            found = _corpus_texts("headers")
        case "postings":
            found = _corpus_texts(task, "as-posted") + _corpus_texts("adverts")
        case _:
            lines = (" ".join(text.split()) for text in texts("citations"))
            lists = zip(*[lines] * REFERENCES, strict=False)
            found = list(map(manuscript if task == "manuscript" else "\n".join, lists))
    found = list(dict.fromkeys(filter(str.strip, found)))
    Random(0).shuffle(found)
    return found


def messages(task: str, count: int, first: int = 0) -> list[bytes]:
    """They repeat only once `texts` has run out."""
    numbered = islice(enumerate(cycle(texts(task))), first, first + count)
    return [orjson.dumps({"id": str(number), "task": task, "text": text}) for number, text in numbered]


def papers(count: int) -> list[bytes]:
    """PDFs that are spread evenly over the corpus's sizes."""
    paths = sorted((reference() / "corpora/pdfs").glob("*.pdf"), key=lambda path: path.stat().st_size)
    return [paths[(2 * n + 1) * len(paths) // (2 * count)].read_bytes() for n in range(count)]


def file_message(content: bytes) -> bytes:
    return orjson.dumps({"task": "manuscript", "content": base64.b64encode(content).decode()})


def steady_rate(process: subprocess.Popen, done: Callable[[], int], total: int) -> float:
    """Documents a second of real time after the first tenth, which leaves out start-up."""

    def reach(count: float) -> tuple[int, float]:
        while True:
            ended = process.poll() is not None
            if (so_far := done()) >= count:
                return so_far, time.perf_counter()
            if ended:
                sys.exit(f"{process.args} ended early.")
            time.sleep(0.02)

    (first, began), (last, ended) = reach(total / 10), reach(total)
    return (last - first) / (ended - began)


class Run(NamedTuple):
    seconds: float
    megabytes: float


def run(*arguments: object, **variables: str) -> Run:
    """`tagstream` from start to exit: real time, and the peak memory of its own process."""
    command, peak, began = [*TAGSTREAM, *map(str, arguments)], 0.0, time.perf_counter()
    with subprocess.Popen(command, env=ENVIRONMENT | variables, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(StopIteration):  # it has just ended
                peak = peak_megabytes(process.pid)
            time.sleep(0.01)
    if process.returncode:
        sys.exit(f"{command} failed.")
    return Run(time.perf_counter() - began, peak)


@contextmanager
def server(folder: Path) -> Iterator[tuple[Client, int]]:
    """A client of `serve`, which has one core, and its process id."""
    command = [*TAGSTREAM, "serve", "--port=0", f"--data-dir={folder}", "--log-level=error"]
    with one_core():
        process = subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True)
    with process:
        try:
            client, used = Client(process.stdout.readline().strip()), 0.0
            while used + 0.02 < (used := cpu_seconds(process.pid)):  # its training process is still starting
                time.sleep(0.3)
            yield client, process.pid
        finally:
            process.terminate()


def post(client: Client, values: Sequence[bytes]) -> float:
    """The seconds that it takes to have them tagged, in batches, by two senders."""

    def send(first: int) -> None:
        reply = client.send("/v1/tag", b"[%b]" % b",".join(values[first : first + HTTP_BATCH]))
        if reply.headers["Tagstream-Rejected"] != "0":
            sys.exit(f"POST /v1/tag refused a document, with status {reply.status}.")

    with ThreadPoolExecutor(2) as senders:
        began = time.perf_counter()
        list(senders.map(send, range(0, len(values), HTTP_BATCH)))
        return time.perf_counter() - began


def cpu_seconds(process: int | str) -> float:
    """With that of its running children."""
    folder = Path(f"/proc/{process}")
    user, system = (folder / "stat").read_text().rpartition(")")[2].split()[11:13]
    children = [id for path in folder.glob("task/*/children") for id in path.read_text().split()]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children))


def reset_peak(process: int | str = "self") -> None:
    Path(f"/proc/{process}/clear_refs").write_text("5")


def peak_megabytes(process: int | str = "self") -> float:
    status = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e6
