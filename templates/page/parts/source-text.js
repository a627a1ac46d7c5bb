// The lines of one file, each with its status. Blocks of a long file are made as they come near.

import { fill, h, spoken } from "page/dom.js";
import { heat, isCrash, percent, sign } from "page/words.js";

/** @import { Story } from "page/story.js" */
/** @import { Tone } from "page/words.js" */

const BLOCK = 200;
/** A shorter file is made whole, so that the browser's own search works. */
const MAX_EAGER_LINES = 2000;
/** Only an aid to reading, for ink and Yarn alike: a comment, logic, a divert, a tag or a bullet. */
const SYNTAX =
  /(\/\/.*)|(<<.*?>>|^\s*(?:~|VAR |CONST |LIST |INCLUDE |EXTERNAL ).*|[{}])|(^\s*(?:[*+]\s*)+|(?:->|<-)(?:\s*[\p{L}\p{N}_.]+)?)|(#.*)/gu;
const SYNTAX_CLASSES = ["comment", "logic", "flow", "tag"];

/** @type {(text: string) => Child} */
function coloured(text) {
  if (/^\s*(=+\s*[\p{L}_]|title:)/u.test(text)) return h("b", {}, text);
  /** @type {Child[]} */
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(SYNTAX)) {
    const kind = SYNTAX_CLASSES[match.slice(1).findIndex(Boolean)];
    parts.push(text.slice(end, match.index), h("span", { class: kind }, match[0]));
    end = match.index + match[0].length;
  }
  return [parts, text.slice(end)];
}

/** The worst that there is to say of a line. @type {(story: Story, spot: Spot) => Tone | undefined} */
export function toneOf(story, spot) {
  const findings = story.findingsAt.get(story.describe(spot)) ?? [];
  const status = story.mark(spot)?.[0];
  if (findings.some(isCrash)) return "crash";
  if (findings[0]?.severity === "error") return "error";
  if (status && status !== "reached") return status;
  return findings[0]?.severity ?? (story.endingsAt.has(story.describe(spot)) ? "ending" : status);
}

/** @type {(story: Story, spot: Spot) => HTMLElement} */
function row(story, spot) {
  const [tone, share] = [toneOf(story, spot), story.share(spot)];
  return h(
    "div",
    {
      role: "option",
      id: `line-${spot[1]}`,
      "data-tone": tone,
      "aria-selected": "false",
      class: share !== undefined && `heat-${heat(share)}`,
    },
    h("span", { class: "number" }, `${spot[1]}`),
    tone ? [sign(tone), spoken(`${tone}: `)] : h("span"),
    h("code", {}, coloured(story.text(spot))),
    share !== undefined && h("span", { class: "share" }, percent(share)),
  );
}

/** @type {(story: Story, file: number) => {element: HTMLElement, rowAt: (line: number) => Element | undefined, top: () => number}} */
export function sourceText(story, file) {
  const count = story.lines(file).length;
  const blocks = Array.from({ length: Math.ceil(count / BLOCK) }, () =>
    h("div", { role: "presentation", class: "block" }),
  );
  const label = `Lines of ${story.files[file].name}`;
  const element = h("div", { class: "lines scrolls", role: "listbox", tabindex: 0, "aria-label": label }, blocks);
  /** @type {(index: number) => HTMLElement | undefined} */
  const made = (index) => {
    const block = blocks[index];
    const length = Math.min(BLOCK, count - index * BLOCK);
    if (block && !block.firstChild)
      fill(
        block,
        Array.from({ length }, (_, at) => row(story, [file, index * BLOCK + at + 1])),
      );
    return block;
  };
  const observer = new IntersectionObserver(
    (entries) => entries.forEach((it) => it.isIntersecting && made(blocks.findIndex((block) => block === it.target))),
    { root: element, rootMargin: "1500px" },
  );
  blocks.forEach((block, index) => (index && count > MAX_EAGER_LINES ? observer.observe(block) : made(index)));
  return {
    element,
    rowAt(line) {
      const index = Math.floor((line - 1) / BLOCK);
      made(index - 1);
      made(index + 1);
      return made(index)?.children[(line - 1) % BLOCK];
    },
    top() {
      /** @type {(it: Element) => boolean} */
      const isInSight = (it) => it.getBoundingClientRect().bottom > element.getBoundingClientRect().top + 1;
      const index = Math.max(blocks.findIndex(isInSight), 0);
      return index * BLOCK + Math.max([...blocks[index].children].findIndex(isInSight), 0) + 1;
    },
  };
}
