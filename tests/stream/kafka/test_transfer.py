import json


def test_documents_keep_their_fields_and_take_the_default_task(site):
    site.run("topics", "--partitions=1")
    documents = [{"id": "a", "task": "own", "text": "Łódź\r\n", "meta": {"n": 1}}, {"text": "Oslo"}]
    site.run("send", "--task=other", input="\n".join(map(json.dumps, documents)))
    assert site.read("documents") == [documents[0], {"task": "other", "text": "Oslo"}]
    assert site.read("documents", "--new") == []


def test_send_says_how_far_it_got(site):
    site.create("documents", max_message_bytes=100_000)
    broken = site.attempt("send", input='{"text": "one"}\n{"text": \n')
    assert broken.exit_code == 1
    assert "sent before that: 1" in broken.stderr

    too_large = site.attempt("send", input="two\n" + "x" * 200_000)
    assert too_large.exit_code == 1
    assert "Document 2 was not sent" in too_large.stderr
    assert site.read("documents") == [{"text": "one"}, {"text": "two"}]
