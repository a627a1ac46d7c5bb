//! Random play on the `bladeink` crate.

use std::time::{Duration, Instant};

use bladeink::story::Story;
use bladeink::value_type::ValueType;
use inkcheck::measure::MAX_TURNS;

/// Turns a second, unless it can't play the story. A turn that hangs ends the measurement.
pub fn random_turns(json: &str, time: Duration) -> Option<f64> {
    let (json, (sender, receiver)) = (json.to_owned(), std::sync::mpsc::channel());
    std::thread::spawn(move || sender.send(play(&json, time)));
    receiver
        .recv_timeout(10 * time + Duration::from_secs(2))
        .ok()?
}

fn play(json: &str, time: Duration) -> Option<f64> {
    let mut story = Story::new(json).ok()?;
    story.set_allow_external_function_fallbacks(true);
    for name in super::inkjs::unbound_externals(json) {
        story
            .bind_external_function(
                &name,
                |_: &str, _: &[ValueType]| Ok(Some(ValueType::Int(0))),
                true,
            )
            .ok()?;
    }
    let (mut random, started, mut turns) = (fastrand::Rng::with_seed(1), Instant::now(), 0);
    while started.elapsed() < time {
        story.reset_state().ok()?;
        for _ in 1..MAX_TURNS {
            turns += 1;
            let has_failed = story.continue_maximally().is_err();
            let choices = story.get_current_choices().len();
            if has_failed
                || choices == 0
                || started.elapsed() > time
                || story.choose_choice_index(random.usize(..choices)).is_err()
            {
                break;
            }
        }
    }
    Some(f64::from(turns) / started.elapsed().as_secs_f64())
}
