// The packed extension, in code-server.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { environment, folder, INKCHECK, project } from "./harness.js";
import { open, pack } from "./workbench.js";

const PROBLEM = ".markers-panel .monaco-list-row";

/** An environment with a folder of its own on `PATH`, and no inkcheck there or elsewhere. */
function withoutInkcheck(bin = folder()) {
  const others = process.env.PATH.split(delimiter).filter((it) => !existsSync(join(it, "inkcheck")));
  return { ...environment(), PATH: [bin, ...others].join(delimiter) };
}

test("with the binary inside", async (t) => {
  const root = project({
    ".vscode/settings.json": JSON.stringify({ "inkcheck.path": "tools/inkcheck" }),
    "tools/inkcheck": `#!/bin/sh\ntouch "$0.ran"\nexec "${INKCHECK}" "$@"\n`,
  });
  const code = await open(t, { vsix: pack(INKCHECK), project: root, env: withoutInkcheck() });
  const { keyboard } = code.page;

  await code.step("a story is proven and coloured", async () => {
    await code.openFile("toll.ink");
    await code.verdict(/inkcheck: proven\s*$/);
    await code.seesColours("VAR gold");
    // They move the lines, so they must be there before the first click.
    await code.sees(".codelens-decoration", "Play from here");
  });

  await code.step("type a slip, see the finding, apply the fix and see it go", async () => {
    await code.status.click();
    await code.sees(".markers-panel");
    await (await code.line("You find a purse")).click();
    await keyboard.press("ArrowDown");
    await keyboard.type("gold = 5");
    await code.sees(PROBLEM, /slip-tilde.*Ln 6,/);
    await code.verdict(/1 (warning|error)/);
    await code.sees(".lightBulbWidget, .codicon-gutter-lightbulb-auto-fix");
    // The editor drops the request if it happens to refresh the bulb just then.
    const menu = code.page.locator(".action-widget .monaco-list-row.focused");
    for (let tries = 0; tries < 10 && !(await menu.isVisible()); tries++) {
      await keyboard.press("Control+Period");
      await menu.waitFor({ timeout: 5000 }).catch(() => undefined);
    }
    await code.sees(".action-widget .monaco-list-row.focused", "~ gold = 5");
    await keyboard.press("Enter");
    await code.line("~ gold = 5");
    await code.seesNo(PROBLEM, "slip-tilde");
    await code.verdict(/inkcheck: proven\s*$/);
  });

  await code.step("the lens plays the unsaved story beside its text", async () => {
    await code.page
      .locator(".codelens-decoration a", { hasText: "Play from here" })
      .filter({ visible: true })
      .last()
      .click();
    await code.sees(".stage", "You have 5 coins", code.view);
    const text = await (await code.line("You find a purse")).boundingBox();
    const panel = await code.page.locator("iframe.webview").boundingBox();
    assert(panel.x > text.x + 200, "the panel is to the right of the text");
    await (await code.sees(".offer", "Swim", code.view)).click();
    await code.sees(".stage", "The story ends", code.view);
  });

  await code.step("the commands use the same panel", async () => {
    await (await code.line("You find a purse")).click();
    await code.command("inkcheck: Open the Map");
    await code.sees("svg text", "bridge", code.view);
    await (await code.line("You find a purse")).click();
    await code.command("inkcheck: Play from the Cursor");
    await code.sees(".beat.target", "You find a purse", code.view);
    assert.equal(await code.page.locator("iframe.webview").count(), 1);
  });

  await code.step("a restart closes the panel, and checks again", async () => {
    await (await code.line("You find a purse")).click();
    await code.command("inkcheck: Restart the Server");
    await code.seesNo("iframe.webview");
    await code.verdict("proven");
  });

  await code.step("the verdict follows the active file", async () => {
    await code.openFile("bakery/Shop.yarn");
    await code.sees(PROBLEM, /slip-.*Ln 4,/);
    await code.verdict(/\d (warning|error)/);
    await code.openFile(".vscode/settings.json");
    await code.status.waitFor({ state: "hidden" });
  });

  await code.step("the workspace's own program is run only once it is trusted", async () => {
    const mark = join(root, "tools/inkcheck.ran");
    assert(!existsSync(mark));
    await code.command("Manage Workspace Trust");
    await code.page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    for (let tries = 0; tries < 600 && !existsSync(mark); tries++) await setTimeout(100);
    assert(existsSync(mark));
  });
});

test("with no binary inside, beside another ink extension", async (t) => {
  const bin = folder();
  const extensions = folder({
    "other.ink-1.0.0/package.json": JSON.stringify({
      name: "ink",
      publisher: "other",
      version: "1.0.0",
      engines: { vscode: "^1.91.0" },
      contributes: {
        languages: [{ id: "ink", extensions: [".ink"] }],
        grammars: [{ language: "ink", scopeName: "source.ink", path: "grammar.json" }],
      },
    }),
    "other.ink-1.0.0/grammar.json": JSON.stringify({
      scopeName: "source.ink",
      patterns: [{ match: "^VAR.*", name: "comment.line.ink" }],
    }),
  });
  const settings = { "security.workspace.trust.enabled": false };
  const root = project();
  const code = await open(t, { vsix: pack(), project: root, env: withoutInkcheck(bin), extensions, settings });

  await code.step("it says how to get one", async () => {
    await code.sees(".notification-list-item", /wasn't found.*cargo install/);
    await code.openFile("toll.ink");
    await code.verdict("not running");
  });

  await code.step("it finds one that has since been put on PATH", async () => {
    symlinkSync(INKCHECK, join(bin, "inkcheck"));
    await code.status.click();
    await code.verdict("proven");
  });

  await code.step("the other extension's colours stand", async () => {
    // By the time that Yarn has semantic colours, ink would have had them.
    await code.openFile("bakery/Shop.yarn");
    await code.seesColours("declare");
    await code.openFile("toll.ink");
    await code.sees(".codelens-decoration", "Play from here");
    await code.seesColours("VAR gold");
    assert.equal(await (await code.line("VAR gold")).locator('span[class*="mtk"]').count(), 1);
  });

  await code.step("a wrong path is named, and no other program is run in its place", async () => {
    mkdirSync(join(root, ".vscode"));
    writeFileSync(join(root, ".vscode/settings.json"), JSON.stringify({ "inkcheck.path": "tools/lost" }));
    await code.sees(".notification-list-item", /tools\/lost, which isn't a program/);
    await code.verdict("not running");
  });

  await code.step("a program without the server is named", async () => {
    writeFileSync(join(root, "old"), "#!/bin/sh\necho 'Usage: inkcheck [STORY]'\n", { mode: 0o755 });
    writeFileSync(join(root, ".vscode/settings.json"), JSON.stringify({ "inkcheck.path": "old" }));
    await code.sees(".notification-list-item", "old has no language server");
  });
});
