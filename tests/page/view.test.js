// `inkcheck view`, on a small story and a Yarn project.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  assertAccessible,
  counts,
  DARK,
  downloaded,
  fromRepository,
  go,
  open,
  PHONE,
  press,
  project,
  sees,
  shown,
  texts,
} from "./harness.js";

const harbour = readFileSync(fromRepository("tests/page/harbour.ink"), "utf8");

async function start(t, hash, text = harbour, options = {}) {
  const folder = project({ "harbour.ink": text });
  const server = await folder.serve(t, "harbour.ink");
  return { folder, server, page: await open(t, server.url + hash, options) };
}

test("play from the top, choose a draw, watch a variable and step back", async (t) => {
  const { page } = await start(t, "#play");
  await press(page, "Throw dice");
  await page.getByLabel("Another outcome").selectOption("5");
  await sees(page, ".values .changed", /coins.*5/);
  await press(page, "Take a room");
  await sees(page, ".stage", /You sleep well.*The story ends/s);
  await assertAccessible(page);
  await page.getByLabel("Another outcome").selectOption("0");
  await sees(page, ".notice", "“Take a room” can't be taken now");
  await press(page, "Share the bill");
  await sees(page, ".beat.crash", "Division by zero");
  await page.reload();
  await sees(page, ".beat.crash", "Division by zero");
  await press(page, "Step back");
  await counts(page, ".next .offer", 1);
  await press(page, "Step back");
  await counts(page, ".next .offer", 3);
});

test("play from a line has the variables that a player would", async (t) => {
  const { page } = await start(t, "#line/harbour.ink:24", harbour, { ...PHONE, ...DARK });
  await press(page, "Play from here");
  await sees(page, ".beat.target", "You sleep well");
  await sees(page, ".values div", /coins.*5/);
  await assertAccessible(page);
  await go(page, "#play/harbour.ink:32");
  await sees(page, ".notice", "No player can get there");
  await go(page, "#play/harbour.ink:29");
  await sees(page, ".beat.target", "The water is cold");
  await go(page, "#findings");
  await shown(page, ".groups .row").first().click();
  await press(page, "Play this path");
  await sees(page, ".stage .beat.crash", "Division by zero");
});

test("play from a tag or from glued words marks the line that they are part of", async (t) => {
  const text = "Dawn.\n# fog\nA bell <>\nrings twice.\nThen nothing.\n-> END\n";
  for (const line of [2, 4]) {
    const { page } = await start(t, `#play/harbour.ink:${line}`, text);
    await sees(page, ".beat.target", "A bell rings twice.");
    await counts(page, ".beat.target", 1);
  }
});

test("the save that is downloaded plays on from there", async (t) => {
  const { page, folder } = await start(t, "#play/harbour.ink:23");
  await sees(page, ".offer.target", "Take a room");
  folder.write("save.json", await downloaded(page, "Download the save"));
  assert.match(folder.run("play", "harbour.ink", "--load", "save.json", "--choices", "1").stdout, /You sleep well/);
});

test("after an edit, the playthrough is replayed as far as it holds", async (t) => {
  const { page, folder } = await start(t, "#play/harbour.ink:24");
  await sees(page, ".stage", "You sleep well");
  folder.write(
    "harbour.ink",
    `// New.\n${harbour}`.replace("[Take a room]", "[Rent a bed]").replace("sleep well", "snore"),
  );
  await sees(page, ".stage", /Rent a bed.*You snore/s);
  folder.edit("harbour.ink", "coins == 5", "coins == 6");
  await sees(page, ".notice", "“Rent a bed” can't be taken now");
  assert.deepEqual(await texts(page, ".next .offer"), ["Share the bill"]);
  folder.edit("harbour.ink", "coins == 6", "coins == 5");
  await sees(page, ".stage", "You snore");
});

