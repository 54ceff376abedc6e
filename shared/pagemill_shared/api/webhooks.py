"""Webhooks."""

from typing import Annotated, Any, Literal

from pagemill_shared.api.collections import Done
from pagemill_shared.api.operation import Answer, InCollection, Operation
from pagemill_shared.settings import about

Event = Literal["document.indexed", "document.failed", "document.deleted", "batch.finished"]


class CreateWebhookRequest(InCollection, kw_only=True):
    url: Annotated[str, about("Where events are posted.", max_length=2000)]
    events: Annotated[list[Event], about("Default: all.")] = []


class WebhookRequest(InCollection, kw_only=True):
    id: str


class WebhookInfo(Answer, kw_only=True):
    id: str
    url: str
    events: list[Event]


class NewWebhook(WebhookInfo, kw_only=True):
    secret: str
    """Signs each delivery. Shown this once."""


class Webhooks(Answer):
    webhooks: list[WebhookInfo]


_ADMIN: dict[str, Any] = {"role": "admin", "toolset": "admin", "tool": True}

CREATE_WEBHOOK = Operation(
    "create_webhook",
    "POST /v1/webhooks",
    CreateWebhookRequest,
    NewWebhook,
    "Post a collection's events to a URL, signed.",
    writes=True,
    **_ADMIN,
)
LIST_WEBHOOKS = Operation(
    "list_webhooks", "GET /v1/webhooks", InCollection, Webhooks, "A collection's webhooks.", **_ADMIN
)
DELETE_WEBHOOK = Operation(
    "delete_webhook", "DELETE /v1/webhooks", WebhookRequest, Done, "End a webhook.", writes=True, **_ADMIN
)
