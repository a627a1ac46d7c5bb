// Neovim and Helix, set up with the manual's own lines.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { environment, folder, fromManual, project, STORIES } from "./harness.js";

/** Runs one of the scenes in neovim.lua, and gives the text that it saved. */
function neovim(scene, name, files) {
  const cwd = project(files);
  const init = join(folder({ "init.lua": fromManual("lua") }), "init.lua");
  const words = ["--headless", "-n", "-u", init, "-l", join(import.meta.dirname, "neovim.lua"), scene, name];
  const { status, stderr } = spawnSync("nvim", words, { cwd, env: environment(), encoding: "utf8", timeout: 150_000 });
  assert.equal(status, 0, stderr);
  return readFileSync(join(cwd, name), "utf8");
}

test("Neovim: type a slip, see the finding, apply the fix and see it go", () => {
  assert.match(neovim("slip", "toll.ink"), /^You find a purse\.\n~ gold = 5\n-> bridge$/m);
});

test("Neovim: mend a Yarn slip that follows an emoji", () => {
  const name = "bakery/Old.yarn.txt";
  const text = STORIES["bakery/Shop.yarn"]
    .replace("Start", "Old")
    .replace("Good", "🥐 Good")
    .replaceAll("name", "guest");
  assert.equal(neovim("mend", name, { [name]: text }), text.replace("$guest!", "{$guest}!"));
});

test("Neovim: the lens on a knot opens the player", () => {
  neovim("play", "toll.ink");
});

test("Helix takes the manual's lines, and finds the server for both languages", () => {
  const env = environment(folder({ ".config/helix/languages.toml": fromManual("toml") }));
  for (const language of ["ink", "yarn"]) {
    const { stdout, stderr } = spawnSync("hx", ["--health", language], { env, encoding: "utf8" });
    assert.match(stripVTControlCharacters(stdout), /✓ inkcheck: /, stdout + stderr);
  }
});
