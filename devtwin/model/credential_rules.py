"""What secrets look like. `credentials` applies these."""

from typing import Literal, NamedTuple

#: What it is, how it starts, and a pattern for the rest. Each must begin a word.
TOKENS = (
    (
        "a private key",
        "-----BEGIN ",
        # The first line alone gives nothing away: some of the key, or a header, must follow.
        r"""[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\s"',+>#]{0,80}"""
        r"(?:[A-Za-z0-9+/]{16}|(?:Proc-Type|Version|Comment):)",
    ),
    ("a private key", "PuTTY-User-Key-File-", r"\d"),
    ("a private key", "AGE-SECRET-KEY-1", r"[0-9A-Z]{50}"),
    ("a JSON web token", "eyJ", r"[\w-]{10,500}\.eyJ[\w-]{10,8000}\.[\w-]{16}"),
    ("an API key", "sk-", r"(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20}|[A-Za-z0-9]{32})"),
    ("a 1Password token", "ops_eyJ", r"\w{40}"),
    ("an Airtable token", "pat", r"[A-Za-z0-9]{14}\.[0-9a-f]{64}"),
    ("an Atlassian token", "ATATT3", r"[\w=-]{40}"),
    ("an AWS access key", "AKIA", r"[0-9A-Z]{16}\b"),
    ("an AWS access key", "ASIA", r"[0-9A-Z]{16}\b"),
    ("a Databricks token", "dapi", r"[0-9a-f]{32}"),
    ("a DigitalOcean token", "do", r"[opr]_v1_[0-9a-f]{64}"),
    ("a Discord token", "MT", r"[\w-]{22,26}\.[\w-]{6}\.[\w-]{27}"),
    ("a Discord webhook", "api/webhooks/", r"\d{17,20}/[\w-]{60}"),
    ("a Docker token", "dckr_", r"[po]at_[\w-]{24}"),
    ("a Doppler token", "dp.", r"(?:pt|st|ct|sa)\.[\w.-]{40}"),
    ("a Figma token", "figd_", r"[\w-]{38}"),
    ("a Fly.io token", "fm2_", r"[\w+/]{60}"),
    ("a GitHub token", "gh", r"[pousr]_[A-Za-z0-9]{30}"),
    ("a GitHub token", "github_pat_", r"\w{22}"),
    ("a GitLab token", "gl", r"(?:pat|rt|dt|ptt|cbt|oas|agent)-[\w-]{20}"),
    ("a Google API key", "AIza", r"[\w-]{35}"),
    ("a Google OAuth secret", "GOCSPX-", r"[\w-]{24}"),
    ("a Google OAuth token", "ya29.", r"[\w.-]{40}"),
    ("a Grafana token", "gl", r"(?:sa|c)_[\w+/]{32}"),
    ("a Groq key", "gsk_", r"[A-Za-z0-9]{48}"),
    ("a Hugging Face token", "hf_", r"[A-Za-z0-9]{34}"),
    ("a Linear key", "lin_api_", r"[A-Za-z0-9]{40}"),
    ("a Mailgun key", "key-", r"[0-9a-f]{32}\b(?<![\w-]key-.{32})"),
    ("a Netlify token", "nfp_", r"[A-Za-z0-9]{36}"),
    ("a New Relic key", "NRAK-", r"[A-Z0-9]{27}"),
    ("a Notion token", "ntn_", r"[A-Za-z0-9]{40}"),
    ("an npm token", "npm_", r"[A-Za-z0-9]{36}"),
    ("a Perplexity key", "pplx-", r"[A-Za-z0-9]{40}"),
    ("a PlanetScale token", "pscale_", r"(?:tkn|pw|oauth)_[\w.-]{32}"),
    ("a Postman key", "PMAK-", r"[0-9a-f]{24}-[0-9a-f]{34}"),
    ("a Pulumi token", "pul-", r"[0-9a-f]{40}"),
    ("a PyPI token", "pypi-AgE", r"[\w-]{40}"),
    ("a Replicate token", "r8_", r"[A-Za-z0-9]{37}"),
    ("a RubyGems key", "rubygems_", r"[0-9a-f]{48}"),
    ("a SendGrid key", "SG.", r"[\w-]{22}\.[\w-]{43}"),
    ("a Sentry token", "sntry", r"[us]_[\w+/=]{60}"),
    ("a Shopify token", "shp", r"(?:at|ca|pa|ss)_[0-9a-fA-F]{32}"),
    ("a Slack token", "xox", r"[abcdeprs]-\d[\w-]{9}"),
    ("a Slack token", "xapp-", r"\d-[A-Z0-9]{9,12}-\d{9}"),
    ("a Slack webhook", "hooks.slack.com/services/", r"T\w{1,20}/B\w{1,20}/\w{20}"),
    ("a Square token", "sq0", r"(?:atp|csp)-[\w-]{22}"),
    ("a Stripe key", "sk_live_", r"\w{16}"),
    ("a Stripe key", "sk_test_", r"(?!4eC39HqLyjWD)\w{24}"),
    ("a Stripe key", "rk_live_", r"\w{16}"),
    ("a Stripe webhook secret", "whsec_", r"[A-Za-z0-9+/]{32}"),
    ("a Supabase key", "sb", r"(?:p_[0-9a-f]{40}|_secret_[\w-]{28})"),
    ("a Tailscale key", "tskey-", r"[a-z]{3,8}-\w{10,20}-\w{20}"),
    ("a Terraform token", "atlasv1.", r"[\w=-]{60}"),
    ("a Twilio key", "SK", r"[0-9a-f]{32}\b"),
    ("a Twilio login", "AC", r"[0-9a-f]{32}:[0-9a-f]{32}"),
    ("a Vault token", "hv", r"[sbr]\.[A-Za-z0-9_-]{24}(?<=[A-Za-z0-9]{4})"),
    ("an xAI key", "xai-", r"[A-Za-z0-9]{60}"),
)


