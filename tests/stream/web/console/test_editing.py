"""Correcting in Try and Review, on both transports: no work is lost, replaced unseen, or saved unchecked."""

from playwright.sync_api import expect
from tests.examples import notices
from tests.stream.web.console.harness import accepted, assert_accessible, click, field, on_screen, press, tag
from tests.stream.web.harness import SECRETS, TOKENS, message

import tagengine
from tagstream.web.access import read_tokens

REFERENCES = [
    "Smith, J. (2001). Cats and their habits. Nature, 4, 1-9.",
    "Moreno, A. (2005). Dogs in winter. Science, 12, 33-41.",
    "Sato, K. (2010). Birds of the coast. Ecology, 91, 200-210.",
]
PAPER = "References\n" + "\n".join(REFERENCES)
ADVERT = "Senior Nurse\nCity Hospital is hiring a Senior Nurse in Leeds. You will report to the Ward Manager."


def drag(page, words):
    """Selects the first place where the words stand in the editor, as the mouse would."""
    page.locator(".editing").evaluate(
        """(text, words) => {
            const [walker, start] = [document.createTreeWalker(text, 4), text.textContent.indexOf(words)];
            const [range, end] = [new Range(), start + words.length];
            for (let at = 0, node; (node = walker.nextNode()); at += node.length) {
                if (at <= start && start < at + node.length) range.setStart(node, start - at);
                if (at < end && end <= at + node.length) range.setEnd(node, end - at);
            }
            text.dispatchEvent(new MouseEvent("mousedown"));
            getSelection().removeAllRanges();
            getSelection().addRange(range);
            dispatchEvent(new MouseEvent("mouseup"));
        }""",
        words,
    )


def remove(page, label):
    field(page, label).first.click()
    press(page, "Delete")


def save(page):
    press(page, "Enter")
    expect(page.get_by_text("saved, for the next retraining")).to_be_visible()


def labels_of(correction):
    return {label for _, _, label in correction.spans}


def lacking(example, label):
    whole = message(example)
    return whole | {"spans": [span for span in whole["spans"] if span["label"] != label]}


def test_try_builds_on_what_stands_and_keeps_edits(deployment, visit, model):
    client = deployment.serve({"notices": model, "affiliations": tagengine.load("affiliations")})
    deployment.reading.clear()  # nothing here may wait for the trainer
    one, two = notices(2, seed=5)
    text = " ".join(one.text.split())
    page = visit(client)
    output, copy = page.get_by_label("Output"), page.get_by_role("button", name="Copy")
    tag(page, text)
    click(page, "Correct this")
    remove(page, "room")
    expect(output).not_to_contain_text("<room>")

    page.reload()
    expect(page.locator(".editing mark")).to_have_count(2)
    click(page, "Affiliations")
    expect(page.get_by_role("button", name="Notices: ")).to_be_visible()
    click(page, "Notices")
    expect(page.locator(".editing mark")).to_have_count(2)

    page.route("**/v1/feedback", lambda route: (route.fetch(), route.abort()), times=1)  # the reply is lost
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Your edits are kept")
    save(page)

    tag(page, text)
    expect(field(page, "room")).to_have_count(0)
    click(page, "Correct this")
    remove(page, "time")
    standing = client("/v1/feedback/standing", {"task": "notices", "text": text})["standing"]
    client("/v1/feedback", {"text": text, "spans": [s for s in standing["spans"] if s["label"] == "time"]})
    press(page, "Enter")
    expect(page.get_by_label("Conflict")).to_contain_text("Only in theirs")
    expect(copy).to_be_enabled()
    assert_accessible(page)
    click(page, "Add my edits to theirs")
    save(page)
    assert [labels_of(each) for each in deployment.stored()] == [{"speaker", "time"}, {"time"}, set()]

    expect(copy).to_be_enabled()
    page.route("**/v1/preview", lambda route: route.abort(), times=1)
    click(page, "JSON Lines")
    expect(page.get_by_text("There is no output")).to_be_visible()
    expect(copy).to_be_disabled()
    page.get_by_label("Text to tag").fill(f"{text}\n\n{' '.join(two.text.split())}\n")
    expect(page.locator(".document, .output")).to_have_count(0)
    click(page, "Tag")
    expect(page.locator(".document")).to_have_count(2)
    click(page, "XML")
    expect(output).to_contain_text("</documents>")
    assert output.text_content().count("<speaker>") == 1  # the first line is as it was corrected


