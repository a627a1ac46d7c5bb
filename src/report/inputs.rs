//! Inputs and values as JSON.

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::machine::play::{Delay, Input, Literal};

pub fn write_inputs(inputs: &[Input]) -> Vec<Value> {
    inputs.iter().map(write_input).collect()
}

fn write_input(input: &Input) -> Value {
    let with = |key: &str, name: &str, arguments: &[Literal]| match arguments {
        [] => json!({ key: name }),
        _ => json!({ key: name, "with": arguments.iter().map(write_literal).collect::<Vec<_>>() }),
    };
    match input {
        Input::Choice(index) => json!(index),
        Input::ChoiceText(text) => json!(text),
        Input::Random(number) if number.fract() == 0.0 => json!({ "random": *number as i64 }),
        Input::Random(number) => {
            json!({ "random": write_literal(&Literal::Float(*number as f32)) })
        }
        Input::Shuffle(branch) => json!({ "shuffle": branch }),
        Input::ListItem(name) => json!({ "list": name }),
        Input::External(result) => json!({ "external": result.as_ref().map(write_literal) }),
        Input::Pick(member) => json!({ "pick": member }),
        Input::Skip => json!({ "skip": true }),
        Input::Enter(name, arguments) => with("enter", name, arguments),
        Input::Call(name, arguments) => with("call", name, arguments),
        Input::Fresh => json!({ "fresh": true }),
        Input::Flow(name) => json!({ "flow": name }),
        Input::After(delay, deed) => {
            let mut input = write_input(deed);
            input["after"] = delay.lines.into();
            if delay.breaks > 0 {
                input["breaks"] = delay.breaks.into();
            }
            input
        }
        Input::Set(values, delay) => {
            let values: serde_json::Map<_, _> = values
                .iter()
                .map(|(name, value)| (name.clone(), write_literal(value)))
                .collect();
            let mut input = json!({ "set": values });
            for (key, count) in [("after", delay.lines), ("breaks", delay.breaks)] {
                if count > 0 {
                    input[key] = count.into();
                }
            }
            input
        }
    }
}

pub fn write_literal(literal: &Literal) -> Value {
    match literal {
        Literal::Nothing => Value::Null,
        Literal::Bool(flag) => json!(flag),
        Literal::Int(number) => json!(number),
        // By way of its shortest digits, so that 0.1 doesn't become 0.10000000149.
        Literal::Float(number) => json!(number.to_string().parse::<f64>().ok()),
        Literal::Text(text) => json!(text),
        Literal::List(names) => json!({ "list": names }),
        Literal::Divert(name) => json!({ "divert": name }),
    }
}

pub fn parse_inputs(items: &[Value]) -> Result<Vec<Input>> {
    let parse = |(index, item)| {
        parse_input(item).with_context(|| format!("input {} ({item}) can't be used", index + 1))
    };
    items.iter().enumerate().map(parse).collect()
}

fn parse_input(item: &Value) -> Result<Input> {
    let index = |value: &Value| {
        value
            .as_u64()
            .and_then(|n| u32::try_from(n).ok())
            .context("it needs a whole number from 0")
    };
    let name = |value: &Value| {
        value
            .as_str()
            .map(str::to_owned)
            .context("it needs a name in quotes")
    };
    let object = match item {
        Value::String(text) => return Ok(Input::ChoiceText(text.clone())),
        Value::Object(object) => object,
        _ => return Ok(Input::Choice(index(item)? as usize)),
    };
    let has_any = |keys: &[&str]| keys.iter().any(|&key| object.contains_key(key));
    let mut keys = object.iter().filter(|(key, _)| match key.as_str() {
        "after" | "breaks" => !has_any(&["set", "enter", "call", "fresh"]),
        "with" => !has_any(&["enter", "call"]),
        _ => true,
    });
    let (Some((key, value)), None) = (keys.next(), keys.next()) else {
        bail!("it needs exactly one key, such as \"random\" or \"enter\"");
    };
    let delay = Delay {
        lines: object.get("after").map_or(Ok(0), index)?,
        breaks: object.get("breaks").map_or(Ok(0), index)?,
    };
    let timed = |deed| match has_any(&["after", "breaks"]) {
        true => Input::After(delay, Box::new(deed)),
        false => deed,
    };
    let arguments = || match object.get("with") {
        Some(with) => with
            .as_array()
            .context("\"with\" needs an array of values")?
            .iter()
            .map(parse_literal)
            .collect(),
        None => Ok(Vec::new()),
    };
    Ok(match key.as_str() {
        "random" => Input::Random(value.as_f64().context("it needs a number")?),
        "shuffle" => Input::Shuffle(index(value)?),
        "list" => Input::ListItem(name(value)?),
        "external" => Input::External(
            Some(parse_literal(value)?).filter(|result| *result != Literal::Nothing),
        ),
        "pick" => Input::Pick(index(value)?),
        "skip" if *value == true => Input::Skip,
        "fresh" if *value == true => timed(Input::Fresh),
        "skip" | "fresh" => bail!("it needs the value true"),
        "enter" => timed(Input::Enter(name(value)?, arguments()?)),
        "call" => timed(Input::Call(name(value)?, arguments()?)),
        "flow" => Input::Flow(name(value)?),
        "set" => {
            let values = value
                .as_object()
                .context("it needs names and values, like {\"gold\": 3}")?
                .iter();
            let values = values.map(|(name, value)| Ok((name.clone(), parse_literal(value)?)));
            Input::Set(values.collect::<Result<_>>()?, delay)
        }
        _ => bail!(
            "the keys are random, shuffle, list, external, pick, skip, enter, call, fresh, flow and set"
        ),
    })
}

fn parse_literal(value: &Value) -> Result<Literal> {
    let names = |items: &Vec<Value>| {
        items
            .iter()
            .map(|item| item.as_str().map(str::to_owned))
            .collect::<Option<Vec<_>>>()
    };
    Ok(match value {
        Value::Null => Literal::Nothing,
        Value::Bool(flag) => Literal::Bool(*flag),
        Value::Number(number) if number.is_f64() => {
            Literal::Float(number.as_f64().unwrap_or(0.0) as f32)
        }
        Value::Number(number) => Literal::Int(
            number
                .as_i64()
                .and_then(|n| n.try_into().ok())
                .context("the number doesn't fit in 32 bits")?,
        ),
        Value::String(text) => Literal::Text(text.clone()),
        _ => match (
            value["list"].as_array().and_then(names),
            value["divert"].as_str(),
        ) {
            (Some(items), _) => Literal::List(items),
            (_, Some(name)) => Literal::Divert(name.to_owned()),
            _ => bail!(
                "a value is a number, text, true, false, {{\"list\": [ITEM]}} or {{\"divert\": NAME}}"
            ),
        },
    })
}
