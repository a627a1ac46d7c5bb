// Runs inkcheck on projects in temporary folders, and opens its pages in Chromium.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

const { INKCHECK, CHROMIUM } = process.env;
const env = { ...process.env, INKCHECK_COMPILER: "builtin" };
const work = mkdtempSync(join(tmpdir(), "inkcheck-page-"));
const browser = await chromium.launch({
  executablePath: CHROMIUM,
  args: ["--disable-background-networking", "--disable-component-update"],
});
after(async () => {
  await browser.close();
  rmSync(work, { recursive: true });
});

export const PHONE = { viewport: { width: 360, height: 720 } };
export const DARK = { colorScheme: "dark" };

export const fromRepository = (path) => new URL(`../../${path}`, import.meta.url);

/** A folder with a copy of another, or with the given files. */
export function project(files) {
  const folder = mkdtempSync(join(work, "project-"));
  const write = (name, text) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  };
  const read = (name) => readFileSync(join(folder, name), "utf8");
  mkdirSync(join(folder, ".git"));
  if (files instanceof URL || typeof files === "string") cpSync(files, folder, { recursive: true });
  else for (const [name, text] of Object.entries(files)) write(name, text);
  const run = (...words) => spawnSync(INKCHECK, words, { cwd: folder, env, encoding: "utf8", maxBuffer: 1 << 28 });
  return {
    run,
    write,
    edit(name, old, now) {
      assert(read(name).includes(old), old);
      write(name, read(name).replace(old, now));
    },
    /** Gives the address of the report's file. */
    report(...words) {
      const { status, stderr } = run(...words, "--html", "report.html");
      assert(status <= 1, stderr);
      return `${pathToFileURL(join(folder, "report.html"))}`;
    },
    /** Runs `inkcheck view` until the test ends. */
    async serve(test, ...words) {
      const child = spawn(INKCHECK, ["view", ...words, "--no-open"], {
        cwd: folder,
        env,
        stdio: ["ignore", "pipe", "ignore"],
      });
      test.after(() => child.kill());
      const [printed] = await once(child.stdout, "data");
      return { child, url: /http:\S+/.exec(printed)[0] };
    },
  };
}

/** The test fails on an error in a script, a dialog, or a request for anything but the page's own. */
export async function open(test, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  page.setDefaultTimeout(15_000);
  const problems = [];
  const own = url.startsWith("file:") ? url.split("#")[0] : new URL(url).origin;
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("dialog", (dialog) => problems.push(dialog.message()));
  page.on("request", (it) => it.url().startsWith(own) || /^(data|blob):/.test(it.url()) || problems.push(it.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(url);
  return page;
}

export const go = (page, hash) =>
  page.evaluate(
    (hash) =>
      new Promise((resolve) => {
        addEventListener("hashchange", () => resolve(), { once: true });
        location.assign(hash);
      }),
    hash,
  );
export const shown = (page, selector) => page.locator(selector).filter({ visible: true });
export const press = (page, name) => shown(page, "a, button").getByText(name, { exact: true }).first().click();
export const texts = (page, selector) => shown(page, selector).allTextContents();

/** Waits until an element in sight has the text. */
export async function sees(page, selector, hasText) {
  await shown(page, selector).filter({ hasText }).first().waitFor();
}

/** Waits until so many are in sight. */
export async function counts(page, selector, count) {
  await shown(page, selector).nth(count).waitFor({ state: "detached" });
  if (count > 0)
    await shown(page, selector)
      .nth(count - 1)
      .waitFor();
}

export async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return readFileSync(await download.path(), "utf8");
}

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  // That rule takes a box that is panned out of sight for a skip link.
  const options = { resultTypes: ["violations"], rules: { "skip-link": { enabled: false } } };
  const { violations } = await page.evaluate((options) => globalThis.axe.run(options), options);
  const found = violations.map(
    ({ id, impact, nodes }) => `${impact} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`,
  );
  assert.deepEqual(found, [], page.url());
  assert(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), `${page.url()} is too wide`);
}
