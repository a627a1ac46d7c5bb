// One story's data, with the indices that the views need.

import { address } from "page/address.js";

export class Story {
  /** @type {Map<number, string[]>} */
  #lines = new Map();

  /** @param {StoryData} data */
  constructor(data) {
    this.data = data;
    this.name = data.report.story;
    this.files = data.files;
    this.nodes = data.map.nodes;
    this.explore = data.report.explore;
    this.odds = this.explore?.odds?.playthroughs ? this.explore.odds : undefined;
    this.fileIds = new Map(data.files.map(({ name }, id) => [name, id]));
    this.nodeIds = new Map(this.nodes.map(({ name }, id) => [name, id]));
    this.findingsAt = Map.groupBy(data.report.findings, ({ file, line }) => `${file}:${line}`);
    this.endingsAt = Map.groupBy(this.explore?.endingsFound ?? [], ({ file, line }) => `${file}:${line}`);
    const headings = this.nodes.flatMap(({ at }, node) => (at ? [{ file: at[0], line: at[1], node }] : []));
    this.headings = Map.groupBy(
      headings.sort((a, b) => a.line - b.line),
      ({ file }) => file,
    );
  }

  /** @param {number} file */
  lines(file) {
    const lines = this.#lines.get(file) ?? this.files[file].text.replace(/\r?\n$/, "").split(/\r?\n/);
    this.#lines.set(file, lines);
    return lines;
  }

  /** @param {Spot} spot */
  text([file, line]) {
    return this.lines(file)[line - 1] ?? "";
  }

  /** @param {Spot} spot */
  mark([file, line]) {
    return this.files[file].marks[line];
  }

  /** `story.ink:12` @param {Spot} spot */
  describe([file, line]) {
    return `${this.files[file].name}:${line}`;
  }

  /** @param {Spot} spot */
  link(spot) {
    return address("line", this.describe(spot));
  }

  /** @param {Place} place @returns {Spot | undefined} */
  spotOf({ file, line }) {
    const id = this.fileIds.get(file ?? "");
    return id === undefined || line === null ? undefined : [id, line];
  }

  /**
   * Reads `FILE:LINE`. A longer path that ends in a file's name will do, since editors give those.
   * @param {string} target
   * @returns {Spot | undefined}
   */
  find(target) {
    const [, path = "", line = "1"] = /^(.*?)(?::(\d+))?$/s.exec(target.replaceAll("\\", "/")) ?? [];
    const fitting = this.files.filter(({ name }) => `/${path}`.endsWith(`/${name.replace(/^(\.\.\/)+/, "")}`));
    const file =
      this.fileIds.get(path) ?? this.fileIds.get(fitting.sort((a, b) => b.name.length - a.name.length)[0]?.name);
    return file === undefined ? undefined : [file, Number(line)];
  }

  /** The knot, stitch or function that holds a line. @param {Spot} spot */
  nodeAt([file, line]) {
    return this.headings.get(file)?.findLast((heading) => heading.line <= line)?.node ?? 0;
  }

  /** @param {Spot} spot */
  share([file, line]) {
    return this.odds?.lines[this.files[file].name]?.[line];
  }

  /** @param {"endings" | "faults"} list @param {Place} place */
  shareAmong(list, { file, line }) {
    return this.odds?.[list].find((it) => it.file === file && it.line === line)?.share;
  }

  /** Endings can share their last line, so later ones are numbered. @param {Ending} ending */
  endingName(ending) {
    const place = `${ending.file}:${ending.line}`;
    const index = this.endingsAt.get(place)?.indexOf(ending) ?? 0;
    return (ending.file === null ? "unplaced" : place) + (index ? `~${index + 1}` : "");
  }

  /** The turns of a path, from the first to the given one. @param {number} last */
  path(last) {
    const turns = [];
    for (let turn = /** @type {number | null} */ (last); turn !== null; turn = this.data.turns[turn][0]) {
      const [, beats, route] = this.data.turns[turn];
      turns.push({ beats: beats.map((beat) => this.data.beats[beat]), route });
    }
    return turns.reverse();
  }

  /** The last turn of the path to what has this address. @param {Route} route */
  turnOf({ kind, target }) {
    if (kind === "finding") return this.data.report.findings.find(({ id }) => id === target)?.turn;
    if (kind === "ending") return this.explore?.endingsFound.find((it) => this.endingName(it) === target)?.turn;
    const [spot, node] = [this.find(target), this.nodeIds.get(target) ?? 0];
    const way = kind === "knot" ? [this.nodes[node]?.status, this.data.ways[node]] : spot && this.mark(spot);
    return way?.[0] === "reached" && typeof way[1] === "number" ? way[1] : undefined;
  }

  /** Whether a list is known to be all there is. @param {"faults" | "endings" | "softlocks"} list */
  isComplete(list) {
    const { complete, exhaustive, verdict } = this.explore ?? {};
    return complete?.[list] ?? (list === "faults" ? verdict === "proven" : Boolean(exhaustive));
  }
}
