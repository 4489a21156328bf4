import { CardList } from "../card-list.js";
import { h } from "../dom.js";
import { loader, whenEmpty } from "../queues.js";

export async function heldBack(context) {
  const list = new CardList(context, {
    load: loader(context.profile, "queue", { order: "held_back", group: true, passes: false }),
    explained: true,
    empty: whenEmpty(context, "Nothing is held back", "What the profile keeps from you will be listed here, with why."),
  });
  await list.refresh();
  const marks = ["Words are marked ", h("mark", "for"), " or ", h("mark.against", "against"), "."];
  return [h("p.lead", "What did not reach you, likeliest first. ", marks), list.element];
}
