"""The processes of a cluster, besides `serve`."""

import argparse
import contextlib
from collections.abc import Iterator

from pagemill._commands import Argument, Arguments, argument, command, positive
from pagemill_shared.errors import Invalid
from pagemill_shared.settings import load_settings

_QUEUES = ("convert", "embed", "urgent")
_HOST = argument("--host", default="127.0.0.1", metavar="H", help="Default: 127.0.0.1. Any other needs a key.")


def _port(default: int) -> Argument:
    return argument("--port", type=int, default=default, metavar="P", help=f"Default: {default}.")


def _queues(text: str) -> list[str]:
    if not set(names := text.split(",")) <= set(_QUEUES):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(_QUEUES)}, with commas between")
    return names


@contextlib.contextmanager
def _cluster_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise Invalid(f"{error.name} is not installed. Install pagemill with its `cluster` extra.") from None


@command(
    "worker",
    "Convert and embed what the queue holds.",
    argument(
        "--queues",
        type=_queues,
        default=["convert", "embed"],
        metavar="A,B",
        help="Of convert, embed, and urgent for the small changes of both. Default: convert,embed.",
    ),
    argument("--max-memory", type=positive, default=2048, metavar="MB", help="Start afresh above this. Default: 2048."),
    argument("--metrics-port", type=positive, metavar="P", help="Serve Prometheus metrics here. They need no key."),
    argument("--metrics-host", default="127.0.0.1", metavar="H", help="Default: 127.0.0.1."),
)
def worker(arguments: Arguments) -> None:
    with _cluster_extra():
        from pagemill._service.worker import work

    metrics = (arguments.metrics_host, arguments.metrics_port) if arguments.metrics_port else None
    work(load_settings(trust_folder=True), arguments.queues, arguments.max_memory, metrics)


@command("flower", "Watch the queue in a browser. Sign in as `admin`, with the admin key.", _HOST, _port(5555))
def flower(arguments: Arguments) -> None:
    with _cluster_extra():
        from pagemill._service.flower import serve_flower

    serve_flower(load_settings(trust_folder=True), arguments.host, arguments.port)


@command("index-server", "Stand in for a Qdrant server, on one machine.", _HOST, _port(6333))
def index_server(arguments: Arguments) -> None:
    from pagemill._service.index_server import serve_index

    serve_index(load_settings(trust_folder=True), arguments.host, arguments.port)
