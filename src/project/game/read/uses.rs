//! Each place where a game hands a name to its story's runtime, and what that name can be.

use std::ops::RangeInclusive;

use super::code::Grammar;
use super::facts::{Call, Expr, Facts, Function, Role, WriteKind};
use super::files::{FileNumber, Format, GameFiles};
use super::flow::{Flow, declared_type};
use super::names::{Doubt, Names, Site};
use super::runtimes::{APIS, Api, CREATORS, Deed, GUARDS, STORY_CLASSES};
use super::unreal::without_tag_prefix;
use crate::machine::play::Literal;
use crate::project::language::Language;

#[derive(Debug)]
pub struct Use {
    pub language: Language,
    pub deed: Deed,
    pub site: Site,
    pub names: Names,
    /// It is surely the runtime's call, and nothing looks first whether the name is there.
    pub is_strict: bool,
    /// Its function has just made a new story.
    pub is_fresh: bool,
    /// For each value that goes with the name, all that it can be, if that is spelt out.
    pub values: Option<Vec<Option<Vec<Literal>>>>,
    /// That of the function which is bound.
    pub signature: Option<Signature>,
}

#[derive(Debug)]
pub struct Signature {
    /// The numbers of arguments that it can be given.
    pub arity: RangeInclusive<usize>,
    pub parameters: Vec<String>,
    pub result: String,
}

impl Use {
    fn new(language: Language, deed: Deed, site: Site, names: Names) -> Self {
        Self {
            language,
            deed,
            site,
            names,
            is_strict: true,
            is_fresh: false,
            values: None,
            signature: None,
        }
    }
}

pub fn find(files: &GameFiles) -> Vec<Use> {
    let mut flow = Flow::new(files);
    let words = APIS.iter().flat_map(|api| match api.receivers {
        Call::VARIABLES => vec![Call::VARIABLES],
        _ => api.names.split(' ').collect(),
    });
    // Only a file that speaks of a story can mean the runtime by `set` or `get`.
    let mut numbers: Vec<FileNumber> = words
        .filter(|word| word.len() > 3)
        .chain(["variable_storage_mut", "YarnFunction"])
        .flat_map(|word| files.with_word(word))
        .collect();
    numbers.extend((0..files.all.len()).filter(|&it| {
        files.all[it].name.ends_with(".gd") && files.all[it].text.contains(GODOT_FUNCTION)
    }));
    numbers.sort_unstable();
    numbers.dedup();
    numbers.retain(|&number| {
        let file = &files.all[number];
        matches!(
            file.format,
            Format::Code(_) | Format::Markup | Format::Godot
        ) && speaks_of_stories(&file.text)
    });
    let mut uses = Vec::new();
    for (file, facts) in files.facts_of(numbers) {
        for call in &facts.calls {
            let apis = APIS
                .iter()
                .filter(|api| api.names.split(' ').any(|name| name == call.name));
            uses.extend(apis.filter_map(|api| of_call(files, &mut flow, file, call, api)));
        }
        uses.extend(
            facts
                .functions
                .iter()
                .filter_map(|function| yarn_function(&mut flow, file, function)),
        );
        let is_garbled = |api: &&Api| {
            api.receivers.is_empty()
                && api
                    .names
                    .split(' ')
                    .any(|name| facts.garbled.contains(name))
        };
        let site = Site { file, line: None };
        uses.extend(
            APIS.iter()
                .filter(is_garbled)
                .map(|api| Use::new(api.language, api.deed, site, Names::lost(Doubt::Opaque))),
        );
    }
    uses.extend(from_scenes(files, &mut flow));
    uses
}

const GODOT_FUNCTION: &str = "_yarn_function_";

/// Spares parsing the many files whose `SetBool` or `TryGetValue` is another library's.
fn speaks_of_stories(text: &str) -> bool {
    let is_plain = |api: &&Api| api.receivers.is_empty();
    let words = [
        "tory",
        "Ink",
        "ink_",
        "ink.",
        "Yarn",
        "yarn",
        "torage",
        "variablesState",
        "variables_state",
    ];
    APIS.iter()
        .filter(is_plain)
        .flat_map(|api| api.names.split(' '))
        .chain(words)
        .any(|word| text.contains(word))
}

