"""Credentials that their issuer marks with a prefix, so that they can be recognised anywhere."""

import re
from collections.abc import Iterator

from terminal_universe.redaction import values
from terminal_universe.redaction.findings import Finding, Passage

# Each starts with a literal, which lets the engine skip most positions. Each either is bounded or cannot fail after
# its open-ended run, so no text is read twice.
_ISSUED = {
    "OpenAI, Anthropic, OpenRouter, DeepSeek": r"sk-[\w-]{20,}",
    "Stripe": r"sk_(?:live|test|prod)_\w{16,}|rk_(?:live|test|prod)_\w{16,}|whsec_[\w+/=]{24,}",
    "GitHub": r"gh[pousr]_\w{30,}|github_pat_\w{40,}",
    "GitLab": r"gl(?:pat|ptt|rt|dt|ft|cbt|oas|soat|imt|agent)-[\w-]{20,}(?:\.\w\w\.\w{9})?",
    "AWS": r"A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}\b|ABSK[\w+/=]{100,}",
    "Google": r"AIza[\w-]{35,}|GOCSPX-[\w-]{24,}|ya29\.[\w.-]{30,}|1//0[\w-]{40,}",
    "Slack": r"xox[abeoprs]-[\w-]{20,}|xapp-\d-[\w-]{20,}",
    "Hugging Face": r"hf_[A-Za-z0-9]{30,}|api_org_[A-Za-z0-9]{30,}",
    "Groq, xAI, Perplexity, Replicate, NVIDIA": r"gsk_\w{40,}|xai-\w{40,}|pplx-\w{40,}|r8_\w{35,}|nvapi-[\w-]{40,}",
    "LangSmith, Tavily, Pinecone": r"lsv2_(?:pt|sk)_\w{30,}|tvly-[\w-]{28,}|pcsk_\w{40,}",
    "npm, PyPI, RubyGems": r"npm_[A-Za-z0-9]{36,}|pypi-AgE[\w-]{50,}|rubygems_[0-9a-f]{48}",
    "Docker, JFrog": r"dckr_[op]at_[\w-]{24,}|AKCp[A-Za-z0-9]{60,}",
    "SendGrid, Brevo": r"SG\.[\w-]{22}\.[\w-]{43,}|xkeysib-[\w-]{64,}",
    "Shopify, Square": r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}|sq0(?:atp|csp)-[\w-]{22,}",
    "DigitalOcean, Databricks, Heroku": r"do[opr]_v1_[0-9a-f]{64}|dapi[0-9a-f]{32}|HRKU-[\w-]{36,}",
    "Vault, Doppler, 1Password": r"hv[sbr]\.[\w-]{24,}|dp\.(?:pt|st|sa|ct)\.[\w.]{40,}|ops_eyJ[\w+/=-]{100,}",
    "age": r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    "Grafana, Sentry, New Relic": r"gl(?:c|sa)_[\w+/=]{32,}|sntry[su]_[\w+/=]{40,}|NRAK-[A-Z0-9]{27}",
    "Linear, Notion, Atlassian, Postman": r"lin_api_\w{40}|ntn_\w{40,}|ATATT3[\w=-]{100,}|PMAK-[0-9a-f-]{59}",
    "Supabase, PlanetScale": r"sbp_[0-9a-f]{40}|sb_secret_[\w-]{22,}|pscale_(?:tkn|pw|oauth)_[\w=.-]{32,}",
    "Pulumi, Tailscale, Fly": r"pul-[0-9a-f]{40}|tskey-[\w-]{24,}|fo1_[\w-]{43}",
}
_TOKEN = re.compile("|".join(_ISSUED.values()), re.ASCII)
_JWT = re.compile(r"eyJ[\w-]{8,}+(?P<signed>\.eyJ[\w-]{4,}+\.[\w-]{16,}+)?", re.ASCII)
_WEBHOOK = re.compile(
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/|api\.telegram\.org/bot)"
    r"([\w/:-]{24,}+)",
    re.ASCII,
)


def find(passage: Passage) -> Iterator[Finding]:
    text = passage.text
    for match in _TOKEN.finditer(text):
        if values.starts_word(text, match.start()) and _is_genuine(match[0]):
            yield Finding(*match.span())
    for match in _JWT.finditer(text):
        if match["signed"]:
            yield Finding(*match.span())
    for match in _WEBHOOK.finditer(text):
        if _is_genuine(match[1]):
            yield Finding(*match.span(1))


def is_issued(value: str) -> bool:
    """Whether an issuer drew the value at random, so that nobody can guess it."""
    # Anyone who runs a gateway can choose a key that starts with "sk-", so a short one proves nothing.
    return (
        bool(_TOKEN.fullmatch(value)) and not (value.startswith("sk-") and len(value) < 35) and values.is_random(value)
    )


def _is_genuine(token: str) -> bool:
    is_name = token.count("-") + token.count("_") + token.count("/") >= 3 and values.is_words(token)
    return not is_name and not values.is_masked(token)
