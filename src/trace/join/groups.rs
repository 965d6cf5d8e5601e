//! Which keys are one run, because they share links.

use indexmap::{IndexMap, IndexSet};
use smallvec::SmallVec;

use crate::trace::format::SharedId;

type Hasher = foldhash::fast::RandomState;

#[derive(Default)]
pub struct Links {
    ids: IndexSet<String, Hasher>,
    /// For each key that has links, their rank and their places in `ids`.
    of_key: IndexMap<usize, (usize, SmallVec<[usize; 2]>), Hasher>,
}

/// The keys of one run, in the order in which they first came.
pub struct Group {
    pub keys: SmallVec<[usize; 2]>,
    /// The link that most of them have.
    pub link: Option<usize>,
}

impl Links {
    pub fn add(&mut self, key: usize, link: SharedId) {
        let (rank, ids) = self.of_key.entry(key).or_insert((link.rank, SmallVec::new()));
        if link.rank < *rank {
            (*rank, *ids) = (link.rank, SmallVec::new());
        }
        if link.rank == *rank {
            let id = self.ids.insert_full(link.id).0;
            if ids.last() != Some(&id) {
                ids.push(id);
            }
        }
    }

    pub fn id(&self, link: usize) -> &str {
        &self.ids[link]
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// The groups of the keys below `count`, in the order of their first keys.
    pub fn groups(&self, count: usize) -> impl Iterator<Item = Group> {
        let mut keys_with = vec![Vec::new(); self.ids.len()];
        for (&key, (_, ids)) in &self.of_key {
            ids.iter().for_each(|&id| keys_with[id].push(key));
        }
        let mut taken = vec![false; count];
        (0..count).filter_map(move |first| {
            if std::mem::replace(&mut taken[first], true) {
                return None;
            }
            let (mut group, mut most) = (Group { keys: [first][..].into(), link: None }, 0);
            let mut done = 0;
            while let Some(key) = group.keys.get(done) {
                for &id in self.of_key.get(key).into_iter().flat_map(|(_, ids)| ids) {
                    let mut keys = std::mem::take(&mut keys_with[id]);
                    keys.dedup();
                    if keys.len() > most {
                        (most, group.link) = (keys.len(), Some(id));
                    }
                    keys.retain(|&key| !std::mem::replace(&mut taken[key], true));
                    group.keys.extend(keys);
                }
                done += 1;
            }
            group.keys.sort_unstable();
            Some(group)
        })
    }
}
