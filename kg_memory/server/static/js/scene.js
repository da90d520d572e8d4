// Loads the part of the graph that the view asks for.

import { api } from "./api.js";
import { familyOf } from "./families.js";
import { view } from "./state.js";

let kept = {};

/** Call after a write. */
export const forgetScene = () => (kept = {});

/**
 * Under "as known on", the present scene still gives the layout, so that nodes stay put:
 * its facts that had not been said by then are `untold`.
 */
export async function loadScene(pinned) {
  const { centre, opened, relations, limit, known } = view;
  const query = { centre, opened, relations, limit, pinned };
  const key = JSON.stringify(query);
  const cache = kept; // a write meanwhile replaces it, so what arrives late is not kept
  if (cache.key === key && cache.known === known) return cache.scene;
  const [present, then] = await Promise.all([
    cache.key === key ? cache.present : api.scene(query),
    known && api.scene({ ...query, known_at: known }),
  ]);
  const merged = (part, mark) => {
    const told = new Map((then || present)[part].map((item) => [item.id, item]));
    const here = new Set(present[part].map(({ id }) => id));
    const gone = [...told.values()].filter(({ id }) => !here.has(id));
    return [...present[part].map((item) => mark(item, told.get(item.id))), ...gone];
  };
  const nodes = merged("nodes", (now) => now).map((node) => ({ ...node, family: familyOf(node.type) }));
  const families = new Map(nodes.map((node) => [node.id, node.family]));
  const links = merged("links", (now, told) => ({ ...(told ?? { ...now, untold: true }), present: now }))
    .map((link) => ({ ...link, family: families.get(link.object_id) }));
  const subject = JSON.stringify([present.centre, relations]); // when this changes, the camera starts afresh
  const scene = { ...present, subject, nodes, links, presentLinks: present.links };
  Object.assign(cache, { key, known, present, scene });
  return scene;
}
