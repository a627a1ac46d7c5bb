//! Plays Yarn Spinner's own test plans, standing in for its test host.
//!
//! `INKCHECK_YARN_PLANS` names a folder of folders, each with a story.yarn and a story.testplan.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{Delivery, deliveries};
use crate::language::yarn::program::{self as yarn, NodeKind};
use crate::machine::play::{Input, Literal, Session};
use crate::machine::{Ask, Machine, Op, Quiet, Stop, Value};
use crate::project::settings::{Compiler, Settings};
use crate::project::story::Story;

#[test]
fn test_plans_play_as_they_say() {
    let root = std::env::var_os("INKCHECK_YARN_PLANS").expect("INKCHECK_YARN_PLANS isn't set");
    let entries = fs::read_dir(root).unwrap();
    let mut folders: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    folders.retain(|folder| folder.join("story.testplan").exists());
    folders.sort();
    let (mut runs, mut failures) = ([0, 0], Vec::new());
    for folder in &folders {
        let plan = fs::read_to_string(folder.join("story.testplan")).unwrap();
        for (kind, name) in ["story.yarn", "compiled/Output.yarnc"].iter().enumerate() {
            let path = folder.join(name);
            if kind == 0 || path.exists() {
                match std::panic::catch_unwind(|| play_plan(&path, &plan)) {
                    Ok(played) => runs[kind] += played,
                    Err(_) => failures.push(path),
                }
            }
        }
    }
    println!(
        "{} plans: {runs:?} runs from source and from .yarnc",
        folders.len()
    );
    assert!(failures.is_empty(), "{failures:#?}");
    assert!(runs.iter().all(|&count| count > 0));
}

/// A line of a plan, such as ``option: `Run` [disabled]``.
#[derive(Clone, Copy, Debug)]
struct Step<'a> {
    word: &'a str,
    rest: &'a str,
}

fn steps(plan: &str) -> Vec<Step<'_>> {
    let lines = plan.trim_start_matches('\u{FEFF}').lines().map(str::trim);
    let written = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let parts = written.map(|line| line.split_once(':').unwrap_or((line, "")));
    parts
        .map(|(word, rest)| Step {
            word,
            rest: rest.trim(),
        })
        .collect()
}

/// Gives the number of runs.
fn play_plan(path: &Path, plan: &str) -> usize {
    let settings = Settings {
        compiler: Compiler::Builtin,
        ..Settings::from_flags(&Default::default())
    };
    let story = Story::load(path, &settings, &()).unwrap();
    let program = story.program.as_ref().expect("it compiles");
    let steps = steps(plan);
    if program.start.is_none() {
        assert!(steps.iter().all(|step| step.word == "stop"));
        return 0;
    }
    let mut host = Host {
        source: story.yarn.as_ref().unwrap(),
        machine: Machine::new(program),
        strategy: "best_least_recently_seen",
        views: FxHashMap::default(),
    };
    let mut session = Session::new(program, 0);
    let runs: Vec<_> = steps.split(|step| step.word == "---").collect();
    for run in &runs {
        let earlier_turns = session.turns.len();
        session.feed(host.inputs_for(run)).unwrap();
        assert!(session.failure.is_none(), "{:?}", session.failure);
        let mut turns = earlier_turns..session.turns.len();
        for steps in run.split_inclusive(|step| step.word == "select" && step.rest != "0") {
            expect_turn(steps, deliveries(&session, turns.next().expect("a turn")));
        }
        assert!(session.has_ended() || run.iter().all(|step| step.word != "stop"));
    }
    runs.len()
}

fn expect_turn(steps: &[Step], turn: Vec<Delivery>) {
    let mut turn = VecDeque::from(turn);
    for &step in steps {
        match step.word {
            "line" | "command" | "option" => expect(step, turn.pop_front()),
            "select" if step.rest == "0" => {}
            "select" | "stop" => assert!(turn.is_empty(), "{turn:?} before {step:?}"),
            "set" | "node" | "saliency" => {}
            _ => panic!("{step:?} isn't understood"),
        }
    }
}

fn expect(step: Step, delivered: Option<Delivery>) {
    let is_disabled = step.rest.ends_with("[disabled]");
    let (shown, line_end) = match (step.word, &delivered) {
        ("line", Some(Delivery::Line(shown))) => (shown, "\n"),
        ("command", Some(Delivery::Command(shown))) => (shown, ""),
        ("option", Some(Delivery::Option(shown))) if !is_disabled => (shown, ""),
        ("option", Some(Delivery::Unavailable(shown))) if is_disabled => (shown, ""),
        _ => panic!("{delivered:?} for {step:?}"),
    };
    // What looks like a hashtag after it is a comment to the official host.
    let (text, _) = step.rest[1..].split_once('`').expect("text in backticks");
    assert_eq!(shown.text, format!("{text}{line_end}"));
}

/// Runs ahead of the session, to work out what the game would answer.
struct Host<'a> {
    source: &'a yarn::Program,
    machine: Machine<'a>,
    strategy: &'a str,
    /// By node, group within it, and member.
    views: FxHashMap<(&'a str, usize, usize), u32>,
}

