// A document as it was written. The service has sanitised its HTML; here it is parsed into an inert
// document, and only known elements are built from that, so that nothing loads or runs.

import { button } from "./controls.js";
import { externalLink, h, webAddress } from "./dom.js";
import { count } from "./format.js";
import { marked } from "./highlight.js";

const MAX_TEXT_LENGTH = 200_000;
const MAX_DEPTH = 60;
const BLOCKS = "blockquote caption dd div dl dt figcaption figure h3 h4 h5 h6 li ol p table td th ul".split(" ");
const OTHERS = "b br cite code del em hr i ins kbd pre q s small strong sub sup tbody tfoot thead tr u".split(" ");
const MEDIA = { audio: "Audio", video: "Video", image: "Image" };

const policy = globalThis.trustedTypes?.createPolicy("article", { createHTML: (html) => html });

function fileLink(url, kind) {
  const address = webAddress(url);
  return address && h("p.file", externalLink(url, `${MEDIA[kind] ?? "File"}: ${address.pathname.split("/").at(-1) || address.host}`));
}

/** A remote image would tell its server who reads what, so it waits for a click. */
function image(url, description) {
  const address = webAddress(url);
  function onclick(event) {
    event.preventDefault();
    placeholder.replaceWith(h("img", { referrerpolicy: "no-referrer", src: address.href, alt: description }));
  }
  const placeholder = address && h("button.image", { type: "button", onclick }, `Show image from ${address.host}`, description && `: ${description}`);
  return placeholder;
}

function rebuilt(node, words, depth = 0) {
  if (node.nodeType === Node.TEXT_NODE || depth > MAX_DEPTH) return marked(node.textContent, words);
  if (node.nodeType !== Node.ELEMENT_NODE) return null;
  // The card's title is the h2.
  const tag = node.localName.replace(/^h[12]$/, "h3");
  if (tag === "img") return image(node.getAttribute("src"), node.alt);
  if (tag === "audio" || tag === "video") return fileLink((node.querySelector("[src]") ?? node).getAttribute("src"), tag);
  const children = [...node.childNodes].map((child) => rebuilt(child, words, depth + 1));
  if (tag === "a") return externalLink(node.getAttribute("href"), children);
  if (BLOCKS.includes(tag)) return h(tag, { dir: "auto", colspan: node.colSpan, rowspan: node.rowSpan }, children);
  return OTHERS.includes(tag) ? h(tag, children) : children;
}

/** `words` is a pattern of what to mark, and `plain` may stand in for the text of one that has no HTML. */
export function articleBody({ html, text, author, enclosures }, words, plain) {
  const parsed = html && new DOMParser().parseFromString(policy?.createHTML(html) ?? html, "text/html");
  const shown = text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}…` : text;
  const body = h(
    "div.story",
    { dir: "auto" },
    parsed ? rebuilt(parsed.body, words) : h("p.text.whole", { dir: "auto" }, plain ?? marked(shown, words)),
    enclosures.map(({ url, type }) => (type?.startsWith("image/") ? image(url, "") : fileLink(url, type?.split("/")[0]))),
  );
  const waiting = body.querySelectorAll("button.image");
  const showAll = button(`Show ${count(waiting.length, "image")}`, () => (showAll.remove(), waiting.forEach((each) => each.click())), "link");
  return [h("p.byline", author && h("span", "By ", h("bdi", author)), waiting.length > 1 && showAll), body];
}