test("an edit keeps the reader's place, and tells what it changed", async (t) => {
  const padding = "// Notes.\n".repeat(150);
  const { page, folder } = await start(t, "#line/harbour.ink:178", padding + harbour + padding);
  await sees(page, "[aria-selected=true]", "The water is cold");
  const top = async () =>
    (await shown(page, "[aria-selected=true]").boundingBox()).y - (await shown(page, ".lines").boundingBox()).y;
  const before = await top();
  const edited = harbour
    .replace("has_key = false", "has_key = true")
    .replace("Nobody comes down here.", "Damp {1 / (coins - 2)}.");
  folder.write("harbour.ink", "// More.\n".repeat(30) + padding + edited + padding);
  await sees(page, ".news", /1 new crash, 10 lines cut off.*1 line brought back/);
  await sees(page, "[aria-selected=true]", "The water is cold");
  assert(page.url().endsWith("#line/harbour.ink:208"));
  assert(Math.abs((await top()) - before) < 25);
  await press(page, "See what changed");
  await sees(page, ".panel", /new crash.*Division by zero.*cut off.*The water is cold.*brought back.*Damp/s);
  await assertAccessible(page);
});

test("an error keeps the last good report, and Ctrl-C ends it", async (t) => {
  const { page, folder, server } = await start(t, "#knot/sea");
  await sees(page, ".panel h2", "sea");
  folder.edit("harbour.ink", "-> sea", "<img src=x> -> see");
  await sees(page, ".problems", /last good report.*see.*harbour\.ink:13.*<img src=x>/s);
  await sees(page, ".panel h2", "sea");
  await assertAccessible(page);
  folder.edit("harbour.ink", "-> see", "-> sea");
  await counts(page, ".problems", 0);
  server.child.kill("SIGINT");
  assert.deepEqual(await once(server.child, "exit"), [130, null]);
  await sees(page, ".problems", "has stopped");
});

test("a Yarn project is shown, played and followed", async (t) => {
  const folder = project(fromRepository("examples/ferry"));
  const page = await open(t, (await folder.serve(t, ".", "--odds", "2000")).url);
  await shown(page, ".groups .row").first().click();
  await sees(page, ".transcript", /<<fade_in 2>>.*Play dice with the porter.*Chance draws \d, from 1 to 6/s);
  await go(page, "#map");
  await sees(page, ".box", "Start, reached, 1 entry");
  await shown(page, "input").fill("gang");
  await shown(page, ".results a").click();
  await sees(page, ".panel", /Comes from.*Quay.*Goes to.*Crossing/s);
  await press(page, "Play from here");
  await sees(page, ".offer:disabled", "Show the ticket");
  await press(page, "Pay on board");
  await sees(page, ".values .changed", /\$coins.*1/);
  await page.getByLabel("Another outcome").first().selectOption("candidate 2");
  await sees(page, ".stage", "A buoy rings");
  await assertAccessible(page);
  await go(page, "#variable/$knows_captain");
  await sees(page, ".panel", "The story never sets it");
  folder.edit("Quay.yarn", "$knows_captain = false", "$knows_captain = true");
  await sees(page, ".news", "1 line brought back");
  await go(page, "#line/Crossing.yarn:3");
  await sees(page, ".odds", "of random playthroughs see it");
});

test("the writer stands in for the game: its jumps and its functions' results", async (t) => {
  const story = "EXTERNAL is_night()\n-> DONE\n== gate\n{is_night(): Closed.|Open.}\n-> END\n";
  const folder = project({ "s.ink": story, "inkcheck.toml": 'entries = ["gate"]\n' });
  const page = await open(t, `${(await folder.serve(t, "s.ink")).url}#play`);
  await press(page, "Jump there, as the game does");
  await sees(page, ".stage", /The game jumps to gate.*Open/s);
  await press(page, "Calls to the game");
  await page.getByLabel("Another outcome").fill("true");
  await page.keyboard.press("Enter");
  await sees(page, ".stage", /is_night\(\) returns true.*Closed/s);
  await press(page, "Step back");
  await counts(page, ".beat.line", 0);
});
