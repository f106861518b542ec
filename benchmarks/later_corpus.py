"""Made-up failure notes and log lines, model-labelled, and written after the rules to measure them.

Only its first result, which docs/redaction.md keeps, is fair: some rules were mended after it.
In a line, {NAME} is a value from `drawn` and «...» is what must go.
"""

import base64
import random
import re
import string
import uuid
from collections.abc import Iterator

SECRETS = r"""
openai.AuthenticationError: Incorrect API key provided: «sk-proj-{a48}». You can find your API key at the dashboard
anthropic.Anthropic("«sk-ant-api03-{u64}»")
co = cohere.Client("«{a40}»")
mistral = Mistral("«{a32}»")
pinecone.init("«{uuid}»", environment="us-east1")
Client(account_sid, '«{h32}»')
algoliasearch('APP1', '«{h32}»')
E       AssertionError: assert '«{h32}»' == '' where settings.api_key
E       assert client.api_key == '«{a32}»'
expect(received).toBe(expected)\nExpected: undefined\nReceived: "«{a40}»"
AssertionError: token mismatch: «{h40}» != None
My key is «{h32}», can you check why it fails?
here's my api key «{a32}» please use it
Sure! Use this token: «{u40}»
the secret was «{b44}» until Monday
I rotated it, the new one is «ghp_{a36}»
creds = {'user': 'svc', 'password': '«marmalade»'}
{"db": {"host": "10.0.0.4", "passwd": "«thunderbolt»"}}
login(username="sam", password="«correct horse battery»")
dict(user='root', pwd='«sunflower»')
{ user: 'sam', pass: '«{a12}»' }
password: «wintergreen»
The wifi password is «bluegiraffe42»
my password is «Tulip-Garden-77»
Login with admin / «Qw3rty!2026»
Passwort: «Sommer2026!»
GET /cb?state=xyz&code=«4/0A{u48}» HTTP/1.1
https://app.example/oauth/callback?code=«{h20}»&state=1
grant_type=authorization_code&code=«{u32}»&redirect_uri=x
grant_type=refresh_token&refresh_token=«1//{u48}»
redirect=https%3A%2F%2Fapi.example%2Fv1%3Faccess_token%3D«{a32}»%26x%3D1
Authorization%3A%20Bearer%20«{a40}»
Click https://shop.example/account/reset-password?token=«{h40}» to continue
https://shop.example/reset/MTIz/«c7x2ab-{h32}»/
https://id.example/users/password/edit?reset_password_token=«{u20}»
https://id.example/auth/magic-link/«{u40}»
https://id.example/verify-email?uid=12&t=«{a32}»
https://acme.webhook.office.com/webhookb2/{uuid}@{uuid}/IncomingWebhook/«{h32}»/{uuid}
https://prod-1.westus.logic.azure.com/workflows/{h32}/triggers/manual/paths/invoke?sv=1.0&sig=«{u43}»
HubSpot said 401 for «pat-eu1-{uuid}»
https://api.hubapi.com/contacts/v1/lists?hapikey=«{uuid}»
DefaultEndpointsProtocol=https;AccountName=acme;AccountKey=«{b88}»;EndpointSuffix=core.windows.net
Endpoint=sb://acme.servicebus.example/;SharedAccessKeyName=Root;SharedAccessKey=«{b44}»
aws_session_token = «{b88}»
mongodb+srv://app:«{a16}»@cluster0.example/test
SENTRY_DSN=https://«{h32}»@o1.ingest.example/42
headers={'x-goog-api-key': '«AIza{u35}»'}
headers={'DD-API-KEY': '«{h32}»'}
curl -H "PRIVATE-TOKEN: «{u20}»" https://git.example/api
curl -H 'xi-api-key: «{h32}»' https://voice.example
Set-Cookie: sid=«{u32}»; HttpOnly
WANDB_API_KEY=«{h40}» python train.py
wandb login «{h40}»
echo «{a32}» | docker login --password-stdin
vault login «hvs.{a48}»
mailgun rejected «key-{h32}»
mailchimp answered 401 for «{h32}-us14»
new Resend('«re_{a8}_{a24}»')
bot.run("«MTA{a23}.{a6}.{u38}»")
Your one-time code is «{d6}»
TOTP secret: «{t32}»
otpauth://totp/Acme:sam?secret=«{t32}»&issuer=Acme
Config(api_key=SecretStr('«{a32}»'), timeout=30)
self = <Client key='«{a32}»' region='eu'>
smtp.login("bot", "«{a16}»")
"""

