//! Conditionals and sequences.

use super::Generator;
use crate::language::ink::compile::layout::{Destination, Position};
use crate::language::ink::json::tree::{Command, Item, Native};
use crate::language::ink::syntax::ast::{
    Branch, Conditional, Ending, Part, PartKind, Sequence, Test,
};

impl<'a> Generator<'a, '_> {
    pub fn conditional(&mut self, conditional: &'a Conditional) {
        if let Some(subject) = &conditional.subject {
            self.in_logic(|this| this.operand(subject));
        }
        let mut exits = Vec::new();
        for branch in &conditional.branches {
            exits.push(self.on_line(branch.place, |this| {
                let container = this.nested(None);
                this.in_container(container, |this| this.branch(branch, conditional.is_inline))
            }));
        }
        // With no branch taken, the subject that they were compared with is left over.
        let mut tests = conditional.branches.iter().map(|branch| &branch.test);
        if matches!(tests.next(), Some(Test::Equals(_))) && !tests.next_back().is_some_and(is_else)
        {
            self.command(Command::Pop);
        }
        self.land(exits);
    }

    /// Gives the jump that leaves the branch.
    fn branch(&mut self, branch: &'a Branch, is_inline: bool) -> Position {
        match &branch.test {
            Test::Holds(condition) => self.in_logic(|this| this.operand(condition)),
            Test::Equals(value) => {
                self.command(Command::Duplicate);
                self.in_logic(|this| {
                    this.operand(value);
                    this.emit(Item::Native(Native::Equal));
                });
            }
            Test::Subject | Test::NoneEqual | Test::Else => {}
        }
        self.enter("b".to_owned(), !is_else(&branch.test));
        if matches!(branch.test, Test::Equals(_) | Test::NoneEqual) {
            self.command(Command::Pop);
        }
        if !is_inline {
            self.line_end();
        }
        self.warn_of_undashed_else(&branch.content);
        self.branch_weave(&branch.content);
        self.jump(false)
    }

    /// Jumps to a new container, and moves the output there.
    fn enter(&mut self, name: String, is_conditional: bool) {
        let jump = self.jump(is_conditional);
        self.out = self.attached(name);
        self.layout.link(jump, Destination::Container(self.out));
    }

    fn warn_of_undashed_else(&mut self, content: &[Part]) {
        for part in content {
            if matches!(&part.kind, PartKind::Text(text) if text.starts_with("else:")) {
                self.on_line(part.place, |this| {
                    this.warn("`else:` with no dash is shown as text. Did you mean `- else:`?");
                });
            }
        }
    }

    pub fn sequence(&mut self, sequence: &'a Sequence) {
        let container = self.nested(None);
        self.count_entries(container);
        self.in_container(container, |this| {
            this.in_logic(|this| this.sequence_index(sequence));
            let mut exits = Vec::new();
            for (index, (content, place)) in sequence.elements.iter().enumerate() {
                exits.push(this.on_line(*place, |this| this.element(index, content)));
            }
            if sequence.ending == Ending::ShowNothing {
                exits.push(this.element(sequence.elements.len(), &[]));
            }
            this.land(exits);
        });
    }

    fn sequence_index(&mut self, sequence: &Sequence) {
        let length = sequence.elements.len() as i32;
        // The index at which the sequence stays for good.
        let resting = match sequence.ending {
            Ending::RepeatLast => Some(length - 1),
            Ending::ShowNothing => Some(length),
            Ending::StartOver => None,
        };
        self.command(Command::VisitIndex);
        match (resting, sequence.is_shuffled) {
            (None, false) => self.apply(Native::Remainder, length),
            (None, true) => self.shuffle(length),
            (Some(resting), false) => self.apply(Native::Min, resting),
            (Some(resting), true) => {
                self.apply(Native::Min, resting);
                self.command(Command::Duplicate);
                self.apply(Native::Equal, resting);
                let skip = self.jump(true);
                self.shuffle(resting);
                self.land([skip]);
            }
        }
    }

    fn apply(&mut self, operator: Native, right: i32) {
        self.emit(Item::Int(right));
        self.emit(Item::Native(operator));
    }

    fn shuffle(&mut self, length: i32) {
        self.emit(Item::Int(length));
        self.command(Command::ShuffleIndex);
    }

    /// Gives the jump that leaves the element.
    fn element(&mut self, index: usize, content: &'a [Part]) -> Position {
        self.in_logic(|this| {
            this.command(Command::Duplicate);
            this.apply(Native::Equal, index as i32);
        });
        self.in_container(self.out, |this| {
            this.enter(format!("s{index}"), true);
            this.command(Command::Pop);
            this.branch_weave(content);
            this.jump(false)
        })
    }
}

fn is_else(test: &Test) -> bool {
    matches!(test, Test::Else | Test::NoneEqual)
}
