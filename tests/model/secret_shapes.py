"""Made-up secrets in the shapes that people paste, and text that only looks like one.

Every value is drawn at import, so that no scanner finds a token in this file.
"""

import base64
import random
import string

_draw = random.Random(14)
MIXED = string.ascii_letters + string.digits


def r(count, alphabet=MIXED):
    return "".join(_draw.choices(alphabet, k=count))


def hexa(count):
    return r(count, "0123456789abcdef")


def upper(count):
    return r(count, string.ascii_uppercase + "234567")


def digits(count):
    return r(count, string.digits)


def b64(data):
    return base64.b64encode(
        data.encode() if isinstance(data, str) else _draw.randbytes(data)
    ).decode()


def uuid():
    return "-".join(map(hexa, (8, 4, 4, 4, 12)))


def jwt():
    head, body = b64('{"alg":"HS256","typ":"JWT"}'), b64('{"sub":"1042","role":"admin"}')
    return f"{head}.{body.rstrip('=')}.{r(43)}"


# Written before the rules, and first run once the rules were finished.
HELD_OUT = {
    "mysql url": f"the app connects to mysql://shop:{r(14)}@10.0.3.7:3306/shop",
    "amqp url": f"CELERY_BROKER_URL=amqps://worker:{r(20)}@mq.corp.net/jobs",
    "redis url": f"rediss://:{r(32)}@cache.corp.net:6380/0",
    "git url": f"git clone https://deploy:{r(20)}@git.corp.net/ops/infra.git",
    "proxy url": "export https_proxy=http://jsmith:" + "Summer%212024@proxy.corp.net:8080",
    "jdbc": f"jdbc:sqlserver://db1:1433;databaseName=erp;user=sa;password={r(12)}!;encrypt=true",
    "odbc": f"Driver={{ODBC Driver 18}};Server=tcp:db;Uid=report;Pwd={r(10)}#9;",
    "libpq": f"host=db.corp.net dbname=shop user=app password={r(16)} sslmode=require",
    "service bus": f"Endpoint=sb://x.servicebus.windows.net/;SharedAccessKey={b64(32)}",
    "env smtp": "SMTP_PASS=" + "tr0ub4dor&3x",
    "env django": f"SECRET_KEY='django-insecure-{r(20)}(@k#{r(20)}'",
    "env session": f"SESSION_SECRET={hexa(64)}",
    "env datadog": f"DD_API_KEY={hexa(32)}",
    "env heroku": f"HEROKU_API_KEY={uuid()}",
    "env pg": f"PGPASSWORD={r(12)} psql -h db -U app",
    "env laravel": f"APP_KEY=base64:{b64(32)}",
    "compose": "      - MYSQL_ROOT_PASSWORD=" + "Wint3r-Falcon-88",
    "yaml": f"database:\n  user: app\n  password: {r(18)}",
    "json": f'{{"clientId": "web", "clientSecret": "{r(40)}"}}',
    "python": f'client = Client(api_key="{r(32)}")',
    "xml": f"<server><id>nexus</id><password>{r(16)}</password></server>",
    "npmrc": f"//npm.corp.net/:_authToken={uuid()}",
    "netrc": f"machine api.corp.net login ana password {r(24)}",
    "docker auth": f'"auths": {{"ghcr.io": {{"auth": "{b64("ana:" + r(20))}"}}}}',
    "curl user": f"curl -u admin:{r(14)} https://ci.corp.net/api/json",
    "cli option": f"docker login -u ana --password {r(18)} registry.corp.net",
    "mysql option": f"mysql -h db -u root -p{r(14)} shop",
    "token header": f"Authorization: Token {hexa(40)}",
    "key header": f'curl -H "X-Api-Key: {r(36)}" https://api.corp.net/v1',
    "proxy header": f"Proxy-Authorization: Basic {b64('ana:' + r(12))}",
    "query": f"GET /v2/items?access_token={r(40)}&page=2",
    "sas": f"https://x.blob.core.windows.net/c/f?sv=2022-11-02&sp=r&sig={r(43)}%3D",
    "cookie": f"Cookie: sessionid={r(32)}; theme=dark",
    "prose": "the staging password is " + "Gr33n!Tea_2026",
    "aws json": f'"SecretAccessKey": "{b64(30)}"',
    "digitalocean": "dop" + f"_v1_{hexa(64)}",
    "shopify": "shp" + f"at_{hexa(32)}",
    "databricks": "da" + f"pi{hexa(32)}",
    "linear": "lin" + f"_api_{r(40)}",
    "vault": "hv" + f"s.CAES{r(90)}",
    "telegram": f"https://api.telegram.org/bot{digits(10)}:A" + f"A{r(33)}/getMe",
    "discord webhook": "https://discord.com/api/" + f"webhooks/{digits(18)}/{r(68)}",
    "google oauth": "GOC" + f"SPX-{r(28)}",
    "docker hub": "dckr" + f"_pat_{r(27)}",
    "atlassian": "ATA" + f"TT3xFfGF0{r(170)}",
    "groq": "gs" + f"k_{r(52)}",
    "grafana": "gl" + f"sa_{r(32)}_{hexa(8)}",
    "after a tab escape": "key:\\t" + "AK" + f"IA{upper(16)}",
    "after %20": "Bearer%20" + "gh" + f"s_{r(36)}",
    "after a bold colour": "\x1b[1;32m" + "xo" + f"xb-{digits(12)}-{digits(12)}-{r(24)}\x1b[0m",
}

