// Shows the report's data. Story text only ever goes into text nodes.

/**
 * @typedef {"reached" | "dead" | "undecided"} Status
 * @typedef {{ label: string, tone: string, text: string, isKnown?: boolean, file: string | null,
 *   line: number | null, path: string | null, inputs: unknown[] | null }} Card
 * @typedef {{ name: string, text: string, marks: Record<number, [Status, number | null]> }} Source
 * @typedef {[parent: number | null, label: string, place: [number, number] | null]} Turn
 * @typedef {{ name: string, file: number, line: number, status: Status, hasEnding: boolean,
 *   hasFault: boolean, hasDeadLines: boolean, diverts: number[] }} Knot
 * @typedef {{ name: string, fails: boolean, verdict: string, counts: number[], remarks: string[],
 *   findings: Card[], endings: Card[], files: Source[], turns: Turn[], causes: string[],
 *   knots: Knot[] }} Story
 */

const LINES_IN_CHUNK = 100;
const SIGNS = { reached: "✓", dead: "✗", undecided: "?" };
const KNOT = { width: 156, height: 26, across: 168, down: 58, letters: 19 };
const CROWDED_DIVERTS = 300;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const storyMenu = /** @type {HTMLSelectElement} */ (byId("story"));
const fileMenu = /** @type {HTMLSelectElement} */ (byId("file"));
/** @type {Story[]} */
const stories = JSON.parse(byId("data").textContent ?? "[]");
let story = stories[0];
let shown = { file: -1, line: 0, lines: 0 };

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  made.textContent = text;
  return made;
}

/** @param {string} text @param {number} file @param {number} line */
function link(text, file, line) {
  const button = element("button", "link", text);
  button.onclick = () => goTo(file, line);
  return button;
}

/** @param {string} id @param {Node[]} children */
function fill(id, children) {
  byId(id).replaceChildren();
  for (const child of children) byId(id).append(child);
}

/** @param {Card} card */
function cardItem(card) {
  const label = element("b", "", card.label, card.isKnown ? " · in the baseline" : "", " ");
  const item = element("li", `card ${card.tone}`, label);
  const file = story.files.findIndex(({ name }) => name === card.file);
  if (file >= 0 && card.line) item.append(link(`${card.file}:${card.line}`, file, card.line));
  item.append(element("p", "", card.text));
  if (card.path) {
    const inputs = element("code", "", `inputs: ${JSON.stringify(card.inputs)}`);
    const path = element("details", "", element("summary", "", "Path"), element("p", "", card.path), inputs);
    path.toggleAttribute("open", card.tone === "error");
    item.append(path);
  }
  return item;
}

/** @param {number} index */
function showStory(index) {
  story = stories[index];
  const outcome = element("b", story.fails ? "error" : "reached", story.fails ? "Fails" : "Passes");
  byId("verdict").replaceChildren(outcome, ` · ${story.verdict}`);
  const shares = Object.keys(SIGNS).map((status, at) => {
    const share = element("span", status);
    share.style.flex = `${story.counts[at]}`;
    return share;
  });
  fill("bar", shares);
  for (const id of /** @type {const} */ (["findings", "endings"])) {
    fill(id, story[id].length ? story[id].map(cardItem) : [element("li", "", "None")]);
  }
  fill("remarks", story.remarks.map((remark) => element("li", "", remark)));
  fill("file", story.files.map(({ name }) => new Option(name)));
  fill("map", []);
  showFile(0);
  showTab("source");
}

/** @param {"source" | "map"} tab */
function showTab(tab) {
  for (const id of ["source", "map"]) {
    byId(id).hidden = id !== tab;
    byId(`show-${id}`).setAttribute("aria-pressed", `${id === tab}`);
  }
  fileMenu.hidden = byId("detail").hidden = tab === "map";
  byId("hint").textContent =
    tab === "map"
      ? "◆ ending   ✗ fault   ◐ some dead lines   dashed: dead"
      : "✓ reached   ✗ dead   ? undecided · ↑ ↓ move · n, p: next, previous unreached";
  if (tab === "map" && !byId("map").firstChild) drawMap();
}

