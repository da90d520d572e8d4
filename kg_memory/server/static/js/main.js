// Starts the page, and decides who may see it.

import { Refusal, signIn, signInFromLink, signedIn } from "./api.js";
import { $, FONT, toast } from "./dom.js";
import { makeExplorer } from "./explorer.js";
import { followAddress } from "./state.js";

const screen = document.body.dataset;

function askToSignIn(reason = "") {
  signIn(null);
  screen.screen = "sign-in";
  $("refusal").textContent = reason;
  $("sign-in").elements.token.focus();
}

/** Runs what the user asked for, and tells them if the server refused. */
async function attempt(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const starting = !["memory", "empty"].includes(screen.screen);
    if (error.status === 401) askToSignIn("That token is not valid. A sign-in link ends when its server stops.");
    else if (screen.screen === "sign-in") askToSignIn(error.message);
    else if (starting) [screen.screen, $("failure").textContent] = ["failed", error.message];
    else toast(error.message);
  }
}

signInFromLink();
await document.fonts.load(`1em ${FONT}`); // labels are measured before they are placed
const explorer = makeExplorer(attempt);

$("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const { token, user, reason } = Object.fromEntries(new FormData(event.target));
  signIn({ token: token.trim(), user, reason });
  attempt(async () => {
    await explorer.start();
    event.target.reset();
  });
});
$("retry").onclick = () => attempt(explorer.start);
$("sign-out").onclick = () => {
  signIn(null);
  location.replace(location.pathname); // a new page holds nothing of the last user
};
addEventListener("hashchange", () => (signInFromLink() ? location.reload() : followAddress()));

if (signedIn()) await attempt(explorer.start);
else askToSignIn();
