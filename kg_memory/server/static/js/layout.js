// Lays the graph out as branches on either side of its centre. Every fact gets a row of its own for its label,
// so labels cannot collide, and nothing depends on the date, so nodes stay put while time moves.

import { FAMILIES } from "./families.js";

const ROW = 27;
const FAN = 84; // room for the lines that leave the centre to spread
const BOW = 104; // how much further out the middle rows stand
const FORK = 26;
const MARGIN = 12; // on either side of a label

/**
 * Nodes have `id`, `width` and `family`; links have `subject_id`, `object_id` and their label's `width`.
 * Gives each node's position, and each link's route: its points from subject to object, and its label's place.
 */
export function layOut(nodes, links, centreId, oneSided) {
  const { centre, branches, crossings } = grow(nodes, links, centreId);
  const positions = new Map(centre ? [[centre.id, { x: 0, y: 0 }]] : []);
  const routes = new Map();
  const stubs = [];
  const cut = oneSided ? branches.length : bestCut(branches, crossings);
  const edge = (centre?.width ?? 0) / 2;

  const fanOut = (twigs, side, from, reach) => {
    let y = from.y - (sum(twigs, rowsOf) * ROW) / 2;
    const run = Math.max(0, ...twigs.flatMap((twig) => twig.links.map((link) => link.width))) + 2 * MARGIN;
    for (const twig of twigs) {
      const middle = y + (rowsOf(twig) * ROW) / 2;
      y += rowsOf(twig) * ROW;
      const near = from.x + side * reach(middle);
      const to = { x: near + side * run, y: middle };
      if (twig.crossing) {
        stubs.push({ link: twig.crossing, node: twig.owner, side, from, near, to });
        continue;
      }
      positions.set(twig.id, { x: to.x + (side * twig.width) / 2, y: middle });
      twig.links.forEach((link, lane) => {
        const row = middle + (lane - (twig.links.length - 1) / 2) * ROW;
        const points = curve(from, near, row, to);
        routes.set(link.id, {
          points: link.object_id === twig.id ? points : points.reverse(),
          label: { x: to.x - side * (MARGIN + 2 + link.width / 2), y: row },
          family: twig.family,
        });
      });
      const fork = FORK + Math.min(twig.twigs.length * 3, 60);
      fanOut(twig.twigs, side, { x: to.x + side * twig.width, y: middle }, () => fork);
    }
  };

  for (const [side, twigs] of [[1, branches.slice(0, cut)], [-1, branches.slice(cut)]]) {
    const half = (sum(twigs, rowsOf) * ROW) / 2;
    const bow = oneSided ? 0 : Math.min(BOW, half / 3);
    fanOut(twigs, side, { x: side * edge, y: 0 }, (y) => (oneSided ? FORK : FAN) + bow * (1 - (y / half) ** 2));
  }
  routeCrossings(crossings, stubs, nodes, positions, routes);
  return { positions, routes };
}

/** A spanning forest, breadth first. The links that it leaves out are crossings, with a row at each of their ends. */
function grow(nodes, links, centreId) {
  const twigs = new Map(nodes.map((node) => [node.id, { ...node, links: [], twigs: [], touching: [] }]));
  for (const link of links) {
    for (const id of new Set([link.subject_id, link.object_id])) twigs.get(id).touching.push(link);
  }
  const centre = twigs.get(centreId);
  const outward = (twig) => twig.touching.filter((link) => link.subject_id === twig.id).length;
  const [seen, used, islands] = [new Set(), new Set(), []];
  for (const root of [centre, ...[...twigs.values()].sort((a, b) => outward(b) - outward(a))]) {
    if (!root || seen.has(root)) continue;
    if (root !== centre) islands.push(root);
    seen.add(root);
    const queue = [root];
    for (const parent of queue) {
      for (const link of parent.touching) {
        const child = twigs.get(link.subject_id === parent.id ? link.object_id : link.subject_id);
        if (!seen.has(child)) {
          seen.add(child);
          Object.assign(child, { parent, branch: parent === centre ? child : (parent.branch ?? parent) });
          parent.twigs.push(child);
          queue.push(child);
        }
        if (child.parent === parent) {
          child.links.push(link);
          used.add(link);
        }
      }
      parent.twigs.sort(byKind);
    }
  }
  const crossings = links.filter((link) => !used.has(link) && link.subject_id !== link.object_id).map((link) => {
    const ends = [link.subject_id, link.object_id].map((id) => twigs.get(id));
    for (const end of ends) end.twigs.push({ crossing: link, owner: end, links: end === ends[0] ? [link] : [], twigs: [] });
    return { link, branches: ends.map((end) => end.branch ?? end) };
  });
  return { centre, branches: [...(centre?.twigs ?? []), ...islands], crossings };
}

