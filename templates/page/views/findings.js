// What needs mending, worst first. Broken saves are the same list, with their verdicts above it.

import { address } from "page/address.js";
import { announce, button, download, h, spoken, toggle } from "page/dom.js";
import {
  actions,
  excerpt,
  findingRow,
  headline,
  lineRow,
  linkButton,
  missing,
  odds,
  part,
  pathActions,
  remark,
  rows,
  split,
  spotsOf,
} from "page/parts/details.js";
import { searchList } from "page/parts/list.js";
import { transcript } from "page/parts/transcript.js";
import { badge, capital, counted, isCrash, percent, prose, RANDOM_PLAY, RULE_TITLES, sign } from "page/words.js";

/** @import { Story } from "page/story.js" */
/** @import { Group } from "page/parts/list.js" */

/** @type {Severity[]} */
const SEVERITIES = ["error", "warning", "note"];
/** @type {Record<string, string | undefined>} */
const HARMS = {
  "no-load": "it won't load",
  crash: "it crashes",
  "wrong-place": "it resumes in the wrong place",
  "wrong-state": "it resumes with the wrong state",
};

/** They outlast an edit. */
const filters = { hidden: /** @type {Set<Severity>} */ (new Set()), file: "" };

/** @type {(story: Story) => View} */
export function findingsView(story) {
  const all = story.data.report.findings;
  const files = [...new Set(all.flatMap(({ file }) => file ?? []))].sort();
  if (!files.includes(filters.file)) filters.file = "";
  const refresh = () => announce(counted(list.refresh(), "finding"));
  const toggles = SEVERITIES.map((severity) => {
    const count = all.filter((it) => it.severity === severity).length;
    return (
      count > 0 &&
      toggle([sign(severity), counted(count, severity)], !filters.hidden.has(severity), (isOn) => {
        filters.hidden[isOn ? "delete" : "add"](severity);
        refresh();
      })
    );
  });
  const onchange = () => {
    filters.file = picker.value;
    refresh();
  };
  const options = ["", ...files].map((value) =>
    h("option", { value, selected: value === filters.file }, value || "All files"),
  );
  const picker = h("select", { "aria-label": "File", onchange }, options);
  const list = searchList("finding", {
    groups: () =>
      grouped(
        all.filter((it) => !filters.hidden.has(it.severity) && (!filters.file || it.file === filters.file)),
        "finding",
      ),
    empty: all.length ? "The filters hide every finding." : [sign("reached"), "Nothing was found that needs mending."],
    controls: [toggles, (files.length > 1 || filters.file) && picker],
  });
  return withPanel(story, list, "finding", () => overview(story));
}

/** @type {(story: Story) => View} */
export function savesView(story) {
  const { saves = [], findings } = story.data.report;
  const tones = /** @type {const} */ ({ safe: "reached", broken: "error", undecided: "undecided" });
  const verdicts = saves.map(({ released, verdict, reason }) =>
    h(
      "p",
      {},
      badge(tones[verdict], verdict),
      " Saves made with ",
      h("code", {}, released),
      reason && [". ", prose(reason), "."],
    ),
  );
  const list = searchList("broken save", {
    groups: () =>
      grouped(
        findings.filter(({ rule }) => rule === "broken-save"),
        "save",
      ),
    empty: "No save was found that this version harms.",
    above: h("div", { class: "lead" }, verdicts),
  });
  const about =
    "A player saves in the released story, and loads that save in this one. “Safe” is a proof that no such save comes to harm.";
  return withPanel(story, list, "save", () => [h("h2", {}, "Players' saves"), remark(about)]);
}

/** @type {(story: Story, list: ReturnType<typeof searchList>, kind: string, otherwise: () => Child) => View} */
function withPanel(story, list, kind, otherwise) {
  const { element, present } = split("list", list.element);
  return {
    element,
    show({ target }) {
      const finding = story.data.report.findings.find(({ id }) => id === target);
      if (target) present(finding ? details(story, finding) : missing("finding"), address(`${kind}s`));
      else present(otherwise());
      list.select(address(kind, target));
    },
  };
}

/** @type {(findings: Finding[], kind: string) => Group[]} */
function grouped(findings, kind) {
  /** @type {(finding: Finding) => number} */
  const size = ({ lines }) => Object.values(lines ?? {}).flat().length;
  return [...Map.groupBy(findings, ({ severity, rule }) => `${severity} ${rule}`)].map(([key, group]) => {
    const { severity, rule } = group[0];
    const title = RULE_TITLES[rule] ?? capital(rule.replaceAll("-", " "));
    const worstFirst = group.toSorted((a, b) => Number(a.new === false) - Number(b.new === false) || size(b) - size(a));
    return {
      key,
      heading: [sign(severity), spoken(`${severity}s: `), title],
      entries: worstFirst.map((it) => ({
        href: address(kind, it.id),
        text: `${it.message} ${it.file}:${it.line} ${rule} ${title}`,
        make: () => findingRow(it, kind),
      })),
    };
  });
}

