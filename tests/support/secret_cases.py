"""Bodies that hold a secret, and bodies that only seem to. Keys are put together from pieces, so
that no scanner takes this file for a leak."""

import json
from html import escape
from urllib.parse import quote, quote_plus

S = "Zq81hushK7x2Vw9Lp4Tn"
HEX = "9f3c81d07be24a65"
XML, HTML, TEXT = "application/xml", "text/html", "text/plain"


def block(label, headers="", end=True):
    opening, closing = (f"-----{word} {label}-----" for word in ("BEGIN", "END"))
    return f"{opening}\n{headers}MIIEow{S}\nAb+/{S}==\n" + closing * end


ENCRYPTED = "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B2C3D\n\n"
PLIST = (
    '<?xml version="1.0"?><plist><dict><key>Enabled</key><true/><key>User</key>'
    f"<string>ann</string>\n<key>API Key</key>\n\t<string>{S}</string></dict></plist>"
)
LINK = f"https://b.test/in?access_token={S}&x=1"

# Each is tried as a body, and as a string in a JSON body.
TEXTS = [
    block("RSA PRIVATE KEY", ENCRYPTED),
    block("RSA PRIVATE KEY", ENCRYPTED, end=False),
    block("EC PRIVATE KEY", ENCRYPTED).replace("\n", " "),
    block("ENCRYPTED PRIVATE KEY"),
    block("PGP PRIVATE KEY BLOCK", "Version: OpenPGP.js v4-beta\nComment: a-b\n\n"),
    f"Private-Lines: 2\nAAAA{S}\n{S}==\nPrivate-MAC: 00",
    f'<appSettings><add key="DbPassword" value="{S}"/></appSettings>',
    f"<a><property value='{S}' name='db.password'/></a>",
    f'<a><Setting Name="ApiKey" Value="{S}"/></a>',
    f'<a><entry key="client.secret">{S}</entry></a>',
    f'<a><property name="password"><value>{S}</value></property></a>',
    f"<a><p><Name>password</Name><Value>{S}</Value></p></a>",
    f"<a><password><![CDATA[{S}]]></password></a>",
    f'<a><login user="ann" password="{S}"/></a>',
    f"<a><!-- password={S} --><b>1</b></a>",
    PLIST,
    f"<dict><key>Passwords</key><array><string>a</string><string>{S}</string></array></dict>",
    f'<form><input type="hidden" name="csrfmiddlewaretoken" value="{S}"></form>',
    f'<INPUT VALUE="{S}" TYPE="hidden" NAME="authenticity_token">',
    f"<input type=hidden name=_csrf value={S}>",
    f'<input\n  type="hidden"\n  value="{S}"\n  name="user[_token]" />',
    f'<input name="__RequestVerificationToken" data-x="a>b" value="{S}">',
    f'<input type="hidden" name="form_key" value="{S}"><input type="password" value="{S}1">',
    f'<meta content="{S}" name="csrf-token">',
    f"<table><tr><td>SECRET_KEY</td><td class=code><pre>'{S}'</pre></td></tr></table>",
    f'<div data-page="{escape(json.dumps({"user": {"apiToken": S}}))}"></div>',
    f"<script>window.config = {{csrfToken: '{S}', tokens: {{access: '{S}1'}}}};</script>",
    f'<a href="/in?a=1&amp;sig={S}">in</a>',
    f"Authorization: Token {S}",
    f"sent authorization: token {S} and was refused",
    f"Token {S}",
    f"> Proxy-Authorization: Negotiate {S}==\n> Accept: */*",
    f'Authorization: Digest username="ann", nonce="1", response="{S}"',
    f"Authorization: AWS4-HMAC-SHA256 Credential=a/b, SignedHeaders=host, Signature={S}",
    f"curl -H 'Authorization: SSWS {S}' -u ann:{S}1 https://a.test",
    f"GET / HTTP/1.1\r\nHost: a.test\r\nCookie: theme=dark; sid={S}; b={S}1\r\n\r\n",
    f"got Set-Cookie: s={S}; Path=/; HttpOnly",
    f"https://a.test/?next={quote(LINK, safe='')}&page=2",
    f"https://a.test/?next={quote(quote(LINK, safe=''), safe='')}",
    f"https://a.test/?db={quote(f'postgres://app:{S}@db/app', safe='')}",
    f"https://a.test/?next=https://ann:{S}@b.test/",
    f"https://{S}@errors.test/7",
    "/graphql?query=" + quote_plus(f'{{ login(password: "{S}") }}'),
    f"user%5Bpassword%5D={S}&user%5Bname%5D=ann",
    f"https://a.test/cb?code={S}&state=xyz",
    f"https://a.test/done#code={S}",
    f"grant_type=authorization_code&code={S}",
    f"db:\n  password: {S}  # rotate in May\n  port: 5432",
    f'db:\n  password: "{S} b" # quoted',
    f"users:\n  - password: {S}\n    name: ann",
    f"api_keys:\n  - {S}\n  - '{S}1'  # old\nport: 1",
    f"api_keys:\n# both\n- {S}\n- {S}1\nport: 1",
    f"api_keys: [{S}, {S}1]",
    f"db: {{user: ann, password: {S}}}",
    f"private_key: |\n  {S}\n\n  {S}1\nport: 1",
    f"- secret: >-  # folded\n    {S}\n  port: 1",
    f"password: >\n  it is the {S}\n  and more.\nport: 1",
    f"machine a.test login ann password {S}",
    f"CREATE USER ann WITH PASSWORD '{S}';",
    f"app:{S}@tcp(db:3306)/app",
    f'--b\r\nContent-Disposition: form-data; name="password"\r\n\r\n{S}\r\n--b--',
    f'query($password: String = "{S}") {{ a }}',
    f"sent X-Api-Key:{S} twice",
    f"<dict><key>Credentials</key><dict><key>main</key><string>{S}</string></dict></dict>",
    f"password:\n  {S}\nport: 1",
    f"password: correct horse {S}",
    f"password: &main !!str {S}",
    f"secrets:\n  db: {S}\n  mail:\n    main: {S}1",
    f"tokens:\n  access: {S}\n  count: 2",
    f"env:\n  - name: DB_PASSWORD\n    value: {S}\n  - name: PORT\n    value: '80'",
    f"env:\n- value: |\n    {S}\n  name: API_TOKEN",
    f"environment:\n  - PGPASSWORD={S}",
    f"apiVersion: v1\ndata:\n  db: {S}\nkind: Secret",
    f"export DB_PASSWORD=a#b;{S}",
    f"[db]\npassword    = {S}",
    f'api_keys = ["{S}", "{S}1"]',
    f"Server=db;User Id=sa;Password=a#{S};Encrypt=true",
    f"Driver=x;Pwd={{a;{S}}};",
    f"DefaultEndpointsProtocol=https;AccountName=a;Account{'Key'}={S}+/a==;EndpointSuffix=b",
    f"Endpoint=sb://a.test/;SharedAccessKeyName=root;SharedAccess{'Key'}={S}=",
    f"BlobEndpoint=https://a.test;SharedAccessSignature=sv=2020&sig={S}%3D",
    f'mutation {{ login(user: "ann", password: "it\'s \\"{S}") {{ id }} }}',
    f'mutation {{ login(password: """{S}""") }}',
    f'mutation {{ login(\n  credentials: {{\n    user: "ann"\n    password: "{S}"\n  }}\n) }}',
    f"mysql --user ann --password {S} shop",
    f"login failed for ann, password: {S} (attempt 2)",
    f"['password' => '{S}']",
    f"[('Accept', '*/*'), ('X-Api-Key', '{S}')]",
    *(
        f"https://hooks.slack.com/{kind}/T0123ABCD/B0123ABCD/{S}"
        for kind in ("services", "triggers")
    ),
    f"https://discord.com/api/webhooks/123456789012345678/{S}",
    f"https://api.telegram.org/bot123456789:{S}/getMe",
    "AI" + f"zaSy{S}{S[:13]}",
    "ya" + f"29.{S}",
    "SG" + f".{S}ab.{S}{S}abc",
    "npm" + f"_{S}{S[:16]}",
    "hf" + f"_{S}{S[:14]}",
    "whs" + f"ec_{S}{S}",
    "$2b" + f"$12${S}{S}{S[:13]}",
    "$argon2" + f"id$v=19$m=65536,t=3,p=4$c2FsdA${S}",
    "pbkdf2" + f"_sha256$600000$salt${S}=",
    "$6" + f"$salt${S}",
]
# Each is tried as a body, and written out in a string.
VALUES = [
    {"Tags": [{"Key": "db_password", "Value": S}]},
    {"Value": S, "Name": "/prod/db/password"},
    {"ParameterKey": "DbPassword", "ParameterValue": S},
    {"type": "password", "value": S},
    {"name": "Authorization", "values": [S]},
    {"headers": [["Accept", "*/*"], ["Authorization", f"Custom {S}"]]},
    {"headers": [["cookie", f"a={S}"], ["x-api-key", S]]},
    {"rawHeaders": ["Host", "a.test", "X-Api-Key", S]},
    {"args": ["--password", S]},
    {"tokens": {"access": S, "refresh": f"{S}1"}},
    {"tokens": {"access": {"value": S, "expires": 60}}},
    {"tokens": [S]},
    {"code": S},
    {"code": S, "state": "xyz"},
    {"pem": block("RSA PRIVATE KEY", ENCRYPTED, end=False), "size": 2048},
    {"user": "ann", "pass": S},
    {"primaryKey": f"{S * 3}=="},
    {"password_digest": S, "SecretString": f"{S}1", "recovery_codes": [f"{S}2"]},
    {"kty": "RSA", "n": "public", "d": S},
    {"otp": 481516, "password": f'a"b{S}'},
    {"link": LINK.replace("access", "a=1&access")},
]
STRUCTURES = [
    {"key": "DEPLOY", "value": S, "masked": True},
    {"name": "ci", "key": S * 2, "scopes": ["read"]},
    {"kind": "Secret", "data": {"db": S}},
    {"columns": ["user", "password"], "rows": [["ann", S]]},
    {f"https://a.test/?token={S}": 1},
]
LEAKS = [
    *((text, HTML if text[0] == "<" else TEXT) for text in TEXTS),
    *((text, XML) for text in TEXTS if text.startswith(("<a>", "<app", "<?xml", "<dict"))),
    *((json.dumps({"said": text}), "application/json") for text in TEXTS),
    *((json.dumps(value), "application/json") for value in VALUES + STRUCTURES),
    *((json.dumps({"sent": json.dumps(value)}), "application/json") for value in VALUES),
    *((f"400: {json.dumps({'sent': json.dumps(value)})}", TEXT) for value in VALUES),
    (f"name,value\nport,80\ndb_password,{S}\n", "text/csv"),
]

