//! One page that works offline, and that `inkcheck view` serves. Story text goes in only as JSON,
//! which the scripts in `templates/page/` show as text.

mod beats;
mod listener;
mod paths;
pub mod playthrough;
mod story;
mod telling;
mod variables;

use askama::Template;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Map, Value, json};

pub use self::story::story;
pub use self::variables::{Values, values};
use super::{Run, human};

#[derive(Template)]
#[template(path = "report.html")]
struct Page {
    title: String,
    /// `null` where the page asks the server for it.
    data: String,
    is_live: bool,
    imports: String,
    styles: String,
}

macro_rules! page_files {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("../../../templates/page/", $name)))),*]
    };
}

const SCRIPTS: &[(&str, &str)] = &page_files!(
    "address.js" "dom.js" "live.js" "main.js" "moves.js" "shell.js" "story.js" "words.js"
    "parts/details.js" "parts/knot.js" "parts/list.js" "parts/source-text.js" "parts/transcript.js"
    "map/board.js" "map/camera.js" "map/graph.js"
    "views/changes.js" "views/endings.js" "views/findings.js" "views/game.js" "views/map.js"
    "views/play.js" "views/source.js" "views/variables.js"
);

const STYLES: &[(&str, &str)] = &page_files!(
    "styles/base.css" "styles/shell.css" "styles/lists.css" "styles/source.css"
    "styles/transcript.css" "styles/map.css"
);

pub fn render(run: &Run) -> anyhow::Result<String> {
    let stories = run.stories.iter().map(story);
    let stories = stories.collect::<anyhow::Result<Vec<Value>>>()?;
    let title = match run.stories {
        [only] => human::plain(&only.report.story),
        several => format!("{} stories", several.len()),
    };
    // Only `<` can end a script element.
    let data = Value::from(stories).to_string().replace('<', "\\u003c");
    let data = super::log_commands::defuse_hashes(&data, r"\u0023").into_owned();
    page(title, data, false)
}

pub fn render_live() -> anyhow::Result<String> {
    page("Checking".into(), "null".into(), true)
}

/// An import map lets the scripts stay modules, as they are written, within one file.
fn page(title: String, data: String, is_live: bool) -> anyhow::Result<String> {
    const UNSAFE: &AsciiSet = &CONTROLS.add(b'%').add(b'#').add(b'<').add(b'?');
    let imports = SCRIPTS.iter().map(|(name, text)| {
        let text = format!("{text}//# sourceURL=page/{name}");
        let text = utf8_percent_encode(&text, UNSAFE);
        let address = format!("data:text/javascript,{text}");
        (format!("page/{name}"), address.into())
    });
    let page = Page {
        title,
        data,
        is_live,
        imports: json!({ "imports": imports.collect::<Map<_, _>>() }).to_string(),
        styles: STYLES.iter().map(|(_, text)| *text).collect(),
    };
    Ok(page.render()?)
}
