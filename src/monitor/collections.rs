//! A list and a map that can be cloned in constant time, and cost little if they never are.
//!
//! Each has a flat *base* that its clones share. While it has no clone, a change goes straight to
//! the base, so checking a log runs on a plain `Vec` and `IndexMap`. While the base is shared, a
//! change goes to an *overlay*, a persistent map that is itself cheap to clone. The first change
//! after the last clone has gone folds the overlay into the base.

use std::hash::Hash;

use indexmap::IndexMap;
use rpds::HashTrieMapSync;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
// It has no weak count, so a change to an unshared base takes no atomic write.
use triomphe::Arc;

/// What a map keeps allocated when it is cleared. Clearing takes time in proportion to it.
const KEPT_CAPACITY: usize = 64;

#[derive(Clone, Debug)]
pub struct ForkList<T> {
    base: Option<Arc<Vec<T>>>,
    /// The items that were changed or added, by index.
    overlay: Option<Box<HashTrieMapSync<usize, T>>>,
    len: usize,
}

impl<T: Clone> ForkList<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        let changed = self.overlay.as_ref().and_then(|overlay| overlay.get(&index));
        changed.or_else(|| self.base.as_ref()?.get(index))
    }

    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        if !is_shared(&self.base) {
            return self.flat().get_mut(index);
        }
        let overlay = self.overlay.get_or_insert_default();
        if !overlay.contains_key(&index) {
            overlay.insert_mut(index, self.base.as_ref()?.get(index)?.clone());
        }
        overlay.get_mut(&index)
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        if is_shared(&self.base) {
            self.overlay.get_or_insert_default().insert_mut(self.len, item);
        } else {
            self.flat().push(item);
        }
        self.len += 1;
    }

    /// The item at `index`, once default items have made the list long enough.
    #[inline]
    pub fn slot(&mut self, index: usize) -> Option<&mut T>
    where
        T: Default,
    {
        (self.len..=index).for_each(|_| self.push(T::default()));
        self.get_mut(index)
    }

    /// As for a slice.
    pub fn partition_point(&self, is_before: impl Fn(&T) -> bool) -> usize {
        let (mut low, mut high) = (0, self.len);
        while low < high {
            let middle = low.midpoint(high);
            let is_before = self.get(middle).is_some_and(&is_before);
            (low, high) = if is_before { (middle + 1, high) } else { (low, middle) };
        }
        low
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        (0..self.len).filter_map(|index| self.get(index))
    }

    pub fn clear(&mut self) {
        if self.len > 0 {
            (self.overlay, self.len) = (None, 0);
            self.base = self.base.take().and_then(|mut base| {
                Arc::get_mut(&mut base)?.clear();
                Some(base)
            });
        }
    }

    /// The base with the overlay folded in. It must not be shared.
    #[inline]
    fn flat(&mut self) -> &mut Vec<T> {
        let base = Arc::make_mut(self.base.get_or_insert_default());
        if let Some(overlay) = self.overlay.take() {
            Self::fold(base, &overlay, self.len);
        }
        base
    }

    #[cold]
    fn fold(base: &mut Vec<T>, overlay: &HashTrieMapSync<usize, T>, len: usize) {
        let old = base.len();
        for (&index, item) in overlay.iter().filter(|&(&index, _)| index < old) {
            base[index] = item.clone();
        }
        base.extend((old..len).filter_map(|index| overlay.get(&index)).cloned());
    }
}

/// Keeps its entries in the order in which they were added, and never removes one.
#[derive(Clone, Debug)]
pub struct ForkMap<K: Hash + Eq, V> {
    base: Option<Arc<Flat<K, V>>>,
    overlay: Option<Box<Overlay<K, V>>>,
}

type Flat<K, V> = IndexMap<K, V, foldhash::fast::RandomState>;

#[derive(Clone, Debug)]
struct Overlay<K: Hash + Eq, V> {
    /// The index of each key that the base lacks.
    added: HashTrieMapSync<K, usize>,
    /// The entries that were changed or added, by index.
    entries: HashTrieMapSync<usize, (K, V)>,
}

impl<K: Clone + Hash + Eq, V: Clone> ForkMap<K, V> {
    pub fn len(&self) -> usize {
        let added = self.overlay.as_ref().map_or(0, |overlay| overlay.added.size());
        self.base.as_ref().map_or(0, |base| base.len()) + added
    }

    pub fn index_of<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<usize>
    where
        K: std::borrow::Borrow<Q>,
    {
        let added = || self.overlay.as_ref()?.added.get(key).copied();
        self.base.as_ref()?.get_index_of(key).or_else(added)
    }

    pub fn at(&self, index: usize) -> Option<(&K, &V)> {
        match self.overlay.as_ref().and_then(|overlay| overlay.entries.get(&index)) {
            Some((key, value)) => Some((key, value)),
            None => self.base.as_ref()?.get_index(index),
        }
    }

    pub fn at_mut(&mut self, index: usize) -> Option<&mut V> {
        if !is_shared(&self.base) {
            return self.flat().get_index_mut(index).map(|(_, value)| value);
        }
        let entries = &mut self.overlay.get_or_insert_with(Overlay::new).entries;
        if !entries.contains_key(&index) {
            let (key, value) = self.base.as_ref()?.get_index(index)?;
            entries.insert_mut(index, (key.clone(), value.clone()));
        }
        entries.get_mut(&index).map(|(_, value)| value)
    }

