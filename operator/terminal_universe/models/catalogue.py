"""The configured models, by name. A resource can only name one: it never supplies a URL or a key."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from terminal_universe.config.models import ModelSettings
from terminal_universe.models.endpoint import EndpointModel, Limiter


@asynccontextmanager
async def open_models(settings: dict[str, ModelSettings]) -> AsyncIterator[dict[str, EndpointModel]]:
    endpoints = {name: model.base_url.rstrip("/") for name, model in settings.items()}
    limiters = {
        url: Limiter(min(settings[name].concurrency for name in settings if endpoints[name] == url))
        for url in endpoints.values()
    }
    models = {name: EndpointModel(name, model, limiters[endpoints[name]]) for name, model in settings.items()}
    try:
        yield models
    finally:
        for model in models.values():
            await model.close()
