import { signIn } from "../api.js";
import { field, form } from "../controls.js";
import { h } from "../dom.js";
import { go } from "../navigation.js";
import { brand } from "../sidebar.js";

/** A link only fills the key in: if it signed in by itself, any site could put the reader in another account. */
export function signInPage(linkedKey) {
  const key = h("input", { type: "password", required: true, autofocus: true, autocomplete: "current-password" });
  key.value = linkedKey ?? "";
  const hint = linkedKey
    ? "Your link has filled in the key."
    : ["The first ", h("code", "tamiz serve"), " prints the admin key. Anyone else gets a key from the admin."];
  const submit = async () => {
    await signIn(key.value.trim());
    go();
  };
  return h(
    "main.sign-in",
    h("h1.brand", brand()),
    h("p.muted", "Say what you care about. It sifts the stream, and learns from every thumb."),
    h("div.panel", form("Sign in", submit, field("Key", key, hint))),
  );
}
