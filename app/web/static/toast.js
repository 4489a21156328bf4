// One line at the foot of the page that says what just happened. Screen readers announce it.

import { fill, h } from "./dom.js";

const SECONDS = 12;
const place = document.getElementById("toast");
let timer;

export function hush() {
  clearTimeout(timer);
  fill(place);
}

export function say(message, undo) {
  hush();
  const button = undo && h("button", { type: "button", onclick: () => (hush(), undo()) }, "Undo");
  fill(place, h("div.toast", h("span", message), button));
  timer = setTimeout(hush, SECONDS * 1000);
}

export function warn(message) {
  say(message);
  place.firstChild.classList.add("bad");
}

export function complain(error) {
  // A page that was left has stopped its own requests, and a refused key leads to the sign-in page.
  if (error.name !== "AbortError" && error.status !== 401) warn(error.message);
}
