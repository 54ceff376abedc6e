// Search as you type.

import { collections, post } from "./api.js";
import { address, card, choice, el, failure, field, fill, form, link, noCollections, notice, pause, soft, tag } from "./dom.js";

const FACETS = { kind: "Kind", language: "Language", extension: "Extension", tags: "Tags" };
const SHOWN_LINES = 9;
const WORD = /([\p{L}\p{N}\p{M}_]+)/u;

function excerpt(passage) {
  const matched = new Set(passage.explanation.matched);
  const matches = (word) => matched.has(word.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC"));
  const lines = passage.content.split("\n").filter((line) => line.trim());
  const first = Math.max(lines.findIndex((line) => line.split(WORD).some(matches)) - 1, 0);
  const start = Math.min(first, Math.max(lines.length - SHOWN_LINES, 0));
  const text = [passage.tableHeader, ...lines.slice(start, start + SHOWN_LINES)].filter(Boolean).join("\n");
  const pieces = text.split(WORD).map((piece) => (matches(piece) ? el("mark", {}, piece) : piece));
  return el(passage.meta.kind === "code" || text.startsWith("|") ? "pre" : "p.prose", {}, pieces);
}

function result(passage, showCollection) {
  const { collection: c, key, lines, symbol, pages } = passage;
  const place = link("document", { c, key, lines: `${lines.start}:${lines.end}` }, `${key}:${lines.start}`);
  const inside = symbol ? link("symbol", { c, name: symbol, path: key }, symbol) : passage.headings?.join(" › ");
  const tags = [showCollection && c, passage.part, pages && `page ${pages.start}`, passage.conversionConfidence < 0.5 && "weak conversion", passage.license];
  return el("article.card", {}, el("h2", {}, place, " ", soft(inside), tags.filter(Boolean).map(tag)), excerpt(passage));
}

function parseFilter(text) {
  try {
    if (/^\s*(\{|$)/.test(text)) return JSON.parse(text.trim() || "{}");
  } catch {
    // Told below.
  }
  throw new Error('The filter is not JSON yet. Write one such as {"path": {"prefix": "src/"}}.');
}

function facetCards(facets, filter, choose) {
  return Object.entries(FACETS).filter(([name]) => facets[name].length).map(([name, title]) =>
    card(title, facets[name].slice(0, 8).map(({ value, count }) => {
      const chosen = filter[name] === value;
      const onclick = () => choose({ ...filter, [name]: chosen ? undefined : value });
      return el("button.facet", { type: "button", "aria-pressed": String(chosen), onclick }, el("span", {}, value), soft(count));
    })),
  );
}

export async function searchView(values, signal) {
  const known = await collections(signal);
  if (!known.length) return [el("h1", {}, "Search"), noCollections()];
  const [results, facets, status] = [el("div"), el("div"), el("p.soft", { role: "status" })];
  let typing = new AbortController();
  signal.addEventListener("abort", () => typing.abort());

  function choose(filter) {
    controls.elements.filter.value = JSON.stringify(filter).replace(/^\{\}$/, "");
    controls.elements.q.focus();
    run();
  }

  async function run(delay = 0) {
    typing.abort();
    const own = (typing = new AbortController()).signal;
    const { q, c, mode, filter } = Object.fromEntries(new FormData(controls));
    try {
      await pause(delay, own);
      history.replaceState(null, "", address("search", { q, c, mode, filter }));
      if (!q.trim()) {
        [status, facets].forEach((part) => fill(part));
        return fill(results, notice('Ask in plain words, name an identifier, or quote an "exact phrase". Press / to come back here.'));
      }
      fill(status, "Searching…");
      const conditions = parseFilter(filter);
      const asked = { query: q, collection: c, mode, filter: conditions, top_k: 20, explain: true, fields: ["kind"], format: "passages" };
      const answer = await post("search", { ...asked, facets: Object.keys(FACETS) }, own);
      fill(status, `${answer.total} passage${answer.total === 1 ? "" : "s"}`, answer.pending > 0 && `. ${answer.pending} documents are still being indexed.`);
      fill(results, answer.notes.map((note) => notice(note)), answer.passages.map((passage) => result(passage, !c && known.length > 1)));
      fill(facets, facetCards(answer.facets, conditions, choose));
    } catch (error) {
      if (own.aborted) return;
      fill(status);
      fill(results, failure(error));
    }
  }

  const controls = form(
    () => run(),
    field("Search", { name: "q", type: "search", value: values.q, placeholder: "how are retries scheduled", "data-focus": true }, true),
    choice("Collection", "c", [["", "All"], ...known.map((one) => one.name)], values.c),
    choice("Mode", "mode", ["hybrid", "keyword", "dense", "rerank"], values.mode),
    field("Filter", { name: "filter", value: values.filter, placeholder: '{"path": {"prefix": "src/"}}' }),
  );
  controls.setAttribute("role", "search");
  controls.addEventListener("input", () => run(150));
  run();
  return [el("h1.unseen", {}, "Search"), controls, status, el("div.columns", {}, results, facets)];
}
