//! Writes small random stories that use every part of ink that the reductions must respect.

use std::fmt::Write;

const KNOTS: usize = 4;

const DECLARATIONS: &str = "\
LIST fruit = (fig), plum, pear
LIST tool = awl, saw
VAR a = 0
VAR b = 1
VAR c = 0
VAR flag = false
VAR word = \"x\"
VAR bag = ()
VAR next = -> k1
VAR fuel = 0
EXTERNAL ask()
EXTERNAL tell(x)
";

const FUNCTIONS: &str = "\
=== function bump(ref x, by) ===
~ x = x + by
=== function swap(ref x, ref y) ===
~ temp kept = x
~ x = y
~ y = kept
=== function countdown(n, ref sum) ===
{n <= 0 || n > 3:
  ~ return n
}
~ sum += 1
~ return countdown(n - 1, sum)
=== function big(x) ===
{x > 1:
  Big.
  ~ return true
}
~ return false
=== function recent(-> place) ===
~ return TURNS_SINCE(place) == 0
=== function tell(x) ===
~ c = x
=== function name() ===
{flag:x|y}
=== each(items) ===
{not items: -> DONE}
~ temp item = LIST_MIN(items)
<- each(items - item)
+ {fuel < 3} [Drop {item}]
  ~ fuel++
  ~ bag -= item
  -> next
";

pub struct Generator {
    random: fastrand::Rng,
    text: String,
    lines: usize,
    /// The knot being written. Tunnels and threads come after the knots.
    knot: usize,
    has_temp: bool,
    uses_game: bool,
}

pub fn story(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let uses_game = random.u8(..4) == 0;
    let mut writer = Generator {
        random,
        text: DECLARATIONS.into(),
        lines: 0,
        knot: 0,
        has_temp: false,
        uses_game,
    };
    writer.line(0, "-> k0");
    for knot in 0..KNOTS {
        writer.section(knot, &format!("k{knot}"));
        let exit = writer.exit();
        writer.line(0, &exit);
    }
    for tunnel in 0..2 {
        writer.section(KNOTS + tunnel, &format!("tunnel{tunnel}"));
        let exit = writer.pick(&[
            "->->",
            "->->",
            "->->",
            "->->",
            "->-> k3",
            "-> k3",
            "{flag: ->->}\n-> DONE",
        ]);
        writer.line(0, exit);
    }
    writer.knot = KNOTS + 2;
    writer.has_temp = false;
    writer.line(0, "=== aside ===");
    writer.statements(0, 1);
    let (condition, exit) = (writer.condition(1), writer.exit());
    writer.line(0, &format!("* {{{condition}}} [Aside]\n  {exit}"));
    writer.text + FUNCTIONS
}

