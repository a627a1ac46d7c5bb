//! The jumps and calls that the config and the flags give.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use globset::{Glob, GlobBuilder};

use super::side::{Side, Subject, configure};
use super::values::{domain, find_variable};
use crate::machine::{Domain, Ground, Jump, Program, Section, SectionId, Trigger, tag};
use crate::project::settings::{Given, JumpSetting, Settings, Supply};
use crate::source::{SectionKind, closest_name, did_you_mean};

pub fn apply(
    program: &mut Program,
    story: &Subject,
    settings: &Settings,
    side: &mut Side,
) -> Result<()> {
    let game = &settings.game;
    if game.skips_top {
        program.game.skipped_top = program.start.take();
    }
    program.game.has_flows = game.has_flows == Some(true);
    let entries: Vec<_> = settings
        .entries
        .iter()
        .cloned()
        .map(JumpSetting::to)
        .collect();
    for setting in entries.iter().chain(&game.jumps) {
        let mut own = story.sources.iter().take(story.language.root_files());
        if setting.story.as_ref().is_none_or(|pattern| {
            own.any(|(id, _)| settings.file_matches(pattern, story.sources, id))
        }) {
            add_jumps(program, story, setting, side)?;
        }
    }
    for (name, with) in &game.functions {
        add_call(program, story, name, with, side)?;
    }
    for pattern in &game.carries {
        let glob = Glob::new(pattern.value.trim_start_matches('$'))
            .map_err(|error| pattern.mistake(error))?
            .compile_matcher();
        let fits = |name: &str| glob.is_match(name.trim_start_matches('$'));
        let slots: Vec<_> = program
            .variables()
            .filter(|(_, info)| fits(&info.name))
            .map(|(slot, _)| slot)
            .collect();
        if slots.is_empty() && !story.neighbours.explain(pattern, fits) {
            let hint = closest_name(
                &pattern.value,
                program.variables().map(|(_, info)| &*info.name),
            );
            return Err(pattern.mistake(format!(
                "`{}` matches no variable{}",
                pattern.value,
                did_you_mean(hint)
            )));
        }
        program.game.carried.extend(slots);
    }
    Ok(())
}

fn add_jumps(
    program: &mut Program,
    story: &Subject,
    setting: &JumpSetting,
    side: &mut Side,
) -> Result<()> {
    let sections =
        destinations(program, story, setting).map_err(|problem| setting.to.mistake(problem))?;
    let from = setting
        .from
        .as_ref()
        .map(|from| origins(program, story, from).map_err(|problem| from.mistake(problem)))
        .transpose()?;
    if sections.is_empty()
        || from.as_ref().is_some_and(BTreeSet::is_empty)
        || !has_tag(program, story, setting.on_tag.as_ref())?
    {
        return Ok(());
    }
    let tag = setting
        .on_tag
        .as_ref()
        .map(|tag| written_tag(tag).to_owned());
    let mut jump = Jump {
        trigger: (from.is_some() || tag.is_some()).then_some(Trigger { from, tag }),
        is_once: setting.is_once,
        is_fresh: setting.is_fresh,
        arguments: domains(&setting.with, program).map_err(|error| setting.to.mistake(error))?,
        ..Jump::to(0, Ground::Configured)
    };
    for table in &setting.set {
        let mut values = Vec::new();
        for (name, literal) in table {
            let Some(slot) = find_variable(program, name, story.neighbours)? else {
                continue;
            };
            let held = program.slots[slot as usize].initial.kind();
            let one = domain(&Supply::OneOf(vec![literal.clone()]), Some(held), program)
                .map_err(|error| name.mistake(error))?;
            if let Domain::OneOf(one) = one {
                values.push((slot, one[0]));
            }
            configure(
                &mut side.variables,
                &program.slots[slot as usize].name,
                name,
            );
        }
        jump.settings.push(values);
    }
    for section in sections {
        configure(
            &mut side.entries,
            &program.sections[section as usize].name,
            &setting.to,
        );
        program.game.jumps.push(Jump {
            section,
            ..jump.clone()
        });
    }
    Ok(())
}

fn domains(supplies: &[Supply], program: &mut Program) -> Result<Vec<Domain>> {
    supplies
        .iter()
        .map(|supply| domain(supply, None, program))
        .collect()
}

