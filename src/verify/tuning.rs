//! Every fitted constant of the search and the proofs.
//!
//! None can make a result wrong: a bad value costs time, or leaves more undecided. They are fitted
//! on the benchmark's games. The work that a loop charges for one pass stands in that loop.

// Budgets. Work is counted in steps of the machine.

/// A few seconds on a laptop.
pub const DEFAULT_STATES: u64 = 20_000_000;
/// A story of twice this size gets twice the states.
pub const USUAL_STORY_OPS: u64 = 100_000;
/// Past this, a check no longer fits between two saves.
pub const MAX_STATES_FACTOR: u64 = 3;
/// The work allowed for each state of the budget, in steps of the machine.
pub const WORK_PER_STATE: u64 = 125;
/// A small budget of states still leaves room for a long turn and a few proofs.
pub const MIN_WORK: u64 = 60_000_000;
/// The analysis of the whole story has a budget of its own.
pub const ANALYSIS_WORK: u64 = 100_000_000;
/// That budget grows with the story.
pub const ANALYSIS_WORK_PER_OP: u64 = 1500;
/// The coarse analysis is the last chance of any reduction, so it gets more.
pub const COARSE_ANALYSIS_FACTOR: u64 = 3;
/// Several analyses leave less for the search, so that the whole stays in bounds, but by no more than this share.
pub const SHARE_FOR_ANALYSES: u64 = 2;

// Rounds. A share of N is at most one Nth of the whole budget.

/// Most small stories are settled within this, by the first exhaustive search.
pub const FIRST_EXHAUSTIVE_WORK: u64 = 1_000_000;
/// Enough to run through a story a few times.
pub const FIRST_WORK_PER_OP: u64 = 30;
/// Each exhaustive search starts afresh, so those that fail must cost little beside the next.
pub const EXHAUSTIVE_GROWTH: u64 = 12;
/// The work of a first attempt at a gate, beyond what the story's size calls for.
pub const FIRST_ATTEMPT: u64 = 150_000;
/// A proof within this is worth trying at the first attempt.
pub const CHEAP_PROOF: u64 = 1_500_000;
/// What a round learns often settles other gates, so it is better to plan again.
pub const MAX_TASKS_IN_ROUND: usize = 64;
/// With fewer, one thread mostly waits for the other.
pub const MIN_TASKS_IN_ROUND: usize = 4;
/// So it does unless the other tasks take so many fifths of the longest.
pub const FIFTHS_BESIDE_THE_LONGEST: u64 = 4;
/// Each gives a gate one more method, for as long as a thread would wait.
pub const PASSES_OVER_GATES: u64 = 2;
/// A try that is this much dearer than the cheapest waits for a later round.
pub const MAX_PRICE_RATIO: u64 = 4;
/// Later tries of a method share one record of success.
pub const TRIES_TOLD_APART: u32 = 2;
/// No try is repeated once one success is likely to take this much.
pub const SHARE_FOR_A_SUCCESS: u64 = 2;
/// Each lead must be replayed before it is of use.
pub const LEADS_FOR_NOVELTY: usize = 24;

/// A new slice pays once no more than so many quarters of its goals are open.
pub const RESLICE_QUARTERS: usize = 3;
/// Most of a story that needs guesses lies behind them.
pub const SHARE_WITHOUT_GUESSES: u64 = 10;
/// Its tables take the most memory.
pub const SHARE_FOR_EXHAUSTIVE: u64 = 8;
/// With every line decided, only endings and softlocks are left to find.
pub const SHARE_FOR_TIDYING: u64 = 10;
/// For a novelty search in a long story of which nothing has been seen. Long searches get deepest.
pub const SHARE_FOR_THE_UNSEEN: u64 = 15;
pub const LINES_IN_A_LONG_STORY: u64 = 3000;
/// Leaves enough rounds to build on each other.
pub const SHARE_FOR_A_ROUND: u64 = 60;
/// Possible faults that a short search doesn't settle seldom yield.
pub const SHARE_FOR_FAULTS: u64 = 8;

