//! Where numbers stand in order, and how their bounds are widened.

use crate::machine::Type;

/// NaN lies just past infinity, so a range that ends there includes it.
pub const NAN_POSITION: i32 = 0x7F80_0001;

pub const INFINITY_POSITION: i32 = 0x7F80_0000;

/// From here, counting may overflow within a playthrough.
pub fn is_large(number: i32) -> bool {
    number.unsigned_abs() > 1 << 30
}

/// Where a float stands when all floats are put in order.
pub fn position(number: f32) -> i32 {
    let bits = number.to_bits() as i32;
    match bits {
        _ if number.is_nan() => NAN_POSITION,
        ..0 => bits ^ i32::MAX,
        _ => bits,
    }
}

pub fn float_at(position: i32) -> f32 {
    f32::from_bits(if position < 0 {
        position ^ i32::MAX
    } else {
        position
    } as u32)
}

/// Whether a float is finite, and further out than counting is assumed to get.
pub fn has_leapt(at: i32) -> bool {
    (i32::MAX as f32..f32::INFINITY).contains(&float_at(at).abs())
}

pub fn widen(kind: Type, before: (i32, i32), now: (i32, i32), stops: &[i32]) -> (i32, i32) {
    let is_int = kind == Type::Int;
    // A missing bound is taken to come from counting. One that may be NaN isn't.
    let now = match !is_int && now != before && (has_leapt(now.0) || has_leapt(now.1)) {
        true => (now.0, NAN_POSITION),
        false => now,
    };
    let mut stops = stops
        .iter()
        .map(|&stop| if is_int { stop } else { position(stop as f32) });
    let (lowest, highest) = match is_int {
        true => (i32::MIN, i32::MAX),
        false => (position(f32::NEG_INFINITY), INFINITY_POSITION.max(now.1)),
    };
    let low = stops.clone().rfind(|&stop| stop <= now.0).unwrap_or(lowest);
    let high = stops.find(|&stop| stop >= now.1).unwrap_or(highest);
    (
        if now.0 < before.0 { low } else { now.0 },
        if now.1 > before.1 { high } else { now.1 },
    )
}
