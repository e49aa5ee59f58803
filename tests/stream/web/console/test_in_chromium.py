import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from tests.examples import marked, notices, triples
from tests.stream.web.console.harness import accepted, click, field, on_screen, press, tag
from tests.stream.web.harness import SECRETS, Client, message

import tagengine
from tagstream.learning.state import LearningState
from tagstream.web.server import Settings, serving

NEXT, LONGER, SKIP, UNDO = "ArrowRight", "Shift+ArrowRight", "Shift+Enter", "Control+z"
CLEAR = ["Home", *[LONGER] * 30, "Delete", "Home"]


@pytest.fixture
def sampling(serve):
    """Every document is sampled for review."""
    return serve(audit_share=1, review_rate=1000)


def stored(store):
    return {each.id: each for each in LearningState(store, {}).corrections.catch_up().live()}


def test_a_correction_leads_to_a_model_that_fixes_a_similar_document(client, visit, model):
    similar = "Tea with Lena Fischer on the old pier at 4 pm"
    page = visit(client)
    tag(page, similar)
    expect(field(page, "room").filter(has_text="old pier")).to_have_count(0)

    tag(page, "Tea with Ada Moreno on the old pier at 3 pm")
    click(page, "Correct this")
    press(page, *CLEAR, NEXT, NEXT, LONGER, "s", "End", "Shift+ArrowLeft", "t")
    press(page, "Home", *[NEXT] * 6, LONGER, "r", "Enter")
    page.get_by_role("link", name="See the models").click()
    click(page, "Retrain now")
    expect(page.locator(".history li").first).to_contain_text("Promoted")
    expect(page.locator(".figure code")).not_to_have_text(model.version)

    page.get_by_role("link", name="Try").click()
    tag(page, similar)
    expect(field(page, "room")).to_have_text("old pier")
    field(page, "room").click()
    expect(page.locator(".reasons li").first).to_contain_text("+")

    page.get_by_role("link", name="Models").click()
    click(page, "Roll back")
    expect(page.locator(".figure code")).to_have_text(model.version)
    click(page, "Unpin")
    expect(page.locator(".history li").first).to_contain_text("Unpinned")


def test_offsets_hold_with_emoji_and_crlf_by_keyboard_and_mouse(sampling, visit, store):
    right = marked("👩🏽‍🔬 🎉\r\nSpeaker: [speaker|Ada Moreno]\r\n𝒳 [room|Baker 🏛️ Hall]\r\nTime: [time|3 pm]")
    tagged = sampling("/v1/tag", {"id": "a", "text": right.text})
    page = visit(sampling, "review")
    assert page.locator(".document").text_content() == right.text
    assert page.locator("mark").all_text_contents() == [span["text"] for span in tagged["spans"]] != []

    press(page, *CLEAR, "PageDown", NEXT, "s", LONGER, LONGER, "Control+Shift+ArrowRight")
    press(page, "PageDown", NEXT, LONGER, LONGER, "r")
    box = page.locator(".document").evaluate(
        """({lastChild: text}) => {
            const range = new Range();
            range.setStart(text, text.data.indexOf("3"));
            range.setEnd(text, text.length - 1);
            return range.getBoundingClientRect().toJSON();
        }"""
    )
    page.mouse.move(box["left"], box["top"] + 5)
    page.mouse.down()
    page.mouse.move(box["right"], box["top"] + 5)
    page.mouse.up()
    press(page, "t", "Enter")
    accepted(page, 1)
    assert (stored(store)["a"].text, list(stored(store)["a"].spans)) == (right.text, triples(right.spans))


def test_html_and_script_show_as_text(sampling, visit):
    text = '<img src=x onerror="document.title=1"><script>document.title=1</script> &amp; <b>Ada Moreno</b>'
    sampling("/v1/tag", [{"id": text, "text": text}, {"id": text, "text": ""}])
    page = visit(sampling, "review")
    for view, place in {"Review": ".document", "Overview": "td code", "Try": ".document"}.items():
        page.get_by_role("link", name=view).first.click()
        if view == "Try":
            tag(page, text)
            expect(page.get_by_label("Output")).to_contain_text("&lt;")
        expect(page.locator(place)).to_have_text(text)
        expect(page.locator("main :is(img, script, b)")).to_have_count(0)
        expect(page).to_have_title(f"{view} · tagstream")


def test_the_overview_says_while_no_trainer_is_reading(sampling, visit):
    own = sampling("/v1/overview")["server"]
    cluster = own | {"trainers": 0}
    page = visit(sampling)
    page.route("**/v1/overview", lambda route: route.fulfill(json={"server": own, "cluster": cluster}))
    page.reload()
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("alert")).to_contain_text("No trainer is reading")
    cluster["trainers"] = 1
    expect(page.get_by_role("alert")).to_have_count(0)


