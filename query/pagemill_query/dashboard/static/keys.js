// Making and revoking keys.

import { get, mayWrite, post, remove, session } from "./api.js";
import { action, choice, el, field, fill, form, notice, submit, table } from "./dom.js";

export async function keysView(_, signal) {
  const [listing, made] = [el("div"), el("div")];

  async function list() {
    const revoke = (name) => async () => {
      if (!confirm(`Revoke ${name}? Whoever holds it loses access within seconds.`)) return;
      await remove("keys", { name });
      await list();
    };
    const revokes = mayWrite("revoke_key");
    const rows = (await get("keys", {}, signal)).keys.map(({ name, role, collections, filter, expires }) => [
      name,
      role,
      [collections?.join(", ") ?? "all", filter && ` where ${JSON.stringify(filter)}`],
      expires ? new Date(expires).toLocaleDateString() : "never",
      ...(revokes ? [action("Revoke", revoke(name), `Revoke ${name}`)] : []),
    ]);
    const headings = ["Name", "Role", "Collections", "Expires", ...(revokes ? ["Action"] : [])];
    fill(listing, rows.length ? el("div.card", {}, table("Keys", headings, rows)) : notice("There are no keys yet. Make one for each person and agent."));
  }

  async function create({ collections, ...values }) {
    const names = collections.split(/[\s,]+/).filter(Boolean);
    const { key } = await post("keys", { ...values, collections: names.length ? names : null });
    fill(made, notice("Copy this key now, since it is shown only once: ", el("code", {}, key)));
    await list();
  }

  await list();
  const making = form(
    create,
    field("Name", { name: "name", required: true }),
    choice("Role", "role", ["reader", "searcher", "operator", "admin"], "searcher"),
    field("Collections", { name: "collections", placeholder: "all" }),
    field("Expires", { name: "expires", placeholder: "never, or 90d" }),
    submit("Make a key"),
  );
  const off = !session.identity.keysOn && notice("Keys are off on this service. Set ", el("code", {}, "PAGEMILL_ADMIN_KEY"), " to turn them on.");
  return [el("h1", {}, "Keys"), off, mayWrite("create_key") && making, made, listing];
}
