//! The heap of a trial's lists, decks and records, with a mark-and-sweep garbage collector, deep copies, and a snapshot
//! of the state after the set-up.
//!
//! A freed object keeps its buffer, which the next object in its slot reuses.

use std::cell::Cell;

use super::Machine;
use super::messages::Trap;
use crate::language::limits::{COMPARISONS, ITEMS, OBJECTS};
use crate::vm::bytecode::{Address, Object, Shape};

/// The least number of allocations between two collections, unless the heap is close to the limit on objects.
const COLLECTION_INTERVAL: usize = 256;

/// An object is referred to by its index. The constant objects come first, then the scratch lists, then the objects
/// that the trial allocates.
pub struct Heap {
    objects: Vec<Object>,
    /// The number of constant objects.
    constants: usize,
    /// The number of constant objects and scratch lists. None of them is ever freed.
    pub(super) permanent: usize,
    /// The high-water mark: this trial has not yet used any slot from here on.
    used: usize,
    /// The free list: the slots below `used` that the last collection freed.
    free: Vec<usize>,
    /// The number of allocations left before the next collection.
    until_collection: usize,
    /// One word for each object, which is 0 between traversals. It is the mark bit in a collection, the forwarding
    /// pointer in a deep copy, and the object's number while a position is saved.
    pub(super) marks: Vec<i64>,
    /// The objects that the current traversal has found. It is empty between traversals.
    pub(super) worklist: Vec<i64>,
    /// The number of items of nested lists that this trial has compared. Past the limit, such comparisons are cut
    /// short, and `check_comparisons` traps.
    comparisons: Cell<u64>,
}

/// The machine's state after a set-up that is the same in every trial. Later trials start from a copy of it.
pub struct Snapshot {
    /// The address to resume from.
    next: usize,
    globals: Vec<i64>,
    objects: Vec<Object>,
    until_collection: usize,
    /// The counts of loop iterations and of calls.
    work: (u64, u64),
}

impl Heap {
    pub fn new(constants: &[Object], scratch: &[Shape]) -> Self {
        let scratch = scratch.iter().map(|&shape| Object { shape, items: Vec::new() });
        let objects: Vec<_> = constants.iter().cloned().chain(scratch).collect();
        let (permanent, free, worklist) = (objects.len(), Vec::new(), Vec::new());
        Self {
            objects,
            constants: constants.len(),
            permanent,
            used: permanent,
            free,
            until_collection: 0,
            marks: vec![0; permanent],
            worklist,
            comparisons: Cell::new(0),
        }
    }

    pub fn clear(&mut self) {
        (self.used, self.until_collection) = (self.permanent, 4 * COLLECTION_INTERVAL);
        self.free.clear();
        self.comparisons.set(0);
    }

    /// Makes this heap the same as another of the same code, and reuses its own buffers.
    pub fn copy_from(&mut self, other: &Self) {
        if self.objects.len() < other.used {
            self.objects.resize(other.used, Object { shape: Shape::Plain, items: Vec::new() });
            self.marks.resize(other.used, 0);
        }
        for (ours, theirs) in self.objects.iter_mut().zip(&other.objects[..other.used]).skip(self.constants) {
            ours.shape = theirs.shape;
            ours.items.clone_from(&theirs.items);
        }
        (self.used, self.until_collection) = (other.used, other.until_collection);
        self.free.clone_from(&other.free);
        self.comparisons.set(other.comparisons.get());
    }

    pub fn comparisons(&self) -> u64 {
        self.comparisons.get()
    }

    #[inline]
    pub fn check_comparisons(&self) -> Result<(), Trap> {
        if self.comparisons.get() > COMPARISONS { Err(Trap::Comparisons) } else { Ok(()) }
    }

    #[inline]
    pub fn clear_list(&mut self, list: i64) {
        self.objects[list as usize].items.clear();
    }

    #[inline]
    pub fn items(&self, object: i64) -> &[i64] {
        &self.objects[object as usize].items
    }