class Rule(NamedTuple):
    """A secret that is known by what stands around it."""

    name: str
    #: The pattern is tried only on lines that have one of these, in any case.
    hints: tuple[str, ...]
    #: Its one group is the secret.
    pattern: str
    #: Which values count: `any` but a placeholder, one that a person would choose as a `password`,
    #: only a `random` one, or a user and password in `base64`.
    value: Literal["any", "password", "random", "base64"]
    #: A quick pattern that every match holds, where the whole one is slow on prose.
    sieve: str = ""


_IS = r"""["'`]?[ \t]{0,20}(?::=|=>|[:=])[ \t]{0,20}["'`]?"""
_VALUE = r"""([^\s"'`,;]{1,300})"""
_KEY = r"([\w+/=.~:-]{16,300})"
_PASSWORD = r"(?:pass(?:word|wd|phrase)|pwd|[_.-]p(?:ass|w)|(?m:^)[ \t]{0,20}pass)"
_SECRET = (
    r"(?:secret(?:.?key(?:.?base)?)?|(?<!page.)(?<!page)(?<!next.)(?<!next)"
    r"(?<!authenticity_)(?<!csrf.)token|credentials?"
    r"|(?:api|access|account|app|auth|client|encryption|license|master|private|service|signing"
    r"|subscription|admin).?key)"
)
_PUBLIC = "PUBLIC|PUBLISHABLE|CACHE|IDEMPOTENCY|PRIMARY|PARTITION|SITE|GPG|ANON"
_OF_PASSWORDS = ("pass", "pw")
_OF_SECRETS = ("secret", "token", "key", "credential")

