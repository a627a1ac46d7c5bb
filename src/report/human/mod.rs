//! The terminal report. It holds colour codes, which the stream that it goes to may strip.

mod odds;
mod page;
mod transcript;

use indexmap::IndexMap;

use self::page::Page;
pub use self::page::{Tone, path, plain, thousands};
pub use self::transcript::{explanation, outcome, turn};
use super::{Changes, Checked, Evidence, Explore, Finding, Game, Level, Report, Run, StopReason};
use crate::project::settings::Rule;
use crate::project::story::Story;

/// Several stories each get their name, and a line at the end sums them up.
pub fn render_run(run: &Run) -> String {
    let concluded = |checked: &Checked| {
        let conclusion = checked.conclusion();
        render(&checked.report, &checked.story, run.shows_all)
            + &conclusion.tone.line(&conclusion.text)
    };
    let Some(total) = run.conclusion() else {
        return run.stories.iter().map(concluded).collect();
    };
    let bold = anstyle::Style::new().bold();
    let stories = run.stories.iter().map(|checked| {
        let name = plain(&checked.report.story);
        format!("{bold}── {name}{bold:#}\n{}\n", concluded(checked))
    });
    stories.chain([total.tone.line(&total.text)]).collect()
}

/// With `shows_all`, no list or path is cut.
pub fn render(report: &Report, story: &Story, shows_all: bool) -> String {
    let mut page = Page::new(story, shows_all);
    let knot = story.language.knot();
    if let Some(found) = report
        .game
        .as_ref()
        .filter(|game| game.folder.is_some() || shows_all)
    {
        game(&mut page, found, shows_all);
    }
    match &report.stats {
        Some(stats) => {
            let by = if report.compile.compiler == "builtin" {
                String::new()
            } else {
                format!(" (compiler: {})", report.compile.compiler)
            };
            let (words, knots, choices) =
                (thousands(stats.words as u64), stats.knots, stats.choices);
            page.heading(
                Tone::Good,
                &format!("compiled — {words} words, {knots} {knot}s, {choices} choices{by}"),
            );
        }
        None if report.error.is_some() => page.heading(Tone::Bad, "could not be checked"),
        None => page.heading(
            Tone::Bad,
            &format!("compile failed — {} error(s)", report.compile.errors),
        ),
    }
    if let Some(explore) = &report.explore {
        endings(&mut page, explore);
        let proven = explore.proven_assertions();
        if !proven.is_empty() {
            page.heading(Tone::Good, &format!("{} assertion(s) proven", proven.len()));
            page.list(&proven, |page, assertion| page.item(assertion));
        }
    }
    // Against a baseline, the knots that were unvisited before are no news.
    let mut knots_shown = report.baseline.is_some();
    let counted: Vec<Finding> = report.counted_findings().cloned().collect();
    for group in counted.chunk_by(|a, b| (a.severity, &a.rule) == (b.severity, &b.rule)) {
        let is_about_reach = [Rule::DeadContent, Rule::NotReached]
            .iter()
            .any(|rule| rule.name() == group[0].rule);
        if let Some(explore) = report
            .explore
            .as_ref()
            .filter(|_| is_about_reach && !std::mem::replace(&mut knots_shown, true))
        {
            unvisited_knots(&mut page, explore, knot);
        }
        findings(&mut page, group, report.stats.is_some());
    }
    let upgraded: Vec<&Finding> = report
        .findings
        .iter()
        .filter(|it| it.since_upgrade)
        .collect();
    if !upgraded.is_empty() {
        page.heading(Tone::Note, &format!("{} finding(s) that the baseline's inkcheck couldn't make; they don't count as new:", upgraded.len()));
        page.list(&upgraded, |page, finding| {
            page.item(&format!("{}{}", finding.message, finding.at.suffix()))
        });
    }
    if report.reported_elsewhere > 0 {
        let count = report.reported_elsewhere;
        page.heading(
            Tone::Note,
            &format!("{count} finding(s) in shared files are listed above"),
        );
    }
    for saves in &report.saves {
        page.heading(saves.tone(), &saves.summary());
    }
    if let Some(changes) = &report.baseline {
        baseline(&mut page, changes);
    }
    if let Some(explore) = &report.explore {
        odds::show(&mut page, story, explore);
        search(&mut page, explore);
    }
    page.finish()
}