function byKind(a, b) {
  const [first, second] = [a, b].map(({ links: [link] }) => link.present ?? link);
  return FAMILIES.indexOf(a.family) - FAMILIES.indexOf(b.family)
    || first.topic.localeCompare(second.topic)
    || first.stretches[0].start.localeCompare(second.stretches[0].start)
    || Boolean(first.valid_from) - Boolean(second.valid_from)
    || a.id.localeCompare(b.id);
}

const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);

const rowsOf = (twig) => (twig.rows ??= Math.max(1, twig.links.length, sum(twig.twigs, rowsOf)));

/** Where to divide the branches: evenly, and if possible not through a family, a timeline or between linked branches. */
function bestCut(branches, crossings) {
  const total = sum(branches, rowsOf);
  const places = new Map(branches.map((branch, place) => [branch, place]));
  let [best, least, rows] = [0, Infinity, 0];
  branches.forEach((branch, place) => {
    rows += rowsOf(branch);
    const parted = crossings.filter(({ branches: [a, b] }) => places.get(a) <= place !== places.get(b) <= place);
    const split = branch.links[0]?.timeline === branches[place + 1]?.links[0]?.timeline;
    const kin = branch.family === branches[place + 1]?.family;
    const cost = Math.max(rows, total - rows) + 2 * parted.length + (split ? 2.5 : 0) + (kin ? 1.5 : 0);
    if (cost <= least) [best, least] = [place + 1, cost];
  });
  return best;
}

/** The control points of a line that bends into its row by `near`, runs level, and bends into its node. */
function curve(from, near, row, to) {
  const [bend, side] = [near - from.x, Math.sign(to.x - from.x)];
  const level = Math.min(Math.abs(bend) * 0.4, Math.abs(to.x - near) - MARGIN) * side;
  return [
    from,
    { x: from.x + bend * 0.35, y: from.y },
    { x: from.x + bend * 0.5, y: row },
    { x: near + level, y: row },
    { x: to.x - side * 2 * MARGIN, y: row },
    { x: to.x - side * MARGIN * 0.6, y: row },
    to,
  ];
}

/** A crossing runs along its two rows, and around the outside of whatever stands between them. */
function routeCrossings(crossings, stubs, nodes, positions, routes) {
  const obstacles = [
    ...nodes.map(({ id, width }) => ({ ...positions.get(id), half: width / 2 })),
    ...stubs.map(({ to }) => ({ ...to, half: 0 })),
  ];
  const floor = Math.max(...obstacles.map(({ y }) => y)) + ROW;
  crossings.forEach(({ link }, number) => {
    const [a, b] = [link.subject_id, link.object_id].map((id) =>
      stubs.find((stub) => stub.link === link && stub.node.id === id));
    const gap = 14 + (number % 6) * 7;
    const beyond = (side, y1, y2) => {
      const between = obstacles.filter(({ y }) => y >= Math.min(y1, y2) && y <= Math.max(y1, y2));
      return side * (gap + Math.max(...between.map(({ x, half }) => side * x + half)));
    };
    const leg = (stub, until) => {
      const x = beyond(stub.side, stub.to.y, until);
      const bend = stub.from.y === stub.to.y ? [] : [{ x: stub.near, y: stub.to.y }];
      return [stub.from, ...bend, { x, y: stub.to.y }, ...(a.side === b.side ? [] : [{ x, y: until + gap }])];
    };
    const [there, back] = a.side === b.side ? [b.to.y, a.to.y] : [floor, floor];
    routes.set(link.id, {
      points: [...leg(a, there), ...leg(b, back).reverse()],
      label: { x: a.to.x - a.side * (MARGIN + 2 + link.width / 2), y: a.to.y },
      family: b.node.family,
      angular: true,
    });
  });
}