/** @type {(story: Story, finding: Finding) => Child} */
function details(story, finding) {
  const { id, rule, severity, turn, thenTurn, save, harm } = finding;
  const [spot, lines] = [story.spotOf(finding), spotsOf(story, finding.lines ?? {})];

  const [, first = finding.message, rest] = /^((?:[^`]|`[^`]*`)+?)\. (.*)$/s.exec(finding.message) ?? [];
  return [
    headline(
      prose(first),
      badge(severity),
      h("code", { title: story.data.rules[rule] }, rule),
      harm && badge(severity, HARMS[harm] ?? harm),
    ),
    rest && h("p", {}, prose(rest)),
    spot && excerpt(story, spot, finding),
    isCrash(finding) && odds(story.shareAmong("faults", finding), "crash here"),
    actions(
      save
        ? button("Download the save", () => download("save.json", save))
        : turn !== undefined && pathActions("finding", id, finding.inputs),
      linkButton(),
    ),
    finding.fix &&
      part(
        "The cure",
        finding.fix.map((edit) => cure(story, edit)),
      ),
    turn !== undefined && transcript(story, turn, spot, save ? "In the released story, up to the save" : undefined),
    thenTurn !== undefined && transcript(story, thenTurn, spot, "After loading it in this one"),
    lines.length > 0 &&
      part(
        capital(counted(lines.length, "line")),
        rows(lines, (it) => lineRow(story, it)),
      ),
  ];
}

/** @type {(story: Story, edit: NonNullable<Finding["fix"]>[number]) => Child} */
function cure(story, { file, line, column, endLine, endColumn, text }) {
  const id = story.fileIds.get(file) ?? 0;
  const [first, last] = [[...story.text([id, line])], [...story.text([id, endLine])]];
  const between = story
    .lines(id)
    .slice(line - 1, endLine)
    .join("\n");
  const [before, after] = [first.slice(0, column - 1).join(""), last.slice(endColumn - 1).join("")];
  const removed = between.slice(before.length, between.length - after.length);
  const edit = [removed && h("del", {}, spoken("remove "), removed), text && h("ins", {}, spoken("add "), text)];
  return h("pre", { class: "cure" }, before.trimStart(), edit, after);
}

/** @type {(story: Story) => Child} */
function overview(story) {
  const { explore, odds, data } = story;
  const { stats, reportedElsewhere } = data.report;
  if (!explore || !stats)
    return [h("h2", {}, "The story doesn't compile"), remark("Nothing can be played until its errors are mended.")];
  const proven = explore.assertions?.filter(({ status }) => status === "proven") ?? [];
  const lists = /** @type {const} */ ([
    ["faults", "crashes"],
    ["endings", "endings"],
    ["softlocks", "places with no way to an ending"],
  ]);
  const known = lists.map(([list, what]) =>
    h(
      "li",
      {},
      story.isComplete(list)
        ? [sign("reached"), `There are no ${what} but those listed.`]
        : [sign("undecided"), `There may be more ${what}.`],
    ),
  );
  /** @type {(items: string[]) => Child} */
  const bullets = (items) =>
    h(
      "ul",
      { class: "bullets" },
      items.map((it) => h("li", {}, prose(it))),
    );
  /** @type {(fault: Place & {message: string}) => Child} */
  const doubt = (fault) => {
    const spot = story.spotOf(fault);
    return h(
      "a",
      { class: "row", href: spot && story.link(spot) },
      h("span", {}, prose(fault.message)),
      spot && h("span", { class: "where" }, story.describe(spot)),
    );
  };
  return [
    h("h2", {}, explore.verdict === "proven" ? "Every line is decided" : "The search is partial"),
    remark(
      [counted(stats.words, "word"), counted(stats.knots, data.words.knot), counted(stats.choices, "choice")].join(
        " · ",
      ),
    ),
    explore.verdict === "partial" &&
      h("p", {}, prose("Some things were neither met nor ruled out. A larger `--max-states` may decide them.")),
    h("ul", { class: "facts" }, known),
    Boolean(reportedElsewhere) &&
      remark(`${counted(reportedElsewhere ?? 0, "finding")} in shared files stand under another story.`),
    proven.length > 0 && part("Your rules that are proven", bullets(proven.map((it) => `\`${it.assertion}\``))),
    odds &&
      part(
        "Odds",
        h(
          "p",
          {},
          `From ${counted(odds.playthroughs, "random playthrough")}`,
          odds.unfinished > 0 && `, of which ${percent(odds.unfinished / odds.playthroughs)} were given up`,
          `. ${RANDOM_PLAY}`,
        ),
      ),
    explore.assumptions.length > 0 && part("What this takes for granted", bullets(explore.assumptions)),
    explore.undecidedFaults.length > 0 &&
      part("Crashes that were neither met nor ruled out", rows(explore.undecidedFaults, doubt)),
  ];
}
