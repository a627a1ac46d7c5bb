// The page's words and signs. Each status has both, so none rests on colour.

import { h } from "page/dom.js";

export const SIGNS = {
  error: "✖",
  warning: "▲",
  note: "●",
  crash: "✖",
  reached: "✓",
  dead: "⊘",
  undecided: "?",
  ending: "◆",
  entry: "►",
};

/** @typedef {keyof typeof SIGNS} Tone */

/** @type {Record<string, string | undefined>} */
export const RULE_TITLES = {
  compile: "From the compiler",
  "runtime-error": "Crashes",
  "infinite-loop": "Endless loops",
  assertion: "Your own rules",
  softlock: "No way to an ending",
  "runtime-warning": "Warnings in play",
  "assumed-fault": "Crashes that depend on the game",
  "no-start": "No start",
  "game-mismatch": "The game and the story disagree",
  "broken-save": "Broken saves",
  "dead-content": "Lines that nobody can see",
  "dead-branch": "Parts of lines that nobody can see",
  "not-reached": "Undecided lines",
};

export const RANDOM_PLAY = "Real players aren't random: they read, and choose with a purpose.";

/** @type {(finding: Finding) => boolean} */
export const isCrash = ({ rule }) => rule === "runtime-error" || rule === "infinite-loop";

/** @type {(tone: Tone) => HTMLElement} */
export const sign = (tone) => h("span", { class: `sign ${tone}`, "aria-hidden": "true" }, SIGNS[tone]);

/** @type {(tone: Tone, text?: string) => HTMLElement} */
export const badge = (tone, text = tone) => h("span", { class: `badge ${tone}` }, sign(tone), text);

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** @type {(text: string) => string} */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A message, with what it has in backticks set as code. @type {(message: string) => Child[]} */
export function prose(message) {
  const parts = capital(message).split(/`([^`]+)`/);
  return parts.map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/** Never rounds to 0% or 100% what isn't. @type {(share: number) => string} */
export function percent(share) {
  if (share === 0 || share === 1) return `${share * 100}%`;
  if (share > 0.995) return ">99%";
  return `${Number((share * 100).toPrecision(share < 0.01 ? 1 : 2))}%`;
}

/** From 0 for what nobody saw to 4 for what most did. @type {(share: number) => number} */
export const heat = (share) => [0, 0.01, 0.1, 0.5].filter((least) => share > least).length;

/** @type {() => HTMLElement} */
export function heatKey() {
  const steps = ["never seen", "up to 1%", "up to 10%", "up to 50%", "most"];
  const swatches = steps.map((text, step) => h("span", { class: `swatch heat-${step}` }, text));
  return h("p", { class: "key" }, swatches, h("span", {}, RANDOM_PLAY));
}
