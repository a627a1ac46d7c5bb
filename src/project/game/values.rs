//! Ties the names in the config to the story's variables, externals, knots and files.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::side::{Side, configure};
use crate::machine::play::Literal;
use crate::machine::{Cfg, Domain, Op, Program, Slot, Type, Value};
use crate::project::neighbours::Neighbours;
use crate::project::settings::{Given, Settings, Supply};
use crate::source::{Outline, Sources, closest_name, did_you_mean};

pub fn bind(
    program: &mut Program,
    outline: &Outline,
    settings: &Settings,
    neighbours: &Neighbours,
    side: &mut Side,
) -> Result<()> {
    for (name, supply) in &settings.variables {
        let Some(slot) = find_variable(program, name, neighbours)? else {
            continue;
        };
        configure(
            &mut side.variables,
            &program.slots[slot as usize].name,
            name,
        );
        let held = program.slots[slot as usize].initial.kind();
        let domain = domain(supply, Some(held), program).map_err(|error| name.mistake(error))?;
        program.game.variables.insert(slot, domain);
    }
    for (name, supply) in settings.externals.iter().flatten() {
        let called = program.externals.iter().map(|external| &*external.name);
        let known = called.chain(outline.externals.iter().map(|external| &*external.name));
        if known.clone().all(|known| known != name.value) {
            excuse(name, "external", known, neighbours)?;
        } else {
            configure(&mut side.externals, &name.value, name);
        }
        for id in 0..program.externals.len() {
            if program.externals[id].name == name.value {
                let domain = domain(supply, program.externals[id].returns, program)
                    .map_err(|error| name.mistake(error))?;
                program.game.results.insert(id as u32, domain);
            }
        }
    }
    Ok(())
}

/// `None` if it is another story's.
pub fn find_variable(
    program: &Program,
    name: &Given<String>,
    neighbours: &Neighbours,
) -> Result<Option<Slot>> {
    let names = || {
        program
            .variables()
            .map(|(slot, info)| (slot, without_sigil(&info.name)))
    };
    match names().find(|known| known.1 == without_sigil(&name.value)) {
        Some((slot, _)) => Ok(Some(slot)),
        None => excuse(name, "variable", names().map(|known| known.1), neighbours).map(|()| None),
    }
}

/// For values that nobody has vouched for. Those that don't fit the variable make it any.
pub fn let_game_set(program: &mut Program, slot: Slot, supply: &Supply) {
    let held = program.slots[slot as usize].initial.kind();
    let values = match domain(supply, Some(held), program) {
        Ok(Domain::OneOf(mut values)) => {
            values.sort_unstable();
            values.dedup();
            Domain::OneOf(values)
        }
        _ if held == Type::Bool => Domain::OneOf([false, true].map(Value::Bool).into()),
        _ => Domain::Anything,
    };
    program.game.variables.insert(slot, values);
    program.game.guessed.insert(slot);
}

/// The variables that the story reads and never sets. A list of those is mostly a set of names, and
/// is left out.
pub fn never_written(program: &Program) -> BTreeSet<Slot> {
    let (mut read, mut written) = (BTreeSet::new(), BTreeSet::new());
    let flow = Cfg::of(program);
    let starts: Vec<_> = program
        .start
        .into_iter()
        .chain(program.sections.iter().map(|section| section.entry))
        .collect();
    // The declarations set every variable, but no flow leads to them.
    for pc in flow.reach(&starts, |_| true).ones() {
        match program.ops.get(pc) {
            Some(&Op::Load(slot)) => _ = read.insert(slot),
            Some(&(Op::Store(slot) | Op::Push(Value::Global(slot)))) => _ = written.insert(slot),
            _ => {}
        }
    }
    let slots = program
        .variables()
        .filter(|(_, info)| info.initial.kind() != Type::List)
        .map(|(slot, _)| slot);
    slots
        .filter(|slot| read.contains(slot) && !written.contains(slot))
        .collect()
}

/// A tag rule whose files or knots match nothing would pass without a word.
pub fn check_tag_scopes(
    program: &Program,
    sources: &Sources,
    settings: &Settings,
    neighbours: &Neighbours,
) -> Result<()> {
    for required in &settings.tags.required {
        for pattern in &required.knots {
            let names = program.sections.iter().map(|section| &*section.name);
            let matches = |name: &str| pattern.value.is_match(name);
            if !names.clone().any(matches) && !neighbours.explain(pattern, matches) {
                let written = pattern.value.glob().glob();
                let hint = did_you_mean(closest_name(written, names));
                return Err(pattern.mistake(format!("`{written}` matches no knot or node{hint}")));
            }
        }
        for pattern in &required.files {
            let is_own = sources
                .iter()
                .any(|(id, _)| settings.file_matches(&pattern.value, sources, id));
            let others = || neighbours.files().iter().map(|(file, _)| file);
            if !is_own
                && !others().any(|file| {
                    pattern.value.is_match(file)
                        || file
                            .file_name()
                            .is_some_and(|name| pattern.value.is_match(name))
                })
            {
                let written = pattern.value.glob().glob();
                let hint = did_you_mean(closest_name(
                    written,
                    sources.iter().map(|(_, file)| &*file.name),
                ));
                return Err(pattern.mistake(format!("`{written}` matches no source file{hint}")));
            }
        }
    }
    Ok(())
}

