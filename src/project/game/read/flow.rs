//! Which strings an expression can stand for, traced back through variables, fields, calls and scenes.
//!
//! Fields and functions are told apart by their names alone, which needs no types and no build. So
//! it finds too much, and says where it loses the trail. See Feldthaus et al., "Efficient construction
//! of approximate call graphs for JavaScript IDE services" (2013).

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Call, Expr, Facts, Role, Scope, Write, WriteKind, same_key};
use super::files::{FileNumber, Format, GameFiles, words};
use super::names::{Doubt, Names, Site};

/// A name that more files of code hold is too common to follow.
const MAX_FILES: usize = 120;
/// A value that feeds itself, such as `knot = knot + "_again"`, is followed so many times round.
const PASSES: usize = 3;
const MAX_DEPTH: usize = 60;

/// Calls that give their receiver, or an item of it. In lower case, without `_`.
const SAME_AS_RECEIVER: &str = "tostring toowned into clone cloned copied asstr asref cstr trim stripedges unwrap unwrapor unwrapordefault expect \
    first firstordefault last lastordefault pop popfront popback dequeue peek shift front back at elementat pickrandom choose \
    iter intoiter next keys values toarray tolist duplicate slice where filter find";
const SAME_AS_ARGUMENT: &str = "text fstring fname str string stringname from some ok requestgameplaytag getname getnames getvalues typeof keys values";
const BY_KEY: &str = "[] get getvalueordefault getmeta getattribute";

#[derive(Clone, PartialEq, Eq, Hash)]
enum Holder {
    Local(FileNumber, usize, String),
    Parameter(FileNumber, usize, usize),
    /// With the file that declares it, if that is known.
    Field(String, Option<FileNumber>),
    Result(FileNumber, usize),
}

pub struct Flow<'a> {
    files: &'a GameFiles,
    known: FxHashMap<Holder, Names>,
    /// Those that this pass has come to, and whether it is done with them.
    visited: FxHashMap<Holder, bool>,
    has_cycle: bool,
    depth: usize,
}

impl<'a> Flow<'a> {
    pub fn new(files: &'a GameFiles) -> Self {
        Self {
            files,
            known: FxHashMap::default(),
            visited: FxHashMap::default(),
            has_cycle: false,
            depth: 0,
        }
    }

    pub fn trace(&mut self, file: FileNumber, expression: &Expr) -> Names {
        self.settle(|flow| flow.value(file, expression))
    }

    /// What is stored in any field of this name.
    pub fn trace_field(&mut self, name: &str) -> Names {
        self.settle(|flow| flow.held(Holder::Field(name.to_owned(), None)))
    }

    fn settle(&mut self, trace: impl Fn(&mut Self) -> Names) -> Names {
        let mut names = trace(self);
        for _ in 1..PASSES {
            if std::mem::take(&mut self.has_cycle) {
                self.visited.clear();
                names = trace(self);
            }
        }
        names
    }

    fn value(&mut self, file: FileNumber, expression: &Expr) -> Names {
        stacker::maybe_grow(64 << 10, 1 << 20, || match expression {
            &Expr::Str(id) => Names::of(file, &self.files.facts(file).strings[id]),
            Expr::Number(_) => Names::hole(),
            Expr::Bool(_) | Expr::Function(_) => Names::default(),
            Expr::Name(name, scope) => match self.variants(name, None) {
                Some(variants) => variants,
                None => self.held(holder_of(self.files.facts(file), file, name, *scope)),
            },
            Expr::Member(receiver, name) => self.member(file, receiver, name),
            &Expr::Call(id) => self.result(file, &self.files.facts(file).calls[id]),
            Expr::Join(parts, line) => Names::join(self.values(file, parts), Site::at(file, *line)),
            Expr::Format(format, values, line) => {
                let values = self.values(file, values);
                self.value(file, format)
                    .format(&values, Site::at(file, *line))
            }
            Expr::Either(all) => self.values(file, all).into_iter().collect(),
            Expr::Unknown => Names::lost(Doubt::Opaque),
        })
    }

    fn values(&mut self, file: FileNumber, all: &[Expr]) -> Vec<Names> {
        all.iter().map(|one| self.value(file, one)).collect()
    }

