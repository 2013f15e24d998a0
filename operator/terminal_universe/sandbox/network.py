"""The proxy, certificates and mirrors of a sandbox, and the masking of their credentials."""

import base64
import os
import re
import shlex
from urllib.parse import quote, unquote, urlsplit

from terminal_universe.config.sandbox import NetworkSettings
from terminal_universe.errors import SetupError


class Network:
    def __init__(self, settings: NetworkSettings) -> None:
        self._settings = settings
        self._urls = {
            name: _filled(name, getattr(settings, name))
            for name in ("proxy", "pip_index", "npm_registry", "apt_mirror")
        }
        secrets = {secret.encode() for url in self._urls.values() for secret in _secrets(url)}
        self._secrets = sorted(secrets, key=len, reverse=True)
        self.longest_secret = max(map(len, secrets), default=0)

    def setup(self) -> str:
        """Bash for the in-sandbox server, whose environment every command inherits."""
        proxy, pip, npm, apt = self._urls.values()
        no_proxy = ",".join(filter(None, ["localhost,127.0.0.1,::1", self._settings.no_proxy])) if proxy else ""
        variables = {
            **dict.fromkeys(["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"], proxy),
            **dict.fromkeys(["no_proxy", "NO_PROXY"], no_proxy),
            **dict.fromkeys(["PIP_INDEX_URL", "UV_DEFAULT_INDEX"], pip),
            "PIP_TRUSTED_HOST": urlsplit(pip).hostname if pip.startswith("http:") else "",
            "NPM_CONFIG_REGISTRY": npm,
        }
        calls = [["export", f"{name}={value}"] for name, value in variables.items() if value]
        if self._settings.ca_bundle:
            calls.append(["trust", self._settings.ca_bundle])
        if apt:
            calls.append(["mirror_apt", apt.rstrip("/")])
        return "".join(shlex.join(call) + "\n" for call in calls)

    def mask(self, data: bytes) -> bytes:
        """Keeps the length, so that a binary file keeps its offsets."""
        for secret in self._secrets:
            data = data.replace(secret, re.sub(rb"[^:@]", b"x", secret))
        return data


def _filled(name: str, url: str) -> str:
    try:
        url = re.sub(r"\$\{(\w+)\}", lambda match: os.environ[match[1]], url)
        urlsplit(url)
    except KeyError as error:
        raise SetupError("BadSettings", f"the sandboxes' {name} needs the variable {error}, which is unset") from None
    except ValueError:
        raise SetupError("BadSettings", f"the sandboxes' {name} is not a URL") from None
    return url


def _secrets(url: str) -> set[str]:
    """The spellings in which tools print or save a URL's credentials."""
    login = re.fullmatch(r"(?:\w+://)?(.+)@[^@]*", url)
    if not login:
        return set()
    user, _, password = login[1].partition(":")
    secret = password or user
    found = {
        f"{login[1]}@",
        f"{unquote(login[1])}@",
        base64.b64encode(unquote(f"{user}:{password}").encode()).decode(),
    }
    # A password that could be a word is masked only in its URL: masking it everywhere would rewrite ordinary code.
    if len(secret) >= 16 or (len(secret) >= 8 and not secret.isalpha() and not secret.isdigit()):
        found |= {secret, unquote(secret), quote(unquote(secret), safe="")}
    return found
