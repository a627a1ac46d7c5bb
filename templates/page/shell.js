// What surrounds every view: the verdict, the tabs, and news from the server.

import { address } from "page/address.js";
import { announcer, button, fill, h } from "page/dom.js";
import { isLive } from "page/live.js";
import { summarise } from "page/views/changes.js";
import { badge, capital, counted, prose } from "page/words.js";

/** @import { Story } from "page/story.js" */

const title = h("div", { class: "title" });
const tabs = h("nav", { "aria-label": "Views" });
const pulse = h("span", { class: "pulse", role: "status" });
const problems = h("div", { class: "problems", role: "alert", tabindex: 0, hidden: true });
const news = h("div", { role: "status" });
export const main = h("main", { tabindex: -1 });

const skip = button("Skip to the content", () => main.focus(), { class: "button skip" });
const bar = h("div", { class: "tab-bar" }, tabs, isLive && pulse);
document.body.append(h("header", {}, skip, title, bar, problems, news), main, announcer);

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  const box = main.querySelector(":scope > :not([hidden]) input[type=search]");
  if (event.key !== "/" || isTyping || !(box instanceof HTMLElement)) return;
  event.preventDefault();
  box.focus();
});

/** @type {Story | undefined} */
let shown;

/** @type {(stories: Story[], story: Story, links: {name: string, href: string, isCurrent: boolean}[]) => void} */
export function showHeader(stories, story, links) {
  const current = links.find((link) => link.isCurrent)?.name ?? "";
  document.title = `${capital(current)} · ${story.name} — inkcheck`;
  if (story !== shown) {
    const hadFocus = title.contains(document.activeElement);
    const name = h(
      "h1",
      { class: stories.length > 1 && "spoken", title: story.name },
      story.name.split("/").at(-1) || story.name,
    );
    fill(title, name, stories.length > 1 && picker(stories, story), verdict(story), story.explore && coverage(story));
    if (hadFocus) title.querySelector("select")?.focus();
    const { edit } = story.data;
    const link = h("a", { href: address("changes") }, "See what changed");
    const said = edit && summarise(story);
    fill(news, said && h("p", { class: "news" }, h("span", {}, `The last edit: ${said}.`), link));
    /** @type {Record<string, number | undefined>} */
    const counts = { findings: story.data.report.findings.length, endings: story.explore?.endingsFound.length };
    const made = links.map(({ name }) =>
      h("a", {}, capital(name), name in counts && h("span", { class: "count" }, `${counts[name]}`)),
    );
    fill(tabs, made);
  }
  shown = story;
  links.forEach(({ href, isCurrent }, index) => {
    tabs.children[index].setAttribute("href", href);
    tabs.children[index].ariaCurrent = isCurrent ? "page" : null;
    const { offsetLeft } = /** @type {HTMLElement} */ (tabs.children[index]);
    if (isCurrent) tabs.scrollLeft = offsetLeft - tabs.clientWidth / 3;
  });
}

/** @type {(stories: Story[], story: Story) => HTMLElement} */
function picker(stories, story) {
  const options = stories.map((it) => {
    const count = it.data.report.findings.length;
    const note = it.data.fails ? " (fails)" : count ? ` (${counted(count, "finding")})` : "";
    return h("option", { value: it.name, selected: it === story }, it.name + note);
  });
  const onchange = () => location.assign(address("findings", "", { story: select.value }));
  const select = h("select", { "aria-label": "Story", onchange }, options);
  return select;
}

/** @type {(story: Story) => HTMLElement} */
function verdict({ data, explore }) {
  const counts = /** @type {const} */ (["error", "warning"]).flatMap((severity) => {
    const count = data.report.findings.filter((it) => it.severity === severity && it.new !== false).length;
    return count ? [badge(severity, counted(count, (data.report.baseline ? "new " : "") + severity))] : [];
  });
  const isPartial = explore?.verdict === "partial";
  return h(
    "p",
    { class: "verdict", title: data.summary },
    counts,
    !explore && badge("error", "doesn't compile"),
    !counts.length &&
      explore &&
      badge(isPartial ? "note" : "reached", `no ${data.report.baseline ? "new " : ""}errors or warnings`),
    isPartial && badge("undecided", "partial search"),
  );
}

/** @type {(story: Story) => HTMLElement} */
function coverage({ nodes }) {
  const parts = /** @type {const} */ (["reached", "dead", "undecided"]).map((status, column) => ({
    status,
    count: nodes.reduce((sum, node) => sum + node.lines[column], 0),
  }));
  const some = parts.filter(({ count }) => count);
  const bars = some.map(({ status, count }) => h("span", { class: status, style: `flex-grow: ${count}` }));
  const said = some.map(
    ({ status, count }, index) => `${index ? count.toLocaleString("en") : counted(count, "line")} ${status}`,
  );
  return h("p", { class: "coverage" }, said.join(", "), h("span", { class: "meter", "aria-hidden": "true" }, bars));
}

/** @param {ServerStatus} [status] Missing while the server is gone. */
export function showStatus(status) {
  const state = !status ? "stopped" : status.isChecking ? "checking" : status.problems.length ? "outdated" : "current";
  pulse.dataset.state = state;
  pulse.textContent = {
    stopped: "Not connected",
    checking: "Checking…",
    outdated: "Out of date",
    current: "Up to date",
  }[state];
  const listed = status?.problems ?? [
    { message: "Start it again to keep this page current.", place: null, source: null },
  ];
  const items = listed.map(({ message, place, source }) =>
    h("li", {}, prose(message), place && ` (${place})`, source && h("pre", {}, source)),
  );
  const kept = status?.revision === null ? "" : " This is the last good report.";
  const heading = status ? `The story can't be checked as it stands.${kept}` : "inkcheck view has stopped.";
  problems.hidden = !listed.length;
  fill(problems, !problems.hidden && [h("strong", {}, heading), h("ul", {}, items)]);
}
