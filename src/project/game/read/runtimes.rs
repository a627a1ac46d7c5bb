//! The calls by which each runtime lets a game name something of its story.

use crate::project::language::Language::{self, Ink, Yarn};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    Jump,
    /// Asks about a knot without going there.
    Ask,
    Set,
    /// Reads or observes a variable.
    Read,
    Call,
    Bind,
}

pub struct Api {
    pub language: Language,
    pub deed: Deed,
    /// The calls, with spaces between them.
    pub names: &'static str,
    /// Which argument is the name.
    pub position: usize,
    /// For calls whose names other libraries use too: words of which the receiver must hold one.
    pub receivers: &'static str,
    /// In other languages, these names are the engine's own.
    pub is_cpp: bool,
}

const fn api(language: Language, deed: Deed, names: &'static str) -> Api {
    Api {
        language,
        deed,
        names,
        position: 0,
        receivers: "",
        is_cpp: false,
    }
}

const fn on(receivers: &'static str, api: Api) -> Api {
    Api { receivers, ..api }
}

const STORY: &str = "story ink";
const STORAGE: &str = "storage variable";

pub const APIS: &[Api] = &[
    api(
        Ink,
        Deed::Jump,
        "ChoosePathString choose_path_string choose_path ink_begin_sequence ContinueMaximallyAtPath ChoosePathGT ChoosePathStringGT ContinueMaximallyAtPathGT",
    ),
    on(STORY, api(Ink, Deed::Jump, "ChoosePath")),
    Api {
        position: 1,
        ..api(Ink, Deed::Jump, "SwitchFlowToPath SwitchFlowToPathGT")
    },
    api(
        Ink,
        Deed::Ask,
        "VisitCountAtPathString visit_count_at_path visit_count_at_path_string get_visit_count_at_path_string TagsForContentAtPath tags_for_content_at_path",
    ),
    api(
        Ink,
        Deed::Set,
        "StoreVariable store_variable ink_set_variable SetBoolGT SetIntGT SetFloatGT SetStringGT SetListGT SetValueGT SetEmptyGT",
    ),
    on(STORY, api(Ink, Deed::Set, "set_variable SetVariable")),
    Api {
        is_cpp: true,
        ..on(
            STORY,
            api(
                Ink,
                Deed::Set,
                "SetBool SetInt SetFloat SetString SetList SetValue SetEmpty",
            ),
        )
    },
    on(
        super::facts::Call::VARIABLES,
        api(
            Ink,
            Deed::Set,
            "[]= SetGlobal set_global set set_variable $",
        ),
    ),
    on(
        super::facts::Call::VARIABLES,
        api(Ink, Deed::Read, "[] GetVariableWithName get get_variable"),
    ),
    api(
        Ink,
        Deed::Read,
        "FetchVariable ObserveVariable ObserveVariables observe_variable observe_variables ink_track_variable SetOnVariableChange",
    ),
    on(STORY, api(Ink, Deed::Read, "get_variable GetVariable")),
    api(
        Ink,
        Deed::Call,
        "EvaluateFunction EvalFunction evaluate_function",
    ),
    api(
        Ink,
        Deed::Bind,
        "BindExternalFunction BindExternalFunctionGeneral BindInkFunction bind_external_function bind_external_function_general bind_ink_function",
    ),
    api(
        Yarn,
        Deed::Jump,
        "StartDialogue start_dialogue start_node try_start_node SetNode set_node",
    ),
    on(STORAGE, api(Yarn, Deed::Set, "SetValue set_value set")),
    on(STORAGE, api(Yarn, Deed::Read, "TryGetValue get_value get")),
    api(
        Yarn,
        Deed::Bind,
        "AddFunction add_function RegisterFunction",
    ),
];

/// The runtimes' own classes, of which a game may keep a copy.
pub const STORY_CLASSES: &str = "Story InkStory InkPlayer VariablesState";
/// A function that calls one of these has looked whether the name is there.
pub const GUARDS: &str = "HasFunction has_function KnotContainerWithName knot_container_with_name ContentAtPath NodeExists node_exists GlobalVariableExistsWithName global_variable_exists_with_name";
/// These make a story that has nothing of the last one.
pub const CREATORS: &str = "Story ResetState reset_state create_dialogue_runner";
/// With any of these, a new story may be given an old one's state.
pub const LOADERS: &str = "LoadJson load_json LoadState load_state set_state LoadStateFromPersistentStorage SetAllVariables variable_storage_mut with_variable_storage";
/// A game with one of these goes through all of a story's variables.
pub const COPIERS: &str = "SetGlobal set_global variableChangedEvent GetVariableWithName";
/// A game with one of these goes through all of a story's knots or nodes.
pub const LISTERS: &str = "NodeNames GetNodeNames node_names namedOnlyContent";
pub const FLOWS: &str = "SwitchFlow switch_flow SwitchFlowToPath";
pub const FALLBACKS: &str = "allowExternalFunctionFallbacks";
/// A game with one of these plays a story itself.
pub const PLAYERS: &str =
    "canContinue ContinueMaximally currentChoices continue_story ChooseChoiceIndex DialogueRunner";
