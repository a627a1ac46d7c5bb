// Play in the page. It keeps the moves, and the server plays them from the start each time.

import { address, parse } from "page/address.js";
import { announce, button, download, fill, h, matcher, searchBox, toggle } from "page/dom.js";
import { ask } from "page/live.js";
import { action, actions, copyButton, remark } from "page/parts/details.js";
import { beatItem } from "page/parts/transcript.js";
import { counted, prose, sign } from "page/words.js";

/** @import { Story } from "page/story.js" */

/**
 * After an edit, `moves` may be more than still hold, so that undoing the edit brings them back.
 * @typedef {{moves: Move[], played?: Playthrough}} Game
 */

/** By story. @type {Map<string, Game>} */
const games = new Map();
let showsStubs = false;

/** The moves outlast a reload. @type {(story: Story) => Game} */
function gameOf({ name }) {
  const game = games.get(name) ?? { moves: JSON.parse(sessionStorage.getItem(name) ?? "[]") };
  games.set(name, game);
  return game;
}

/** @type {(story: Story) => number[] | undefined} */
export const playedRoute = (story) => games.get(story.name)?.played?.route;

/** @type {(story: Story, move: Mover) => void} */
export function followEdit(story, move) {
  const moves = gameOf(story).moves.map((it) => ({ ...it, at: it.at && move(it.at) }));
  games.set(story.name, { moves });
}

/** The line itself if a player can meet it, or else the nearest below or above. @type {(story: Story, spot: Spot) => Spot} */
function playable(story, [file, line]) {
  const headings = story.headings.get(file)?.map((it) => it.line) ?? [];
  const lines = [...Object.keys(story.files[file].marks).map(Number), ...headings].sort((a, b) => a - b);
  const below = lines.find((it) => it >= line);
  const isElsewhere = below === undefined || story.nodeAt([file, below]) !== story.nodeAt([file, line]);
  return [file, (isElsewhere && lines.findLast((it) => it < line)) || below || line];
}

