//! Random Yarn.

use super::Case;
use super::grammar::{Feature, Rules, Writer};
use crate::project::story::Language;

pub fn case(random: fastrand::Rng) -> Case {
    let mut writer = Writer::new(random, BASICS, FEATURES);
    let mut body = String::new();
    for (title, ahead) in [
        ("Start", "<<jump N`1;1;2`>>"),
        ("N1", "<<jump N2>>"),
        ("N2", "`;<<stop>>`"),
    ] {
        writer.ahead = ahead.into();
        body += &writer.fill(&format!(
            "title: {title}\n---\n@words\n@statements\n@options\n@statements\n@exit\n===\n"
        ));
    }
    body += &writer.needed(&body, NODES);
    let config = writer.config(&body);
    let declarations = writer.needed(&format!("{body}{config}"), DECLARATIONS);
    let source = body.replacen("---\n", &format!("---\n{declarations}"), 1);
    writer.finish(Language::Yarn, &source, config)
}

#[rustfmt::skip]
const BASICS: Rules = &[
    ("node", &["Start", "N1", "N2"]),
    ("digit", &["0", "1", "2", "3"]),
    ("compares", &["==", "!=", "<", "<=", ">", ">="]),
    ("variable", &["$a", "$a", "$b", "$c"]),
    ("atom", &["@digit", "@variable", "@variable"]),
    ("term", &["@atom", "@atom", "(@atom `+;+;-;*` @atom)", "`min;max`(@atom, @atom)"]),
    ("number", &["@atom", "@term", "(@term `+;+;-;*;%` @atom)"]),
    ("test", &["$flag", "(not $flag)", "(@term @compares @digit)", "(@number @compares @atom)"]),
    ("condition", &["@test", "@test", "@test", "(@test `and;or;xor` @test)"]),
    ("step", &[
        "<<set @variable = @number>>", "<<set @variable `+;+;-`= `1;2`>>", "<<set $flag = @condition>>",
        "@words", "@words {@term}", "<<wave {@atom}>>",
    ]),
    ("statement", &[
        "@step", "@step", "@step",
        "<<if @condition>>\n@words\n@step\n<<endif>>",
        "<<if @condition>>\n@words\n<<elseif @condition>>\n@words\n@step\n<<else>>\n@words\n<<endif>>",
    ]),
    ("statements", &["", "@statement", "@statement", "@statement\n@statement"]),
    ("guard", &["", "", " <<if @condition>>"]),
    ("option", &[
        "-> @words@guard\n    @step", "-> @words@guard\n    @step\n    `@ahead;<<stop>>;@step`",
        "-> @words@guard\n    -> @words@guard\n        @step\n    -> @words",
    ]),
    ("options", &["", "@option", "@option\n@option", "@option\n@option", "@option\n@option\n@option"]),
    // A way back uses up fuel, so that plain search can finish.
    ("exit", &["@ahead", "@ahead", "<<if $fuel < 2>>\n<<set $fuel += 1>>\n<<jump @node>>\n<<endif>>\n@ahead"]),
];