def test_review_acts_once_shows_conflicts_and_keeps_edits(deployment, visit):
    server = deployment.serve(tokens=read_tokens(TOKENS), audit_share=1, review_rate=1000)
    deployment.reading.clear()
    other, examples = server.named("two"), {each.id: each for each in notices(5, seed=5)}
    other("/v1/tag", [message(each) for each in examples.values()])
    page = visit(server, "review")

    def sign_in():
        page.get_by_label("Token").fill(f"one:reviewer:{SECRETS['one']}")
        press(page, "Enter")

    sign_in()
    first, marks = on_screen(page), page.locator("mark")
    remove(page, "room")
    page.route("**/v1/review/hold", lambda route: route.fulfill(status=409, json={"detail": "Lapsed."}))
    page.reload()
    page.get_by_role("button", name="Notices").click()
    page.evaluate("sessionStorage.setItem('tagstream.token', 'revoked')")
    page.get_by_role("button", name="All").dispatch_event("click")
    expect(page.get_by_role("alert")).to_contain_text("Your edits are kept")
    sign_in()
    assert (on_screen(page), marks.count()) == (first, 2)

    other("/v1/feedback", lacking(examples[first], "time"))
    press(page, "Enter")
    expect(page.get_by_label("Conflict")).to_contain_text("Corrected by two")
    assert_accessible(page)
    click(page, "Keep mine")
    # In one turn of the page, so that a slow machine cannot draw the two presses apart.
    page.locator(".editing").evaluate(
        """() => [1, 2].forEach(() =>
            document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true})))"""
    )
    accepted(page, 1)
    second = on_screen(page)
    press(page, "Home")
    page.get_by_role("button", name="Accept").dblclick()
    accepted(page, 2)

    third = on_screen(page)
    remove(page, "room")
    page.keyboard.down("Control")
    for _ in range(5):
        page.keyboard.down("z")
    assert (on_screen(page), marks.count()) == (third, 3)
    assert [(each.id, each.author, len(each.spans)) for each in deployment.stored()] == [
        (first, "two", 2),
        (first, "one", 2),
        (second, "one", 3),
    ]

    page.keyboard.up("Control")
    remove(page, "room")
    click(page, "Sign out")
    click(page, "Cancel")
    assert marks.count() == 2
    click(page, "Sign out")
    click(page, "Discard and sign out")
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.evaluate("Object.keys(sessionStorage)") == []


def test_stages_and_answers_are_corrected_and_only_what_was_checked_is_saved(deployment, visit):
    client = deployment.serve(
        {name: tagengine.load(name) for name in ("citations", "affiliations", "postings")}
    )
    page = visit(client)
    output, labels = page.get_by_label("Output"), page.locator(".labels .label span")
    citations = page.locator(".parts button", has=page.get_by_text("Citations", exact=True))
    click(page, "Manuscript")
    tag(page, PAPER)
    click(page, "Correct this")
    page.locator(".parts button", has_text="Reference-list").click()
    expect(labels).to_have_text(["reference", "marker"])
    field(page, "reference").first.click()
    press(page, "+")
    expect(citations).to_have_count(2)
    drag(page, "Moreno")
    press(page, "/")
    expect(citations).to_have_count(3)
    remove(page, "reference")
    expect(citations).to_have_count(2)
    drag(page, "Smith, J. (2001). Cats and their habits.")
    press(page, "r")
    expect(citations).to_have_count(3)

    citations.nth(1).click()
    expect(labels).to_have_text(list(tagengine.load("citations").task.labels))
    drag(page, "winter")
    page.locator(".labels").get_by_role("button", name="note").click()
    expect(output).to_contain_text("<note>winter</note>")
    expect(output).not_to_contain_text("<journal>Nature")
    citations.last.click()
    page.get_by_label("Checked").check()
    expect(page.get_by_role("button", name="Copy")).to_be_enabled()
    assert_accessible(page)
    save(page)
    saved = deployment.stored()
    assert sorted(each.text for each in saved if each.task == "citations") == REFERENCES[1:]
    assert [each.task for each in saved if each.task != "citations"] == ["reference-list"]
    expect(output).to_contain_text("<note>winter</note>")

    click(page, "Postings")
    tag(page, ADVERT)
    click(page, "Correct this")
    drag(page, "Ward Manager")
    page.locator(".labels").get_by_role("button", name="title").first.click()
    expect(page.locator("[data-answer][data-label=title]")).to_have_text("Senior Nurse")
    click(page, "Use as the title")
    click(page, "JSON-LD")
    expect(output).to_contain_text('"title":"Ward Manager"')
    page.get_by_role("button", name="Save correction").dblclick()
    expect(page.get_by_text("saved, for the next retraining")).to_be_visible()
    (advert,) = (each for each in deployment.stored() if each.task == "postings")
    assert [ADVERT[start:end] for start, end, label in advert.spans if label == "title"] == ["Ward Manager"]
