"""Every key here is put together at run time, so that no scanner takes it for a real one."""

import base64
import json
import random
import string
import subprocess
import sys
import textwrap
import tomllib

import pytest
import yaml

from terminal_universe.redaction.text import redact

ALPHANUMERIC = string.ascii_letters + string.digits
HEX = "0123456789abcdef"


def drawn(length, alphabet=ALPHANUMERIC, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def armour(edge, kind="RSA PRIVATE"):
    return f"-----{edge} {kind} KEY-----"


BODY = textwrap.wrap(base64.b64encode(random.Random(1).randbytes(400)).decode(), 64)
KEY = [armour("BEGIN"), *BODY, armour("END")]
PASSWORD = "Plum" + "-otter-" + "77"
ISSUED = {
    "OpenAI": lambda seed: "sk-" + "proj-" + drawn(120, ALPHANUMERIC + "_-", seed),
    "Anthropic": lambda seed: "sk-" + "ant-api03-" + drawn(93, ALPHANUMERIC + "_-", seed) + "AA",
    "DeepSeek": lambda seed: "sk-" + drawn(32, HEX, seed),
    "GitHub": lambda seed: "ghp" + "_" + drawn(36, seed=seed),
    "GitLab": lambda seed: "glpat" + "-" + drawn(20, seed=seed),
    "AWS": lambda seed: "AK" + "IA" + drawn(16, string.ascii_uppercase + "234567", seed),
    "Google": lambda seed: "AI" + "za" + drawn(35, seed=seed),
    "Slack": lambda seed: "xox" + f"b-{drawn(12, string.digits, seed)}-{drawn(13, string.digits)}-{drawn(24)}",
    "Stripe": lambda seed: "sk_" + "live_" + drawn(24, seed=seed),
    "Hugging Face": lambda seed: "hf" + "_" + drawn(34, string.ascii_letters, seed),
    "npm": lambda seed: "npm" + "_" + drawn(36, seed=seed),
}
PASSWORD_PLACES = [
    "DB_PASSWORD=@@",
    "export SMTP_PASS='@@'",
    "     3\tJWT_SECRET=@@\r\n",
    "SECRET_KEY=@@",
    "AUTH_PASSWORD=@@",
    "PGPASSWORD=@@ psql -h db",
    "docker run -e MYSQL_ROOT_PASSWORD=@@ mysql",
    "ENV ADMIN_PASSWORD @@",
    "password: @@",
    "password = @@",
    'connect(host="db", password="@@")',
    'password: str = "@@"',
    '{"dbPassword": "@@", "port": 1}',
    r"{\"password\": \"@@\"}",
    "'password' => '@@',",
    'os.getenv("DB_PASSWORD", "@@")',
    "url: ${DB_PASSWORD:-@@}",
    "- name: DB_PASSWORD\n  value: @@",
    "<password>@@</password>",
    "Server=db;User Id=sa;Password=@@;Encrypt=true",
    "postgresql://app:@@@db.internal:5432/shop",
    "redis://:@@@cache:6379",
    "https://api.test/login?user=kim&password=@@&next=1",
    "tool --password @@ --verbose",
    "tool --db-password=@@",
    "java -Dspring.datasource.password=@@ -jar app.jar",
    "mysql -u root -P3306 -p@@ shop",
    "curl -s -u kim:@@ https://api.test",
    "sshpass -p '@@' ssh host",
    "docker login -u kim -p @@ registry.test",
    "redis-cli -h cache -a @@ ping",
    "CREATE USER app WITH PASSWORD '@@';",
    "machine api.test\n  login kim\n  password @@\n",
    "Log in as kim, the password is @@.",
]
TOKEN_PLACES = [
    "export DEPLOY_TOKEN=@@",
    "STRIPE_KEY=@@",
    "GITHUB_TOKEN_CI=@@",
    "aws_secret_access_key = @@",
    "aws configure set aws_secret_access_key @@",
    '"SessionToken": "@@",',
    "//registry.test/:_authToken=@@",
    '{"auths": {"registry.test": {"auth": "@@"}}}',
    "    client-key-data: @@",
    "    token: @@",
    "token: >-\n  @@\n",
    "AccountName=shop;AccountKey=@@;EndpointSuffix=core.test",
    'curl -H "Authorization: Bearer @@" https://api.test',
    "curl -H 'X-Api-Key: @@'",
    "Authorization: Basic @@",
    "Cookie: theme=dark; sessionid=@@; lang=en",
    "https://@@@git.test/shop.git",
    "https://files.test/a?sv=1&sig=@@",
    "tool --token @@",
    'const apiKey = "@@";',
    "Use my API key @@ for this.",
    "kind: Secret\ndata:\n  database: @@\n",
]
ORDINARY = [
    f"commit {drawn(40, HEX)}",
    f'"integrity": "sha512-{drawn(86)}=="',
    f"image: app@sha256:{drawn(64, HEX)}",
    f'cache_key = "{drawn(32, HEX)}"',
    f'{{"key": "{drawn(32, HEX)}"}}',
    f"ENV GPG_KEY={drawn(40, HEX).upper()}",
    f"certificate-authority-data: {encoded('-----BEGIN CERTIFICATE-----' + BODY[0])}",
    "\n".join([armour("BEGIN", "PUBLIC"), *BODY, armour("END", "PUBLIC")]),
    f'if line == "{armour("BEGIN")}":\n    return parseTraditionalPrivateKey(line)',
    'id = "3f2b8c1e-9a47-4d6b-b1c2-7e5f0a9d8c34"',
    '"@inquirer/password": "^4.0.11",',
    '"js-tokens": "^4.0.0",',
    'login(username="test", password="test")',
    'password = "password123"',
    'PASSWORD_FIELD = "id_password1"',
    'password = forms.CharField(label=_("Password"))',
    "connect(password=args.password, token=token2)",
    "self.password = password1",
    "def login(password: SecretStr, token: Optional[str] = None):",
    'API_KEY=os.environ["API_KEY"]',
    "    SECRET_KEY=generated,",
    "DB_PASSWORD=$DB_PASSWORD",
    'DB_PASSWORD="$(cat /run/secrets/db)"',
    "DB_PASSWORD=${DB_PASSWORD:?must be set}",
    "DB_PASSWORD=\nDB_HOST=db1.internal",
    "DB_PASSWORD_FILE=/run/secrets/db",
    "POSTGRES_USER=django\nPOSTGRES_PASSWORD=django",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "OPENAI_API_KEY=your-api-key-here",
    "OPENAI_API_KEY=sk-" + "x" * 40,
    "AK" + "IAIOSFODNN7" + "EXAMPLE",
    "API_TOKEN=<token>",
    "MAX_TOKENS=4096",
    "x=1;P.Minipass=P.isWritable=P.isStream=void 0;P.password=e.value2;",
    "PWD=/home/dev/shop",
    "PASS: show_save_as_new",
    "postgres://user:password@localhost/db",
    'f"postgres://{user}:{password}@{host}"',
    "http://localhost:8080/@scope/name",
    "git+https://git.test:shop/app.git",
    "authorization: SubscriptionAuthorization",
    "ssh://git@git.test:22/shop.git",
    'headers = {"Authorization": f"Bearer {token}"}',
    "class sk-toggleable__label-arrow-container",
    "docker login --password-stdin -u kim",
    "mkdir -p build && mysql -u root -p shop",
    "The password is incorrect.",
]


@pytest.mark.parametrize("issuer", ISSUED)
def test_an_issued_token_is_replaced_wherever_it_is_pasted(issuer):
    for seed in range(200):
        for place in ("try @@, please", r'"one\n@@"', "用@@吧", "\x1b[32m@@\x1b[0m"):
            token = ISSUED[issuer](seed)
            assert redact(place.replace("@@", token)) == place.replace("@@", redact(token)) != place
            assert token[-12:] not in redact(token)


@pytest.mark.parametrize("place", PASSWORD_PLACES)
def test_a_password_is_replaced_and_nothing_else(place):
    assert redact(place.replace("@@", PASSWORD, 1)) == place.replace("@@", "REDACTED", 1)


@pytest.mark.parametrize("place", TOKEN_PLACES)
def test_a_random_value_is_replaced_where_a_secret_belongs(place):
    for seed in range(50):
        for token in (drawn(40, seed=seed), drawn(32, HEX, seed)):
            assert redact(place.replace("@@", token, 1)) == place.replace("@@", "REDACTED", 1)


@pytest.mark.parametrize("password", ["sunshine", "p@ss/w0rd#1", "a<b\"c'd9", "k(9$]x,;z)", "пароль-77", "x7&id=9;q"])
def test_no_part_of_an_odd_password_is_left(password):
    assert redact(f"DB_PASSWORD={password}\nDEBUG=1") == "DB_PASSWORD=REDACTED\nDEBUG=1"


@pytest.mark.parametrize("password", ["ab/c9d#x", "p@ss:w9", "10.5.otter"])
def test_a_password_that_should_have_been_escaped_in_its_url_is_replaced_whole(password):
    assert redact(f"postgres://kim:{password}@db/a@b") == "postgres://kim:REDACTED@db/a@b"


def test_a_key_full_of_punctuation_is_not_taken_for_a_template():
    for seed in range(200):
        key = drawn(50, string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)", seed)
        assert redact(f"SECRET_KEY = 'django-insecure-{key}'") == "SECRET_KEY = 'REDACTED'"


def test_a_signed_web_token_is_replaced():
    parts = [encoded('{"alg":"HS256"}'), encoded('{"sub":"12345"}'), drawn(43)]
    assert redact(f"got {'.'.join(parts)} back") == "got REDACTED back"


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(KEY),
        "\r\n".join(KEY),
        " ".join(KEY),
        "\n".join(KEY[:4]),
        "\n".join(KEY[:4])[:-40],
        "\n".join(KEY[4:]),
        "\n".join(f"{number:6}\t{line}" for number, line in enumerate(KEY, 1)),
        " +\n".join(f'    "{line}\\n"' for line in KEY),
        "\n".join([KEY[0], "Proc-Type: 4,ENCRYPTED", f"DEK-Info: AES-128-CBC,{drawn(32, HEX).upper()}", "", *KEY[1:]]),
        "\n".join(["MIIEow" + "IBAAKCAQEA" + drawn(48), *BODY]),
        json.dumps({"type": "service_account", "private_key": "\n".join(KEY)}),
    ],
    ids=range(11),
)
def test_no_line_of_a_private_key_is_left(text):
    redacted = redact(text)
    assert [line for line in BODY if line[:12] in redacted] == []
    assert redacted.count("\n") == text.count("\n")


