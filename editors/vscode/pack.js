#!/usr/bin/env node
// Packs one extension for each binary that is given, or else one that holds no binary.

import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const USAGE = "usage: node editors/vscode/pack.js OUTPUT_FOLDER [PLATFORM=BINARY...]";
const HERE = import.meta.dirname;
const ROOT = join(HERE, "../..");

const stage = mkdtempSync(join(tmpdir(), "inkcheck-vsix-"));
try {
  await main(process.argv.slice(2));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 2;
} finally {
  rmSync(stage, { recursive: true });
}

/** @param {string[]} args */
async function main([output, ...pairs]) {
  if (!output || output.startsWith("-")) throw new Error(USAGE);
  const binaries = pairs.map(platformAndBinary);
  mkdirSync(output, { recursive: true });
  await stageSharedFiles();
  if (binaries.length === 0) await pack(resolve(output, "inkcheck.vsix"));
  for (const { platform, binary } of binaries) {
    const copy = join(stage, "bin", platform.startsWith("win32-") ? "inkcheck.exe" : "inkcheck");
    mkdirSync(join(stage, "bin"));
    copyFileSync(binary, copy);
    // A CI artifact loses its mode.
    chmodSync(copy, 0o755);
    await pack(resolve(output, `inkcheck-${platform}.vsix`), platform);
    rmSync(join(stage, "bin"), { recursive: true });
  }
}

/** @param {string} pair */
function platformAndBinary(pair) {
  const [, platform, binary] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
  if (!platform || !binary) throw new Error(`${pair} is not PLATFORM=BINARY`);
  if (!statSync(binary, { throwIfNoEntry: false })?.isFile()) throw new Error(`there is no binary at ${binary}`);
  return { platform, binary };
}

async function stageSharedFiles() {
  const manifest = JSON.parse(readFileSync(join(HERE, "package.json"), "utf8"));
  const { metafile } = await build({
    absWorkingDir: HERE,
    entryPoints: ["src/extension.ts"],
    outfile: join(stage, manifest.main),
    bundle: true,
    minify: true,
    metafile: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
  writeFileSync(join(stage, "NOTICES.txt"), notices(Object.keys(metafile.inputs)));
  copyFileSync(join(ROOT, "LICENSE"), join(stage, "LICENSE.txt"));
  for (const name of ["README.md", "ink.language-configuration.json", "yarn.language-configuration.json"]) {
    copyFileSync(join(HERE, name), join(stage, name));
  }
  for (const key of ["type", "prettier", "dependencies", "devDependencies"]) delete manifest[key];
  const version = /^version = "(.*)"/m.exec(readFileSync(join(ROOT, "Cargo.toml"), "utf8"))?.[1];
  writeFileSync(join(stage, "package.json"), JSON.stringify({ ...manifest, version }, null, 2));
  // vsce warns if there is none.
  writeFileSync(join(stage, ".vscodeignore"), "");
}

/** The licences of the packages in the bundle, which must travel with it. @param {string[]} inputs */
function notices(inputs) {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const texts = [...folders].sort().map((folder) => {
    const licence = readdirSync(join(HERE, folder)).find((name) => /^licen[cs]e/i.test(name));
    if (!licence) throw new Error(`${folder} has no licence file`);
    return `=== ${folder.replace(/.*node_modules\//, "")} ===\n\n${readFileSync(join(HERE, folder, licence), "utf8")}`;
  });
  return texts.join("\n");
}

/** @type {(packagePath: string, target?: string) => Promise<unknown>} */
function pack(packagePath, target) {
  return createVSIX({ cwd: stage, packagePath, target, dependencies: false, allowMissingRepository: true });
}
