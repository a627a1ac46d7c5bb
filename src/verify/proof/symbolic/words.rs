//! Whole numbers whose bits are sets of states, in two's complement with the lowest bit first.

use super::sets::{Set, Sets};

/// Never empty. The last bit is the sign, and stands for all above it.
#[derive(Clone)]
pub struct Word(pub Vec<Set>);

/// How many bits a range needs, with its sign.
pub fn width(low: i64, high: i64) -> usize {
    let bits = |number: i64| 65 - if number < 0 { !number } else { number }.leading_zeros();
    bits(low).max(bits(high)) as usize
}

impl Word {
    pub fn bit(&self, index: usize) -> &Set {
        &self.0[index.min(self.0.len() - 1)]
    }

    pub fn sign(&self) -> &Set {
        self.bit(usize::MAX)
    }

    /// Wraps it to so many bits.
    pub fn cut(mut self, width: usize) -> Self {
        self.0.truncate(width);
        self
    }

    pub fn halved(&self) -> Self {
        Self(self.0[usize::from(self.0.len() > 1)..].to_vec())
    }
}

impl Sets {
    pub fn number(&self, number: i64) -> Word {
        let bits = (0..width(number, number)).map(|bit| self.constant(number >> bit & 1 == 1));
        Word(bits.collect())
    }

    /// 1 in the set, and 0 outside it.
    pub fn flag(&self, set: Set) -> Word {
        Word(vec![set, self.constant(false)])
    }

    pub fn is_nonzero(&self, word: &Word) -> Set {
        self.any(word.0.iter().cloned())
    }

    pub fn equal(&self, a: &Word, b: &Word) -> Set {
        self.all((0..a.0.len().max(b.0.len())).map(|bit| self.same(a.bit(bit), b.bit(bit))))
    }

    pub fn less(&self, a: &Word, b: &Word) -> Set {
        let sign = a.0.len().max(b.0.len()) - 1;
        (0..=sign).fold(self.constant(false), |below, bit| {
            let (low, high) = if bit == sign { (b, a) } else { (a, b) };
            let (low, high) = (low.bit(bit), high.bit(bit));
            let tie = self.without(&below, &self.without(low, high));
            self.or(&self.without(high, low), &tie)
        })
    }

    pub fn between(&self, word: &Word, low: &Word, high: &Word) -> Set {
        self.not(&self.or(&self.less(word, low), &self.less(high, word)))
    }

    pub fn within(&self, word: &Word, (low, high): (i64, i64)) -> Set {
        self.between(word, &self.number(low), &self.number(high))
    }

    pub fn choose_word(&self, condition: &Set, then: &Word, otherwise: &Word) -> Word {
        let bits = 0..then.0.len().max(otherwise.0.len());
        let chosen = bits.map(|bit| self.choose(condition, then.bit(bit), otherwise.bit(bit)));
        Word(chosen.collect())
    }

    pub fn least(&self, a: &Word, b: &Word) -> Word {
        self.choose_word(&self.less(a, b), a, b)
    }

    pub fn greatest(&self, a: &Word, b: &Word) -> Word {
        self.choose_word(&self.less(a, b), b, a)
    }

    fn sum(&self, a: &Word, b: &Word, carry: bool) -> Word {
        let mut carry = self.constant(carry);
        let bits = (0..=a.0.len().max(b.0.len())).map(|bit| {
            let odd = self.xor(a.bit(bit), b.bit(bit));
            let sum = self.xor(&odd, &carry);
            carry = self.choose(&odd, &carry, a.bit(bit));
            sum
        });
        let mut sum = Word(bits.collect());
        while matches!(&sum.0[..], [.., below, sign] if below == sign) {
            sum.0.pop();
        }
        sum
    }

    pub fn add(&self, a: &Word, b: &Word) -> Word {
        self.sum(a, b, false)
    }

    pub fn subtract(&self, a: &Word, b: &Word) -> Word {
        self.sum(
            a,
            &Word(b.0.iter().map(|bit| self.not(bit)).collect()),
            true,
        )
    }

    pub fn negate_if(&self, condition: &Set, word: &Word) -> Word {
        match condition.is_empty() {
            true => word.clone(),
            false => self.choose_word(condition, &self.subtract(&self.number(0), word), word),
        }
    }

    pub fn multiply(&self, a: &Word, b: &Word) -> Word {
        let (a, b) = if a.0.len() < b.0.len() {
            (b, a)
        } else {
            (a, b)
        };
        let mut product = self.number(0);
        for (shift, bit) in b.0.iter().enumerate().filter(|(_, bit)| !bit.is_empty()) {
            let zeros = std::iter::repeat_n(self.constant(false), shift);
            let part = Word(
                zeros
                    .chain(a.0.iter().map(|own| self.and(own, bit)))
                    .collect(),
            );
            product = match shift == b.0.len() - 1 {
                true => self.subtract(&product, &part),
                false => self.add(&product, &part),
            };
        }
        product
    }

    /// The quotient, rounded toward zero, and the remainder. They mean nothing where `b` is 0.
    pub fn divide(&self, a: &Word, b: &Word) -> (Word, Word) {
        // Every cycle of two or four lines takes such a remainder, and it needs no long division.
        let ones = || b.0.iter().enumerate().filter(|(_, bit)| !bit.is_empty());
        if let [(shift, one)] = Vec::from_iter(ones())[..]
            && one.is_all()
            && a.sign().is_empty()
            && b.sign().is_empty()
        {
            let low = (0..shift).map(|bit| a.bit(bit).clone());
            let quotient = (0..shift).fold(a.clone(), |word, _| word.halved());
            return (quotient, Word(low.chain([self.constant(false)]).collect()));
        }
        let [dividend, divisor] = [a, b].map(|word| self.negate_if(word.sign(), word));
        let (mut quotient, mut rest) = (vec![self.constant(false)], self.number(0));
        for bit in dividend.0.iter().rev() {
            rest.0.insert(0, bit.clone());
            let less = self.subtract(&rest, &divisor);
            quotient.insert(0, self.not(less.sign()));
            rest = self
                .choose_word(less.sign(), &rest, &less)
                .cut(divisor.0.len());
        }
        (
            self.negate_if(&self.xor(a.sign(), b.sign()), &Word(quotient)),
            self.negate_if(a.sign(), &rest),
        )
    }
}
