//! Conditionals, on one line or as a block of branches.

use super::ast::{Branch, Conditional, Expr, Part, PartKind, Test};
use super::parser::Parser;
use super::statements::Level;
use crate::source::Place;

impl Parser<'_> {
    pub fn condition(&mut self) -> Option<Expr> {
        let condition = self.expression()?;
        self.refuse_step(&condition);
        self.take(":")?;
        Some(condition)
    }

    pub fn conditional(&mut self, subject: Option<Expr>) -> Option<PartKind> {
        let place = self.place();
        let is_inline = !self.newline();
        let branches = match (is_inline, subject.is_some()) {
            (true, false) => return None,
            (true, true) => self.inline_branches()?,
            (false, false) => self.list_of_conditions()?,
            (false, true) => (self.list_of_values(place)).or_else(|| self.if_and_else(place))?,
        };
        Some(PartKind::Conditional(Box::new(Conditional {
            subject,
            branches,
            is_inline,
        })))
    }

    fn inline_branches(&mut self) -> Option<Vec<Branch>> {
        let mut branches = Vec::new();
        while let (place, Some(content)) = (self.place(), self.content()) {
            let test = if branches.is_empty() {
                Test::Subject
            } else {
                Test::Else
            };
            branches.push(branch(test, content, place));
            if !self.eat("|") {
                break;
            }
        }
        if branches.len() > 2 {
            self.error(
                "A condition chooses between two texts at most: `{condition: this|that}`. \
                 For more, nest a second condition or give each branch a line.",
            );
        }
        (!branches.is_empty()).then_some(branches)
    }

    /// Lines under `{subject:`, and perhaps an `- else:`.
    fn if_and_else(&mut self, place: Place) -> Option<Vec<Branch>> {
        let content = self.statements(Level::Block).0;
        if content.is_empty() {
            return None;
        }
        let mut branches = vec![branch(Test::Subject, content, place)];
        let others = self.dashed(Self::branch_on_own_line).unwrap_or_default();
        for other in others {
            if !matches!(other.test, Test::Else) || branches.len() == 2 {
                self.error_at(
                    other.place,
                    "After the lines under `{condition:`, only one `- else:` may follow. For \
                     several conditions, put `{` alone and give each a `- condition:` line.",
                );
            }
            branches.push(other);
        }
        Some(branches)
    }

    /// Dashed branches under `{subject:`.
    fn list_of_values(&mut self, place: Place) -> Option<Vec<Branch>> {
        let mut branches = self.dashed(Self::branch_on_own_line)?;
        if matches!(
            branches[..],
            [Branch {
                test: Test::Else,
                ..
            }]
        ) {
            branches.insert(0, branch(Test::Subject, Vec::new(), place));
        }
        let (last, mut compares) = (branches.len() - 1, false);
        for (index, branch) in branches.iter_mut().enumerate() {
            branch.test = match std::mem::replace(&mut branch.test, Test::Else) {
                Test::Holds(value) => Test::Equals(value),
                _ if index == last && compares => Test::NoneEqual,
                _ if index < last && last > 1 => {
                    self.refuse_early_else(branch.place);
                    Test::Else
                }
                test if index == 0 => test,
                _ => Test::Else,
            };
            compares |= matches!(branch.test, Test::Equals(_));
        }
        Some(branches)
    }

    /// Dashed branches under a bare `{`.
    fn list_of_conditions(&mut self) -> Option<Vec<Branch>> {
        let mut branches = self.dashed(Self::branch_on_own_line)?;
        let (last, earlier) = branches.split_last_mut()?;
        for branch in earlier.iter() {
            match (&branch.test, &last.test) {
                (Test::Holds(_), _) => {}
                (Test::Else, Test::Else) => self.error_at(
                    last.place,
                    "This block already has an `- else:`. Keep only one, as the last branch.",
                ),
                _ => self.refuse_early_else(branch.place),
            }
        }
        if !matches!(last.test, Test::Holds(_)) {
            last.test = Test::Else;
            if earlier.is_empty() {
                let message = "This block tests nothing. Start the branch with `- condition:`.";
                self.error_at(last.place, message);
            }
        }
        Some(branches)
    }

    fn refuse_early_else(&mut self, place: Place) {
        self.error_at(
            place,
            "Only the last branch can be `- else:` or go without a condition. \
             Move this one down, or start it with `- condition:`, colon included.",
        );
    }

    /// Its test is as written: `Holds` for a condition, `Else`, or `Subject` for neither.
    fn branch_on_own_line(&mut self) -> Branch {
        let place = self.place();
        let otherwise = self.attempt(|parser| {
            parser.eat_mark("else").then_some(())?;
            parser.spaces();
            parser.take(":").map(|()| Test::Else)
        });
        let test = otherwise.or_else(|| self.attempt(Self::condition).map(Test::Holds));
        let after_test = self.place();
        let content = self.statements(Level::Block).0;
        if content.is_empty() && !matches!(test, Some(Test::Holds(_))) {
            let message = "This branch is empty. Give it something to do, or remove it.";
            self.error_at(after_test, message);
        }
        branch(test.unwrap_or(Test::Subject), content, place)
    }
}

fn branch(test: Test, content: Vec<Part>, place: Place) -> Branch {
    Branch {
        test,
        content,
        place,
    }
}
