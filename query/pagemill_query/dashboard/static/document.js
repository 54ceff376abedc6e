// One document: its text at the hit, its metadata, warnings and revisions, and a PDF's own page.

import { get, mayRead, mayWrite, post, request } from "./api.js";
import { action, address, card, el, link, notice, reload, scrolling, soft, terms } from "./dom.js";

const WINDOW = 1500;
const PDF_SHOWN_BYTES = 60e6;
const TAGS = new Set("p ul ol li blockquote pre code em strong s a br hr table thead tbody tr th td".split(" "));

/** A path leads to another document of the collection. */
function target(href, { collection, key }) {
  if (/^(https?|mailto):/i.test(href)) return { href, rel: "noopener noreferrer", target: "_blank" };
  try {
    const base = `file:///${key.split("/").map(encodeURIComponent).join("/")}`;
    const linked = /^https?:/.test(key) ? new URL(href, key).href.split("#")[0] : decodeURIComponent(new URL(href, base).pathname.slice(1));
    return { href: address("document", { c: collection, key: linked }) };
  } catch {
    return {};
  }
}

function built(node, hit, page) {
  if (typeof node === "string") return node;
  // The page has its own h1.
  const heading = /^h[1-6]$/.test(node.tag) && `h${Math.min(Number(node.tag[1]) + 1, 6)}`;
  const outward = node.href ? target(node.href, page) : {};
  const element = el(heading || (TAGS.has(node.tag) ? node.tag : "span"), { ...outward, start: node.start }, node.children.map((child) => built(child, hit, page)));
  const leaf = heading || ["p", "pre", "tr"].includes(node.tag);
  if (leaf && node.lines && node.lines[0] <= hit.end && node.lines[1] >= hit.start) element.classList.add("hit");
  return node.tag === "table" ? scrolling("Table", element) : element;
}

function sourceLines(page, hit) {
  return el("pre.source", {}, page.content.split("\n").map((text, offset) => {
    const line = page.lines.start + offset;
    return el(line >= hit.start && line <= hit.end ? "span.hit" : "span", { "data-line": line }, text);
  }));
}

async function originalUrl(where, type, signal) {
  const bytes = await (await request("GET", "original", { query: where, signal })).arrayBuffer();
  const url = URL.createObjectURL(new Blob([bytes], { type }));
  signal.addEventListener("abort", () => URL.revokeObjectURL(url));
  return url;
}

function pdfPage(where, page, hit, signal) {
  const shown = page.pages.findLast(([line]) => line <= Math.max(hit.start, 1))?.[1] ?? 1;
  const frame = el("iframe", { title: `Page ${shown} of the original` });
  // The type is ours, not the file's, so it can only ever open in the PDF viewer.
  originalUrl(where, "application/pdf", signal).then(
    (url) => (frame.src = `${url}#page=${shown}&navpanes=0&view=FitH`),
    () => frame.replaceWith(notice("The original cannot be shown. Download it instead.")),
  );
  return frame;
}

function sidebar(page, revisions, where, signal) {
  const { collection, key } = where;
  const download = async () => el("a", { href: await originalUrl(where, "application/octet-stream", signal), download: key.split("/").pop() }).click();
  const restore = (revision) => async () => {
    await post("restore-revision", { collection, key, revision });
    location.hash = address("document", { c: collection, key });
    reload();
  };
  const latest = revisions.at(-1).revision;
  const revisionRow = ({ revision, written, deleted }) => el(
    "li",
    {},
    deleted ? `Deleted (${revision})` : link("document", { c: collection, key, revision }, `Revision ${revision}`),
    " ",
    soft(new Date(written).toLocaleString()),
    revision === page.revision && revision !== latest && mayWrite("restore_revision") && action("Restore", restore(revision)),
  );
  const shown = Object.entries(page.meta).map(([name, value]) => [name, typeof value === "object" ? JSON.stringify(value) : String(value)]);
  return el(
    "div",
    {},
    el("div.row", {}, action("Download", download), page.meta.language && mayRead("code_graph") && link("graph", { c: collection, key }, "File graph")),
    card("Metadata", terms("dl", [["collection", collection], ["state", page.state], ...shown])),
    card("Revisions", el("ul.plain", {}, revisions.slice(-50).reverse().map(revisionRow))),
  );
}

export async function documentView({ c, key, lines = "", revision, from }, signal) {
  if (!key) return [el("h1", {}, "Document"), notice("This address names no document. ", link("collections", {}, "Choose one"), ".")];
  const [start, end = start] = lines.split(":").map(Number);
  const hit = { start, end };
  let first = Number(from) || (start > WINDOW - 200 ? start - 200 : 1);
  const open = () => get("rendered", { collection: c, key, revision, lines: `${first}:${first + WINDOW - 1}` }, signal);
  // A link can outlive the lines that it names.
  const page = await open().catch((error) => {
    if (error.code !== "INVALID" || first === 1) throw error;
    first = 1;
    return open();
  });
  const where = { collection: page.collection, key, revision: page.revision };
  const { revisions } = await get("revisions", { collection: page.collection, key }, signal);
  const more = (line, text) => el("p", {}, link("document", { c, key, revision, lines, from: line }, text));
  const text = el(
    "article.card.document",
    {},
    first > 1 && more(Math.max(first - WINDOW, 1), "Earlier lines"),
    page.content ? (page.elements?.map((node) => built(node, hit, page)) ?? sourceLines(page, hit)) : "There is no text to show. Download the original.",
    page.lines.end < page.totalLines && more(page.lines.end + 1, "Later lines"),
  );
  const isPdf = page.meta.extension === "pdf" && page.meta.size < PDF_SHOWN_BYTES && page.state !== "failed";
  return [
    el("h1", {}, key),
    page.error && el("p.notice.bad", {}, page.error),
    page.state === "queued" && notice("This revision is still being converted. Reload in a moment."),
    page.totalLines > 0 && start > page.totalLines && notice(`It has no line ${start}. It may have changed since this link was made.`),
    page.warnings.map((warning) => notice(warning)),
    el("div.columns", {}, isPdf ? el("div.halves", {}, text, pdfPage(where, page, hit, signal)) : text, sidebar(page, revisions, where, signal)),
  ];
}
