//! What the machine calls back for: Yarn's text, and the functions that it has no operator for.

use super::format::format;
use crate::language::yarn::{program as yarn, text};
use crate::machine::{self, Binary, Demand, Heap, Op, Type, Unary, Value, Verbatim};

pub const VERBATIM: Verbatim = Verbatim {
    line: |text, values, heap| text::compose(text, &shown(values, heap)),
    command: |text, values, heap| text::substitute(text, &shown(values, heap)),
};

/// In the order of [`TABLE`].
#[derive(Clone, Copy)]
pub enum Native {
    String,
    Number,
    Bool,
    RoundPlaces,
    Format,
}

impl Native {
    pub const fn op(self) -> Op {
        match self {
            Self::String | Self::Number | Self::Bool => Op::Unary(Unary::Native(self as u8)),
            Self::RoundPlaces | Self::Format => Op::Binary(Binary::Native(self as u8)),
        }
    }
}

pub static TABLE: [machine::Native; 5] = [
    machine::Native {
        apply: |[value, _], heap| Some(heap.add_text(&text::show(&plain(value, heap)))),
        returns: Type::Text,
        demand: None,
    },
    machine::Native {
        apply: to_number,
        returns: Type::Float,
        demand: Some(Demand {
            operand: 0,
            text: "`number` needs text that is a number",
        }),
    },
    machine::Native {
        apply: to_bool,
        returns: Type::Bool,
        demand: Some(Demand {
            operand: 0,
            text: "`bool` needs the text \"true\" or \"false\"",
        }),
    },
    machine::Native {
        apply: round_places,
        returns: Type::Float,
        demand: Some(Demand {
            operand: 1,
            text: "`round_places` needs from 0 to 15 places",
        }),
    },
    machine::Native {
        apply: |[pattern, value], heap| {
            let pattern = text::show(&plain(pattern, heap));
            let formatted = format(&pattern, &plain(value, heap))?;
            Some(heap.add_text(&formatted))
        },
        returns: Type::Text,
        demand: Some(Demand {
            operand: 0,
            text: "`format` needs a pattern that suits its one value, such as \"{0:F2}\"",
        }),
    },
];

fn plain(value: Value, heap: &Heap) -> yarn::Value {
    match value {
        Value::Bool(flag) => yarn::Value::Bool(flag),
        Value::Text(id) => yarn::Value::String(heap.text(id).to_owned()),
        _ => yarn::Value::Number(value.number().unwrap_or(0.0) as f32),
    }
}

fn shown(values: &[Value], heap: &Heap) -> Vec<String> {
    let show = |&value| text::show(&plain(value, heap));
    values.iter().map(show).collect()
}

fn to_number([value, _]: [Value; 2], heap: &mut Heap) -> Option<Value> {
    let Value::Text(id) = value else {
        return Some(Value::float(value.number()? as f32));
    };
    let text = heap.text(id).trim();
    // Commas may group the digits before the point, and only Rust reads `inf`.
    let (whole, rest) = text.split_at(text.find(['.', 'e', 'E']).unwrap_or(text.len()));
    let unsigned = whole.trim_start_matches(['+', '-']);
    if unsigned.starts_with(',') || unsigned.eq_ignore_ascii_case("inf") {
        return None;
    }
    let number = (whole.replace(',', "") + rest).parse().ok()?;
    Some(Value::float(number))
}

fn to_bool([value, _]: [Value; 2], heap: &mut Heap) -> Option<Value> {
    Some(Value::Bool(match value {
        Value::Text(id) => heap.text(id).trim().to_ascii_lowercase().parse().ok()?,
        _ => value.number()? != 0.0,
    }))
}

fn round_places([number, places]: [Value; 2], _: &mut Heap) -> Option<Value> {
    let places = places.number()?.round_ties_even();
    let (number, scale) = (number.number()?, 10_f64.powi(places as i32));
    let rounded = (number * scale).round_ties_even() / scale;
    (0.0..=15.0)
        .contains(&places)
        .then(|| Value::float(rounded as f32))
}
