import csv
import io

from playwright.sync_api import expect
from pyarrow import parquet
from tests import pdfs
from tests.stream import papers
from tests.stream.web.console.harness import assert_accessible

from tagstream.cli.options.stores import load_models
from tagstream.demo import paper


def pick(page, files):
    chosen = [{"name": name, "mimeType": "", "buffer": each} for name, each in files.items()]
    page.locator(".drop input").set_input_files(
        chosen
    )  # Playwright may start to listen for the dialog too late


def downloaded(page, format, button="Download"):
    page.get_by_label("Format to download").select_option(label=format)
    with page.expect_download() as download:
        page.get_by_role("button", name=button, exact=True).click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def test_a_paper_is_corrected_beside_its_pages(deployment, visit):
    page = visit(client := deployment.serve(load_models(["citations", "affiliations"])), "files")
    deployment.reading.clear()  # what was saved shows before any trainer has read it
    pick(page, {"bad.pdf": papers.DAMAGED, "night.pdf": paper.pdf()})
    expect(page.locator(".files li").first).to_contain_text("The PDF is damaged")

    # The mark lies where the title is printed, and each side selects on the other.
    title, sheet = (
        page.locator(".box[data-label=title]").last.bounding_box(),
        page.locator(".page").bounding_box(),
    )
    printed = 62, pdfs.width(paper.TITLE, 19, "Times-Bold")
    for marked, wanted in zip((title["x"] - sheet["x"], title["width"]), printed, strict=True):
        assert abs(marked / sheet["width"] * 595 - wanted) < 2
    page.locator(".box[data-label=journal]").first.click()
    expect(page.locator(".row:focus")).to_contain_text("Okafor, N.")
    above = page.locator(".box.chosen").first.evaluate("box => box.offsetTop")
    page.keyboard.press("ArrowDown")
    assert page.locator(".box.chosen").first.evaluate("box => box.offsetTop") > above

    page.keyboard.press("Enter")
    expect(page.locator(".editing .selected")).to_contain_text("Haldane RT")
    page.keyboard.press("e")
    page.keyboard.press("Escape")
    expect(page.locator(".row:focus [title=editor]")).to_contain_text("Haldane RT")
    expect(page.locator(".reader-side > .line")).to_contain_text("Unsaved edits", use_inner_text=True)

    page.get_by_role("button", name="Affiliation 3").click()
    assert_accessible(page)
    page.keyboard.press("Space")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Affiliation 1, 3")).to_be_focused()
    name, jats = downloaded(page, "JATS")
    assert (name, jats.count(b'ref-type="aff"'), jats.count(b'type="editor"')) == ("night.tagged.xml", 6, 1)
    [link] = deployment.stored()
    assert (link.text[:16], link.part_of, len(link.links[0].targets)) == ("Ingrid Halvorsen", "night.pdf", 2)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Affiliation 3")).to_be_visible()

    # A change that someone made meanwhile is shown, not replaced.
    page.get_by_role("button", name="Affiliation 3").click()
    theirs = {"spans": [], "labels": [], "corrected_links": [{"source": link.links[0].source, "targets": []}]}
    client(
        "/v1/feedback",
        client("/v1/files?task=manuscript", paper.pdf())["documents"][0] | theirs | {"task": "manuscript"},
    )
    page.keyboard.press("Space")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("changed meanwhile")
    expect(page.locator("fieldset :checked")).to_have_count(2)
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="No affiliation")).to_be_focused()

    page.get_by_role("button", name="Add, split or join").click()
    expect(page.get_by_role("heading", name="Reference-list")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(page.locator(".files li")).to_contain_text("Kept edits")
    pick(page, {"night.pdf": paper.pdf()})
    page.locator(".files li", has_text="1 document").get_by_role(
        "button", name="night.pdf", exact=True
    ).click()
    expect(page.locator(".box[data-label=editor]")).to_have_count(1)
    expect(page.locator(".files li")).to_have_count(1)


def test_tables_and_dropped_text_download_together(client, visit):
    page = visit(client, "files")
    rows = "".join(f"{n};Talk by Ada Moreno at {n}:00;<b>{n}\r\n" for n in range(30))
    pick(page, {"rows.csv": f"id;notice;note\r\n{rows}".encode()})
    page.get_by_label("Text column of rows.csv").fill("notice")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".documents > .document")).to_have_count(5)
    page.emulate_media(color_scheme="dark")
    assert_accessible(page)
    name, content = downloaded(page, "Parquet")
    notes = parquet.read_table(io.BytesIO(content))["meta_note"].to_pylist()
    assert (name, notes) == ("rows.tagged.parquet", [f"<b>{n}" for n in range(30)])

    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["One more talk"], "<i>.txt"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }""")
    _, content = downloaded(page, "CSV", "Download 2 as one")
    assert [*csv.DictReader(io.StringIO(content.decode("utf-8-sig")))][30]["text"] == "One more talk"
    page.get_by_role("button", name="Remove rows.csv").click()
    expect(page.get_by_role("button", name="<i>.txt", exact=True)).to_be_focused()
    expect(page.locator(".documents")).to_contain_text("One more talk")
