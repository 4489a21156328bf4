// Keyboard shortcuts, and the legend that names them.

import { h } from "./dom.js";

const REPEATABLE = ["j", "k"];

/** `shortcuts` holds [keys, description, action(key)]. They work while `element` is on the page. Gives the legend. */
export function listenForKeys(element, signal, shortcuts) {
  function onKey(event) {
    const elsewhere = !element.isConnected || element.closest("[aria-busy]") || event.target.matches("input, textarea, select");
    if (elsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
    // With Caps Lock the letter is a capital, and on a Cyrillic or Arabic layout only the key's position identifies it.
    const key = /^[ -~]$/.test(event.key) ? event.key.toLowerCase() : event.code.replace(/^(Key|Digit)/, "").toLowerCase();
    const [, , action] = shortcuts.find(([keys]) => keys.split(" ").includes(key)) ?? [];
    // A key that is held down may move, but never vote.
    if (!action || (event.repeat && !REPEATABLE.includes(key))) return;
    event.preventDefault();
    action(key);
  }
  addEventListener("keydown", onKey, { signal });
  return h("p.legend", shortcuts.map(([keys, description]) => h("span", keys.split(" ").map((key) => h("kbd", key)), ` ${description}`)));
}
