import { download, profileRoute } from "../api.js";
import { atomPanel } from "../atom.js";
import { button, field, panel, select } from "../controls.js";
import { h } from "../dom.js";
import { notificationsPanel } from "../notifications.js";
import { webhooksPanel } from "../webhooks.js";

const FORMATS = [["csv", "CSV, for spreadsheets"], ["ris", "RIS, for reference managers"], ["jsonl", "JSON Lines"]];

function downloadPanel(profile) {
  const format = select(FORMATS);
  const save = (list, name) => () =>
    download(profileRoute(profile, "export"), { list, format: format.value }, `${profile.id} ${name}.${format.value}`);
  const buttons = [button("Download the matches", save("matches", "matches")), button("Download the votes", save("labels", "votes"))];
  return panel("Download", field("Format", format), h("div.actions", buttons));
}

export async function outputs(context) {
  const { profile } = context;
  const panels = [notificationsPanel(context), atomPanel(profile), !profile.shared && webhooksPanel(context)];
  return [await Promise.all(panels), downloadPanel(profile)];
}