    #[inline]
    pub fn items_mut(&mut self, object: i64) -> Result<&mut Vec<i64>, Trap> {
        if self.is_constant(object) { Err(Trap::Constant) } else { Ok(&mut self.objects[object as usize].items) }
    }

    pub fn shape(&self, object: i64) -> Shape {
        self.objects[object as usize].shape
    }

    pub fn is_constant(&self, object: i64) -> bool {
        (object as usize) < self.constants
    }

    #[inline]
    pub fn push(&mut self, list: i64, item: i64) -> Result<(), Trap> {
        let items = self.items_mut(list)?;
        if items.len() >= ITEMS {
            return Err(Trap::Items);
        }
        items.push(item);
        Ok(())
    }

    /// Appends the item if it is wanted, with no branch on `is_wanted`.
    #[inline]
    pub fn push_if(&mut self, list: i64, item: i64, is_wanted: bool) -> Result<(), Trap> {
        let items = &mut self.objects[list as usize].items;
        items.push(item);
        items.truncate(items.len() - usize::from(!is_wanted));
        if items.len() > ITEMS { Err(Trap::Items) } else { Ok(()) }
    }

    /// Appends the items to a new object. For a few items, a loop is faster than a call to `memcpy`.
    #[inline]
    pub fn fill(&mut self, object: i64, items: &[i64]) {
        let own = &mut self.objects[object as usize].items;
        items.iter().for_each(|item| own.push(*item));
    }

    /// Allocates an empty object. It never collects garbage: [`Machine::allocate`] does that.
    #[inline(always)]
    pub(super) fn new_object(&mut self, shape: Shape) -> i64 {
        self.until_collection = self.until_collection.saturating_sub(1);
        let object = self.free.pop().unwrap_or_else(|| (self.used, self.used += 1).0);
        if object == self.objects.len() {
            self.objects.push(Object { shape, items: Vec::new() });
            self.marks.push(0);
        }
        self.objects[object].shape = shape;
        self.objects[object].items.clear();
        object as i64
    }

    #[inline]
    pub(super) fn new_object_with(&mut self, shape: Shape, items: impl Iterator<Item = i64>) {
        let object = self.new_object(shape);
        self.objects[object as usize].items.extend(items);
    }

    /// Whether two items of a list of this shape are equal: lists by their contents, and records only to themselves.
    pub fn are_equal(&self, shape: Shape, one: i64, other: i64) -> bool {
        if one == other
            || shape != Shape::Pointers
            || one == 0
            || other == 0
            || matches!(self.shape(one), Shape::Record(_))
        {
            return one == other;
        }
        self.comparisons.set(self.comparisons.get() + 1 + self.items(one).len() as u64);
        self.check_comparisons().is_ok() && self.have_equal_contents(one, other)
    }

    pub fn have_equal_contents(&self, one: i64, other: i64) -> bool {
        let (shape, ours, theirs) = (self.shape(one), self.items(one), self.items(other));
        !matches!(shape, Shape::Record(_))
            && ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(a, b)| self.are_equal(shape, *a, *b))
    }
}

