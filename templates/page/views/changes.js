// What the last edit changed, or how the story differs from its baseline.

import { h } from "page/dom.js";
import { findingRow, lineRow, part, remark, rows, spotsOf } from "page/parts/details.js";
import { lastWords } from "page/views/endings.js";
import { capital, counted, isCrash, prose } from "page/words.js";

/** @import { Story } from "page/story.js" */

/** Each kind of change that there is, worst first. @type {(story: Story) => {title: string, list: () => Child}[]} */
function changesOf(story) {
  const { edit, report } = story.data;
  const changes = edit?.changes ?? report.baseline;
  if (!changes) return [];
  const ids = new Set(edit?.added);
  const added = report.findings.filter((it) => (edit ? ids.has(it.id) : it.new));
  /** @type {<T>(items: T[], one: string, many: string, row: (item: T) => Child) => {title: string, list: () => Child}[]} */
  const kind = (items, one, many, row) =>
    items.length ? [{ title: counted(items.length, one, many), list: () => rows(items, row) }] : [];
  /** @type {(lines: LinesByFile, what: string) => ReturnType<typeof kind>} */
  const lines = (lines, what) =>
    kind(spotsOf(story, lines), `line ${what}`, `lines ${what}`, (it) => lineRow(story, it));
  /** @type {(endings: Changes["endingsCutOff"], what: string) => ReturnType<typeof kind>} */
  const endings = (endings, what) =>
    kind(endings, `ending ${what}`, `endings ${what}`, (it) => h("span", { class: "row story-text" }, lastWords(it)));
  return [
    ...kind(added.filter(isCrash), "new crash", "new crashes", findingRow),
    ...lines(changes.linesCutOff, "cut off"),
    ...endings(
      changes.endingsCutOff.filter((it) => it.proven),
      "cut off",
    ),
    ...kind(
      added.filter((it) => !isCrash(it)),
      "new finding",
      "new findings",
      findingRow,
    ),
    ...lines(changes.linesNowUndecided, "now undecided"),
    ...endings(
      changes.endingsCutOff.filter((it) => !it.proven),
      "no longer found",
    ),
    ...lines(changes.linesBroughtBack, "brought back"),
    ...endings(changes.endingsBroughtBack, "newly found"),
    ...kind(edit?.mended ?? [], "finding gone", "findings gone", (message) =>
      h("span", { class: "row" }, h("span", {}, prose(message))),
    ),
  ];
}

/** Empty if nothing has changed. @type {(story: Story) => string} */
export const summarise = (story) =>
  changesOf(story)
    .map(({ title }) => title)
    .join(", ");

/** @type {(story: Story) => View} */
export function changesView(story) {
  const parts = changesOf(story).map(({ title, list }) => part(capital(title), list()));
  const heading = h("h2", {}, story.data.edit ? "What the last edit changed" : "Against the baseline");
  const none = remark("No line was cut off or brought back, and no finding is new.");
  return {
    element: h(
      "section",
      { class: "panel page scrolls", "aria-label": "Changes", tabindex: 0 },
      heading,
      parts.length ? parts : none,
    ),
    show() {},
  };
}
