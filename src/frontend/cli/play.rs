//! `inkcheck play`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use super::compiler_flag::CompilerFlag;
use super::exit::Exit;
use super::{output, save};
use crate::api::Loaded;
use crate::machine::play::Input;
use crate::project::story::SaveFile;
use crate::report::{self, Played, human};
use crate::source::Files;

#[derive(Args, Debug)]
#[group(id = "play")]
pub struct Arguments {
    /// The story's root file, or a folder with one story
    story: PathBuf,
    /// A JSON array of inputs, as reports give them, or @FILE to read one. ' may stand for every "
    #[arg(long, value_name = "JSON|@FILE", conflicts_with = "choices")]
    inputs: Option<String>,
    /// The choices to take, counted from 0
    #[arg(long, value_name = "0,2,1", value_delimiter = ',')]
    choices: Option<Vec<usize>>,
    /// Where to begin, unless the inputs begin with a jump of their own
    #[arg(long, value_name = "KNOT")]
    entry: Vec<String>,
    /// Seeds the draws that the inputs don't give [default: 0, any when playing by hand, or with --load the save's own]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Go on from this ink save, as `LoadJson` would
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Write an ink save of where play stops, as `ToJson` would
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Print the playthrough as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compiler: CompilerFlag,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let loaded = Loaded::open_alone(&arguments.story, &arguments.compiler.flags(), &())?;
    if let Some(path) = &arguments.save {
        save::vet(&loaded, path)?;
    }
    let given = match (&arguments.inputs, &arguments.choices) {
        (Some(inputs), _) => Some(read_inputs(inputs)?),
        (_, Some(choices)) => Some(choices.iter().copied().map(Input::Choice).collect()),
        _ => None,
    };
    let is_by_hand = given.is_none() && !arguments.json && std::io::stdin().is_terminal();
    let draws_anew = is_by_hand && arguments.load.is_none();
    let outset = Outset {
        loaded: &loaded,
        save: arguments.load.as_deref().map(SaveFile::read).transpose()?,
        seed: arguments.seed.or(draws_anew.then(|| fastrand::u64(..))),
    };
    let mut inputs = given.unwrap_or_default();
    let first = inputs
        .iter()
        .position(|input| !matches!(input, Input::Set(..)));
    if first.is_none_or(|first| !matches!(inputs[first], Input::Enter(..))) {
        inputs.splice(0..0, arguments.entry.first().map(|name| Input::enter(name)));
    }
    let played = match is_by_hand {
        true => play_by_hand(&outset, &mut inputs)?,
        false => outset.play(&inputs)?,
    };
    match &arguments.save {
        Some(path) if played.runtime_errors.is_empty() => {
            save::write(path, &outset.save_after(inputs)?)?
        }
        Some(_) => output::remark("no save was written, since the story has failed"),
        None => {}
    }
    if arguments.json {
        output::print_json(&played)?;
    } else if !is_by_hand {
        let turns: String = played.steps.iter().map(human::turn).collect();
        output::print(&(turns + &human::outcome(&played)))?;
    }
    Ok(exit(&played))
}

fn exit(played: &Played) -> Exit {
    if played.runtime_errors.is_empty() {
        Exit::Fine
    } else {
        Exit::StoryFails
    }
}

fn read_inputs(argument: &str) -> Result<Vec<Input>> {
    let text = match argument.strip_prefix('@') {
        Some(path) => {
            Files::disk()
                .read_text(Path::new(path))
                .with_context(|| format!("can't read {path}"))?
                .text
        }
        None => argument.to_owned(),
    };
    let items = report::unquote_inputs(&text).context(
        "--inputs needs a JSON array, or @FILE. In any shell you can write it as \
         --inputs \"[0, 'Climb', {'random': 4}]\"",
    )?;
    report::parse_inputs(&items)
}

/// Where play begins, and how it draws.
struct Outset<'a> {
    loaded: &'a Loaded,
    save: Option<SaveFile>,
    seed: Option<u64>,
}

impl Outset<'_> {
    fn play(&self, inputs: &[Input]) -> Result<Played> {
        match &self.save {
            Some(save) => Ok(self.loaded.play_from(save, inputs.to_vec(), self.seed)?.0),
            None => self.loaded.play(inputs.to_vec(), self.seed.unwrap_or(0)),
        }
    }

    fn save_after(&self, inputs: Vec<Input>) -> Result<serde_json::Value> {
        match &self.save {
            Some(save) => self.loaded.play_from(save, inputs, self.seed)?.1,
            None => self.loaded.save_after(inputs, self.seed.unwrap_or(0)),
        }
    }
}

/// Adds each choice to the inputs. A seed draws alike each time, so they are played from the start.
fn play_by_hand(outset: &Outset, inputs: &mut Vec<Input>) -> Result<Played> {
    loop {
        let played = outset.play(inputs)?;
        output::print(&played.steps.last().map(human::turn).unwrap_or_default())?;
        if played.pending_choices.is_empty() {
            output::print(&human::outcome(&played))?;
            return Ok(played);
        }
        let Some(choice) = ask_choice(&played.pending_choices)? else {
            return Ok(played);
        };
        output::print("\n")?;
        inputs.push(Input::Choice(choice));
    }
}

/// `None` when the player has had enough.
fn ask_choice(choices: &[String]) -> Result<Option<usize>> {
    loop {
        output::print("> ")?;
        let mut line = String::new();
        if std::io::stdin()
            .read_line(&mut line)
            .context("can't read the choice")?
            == 0
        {
            return Ok(None);
        }
        let typed = line.trim();
        let by_text = choices
            .iter()
            .position(|choice| choice.eq_ignore_ascii_case(typed));
        match typed
            .parse()
            .ok()
            .filter(|&index| index < choices.len())
            .or(by_text)
        {
            None if matches!(typed, "q" | "quit") => return Ok(None),
            None => output::print(&format!(
                "Type a number from 0 to {}, or q to quit.\n",
                choices.len() - 1
            ))?,
            choice => return Ok(choice),
        }
    }
}
