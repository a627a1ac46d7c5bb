// Talks to the server of `inkcheck view`. A report in a file has none.

const POLL_MS = 300;

/** @type {StoryData[] | null} */
export const embedded = JSON.parse(document.getElementById("data")?.textContent ?? "null");
export const isLive = embedded === null;

/** Gives the reply's text, or throws the server's reason. @type {(path: string, body?: object) => Promise<string>} */
export async function ask(path, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const reply = await fetch(path, post).catch(() => {
    throw new Error("`inkcheck view` isn't running any more");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.text();
}

/**
 * Never returns. The status is missing while the server is gone.
 * @type {(onStories: (stories: StoryData[]) => void, onStatus: (status?: ServerStatus) => void) => Promise<void>}
 */
export async function follow(onStories, onStatus) {
  let [revision, last] = [/** @type {number | null} */ (null), ""];
  for (;;) {
    const text = await ask("status").catch(() => "gone");
    /** @type {ServerStatus | undefined} */
    const status = text === "gone" ? undefined : JSON.parse(text);
    if (status && status.revision !== null && status.revision !== revision) {
      const data = await ask("data").catch(() => undefined);
      if (data) {
        revision = status.revision;
        onStories(JSON.parse(data));
      }
    }
    if (text !== last) onStatus(status);
    last = text;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
