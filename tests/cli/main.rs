//! Runs the binary on small projects in temporary folders.

mod allow;
mod baseline;
mod conclusion;
mod endings;
mod explain;
mod fix;
mod formats;
mod game_config;
mod game_reading;
#[cfg(target_os = "linux")]
mod limits;
mod lsp;
mod map;
mod messages;
mod odds;
mod other_tools;
mod overwrite;
mod own_rules;
mod readme;
mod roots;
mod saved;
mod saves;
mod several;
mod shells;
mod soundness;
mod spans;
mod view;
mod watch;

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

struct Project(TempDir);

struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        std::fs::create_dir(project.0.path().join(".git")).unwrap();
        files
            .iter()
            .for_each(|(name, text)| project.write(name, text));
        project
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_inkcheck"));
        self.prepare(&mut command)
            .args(arguments.split_whitespace());
        command
    }

    fn prepare<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .current_dir(self.0.path())
            .env("INKCHECK_COMPILER", "builtin")
            .env("GITHUB_STEP_SUMMARY", "summary.md")
    }

    fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// The first thing that a run prints as JSON.
    fn json(&self, arguments: &str) -> Value {
        let ran = self.run(arguments);
        ran.reports().into_iter().next().expect(&ran.err)
    }
}

impl Ran {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code().unwrap(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn reports(&self) -> Vec<Value> {
        self.out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// Those that count, as `rule file:line`.
    fn findings(&self) -> Vec<String> {
        let reports = self.reports();
        let all = reports
            .iter()
            .flat_map(|report| report["findings"].as_array().unwrap());
        let counted = all.filter(|found| found["new"] != false);
        counted
            .map(|found| {
                format!("{} {}:{}", found["rule"], found["file"], found["line"]).replace('"', "")
            })
            .collect()
    }
}