    /// A constant that is named with its class is no other field of that name.
    fn constant_of(&mut self, class: &str, name: &str) -> Option<Names> {
        let mut homes = self.files.with_word(name);
        homes.retain(|&file| self.files.all[file].name.rsplit(['/', '.']).nth(1) == Some(class));
        let (file, facts) = self.files.facts_of(homes).next()?;
        let is_it = |write: &&Write| write.name == name && write.kind == WriteKind::Constant;
        match facts.writes.iter().find(is_it)?.value {
            Expr::Str(id) => Some(Names::of(file, &facts.strings[id])),
            _ => None,
        }
    }

    fn member(&mut self, file: FileNumber, receiver: &Expr, name: &str) -> Names {
        if let Some(variant) = receiver
            .last_name()
            .and_then(|holder| self.variants(holder, Some(name)))
        {
            return variant;
        }
        if let Some(constant) = receiver
            .last_name()
            .and_then(|class| self.constant_of(class, name))
        {
            return constant;
        }
        match name {
            "Empty" => Names::default(),
            "Value" => self.value(file, receiver),
            "Key" => {
                let calls = self.files.facts(file).calls.iter();
                let stores = calls.filter(|call| {
                    [Call::STORE, "Add"].contains(&&*call.name)
                        && call.arguments.len() == 2
                        && call.receiver_text != Call::VARIABLES
                });
                let keys = stores.filter(
                    |call| !matches!(&call.arguments[0], Expr::Member(_, name) if name == "Key"),
                );
                keys.map(|call| self.value(file, &call.arguments[0]))
                    .chain([Names::lost(Doubt::Opaque)])
                    .collect()
            }
            // What a player types, or a file holds.
            "text" | "Text" | "value" => Names::lost(Doubt::Opaque),
            _ => self
                .variants(name, None)
                .unwrap_or_else(|| self.held(Holder::Field(name.to_owned(), None))),
        }
    }

    fn result(&mut self, file: FileNumber, call: &Call) -> Names {
        let plain = call.name.to_ascii_lowercase().replace('_', "");
        let is_in = |list: &str| list.split_whitespace().any(|name| name == plain);
        let receiver = |flow: &mut Self| {
            call.receiver
                .as_ref()
                .map(|it| flow.value(file, it))
                .unwrap_or_default()
        };
        match (&*plain, call.arguments.first()) {
            (_, Some(&Expr::Str(key))) if is_in(BY_KEY) => {
                let key = self.files.facts(file).strings[key]
                    .text
                    .trim_start_matches("data-");
                let field = self.held(Holder::Field(key.to_owned(), None));
                if field.is_empty() {
                    [field, receiver(self)].into_iter().collect()
                } else {
                    field
                }
            }
            (_, Some(argument)) if is_in(SAME_AS_ARGUMENT) => self.value(file, argument),
            _ if call.receiver.is_some() && (is_in(BY_KEY) || is_in(SAME_AS_RECEIVER)) => {
                receiver(self)
            }
            ("getname", None) => self.held(Holder::Field("name".into(), None)),
            ("concat", _) => {
                let first = call
                    .receiver
                    .iter()
                    .filter(|_| call.receiver_text != "string");
                let parts = first
                    .chain(&call.arguments)
                    .map(|part| self.value(file, part));
                Names::join(parts.collect(), Site::at(file, call.line))
            }
            _ if plain.starts_with("tolower") => receiver(self).changed(str::to_lowercase),
            _ if plain.starts_with("toupper") => receiver(self).changed(str::to_uppercase),
            _ => {
                let callees = self.callees(file, call);
                let lost = callees.is_empty().then(|| Names::lost(Doubt::Opaque));
                let results = callees
                    .into_iter()
                    .map(|(file, id)| self.held(Holder::Result(file, id)));
                results.chain(lost).collect()
            }
        }
    }

    /// The functions of the game's own that a call may run.
    pub fn callees(&self, file: FileNumber, call: &Call) -> Vec<(FileNumber, usize)> {
        let all = self
            .nearby(&call.name, file)
            .0
            .into_iter()
            .flat_map(|(home, facts)| {
                let named =
                    (0..facts.functions.len()).filter(|&id| facts.functions[id].name == call.name);
                named.map(move |id| (home, id))
            });
        all.filter(|&(home, id)| self.may_run(file, call, home, id))
            .collect()
    }

