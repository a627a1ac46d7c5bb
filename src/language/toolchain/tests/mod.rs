mod discovery;
mod downloads;
#[cfg(unix)]
mod running;
mod server;

use super::Tool;

const TOOL: Tool = Tool {
    program: "quill",
    path_variable: "QUILL_PATH",
    alternative: "Or use a pencil.",
    release: None,
    namesake: None,
};

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: anyhow::Result<T>, expected: &[&str]) {
    let message = format!("{:#}", result.unwrap_err());
    for part in expected {
        assert!(message.contains(part), "{part:?} is not in {message:?}");
    }
}
