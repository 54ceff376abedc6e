// Collections, their documents and sources, and the tokens saved.

import { collections, get, mayRead, mayWrite, post, remove } from "./api.js";
import { action, card, el, field, form, link, noCollections, notice, number, reload, submit, table, tag, terms } from "./dom.js";

async function documentsOf(c, cursor, signal) {
  const page = await get("documents", { collection: c, cursor, limit: 200 }, signal);
  const rows = page.documents.map(({ key, state, meta }) => [link("document", { c, key }, key), state, meta.kind ?? "", number(meta.size)]);
  const drop = async ({ typed }) => {
    if (typed !== c) throw new Error(`That is not its name. Type ${c} to delete it.`);
    await remove("collections", { collection: c });
    location.hash = "#/collections";
  };
  return [
    el("h1", {}, c),
    rows.length ? card("Documents", table("Documents", ["Key", "State", "Kind", "Bytes"], rows)) : notice("It has no documents yet. ", link("upload", { c }, "Upload some"), "."),
    page.nextCursor && el("p", {}, link("collections", { c, cursor: page.nextCursor }, "More documents")),
    mayWrite("delete_collection") && card("Delete this collection for good", form(drop, field("Type its name", { name: "typed", required: true }), submit("Delete"))),
  ];
}

export async function collectionsView({ c, cursor }, signal) {
  if (c) return documentsOf(c, cursor, signal);
  const [known, gain] = await Promise.all([collections(signal), mayRead("get_gain") && get("gain", { window: "7d" }, signal)]);
  const rows = known.map((one) => [
    [link("collections", { c: one.name }, one.name), one.readOnly && tag("read-only"), one.rebuilding && tag("rebuilding")],
    number(one.documents),
    one.model,
    one.description || [one.branch, one.commit.slice(0, 10)].filter(Boolean).join(" @ "),
  ]);
  const figures = gain && [["searches", gain.searches], ["tokens given", gain.tokensReturned], ["tokens saved against whole documents", gain.tokensSaved]];
  return [
    el("h1", {}, "Collections"),
    rows.length ? el("div.card", {}, table("Collections", ["Name", "Documents", "Model", "About"], rows)) : noCollections(),
    gain && card("The last seven days", terms("dl.figures", figures.map(([name, value]) => [name, number(value)]))),
  ];
}

export async function sourcesView(_, signal) {
  const { sources } = await get("sources", {}, signal);
  const then = (work) => async (values) => {
    await work(values);
    reload();
  };
  const rows = sources.map(({ collection, url, kind, pages, fetching, last }) => [
    url,
    link("collections", { c: collection }, collection),
    kind,
    number(pages),
    fetching || !last ? "fetching now" : [new Date(last.finished).toLocaleString(), ...last.problems].join(". "),
    ...(mayWrite("refresh_source")
      ? [[
          action("Refresh", then(() => post("sources/refresh", { collection, url })), `Refresh ${url}`),
          " ",
          action("Stop following", then(() => remove("sources", { collection, url, keep_documents: true })), `Stop following ${url}`),
        ]]
      : []),
  ]);
  const headings = ["Address", "Collection", "Kind", "Pages", "Checked", ...(mayWrite("refresh_source") ? ["Actions"] : [])];
  const adding = form(
    then((values) => post("sources", values)),
    field("A page, sitemap, feed or llms.txt", { name: "url", type: "url", required: true }, true),
    field("Collection", { name: "collection", required: true }),
    submit("Follow"),
  );
  return [
    el("h1", {}, "Sources"),
    mayWrite("add_source") && adding,
    rows.length ? el("div.card", {}, table("Sources", headings, rows)) : notice("No site is followed yet. A source keeps its pages in a collection, on a schedule."),
  ];
}
