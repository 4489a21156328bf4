import { call, find, route } from "../api.js";
import { field, form, nameInput, select } from "../controls.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { go, profilePlace } from "../places.js";
import { preview } from "../preview.js";
import { likeliestStream, mayAddFeeds, personalStream, streamTitle } from "../streams.js";

/** The first words of a sentence's first clause, without a short one such as "and" left hanging. */
function nameFrom(sentence) {
  const [clause] = sentence.split(/[:,;.!?](?:\s|$)/);
  const words = (clause.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).slice(0, 3);
  while (words.length > 1 && /^[a-z]{1,3}$/.test(words.at(-1))) words.pop();
  return [...words.join(" ")].slice(0, 40).join("").trim();
}

/** A reader with nothing to read and nowhere to add feeds starts on a stream of their own, made with the profile. */
function streamChoice(context) {
  const { me, streams, stream } = context;
  const choices = streams.map(({ name, documents }) => [name, `${streamTitle(me, name)}: ${count(documents, "document")}`]);
  const stranded = !me.stream && !streams.some((each) => each.documents > 0 || mayAddFeeds(each));
  if (stranded) choices.unshift(["", "My own feeds and files"]);
  return select(choices, stream?.name ?? (stranded ? "" : likeliestStream(context)?.name));
}

export function newProfile(context) {
  const { me, profiles, signal } = context;
  const placeholder = "Railways: train delays, new lines, fares and timetables";
  const sentence = h("textarea", { rows: 3, required: true, autofocus: true, placeholder, dir: "auto" });
  const [name, stream] = [nameInput(), streamChoice(context)];
  sentence.addEventListener("input", () => (name.placeholder = nameFrom(sentence.value)));
  const draft = () => (sentence.value.trim() ? { description: sentence.value.trim(), stream: stream.value } : null);

  async function make() {
    const id = name.value.trim() || name.placeholder;
    if (!id || !draft()) throw new Error("Say in a few words what you want to read.");
    const path = route("profiles", id);
    if (await find(path)) throw new Error(`You already have a profile called “${id}”. Choose another name.`);
    await call("PUT", path, { body: { ...draft(), stream: stream.value || (await personalStream(me)) } });
    go(profilePlace({ id }));
  }

  const fields = form(
    "Make the profile",
    make,
    field("What do you want to read?", sentence, "One sentence is enough, in any language. Your thumbs do the rest."),
    field("Name", name),
    stream.length > 1 && field("Read from", stream, "This cannot be changed later."),
  );
  const welcome = profiles.length ? "" : "Welcome. ";
  return [
    h("p.description", `${welcome}A profile is one interest of yours. Other readers see it only if you share it.`),
    h("div.panel", fields),
    preview(fields, draft, signal),
  ];
}