def test_an_encoded_private_key_is_replaced():
    assert redact(f"blob: {encoded(chr(10).join(KEY))}") == "blob: REDACTED"


def test_files_still_parse():
    account = json.loads(
        redact(json.dumps({"private_key": "\n".join(KEY), "password": 'a"b\\9c!', "passwd": 90417726}))
    )
    assert account["private_key"].split("\n") == [KEY[0], *["REDACTED"] * len(BODY), KEY[-1]]
    assert (account["password"], account["passwd"]) == ("REDACTED", 11111111)
    assert tomllib.loads(redact(f'password = "{PASSWORD}" # ours')) == {"password": "REDACTED"}
    manifest = yaml.safe_load(redact(f"kind: Secret\ndata:\n  password: {encoded(PASSWORD)}\n"))
    assert base64.b64decode(manifest["data"]["password"], validate=True) != PASSWORD.encode()


def test_a_placeholder_tells_nothing_about_a_password():
    guesses = ["sunshine", PASSWORD, "sk-" + "kim1984", drawn(32, HEX), encoded("kim:" + PASSWORD)]
    assert {redact(f"DB_PASSWORD={guess}") for guess in guesses} == {"DB_PASSWORD=REDACTED"}


def test_each_issued_token_has_its_own_placeholder_in_every_process():
    text = " ".join(ISSUED["GitHub"](seed) for seed in (1, 2, 1))
    program = "import sys; from terminal_universe.redaction.text import redact; print(redact(sys.argv[1]))"
    first, second, again = subprocess.check_output([sys.executable, "-c", program, text], text=True).split()
    assert first == again != second
    assert redact(text).split() == [first, second, again]


