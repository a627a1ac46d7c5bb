// Temporary folders, and the stories that the editors open.

import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";

export const { INKCHECK, CHROMIUM } = process.env;

const work = mkdtempSync(join(tmpdir(), "inkcheck-editors-"));
process.on("exit", () => rmSync(work, { recursive: true, maxRetries: 5 }));

export const fromRepository = (path) => join(import.meta.dirname, "../..", path);

export const STORIES = {
  "toll.ink": `VAR gold = 0
-> road

=== road ===
You find a purse.

-> bridge

=== bridge ===
You have {gold} coins for the troll.
* [Pay] -> END
* [Swim] -> END
`,
  "bakery/Shop.yarn": `title: Start
---
<<declare $name = "Wren">>
Baker: Good morning, $name!
===
`,
};

/** A new folder with the given files. Those that start with `#!` can be run. */
export function folder(files = {}) {
  const root = mkdtempSync(join(work, "folder-"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
  return root;
}

export const project = (files = {}) => folder({ ".git/HEAD": "", ...STORIES, ...files });

/** Keeps an editor from the settings of whoever runs the tests, and puts the binary under test on `PATH`. */
export function environment(home = folder()) {
  const bin = folder();
  symlinkSync(INKCHECK, join(bin, "inkcheck"));
  return { HOME: home, PATH: bin + delimiter + process.env.PATH, LANG: "C.UTF-8", INKCHECK_COMPILER: "builtin" };
}

/** The manual's block of code in that language. */
export function fromManual(language) {
  const manual = readFileSync(fromRepository("docs/editor-setup.md"), "utf8");
  return new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "ms").exec(manual)[1];
}
