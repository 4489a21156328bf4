// Whom a stream or a profile is shared with.

import { button, field, form, panel, row, select } from "./controls.js";
import { fill, h } from "./dom.js";
import { showToast } from "./toast.js";

const ROLES = [["reader", "Reader"], ["writer", "Writer"]];

/**
 * `members()` gives a Map from each user to their role, and `save(members)` stores another.
 * `withRoles` offers readers and writers. `removal(user)` is what to ask before removing one.
 */
export function membersPanel({ owner, purpose, members, save, withRoles, removal }) {
  const list = h("ul.rows.members", { "aria-label": "Members" });
  const user = h("input", { required: true, maxlength: 200, autocapitalize: "off", spellcheck: "false" });
  const role = withRoles && select(ROLES);

  async function change(changed, said) {
    await save(changed);
    show();
    showToast(said);
  }

  async function add() {
    const name = user.value.trim();
    if (name === owner) throw new Error(`${name} is the owner. Give another user's name.`);
    if (!name || name.includes("/")) throw new Error("Give a user's name, which has no slash.");
    await change(members().set(name, withRoles && role.value), `Shared with ${name}.`);
    user.value = "";
  }

  function item([name, current], at) {
    const other = current === "reader" ? "writer" : "reader";
    async function switchRole() {
      await change(members().set(name, other), `${name} is now a ${other}.`);
      list.children[at].querySelector("button").focus();
    }
    async function remove() {
      if (!confirm(removal(name))) return;
      await change(new Map([...members()].filter(([each]) => each !== name)), `Removed ${name}.`);
      user.focus();
    }
    return row(name, current, withRoles && button(`Make ${other}`, switchRole), button("Remove", remove));
  }

  const show = () => fill(list, [...members()].map(item));
  show();
  const hint = "As it appears beside their “Sign out”. The spelling is not checked.";
  const fields = h("div.pair", field("User", user, hint), withRoles && field("Role", role));
  return panel("Share", h("p.muted", purpose), list, form("Share", add, fields));
}