impl<const N: usize> Machine<'_, N> {
    /// Saves the globals and the heap, unless the free list is in use. `next` is the address to resume from.
    #[cold]
    pub(super) fn take_snapshot(&mut self, next: usize) {
        let Heap { objects, permanent, used, free, until_collection, .. } = &self.heap;
        self.snapshot = free.is_empty().then(|| Snapshot {
            next,
            globals: self.registers[..self.code.program.globals.len()].to_vec(),
            objects: objects[*permanent..*used].to_vec(),
            until_collection: *until_collection,
            work: (self.iterations, self.calls),
        });
    }

    /// Restores the snapshot, if there is one, and returns the address to resume from.
    pub(super) fn restore_snapshot(&mut self) -> Option<usize> {
        let (snapshot, heap) = (self.snapshot.as_ref()?, &mut self.heap);
        self.registers[..snapshot.globals.len()].copy_from_slice(&snapshot.globals);
        for (object, saved) in heap.objects[heap.permanent..].iter_mut().zip(&snapshot.objects) {
            object.shape = saved.shape;
            object.items.clone_from(&saved.items);
        }
        (heap.used, heap.until_collection) = (heap.permanent + snapshot.objects.len(), snapshot.until_collection);
        (self.iterations, self.calls) = snapshot.work;
        Some(snapshot.next)
    }

    /// Allocates an empty object for the instruction at `at`, after a collection if one is due.
    #[inline]
    pub(super) fn allocate(&mut self, at: usize, shape: Shape) -> Result<i64, Trap> {
        if self.heap.until_collection == 0 {
            self.collect_garbage(at)?;
        }
        Ok(self.heap.new_object(shape))
    }

    /// Whether the item at this index, in an object of this shape, refers to another object.
    #[inline]
    pub(super) fn is_pointer(&self, shape: Shape, index: usize) -> bool {
        match shape {
            Shape::Record(record) => self.code.pointer_maps[usize::from(record)].get(index) == Some(&true),
            Shape::Pointers => true,
            Shape::Plain | Shape::Sorted => false,
        }
    }

    /// Marks every object that is reachable from the roots at `at` and at each active call, and frees the rest. Traps
    /// if too many objects are reachable.
    #[cold]
    fn collect_garbage(&mut self, at: usize) -> Result<(), Trap> {
        let (constants, used, mut reachable) = (self.heap.constants, self.heap.used, 0);
        for (register, within) in &self.code.roots {
            if within.contains(&(at as Address))
                || self.return_addresses.iter().any(|return_address| within.contains(&(return_address - 1)))
            {
                self.heap.worklist.push(self.registers[usize::from(*register)]);
            }
        }
        while let Some(object) = self.heap.worklist.pop() {
            // A register that has not been written to yet may hold anything.
            if !(constants as i64..used as i64).contains(&object)
                || std::mem::replace(&mut self.heap.marks[object as usize], 1) == 1
            {
                continue;
            }
            reachable += 1;
            let shape = self.heap.shape(object);
            for index in
                (0..self.heap.items(object).len()).take_while(|_| matches!(shape, Shape::Pointers | Shape::Record(_)))
            {
                if self.is_pointer(shape, index) {
                    self.heap.worklist.push(self.heap.items(object)[index]);
                }
            }
        }
        let Heap { objects, permanent, marks, free, until_collection, .. } = &mut self.heap;
        marks[constants..*permanent].fill(0);
        free.clear();
        free.extend((*permanent..used).rev().filter(|&object| std::mem::take(&mut marks[object]) == 0));
        free.iter().for_each(|&object| objects[object].items.clear());
        *until_collection = reachable
            .min(OBJECTS.saturating_sub(reachable))
            .max(if reachable + COLLECTION_INTERVAL > OBJECTS { 16 } else { COLLECTION_INTERVAL });
        if reachable >= OBJECTS { Err(Trap::Objects) } else { Ok(()) }
    }

    /// Makes a deep copy that preserves sharing: an object that the original refers to twice is copied once.
    pub(super) fn deep_copy(&mut self, at: usize, original: i64) -> Result<i64, Trap> {
        if self.heap.until_collection == 0 {
            self.collect_garbage(at)?;
        }
        let copy = self.copy_object(original);
        while let Some(copied) = self.heap.worklist.pop() {
            self.heap.marks[copied as usize] = 0;
        }
        Ok(copy)
    }

    /// Copies an object recursively, or follows its forwarding pointer if it has been copied already.
    fn copy_object(&mut self, original: i64) -> i64 {
        if original == 0 || self.heap.marks[original as usize] != 0 {
            return self.heap.marks[original as usize];
        }
        let shape = self.heap.shape(original);
        let copy = self.heap.new_object(shape);
        self.heap.marks[original as usize] = copy;
        self.heap.worklist.push(original);
        for index in 0..self.heap.items(original).len() {
            let item = self.heap.items(original)[index];
            let item = if self.is_pointer(shape, index) { self.copy_object(item) } else { item };
            self.heap.objects[copy as usize].items.push(item);
        }
        copy
    }
}