/// What so much work has not moved, the rest seldom does.
pub const SHARE_WITHOUT_PROGRESS: u64 = 5;
/// Novelty search keeps a little, since the other tasks open ways for it.
pub const MAX_IDLE_NOVELTY: u32 = 4;
pub const ROUNDS_PER_IDLE_NOVELTY: u64 = 4;
/// More search mostly runs into the same limit again.
pub const SHARE_PAST_A_LIMIT: u64 = 40;
/// A proof that needs more work is never lucky, so it gets more than a search.
pub const SHARE_FOR_A_PROOF: u64 = 20;
/// Sets of states prove more for less, so they are tried so often first.
pub const CHECKS_BEFORE_REFINEMENT: u32 = 2;
/// Several short searches find more than one long one.
pub const SHARE_FOR_A_SEARCH: u64 = 40;
/// Variables that lie further from a goal hardly bear on it.
pub const MAX_FEATURES: usize = 150;

// After the deciding. These shares come on top of the budget.

/// Each takes a proof of its own.
pub const MAX_SUSPECTS: usize = 40;
/// Enough for a few walks of `SUSPICIOUS_TURNS`.
pub const MIN_WALK: u64 = 2_000_000;
/// For walks in a story whose states have all been met.
pub const WALK_IN_SMALL_STORY: u64 = 20_000;
/// A softlock that random play meets at all, it meets soon.
pub const SHARE_FOR_WALKS: u64 = 250;
/// For the proofs of softlocks.
pub const SHARE_FOR_SUSPECTS: u64 = 50;
/// Most findings lie a few choices from the start.
pub const SHARE_FOR_FIRST_BREADTH: u64 = 375;
/// For the shortest paths to the others.
pub const SHARE_FOR_BREADTH: u64 = 50;
/// About how many times the work of the first search that is.
pub const BREADTH_GROWTH: u64 = 8;
/// A path that has had its detours cut out is seldom more than so many times the shortest.
pub const MAX_STRETCH: u32 = 2;
/// For cutting down the paths that are still long.
pub const SHARE_FOR_DETOURS: u64 = 50;

// Playing for a search.

/// A turn that takes longer than this is watched for a state that repeats.
pub const USUAL_TURN_STEPS: u32 = 20_000;
/// Hashing a state costs about as much as a hundred steps.
pub const STEPS_BETWEEN_SAMPLES: u32 = 1000;
/// Once one turn has passed the limit, others that look the same are given up on sooner.
pub const IMPATIENT_TURN_STEPS: u64 = 200_000;
/// The work of restoring a state and noting what happened, in steps of the machine.
pub const MOVE_COST: u64 = 40;
/// The work of finding where a turn goes round.
pub const RUNAWAY_COST: u64 = 100_000;
/// Even the smallest task can follow a long path to where it starts.
pub const MIN_WORK_ON_LEADS: u64 = 2_000_000;
/// Where a lead has checkpoints, a task plays no more of it than this share of its budget pays for.
pub const SHARE_FOR_A_LEAD: u64 = 2;
/// Variation plays it many times.
pub const SHARE_FOR_A_VARIED_LEAD: u64 = 8;
/// Many times what making or taking up a checkpoint costs.
pub const WORK_BETWEEN_CHECKPOINTS: u64 = 100_000;
/// Large states lie further apart, which keeps them all within some 100 MB.
pub const WORK_PER_VALUE_KEPT: u64 = 250;
/// A deeper stack has its older frames buried.
pub const MAX_FRAMES_CARRIED: usize = 12;
/// A turn that has strayed so far from its path is another turn.
pub const MAX_EXTRA_DRAWS: usize = 200;
/// A range with more numbers than this is only sampled.
pub const MAX_ENUMERATED: u32 = 128;
/// A turn with so many draws may be caught in them.
pub const SUSPICIOUS_DRAWS: u32 = 64;
/// A turn with more draws is given up.
pub const MAX_DRAWS: u32 = 1 << 14;
/// A larger loop of draws is left to the exhaustive search.
pub const MAX_STATES_IN_DRAW_LOOP: u32 = 300;
/// Each is replayed, and no writer reads more.
pub const MAX_TRAPS: usize = 200;
/// A path that ends further from a gate is no help in passing it.
pub const MAX_STEPS_BACK_TO_A_PATH: u32 = 1000;

// Exhaustive search.

/// Each waiting state takes a few hundred bytes, and a search with this many won't finish.
pub const MAX_WAITING: usize = 250_000;
/// A state's own cost covers the memory of so many options.
pub const USUAL_OPTIONS: usize = 64;
/// A move that shows something new earns more work, so a long and simple story needs one search.
pub const WORK_FOR_NEWS: u64 = 3000;

