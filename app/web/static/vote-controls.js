// Votes on documents outside a profile's own lists: the reader chooses which profile they teach.

import { all, profileRoute } from "./api.js";
import { thumb, titleOf, VOTE_MESSAGES } from "./card.js";
import { field, select } from "./controls.js";
import { fill, h } from "./dom.js";
import { storeVote } from "./entries.js";
import { profileTitle } from "./profiles.js";
import { showError, showToast } from "./toast.js";

/** Gives the choice of a profile, and `thumbs(document)`. Both are empty where the stream has no profile. */
export async function voteControls({ me, profiles, lastProfile }, stream) {
  const taught = profiles.filter((each) => each.stream === stream.name && !each.review);
  if (!taught.length) return { thumbs: () => null };
  const names = taught.map((each, at) => [at, profileTitle(each)]);
  const [choice, containers] = [select(names, Math.max(taught.indexOf(lastProfile), 0)), new Map()];
  let profile, votes;

  async function choose() {
    const chosen = taught[choice.value];
    const labels = await all(profileRoute(chosen, "labels"));
    if (chosen !== taught[choice.value]) return;
    const own = labels.filter(({ by, set_aside, weight }) => by === me.user && !set_aside && weight === 1);
    [profile, votes] = [chosen, new Map(own.map(({ document, relevant }) => [document, relevant]))];
    for (const content of containers.keys()) draw(content);
  }

  async function vote(content, wanted) {
    const [{ id }, own] = [profile, votes];
    const relevant = own.get(content.id) === wanted ? null : wanted;
    await storeVote({ profile, document: content, own: relevant });
    own.set(content.id, relevant);
    draw(content).children[wanted ? 0 : 1].focus();
    showToast(`${VOTE_MESSAGES.get(relevant)} “${titleOf(content)}” in ${id}`);
  }

  function draw(content) {
    const press = (relevant) => vote(content, relevant).catch(showError);
    return fill(containers.get(content), [true, false].map((side) => thumb(side, votes.get(content.id), press)));
  }

  function thumbs(content) {
    containers.set(content, h("div.thumbs"));
    return draw(content);
  }

  choice.addEventListener("change", () => choose().catch(showError));
  await choose();
  return { choice: field("Thumbs teach", choice), thumbs };
}
