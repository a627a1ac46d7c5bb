// A path, told as the player would meet it.

import { button, fill, h, spoken, toggle } from "page/dom.js";
import { counted, prose, sign } from "page/words.js";

/** @import { Story } from "page/story.js" */

/** In a path with more, the text of the earlier turns is folded away. */
const MAX_BEATS_UNFOLDED = 40;
/** Of many steps, it starts with only the last. */
const LAST_STEPS = 5;
const STEPS = ["choice", "chance", "game"];
/** @type {Record<string, string | undefined>} */
const PREFIXES = {
  choice: "You choose: ",
  offer: "On offer: ",
  unavailable: "Not available: ",
  command: "Command: ",
  change: "Variable ",
};

/** @type {(story: Story, beat: Beat, target?: Spot, ...extra: Child[]) => HTMLElement} */
export function beatItem(story, { kind, text, tags, at, also = [] }, target, ...extra) {
  const isTarget = target && kind !== "chance" && [at, ...also].some((it) => `${it}` === `${target}`);
  /** @type {Record<string, Child>} */
  const special = {
    crash: [sign("crash"), "The story crashes. ", prose(text)],
    end: "The story ends",
    command: `<<${text}>>`,
  };
  const words = [
    spoken(PREFIXES[kind] ?? ""),
    special[kind] ?? text,
    tags?.map((tag) => [" ", h("span", { class: "tag" }, `#${tag}`)]),
  ];
  // A long transcript would be hundreds of stops for Tab, so its links are for pointers and screen readers.
  const source =
    at &&
    h(
      "a",
      { class: "source", href: story.link(at), tabindex: -1, title: story.describe(at) },
      spoken("line "),
      `${at[1]}`,
    );
  return h(
    "li",
    { class: `beat ${kind}${isTarget ? " target" : ""}` },
    h("span", { class: "words", dir: "auto" }, words, extra),
    source,
  );
}

/** @type {(story: Story, last: number, target?: Spot, heading?: string) => Child} */
export function transcript(story, last, target, heading = "How a player gets there") {
  // Earlier turns have the offers that other paths are about.
  const turns = story
    .path(last)
    .map(({ beats }, index, { length }) =>
      beats.filter(({ kind }) => index === length - 1 || !["offer", "unavailable"].includes(kind)),
    );
  const all = turns.flat();
  const steps = turns
    .slice(0, -1)
    .flat()
    .filter((beat) => STEPS.includes(beat.kind));
  const brief = [...steps, ...(turns.at(-1) ?? [])];
  const list = h("ol", { class: "transcript", tabindex: -1 });
  /** @type {(isWhole: boolean, skipped?: number) => void} */
  const tell = (isWhole, skipped = 0) => {
    const beats = isWhole ? all : brief.slice(skipped);
    const lastTurn = beats.length - (turns.at(-1)?.length ?? 0);
    const reveal = () => {
      tell(false);
      list.focus();
    };
    fill(
      list,
      skipped > 0 && h("li", { class: "beat" }, button(`Show the ${skipped} steps before`, reveal)),
      beats.map((beat, index) => beatItem(story, beat, index >= lastTurn ? target : undefined)),
    );
  };
  const isLong = all.length > MAX_BEATS_UNFOLDED && brief.length < all.length;
  tell(!isLong, isLong && steps.length > 2 * LAST_STEPS ? steps.length - LAST_STEPS : 0);
  const choices = all.filter((beat) => beat.kind === "choice").length;
  const count = h("span", { class: "count" }, choices ? counted(choices, "choice") : "no choice needed");
  return [
    h("div", { class: "heading-row" }, h("h3", {}, heading, count), isLong && toggle("All the text", false, tell)),
    list,
  ];
}
