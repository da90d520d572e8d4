import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg_ingest.redaction import MASK, redact, redact_fields

BODY = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"  # joined to its prefix below, so that no scanner takes this for a leak
SECRETS = [
    ("my wifi password is {}", "sunflower42"),
    ("My wifi password is {}. Tell the guests.", "sunflower"),
    ("the password for the office router is {}, btw", "Tr0ub4dor&3"),
    ("my passphrase is {}", "correct horse battery staple"),
    ('The password is "{}" for now', "let me in"),
    ("I changed my password to {} yesterday", "hunter22"),
    ("I changed my password from {} to something else", "hunter22"),
    ("login ada, pw {}", "x9!kLm22"),
    ("Password:\n{}", "opensesame"),
    ("my password's {}", "bluewhale7"),
    ("my password is the usual one, {}", "bluewhale7"),
    ("{} is my Netflix password", "Maple!2020"),
    ("use {} as the password", "k1ttens"),
    ("What's the wifi password? It's {}", "grapefruit9"),
    ("Your password is **{}**.", "grapefruit"),
    ("my password, if you need it, is {}", "tiger123"),
    ("wifi: HomeNet pass: {}", "tiger123"),
    ("my secret key is {}", "hunter2"),
    ("my password is {}", "$unflower"),
    ("My passcode is {}.", "Shining"),
    ("token={} ok", "a1" * 500),
    ("my PIN is {}", "4821"),
    ("card pin {} dont forget", "0042"),
    ("The PIN for my debit card is {}.", "48 21"),
    ("the door code is {}", "1984#"),
    ("The code to the garage is {}", "5531"),
    ("the safe combination is {}", "12-34-56"),
    ("cvv {}", "8213"),
    ("CVV: {}", "821"),
    ("DB_PASSWORD={}", "swordfish"),
    ("PGPASSWORD={} psql", "sw0rdfish"),
    ('{{"apiKey": "{}"}}', "9f8e7d6c5b4a39281706"),
    ("export SERVICE_TOKEN={}", "Zm9vYmFyYmF6cXV4MTIz"),
    ("my api key is {}.", "7c1e-44aa-90bd-3f2e"),
    ("aws_secret_access_key = {}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"),
    ("mi contraseña es {}", "girasol42"),
    ("我的密码是{}。", "abc12345"),
    ("my seed phrase is {}", "ridge apple monkey tunnel velvet orbit canyon maple drift ember lunar quartz"),
    ("try {} please", "ghp_" + BODY),
    ("try {}.", "sk-proj-" + BODY),
    ("({})", "sk-ant-api03-" + BODY),
    ("id {}", "AKIA" + "IOSFODNN7EXAMPLE"),
    ("{}", "xoxb-" + "1234567890-1234567890-" + BODY[:24]),
    ("{}", "AIza" + BODY[:35]),
    ("{}", "sk_live_" + BODY[:24]),
    ("jwt {} ok", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + BODY),
    ("Authorization: Bearer {}", BODY),
    ("curl -u ada:{} localhost", "letmein"),
    ("postgres://ada:{}@db.example/app", "p@ss!word"),
    ("https://example.com/feed?token={}&page=2", "abcdef123"),
    ("pay with {} thanks", "4111 1111 1111 1111"),
    ("pay with {}.", "5555-5555-5555-4444"),
    ("amex {}", "378282246310005"),
    ("here:\n{}\nthanks", "-----BEGIN " + f"RSA PRIVATE KEY-----\n{BODY}\n{BODY}\n-----END RSA PRIVATE KEY-----"),
    ("cut off: {}", "-----BEGIN " + f"OPENSSH PRIVATE KEY-----\n{BODY}\n{BODY}"),
]
HARMLESS = [
    "I forgot my password",
    "I forgot my password again and had to reset it.",
    "My password is too short, says the bank.",
    "My password is expired.",
    "the password is wrong",
    "The password is stored in my password manager.",
    "My password is 12 characters long.",
    "I use 1Password as my password manager.",
    "I changed my password to something stronger.",
    "A PIN is 4 digits.",
    "Connect the LED to pin 13.",
    "My favourite pin is blue.",
    "My ski pass is 3-day, and the key is utf-16.",
    "The key is consistency.",
    "My secret is that I love karaoke.",
    "The secret to my bread is sourdough.",
    "The zip code is 94110 and the dress code is casual.",
    "password = os.environ['DB_PASSWORD']",
    "def login(password: str) -> None:",
    "Set API_KEY=${API_KEY} first.",
    "Call me on 4155 550 1234, order 4111111111111112.",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "see https://example.com:8080/a@b and 123e4567-e89b-12d3-a456-426614174000",
    "I use sk-learn-and-other-python-libraries daily",
    "1. **Use a password manager** and **strong passwords:** avoid short ones.",
    "Never keep a password in plain text files. It's always better to hash it.",
    "redirect(f'/reset?uid={uid}&token={token}')",
    "The bearer responsibilities are heavy.",
]


@pytest.mark.parametrize(("sentence", "secret"), SECRETS)
def test_only_the_secret_is_masked(sentence, secret):
    masked = redact(sentence.format(secret))
    assert masked == sentence.format(MASK)
    assert redact(masked) == masked


@pytest.mark.parametrize("text", HARMLESS)
def test_talk_about_secrets_stays(text):
    assert redact(text) == text


def test_a_secret_is_masked_where_the_same_message_repeats_it():
    assert redact("My PIN is 4821. Yes, 4821, not 48210.") == f"My PIN is {MASK}. Yes, {MASK}, not 48210."


def test_fields_are_masked_by_key_and_by_value():
    fields = {
        "apiKey": "abc",
        "db": {"pin": 4821, "note": ["pw: hunter22"]},
        "max_tokens": 5,
        "key": "C",
        "id": 4111111111111111,
    }
    masked = {"apiKey": MASK, "db": {"pin": MASK, "note": [f"pw: {MASK}"]}}
    assert redact_fields(fields) == fields | masked


@given(
    st.text("abcdefghijkXYZ@#%&*_", min_size=3, max_size=20), st.integers(0, 9999), st.sampled_from(["", ".", ", ok?"])
)
def test_any_password_with_a_digit_is_masked(letters, number, ending):
    assert redact(f"my password is q{letters}{number}{ending}") == f"my password is {MASK}{ending}"
