//! Values, as eight bytes that copy freely. Text and lists are indices into a [`Heap`](super::Heap).

use super::Slot;

pub type ListId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// What a function gives when it returns nothing.
    Void,
    Bool(bool),
    Int(i32),
    /// The bits of an `f32`, so that values compare and hash exactly.
    Float(u32),
    Text(u32),
    List(ListId),
    /// An index into [`Program::targets`](super::Program::targets).
    Target(u32),
    /// A `ref` parameter that stands for a global.
    Global(Slot),
    /// A `ref` parameter that stands for a temp: an index into
    /// [`Program::shared_temps`](super::Program::shared_temps), and the depth of its frame.
    Local(u16, u32),
    /// One of several values. Only proofs make these; the machine just moves them around.
    Abstract(u32),
    /// A temp that has not been declared yet, where proofs merge it with one that has.
    Unset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    Nothing,
    Bool,
    Int,
    Float,
    List,
    Text,
    Target,
}

impl Value {
    pub fn float(number: f32) -> Self {
        let canonical = if number.is_nan() { f32::NAN } else { number };
        Self::Float(canonical.to_bits())
    }

    /// The value as a number, where `true` is 1.
    #[inline]
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Bool(flag) => Some(f64::from(u8::from(flag))),
            Self::Int(number) => Some(f64::from(number)),
            Self::Float(bits) => Some(f64::from(f32::from_bits(bits))),
            _ => None,
        }
    }

    pub fn is_abstract(self) -> bool {
        matches!(self, Self::Abstract(_))
    }

    pub fn is_reference(self) -> bool {
        matches!(self, Self::Global(_) | Self::Local(..))
    }

    pub fn kind(self) -> Type {
        match self {
            Self::Bool(_) => Type::Bool,
            Self::Int(_) => Type::Int,
            Self::Float(_) => Type::Float,
            Self::Text(_) => Type::Text,
            Self::List(_) => Type::List,
            Self::Target(_) => Type::Target,
            _ => Type::Nothing,
        }
    }

    /// A number that no other value has.
    #[inline]
    pub fn bits(self) -> u64 {
        let (tag, payload): (u32, u32) = match self {
            Self::Void => (0, 0),
            Self::Bool(flag) => (1, flag.into()),
            Self::Int(number) => (2, number as u32),
            Self::Float(bits) => (3, bits),
            Self::Text(id) => (4, id),
            Self::List(id) => (5, id),
            Self::Target(id) => (6, id),
            Self::Global(slot) => (7, slot),
            Self::Abstract(id) => (8, id),
            Self::Unset => (9, 0),
            Self::Local(temp, depth) => (10 + u32::from(temp), depth),
        };
        u64::from(tag) << 32 | u64::from(payload)
    }
}

impl Type {
    /// As [`describe`](Self::describe), in a language with one kind of number.
    pub fn describe_plainly(self) -> &'static str {
        match self {
            Self::Int | Self::Float => "a number",
            _ => self.describe(),
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Nothing => "nothing",
            Self::Bool => "true or false",
            Self::Int => "a whole number",
            Self::Float => "a decimal number",
            Self::List => "a list",
            Self::Text => "text",
            Self::Target => "a divert target",
        }
    }
}

/// A float as .NET prints it, since that is what players see.
pub fn print_float(number: f32) -> String {
    print_float_to(number, 9)
}

/// The fewest digits that read back alike. A number gets an exponent if it is very small, or would
/// need zeros to pad it past `precision` digits.
pub fn print_float_to(number: f32, precision: usize) -> String {
    if number.is_nan() {
        return "NaN".into();
    }
    if number.is_infinite() {
        return if number > 0.0 {
            "Infinity"
        } else {
            "-Infinity"
        }
        .into();
    }
    let scientific = format!("{number:E}");
    let (digits, exponent) = scientific.split_once('E').unwrap_or((&scientific, "0"));
    let precision = digits
        .bytes()
        .filter(u8::is_ascii_digit)
        .count()
        .max(precision);
    match exponent.parse::<i32>().unwrap_or(0) {
        exponent if (-4..precision as i32).contains(&exponent) => number.to_string(),
        exponent => format!("{digits}E{exponent:+03}"),
    }
}

#[cfg(test)]
mod tests {
    use super::print_float;

    #[test]
    fn floats_print_as_in_dotnet() {
        let printed = [2.5, 7.0, 0.0001, 0.00001, 1e8, 1.5e9, -0.0].map(print_float);
        let expected = ["2.5", "7", "0.0001", "1E-05", "100000000", "1.5E+09", "-0"];
        assert_eq!(printed, expected);
    }
}