// Novelty search.

/// How often the second read-through takes each choice. Most counters and decks run out within this.
pub const READ_THROUGH_REPEATS: u32 = 16;
/// How many turns an outing may go on without anything new. One of these is drawn for each.
pub const PATIENCE: [u32; 6] = [3, 6, 10, 20, 50, 300];
/// A variable with more values than this is noise or a clock.
pub const MAX_VALUES: u32 = 100;
/// A variable with no more values than this may mark the stages of the story.
pub const FEW_VALUES: u32 = 16;
/// With more variables, their sum says little about how well off the player is.
pub const MAX_GOODS: usize = 12;
/// A number counts toward that up to this, so that a clock does not.
pub const MAX_WORTH: i64 = 64;
/// One outing in so many sets out from where the player is best off, which may also be a dead end.
pub const OUTINGS_PER_RICHEST: u8 = 4;
/// So many turns without a stop make a state suspect of being a softlock.
pub const SUSPICIOUS_TURNS: u32 = 250;
/// A lead's last choice may be the wrong one, so the states before it serve too.
pub const CAMPS_ON_A_LEAD: usize = 3;

// Directed search.

/// For how many of the nearest features paths to their values are kept and used.
pub const MILESTONE_FEATURES: usize = 3;
/// How many of the innermost calls tell places apart.
pub const CALLS_TOLD: usize = 3;
/// From how many turns before the end of a known path the search sets out.
pub const LEAD_TURNS: usize = 60;
/// How many of the nearest features make a state new by having a new value.
pub const WATCHED_FEATURES: usize = 48;
/// A list has too many values for each to be news.
pub const MAX_NEW_LISTS: u32 = 4;
/// Past so many, a turn's draws are queued only now and then, or they would fill the queue.
pub const MAX_QUEUED_DRAWS: u32 = 8;
/// One unmet comparison weighs this much however near it is, so that meeting it always pays.
pub const UNMET: f64 = 1.0;
/// The window of a number that isn't compared with anything known.
pub const DEFAULT_WINDOW: (i32, i32) = (-20, 20);
/// No search can tell more values of one number apart.
pub const MAX_WINDOW_BOUND: f64 = 2000.0;
/// Each is worked out for every state, and the nearest matter most.
pub const MAX_GUARDS: usize = 12;
/// For how many of those the conditions behind their flags count too, and how many for each flag.
pub const CHAINED_GUARDS: usize = 4;
pub const GUARDS_OF_A_FLAG: usize = 2;

// Climbing.

/// How many of the nearest variables can begin a stage.
pub const STAGE_FEATURES: usize = 12;
/// A variable that changes more often than once in so many turns begins none.
pub const TURNS_PER_STAGE: u32 = 8;
/// At one branch distance. Each more leaves the others less.
pub const MAX_STAGES: u32 = 24;
/// A long outing only finds slow ways.
pub const CLIMBING_PATIENCE: [u32; 2] = [3, 6];

// Variation.

/// Each try plays much of the path again.
pub const MAX_TURNS_VARIED: usize = 5000;
/// Enough for a draw or a choice that the event still needs.
pub const MAX_TURNS_PAST_A_PATH: usize = 8;
/// Enough to play a run to its end.
pub const MAX_TURNS_OFF_A_PATH: usize = 200;
/// A branch of the story mostly joins the others again within this.
pub const MAX_TURNS_SKIPPED: usize = 30;
/// Half of the laps end within so many turns of the path's end, and half pass their place no more often.
pub const NEAR_LAPS: usize = 8;
/// The other changes find what only the way to the event depends on.
pub const AIMED_QUARTERS: u8 = 2;
/// The shortest lap that came nearer may lack a turn that it needs.
pub const GAINFUL_LAPS: usize = 3;

// Abstract interpretation.