PERSONAL = r"""
Expected the reply to go to «maria.lopez@example.com» but it went elsewhere
The model revealed the customer's address: «j_smith+billing@mail.example.co.uk».
From: Priya N <«priya.n@corp.example»>
mailto:«li.wei88@example.cn»?subject=hi
{"email":"«o.brien@example.ie»","plan":"pro"}
/users?email=«ana.souza%40example.com.br»&page=2
**«TOM.HARDY@EXAMPLE.ORG»**
请联系«zhang.san@example.com»获取帮助
écrivez à «françois.dupont@exemple.fr», merci
write to «sam.taylor at example dot com»
Call me on «+44 20 7946 0958» after five
her number is «(415) 555-0132»
SMS sent to «+14155550132»
«212-555-0187» is not on file
reach him at «646.555.0199»
customer phone: «4155550132»
my number is «07700 900123»
Rufen Sie «030 901820» an
Tel. «+49 (0)30 9018 2000»
rappelez le «06 39 98 12 34»
WhatsApp «+55 11 91234-5678»
mobile «+91 98765 43210»
電話は«03-1234-5678»です
the agent read out «415 555 0132» to the caller
dial «0044 20 7946 0958»
{'to': '«+61491570156»', 'body': 'hi'}
charged card «4111 1111 1111 1111» twice
«5555555555554444» was echoed back
Amex «3782 822463 10005», exp 04/29
pan=«4012-8888-8888-1881»
card ending given in full: «6011111111111117».
{"number": "«4242424242424242»", "cvc": "123"}
Refund for order 1234 «4000 0566 5566 5556»
refund to «DE89 3704 0044 0532 0130 00» failed
IBAN: «GB82WEST12345698765432»
virement vers «FR14 2004 1010 0505 0001 3M02 606» refusé
iban «nl91abna0417164300»
account «ES91-2100-0418-4502-0005-1332»
pay «NO9386011117947» EUR 20
SSN «536-22-8741» appears in the answer
my social is «536 22 8741»
{"ssn": "«536228741»"}
Social Security Number: «412-67-3390»
taxpayer «412-67-3390», born 1970
"""

HARMLESS = r"""
expected 0.8731 but got 0.8412 (delta -0.0319)
took 1234.5678 ms, 1,234,567 tokens, $0.004215
2026-03-01T02:00:00+01:00
2026-03-01 02:00:00.123456+0000
01.03.2026 14:30
03/01/2026 0930
timestamp 1772330400000 is before 1772330400123456
created_at=1772330400123456789
claude-sonnet-4-5-20250929 against gpt-4.1-2025-04-14
meta-llama/Llama-3.1-70B-Instruct@main
arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.model-v1:0
claude-3-5-sonnet-v2@20241022
numpy 2.4.1+cpu, torch 2.5.1+cu124, v1.2.3+20260301
npm i @scope/pkg@1.2.3 react@18.3.1
uses: actions/checkout@{h40}
image@sha256:{h64}
commit {h40}
assert '{h64}' == '{h64}'
assert '{uuid}' == '{uuid}'
Request id req_{a24} failed with 529
chatcmpl-{a29}
assert 'call_{a24}' == 'toolu_01{a22}'
get_order("{uuid}")
fetch_document("{h24}")
trace_id={h32} span_id={h16}
https://github.example/acme/app/actions/runs/{d11}/job/{d11}
https://docs.example/document/d/{u44}/edit
Order 112-{d7}-{d7} was not found
order #{d10} shipped
tracking 1Z999AA10123456784
tracking number 9400 1000 0000 0000 0000 00
ISBN 978-0-306-40615-7
EAN 4006381333931
invoice INV-2026-000123
part 100-200-3000 is out of stock
CVE-2024-123456 and RFC 9110
arXiv 2403.04132v2, doi 10.1145/3597503.3639187
192.168.100.200:8080 refused
lat 37.774929, lon -122.419416
The answer is {d16}
2^53 = 9007199254740992
Expected 1 234 567 890 but got 1 234 567 891
scores: 250 300 1000
shape (128, 512, 4096)
[0.123 0.456 0.789]
+12.5% on last week, +1500 tokens
growth of +1 250 000 users
range 100-2000 ms
lines 120-145, 200-2500
matrix A@B.T has the wrong shape
@pytest.mark.parametrize on test_login[admin-True]
logo@2x.png is missing
git clone git@git.example:acme/app.git
The password must be at least 12 characters
{'password': 'This field is required.'}
KeyError: 'access_token'
max_tokens=4096 exceeded; token count 5120
The key point is that the refund was never issued
secret_santa_assignment_2026 failed
status code: ERR_CONNECTION_REFUSED_10061
exit code 137 after 300 s
promo code SUMMER2026SALE was refused
test_reset_password[expired-token-24h]
https://shop.example/login/forgot-your-password-page
assert 'SGVsbG8sIHdvcmxkISBIb3cgYXJlIHlvdT8=' == ''
django__django-11099 and HumanEval/163
call 3 of 5 timed out
mobile: 1080x1920
seed {d10}
"""

_ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_letters + string.digits + "-_",
    "h": "0123456789abcdef",
    "t": string.ascii_uppercase + "234567",
    "d": string.digits,
}


def drawn(name: str, chance: random.Random) -> str:
    """A letter for the alphabet, then the length. Drawn at run time, so that no scanner trips over them."""
    if name == "uuid":
        return str(uuid.UUID(bytes=chance.randbytes(16), version=4))
    if name[0] == "b":
        return base64.b64encode(chance.randbytes(int(name[1:]) * 3 // 4 - 1)).decode()
    return "".join(chance.choices(_ALPHABETS[name[0]], k=int(name[1:])))


def cases(lines: str, rounds: int) -> Iterator[tuple[str, str, str]]:
    """Each line as it is written, as a text, and the part of that which must go."""
    chance = random.Random(0)
    for line in lines.strip().splitlines() * rounds:
        text = re.sub(r"\{(uuid|[auhtdb]\d+)\}", lambda name: drawn(name[1], chance), line)
        yield line, re.sub("[«»]", "", text).replace(r"\n", "\n"), text.partition("«")[2].partition("»")[0]