    fn may_run(&self, file: FileNumber, call: &Call, home: FileNumber, id: usize) -> bool {
        let (facts, function) = (
            self.files.facts(file),
            &self.files.facts(home).functions[id],
        );
        let takes_all = call.arguments.len() <= function.parameters.len()
            || function.parameters.iter().any(|it| it.is_rest);
        let class = match &call.receiver {
            _ if file == home || !takes_all => return takes_all,
            None => return facts.functions.iter().all(|own| own.name != call.name),
            Some(Expr::Name(name, _)) if self.files.all[file].name.ends_with(".cs") => {
                let declared = declared_type(facts, name);
                declared.or(Some(name)
                    .filter(|name| name.starts_with(char::is_uppercase))
                    .map(String::as_str))
            }
            _ => None,
        };
        let Some(class) = class
            .and_then(|class| words(class).next())
            .filter(|&class| class != "var")
        else {
            return true;
        };
        // The method may be that of the class, of one that derives from it, or of its base.
        let stem = |file: FileNumber| {
            self.files.all[file]
                .name
                .rsplit(['/', '.'])
                .nth(1)
                .unwrap_or("")
        };
        let holders = self.files.with_word(class);
        holders.contains(&home)
            || holders.iter().any(|&other| {
                stem(other) == class && self.files.all[other].text.contains(stem(home))
            })
    }