/// How many values of one type are listed before they are summed up.
pub const MAX_LISTED: usize = 24;
/// A loop that adds more lists than this to a set is likely to go on adding them.
pub const MAX_GROWING: usize = 6;
/// Where a variable's bounds pause on their way to infinity, besides the numbers that it meets.
pub const ROUND_STOPS: [i32; 8] = [-100, -10, -1, 0, 1, 10, 100, 1000];
/// A story with more points, beyond those that its size calls for, is too dear to play in many passes.
pub const MAX_POINTS: usize = 16_000;
pub const OPS_PER_POINT: usize = 4;
/// A point that has been played this often is widened even if no loop is known to pass it.
pub const MAX_PLAYS_UNWIDENED: u32 = 50;
/// So is a variable in a shared store that has grown this often.
pub const MAX_GROWTHS_UNWIDENED: u32 = 4;
/// The work that stands for the memory of a point.
pub const POINT_COST: u64 = 400;
/// The most paths that one value is split into.
pub const MAX_PIECES: usize = 128;
/// A recursion that counts down from no more than this is unrolled.
pub const MAX_COUNTDOWN: u32 = 8;
/// So is one that divides by at least this, since it has few levels.
pub const MIN_DIVISOR: u32 = 8;
/// The most recursive calls that are unrolled, since each copies its function.
pub const MAX_UNROLLED: usize = 300;
/// Deeper threads share a context, or their stacks would multiply.
pub const MAX_OPEN_THREADS: usize = 4;
/// A thread that starts itself for each item is unrolled for no longer lists, at a cost of their square.
pub const MAX_THREAD_LEVELS: usize = 6;
/// A temp that is live at more instructions is kept everywhere, so that finding out stays linear.
pub const MAX_LIVE_RANGE: usize = 3000;
/// Each takes a walk over the knots.
pub const MAX_FORESEEN_DIVERTS: usize = 200;
/// A recursive function is played for each combination of its arguments, if there are no more than this.
pub const MAX_COMBINATIONS: usize = 256;
/// For each of those. One that takes longer joins the others again.
pub const MAX_ENUMERATED_STEPS: u32 = 3000;
pub const MAX_ENUMERATED_DEPTH: u32 = 24;
/// Only a story that leaks values in a loop stacks more than this.
pub const MAX_STACK: usize = 200;
/// A larger term is cut off, since terms are walked recursively and often.
pub const MAX_TERM_SIZE: u32 = 300;
/// A function's condition has a form for each caller, and a few serve to steer by.
pub const MAX_FORMS_OF_CONDITION: usize = 6;

// The other analyses.

/// A counter with a longer cycle isn't capped, since no search would get round it.
pub const MAX_PERIOD: i64 = 100_000;
/// Keeps the graph linear where many causes lead into one long run.
pub const MAX_OWN_LINKS: usize = 100;
/// A value that is copied around the whole story meets every constant.
pub const MAX_STEPS_FOLLOWED: usize = 2000;
/// Each multiplies the samples.
pub const MAX_OPERATIONS_UNDONE: usize = 6;
/// Each sample is an option at every such draw or call.
pub const MAX_CONSTANTS: usize = 100;
/// A larger region is simply run.
pub const MAX_SHORTCUT_OPS: usize = 5000;
/// Deeper calls are simply run.
pub const MAX_SHORTCUT_CALLS: usize = 12;
/// No statement that only shows text is longer.
pub const MAX_SHORTCUT_STATEMENT: usize = 200;

// Refinement.

/// How many features an attempt uses, beyond those that the goal reads directly.
pub struct Reach {
    /// Those by which a search tells states apart.
    pub told: usize,
    /// Those by which a proof keeps paths apart.
    pub split: usize,
    /// Those that a proof follows through the jumps of the game.
    pub followed: usize,
}

const fn reach(told: usize, split: usize, followed: usize) -> Reach {
    Reach {
        told,
        split,
        followed,
    }
}

/// One for each attempt at a goal. They don't only grow, since more features also cost more.
pub const LEVELS: [Reach; 8] = [
    reach(0, 0, 0),
    reach(3, 2, 6),
    reach(8, 5, 16),
    reach(20, 9, 40),
    reach(50, 1, MAX_FEATURES),
    reach(4, 14, 40),
    reach(12, 20, MAX_FEATURES),
    reach(MAX_FEATURES, 40, MAX_FEATURES),
];

// Sets of states.

