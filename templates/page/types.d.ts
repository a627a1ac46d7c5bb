// What src/report/html/ writes for the page, and what the server of `inkcheck view` replies.

type Status = "reached" | "dead" | "undecided";
type Severity = "error" | "warning" | "note";
/** A file's index, and a line in it. */
type Spot = [file: number, line: number];
type Place = { file: string | null; line: number | null };
type LinesByFile = Record<string, number[]>;

interface StoryData {
  report: StoryReport;
  fails: boolean;
  summary: string;
  words: { knot: string; divert: string };
  /** What each rule finds. */
  rules: Record<string, string>;
  game: string | null;
  files: SourceFile[];
  map: { nodes: MapNode[]; diverts: Divert[] };
  items: Item[];
  variables: Variable[];
  beats: Beat[];
  turns: [parent: number | null, beats: number[], route: number[]][];
  causes: string[];
  /** For each node, the last turn of its path, or the index of why it is dead. */
  ways: (number | null)[];
  edit?: { changes: Changes; added: string[]; mended: string[] } | null;
}

interface SourceFile {
  name: string;
  text: string;
  isGames: boolean;
  /** By line, with the last turn of its path, or the index of why it is dead. */
  marks: Record<number, [Status, number | null] | undefined>;
}

/** The part of `--json` that the page reads. */
interface StoryReport {
  story: string;
  findings: Finding[];
  stats?: { words: number; knots: number; choices: number };
  explore?: Explore;
  game?: GameReport;
  baseline?: Changes;
  saves?: { released: string; verdict: "safe" | "broken" | "undecided"; reason?: string }[];
  reportedElsewhere?: number;
}

interface Explore {
  verdict: "proven" | "partial";
  exhaustive: boolean;
  complete?: Record<"lines" | "faults" | "endings" | "softlocks", boolean>;
  assumptions: string[];
  endingsFound: Ending[];
  endingsOmitted?: number;
  undecidedFaults: (Place & { message: string })[];
  assertions?: { assertion: string; status: string }[];
  odds?: Odds;
}

interface Odds {
  playthroughs: number;
  unfinished: number;
  lines: Record<string, Record<number, number | undefined> | undefined>;
  endings: (Place & { share: number })[];
  faults: (Place & { share: number })[];
}

interface Finding extends Place {
  id: string;
  rule: string;
  severity: Severity;
  message: string;
  column?: number;
  endColumn?: number;
  lines?: LinesByFile;
  inputs?: unknown[];
  turn?: number;
  new?: boolean;
  fix?: { file: string; line: number; column: number; endLine: number; endColumn: number; text: string }[];
  harm?: string;
  /** As the text of its file. */
  save?: string;
  thenTurn?: number;
}

interface Ending extends Place {
  finalText: string;
  inputs: unknown[];
  turn: number;
}

type Evidence = { file: string; line: number | null };
type GameName = { name: string; evidence: Evidence[]; assumed?: boolean };

interface GameReport extends Record<"entries" | "variables" | "functions" | "externals", GameName[]> {
  folder: string | null;
  played: Evidence[];
  leftOut?: string[];
  unread?: string[];
}

interface Changes extends Record<"linesCutOff" | "linesNowUndecided" | "linesBroughtBack", LinesByFile> {
  endingsCutOff: (Place & { finalText: string; proven: boolean })[];
  endingsBroughtBack: (Place & { finalText: string; proven: boolean })[];
}

interface MapNode {
  name: string;
  kind: "top" | "knot" | "stitch" | "function" | "absent";
  parent: number | null;
  at: Spot | null;
  status: Status;
  lines: [reached: number, dead: number, undecided: number];
  isEntry: boolean;
  isGuess: boolean;
  endings: number;
  crashes: number;
}

type Divert = { from: number; to: number; at: Spot | null; status: Status; returns: boolean };

interface Item {
  label: string;
  kind: "story" | "folder" | "file" | "run" | "knot" | "node";
  parent: number | null;
  node: number | null;
  board?: Board;
}

type Frame = [left: number, top: number, width: number, height: number];
type Box = { item: number; side: "inside" | "before" | "after"; frame: Frame };
type Arrow = { from: number; to: number; status: Status; points: [number, number][] };
type Board = { isSideways: boolean; boxes: Box[]; arrows: Arrow[] };

interface Variable {
  name: string;
  at: Spot | null;
  initial: string;
  bounds: string | null;
  seen: [value: string, turn: number][];
  isSetByGame: boolean;
  writes: [Spot, Status][];
  reads: [Spot, Status][];
}

interface Beat {
  kind:
    | "line"
    | "choice"
    | "offer"
    | "unavailable"
    | "command"
    | "chance"
    | "game"
    | "stub"
    | "change"
    | "crash"
    | "end"
    | "gap";
  text: string;
  tags?: string[];
  at?: Spot;
  /** Other lines that it has a tag or words from. */
  also?: Spot[];
  /** In live play, the index of the move that brought it about. */
  input?: number;
}

type Move = { input: unknown; text?: string; at?: Spot };
type Draw = { outcomes: [label: string, input: unknown][]; range: [low: number, high: number, step: number] | null };

interface Playthrough {
  moves: Move[];
  turns: Beat[][];
  route: number[];
  draws: Record<number, Draw | undefined>;
  offers: Beat[];
  entries: string[];
  variables: [name: string, value: string][];
  changed: string[];
  hasFailed: boolean;
  /** The choices and jumps that no longer fit the story. */
  lost: string[];
  isRedrawn: boolean;
}

interface ServerStatus {
  revision: number | null;
  isChecking: boolean;
  problems: { message: string; place: string | null; source: string | null }[];
}

/** An address, taken apart: `#KIND/TARGET?OPTIONS`. */
type Route = { kind: string; target: string; options: Record<string, string | undefined> };

/** Where a line is after an edit. */
type Mover = (spot: Spot) => Spot | undefined;

/** One tab. It is made once for each version of a story. */
interface View {
  element: HTMLElement;
  show(route: Route): void;
  /** The first line in sight, and how to bring one there. */
  anchor?: { get(): Spot | undefined; set(spot: Spot): void };
}

type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => void)>;