# What the rules were written against.
SEEN = {
    "postgres url": f"postgres://app:{r(16)}@db.corp.net:5432/shop",
    "mongo url": f"mongodb+srv://ana:{r(12)}@cluster0.ab1cd.mongodb.net/test",
    "weak url": "postgresql://admin:" + "hunter2@db.corp.net/prod",
    "token as user": f"https://{hexa(40)}@github.com/acme/shop.git",
    "ado": f"Server=db;Database=shop;User Id=app;Password={r(14)};",
    "azure storage": f"DefaultEndpointsProtocol=https;AccountName=x;AccountKey={b64(64)};",
    "env password": "DB_PASSWORD=" + "S3cr3t!pass",
    "env words": "ADMIN_PASSWORD=" + "correcthorsebatterystaple",
    "env quoted": f'export API_TOKEN="{r(32)}"',
    "env hex": f"TWILIO_AUTH_TOKEN={hexa(32)}",
    "env key": f"ENCRYPTION_KEY={b64(32)}",
    "toml": f'secret = "{r(30)}"',
    "javascript": f"const apiKey = '{r(28)}';",
    "bearer": f"Authorization: Bearer {r(40)}",
    "bearer in json": f'{{"Authorization": "Bearer {hexa(48)}"}}',
    "basic": f"Authorization: Basic {b64('ana:' + r(10))}",
    "aws secret": f"aws_secret_access_key = {b64(30)}",
    "aws secret in prose": f"the AWS secret key is {b64(30)}",
    "aws id": "AK" + f"IA{upper(16)}",
    "sql": f"CREATE USER app WITH PASSWORD '{r(14)}';",
    "pem": "-----BEGIN " + f"OPENSSH PRIVATE KEY-----\n{b64(48)}",
    "jwt": jwt(),
    "github": "gh" + f"p_{r(36)}",
    "github fine-grained": "github" + f"_pat_{r(22)}_{r(59)}",
    "gitlab": "gl" + f"pat-{r(20)}",
    "gitlab runner": "gl" + f"rt-{r(20)}",
    "slack": "xo" + f"xp-{digits(11)}-{digits(12)}-{hexa(32)}",
    "slack app": "xa" + f"pp-1-A{upper(10)}-{digits(13)}-{hexa(64)}",
    "slack webhook": "https://hooks.slack.com/" + f"services/T{upper(8)}/B{upper(8)}/{r(24)}",
    "openai": "sk" + f"-proj-{r(80)}",
    "anthropic": "sk" + f"-ant-api03-{r(93)}AA",
    "stripe": "sk" + f"_live_{r(24)}",
    "stripe webhook": "wh" + f"sec_{r(32)}",
    "sendgrid": "S" + f"G.{r(22)}.{r(43)}",
    "mailgun": "ke" + f"y-{hexa(32)}",
    "mailchimp": f"{hexa(32)}-u" + "s14",
    "google": "AI" + f"zaSy{r(33)}",
    "google access": "ya" + f"29.a0{r(120)}",
    "npm": "np" + f"m_{r(36)}",
    "pypi": "py" + f"pi-AgEIcHlwaS5vcmc{r(70)}",
    "hugging face": "h" + f"f_{r(34, string.ascii_letters)}",
    "sentry": "snt" + f"ryu_{hexa(64)}",
    "notion": "nt" + f"n_{digits(11)}{r(35)}",
    "postman": "PM" + f"AK-{hexa(24)}-{hexa(34)}",
    "terraform": f"{r(14)}.atl" + f"asv1.{r(67)}",
    "azure client": f"{r(3)}8Q" + f"~{r(34)}",
    "env word": "DB_PASSWORD=" + "supersecret",
    "env short": "DB_PASS=" + "s3cr3t",
    "env stock word and digits": "PASSWORD=" + "Password123!",
    "env digits": f"PIN_PASSWORD={digits(8)}",
    "env phrase": "JWT_SECRET=" + "my_super_s3cret_value_2024",
    "env short key": f"API_KEY={r(11)}7",
    "url with an @": "postgres://admin:" + "P@ssw0rd!@db/x",
    "starts with $": f"Password=${r(14)};",
    "starts with /": f"AWS_SECRET_ACCESS_KEY=/ab{r(37)}",
    "yaml pass": f"smtp:\n  pass: {r(13)}7",
    "basic, weak": f"Authorization: Basic {b64('admin:admin123')}",
    "go dsn": f"root:{r(12)}@tcp(db:3306)/shop",
    "oracle": f"sqlplus app/{r(10)}@//db:1521/orcl",
    "stripe test": "sk" + f"_test_{r(24)}",
    "twilio": "S" + f"K{hexa(32)}",
    "discord": "M" + f"T{r(22)}.{r(6)}.{r(38)}",
    "airtable": "pa" + f"t{r(14)}.{hexa(64)}",
    "after \\n": "line one\\n" + "gh" + f"p_{r(36)}",
    "after %3D": "next=%2Fcb%3Fk%3D" + "sk" + f"_live_{r(24)}",
    "after a colour": "\x1b[31m" + "gl" + f"pat-{r(20)}",
    "after a colour, escaped": "\\u001b[0m" + "np" + f"m_{r(36)}",
}

