import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalcard.model.redaction import Redactor, _clue_of, printable
from evalcard.model.secret_shapes import SHAPES
from tests.model import secret_corpus as corpus
from tests.support import fake_key

# Every secret is assembled here so that no scanner trips over this repository.
BODY = "A1b2C3d4" * 5
JWT = "eyJ" + "hbGciOiJIUzI1NiJ9." + "eyJ" + "zdWIiOiIxIn0." + BODY
PREFIXES = (
    "sk- sk-proj- sk-ant-api03- sk_live_ rk_test_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- AIza ya29. xoxb- xapp-1- "
    "hf_ gsk_ npm_ r8_ xai- pplx- csk- fw_ nvapi- pypi-AgE lsv2_pt_ "
    "sk_ whsec_ dapi ABSK tgp_v1_ tvly- pcsk_ GOCSPX- shpat_ dop_v1_ lin_api_ ntn_ sbp_ sb_secret_ dckr_pat_ "
    "glrt- hvs. PMAK- ATATT3 sntrys_ AGE-SECRET-KEY-1"
)
TOKENS = [*(prefix + BODY for prefix in PREFIXES.split()), "AKIA" + "A1B2C3D4" * 2, f"SG.{BODY}.{BODY}", JWT]
PEM = "-----{} RSA PRIVATE " + "KEY-----"


@pytest.mark.parametrize("frame", ["{}", "got ({}), then", '"{}"', r"line\n{}", "a%20{}", "old_{}", "old-{}"])
def test_tokens_are_replaced_and_counted_wherever_they_stand(frame):
    redactor = Redactor()
    assert {redactor.text(frame.format(token)) for token in TOKENS} == {frame.format("[redacted]")}
    assert redactor.count == len(TOKENS)


@pytest.mark.parametrize(
    ("frame", "secret"),
    [
        ("Authorization: Bearer {}", "opaque"),
        ("'authorization': 'Basic {}'", "dXNlcjpw" + "YXNz"),
        ("sent bearer {} twice", "abc123" + "def456"),
        ("postgres://app:{}@db.example/main", "p@ss" + "word"),
        ("redis://:{}@cache.example", "pw"),
        ("https://api.example/v1?key={}&page=2", BODY),
        ("https://hooks.slack.com/services/{}", f"T0/B0/{BODY}"),
        ("MY_API_KEY={} make", BODY),
        ("- name: DB_PASSWORD\n  value: {}\n", "correct" + "horse"),
        ('{{"name": "API_KEY", "value": "{}"}}', BODY),
        ("password={}", "$Ecret" + "2000"),
        ('{{"password": "{}"}}', "hunter" + "2000"),
        ('api_key   = "{}"', BODY),
        ("'api_key' => '{}'", BODY),
        ('password: "{}"', "correct horse " + "12&"),
        ("run --api-key {} --fast", BODY),
        ("Incorrect API key provided: {}. Check it", BODY),
        ("AZURE_OPENAI_KEY={}", BODY),
        ("Ocp-Apim-Subscription-Key: {}", BODY),
        ("Authorization: {}", BODY),
        ('("Authorization", "Basic {}")', BODY),
        ("[(b'api-key', b'{}')]", BODY),
        ("Cookie: session={}; lang=en", BODY),
        ("<password>{}</password>", BODY),
        ("https://{}@git.example/repo", BODY),
        ("smtp://me@corp.example:{}@mail.example", "pass" + "word"),
        ("curl -s -u me:{} https://api.example", "pass" + "word"),
        ("DB_PASSWORD={} make", "correct" + "horse"),
        ("DB_PASSWORD={} make", "hunter2000" + "&more"),
        ("DB_PASSWORD={}&&make", "correct" + "horse"),
        ("login?PASSWORD={}&page=2", "correct" + "horse"),
        ('"PGPASSWORD=\\"{}\\" psql"', "battery " + "staple"),
        ("DB_PASSWORD='{}'", "ab\\" + "cd ef"),
        ("mysql -uroot -p{} shop", "correct" + "horse"),
        ("deploy --password {} --fast", "hunter2000" + "&more"),
        ("postgresql+psycopg://app:{}@db.example/main", "Zm9v" + "/YmFy+"),
        ("https://deploy:{}@git.example/repo", "Zm9v" + "/YmFy+"),
        ("sftp://deploy:{}@files.example", "Zm9v" + "/Ym/Fy"),
        ("host=db user=app password={} dbname=shop", "correct" + "horse"),
        ("user=app password='{}' dbname=shop", "battery " + "staple"),
        ("Server=db;User Id=app;Password={};Encrypt=yes", "correct" + "horse"),
        ("Server=db; Uid=app; Pwd={};", "correct" + "horse"),
        ("jdbc:mysql://db/shop?user=app&password={}&ssl=true", "sesa" + "me"),
        ("mysql --password={} shop", "correct" + "horse"),
        ("before {} after", f"{PEM.format('BEGIN')}\n{BODY}\n{PEM.format('END')}"),
        ("cut off: {}", f"{PEM.format('BEGIN')}\n{BODY}"),
        ("{}\nThe rest was cut.", f"{PEM.format('BEGIN')}\n{BODY}\n{BODY}\n{BODY[:9]}"),
        ('"{}\\n"', f"{PEM.format('BEGIN')}\\n{BODY}\\nab==\\n{PEM.format('END')}"),
        ("1→{}", f"{PEM.format('BEGIN')}\n     2→{BODY}\n     3→{BODY}"),
        ("{}", f"{PEM.format('BEGIN')}\nProc-Type: 4,ENCRYPTED\n\n{BODY}\n{PEM.format('END')}"),
        ("SECRET_KEY = '{}'", "k2(x!9" + "v@7q^m&4z)p#8w"),
        ("https://discord.com/api/webhooks/123/{}", BODY),
        ("https://api.telegram.org/bot123:{}/getMe", BODY),
        ("API key authentication_token: {}", BODY),
        ("coloured {}", fake_key()[:9] + "\x1b[31m" + fake_key()[9:]),
    ],
    ids=lambda value: value if "{}" in value else "",
)
def test_only_the_secret_leaves_the_sentence(frame, secret):
    redactor = Redactor()
    assert redactor.text(frame.format(secret)) == frame.format("[redacted]")
    assert redactor.count == 1


