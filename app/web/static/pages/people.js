import { all, call, post, route } from "../api.js";
import { button, empty, field, form, nameInput, panel, row, secretField, select } from "../controls.js";
import { fill, h } from "../dom.js";
import { ago, count } from "../format.js";
import { isAdmin } from "../streams.js";
import { showToast } from "../toast.js";

const ROLES = [["user", "Reader"], ["ingest user", "Reader who adds to the common stream"], ["admin", "Admin"], ["ingest", "Program that only posts documents"]];
const MAX_LISTED = 100;

export async function people({ me }) {
  if (!isAdmin(me)) return empty("For admins", "Only an admin can invite and remove people.");
  const [list, latest] = [h("div"), h("div.outcome")];
  const [name, role, note] = [nameInput({ required: true }), select(ROLES), h("input", { maxlength: 200, placeholder: "Phone" })];
  const finder = h("input", { type: "search", "aria-label": "Find a person", placeholder: "Find a person", oninput: draw });
  let users, keys;

  async function invite() {
    const { key, user } = await post("keys", { roles: role.value.split(" "), user: name.value.trim(), name: note.value.trim() });
    const link = new URL(`#key=${key}`, document.baseURI).href;
    fill(latest, role.value === "ingest" ? secretField("Key", key, "") : secretField("Sign-in link", link, `Send it to ${user} alone.`));
    name.value = note.value = "";
    await show();
  }

  function keyRow({ id, name: purpose, roles, stream, user, created_at }) {
    async function revoke() {
      const effect = id === me.id ? "You are signed in with it." : "The Atom links that it made end too.";
      if (!confirm(`Revoke this key of ${user}? ${effect}`)) return;
      await call("DELETE", route("keys", id));
      await show();
    }
    const facts = [new Map(ROLES).get(roles.join(" ")) ?? roles.join(", "), stream && `only ${stream}`, `made ${ago(created_at)}`, id === me.id && "in use here"];
    return row(purpose || `Key ${id}`, facts.filter(Boolean).join(" · "), button("Revoke", revoke));
  }

  function person({ user, profiles, streams }) {
    async function remove() {
      if (!confirm(`Remove ${user}, with their keys, streams, profiles and votes? This cannot be undone.`)) return;
      const kept = keys.get(user)?.filter(({ roles }) => roles.includes("admin") || !roles.includes("user")) ?? [];
      for (const { id } of kept) await call("DELETE", route("keys", id));
      // With those keys gone, nothing else may be left of them.
      await call("DELETE", route("users", user)).catch((error) => error.status === 404 || Promise.reject(error));
      await show();
      showToast(`Removed ${user}.`);
    }
    const head = row(user, `${count(profiles, "profile")} · ${count(streams, "stream")}`, user !== me.user && button("Remove", remove, "danger"));
    return h("section.panel.person", { "aria-label": user }, h("ul.rows", head, keys.get(user)?.map(keyRow)));
  }

  function draw() {
    const found = users.filter(({ user }) => user.toLowerCase().includes(finder.value.toLowerCase()));
    fill(list, found.slice(0, MAX_LISTED).map(person), found.length > MAX_LISTED && h("p.muted", "There are more. Type a name to find them."));
  }

  async function show() {
    const [everyone, everyKey] = await Promise.all([all("users"), all("keys")]);
    [users, keys] = [everyone, Map.groupBy(everyKey, ({ user }) => user)];
    finder.hidden = users.length < 12;
    draw();
  }

  await show();
  const fields = [field("Name", name, "A name that exists gets one more key."), h("div.pair", field("Role", role), field("Note", note))];
  return [panel("Invite someone", form("Make a key", invite, fields), latest), h("div.field", finder), list];
}