fn of_call(
    files: &GameFiles,
    flow: &mut Flow,
    file: FileNumber,
    call: &Call,
    api: &Api,
) -> Option<Use> {
    let facts = files.facts(file);
    let argument = call.arguments.get(api.position)?;
    let declared = call
        .receiver
        .as_ref()
        .and_then(Expr::last_name)
        .and_then(|name| declared_type(facts, name));
    let receiver = format!(
        "{} {}",
        call.receiver_text,
        declared.unwrap_or("").to_lowercase()
    );
    let names_variable = |flow: &mut Flow| {
        matches!(argument, Expr::Str(_))
            && flow
                .trace(file, argument)
                .found
                .iter()
                .all(|name| name.text.starts_with('$'))
    };
    let is_meant = api.receivers.split(' ').any(|word| receiver.contains(word))
        || api.language == Language::Yarn && call.name.len() > 3 && names_variable(flow);
    if !is_meant
        || api.is_cpp && files.all[file].format != Format::Code(Grammar::Cpp)
        || is_in_unused_setter(files, facts, call)
    {
        return None;
    }
    let deed = if call.name == "$" && call.arguments.len() == 1 {
        Deed::Read
    } else {
        api.deed
    };
    let is_own_method = !call.name.starts_with('[') && !flow.callees(file, call).is_empty();
    // A wrapper of the same name is followed from the call inside it.
    let is_wrapper = is_own_method
        && !["runner", "story", "ink", "storage"]
            .iter()
            .any(|word| receiver.contains(word));
    // The game's `InkLine.GetVariable` only sounds like the runtime's.
    let is_namesake = is_own_method
        && api.language == Language::Ink
        && !api.receivers.is_empty()
        && declared.is_some_and(|class| !STORY_CLASSES.split(' ').any(|it| it == class));
    let mut names = flow
        .trace(file, argument)
        .changed(|name| without_tag_prefix(name).to_owned());
    if names.found.iter().any(|name| name.text == "\0") {
        names.doubt.get_or_insert(Doubt::Unfed);
    }
    names
        .found
        .retain(|name| !name.text.is_empty() && name.text != "\0");
    if is_wrapper {
        names.doubt = None;
    }
    let siblings = || {
        facts
            .calls
            .iter()
            .filter(|other| other.scope == call.scope && other.scope.is_some())
    };
    let is_among = |list: &str, other: &Call| list.split(' ').any(|name| name == other.name);
    Some(Use {
        is_strict: !is_wrapper && !is_namesake && !siblings().any(|other| is_among(GUARDS, other)),
        is_fresh: siblings().any(|other| {
            is_among(CREATORS, other) && !other.is_conditional && other.line <= call.line
        }),
        values: values(facts, call, deed, files.all[file].format),
        signature: (deed == Deed::Bind)
            .then(|| signature(files, flow, file, call, api.language))
            .flatten(),
        ..Use::new(api.language, deed, Site::at(file, call.line), names)
    })
}

/// Yarn Spinner generates a property for every variable, whether or not the game sets it.
fn is_in_unused_setter(files: &GameFiles, facts: &Facts, call: &Call) -> bool {
    let property = call
        .scope
        .map(|id| &facts.functions[id])
        .filter(|it| it.is_property && call.name.starts_with("Set"));
    property.is_some_and(|property| {
        let mut writes = files
            .mentioning(&property.name)
            .flat_map(|(_, facts)| &facts.writes);
        !writes.any(|write| {
            write.name == property.name
                && matches!(write.kind, WriteKind::Member | WriteKind::Assignment)
        })
    })
}

/// `None` where not even their number is known.
fn values(
    facts: &Facts,
    call: &Call,
    deed: Deed,
    format: Format,
) -> Option<Vec<Option<Vec<Literal>>>> {
    let first = match deed {
        Deed::Jump if call.name == "ChoosePathString" => 2,
        Deed::Set | Deed::Call => 1,
        _ => return None,
    };
    let given = match (call.arguments.get(first..).unwrap_or_default(), format) {
        (given, _) if deed == Deed::Set => given.get(..1)?,
        ([], _) => &[],
        (given, Format::Code(Grammar::CSharp))
            if given
                .iter()
                .all(|it| literals(facts, it).is_some_and(|all| all.len() == 1)) =>
        {
            given
        }
        ([Expr::Either(items), ..], format) if format != Format::Code(Grammar::CSharp) => items,
        _ => return None,
    };
    Some(given.iter().map(|value| literals(facts, value)).collect())
}

fn literals(facts: &Facts, value: &Expr) -> Option<Vec<Literal>> {
    Some(vec![match *value {
        Expr::Bool(flag) => Literal::Bool(flag),
        Expr::Number(number) if f64::from(number as i32) == number => Literal::Int(number as i32),
        Expr::Number(number) if number.is_finite() => Literal::Float(number as f32),
        Expr::Str(id) if !facts.strings[id].text.contains('\\') => {
            Literal::Text(facts.strings[id].text.clone())
        }
        Expr::Either(ref all) if !all.is_empty() => {
            return Some(
                all.iter()
                    .map(|one| literals(facts, one))
                    .collect::<Option<Vec<_>>>()?
                    .concat(),
            );
        }
        _ => return None,
    }])
}

