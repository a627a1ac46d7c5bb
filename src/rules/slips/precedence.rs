//! `slip-precedence`: a condition that is grouped otherwise than it reads.

use super::ink::{compares, is_test, orders};
use super::spot::Spot;
use super::{Ink, Slips, Yarn};
use crate::language::ink::json::tree::Native;
use crate::language::ink::syntax::ast::Expr;
use crate::language::yarn::library::Operator;
use crate::language::yarn::syntax::tree::Term;
use crate::project::settings::{Level, Rule};

const OR_BEFORE_AND: &str = "`and` and `or` are taken from left to right, so `a or b and c` means \
    `(a or b) and c`. Add brackets to say which is meant.";

pub fn ink(ink: &Ink, slips: &mut Slips) {
    ink.each_expr(|used, expr| {
        if let Expr::Chain(first, rest) = expr
            && (rest.len() > 1 || matches!(**first, Expr::Unary(..)))
            && let Some(at) = ink.spot(used.place)
        {
            negated_operand(ink, first, &rest[0], at, slips);
            operators(ink, rest, at, slips);
        }
    });
}

/// `not gold > 3`
fn negated_operand(ink: &Ink, first: &Expr, next: &(Native, Expr), at: Spot, slips: &mut Slips) {
    let (Expr::Unary(Native::Not, operand), (operator, right)) = (first, next) else {
        return;
    };
    let is_flag = |name: &str| {
        ink.values
            .bounds(name)
            .is_some_and(|(low, high)| low >= 0.0 && high <= 1.0)
    };
    // Where the two readings agree, nothing is lost.
    let is_harmless = match (operator, ink.constant(right), &**operand) {
        (Native::Equal | Native::NotEqual | Native::Greater, Expr::Int(0), _) => {
            *operator != Native::Greater || ink.is_count(operand)
        }
        (Native::Equal | Native::NotEqual, Expr::Int(1), Expr::Name(name)) => is_flag(name),
        (Native::Equal | Native::NotEqual, ..) => ink.is_yes_or_no(right),
        _ => false,
    };
    let Expr::Name(name) = &**operand else {
        return;
    };
    let is_bracketed = at.text().contains(&format!("not {name})"));
    if compares(*operator) && !is_harmless && !is_bracketed {
        let sign = operator.spelling();
        let message = format!(
            "`not` takes only the next word, so this means `(not {name}) {sign} …`. Write \
             `not ({name} {sign} …)`."
        );
        slips.warn(Rule::SlipPrecedence, at, message);
    }
}

fn operators(ink: &Ink, rest: &[(Native, Expr)], at: Spot, slips: &mut Slips) {
    for pair in rest.windows(2) {
        let [(before, earlier), (operator, operand)] = pair else {
            continue;
        };
        let is_value = ink.is_item(operand)
            || matches!(operand, Expr::Int(_) | Expr::Float(_) | Expr::String(_));
        let joins = matches!(operator, Native::Or | Native::And);
        if joins && is_value && (compares(*before) || is_test(earlier)) {
            let (word, sign) = match operator {
                Native::Or => ("or", "=="),
                _ => ("and", "!="),
            };
            let message = format!(
                "After `{word}` stands a lone value, which is a condition in itself and isn't \
                 compared with anything. Repeat the comparison, as in `x {sign} 1 {word} x {sign} 2`."
            );
            slips.warn(Rule::SlipPrecedence, at, message);
        } else if orders(*before) && orders(*operator) {
            slips.warn(
                Rule::SlipPrecedence,
                at,
                "The first comparison gives `true` or `false`, and the second compares that. For a \
                 range, write `1 < x and x < 5`.",
            );
        } else if (*before, *operator) == (Native::Or, Native::And) {
            slips.add(Rule::SlipPrecedence, Level::Note, at, OR_BEFORE_AND);
        }
    }
}

pub fn yarn(yarn: &Yarn, slips: &mut Slips) {
    for expression in &yarn.script.expressions {
        // For each value on the stack, whether `or` made it.
        let (mut stack, mut is_mixed) = (Vec::new(), false);
        for term in &expression.terms {
            let count = match term {
                Term::Operator(operator) => operator.operands(),
                Term::Call { arguments, .. } => *arguments,
                Term::Parentheses => 1,
                _ => 0,
            };
            let first = stack.len().saturating_sub(count);
            is_mixed |= *term == Term::Operator(Operator::And) && stack.get(first) == Some(&true);
            stack.truncate(first);
            stack.push(*term == Term::Operator(Operator::Or));
        }
        if is_mixed && let Some(at) = yarn.spot(expression.place) {
            slips.add(Rule::SlipPrecedence, Level::Note, at, OR_BEFORE_AND);
        }
    }
}
