// Measures inkjs on one story: node measure.mjs ROOT JSON MILLISECONDS MAX_TURNS [EXTERNAL...]
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Compiler, CompilerOptions, Story } from "inkjs/full";

/** A turn that takes longer than this is taken to hang. */
const MAX_TURN_MS = 200;

const [root, compiled, sampleMs, maxTurns, ...externals] = process.argv.slice(2);

/** @param {string} path */
const read = (path) => readFileSync(path, "utf8").replace(/^\uFEFF/, "");

/** @returns {number} Only the call to the compiler, without starting Node.js or loading inkjs. */
function compileSeconds() {
  const files = {
    /** @param {string} name */
    ResolveInkFilename: (name) => join(dirname(root), name),
    LoadInkFileContents: read,
  };
  const options = new CompilerOptions(null, [], true, () => {}, files);
  const started = performance.now();
  new Compiler(read(root), options).Compile().ToJson();
  return (performance.now() - started) / 1000;
}

/**
 * @param {Story} story
 * @returns {boolean} Whether the player can choose.
 */
function finishTurn(story) {
  const deadline = performance.now() + MAX_TURN_MS;
  try {
    while (story.canContinue && performance.now() < deadline) {
      story.Continue();
    }
  } catch {
    return false;
  }
  return story.currentChoices.length > 0;
}

/**
 * A random walk that saves each state and restores it for every choice.
 * @param {Story} story
 * @param {number} time In milliseconds.
 * @returns {number}
 */
function turnsPerSecond(story, time) {
  const started = performance.now();
  const hasTime = () => performance.now() - started < time;
  let total = 0;
  while (hasTime()) {
    story.ResetState();
    let canChoose = finishTurn(story);
    let turns = 1;
    while (canChoose && turns < Number(maxTurns) && hasTime()) {
      const saved = story.state.ToJson();
      const count = story.currentChoices.length;
      const last = Math.floor(Math.random() * count);
      for (let step = 1; step <= count; step++) {
        story.state.LoadJson(saved);
        story.ChooseChoiceIndex((last + step) % count);
        canChoose = finishTurn(story);
      }
      turns += count;
    }
    total += turns;
  }
  return (1000 * total) / (performance.now() - started);
}

/** @returns {number} */
function warmTurnsPerSecond() {
  const story = new Story(read(compiled));
  story.allowExternalFunctionFallbacks = true;
  story.onError = () => {};
  for (const name of externals) {
    story.BindExternalFunction(name, () => 0, true);
  }
  turnsPerSecond(story, Number(sampleMs));
  return turnsPerSecond(story, Number(sampleMs));
}

/**
 * @param {() => number} measure
 * @returns {number | null}
 */
function unlessItFails(measure) {
  try {
    return measure();
  } catch {
    return null;
  }
}

console.log(
  JSON.stringify({
    compileSeconds: unlessItFails(compileSeconds),
    turnsPerSecond: unlessItFails(warmTurnsPerSecond),
  }),
);
