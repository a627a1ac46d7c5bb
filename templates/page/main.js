// Shows what the address names, and holds the reader's place when the story changes.

import { address, parse, stayIn } from "page/address.js";
import { fill, h } from "page/dom.js";
import { embedded, follow, isLive } from "page/live.js";
import { mover } from "page/moves.js";
import { main, showHeader, showStatus } from "page/shell.js";
import { Story } from "page/story.js";
import { changesView } from "page/views/changes.js";
import { endingsView } from "page/views/endings.js";
import { findingsView, savesView } from "page/views/findings.js";
import { gameView } from "page/views/game.js";
import { mapView } from "page/views/map.js";
import { followEdit, playView } from "page/views/play.js";
import { sourceView } from "page/views/source.js";
import { variablesView } from "page/views/variables.js";

/** @typedef {{kinds: string[], make: (story: Story) => View, has?: (story: Story) => unknown}} Tab */

/** Each has its own kind of address first. @type {Tab[]} */
const TABS = [
  { kinds: ["findings", "finding"], make: findingsView },
  { kinds: ["source", "line"], make: sourceView },
  { kinds: ["map", "knot"], make: mapView, has: (story) => story.explore },
  { kinds: ["endings", "ending"], make: endingsView, has: (story) => story.explore },
  { kinds: ["variables", "variable"], make: variablesView, has: (story) => story.data.variables.length },
  { kinds: ["game"], make: gameView, has: (story) => story.data.report.game },
  { kinds: ["saves", "save"], make: savesView, has: (story) => story.data.report.saves?.length },
  { kinds: ["changes"], make: changesView, has: (story) => story.data.edit ?? story.data.report.baseline },
  { kinds: ["play"], make: playView, has: (story) => isLive && story.explore },
];

/** @type {Story[]} */
let stories = [];
/** @type {Story | undefined} */
let story;
/** @type {Map<Tab, View>} */
const views = new Map();
/** Where the reader last was in each tab. @type {Map<Tab, string>} */
const lastAddresses = new Map();

/** @type {(route: Route) => Story | undefined} */
function storyOf({ target, options }) {
  const named = stories.find(({ name }) => name === options.story);
  /** @type {(story: Story) => unknown} */
  const holds = (it) =>
    it.find(target) ?? (it.nodeIds.has(target) || it.data.report.findings.some(({ id }) => id === target));
  const holder = target ? stories.find(holds) : undefined;
  return named ?? holder ?? stories.find((it) => it.data.fails) ?? stories[0];
}

function show() {
  const route = parse(location.hash);
  const next = storyOf(route);
  if (!next) return;
  if (next !== story) {
    if (next.name !== story?.name) lastAddresses.clear();
    views.clear();
    fill(main);
  }
  story = next;
  stayIn(stories.length > 1 ? next.name : "");
  const tabs = TABS.filter(({ has }) => !has || has(next));
  // A report in a file can't play, but it can show the line.
  const kind = route.kind === "play" && !isLive && route.target ? "line" : route.kind;
  const tab = tabs.find(({ kinds }) => kinds.includes(kind)) ?? tabs[0];
  const view = views.get(tab) ?? tab.make(next);
  if (!views.has(tab)) main.append(view.element);
  views.set(tab, view);
  for (const other of views.values()) other.element.hidden = other !== view;

  const links = tabs.map((it) => ({
    name: it.kinds[0],
    href: (it !== tab && lastAddresses.get(it)) || address(it.kinds[0]),
    isCurrent: it === tab,
  }));
  // The header comes first, since the map fits itself to the room that is left.
  showHeader(stories, next, links);
  view.show(tab.kinds.includes(kind) ? { ...route, kind } : parse(""));
  lastAddresses.set(tab, location.hash);
  return view;
}

function navigate() {
  const focused = document.activeElement;
  const view = show();
  const isLost =
    focused === document.activeElement ? !focused?.checkVisibility() : document.activeElement === document.body;
  if (!view || !isLost) return;
  const headings = [...view.element.querySelectorAll("h2")];
  const heading = headings.findLast((it) => it.checkVisibility());
  heading?.setAttribute("tabindex", "-1");
  (heading ?? main).focus({ preventScroll: true });
}

/** @param {StoryData[]} data */
function update(data) {
  const [old, oldView] = [story, [...views.values()].find(({ element }) => !element.hidden)];
  const before = stories;
  stories = data.map((it) => new Story(it));
  for (const now of stories) {
    const was = before.find(({ name }) => name === now.name);
    if (was) followEdit(now, mover(was, now));
  }
  const now = stories.find(({ name }) => name === old?.name);
  if (!old || !now || !oldView) return void show();
  const move = mover(old, now);
  /** @type {(hash: string) => string} */
  const moved = (hash) => {
    const { kind, target, options } = parse(hash);
    const [, place = "", number = ""] = /^(.*?)(~\d+)?$/s.exec(target) ?? [];
    const was = ["line", "ending"].includes(kind) ? old.find(place) : undefined;
    const spot = was && move(was);
    return spot ? address(kind, now.describe(spot) + number, options) : hash;
  };
  for (const [tab, hash] of lastAddresses) lastAddresses.set(tab, moved(hash));
  if (location.hash) history.replaceState(null, "", moved(location.hash));
  const restore = remember(oldView, move);
  const view = show();
  if (view) restore(view);
}

/** Notes what is scrolled and focused, to do the same in the view that takes its place. @type {(view: View, move: Mover) => (view: View) => void} */
function remember(view, move) {
  const scrolls = [...view.element.querySelectorAll(".scrolls")].map((it) => it.scrollTop);
  const top = view.anchor?.get();
  const focused = view.element.contains(document.activeElement) ? document.activeElement : null;
  /** @type {(element: Element) => string} */
  const name = (it) => `${it.tagName} ${it.getAttribute("href") ?? it.ariaLabel ?? it.textContent}`;
  return (next) => {
    next.element.querySelectorAll(".scrolls").forEach((it, index) => it.scrollTo(0, scrolls[index] ?? 0));
    const spot = top && move(top);
    if (spot) next.anchor?.set(spot);
    if (!focused) return;
    const twin = [...next.element.querySelectorAll(focused.tagName)].find((it) => name(it) === name(focused));
    if (twin instanceof HTMLElement || twin instanceof SVGElement) twin.focus({ preventScroll: true });
  };
}

addEventListener("hashchange", navigate);
if (embedded) update(embedded);
else {
  fill(main, h("h1", { class: "empty" }, "Checking the story…"));
  follow(update, showStatus);
}