/** @type {(story: Story) => View} */
export function playView(story) {
  const game = gameOf(story);
  const notice = h("div", { role: "alert" });
  const stage = h("div", { class: "stage scrolls", tabindex: 0, role: "region", "aria-label": "Playthrough" });
  const table = h("dl", { class: "values" });
  const filter = searchBox("Search variables", "", showVariables);
  let latest = 0;

  const back = button("Step back", () => {
    const { moves = [], turns = [] } = game.played ?? {};
    const isStep = (/** @type {Beat} */ it) => it.kind === "choice" || "enter" in Object(moves[it.input ?? -1]?.input);
    play({ moves: moves.slice(0, turns.flat().findLast(isStep)?.input ?? 0) });
  });
  const save = () =>
    ask("save", { story: story.name, moves: game.played?.moves }).then((text) => download("save.json", text), complain);
  const stubs = toggle("Calls to the game", showsStubs, (isOn) =>
    stage.classList.toggle("shows-stubs", (showsStubs = isOn)),
  );
  stage.classList.toggle("shows-stubs", showsStubs);
  stubs.hidden = true;
  const tools = h(
    "div",
    { class: "tools" },
    back,
    button("Start again", () => play({ moves: [] })),
    action("Draw the path", address("map", "", { path: "play" })),
    story.data.words.knot === "knot" && button("Download the save", save),
    copyButton("Copy the inputs", () => JSON.stringify(game.played?.moves.map(({ input }) => input))),
    stubs,
  );
  const panel = h(
    "section",
    { class: "panel scrolls", "aria-label": "Variables", tabindex: 0 },
    h("h2", {}, "Variables"),
    filter,
    table,
  );
  const element = h(
    "div",
    { class: "split sheet playing has-selection" },
    h("div", { class: "pane" }, tools, notice, stage),
    panel,
  );

  /** @type {(...text: Child[]) => void} */
  const warn = (...text) => fill(notice, h("p", { class: "notice" }, sign("warning"), h("span", {}, text)));

  /** @param {Error} error */
  function complain(error) {
    warn(prose(error.message), ".");
  }

  /** @type {(request: {moves?: Move[], from?: Spot}, options?: {isReplay?: boolean, focus?: number}) => Promise<void>} */
  async function play(request, { isReplay = false, focus } = {}) {
    const number = ++latest;
    const hadFocus = stage.contains(document.activeElement);
    stage.ariaBusy = "true";
    if (request.from && story.mark(request.from)?.[0] === "undecided") warn("Looking for a way there…");
    try {
      /** @type {Playthrough} */
      const played = JSON.parse(
        await ask("play", { story: story.name, seed: Math.floor(Math.random() * 2 ** 32), ...request }),
      );
      if (number !== latest) return;
      const { lost, isRedrawn } = (game.played = played);
      if (!isReplay || !lost.length) game.moves = played.moves;
      sessionStorage.setItem(story.name, JSON.stringify(game.moves));
      if (lost.length)
        warn(
          `Played as far as it still holds. “${lost[0]}” can't be taken now`,
          lost.length > 1 && `, so ${counted(lost.length - 1, "later step")} fell away too`,
          ".",
        );
      else if (isRedrawn) warn("A draw no longer fitted, and was made anew.");
      else fill(notice);
      showStage(played, request.from, hadFocus, focus);
    } catch (error) {
      if (!stage.firstChild && request.from) await play({ moves: game.moves });
      if (error instanceof Error) complain(error);
    } finally {
      if (number === latest) stage.ariaBusy = null;
    }
  }

  /** @type {(played: Playthrough, target?: Spot, takesFocus?: boolean, focus?: number) => void} */
  function showStage(played, target, takesFocus, focus) {
    const { moves, turns, offers, entries, hasFailed } = played;
    const beats = turns.flat().map((beat) => beatItem(story, beat, target, controls(played, beat)));
    /** @type {(move: Move) => () => void} */
    const then = (move) => () => play({ moves: [...moves, move] });
    const choices = offers.map(({ kind, text, at }, input) => {
      const isTarget = target && `${at}` === `${target}`;
      const attributes = { class: `offer${isTarget ? " target" : ""}`, disabled: kind === "unavailable", dir: "auto" };
      return button(text || "(no text)", then({ input, text, at }), attributes);
    });
    const places = h(
      "select",
      { "aria-label": "Where the game jumps" },
      entries.map((it) => h("option", {}, it)),
    );
    const jump = button("Jump there, as the game does", () => then({ input: { enter: places.value } })());
    const next = h("div", { class: "next" }, choices, entries.length > 0 && !hasFailed && actions(places, jump));
    stubs.hidden = !turns.flat().some(({ kind }) => kind === "stub");
    const scroll = stage.scrollTop;
    fill(
      stage,
      !turns.length && remark("This story has no start of its own, so the game has to jump in."),
      h("ol", { class: "transcript" }, beats),
      next,
    );
    const first = beats[beats.length - (turns.at(-1)?.length ?? 0)];
    if (focus === undefined)
      (beats.findLast((it) => it.classList.contains("target")) ?? first)?.scrollIntoView({ block: "start" });
    else stage.scrollTop = scroll;
    const focused = stage.querySelector(`[data-input="${focus}"]`) ?? next.querySelector(":enabled") ?? stage;
    if (takesFocus && focused instanceof HTMLElement) focused.focus({ preventScroll: true });
    announce(
      (turns.at(-1) ?? [])
        .filter(({ kind }) => kind !== "stub")
        .map(({ kind, text }) => (kind === "end" ? "The story ends." : text))
        .join(" "),
    );
    showVariables();
  }

  /** @type {(played: Playthrough, beat: Beat) => Child} */
  function controls({ moves, draws }, { kind, input: index }) {
    if (index === undefined) return;
    if (kind === "choice")
      return button("Back to here", () => play({ moves: moves.slice(0, index) }), { class: "button small" });
    const [draw, now] = [draws[index], moves[index].input];
    if (!draw) return;
    /** @type {(input: unknown) => void} */
    const change = (input) => void play({ moves: moves.with(index, { input }) }, { focus: index });
    const shared = { "aria-label": "Another outcome", "data-input": index };
    if (draw.outcomes.length) {
      const options = draw.outcomes.map(([label, it]) =>
        h("option", { selected: JSON.stringify(it) === JSON.stringify(now) }, label),
      );
      const select = h(
        "select",
        { ...shared, onchange: () => change(draw.outcomes[select.selectedIndex][1]) },
        options,
      );
      return select;
    }
    const [min, max, step] = draw.range ?? [];
    const value = draw.range ? Object(now).random : Object(now).external;
    const onchange = () =>
      field.reportValidity() &&
      change(draw.range ? { random: Number(field.value) } : { external: literal(field.value) });
    const field = h("input", {
      ...shared,
      type: draw.range ? "number" : "text",
      min,
      max,
      step,
      required: Boolean(draw.range),
      value: `${value ?? ""}`,
      onchange,
    });
    return field;
  }

  function showVariables() {
    const { variables = [], changed = [] } = game.played ?? {};
    const matches = matcher(filter.value);
    const found = variables.filter(([name]) => matches(name));
    const sorted = found.sort(([a], [b]) => Number(changed.includes(b)) - Number(changed.includes(a)));
    fill(
      table,
      sorted.map(([name, value]) =>
        h(
          "div",
          { class: changed.includes(name) && "changed" },
          h(
            "dt",
            {},
            h("a", { href: address("variable", name), tabindex: -1 }, name),
            changed.includes(name) && h("small", {}, " changed"),
          ),
          h("dd", {}, value),
        ),
      ),
    );
  }

  return {
    element,
    show({ target, options }) {
      const { kind, target: name } = parse(options.path ?? "");
      const { report } = story.data;
      const holder =
        kind === "ending"
          ? report.explore?.endingsFound.find((it) => story.endingName(it) === name)
          : report.findings.find(({ id }) => id === name);
      const spot = target ? story.find(target) : undefined;
      // The address is an order to begin there, which a reload or an edit mustn't repeat.
      history.replaceState(null, "", address("play"));
      if (spot) play({ from: playable(story, spot) });
      else if (holder?.inputs) play({ moves: holder.inputs.map((input) => ({ input })) });
      else if (latest === 0)
        play({ moves: game.moves }, { isReplay: true }).then(() => target && warn(`This story has no ${target}.`));
      else if (target) warn(`This story has no ${target}.`);
    },
  };
}

/** What a writer types as a function's result. @type {(text: string) => unknown} */
function literal(text) {
  if (!text.trim()) return null;
  return /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(text.trim()) ? JSON.parse(text) : text;
}
