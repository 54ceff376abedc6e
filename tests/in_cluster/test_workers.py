"""Workers, and what an operator sees of them."""

import base64
import itertools
import json

from laptop import Service, eventually, keys
from pagemill_shared.settings import DEFAULT_MODEL


def events(cluster, name):
    lines = cluster.log(name).read_text().splitlines(keepends=True)
    return [json.loads(line) for line in lines if line.startswith('{"time"') and line.endswith("}\n")]


def test_flower_shows_each_task_with_its_collection(cluster, front, ledger):
    flower, serial = Service(cluster.url("flower")), itertools.count()
    signed_in = {"Authorization": "Basic " + base64.b64encode(f"admin:{cluster.admin_key}".encode()).decode()}
    assert flower.send("GET", "/api/tasks").status_code == 401

    def seen():
        # Flower hears only what happens while it is connected, so each look follows a new task.
        ledger.write([f"watched-{next(serial)}.md"])
        front.settle(ledger.collection)
        tasks = flower.send("GET", "/api/tasks", headers=signed_in, taskname="pagemill.convert", state="SUCCESS")
        return [task for task in tasks.json().values() if f"'{ledger.collection}'" in (task["kwargs"] or "")]

    assert "'documents': 1" in eventually(seen)[0]["kwargs"]
    assert flower.send("GET", "/", headers=signed_in).status_code == 200


def test_embedding_has_its_own_queue_and_one_trace_follows_both_stages(cluster, front, collector, name):
    front.create(name, DEFAULT_MODEL)
    cluster.kill("embed")
    batch = front.upload(name, {"pets.md": "The kitten sleeps on the sofa.", "tax.md": "File the return by April."})
    assert keys(front.search(name, "kitten")) == ["pets.md"]
    assert front.get("/v1/status", collection=name)["searchable"] == 2
    cluster.start("embed")
    assert keys(front.search(name, "a young cat is napping", mode="dense"))[0] == "pets.md"

    def in_one_trace():
        spans = list(collector.spans)
        traces = {s.trace_id for s in spans if any(a.value.string_value == batch["batch"] for a in s.attributes)}
        return any({s.name for s in spans if s.trace_id == one} >= {"upload", "convert", "embed"} for one in traces)

    eventually(in_one_trace)


def test_metrics_and_logs_tell_of_the_queue_the_stages_and_the_failures(cluster, front, ledger, gate):
    name = ledger.collection
    batch = ledger.write(["held.md", "beside.md"], gate.ending)
    gate.wait_until_reached()
    eventually(lambda: (cluster.metric("ingest", 'pagemill_queue_depth{stage="convert"}') or 0) >= 2)
    eventually(lambda: cluster.metric("ingest", "pagemill_oldest_pending_seconds"))
    progress = front.get(f"/v1/batches/{batch}")
    assert (progress["done"], progress["total"]) == (False, 2)
    gate.open()
    front.upload(name, {"broken.pdf": b"%PDF-1.7 and no more"})
    cluster.service("query-1").search(name, "ledger")
    assert front.get(f"/v1/batches/{batch}")["states"] == {"indexed": 2}
    assert cluster.metric("convert", 'pagemill_failures_total{cause="document"}')
    assert cluster.metric("convert", 'pagemill_stage_seconds_count{stage="convert"}')
    assert cluster.metric("query-1", 'pagemill_request_seconds_count{operation="search",outcome="ok"}')
    logged = {(e["event"], e.get("key"), e.get("revision")) for e in events(cluster, "convert") if name in e.values()}
    assert logged >= {("document indexed", "held.md", 1), ("document failed", "broken.pdf", 1)}


def test_a_worker_finishes_the_file_in_hand_before_it_stops(cluster, front, ledger, gate):
    ledger.write(["held.md"], gate.ending)
    gate.wait_until_reached()
    worker = cluster.processes["convert"]
    worker.terminate()
    eventually(lambda: any(e["event"] == "draining" and e["pid"] == worker.pid for e in events(cluster, "convert")))
    gate.open()
    assert worker.wait(120) == 0
    assert ledger.listed()["held.md"]["state"] == "indexed"


def test_a_worker_that_outgrows_its_memory_starts_afresh_by_itself(cluster, front, ledger):
    cluster.kill("convert")
    with cluster.extra("worker --max-memory 1") as worker:
        ledger.write(["heavy.md"])
        eventually(lambda: [event["event"] for event in events(cluster, "extra")].count("working") >= 2)
        ledger.assert_sound()
        assert worker.poll() is None
