//! Choices and gathers.
//!
//! A weave is a run of content whose choices and gathers, its *points*, have one depth. A deeper
//! point starts an inner weave, which lasts until the next point that is no deeper than the outer
//! one. A point is *open* until a later gather collects it.

use super::Generator;
use crate::language::ink::compile::layout::{ContainerId, Destination};
use crate::language::ink::compile::loose_ends;
use crate::language::ink::json::tree::{ChoiceFlags, Command, DivertKind, Item, Native, Role};
use crate::language::ink::json::with_stack;
use crate::language::ink::syntax::ast::{Choice, DivertStyle, Heading, Part, PartKind};
use crate::source::{Place, Severity};

/// How many weaves may lie inside each other, counting those in braces and in included files.
const MAX_WEAVE_NESTING: usize = 200;

/// The variable through which a choice's start text returns to whichever side ran it.
const RETURN_ADDRESS: &str = "$r";

struct Weave<'a> {
    root: ContainerId,
    /// The last gather, or else the root. Choices are offered from here.
    section: ContainerId,
    section_has_choice: bool,
    /// The container of the last point, while it has no inner weave.
    last_point: Option<ContainerId>,
    open: Vec<OpenPoint<'a>>,
    choices: usize,
    unnamed_gathers: usize,
}

struct OpenPoint<'a> {
    container: ContainerId,
    /// The point and the rest of its weave.
    parts: &'a [Part],
}