    /// The index and the value of `key`, which is added if it is new.
    #[inline]
    pub fn entry(&mut self, key: K, new: impl FnOnce() -> V) -> Option<(usize, &mut V)> {
        if !is_shared(&self.base) {
            let entry = self.flat().entry(key);
            return Some((entry.index(), entry.or_insert_with(new)));
        }
        let index = self.index_of(&key).unwrap_or_else(|| {
            let index = self.len();
            let overlay = self.overlay.get_or_insert_with(Overlay::new);
            overlay.added.insert_mut(key.clone(), index);
            overlay.entries.insert_mut(index, (key, new()));
            index
        });
        Some((index, self.at_mut(index)?))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        (0..self.len()).filter_map(|index| self.at(index))
    }

    pub fn clear(&mut self) {
        if self.len() > 0 {
            self.overlay = None;
            self.base = self.base.take().and_then(|mut base| {
                let flat = Arc::get_mut(&mut base)?;
                flat.clear();
                flat.shrink_to(KEPT_CAPACITY);
                Some(base)
            });
        }
    }

    /// The base with the overlay folded in. It must not be shared.
    #[inline]
    fn flat(&mut self) -> &mut Flat<K, V> {
        let base = Arc::make_mut(self.base.get_or_insert_default());
        if let Some(overlay) = self.overlay.take() {
            let mut entries = Vec::from_iter(&overlay.entries);
            entries.sort_unstable_by_key(|&(index, _)| index);
            base.extend(entries.into_iter().map(|(_, entry)| entry.clone()));
        }
        base
    }
}

fn is_shared<T>(base: &Option<Arc<T>>) -> bool {
    base.as_ref().is_some_and(|base| !base.is_unique())
}

impl<K: Hash + Eq, V> Overlay<K, V> {
    fn new() -> Box<Self> {
        Box::new(Self { added: Default::default(), entries: Default::default() })
    }
}

impl<T> Default for ForkList<T> {
    fn default() -> Self {
        Self { base: None, overlay: None, len: 0 }
    }
}

impl<K: Hash + Eq, V> Default for ForkMap<K, V> {
    fn default() -> Self {
        Self { base: None, overlay: None }
    }
}

impl<T: Clone + Serialize> Serialize for ForkList<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'d, T: Deserialize<'d>> Deserialize<'d> for ForkList<T> {
    fn deserialize<D: Deserializer<'d>>(deserializer: D) -> Result<Self, D::Error> {
        let items = Vec::deserialize(deserializer)?;
        Ok(Self { len: items.len(), base: Some(Arc::new(items)), overlay: None })
    }
}

/// As a list of pairs, which keeps the order and takes any type of key.
impl<K: Clone + Hash + Eq + Serialize, V: Clone + Serialize> Serialize for ForkMap<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'d, K: Hash + Eq + Deserialize<'d>, V: Deserialize<'d>> Deserialize<'d> for ForkMap<K, V> {
    fn deserialize<D: Deserializer<'d>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = Vec::<(K, V)>::deserialize(deserializer)?;
        Ok(Self { base: Some(Arc::new(Flat::from_iter(entries))), overlay: None })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clones_behave_as_full_copies_would() {
        type Both = (ForkList<u32>, Vec<u32>, ForkMap<u8, u32>, IndexMap<u8, u32>);
        for seed in 0..200 {
            let (mut random, mut clones) = (fastrand::Rng::with_seed(seed), vec![Both::default()]);
            for value in 0..100 {
                let chosen = random.usize(..clones.len());
                match random.u8(..20) {
                    0 => {
                        let (list, plain_list, map, plain_map) = &mut clones[chosen];
                        list.clear();
                        map.clear();
                        (*plain_list, *plain_map) = Default::default();
                    }
                    2..4 => clones.extend_from_within(chosen..=chosen),
                    4..8 if clones.len() > 1 => drop(clones.swap_remove(chosen)),
                    _ => {
                        let (list, plain_list, map, plain_map) = &mut clones[chosen];
                        let (index, key) = (random.usize(..=list.len()), random.u8(..12));
                        plain_list.resize(list.len().max(index + 1), 0);
                        plain_list[index] += value;
                        *plain_map.entry(key).or_default() += value;
                        *list.slot(index).unwrap() += value;
                        *map.entry(key, || 0).unwrap().1 += value;
                    }
                }
                for (list, plain_list, map, plain_map) in &clones {
                    assert!(list.iter().eq(plain_list) && map.iter().eq(plain_map), "seed {seed}");
                }
            }
        }
    }

    #[test]
    fn a_change_to_a_clone_copies_no_other_entry() {
        let (mut map, counted) = (ForkMap::default(), Arc::new(()));
        for key in 0..1000 {
            map.entry(key, || Arc::clone(&counted));
        }
        let mut clone = map.clone();
        clone.at_mut(7);
        clone.entry(1000, || Arc::clone(&counted));
        assert_eq!((map.len(), clone.len(), Arc::count(&counted)), (1000, 1001, 1003));
    }
}