    /// The files that hold a word, and whether some had to be left out.
    fn nearby(&self, word: &str, own: FileNumber) -> (Vec<(FileNumber, &'a Facts)>, bool) {
        let mut numbers = self.files.with_word(word);
        let is_dear = |&number: &FileNumber| {
            !matches!(
                self.files.all[number].format,
                Format::Unity | Format::Unreal
            ) && number != own
        };
        let is_common = numbers.iter().filter(|number| is_dear(number)).count() > MAX_FILES;
        if is_common {
            numbers.retain(|number| !is_dear(number));
        }
        (self.files.facts_of(numbers).collect(), is_common)
    }

    /// Of the enum that a type names, one variant or all.
    fn variants(&self, declared: &str, only: Option<&str>) -> Option<Names> {
        words(declared)
            .filter(|word| word.starts_with(char::is_uppercase) && *word != "String")
            .find_map(|name| {
                let mut numbers = self.files.with_word(name);
                numbers.retain(|&number| {
                    ["enum ", "enum class "].iter().any(|start| {
                        self.files.all[number]
                            .text
                            .contains(&format!("{start}{name}"))
                    })
                });
                self.files.facts_of(numbers).find_map(|(file, facts)| {
                    let variants = facts
                        .enums
                        .iter()
                        .find(|it| it.name == name)?
                        .variants
                        .iter()
                        .map(|&id| &facts.strings[id]);
                    let wanted =
                        variants.filter(|variant| only.is_none_or(|only| only == variant.key));
                    Some(
                        wanted
                            .map(|variant| Names::of(file, variant))
                            .collect::<Names>()
                            .through(name),
                    )
                })
            })
    }

    /// All that a type allows, where that is known without looking further.
    fn by_type(&self, declared: &str) -> Option<Names> {
        let is_number = |word: &str| {
            "int uint long float double number int32 i32 u32 u8 usize f32"
                .split(' ')
                .any(|it| it == word)
        };
        match words(declared).collect::<Vec<_>>()[..] {
            [word] if is_number(word) => Some(Names::hole()),
            _ => self.variants(declared, None),
        }
    }

    fn held(&mut self, holder: Holder) -> Names {
        if let Some(&is_done) = self.visited.get(&holder) {
            self.has_cycle |= !is_done;
            return self
                .known
                .get(&holder)
                .cloned()
                .unwrap_or_else(Names::pending);
        }
        if self.depth >= MAX_DEPTH {
            return Names::lost(Doubt::Unfed);
        }
        self.visited.insert(holder.clone(), false);
        self.depth += 1;
        let names = match &holder {
            &Holder::Local(file, scope, ref name) => {
                let facts = self.files.facts(file);
                let is_own = |write: &&Write| {
                    write.name == *name
                        && write.kind != WriteKind::Member
                        && holder_of(facts, file, name, write.scope) == holder
                };
                let writes: Vec<_> = facts
                    .writes
                    .iter()
                    .filter(is_own)
                    .map(|write| (file, write))
                    .collect();
                let parameter = facts.functions[scope]
                    .parameters
                    .iter()
                    .position(|it| it.name == *name);
                let given = parameter.map(|index| self.held(Holder::Parameter(file, scope, index)));
                given
                    .into_iter()
                    .chain([self.written(&writes)])
                    .collect::<Names>()
                    .or(Doubt::Unfed)
            }
            &Holder::Parameter(file, id, index) => self.arguments(file, id, index),
            Holder::Field(name, owner) => self.field(name, *owner),
            &Holder::Result(file, id) => {
                let function = &self.files.facts(file).functions[id];
                let typed = self.by_type(&function.result_type);
                typed.unwrap_or_else(|| {
                    self.values(file, &function.results)
                        .into_iter()
                        .collect::<Names>()
                        .through(&function.name)
                })
            }
        };
        self.depth -= 1;
        self.visited.insert(holder.clone(), true);
        self.known.insert(holder, names.clone());
        names
    }

    fn written(&mut self, writes: &[(FileNumber, &Write)]) -> Names {
        let typed = writes
            .iter()
            .find_map(|(_, write)| self.by_type(&write.declared_type));
        match typed {
            Some(all)
                if writes
                    .iter()
                    .filter(|it| !it.1.declared_type.is_empty())
                    .count()
                    == 1 =>
            {
                all
            }
            _ => writes
                .iter()
                .map(|&(file, write)| self.value(file, &write.value))
                .chain(typed)
                .collect(),
        }
    }

    fn field(&mut self, name: &str, owner: Option<FileNumber>) -> Names {
        let (nearby, is_common) = self.nearby(name, owner.unwrap_or(usize::MAX));
        let (mut writes, mut stored) = (Vec::new(), Vec::new());
        for &(file, facts) in &nearby {
            let is_own = |write: &&Write| {
                write.name == name
                    && (write.kind == WriteKind::Member
                        || matches!(holder_of(facts, file, name, write.scope), Holder::Field(_, home) if home.is_none() || owner.is_none() || home == owner))
            };
            writes.extend(
                facts
                    .writes
                    .iter()
                    .filter(is_own)
                    .map(|write| (file, write)),
            );
            let values = facts
                .strings
                .iter()
                .filter(|value| value.role != Role::Variant && same_key(&value.key, name));
            stored.extend(values.map(|value| Names::of(file, value)));
        }
        let names = self.written(&writes);
        if matches!(
            writes[..],
            [(
                _,
                Write {
                    kind: WriteKind::Constant,
                    ..
                }
            )]
        ) {
            return names;
        }
        let lost = is_common.then(|| Names::lost(Doubt::Unfed));
        let names: Names = stored.into_iter().chain([names]).chain(lost).collect();
        names
            .or(if writes.is_empty() {
                Doubt::Opaque
            } else {
                Doubt::Unfed
            })
            .through(name)
    }

    /// What an event or a signal is raised with.
    fn raised(&mut self, event: &str, file: FileNumber, index: usize) -> Names {
        let mut given = Vec::new();
        for (file, facts) in self.nearby(event, file).0 {
            for call in &facts.calls {
                let skipped = match (&*call.name, call.arguments.first()) {
                    ("Invoke" | "emit", _)
                        if call.receiver.as_ref().and_then(Expr::last_name) == Some(event) =>
                    {
                        0
                    }
                    ("emit" | "emit_signal" | "EmitSignal", Some(&Expr::Str(name)))
                        if facts.strings[name].text == event =>
                    {
                        1
                    }
                    (name, _) if name == event => 0,
                    _ => continue,
                };
                given.extend(
                    call.arguments
                        .get(skipped + index)
                        .map(|argument| self.value(file, argument)),
                );
            }
        }
        given.into_iter().collect::<Names>().through(event)
    }

    fn arguments(&mut self, home: FileNumber, id: usize, index: usize) -> Names {
        let function = &self.files.facts(home).functions[id];
        let parameter = &function.parameters[index];
        if let Some(all) = self.by_type(&parameter.declared_type) {
            return all;
        }
        if function.name.is_empty() {
            return Names::lost(Doubt::Unfed);
        }
        let (nearby, mut is_open) = self.nearby(&function.name, home);
        let (mut given, mut namesakes) = (Vec::new(), FxHashSet::default());
        let as_event = format!("{}()", function.name);
        for (file, facts) in nearby {
            for call in facts.calls.iter().filter(|call| call.name == function.name) {
                let labelled = call
                    .labels
                    .iter()
                    .position(|label| label.as_ref() == Some(&parameter.name));
                let placed =
                    Some(index).filter(|&index| call.labels.get(index).is_none_or(Option::is_none));
                if let Some(argument) = labelled.or(placed).and_then(|at| call.arguments.get(at))
                    && self.may_run(file, call, home, id)
                {
                    given.push(self.value(file, argument));
                }
            }
            let events = facts
                .strings
                .iter()
                .filter(|value| index == 0 && value.key == as_event);
            given.extend(events.map(|value| Names::of(file, value)));
            for event in events_with(facts, &function.name) {
                given.push(self.raised(event, file, index));
            }
            // Not every signal or event that calls it can be followed.
            is_open |= facts.mentioned.contains(&function.name)
                || facts.strings.iter().any(|it| it.text == function.name);
            namesakes.extend(
                facts
                    .functions
                    .iter()
                    .any(|it| it.name == function.name)
                    .then_some(file),
            );
        }
        given.extend(is_open.then(|| Names::lost(Doubt::Unfed)));
        let default = parameter
            .default
            .as_ref()
            .map(|default| self.value(home, default));
        let names = given.into_iter().collect::<Names>().or(Doubt::Unfed);
        let names: Names = default.into_iter().chain([names]).collect();
        // A short name, such as `Play`, may be a method of the engine's too.
        if namesakes.len() == 1 && function.name.len() > 6 {
            names
        } else {
            names.through(&function.name)
        }
    }
}

/// The events and signals that a file hands a function to.
fn events_with<'a>(facts: &'a Facts, function: &str) -> Vec<&'a str> {
    let text = |expression: &'a Expr| match *expression {
        Expr::Str(id) => Some(&*facts.strings[id].text),
        _ => expression.last_name(),
    };
    let added = facts.writes.iter().filter(|write| matches!(&write.value, Expr::Join(parts, _) if parts.last().and_then(Expr::last_name) == Some(function)));
    let connections = facts.calls.iter().filter(|call| {
        ["AddListener", "connect", "on"].contains(&&*call.name)
            && call.arguments.last().and_then(text) == Some(function)
    });
    let connected = connections.filter_map(|call| match &call.arguments[..] {
        [_] => call.receiver.as_ref()?.last_name(),
        all => text(all.first()?),
    });
    added.map(|write| &*write.name).chain(connected).collect()
}

