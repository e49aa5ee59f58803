from playwright.sync_api import expect
from tests.examples import marked
from tests.stream.kafka.harness import until
from tests.stream.web.console.harness import assert_accessible
from tests.stream.web.harness import SECRETS, TOKENS, message

from tagstream.web.access import read_tokens

ADA = "😀 <img src=x> Speaker: [speaker|Ada Zarathel] Room: [room|Hall 4]"
LONG_AGO = 1_600_000_000_000


def signed_in(visit, client, name):
    page = visit(client, "corrections")
    page.get_by_label("Token").fill(SECRETS[name])
    page.keyboard.press("Enter")
    return page


def test_finding_editing_withdrawing_and_forgetting(deployment, visit):
    client = deployment.serve(tokens=read_tokens(TOKENS), retrain_every=3600)
    root = client.named("root")
    old = [marked(f"Speaker: [speaker|Bo Lind] Room: [room|Hall {n}]", id=f"old-{n}") for n in range(30)]
    root("/v1/feedback", [message(each) | {"timestamp": LONG_AGO + n} for n, each in enumerate(old)])
    client.named("one")("/v1/feedback", message(marked(ADA, id="ada")))
    client.named("two")("/v1/feedback", message(marked(ADA.replace("[room|", "[time|"), id="ada")))
    deployment.settle()

    page, addresses = signed_in(visit, client, "one"), []
    page.on("request", lambda request: addresses.append(request.url))
    rows, chosen = page.locator(".found li"), page.get_by_role("region", name="Chosen correction")

    def named(name):
        return page.get_by_role("button", name=name, exact=True)

    expect(rows).to_have_count(25)
    expect(chosen).to_contain_text("Relabelledroom → time Hall 4")
    expect(chosen.locator("mark")).to_have_text(["Ada Zarathel", "Hall 4"])
    expect(chosen.get_by_role("button", name="…")).to_have_count(0)  # another's, and no admin
    expect(page.get_by_role("row", name="two")).to_contain_text("50%")
    expect(page.get_by_role("row", name="root")).to_contain_text("No overlap")
    assert_accessible(page)
    named("Older").click()
    expect(rows).to_have_count(7)
    page.get_by_label("From").fill("2021-01-01")
    expect(rows).to_have_count(2)
    page.get_by_label("Author").select_option("root")
    named("Clear the filters").click()
    page.keyboard.type("zarath")
    expect(rows).to_have_count(2)

    # By keyboard, an edit starts from the correction that stands, and outlasts a reload.
    rows.first.get_by_role("button").focus()
    page.keyboard.press("ArrowDown")
    expect(chosen).to_contain_text("By one")
    for _ in range(3):  # held down
        page.keyboard.down("e")
    expect(chosen).to_be_visible()
    page.keyboard.up("e")
    editing = page.locator(".editing mark")
    expect(editing).to_have_text(["Ada Zarathel", "Hall 4"])
    editing.last.click()
    page.keyboard.press("Delete")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(editing).to_have_text(["Ada Zarathel"])
    page.keyboard.press("Enter")
    expect(chosen).to_contain_text("Removedtime Hall 4")
    assert (deployment.stored()[-1].author, len(deployment.stored())) == ("one", 33)

    named("Withdraw…").dblclick()
    expect(page.get_by_role("alertdialog")).to_contain_text("by two then counts again")
    named("Withdraw").dblclick()
    expect(named("Withdrawn 1")).to_be_visible()
    assert [each.author for each in deployment.stored()[30:]] == ["one", "two"]
    assert not [each for each in addresses if "zarath" in each.lower()]

    base = root.task()["live"]
    root("/v1/models/notices/retrain", {})
    learned = until(lambda: (live := root.task()["live"]) != base and live)
    root("/v1/models/notices/pin", {})
    page = signed_in(visit, client, "root")
    named("Forget…").click()
    assert_accessible(page)
    page.keyboard.press("Enter")  # Cancel has the focus
    expect(page.get_by_role("alertdialog")).to_have_count(0)
    assert len(deployment.stored()) == 32
    named("Forget…").click()
    named("Forget").click()
    report = page.locator(".notice.good")
    expect(report).to_contain_text("ada: erased 3 corrections")
    expect(report).to_contain_text(f"{root.task()['live']} is live in place of {learned}")
    expect(report).to_contain_text("the pin gave way")
    assert ("may still hold the text" in report.inner_text()) == deployment.store.relays_feedback
    expect(named("All 30")).to_be_visible()
    expect(page.locator(".chosen")).to_contain_text("Hall 29")
    assert "Zarathel" not in page.content() and learned not in root.task()["kept"]