impl Generator {
    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.random.usize(..options.len())]
    }

    fn line(&mut self, depth: usize, text: &str) {
        _ = writeln!(self.text, "{}{text}", "  ".repeat(depth));
    }

    fn words(&mut self) -> String {
        self.lines += 1;
        format!("Line {}.", self.lines)
    }

    fn section(&mut self, knot: usize, name: &str) {
        self.knot = knot;
        self.line(0, &format!("=== {name} ==="));
        self.has_temp = false;
        match self.random.u8(..5) {
            0 => {}
            1 => self.line(0, "{flag:\n  ~ temp t = 2\n}"),
            _ => {
                let value = self.number(1);
                self.line(0, &format!("~ temp t = {value}"));
            }
        }
        self.has_temp = self
            .text
            .rsplit("===")
            .next()
            .is_some_and(|body| body.contains("temp t"));
        self.statements(0, 2);
        if self.random.u8(..5) > 0 {
            self.weave(1);
        }
        self.statements(0, 2);
    }

    fn weave(&mut self, depth: usize) {
        if self.knot < KNOTS && depth == 1 {
            let thread = self.pick(&["", "", "", "<- aside", "<- each(bag)"]);
            self.line(0, thread);
        }
        for _ in 0..self.random.usize(1..=3) {
            let bullets = self.pick(&["*", "*", "+"]).repeat(depth);
            let condition = if self.random.bool() {
                format!("{{{}}} ", self.condition(1))
            } else {
                String::new()
            };
            let label = match self.random.u8(..8) {
                0 => "->".into(),
                1 => format!("{} {{&one|two}}[!] More.", self.words()),
                _ if self.lines.is_multiple_of(3) => format!("[{}{{flag: Now.}}]", self.words()),
                _ => format!("[{}]", self.words()),
            };
            self.line(depth, &format!("{bullets} {condition}{label}"));
            self.statements(depth + 1, 1);
            match self.random.u8(..8) {
                0 if depth < 2 => self.weave(depth + 1),
                1 | 2 => {
                    let exit = self.exit();
                    self.line(depth + 1, &exit);
                }
                _ => {}
            }
        }
        let words = self.words();
        self.line(depth, &format!("{}{words}", "- ".repeat(depth)));
    }

    /// Most ways back use up fuel, so that plain search can finish.
    fn exit(&mut self) -> String {
        let ahead = (self.knot + 1 < KNOTS)
            .then(|| format!("-> k{}", self.random.usize(self.knot + 1..KNOTS)));
        let ahead = ahead.unwrap_or_else(|| self.pick(&["-> END", "-> DONE"]).into());
        let back = format!("k{}", self.random.usize(..KNOTS));
        match self.random.u8(..12) {
            0 => "-> END".into(),
            1 => format!("-> {back}"),
            2 => format!("{{fuel < 2:\n~ fuel++\n-> next\n}}\n{ahead}"),
            3..=5 => format!("{{fuel < 2:\n~ fuel++\n-> {back}\n}}\n{ahead}"),
            _ => ahead,
        }
    }

    fn statements(&mut self, depth: usize, nesting: usize) {
        for _ in 0..self.random.usize(..=2 + nesting / 2) {
            let statement = self.statement(depth, nesting);
            self.line(depth, &statement);
        }
    }

    fn statement(&mut self, depth: usize, nesting: usize) -> String {
        let variable = self.variable();
        match self.random.u8(..22) {
            0..=2 => format!("~ {variable} = {}", self.number(2)),
            3 => format!("~ {variable}{}", self.pick(&["++", "--", " += 2"])),
            4 => format!("~ flag = {}", self.condition(1)),
            5 => format!(
                "~ bag {} {}",
                self.pick(&["+=", "+=", "-=", "="]),
                self.list(1)
            ),
            6 => format!("~ bump({variable}, {})", self.number(0)),
            7 => format!(
                "~ {}",
                self.pick(&[
                    "swap(a, b)",
                    "next = -> k2",
                    "next = -> k3",
                    "word = \"y\"",
                    "word = \"{name()}\"",
                    "word = \"{a}\""
                ])
            ),
            8 => format!("~ c = countdown({}, {variable})", self.number(0)),
            9 if self.knot < KNOTS + 1 => format!(
                "-> tunnel{} ->",
                if self.knot < KNOTS {
                    self.random.usize(..2)
                } else {
                    1
                }
            ),
            10 if self.uses_game => format!("~ tell({})", self.number(0)),
            11 => format!("{{{}: {}}}", self.condition(2), self.words()),
            12 => format!("{{{}}} {{~a|b}} <>", self.number(1)),
            13 | 14 if nesting > 0 => {
                let kind = self.pick(&["stopping", "cycle", "once", "shuffle", "shuffle once"]);
                self.branches(depth, nesting, &format!("{{{kind}:"), &["-", "-"])
            }
            15 if nesting > 0 => {
                let subject = self.number(1);
                self.branches(
                    depth,
                    nesting,
                    &format!("{{{subject}:"),
                    &["- 0:", "- 2:", "- else:"],
                )
            }
            16..=20 if nesting > 0 => {
                let condition = format!("- {}:", self.condition(2));
                self.branches(depth, nesting, "{", &[&condition, "- else:"])
            }
            _ => self.words(),
        }
    }

    /// Writes all but the closing brace, and gives that.
    fn branches(&mut self, depth: usize, nesting: usize, opening: &str, heads: &[&str]) -> String {
        self.line(depth, opening);
        for head in heads {
            let words = self.words();
            self.line(depth, &format!("{head} {words}"));
            self.statements(depth + 1, nesting - 1);
        }
        "}".into()
    }

    fn variable(&mut self) -> &'static str {
        let variable = self.pick(&["a", "a", "b", "c", "t"]);
        if variable == "t" && !self.has_temp {
            "a"
        } else {
            variable
        }
    }

    fn number(&mut self, depth: usize) -> String {
        match self.random.u8(..if depth == 0 { 8 } else { 16 }) {
            0..=2 => self.random.i32(0..4).to_string(),
            3..=6 => self.variable().into(),
            7 => format!("k{}", self.random.usize(..KNOTS)),
            8 => format!(
                "RANDOM({}, {})",
                self.random.i32(0..2),
                self.pick(&["2", "2", "b"])
            ),
            9 => format!("TURNS_SINCE(-> k{})", self.random.usize(..KNOTS)),
            10 => format!(
                "{}({})",
                self.pick(&["LIST_COUNT", "LIST_VALUE"]),
                self.list(depth - 1)
            ),
            11 if self.uses_game => "ask()".into(),
            11 => self
                .pick(&[
                    "TURNS()",
                    "CHOICE_COUNT()",
                    "INT(b * 1.5)",
                    "READ_COUNT(next)",
                ])
                .into(),
            12 => format!(
                "{}({}, {})",
                self.pick(&["MIN", "MAX"]),
                self.number(depth - 1),
                self.number(0)
            ),
            _ => format!(
                "({} {} {})",
                self.number(depth - 1),
                self.pick(&["+", "+", "-", "-", "*", "/", "%"]),
                self.number(0)
            ),
        }
    }

    fn list(&mut self, depth: usize) -> String {
        match self.random.u8(..if depth == 0 { 3 } else { 7 }) {
            0 => self.pick(&["bag", "bag", "fruit"]).into(),
            1 | 2 => self
                .pick(&["fig", "plum", "awl", "(fig, saw)", "(plum, pear)", "()"])
                .into(),
            3 | 4 => format!(
                "{}({})",
                self.pick(&[
                    "LIST_ALL",
                    "LIST_INVERT",
                    "LIST_MIN",
                    "LIST_MAX",
                    "LIST_RANDOM"
                ]),
                self.list(depth - 1)
            ),
            5 => self
                .pick(&["(bag + 1)", "fruit(a)", "LIST_RANGE(bag, 2, b)"])
                .into(),
            _ => format!(
                "({} {} {})",
                self.list(depth - 1),
                self.pick(&["+", "-", "^"]),
                self.list(0)
            ),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
        match self.random.u8(..if depth == 0 { 9 } else { 13 }) {
            0 => self
                .pick(&[
                    "flag",
                    "not flag",
                    "(word == \"y\")",
                    "(next == -> k2)",
                    "(word ? \"1\")",
                ])
                .into(),
            1 => format!(
                "{}k{}",
                self.pick(&["", "not "]),
                self.random.usize(..KNOTS)
            ),
            2..=4 => format!(
                "({} {} {})",
                self.number(depth.min(1)),
                self.pick(&COMPARISONS),
                self.random.i32(0..4)
            ),
            5 => format!(
                "({} {} {})",
                self.number(0),
                self.pick(&COMPARISONS),
                self.number(0)
            ),
            6 => format!(
                "({} {} {})",
                self.list(depth.min(1)),
                self.pick(&["?", "?", "!?", "==", ">", "<="]),
                self.list(0)
            ),
            7 => format!("big({})", self.number(0)),
            8 => format!("recent(-> k{})", self.random.usize(..KNOTS)),
            _ => format!(
                "({} {} {})",
                self.condition(depth - 1),
                self.pick(&["&&", "or"]),
                self.condition(depth - 1)
            ),
        }
    }
}
