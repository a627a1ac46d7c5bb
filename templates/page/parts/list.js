// A list of links in groups, with a search box. It is one stop for Tab, and the arrow keys move in it.

import { announce, button, fill, h, matcher, searchBox } from "page/dom.js";
import { counted } from "page/words.js";

const PAGE = 50;

/** @typedef {{href: string, text: string, make: () => HTMLElement}} Entry */
/** @typedef {{key: string, heading?: Child, entries: Entry[]}} Group */

/** By list, what the reader has done to it. It outlasts an edit. @type {Map<string, {query: string, lengths: Map<string, number>}>} */
const states = new Map();

/**
 * @param {string} noun What is listed.
 * @param {{groups: () => Group[], empty: Child, above?: Child, controls?: Child}} content
 */
export function searchList(noun, { groups, empty, above, controls }) {
  const state = states.get(noun) ?? { query: "", lengths: new Map() };
  states.set(noun, state);
  const body = h("div", { class: "groups scrolls", onkeydown });
  let selected = "";

  const stops = () => [...body.querySelectorAll("a, button")].filter((it) => it instanceof HTMLElement);

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const all = stops();
    const at = all.findIndex((it) => it === document.activeElement);
    const next = all[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: all.length - 1 }[event.key] ?? -1];
    if (!next) return;
    event.preventDefault();
    rove(next);
    next.focus();
  }

  /** @param {Element} [current] */
  function rove(current) {
    stops().forEach((it, index) => (it.tabIndex = (current ? it === current : index === 0) ? 0 : -1));
  }

  /** @type {(key: string, length: number, focus: number) => void} */
  function resize(key, length, focus) {
    state.lengths.set(key, length);
    refresh();
    const group = [...body.children].find((it) => it.getAttribute("data-key") === key);
    const next = [...(group?.querySelectorAll("a, button") ?? [])][focus];
    if (!(next instanceof HTMLElement)) return;
    rove(next);
    next.focus();
  }

  /** @type {(group: Group) => HTMLElement} */
  function section({ key, heading, entries }) {
    const length = state.lengths.get(key) ?? PAGE;
    const label = [heading, h("span", { class: "count" }, entries.length.toLocaleString("en"))];
    const fold = () => resize(key, length ? 0 : PAGE, 0);
    const rest = entries.length - length;
    const more = button(`Show more (${rest} left)`, () => resize(key, length * 4, length + (heading ? 1 : 0)));
    return h(
      "div",
      { "data-key": key },
      heading && h("h2", {}, button(label, fold, { class: "fold", "aria-expanded": String(length > 0) })),
      h(
        "ul",
        { class: "rows" },
        entries.slice(0, length).map((it) => h("li", {}, it.make())),
        length > 0 && rest > 0 && h("li", {}, more),
      ),
    );
  }

  function refresh() {
    const matches = matcher(state.query);
    const found = groups().map((group) => ({ ...group, entries: group.entries.filter(({ text }) => matches(text)) }));
    const some = found.filter(({ entries }) => entries.length);
    fill(body, some.length ? some.map(section) : h("p", { class: "empty" }, state.query ? "Nothing matches." : empty));
    mark();
    return some.reduce((sum, { entries }) => sum + entries.length, 0);
  }

  function mark() {
    const current = stops().find((it) => it.getAttribute("href") === selected);
    for (const it of stops()) it.ariaCurrent = it === current ? "true" : null;
    rove(current);
    return current;
  }

  /** @param {string} href */
  function select(href) {
    selected = href;
    if (!mark()) {
      for (const { key, entries } of groups()) {
        const index = entries.findIndex((it) => it.href === href);
        if (index < (state.lengths.get(key) ?? PAGE)) continue;
        state.lengths.set(key, index + PAGE);
        refresh();
      }
    }
    mark()?.scrollIntoView({ block: "nearest" });
  }

  const box = searchBox(`Search ${noun}s`, state.query, (text) => {
    state.query = text;
    announce(counted(refresh(), noun));
  });
  refresh();
  return {
    element: h("div", { class: "pane" }, above, h("div", { class: "tools" }, box, controls), body),
    refresh,
    select,
  };
}
