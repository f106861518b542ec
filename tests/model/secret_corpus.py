"""Made-up secrets in the places where people leave them, and harmless text that looks like them.

The secrets are drawn at run time, so that no scanner trips over this repository.
"""

import base64
import random
import string
import uuid

_PLACES = r"""
your API key is `{}`
Your new API key is: {}
The API key for the staging cluster is `{}`.
Here is the access token: **{}**
I set the webhook secret to "{}" for you.
| API key | {} |
ENCRYPTION_KEY="{}"
export SIGNING_KEY={}
SECRET_KEY_BASE: {}
MAILER_PASS={}
JWT_SECRET_PROD={}
encryptionKey: '{}',
client-key-data: {}
{{"auths":{{"registry.example":{{"auth":"{}"}}}}}}
{{\"refresh_token\": \"{}\"}}
//registry.example/:_authToken={}
machine git.example login me password {}
machine git.example\n  login me\n  password {}
aws configure set aws_secret_access_key {}
os.environ["SERVICE_KEY"] = "{}"
os.getenv("SERVICE_TOKEN", "{}")
api_key: str = "{}"
client = Client(api_key="{}")
X-Auth-Token: {}
Authorization: Bearer {}
credentials: {}
<secret>{}</secret>
deploy --token {} --fast
docker login -u me -p {} registry.example
sshpass -p {} ssh me@host.example
redis-cli -h cache -a {} ping
CREATE USER app IDENTIFIED BY '{}';
ALTER ROLE app WITH PASSWORD '{}';
postgres://app:{}@db.example/main
https://api.example/v1?access_token={}&page=2
token = {}
HASH_SALT={}
password_salt: "{}"
requests.get(url, auth=("me", "{}"))
password: {}
"""
PLACES = _PLACES.strip().splitlines()

# A UUID here is taken for an id.
SESSION_PLACES = ["session_id={}", "sent JSESSIONID={}; Path=/"]
HEX_PLACES = ["key={}", 'Client(key="{}")']

PASSWORD_PLACES = [
    "auth=('me', '{}')",
    'HTTPBasicAuth(user, "{}")',
    "HASH_SALT={}",
    "password: {}",
    "password = {}",
    "login password:{}",
    '{{"password": "{}"}}',
    "DB_PASSWORD={}",
    "The password is {}.",
    "the admin password was `{}`",
    "machine git.example login me password {}",
    "machine git.example password {} login me",
    'ENCRYPTION_KEY="{}"',
    "deploy --password {} --fast",
    "client_secret: {}",
]
PASSWORDS = ["hunter" + "2000", "Summer" + "2024", "Tr0ub" + "4dor", "letmein" + "99", "P4ssw0rd" + "!x"]

_HARMLESS = r"""
sk-learn-pipeline-GridSearchCV
sk-learn-RandomForestClassifier-v2
sk-admin-dashboard-login
sk-proj-planning-regression
xoxo-gossip-column-summary
reset_password:case_0001
reset_password:case0001
change-password:too-short-7
auth/refresh-token:expired-24h
api_key:missing-header-401
secret:rotation_step_2
token:gpt4o_mini
session_id=123e4567-e89b-12d3-a456-426614174000
session_id=checkout-flow-returning-user-2
session_id=run_20260301_120000_0001
{"session_id": "9f86d081884c7d659a2feaa0c55ad015"}
test_resume[session_id=9f86d081884c7d659a2feaa0c55ad015]
test_get[key=9f86d081884c7d659a2feaa0c55ad015]
key=123e4567-e89b-12d3-a456-426614174000
cache key=9f86d081884c7d659a2feaa0c55ad015
auth=(user, password)
auth=("user", "your-password")
auth = ("basic", "digest", "bearer")
HASH_SALT=${SALT}
USE_SALT=true
the token for this field is AuthenticationTokenProvider
the machine learning password policy
ENCRYPTION_KEY="${VAULT_KEY}"
SECRET_KEY=get_random_secret_key()
test_login[token=expired_24h]
test_auth[api_key=invalid_format_1]
token_refresh/gpt-4o-mini-2024-07-18
bearer token-expired-401
key:9f86d081884c7d659a2feaa0c55ad015
run --max-token 100000
run --max-token=100000 --min-token 200000
token = self.tokens_v2[i]
token = tokens_v2[i]
token = next_token_v2
token: AuthenticationTokenProvider
password = self.password_v2
PASSWORD=settings.DB_PASSWORD
secret = config.secrets.oauth2
api_key = OPENAI_API_KEY_2
access_token: Optional[OAuth2AccessToken] = None
private_key = ed25519.Ed25519PrivateKey.generate()
key = hashlib.sha256(data).hexdigest()
key = AES256GCMEncryptionKeyProvider
auth = HTTPBasicAuthWithOAuth2Fallback
sort_key = created_at_2026
cache_key=9f86d081884c7d659a2feaa0c55ad015
CACHE_KEY=9f86d081884c7d659a2feaa0c55ad015
Idempotency-Key: 123e4567-e89b-12d3-a456-426614174000
{"key": "123e4567-e89b-12d3-a456-426614174000"}
{"Key": "reports/2026/03/summary-q1.csv"}
{"next_page_token": "CiAKGjBpNDd2Nmp2Zml2"}
public_key: MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE
key: ubuntu-22.04-py3.11-x86_64
author: 9f86d081884c7d659a2feaa0c55ad015
tokenizer: Qwen2.5-72B-Instruct-GPTQ-Int4
https://app.example/items?key=customer_reference
Authorization: Bearer YOUR_ACCESS_TOKEN
api_key="your-api-key-123"
OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
the primary key is `customer_id`
the primary key is 123e4567-e89b-12d3-a456-426614174000
the key is well-known-and-documented
The password is incorrect.
The place to reset your password is https://app.example/reset?step=1
The password is sha256-hashed before it is stored.
The password was 12-characters long.
the default login and password reset flow
the key metric of each token in the request
the secret to internationalization is planning
token usage rose to 1234567890123456 this year
all checks pass 9f86d081884c7d659a2feaa0c55ad015
"""
HARMLESS = _HARMLESS.strip().splitlines()


def generated(chance):
    """One value of each kind that services hand out."""

    def drawn(alphabet, length):
        return "".join(chance.choices(alphabet, k=length))

    return [
        drawn(string.ascii_letters + string.digits, 20),
        drawn(string.ascii_letters + string.digits, 32),
        drawn(string.ascii_lowercase + string.digits, 32),
        drawn(string.ascii_uppercase + string.digits, 32),
        chance.randbytes(16).hex(),
        base64.b64encode(chance.randbytes(32)).decode(),
        base64.urlsafe_b64encode(chance.randbytes(33)).decode(),
        str(uuid.UUID(bytes=chance.randbytes(16), version=4)),
    ]


def secrets(rounds, seed=0):
    """Each place, with a secret for it."""
    chance = random.Random(seed)
    yield from ((place, password) for place in PASSWORD_PLACES for password in PASSWORDS)
    yield from ((place, value) for place in PLACES for _ in range(rounds) for value in generated(chance))
    for _ in range(rounds):
        yield from ((place, value) for place in SESSION_PLACES for value in generated(chance)[:-1])
        yield from ((place, chance.randbytes(size).hex()) for place in HEX_PLACES for size in (16, 32))


def leaks(secret, text):
    """Eight characters in a row are enough."""
    return any(secret[start : start + 8] in text for start in range(max(1, len(secret) - 7)))
