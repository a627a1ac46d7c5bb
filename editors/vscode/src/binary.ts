// Finds the program to run.

import { execFile } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import { workspace } from "vscode";

const NAME = process.platform === "win32" ? "inkcheck.exe" : "inkcheck";

/** Throws what to do if there is none. */
export function findBinary(extensionFolder: string): string {
  // VS Code withholds an untrusted workspace's value, because the manifest restricts the setting.
  const setting = workspace.getConfiguration("inkcheck").get<string | null>("path")?.trim();
  if (setting) return fromSetting(setting);
  // A relative entry could lead into an untrusted workspace.
  const onPath = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const found = [join(extensionFolder, "bin"), ...onPath].map((folder) => join(folder, NAME)).find(isProgram);
  if (found) return found;
  throw new Error(
    "The inkcheck program wasn't found. Install the .vsix for your platform, which holds it, " +
      "or run `cargo install --locked --path .` in a clone of inkcheck. If you have it, set inkcheck.path.",
  );
}

/** Left to itself, the client would try a wrong program five times, and blame a broken pipe. */
export async function checkBinary(path: string): Promise<void> {
  const help = await promisify(execFile)(path, ["lsp", "--help"], { timeout: 60_000 }).catch((error: unknown) => {
    throw new Error(`${path} doesn't run. ${error instanceof Error ? error.message : ""}`, { cause: error });
  });
  if (!/^Usage: \S+ lsp\b/m.test(help.stdout)) {
    throw new Error(`${path} has no language server. Update it, or set inkcheck.path to a newer inkcheck.`);
  }
}

function fromSetting(setting: string): string {
  let path = /^~[/\\]/.test(setting) ? join(homedir(), setting.slice(2)) : setting;
  if (!isAbsolute(path)) {
    const folder = workspace.workspaceFolders?.[0];
    if (!folder || !workspace.isTrusted) {
      throw new Error(`inkcheck.path is the relative path ${setting}, which needs an open folder that you trust.`);
    }
    path = join(folder.uri.fsPath, path);
  }
  if (isProgram(path)) return path;
  throw new Error(`inkcheck.path names ${path}, which isn't a program. Correct the setting, or empty it.`);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
