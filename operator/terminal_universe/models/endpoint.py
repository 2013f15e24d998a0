"""A model behind an OpenAI-compatible endpoint."""

import asyncio
import os
import random
import time
from contextlib import suppress

import httpx2
import openai

from terminal_universe import metrics
from terminal_universe.api.documents import Json
from terminal_universe.config.models import ModelSettings
from terminal_universe.errors import InfrastructureError, SetupError
from terminal_universe.models import wire
from terminal_universe.models.protocol import ContextOverflow, Reply, Request

OPENAI_URL = "https://api.openai.com/v1"
PATIENT_SECONDS = 10
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 30
CONNECT_SECONDS = 10
PASSING_STATUSES = (408, 409, 425, 429)


class Limiter:
    """Shared by all requests to one endpoint, so that when it says to slow down, they all do."""

    def __init__(self, concurrency: int) -> None:
        self._slots = asyncio.Semaphore(concurrency)
        self._resume_at = 0.0

    async def acquire(self) -> None:
        while (seconds := self._resume_at - time.monotonic()) > 0:
            await asyncio.sleep(seconds)
        await self._slots.acquire()

    def release(self) -> None:
        self._slots.release()

    def pause(self, seconds: float) -> None:
        self._resume_at = max(self._resume_at, time.monotonic() + seconds)


class _TryAgain(Exception):
    def __init__(self, cause: str, *, busy_seconds: float | None = None) -> None:
        super().__init__(cause)
        self.busy_seconds = busy_seconds


class _ReplyLimitRefused(Exception):
    pass


def _base_url(name: str, settings: ModelSettings) -> httpx2.URL:
    """OPENAI_BASE_URL goes with OPENAI_API_KEY. Left to itself, the SDK would send any other key there too."""
    paired = os.environ.get("OPENAI_BASE_URL", "") if settings.api_key_env == "OPENAI_API_KEY" else ""
    with suppress(httpx2.InvalidURL):
        url = httpx2.URL((settings.base_url or paired).strip() or OPENAI_URL)
        if url.scheme in ("http", "https") and url.host:
            return url
    raise SetupError("InvalidSettings", f"the base URL of {name} is not like http://HOST:PORT/v1")


