// One line at the foot of the page that says what just happened. Screen readers announce it.

import { fill, h } from "./dom.js";

const SECONDS = 12;
const container = document.getElementById("toast");
let timer;

export function hideToast() {
  clearTimeout(timer);
  fill(container);
}

export function showToast(message, undo) {
  hideToast();
  const button = undo && h("button", { type: "button", onclick: () => (hideToast(), undo()) }, "Undo");
  fill(container, h("div.toast", h("span", message), button));
  timer = setTimeout(hideToast, SECONDS * 1000);
}

export function showWarning(message) {
  showToast(message);
  container.firstChild.classList.add("bad");
}

export function showError(error) {
  // A page that was left has stopped its own requests, and a refused key leads to the sign-in page.
  if (error.name !== "AbortError" && error.status !== 401) showWarning(error.message);
}
