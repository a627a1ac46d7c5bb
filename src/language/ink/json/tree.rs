//! A compiled ink story: the container tree of ink's JSON format, with a source map on its nodes.

use super::start::Start;
use crate::source::Place;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Story {
    pub root: Container,
    pub lists: Vec<ListDefinition>,
    /// The save that a check begins at. It is no part of the JSON.
    pub start: Option<Start>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ListDefinition {
    pub name: String,
    pub items: Vec<(String, i32)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Container {
    /// Every container in `named` has one.
    pub name: Option<String>,
    pub content: Vec<Node>,
    /// Children that flow enters only by a divert.
    pub named: Vec<Container>,
    pub counts_visits: bool,
    pub counts_turns: bool,
    /// A visit counts only when it enters at the first item.
    pub counts_start_only: bool,
    /// The heading, bullet or dash that made this container.
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub item: Item,
    /// The source line that made this item. A bare JSON file has none.
    pub place: Option<Place>,
    pub role: Role,
}

/// What running a node means for its source line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Logic, blank text, line ends and the text of string literals.
    #[default]
    Logic,
    /// Text that isn't blank, or the start of a tag: running it reaches its line.
    Prose,
    /// The same, in or before a choice's brackets: its line is reached when the choice is offered.
    ChoiceText,
    /// A `Nop` that stands where a watched comment does.
    Spot,
}

/// Paths are as the JSON has them: dotted, and relative when they start with a dot.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Container(Box<Container>),
    /// Text or a string value; a line end is `"\n"`.
    Text(String),
    Int(i32),
    Float(f32),
    Bool(bool),
    Void,
    Glue,
    /// Items are `list.item` with their values.
    List {
        items: Vec<(String, i32)>,
        origins: Vec<String>,
    },
    DivertTarget(String),
    VariablePointer {
        name: String,
        context: i32,
    },
    Command(Command),
    Native(Native),
    Divert {
        kind: DivertKind,
        /// A path, the name of a variable that holds one, or the name of an external.
        target: String,
        is_variable: bool,
        is_conditional: bool,
    },
    Choice {
        target: String,
        flags: ChoiceFlags,
    },
    Variable(String),
    ReadCount(String),
    Assign {
        name: String,
        is_global: bool,
        is_declaration: bool,
    },
    /// A tag as ink wrote it before 1.1.
    LegacyTag(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DivertKind {
    Plain,
    Function,
    Tunnel,
    External { arguments: u32 },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChoiceFlags {
    pub has_condition: bool,
    pub has_start_content: bool,
    pub has_choice_only_content: bool,
    pub is_fallback: bool,
    pub is_once_only: bool,
}

/// Declares an enum whose variants each have one spelling in the JSON.
macro_rules! spelled {
    ($name:ident { $($variant:ident = $spelling:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub fn spelling(self) -> &'static str {
                match self {
                    $(Self::$variant => $spelling,)*
                }
            }

            pub fn from_spelling(spelling: &str) -> Option<Self> {
                match spelling {
                    $($spelling => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

spelled!(Command {
    BeginLogic = "ev",
    EndLogic = "/ev",
    Print = "out",
    Duplicate = "du",
    Pop = "pop",
    ReturnFromFunction = "~ret",
    ReturnFromTunnel = "->->",
    BeginString = "str",
    EndString = "/str",
    BeginTag = "#",
    EndTag = "/#",
    Nop = "nop",
    ChoiceCount = "choiceCnt",
    Turns = "turn",
    TurnsSince = "turns",
    ReadCount = "readc",
    Random = "rnd",
    SeedRandom = "srnd",
    VisitIndex = "visit",
    ShuffleIndex = "seq",
    StartThread = "thread",
    Done = "done",
    End = "end",
    ListFromInt = "listInt",
    ListRange = "range",
    ListRandom = "lrnd",
});

spelled!(Native {
    Add = "+",
    Subtract = "-",
    Multiply = "*",
    Divide = "/",
    Remainder = "%",
    Negate = "_",
    Equal = "==",
    NotEqual = "!=",
    Less = "<",
    LessOrEqual = "<=",
    Greater = ">",
    GreaterOrEqual = ">=",
    Not = "!",
    And = "&&",
    Or = "||",
    Min = "MIN",
    Max = "MAX",
    Pow = "POW",
    Floor = "FLOOR",
    Ceiling = "CEILING",
    Int = "INT",
    Float = "FLOAT",
    Has = "?",
    Hasnt = "!?",
    Intersect = "L^",
    ListMin = "LIST_MIN",
    ListMax = "LIST_MAX",
    ListAll = "LIST_ALL",
    ListCount = "LIST_COUNT",
    ListValue = "LIST_VALUE",
    ListInvert = "LIST_INVERT",
});
