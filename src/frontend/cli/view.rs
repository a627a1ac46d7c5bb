//! `inkcheck view`

use std::cell::LazyCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use clap::Args;

use super::check::{given_paths, note};
use super::exit::Exit;
use super::odds_flag::OddsFlag;
use super::progress::{IsOutdated, Terminal, is_interrupted};
use super::{output, watch};
use crate::api::{self, Checked};
use crate::frontend::view::{self, Shown};
use crate::project::roots::{self, Root};
use crate::project::settings::Flags;
use crate::report::human::plain;

#[derive(Args, Debug)]
#[group(id = "view")]
pub struct Arguments {
    /// A story, a folder of stories or a pattern [default: those in inkcheck.toml]
    #[arg(value_name = "STORY")]
    stories: Vec<PathBuf>,
    /// The port on 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address, without opening a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    odds: OddsFlag,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let given = given_paths(&arguments.stories)?;
    roots::find(&given, &arguments.flags.store, |_| {})?;
    let shown = Arc::new(Shown::new(arguments.flags.clone()));
    let server = view::serve(shown.clone(), arguments.port.unwrap_or(0))?;
    let address = format!("http://{}/", server.address);
    let browser = LazyCell::new(|| {
        if !arguments.no_open && open::that_detached(&address).is_err() {
            note("no browser could be opened; open that address yourself");
        }
    });
    let on_error = |error: &_| shown.fail(error);
    watch::run(&given, on_error, |stories, is_outdated| {
        // Each check begins on a clear screen.
        output::print(&format!("The report is at {address}\n"))?;
        LazyCell::force(&browser);
        shown.begin_check();
        check(arguments, stories, &shown, is_outdated)
    })
}

fn check(
    arguments: &Arguments,
    stories: &[Root],
    shown: &Shown,
    is_outdated: &IsOutdated,
) -> Result<Vec<Arc<Checked>>> {
    let (started, monitor) = (Instant::now(), Terminal::until(is_outdated));
    let mut checked = api::check_all(stories, &arguments.flags, &monitor)?;
    arguments.odds.add_to(&mut checked, started, &monitor)?;
    drop(monitor);
    let checked: Vec<_> = checked.into_iter().map(Arc::new).collect();
    if !is_outdated() && !is_interrupted() {
        shown.publish(stories, &checked)?;
        for checked in &checked {
            let (story, conclusion) = (&checked.report.story, checked.conclusion());
            output::print(&(plain(&format!("{conclusion} — {story}")) + "\n"))?;
        }
    }
    Ok(checked)
}
