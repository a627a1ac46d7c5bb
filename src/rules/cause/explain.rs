//! Says a cause in words.

use super::Causes;
use super::kind::Cause;
use crate::machine::{Construct, FrameKind, MarkId, Op, Pc, SectionId};
use crate::source::{Place, SectionKind};
use crate::verify::Status;

impl Causes<'_> {
    /// Why a line or a section is dead, for a reader at `from`.
    pub fn explain_mark(&self, mark: MarkId, from: Option<Place>) -> String {
        let section = self.view.program.marks[mark as usize].section;
        let Some(cause) = self.of(mark) else {
            return "no path leads here".into();
        };
        let (Some(&root), Cause::Condition(pc, holds)) = (self.deeper.get(&cause), cause) else {
            return self.explain(cause, section, from);
        };
        let reason = self.condition((pc, holds), from, true);
        match reason.origin {
            Some(_) => reason.in_full(),
            None => format!(
                "{}. What would change that is dead too: {}",
                reason.text,
                self.explain(root, None, from)
            ),
        }
    }

    /// `here` is the section that the reader is in.
    pub fn explain(&self, cause: Cause, here: Option<SectionId>, from: Option<Place>) -> String {
        let (view, program) = (self.view, self.view.program);
        let at = |pc| view.locate(pc, from);
        let language = view.story.language;
        let (choice, divert) = (language.choice(), language.divert());
        match cause {
            Cause::SkippedTop => format!("the game never runs {}", language.top()),
            Cause::Condition(pc, _) if program.construct(pc) == Construct::Game => {
                "the story never comes to where the game would jump here".into()
            }
            Cause::Condition(pc, holds) => self.condition((pc, holds), from, true).in_full(),
            Cause::NeverTaken(pc) if program.offer_at(pc).is_fallback => {
                format!(
                    "the fallback choice {} is never taken, since another choice always comes first",
                    at(pc)
                )
            }
            Cause::NeverTaken(pc) => format!(
                "the story ends or fails before the {choice} {} can be taken",
                at(pc)
            ),
            Cause::NoReturn(pc) => match program.op(pc) {
                Op::Thread(_) => format!("the thread {} never finishes", at(pc)),
                Op::Call(FrameKind::Tunnel, _) | Op::CallValue(FrameKind::Tunnel) => {
                    format!("the {} {} never returns", language.tunnel(), at(pc))
                }
                _ => format!("the call {} never returns", at(pc)),
            },
            Cause::NeverComputed(pc) => format!(
                "it is named as a divert target {}, but no divert ever goes to that value",
                at(pc)
            ),
            Cause::Orphan(id) => {
                let section = &program.sections[id as usize];
                let verb = if section.kind == SectionKind::Function {
                    "calls".into()
                } else {
                    format!("{divert}s to")
                };
                let is_read = view.story.game.is_known;
                match here == Some(id) {
                    true if is_read && section.kind == SectionKind::Function => {
                        "neither the story nor the game calls it".into()
                    }
                    true if is_read && view.section_status(id) == Status::Dead => {
                        "neither the story nor the game names it".into()
                    }
                    false if is_read => format!(
                        "the only way in is `{}`, and neither the story nor the game {verb} that",
                        section.name
                    ),
                    true if section.kind == SectionKind::Function => "nothing calls it".into(),
                    true if view.section_status(id) == Status::Dead => {
                        format!("nothing {divert}s here")
                    }
                    true => format!("nothing {verb} the start of `{}`", section.name),
                    false => format!(
                        "the only way in is `{}`, and nothing {verb} that",
                        section.name
                    ),
                }
            }
            Cause::After(pc) => match program.op(pc) {
                Op::End | Op::Done => format!("it comes after the story has stopped {}", at(pc)),
                Op::Return | Op::LeaveTunnel => format!("it comes after the return {}", at(pc)),
                Op::RunOut => format!(
                    "no {choice} or line before it, {}, leads on to here",
                    at(pc)
                ),
                _ => format!(
                    "it comes after the {divert} {}, and nothing leads back{}",
                    at(pc),
                    self.gather_hint(pc, from)
                ),
            },
            Cause::Blocked(pc) if matches!(program.op(pc), Op::External(_)) => {
                "the config lists what the game returns, so this fallback never runs".into()
            }
            Cause::Blocked(pc) => format!("the story always fails before it, {}", at(pc)),
        }
    }

    /// For the end of a sentence about something else.
    pub(super) fn explain_briefly(&self, cause: Cause, from: Option<Place>) -> String {
        match cause {
            Cause::Condition(pc, holds) if self.view.program.construct(pc) != Construct::Game => {
                self.condition((pc, holds), from, false).text
            }
            _ => self.explain(cause, None, from),
        }
    }

    /// A choice that follows a gather's divert was often meant for the menu above that gather.
    fn gather_hint(&self, pc: Pc, from: Option<Place>) -> &'static str {
        let line = |place| self.view.story.sources.line(place).trim_start();
        let is_gather = |it: &str| it.starts_with('-') && !it.starts_with("->");
        let (divert, dead) = (self.view.program.place(pc), from);
        match divert.zip(dead) {
            Some((divert, dead))
                if divert < dead
                    && is_gather(line(divert))
                    && line(dead).starts_with(['*', '+']) =>
            {
                ". If that gather only closes an inner menu, give it more dashes"
            }
            _ => "",
        }
    }
}
