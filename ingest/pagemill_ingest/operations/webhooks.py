"""Making and ending webhooks."""

import base64
import secrets
from collections.abc import Callable

import msgspec

from pagemill_ingest.side import Writes, implements
from pagemill_ingest.webhooks import SECRET_PREFIX
from pagemill_shared.access.caller import Caller
from pagemill_shared.api import webhooks as api
from pagemill_shared.api.collections import Done
from pagemill_shared.errors import NotFound
from pagemill_shared.store.records import Collection, Webhook, new_id
from pagemill_shared.store.store import config_name


def _edit(writes: Writes, collection: Collection, edit: Callable[[list[Webhook]], list[Webhook]]) -> None:
    def changed(current: Collection) -> Collection | None:
        return (
            msgspec.structs.replace(current, webhooks=edit(current.webhooks)) if current.id == collection.id else None
        )

    writes.backends.store.change(config_name(collection.name), Collection, changed)


@implements(api.CREATE_WEBHOOK)
def create_webhook(writes: Writes, caller: Caller, request: api.CreateWebhookRequest) -> api.NewWebhook:
    from pagemill_shared.outbound import Outbound

    collection = writes.backends.collection(caller, request.collection)
    Outbound(writes.backends.settings).check(request.url)
    secret = SECRET_PREFIX + base64.b64encode(secrets.token_bytes(24)).decode()
    webhook = Webhook(new_id(), request.url, request.events, secret)
    _edit(writes, collection, lambda webhooks: [*webhooks, webhook])
    return api.NewWebhook(**msgspec.structs.asdict(webhook))


@implements(api.DELETE_WEBHOOK)
def delete_webhook(writes: Writes, caller: Caller, request: api.WebhookRequest) -> Done:
    collection = writes.backends.collection(caller, request.collection)
    if all(webhook.id != request.id for webhook in collection.webhooks):
        raise NotFound(f"{collection.name} has no webhook {request.id[:40]!r}. List its webhooks.")
    _edit(writes, collection, lambda webhooks: [webhook for webhook in webhooks if webhook.id != request.id])
    return Done("Ended the webhook.")
