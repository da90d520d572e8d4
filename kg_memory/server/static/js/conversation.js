// The box for asking and telling, and the result under it.

import { api, coalesced } from "./api.js";
import { $, el, fill, refill } from "./dom.js";
import { answerView, changedFacts, changesView } from "./result.js";
import { go, view, watch } from "./state.js";

const PROMPTS = { ask: "Ask about any time…", tell: "I moved to Turin last week…" };
const LABELS = { ask: "Your question", tell: "Your message" };
const SETTLE = 250; // milliseconds for which a slider must rest before the question is asked again

export function makeConversation({ onFact, onLit, onWrite, attempt }) {
  const [form, words] = [$("composer"), $("words")];
  let result = null;
  let [question, tab, resting] = [null, "answer", null];

  function setMode(mode) {
    form.elements.mode.value = mode;
    Object.assign(words, { placeholder: PROMPTS[mode], ariaLabel: LABELS[mode] });
  }

  function draw() {
    const onTab = (name) => {
      tab = name;
      draw();
      $("result").querySelector("[aria-selected=true]").focus();
    };
    const hooks = { onFact, onTab, onClose: () => (clear(), words.focus()) };
    $("result").hidden = !result;
    $("suggestions").hidden = Boolean(result);
    refill($("result"), result && (result.answer ? answerView(result, tab, hooks) : changesView(result, hooks)));
  }

  function show(next, facts) {
    result = next;
    draw();
    return onLit(facts);
  }

  function clear() {
    question = null;
    return show(null, []);
  }

  const answer = coalesced(async () => {
    const [asked, when] = [question, { as_of: view.on, known_at: view.known }];
    if (!asked) return;
    const [answer, recall] = await Promise.all([api.ask(asked, when), api.recall(asked, when)]);
    if (asked === question) await show({ question, when, answer, recall }, answer.facts);
  });

  function showChanges(said, changes) {
    question = null;
    $("panels").scrollTop = 0;
    onWrite();
    return show({ said, changes }, changedFacts(changes));
  }

  async function send(mode, text) {
    if (form.ariaBusy || !text) return;
    form.ariaBusy = "true";
    go({ fact: null });
    await attempt(async () => {
      if (mode === "tell") await showChanges(text, await api.tell(text));
      else {
        question = text;
        $("panels").scrollTop = 0;
        await answer();
      }
      if (words.value.trim() === text) words.value = ""; // after a failure the words are still there
    });
    form.ariaBusy = null;
  }

  /** Questions that this memory can answer, so that nobody faces an empty box. */
  function suggest(scene, own) {
    const of = (relation) => own.filter((link) => link.relation === relation && !link.negated && !link.hidden);
    const home = of("lives_in").find((link) => link.status === "current");
    const job = of("works_at").find((link) => link.valid_from_basis === "stated" && link.valid_to_basis === "stated");
    const questions = scene.centre !== scene.me ? [] : [
      home && (of("lives_in").some((link) => link.status === "past") ? `Where did I live before ${home.object}?` : "Where do I live?"),
      job && `How long did I work at ${job.object}?`,
    ];
    fill($("suggestions"), questions.map((text) => text && el("button", { onclick: () => send("ask", text) }, text)));
  }

  form.addEventListener("change", ({ target }) => target.name === "mode" && setMode(target.value));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send(form.elements.mode.value, words.value.trim());
  });
  words.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  // An example is only offered: nothing made up is stored unless the user sends it.
  for (const example of $("examples").children) {
    example.onclick = () => {
      setMode("tell");
      words.value = example.textContent;
      words.focus();
    };
  }
  watch(["on", "known"], () => {
    clearTimeout(resting);
    if (question) resting = setTimeout(() => attempt(answer), SETTLE);
  });
  setMode("ask");

  return { setMode, suggest, clear, showChanges };
}
