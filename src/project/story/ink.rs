//! Loads an ink story from its source or its JSON.

use std::path::Path;

use anyhow::{Context, Result};

use super::{Language, Story, Syntax};
use crate::language::ink::{self, Compiled, inklecate};
use crate::language::toolchain::Environment;
use crate::machine::Program;
use crate::monitor::{Monitor, Progress};
use crate::project::settings::{Compiler, Settings};
use crate::source::{
    Counts, Files, Outline, Section, SectionKind, Slashed, Sources, has_extension,
};

pub fn load(path: &Path, settings: &Settings, monitor: &dyn Monitor) -> Result<Story> {
    let (compiler, store) = (settings.compiler, &settings.store);
    let cannot_read = || format!("can't read {}", path.slashed());
    if has_extension(path, "json") || has_extension(path, "js") {
        return load_json(path, store).with_context(cannot_read);
    }
    let builtin = ink::compile(path, store, &settings.includes).with_context(cannot_read)?;
    let stop = || monitor.should_stop();
    let progress = |bytes, total| monitor.progress(Progress::Downloading { bytes, total });
    let official = match compiler {
        Compiler::Builtin => None,
        _ => inklecate::find(
            compiler == Compiler::Official,
            &Environment::of_process(),
            &progress,
            &stop,
        )?,
    };
    match official {
        Some(program) => Story::of_ink(
            inklecate::compile(&program, path, builtin, &stop)?,
            "inklecate",
        ),
        None => Story::of_ink(builtin, "builtin"),
    }
    .with_context(|| format!("can't play {}", path.slashed()))
}

fn load_json(path: &Path, store: &Files) -> Result<Story> {
    let text = store.read_text(path)?.text;
    let json = match has_extension(path, "js") {
        true => ink::json::in_web_export(&text).context(
            "it isn't the story of Inky's web export, which starts with `var storyContent =`",
        )?,
        false => &text,
    };
    let compiled = Compiled {
        sources: Sources::new(path.parent().unwrap_or(Path::new("")), store),
        diagnostics: Vec::new(),
        story: Some(ink::json::read(json)?),
        counts: Counts::default(),
        outline: Outline::default(),
        script: None,
    };
    let mut story = Story::of_ink(compiled, "none")?;
    if let Some(program) = &story.program {
        story.counts = counts(program);
        let sections = program.sections.iter();
        let outlined = sections.map(|s| Section {
            name: s.name.clone(),
            kind: s.kind,
            place: None,
            last_line: 0,
        });
        story.outline.sections = outlined.collect();
    }
    Ok(story)
}

impl Story {
    pub fn of_ink(compiled: Compiled, compiler: &'static str) -> Result<Self> {
        let Compiled {
            sources,
            diagnostics,
            story: tree,
            counts,
            outline,
            script,
        } = compiled;
        let program = tree
            .as_ref()
            .map(|tree| ink::lower::lower(tree, &outline))
            .transpose()?;
        Ok(Self {
            language: Language::Ink,
            compiler,
            sources,
            diagnostics,
            counts,
            outline,
            program,
            tree,
            yarn: None,
            syntax: script.map(|script| Syntax::Ink(script.into())),
            undriven: None,
            reading: None,
            game: Default::default(),
            assertions: Vec::new(),
            is_released: false,
        })
    }
}

/// What can still be counted without the source.
fn counts(program: &Program) -> Counts {
    let sections = |kind| {
        program
            .sections
            .iter()
            .filter(|section| section.kind == kind)
            .count()
    };
    Counts {
        words: program
            .texts
            .iter()
            .map(|text| text.split_whitespace().count())
            .sum(),
        knots: sections(SectionKind::Knot) + sections(SectionKind::Function),
        stitches: sections(SectionKind::Stitch),
        functions: sections(SectionKind::Function),
        choices: program.offers.len(),
        ..Counts::default()
    }
}
