//! Writes a state as `state.ToJson()` does.

use serde_json::{Map, Value as Json, json};

use super::code::Code;
use super::output::Piece;
use super::state::{Choice, Flow, Frame, Source, State, Thread};
use super::value::Value;
use crate::machine::print_float;

/// The format of ink 1.1 and 1.2.
pub const SAVE_VERSION: i64 = 10;

const STORY_VERSION: i64 = 21;

pub fn write(code: &Code, state: &State) -> Json {
    let flows = state.others.iter().chain([&state.flow]);
    let flows: Map<_, _> = flows
        .map(|it| (it.name.to_string(), flow(code, it)))
        .collect();
    let globals = code
        .globals
        .iter()
        .zip(state.globals.iter())
        .zip(&code.defaults);
    let changed = globals.filter(|((_, now), default)| !now.is_like(default));
    let variables: Map<_, _> = changed
        .map(|((name, now), _)| (name.to_string(), value(now)))
        .collect();
    let [mut visits, mut turns] = [0, 1].map(|kind| {
        let strays = state.strays[kind].iter();
        Map::from_iter(strays.map(|(path, number)| (path.clone(), Json::from(*number))))
    });
    for (id, path) in code.paths.iter().enumerate() {
        let (container, count) = (code.index.container(id), state.count(id));
        if container.counts_visits && count.visits != 0 {
            visits.insert(path.to_string(), count.visits.into());
        }
        if let Some(turn) = count.turn.filter(|_| container.counts_turns) {
            turns.insert(path.to_string(), turn.into());
        }
    }
    object([
        ("flows", flows.into()),
        ("currentFlowName", (*state.flow.name).into()),
        ("variablesState", variables.into()),
        ("evalStack", state.stack.iter().map(value).collect()),
        ("visitCounts", visits.into()),
        ("turnIndices", turns.into()),
        ("turnIdx", state.turn.into()),
        ("storySeed", state.seed.into()),
        ("previousRandom", state.previous_random.into()),
        ("inkSaveVersion", SAVE_VERSION.into()),
        ("inkFormatVersion", STORY_VERSION.into()),
    ])
}

/// Leaves out what is null.
fn object<const N: usize>(fields: [(&str, Json); N]) -> Json {
    let given = fields.into_iter().filter(|field| !field.1.is_null());
    Json::Object(given.map(|(key, value)| (key.into(), value)).collect())
}

fn unless_empty(fields: Map<String, Json>) -> Json {
    (!fields.is_empty()).then_some(fields).into()
}

fn flow(code: &Code, flow: &Flow) -> Json {
    let running = || flow.waiting.iter().chain([&flow.thread]);
    let own = flow.choices.iter().map(|choice| &choice.thread);
    let own = own.filter(|it| running().all(|other| other.number != it.number));
    let mut shown = 0..;
    let choices = flow.choices.iter().map(|it| {
        let index = (!it.is_fallback).then(|| shown.next()).flatten();
        choice(code, it, index.unwrap_or(0))
    });
    let threads = object([
        ("threads", running().map(|it| thread(code, it)).collect()),
        ("threadCounter", flow.thread_counter.into()),
    ]);
    let own = own.map(|it| (it.number.to_string(), thread(code, it)));
    object([
        ("callstack", threads),
        ("outputStream", flow.output.0.iter().map(piece).collect()),
        ("choiceThreads", unless_empty(own.collect())),
        ("currentChoices", choices.collect()),
    ])
}

fn choice(code: &Code, choice: &Choice, index: i32) -> Json {
    let source = match &choice.source {
        Source::Offered(at) => code.path_of(*at),
        Source::Loaded(path) => path.clone(),
    };
    object([
        ("text", (*choice.text).into()),
        ("index", index.into()),
        ("originalChoicePath", source.into()),
        ("originalThreadIndex", choice.thread.number.into()),
        ("targetPath", (*choice.target).into()),
        (
            "tags",
            (!choice.tags.is_empty())
                .then(|| choice.tags.clone())
                .into(),
        ),
    ])
}

fn thread(code: &Code, thread: &Thread) -> Json {
    object([
        (
            "callstack",
            thread.frames().map(|it| frame(code, it)).collect(),
        ),
        ("threadIndex", thread.number.into()),
        (
            "previousContentObject",
            thread.previous.map(|it| code.path_of(it)).into(),
        ),
    ])
}

fn frame(code: &Code, frame: &Frame) -> Json {
    let temps = frame
        .temps
        .iter()
        .map(|(name, held)| (name.to_string(), value(held)));
    object([
        (
            "cPath",
            frame.pointer.map(|it| &*code.paths[it.container]).into(),
        ),
        ("idx", frame.pointer.map(|it| it.at).into()),
        ("exp", frame.in_logic.into()),
        ("type", (frame.kind as i32).into()),
        ("temp", unless_empty(temps.collect())),
    ])
}

fn piece(piece: &Piece) -> Json {
    match piece {
        Piece::Text(text, _) => value(&Value::Text(text.clone())),
        Piece::Tag(text) => value(&Value::Tag(text.clone())),
        Piece::Other(other) => value(other),
        Piece::Glue => "<>".into(),
        Piece::BeginString => "str".into(),
        Piece::BeginTag => "#".into(),
        Piece::EndTag => "/#".into(),
    }
}

fn value(value: &Value) -> Json {
    match value {
        Value::Void => "void".into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => (*number).into(),
        Value::Float(bits) => match f32::from_bits(*bits) {
            // JSON has no such numbers, so the runtime writes the nearest that it has.
            number if number.is_nan() => 0.0,
            number if number.is_infinite() => 3.4e38_f64.copysign(number.into()),
            number => print_float(number).parse().unwrap_or(f64::from(number)),
        }
        .into(),
        Value::Text(text) if &**text == "\n" => "\n".into(),
        Value::Text(text) => format!("^{text}").into(),
        Value::Target(path) => json!({ "^->": &**path }),
        Value::Reference(name, depth) => json!({ "^var": &**name, "ci": depth }),
        Value::Tag(text) => json!({ "#": &**text }),
        Value::List(list) => {
            let items = list
                .entries
                .iter()
                .map(|it| (it.full_name(), Json::from(it.number)));
            let has_origins = !list.remembered.is_empty() && !list.is_nameless;
            let origins =
                has_origins.then(|| Json::from_iter(list.remembered.iter().map(|it| &**it)));
            object([
                ("list", Json::Object(items.collect())),
                ("origins", origins.into()),
            ])
        }
    }
}
