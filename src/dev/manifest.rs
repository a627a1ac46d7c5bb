//! Generates `tool.json` and `llms.txt`, and fails when they are stale.

use std::fmt::Write;
use std::path::Path;

use clap::{Arg, Command, CommandFactory};
use rmcp::model::Tool;
use serde_json::{Value, json};

use crate::frontend::cli::CommandLine;
use crate::frontend::mcp::{INSTRUCTIONS, Server};
use crate::project::settings::{Flags, Rule};
use crate::report::Report;

const REGENERATE: &str = "INKCHECK_REGENERATE";

const EXIT_CODES: [(u8, &str); 4] = [
    (0, "No error"),
    (
        1,
        "An error in the story. With --strict, a warning too. With --require-proof, a partial verdict",
    ),
    (
        2,
        "inkcheck could not do the job: a bad flag or config, no such file, no compiler",
    ),
    (130, "Interrupted, after printing what was found so far"),
];

#[test]
fn tool_json_is_fresh() {
    assert_fresh("tool.json", &format!("{:#}\n", tool_json()));
}

#[test]
fn llms_txt_is_fresh() {
    assert_fresh("llms.txt", &llms_txt().unwrap());
}

fn assert_fresh(name: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    if std::env::var_os(REGENERATE).is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap_or_default();
    assert!(
        committed.lines().eq(generated.lines()),
        "{name} is stale: run `{REGENERATE}=1 cargo test --lib manifest`"
    );
}

fn tool_json() -> Value {
    let describe = |command: &Command| {
        json!({
            "usage": usage(command),
            "description": about(command),
            "arguments": arguments(command).map(describe_argument).collect::<Value>(),
        })
    };
    let rule = |rule: &Rule| json!({ "name": rule.name(), "description": rule.summary() });
    json!({
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "description": env!("CARGO_PKG_DESCRIPTION"),
        "commands": commands().iter().map(describe).collect::<Value>(),
        "exitCodes": EXIT_CODES.map(|(code, meaning)| json!({ "code": code, "meaning": meaning })),
        "rules": Rule::ALL.iter().map(rule).collect::<Value>(),
        "mcp": {
            "command": "inkcheck",
            "args": ["mcp"],
            "transport": "stdio",
            "instructions": INSTRUCTIONS,
            "tools": tools(),
        },
        "reportSchema": schemars::schema_for!(Report),
    })
}

fn describe_argument(argument: &Arg) -> Value {
    let mut described = json!({
        "name": spelling(argument),
        "description": help(argument),
        "required": argument.is_required_set(),
    });
    if let Some(short) = argument.get_short() {
        described["short"] = json!(format!("-{short}"));
    }
    if let Some(variable) = argument.get_env() {
        described["env"] = json!(variable.to_string_lossy());
    }
    if let Some(value) = value_name(argument) {
        described["value"] = json!(value);
    }
    described
}

fn llms_txt() -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    writeln!(text, "# inkcheck\n\n> {}.\n", env!("CARGO_PKG_DESCRIPTION"))?;
    writeln!(
        text,
        "From a shell, `inkcheck STORY --json` prints the whole report on one line."
    )?;
    writeln!(
        text,
        "`inkcheck mcp` serves the same checks over MCP, on standard input and output."
    )?;
    writeln!(text, "\n## MCP tools\n\n{INSTRUCTIONS}\n")?;
    for tool in tools() {
        let properties = tool.input_schema["properties"].as_object().unwrap();
        let names: Vec<_> = properties.keys().map(String::as_str).collect();
        let description = tool.description.unwrap_or_default();
        writeln!(
            text,
            "- `{}({})`: {description}",
            tool.name,
            names.join(", ")
        )?;
    }
    for command in commands() {
        writeln!(text, "\n## {}\n\n{}\n", usage(&command), about(&command))?;
        for argument in arguments(&command) {
            let value = value_name(argument).map(|value| format!(" {value}"));
            let (name, value) = (spelling(argument), value.unwrap_or_default());
            writeln!(text, "- `{name}{value}`: {}", help(argument))?;
        }
    }
    writeln!(text, "\n## Exit codes\n")?;
    for (code, meaning) in EXIT_CODES {
        writeln!(text, "- {code}: {meaning}")?;
    }
    writeln!(text, "\n## Rules\n")?;
    for rule in Rule::ALL {
        writeln!(text, "- `{}`: {}", rule.name(), rule.summary())?;
    }
    writeln!(text, "\n## Docs\n")?;
    writeln!(
        text,
        "- [README](README.md): installing, and a table of the manual's pages"
    )?;
    writeln!(
        text,
        "- [MCP](docs/mcp.md): setting up a client, and paging long replies"
    )?;
    writeln!(
        text,
        "- [tool.json](tool.json): all of this as JSON, with schemas for the report and the tools"
    )?;
    Ok(text)
}

fn tools() -> Vec<Tool> {
    Server::new(Flags::default()).router.list_all()
}

/// The check itself, then each subcommand.
fn commands() -> Vec<Command> {
    let mut root = CommandLine::command().disable_help_subcommand(true);
    root.build();
    let subcommands = root
        .get_subcommands()
        .filter(|command| !command.is_hide_set());
    [&root].into_iter().chain(subcommands).cloned().collect()
}

fn arguments(command: &Command) -> impl Iterator<Item = &Arg> {
    let is_own = |argument: &&Arg| !matches!(argument.get_id().as_str(), "help" | "version");
    (command.get_arguments().filter(is_own)).filter(|argument| !argument.is_hide_set())
}

fn usage(command: &Command) -> String {
    let usage = command.clone().render_usage().to_string();
    let first = usage.lines().next().unwrap_or_default();
    first.trim_start_matches("Usage: ").to_owned()
}

fn about(command: &Command) -> String {
    command
        .get_about()
        .map(ToString::to_string)
        .unwrap_or_default()
}

fn help(argument: &Arg) -> String {
    argument
        .get_help()
        .map(ToString::to_string)
        .unwrap_or_default()
}

fn spelling(argument: &Arg) -> String {
    (argument.get_long()).map_or_else(|| placeholder(argument), |long| format!("--{long}"))
}

/// What follows a flag, if anything does.
fn value_name(argument: &Arg) -> Option<String> {
    let choices = argument.get_possible_values();
    let choices: Vec<_> = choices.iter().map(|choice| choice.get_name()).collect();
    match choices[..] {
        _ if !argument.get_action().takes_values() => None,
        [] if argument.is_positional() => None,
        [] => Some(placeholder(argument)),
        _ => Some(choices.join("|")),
    }
}

fn placeholder(argument: &Arg) -> String {
    argument.get_value_names().unwrap_or_default().join(" ")
}
