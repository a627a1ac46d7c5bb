// Starts, stops and talks to `inkcheck lsp`.

import { commands, type LogOutputChannel, window, workspace } from "vscode";
import { ExecuteCommandRequest, LanguageClient, type Middleware, State } from "vscode-languageclient/node";
import { checkBinary, findBinary } from "./binary";
import { isPage, type Page } from "./page";
import type { Status, StatusBar } from "./status";
import { hasGrammar, STORIES } from "./stories";

export class Server {
  private client: LanguageClient | undefined;
  /** Starts and stops take turns, because a client can't be stopped while it starts. */
  private turn = Promise.resolve();

  constructor(
    private readonly extensionFolder: string,
    private readonly log: LogOutputChannel,
    private readonly page: Page,
    private readonly status: StatusBar,
  ) {}

  restart(): Promise<void> {
    void this.stop();
    this.turn = this.turn.then(() => this.start()).catch((error: unknown) => void this.complain(error));
    return this.turn;
  }

  stop(): Promise<void> {
    this.turn = this.turn.then(async () => {
      const client = this.client;
      this.client = undefined;
      // The client ends the process even if it doesn't answer.
      await client?.dispose().catch((error: unknown) => {
        this.log.warn(reason(error));
      });
    });
    return this.turn;
  }

  async execute(command: string, args: unknown[]): Promise<void> {
    await this.turn;
    if (!this.client?.isRunning()) await this.restart();
    await this.client?.sendRequest(ExecuteCommandRequest.type, { command, arguments: args });
  }

  private async start(): Promise<void> {
    const command = findBinary(this.extensionFolder);
    this.log.info(`Starting ${command}`);
    await checkBinary(command);
    const client = new LanguageClient(
      "inkcheck",
      { command, args: ["lsp"] },
      {
        documentSelector: STORIES,
        outputChannel: this.log,
        middleware: this.middleware(),
        initializationOptions: { trusted: workspace.isTrusted },
      },
    );
    client.onNotification("inkcheck/status", (status: Status) => {
      this.status.update(status);
    });
    client.onDidChangeState(({ newState }) => {
      const isRunning = newState === State.Starting || newState === State.Running;
      this.status.setRunning(isRunning);
      // The server served it.
      if (!isRunning) this.page.dispose();
    });
    this.client = client;
    await client.start();
  }

  private middleware(): Middleware {
    return {
      provideDocumentSemanticTokens: (document, token, next) => (hasGrammar(document) ? null : next(document, token)),
      provideDocumentRangeSemanticTokens: (document, range, token, next) =>
        hasGrammar(document) ? null : next(document, range, token),
      window: {
        showDocument: async (params, token, next) => {
          if (!isPage(params.uri)) return next(params, token);
          await this.page.show(params.uri);
          return { success: true };
        },
      },
    };
  }

  private async complain(error: unknown): Promise<void> {
    this.log.error(reason(error));
    this.status.setRunning(false);
    const choice = await window.showErrorMessage(reason(error), "Open the Setting", "Try Again");
    if (choice === "Open the Setting") await commands.executeCommand("workbench.action.openSettings", "inkcheck.path");
    if (choice === "Try Again") await this.restart();
  }
}

const reason = (error: unknown): string => (error instanceof Error ? error.message : String(error));
