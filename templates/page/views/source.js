// The story's text, line by line. Selecting a line tells how to get there, or why nobody can.

import { address, replace } from "page/address.js";
import { announce, button, fill, h, matcher, searchBox, toggle } from "page/dom.js";
import {
  action,
  actions,
  findingRow,
  headline,
  lineRow,
  linkButton,
  missing,
  odds,
  part,
  playButton,
  remark,
  rows,
  split,
} from "page/parts/details.js";
import { sourceText, toneOf } from "page/parts/source-text.js";
import { transcript } from "page/parts/transcript.js";
import { badge, counted, heatKey, prose } from "page/words.js";

/** @import { Story } from "page/story.js" */

/** They outlast an edit. */
const state = { query: "", showsHeat: true };

/** @type {(story: Story) => View} */
export function sourceView(story) {
  /** @type {Spot} */
  let [file, line] = [-1, 0];
  /** @type {ReturnType<typeof sourceText> | undefined} */
  let text;
  const onchange = () => location.assign(address("source", picker.value));
  const picker = h(
    "select",
    { "aria-label": "File", onchange },
    story.files.map(({ name }) => h("option", { value: name }, name)),
  );
  const results = h("div", {
    class: "results",
    hidden: true,
    onclick: (/** @type {Event} */ event) => {
      if (event.target instanceof Element && event.target.closest("a")) search("");
    },
  });
  const box = searchBox("Search the story", state.query, search);
  const holder = h("div", { class: "holder" });
  const showHeat = (/** @type {boolean} */ isOn) =>
    pane.classList.toggle("shows-heat", (state.showsHeat = isOn) && Boolean(story.odds));
  const tools = h(
    "div",
    { class: "tools" },
    story.files.length > 1 && picker,
    box,
    button("Next problem", () => seek(1), { "aria-keyshortcuts": "n" }),
    story.odds && toggle("Heat", state.showsHeat, showHeat),
  );
  const pane = h("div", { class: "pane" }, tools, results, holder, story.odds && heatKey());
  const { element, present } = split("sheet", pane);
  showHeat(state.showsHeat);
  search(state.query);

  /** @param {string} query */
  function search(query) {
    box.value = state.query = query;
    results.hidden = !query.trim();
    if (results.hidden) return;
    const matches = matcher(query);
    /** @type {Spot[]} */
    const found = [];
    story.files.forEach((_, id) => story.lines(id).forEach((it, index) => matches(it) && found.push([id, index + 1])));
    announce(counted(found.length, "line"));
    fill(
      results,
      found.length
        ? rows(found, (it) => lineRow(story, it, story.mark(it)?.[0]))
        : h("p", { class: "empty" }, "No line has that."),
    );
  }

  /** Goes to where the next problem begins, in this file or another. @param {1 | -1} step */
  function seek(step) {
    /** @type {(spot: Spot) => boolean} */
    const isProblem = (spot) => !["reached", "ending", undefined].includes(toneOf(story, spot));
    const problems = story.files.flatMap((_, id) => {
      const marked = story
        .lines(id)
        .map((_, index) => /** @type {Spot} */ ([id, index + 1]))
        .filter((it) => toneOf(story, it));
      const isNew = (/** @type {Spot} */ it, /** @type {number} */ index) =>
        !index || toneOf(story, marked[index - 1]) !== toneOf(story, it);
      return marked.filter(
        (it, index) => isProblem(it) && (isNew(it, index) || story.findingsAt.has(story.describe(it))),
      );
    });
    if (step < 0) problems.reverse();
    const next = problems.find(([id, at]) => step * (id - file || at - line) > 0) ?? problems[0];
    if (next) replace(story.link(next));
    else announce("No line has a problem");
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const count = story.lines(file).length;
    const next = {
      ArrowDown: line + 1,
      ArrowUp: line - 1,
      PageDown: line + 20,
      PageUp: line - 20,
      Home: 1,
      End: count,
    }[event.key];
    if (next !== undefined) replace(story.link([file, Math.min(Math.max(next, 1), count)]));
    else if (event.key === "n" || event.key === "p") seek(event.key === "n" ? 1 : -1);
    else return;
    event.preventDefault();
  }

  /** @param {number} id */
  function open(id) {
    const hadFocus = holder.contains(document.activeElement);
    text = sourceText(story, id);
    text.element.addEventListener("keydown", onkeydown);
    text.element.addEventListener("click", ({ target }) => {
      const row = target instanceof Element && target.closest("[role=option]");
      if (row && getSelection()?.isCollapsed) location.assign(story.link([id, Number(row.id.slice("line-".length))]));
    });
    fill(holder, text.element);
    picker.selectedIndex = id;
    if (hadFocus) text.element.focus();
  }

  return {
    element,
    anchor: {
      get: () => text && [file, text.top()],
      set: ([id, top]) => id === file && text?.rowAt(top)?.scrollIntoView({ block: "start" }),
    },
    show({ kind, target }) {
      if (!story.files.length) return present(remark("This story came compiled, without its source."));
      const spot = target ? story.find(target) : undefined;
      const id = spot?.[0] ?? Math.max(file, 0);
      if (id !== file) open(id);
      [file, line] = [id, (kind === "line" && spot?.[1]) || 0];
      const row = text?.rowAt(line);
      const close = address("source", story.files[file].name);
      if (row) present(details(story, [file, line]), close);
      else if (target && (kind === "line" || !spot)) present(missing("line"), close);
      else present(legend());
      text?.element.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
      text?.element.removeAttribute("aria-activedescendant");
      if (!row) return;
      row.ariaSelected = "true";
      text?.element.setAttribute("aria-activedescendant", row.id);
      const [own, room] = [row, holder].map((it) => it.getBoundingClientRect());
      row.scrollIntoView({ block: own.bottom < room.top - 60 || own.top > room.bottom + 60 ? "center" : "nearest" });
    },
  };
}