/** @param {number} file */
function showFile(file) {
  const { text, marks } = story.files[file] ?? { text: "", marks: {} };
  const lines = text.split(/\r?\n/);
  const chunks = [];
  for (const [index, content] of lines.entries()) {
    if (index % LINES_IN_CHUNK === 0) chunks.push(element("div", "chunk"));
    const status = marks[index + 1]?.[0];
    const row = element("div", `line ${status ?? ""}`, content);
    row.id = `line-${index + 1}`;
    row.role = "option";
    row.dataset.gutter = `${index + 1} ${status ? SIGNS[status] : " "}`;
    chunks[chunks.length - 1].append(row);
  }
  fill("source", chunks);
  byId("source").scrollTop = 0;
  byId("detail").textContent = text
    ? "Select a line to see a path to it, or why there is none."
    : "The source isn't at hand.";
  fileMenu.selectedIndex = file;
  shown = { file, line: 0, lines: lines.length };
}

/** @param {number} file @param {number} line */
function goTo(file, line) {
  if (file !== shown.file) showFile(file);
  showTab("source");
  byId("source").focus();
  select(line, "center");
}

/** @param {number} line @param {ScrollLogicalPosition} block */
function select(line, block) {
  const row = document.getElementById(`line-${line}`);
  if (!row || !story.files[shown.file]) return;
  document.getElementById(`line-${shown.line}`)?.removeAttribute("aria-selected");
  shown.line = line;
  row.setAttribute("aria-selected", "true");
  byId("source").setAttribute("aria-activedescendant", row.id);
  fill("detail", explanation(story.files[shown.file], line));
  row.scrollIntoView({ block });
}

/** @param {Source} file @param {number} line */
function explanation(file, line) {
  if (!file.marks[line]) return [element("p", "", `Line ${line} has no text, tag or choice.`)];
  const [status, detail] = file.marks[line];
  /** @param {string} text */
  const heading = (text) => element("p", status, element("b", "", `Line ${line} is ${status}`), text);
  if (status === "dead") return [heading(`: ${story.causes[detail ?? 0]}`)];
  if (status === "undecided") return [heading(": no path was found, and none was ruled out.")];
  if (detail === null) return [heading(" in another story that includes this file.")];
  const path = element("p", "");
  for (let turn = /** @type {number | null} */ (detail); turn !== null; turn = story.turns[turn][0]) {
    const [parent, label, place] = story.turns[turn];
    path.prepend(parent === null ? "" : " → ", place ? link(label, ...place) : label);
  }
  return [heading(" by this path:"), path];
}

/** @param {1 | -1} direction */
function nextUnreached(direction) {
  const marks = story.files[shown.file]?.marks ?? {};
  for (let line = shown.line + direction; line > 0 && line <= shown.lines; line += direction) {
    if (marks[line] && marks[line][0] !== "reached") return line;
  }
  return shown.line;
}

/** Knots in rows, by their distance from the top or from a knot that nothing leads to.
 * @param {number} columns */
function mapRows(columns) {
  const { knots } = story;
  const targets = new Set(knots.flatMap((knot) => knot.diverts));
  const all = [...knots.keys()];
  const starts = [[0], all.filter((knot) => !targets.has(knot)), ...all.map((knot) => [knot])];
  const placed = new Set();
  const rows = [];
  for (let layer of starts) {
    while (layer.length) {
      const fresh = [...new Set(layer)].filter((knot) => !placed.has(knot));
      for (const knot of fresh) placed.add(knot);
      for (let at = 0; at < fresh.length; at += columns) rows.push(fresh.slice(at, at + columns));
      layer = fresh.flatMap((knot) => knots[knot].diverts);
    }
  }
  return rows;
}

