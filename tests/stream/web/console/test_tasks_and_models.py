import json
from urllib.parse import quote

from playwright.sync_api import expect
from tests.examples import marked
from tests.stream.kafka.harness import until
from tests.stream.web.console.harness import assert_accessible
from tests.stream.web.harness import message

import tagengine

TASK = "talks/spring term"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def go(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view).click()


def test_a_task_is_made_taught_and_exported(deployment, visit):
    client = deployment.serve(retrain_every=600)
    page = visit(client, "tasks")
    page.set_viewport_size({"width": 380, "height": 800})
    button(page, "New task").click()
    page.get_by_label("Name").fill(TASK)
    page.get_by_label("Labels").fill("speaker, ")
    page.get_by_label("A text file holds").select_option("lines")
    button(page, "Create task").dblclick()
    expect(page.get_by_text("is ready")).to_be_visible()
    page.get_by_label("Label to add").fill("<b>room</b>")
    page.keyboard.press("Enter")
    expect(page.locator(".chip")).to_have_text(["speaker", "<b>room</b>"])

    names = ["Ada", "Kenji", "Lena", "Omar"]
    text = "".join(f"{name} speaks today\r\n" for name in names).encode("utf-8-sig")
    files = [
        {"name": name, "mimeType": "text/plain", "buffer": content}
        for name, content in (("a.txt", text), ("bad.txt", b"\xff"))
    ]
    page.locator("input[type=file]").set_input_files(files)
    expect(page.get_by_role("alert")).to_contain_text("bad.txt")
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    button(page, "Add 4 documents").dblclick()
    page.get_by_role("link", name="Label 4 documents").click()

    expect(page.locator(".document")).to_contain_text("speaks today")
    expect(page.locator(".choice [aria-pressed=true]")).not_to_contain_text("All")
    for key in ("Home", "s", "Enter"):
        page.keyboard.press(key)
    until(lambda: client("/v1/models")[TASK]["learned"])
    go(page, "Tasks")
    expect(page.locator("h1")).to_be_focused()
    expect(page.locator(".chart")).to_contain_text("1 reviewed")
    saved = []
    for what in ("model", "examples"):
        with page.expect_download() as download:
            button(page, f"Export the {what}").click()
        saved.append(download.value.path().read_bytes())
    assert tagengine.from_bytes(saved[0]).version == client("/v1/models")[TASK]["live"]
    assert [span["label"] for span in json.loads(saved[1])["spans"]] == ["speaker"]

    go(page, "Corrections")
    expect(page.get_by_text("speaks today").first).to_be_visible()
    go(page, "Models")
    page.reload()
    expect(page.locator(".history").first).to_contain_text("A new task.")


def test_decisions_show_documents_and_act_once(deployment, visit):
    client, path = deployment.serve(retrain_every=600), f"/v1/models/{quote(TASK, safe='')}"
    client("/v1/tasks", {"name": TASK, "labels": ["room"], "approval": True})

    def status():
        return client("/v1/models")[TASK]

    def teach(markup):
        client("/v1/feedback", message(marked(markup, id=markup)) | {"task": TASK})
        deployment.settle()
        client(f"{path}/retrain", {})
        return until(lambda: status()["waiting"])

    teach("Tea on the [room|pier]")
    client(f"{path}/approve", {})
    teach("Lunch in the [room|barn]")
    client(f"{path}/approve", {})
    waiting = teach("🎉 [room|<i>Attic</i>] party")
    page = visit(client, "try")
    button(page, TASK.capitalize()).click()
    go(page, "Models")
    before, after = page.locator(".side").first, page.locator(".side").last
    expect(after.locator("mark")).to_have_text("<i>Attic</i>")
    expect(before.get_by_text("<i>Attic</i>", exact=True)).to_have_count(0)
    page.emulate_media(color_scheme="dark")
    assert_accessible(page)
    button(page, "Approve").dblclick()
    expect(page.locator(".figure code")).to_have_text(waiting)
    expect(page.get_by_role("alert")).to_have_count(0)

    button(page, "Roll back").dblclick()
    expect(after.locator("mark")).to_have_text("<i>Attic</i>")
    expect(button(page, "Roll back")).to_be_enabled()
    assert status()["learned"] == 2

    page.route("**/rollback", lambda route: (route.fetch(), route.abort()), times=1)
    button(page, "Roll back").click()
    expect(page.get_by_role("alert")).to_contain_text("safe to try again")
    button(page, "Roll back").click()
    expect(page.locator(".notice.good")).to_contain_text("Rolled back")
    assert (status()["learned"], len(status()["held"])) == (1, 2)

    expect(button(page, "Reject").first).to_be_enabled()
    button(page, "Reject").first.dblclick()
    expect(page.locator(".notice.good")).to_contain_text("Withdrew")
    expect(button(page, "Reject").first).to_be_enabled()
    assert len(status()["held"]) == 1
