//! Hopcroft's minimisation. Moore's simpler one is quadratic on the long chains that counting makes.

use super::State;

/// The table and accepting flags of the minimal automaton. Every state must be reachable.
pub fn minimize(letters: usize, table: &[State], accepting: &[bool]) -> (Vec<State>, Vec<bool>) {
    let predecessors = Predecessors::new(letters, table);
    let mut partition = Partition::new(accepting.len());
    let accepting_states: Vec<State> =
        (0..accepting.len() as State).filter(|&state| accepting[state as usize]).collect();
    let mut pending = Vec::new();
    partition.split(accepting_states.into_iter(), &mut pending);
    while let Some(block) = pending.pop() {
        let targets = partition.members(block).to_vec();
        for letter in 0..letters {
            let sources = targets.iter().flat_map(|&target| predecessors.of(target, letter));
            partition.split(sources.copied(), &mut pending);
        }
    }

    // Blocks are numbered by their lowest state, which keeps the start at 0.
    let mut numbers = vec![None; partition.blocks.len()];
    let mut kept = Vec::new();
    let renamed: Vec<State> = (0..accepting.len())
        .map(|state| {
            *numbers[partition.block_of[state]].get_or_insert_with(|| {
                kept.push(state);
                kept.len() as State - 1
            })
        })
        .collect();
    let cells = kept.iter().flat_map(|&state| &table[state * letters..][..letters]);
    let table = cells.map(|&next| renamed[next as usize]).collect();
    (table, kept.iter().map(|&state| accepting[state]).collect())
}

/// A transition table read backwards.
pub struct Predecessors {
    letters: usize,
    starts: Vec<u32>,
    sources: Vec<State>,
}

impl Predecessors {
    pub fn new(letters: usize, table: &[State]) -> Self {
        let bucket = |cell: usize| table[cell] as usize * letters + cell % letters;
        let mut starts = vec![0_u32; table.len() + 1];
        (0..table.len()).for_each(|cell| starts[bucket(cell)] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut sources = vec![0; table.len()];
        for cell in 0..table.len() {
            starts[bucket(cell)] -= 1;
            sources[starts[bucket(cell)] as usize] = (cell / letters) as State;
        }
        Self { letters, starts, sources }
    }

    pub fn of(&self, target: State, letter: usize) -> &[State] {
        let bucket = target as usize * self.letters + letter;
        &self.sources[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}

/// The states, ordered so that each block is one stretch.
struct Partition {
    states: Vec<State>,
    position: Vec<usize>,
    block_of: Vec<usize>,
    blocks: Vec<Block>,
}

#[derive(Clone, Copy)]
struct Block {
    start: usize,
    end: usize,
    /// How many states at its start are being split off.
    marked: usize,
}

impl Partition {
    fn new(size: usize) -> Self {
        Self {
            states: (0..size as State).collect(),
            position: (0..size).collect(),
            block_of: vec![0; size],
            blocks: vec![Block { start: 0, end: size, marked: 0 }],
        }
    }

    fn members(&self, block: usize) -> &[State] {
        &self.states[self.blocks[block].start..self.blocks[block].end]
    }

    /// Parts `chosen`, which has no repeats, from the rest of each block. The smaller half becomes
    /// the new block and is the one that needs another look.
    fn split(&mut self, chosen: impl Iterator<Item = State>, pending: &mut Vec<usize>) {
        let mut touched = smallvec::SmallVec::<[usize; 8]>::new();
        for state in chosen {
            let index = self.block_of[state as usize];
            let block = &mut self.blocks[index];
            if block.marked == 0 {
                touched.push(index);
            }
            let (from, to) = (self.position[state as usize], block.start + block.marked);
            block.marked += 1;
            self.position.swap(state as usize, self.states[to] as usize);
            self.states.swap(from, to);
        }
        for index in touched {
            let Block { start, end, marked } = self.blocks[index];
            let front = Block { start, end: start + marked, marked: 0 };
            let back = Block { start: start + marked, end, marked: 0 };
            let (small, large) =
                if 2 * marked <= end - start { (front, back) } else { (back, front) };
            self.blocks[index] = large;
            if small.start < small.end {
                for &state in &self.states[small.start..small.end] {
                    self.block_of[state as usize] = self.blocks.len();
                }
                pending.push(self.blocks.len());
                self.blocks.push(small);
            }
        }
    }
}