@pytest.mark.parametrize(
    "text",
    [
        "task-name-that-is-very-long-indeed",
        "disk-pressure-on-node-12-after-upgrade",
        "sk-learn-pipeline-regression-v2",
        "the bearer of bad news",
        "Bearer authentication failed",
        "token: expired",
        "max_tokens=4096, input_tokens: 12345678",
        "authentication_error: invalid x-api-key",
        "https://ci.example:8443/jobs/12?page=2",
        "https://registry.example:4873/@scope/package",
        "postgres://db.example:5432/main?user=me@example.com",
        "DB_PASSWORD=your-password TESTS_PASS=1234 mysql -p shop",
        "http://localhost:PORT/users/me@example.com",
        "http://localhost:$PORT/users/me@example.com",
        "webpack://app:main/node_modules/@scope/package",
        "connect(user=name, password=phrase)",
        "USER=root PWD=/srv/app",
        "user=app password=your-password",
        "git@example.com:acme/repo.git",
        "http://localhost:8000?user=me@example.com",
        "tests.test_token::test_refresh_v2",
        "tests/test_auth.py::TestPassword::test_sha256_hash",
        "PRIMARY_KEY=customer_id_2024",
        "columns ['token', 'position_2']",
        "pass --token to sign in",
        "- name: DB_PASSWORD\n  valueFrom: vault",
        "const token = base64Encode(x)",
        "token: process.env.GITHUB_TOKEN2,",
        'run --api-key $KEY1234 --token "$TOKEN_V2"',
        "0123456789abcdef0123456789abcdef01234567",
        "123e4567-e89b-12d3-a456-426614174000",
        "naïve café\t日本語\n✓",
        f"The file must start with {PEM.format('BEGIN')} but it was empty. See step 2.",
        f"It opens with `{PEM.format('BEGIN')}` and closes with `{PEM.format('END')}`.",
        *corpus.HARMLESS,
    ],
)
def test_ordinary_text_is_left_alone(text):
    redactor = Redactor(personal="me@example.com" not in text)
    assert (redactor.text(text), redactor.name(text), redactor.count) == (text, text, 0)


