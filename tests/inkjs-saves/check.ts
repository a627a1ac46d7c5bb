// inkjs must load inkcheck's saves and inkcheck those of inkjs, and both must go on alike.
// Usage: node check.js BINARY STORY...
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { Story } from "inkjs";

type Input =
  | number
  | { enter: string; with?: number[] }
  | { call: string; with: number[] }
  | { flow: string }
  | { set: Record<string, number> };
type Turn = { text: string; choices: string[] };
type Played = { steps: { text: string; choicesOffered: string[] }[] };

const [binary, ...games] = process.argv.slice(2);
const TURNS = 24;

function inkcheck(...args: string[]): string {
  const env = { ...process.env, INKCHECK_COMPILER: "builtin" };
  return execFileSync(binary, args, { encoding: "utf8", env, maxBuffer: 1 << 28 });
}

function compile(path: string): string {
  inkcheck("compile", path, "-o", "story.json");
  return readFileSync("story.json", "utf8").replace(/^\uFEFF/, "");
}

function open(compiled: string, save?: string): Story {
  const story = new Story(compiled);
  story.allowExternalFunctionFallbacks = true;
  if (save) story.state.LoadJson(save);
  return story;
}

// A fallback comes back from a C# save as a blank choice.
function turn(text: string, choices: string[]): Turn {
  return { text: text.trim(), choices: choices.filter((choice) => choice !== "") };
}

function offered(story: Story): string[] {
  return story.currentChoices.map((choice: { text: string }) => choice.text);
}

function readOn(story: Story): Turn {
  return turn(story.ContinueMaximally(), offered(story));
}

// Gives the turn that the input begins, if it begins one.
function feed(story: Story, input: Input): Turn[] {
  if (typeof input === "number") {
    story.ChooseChoiceIndex(input);
  } else if ("enter" in input) {
    story.ChoosePathString(input.enter, true, input.with);
  } else if ("flow" in input) {
    if (input.flow) story.SwitchFlow(input.flow);
    else story.SwitchToDefaultFlow();
    return [turn("", offered(story))];
  } else {
    if ("call" in input) story.EvaluateFunction(input.call, input.with);
    else for (const [name, value] of Object.entries(input.set)) story.variablesState.$(name, value);
    return [];
  }
  return [readOn(story)];
}

function playFrom(save: string, inputs: Input[]): Turn[] {
  writeFileSync("theirs.json", save);
  const args = ["--load", "theirs.json", "--inputs", JSON.stringify(inputs), "--json"];
  const played: Played = JSON.parse(inkcheck("play", "story.json", ...args));
  return played.steps.map((step) => turn(step.text, step.choicesOffered));
}

function saveAfter(inputs: Input[]): string {
  inkcheck("play", "story.json", "--inputs", JSON.stringify(inputs), "--save", "ours.json");
  return readFileSync("ours.json", "utf8");
}

// Without what is drawn at random, and what only inkjs writes.
function common(save: string): unknown {
  const dropped = ["storySeed", "previousRandom", "isInvisibleDefault"];
  return JSON.parse(save, (key, value) =>
    dropped.includes(key) || (key === "tags" && value.length === 0) ? undefined : value,
  );
}

function roundTrips(compiled: string, inputs: Input[], cuts: number[]): void {
  for (const cut of cuts) {
    const [before, after] = [inputs.slice(0, cut), inputs.slice(cut)];
    const story = open(compiled);
    readOn(story);
    for (const input of before) feed(story, input);
    const theirs = story.state.ToJson();
    const ours = saveAfter([{ enter: "" }, ...before]);
    const where = `after ${JSON.stringify(before)}`;
    assert.deepEqual(common(ours), common(theirs), `the save ${where}`);
    const wanted = after.flatMap((input) => feed(story, input));
    const loaded = open(compiled, ours);
    const fromOurs = after.flatMap((input) => feed(loaded, input));
    assert.deepEqual(fromOurs, wanted, `inkjs, from our save ${where}`);
    assert.deepEqual(playFrom(theirs, after).slice(1), wanted, `inkcheck, from its save ${where}`);
  }
}

test("flows, jumps, calls and settings survive both ways", () => {
  const inputs: Input[] = [
    1,
    { flow: "wireless" },
    { enter: "radio", with: [7] },
    0,
    { flow: "" },
    { call: "turn_up", with: [3] },
    1,
    { flow: "wireless" },
    { set: { price: 4.25 } },
    1,
    { flow: "" },
    0,
    { enter: "kitchen" },
    0,
    0,
  ];
  // A new flow that nothing has jumped in stands at the top in inkjs, and waits in inkcheck.
  const cuts = [...inputs.keys()].filter((cut) => cut !== 2);
  roundTrips(compile("radio.ink"), inputs, cuts);
});

test("a save from between two lines goes on with the next", () => {
  const story = open(compile("radio.ink"));
  story.ChoosePathString("radio", true, [9]);
  story.Continue();
  assert.deepEqual(playFrom(story.state.ToJson(), []), [readOn(story)]);
});

for (const game of games) {
  test(`saves of ${game} survive both ways`, () => {
    const compiled = compile(game);
    for (const stride of [1, 2, 3]) {
      const story = open(compiled);
      const inputs: number[] = [];
      while (inputs.length < TURNS && readOn(story).choices.length > 0) {
        inputs.push((stride * inputs.length + stride) % story.currentChoices.length);
        story.ChooseChoiceIndex(inputs[inputs.length - 1]);
      }
      roundTrips(compiled, inputs, [0, inputs.length >> 1, inputs.length]);
    }
  });
}
