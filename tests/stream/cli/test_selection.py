import json

from click.testing import CliRunner
from tests.examples import notices

import tagengine
from tagstream.cli import main


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_select_then_train_then_explain(tmp_path):
    examples, rules, model, arff = (
        tmp_path / name for name in ("e.jsonl", "f.rules", "m.model", "meta.arff")
    )
    records = [
        {"text": e.text, "spans": [{"start": s.start, "end": s.end, "label": s.label} for s in e.spans]}
        for e in notices(80)
    ]
    examples.write_text("\n".join(map(json.dumps, records)))

    shown = run("select", examples, "--method", "naive-bayes", "--out", rules, "--arff", arff)
    run("train", examples, "--method", "naive-bayes", "--features", rules, "--out", model)
    assert shown == rules.read_text() == str(tagengine.load(model).decision_list)
    assert "@attribute" in arff.read_text().lower()

    text = "A talk by Ada Moreno starts at 3 pm in Baker Hall [red]"
    assert "speaker 'Ada Moreno'" in run("explain", model, text)
    reasons = json.loads(run("explain", model, text, "--json"))[0]["reasons"]
    assert reasons[0]["rule"] in shown.splitlines()
