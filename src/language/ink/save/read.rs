//! Reads a save as `state.LoadJson()` does, with its approximations.

use std::rc::Rc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Map, Value as Json};

use super::code::{Code, Pointer};
use super::list::List;
use super::output::{Output, Piece};
use super::state::{Choice, DEFAULT_FLOW, Flow, Frame, FrameType, Source, State, Thread};
use super::value::Value;
use super::write::SAVE_VERSION;

const OLDEST_SAVE_VERSION: i64 = 8;

const VERSION_KEY: &str = "inkSaveVersion";

pub fn is_save(text: &str) -> bool {
    serde_json::from_str::<Json>(text).is_ok_and(|json| json.get(VERSION_KEY).is_some())
}

pub fn parse(text: &str) -> Result<Json> {
    ensure!(!text.trim().is_empty(), "it is empty");
    serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => anyhow!("it is cut short, so the save is damaged"),
        false => anyhow!("it is not valid JSON, so it is damaged or no ink save: {error}"),
    })
}

/// Gives the state and the warnings.
pub fn read(code: &Code, save: &Json) -> Result<(State, Vec<String>)> {
    match save.get(VERSION_KEY).and_then(Json::as_i64) {
        None if save.get("inkVersion").is_some() => bail!("it is a compiled story, not a save"),
        None => bail!(
            "it is no ink save, since it has no `{VERSION_KEY}`. Give the text of `state.ToJson()` alone"
        ),
        Some(version @ ..OLDEST_SAVE_VERSION) => bail!(
            "its format, {version}, is too old: ink loads saves from format {OLDEST_SAVE_VERSION} on"
        ),
        Some(version) if version > SAVE_VERSION => bail!(
            "it was saved by a newer ink, in format {version}; inkcheck knows formats up to {SAVE_VERSION}"
        ),
        Some(_) => {}
    }
    let mut reader = Reader {
        code,
        warnings: Vec::new(),
    };
    Ok((reader.state(save)?, reader.warnings))
}

pub fn approximated(code: &Code, path: &str, found: Option<Pointer>) -> String {
    match found.map_or("", |it| &*code.paths[it.container]) {
        "" => format!("the story has no `{path}`, so its top stands in"),
        nearest => format!("the story has no `{path}`, so `{nearest}` stands in"),
    }
}

struct Reader<'c> {
    code: &'c Code<'c>,
    warnings: Vec<String>,
}

fn damaged(key: &str, kind: &str) -> anyhow::Error {
    anyhow!("the save is damaged: `{key}` is missing, or isn't {kind}")
}

fn table<'j>(json: &'j Json, key: &str) -> Result<&'j Map<String, Json>> {
    json[key]
        .as_object()
        .ok_or_else(|| damaged(key, "an object"))
}

fn array<'j>(json: &'j Json, key: &str) -> Result<&'j Vec<Json>> {
    json[key].as_array().ok_or_else(|| damaged(key, "an array"))
}

fn text<'j>(json: &'j Json, key: &str) -> Result<&'j str> {
    json[key].as_str().ok_or_else(|| damaged(key, "text"))
}

fn whole(json: &Json, key: &str) -> Result<i32> {
    let number = json.as_i64().and_then(|number| number.try_into().ok());
    number.ok_or_else(|| damaged(key, "a whole number"))
}

fn number(json: &Json, key: &str) -> Result<i32> {
    whole(&json[key], key)
}