fn game(page: &mut Page, game: &Game, shows_all: bool) {
    const MAX_PLACES: usize = 3;
    let has_names = game.lists().iter().any(|list| !list.1.is_empty());
    let hint = if has_names && !shows_all {
        " (--all lists them)"
    } else {
        ""
    };
    page.heading(Tone::Note, &format!("{}{hint}", game.summary()));
    let places = |evidence: &[Evidence]| {
        let shown: Vec<String> = evidence
            .iter()
            .take(MAX_PLACES)
            .map(Evidence::to_string)
            .collect();
        match evidence.len() - shown.len() {
            0 => shown.join(", "),
            more => format!("{} and {more} more", shown.join(", ")),
        }
    };
    if shows_all {
        for (verb, (_, names)) in ["jumps to", "sets", "calls", "binds"]
            .into_iter()
            .zip(game.lists())
        {
            for name in names {
                let perhaps = if name.assumed { "perhaps " } else { "" };
                page.item(&format!(
                    "{perhaps}{verb} {} — {}",
                    name.name,
                    places(&name.evidence)
                ));
            }
        }
        if !game.played.is_empty() {
            page.item(&format!("plays this story — {}", places(&game.played)));
        }
        if !game.left_out.is_empty() {
            page.aside(&format!(
                "not read, as parts of plugins and builds: {}",
                game.left_out.join(", ")
            ));
        }
    }
    page.list(&game.unread, |page, unread| {
        page.item(&format!("skipped {unread}"))
    });
}

fn baseline(page: &mut Page, changes: &Changes) {
    let tone = if changes.new_findings == 0 {
        Tone::Good
    } else {
        Tone::Warning
    };
    page.heading(
        tone,
        &format!("against the baseline: {}", changes.summary()),
    );
    for group in changes.groups() {
        page.heading(group.level.into(), &format!("{}:", group.title));
        page.list(&group.items, |page, item| page.item(&page.clip(item, 400)));
    }
}

fn endings(page: &mut Page, explore: &Explore) {
    let (states, count) = (
        thousands(explore.states_explored),
        explore.endings_found.len() + explore.endings_omitted,
    );
    page.heading(
        Tone::Good,
        &format!("explored {states} states — {count} distinct ending(s)"),
    );
    page.list(&explore.endings_found, |page, ending| {
        let last_line = ending.final_text.lines().last().unwrap_or("");
        let text = match (last_line, ending.at.describe()) {
            ("", Some(place)) => format!("no text ({place})"),
            ("", None) => "no text".into(),
            _ => format!("\"{}\"", page.clip(last_line, 90)),
        };
        page.item(&format!(
            "ending via {}: {text}",
            page.path(&ending.path, &ending.inputs)
        ));
    });
    if explore.endings_omitted > 0 {
        page.aside(&format!(
            "the {} longest are left out, since their paths would make the report too large",
            explore.endings_omitted
        ));
    }
}

fn unvisited_knots(page: &mut Page, explore: &Explore, knot: &str) {
    if explore.unvisited_knots.is_empty() {
        return;
    }
    page.heading(
        Tone::Warning,
        &format!(
            "{} {knot}(s) never visited on any explored path:",
            explore.unvisited_knots.len()
        ),
    );
    page.list(&explore.unvisited_knots, |page, knot| {
        let place = knot.at.suffix();
        // What to do about the cause is said once, with the dead lines.
        let reason = knot
            .reason
            .as_deref()
            .map(|reason| reason.split(". ").next().unwrap_or(reason));
        page.item(&format!(
            "{}{place} — {}",
            knot.name,
            reason.map_or("undecided".into(), |reason| format!("proven: {reason}"))
        ));
    });
}

