// Drives `inkcheck mcp` with the official TypeScript SDK, which holds each reply against its schema.
// Usage: node client.js BINARY EXAMPLES STORIES

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

interface Repro {
  line: number;
  inputs: unknown[];
}

interface Explored {
  verdict: string;
  findings: (Repro & { rule: string })[];
  endingsFound: Repro[];
  runtimeErrors: Repro[];
}

interface Played {
  ended: boolean;
  pendingChoices: string[];
  fault?: { line: number };
}

const MAX_CHARS = 25_000;
const [binary, examples, stories] = process.argv.slice(2);
// Unset, each game gets its default budget.
const maxStates = Number(process.env.MCP_MAX_STATES) || undefined;

const client = new Client({ name: "inkcheck-check", version: "1" });
await client.connect(
  new StdioClientTransport({
    command: binary,
    args: ["mcp", "--compiler", "builtin"],
  }),
);
// The SDK validates only the replies of tools that it has listed.
await client.listTools();
after(() => client.close());

async function ask<Reply>(name: string, given: Record<string, unknown>): Promise<Reply> {
  const result = await client.callTool({ name, arguments: given }, undefined, {
    onprogress: () => {},
    resetTimeoutOnProgress: true,
  });
  assert.ok(!result.isError, JSON.stringify(result.content));
  const size = JSON.stringify(result.structuredContent).length;
  assert.ok(size < MAX_CHARS, `${name} gave ${size} characters`);
  return result.structuredContent as Reply;
}

function rootOf(game: string): string {
  const record = gunzipSync(readFileSync(join(stories, game, "official.json.gz")));
  return join(stories, game, JSON.parse(record.toString()).root ?? "story.ink");
}

test("each tool answers on The Intercept", async () => {
  const file = rootOf("the-intercept");
  assert.ok((await ask<{ success: boolean }>("compile_story", { file })).success);
  assert.ok((await ask<{ words: number }>("story_stats", { file })).words > 10_000);
  const played = await ask<Played>("playtest_story", { file, choices: [0] });
  assert.ok(played.pendingChoices.length > 0);
  const explored = await ask<Explored>("explore_story", { file });
  assert.equal(explored.verdict, "proven");
  const target = `TheIntercept.ink:${explored.endingsFound[0].line}`;
  const explained = await ask<{ status: string }>("explain_line", { file, target });
  assert.equal(explained.status, "reached");
});

test("a repro from the faulty example replays", async () => {
  const file = join(examples, "lighthouse.ink");
  const [{ rule, inputs, line }] = (await ask<Explored>("explore_story", { file })).findings;
  assert.equal(rule, "runtime-error");
  const played = await ask<Played>("playtest_story", { file, inputs });
  assert.equal(played.fault?.line, line);
});

for (const game of readdirSync(stories)) {
  test(`replies on ${game} fit, and their inputs replay`, async () => {
    const file = rootOf(game);
    await ask("compile_story", { file });
    await ask("story_stats", { file });
    const explored = await ask<Explored>("explore_story", { file, maxStates });
    for (const { inputs } of explored.runtimeErrors.slice(0, 2)) {
      assert.ok((await ask<Played>("playtest_story", { file, inputs })).fault);
    }
    for (const { inputs } of explored.endingsFound.slice(-1)) {
      assert.ok((await ask<Played>("playtest_story", { file, inputs })).ended);
    }
  });
}
