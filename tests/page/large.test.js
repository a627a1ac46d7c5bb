// A large real game, and a story of 10,000 knots. Quick means that little is drawn at once.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, go, open, press, project, sees, shown } from "./harness.js";

const elements = (page) => page.evaluate("document.querySelectorAll('*').length");

test("sky-caravan is read, mapped, played and followed", async (t) => {
  const folder = project(`${process.env.SHARED}/stories/sky-caravan`);
  const { url } = await folder.serve(t, "Master.ink", "--max-states", "200000", "--odds", "500");
  const page = await open(t, url);
  page.setDefaultTimeout(120_000);
  await sees(page, ".verdict", "partial search");
  assert((await shown(page, ".groups h2").count()) > 1);
  await assertAccessible(page);

  await press(page, "Map");
  await shown(page, ".box").filter({ hasText: "/, holds" }).first().press("Enter");
  await sees(page, ".crumbs", "/");
  await shown(page, ".box.inside.reached").last().press("Enter");
  await press(page, "What leads here");
  await shown(page, ".box.lit").first().waitFor();
  const cut = await page.$$eval(".box", (boxes) =>
    boxes.filter((box) => box.querySelector(".label").getBBox().width > box.querySelector("rect").getBBox().width),
  );
  assert.equal(cut.length, 0);
  await assertAccessible(page);

  await go(page, "#endings");
  await sees(page, ".lead", /all the endings|may be more/);
  await go(page, "#variables");
  await shown(page, ".groups .row").first().click();
  await sees(page, ".panel", "Where it is read");

  const [story] = await (await fetch(`${url}data`)).json();
  const lines = story.files.flatMap(({ name, marks }) =>
    Object.entries(marks).map(([line, [status, turn]]) => ({ name, line, turn: status === "reached" ? turn : -1 })),
  );
  const far = lines.reduce((a, b) => (b.turn > a.turn ? b : a));
  await go(page, `#line/${far.name}:${far.line}`);
  await sees(page, ".odds", "of random playthroughs");
  await press(page, "Play from here");
  await shown(page, ".stage .target").first().waitFor();
  const choices = await shown(page, ".stage .choice").count();
  assert(choices > 5);
  folder.edit("Master.ink", "INCLUDE", "VAR added_by_an_edit = 7\nINCLUDE");
  await sees(page, ".values div", "added_by_an_edit");
  assert.equal(await shown(page, ".stage .choice").count(), choices);
});

test("10,000 knots and hundreds of findings are shown a part at a time", async (t) => {
  const exits = (n) =>
    [2 * n + 1, 2 * n + 2].map((to) => `+ [To ${to}] -> ${to < 9500 ? `room_${to}` : "hall"}\n`).join("");
  const rooms = Array.from({ length: 10_000 }, (_, n) => `=== room_${n} ===\nRoom ${n}.\n${exits(n)}`);
  const folder = project({ "s.ink": `-> room_0\n${rooms.join("")}=== hall ===\nOut.\n-> END\n` });
  const page = await open(t, folder.report("s.ink"));
  await sees(page, ".groups h2", "500");
  await shown(page, "input").fill("room_9999");
  await sees(page, ".groups .row", "room_9999");
  await press(page, "Map");
  await shown(page, "input").fill("room_9001");
  await shown(page, ".results a").click();
  await sees(page, ".box[aria-current]", "room_9001");
  await press(page, "What leads here");
  await sees(page, ".box.lit", "room_9001");
  await press(page, "s.ink:36006");
  await sees(page, "[aria-selected=true]", "room_9001");
  assert((await elements(page)) < 15_000);
});
