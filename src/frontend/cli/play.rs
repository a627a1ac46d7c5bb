//! `inkcheck play`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use super::compiler_flag::CompilerFlag;
use super::exit::Exit;
use super::output;
use crate::api::Loaded;
use crate::machine::play::{Input, Session};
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
    /// Seeds the draws that the inputs don't give [default: 0, or any when playing by hand]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print the playthrough as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compiler: CompilerFlag,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let loaded = Loaded::open_alone(&arguments.story, &arguments.compiler.flags(), &())?;
    let start = arguments.entry.first().map(|name| Input::enter(name));
    let mut inputs: Vec<Input> = match (&arguments.inputs, &arguments.choices) {
        (Some(inputs), _) => read_inputs(inputs)?,
        (_, Some(choices)) => choices.iter().copied().map(Input::Choice).collect(),
        _ if !arguments.json && std::io::stdin().is_terminal() => {
            return play_by_hand(
                &loaded,
                start,
                arguments.seed.unwrap_or_else(|| fastrand::u64(..)),
            );
        }
        _ => Vec::new(),
    };
    let first = inputs
        .iter()
        .position(|input| !matches!(input, Input::Set(..)));
    if first.is_none_or(|first| !matches!(inputs[first], Input::Enter(..))) {
        inputs.splice(0..0, start);
    }
    let played = loaded.play(inputs, arguments.seed.unwrap_or(0))?;
    match arguments.json {
        true => output::print_json(&played)?,
        false => output::print(
            &(played.steps.iter().map(human::turn).collect::<String>() + &human::outcome(&played)),
        )?,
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

fn play_by_hand(loaded: &Loaded, start: Option<Input>, seed: u64) -> Result<Exit> {
    let mut session = Session::new(loaded.program()?, seed);
    session.feed(start)?;
    loop {
        let played = report::played(&loaded.story, &session);
        output::print(&played.steps.last().map(human::turn).unwrap_or_default())?;
        if played.pending_choices.is_empty() {
            output::print(&human::outcome(&played))?;
            return Ok(exit(&played));
        }
        let Some(choice) = ask_choice(&played.pending_choices)? else {
            return Ok(Exit::Fine);
        };
        output::print("\n")?;
        session.feed([Input::Choice(choice)])?;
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