impl<'a> Host<'a> {
    fn inputs_for(&mut self, run: &[Step<'a>]) -> Vec<Input> {
        let is_setup = |step: &Step| matches!(step.word, "set" | "node" | "saliency");
        let (setup, rest) = run.split_at(run.iter().take_while(|step| is_setup(step)).count());
        assert!(!rest.iter().any(is_setup), "setup in the middle of a run");
        let mut inputs = self.begin(setup);
        let mut selections = rest.split_inclusive(|step| step.word == "select");
        loop {
            match self.machine.run(&mut Quiet, 1_000_000) {
                Stop::Ask(Ask::Skip) => {
                    assert_eq!(selections.next().unwrap().last().unwrap().rest, "0");
                    self.machine.answer(Ask::Skip, Value::Bool(true));
                    inputs.push(Input::Skip);
                }
                Stop::Ask(ask) => inputs.push(self.answer(ask)),
                Stop::Choices => {
                    let index = selected(selections.next().unwrap());
                    let choice = self.machine.choices().nth(index).unwrap().clone();
                    self.machine.choose(choice);
                    inputs.push(Input::Choice(index));
                }
                _ => return inputs,
            }
        }
    }

    fn begin(&mut self, setup: &[Step<'a>]) -> Vec<Input> {
        let program = self.machine.program;
        let (mut inputs, mut node) = (Vec::new(), "Start");
        for step in setup {
            match step.word {
                "node" => node = step.rest,
                "saliency" => self.strategy = step.rest,
                _ => {
                    let (name, value) = step.rest.split_once(" = ").unwrap();
                    let number = |_| Literal::Int(value.parse().unwrap());
                    let literal = value.parse().map_or_else(number, Literal::Bool);
                    let value = literal.to_value(program, &mut self.machine.heap).unwrap();
                    self.machine
                        .set_variable(program.find_variable(name).unwrap(), value);
                    inputs.push(Input::Set(vec![(name.into(), literal)], Default::default()));
                }
            }
        }
        let section = program.find_section(node).unwrap();
        self.machine.enter(program.sections[section as usize].entry);
        inputs.push(Input::enter(node));
        inputs
    }

    fn answer(&mut self, ask: Ask) -> Input {
        let (value, input) = match ask {
            Ask::External(id) => {
                let result = self.call(id);
                let value = result.to_value(self.machine.program, &mut self.machine.heap);
                (value.unwrap(), Input::External(Some(result)))
            }
            Ask::Pick(_) => {
                let member = self.pick(ask);
                (Value::Int(member as i32), Input::Pick(member as u32))
            }
            _ => {
                let drawn = self.machine.default_answer(ask);
                (drawn, Input::Random(drawn.number().unwrap()))
            }
        };
        self.machine.answer(ask, value);
        input
    }

    fn call(&self, id: u32) -> Literal {
        let function = &self.machine.program.externals[id as usize];
        let stack = &self.machine.control.stack;
        let arguments = &stack[stack.len() - function.arguments as usize..];
        match &*function.name {
            "assert" => {
                let place = self.machine.program.place(self.machine.control.pc);
                assert_eq!(arguments, [Value::Bool(true)], "at {place:?}");
                Literal::Bool(true)
            }
            "add_three_operands" => {
                let numbers = arguments.iter().map(|value| value.number().unwrap() as i32);
                Literal::Int(numbers.sum())
            }
            "dummy_bool" | "set_objective_complete" | "is_objective_active" => Literal::Bool(true),
            "dummy_number" => Literal::Int(1),
            "dummy_string" => Literal::Text("string".into()),
            "get_quest_status" => Literal::Text("InProgress".into()),
            other => panic!("the test host has no `{other}`"),
        }
    }

    fn pick(&mut self, ask: Ask) -> usize {
        let (program, pc) = (self.machine.program, self.machine.control.pc);
        let node = &*program.section_at(pc).unwrap().name;
        let in_node = (0..pc).filter(|&at| program.owner(at) == program.owner(pc));
        let earlier = in_node
            .filter(|&at| matches!(program.op(at), Op::Pick(_)))
            .count();
        let groups = self.complexities(node);
        // A node may be lowered twice.
        let group = earlier % groups.len();
        let complexities = &groups[group];
        let rank = |&member: &usize| {
            let views = self.views.get(&(node, group, member)).copied().unwrap_or(0);
            match self.strategy {
                "first" => (0, 0),
                "best" => (0, u32::MAX - complexities[member]),
                "best_least_recently_seen" => (views, u32::MAX - complexities[member]),
                other => panic!("the test host has no strategy `{other}`"),
            }
        };
        let eligible = self.machine.answers(ask);
        let members = eligible.map(|member| member.number().unwrap() as usize);
        let member = members.min_by_key(rank).unwrap();
        if self.strategy == "best_least_recently_seen" {
            *self.views.entry((node, group, member)).or_default() += 1;
        }
        member
    }

    /// Of each member of each group in a node.
    fn complexities(&self, node: &str) -> Vec<Vec<u32>> {
        let find = |name: &str| {
            self.source
                .nodes
                .iter()
                .find(|node| node.name == name)
                .unwrap()
        };
        let is_selection =
            |it: &yarn::Instruction| matches!(it.op, yarn::Op::SelectCandidate { .. });
        let complexity = |instruction: &yarn::Instruction| match &instruction.op {
            yarn::Op::AddLineCandidate { complexity, .. } => Some(*complexity),
            yarn::Op::AddNodeCandidate { node, .. } => match find(node).kind {
                NodeKind::Member { complexity, .. } => Some(complexity),
                _ => None,
            },
            _ => None,
        };
        let groups = find(node).instructions.split(is_selection);
        let groups = groups.map(|code| code.iter().filter_map(complexity).collect::<Vec<_>>());
        groups.filter(|members| !members.is_empty()).collect()
    }
}

/// A plan counts from 1, and counts unavailable options too.
fn selected(steps: &[Step]) -> usize {
    let number: usize = steps.last().unwrap().rest.parse().unwrap();
    let options = steps.iter().filter(|step| step.word == "option");
    let before = options.take(number - 1);
    before
        .filter(|option| !option.rest.ends_with("[disabled]"))
        .count()
}
