import { field, form, nameInput } from "../controls.js";
import { h } from "../dom.js";
import { go, sourcesUrl } from "../navigation.js";
import { COMMON, makeStream } from "../streams.js";

export function newStream({ me }) {
  if (me.stream) return h("p.description", "This key is confined to one stream, and cannot make another.");
  const name = nameInput({ required: true, autofocus: true });
  async function make() {
    const id = name.value.trim();
    const made = id !== COMMON && (await makeStream(me, id));
    if (!made) throw new Error(`There is already a stream called “${id}”. Choose another name.`);
    go(sourcesUrl(made.name));
  }
  return [
    h("p.description", "A stream keeps some feeds and files apart from the rest. It is private until you share it."),
    h("div.panel", form("Make the stream", make, field("Name", name, "It cannot be changed later."))),
  ];
}
