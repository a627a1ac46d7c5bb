// Takes docs/editor.png. It needs code-server on PATH, and INKCHECK and CHROMIUM as .ci/checks/editors sets them.

import { readFileSync } from "node:fs";
import { test } from "node:test";
import { environment, folder, fromRepository, INKCHECK } from "./harness.js";
import { open, pack } from "./workbench.js";

test("the README's picture", async (t) => {
  const story = readFileSync(fromRepository("examples/lighthouse.ink"), "utf8");
  const code = await open(t, {
    vsix: pack(INKCHECK),
    project: folder({ ".git/HEAD": "", "lighthouse.ink": story }),
    env: environment(),
    viewport: { width: 1480, height: 720 },
    settings: {
      "breadcrumbs.enabled": false,
      "editor.stickyScroll.enabled": false,
      "editor.scrollBeyondLastLine": false,
      "editor.wordWrap": "on",
      "security.workspace.trust.enabled": false,
      "workbench.colorCustomizations": { "sash.hoverBorder": "#0000" },
      "window.commandCenter": false,
      "window.title": "lighthouse",
      "workbench.activityBar.location": "hidden",
      "workbench.colorTheme": "Default Dark Modern",
    },
  });
  const { page } = code;
  await page.emulateMedia({ colorScheme: "dark" });
  await code.openFile("lighthouse.ink");
  await code.verdict("1 error");
  await code.sees(".codelens-decoration", "Play from here");
  await code.command("View: Toggle Primary Side Bar Visibility");
  await (await code.line("The tower groans")).click();
  await code.command("inkcheck: Open the Map");
  await code.sees("svg text", "boathouse", code.view);
  await (await code.line("The tower groans")).click();
  await page.keyboard.press("Control+End");
  await code.line("The rowing boat");
  // The lenses that scroll into sight move the lines.
  await page.waitForTimeout(2000);
  // Playwright's own click may scroll.
  const { x, y } = await (await code.line("Each pint")).getByText("oil").boundingBox();
  await page.mouse.click(x + 10, y + 8);
  await code.command("Show or Focus Hover");
  await code.sees(".monaco-hover", "division by zero");
  // For the server's part of the hover.
  await page.waitForTimeout(3000);
  await page.screenshot({ path: fromRepository("docs/editor.png"), animations: "disabled" });
});
