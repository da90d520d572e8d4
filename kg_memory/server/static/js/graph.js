// The graph: draws a scene, and changes how its edges look as the date moves.

import cytoscape from "../vendor/cytoscape-3.35.1.min.js";
import { lookOn } from "./days.js";
import { $, calm, shorten, textWidth } from "./dom.js";
import { CENTRE_TEXT, LINK_TEXT, NODE_TEXT, graphStyle } from "./graph-style.js";
import { layOut } from "./layout.js";

const LIVELIEST = ["open", "planned", "closed", "unsure", "void", "hidden", "ahead", "untold"];
const READABLE = 0.6; // below this zoom, it is better to show a part than the whole
const COMFORTABLE = 0.85;
const PADDING = 16;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function makeGraph({ onEntity, onFact, onNothing }) {
  const container = $("graph");
  const cy = cytoscape({
    container, style: graphStyle(), minZoom: 0.05, maxZoom: 2.5,
    autoungrabify: true, autounselectify: true, boxSelectionEnabled: false,
  });
  let scene, day, box, places, cursor, room, aim;
  let steered = false; // once the user has moved the camera, it moves only to show what they ask for
  const narrow = () => container.clientWidth < 560;

  function resized() {
    const before = room;
    room = `${container.clientWidth} ${container.clientHeight}`;
    if (room !== before) cy.resize();
    return room !== before;
  }

  function show(next, on) {
    resized();
    const first = !scene?.links.length;
    if (scene?.subject !== next.subject) steered = false;
    scene = next;
    const nodes = scene.nodes.map((node) => {
      const centre = node.id === scene.centre;
      const label = shorten(node.name, narrow() ? 18 : 28) + (node.more && !centre ? "  +" : "");
      const { size, weight } = centre ? CENTRE_TEXT : NODE_TEXT;
      const width = textWidth(label, size, weight) + (centre ? 34 : 20);
      return { id: node.id, family: node.family, centre, label, width };
    });
    const links = scene.links.map((link) => {
      const widths = Object.values(wordsOf(link.present ?? link)).map((words) => textWidth(words, LINK_TEXT.size));
      return { ...link, width: Math.max(...widths) };
    });
    const { positions, routes } = layOut(nodes, links, scene.centre, narrow());
    places = new Map(nodes.map(({ id, width }) => [id, { ...positions.get(id), half: width / 2 }]));
    box = boxAround([...places.values(), ...[...routes.values()].flatMap((route) => route.points)]);
    cy.batch(() => {
      const kept = new Set([...nodes, ...links].map(({ id }) => id));
      cy.elements().filter((element) => !kept.has(element.id())).remove();
      for (const data of nodes) placeNode(data, positions.get(data.id));
      for (const link of links) placeEdge(link, routes.get(link.id), positions);
      setDay(on);
    });
    if (!steered) fit(!first);
  }

  function placeNode(data, position) {
    let node = cy.$id(data.id);
    if (node.empty()) node = cy.add({ data, position: { ...position } });
    node.data(data);
    if (node.position("x") === position.x && node.position("y") === position.y) return;
    if (calm() || scene.links.length > 200) node.position(position);
    else node.animate({ position }, { duration: 320, easing: "ease-in-out-cubic", queue: false });
  }

  function placeEdge(link, route, positions) {
    const { id, subject_id: source, object_id: target } = link;
    let edge = cy.$id(id);
    if (edge.nonempty() && (edge.data("source") !== source || edge.data("target") !== target)) edge.remove();
    edge = cy.$id(id).nonempty() ? edge : cy.add({ data: { id, source, target, ...wordsOf(link) } });
    edge.data({ ...wordsOf(link), family: route?.family ?? "other" });
    if (route) edge.style(routeStyle(route, positions.get(source), positions.get(target)));
  }

  function setDay(on) {
    day = on;
    const looks = new Map();
    for (const link of scene.links) {
      const look = lookOn(link, day);
      looks.set(link.id, look);
      for (const id of [link.subject_id, link.object_id]) {
        if (!looks.has(id) || LIVELIEST.indexOf(look) < LIVELIEST.indexOf(looks.get(id))) looks.set(id, look);
      }
    }
    cy.batch(() => looks.forEach((look, id) => cy.$id(id).data("look") !== look && cy.$id(id).data({ look })));
  }

  /** Lights the facts with these ids, and rings the chosen entity. */
  function mark(factIds, entityId) {
    cy.batch(() => {
      const edges = cy.edges().filter((edge) => factIds.includes(edge.id()));
      const lit = edges.union(edges.connectedNodes());
      cy.elements().removeClass("lit dimmed chosen");
      if (lit.addClass("lit").nonempty()) cy.elements().difference(lit).addClass("dimmed");
      if (entityId !== scene.centre) cy.$id(entityId).addClass("chosen");
    });
  }

  function look(zoom, at, moving = true) {
    const pan = { x: cy.width() / 2 - at.x * zoom, y: cy.height() / 2 - at.y * zoom };
    aim = { zoom, x: at.x, y: at.y };
    cy.stop(true);
    if (moving && !calm()) cy.animate({ zoom, pan }, { duration: 320, easing: "ease-in-out-cubic" });
    else cy.viewport({ zoom, pan });
  }

  /** Where the camera is, or is on its way to. */
  function camera() {
    const { x1, y1, w, h } = cy.extent();
    return aim ?? { zoom: cy.zoom(), x: x1 + w / 2, y: y1 + h / 2 };
  }

  /** Shows the whole if it can be read, or if asked. Otherwise shows the part around the centre. */
  function fit(moving, whole = false) {
    const free = { x: cy.width() - 2 * PADDING, y: cy.height() - 2 * PADDING };
    let zoom = Math.max(Math.min(free.x / box.width, free.y / box.height, 1.2), cy.minZoom());
    if (zoom < READABLE && !whole) zoom = COMFORTABLE;
    const nearCentre = (along, size) => {
      const slack = Math.max(size - free[along] / zoom, 0) / 2;
      return clamp(0, box[along] - slack, box[along] + slack);
    };
    look(zoom, { x: nearCentre("x", box.width), y: nearCentre("y", box.height) }, moving);
  }

  /** Moves the camera as little as brings these entities into sight. If they cannot all be, the last one is. */
  function reveal(ids) {
    const from = camera();
    const to = { ...from };
    const [reachX, reachY] = [cy.width() / 2 / to.zoom, cy.height() / 2 / to.zoom];
    for (const { x, y, half } of ids.map((id) => places.get(id)).filter(Boolean)) {
      if (Math.abs(x - to.x) + half > reachX) to.x = clamp(to.x, x + half + PADDING - reachX, x - half - PADDING + reachX);
      if (Math.abs(y - to.y) + 12 > reachY) to.y = clamp(to.y, y + 3 * PADDING - reachY, y - 3 * PADDING + reachY);
    }
    if (to.x === from.x && to.y === from.y) return;
    steered = true;
    look(to.zoom, to);
  }

  function moveCursor([dx, dy]) {
    const from = places.get(cursor);
    const cost = ({ x, y }) => {
      const [ahead, aside] = [(x - from.x) * dx + (y - from.y) * dy, Math.abs((x - from.x) * dy + (y - from.y) * dx)];
      return ahead > (dx ? 40 : 1) ? ahead + aside * (dx ? 3 : 0.5) : Infinity;
    };
    const [nearest] = [...places].filter(([, place]) => cost(place) < Infinity).sort((a, b) => cost(a[1]) - cost(b[1]));
    if (nearest) setCursor(nearest[0]);
  }

  function setCursor(id) {
    cursor = id;
    cy.nodes(".cursor").removeClass("cursor");
    cy.$id(id).addClass("cursor");
    $("spoken").textContent = scene.nodes.find((node) => node.id === id).name;
    reveal([id]);
  }

  function zoomBy(factor) {
    steered = true;
    look(clamp(camera().zoom * factor, cy.minZoom(), cy.maxZoom()), camera());
  }

  cy.on("tap", ({ target }) => (target === cy ? onNothing() : (target.isNode() ? onEntity : onFact)(target.id())));
  cy.on("mouseover mouseout", "node, edge", ({ type, target }) => {
    const over = type === "mouseover";
    target.toggleClass("hovered", over);
    container.classList.toggle("pointing", over);
    const about = [...scene.nodes, ...scene.links].find(({ id }) => id === target.id());
    container.title = over && about ? (about.name ?? `${about.text} ${about.dates}`) : "";
  });
  cy.on("dragpan scrollzoom pinchzoom", () => ([steered, aim] = [true, null]));
  container.addEventListener("keydown", (event) => {
    if (!places?.size || event.altKey || event.ctrlKey || event.metaKey) return;
    if (!places.has(cursor)) cursor = places.has(scene.centre) ? scene.centre : places.keys().next().value;
    if (event.key in ARROWS) moveCursor(ARROWS[event.key]);
    else if (event.key === "Enter") onEntity(cursor);
    else if ("+=-".includes(event.key)) zoomBy(event.key === "-" ? 0.8 : 1.25);
    else return;
    event.preventDefault();
  });
  container.addEventListener("blur", () => cy.nodes().removeClass("cursor"));
  $("zoom-in").onclick = () => zoomBy(1.25);
  $("zoom-out").onclick = () => zoomBy(0.8);
  $("zoom-fit").onclick = () => {
    steered = false;
    fit(true, true);
  };
  new ResizeObserver(() => scene && container.clientWidth && resized() && show(scene, day)).observe(container);

  function focus(id) {
    if (!places.has(id)) return;
    cursor = id;
    container.focus({ preventScroll: true });
  }

  return { show, setDay, mark, reveal, focus, restyle: () => cy.style().fromJson(graphStyle()).update() };
}

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

