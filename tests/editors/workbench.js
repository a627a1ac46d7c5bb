// Installs extensions in code-server, and works it through Chromium.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { CHROMIUM, folder, fromRepository } from "./harness.js";

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** Packs the extension, with that binary inside if one is given. */
export function pack(binary) {
  const [output, platform] = [folder(), `${process.platform}-${process.arch}`];
  const pairs = binary ? [`${platform}=${binary}`] : [];
  execFileSync(process.execPath, [fromRepository("editors/vscode/pack.js"), output, ...pairs]);
  return join(output, binary ? `inkcheck-${platform}.vsix` : "inkcheck.vsix");
}

/** Opens the project in a new code-server, until the test ends. `extensions` is a folder of unpacked ones. */
export async function open(test, { vsix, project, env, extensions = folder(), settings = {}, viewport }) {
  const data = folder({ "User/settings.json": JSON.stringify({ ...SETTINGS, ...settings }) });
  const words = ["--user-data-dir", data, "--extensions-dir", extensions];
  // Without a gallery, it asks no marketplace about the extensions. VSCODE_CLI keeps a login shell from resetting PATH.
  const options = { env: { ...env, EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" } };
  execFileSync("code-server", [...words, "--install-extension", vsix], options);

  words.push("--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check");
  const server = spawn("code-server", words, { ...options, detached: true, stdio: ["ignore", "pipe", "ignore"] });
  const closed = once(server, "close");
  test.after(async () => {
    // Its whole group, with the extension host and the language server.
    process.kill(-server.pid, "SIGKILL");
    await closed;
  });
  const address = await listening(server);

  const browser = await chromium.launch({
    executablePath: CHROMIUM,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-component-update"],
  });
  test.after(() => browser.close());
  const page = await browser.newPage({ viewport: viewport ?? { width: 1400, height: 800 } });
  page.setDefaultTimeout(60_000);
  await page.goto(`${address}?folder=${encodeURIComponent(project)}`);
  return new Workbench(test, page);
}

async function listening(server) {
  for await (const line of createInterface(server.stdout)) {
    const address = /listening on (http:\S+)/.exec(line)?.[1];
    if (!address) continue;
    server.stdout.resume();
    return address;
  }
  throw new Error("code-server ended before it listened");
}

class Workbench {
  constructor(test, page) {
    this.test = test;
    this.page = page;
    this.status = page.locator('.statusbar-item[id="inkcheck.inkcheck.verdict"]');
    /** The page of `inkcheck view`, inside the two frames of a webview. */
    this.view = page.frameLocator("iframe.webview").frameLocator("#active-frame").frameLocator("iframe");
  }

  /** Each step builds on the last, so the first to fail ends the test, with the text that was in sight. */
  async step(name, work) {
    let isDone = false;
    await this.test.test(name, () => work().then(() => (isDone = true)));
    if (!isDone) throw new Error(`The window says:\n${await this.page.locator("body").innerText()}`);
  }

  /** Waits until an element in sight has the text, and gives it. */
  async sees(selector, hasText, within = this.page) {
    const found = within.locator(selector).filter({ hasText, visible: true }).first();
    await found.waitFor();
    return found;
  }

  async seesNo(selector, hasText) {
    await this.page.locator(selector).filter({ hasText, visible: true }).first().waitFor({ state: "detached" });
  }

  async verdict(text) {
    await this.status.filter({ hasText: text }).waitFor();
  }

  /** Clicks its way through the explorer. */
  async openFile(path) {
    for (const name of path.split("/")) await (await this.sees(".explorer-item", name)).click();
    await this.sees(".tab.active", path.split("/").at(-1));
  }

  /** The editor draws each space as a non-breaking one. */
  line(text) {
    return this.sees(".view-line", new RegExp(text.replace(/[^\w ]/g, "\\$&").replaceAll(" ", "\\s")));
  }

  async command(title) {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${title}`);
    await (await this.sees(".quick-input-list .monaco-list-row", title)).click();
  }

  /** Waits until the line is drawn in several colours. */
  async seesColours(text) {
    const line = await this.line(text);
    await line.locator('span[class*="mtk"]:not(.mtk1):not([class*="bracket"])').first().waitFor();
  }
}
