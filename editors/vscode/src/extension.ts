import { commands, type ExtensionContext, type Uri, window, workspace } from "vscode";
import { Page } from "./page";
import { Server } from "./server";
import { StatusBar } from "./status";
import { isStory } from "./stories";

let running: Server | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("inkcheck", { log: true });
  const [page, status] = [new Page(), new StatusBar()];
  const server = new Server(context.extensionPath, log, page, status);
  running = server;
  context.subscriptions.push(
    log,
    page,
    status,
    commands.registerCommand("inkcheck.restart", () => server.restart()),
    // The client takes the names `inkcheck.play` and `inkcheck.map` for the server's own commands.
    commands.registerCommand("inkcheck.openPlayer", (uri?: Uri) =>
      atCursor(uri, (story, line) => server.execute("inkcheck.play", [story, line])),
    ),
    commands.registerCommand("inkcheck.openMap", (uri?: Uri) =>
      atCursor(uri, (story) => server.execute("inkcheck.map", [story])),
    ),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("inkcheck.path")) await server.restart();
    }),
    workspace.onDidGrantWorkspaceTrust(() => server.restart()),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** A button in an editor's title gives that editor's file, which needn't be the active one. */
async function atCursor(uri: Uri | undefined, run: (story: string, line: number) => Promise<void>): Promise<void> {
  const editor = [window.activeTextEditor, ...window.visibleTextEditors].find(
    (it) => it && isStory(it.document) && (!uri || it.document.uri.toString() === uri.toString()),
  );
  if (editor) await run(editor.document.uri.toString(), editor.selection.active.line);
  else void window.showInformationMessage("Open the text of a saved .ink or .yarn file first.");
}
