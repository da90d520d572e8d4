// Joins the parts: loads what the view asks for, and hands it to the graph, the sliders, the bars and the panels.

import { api, coalesced } from "./api.js";
import { makeAxis } from "./axis.js";
import { makeClocks } from "./clocks.js";
import { makeConversation } from "./conversation.js";
import { $, count, el, fill, toast } from "./dom.js";
import { makeFilter } from "./filter.js";
import { makeGraph } from "./graph.js";
import { makeInspector } from "./inspector.js";
import { forgetScene, loadScene } from "./scene.js";
import { makeSearch } from "./search.js";
import { MOST, MOST_IDS, PAGE, go, view, watch } from "./state.js";
import { watchTheme } from "./theme.js";
import { makeTimeline } from "./timeline.js";

export function makeExplorer(attempt) {
  let scene, axis;
  let lit = []; // the facts of the last answer or message
  let pinned = view.fact ? [view.fact] : []; // facts to load although no open neighbourhood holds them

  const day = () => view.on ?? scene.today;
  const nodeOf = (id) => scene.nodes.find((node) => node.id === id);
  const chosen = () => nodeOf(view.entity) ?? nodeOf(scene.centre);
  const litIds = () => (view.fact ? [view.fact] : lit.map(({ id }) => id));
  const endsOf = (ids) => scene.links.filter(({ id }) => ids.includes(id))
    .flatMap((link) => [link.subject_id, link.object_id]);

  const load = coalesced(async () => {
    const before = scene;
    $("stage").ariaBusy = "true";
    try {
      scene = await loadScene(pinned);
    } finally {
      $("stage").ariaBusy = null;
    }
    if (scene === before) return showChoice();
    document.body.dataset.screen = scene.total ? "memory" : "empty";
    if (!scene.total) conversation.setMode("tell");
    $("whose").textContent = scene.user;
    axis = makeAxis(scene.presentLinks, scene.today);
    graph.show(scene, day());
    conversation.suggest(scene, scene.presentLinks.filter((link) => link.subject_id === scene.me));
    showExtent();
    showChoice();
  });

  function showExtent() {
    const [shown, unfinished] = [scene.links.filter((link) => !link.untold).length, scene.nodes.some((node) => node.more)];
    const more = () => go({ limit: Math.min(view.limit + PAGE, MOST) });
    fill($("extent"),
      shown < scene.total ? `${shown} of ${count(scene.total, "fact")}` : count(shown, "fact"),
      unfinished && view.limit < MOST && el("button.link", { onclick: more }, "Show more"));
  }

  function showChoice() {
    if (!scene) return;
    clocks.show(scene, axis);
    timeline.show(scene, axis, chosen());
    graph.mark(litIds(), view.entity);
    showDay();
  }

  function showDay() {
    if (!scene) return;
    graph.setDay(day());
    timeline.setDay(day(), litIds());
    inspector.showEntity(scene, chosen());
  }

  /** Makes sure that these facts are drawn, and in sight. */
  async function bringIn(ids) {
    const missing = ids.filter((id) => !scene.links.some((link) => link.id === id));
    pinned = [...new Set([...pinned, ...missing])].slice(-MOST_IDS);
    await load();
    graph.reveal(endsOf(ids));
    timeline.reveal();
  }

  function onEntity(id) {
    const opens = id !== scene.centre && (nodeOf(id)?.more ?? true) && !view.opened.includes(id);
    go({
      entity: id === scene.centre ? null : id,
      fact: null,
      opened: opens ? [...view.opened, id].slice(-MOST_IDS) : view.opened,
      relations: nodeOf(id) ? view.relations : [],
    });
    return attempt(async () => {
      if (opens) await load();
      const around = scene.links.filter((link) => link.subject_id === id && id !== scene.centre);
      graph.reveal([...around.map((link) => link.object_id), id]);
    });
  }

  const onFact = (id) => go({ fact: id });
  const onCentre = (id) => go({ centre: id, entity: null, fact: null, opened: [], limit: PAGE });

  function onWrite() {
    forgetScene();
    go({ known: null }); // what was just said cannot show in an earlier state of knowledge
    attempt(inspector.loadProposals);
  }

  /** A write by a button. The last answer goes, since it may quote what has just been hidden or erased. */
  const control = (write, after) => (id) => attempt(async () => {
    await write(id);
    onWrite();
    await after?.();
    await conversation.clear();
  });

  const graph = makeGraph({ onEntity, onFact, onNothing: () => go({ entity: null, fact: null }) });
  const clocks = makeClocks();
  const timeline = makeTimeline({ onFact });
  const conversation = makeConversation({
    attempt, onFact, onWrite,
    onLit(facts) {
      lit = facts;
      return attempt(() => bringIn(facts.map(({ id }) => id)));
    },
  });
  const inspector = makeInspector({
    attempt, onFact, onEntity, onCentre,
    hide: control(api.hide, () => inspector.loadFact()),
    restore: control(api.restore, () => inspector.loadFact()),
    approve: control(api.approve),
    forget: control(api.forget, () => (go({ fact: null }), toast("Forgotten."))),
    update: (id, text, correction) => attempt(async () => {
      const changes = await api.update(id, text, correction);
      go({ fact: null });
      await conversation.showChanges(text, changes);
    }),
  });
  makeSearch({ attempt, onEntity: (id) => onEntity(id).then(() => graph.focus(id)) });
  makeFilter({ attempt });
  watchTheme(graph.restyle);

  watch(["centre", "relations"], () => (pinned = []));
  watch(["centre", "opened", "relations", "limit", "known"], () => attempt(load));
  watch(["entity"], showChoice);
  watch(["fact"], () => (view.fact ? attempt(() => bringIn([view.fact])) : showChoice()));
  watch(["on"], showDay);
  addEventListener("resize", showChoice);
  // An assistant may have been writing while the page was out of sight.
  document.addEventListener("visibilitychange", () => {
    if (document.hidden || !scene) return;
    forgetScene();
    attempt(() => Promise.all([load(), inspector.loadProposals()]));
  });
  addEventListener("keydown", (event) => {
    const typing = event.target.matches("textarea, input:not([type=range], [type=radio], [type=checkbox])");
    if (typing || !scene || event.ctrlKey || event.metaKey) return;
    if (event.key === "/" || event.key === "?") {
      event.preventDefault();
      if (event.key === "?") conversation.setMode("ask");
      $(event.key === "/" ? "search" : "words").focus();
    } else if (event.key === "Escape") {
      if (view.fact || view.entity) go(view.fact ? { fact: null } : { entity: null });
      else conversation.clear();
    }
  });

  return {
    async start() {
      forgetScene();
      await load();
      graph.reveal(view.fact ? endsOf([view.fact]) : [view.entity]);
      await Promise.all([inspector.loadFact(), inspector.loadProposals()]);
    },
  };
}
