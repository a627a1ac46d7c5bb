//! Random ink.

use super::Case;
use super::grammar::{Feature, Rules, Writer};
use crate::project::story::Language;

/// Where `bladeink` differs from the official runtime: its `END` keeps the choices so far, it has
/// other origins for empty lists, it breaks ties between items by a hash, and it counts no visit
/// when a knot diverts to itself through a variable. It fails where a function's missing result is
/// stored or tested. The test drives it by plain jumps only, and can't stop it in a loop.
const NOT_PORTABLE: [&str; 8] = [
    "loops that may end",
    "tunnels that stay open",
    "no result",
    "dropped choices",
    "origins",
    "targets",
    "jumps",
    "calls by the game",
];

pub fn case(random: fastrand::Rng) -> Case {
    let mut writer = Writer::new(random, BASICS, FEATURES);
    let mut body = String::from("-> k0\n");
    for (knot, ahead) in ["-> k`1;1;2`", "-> k2", "-> `END;DONE`"].iter().enumerate() {
        writer.ahead = (*ahead).into();
        body += &declared_once(&writer.fill(&format!(
            "=== k{knot} ===\n@opening\n@statements\n@weave\n@statements\n@exit\n"
        )));
    }
    body += &writer.needed(&body, SECTIONS);
    let config = writer.config(&body);
    let missing: Vec<_> = SECTIONS
        .iter()
        .copied()
        .filter(|(name, _)| {
            !body.contains(&format!(" {name} ===")) && !body.contains(&format!("function {name}("))
        })
        .collect();
    body += &writer.needed(&config, &missing);
    let source = writer.needed(&format!("{body}{config}"), DECLARATIONS) + &body;
    Case {
        is_portable: !NOT_PORTABLE.iter().any(|name| writer.has(name)),
        ..writer.finish(Language::Ink, &source, config)
    }
}

/// ink refuses a knot that declares a temp twice.
fn declared_once(knot: &str) -> String {
    let mut declared = std::collections::BTreeSet::new();
    let lines = knot
        .split_inclusive('\n')
        .map(|line| match line.split_once("~ temp ") {
            Some((before, rest)) if !declared.insert(rest.split(' ').next()) => {
                format!("{before}~ {rest}")
            }
            _ => line.to_owned(),
        });
    lines.collect()
}

const HUB: &str =
    "- (hub)\n+ @guard[@words]\n@step\n{@condition: @words}\n@step\n-> hub\n+ [@words]\n- @words";

/// Two ways on that differ only in what they do to the variables.
const FORK: &str = "* [@words]\n@step\n* [@words]\n@step\n- @words\n* [@words]\n- @step\n@branch";

#[rustfmt::skip]
const BASICS: Rules = &[
    ("knot", &["k0", "k1", "k2"]),
    ("digit", &["0", "1", "2", "3"]),
    ("compares", &["==", "!=", "<", "<=", ">", ">="]),
    ("variable", &["a", "a", "b", "c"]),
    ("atom", &["@digit", "@digit", "@variable", "@variable", "@variable", "@knot"]),
    ("term", &["@atom", "@atom", "(@atom `+;+;-;*` @atom)", "`MIN;MAX`(@atom, @atom)"]),
    ("number", &["@atom", "@term", "(@term `+;+;-;-;*;/;%` @atom)"]),
    ("test", &["`;not `flag", "`;not `@knot", "(@term @compares @digit)", "(@number @compares @atom)"]),
    ("condition", &["@test", "@test", "@test", "(@test `&&;or` @test)"]),
    ("step", &[
        "~ @variable = @number", "~ @variable`++;--; += 2`", "~ flag = @condition", "@words",
        "{@condition: @words}", "@words {@term}`; <>`",
    ]),
    ("branch", &[
        "{@condition: @words}",
        "{\n- @condition: @words\n@step\n- else: @words\n@step\n}",
        "{\n- @condition: @words\n- else: @words\n}",
    ]),
    ("statement", &[
        "@step", "@step", "@step", "@step", "@branch", "@branch",
        "{@term:\n- 0: @words\n- 2: @words\n@step\n- else: @words\n}",
    ]),
    ("statements", &["", "@statement", "@statement", "@statement\n@statement"]),
    ("guard", &["", "", "{@condition} "]),
    ("label", &["[@words]", "[@words]", "[@words]", "[@words{flag: Now.}]", "@words[!] More.", "->"]),
    ("choice", &["`*;*;+` @guard@label\n@statements\n`;;;;@exit;@nested`"]),
    ("nested", &["** @guard@label\n@step\n++ [@words]\n-- @words"]),
    ("thread", &[""]),
    ("choices", &["@thread\n@choice\n`;@choice;@choice`\n- @words"]),
    ("weave", &["", "", "@choices", "@choices", "@choices", "@choices", "@choices", FORK, HUB]),
    // A way back uses up fuel, so that plain search can finish.
    ("exit", &["@ahead", "@ahead", "@ahead", "`@ahead;-> END`", "{fuel < 2:\n~ fuel++\n-> @knot\n}\n@ahead"]),
];