ORDINARY_TEXTS = [
    "https://a.test/?code=DE&key=SHOP-41&state=open",
    "https://a.test/cart?code=SUMMER2031&state=CA",
    "https://a.test/callback?code=access_denied&state=1",
    "http://auth:8080/realms/a1",
    "Token expired. Unexpected token 12345678, or token ERC20-2031",
    "Token 0x6B175474E89094C44Da98b954EedeAC495271d0F was listed",
    "Authorization: is required for this call",
    "password: must be at least 8 characters",
    "Authorization: approved by Ann",
    "/files?key=3f0c1a52-7b1e-4c55-9d0a-6f2b8e11c4d7",
    "Cookie: we use them",
    "mutation {\n  auth: login(user: $user) {\n    id\n  }\n}",
    "mutation($pw: String!) { login(password: $pw) }",
    "token_type: bearer # always\nmax_tokens: 5 # at most\ntokens:\n  input: 5\n  output: 7",
    "- password: null\n- secrets: []\n- token: '' # none",
    "properties:\n  password:\n    type: string\n    minLength: 8",
    "env:\n  - name: PORT\n    value: '80'\n  - name: TOKEN_URL\n    value: /token",
    '<add key="Timeout" value="30"/><input type="hidden" name="next" value="/admin/">',
    '<meta content="authenticity_token" name="csrf-param"><label for="password">Password</label>',
    '<input type="password" name="password" value=""><a name="token">Tokens</a>',
    "<tr><td>Token</td><td>Price</td></tr>",
    "<dict><key>CFBundleName</key><string>Shop</string></dict>",
    "-----BEGIN PUBLIC KEY-----\nMIIBIjANBgkq\n-----END PUBLIC KEY-----",
    "It costs $5$ or $6$, at https://a.test/webhooks/12",
    "arn:aws:secretsmanager:eu-west-1:1234:secret:shop-Ab12Cd",
]
ORDINARY_VALUES = [
    {"key": "SHOP-41", "value": "open", "code": "DE", "state": "Bavaria"},
    {"Key": "Environment", "Value": "prod-7"},
    {"code": "InvalidParameterValueException", "state": "failed"},
    {"code": HEX * 2, "key": S, "sid": f"SM{HEX * 2}", "signature": S},
    {"token_type": "Bearer", "tokens": {"input": 5, "output": 7, "model": "gpt-4o-2031-05-04"}},
    {"code": "sku-41a", "state": "active", "sort": [["token", "asc"]], "primaryKey": S},
    {"code": "print('hello')", "state": "ran", "words": ["token", "bucket4j"]},
    {"tokens": ["the", "internationalization"], "total_tokens": 12},
    {"tokens": [{"id": S, "access": "read", "value": "12.50", "symbol": "BTC"}]},
    {"required": ["password", "email", "token", "address_line1"]},
    {"allowed": ["Authorization", "Content-Type"], "counts": [["token", 5]]},
    {"pass": "monthly", "account_key": "ACME-7", "auth_code": "A1B2C3", "session": "morning"},
    {"name": "DB_PASSWORD", "valueFrom": {"secretKeyRef": {"name": "db", "key": "main"}}},
    {"kty": "RSA", "n": S, "e": "AQAB"},
]
ORDINARY = [
    *((text, TEXT) for text in ORDINARY_TEXTS),
    *((json.dumps({"said": text}), "application/json") for text in ORDINARY_TEXTS),
    *((json.dumps(value), "application/json") for value in ORDINARY_VALUES),
    *((json.dumps({"sent": json.dumps(value)}), "application/json") for value in ORDINARY_VALUES),
]
