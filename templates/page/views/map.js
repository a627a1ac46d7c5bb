// The map: one board at a time, which opens into the boards inside it.

import { address, parse } from "page/address.js";
import { announce, button, fill, h, matcher, searchBox, svg, toggle } from "page/dom.js";
import { drawBoard } from "page/map/board.js";
import { camera } from "page/map/camera.js";
import { Graph } from "page/map/graph.js";
import { missing, remark, rows, split } from "page/parts/details.js";
import { knotDetails } from "page/parts/knot.js";
import { transcript } from "page/parts/transcript.js";
import { playedRoute } from "page/views/play.js";
import { badge, counted, heatKey, prose } from "page/words.js";

/** @import { Pose } from "page/map/camera.js" */
/** @import { Story } from "page/story.js" */

/** @type {Record<string, [number, number] | undefined>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** By story and board. They outlast an edit. @type {Map<string, Pose>} */
const poses = new Map();
let showsHeat = true;

/** @type {(story: Story) => View} */
export function mapView(story) {
  const graph = new Graph(story);
  const world = svg("g");
  const heads = ["plain", "lit"].map((name) =>
    svg(
      "marker",
      {
        id: `head-${name}`,
        viewBox: "0 0 10 10",
        refX: 9,
        refY: 5,
        markerWidth: 9,
        markerHeight: 9,
        markerUnits: "userSpaceOnUse",
        orient: "auto",
      },
      svg("path", { d: "M0,1 10,5 0,9z" }),
    ),
  );
  const frame = svg(
    "svg",
    { class: "map", role: "group", "aria-label": "Map. The arrow keys move between its boxes.", onkeydown, ondblclick },
    svg("defs", {}, heads),
    world,
  );
  const view = camera(frame, world);
  /** @type {ReturnType<typeof drawBoard> | undefined} */
  let drawing;
  let boardId = -1;
  let route = parse("");

  const crumbs = h("nav", { class: "crumbs", "aria-label": "Boards" });
  const results = h("div", {
    class: "results",
    hidden: true,
    onclick: (/** @type {Event} */ event) => {
      if (event.target instanceof Element && event.target.closest("a")) search((box.value = ""));
    },
  });
  const box = searchBox(`Search ${story.data.words.knot}s`, "", search);
  const fit = () => drawing && view.fit(drawing.bounds);
  const zoomer = h(
    "div",
    { class: "zoomer" },
    button("+", () => view.zoom(1.3), { "aria-label": "Zoom in" }),
    button("−", () => view.zoom(1 / 1.3), { "aria-label": "Zoom out" }),
    button("Fit", fit),
  );
  const showHeat = (/** @type {boolean} */ isOn) =>
    pane.classList.toggle("shows-heat", (showsHeat = isOn) && Boolean(story.odds));
  const tools = h("div", { class: "tools" }, crumbs, box, story.odds && toggle("Heat", showsHeat, showHeat));
  const pane = h(
    "div",
    { class: "pane" },
    tools,
    results,
    h("div", { class: "holder" }, frame, zoomer),
    story.odds && heatKey(),
  );
  const { element, present } = split("sheet", pane);
  showHeat(showsHeat);

  /** @param {string} query */
  function search(query) {
    const matches = matcher(query);
    const found = story.nodes.filter(({ name, kind }) => kind !== "absent" && matches(name));
    results.hidden = !query.trim();
    if (results.hidden) return;
    announce(counted(found.length, "match", "matches"));
    /** @type {(node: MapNode) => Child} */
    const row = ({ name, at, status }) =>
      h(
        "a",
        { class: "row", href: address("knot", name) },
        h("code", {}, name),
        h("span", { class: "where" }, status !== "reached" && badge(status), at && story.describe(at)),
      );
    fill(results, found.length ? rows(found, row) : h("p", { class: "empty" }, "Nothing has that name."));
  }

  /** The same selection, on another board. @param {number} id */
  const opening = (id) => address(route.kind, route.target, { ...route.options, in: id ? graph.items[id].label : "/" });

  /** @param {Box} box */
  function hrefOf({ item, side }) {
    const { node } = graph.items[item];
    if (node === null) return opening(item);
    const board =
      side === "inside" && graph.items[graph.itemOf.get(node) ?? 0].parent !== boardId
        ? graph.items[boardId].label
        : undefined;
    return address("knot", story.nodes[node].name, { ...route.options, in: board });
  }

  /** @param {MouseEvent} event */
  function ondblclick({ target }) {
    const item = Number(target instanceof Element && target.closest("a")?.getAttribute("data-item"));
    if (item && graph.items[item].board) location.assign(opening(item));
  }

  /** @param {number} index */
  function rove(index) {
    drawing?.boxes.forEach((it, at) => it.setAttribute("tabindex", at === index ? "0" : "-1"));
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (!drawing || event.ctrlKey || event.metaKey || event.altKey) return;
    const factor = { "+": 1.3, "=": 1.3, "-": 1 / 1.3 }[event.key];
    const direction = DIRECTIONS[event.key];
    if (factor) view.zoom(factor);
    else if (event.key === "0") fit();
    else if (direction) {
      const next = neighbour(
        drawing.frames,
        drawing.boxes.findIndex((it) => it === document.activeElement),
        direction,
      );
      rove(next);
      view.reveal(drawing.frames[next]);
      drawing.boxes[next].focus({ preventScroll: true });
    } else return;
    event.preventDefault();
  }

  /** @type {(id: number, board: Board) => void} */
  function open(id, board) {
    boardId = id;
    drawing = drawBoard(graph, board);
    fill(world, drawing.element);
    const key = `${story.name} ${graph.items[id].label}`;
    const pose = poses.get(key) ?? { x: 0, y: 0, scale: 1 };
    view.use(pose);
    if (poses.has(key)) return;
    poses.set(key, pose);
    if (!board.boxes.length) return;
    view.fit(drawing.bounds, true);
    view.reveal(drawing.frames[0]);
  }

  return {
    element,
    show(next) {
      const { target, options } = (route = next);
      const selected = story.nodeIds.get(target);
      const turn = options.path ? story.turnOf(parse(options.path)) : undefined;
      const passed =
        options.path === "play"
          ? playedRoute(story)
          : turn === undefined
            ? undefined
            : story.path(turn).flatMap((it) => it.route);
      const { trace } = options;
      const traced =
        selected !== undefined && (trace === "to" || trace === "from") ? graph.trace(selected, trace) : undefined;
      const close = address("map", "", { in: options.in ?? (boardId > 0 ? graph.items[boardId].label : undefined) });
      if (target)
        present(selected === undefined ? missing(story.data.words.knot) : knotDetails(graph, selected, route), close);
      else if (passed)
        present([h("h2", {}, "The path is highlighted"), turn !== undefined && transcript(story, turn)], close);
      else present(legend(story));

      const named =
        options.in === "/" ? 0 : graph.items.findIndex(({ label, board }, id) => id && board && label === options.in);
      const id = named >= 0 ? named : (graph.items[graph.itemOf.get(selected ?? -1) ?? 0]?.parent ?? 0);
      const board = graph.items[id]?.board;
      if (!board) return;
      const hadFocus = frame.contains(document.activeElement);
      if (id !== boardId) open(id, board);
      drawing?.emphasise({ lit: traced ?? (passed && graph.follow(passed)), selected, hrefOf });
      fill(
        crumbs,
        graph
          .lineage(id)
          .map((it) => h("a", { href: opening(it), "aria-current": it === id && "location" }, graph.items[it].label)),
      );
      const current = drawing?.boxes.findIndex((it) => it.ariaCurrent) ?? -1;
      rove(Math.max(current, 0));
      if (current >= 0) view.reveal(board.boxes[current].frame);
      if (hadFocus) drawing?.boxes[Math.max(current, 0)].focus({ preventScroll: true });
    },
  };
}

