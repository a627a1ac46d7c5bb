// Packs a binary, and uses the tarballs from a folder outside the checkout.
// Usage: node npm/launcher.test.js BINARY

const assert = require("node:assert/strict");
const { execFileSync, spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { tmpdir } = require("node:os");
const path = require("node:path");
const { after, test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");

// No search can finish this.
const BOTTOMLESS = `VAR a = 1
VAR b = 1
- (top)
+ [Left]
  ~ a = (a * 31 + b) % 1000003
+ [Right]
  ~ b = (b * 37 + a) % 1000033
- {a == 777777 && b == 555555: Found it.}
-> top
`;
const LONG_CHECK = ["bottomless.ink", "--json", "--max-states=1000000000", "--max-time=30"];

const cwd = fs.mkdtempSync(path.join(tmpdir(), "inkcheck-npx-"));
after(() => fs.rmSync(cwd, { recursive: true }));
process.env.npm_config_cache = path.join(cwd, "cache");
process.env.npm_config_offline = "true";

const pack = [path.join(__dirname, "pack.js"), cwd];
const packed = execFileSync("node", [
  ...pack,
  `${process.platform}-${process.arch}=${process.argv[2]}`,
]);
const tarballs = packed.toString().trim().split("\n");
const NPX = ["--yes", ...tarballs.map((tarball) => `--package=${tarball}`), "inkcheck"];
fs.cpSync(path.join(__dirname, "..", "examples"), cwd, { recursive: true });
fs.writeFileSync(path.join(cwd, "bottomless.ink"), BOTTOMLESS);
execFileSync("npm", ["install", "--prefix", "game", ...tarballs], { cwd });
const launcher = path.join(cwd, "game/node_modules/.bin/inkcheck");

test("npx checks a story, and passes on the exit code", () => {
  const faulty = npx(["lighthouse.ink"]);
  assert.match(faulty.stdout, /division by zero/);
  assert.equal(faulty.status, 1);
  assert.equal(npx(["compile", "lighthouse.ink"]).status, 0);
  assert.match(npx(["no such story.ink"]).stderr, /no such story\.ink/);
});

test("npx serves MCP until its input closes", () => {
  const clientInfo = { name: "test", version: "1" };
  const messages = [
    {
      id: 1,
      method: "initialize",
      params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
    },
    { method: "notifications/initialized" },
    {
      id: 2,
      method: "tools/call",
      params: { name: "compile_story", arguments: { file: "lighthouse.ink" } },
    },
  ];
  const lines = messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const served = npx(["mcp"], lines.join(""));
  assert.equal(JSON.parse(served.stdout.split("\n")[1]).result.structuredContent.success, true);
  assert.equal(served.status, 0);
});

test("Ctrl-C, which signals npx and all below it, still gets a report", async () => {
  const { output } = await signalled("npx", [...NPX, ...LONG_CHECK], (pid) =>
    process.kill(-pid, "SIGINT"),
  );
  assert.equal(JSON.parse(output).explore.stoppedBy, "interrupted");
});

test("an interrupt sent to the launcher alone is passed on", async () => {
  const { output, code } = await signalled(launcher, LONG_CHECK, (pid) =>
    process.kill(pid, "SIGINT"),
  );
  assert.equal(JSON.parse(output).explore.stoppedBy, "interrupted");
  assert.equal(code, 130);
});

test("terminating the launcher acts as Ctrl-C", async () => {
  const ended = await signalled(launcher, LONG_CHECK, (pid) => process.kill(pid, "SIGTERM"));
  assert.equal(JSON.parse(ended.output).explore.stoppedBy, "interrupted");
  assert.equal(ended.code, 130);
});

test("terminating npx ends the binary", async () => {
  const { output } = await signalled("npx", [...NPX, ...LONG_CHECK], (pid) =>
    process.kill(pid, "SIGTERM"),
  );
  assert.equal(JSON.parse(output).explore.stoppedBy, "interrupted");
});

test("a missing platform package is named", () => {
  const alone = spawnSync("node", [path.join(__dirname, "launcher", "inkcheck.js")]);
  assert.match(alone.stderr.toString(), /inkcheck-cli-\w+-\w+ is not installed/);
  assert.equal(alone.status, 2);
});

test("packing names an unknown platform and a missing binary", () => {
  assert.match(spawnSync("node", [...pack, "amiga=x"]).stderr.toString(), /linux-x64/);
  assert.match(spawnSync("node", [...pack, "linux-x64=x"]).stderr.toString(), /no binary at x/);
});

/**
 * @param {string[]} args
 * @param {string} [input]
 */
function npx(args, input) {
  return spawnSync("npx", [...NPX, ...args], { cwd, input, encoding: "utf8" });
}

/**
 * Signals a command once it is searching, and waits until nothing holds its output open.
 * @param {string} command
 * @param {string[]} args
 * @param {(pid: number) => void} send
 */
async function signalled(command, args, send) {
  const child = spawn(command, args, { cwd, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  assert.ok(child.pid);
  const chunks = child.stdout.toArray();
  const closed = once(child, "close");
  while (child.exitCode === null && !isSearching(child.pid)) await sleep(100);
  send(child.pid);
  const [code, signal] = await closed;
  return { output: (await chunks).join(""), code, signal };
}

/**
 * Whether the binary in a process group has had a second of processor time.
 * @param {number} group
 */
function isSearching(group) {
  const processes = execFileSync("ps", ["-A", "-o", "pgid=,time=,comm="], { encoding: "utf8" });
  return new RegExp(`^ *${group} +[\\d:]*[1-9][\\d:.]* .*inkcheck$`, "m").test(processes);
}