/// The sections that a pattern matches. `None` if that is none, but it may be meant for another story.
fn matching(
    program: &Program,
    story: &Subject,
    given: &Given<String>,
    noun: &str,
) -> Result<Option<Vec<SectionId>>> {
    let pattern = given.value.as_str();
    // As a path, so that `*` doesn't cross a dot.
    let as_path = |name: &str| name.replace('.', "/");
    let glob = GlobBuilder::new(&as_path(pattern))
        .literal_separator(true)
        .build();
    let glob = glob
        .ok()
        .with_context(|| format!("the {noun} `{pattern}` isn't a name or a pattern like `shop.*`"))?
        .compile_matcher();
    let named = (0..)
        .zip(&program.sections)
        .filter(|(_, section)| glob.is_match(as_path(&section.name)));
    let found: Vec<SectionId> = named.map(|(id, _)| id).collect();
    // A project's stories may share one list of patterns, and not all of them have knots.
    if !found.is_empty()
        || pattern == "*"
        || story
            .neighbours
            .explain(given, |name| glob.is_match(as_path(name)))
    {
        return Ok((!found.is_empty()).then_some(found));
    }
    let hint = closest_name(
        pattern,
        program.sections.iter().map(|section| &*section.name),
    );
    bail!(
        "the {noun} `{pattern}` matches no {}{}",
        story.language.knot(),
        did_you_mean(hint)
    )
}

fn destinations(
    program: &Program,
    story: &Subject,
    setting: &JumpSetting,
) -> Result<Vec<SectionId>> {
    let named = matching(program, story, &setting.to, "entry")?.unwrap_or_default();
    let section = |&id: &SectionId| -> &Section { &program.sections[id as usize] };
    let knots: Vec<SectionId> = named
        .iter()
        .copied()
        .filter(|id| section(id).kind != SectionKind::Function)
        .collect();
    let found: Vec<SectionId> = knots
        .iter()
        .copied()
        .filter(|id| section(id).parameters == setting.with.len())
        .collect();
    let (pattern, given) = (&setting.to.value, setting.with.len());
    let is_for_others = || {
        pattern == "*" || pattern.contains('*') && story.neighbours.explain(&setting.to, |_| true)
    };
    match knots.first().map(section) {
        _ if !found.is_empty() || named.is_empty() || is_for_others() => Ok(found),
        Some(knot) if given > 0 => bail!(
            "`{}` takes {} argument(s), but `with` has values for {given}",
            knot.name,
            knot.parameters
        ),
        _ => bail!(
            "the entry `{pattern}` matches only functions or {}s with parameters. Give those under [game.functions], or under [[game.jumps]] with `with`",
            story.language.knot()
        ),
    }
}

/// A knot stands for its stitches too.
fn origins(
    program: &Program,
    story: &Subject,
    from: &Given<String>,
) -> Result<BTreeSet<SectionId>> {
    let named = matching(program, story, from, "place")?.unwrap_or_default();
    let sections = 0..program.sections.len() as SectionId;
    Ok(sections
        .filter(|&id| named.contains(&id) || named.contains(&program.knot_of(id)))
        .collect())
}

fn written_tag(tag: &Given<String>) -> &str {
    tag.value.trim().trim_start_matches('#').trim_start()
}

fn has_tag(program: &Program, story: &Subject, wanted: Option<&Given<String>>) -> Result<bool> {
    let Some(wanted) = wanted else {
        return Ok(true);
    };
    let (tags, written) = (tag::all(program), written_tag(wanted));
    let is_own = tags.values().any(|tag| tag.may_be(written));
    if is_own
        || story
            .neighbours
            .files()
            .iter()
            .any(|(_, text)| text.contains(written))
    {
        return Ok(is_own);
    }
    let hint = closest_name(written, tags.values().filter_map(|tag| tag.key.as_deref()));
    Err(wanted.mistake(format!(
        "no line has the tag `{written}`{}",
        did_you_mean(hint)
    )))
}

fn add_call(
    program: &mut Program,
    story: &Subject,
    name: &Given<String>,
    with: &[Supply],
    side: &mut Side,
) -> Result<()> {
    let functions = || {
        (0..)
            .zip(&program.sections)
            .filter(|(_, section)| section.kind == SectionKind::Function)
    };
    let Some((id, function)) = functions().find(|(_, section)| section.name == name.value) else {
        if story.neighbours.explain(name, |other| other == name.value) {
            return Ok(());
        }
        let hint = closest_name(&name.value, functions().map(|(_, section)| &*section.name));
        return Err(name.mistake(format!(
            "the story has no function `{}`{}",
            name.value,
            did_you_mean(hint)
        )));
    };
    if function.parameters != with.len() {
        return Err(name.mistake(format!(
            "`{}` takes {} argument(s), but this has values for {}",
            name.value,
            function.parameters,
            with.len()
        )));
    }
    let arguments = domains(with, program).map_err(|error| name.mistake(error))?;
    program.game.calls.push(Jump {
        arguments,
        ..Jump::to(id, Ground::Configured)
    });
    configure(&mut side.functions, &name.value, name);
    Ok(())
}