/** @param {Knot} knot @param {{ x: number, y: number }} at */
function knotShape(knot, { x, y }) {
  const badges = `${knot.hasEnding ? "◆" : ""}${knot.hasFault ? "✗" : ""}${knot.hasDeadLines && knot.status !== "dead" ? "◐" : ""}`;
  const name = knot.name.length > KNOT.letters ? `${knot.name.slice(0, KNOT.letters - 1)}…` : knot.name;
  const tone = knot.hasFault ? "error" : knot.status;
  const group = shape("g", { class: `knot ${tone}`, tabindex: 0, role: "link" });
  const leads = knot.diverts.map((target) => story.knots[target].name).join(", ") || "no other";
  group.append(
    shape("title", {}, `${knot.name}: ${knot.status}; leads to ${leads}`),
    shape("rect", { x: x - KNOT.width / 2, y, width: KNOT.width, height: KNOT.height, rx: 6 }),
    shape("text", { x, y: y + 17 }, `${name} ${badges}`),
  );
  group.onclick = () => goTo(knot.file, knot.line);
  group.onkeydown = (event) => {
    if (event.key === "Enter") goTo(knot.file, knot.line);
  };
  return group;
}

function drawMap() {
  if (!story.knots.length) return;
  const columns = Math.max(2, Math.floor((byId("map").clientWidth - 20) / KNOT.across));
  const rows = mapRows(columns);
  const width = columns * KNOT.across;
  const map = shape("svg", { width, height: rows.length * KNOT.down + 30 });
  const arrow = shape("marker", { id: "arrow", viewBox: "0 0 6 6", refX: 6, refY: 3, markerWidth: 7, markerHeight: 7, markerUnits: "userSpaceOnUse", orient: "auto" });
  arrow.append(shape("path", { d: "M0 0L6 3L0 6z", fill: "gray" }));
  map.append(arrow);
  /** @type {{ x: number, y: number, diverts: Element[] }[]} */
  const spots = [];
  for (const [depth, row] of rows.entries()) {
    for (const [column, knot] of row.entries()) {
      const x = width / 2 + (column - (row.length - 1) / 2) * KNOT.across;
      spots[knot] = { x, y: 20 + depth * KNOT.down, diverts: [] };
    }
  }
  for (const [index, knot] of story.knots.entries()) {
    for (const target of knot.diverts) {
      const [from, to] = [spots[index], spots[target]];
      const start = from.y + KNOT.height;
      const d = `M${from.x} ${start}C${from.x} ${start + 30} ${to.x} ${to.y - 30} ${to.x} ${to.y}`;
      const divert = map.appendChild(shape("path", { class: "divert", d, "marker-end": "url(#arrow)" }));
      from.diverts.push(divert);
      to.diverts.push(divert);
    }
  }
  map.classList.toggle("crowded", map.childElementCount > CROWDED_DIVERTS);
  for (const index of rows.flat()) {
    const group = map.appendChild(knotShape(story.knots[index], spots[index]));
    for (const [name, isNear] of Object.entries({ mouseenter: true, focus: true, mouseleave: false, blur: false })) {
      group.addEventListener(name, () => {
        for (const divert of spots[index].diverts) divert.classList.toggle("near", isNear);
      });
    }
  }
  fill("map", [map]);
}

byId("source").onclick = ({ target }) => {
  if (target instanceof Element) select(Number(target.id.replace("line-", "")), "nearest");
};
byId("source").onkeydown = (event) => {
  const line = {
    ArrowDown: shown.line + 1,
    ArrowUp: shown.line - 1,
    PageDown: shown.line + 25,
    PageUp: shown.line - 25,
    Home: 1,
    End: shown.lines,
    n: nextUnreached(1),
    p: nextUnreached(-1),
  }[event.key];
  if (line === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  select(Math.min(Math.max(line, 1), shown.lines), "nearest");
};
byId("show-source").onclick = () => showTab("source");
byId("show-map").onclick = () => showTab("map");
fileMenu.onchange = () => showFile(fileMenu.selectedIndex);
storyMenu.onchange = () => showStory(storyMenu.selectedIndex);
storyMenu.hidden = stories.length < 2;
fill("story", stories.map(({ name, fails }) => new Option(`${fails ? "✗" : "✓"} ${name}`)));
showStory(0);
