// The report as a file, on small stories.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  assertAccessible,
  counts,
  DARK,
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
const url = project({ "harbour.ink": harbour }).report("harbour.ink", "--odds");
const labels = (page, selector) => texts(page, `${selector} .label`).then((found) => found.sort());

test("it opens with the worst finding first, and has filters and search", async (t) => {
  const page = await open(t, url);
  assert.match((await texts(page, ".groups h2")).join(), /Crashes.*nobody can see/);
  await page.getByRole("button", { name: "1 error" }).click();
  await counts(page, ".groups .row", 1);
  await page.getByRole("button", { name: "1 error" }).click();
  await page.keyboard.press("/");
  await page.keyboard.type("zero");
  await counts(page, ".groups .row", 1);
  await sees(page, ".groups .row", "Division by zero");
});

test("a finding has an address, which Back leaves, and its path is a transcript", async (t) => {
  const page = await open(t, url);
  await shown(page, ".groups .row").first().click();
  await sees(page, ".panel h2", "Division by zero");
  const colleague = await open(t, page.url());
  const told = (await texts(colleague, ".beat .words")).join("\n");
  assert.match(
    told,
    /Fog lies.*Throw dice\nChance draws 0, from 0 to 5\nThe porter counts out 0.*coins: 2 → 0.*crashes/s,
  );
  await page.goBack();
  await sees(page, ".panel h2", "Every line is decided");
});

test("lines, knots and endings have addresses, and a stale one says so", async (t) => {
  const page = await open(t, `${url}#line/harbour.ink:21`);
  await sees(page, ".panel h2", "Line 21 can crash");
  assert.match(await page.textContent("#line-21"), /✖crash/);
  for (const [hash, said] of [
    ["#line//home/me/game/harbour.ink:32", /is dead.*has_key/s],
    ["#play/harbour.ink:24", /Line 24 is reached.*Chance draws 5.*Take a room/s],
    ["#knot/inn.table", /Comes from.*inn\.door/s],
    ["#ending/harbour.ink:28", /The water is cold.*33%.*Swim/s],
    ["#line/harbour.ink:999", "no such line"],
    ["#finding/%", "no such finding"],
    ["#knot/constructor", "no such knot"],
  ]) {
    await go(page, hash);
    await sees(page, ".panel", said);
  }
  await go(page, "#endings");
  await sees(page, ".lead", "These are all the endings");
});

test("a search that was cut short says that there may be more endings", async (t) => {
  const cut = project(fromRepository("examples")).report("night-market.ink", "--max-depth", "2", "--max-states", "100");
  await sees(await open(t, `${cut}#endings`), ".lead", "There may be more endings");
});

test("the map tells dead diverts, traces, opens, zooms and draws a path", async (t) => {
  const page = await open(t, `${url}#map`);
  assert.equal(await page.locator(".map .arrow.dead").count(), 1);
  assert.match(await page.textContent(".box title >> nth=0"), /\(top\).*1 entry/);
  await shown(page, "input").fill("sea");
  await shown(page, ".results a").click();
  await press(page, "What leads here");
  await counts(page, ".box.lit", 3);
  assert.deepEqual(await labels(page, ".box.lit"), ["(top)", "quay", "sea"]);
  await go(page, "#knot/quay");
  await sees(page, ".panel .row", /cellar.*never taken/);
  await press(page, "Where can I go");
  await sees(page, ".box.lit", "inn");
  assert.deepEqual(await labels(page, ".box.lit"), ["inn", "quay", "sea"]);
  await shown(page, ".box").filter({ hasText: "inn" }).dblclick();
  await sees(page, ".crumbs", "inn");
  assert.deepEqual(await labels(page, ".box.inside"), ["door", "inn", "table"]);
  const width = async () => (await shown(page, ".box").first().boundingBox()).width;
  const before = await width();
  await page.getByLabel("Zoom in").click();
  assert((await width()) > before * 1.2);
  await go(page, "#ending/harbour.ink:24");
  await press(page, "Draw the path");
  await sees(page, ".panel h2", "The path is highlighted");
  assert.deepEqual(await labels(page, ".box.lit"), ["(top)", "inn", "quay"]);
  assert.equal(await page.locator(".map .arrow.lit").count(), 2);
});