#[rustfmt::skip]
const FEATURES: &[Feature] = &[
    Feature { name: "hubs", rules: &[
        ("option", &["-> @words@guard\n    @step\n    <<jump @node>>"]),
    ] },
    Feature { name: "visits", rules: &[
        ("term", &["visited_count(\"@node\")"]),
        ("test", &["visited(\"@node\")"]),
    ] },
    Feature { name: "once", rules: &[
        ("guard", &[" <<once>>", " <<once if @condition>>"]),
        ("statement", &["<<once`; if @condition`>>\n@words\n@step\n<<else>>\n@words\n<<endonce>>", "@words <<once>>"]),
    ] },
    Feature { name: "detours", rules: &[
        ("statement", &["<<detour Aside>>", "@step"]),
    ] },
    Feature { name: "groups", rules: &[
        ("statement", &["=> @words@guard\n    @step\n=> @words@guard\n@words", "<<detour Group>>"]),
    ] },
    Feature { name: "draws", rules: &[
        ("term", &["dice(`2;3;$b`)", "random_range(`0;1`, `2;$b`)", "@atom"]),
        ("test", &["(random() `<;>` `0;0.5;1`)"]),
    ] },
    Feature { name: "fractions", rules: &[
        ("step", &["<<set $price = `2.5;3;7.25;$a / 2`>>", "<<set $price += `1;0.5`>>"]),
        ("test", &["($price % `1;2` == 0)", "($price @compares `1;2.5`)", "(`round;floor;ceil;decimal`($price) == @digit)"]),
    ] },
    Feature { name: "big numbers", rules: &[
        ("step", &["<<set $most += `1;2`>>", "<<set $most *= 1000000000000>>"]),
        ("test", &["($most @compares 16777216)", "($most % 2 == 0)", "($most + 1 == $most)"]),
    ] },
    Feature { name: "text", rules: &[
        ("step", &["<<set $word = `\"y\";\"N2\";string($a)`>>", "<<set $c = number($word)>>"]),
        ("test", &["($word == \"`y;1`\")"]),
        ("exit", &["<<if $fuel < 2>>\n<<set $fuel += 1>>\n<<jump {$word}>>\n<<endif>>\n@ahead"]),
    ] },
    Feature { name: "enums and smart variables", rules: &[
        ("step", &["<<set $mood = Mood.`Calm;Cross`>>"]),
        ("test", &["($mood == Mood.`Calm;Cross;Glad`)", "$rich"]),
    ] },
    Feature { name: "functions", rules: &[
        ("test", &["(ask() + @digit @compares @atom)", "(agrees() == true)"]),
        ("step", &["<<set @variable = ask()>>", "@words"]),
    ] },
    Feature { name: "results", rules: &[
        ("test", &["(ask() + @digit @compares @atom)"]),
        ("result", &["ask = `[1, 2.5];{ min = 0, max = 3 };{ min = 0.0, max = 1.0 };'any'`"]),
    ] },
    Feature { name: "entries", rules: &[
        ("entry", &["N1", "N2", "N*"]),
    ] },
    Feature { name: "jumps", rules: &[
        ("jump", &["to = 'N`1;2`'
`;from = 'N1';from = 'Start'`
`;once = true`
`;;fresh = true`
`;;set = [{ a = 2 }, { b = 3 }]`"]),
    ] },
    Feature { name: "settings", rules: &[
        ("setting", &[
            "b = `[0, 3];{ min = 0, max = 2 };{ min = -500, max = 500 };{ min = 0.0, max = 1.5 };'any'`",
            "flag = `[true];'any'`", "word = `['y'];'any'`",
        ]),
        ("step", &["<<set $b = 2>>", "<<set $c = 6 % $b>>", "@words"]),
        ("test", &["($b @compares @digit)", "($word == \"y\")"]),
    ] },
    // A comment is followed by a line that shows just when it is broken.
    Feature { name: "assertions", rules: &[
        ("statement", &[
            "// inkcheck: assert $a < 2\n<<if not ($a < 2)>>\n@words\n<<endif>>",
            "// inkcheck: assert $b != $c\n<<if $b == $c>>\n@words\n<<endif>>",
        ]),
        ("assertion", &["`;at choices: ;at endings: `@variable <= @digit"]),
    ] },
];

#[rustfmt::skip]
const NODES: &[(&str, &str)] = &[
    ("Aside", "title: Aside\n---\n@words\n`;@option`\n<<if @condition>>\n<<`return;stop`>>\n<<endif>>\n@step\n==="),
    ("Group", "title: Group\nwhen: `always;once;@condition`\n---\n@words\n@step\n===\n\
        title: Group\nwhen: `;once if `@condition\n---\n@words\n==="),
];

#[rustfmt::skip]
const DECLARATIONS: &[(&str, &str)] = &[
    ("rich", "<<declare $rich = $a + $b > 2>>"),
    ("a", "<<declare $a = 0>>"), ("b", "<<declare $b = 1>>"), ("c", "<<declare $c = 0>>"),
    ("flag", "<<declare $flag = false>>"), ("fuel", "<<declare $fuel = 0>>"),
    ("word", "<<declare $word = \"N1\">>"), ("price", "<<declare $price = 0>>"),
    ("most", "<<declare $most = 16777214>>"),
    ("mood", "<<enum Mood>>\n<<case Calm>>\n<<case Cross>>\n<<case Glad>>\n<<endenum>>\n<<declare $mood = Mood.Calm>>"),
];
