// A symbol's callers and callees, and the file graph.

import { collections, get } from "./api.js";
import { address, card, choice, el, failure, field, form, link, noCollections, notice, scrolling, soft, submit, tag } from "./dom.js";

const RELATIONS = { callers: "Callers", callees: "Callees", tests: "Tests", references: "References" };
const [BOX, GAP, ROW, COLUMN_ROWS] = [230, 70, 34, 30];

function site(row) {
  const { collection: c, key, line, symbol } = row;
  const text = row.content.split("\n")[line - row.lines.start] ?? "";
  const place = link("document", { c, key, lines: `${line}:${line}` }, `${key}:${line}`);
  const within = symbol && soft(link("symbol", { c, name: symbol, path: key }, symbol));
  return el("li", {}, place, " ", within, row.certainty === "possible" && tag("possible"), el("pre", {}, text.trim()));
}

function definition({ collection: c, key, lines, symbol, content }) {
  const place = link("document", { c, key, lines: `${lines.start}:${lines.end}` }, `${key}:${lines.start}`);
  const shown = content.split("\n");
  const text = [...shown.slice(0, 25), ...(shown.length > 25 ? ["…"] : [])].join("\n");
  return card([symbol, " ", soft(place, " · ", link("graph", { c, key }, "File graph"))], el("pre", {}, text));
}

async function relations({ c, name, path }, signal) {
  try {
    const answer = await get("symbol", { collection: c, name, path, limit: 50 }, signal);
    const lists = Object.entries(RELATIONS).map(([kind, title]) =>
      card([title, " ", soft(answer.totals[kind])], answer[kind].length ? el("ul.plain", {}, answer[kind].map(site)) : soft("None were found.")),
    );
    return [answer.definitions.slice(0, 10).map(definition), el("div.halves", {}, lists)];
  } catch (error) {
    if (!["NOT_FOUND", "INVALID"].includes(error.code)) throw error;
    return failure(error);
  }
}

export async function symbolView(values, signal) {
  const names = (await collections(signal)).map((one) => one.name);
  if (!names.length) return [el("h1", {}, "Symbols"), noCollections()];
  const controls = form(
    (given) => (location.hash = address("symbol", given)),
    field("Name", { name: "name", value: values.name, placeholder: "Session.send", required: true, "data-focus": !values.name }, true),
    choice("Collection", "c", [["", "Any"], ...names], values.c),
    submit("Look up"),
  );
  const found = values.name ? await relations(values, signal) : notice("Name a function, class or method to see who calls it.");
  return [el("h1", {}, values.name ?? "Symbols"), controls, found];
}

/** What depends on the file stands to its left, and what it depends on to its right. */
function columnsOf(key, inward, outward) {
  const [columns, seen] = [new Map([[0, [key]]]), new Set([key])];
  const placed = [...outward.nodes.map((node) => [node, node.depth]), ...inward.nodes.map((node) => [node, -node.depth])];
  for (const [node, column] of placed.sort(([a], [b]) => a.depth - b.depth)) {
    if (!seen.has(node.key)) columns.set(column, [...(columns.get(column) ?? []), node.key]);
    seen.add(node.key);
  }
  return [...columns].sort(([a], [b]) => a - b).map(([, keys]) => keys);
}

function picture(values, columns, edges) {
  const height = Math.max(...columns.map((keys) => keys.length)) * ROW;
  const places = new Map(columns.flatMap((keys, column) =>
    keys.map((key, row) => [key, { x: column * (BOX + GAP) + 2, y: (height - keys.length * ROW) / 2 + row * ROW + ROW / 2 }]),
  ));
  const curves = edges.filter(({ from, to }) => places.has(from) && places.has(to)).map(({ from, to }) => {
    const [a, b] = [places.get(from), places.get(to)];
    return { from, to, path: el("path", { d: `M${a.x + BOX},${a.y} C${a.x + BOX + GAP / 2},${a.y} ${b.x - GAP / 2},${b.y} ${b.x},${b.y}` }) };
  });
  const boxes = [...places].map(([key, { x, y }]) => {
    const light = () => curves.forEach(({ from, to, path }) => path.classList.toggle("lit", from === key || to === key));
    return el(
      key === values.key ? "svg:a.centre" : "svg:a",
      { href: address("graph", { ...values, key }), "aria-label": key, onmouseenter: light, onfocus: light },
      el("title", {}, key),
      el("rect", { x, y: y - 13, width: BOX, height: 26, rx: 6 }),
      el("text", { x: x + 8, y: y + 4 }, key.length > 29 ? `…${key.slice(-28)}` : key),
    );
  });
  return el("svg.graph", { width: columns.length * (BOX + GAP) - GAP + 4, height }, curves.map(({ path }) => path), boxes);
}

export async function graphView({ c, key, depth = "1" }, signal) {
  if (!key) return [el("h1", {}, "Graph"), notice("This address names no file. ", link("collections", {}, "Choose one"), ", then its file graph.")];
  const [inward, outward] = await Promise.all(["in", "out"].map((direction) => get("code-graph", { collection: c, key, depth, direction }, signal)));
  const columns = columnsOf(key, inward, outward);
  const hidden = columns.reduce((sum, keys) => sum + Math.max(keys.length - COLUMN_ROWS, 0), 0);
  const drawn = picture({ c, key, depth }, columns.map((keys) => keys.slice(0, COLUMN_ROWS)), [...inward.edges, ...outward.edges]);
  return [
    el("h1", {}, key),
    form((given) => (location.hash = address("graph", { c, key, ...given })), choice("Hops", "depth", ["1", "2", "3"], depth), submit("Show"), link("document", { c, key }, "Open the file")),
    el("p.soft", {}, "Each file depends on those to its right. Choose one to move there."),
    el("div.card", {}, scrolling("File graph", drawn)),
    columns.length === 1 && notice("No file of this collection depends on this one, or the other way round."),
    hidden > 0 && notice(`${hidden} more files are not drawn. `, el("code", {}, "pagemill graph"), " lists them all."),
  ];
}
