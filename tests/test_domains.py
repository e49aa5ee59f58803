"""A domain is one folder: the rest of the code neither names one nor needs changing for a new one."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
DOMAIN = {
    "__init__.py": "",
    "tasks/recipe/task.toml": """
name = "recipe"
root = "recipe"
method = "rules"
labels = ["step"]
items = ["step"]
stages.step = "step"
patterns.sentence = { regex = '[^. ][^.]*', label = "step" }
""",
    "tasks/step/task.toml": """
name = "step"
root = "step"
method = "rules"
patterns.minutes = { regex = '(\\d+) min', label = "minutes" }
""",
    "values.py": """
from itertools import pairwise
from tagengine.core.results import ItemLink, Values
from tagengine.values import Kind

class Step(Values):
    seconds: int

def links(result):
    return [ItemLink("then", a.result.id, b.result.id) for a, b in pairwise(result.stages)]

KINDS = {
    "step": Kind(Step, lambda result: Step(seconds=60 * int(result.spans[0].text)), frozenset({"minutes"})),
    "recipe": Kind(link=links),
}
""",
    "formats.py": """
from tagengine.formats.writing.output import Frame, Writer
from tagengine.values import interpreted

def total(result):
    return b"%d" % sum(interpreted(part).seconds for part in result.parts)

WRITERS = {"total": Writer.of_one("total", "text/plain", total, {"recipe": Frame()})}
""",
    "routes.py": """
from tagengine import Document
from tagengine.pipeline.routes import Reply, Route

def steps(request):
    [result] = request.tag("recipe", [Document(request.body.decode())])
    return Reply(b"%d" % len(result.items), "text/plain")

ROUTES = {"/api/steps": Route("POST", steps)}
""",
    "console.js": "export const views = {};",
}
PROGRAM = """
import sys
from pathlib import Path
import tagengine.domains
tagengine.domains.__path__.append(sys.argv[1])

from tests.stream.web.harness import Client
from tagstream.embedded.store import SqliteStore
from tagstream.web.server import Settings, serving

if __name__ == "__main__":
    text = "Boil 3 min. Rest 2 min."
    models = {"recipe": tagengine.load_model("recipe")}
    with serving(SqliteStore(Path(sys.argv[1])), models, Settings(port=0)) as url:
        client = Client(url)
        message = client("/v1/tag", {"text": text})
        first, second = message["items"]
        assert (first["values"], second["values"]) == ({"seconds": 180}, {"seconds": 120})
        assert message["links"] == [{"kind": "then", "source": first["id"], "target": second["id"]}]
        assert client.send("/v1/tag?format=total", {"text": text}).body == b"300"
        assert client.send("/api/steps", text.encode()).body == b"2"
        assert "Step" in client("/openapi.json")["components"]["schemas"]
        assert b"domains/cooking.js" in client.send("/console/domains.js").body
        assert client.send("/console/domains/cooking.js").body == b"export const views = {};"
"""


def test_a_new_folder_adds_tasks_values_links_formats_routes_and_views(tmp_path):
    for name, content in DOMAIN.items():
        (path := tmp_path / "cooking" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    done = subprocess.run([sys.executable, "-c", PROGRAM, tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_no_code_outside_the_domains_names_one():
    """The demo, default settings and the released field `manuscript` aside."""
    allowed = re.compile(r"demo|runtime/settings\.py|reading/tables\.py|/domains/")
    name = re.compile(
        r"""["'](citations?|affiliations?|postings?|scholarly|jobs\b(?!"))["']|== "manuscript"""
    )
    sources = [path for part in ("engine", "stream") for path in (ROOT / part).rglob("*.[pj][ys]")]
    assert len(sources) > 200
    assert [str(p) for p in sources if not allowed.search(str(p)) and name.search(p.read_text())] == []