const wordsOf = (link) => ({ label: shorten(link.label, 20), past: shorten(link.past_label, 20) });

function boxAround(points) {
  const xs = points.flatMap(({ x, half = 0 }) => [x - half, x + half]);
  const ys = points.flatMap(({ y }) => [y - 12, y + 12]);
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  if (!points.length) return { x: 0, y: 0, width: 1, height: 1 };
  return { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top };
}

/** Cytoscape takes a route's points as shares along the line between its ends, and distances from that line. */
function routeStyle({ points, label, angular }, source, target) {
  const [from, to, between] = [points[0], points.at(-1), points.slice(1, -1)];
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy);
  const kind = angular ? "segment" : "control-point";
  return {
    "curve-style": angular ? "round-segments" : "unbundled-bezier",
    "segment-radii": 12,
    "edge-distances": "endpoints",
    "source-endpoint": `${(from.x - source.x).toFixed(2)}px ${(from.y - source.y).toFixed(2)}px`,
    "target-endpoint": `${(to.x - target.x).toFixed(2)}px ${(to.y - target.y).toFixed(2)}px`,
    [`${kind}-weights`]: between.map(({ x, y }) => ((x - from.x) * dx + (y - from.y) * dy) / length ** 2),
    [`${kind}-distances`]: between.map(({ x, y }) => ((y - from.y) * dx - (x - from.x) * dy) / length),
    "source-text-margin-x": label.x - from.x,
    "source-text-margin-y": label.y - from.y,
  };
}
