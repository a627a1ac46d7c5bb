#!/usr/bin/env node
// Starts the binary from this platform's package, and ends the way that it ends.

const { spawn } = require("node:child_process");

const COULD_NOT_RUN = 2;
// Ctrl-C reaches the binary by itself, and a second one would cut off its report. Node can't tell
// that from a signal sent to this process alone, so the binary gets this long to end first.
const MS_BEFORE_PASSING_INTERRUPT = 1000;
const MS_BETWEEN_PARENT_CHECKS = 200;

let isInterruptPending = false;
const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });

process.on("SIGTERM", () => child.kill("SIGTERM"));
process.on("SIGHUP", () => child.kill(process.platform === "win32" ? "SIGTERM" : "SIGHUP"));
process.on("SIGINT", passInterrupt);
if (process.env.npm_command === "exec") endWithParent();

child.on("error", (error) => fail(`can't start ${child.spawnfile}: ${error.message}`));
child.on("exit", (code, signal) => {
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exit(code ?? COULD_NOT_RUN);
});

function passInterrupt() {
  // On Windows the console tells each process, and `kill` would not be gentle.
  if (process.platform === "win32") return;
  // One timer at a time, since npx repeats the signal that the terminal has already sent here.
  if (isInterruptPending) return;
  isInterruptPending = true;
  setTimeout(() => {
    isInterruptPending = false;
    child.kill("SIGINT");
  }, MS_BEFORE_PASSING_INTERRUPT);
}

// npx passes SIGTERM to the shell that it put in between, and some shells die without passing it on.
function endWithParent() {
  const parent = process.ppid;
  setInterval(() => {
    if (process.ppid !== parent) child.kill("SIGTERM");
  }, MS_BETWEEN_PARENT_CHECKS);
}

/** @returns {string} */
function findBinary() {
  const name = `inkcheck-cli-${process.platform}-${process.arch}`;
  const file = process.platform === "win32" ? "inkcheck.exe" : "inkcheck";
  try {
    return require.resolve(`${name}/${file}`);
  } catch {
    return fail(
      `the package ${name} is not installed. Install inkcheck-cli again on this computer, with ` +
        "optional dependencies. If there is no build for this system, build inkcheck with cargo.",
    );
  }
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`inkcheck: ${message}`);
  process.exit(COULD_NOT_RUN);
}
