// Questions about the map: what a box holds, what leads where, and what a path passes.

/** @import { Story } from "page/story.js" */

/** @typedef {{nodes: Set<number>, diverts: Divert[]}} Lit */

export class Graph {
  /** @param {Story} story */
  constructor(story) {
    const { items, map } = story.data;
    this.story = story;
    this.items = items;
    this.into = Map.groupBy(map.diverts, ({ to }) => to);
    this.outOf = Map.groupBy(map.diverts, ({ from }) => from);
    /** For each item, the nodes in it. @type {number[][]} */
    this.contents = items.map(() => []);
    /** For each node, its outermost item. @type {Map<number, number>} */
    this.itemOf = new Map();
    items.forEach(({ node, kind }, id) => {
      if (node === null) return;
      if (!this.itemOf.has(node)) this.itemOf.set(node, id);
      if (kind === "node") for (const holder of this.lineage(id)) this.contents[holder].push(node);
    });
    /** For each node, the share of its commonest line. @type {Map<number, number>} */
    this.shares = new Map();
    for (const [name, lines] of Object.entries(story.odds?.lines ?? {})) {
      for (const [line, share = 0] of Object.entries(lines ?? {})) {
        const node = story.nodeAt([story.fileIds.get(name) ?? 0, Number(line)]);
        const { status, lines: counts } = story.nodes[node];
        // Players pass through, though none of its own lines shows it.
        if (status === "reached" && !counts[0]) continue;
        this.shares.set(node, Math.max(share, this.shares.get(node) ?? 0));
      }
    }
  }

  /** From the whole story down to an item. @param {number} id */
  lineage(id) {
    const lineage = [];
    for (let at = /** @type {number | null} */ (id); at !== null; at = this.items[at].parent) lineage.unshift(at);
    return lineage;
  }

  /** A node, and its stitches. @param {number} node */
  membersOf(node) {
    return this.contents[this.itemOf.get(node) ?? -1] ?? [node];
  }

  /** @param {number[]} members */
  sum(members) {
    const nodes = members.map((id) => this.story.nodes[id]);
    /** @type {(of: (node: MapNode) => number) => number} */
    const total = (of) => nodes.reduce((sum, node) => sum + of(node), 0);
    const shares = members.flatMap((id) => this.shares.get(id) ?? []);
    return {
      status:
        /** @type {const} */ (["reached", "undecided"]).find((it) => nodes.some(({ status }) => status === it)) ??
        /** @type {const} */ ("dead"),
      lines: total(({ lines }) => lines[0] + lines[1] + lines[2]),
      dead: total(({ lines }) => lines[1]),
      undecided: total(({ lines }) => lines[2]),
      entries: total(({ isEntry }) => Number(isEntry)),
      endings: total(({ endings }) => endings),
      crashes: total(({ crashes }) => crashes),
      share: shares.length ? shares.reduce((a, b) => Math.max(a, b)) : undefined,
    };
  }

  /**
   * All that leads to a node, or that it leads to. Dead diverts count only for a dead node, whose writer wants to see them.
   * @param {number} node
   * @param {"to" | "from"} direction
   * @returns {Lit}
   */
  trace(node, direction) {
    const [links, end] =
      direction === "to" ? [this.into, /** @type {const} */ ("from")] : [this.outOf, /** @type {const} */ ("to")];
    const isDead = this.story.nodes[node].status === "dead";
    /** @type {Lit} */
    const lit = { nodes: new Set(this.membersOf(node)), diverts: [] };
    for (const at of lit.nodes) {
      for (const divert of links.get(at) ?? []) {
        if (divert.status === "dead" && !isDead) continue;
        lit.diverts.push(divert);
        lit.nodes.add(divert[end]);
      }
    }
    return lit;
  }

  /** After a tunnel or a thread, flow goes on from an earlier node than the last. @param {number[]} route @returns {Lit} */
  follow(route) {
    /** @type {Map<number, number>} */
    const lastSeen = new Map();
    const diverts = route.flatMap((node, time) => {
      const when = (/** @type {Divert} */ it) => lastSeen.get(it.from) ?? -1;
      const open = (this.into.get(node) ?? []).filter((it) => it.status !== "dead" && when(it) >= 0);
      const isStaying = lastSeen.get(node) === time - 1;
      lastSeen.set(node, time);
      return isStaying ? [] : open.sort((a, b) => when(b) - when(a)).slice(0, 1);
    });
    return { nodes: new Set(route), diverts };
  }
}
