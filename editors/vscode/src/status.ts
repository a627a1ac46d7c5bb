// The verdict on the active file's story, in the status bar.

import { type Disposable, StatusBarAlignment, ThemeColor, Uri, window, workspace } from "vscode";
import { isStory } from "./stories";

/** The notification `inkcheck/status`. */
export interface Status {
  uri: string;
  story: string;
  state: "checking" | "proven" | "undecided" | "failed";
  errors: number;
  warnings: number;
  summary: string;
}

const ICONS = { checking: "sync~spin", proven: "pass", undecided: "question", failed: "error" };

export class StatusBar implements Disposable {
  private readonly item = window.createStatusBarItem("verdict", StatusBarAlignment.Left);
  private readonly statuses = new Map<string, Status>();
  private isRunning = true;
  private readonly listeners = [
    window.onDidChangeActiveTextEditor(() => {
      this.draw();
    }),
    workspace.onDidCloseTextDocument(({ uri }) => this.statuses.delete(uri.toString())),
  ];

  constructor() {
    this.item.name = "inkcheck";
  }

  update(status: Status): void {
    // The server may spell an address otherwise than VS Code does.
    this.statuses.set(Uri.parse(status.uri).toString(), status);
    this.draw();
  }

  setRunning(isRunning: boolean): void {
    this.isRunning = isRunning;
    if (!isRunning) this.statuses.clear();
    this.draw();
  }

  dispose(): void {
    for (const it of [this.item, ...this.listeners]) it.dispose();
  }

  private draw(): void {
    const document = window.activeTextEditor?.document;
    if (!document || !isStory(document)) {
      this.item.hide();
      return;
    }
    const status = this.statuses.get(document.uri.toString());
    if (this.isRunning) {
      this.item.text = `$(${ICONS[status?.state ?? "checking"]}) inkcheck: ${status ? verdict(status) : "checking"}`;
      this.item.tooltip = status && `${workspace.asRelativePath(Uri.parse(status.story))}: ${status.summary}`;
      this.item.command = "workbench.actions.view.problems";
    } else {
      this.item.text = "$(circle-slash) inkcheck: not running";
      this.item.tooltip = "Start the server";
      this.item.command = "inkcheck.restart";
    }
    const isFailed = status?.state === "failed";
    this.item.backgroundColor = isFailed ? new ThemeColor("statusBarItem.errorBackground") : undefined;
    this.item.show();
  }
}

function verdict({ state, errors, warnings }: Status): string {
  if (state === "checking") return state;
  const counts = [...count(errors, "error"), ...count(warnings, "warning")];
  if (state === "failed" && errors > 0) return counts.join(", ");
  return [state === "failed" ? "can't check" : state, ...counts].join(", ");
}

const count = (n: number, noun: string): string[] => (n === 0 ? [] : [`${n} ${noun}${n === 1 ? "" : "s"}`]);