impl<'a> Generator<'a, '_> {
    /// The top of the story ends in a gather that collects every open point and stops.
    pub fn top_weave(&mut self, content: &'a [Part]) {
        self.out = self.nested(None);
        let mut weave = self.weave(content, 1);
        self.gather(&mut weave, 1, None);
        self.command(Command::Done);
    }

    pub fn flow_weave(
        &mut self,
        content: &'a [Part],
        heading: &Heading,
        stitch_below: Option<&Heading>,
    ) {
        let open = self.inner_weave(content, 1);
        if heading.is_function {
            return;
        }
        for last in dry_ends(content, &open) {
            let advice = match (&last.kind, stitch_below) {
                (PartKind::Divert(DivertStyle::Tunnel, call), _) => format!(
                    "The tunnel `{}` comes back to nothing: follow it with a divert or `-> DONE`.",
                    call.path
                ),
                (_, Some(Heading { name, .. })) => {
                    format!("ink doesn't run on into a stitch: add `-> {name}`, or another divert.")
                }
                _ => "Add a divert or a choice, or `-> END` if the story stops here.".to_owned(),
            };
            let message = format!(
                "The story seems to run out here, in `{}`. {advice}",
                heading.name
            );
            self.report
                .add(Severity::Warning, Some(loose_ends::place_of(last)), message);
        }
    }

    /// The content of one branch of a conditional or sequence, straight into the current container.
    pub fn branch_weave(&mut self, content: &'a [Part]) {
        let depth = content.iter().find_map(Part::weave_depth).unwrap_or(1);
        let open = self.in_container(self.out, |this| this.weave(content, depth).open);
        if open.is_empty() {
            return;
        }
        for last in dry_ends(content, &open) {
            self.report.error(
                loose_ends::place_of(last),
                "No gather collects a choice that is between `{` and `}`, so it has to end in a \
                 divert. Add one, or move the condition into the choice: `* {condition} text`.",
            );
        }
    }

    /// Gives the weave a container of its own if it has any points.
    fn inner_weave(&mut self, content: &'a [Part], depth: usize) -> Vec<OpenPoint<'a>> {
        let is_own_point = |part: &&Part| part.weave_depth().is_some_and(|its| its <= depth);
        let root = match content.iter().find(is_own_point) {
            Some(_) => self.on_line(content[0].place, |this| this.nested(None)),
            None => self.out,
        };
        self.in_container(root, |this| this.weave(content, depth).open)
    }

    /// Leaves the output wherever the content ends.
    fn weave(&mut self, mut parts: &'a [Part], depth: usize) -> Weave<'a> {
        let mut weave = Weave {
            root: self.out,
            section: self.out,
            section_has_choice: false,
            last_point: None,
            open: Vec::new(),
            choices: 0,
            unnamed_gathers: 0,
        };
        if let (MAX_WEAVE_NESTING, Some(first)) = (self.weave_nesting, parts.first()) {
            let message = format!(
                "Choices are nested more than {MAX_WEAVE_NESTING} deep here. \
                 Move the inner ones to a stitch."
            );
            self.report.error(first.place, message);
            return weave;
        }
        self.weave_nesting += 1;
        with_stack(|| {
            while !parts.is_empty() {
                parts = &parts[self.weave_step(&mut weave, parts, depth)..];
            }
        });
        self.weave_nesting -= 1;
        weave
    }

    /// Generates the first of `parts`, or the inner weave that it starts. Tells how many that took.
    fn weave_step(&mut self, weave: &mut Weave<'a>, parts: &'a [Part], depth: usize) -> usize {
        let part = &parts[0];
        if let Some(deeper) = part.weave_depth().filter(|&its| its > depth) {
            let is_inside = |part: &&Part| part.weave_depth().is_none_or(|its| its > depth);
            let length = parts.iter().take_while(is_inside).count();
            self.hand_over(weave, &parts[..length], deeper);
            return length;
        }
        match &part.kind {
            PartKind::Included(content) => self.hand_over(weave, content, 1),
            PartKind::Choice(choice) => {
                self.on_line(part.place, |this| this.choice(weave, choice));
                weave.open_point(self.out, parts);
            }
            PartKind::Gather { depth, label } => {
                self.on_line(part.place, |this| {
                    this.gather(weave, *depth, label.as_deref())
                });
                weave.open_point(self.out, parts);
            }
            _ => self.part(part),
        }
        1
    }

    /// The open points of an inner weave take the place of the point that leads into it.
    fn hand_over(&mut self, weave: &mut Weave<'a>, content: &'a [Part], depth: usize) {
        let open = self.inner_weave(content, depth);
        weave.close_last_point();
        weave.open.extend(open);
        self.out = weave.section;
    }

    fn gather(&mut self, weave: &mut Weave<'a>, depth: usize, label: Option<&str>) {
        let gather = self.point_container(label);
        let name = label.map(str::to_owned).unwrap_or_else(|| {
            weave.unnamed_gathers += 1;
            format!("g-{}", weave.unnamed_gathers - 1)
        });
        if weave.section_has_choice {
            self.layout.attach(gather, weave.root, name, self.place);
        } else {
            self.layout
                .nest(gather, weave.section, Some(name), self.place);
        }
        for OpenPoint { container, parts } in weave.open.drain(..) {
            let runs_into_it =
                matches!(parts[0].kind, PartKind::Gather { depth: its, .. } if its == depth);
            if !runs_into_it {
                self.out = container;
                self.on_line(end_of_stretch(parts), |this| {
                    this.jump_to(Destination::Container(gather));
                });
            }
        }
        (weave.section, weave.section_has_choice) = (gather, false);
        self.out = gather;
    }

    fn choice(&mut self, weave: &mut Weave<'a>, choice: &'a Choice) {
        if weave.last_point == Some(weave.section) {
            weave.close_last_point();
        }
        self.out = weave.section;
        let taken = self.point_container(choice.label.as_deref());
        let name = format!("c-{}", weave.choices);
        self.layout.attach(taken, weave.section, name, self.place);
        weave.choices += 1;
        weave.section_has_choice = true;

        let start = (!choice.start.is_empty()).then(|| {
            self.out = self.nested(None);
            self.start_text(&choice.start)
        });
        self.offer(choice, start, taken);
        self.out = taken;
        if let Some(start) = start {
            let back = self.layout.create();
            self.in_logic(|this| this.emit_linked(Item::DivertTarget(String::new()), back));
            self.declare_temporary(RETURN_ADDRESS);
            self.run_start_text(start, back, "$r2");
        }
        self.parts(&choice.rest);
    }

    fn start_text(&mut self, text: &'a [Part]) -> ContainerId {
        let start = self.attached("s");
        self.in_container(start, |this| {
            this.choice_text(text);
            this.emit(Item::Divert {
                kind: DivertKind::Plain,
                target: RETURN_ADDRESS.to_owned(),
                is_variable: true,
                is_conditional: false,
            });
        });
        start
    }

    fn run_start_text(&mut self, start: ContainerId, back: ContainerId, name: &str) {
        self.jump_to(Destination::Container(start));
        self.layout
            .nest(back, self.out, Some(name.to_owned()), self.place);
    }

    fn offer(&mut self, choice: &'a Choice, start: Option<ContainerId>, taken: ContainerId) {
        let flags = ChoiceFlags {
            has_condition: !choice.conditions.is_empty(),
            has_start_content: start.is_some(),
            has_choice_only_content: !choice.bracketed.is_empty(),
            is_fallback: choice.is_fallback,
            is_once_only: !choice.is_sticky,
        };
        if flags.has_condition || flags.has_start_content || flags.has_choice_only_content {
            self.in_logic(|this| this.choice_operands(choice, start));
        }
        let target = String::new();
        self.emit_linked(Item::Choice { target, flags }, taken);
    }

    fn choice_operands(&mut self, choice: &'a Choice, start: Option<ContainerId>) {
        if let Some(start) = start {
            let back = self.layout.create();
            self.emit_linked(Item::DivertTarget(String::new()), back);
            self.declare_temporary(RETURN_ADDRESS);
            self.in_string(|this| this.run_start_text(start, back, "$r1"));
        }
        if !choice.bracketed.is_empty() {
            self.in_string(|this| this.choice_text(&choice.bracketed));
        }
        for (index, (condition, place)) in choice.conditions.iter().enumerate() {
            self.on_line(*place, |this| {
                this.operand(condition);
                if index > 0 {
                    this.emit(Item::Native(Native::And));
                }
            });
        }
    }

    fn choice_text(&mut self, text: &'a [Part]) {
        self.in_role(Role::ChoiceText, |this| this.parts(text));
    }

    fn point_container(&mut self, label: Option<&str>) -> ContainerId {
        let labels = &self.symbols.scopes[self.scope].labels;
        let container = label.map_or_else(|| self.layout.create(), |label| labels[label]);
        self.count_entries(container);
        container
    }
}

impl<'a> Weave<'a> {
    fn open_point(&mut self, container: ContainerId, parts: &'a [Part]) {
        self.open.push(OpenPoint { container, parts });
        self.last_point = Some(container);
    }

    fn close_last_point(&mut self) {
        if self.last_point.take().is_some() {
            self.open.pop();
        }
    }
}

fn dry_ends<'a>(content: &'a [Part], open: &[OpenPoint<'a>]) -> Vec<&'a Part> {
    let points: Vec<_> = open.iter().map(|point| point.parts).collect();
    loose_ends::find(content, &points)
}

/// The last line of the content that belongs to a point.
fn end_of_stretch(from_point: &[Part]) -> Place {
    let below = from_point[1..]
        .iter()
        .take_while(|part| part.weave_depth().is_none());
    below.last().unwrap_or(&from_point[0]).place
}