function legend() {
  const meanings = /** @type {const} */ ([
    ["reached", "A player can see it."],
    ["dead", "It is proven that nobody can."],
    ["undecided", "No way there was found, and none was ruled out."],
    ["crash", "The story can fail there."],
    ["ending", "The story can end there."],
  ]);
  return [
    h("h2", {}, "Select a line"),
    remark("You will see how a player gets there, or why nobody can."),
    h(
      "dl",
      { class: "legend" },
      meanings.map(([tone, meaning]) => [h("dt", {}, badge(tone)), h("dd", {}, meaning)]),
    ),
    remark(prose("`↑` and `↓` move, `n` and `p` go to the next and previous problem, and `/` searches.")),
  ];
}

/** @type {(story: Story, spot: Spot) => Child} */
function details(story, spot) {
  const [status, way] = story.mark(spot) ?? [];
  const [name, tone, node] = [story.describe(spot), toneOf(story, spot), story.nodes[story.nodeAt(spot)]];
  const [findings, endings] = [story.findingsAt.get(name) ?? [], story.endingsAt.get(name) ?? []];
  const turn = status === "reached" ? way : undefined;
  const said = { reached: "is reached", dead: "is dead", undecided: "is undecided", none: "shows no text" }[
    status ?? "none"
  ];
  const isOwn = node && node.kind !== "absent" && !story.files[spot[0]].isGames;
  return [
    headline(
      `Line ${spot[1]} ${tone === "crash" ? "can crash" : said}`,
      tone && badge(tone),
      isOwn && h("a", { href: address("knot", node.name) }, h("code", {}, node.name)),
    ),
    status === "dead" && typeof way === "number" && h("p", {}, prose(story.data.causes[way]), "."),
    status === "undecided" &&
      h(
        "p",
        {},
        "No way here was found, and none was ruled out. ",
        h("code", {}, "inkcheck why"),
        " spends the whole budget on one line.",
      ),
    status === "reached" && way === null && remark("Another story that includes this file leads here."),
    odds(story.share(spot), "see it"),
    findings.length > 0 && rows(findings, findingRow),
    actions(
      isOwn && status !== "dead" && playButton(story, spot),
      typeof turn === "number" && action("Draw the path", address("map", "", { path: `line/${name}` })),
      endings.length > 0 && action("See the ending", address("ending", story.endingName(endings[0]))),
      linkButton(),
    ),
    typeof turn === "number" && transcript(story, turn, spot),
    variablesOn(story, spot),
  ];
}

/** @type {(story: Story, spot: Spot) => Child} */
function variablesOn(story, [file, line]) {
  const used = story.data.variables.filter(({ at, reads, writes }) =>
    [at, ...reads.map(([it]) => it), ...writes.map(([it]) => it)].some((it) => it?.[0] === file && it[1] === line),
  );
  return (
    used.length > 0 &&
    part("Variables on this line", actions(used.map(({ name }) => action(name, address("variable", name)))))
  );
}