impl Reader<'_> {
    fn state(&mut self, save: &Json) -> Result<State> {
        let code = self.code;
        let mut state = State::blank(code);
        if save.get("flows").is_some() {
            for (name, flow) in table(save, "flows")? {
                state.others.push(self.flow(name, flow, "callstack")?);
            }
            let is_current =
                |flow: &Flow| state.others.len() == 1 || save["currentFlowName"] == *flow.name;
            let current = state.others.iter().position(is_current);
            let current = current.ok_or_else(|| damaged("currentFlowName", "one of its flows"))?;
            state.flow = state.others.remove(current);
        } else {
            state.flow = self.flow(DEFAULT_FLOW, save, "callstackThreads")?;
        }
        for (name, saved) in table(save, "variablesState")? {
            if let Some(global) = code.globals.get_index_of(&**name) {
                Rc::make_mut(&mut state.globals)[global] = value(saved, name)?;
            }
        }
        let stack = array(save, "evalStack")?.iter();
        state.stack = stack
            .map(|it| value(it, "evalStack"))
            .collect::<Result<_>>()?;
        let mut strays = <[Vec<_>; 2]>::default();
        for (kind, key) in ["visitCounts", "turnIndices"].into_iter().enumerate() {
            for (path, saved) in table(save, key)? {
                let saved = whole(saved, path)?;
                let id = code.container_at(path);
                match (id, id.map(|id| code.index.container(id)), kind) {
                    (Some(id), Some(it), 0) if it.counts_visits => {
                        state.count_mut(id).visits = saved
                    }
                    (Some(id), Some(it), 1) if it.counts_turns => {
                        state.count_mut(id).turn = Some(saved)
                    }
                    _ => strays[kind].push((path.clone(), saved)),
                }
            }
        }
        state.strays = Rc::new(strays);
        (state.turn, state.seed) = (number(save, "turnIdx")?, number(save, "storySeed")?);
        state.previous_random = number(save, "previousRandom").unwrap_or(0);
        Ok(state)
    }

    fn flow(&mut self, name: &str, json: &Json, key: &str) -> Result<Flow> {
        let threads = array(&json[key], "threads")?.iter();
        let mut waiting = threads
            .map(|it| self.thread(it))
            .collect::<Result<Vec<_>>>()?;
        let mut choices = Vec::new();
        for choice in array(json, "currentChoices")? {
            let number = number(choice, "originalThreadIndex")?;
            let thread = match waiting.iter().find(|it| it.number == number) {
                Some(running) => running.clone(),
                None => self.thread(
                    (json["choiceThreads"].get(number.to_string()))
                        .ok_or_else(|| damaged("choiceThreads", "complete"))?,
                )?,
            };
            let tags = choice["tags"].as_array().into_iter().flatten();
            choices.push(Rc::new(Choice {
                text: text(choice, "text")?.into(),
                tags: tags.filter_map(Json::as_str).map(String::from).collect(),
                source: Source::Loaded(text(choice, "originalChoicePath")?.into()),
                target: text(choice, "targetPath")?.into(),
                // inkjs keeps this, and C# doesn't.
                is_fallback: choice["isInvisibleDefault"] == true,
                thread,
            }));
        }
        let output = array(json, "outputStream")?.iter().map(piece);
        Ok(Flow {
            name: name.into(),
            thread: waiting.pop().ok_or_else(|| damaged("threads", "filled"))?,
            waiting,
            thread_counter: number(&json[key], "threadCounter")?,
            output: Output(output.collect::<Result<_>>()?),
            choices,
        })
    }

    fn thread(&mut self, json: &Json) -> Result<Thread> {
        let frames = array(json, "callstack")?.iter();
        let mut callers = frames
            .map(|it| self.frame(it))
            .collect::<Result<Vec<_>>>()?;
        let mut previous = None;
        if let Some(path) = json["previousContentObject"].as_str() {
            let (pointer, is_exact) = self.code.locate(path).with_context(|| {
                let knot = path.split('.').next().unwrap_or(path);
                format!("it was saved in `{knot}`, which this story lacks: it is of another story, or of another version")
            })?;
            self.note(is_exact, path, pointer);
            previous = pointer;
        }
        Ok(Thread {
            number: number(json, "threadIndex")?,
            frame: callers
                .pop()
                .ok_or_else(|| damaged("callstack", "filled"))?,
            callers,
            previous,
        })
    }

    fn frame(&mut self, json: &Json) -> Result<Frame> {
        let kind = match number(json, "type")? {
            0 => FrameType::Tunnel,
            1 => FrameType::Function,
            2 => FrameType::CalledByGame,
            _ => return Err(damaged("type", "0, 1 or 2")),
        };
        let mut frame = Frame::new(kind, None);
        if let Some(path) = json["cPath"].as_str() {
            let (found, at) = (self.code.find(path), number(json, "idx")?.max(-1));
            frame.pointer = found.container.map(|container| Pointer { container, at });
            self.note(found.is_exact, path, frame.pointer);
        }
        frame.in_logic = json["exp"]
            .as_bool()
            .ok_or_else(|| damaged("exp", "true or false"))?;
        for (name, saved) in json["temp"].as_object().into_iter().flatten() {
            Rc::make_mut(&mut frame.temps).push(((**name).into(), value(saved, name)?));
        }
        Ok(frame)
    }

    fn note(&mut self, is_exact: bool, path: &str, found: Option<Pointer>) {
        if !is_exact {
            let warning = format!("on loading: {}", approximated(self.code, path, found));
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }
}

fn piece(json: &Json) -> Result<Piece> {
    Ok(match json.as_str() {
        Some("<>") => Piece::Glue,
        Some("str") => Piece::BeginString,
        Some("#") => Piece::BeginTag,
        Some("/#") => Piece::EndTag,
        _ => match value(json, "outputStream")? {
            Value::Text(text) => Piece::Text(text, None),
            Value::Tag(text) => Piece::Tag(text),
            other => Piece::Other(other),
        },
    })
}

fn value(json: &Json, key: &str) -> Result<Value> {
    let field = |name| json[name].as_str();
    Ok(match json {
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) if number.is_f64() => {
            Value::float(number.as_f64().unwrap_or(0.0) as f32)
        }
        Json::Number(_) => Value::Int(whole(json, key)?),
        Json::String(text) if text == "void" => Value::Void,
        Json::String(text) if text == "\n" => Value::Text("\n".into()),
        Json::String(text) if text.starts_with('^') => Value::Text(text[1..].into()),
        _ if let Some(path) = field("^->") => Value::Target(path.into()),
        _ if let Some(text) = field("#") => Value::Tag(text.into()),
        _ if let Some(name) = field("^var") => {
            Value::Reference(name.into(), number(json, "ci").unwrap_or(-1))
        }
        _ if let Some(items) = json["list"].as_object() => {
            let items = items
                .iter()
                .map(|(name, number)| Ok((&**name, whole(number, name)?)));
            let origins = json["origins"].as_array().into_iter().flatten();
            let items = items.collect::<Result<Vec<_>>>()?;
            Value::list(List::named(
                items.into_iter(),
                origins.filter_map(Json::as_str),
            ))
        }
        _ => return Err(damaged(key, "a value of ink's")),
    })
}
