//! Says a cause in words.

use super::Causes;
use super::kind::Cause;
use crate::machine::{Construct, Event, FrameKind, MarkId, Op, Pc, SectionId, Slot, SlotKind};
use crate::project::settings::toml_key;
use crate::rules::words;
use crate::source::{Place, SectionKind};
use crate::verify::Status;
use crate::verify::analysis::Var;

impl Causes<'_> {
    /// Why a line or a section is dead, for a reader at `from`.
    pub fn explain_mark(&self, mark: MarkId, from: Option<Place>) -> String {
        let section = self.view.program.marks[mark as usize].section;
        let Some(cause) = self.of(mark) else {
            return "no path leads here".into();
        };
        let direct = self.explain(cause, section, from);
        match self.deeper.get(&cause) {
            Some(&root) => format!(
                "{direct}. What would change that is dead too: {}",
                self.explain(root, None, from)
            ),
            None => direct,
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
            Cause::Condition(pc, holds) => self.explain_condition(pc, holds, from),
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
                        "only `{}` leads here, and neither the story nor the game {verb} that",
                        section.name
                    ),
                    true if section.kind == SectionKind::Function => "nothing calls it".into(),
                    true if view.section_status(id) == Status::Dead => {
                        format!("nothing {divert}s here")
                    }
                    true => format!("nothing {verb} the start of `{}`", section.name),
                    false => format!(
                        "only `{}` leads here, and nothing {verb} that",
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
                    "it comes after the {divert} {}, and nothing leads back",
                    at(pc)
                ),
            },
            Cause::Blocked(pc) if matches!(program.op(pc), Op::External(_)) => {
                "the config lists what the game returns, so this fallback never runs".into()
            }
            Cause::Blocked(pc) => format!("the story always fails before it, {}", at(pc)),
        }
    }

    fn explain_condition(&self, pc: Pc, holds: bool, from: Option<Place>) -> String {
        let (view, program) = (self.view, self.view.program);
        let at = view.locate(pc, from);
        let blame = self.blame.as_ref();
        let vars = blame
            .map(|blame| blame.borrow().variables(pc))
            .unwrap_or_default();
        let kind = |var: &Var| program.slots.get(*var as usize).map(|slot| slot.kind);
        if vars.iter().any(|var| kind(var) == Some(SlotKind::Sequence)) {
            return format!("the sequence {at} never runs often enough to get this far");
        }
        match vars.iter().map(kind).collect::<Vec<_>>()[..] {
            [Some(SlotKind::Exit)] => {
                return format!("the {} {at} never returns", view.story.language.tunnel());
            }
            [Some(SlotKind::Once)] if !holds => {
                return format!("no path comes to the `once` {at} a second time");
            }
            _ => {}
        }
        let claim = match (program.op(pc), holds) {
            (Op::Offer(_), _) => {
                format!("the {} {at} is never offered", view.story.language.choice())
            }
            (_, true) => format!("the condition {at} never holds"),
            (_, false) => format!("the condition {at} always holds"),
        };
        if let Some(slot) = self.culprit(Cause::Condition(pc, holds)) {
            return format!("{claim}: {}", self.explain_culprit(slot));
        }
        if !vars.is_empty() && blame.is_some_and(|blame| blame.borrow_mut().is_hopeless(pc, holds))
        {
            return format!(
                "{claim}, whatever its variables are; check its constants, and where it needs brackets"
            );
        }
        // A once-only choice reads its own count, which the writer didn't write.
        let own = matches!(program.op(pc), Op::Offer(_))
            .then(|| program.offer_at(pc).once)
            .flatten();
        let mut vars = vars;
        if vars.len() > 1 {
            vars.pop_if(|&mut var| Some(var) == own);
        }
        let name = |var| self.name(var);
        let is_plain = view
            .outcome
            .facts
            .as_ref()
            .is_some_and(|facts| !facts.possible.contains(Event::Tested(pc, holds)));
        let values = vars.iter().filter(|_| is_plain).filter_map(|&var| {
            let values = blame?.borrow().values_at(pc, var)?;
            Some(match kind(&var) {
                Some(SlotKind::Visits) if values == "0" => {
                    format!("`{}` has never been visited", name(var))
                }
                Some(SlotKind::Visits) => format!("the visits to `{}` are {values}", name(var)),
                _ => format!(
                    "`{}` is {}{values}",
                    name(var),
                    if values.contains(' ') { "" } else { "always " }
                ),
            })
        });
        let values: Vec<String> = values.take(3).collect();
        match vars.len() {
            0 => claim,
            _ if !values.is_empty() => format!("{claim}: by then, {}", values.join(" and ")),
            1 => format!(
                "{claim}: no path gets there with the right `{}`",
                name(vars[0])
            ),
            _ => format!(
                "{claim}: no path gets there with the right {} together",
                words::names(vars.iter().map(|&var| name(var)))
            ),
        }
    }

    pub fn explain_culprit(&self, slot: Slot) -> String {
        let name = &self.view.program.slots[slot as usize].name;
        let values = self
            .blame
            .as_ref()
            .and_then(|blame| blame.borrow().values(slot));
        let fact = values.map_or("never has the value needed".into(), |values| {
            format!("is only ever {values}")
        });
        if self.view.program.game.variables.contains_key(&slot) {
            return format!("`{name}` {fact}");
        }
        if self.view.story.game.is_known {
            return format!("`{name}` {fact}, and the game's code doesn't set it");
        }
        let key = toml_key(name);
        format!(
            "`{name}` {fact}. If the game sets it, add `{key} = \"any\"` under [game.variables] in inkcheck.toml"
        )
    }
}
