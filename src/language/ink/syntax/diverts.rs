//! Diverts, tunnels and threads.

use super::ast::{Call, DivertStyle, Part, PartKind};
use super::parser::Parser;
use crate::source::Role;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrow {
    Single,
    Double,
}

impl<'a> Parser<'a> {
    /// A thread, or a chain such as `-> a -> b ->->`. The bare `->` of a choice gives no parts.
    pub fn diverts(&mut self) -> Option<Vec<Part>> {
        self.spaces();
        let start = self.at;
        let mut parts = self.thread_or_chain()?;
        let on_line = parts
            .iter_mut()
            .filter(|part| part.place.line == start.line);
        on_line.for_each(|part| part.place = self.place_since(start));
        Some(parts)
    }

    fn thread_or_chain(&mut self) -> Option<Vec<Part>> {
        if self.eat_mark("<-") {
            let target = self.needed("the knot to start as a thread", Self::target);
            let thread = target.map(|call| self.part(PartKind::Divert(DivertStyle::Thread, call)));
            return Some(thread.into_iter().collect());
        }
        let first = self.arrow()?;
        let mut links = Vec::new();
        while let Some(call) = self.attempt(Self::target) {
            let arrow = self.arrow();
            links.push((call, arrow));
            if arrow.is_none() {
                break;
            }
        }
        let mut parts = Vec::new();
        self.end_tag(&mut parts);
        self.chain(first, links, &mut parts);
        if parts.is_empty() && !self.at.in_choice {
            self.missing("the name of a knot, stitch or label after `->`");
        }
        Some(parts)
    }

    /// Each link is a target and the arrow after it.
    fn chain(
        &mut self,
        mut arrow: Arrow,
        links: Vec<(Call, Option<Arrow>)>,
        parts: &mut Vec<Part>,
    ) {
        let mut links = links.into_iter();
        let starts_with_return = arrow == Arrow::Double;
        while arrow == Arrow::Single {
            let Some((call, next)) = links.next() else {
                return;
            };
            let style = next.map_or(DivertStyle::Plain, |_| DivertStyle::Tunnel);
            parts.push(self.part(PartKind::Divert(style, call)));
            let Some(next) = next else { return };
            arrow = next;
        }
        let onward = links.next();
        if !starts_with_return && matches!(onward, Some((_, Some(_)))) {
            self.error("`->->` leaves the tunnel, so it can be followed by one target at most.");
        }
        parts.push(self.part(PartKind::TunnelReturn(onward.map(|(call, _)| call))));
    }

    fn arrow(&mut self) -> Option<Arrow> {
        self.eat_mark("->").then_some(())?;
        if !self.eat_mark("->") {
            return Some(Arrow::Single);
        }
        while self.eat("->") {
            self.error("There are too many arrows here. `->` diverts, and `->->` leaves a tunnel.");
        }
        Some(Arrow::Double)
    }

    fn target(&mut self) -> Option<Call> {
        let mut path = self.spaced_name()?.to_owned();
        while self.eat(".")
            && let Some(name) = self.attempt(Self::spaced_name)
        {
            path.extend([".", name]);
        }
        self.spaces();
        let arguments = self.arguments().unwrap_or_default();
        self.spaces();
        Some(Call { path, arguments })
    }

    fn spaced_name(&mut self) -> Option<&'a str> {
        self.spaces();
        let name = self.name_as(Role::Target)?;
        self.spaces();
        Some(name)
    }

    /// `-> knot` as a value.
    pub fn divert_target(&mut self) -> Option<Call> {
        let [only] = <[Part; 1]>::try_from(self.diverts()?).ok()?;
        match only.kind {
            PartKind::Divert(DivertStyle::Plain, call) => Some(call),
            _ => None,
        }
    }
}