def test_two_reviewers_without_tokens_never_share_a_document(sampling, visit, store):
    sampling("/v1/tag", [message(example) for example in notices(4, seed=5)])
    with (one := visit(sampling)).expect_response(
        lambda reply: '"besides":[{' in (reply.request.post_data or "")
    ):
        one.get_by_role("link", name="Review").click()
    two, seen = visit(sampling, "review"), []
    held = on_screen(one)
    one.reload()
    assert on_screen(one) == held
    for count in (1, 2):
        seen += on_screen(one), on_screen(two)
        for page in (one, two):
            press(page, "Home", "Enter")
            accepted(page, count)
    assert sorted(seen) == sorted(stored(store)) == ["5-0", "5-1", "5-2", "5-3"]
    one.get_by_role("link", name="Overview").click()
    expect(one.locator(".accuracy")).to_contain_text("4 docs, live")
    expect(one.get_by_label("Confidence").locator("strong")).to_contain_text("%")


def test_undo_takes_back_a_skip_an_acceptance_and_an_edit(sampling, visit, store):
    sampling("/v1/tag", [message(example) for example in notices(3, seed=5)])
    page = visit(sampling, "review")
    first, marks = on_screen(page), page.locator("mark")
    press(page, "Delete", "Enter")
    accepted(page, 1)
    assert len(stored(store)[first].spans) == 2
    second = on_screen(page)
    press(page, "Home", SKIP)
    assert on_screen(page) not in (first, second)
    for earlier in (second, first):
        press(page, "Home", "Shift+Backspace")
        expect(page.locator(".id")).to_have_text(earlier)
    assert (stored(store), marks.count()) == ({}, 2)
    press(page, UNDO)
    assert marks.count() == 3


def test_a_correction_that_is_not_saved_comes_back_with_its_edits(sampling, visit, store):
    sampling("/v1/tag", [message(example) for example in notices(2, seed=5)])
    page = visit(sampling, "review")
    first = on_screen(page)
    page.route("**/feedback", lambda route: route.abort(), times=1)
    press(page, "Delete", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    assert on_screen(page) == first
    press(page, "Home", "Enter")
    accepted(page, 1)
    assert len(stored(store)[first].spans) == 2


def test_signing_in_and_what_each_role_sees(guarded, visit):
    page = visit(guarded, "models")

    def sign_in(secret):
        page.get_by_label("Token").fill(secret)
        press(page, "Enter")

    sign_in("not-a-known-secret")
    expect(page.get_by_role("alert")).to_contain_text("not known")
    for name, commands in {"one": 0, "root": 3}.items():
        sign_in(SECRETS[name])
        expect(page.get_by_text("Live model")).to_be_visible()
        expect(page.locator("#account")).to_contain_text(name)
        assert page.locator(".card button").count() == commands
        click(page, "Sign out")
    expect(page.get_by_label("Token")).to_be_visible()


def test_another_origin_can_neither_post_nor_read(client, browser, tmp_path):
    (site := tmp_path / "site").mkdir()
    attempts = """async ([address, body]) => {
        const post = () => fetch(`${address}/v1/feedback`, {method: "POST", mode: "no-cors", body});
        const read = () => fetch(`${address}/v1/models`).then((reply) => reply.text());
        return (await Promise.allSettled([post(), read()])).map((outcome) => outcome.status);
    }"""
    arguments = [client.address, '{"text": "Ada", "spans": []}']
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as other, browser.new_page() as page:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}")
        other.shutdown()
        assert page.evaluate(attempts, arguments) == ["rejected", "rejected"]
        assert client.task()["corrections"] == 0
        page.goto(client.address)  # from the console's own origin, the same calls work
        assert page.evaluate(attempts, arguments) == ["fulfilled", "fulfilled"]
        assert client.task()["corrections"] == 1


def test_each_bundled_task_opens_on_a_sample_with_a_format_of_its_own(store, visit):
    models = {name: tagengine.load(name) for name in ("citations", "affiliations", "postings")}
    marks = {"Citations": ("CSL-JSON", '"issued"'), "Affiliations": ("TEI", "<orgName")}
    marks |= {"Postings": ("JSON-LD", "JobPosting"), "Manuscript": ("JATS", "<ref-list")}
    with serving(store, models, Settings(port=0)) as address:
        page = visit(Client(address))
        for task, (format, mark) in marks.items():
            with page.expect_response("**/preview"):
                click(page, task)
            click(page, format)
            expect(page.get_by_label("Output")).to_contain_text(mark)
            expect(page.locator(".values").first).to_be_visible()
            page.locator("mark").last.click()
            expect(page.locator(".reasons li").first).to_be_visible()
        click(page, "Correct this")
        press(page, "Enter")
        expect(page.get_by_text("Correction saved")).to_be_visible()
        assert [each.task for each in stored(store).values()] == ["citations"]
        click(page, "Undo")
        expect(page.get_by_text("withdrawn")).to_be_visible()
        assert not stored(store)