fn findings(page: &mut Page, group: &[Finding], has_compiled: bool) {
    let (level, rule) = (group[0].severity, Rule::from_name(&group[0].rule));
    let what = match (rule, level) {
        (Some(Rule::Compile), Level::Error) => "compile error(s)",
        (Some(Rule::Compile), Level::Warning) => "compile warning(s)",
        (Some(Rule::Compile), Level::Note) => "TODO(s)",
        (Some(Rule::RuntimeError), _) => "runtime error(s)",
        (Some(Rule::InfiniteLoop), _) => "infinite loop(s)",
        (Some(Rule::RuntimeWarning), _) => "runtime warning(s)",
        (Some(Rule::AssumedFault), _) => "fault(s) that depend on what the game does",
        (Some(Rule::Softlock), Level::Error | Level::Warning) => "softlock(s)",
        (Some(Rule::GameMismatch), Level::Note) => {
            "name(s) that the game has and the story doesn't use"
        }
        (Some(Rule::GameMismatch), _) => "mismatch(es) between the game and the story",
        (Some(Rule::BrokenSave), _) => "edit(s) that break saves",
        (Some(Rule::DeadContent), _) => "piece(s) of dead content",
        (Some(Rule::NotReached), _) => "undecided piece(s)",
        _ => &format!("{} {}(s)", group[0].rule, level.name()),
    };
    if has_compiled || (rule, level) != (Some(Rule::Compile), Level::Error) {
        page.heading(level.into(), &format!("{} {what}:", group.len()));
    }
    page.list(group, |page, finding| {
        let place = finding.at.suffix();
        page.item(&format!("{}{place}", finding.message));
        if let (Some(path), Some(inputs), Some(broken)) =
            (&finding.path, &finding.inputs, &finding.broken)
        {
            page.detail(&format!(
                "repro: {}",
                broken.repro(path, inputs, page.shows_all)
            ));
        } else if let (Some(path), Some(inputs)) = (&finding.path, &finding.inputs) {
            page.repro(path, inputs);
        }
        if level != Level::Note && rule != Some(Rule::NoStart) {
            page.snippet(finding);
        }
        page.fix(finding);
    });
}

fn search(page: &mut Page, explore: &Explore) {
    if !explore.undecided_faults.is_empty() {
        page.heading(
            Tone::Note,
            &format!(
                "{} possible fault(s), neither met nor ruled out:",
                explore.undecided_faults.len()
            ),
        );
        let mut places: IndexMap<&str, Vec<String>> = IndexMap::new();
        for fault in &explore.undecided_faults {
            places
                .entry(&fault.message)
                .or_default()
                .extend(fault.at.describe());
        }
        page.list(&Vec::from_iter(places), |page, (message, places)| {
            page.item(&format!("{message}{}", page.in_brackets(places)));
        });
    }
    page.heading(Tone::Note, &explore.summary());
    if let Some(reason) = explore.stopped_by {
        page.item(&match reason {
            StopReason::MaxStates => format!(
                "the search used up its budget; for five times as much, pass --max-states {}{}",
                explore.limits.max_states.saturating_mul(5),
                if explore.line_counts()[2] > 0 {
                    ", or spend it all on one line with `inkcheck why`"
                } else {
                    ""
                }
            ),
            StopReason::MaxDepth => "some paths were cut off at --max-depth".into(),
            StopReason::MaxTime => "--max-time stopped the search".into(),
            StopReason::MaxMemory => "--max-memory stopped the search".into(),
            StopReason::Interrupted => "the search was interrupted".into(),
        });
    }
    page.aside(explore.complete.in_words());
    explore
        .assumptions
        .iter()
        .for_each(|assumption| page.aside(&format!("assumes: {assumption}")));
}
