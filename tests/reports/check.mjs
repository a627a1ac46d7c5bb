// Checks the reports that .ci/checks/reports has written to a folder.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { chromium } from "playwright-core";

const folder = process.argv[2];
const read = (path) => JSON.parse(readFileSync(path, "utf8"));

const schema = new URL("node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json", import.meta.url);
const isSarif = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(read(schema));
assert(!isSarif({ version: "2.1.0" }));
for (const name of ["hostile", "large"]) {
  assert(isSarif(read(`${folder}/${name}.sarif`)), JSON.stringify(isSarif.errors));
}

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const page = await browser.newPage();
const problems = [];
page.on("pageerror", (error) => problems.push(error));
page.on("dialog", (dialog) => problems.push(dialog.message()));
page.on("request", (request) => request.url().startsWith("file:") || problems.push(request.url()));

await page.goto(`${pathToFileURL(`${folder}/hostile.html`)}`);
assert.match(await page.innerText("#line-2"), /^<\/script><img/);
await page.click("#line-8");
assert.match(await page.innerText("#detail"), /is reached.*Leave/s);
await page.keyboard.press("n");
assert.match(await page.innerText("#detail"), /Line 11 is dead: nothing diverts here/);
await page.click("#show-map");
await page.locator(".knot.dead").press("Enter");
assert.equal(await page.getAttribute("#source", "aria-activedescendant"), "line-10");
assert.equal(await page.locator("img").count(), 0);

const started = Date.now();
await page.goto(`${pathToFileURL(`${folder}/large.html`)}`);
await page.click("#show-map");
assert((await page.locator(".knot").count()) > 20);
console.log(`reports: the large page and its map opened in ${Date.now() - started} ms`);
assert.deepEqual(problems, []);
await browser.close();