fn without_sigil(name: &str) -> &str {
    name.trim_start_matches('$')
}

/// Lets an unknown name pass only if another story of the project has it.
fn excuse<'a>(
    name: &Given<String>,
    noun: &str,
    known: impl Iterator<Item = &'a str>,
    neighbours: &Neighbours,
) -> Result<()> {
    let wanted = without_sigil(&name.value);
    if neighbours.explain(name, |other| other.trim_end_matches("()") == wanted) {
        return Ok(());
    }
    let hint = did_you_mean(closest_name(wanted, known));
    Err(name.mistake(format!("the story has no {noun} `{}`{hint}", name.value)))
}

/// `held` is the type that a variable starts with, or that a function is known to return.
pub fn domain(supply: &Supply, held: Option<Type>, program: &mut Program) -> Result<Domain> {
    // Yarn's variables keep their type; ink's don't.
    let is_typed = program.has_fixed_types;
    let domain = match *supply {
        Supply::Any if is_typed && held == Some(Type::Bool) => {
            Domain::OneOf([false, true].map(Value::Bool).into())
        }
        Supply::Any => Domain::Anything,
        Supply::Ints(low, high) => Domain::Ints(low, high),
        Supply::Floats(low, high) => Domain::Floats(low, high),
        Supply::OneOf(ref values) => {
            let mut heap = program.heap.clone();
            let values = values
                .iter()
                .map(|value| literal(value, held).to_value(program, &mut heap));
            let values = values.collect::<Result<_>>()?;
            program.heap = heap;
            Domain::OneOf(values)
        }
    };
    let given = match &domain {
        Domain::OneOf(values) => values.iter().map(|value| value.kind()).collect(),
        Domain::Ints(..) | Domain::Floats(..) => vec![Type::Float],
        _ => Vec::new(),
    };
    if let Some(held) = held.filter(|_| is_typed)
        && let Some(other) = given.into_iter().find(|&kind| kind != held)
    {
        bail!(
            "the story takes this as {}, so it can't be {}",
            held.describe_plainly(),
            other.describe_plainly()
        );
    }
    Ok(domain)
}

/// In the config, text may stand for a list's item or a divert target.
fn literal(value: &Literal, held: Option<Type>) -> Literal {
    match (value.clone(), held) {
        (Literal::Text(item), Some(Type::List)) => Literal::List(vec![item]),
        (Literal::Text(target), Some(Type::Target)) => Literal::Divert(target),
        (other, _) => other,
    }
}

#[cfg(test)]
mod tests {
    use crate::api::check_text;
    use crate::project::settings::{Rule, Settings};
    use crate::project::story::Story;

    const SAFE: &str = "VAR code = 0\nLIST keys = brass, iron\nEXTERNAL roll()\nDial.\n\
        {code == 7: Open.}\n{keys ? iron: Turn.}\n{roll() == 9: Lucky.}\n";

    fn lines_of(rule: Rule, config: &str) -> Vec<u32> {
        let findings = check_text(SAFE, &Settings::from_toml(config).unwrap()).findings;
        let found = findings.iter().filter(|finding| finding.rule == rule);
        found.map(|finding| finding.place.unwrap().line).collect()
    }

    #[test]
    fn what_the_game_supplies_decides_what_is_dead() {
        let dead = |config| lines_of(Rule::DeadContent, config);
        assert_eq!(dead(""), [5, 6]);
        assert_eq!(dead("[game.variables]\ncode = 'any'"), [6]);
        assert_eq!(
            dead("[game.variables]\ncode = { min = 0, max = 6 }\nkeys = ['iron']"),
            [5]
        );
        assert_eq!(dead("[game.externals]\nroll = [1, 2]"), [5, 6, 7]);
    }

    #[test]
    fn an_external_is_unbound_only_if_the_config_lists_them() {
        let unbound = |config| lines_of(Rule::UnboundExternal, config);
        assert_eq!(unbound("[game.externals]"), [7]);
        assert!(unbound("").is_empty() && unbound("[game.externals]\nroll = 'any'").is_empty());
    }

    #[test]
    fn an_unknown_name_has_its_line_and_a_suggestion() {
        for (config, expected) in [
            ("[game.variables]\ncoed = 'any'", "did you mean `code`?"),
            (
                "[game.variables]\nkeys = ['keys.irn']",
                "did you mean `keys.iron`?",
            ),
            ("[game.externals]\nrol = 'any'", "did you mean `roll`?"),
            ("\nentries = ['vault']", "matches no knot"),
        ] {
            let settings = Settings::from_toml(config).unwrap();
            let said = Story::from_ink(SAFE)
                .meet_game(&settings)
                .unwrap_err()
                .to_string();
            assert!(
                said.starts_with("inkcheck.toml:2: ") && said.ends_with(expected),
                "{said}"
            );
        }
    }
}
