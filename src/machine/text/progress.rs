//! How far the line in the making has come, without its text: enough to know where the official
//! runtime may hand it to the game.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LineProgress {
    /// Something, if only blanks, has been written since the last break.
    is_open: bool,
    /// Glue swallows line ends until words follow.
    is_glued: bool,
    /// As `is_open`, by the plainer rule by which saved inputs count lines.
    is_begun: bool,
    /// The innermost functions that have written no words. Their line ends are dropped.
    silent_calls: u32,
    excuse: Excuse,
}

/// After `DONE` and a fallback choice, running out of content is no fault until the runtime has
/// handed a line to the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Excuse {
    #[default]
    None,
    Given,
    /// A line has been broken since, and the next words will cut it.
    Lapsing,
}

/// What a line end amounts to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineEnd {
    /// Saved inputs count it as a line.
    pub is_counted: bool,
    /// It stays in the output, unless glue or a function's end follows.
    pub is_break: bool,
}

impl LineProgress {
    #[inline(always)]
    pub fn write(&mut self, has_words: bool) {
        (self.is_open, self.is_begun) = (true, true);
        if has_words {
            (self.is_glued, self.silent_calls) = (false, 0);
            if self.excuse == Excuse::Lapsing {
                self.excuse = Excuse::None;
            }
        }
    }

    pub fn glue(&mut self) {
        (self.is_glued, self.is_begun) = (true, false);
        self.mend();
    }

    pub fn enter_function(&mut self) {
        self.silent_calls += 1;
    }

    /// A function that has written words loses the line ends after them.
    pub fn leave_function(&mut self) {
        match self.silent_calls.checked_sub(1) {
            Some(outer) => self.silent_calls = outer,
            None => self.mend(),
        }
    }

    fn mend(&mut self) {
        self.is_open = true;
        if self.excuse == Excuse::Lapsing {
            self.excuse = Excuse::Given;
        }
    }

    /// Whether the last line end stands, unless glue follows.
    pub fn is_broken(self) -> bool {
        !self.is_open
    }

    pub fn is_glued(self) -> bool {
        self.is_glued
    }

    pub fn is_in_silent_call(self) -> bool {
        self.silent_calls > 0
    }

    #[inline(always)]
    pub fn end(&mut self) -> LineEnd {
        let is_break = self.is_open && !self.is_glued && self.silent_calls == 0;
        self.is_open &= !is_break;
        if is_break && self.excuse == Excuse::Given {
            self.excuse = Excuse::Lapsing;
        }
        LineEnd {
            is_counted: std::mem::take(&mut self.is_begun),
            is_break,
        }
    }

    /// What follows a break runs again for the next line, so this renews a lapsing excuse too.
    pub fn excuse(&mut self) {
        self.excuse = Excuse::Given;
    }

    pub fn is_excused(self) -> bool {
        self.excuse != Excuse::None
    }

    /// A number that no other progress has.
    pub fn bits(self) -> u64 {
        let flags = [self.is_open, self.is_glued, self.is_begun].map(u64::from);
        let flags = flags[0] | flags[1] << 1 | flags[2] << 2;
        u64::from(self.silent_calls) << 5 | (self.excuse as u64) << 3 | flags
    }
}