/** The nearest box in a direction, or else the same. @type {(frames: Frame[], from: number, direction: [number, number]) => number} */
function neighbour(frames, from, [dx, dy]) {
  const centres = frames.map(([x, y, width, height]) => [x + width / 2, y + height / 2]);
  const [x, y] = centres[Math.max(from, 0)];
  const costs = centres.map(([otherX, otherY]) => {
    const [along, across] = [(otherX - x) * dx + (otherY - y) * dy, Math.abs((otherX - x) * dy + (otherY - y) * dx)];
    // A layer at a time, so that every box can be come to.
    return along <= 0 ? Infinity : dy ? along * 1e4 + across : across * 1e4 + along;
  });
  const least = Math.min(...costs);
  return least === Infinity ? Math.max(from, 0) : costs.indexOf(least);
}

/** @type {(story: Story) => Child} */
function legend({ data: { words } }) {
  /** @type {(status: Status) => Child} */
  const line = (status) =>
    svg(
      "svg",
      { width: 64, height: 12, "aria-hidden": "true" },
      svg("path", { class: `arrow ${status}`, d: "M0,6H62" }),
    );
  /** @type {[Child, string][]} */
  const meanings = [
    [line("reached"), `A ${words.divert} that players take.`],
    [line("dead"), "One that is never taken."],
    [line("undecided"), "One that is perhaps taken."],
    [badge("entry"), "Play begins, or the game enters."],
    [badge("crash"), "The story can fail there."],
    [badge("ending"), "The story can end there."],
    [badge("dead"), "Lines that nobody can see."],
    [badge("undecided"), "Lines that are undecided."],
  ];
  return [
    h("h2", {}, `Select a ${words.knot}`),
    remark("You will see what leads there, and where it leads. A stack of boxes opens into a map of its own."),
    h(
      "dl",
      { class: "legend" },
      meanings.map(([term, meaning]) => [h("dt", {}, term), h("dd", {}, meaning)]),
    ),
    remark(prose("Drag or scroll to move. Pinch, or press `+`, `-` and `0`, to zoom.")),
  ];
}