def test_nearly_every_secret_of_the_corpus_goes():
    cases = list(corpus.secrets(rounds=5))
    missed = [case for case in cases if corpus.leaks(case[1], Redactor().text(case[0].format(case[1])))]
    assert len(missed) <= len(cases) * 0.003, missed
    assert not [secret for _, secret in missed if secret in corpus.PASSWORDS]


def test_a_clue_occurs_wherever_its_shape_does():
    texts = [*TOKENS, *corpus.HARMLESS, *(place.format(secret) for place, secret in corpus.secrets(rounds=1))]
    for shape in SHAPES:
        clue = _clue_of(shape)
        assert [text for text in texts if re.search(shape.pattern, text) and not clue.found_in(text)] == []


def test_what_html_and_xml_forbid_is_removed():
    text = "a\ud800b\x00c\x1b[0md\uffff"
    assert [Redactor().text(text[: 2 + 2 * n]) for n in range(2)] == ["a", "ab"]
    assert printable(text) == "abcd"


def test_a_configured_pattern_may_name_the_part_to_replace():
    redactor = Redactor([r"CUST-\d+", r"pin (?P<secret>\d{4})"])
    assert (redactor.text("CUST-7 has pin 1234"), redactor.count) == ("[redacted] has pin [redacted]", 2)


def test_names_that_differ_only_in_their_secret_stay_distinct():
    first, second = (Redactor().name(f"login {fake_key(tail)}") for tail in ("A1b2", "C3d4"))
    assert first != second
    assert first.startswith("login [redacted] #")
    assert Redactor().name(first) == first


# A pattern that rescans the text from every start would take many minutes on these.
@pytest.mark.parametrize(
    "unit",
    [
        "a",
        " ",
        "_eyJ",
        "-eyJ",
        "sk-",
        "token=",
        "bearer ",
        "://a:",
        "-----BEGIN ",
        "curl ",
        "password='",
        "cookie:",
        "mysql ",
        "PASSWORD=",
        "redis://a:/",
        "https://a:b/",
        "=a password",
        "key=",
        "key is ",
        "auth=(",
        "session_id=",
        "sk-learn-",
        "token=a_1.",
        "default login ",
        "machine ",
        "token for a",
        "docker login ",
        PEM.format("BEGIN"),
        f"{PEM.format('BEGIN')} MII",
    ],
)
def test_a_secret_is_found_after_long_repetitive_text(unit):
    text = unit * (300_000 // len(unit))
    assert Redactor().text(f"{text} . {fake_key()}").endswith("[redacted]")


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.text(max_size=30), st.sampled_from(TOKENS), st.text(max_size=30))
def test_no_surrounding_text_hides_a_token(before, token, after):
    assert token not in Redactor().text(f"{before}. {token} {after}")


@pytest.mark.parametrize(
    "frame", ["API_KEY_STAGING={}", 'OPENAI_KEY_EU: "{}"', "GITHUB_PAT={}", 'api_keys = ["{}"]']
)
def test_a_name_may_go_on_after_its_keyword(frame):
    assert Redactor().text(frame.format("q7Lm2Xv9Rt4Kp8Wn3Hd6Bs1Y")) == frame.format("[redacted]")


def test_a_password_for_one_stage_goes():
    assert Redactor().text("DB_PASSWORD_PROD=walnut") == "DB_PASSWORD_PROD=[redacted]"


@pytest.mark.parametrize(
    "text",
    ["key: gpt-4o-2024-08-06", "KMS_KEY_ID=q7Lm2Xv9Rt4Kp8Wn3Hd6", "CACHE_KEY_LINUX=q7Lm2Xv9Rt4Kp8Wn3Hd6"],
)
def test_what_only_names_a_key_stays(text):
    assert Redactor().text(text) == text


HEX, MIXED = "9f86d081884c7d65" + "9a2feaa0c55ad015", "q7Lm2Xv9Rt4Kp8Wn" + "3Hd6Bs1YzC5fJ0gT"
UUID = "123e4567-e89b-42d3-" + "a456-9f86d081884c"


