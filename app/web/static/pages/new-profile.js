import { field, form, nameInput, select } from "../controls.js";
import { h } from "../dom.js";
import { withDraft } from "../drafts.js";
import { count } from "../format.js";
import { preview } from "../preview.js";
import { makeProfile } from "../profiles.js";
import { initialStream, mayAddFeeds, personalStream, streamTitle } from "../streams.js";

/** What people say before they name their subject, in English, Spanish, German, French, Swedish and Chinese. */
const LEAD_IN = new RegExp(
  String.raw`^\s*(?:${[
    String.raw`(?:i|we|show me|tell me|keep me|send me|please|quiero|me interesa|ich|je|jag)\b[^:,;.]{0,40}?\s(?:about|on|regarding|interested in|follow|sobre|acerca de|über|sur|om)\s`,
    String.raw`(?:(?:the )?latest )?(?:news|stories|articles|papers|updates|anything|everything|noticias|nachrichten|nyheter)\s(?:about|on|regarding|sobre|de|über|om)\s`,
    String.raw`(?:i|we)(?: would|['’]d)? (?:want|like|love|need)(?: to (?:read|see))?\s`,
    "我想(?:看|读|阅读|了解)(?:关于|有关)?",
  ].join("|")})(?:the\s)?`,
  "iu",
);

/** The first words of a sentence's subject, without a short one such as "and" left hanging. */
function nameFrom(sentence) {
  const [clause] = sentence.replace(LEAD_IN, "").split(/[:,;.!?](?:\s|$)/);
  const words = (clause.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).slice(0, 3);
  while (words.length > 1 && /^(?:[a-z]{1,2}|and|the|for|but|not|with|from|und|och|del)$/.test(words.at(-1))) words.pop();
  return [...words.join(" ")].slice(0, 40).join("").trim().replace(/^\p{Ll}+\b/u, (word) => word[0].toUpperCase() + word.slice(1));
}

/** A reader with nothing to read and nowhere to add feeds starts on a stream of their own, made with the profile. */
function streamChoice(context) {
  const { me, streams, stream } = context;
  const choices = streams.map(({ name, documents }) => [name, `${streamTitle(me, name)}: ${count(documents, "document")}`]);
  const needsOwnStream = !me.stream && !streams.some((each) => each.documents > 0 || mayAddFeeds(each));
  if (needsOwnStream) choices.unshift(["", "My own feeds and files"]);
  return select(choices, stream?.name ?? (needsOwnStream ? "" : initialStream(context)?.name));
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
    await makeProfile(id, async () => ({ ...draft(), stream: stream.value || (await personalStream(me)) }));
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
    h("p.lead", `${welcome}A profile is one interest of yours. Only you, this Tamiz's admins and anyone you share it with can see it.`),
    h("div.panel", withDraft("new profile", fields)),
    preview(fields, draft, signal),
  ];
}