class EndpointModel:
    def __init__(self, name: str, settings: ModelSettings, limiter: Limiter) -> None:
        self.name = name
        self.sampling = settings
        self._settings = settings
        self._limiter = limiter
        self._key = os.environ.get(settings.api_key_env, "").strip()
        if not self._key.isascii() or not self._key.isprintable():
            raise SetupError("ModelKeyRefused", f"${settings.api_key_env} holds characters that no key has")
        self._client = openai.AsyncOpenAI(
            base_url=_base_url(name, settings),
            api_key=self._key or "none",  # the SDK wants one even where the server does not
            max_retries=0,
            timeout=httpx2.Timeout(settings.request_timeout_seconds, connect=CONNECT_SECONDS),
        )
        self._address = str(self._client.base_url.copy_with(userinfo=b"", query=None))

    async def close(self) -> None:
        await self._client.close()

    async def check_reachable(self) -> None:
        """Any answer will do. This spares a person at a terminal from waiting out the retries of a mistyped URL."""
        try:
            with suppress(openai.APIStatusError):
                await self._client.get("/models", cast_to=httpx2.Response, options={"timeout": CONNECT_SECONDS})
        except openai.APIConnectionError as error:
            message = f"nothing answers at {self._address}, the endpoint of {self.name}: {self._cause(error)}"
            raise SetupError("ModelUnreachable", message) from None

    async def reply(self, request: Request) -> Reply:
        sampling = request.sampling
        room = sampling.context_tokens - request.estimated_tokens
        options = {
            "tools": request.tools or None,
            "temperature": sampling.temperature,
            "top_p": sampling.top_p,
            "max_completion_tokens": min(sampling.reply_tokens, room) if room > 0 else None,
        }
        body: Json = {"model": self._settings.model or self.name, "messages": request.messages}
        body |= {key: value for key, value in options.items() if value is not None} | sampling.extra_body
        try:
            return await self._persist(request, body)
        except _ReplyLimitRefused:
            # The server has less room than we were told. Left to itself, it uses what it has.
            del body["max_completion_tokens"]
            return await self._persist(request, body)

    async def _persist(self, request: Request, body: Json) -> Reply:
        pause, since, told = FIRST_PAUSE_SECONDS, None, False
        while True:
            try:
                return await self._send(request.conversation, body)
            except _TryAgain as fault:
                metrics.MODEL_REQUESTS.labels(self.name, "retried").inc()
                since = since or time.monotonic()
                deadline = since + self._settings.retry_seconds
                if time.monotonic() >= deadline:
                    raise InfrastructureError("ModelUnavailable", str(fault)) from None
                if not told and time.monotonic() > since + PATIENT_SECONDS:
                    told = True
                    await request.warn(
                        "ModelUnavailable", f"{fault}; trying for up to {self._settings.retry_seconds} s"
                    )
                if fault.busy_seconds is not None:
                    self._limiter.pause(min(fault.busy_seconds or pause, deadline - time.monotonic()))
                await asyncio.sleep(pause * random.uniform(0.5, 1))
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    async def _send(self, conversation: str, body: Json) -> Reply:
        with metrics.MODEL_QUEUE_DEPTH.labels(self.name).track_inprogress():
            await self._limiter.acquire()
        started = time.monotonic()
        try:
            # `post` skips the SDK's walk over every message, which at 100k tokens is four fifths of its CPU.
            response = await self._client.post(
                "/chat/completions",
                body=body,
                cast_to=httpx2.Response,
                options={"headers": {"X-Conversation-Id": conversation}},
            )
            reply = wire.parse_reply(response.content)
        except openai.APIStatusError as error:
            raise self._interpret(error, body) from None
        except ValueError as error:
            raise _TryAgain(
                f"{self._address} answered oddly ({error}): {self._without_key(response.text)[:300]}"
            ) from None
        except openai.APIConnectionError as error:
            raise _TryAgain(f"{self._address} gave no usable answer: {self._cause(error)}") from None
        finally:
            self._limiter.release()
        metrics.MODEL_REQUESTS.labels(self.name, "ok").inc()
        metrics.MODEL_SECONDS.labels(self.name).observe(time.monotonic() - started)
        metrics.TOKENS.labels(self.name, "prompt").inc(reply.usage.prompt_tokens)
        metrics.TOKENS.labels(self.name, "completion").inc(reply.usage.completion_tokens)
        return reply

    def _interpret(self, error: openai.APIStatusError, body: Json) -> Exception:
        status, text = error.status_code, self._without_key(error.response.text)
        said = f"{self._address} answered {status}: {text[:400]}"
        overflow = status == 413 or (status != 429 and bool(wire.OVERFLOW.search(text)))
        if (status in PASSING_STATUSES or status >= 500) and not overflow and error.code != "insufficient_quota":
            retry_after = error.response.headers.get("retry-after", "")
            busy_seconds = float(retry_after) if retry_after.isdecimal() else 0
            return _TryAgain(said, busy_seconds=busy_seconds if status in (429, 503) else None)
        metrics.MODEL_REQUESTS.labels(self.name, "refused").inc()
        if status in (401, 403):
            return SetupError("ModelKeyRefused", f"the key in ${self._settings.api_key_env} was refused: {said}")
        if status == 404:
            return SetupError("UnknownModel", f"there is no model {body['model']!r}, or the URL lacks /v1: {said}")
        if "max_completion_tokens" in body and wire.REPLY_LIMIT.search(text):
            return _ReplyLimitRefused()
        return ContextOverflow(said) if overflow else SetupError("ModelRequestRefused", said)

    def _cause(self, error: Exception) -> str:
        return self._without_key(str(error.__cause__ or "") or str(error))

    def _without_key(self, text: str) -> str:
        """Some servers quote the key that they refuse. Very short ones are placeholders, and occur in plain words."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text