/// A larger automaton takes too much memory, and too long to ask about.
pub const MAX_AUTOMATON_EDGES: usize = 3_000_000;
/// Each try starts its fixed point afresh, so those that fail must cost little beside the next.
pub const CHECK_GROWTH: u64 = 4;
/// For one try. Most that succeed at all take far less.
pub const SHARE_FOR_A_CHECK: u64 = 10;
pub const SHARE_FOR_A_CHECK_OF_A_FAULT: u64 = 20;
/// After so many searches of each kind for a possible fault, only sets of states are still tried on it.
pub const MAX_SEARCHES_FOR_A_FAULT: u32 = 3;
/// Enough to settle a small story at the first try.
pub const MIN_CHECK: u64 = 5_000_000;
/// Enough for a few abstractions.
pub const MIN_CHECK_PER_EDGE: u64 = 150;
/// For each of the lists of endings and of softlocks. It comes on top of the budget.
pub const SHARE_FOR_LISTS: u64 = 30;
/// Where a proof about one line has failed, one about the whole story seldom succeeds.
pub const SHARE_FOR_LISTS_WHILE_UNDECIDED: u64 = 80;
/// Of the last exhaustive search, which then takes about as long as the check beside it.
pub const SHARE_FOR_SOFTLOCKS_ALONE: u64 = 3;
/// For the branches within lines, which are only notes. It comes on top of the budget.
pub const SHARE_FOR_BRANCHES: u64 = 50;
/// The work of cutting the automaton down to one question.
pub const QUESTION_WORK_PER_EDGE: u64 = 15;
/// The work of an operation on sets, and of each node that it takes or gives.
pub const SET_OPERATION_COST: u64 = 100;
pub const SET_NODE_COST: u64 = 6;
/// Each doubling of the nodes past 2 to this power makes a node cost one more, as they outgrow the caches.
pub const LOG_OF_CHEAP_NODES: u32 = 8;
/// That of one whose result is in the table.
pub const RECALL_COST: u64 = 20;
/// Some 25 MB, and then they start afresh.
pub const MAX_NODES_IN_TABLES: usize = 2_000_000;
pub const NODES_PER_TABLE_ENTRY: usize = 16;
/// With a larger set, one step takes a good part of the budget.
pub const MAX_SET_NODES: usize = 100_000;
/// A value with larger sets is taken to be unknown.
pub const MAX_VALUE_NODES: usize = 4000;
/// Up to this size, quantifying has not been seen to blow up.
pub const MAX_NODES_QUANTIFIED_AT_ONCE: usize = 5000;
/// The most pairs of values that an operator is tried on.
pub const MAX_TABLE: usize = 600;
/// A counter is followed this far past the numbers that it is compared with.
pub const WINDOW_MARGIN: i64 = 4;
/// The largest factor or divisor that is worked out for a number of any size.
pub const MAX_FACTOR: i64 = 32;
/// No abstraction that follows more locations or bits has been seen to settle.
pub const MAX_FOLLOWED: usize = 400;
pub const MAX_BITS: usize = 4000;
/// A larger shuffle is not relied on to lead out of a loop.
pub const MAX_FAIR_SHUFFLE: u32 = 12;
/// A path is led by its exact values past one place so often, and then by the shortest way.
pub const MAX_EXACT_PASSES: u32 = 2;
/// Refinement adds one location at first, and then a share of those that it has.
pub const FOLLOWED_PER_CULPRIT: usize = 5;
/// A flag costs one bit, so it adds up to this many in any case.
pub const FLAGS_AT_ONCE: usize = 4;
/// After an abstraction that took more work, it also adds what a culprit's value came from.
pub const DEAR_ANSWER: u64 = 3_000_000;
pub const DEAR_ANSWER_PER_LINK: u64 = 100;
/// Groups of no more bits stay in the story's order, which keeps those of one scene together.
pub const SMALL_GROUP: usize = 8;
/// A claim borrows from a proof that followed so many of its own locations, and so many quarters of them.
pub const LEAST_IN_COMMON: usize = 8;
pub const QUARTERS_IN_COMMON: usize = 3;
/// A value is traced back through no more locations.
pub const MAX_CHAIN: usize = 16;
/// It follows exact values away from the shortest way by no more links than this.
pub const MAX_DETOUR: u32 = 40;
/// Those further from the target hardly bear on it.
pub const MAX_CULPRITS_PRICED: usize = 40;
/// How far back from a target the conditions count as its last, and the work for a proof by those alone.
pub const NEARBY_LINKS: usize = 16;
pub const NEARBY_WORK: u64 = 500_000;
/// A way out that takes more rounds of a loop may well pass a limit first.
pub const MAX_ESCAPE_SWEEPS: u32 = 2000;
