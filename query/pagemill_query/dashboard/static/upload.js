// Uploading files and folders, and watching the backlog drain.

import { collections, get, mayWrite, post, session } from "./api.js";
import { card, el, failure, field, fill, link, notice, number, pause, terms } from "./dom.js";

const BATCH_FILES = 50;
const BATCH_BYTES = 8e6;
const SAMPLES = 120;
// What `pagemill add` also leaves out: hidden files, dependencies and likely secrets.
const LEFT_OUT = /(^|\/)(\.[^/]+|node_modules|vendor|dist|__pycache__|id_(rsa|dsa|ecdsa|ed25519))(\/|$)|\.(pem|key|p12|pfx|env|lock)$/;

async function filesBelow(entry) {
  const key = entry.fullPath.slice(1);
  if (entry.isFile) return [{ key, file: await new Promise((resolve, reject) => entry.file(resolve, reject)) }];
  if (LEFT_OUT.test(key)) return [{ key }];
  const [reader, found] = [entry.createReader(), []];
  // A folder gives its entries a hundred at a time.
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    found.push(await Promise.all(some.map(filesBelow)));
  }
  return found.flat(2);
}

function* batches(files) {
  let [batch, bytes] = [[], 0];
  for (const one of files) {
    if (batch.length === BATCH_FILES || (batch.length && bytes + one.file.size > BATCH_BYTES)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(one);
    bytes += one.file.size;
  }
  if (batch.length) yield batch;
}

async function sendBatch(collection, batch) {
  const body = new FormData();
  body.append("collection", collection);
  body.append("notes", JSON.stringify(batch.map(({ key }) => ({ key }))));
  for (const { file } of batch) body.append("file", file, "file");
  for (;;) {
    try {
      return await post("upload", body);
    } catch (error) {
      if (error.code !== "RATE_LIMITED") throw error;
      await pause(1000 * (error.wait || 1));
    }
  }
}

/** Why each of these keys has no text. */
async function unread(collection, keys) {
  const reasons = [];
  for (const state of ["failed", "skipped"]) {
    let cursor;
    do {
      const page = await get("documents", { collection, state, cursor, limit: 1000 });
      const own = page.documents.filter(({ key }) => keys.has(key));
      reasons.push(...own.map(({ key, error }) => (state === "failed" ? error : `${key} was skipped: ${error}`)));
      cursor = page.nextCursor;
    } while (cursor);
  }
  return reasons;
}

async function upload(collection, given, output) {
  const files = given.filter(({ key }) => !LEFT_OUT.test(key));
  const [bar, status] = [el("progress", { max: files.length || 1, value: 0, "aria-label": "Progress" }), el("p", { role: "status" })];
  const problems = [];
  fill(output, bar, status);
  for (const batch of batches(files)) {
    fill(status, `Sent ${bar.value} of ${files.length}…`);
    problems.push(...(await sendBatch(collection, batch)).documents.filter((row) => row.error).map((row) => row.error.message));
    bar.value += batch.length;
  }
  for (let left = { pending: files.length }; left.pending; ) {
    bar.value = Math.max(files.length - left.pending, 0);
    fill(status, `Converted ${bar.value} of ${files.length}…`);
    left = await get("wait", { collection, timeout: 1, before: left.before });
  }
  const keys = new Set(files.map(({ key }) => key));
  if (files.length > problems.length) problems.push(...(await unread(collection, keys)));
  const left = given.length > files.length && ` Left out ${given.length - files.length} hidden, dependency or secret files.`;
  fill(
    output,
    notice(`${files.length - problems.length} of ${files.length} files are in ${collection}.`, left, " ", link("search", { c: collection }, "Search them"), "."),
    problems.map((message) => failure({ message })),
  );
}

function dropZone(known, chosen) {
  const output = el("div");
  const target = field("Collection", { value: chosen ?? "uploads", list: "known" });
  const start = async (files) => {
    try {
      await upload(target.querySelector("input").value.trim(), await files, output);
    } catch (error) {
      fill(output, failure(error));
    }
  };
  const onchange = ({ target: input }) => {
    start([...input.files].map((file) => ({ key: file.webkitRelativePath || file.name, file })));
    input.value = "";
  };
  const ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    start(Promise.all(dropped.map(([entry, file]) => (entry ? filesBelow(entry) : { key: file.name, file }))).then((lists) => lists.flat()));
  };
  const ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("over");
  };
  const zone = el(
    "div.card.drop",
    { ondrop, ondragover, ondragleave: () => zone.classList.remove("over") },
    el("p", {}, "Drop files or folders here, or choose them."),
    el("div.row", {}, target, field("Files", { type: "file", multiple: true, onchange }), field("A folder", { type: "file", webkitdirectory: true, onchange })),
    el("datalist", { id: "known" }, known.filter((one) => !one.readOnly).map(({ name }) => el("option", { value: name }))),
  );
  return [zone, output];
}

function plot(kind, title, values) {
  const top = Math.max(...values, 1);
  const points = values.map((value, at) => `${600 - ((values.length - 1 - at) * 600) / SAMPLES},${140 - (115 * value) / top}`);
  const picture = el(
    kind,
    { viewBox: "0 0 600 150", role: "img", "aria-label": `${title}: ${values.at(-1)} now` },
    el("line", { x1: 0, x2: 600, y1: 140, y2: 140 }),
    el("text", { x: 0, y: 14 }, `peak ${number(Math.max(...values))} in two minutes`),
    el("polyline", { points: points.join(" ") }),
  );
  return card(title, picture);
}

async function watch(output, signal) {
  let [backlog, rates, before] = [[], [], null];
  for (; ; await pause(1000, signal)) {
    try {
      const status = await get("status", {}, signal);
      const now = { done: status.indexed + status.failed + status.skipped, time: performance.now() };
      const rate = before ? Math.round((1000 * Math.max(now.done - before.done, 0)) / (now.time - before.time)) : 0;
      [backlog, rates, before] = [[...backlog.slice(-SAMPLES), status.queued + status.searchable], [...rates.slice(-SAMPLES), rate], now];
      const figures = ["queued", "searchable", "indexed", "failed"].map((state) => [state, number(status[state])]);
      const plots = [plot("svg.plot", "Backlog", backlog), plot("svg.plot.second", "Documents finished a second", rates)];
      fill(output, card("Documents", terms("dl.figures", figures)), el("div.halves", {}, plots));
    } catch (error) {
      fill(output, failure(error));
    }
  }
}

export async function activityView({ c }, signal) {
  const [activity, flower] = [el("div", {}, notice("Loading…")), session.identity.flowerUrl];
  watch(activity, signal).catch(() => {}); // It ends when the view is left.
  return [
    el("h1", {}, mayWrite("upload") ? "Upload" : "Activity"),
    mayWrite("upload") && dropZone(await collections(signal), c),
    activity,
    /^https?:\/\//.test(flower) && el("p", {}, el("a", { href: flower, rel: "noreferrer" }, "Watch the workers in Flower")),
  ];
}
