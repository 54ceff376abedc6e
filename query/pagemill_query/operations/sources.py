"""Listing the sources that collections follow."""

from pagemill_query.side import Reads, implements
from pagemill_shared.access.caller import Caller
from pagemill_shared.api.collections import StatusRequest
from pagemill_shared.api.sources import LIST_SOURCES, Sources
from pagemill_shared.store.sources import sources_of


@implements(LIST_SOURCES)
def list_sources(reads: Reads, caller: Caller, request: StatusRequest) -> Sources:
    collections = reads.backends.collections(caller, [request.collection] if request.collection else [])
    if caller.filter:  # A source's address and problems name documents that the filter may hide.
        return Sources([])
    return Sources([source.info(one) for one in collections for source in sources_of(reads.backends.store, one)])
