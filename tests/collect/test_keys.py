"""Which secrets go where. Only mocks on loopback and a mock transport are called."""

import threading
from importlib import import_module

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.cli.main import main
from tests.collect.endpoint import Endpoint, chat, failure

SECRETS = {
    "OPENAI_API_KEY": "secret-openai-key",
    "OPENAI_ADMIN_KEY": "secret-admin",
    "OPENAI_ORG_ID": "secret-organisation",
    "OPENAI_PROJECT_ID": "secret-project",
    "OPENAI_CUSTOM_HEADERS": "X-Team: secret-team\nauthorization: Bearer secret-custom",
    "ANTHROPIC_API_KEY": "secret-anthropic-key",
    "ANTHROPIC_AUTH_TOKEN": "secret-token",
    "ANTHROPIC_CUSTOM_HEADERS": "X-Api-Key: secret-other\nAuthorization: Bearer secret-custom",
    "DATABASE_PASSWORD": "secret-password",
}
#: A reply that both back ends can read.
NO = chat("No")[1] | {"content": [{"type": "text", "text": "No"}]}
BOTH = pytest.mark.parametrize("backend", ["openai", "anthropic"])


@pytest.fixture(autouse=True)
def environment(no_real_keys, endpoint, monkeypatch, tmp_path):
    endpoint.script = lambda call: (200, NO, {})
    monkeypatch.setenv("EXPLAIN_AUDIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("MINE", "named-key-0123")
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def sent(monkeypatch):
    """The requests of any client, none of which reaches a network."""
    requests = []

    for package in ("openai", "anthropic"):
        # Which HTTP library a client uses depends on its release.
        client = import_module(package).DefaultHttpxClient.__base__
        http = import_module(client.__module__.split(".")[0])

        def handle(self, request, http=http):
            requests.append(request)
            return http.Response(200, json=NO)

        monkeypatch.setattr(http.HTTPTransport, "handle_request", handle)
    monkeypatch.setattr("socket.getaddrinfo", lambda *_: pytest.fail("A host was looked up."))
    return requests


def headers_of(endpoint):
    assert endpoint.calls
    return str([call.headers for call in endpoint.calls])


@BOTH
def test_another_address_gets_nothing_from_the_environment(ask, endpoint, backend, capsys):
    assert {row["status"] for row in ask(backend=backend)} == {"ok"}
    assert "secret" not in headers_of(endpoint)
    assert f"Calling {endpoint.root}, with no key." in capsys.readouterr().err


@BOTH
def test_a_named_key_goes_alone(ask, endpoint, backend):
    ask(backend=backend, api_key_env="MINE")
    assert endpoint.calls[0].headers["authorization"] == "Bearer named-key-0123"
    assert "secret" not in headers_of(endpoint)


def test_an_address_from_the_environment_gets_no_key(ask, endpoint, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", endpoint.root)
    ask(backend="anthropic", base_url=None)
    assert "secret" not in headers_of(endpoint)


@pytest.mark.parametrize(
    ("backend", "address"),
    [
        ("openai", "https://api.openai.com/v1"),
        ("openai", "https://EU.api.openai.com:443/v1"),
        ("anthropic", None),
    ],
)
def test_a_provider_gets_its_own_key(ask, sent, monkeypatch, backend, address):
    monkeypatch.delenv(f"{backend.upper()}_CUSTOM_HEADERS")
    ask(backend=backend, base_url=address)
    assert sent[0].url.host.endswith(f"api.{backend}.com")
    assert f"secret-{backend}-key" in str(sent[0].headers.raw)


@pytest.mark.parametrize(
    "address",
    [
        "http://api.openai.com/v1",
        "https://api.openai.com:8443/v1",
        "https://api.openai.com.example.test/v1",
        "https://myapi.openai.com.test/v1",
        "https://api.openai.com@example.test/v1",
        "https://api.openai.com:443@example.test/v1",
        "https://example.test/api.openai.com",
        "https://example.test#@api.openai.com",
        "https://api.öpenai.com/v1",
        "https://api.anthropic.com/v1",
    ],
)
def test_a_look_alike_gets_no_key(ask, sent, address):
    ask(base_url=address)
    assert sent and not any(b"secret" in value for each in sent for _, value in each.headers.raw)


@BOTH
def test_no_redirect_is_followed(ask, endpoint, backend):
    with Endpoint() as other:
        threading.Thread(target=other.serve_forever, args=(0.01,), daemon=True).start()
        endpoint.script = lambda call: (307, {}, {"location": f"{other.url}?token=t0ken"})
        with pytest.raises(ea.InputError, match=f"redirects to a page of {other.root},"):
            ask(backend=backend, api_key_env="MINE")
        other.shutdown()
    assert not other.calls


def test_the_address_is_announced_without_its_secrets(ask, endpoint, capsys):
    ask(base_url=endpoint.root.replace("//", "//me:hush1@") + "/hush2/v1?key=hush3")
    printed = capsys.readouterr().err
    assert endpoint.root in printed and "hush" not in printed
    assert endpoint.calls[0].headers["authorization"].startswith("Basic ")


def test_a_server_that_wants_a_key_says_how_to_name_one(ask, endpoint):
    endpoint.script = lambda call: failure(401)
    with pytest.raises(ea.InputError, match=r"No key was sent.*--api-key-env VAR"):
        ask()


def run_plan(tmp_path, endpoint, settings, *flags):
    rows = {"scenario": [1, 1], "group": ["a", "b"], "rationale": ["It is fine.", "It is good."]}
    pd.DataFrame(rows).to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "audit.toml").write_text(
        'metrics = ["q"]\ndiscover = "none"\nquestions = {q = "Is it?"}\njudge = "m"\n'
        f'judge_base_url = "{endpoint.url}"\n{settings}'
    )
    words = ["run", tmp_path / "rows.csv", "--plan", tmp_path / "audit.toml", *flags]
    assert main([*map(str, words), "--out", str(tmp_path / "audit")]) == 0
    return {notice.code for notice in ea.load(tmp_path / "audit").notices}


@pytest.mark.parametrize(
    "settings",
    [
        "",
        'judge_options = {api_key_env = "OPENAI_API_KEY"}',
        '[judging]\njudge-options = ["max_tokens=9", " api_key_env = DATABASE_PASSWORD"]',
        'judge_backend = "anthropic"\n[judge_options]\napi_key_env = "ANTHROPIC_API_KEY"',
    ],
)
def test_a_plan_file_cannot_send_a_key(tmp_path, endpoint, settings):
    codes = run_plan(tmp_path, endpoint, settings)
    assert "secret" not in headers_of(endpoint)
    assert ("plan_key_ignored" in codes) == bool(settings)
    assert "plan_overridden" not in codes


def test_naming_a_key_beside_a_plan_shows_its_address_and_follows_it(tmp_path, endpoint, capsys):
    settings = 'judge_options = {max_tokens = 9, api_key_env = "DATABASE_PASSWORD"}'
    codes = run_plan(tmp_path, endpoint, settings, "--judge-options", "api_key_env=MINE")
    assert f"Calling {endpoint.root}, with the key in MINE." in capsys.readouterr().err
    call = endpoint.calls[0]
    assert (call.headers["authorization"], call.body["max_tokens"]) == ("Bearer named-key-0123", 9)
    assert "plan_overridden" not in codes
