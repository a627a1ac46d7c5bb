// For each variable: the values that it takes, and where it is set and read.

import { address } from "page/address.js";
import { h } from "page/dom.js";
import { headline, lineRow, missing, part, remark, rows, split } from "page/parts/details.js";
import { searchList } from "page/parts/list.js";
import { transcript } from "page/parts/transcript.js";
import { badge, counted } from "page/words.js";

/** @import { Story } from "page/story.js" */

/** @type {(story: Story) => View} */
export function variablesView(story) {
  const { variables } = story.data;
  const entries = variables
    .toSorted((a, b) => a.name.localeCompare(b.name, "en"))
    .map((variable) => {
      const href = address("variable", variable.name);
      const uses = `set in ${counted(variable.writes.length, "place")}, read in ${variable.reads.length}`;
      const make = () =>
        h(
          "a",
          { class: "row", href },
          h("code", {}, variable.name),
          h("span", { class: "where" }, variable.isSetByGame && badge("entry", "the game sets it"), uses),
        );
      return { href, text: variable.name, make };
    });
  const list = searchList("variable", { groups: () => [{ key: "all", entries }], empty: "" });
  const { element, present } = split("list", list.element);
  return {
    element,
    show({ target, options }) {
      const variable = variables.find(({ name }) => name === target);
      const about = remark("Select one to see the values that it takes, and where it is set and read.");
      if (target)
        present(variable ? details(story, variable, options.value) : missing("variable"), address("variables"));
      else present([h("h2", {}, counted(variables.length, "variable")), about]);
      list.select(address("variable", target));
    },
  };
}

/** @type {(story: Story, variable: Variable, chosen?: string) => Child} */
function details(story, { name, at, initial, bounds, seen, isSetByGame, writes, reads }, chosen) {
  const sorted = seen.toSorted(([a], [b]) => Number(a) - Number(b) || a.localeCompare(b, "en"));
  const links = sorted.map(([value]) =>
    h(
      "a",
      { class: "button", href: address("variable", name, { value }), "aria-current": value === chosen && "true" },
      h("code", {}, value),
    ),
  );
  const turn = seen.find(([value]) => value === chosen)?.[1];
  /** @type {(heading: string, uses: [Spot, Status][], none: string) => Child} */
  const listed = (heading, uses, none) =>
    part(heading, uses.length ? rows(uses, ([spot, status]) => lineRow(story, spot, status)) : remark(none));
  return [
    headline(h("code", {}, name), isSetByGame && badge("entry", "the game sets it")),
    h(
      "p",
      {},
      "It starts as ",
      h("code", {}, initial),
      at && [" (", h("a", { href: story.link(at) }, story.describe(at)), ")"],
      ". ",
      bounds && ["It is always ", h("code", {}, bounds), "."],
    ),
    links.length > 0 &&
      part(
        "Values that it is given",
        remark("As seen between choices, on the paths in this report. Select one for a way to it."),
        h("p", { class: "actions" }, links),
      ),
    turn !== undefined && transcript(story, turn, undefined, `How it becomes ${chosen}`),
    listed("Where it is set", writes, "The story never sets it."),
    listed("Where it is read", reads, "The story never reads it."),
  ];
}
