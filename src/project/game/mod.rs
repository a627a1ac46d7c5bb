//! The game around a story: what the config says of it, what its code and scenes show, and the
//! instructions that stand for it.

mod carried;
mod configured;
mod cues;
pub mod driver;
mod engine;
mod foreign;
mod games;
mod guess;
mod infer;
mod mismatch;
mod read;
mod side;
mod values;

use anyhow::Result;

pub use self::engine::Engine;
pub use self::foreign::Foreign;
pub use self::games::Games;
pub use self::read::Reading;
pub use self::side::{Evidence, Named, Side, Subject};
pub use self::values::never_written;
use crate::machine::Program;
use crate::project::settings::{GameFolder, Settings};

/// Fills the program's model of the game, and says where each part of it comes from.
pub fn learn(
    program: &mut Program,
    story: &Subject,
    settings: &Settings,
    reading: Option<&Reading>,
) -> Result<Side> {
    let mut side = Side::default();
    configured::apply(program, story, settings, &mut side)?;
    values::bind(
        program,
        story.outline,
        settings,
        story.neighbours,
        &mut side,
    )?;
    values::check_tag_scopes(program, story.sources, settings, story.neighbours)?;
    bring_carried(program, story);
    if let Some(reading) = reading {
        infer::apply(program, story, settings, reading, &mut side);
        side.mismatches = mismatch::find(program, story, reading, &side);
        // A folder of stories and nothing else has no game.
        if side.is_known
            || reading.engine != Engine::Unknown
            || settings.game.folder != GameFolder::Auto
        {
            side.home = Some((reading.folder.clone(), reading.engine));
            (side.left_out, side.unread) = (reading.left_out.clone(), reading.failures());
        }
    }
    let is_configured = !settings.entries.is_empty() || !settings.game.jumps.is_empty();
    let is_entered = || {
        !program.game.jumps.is_empty()
            || side.is_known && guess::Reach::of(program).has_lines(program)
    };
    if !is_configured && !is_entered() {
        side.start = guess::guess_entries(program);
    }
    program.game.jumps.sort_by_key(|jump| jump.section);
    program.game.jumps.dedup();
    Ok(side)
}

/// Lets the game set each carried variable to what other stories, or files shared with them, give it.
fn bring_carried(program: &mut Program, story: &Subject) {
    if program.game.carried.is_empty() || story.neighbours.files().is_empty() {
        return;
    }
    let included = story
        .sources
        .iter()
        .skip(story.language.root_files())
        .map(|(_, file)| &*file.text);
    let texts: Vec<&str> = story
        .neighbours
        .files()
        .iter()
        .map(|(_, text)| &**text)
        .chain(included)
        .collect();
    let elsewhere = carried::assigned(texts.iter().copied());
    for slot in program.game.carried.clone() {
        let supply = elsewhere.get(program.slots[slot as usize].name.trim_start_matches('$'));
        if let Some(supply) = supply.filter(|_| !program.game.variables.contains_key(&slot)) {
            values::let_game_set(program, slot, supply);
        }
    }
}
