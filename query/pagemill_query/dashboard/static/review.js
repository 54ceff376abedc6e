// Documents that failed or converted badly.

import { collections, get, mayWrite, post } from "./api.js";
import { action, card, el, link, notice, reload, soft, tag } from "./dom.js";

const WEAK = JSON.stringify({ conversionConfidence: { lt: 0.5 } });
const LISTED = 200;

async function section({ name, readOnly }, signal) {
  const pages = await Promise.all([{ state: "failed" }, { filter: WEAK }].map((which) => get("documents", { collection: name, limit: LISTED, ...which }, signal)));
  const retry = (key) => async () => {
    await post("retry", { collection: name, keys: [key] });
    await get("wait", { collection: name, timeout: 20 });
    reload();
  };
  const retries = mayWrite("retry") && !readOnly;
  const rows = pages.flatMap((page) => page.documents).map(({ key, state, error, warnings, meta, revision }) =>
    card(
      [link("document", { c: name, key }, key), " ", soft(`${name}, revision ${revision}`), tag(state === "failed" ? state : `confidence ${meta.conversionConfidence}`)],
      el("p", {}, error ?? (warnings.join(" ") || "Little of it could be read. Compare its text with the original.")),
      retries && action("Retry", retry(key), `Retry ${key}`),
    ),
  );
  const more = pages.some((page) => page.nextCursor) && notice("There are more. ", el("code", {}, "pagemill ls --state failed"), " lists them all.");
  return rows.length > 0 && [rows, more];
}

export async function reviewView(_, signal) {
  const sections = (await Promise.all((await collections(signal)).map((one) => section(one, signal)))).filter(Boolean);
  return [el("h1", {}, "Review"), sections.length ? sections : notice("Nothing needs a look. Failed and weak conversions appear here.")];
}
