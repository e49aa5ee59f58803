import os
import time

import pytest
from tests.stream.stores import web_store

from tagengine import InputError, OutageError
from tagstream.runtime import uris
from tagstream.runtime.uris import AllowedUris, NotAllowed, Unreadable

ESCAPES = [
    "../secret",
    "sub/../../secret",
    "%2e%2e/secret",
    ".%2E/secret",
    "..%2fsecret",
    "..%5Csecret",
    "..\\secret",
    "%252e%252e/secret",
    "..;/secret",
    ".\t./secret",
    "/secret",
    "paper%00",
    "%c0%ae%c0%ae/secret",
    "paper?name=../secret",
    "paper#x",
    "",
]


@pytest.fixture
def folder(tmp_path):
    for name in ("papers/sub/é b.pdf", "papers/paper", "papers-2/secret", "secret"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    return tmp_path / "papers"


@pytest.fixture
def store():
    with web_store() as server:
        yield server


@pytest.fixture(params=["web", "bucket"])
def remote(request, store, monkeypatch):
    """A prefix that stands for the store's /bucket/papers."""
    settings = {"ENDPOINT_URL": store.url, "ACCESS_KEY_ID": "key", "SECRET_ACCESS_KEY": "secret"}
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    return f"{store.url}/bucket/papers" if request.param == "web" else "s3://bucket/papers"


def test_nothing_is_opened_by_default(folder):
    with pytest.raises(NotAllowed, match="--allow-uri"):
        AllowedUris().read((folder / "paper").as_uri())


def test_a_file_in_an_allowed_folder_is_read(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    (folder.parent / "link").symlink_to(folder)  # the operator's own
    for prefix in (str(folder), "papers/", folder.as_uri() + "/"):
        assert AllowedUris([prefix]).read((folder / "sub/é b.pdf").as_uri()) == "papers/sub/é b.pdf".encode()
    assert AllowedUris(["link"]).read(f"file://{folder.parent}/link/paper") == b"papers/paper"


def test_no_path_leads_out_of_a_folder(folder):
    outside = [f"{folder.as_uri()}-2/secret", f"{folder.parent.as_uri()}/secret", str(folder / "paper")]
    for uri in [*outside, *(f"{folder.as_uri()}/{escape}" for escape in ESCAPES)]:
        with pytest.raises(NotAllowed):
            AllowedUris([str(folder)]).read(uri)


def test_only_plain_files_of_bounded_size_are_read(folder, monkeypatch):
    (folder / "link").symlink_to(folder.parent / "secret")
    (folder / "up").symlink_to(folder.parent)
    os.mkfifo(folder / "pipe")
    monkeypatch.setattr(uris, "MAX_FILE_BYTES", 5)
    for name in ("link", "up/secret", "pipe", "pipe/x", "sub", "missing", "paper", "x" * 5000):
        with pytest.raises(Unreadable):
            AllowedUris([str(folder)]).read(f"{folder.as_uri()}/{name}")


@pytest.mark.parametrize("swap", [lambda path: path.symlink_to(path.parent.parent / "secret"), os.mkfifo])
def test_what_is_swapped_in_after_the_check_is_not_read(folder, monkeypatch, swap):
    check = uris._check

    def check_then_swap(status):
        check(status)
        (folder / "paper").unlink()
        swap(folder / "paper")

    monkeypatch.setattr(uris, "_check", check_then_swap)
    with pytest.raises(Unreadable):
        AllowedUris([str(folder)]).read(f"{folder.as_uri()}/paper")


def test_a_folder_that_has_gone_is_an_outage(folder):
    allowed = AllowedUris([str(folder)])
    folder.rename(folder.with_name("away"))
    with pytest.raises(OutageError, match="No such file"):
        allowed.read(f"{folder.as_uri()}/paper")


@pytest.mark.parametrize("prefix", ["", "missing", "ftp://localhost/a", "https://", "http://a:b@localhost/"])
def test_a_wrong_prefix_is_refused_at_start(prefix):
    with pytest.raises(InputError, match="--allow-uri"):
        AllowedUris([prefix])


def test_an_object_under_a_prefix_is_fetched(store, remote):
    store.answers["/bucket/papers/a/%C3%A9%20b%23.pdf"] = 200, b"content"
    assert AllowedUris([remote]).read(f"{remote}/a/é b%23.pdf") == b"content"
    assert ("X-Amz-Signature=" in store.asked[0]) == remote.startswith("s3")


def test_no_uri_leads_out_of_a_prefix(store, remote):
    outside = [
        f"{remote}-2/secret",
        remote.replace("bucket", "other") + "/a",
        remote.replace("//", "//a@") + "/a",
    ]
    for uri in [*outside, *(f"{remote}/{escape}" for escape in ESCAPES)]:
        with pytest.raises(NotAllowed):
            AllowedUris([remote]).read(uri)
    assert store.asked == []
    store.answers["/bucket/papers/moved"] = 307, b"", {"Location": f"{store.url}/secret"}
    with pytest.raises(Unreadable, match="Redirects"):
        AllowedUris([remote]).read(f"{remote}/moved")
    assert len(store.asked) == 1


def dripping(handler):
    handler.reply(200, headers={})
    for _ in range(100):
        handler.wfile.write(b"x")
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((404,), "404"),
        ((403, b"<Error><Code>AccessDenied</Code></Error>"), "403"),
        ((500,), "500"),
        ((200, b"x" * 2000, {}), "more than"),
        ((200, b"x", {"Content-Length": 5}), "fails for this file"),
        (dripping, "within"),
    ],
)
def test_a_failure_of_one_object_is_its_documents(store, remote, monkeypatch, answer, cause):
    monkeypatch.setattr(uris, "MAX_FILE_BYTES", 1000)
    monkeypatch.setattr(uris, "FETCH_SECONDS", 0.5 if answer is dripping else 30)
    store.answers["/bucket/papers/planted"] = answer
    with pytest.raises(Unreadable, match=cause) as raised:
        AllowedUris([remote]).read(f"{remote}/planted")
    assert "planted" not in str(raised.value)


@pytest.mark.parametrize(
    "answer", [(503,), (403, b"<Error><Code>ExpiredToken</Code></Error>"), lambda handler: None]
)
def test_a_failure_of_the_whole_store_is_an_outage(store, remote, answer):
    store.otherwise = answer
    with pytest.raises(OutageError) as raised:
        AllowedUris([remote]).read(f"{remote}/planted")
    assert "planted" not in str(raised.value) and "Amz" not in str(raised.value)
