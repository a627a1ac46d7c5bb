//! Stories of any size, in both languages.
//!
//! Each scene has tagged prose, a choice that sets a variable, a line that depends on the scene
//! before, and a call to a shared interlude. Every tenth has a dead line, and ten have an ending.

use std::fmt::Write;

const SENTENCE: &str = "The lamp gutters while the wind turns over grey water.";
const WORDS_IN_SENTENCE: usize = 10;

#[derive(Clone, Copy)]
pub struct Size {
    pub scenes: usize,
    /// The prose of one scene.
    pub words: usize,
}

impl Size {
    fn prose(self, tag: impl Fn(usize) -> String) -> String {
        let line = |index| format!("{SENTENCE} {}\n", tag(index));
        (0..self.words / WORDS_IN_SENTENCE).map(line).collect()
    }

    fn has_ending(self, scene: usize) -> bool {
        scene.is_multiple_of(self.scenes / 10)
    }

    pub fn ink(self) -> String {
        let mut text: String = (0..=self.scenes)
            .map(|scene| format!("VAR bold{scene} = false\n"))
            .collect();
        text += "-> scene0\n=== interlude\n{&Rain.|Sun.}\n->->\n";
        for scene in 0..self.scenes {
            let (next, prose) = (
                scene + 1,
                self.prose(|line| format!("# id: s{scene}_{line}")),
            );
            _ = write!(
                text,
                "=== scene{scene}\n{prose}{{bold{scene}: Remembered.}}\n-> interlude ->\n"
            );
            _ = write!(text, "* [Dare]\n  ~ bold{next} = true\n* [Wait]\n");
            if self.has_ending(scene) {
                text += "* [Leave] Gone.\n  -> END\n";
            }
            _ = writeln!(text, "- -> scene{next}");
            if scene.is_multiple_of(10) {
                text += "Unseen.\n";
            }
        }
        text + &format!("=== scene{}\nHome.\n-> END\n", self.scenes)
    }

    pub fn yarn(self) -> String {
        let mut text = "title: Start\n---\n<<declare $bold0 = false>>\n<<jump Scene0>>\n===\n\
                        title: Interlude\n---\n=> Rain.\n=> Sun.\n===\n"
            .to_owned();
        for scene in 0..self.scenes {
            let (next, prose) = (
                scene + 1,
                self.prose(|line| format!("#line:s{scene}_{line}")),
            );
            _ = write!(
                text,
                "title: Scene{scene}\n---\n{prose}Remembered. <<if $bold{scene}>>\n<<detour Interlude>>\n"
            );
            _ = write!(
                text,
                "<<declare $bold{next} = false>>\n-> Dare\n  <<set $bold{next} = true>>\n-> Wait\n"
            );
            if self.has_ending(scene) {
                text += "-> Leave\n  Gone.\n  <<stop>>\n";
            }
            _ = writeln!(text, "<<jump Scene{next}>>");
            if scene.is_multiple_of(10) {
                text += "Unseen.\n";
            }
            text += "===\n";
        }
        text + &format!("title: Scene{}\n---\nHome.\n===\n", self.scenes)
    }
}
