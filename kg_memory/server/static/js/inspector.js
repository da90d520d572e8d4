// The lower part of the side panel: the open fact if there is one, else what awaits approval and the chosen entity.

import { Refusal, api, coalesced } from "./api.js";
import { lookOn } from "./days.js";
import { $, el, refill } from "./dom.js";
import { entityPanel, proposalsPanel } from "./entity-panel.js";
import { factPanel } from "./fact-panel.js";
import { closeButton } from "./parts.js";
import { go, view, watch } from "./state.js";

export function makeInspector(hooks) {
  const panel = $("inspector");
  let proposals = { total: 0, facts: [] };
  let shown = {};

  function showEntity(scene, entity) {
    // While time plays, the list is made again only when a fact changes its standing.
    const standing = [!view.on, ...scene.links.map((link) => lookOn(link, view.on ?? scene.today))].join();
    const same = shown.scene === scene && shown.entity === entity && shown.standing === standing;
    shown = { scene, entity, standing };
    if (!same) drawEntity();
  }

  function drawEntity() {
    if (view.fact || !shown.scene) return;
    const onClose = () => go({ entity: null });
    draw(proposalsPanel(proposals, hooks), shown.entity && entityPanel(shown.scene, shown.entity, { ...hooks, onClose }));
  }

  function draw(...children) {
    const focused = panel.contains(document.activeElement);
    refill(panel, ...children);
    if (focused && !panel.contains(document.activeElement)) panel.focus({ preventScroll: true });
  }

  const loadFact = coalesced(async () => {
    const { fact, known } = view;
    if (!fact) return drawEntity();
    const onClose = () => go({ fact: null });
    let content;
    try {
      content = factPanel(await api.dossier(fact, known), { ...hooks, onClose, readOnly: Boolean(known) });
    } catch (error) {
      if (!(error instanceof Refusal) || error.status !== 404) throw error;
      const why = known ? "This had not been said by then." : "This fact is not in the memory.";
      content = el("div.heading", {}, el("p.note", {}, why), closeButton("Close the fact", onClose));
    }
    if (fact === view.fact) draw(content);
  });

  async function loadProposals() {
    proposals = await api.proposals();
    drawEntity();
  }

  watch(["known"], () => view.fact && hooks.attempt(loadFact));
  watch(["fact", "entity"], () => hooks.attempt(async () => {
    await loadFact();
    if (view.fact || view.entity) panel.firstElementChild?.scrollIntoView({ block: "nearest" });
    if (view.fact) {
      panel.scrollIntoView({ block: "nearest" });
      panel.focus({ preventScroll: true });
    }
  }));

  return { showEntity, loadFact, loadProposals };
}
