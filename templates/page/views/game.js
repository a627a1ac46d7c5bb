// What was read of the game, with the evidence.

import { address } from "page/address.js";
import { h } from "page/dom.js";
import { part, remark, rows } from "page/parts/details.js";
import { badge } from "page/words.js";

/** @import { Story } from "page/story.js" */

const LISTS = /** @type {const} */ ([
  ["entries", "It jumps to", "knot"],
  ["variables", "It sets", "variable"],
  ["functions", "It calls", "knot"],
  ["externals", "It provides", ""],
]);

/** @type {(evidence: Evidence) => string} */
const describe = ({ file, line }) => (line === null ? file : `${file}:${line}`);

/** @type {(story: Story) => View} */
export function gameView(story) {
  const { game } = story.data.report;
  /** @type {(kind: string, found: GameName) => Child} */
  const row = (kind, { name, evidence, assumed }) => {
    const label = h("code", {}, name);
    const title = h(
      "span",
      {},
      kind ? h("a", { href: address(kind, name) }, label) : label,
      " ",
      assumed && badge("undecided", "assumed"),
    );
    return h("span", { class: "row" }, title, h("span", { class: "where" }, evidence.map(describe).join(", ")));
  };
  /** @type {(heading: string, texts?: string[]) => Child} */
  const plain = (heading, texts = []) =>
    texts.length > 0 &&
    part(
      heading,
      rows(texts, (text) => h("code", { class: "row" }, text)),
    );
  const content = game && [
    h("h2", {}, story.data.game),
    remark(
      game.folder !== null && ["Read from ", h("code", {}, game.folder || "."), ". "],
      "This is evidence, not proof. “Assumed” marks a use that couldn't be traced, only not ruled out.",
    ),
    LISTS.map(
      ([list, heading, kind]) =>
        game[list].length > 0 &&
        part(
          heading,
          rows(game[list], (it) => row(kind, it)),
        ),
    ),
    plain("It names this story in", game.played.map(describe)),
    plain("Not read, as parts of plugins and builds", game.leftOut),
    plain("Couldn't be read", game.unread),
  ];
  return {
    element: h("section", { class: "panel page scrolls", "aria-label": "The game", tabindex: 0 }, content),
    show() {},
  };
}
