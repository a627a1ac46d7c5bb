//! What one file of a game says, in a form that is the same for every language and format.

use rustc_hash::FxHashSet;

#[derive(Debug, Default)]
pub struct Facts {
    pub functions: Vec<Function>,
    pub writes: Vec<Write>,
    pub calls: Vec<Call>,
    pub enums: Vec<Enum>,
    /// Its string literals, and the values of its scenes and tables.
    pub strings: Vec<Str>,
    /// The names that it uses as values, and not only to call.
    pub mentioned: FxHashSet<String>,
    /// The names in parts that couldn't be parsed.
    pub garbled: FxHashSet<String>,
    /// The files that a scene refers to, by guid or by path, each with its line.
    pub references: Vec<(String, u32)>,
}

/// An index into [`Facts::functions`]. Fields and globals have none.
pub type Scope = Option<usize>;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Expr {
    /// An index into [`Facts::strings`].
    Str(usize),
    Number(f64),
    Bool(bool),
    Name(String, Scope),
    Member(Box<Self>, String),
    /// An index into [`Facts::calls`].
    Call(usize),
    /// An index into [`Facts::functions`].
    Function(usize),
    /// Texts, one after another, on this line.
    Join(Vec<Self>, u32),
    /// A format string with its values.
    Format(Box<Self>, Vec<Self>, u32),
    /// Any of these. A collection stands for its items.
    Either(Vec<Self>),
    #[default]
    Unknown,
}

impl Expr {
    /// The last name in `a.b.c`.
    pub fn last_name(&self) -> Option<&str> {
        match self {
            Self::Name(name, _) | Self::Member(_, name) => Some(name),
            _ => None,
        }
    }
}

#[derive(Debug, Default)]
pub struct Function {
    pub name: String,
    pub parent: Scope,
    pub parameters: Vec<Parameter>,
    pub results: Vec<Expr>,
    pub result_type: String,
    /// C#'s attributes, each with its first argument.
    pub attributes: Vec<(String, Option<Expr>)>,
    /// It stands for the accessors of a property.
    pub is_property: bool,
    pub line: u32,
}

#[derive(Debug, Default)]
pub struct Parameter {
    pub name: String,
    pub declared_type: String,
    pub default: Option<Expr>,
    pub is_rest: bool,
}

#[derive(Debug)]
pub struct Write {
    pub name: String,
    pub kind: WriteKind,
    pub scope: Scope,
    pub declared_type: String,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteKind {
    Declaration,
    Constant,
    Assignment,
    /// To a field of some object, or a key of a table.
    Member,
}

/// Reading `a[k]` is a call of [`Call::INDEX`], and writing it one of [`Call::STORE`].
#[derive(Debug, Default)]
pub struct Call {
    pub name: String,
    pub receiver: Option<Expr>,
    /// The source of the receiver, in lower case.
    pub receiver_text: String,
    pub arguments: Vec<Expr>,
    /// For each argument, the parameter that it names.
    pub labels: Vec<Option<String>>,
    pub type_arguments: Vec<String>,
    pub scope: Scope,
    /// It may be skipped when its function runs.
    pub is_conditional: bool,
    pub line: u32,
}

impl Call {
    pub const INDEX: &str = "[]";
    pub const STORE: &str = "[]=";
    /// The `receiver_text` of ink's variables, under any name.
    pub const VARIABLES: &str = "variablesState";
}

#[derive(Debug)]
pub struct Enum {
    pub name: String,
    /// Indices into [`Facts::strings`].
    pub variants: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Str {
    pub text: String,
    /// The field, key or column that holds it, in data.
    pub key: String,
    pub role: Role,
    /// Absent in a binary file.
    pub line: Option<u32>,
    /// The assets that the same object of a scene refers to.
    pub assets: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    #[default]
    Code,
    /// In code, where it can't be a name for the story: in a log, or handed to the engine.
    Inert,
    Compared,
    Variant,
    /// A field of a scene or an asset.
    Field,
    /// The start node of a runner that doesn't start by itself.
    Dormant,
    /// The name of an object in a scene.
    Label,
    /// In a table of the game's own.
    Data,
    Binary,
}

impl Facts {
    /// Keeps a value of a scene or a table, if it could be a name or a part of one.
    pub fn add_value(&mut self, key: &str, text: &str, role: Role, line: Option<u32>) {
        let text = text.trim();
        if could_be_name(text) {
            self.strings.push(Str {
                text: text.into(),
                key: key.into(),
                role,
                line,
                assets: Vec::new(),
            });
        } else if let Some(line) = line.filter(|_| names_story_file(text)) {
            self.references.push((text.into(), line));
        }
    }

    /// Yarn Spinner's runner has a start node even where it is set not to use it.
    pub fn put_start_to_sleep(&mut self, first: usize) {
        let is_start = |value: &&mut Str| same_key(&value.key, "startNode");
        self.strings[first..]
            .iter_mut()
            .filter(is_start)
            .for_each(|value| value.role = Role::Dormant);
    }
}

pub fn is_auto_start(key: &str) -> bool {
    same_key(key, "autoStart") || same_key(key, "startAutomatically")
}

pub fn names_story_file(text: &str) -> bool {
    !text.contains('\n')
        && [".ink", ".json", ".yarn", ".yarnproject", ".yarnc"]
            .iter()
            .any(|end| text.ends_with(end))
}

pub fn could_be_name(text: &str) -> bool {
    text.len() <= 200
        && text.chars().any(char::is_alphabetic)
        && text
            .chars()
            .all(|letter| letter.is_alphanumeric() || "_.$".contains(letter))
}

/// Serializers change the case of a field's name, and add or drop its underscores.
pub fn key_bytes(key: &str) -> impl Iterator<Item = u8> + '_ {
    key.bytes()
        .filter(|&byte| byte != b'_')
        .map(|byte| byte.to_ascii_lowercase())
}

pub fn same_key(one: &str, other: &str) -> bool {
    key_bytes(one).eq(key_bytes(other))
}
