// Each way in which the story is over.

import { address } from "page/address.js";
import { h } from "page/dom.js";
import {
  actions,
  excerpt,
  headline,
  linkButton,
  missing,
  odds,
  pathActions,
  remark,
  split,
} from "page/parts/details.js";
import { searchList } from "page/parts/list.js";
import { transcript } from "page/parts/transcript.js";
import { badge, counted, percent, RANDOM_PLAY, sign } from "page/words.js";

/** @import { Story } from "page/story.js" */

/** @type {(ending: {finalText: string}) => string} */
export const lastWords = ({ finalText }) => finalText.split("\n").at(-1) || "(no text)";

/** @type {(story: Story) => View} */
export function endingsView(story) {
  const { endingsFound = [], endingsOmitted = 0 } = story.explore ?? {};
  const entries = endingsFound.map((ending) => {
    const href = address("ending", story.endingName(ending));
    return { href, text: `${ending.finalText} ${story.endingName(ending)}`, make: () => row(story, ending, href) };
  });
  const isAll = story.isComplete("endings");
  const said = isAll
    ? "These are all the endings."
    : "There may be more endings than these, since not every state was played.";
  const omitted = endingsOmitted > 0 && ` The ${endingsOmitted} with the longest paths are left out.`;
  const list = searchList("ending", {
    groups: () => [{ key: "all", entries }],
    empty: "No path was found that ends the story.",
    above: h("p", { class: "lead" }, sign(isAll ? "reached" : "undecided"), said, omitted),
  });
  const { element, present } = split("list", list.element);
  return {
    element,
    show({ target }) {
      const ending = endingsFound.find((it) => story.endingName(it) === target);
      const about = remark(
        "Shortest first. Select one to read a playthrough that ends there. ",
        story.odds && RANDOM_PLAY,
      );
      if (target) present(ending ? details(story, ending) : missing("ending"), address("endings"));
      else present([h("h2", {}, counted(endingsFound.length + endingsOmitted, "ending")), about]);
      list.select(address("ending", target));
    },
  };
}

/** @type {(story: Story, ending: Ending, href: string) => HTMLElement} */
function row(story, ending, href) {
  const [spot, share] = [story.spotOf(ending), story.shareAmong("endings", ending)];
  const choices = counted(ending.inputs.filter((it) => typeof it === "number").length, "choice");
  const notes = [share !== undefined && `${percent(share)} of random play`, choices, spot && story.describe(spot)];
  return h(
    "a",
    { class: "row signed", href },
    sign("ending"),
    h("span", { class: "clipped story-text", dir: "auto" }, lastWords(ending)),
    h("span", { class: "where" }, notes.filter(Boolean).join(" · ")),
  );
}

/** @type {(story: Story, ending: Ending) => Child} */
function details(story, ending) {
  const spot = story.spotOf(ending);
  return [
    headline(h("span", { class: "story-text" }, lastWords(ending)), badge("ending")),
    spot && excerpt(story, spot),
    odds(story.shareAmong("endings", ending), "end on this line"),
    actions(pathActions("ending", story.endingName(ending), ending.inputs), linkButton()),
    transcript(story, ending.turn, spot),
  ];
}