fn signature(
    files: &GameFiles,
    flow: &Flow,
    file: FileNumber,
    call: &Call,
    language: Language,
) -> Option<Signature> {
    let facts = files.facts(file);
    if call.name.to_lowercase().ends_with("general")
        || matches!(files.all[file].format, Format::Code(Grammar::Cpp))
    {
        return None;
    }
    if let Some((last, rest)) = call.type_arguments.split_last() {
        let (parameters, result) = match language {
            Language::Ink => (call.type_arguments.clone(), String::new()),
            Language::Yarn => (rest.to_vec(), last.clone()),
        };
        return Some(Signature {
            arity: parameters.len()..=parameters.len(),
            parameters,
            result,
        });
    }
    let mut bound = match &call.arguments[1..] {
        [_, method @ Expr::Str(_), ..] => method,
        given => given.first()?,
    };
    if let &Expr::Call(id) = bound
        && facts.calls[id].name == "From"
    {
        bound = facts.calls[id].arguments.first()?;
    }
    let name = match *bound {
        Expr::Function(id) => {
            return Some(signature_of(&facts.functions[id], files.all[file].format));
        }
        Expr::Str(id) => &facts.strings[id].text,
        _ => bound.last_name()?,
    };
    let mut callees = flow.callees(
        file,
        &Call {
            name: name.to_owned(),
            ..Call::default()
        },
    );
    if callees.iter().any(|callee| callee.0 == file) {
        callees.retain(|callee| callee.0 == file);
    }
    let [(home, id)] = callees[..] else {
        return None;
    };
    Some(signature_of(
        &files.facts(home).functions[id],
        files.all[home].format,
    ))
}

fn signature_of(function: &Function, format: Format) -> Signature {
    let parameters = &function.parameters;
    let least = parameters
        .iter()
        .take_while(|it| it.default.is_none() && !it.is_rest)
        .count();
    // inkjs lets a function ignore its last arguments.
    let is_open = parameters.iter().any(|it| it.is_rest)
        || !matches!(format, Format::Code(grammar) if !grammar.is_web());
    let most = if is_open {
        usize::MAX
    } else {
        parameters.len()
    };
    Signature {
        // Bevy hands a system its own parameters.
        arity: if format == Format::Code(Grammar::Rust) {
            0..=usize::MAX
        } else {
            least..=most
        },
        parameters: parameters
            .iter()
            .take_while(|it| !it.is_rest)
            .map(|it| it.declared_type.clone())
            .collect(),
        result: function.result_type.clone(),
    }
}

/// A method that an attribute or its own name hands to Yarn Spinner.
fn yarn_function(flow: &mut Flow, file: FileNumber, function: &Function) -> Option<Use> {
    let site = Site::at(file, function.line);
    let own = |name: &str| {
        Names::of(
            file,
            &super::facts::Str {
                text: name.to_owned(),
                line: site.line,
                ..Default::default()
            },
        )
    };
    let names = match function
        .attributes
        .iter()
        .find(|attribute| attribute.0.starts_with("YarnFunction"))
    {
        Some((_, Some(name))) => flow.trace(file, name),
        Some((_, None)) => own(&function.name),
        None => own(function.name.strip_prefix(GODOT_FUNCTION)?),
    };
    Some(Use {
        signature: Some(signature_of(function, Format::Code(Grammar::CSharp))),
        ..Use::new(Language::Yarn, Deed::Bind, site, names)
    })
}

/// What Yarn Spinner's own components start, with no code of the game's.
fn from_scenes(files: &GameFiles, flow: &mut Flow) -> Vec<Use> {
    let starts = ["startNode", "start_node"].map(|field| flow.trace_field(field));
    let mut names: Vec<Names> = starts.into_iter().collect();
    for key in ["StartDialogue()", "nodeName"] {
        for (file, facts) in files.facts_of(
            files
                .with_word(key)
                .into_iter()
                .filter(|&it| files.all[it].format == Format::Unity)
                .collect(),
        ) {
            let values = facts.strings.iter().filter(|value| value.key == key);
            names.extend(values.map(|value| Names::of(file, value).through(key)));
        }
    }
    let mut names: Names = names.into_iter().collect();
    names.doubt = None;
    names
        .found
        .retain(|name| name.role != Role::Dormant && !name.is_vague());
    let site = names.found.first().map(|name| name.site);
    site.map(|site| Use::new(Language::Yarn, Deed::Jump, site, names))
        .into_iter()
        .collect()
}
