// The page of `inkcheck view`, with the map and the player, in a panel beside the text.

import { randomUUID } from "node:crypto";
import { type Disposable, env, UIKind, Uri, ViewColumn, type WebviewPanel, window } from "vscode";

export const isPage = (address: string): boolean => /^http:\/\/127\.0\.0\.1:\d+\//.test(address);

export class Page implements Disposable {
  private panel: WebviewPanel | undefined;

  async show(address: string): Promise<void> {
    const url = await reachable(new URL(address));
    if (this.panel) {
      this.panel.reveal(undefined, true);
    } else {
      this.panel = window.createWebviewPanel(
        "inkcheck.page",
        "inkcheck",
        { viewColumn: ViewColumn.Beside, preserveFocus: true },
        // A playthrough would be lost whenever another tab covered the panel.
        { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] },
      );
      this.panel.onDidDispose(() => (this.panel = undefined));
    }
    this.panel.webview.html = framed(url);
  }

  dispose(): void {
    this.panel?.dispose();
  }
}

/** In a remote window, this forwards the port. */
async function reachable(own: URL): Promise<URL> {
  const url = new URL((await env.asExternalUri(Uri.parse(own.origin))).toString(true));
  // The page refuses a browser editor's proxy for its `Host`, and on one computer needs none.
  if (env.uiKind === UIKind.Web && ["127.0.0.1", "localhost"].includes(url.hostname)) return own;
  // `Uri` would undo the fragment's escapes.
  url.hash = own.hash;
  return url;
}

function framed(url: URL): string {
  // It also makes the text differ, without which VS Code wouldn't load the same address again.
  const nonce = randomUUID();
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; frame-src ${escape(url.origin)}; style-src 'nonce-${nonce}'">
<style nonce="${nonce}">iframe { position: fixed; inset: 0; width: 100%; height: 100%; border: 0 }</style>
<iframe title="inkcheck" src="${escape(url.href)}" allow="clipboard-write"></iframe>
</html>`;
}

const escape = (text: string): string => text.replace(/[&"<>]/g, (it) => `&#${it.charCodeAt(0)};`);