/// What a name means in a function: a local or a parameter of it or one around it, or else a field.
fn holder_of(facts: &Facts, file: FileNumber, name: &str, scope: Scope) -> Holder {
    let declares = |scope: Scope| {
        facts.writes.iter().any(|write| {
            write.scope == scope
                && write.name == name
                && matches!(write.kind, WriteKind::Declaration | WriteKind::Constant)
        })
    };
    let mut scopes = std::iter::successors(scope, |&id| facts.functions[id].parent);
    match scopes.find(|&id| {
        declares(Some(id))
            || facts.functions[id]
                .parameters
                .iter()
                .any(|it| it.name == name)
    }) {
        Some(id) => Holder::Local(file, id, name.to_owned()),
        None => Holder::Field(name.to_owned(), declares(None).then_some(file)),
    }
}

/// The type that a file gives to a variable or a parameter of this name, anywhere.
pub fn declared_type<'a>(facts: &'a Facts, name: &str) -> Option<&'a str> {
    let variables = facts
        .writes
        .iter()
        .map(|write| (&write.name, &write.declared_type));
    let parameters = facts
        .functions
        .iter()
        .flat_map(|it| &it.parameters)
        .map(|it| (&it.name, &it.declared_type));
    let found = variables
        .chain(parameters)
        .find(|(own, declared)| *own == name && !declared.is_empty());
    found.map(|(_, declared)| declared.as_str())
}
