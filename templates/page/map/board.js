// Draws one board. Its layout comes with the data.

import { svg } from "page/dom.js";
import { counted, heat, percent, SIGNS } from "page/words.js";

/** @import { Graph, Lit } from "page/map/graph.js" */

/** @typedef {{lit?: Lit, selected?: number, hrefOf: (box: Box) => string}} Emphasis */

/**
 * @param {Graph} graph
 * @param {Board} board
 */
export function drawBoard(graph, board) {
  const arrows = board.arrows.map((arrow) => svg("path", { class: `arrow ${arrow.status}`, d: curve(arrow, board) }));
  const boxes = board.boxes.map((box) => drawBox(graph, box));
  const element = svg("g", {}, svg("g", { "aria-hidden": "true" }, arrows), boxes);

  /** @param {Emphasis} emphasis */
  function emphasise({ lit, selected, hrefOf }) {
    /** @type {Map<number, number[]>} */
    const boxesOf = new Map();
    board.boxes.forEach((box, index) => {
      const nodes = graph.contents[box.item];
      for (const node of nodes) boxesOf.set(node, [...(boxesOf.get(node) ?? []), index]);
      const isSelected = box.side === "inside" && selected !== undefined && nodes.includes(selected);
      const isLit = lit && nodes.some((node) => lit.nodes.has(node));
      boxes[index].setAttribute("href", hrefOf(box));
      boxes[index].ariaCurrent = isSelected ? "true" : null;
      boxes[index].classList.toggle("lit", Boolean(isLit));
      boxes[index].ariaDescription = isLit ? "highlighted" : null;
    });
    const pairs = lit?.diverts.flatMap(
      ({ from, to }) => boxesOf.get(from)?.flatMap((a) => boxesOf.get(to)?.map((b) => `${a} ${b}`) ?? []) ?? [],
    );
    const litPairs = new Set(pairs);
    board.arrows.forEach(({ from, to }, index) => {
      const isOwn = !lit && [from, to].some((end) => boxes[end].ariaCurrent);
      arrows[index].classList.toggle("lit", litPairs.has(`${from} ${to}`) || isOwn);
    });
    element.classList.toggle("has-lit", Boolean(lit));
  }

  const frames = board.boxes.map(({ frame }) => frame);
  const corners = [
    ...frames.flatMap(([x, y, width, height]) => [
      [x, y],
      [x + width, y + height],
    ]),
    ...board.arrows.flatMap(({ points }) => points),
  ];
  const [xs, ys] = [corners.map(([x]) => x), corners.map(([, y]) => y)];
  /** @type {Frame} */
  const bounds = [
    Math.min(...xs),
    Math.min(...ys),
    Math.max(...xs) - Math.min(...xs),
    Math.max(...ys) - Math.min(...ys),
  ];
  return { element, boxes, frames, bounds, emphasise };
}

/** @type {(graph: Graph, box: Box) => SVGElement} */
function drawBox(graph, { item, side, frame: [x, y, width, height] }) {
  const { label, board } = graph.items[item];
  const { status, lines, dead, undecided, entries, endings, crashes, share } = graph.sum(graph.contents[item]);
  const facts = /** @type {const} */ ([
    ["entry", entries, counted(entries, "entry", "entries")],
    ["crash", crashes, counted(crashes, "crash", "crashes")],
    ["ending", endings, counted(endings, "ending")],
    ["dead", dead, counted(dead, "dead line")],
    ["undecided", undecided, counted(undecided, "undecided line")],
  ]).filter(([, count]) => count > 0);
  const signs = facts.map(([tone, count]) =>
    svg("tspan", { class: tone }, ` ${SIGNS[tone]}${tone === "entry" && count === 1 ? "" : count} `),
  );
  const plain = status === "reached" ? (signs.length ? "" : counted(lines, "line")) : `${SIGNS[status]} ${status}`;
  const notes =
    side === "inside"
      ? [
          status === "reached" ? signs : [],
          plain,
          share !== undefined && svg("tspan", { class: "share" }, ` · ${percent(share)}`),
        ]
      : "elsewhere";
  const said = [
    label,
    side !== "inside" && "on another board",
    board && `holds ${graph.contents[item].length}`,
    status,
    ...facts.map(([, , words]) => words),
  ];
  const rect = (/** @type {number} */ shift) => svg("rect", { x: shift, y: shift, width, height, rx: 8 });
  const classes = ["box", side, status, crashes > 0 && "crash", share !== undefined && `heat-${heat(share)}`];
  return svg(
    "a",
    {
      class: classes.filter(Boolean).join(" "),
      transform: `translate(${x} ${y})`,
      tabindex: -1,
      "data-item": item,
    },
    svg("title", {}, said.filter(Boolean).join(", ")),
    board && side === "inside" && rect(4),
    rect(0),
    svg("text", { x: width / 2, y: 21, class: "label" }, label),
    svg("text", { x: width / 2, y: 38, class: "notes" }, notes),
  );
}

/** @type {(arrow: Arrow, board: Board) => string} */
function curve({ from, to, points }, { boxes, isSideways }) {
  if (points.length < 2) return unrouted(boxes[from].frame, boxes[to].frame, isSideways);
  const bends = points.slice(1, -1).map(([x, y], index, inner) => {
    const [nextX, nextY] = points[index + 2];
    return `Q${x},${y} ${index + 1 < inner.length ? [(x + nextX) / 2, (y + nextY) / 2] : [nextX, nextY]}`;
  });
  return `M${points[0]} ${bends.join(" ") || `L${points[1]}`}`;
}

/** Worked out as if upright. @type {(from: Frame, to: Frame, isSideways: boolean) => string} */
function unrouted(from, to, isSideways) {
  const upright = [from, to].map(([x, y, width, height]) =>
    isSideways ? [y, x, height, width] : [x, y, width, height],
  );
  const [[x1, y1, width1, height1], [x2, y2, width2, height2]] = upright;
  const [leaves, arrives] = [y2 + height2 > y1 ? 1 : -1, y2 > y1 + height1 ? -1 : 1];
  const [startX, startY] = [x1 + width1 * (0.5 + leaves / 8), y1 + (leaves > 0 ? height1 : 0)];
  const [endX, endY] = [x2 + width2 * (0.5 - arrives / 8), y2 + (arrives > 0 ? height2 : 0)];
  /** @type {(x: number, y: number) => string} */
  const point = (x, y) => (isSideways ? `${y},${x}` : `${x},${y}`);
  const handles = `${point(startX, startY + 44 * leaves)} ${point(endX, endY + 44 * arrives)}`;
  return `M${point(startX, startY)} C${handles} ${point(endX, endY)}`;
}
