//! `slip-arithmetic`: a sum that loses its fraction, or sets what it should subtract.

use super::ink::Role;
use super::spot::Spot;
use super::{Ink, Slips};
use crate::language::ink::json::tree::Native;
use crate::language::ink::syntax::ast::Expr;
use crate::machine::Type;
use crate::project::settings::Rule;

pub fn ink(ink: &Ink, slips: &mut Slips) {
    ink.each_expr(|used, expr| {
        if let Expr::Chain(first, rest) = expr
            && (rest.iter()).any(|it| matches!(it.0, Native::Multiply | Native::Divide))
            && let Some(at) = ink.spot(used.place)
            && let Some(message) =
                multiplied_first(ink, rest, at).or_else(|| divided_first(ink, first, rest))
        {
            slips.warn(Rule::SlipArithmetic, at, message);
        }
    });
    for used in &ink.uses {
        if let Role::Assigned(name) = used.role
            && let Some(signs) = ink.spot(used.place).and_then(|line| line.find("=-"))
            && signs.after().starts_with(' ')
            && signs.before().trim_end().ends_with(name)
        {
            let message =
                format!("`=-` sets `{name}` to a negative number. To subtract, write `-=`.");
            (slips.warn(Rule::SlipArithmetic, signs, message)).fix(false, [signs.replace("-=")]);
        }
    }
}

/// Whether dividing these may drop a remainder.
fn loses_fraction(ink: &Ink, over: &Expr, under: &Expr) -> bool {
    match (ink.constant(over), ink.constant(under)) {
        (Expr::Int(over), Expr::Int(under)) => over.checked_rem(*under).is_some_and(|it| it != 0),
        (_, Expr::Int(1)) => false,
        _ => [over, under]
            .iter()
            .all(|it| ink.kind(it) == Some(Type::Int)),
    }
}

fn written(value: &Expr) -> String {
    match value {
        Expr::Int(number) => number.to_string(),
        Expr::Name(name) => name.clone(),
        _ => "…".into(),
    }
}

/// `price * 4 / 5`
fn multiplied_first(ink: &Ink, rest: &[(Native, Expr)], at: Spot) -> Option<String> {
    let (over, under) = rest.iter().find_map(|step| match step {
        (Native::Multiply, Expr::Chain(over, divisions)) => match &divisions[0] {
            (Native::Divide, under) if loses_fraction(ink, over, under) => Some((over, under)),
            _ => None,
        },
        _ => None,
    })?;
    let (over, under) = (written(over), written(under));
    // Brackets leave no trace in the tree.
    let is_bracketed = at.text().replace(' ', "").contains(&format!("*({over}/"));
    (!is_bracketed).then(|| {
        format!(
            "ink divides before it multiplies, and `{over} / {under}` drops its remainder. Write \
             `(… * {over}) / {under}`."
        )
    })
}

/// `1 / 2`, or `hits / shots * 100`
fn divided_first(ink: &Ink, over: &Expr, rest: &[(Native, Expr)]) -> Option<String> {
    let ((Native::Divide, under), then) = rest.split_first()? else {
        return None;
    };
    let is_share = match (over, under, then.first()) {
        (Expr::Int(over), Expr::Int(under), _) => over.unsigned_abs() < under.unsigned_abs(),
        (_, Expr::Name(_), Some((Native::Multiply, Expr::Int(100)))) => true,
        _ => false,
    };
    (is_share && loses_fraction(ink, over, under)).then(|| {
        let (over, under) = (written(over), written(under));
        format!(
            "Whole numbers divide to a whole number, so `{over} / {under}` is 0 for anything less \
             than the whole. Write `FLOAT({over}) / {under}`."
        )
    })
}