RULES = (
    Rule("a password in a URL", ("://",), r"://[^\s/:@]{0,100}:([^\s/]{3,200})@[\w\[]", "any"),
    Rule("a token in a URL", ("://",), r"https?://([\w-]{20,200}):?@\w", "random"),
    Rule(
        "a signed URL",
        ("sig",),
        r"(?i)[?&;](?:sig|x-\w{1,8}-signature)=([\w%+/]{30,600})",
        "random",
    ),
    Rule("a password", _OF_PASSWORDS, rf"(?i){_PASSWORD}{_IS}{_VALUE}", "password", "[:=]"),
    # In a line of a `.env` file, even a word is a value.
    Rule(
        "a password",
        _OF_PASSWORDS,
        r"""(?:PASS(?:WORD|WD|PHRASE)|(?<![A-Z])PASS|_PWD?)=["']?([^\s"'`;]{6,300})""",
        "any",
        "=",
    ),
    Rule(
        "a secret",
        _OF_SECRETS,
        r"""(?:SECRET(?:_KEY)?|TOKEN|API_?KEY)=["']?(?=\S{0,300}\d)([^\s"'`;]{10,300})""",
        "any",
    ),
    Rule("a password", ("@tcp(", "@//"), r"\w[:/]([^\s:/]{4,200})@(?:tcp\(|//)", "any"),
    Rule("a key in a URL", ("key=",), r"[?&]key=(?![0-9a-f-]+\b)([\w-]{24,200})", "random"),
    Rule("a password", ("pass",), r"(?i)<password>([^<\s]{1,200})</", "password"),
    Rule(
        "a password",
        ("pass", "identified"),
        r"(?i)(?:password(?: (?:for|of) \S{1,40})? (?:is|was):?|identified by(?! `)|--password"
        r"""|password(?= ["']| \S{0,40}[!@$%^&*]\S| [^\W_]{20})|login \S{1,80} password)"""
        rf""" ["'`]?{_VALUE}""",
        "password",
    ),
    Rule(
        "a password",
        ("curl",),
        rf"""curl [^\n]{{0,200}}?(?:-u|--user) ?["']?[^\s:]{{1,80}}:{_VALUE}""",
        "any",
    ),
    Rule(
        "a password",
        ("mysql", "mariadb"),
        rf"""(?:mysql|mariadb)[^\n]{{0,200}}? -p["']?{_VALUE}""",
        "password",
    ),
    Rule(
        "a password",
        ("sshpass", "login", "redis-cli"),
        rf"""(?:(?:sshpass|login)[^\n]{{0,100}}? -p|redis-cli[^\n]{{0,100}}? -a) ["']?{_VALUE}""",
        "password",
    ),
    Rule("a secret", _OF_SECRETS, rf"(?i){_SECRET}{_IS}{_VALUE}", "random", "[:=]"),
    Rule(
        "a secret",
        _OF_SECRETS,
        rf"""(?i){_SECRET}(?: is|):? ["'`]?(?![\w/:]{{0,12}}[0-9a-f-]{{16}}){_KEY}""",
        "random",
        rf""" ["'`]?{_KEY}""",
    ),
    Rule(
        "a secret",
        ("_key",),
        rf"\b(?!\w{{0,60}}(?:{_PUBLIC}))[A-Z0-9_]{{1,60}}_KEY{_IS}{_KEY}",
        "random",
    ),
    Rule("a bearer token", ("bearer",), rf"(?i)bearer {_KEY}", "random"),
    Rule(
        "an Authorization header",
        ("authorization",),
        rf"(?i)authorization{_IS}(?:\w{{1,20}} )?(?<!basic ){_KEY}",
        "random",
    ),
    Rule(
        "a Basic login",
        ("basic", "auth"),
        rf"(?i)(?:basic |auth{_IS})([\w+/]{{8,400}}=?=?)",
        "base64",
    ),
    Rule(
        "a session cookie",
        ("cookie",),
        r"(?i)cookie:[^\n]{0,300}?(?:sess\w{0,12}|sid)=([\w%.+/-]{16,300})",
        "random",
    ),
    Rule("a Telegram token", (":aa",), r"\d{8}:(AA[\w-]{33})", "any"),
    Rule("a Mailchimp key", ("-us",), r"\b([0-9a-f]{32})-us\d{1,2}\b", "any"),
    Rule("an Azure client secret", ("q~",), r"\b([\w.~]{3}\dQ~[\w.~-]{31,34})", "random"),
)

#: Any of these in a value shows that it stands for a secret, or is a vendor's documented example.
PLACEHOLDER = (
    r"(?i)example|placeholder|redacted|change[_-]?(?:me|it|this)|your[_-]|[_-]here\b|x{5}|\*{3}"
    r"|(?-i:Your[A-Z])|votre[_-]|abcdefghij|1234567890"
    r"|\.\.\.|…|0{10}|dummy|not[_-]?a[_-]?(?:real|secret)|\bfake|•"
    # The signatures of the two tokens that jwt.io shows.
    r"|SflKxwRJSMeK|KMUFsIDTnFmy"
    r"|^\$(?:2[aby]|argon2\w{1,2})\$|^[<{\[]|^%(?:\w+%|\(|s\b)|^\([a-z]+\b|\$[{(]|\{\{"
)
#: Names of algorithms, and logins of tests.
NOT_SECRET = (
    r"(?i)(?:sha|md|base|utf|pbkdf|argon|oauth|aes)-?\d{1,3}(?:id|url)?|(?:test|demo|foo)\d{1,6}"
    r"|^1234(?:56?)?$"
)
#: Plain words that say what belongs there, such as `staging_db_password`.
DESCRIPTION = r"(?:[a-z]{2,12}[_-]){1,5}(?:password|secret|token|key)"
#: A value made of nothing but those, these words and punctuation is no one's secret.
STOCK_WORDS = (
    "my the a new old db some user username name pass password passwd pw pwd secret token key api "
    "test testing dev demo sample foo bar baz admin root guest postgres mysql redis mongo rabbitmq "
    "minioadmin oauth basic x none null true false bcrypt scrypt encoded hashed hash open sesame "
    "enabled disabled required optional string value mypassword mysecretpassword secure temp wrong "
    "motdepasse"
).split()
