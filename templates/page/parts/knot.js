// The panel for a knot, a stitch or a function.

import { address } from "page/address.js";
import { h } from "page/dom.js";
import { action, actions, headline, linkButton, odds, part, playButton, remark, rows } from "page/parts/details.js";
import { transcript } from "page/parts/transcript.js";
import { badge, counted, prose } from "page/words.js";

/** @import { Graph } from "page/map/graph.js" */

const TAKEN = { reached: "", dead: "never taken", undecided: "perhaps taken" };

/** @type {(graph: Graph, id: number, route: Route) => Child} */
export function knotDetails(graph, id, { options }) {
  const { story } = graph;
  const { name, kind, at, status } = story.nodes[id];
  const [members, way] = [graph.membersOf(id), story.data.ways[id]];
  const sum = graph.sum(members);
  /** @type {(trace: string, label: string) => HTMLElement} */
  const tracer = (trace, label) => {
    const isOn = options.trace === trace;
    const href = address("knot", name, { in: options.in, trace: isOn ? undefined : trace });
    return h("a", { class: "button", href, "aria-current": isOn && "true" }, label);
  };
  /** @type {(heading: string, end: "from" | "to", none: string) => Child} */
  const diverts = (heading, end, none) => {
    const found = members.flatMap((it) => (end === "from" ? graph.into : graph.outOf).get(it) ?? []);
    const outside = found.filter((it) => !members.includes(it[end]));
    return part(heading, outside.length ? rows(outside, (it) => divertRow(graph, it, it[end], options)) : remark(none));
  };
  const lines = [
    counted(sum.lines, "line"),
    sum.dead && `${sum.dead} dead`,
    sum.undecided && `${sum.undecided} undecided`,
  ];
  const isSure = members.some((it) => story.nodes[it].isEntry && !story.nodes[it].isGuess);
  const word = kind === "knot" ? story.data.words.knot : kind;
  return [
    headline(
      h("code", {}, name),
      badge(status, `${status} ${word}`),
      sum.entries > 0 &&
        badge(
          "entry",
          kind === "top" ? "play begins here" : isSure ? "the game enters here" : "the game may enter here",
        ),
      sum.crashes > 0 && badge("crash", counted(sum.crashes, "crash", "crashes")),
      sum.endings > 0 && badge("ending", counted(sum.endings, "ending")),
    ),
    remark(lines.filter(Boolean).join(", "), at && [" · ", h("a", { href: story.link(at) }, story.describe(at))]),
    status === "dead" && way !== null && h("p", {}, "No player can get here. ", prose(story.data.causes[way]), "."),
    odds(sum.share, "see its commonest line"),
    actions(
      at && status !== "dead" && playButton(story, at),
      members.length > 1 && action(`Open its ${members.length} parts`, address("knot", name, { ...options, in: name })),
      kind !== "function" && [tracer("to", "What leads here"), tracer("from", "Where can I go")],
      status === "reached" && way !== null && action("Draw the path", address("knot", name, { path: `knot/${name}` })),
      linkButton(),
    ),
    kind === "function"
      ? remark("Functions aren't on the map.")
      : [
          diverts("Comes from", "from", `No ${story.data.words.divert} leads here.`),
          diverts("Goes to", "to", `No ${story.data.words.divert} leads away.`),
        ],
    status === "reached" && way !== null && transcript(story, way),
  ];
}

/** @type {(graph: Graph, divert: Divert, other: number, options: Route["options"]) => Child} */
function divertRow({ story }, { at, status, returns }, other, { trace }) {
  const { name } = story.nodes[other];
  return h(
    "span",
    { class: "row" },
    h("span", {}, h("a", { href: address("knot", name, { trace }) }, h("code", {}, name)), returns && " and back"),
    h(
      "span",
      { class: "where" },
      TAKEN[status] && badge(status, TAKEN[status]),
      at && h("a", { href: story.link(at) }, story.describe(at)),
    ),
  );
}
