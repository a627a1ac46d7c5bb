//! The protobuf messages of a `.yarnc`. Messages of the same shape share a type.

use prost::{Message, Oneof};

#[derive(Clone, PartialEq, Message)]
pub struct Program {
    /// A map on the wire. As a list it keeps the order of the file.
    #[prost(message, repeated, tag = "2")]
    pub nodes: Vec<NodeEntry>,
    #[prost(message, repeated, tag = "3")]
    pub initial_values: Vec<ValueEntry>,
}

#[derive(Clone, PartialEq, Message)]
pub struct NodeEntry {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub node: Node,
}

#[derive(Clone, PartialEq, Message)]
pub struct Node {
    /// Read only to tell that the file is of version 2.
    #[prost(bytes = "vec", repeated, tag = "2")]
    pub version_2_instructions: Vec<Vec<u8>>,
    #[prost(message, repeated, tag = "6")]
    pub headers: Vec<Header>,
    #[prost(message, repeated, tag = "7")]
    pub instructions: Vec<Instruction>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Header {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct ValueEntry {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub operand: Operand,
}

#[derive(Clone, PartialEq, Message)]
pub struct Operand {
    #[prost(oneof = "Value", tags = "1, 2, 3")]
    pub value: Option<Value>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Value {
    #[prost(string, tag = "1")]
    String(String),
    #[prost(bool, tag = "2")]
    Bool(bool),
    #[prost(float, tag = "3")]
    Number(f32),
}

#[derive(Clone, PartialEq, Message)]
pub struct Instruction {
    /// `None` for an instruction from a later version.
    #[prost(
        oneof = "Op",
        tags = "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23"
    )]
    pub op: Option<Op>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Op {
    #[prost(message, tag = "1")]
    Goto(Target),
    #[prost(message, tag = "2")]
    GotoPeeked(Empty),
    #[prost(message, tag = "3")]
    ShowLine(Counted),
    #[prost(message, tag = "4")]
    RunCommand(Counted),
    #[prost(message, tag = "5")]
    AddOption(OptionOffer),
    #[prost(message, tag = "6")]
    ShowOptions(Empty),
    #[prost(message, tag = "7")]
    PushString(Text),
    #[prost(message, tag = "8")]
    PushNumber(Number),
    #[prost(message, tag = "9")]
    PushBool(Truth),
    #[prost(message, tag = "10")]
    GotoIfFalse(Target),
    #[prost(message, tag = "11")]
    Pop(Empty),
    #[prost(message, tag = "12")]
    Call(Text),
    #[prost(message, tag = "13")]
    Load(Text),
    #[prost(message, tag = "14")]
    Store(Text),
    #[prost(message, tag = "15")]
    Stop(Empty),
    #[prost(message, tag = "16")]
    Jump(Text),
    #[prost(message, tag = "17")]
    JumpToPeeked(Empty),
    #[prost(message, tag = "18")]
    Detour(Text),
    #[prost(message, tag = "19")]
    DetourToPeeked(Empty),
    #[prost(message, tag = "20")]
    Return(Empty),
    #[prost(message, tag = "21")]
    AddLineCandidate(LineOffer),
    #[prost(message, tag = "22")]
    AddNodeCandidate(NodeOffer),
    #[prost(message, tag = "23")]
    SelectCandidate(Empty),
}

#[derive(Clone, PartialEq, Message)]
pub struct Empty {}

#[derive(Clone, PartialEq, Message)]
pub struct Target {
    #[prost(uint32, tag = "1")]
    pub target: u32,
}

#[derive(Clone, PartialEq, Message)]
pub struct Text {
    #[prost(string, tag = "1")]
    pub text: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct Number {
    #[prost(float, tag = "1")]
    pub number: f32,
}

#[derive(Clone, PartialEq, Message)]
pub struct Truth {
    #[prost(bool, tag = "1")]
    pub truth: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct Counted {
    #[prost(string, tag = "1")]
    pub text: String,
    #[prost(uint32, tag = "2")]
    pub substitutions: u32,
}

#[derive(Clone, PartialEq, Message)]
pub struct OptionOffer {
    #[prost(string, tag = "1")]
    pub line: String,
    #[prost(uint32, tag = "2")]
    pub target: u32,
    #[prost(uint32, tag = "3")]
    pub substitutions: u32,
    #[prost(bool, tag = "4")]
    pub conditional: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct LineOffer {
    #[prost(string, tag = "1")]
    pub line: String,
    #[prost(uint32, tag = "2")]
    pub complexity: u32,
    #[prost(uint32, tag = "3")]
    pub target: u32,
}

#[derive(Clone, PartialEq, Message)]
pub struct NodeOffer {
    #[prost(string, tag = "1")]
    pub node: String,
    #[prost(uint32, tag = "2")]
    pub target: u32,
}
