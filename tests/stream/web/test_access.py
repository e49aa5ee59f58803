import pytest
from tests.examples import notices
from tests.stream.web.harness import SECRETS, TOKENS, Client, message

from tagengine import InputError
from tagstream.web.access import read_tokens
from tagstream.web.routes import ENDPOINTS
from tagstream.web.server import Settings

SECRET = SECRETS["root"]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "localhost.example"])
def test_settings_allow_other_addresses_only_with_tokens(host):
    with pytest.raises(InputError, match="needs tokens"):
        Settings(host=host)
    assert SECRET not in repr(Settings(host=host, tokens=read_tokens(TOKENS)))


@pytest.mark.parametrize(
    "text", [SECRET, f"a:{SECRET}:admin", f"a:admin:{SECRET[:15]}", f"a:admin:{SECRET},b:reviewer:{SECRET}"]
)
def test_a_bad_token_is_refused_without_being_quoted(text):
    with pytest.raises(InputError) as error:
        read_tokens(text)
    assert SECRET[:15] not in str(error.value)


def test_tokens_as_people_save_them():
    saved = "# name, role, secret\r\n\r\n" + TOKENS.replace(",", " \r\n").replace(":admin:", ":Admin:")
    assert read_tokens(saved) == read_tokens(TOKENS)


def test_every_route_needs_its_role(guarded):
    for endpoint in ENDPOINTS:
        path, body = (
            endpoint.path.format(task="notices", revision="0"),
            None if endpoint.method == "GET" else {},
        )
        request = path, body, endpoint.method
        for stranger in (guarded, Client(guarded.address, SECRET + "x")):
            assert stranger.send(*request).status == (200 if path in ("/healthz", "/readyz") else 401)
        is_admins = ("/v1/models/", "/v1/tasks", "/v1/forget") if body is not None else ("/v1/tasks/",)
        changes_models = path.startswith(is_admins) or path.endswith("/export")
        assert (guarded.named("one").send(*request).status == 403) == changes_models
        assert guarded.named("root").send(*request).status not in (401, 403, 500)


def test_only_an_admin_speaks_for_others(guarded):
    correction, one = message(*notices(1)), guarded.named("one")
    assert one("/v1/whoami") == {"name": "one", "role": "reviewer"}
    assert one("/v1/feedback", correction)["author"] == "one"
    for claim in ({"author": "two"}, {"timestamp": 1_600_000_000_000}):
        assert one.send("/v1/feedback", correction | claim).refusal == (403, "forbidden")
        assert claim.items() <= guarded.named("root")("/v1/feedback", correction | claim).items()


def test_other_sites_can_neither_post_nor_read(client):
    correction = message(*notices(1))
    for headers in (
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec_Fetch_Site": "same-site"},
        {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "iframe"},
        {"Host": "other.example", "Origin": "http://other.example", "Sec_Fetch_Site": "same-origin"},
        {"Host": "127.0.0.1.other.example:80"},
    ):
        assert client.send("/v1/feedback", correction, **headers).status == 403
        assert client.send("/v1/models", **headers).status == 403
    form = {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "document"}
    assert client.send("/v1/feedback", correction, **form).status == 403
    assert client.task()["corrections"] == 0
    for headers in ({"Origin": client.address}, {"Host": "localhost:1"}, {"Host": "[::1]:1"}):
        assert client.send("/v1/feedback", correction, **headers).status == 200


def test_with_tokens_any_host_name_is_served_but_no_other_site(guarded):
    one = guarded.named("one")
    assert one.send("/v1/models", Host="tags.example", Origin="https://tags.example").status == 200
    assert one.send("/v1/models", Host="tags.example", Origin="https://other.example").status == 403


def test_every_reply_has_the_protective_headers(client):
    for path in ("/v1/models", "/missing"):
        headers = client.send(path).headers
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
        assert not any(name.lower().startswith("access-control") for name in headers)