test("a variable shows its uses, its values and a way to each", async (t) => {
  const page = await open(t, `${url}#variable/coins`);
  await sees(page, ".panel", /starts as 2.*always from 0 to 5.*is set.*RANDOM.*is read.*12 \/ coins/s);
  assert.doesNotMatch(await page.innerText(".panel"), /dead/);
  await press(page, "5");
  await sees(page, ".transcript", "Chance draws 5");
});

test("the heat view has each line's share in figures", async (t) => {
  const page = await open(t, `${url}#source`);
  await sees(page, "#line-28 .share", "33%");
  await sees(page, ".key", "aren't random");
  await press(page, "Heat");
  await counts(page, ".share", 0);
});

test("the keyboard alone gets everywhere", async (t) => {
  const page = await open(t, url);
  const tabTo = async (selector, key = "Tab") => {
    for (let step = 0; !(await page.locator(`${selector}:focus`).count()); step++) {
      assert(step < 25, `no way to ${selector}`);
      await page.keyboard.press(key);
    }
  };
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  await tabTo(".fold");
  await keys("ArrowDown", "Enter");
  await sees(page, ".panel h2", "Division by zero");
  await tabTo(".excerpt a");
  await keys("Enter");
  await sees(page, ".panel h2", "Line 21");
  await tabTo(".lines", "Shift+Tab");
  await keys("ArrowUp");
  await sees(page, ".panel h2", "Line 20");
  await keys("n", "n");
  await sees(page, ".panel h2", "Line 31");
  await tabTo("nav a[href='#map']", "Shift+Tab");
  await keys("Enter");
  await tabTo(".box");
  await keys("ArrowDown", "Enter");
  await sees(page, ".panel h2", "quay");
});

for (const [name, options] of Object.entries({ light: {}, dark: DARK, phone: PHONE })) {
  test(`axe-core finds nothing: ${name}`, async (t) => {
    const page = await open(t, url, options);
    await assertAccessible(page);
    await shown(page, ".groups .row").first().click();
    await sees(page, ".panel h2", "Division by zero");
    await assertAccessible(page);
    for (const hash of [
      "#line/harbour.ink:24",
      "#map",
      "#knot/quay?trace=from",
      "#ending/harbour.ink:24",
      "#variable/coins",
    ]) {
      await go(page, hash);
      await assertAccessible(page);
    }
  });
}

test("story text stays text", async (t) => {
  const hostile = project({ "s.ink": readFileSync(fromRepository("tests/cli/hostile.ink")) }).report("s.ink");
  const page = await open(t, `${hostile}#line/s.ink:8`);
  await sees(page, "#line-2", "</script><img");
  await sees(page, ".transcript", "<img src=x");
  await go(page, "#endings");
  await sees(page, ".row", "<img src=x");
  assert.equal(await page.locator("img").count(), 0);
});

test("a story that doesn't compile shows its errors", async (t) => {
  const page = await open(t, project({ "s.ink": "Hello.\n-> nowhere\n" }).report("s.ink"));
  await sees(page, ".panel h2", "doesn't compile");
  await shown(page, ".groups .row").first().click();
  await sees(page, ".excerpt mark", "nowhere");
});

test("what was read of the game has its evidence, and its jumps are told and marked", async (t) => {
  const game = project({
    "package.json": '{"dependencies": {"inkjs": "2"}}',
    "main.js": 'story.ChoosePathString("shop");\nstory.variablesState["gold"] = 5;\n',
    "s.ink": "VAR gold = 0\nHello.\n-> END\n== shop\nWelcome.\n{gold == 5:\n  You are rich.\n}\n-> END\n",
    "other.ink": "Another story.\n",
  });
  const page = await open(t, `${game.report(".")}#line/s.ink:7`);
  await sees(page, ".transcript", /The game jumps to shop.*The game sets gold to 5.*You are rich/s);
  await press(page, "Game");
  await sees(page, ".panel", /It jumps to.*shop.*main\.js:1.*It sets.*gold.*main\.js:2/s);
  await assertAccessible(page);
  await press(page, "shop");
  await sees(page, ".badge", "the game enters here");
  await page.getByLabel("Story", { exact: true }).selectOption({ index: 0 });
  await sees(page, "h1", "other.ink");
});
