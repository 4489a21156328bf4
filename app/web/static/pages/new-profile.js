import { call, get, route } from "../api.js";
import { field, form } from "../controls.js";
import { h } from "../dom.js";
import { go, profilePlace } from "../places.js";
import { preview } from "../preview.js";

/** The first words of a sentence's first clause, without a short one such as "and" left hanging. */
function nameFrom(sentence) {
  const [clause] = sentence.split(/[:,;.!?](?:\s|$)/);
  const words = (clause.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).slice(0, 3);
  while (words.length > 1 && /^[a-z]{1,3}$/.test(words.at(-1))) words.pop();
  return [...words.join(" ")].slice(0, 40).join("").trim();
}

async function refuseIfTaken(path, id) {
  const taken = await get(path).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  if (taken) throw new Error(`You already have a profile called “${id}”. Choose another name.`);
}

export function newProfile({ profiles, signal }) {
  const placeholder = "Railways: train delays, new lines, fares and timetables";
  const sentence = h("textarea", { rows: 3, required: true, autofocus: true, placeholder, dir: "auto" });
  const name = h("input", { maxlength: 200, pattern: String.raw`[^\/]*[^\/.\s][^\/]*`, title: "A name with no slash" });
  sentence.addEventListener("input", () => (name.placeholder = nameFrom(sentence.value)));
  const draft = () => (sentence.value.trim() ? { description: sentence.value.trim() } : null);

  async function make() {
    const id = name.value.trim() || name.placeholder;
    if (!id || !draft()) throw new Error("Say in a few words what you want to read.");
    await refuseIfTaken(route("profiles", id), id);
    await call("PUT", route("profiles", id), { body: draft() });
    go(profilePlace(id));
  }

  const fields = form(
    "Make the profile",
    make,
    field("What do you want to read?", sentence, "One sentence is enough, in any language. Your thumbs do the rest."),
    field("Name", name),
  );
  const welcome = profiles.length ? "" : "Welcome. ";
  return [
    h("p.description", `${welcome}A profile is one interest of yours. Other readers never see it.`),
    h("div.panel", fields),
    preview(fields, draft, signal),
  ];
}
