#!/usr/bin/env node
// Packs the launcher, and one package for each binary that is given.

const { execSync } = require("node:child_process");
const fs = require("node:fs");
const { tmpdir } = require("node:os");
const path = require("node:path");

const USAGE = "usage: node npm/pack.js OUTPUT_FOLDER PLATFORM=BINARY...";
const PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"];
const ROOT = path.join(__dirname, "..");
const LAUNCHER = path.join(__dirname, "launcher");

try {
  main(process.argv.slice(2));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 2;
}

/** @param {string[]} args */
function main([output, ...pairs]) {
  if (pairs.length === 0) throw new Error(USAGE);
  const binaries = new Map(pairs.map(platformAndBinary));
  fs.mkdirSync(output, { recursive: true });
  const launcher = JSON.parse(fs.readFileSync(path.join(LAUNCHER, "package.json"), "utf8"));
  const shared = { version: fromCargo("version"), license: fromCargo("license") };
  /** @type {Record<string, string>} */
  const optionalDependencies = {};
  for (const [platform, binary] of binaries) {
    const name = `${launcher.name}-${platform}`;
    const [os, cpu] = platform.split("-");
    const manifest = {
      name,
      ...shared,
      description: `The ${platform} binary for ${launcher.name}`,
      os: [os],
      cpu: [cpu],
      libc: os === "linux" ? ["glibc"] : undefined,
      // Yarn would leave the binary inside a zip file.
      preferUnplugged: true,
    };
    pack(output, manifest, (folder) => {
      const copy = path.join(folder, os === "win32" ? "inkcheck.exe" : "inkcheck");
      fs.copyFileSync(binary, copy);
      // A CI artifact loses its mode.
      fs.chmodSync(copy, 0o755);
    });
    optionalDependencies[name] = shared.version;
  }
  const description = fromCargo("description");
  pack(output, { ...launcher, ...shared, description, optionalDependencies }, (folder) =>
    fs.cpSync(LAUNCHER, folder, { recursive: true }),
  );
}

/**
 * @param {string} pair
 * @returns {[string, string]}
 */
function platformAndBinary(pair) {
  const [, platform, binary] = pair.match(/^([^=]+)=(.+)$/) ?? [];
  if (!PLATFORMS.includes(platform)) {
    throw new Error(`${pair} is not PLATFORM=BINARY; the platforms are ${PLATFORMS.join(", ")}`);
  }
  if (!fs.statSync(binary, { throwIfNoEntry: false })?.isFile()) {
    throw new Error(`there is no binary at ${binary}`);
  }
  return [platform, binary];
}

/**
 * @param {string} key
 * @returns {string}
 */
function fromCargo(key) {
  const manifest = fs.readFileSync(path.join(ROOT, "Cargo.toml"), "utf8");
  const found = manifest.match(new RegExp(`^${key} = "(.*)"`, "m"));
  if (!found) throw new Error(`Cargo.toml has no ${key}`);
  return found[1];
}

/**
 * @param {string} output
 * @param {object} manifest
 * @param {(folder: string) => void} addFiles
 */
function pack(output, manifest, addFiles) {
  const folder = fs.mkdtempSync(path.join(tmpdir(), "inkcheck-npm-"));
  try {
    addFiles(folder);
    fs.copyFileSync(path.join(ROOT, "LICENSE"), path.join(folder, "LICENSE"));
    fs.writeFileSync(path.join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    // Through a shell, since npm is a batch file on Windows.
    const tarball = execSync("npm pack --loglevel=error", { cwd: folder, encoding: "utf8" }).trim();
    fs.copyFileSync(path.join(folder, tarball), path.join(output, tarball));
    console.log(path.join(output, tarball));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}