#[rustfmt::skip]
const FEATURES: &[Feature] = &[
    Feature { name: "temps", rules: &[
        ("opening", &["~ temp t = `@digit;a;b`", "~ temp t = a + 1", "{flag:\n~ temp t = 2\n}"]),
        ("variable", &["t"]),
    ] },
    Feature { name: "functions", rules: &[
        ("step", &["~ bump(@variable, @atom)", "~ swap(a, b)", "~ c = countdown(@atom, @variable)"]),
        ("test", &["big(@atom)", "recent(-> @knot)"]),
    ] },
    Feature { name: "recursions", rules: &[
        ("step", &["~ c = countdown(@atom, @variable)", "~ @variable = digits(`9;70;600` * @atom)", "@words"]),
        ("test", &["(digits(@atom * `5;90`) @compares @digit)"]),
    ] },
    Feature { name: "no result", rules: &[
        ("step", &[
            "~ temp got = maybe(@atom)\n@step\n{`got;not got;got == 0`: @words}", "@words", "~ bag += `fig;plum`",
            "~ temp first = take(bag)\n{`first;first;first == plum`: @words}\n{bag: @words}",
        ]),
        ("test", &["maybe(@atom)", "(maybe(@atom) @compares @digit)"]),
        ("weave", &[FORK, HUB]),
    ] },
    Feature { name: "text", rules: &[
        ("step", &["~ word = \"`y;{name()};{a}`\""]),
        ("test", &["(word == \"y\")", "(word ? \"1\")"]),
    ] },
    Feature { name: "targets", rules: &[
        ("step", &["~ next = -> @knot", "@words"]),
        ("test", &["(next == -> k2)", "(READ_COUNT(next) @compares @digit)"]),
        ("exit", &["{fuel < 2:\n~ fuel++\n-> next\n}\n@ahead"]),
    ] },
    Feature { name: "tunnels", rules: &[
        ("statement", &["-> tunnel`0;1` ->", "@step"]),
    ] },
    Feature { name: "tunnels that stay open", rules: &[
        ("statement", &["-> lobby ->", "-> errand(`-> k2;-> tunnel1;next`) ->", "@step"]),
        ("opening", &["~ temp t = `@digit;a`", "{flag:\n~ temp t = 2\n}"]),
        ("variable", &["t"]),
    ] },
    Feature { name: "threads", rules: &[
        ("thread", &["<- aside"]),
        ("term", &["CHOICE_COUNT()", "@atom"]),
    ] },
    Feature { name: "turns", rules: &[
        ("term", &["TURNS_SINCE(-> @knot)", "TURNS_SINCE(-> @knot)", "TURNS()"]),
    ] },
    Feature { name: "turns in order", rules: &[
        ("test", &["(TURNS_SINCE(-> @knot) @compares `TURNS_SINCE(-> @knot);TURNS_SINCE(-> @knot);TURNS();@digit`)"]),
        ("weave", &[FORK, HUB]),
    ] },
    Feature { name: "remainders", rules: &[
        ("step", &[
            "~ temp rest = a % `2;3`\n`;;@step`\n{a - rest @compares `@digit;-2`: @words}", "~ a = a * `2;-3` + b",
            "{(b - b % 2) / 2 @compares @digit: @words}",
        ]),
        ("weave", &[FORK]),
    ] },
    Feature { name: "counts in a round", rules: &[
        ("step", &[
            "~ beats`++; += 2; += a; = 0; = @digit`", "~ beats++", "~ temp lap = beats + @digit\n{lap % `2;3;4` == @digit: @words}",
            "{`beats;(beats + 1);(beats + beats);@knot` % `2;3;4;6` @compares @digit: @words}", "{&@words|Two.|Three.}",
        ]),
        ("test", &["(beats % `2;2;3;4` @compares @digit)", "(beats % 2 == 0)", "(beats `/ 2;- 3` % 2 == 0)"]),
        ("weave", &[FORK, HUB]),
    ] },
    Feature { name: "moods", rules: &[
        ("step", &["~ mood`++;--; += 7; -= 9; += a; -= b`", "~ mood `+=;-=` `1;3;40`", "~ mood = `0;30;a - 20`", "{mood @compares `@digit;-2`: @words}"]),
        ("test", &["(mood @compares `@digit;-2;12`)", "(`@digit;a` @compares mood)", "`;not `mood"]),
        ("weave", &[HUB, HUB, FORK]),
    ] },
    Feature { name: "placeholders", rules: &[
        ("step", &["~ spot = `\"none\";\"2\";@atom;@digit;true;-1`", "~ spot = RANDOM(0, 2)"]),
        ("test", &["(spot `==;!=` `\"none\";@atom;@atom;@digit`)", "(@atom == spot)"]),
        ("weave", &[FORK, HUB]),
    ] },
    Feature { name: "pure recursions", rules: &[
        ("step", &["~ @variable = hops(@atom, @atom)", "~ bag `+=;-=` `fig;plum;pear`", "~ c = weigh(bag)"]),
        ("test", &["(hops(@atom, @atom) @compares @digit)", "(weigh(bag) @compares @digit)"]),
        ("weave", &[FORK]),
    ] },
    Feature { name: "loops that may end", rules: &[
        ("statement", &["-> `drain;wait` ->", "~ bag += `fig;plum;fruit`"]),
        ("result", &["ask = `[1, 2];[0];{ min = 0, max = 3 }`"]),
    ] },
    Feature { name: "sequences", rules: &[
        ("statement", &["{`stopping;cycle;once;shuffle;shuffle once`:\n- @words\n@step\n- @words\n@step\n}"]),
        ("label", &["@words {&one|two}[!] More."]),
        ("weave", &[HUB, "@choices"]),
    ] },
    Feature { name: "draws", rules: &[
        ("term", &["RANDOM(`0;1`, `2;2;b`)", "@atom"]),
        ("step", &["{~a|b} <>", "~ @variable = RANDOM(0, 3)"]),
    ] },
    Feature { name: "seeds", rules: &[
        ("step", &[
            "~ SEED_RANDOM(`@digit;day`)", "~ day += `1;1;0.5`", "~ day = `2;flag;\"x\"`",
            "~ a = card()\n~ SEED_RANDOM(@digit)\n{a == card(): @words}",
        ]),
        ("weave", &[FORK]),
    ] },
    Feature { name: "lists", rules: &[
        ("items", &["bag", "bag", "fruit", "fig", "plum", "(plum, pear)", "()"]),
        ("list", &[
            "@items", "@items", "LIST_`MIN;MAX;RANDOM`(@items)", "(bag + 1)", "fruit(a)",
            "LIST_RANGE(bag, 2, b)", "(@items `+;-;^` @items)",
        ]),
        ("step", &[
            "~ bag `+=;+=;-=;=` @list", "~ bag `+=;+=;-=;=` @list",
            "~ temp first = LIST_`MIN;MAX`(bag)\n{`first;first;first == plum`: @words}\n{bag: @words}",
        ]),
        ("term", &["LIST_`COUNT;VALUE`(@list)", "@atom"]),
        ("test", &["(@list `?;?;!?;==;>;<=` @items)"]),
        ("thread", &["<- each(bag)"]),
    ] },
    Feature { name: "origins", rules: &[
        ("items", &["bag", "bag", "fruit", "tool", "fig", "awl", "(fig, saw)", "(awl, adze)", "()"]),
        ("list", &["@items", "LIST_`ALL;INVERT;MIN;MAX`(@items)", "(bag `+;-` 1)", "(@items `+;-;^` @items)"]),
        ("step", &["~ `bag;bag;fruit;tool` `+=;-=;=;=` @list", "~ clear(`bag;fruit;tool`)"]),
        ("test", &["(@list `?;!?;==;>` @items)", "(LIST_`ALL;INVERT`(`bag;fruit;tool`) ? `pear;saw`)"]),
    ] },
    Feature { name: "floats", rules: &[
        ("step", &["~ price = `2.5;3.0;4.0;7.25`", "~ price = `2.5;3.0`", "~ price += `1;0.5`"]),
        ("test", &["(price % `1;2` == 0)", "(price % 1 == 0)", "(price @compares `1;2.5`)", "(INT(price * 1.5) > @digit)"]),
        ("weave", &[FORK, FORK, HUB]),
    ] },
    Feature { name: "big steps", rules: &[
        ("step", &["~ fortune += `1000000000;1500000000`", "~ debt -= 1000000000"]),
        ("test", &["(fortune < 0)", "(debt > 0)"]),
        ("weave", &[HUB]),
    ] },
    Feature { name: "big starts", rules: &[
        ("step", &["~ most`++; += 2`", "~ least--", "~ `most = 2147483646;least = -2147483647`"]),
        ("test", &["(most < 0)", "(least > 0)"]),
        ("weave", &[HUB]),
    ] },
    Feature { name: "lowest int", rules: &[
        ("step", &["~ lowest = -2147483647 - `0;1`", "@words {lowest `/;%` `-1;RANDOM(-40, -1);RANDOM(-40, -1)`}"]),
        ("weave", &[FORK]),
    ] },
    Feature { name: "externals", rules: &[
        ("term", &["ask()", "@atom"]),
        ("step", &["~ tell(@atom)", "~ @variable = ask()"]),
    ] },
    Feature { name: "results", rules: &[
        ("term", &["ask()", "@atom"]),
        ("result", &["ask = `[1, 2];{ min = 0, max = 3 };{ min = -500, max = 500 };'any'`"]),
    ] },
    Feature { name: "bad types", rules: &[
        ("step", &["~ stake = `\"x\";\"x\";-> k1;2;ask()`", "@words {@wager}", "{@wager > 1: @words}"]),
        ("wager", &["ask() * stake", "stake - ask()", "stake `*;/` `2;ask()`"]),
        ("weave", &[FORK]),
    ] },
    Feature { name: "dropped choices", rules: &[
        ("exit", &["<- aside\n`;@step;{@condition: -> END}`\n-> `END;END;DONE`"]),
        ("thread", &["<- aside\n{@condition: -> END}"]),
    ] },
    Feature { name: "fallbacks", rules: &[
        ("exit", &["<- idle\n`;@words`\n-> DONE"]),
        ("chime", &["~ toll()", "~ toll()", "@words", "@words <>", "{@condition: @words}", "{a}", "@step", ""]),
    ] },
    Feature { name: "loops", rules: &[
        ("exit", &["{@condition: -> spin}\n@ahead", "@ahead", "@ahead"]),
        ("assertion", &["laps >= 0", "at choices: laps >= 0"]),
    ] },
    // A comment is followed by a line that shows just when it is broken.
    Feature { name: "assertions", rules: &[
        ("step", &[
            "// inkcheck: assert a < 2\n{a >= 2: @words}",
            "// inkcheck: assert b != c\n{b == c: @words}",
            "// inkcheck: assert k1 == 0 or flag\n{k1 > 0 && not flag: @words}",
            "~ `a;b;c``++;--`",
        ]),
        ("assertion", &["`;at choices: ;at endings: ``a;b;c` <= @digit"]),
    ] },
    Feature { name: "assertions that may be refused", rules: &[
        ("step", &["~ cross(`a;a;b`)", "@words"]),
        ("assertion", &["at choices: `CHOICE_COUNT();a;b` <= 1"]),
    ] },
    Feature { name: "entries", rules: &[
        ("entry", &["k1", "k2", "k*"]),
    ] },
    Feature { name: "jumps", rules: &[
        ("jump", &[
            "to = 'k`1;2`'
`;once = true`
`;;fresh = true`
`;;set = [{ a = 2, flag = true }, { b = 3 }]`",
            "to = 'k`1;2`'
from = '@knot'
`;once = true;once = true`
`;;fresh = true`
`;;set = [{ c = 1 }]`",
            "to = 'toll_gate'
with = [`[0, 2];{ min = 1, max = 3 }`]
`;from = 'k0'`
once = true",
            "to = 'k2'
on-tag = 'cue'
`;once = true`",
        ]),
        ("step", &["@words # cue", "@words # cue
~ a++", "@words"]),
    ] },
    Feature { name: "calls by the game", rules: &[
        ("call", &["tell = [[`0;2`, 3]]", "glance = []", "big = [[1, 2]]"]),
        ("test", &["(c @compares @digit)"]),
    ] },
    Feature { name: "settings", rules: &[
        ("setting", &["b = `[0, 3];{ min = 0, max = 2 };{ min = -500, max = 500 };'any'`"]),
        ("step", &["~ b = `1;2`", "~ c = 6 / b", "~ b = 2\n@words\n~ c = 6 / b", "@words"]),
        ("test", &["(b @compares @digit)"]),
    ] },
    Feature { name: "settings of other types", rules: &[
        ("setting", &[
            "flag = `[true];'any'`", "word = `['y', 'z'];'any'`", "price = { min = 0.5, max = 3.0 }",
            "fruit = ['pear', { list = ['fig', 'plum'] }]", "next = [{ divert = 'k1' }]",
        ]),
        ("step", &["~ flag = false", "~ word = \"x\"", "~ next = -> k2", "@words"]),
        ("test", &["flag", "(word == \"y\")", "(price > `1;3`)", "(fruit ? plum)", "(next == -> k1)"]),
    ] },
];

/// Each comes before those that it mentions.
#[rustfmt::skip]
const SECTIONS: &[(&str, &str)] = &[
    ("tunnel0", "=== tunnel0 ===\n@opening\n@step\n`;-> tunnel1 ->`\n`;@choices`\n`->->;->->;->->;->-> k2;-> END`"),
    ("lobby", "=== lobby ===\n@opening\n+ @guard[@words]\n@step\n`->->;-> k2;-> END`\n+ [@words]\n`->->;{fuel < 2:\n~ fuel++\n-> @knot\n}\n-> END`"),
    ("errand", "=== errand(-> then) ===\n@opening\n@step\n{fuel < 2:\n~ fuel++\n-> then\n}\n`->->;-> END`"),
    ("drain", "=== drain ===\n{not bag: ->->}\n~ bag -= `LIST_MIN(bag);LIST_RANDOM(bag);fig`\n`;;~ bag += fruit ^ plum`\n-> drain"),
    ("wait", "=== wait ===\n~ temp said = ask()\n{`said;not said;said == 2;said > b`: ->->}\n-> wait"),
    ("tunnel1", "=== tunnel1 ===\n@opening\n@branch\n`->->;->->;{flag: ->->}\n-> DONE`"),
    ("aside", "=== aside ===\n@opening\n`;@step`\n* @guard[@words]\n`-> END;{fuel < 2:\n~ fuel++\n-> @knot\n}\n-> END`"),
    ("idle", "=== idle ===\n@opening\n* ->\n@chime\n@chime\n`;@chime`"),
    ("spin", "=== spin ===\n~ laps++\n`;{laps > 5 && flag: -> END}`\n-> spin"),
    ("each", "=== each(items) ===\n{not items: -> DONE}\n~ temp item = LIST_MIN(items)\n<- each(items - item)\n\
        + {fuel < 3} [Drop {item}]\n~ fuel++\n~ bag -= item\n-> next"),
    ("toll_gate", "=== toll_gate(fare) ===
{fare > a: @words}
~ c = 6 / fare
@words # cue
-> DONE"),
    ("glance", "=== function glance() ===
{@condition: @words}
{a == 2 && b > 1: @words}"),
    ("bump", "=== function bump(ref x, by) ===\n~ x = x + by"),
    ("swap", "=== function swap(ref x, ref y) ===\n~ temp kept = x\n~ x = y\n~ y = kept"),
    ("countdown", "=== function countdown(n, ref sum) ===\n{n <= 0 || n > 3:\n~ return n\n}\n~ sum += 1\n\
        ~ return countdown(n - 1, sum)"),
    ("digits", "=== function digits(n) ===\n{n < 8:\n~ return n > 0\n}\n{n == `18;70`: @words}\n~ return digits(n / 8) + 1"),
    ("hops", "=== function hops(here, there) ===\n{here == there`; || here > 4; || here > a`:\n~ return here\n}\n{here == 3: @words}\n\
        ~ return hops((here + `1;2`) % 6, MAX(0, MIN(there, 5)))"),
    ("weigh", "=== function weigh(things) ===\n{not things:\n~ return 0\n}\n~ return 6 / `1;1;(LIST_COUNT(things) - 2)` + weigh(things - LIST_MIN(things))"),
    ("maybe", "=== function maybe(x) ===\n{x `>;<;!=` 1:\n~ return x\n}"),
    ("take", "=== function take(ref things) ===\n~ temp head = LIST_MIN(things)\n{head:\n~ things -= head\n~ return head\n}"),
    ("big", "=== function big(x) ===\n{x > 1:\nBig.\n~ return true\n}\n~ return false"),
    ("recent", "=== function recent(-> place) ===\n~ return TURNS_SINCE(place) == 0"),
    ("tell", "=== function tell(x) ===\n~ c = x"),
    ("name", "=== function name() ===\n{flag:x|y}"),
    ("toll", "=== function toll() ===\n@words"),
    ("card", "=== function card() ===\n{shuffle:\n- ~ return 1\n- ~ return 2\n`;- ~ return 3`\n}"),
    ("clear", "=== function clear(ref things) ===\n~ things = ()"),
    ("cross", "=== function cross(ref purse) ===\n// inkcheck: assert paid(purse) >= 0\n{paid(purse) < 0: @words}\n\
        ~ purse += 5"),
    ("paid", "=== function paid(ref coins) ===\n~ coins -= 5\n~ return a"),
];

#[rustfmt::skip]
const DECLARATIONS: &[(&str, &str)] = &[
    ("a", "VAR a = 0"), ("b", "VAR b = 1"), ("c", "VAR c = 0"), ("flag", "VAR flag = false"),
    ("fuel", "VAR fuel = 0"), ("laps", "VAR laps = 0"), ("word", "VAR word = \"x\""),
    ("next", "VAR next = -> k1"), ("bag", "VAR bag = ()"), ("price", "VAR price = 0.0"),
    ("day", "VAR day = 3"), ("stake", "VAR stake = 1"), ("fortune", "VAR fortune = 0"),
    ("debt", "VAR debt = 0"), ("most", "VAR most = 2147483645"), ("least", "VAR least = -2147483646"),
    ("lowest", "VAR lowest = -2147483647"), ("beats", "VAR beats = 0"), ("mood", "VAR mood = 1"),
    ("spot", "VAR spot = \"none\""),
    ("k0", "LIST fruit = (fig), plum, pear\nLIST tool = awl = 1, adze = 1, saw = 2"),
    ("ask", "EXTERNAL ask()"), ("tell", "EXTERNAL tell(x)"),
];
