//! Sets of lists, by the items that they must and may hold.

use fixedbitset::FixedBitSet;

use super::numbers::Range;
use super::{AbstractValue, Part, either};
use crate::machine::{Binary, Catalog, ItemId, List, Unary, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lists {
    pub must: FixedBitSet,
    pub may: FixedBitSet,
    /// Every item of every origin that they may have or remember.
    universe: FixedBitSet,
    /// They have or remember an origin even when empty.
    has_origin: bool,
    pub fewest: usize,
    pub most: usize,
}

impl Lists {
    pub fn exactly(list: &List, catalog: &Catalog) -> Self {
        let items = bits(catalog, list.items.iter().copied());
        Self {
            must: items.clone(),
            may: items,
            universe: bits(catalog, catalog.all(list).items),
            has_origin: !catalog.origins(list).is_empty() && !list.is_nameless,
            fewest: list.items.len(),
            most: list.items.len(),
        }
    }

    pub fn any(catalog: &Catalog) -> Self {
        let all = bits(catalog, 0..catalog.item_count() as ItemId);
        Self::exactly(&List::default(), catalog).some_of(all.clone(), 0, usize::MAX, all)
    }

    fn some_of(&self, may: FixedBitSet, fewest: usize, most: usize, universe: FixedBitSet) -> Self {
        Self {
            must: FixedBitSet::with_capacity(self.must.len()),
            fewest,
            most: most.min(may.count_ones(..)),
            may,
            universe,
            has_origin: fewest > 0,
        }
    }

    pub fn join(&mut self, other: &Self) {
        self.must &= &other.must;
        self.may |= &other.may;
        self.universe |= &other.universe;
        self.has_origin &= other.has_origin;
        (self.fewest, self.most) = (self.fewest.min(other.fewest), self.most.max(other.most));
    }

    pub fn widen(&mut self, old: &Self) {
        if self.fewest < old.fewest {
            self.fewest = self.must.count_ones(..);
        }
        if self.most > old.most.max(1) {
            self.most = self.may.count_ones(..);
        }
    }

    /// Lets the sizes and the items bound each other. `None` if no list fits.
    pub fn settled(mut self) -> Option<Self> {
        let (must, may) = (self.must.count_ones(..), self.may.count_ones(..));
        (self.fewest, self.most) = (self.fewest.max(must), self.most.min(may));
        if self.fewest > self.most || !self.must.is_subset(&self.may) {
            return None;
        }
        if self.most == must {
            self.may = self.must.clone();
        } else if self.fewest == may {
            self.must = self.may.clone();
        }
        Some(self)
    }

    pub fn may_equal(&self, other: &Self) -> bool {
        self.must.is_subset(&other.may)
            && other.must.is_subset(&self.may)
            && self.fewest.max(other.fewest)
                <= self
                    .most
                    .min(other.most)
                    .min(self.may.intersection_count(&other.may))
    }

    pub fn may_share_origins(&self, other: &Self) -> bool {
        !(self.has_origin || other.has_origin) || !self.universe.is_disjoint(&other.universe)
    }

    fn is_known(&self) -> bool {
        self.must == self.may
    }

    /// These lists, stored over those of `old`.
    pub fn assigned(mut self, old: &Self) -> Self {
        if self.fewest == 0 {
            let takes_over = old.has_origin && self.most == 0;
            self.universe = if takes_over {
                old.universe.clone()
            } else {
                &self.universe | &old.universe
            };
            self.has_origin = old.has_origin;
        }
        self
    }

    pub fn one_of_them(&self) -> AbstractValue {
        self.some_of(
            self.may.clone(),
            self.fewest.min(1),
            self.most.min(1),
            self.universe.clone(),
        )
        .into()
    }

    /// Where the least and where the greatest value of one that isn't empty can lie.
    fn ends(&self, catalog: &Catalog) -> Option<[(i32, i32); 2]> {
        // Ids rise with values.
        let value = |id: usize| catalog.value(id as ItemId);
        let (low, high) = (value(self.may.minimum()?), value(self.may.maximum()?));
        Some([
            (low, self.must.minimum().map_or(high, value)),
            (self.must.maximum().map_or(low, value), high),
        ])
    }

    fn valued(
        &self,
        catalog: &Catalog,
        items: &FixedBitSet,
        (low, high): (f64, f64),
    ) -> FixedBitSet {
        let ids = items.ones().map(|id| id as ItemId);
        bits(
            catalog,
            ids.filter(|&id| (low..=high).contains(&catalog.value(id).into())),
        )
    }

    /// The items that `LIST_ALL` is sure to give.
    fn sure_universe(&self, catalog: &Catalog) -> FixedBitSet {
        let origin = |id: usize| catalog.origin(id as ItemId);
        let first = self.universe.minimum().map(origin);
        if self.has_origin && self.universe.ones().all(|id| Some(origin(id)) == first) {
            return self.universe.clone();
        }
        bits(
            catalog,
            catalog
                .all(&List::of(self.must.ones().map(|id| id as ItemId)))
                .items,
        )
    }

    pub fn unary(&self, op: Unary, catalog: &Catalog) -> Option<AbstractValue> {
        let (may_be_empty, may_hold) = (self.fewest == 0, self.most > 0);
        let zero_if_empty = AbstractValue::of(may_be_empty.then_some(Value::Int(0)));
        Some(match op {
            Unary::Truth => either(may_hold, may_be_empty),
            Unary::Not => AbstractValue::of(
                [may_hold, may_be_empty]
                    .into_iter()
                    .zip(0..)
                    .filter(|p| p.0)
                    .map(|p| Value::Int(p.1)),
            ),
            Unary::ListCount => AbstractValue::ints(self.fewest as i32, self.most as i32),
            Unary::ListValue => {
                let mut values = zero_if_empty;
                let greatest = self.ends(catalog).map(|ends| ends[1]).filter(|_| may_hold);
                greatest
                    .into_iter()
                    .for_each(|(low, high)| values.add(Part::Ints(low, high)));
                values
            }
            Unary::ListMin | Unary::ListMax => {
                let (low, high) = self
                    .ends(catalog)
                    .map_or((0, 0), |ends| ends[usize::from(op == Unary::ListMax)]);
                let may = self.valued(catalog, &self.may, (low.into(), high.into()));
                Self {
                    may,
                    must: bits(catalog, []),
                    ..self.clone()
                }
                .one_of_them()
            }
            Unary::ListAll | Unary::ListInvert => {
                let mut all =
                    self.some_of(self.universe.clone(), 0, usize::MAX, self.universe.clone());
                all.must = self.sure_universe(catalog);
                if op == Unary::ListInvert {
                    all.must.difference_with(&self.may);
                    all.may.difference_with(&self.must);
                }
                all.into()
            }
            _ => return None,
        })
    }

    pub fn binary(&self, op: Binary, other: &Self, catalog: &Catalog) -> Option<AbstractValue> {
        let (a, b) = (self, other);
        let may_have = b.most > 0
            && b.must.is_subset(&a.may)
            && !a.may.is_disjoint(&b.may)
            && b.fewest <= a.most;
        let may_lack = b.fewest == 0 || !b.may.is_subset(&a.must);
        let may_differ = !(a.is_known() && b.is_known() && a.must == b.must);
        let mut result = a.clone();
        match op {
            Binary::Has => return Some(either(may_have, may_lack)),
            Binary::Hasnt => return Some(either(may_lack, may_have)),
            Binary::Equal => return Some(either(a.may_equal(b), may_differ)),
            Binary::NotEqual => return Some(either(may_differ, a.may_equal(b))),
            Binary::Greater | Binary::GreaterOrEqual => {
                return Some(a.above(b, op == Binary::Greater, catalog));
            }
            Binary::Less | Binary::LessOrEqual => {
                return Some(b.above(a, op == Binary::Less, catalog));
            }
            Binary::Add => {
                result.must |= &b.must;
                result.may |= &b.may;
                result.universe |= &b.universe;
                result.has_origin |= b.fewest > 0;
                (result.fewest, result.most) = (a.fewest.max(b.fewest), a.most + b.most);
            }
            Binary::Subtract => {
                result.must.difference_with(&b.may);
                result.may.difference_with(&b.must);
                result.fewest = a.fewest.saturating_sub(b.most);
            }
            Binary::Intersect => {
                result = a.some_of(
                    &a.may & &b.may,
                    0,
                    a.most.min(b.most),
                    &a.universe & &b.universe,
                );
                result.must = &a.must & &b.must;
                result.fewest = if a.may.is_subset(&b.must) {
                    a.fewest
                } else {
                    0
                };
            }
            _ => return None,
        }
        Some(result.into())
    }

    fn above(&self, other: &Self, strictly: bool, catalog: &Catalog) -> AbstractValue {
        let (mut yes, mut no) = (self.most > 0 && other.fewest == 0, self.fewest == 0);
        if let (Some([least, greatest]), Some([other_least, other_greatest])) =
            (self.ends(catalog), other.ends(catalog))
        {
            if strictly {
                yes |= least.1 > other_greatest.0;
                no |= least.0 <= other_greatest.1;
            } else {
                yes |= least.1 >= other_least.0 && greatest.1 >= other_greatest.0;
                no |= least.0 < other_least.1 || greatest.0 < other_greatest.1;
            }
        }
        either(yes, no)
    }

    pub fn with_number(
        &self,
        op: Binary,
        number: Range,
        catalog: &Catalog,
    ) -> Option<AbstractValue> {
        let mut result = self.clone();
        result.fewest = 0;
        match op {
            Binary::Add | Binary::Subtract if number.low == number.high => {
                let by = if op == Binary::Add {
                    number.low as i32
                } else {
                    (number.low as i32).wrapping_neg()
                };
                let shift = |items: &FixedBitSet| {
                    bits(
                        catalog,
                        items
                            .ones()
                            .filter_map(|id| catalog.shifted(id as ItemId, by)),
                    )
                };
                (result.must, result.may, result.has_origin) =
                    (shift(&self.must), shift(&self.may), false);
                if result.may.count_ones(..) == self.may.count_ones(..) {
                    (result.fewest, result.has_origin) = (self.fewest, self.fewest > 0);
                }
            }
            Binary::Add | Binary::Subtract => {
                result = self.some_of(self.universe.clone(), 0, self.most, self.universe.clone());
            }
            Binary::ListFrom => {
                result.may = self.valued(catalog, &self.may, (number.low, f64::INFINITY));
                result.must = self.valued(catalog, &self.must, (number.high, f64::INFINITY));
                result.has_origin = self.fewest > 0;
            }
            Binary::ListUpTo => {
                result.may = self.valued(catalog, &self.may, (f64::NEG_INFINITY, number.high));
                result.must = self.valued(catalog, &self.must, (f64::NEG_INFINITY, number.low));
            }
            _ => return None,
        }
        Some(result.into())
    }

    /// Any part of these lists.
    pub fn any_part(&self) -> AbstractValue {
        self.some_of(self.may.clone(), 0, self.most, self.universe.clone())
            .into()
    }

    /// The item of an origin with one of these values, or none.
    pub fn item_of(origin: u32, value: Range, catalog: &Catalog) -> AbstractValue {
        let all = Self::exactly(&List::of(catalog.items_of(origin).iter().copied()), catalog);
        all.some_of(
            all.valued(catalog, &all.may, (value.low, value.high)),
            0,
            1,
            all.universe.clone(),
        )
        .into()
    }
}

impl From<Lists> for AbstractValue {
    fn from(lists: Lists) -> Self {
        Self {
            lists: lists.settled().map(Box::new),
            ..Self::default()
        }
    }
}

fn bits(catalog: &Catalog, items: impl IntoIterator<Item = ItemId>) -> FixedBitSet {
    let mut bits = FixedBitSet::with_capacity(catalog.item_count());
    items
        .into_iter()
        .for_each(|item| bits.insert(item as usize));
    bits
}