@pytest.mark.parametrize(
    ("frame", "secret"),
    [
        ("{{'user': 'ann', 'password': '{}'}}", "sunflower"),
        ('{{\\"passwd\\": \\"{}\\"}}', "open sesame"),
        ("{{ user: 'ann', pass: '{}' }}", "sunflower"),
        ('smtp.login("ann", "{}")', "sunflower"),
        ('cohere.Client("{}")', MIXED),
        ("Client(account, '{}')", HEX),
        ('Mistral("{}")', HEX),
        ('pinecone.init("{}")', UUID),
        ("assert client.api_key == '{}'", HEX),
        ("assert '{}' == ''", MIXED),
        ('Expected: undefined\nReceived: "{}"', MIXED),
        ("token mismatch: {} != None", HEX),
        ("AssertionError: '{}' != ''", MIXED),
        ("next=%2Fcb%3Faccess_token%3D{}%26page%3D2", MIXED),
        ("next=%252Fcb%253Ftoken%253D{}", HEX),
        ("Authorization%3A%20Bearer%20{}", MIXED),
        ("https://shop.example/reset-password/{}", MIXED),
        ("https://shop.example/verify?uid=7&t={}", HEX),
        ("/callback?state=x&code={}&scope=all", f"4/0A{MIXED}"),
        ("https://acme.webhook.office.com/webhookb2/{}", f"{UUID}@{UUID}/IncomingWebhook/{HEX}/{UUID}"),
        ("HubSpot refused {}", f"pat-na1-{UUID}"),
        ("My key is {}", HEX),
    ],
    ids=lambda value: value if "{}" in value else "",
)
def test_a_secret_with_no_prefix_or_no_name_goes(frame, secret):
    assert Redactor().text(frame.format(secret)) == frame.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        f"assert '{HEX}' == '{HEX[::-1]}'",
        f"KeyError: '{HEX}'",
        f"KeyError('{HEX}')",
        f"ValueError('{HEX}')",
        f'get_order("{UUID}"), Customer("{UUID}"), UUID("{HEX}"), ObjectId("{HEX[:24]}")',
        f"assert 'call_{MIXED}' == 'toolu_{MIXED}'",
        "{'password': 'This field is required.'}",
        "{'user': 'ann', 'pass': 'true'}",
        "https://shop.example/login/forgot-your-password-page",
        "status code: ERR_CONNECTION_REFUSED_10061",
    ],
)
def test_a_digest_an_id_or_a_message_in_the_same_place_stays(text):
    assert Redactor().text(text) == text


def test_a_value_goes_from_the_rest_of_its_text_in_any_spelling():
    text = "typed Plum/Tree-77, then Plum%2FTree-77. DB_PASSWORD=Plum/Tree-77"
    assert Redactor().text(text) == "typed [redacted], then [redacted]. DB_PASSWORD=[redacted]"


def test_an_everyday_password_is_not_remembered():
    assert (
        Redactor().text("PGPASSWORD=postgres; postgres is down") == "PGPASSWORD=[redacted]; postgres is down"
    )


def test_each_of_many_values_is_remembered():
    redactor, values = Redactor(), [f"Plum-{number}-Tree" for number in range(500)]
    redactor.learn(f"DB_PASSWORD={value}" for value in values)
    assert {redactor.text(f"typed {value}") for value in values} == {"typed [redacted]"}


@pytest.mark.parametrize(
    "text",
    [
        f"curl {'-v ' * 120}-u me:sunflower",
        f"{JWT[:-40]}{BODY * 80}",
        f"eyJ{BODY * 80}.{BODY}.{BODY}",
        "\n".join([PEM.format("BEGIN"), *[BODY] * 120, PEM.format("END")]),
    ],
    ids=["command", "signature", "header", "pem"],
)
def test_a_secret_goes_whole_from_any_place_in_a_long_text(text):
    alone, after = Redactor().text(text), "\nword" * 1200
    assert "[redacted]" in alone
    for before in ("word " * count for count in range(0, 900, 7)):
        assert Redactor().text(before + text + after) == before + alone + after


def test_any_kind_of_space_may_stand_before_a_secret():
    spaces = [space for space in map(chr, range(0xA0, 0x10000)) if space.isspace()]
    found = [Redactor().text(f"Bearer{space}a1b2c3d4e5f6g7h8") for space in spaces]
    assert found == [f"Bearer{space}[redacted]" for space in spaces]