def test_half_a_surrogate_pair_is_kept():
    assert redact(f"\ud83d İé PASSWORD={PASSWORD} é {PASSWORD}") == "\ud83d İé PASSWORD=REDACTED é REDACTED"


def test_redacting_twice_changes_nothing_and_keeps_the_lines():
    chance = random.Random(0)
    secrets = [PASSWORD, drawn(40), ISSUED["GitHub"](0), "90417726", "sunshine"]
    pieces = [*PASSWORD_PLACES, *TOKEN_PLACES, *ORDINARY, *KEY, "@@"]
    for _ in range(2000):
        chosen = [piece.replace("@@", chance.choice(secrets), 1) for piece in chance.choices(pieces, k=4)]
        text = "".join(
            piece[: chance.choice([None, None, 25])] + chance.choice(["\n", " ", "", '"']) for piece in chosen
        )
        once = redact(text)
        assert redact(once) == once
        assert once.count("\n") == text.count("\n")


@pytest.mark.parametrize("unit", ["a", "token=", 'password="', "://a:", "eyJ", "sk-", "curl ", armour("BEGIN"), " "])
def test_a_secret_is_found_at_the_end_of_a_very_long_line(unit):
    token = ISSUED["GitHub"](0)
    assert token not in redact(unit * (100_000 // len(unit)) + " " + token)