HARMLESS = [
    f"https://github.com/acme/shop/pull/1/files?authenticity_token={'pLtz9nXJ2B' * 4}",
    "password: '$2a$10$hashedpassword'",
    "docker run -e POSTGRES_USER=petclinic -e POSTGRES_PASSWORD=petclinic postgres",
    "The scanner looks for -----BEGIN " + "RSA PRIVATE KEY----- at the start of a line",
    "password: process.env.E2E_PASSWORD ?? null",
    "Peers are identified by `nodeID@host:port`",
    "DATABASE_URL=postgresql://app_user:staging_app_password@db:5432/shop",
    "cognito admin-set-user-password --password 'YourPermanentPass123!@#'",
    "LOGS_TOKEN=ABCDEFGHIJKLMNOPQRSTUVWXYZ012345",
    "postgres://user:password@localhost:5432/db",
    "postgres://postgres:postgres@localhost/test",
    "amqp://guest:guest@rabbit:5672",
    "mysql://app:${DB_PASSWORD}@db/shop and https://user:<token>@host and ftp://u:****@host",
    "https://x-access-token:$GITHUB_TOKEN@github.com/acme/shop",
    "ssh://git@github.com:22/acme/shop.git or http://localhost:8080/@ana",
    "DB_PASSWORD=changeme\nAPI_KEY=your-api-key-here\nTOKEN=<paste it>\nSECRET_KEY=",
    "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
    "API_KEY=xxxxxxxxxxxxxxxxxxxxxxxx",
    "password = os.environ['DB_PASSWORD']; token = get_token(user2); secret = config.oauth2.secret",
    "password: required, and at least 12 characters",
    "The password is hashed with bcrypt; the token is base64url-encoded, the secret is SHA-256.",
    "password: argon2id",
    "Forgot password: PROJ-1234, after the password OAuth2Client rewrite",
    "token: Optional[str] = None; max_tokens=4096; tokenizer=cl100k_base",
    "PASSWORD_FILE=/run/secrets/db_password_2 TOKEN_URL=https://id.corp.net/oauth2/token",
    "secret: prod/shop/db-credentials-v2",
    "existingSecret: shop-postgres-credentials-v2",
    "PWD=/home/ana/src/shop2",
    "Authorization: Bearer <token>, Authorization: Bearer $TOKEN, Bearer authentication",
    "Authorization: Basic " + b64("user:password"),
    "Authorization: Basic " + b64("Aladdin:open sesame"),
    "Basic internationalization support",
    "AK" + "IAIOSFODNN7EXAMPLE",
    "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY",
    "gh" + "p_" + "x" * 36,
    "sk" + "-ant-api03-" + "X" * 40,
    "xo" + "xb-1234567890-your-token-here",
    f"fixed in {hexa(40)}; sha256:{hexa(64)}; request {uuid()}",
    f"cache key: {hexa(40)}, idempotency_key={uuid()}, primary_key=customer_id2",
    f'"integrity": "sha512-{b64(64)}"',
    f"public_key = {b64(32)}",
    f"tsk_{hexa(24)} rec_{hexa(24)} task-{hexa(32)}",
    f"next_page_token={r(24)}",
    "ssh -p2222 host; mkdir -p build2/Output; docker run -u 1000:1000 image",
    "mysql -u root -p shop_2024",
    "tests pass: test_export_v2_roundtrip, first pass=2024-01-01",
]
