// The pieces that the panel beside each view is made of.

import { address } from "page/address.js";
import { announce, append, button, fill, h, spoken } from "page/dom.js";
import { isLive } from "page/live.js";
import { badge, percent, prose, sign } from "page/words.js";

/** @import { Story } from "page/story.js" */

/** Longer lists show the rest on demand. */
const PAGE = 40;

/**
 * A view and its panel. On a narrow screen, a `list` gives way to the panel, and a `sheet` shares the room.
 * @param {"list" | "sheet"} layout
 * @param {HTMLElement} pane
 */
export function split(layout, pane) {
  const panel = h("section", { class: "panel scrolls", "aria-label": "Details", tabindex: 0 });
  const element = h("div", { class: `split ${layout}` }, pane, panel);
  /** `close` is where closing the panel leads, and is absent while nothing is selected. @type {(content: Child, close?: string) => void} */
  const present = (content, close) => {
    element.classList.toggle("has-selection", Boolean(close));
    const closer = close && h("a", { class: "close", href: close }, layout === "list" ? "← Back to the list" : "Close");
    fill(panel, closer, content);
    panel.scrollTop = 0;
    if (close) announce(panel.querySelector("h2")?.textContent ?? "");
  };
  return { element, present };
}

/** @type {(heading: Child, ...badges: Child[]) => Child} */
export const headline = (heading, ...badges) => [h("p", { class: "badges" }, badges), h("h2", {}, heading)];

/** @type {(heading: string, ...content: Child[]) => Child} */
export const part = (heading, ...content) => [h("h3", {}, heading), content];

/** @type {(...text: Child[]) => HTMLElement} */
export const remark = (...text) => h("p", { class: "remark" }, text);

/** @type {(what: string) => Child} */
export const missing = (what) => [
  h("h2", {}, `This report has no such ${what}`),
  remark("The story may have changed since the address was made."),
];

/** @type {(label: string, href: string) => HTMLElement} */
export const action = (label, href) => h("a", { class: "button", href }, label);

/** @type {(...buttons: Child[]) => HTMLElement} */
export const actions = (...buttons) => h("p", { class: "actions" }, buttons);

/** @type {(label: string, text: () => string) => HTMLElement} */
export function copyButton(label, text) {
  /** @type {(result: string) => void} */
  const tell = (result) => {
    element.textContent = result;
    announce(result);
    setTimeout(() => fill(element, label), 1500);
  };
  const copy = async () => navigator.clipboard.writeText(text());
  const element = button(label, () =>
    copy().then(
      () => tell("Copied"),
      () => tell("The browser won't copy"),
    ),
  );
  return element;
}

/** What can be done with the path to the thing at an address. @type {(kind: string, target: string, inputs?: unknown[]) => Child} */
export const pathActions = (kind, target, inputs) => [
  isLive &&
    inputs &&
    h("a", { class: "button primary", href: address("play", "", { path: `${kind}/${target}` }) }, "Play this path"),
  action("Draw the path", address("map", "", { path: `${kind}/${target}` })),
  inputs && copyButton("Copy the inputs", () => JSON.stringify(inputs)),
];

export const linkButton = () => copyButton("Copy the link", () => location.href);

/** @type {(story: Story, spot: Spot) => Child} */
export const playButton = (story, spot) =>
  isLive &&
  story.explore &&
  h("a", { class: "button primary", href: address("play", story.describe(spot)) }, "Play from here");

/** @type {(share: number | undefined, verb: string) => Child} */
export const odds = (share, verb) =>
  share !== undefined && h("p", { class: "odds" }, h("strong", {}, percent(share)), ` of random playthroughs ${verb}.`);

/** @type {<T>(items: T[], row: (item: T) => Child) => HTMLElement} */
export function rows(items, row) {
  const list = h("ul", { class: "rows" });
  /** @type {(start: number) => void} */
  const add = (start) => {
    const end = start * 5 + PAGE;
    const made = items.slice(start, end).map((item) => h("li", {}, row(item)));
    const reveal = () => {
      more.remove();
      add(end);
      list.children[end].querySelector("a")?.focus();
    };
    const more = h("li", {}, button(`Show more (${items.length - end} left)`, reveal));
    append(list, [made, end < items.length && more]);
  };
  add(0);
  return list;
}

/** A link to a line, with its text. @type {(story: Story, spot: Spot, status?: Status) => HTMLElement} */
export const lineRow = (story, spot, status = "reached") =>
  h(
    "a",
    { class: "row", href: story.link(spot) },
    h("code", { class: "clipped" }, story.text(spot).trim()),
    h("span", { class: "where" }, status !== "reached" && badge(status), story.describe(spot)),
  );

/** @type {(finding: Finding, kind?: string) => HTMLElement} */
export const findingRow = (finding, kind = "finding") =>
  h(
    "a",
    { class: "row signed", href: address(kind, finding.id) },
    sign(finding.severity),
    h("span", { class: "clipped" }, spoken(`${finding.severity}: `), prose(finding.message)),
    h(
      "span",
      { class: "where" },
      finding.new === false && badge("note", "in the baseline"),
      finding.file && `${finding.file}:${finding.line}`,
    ),
  );

/** @type {(story: Story, lines: LinesByFile) => Spot[]} */
export const spotsOf = (story, lines) =>
  Object.entries(lines).flatMap(([file, numbers]) =>
    numbers.map((line) => story.spotOf({ file, line })).filter((it) => it !== undefined),
  );

/** A line among its neighbours, with a span of it marked. @type {(story: Story, spot: Spot, span?: {column?: number, endColumn?: number}) => Child} */
export function excerpt(story, spot, { column, endColumn } = {}) {
  const [file, line] = spot;
  const shown = [line - 2, line - 1, line, line + 1].filter((it) => it >= 1 && it <= story.lines(file).length);
  const indent = Math.min(...shown.map((it) => story.text([file, it]).search(/\S/)).filter((it) => it >= 0));
  const made = shown.map((number) => {
    const signs = [...story.text([file, number])];
    /** @type {(start: number, end?: number) => string} */
    const cut = (start, end) => signs.slice(Math.max(start, indent), end).join("");
    const isMarked = number === line && column && endColumn;
    const text = isMarked
      ? [cut(0, column - 1), h("mark", {}, cut(column - 1, endColumn - 1)), cut(endColumn - 1)]
      : cut(0);
    return h(
      "div",
      { class: number === line && "own" },
      h("span", { class: "number" }, `${number}`),
      h("code", {}, text),
    );
  });
  const caption = h("figcaption", {}, h("a", { href: story.link(spot) }, story.describe(spot)));
  return h("figure", { class: "excerpt" }, caption, story.files[file].text && made);
}
