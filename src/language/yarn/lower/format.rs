//! .NET's `String.Format` for one value, in the invariant culture.
//!
//! It knows `F`, `N`, `P` and patterns of `0` and `#`. Any other valid format shows the plain number.

use crate::language::yarn::program::Value;
use crate::language::yarn::text::show;

/// Bounds the text that a short pattern can ask for.
const MAX_WIDTH: usize = 1000;

/// `None` where .NET throws.
pub fn format(pattern: &str, value: &Value) -> Option<String> {
    let (mut result, mut rest) = (String::new(), pattern);
    while let Some(brace) = rest.find(['{', '}']) {
        result += &rest[..brace];
        rest = &rest[brace..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            result += &rest[..1];
            rest = &rest[2..];
        } else {
            let (item, after) = rest.strip_prefix('{')?.split_once('}')?;
            result += &format_item(item, value)?;
            rest = after;
        }
        // A pattern that is its own value squares its length each time round a loop.
        if result.len() > pattern.len() + (1 << 20) {
            break;
        }
    }
    Some(result + rest)
}

/// Reads `0`, `0,8` or `0,-8:F2`.
fn format_item(item: &str, value: &Value) -> Option<String> {
    let (head, style) = item.split_once(':').unwrap_or((item, ""));
    let (index, alignment) = head.split_once(',').unwrap_or((head, "0"));
    index.trim_end().parse().ok().filter(|&n: &u32| n == 0)?;
    let alignment: i32 = alignment.trim().parse().ok()?;
    let text = match *value {
        Value::Number(number) if number.is_finite() && !style.is_empty() => styled(number, style)?,
        _ => show(value),
    };
    let width = (alignment.unsigned_abs() as usize).min(MAX_WIDTH);
    Some(match alignment {
        ..0 => format!("{text:<width$}"),
        _ => format!("{text:>width$}"),
    })
}

fn styled(number: f32, style: &str) -> Option<String> {
    let digits = style.strip_prefix(|letter: char| letter.is_ascii_alphabetic());
    let Some(digits) = digits.filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))
    else {
        return Some(custom(number, style));
    };
    let places = digits.parse().unwrap_or(2).min(MAX_WIDTH);
    let exact = f64::from(number);
    Some(match style.as_bytes()[0].to_ascii_uppercase() {
        b'F' => fixed(exact, places),
        b'N' => grouped(&fixed(exact, places)),
        b'P' => grouped(&fixed(exact * 100.0, places)) + " %",
        b'C' | b'E' | b'G' | b'R' => show(&Value::Number(number)),
        _ => return None,
    })
}

/// A pattern such as `$#,##0.00`, with the text around its digits kept.
fn custom(number: f32, style: &str) -> String {
    let (Some(first), Some(last)) = (style.find(['0', '#']), style.rfind(['0', '#'])) else {
        return style.to_owned();
    };
    let first = first - usize::from(style[..first].ends_with('.'));
    let digits = &style[first..=last];
    if digits.contains(|sign| !"0#.,".contains(sign)) {
        return show(&Value::Number(number));
    }
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let scale = if style.contains('%') { 100.0 } else { 1.0 };
    let text = fixed(
        f64::from(number.abs()) * scale,
        fraction.len().min(MAX_WIDTH),
    );
    let (before, after) = text.split_once('.').unwrap_or((&text, ""));
    let width = whole.matches('0').count().min(MAX_WIDTH);
    let mut shown = format!("{:0>width$}", before.trim_start_matches('0'));
    if whole.contains(',') {
        shown = grouped(&shown);
    }
    let width = fraction.trim_end_matches('#').len().min(MAX_WIDTH);
    let after = format!("{:0<width$}", after.trim_end_matches('0'));
    let sign = if number < 0.0 { "-" } else { "" };
    let point = if after.is_empty() { "" } else { "." };
    let (prefix, suffix) = (&style[..first], &style[last + 1..]);
    format!("{sign}{prefix}{shown}{point}{after}{suffix}")
}

/// A tie goes away from zero, where Rust would take it to the even digit.
fn fixed(number: f64, places: usize) -> String {
    let scaled = number * 10_f64.powi(places as i32);
    let nudged = match scaled.abs().fract() == 0.5 {
        true => number.abs().next_up().copysign(number),
        false => number,
    };
    format!("{nudged:.places$}")
}

fn grouped(number: &str) -> String {
    let mut text = number.to_owned();
    let first = usize::from(number.starts_with('-'));
    let point = number.find('.').unwrap_or(number.len());
    for at in (first + 1..point).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_take_the_common_styles() {
        for (pattern, number, expected) in [
            ("{0} {{left}}", 2.5, "2.5 {left}"),
            ("{0:F2}", 1.0, "1.00"),
            ("{0:F0}", 2.5, "3"),
            ("{0:N1}", -1234567.0, "-1,234,567.0"),
            ("{0:P0}", 0.25, "25 %"),
            ("{0:00}", 7.0, "07"),
            ("{0:$#,##0.0#}", 1234.5, "$1,234.5"),
            ("[{0,4}|{0,-4}]", 12.0, "[  12|12  ]"),
        ] {
            let formatted = format(pattern, &Value::Number(number));
            assert_eq!(formatted.as_deref(), Some(expected));
        }
    }

    #[test]
    fn patterns_that_dotnet_rejects_are_refused() {
        for pattern in ["{1}", "{0", "0}", "{}", "{0:D2}"] {
            assert_eq!(format(pattern, &Value::Number(1.0)), None, "{pattern}");
        }
    }
}
