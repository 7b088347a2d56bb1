//! The lists, decks and records of a trial. Those out of reach are swept up when room runs short, and keep their memory.

use std::cell::Cell;

use super::Machine;
use super::messages::Trap;
use crate::language::limits::{COMPARISONS, ITEMS, OBJECTS};
use crate::vm::bytecode::{Address, Object, Shape};

/// The least that is made between two sweeps.
const BREATHING_SPACE: usize = 256;

pub struct Heap {
    objects: Vec<Object>,
    /// How many come first and never change.
    fixed: usize,
    /// The same with the scratch lists, which are never free.
    pub(super) lasting: usize,
    /// How many this trial has come to use, and those of them that are free again.
    used: usize,
    free: Vec<usize>,
    /// How many more can be made before the next sweep.
    room: usize,
    /// For each object: in a sweep whether it is in reach, in a copy what it has become, and in a position its number.
    pub(super) notes: Vec<i64>,
    pub(super) waiting: Vec<i64>,
    /// The items of nested lists that this trial has compared. Past the limit, no two such lists are equal.
    comparisons: Cell<u64>,
}

/// How every trial stands once its globals are set up.
pub struct Snapshot {
    next: usize,
    globals: Vec<i64>,
    objects: Vec<Object>,
    room: usize,
    work: (u64, u64),
}

impl Heap {
    pub fn new(fixed: &[Object], scratch: &[Shape]) -> Self {
        let scratch = scratch.iter().map(|&shape| Object { shape, items: Vec::new() });
        let objects: Vec<_> = fixed.iter().cloned().chain(scratch).collect();
        let (lasting, free, waiting) = (objects.len(), Vec::new(), Vec::new());
        Self {
            objects,
            fixed: fixed.len(),
            lasting,
            used: lasting,
            free,
            room: 0,
            notes: vec![0; lasting],
            waiting,
            comparisons: Cell::new(0),
        }
    }

    pub fn clear(&mut self) {
        (self.used, self.room) = (self.lasting, 4 * BREATHING_SPACE);
        self.free.clear();
        self.comparisons.set(0);
    }

    #[inline]
    pub fn check_comparisons(&self) -> Result<(), Trap> {
        if self.comparisons.get() > COMPARISONS { Err(Trap::Comparisons) } else { Ok(()) }
    }

    #[inline]
    pub fn empty(&mut self, list: i64) {
        self.objects[list as usize].items.clear();
    }

    #[inline]
    pub fn items(&self, object: i64) -> &[i64] {
        &self.objects[object as usize].items
    }

    #[inline]
    pub fn items_mut(&mut self, object: i64) -> Result<&mut Vec<i64>, Trap> {
        if self.is_fixed(object) { Err(Trap::Fixed) } else { Ok(&mut self.objects[object as usize].items) }
    }

    pub fn shape(&self, object: i64) -> Shape {
        self.objects[object as usize].shape
    }

    pub fn is_fixed(&self, object: i64) -> bool {
        (object as usize) < self.fixed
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

    #[inline]
    pub fn push_if(&mut self, list: i64, item: i64, is_wanted: bool) -> Result<(), Trap> {
        let items = &mut self.objects[list as usize].items;
        items.push(item);
        items.truncate(items.len() - usize::from(!is_wanted));
        if items.len() > ITEMS { Err(Trap::Items) } else { Ok(()) }
    }

    /// For a new object. A few items are copied faster one by one than by a call.
    #[inline]
    pub fn fill(&mut self, object: i64, items: &[i64]) {
        let own = &mut self.objects[object as usize].items;
        items.iter().for_each(|item| own.push(*item));
    }

    #[inline(always)]
    pub(super) fn make(&mut self, shape: Shape) -> i64 {
        self.room = self.room.saturating_sub(1);
        let object = self.free.pop().unwrap_or_else(|| (self.used, self.used += 1).0);
        if object == self.objects.len() {
            self.objects.push(Object { shape, items: Vec::new() });
            self.notes.push(0);
        }
        self.objects[object].shape = shape;
        self.objects[object].items.clear();
        object as i64
    }

    #[inline]
    pub(super) fn make_of(&mut self, shape: Shape, items: impl Iterator<Item = i64>) {
        let object = self.make(shape);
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
    /// `next` is the instruction that play goes on from.
    #[cold]
    pub(super) fn keep_the_opening(&mut self, next: usize) {
        let Heap { objects, lasting, used, free, room, .. } = &self.heap;
        self.opening = free.is_empty().then(|| Snapshot {
            next,
            globals: self.registers[..self.code.program.globals.len()].to_vec(),
            objects: objects[*lasting..*used].to_vec(),
            room: *room,
            work: (self.passes, self.calls),
        });
    }

    /// Sets out the opening, if it has one, and returns the instruction after it.
    pub(super) fn open(&mut self) -> Option<usize> {
        let (opening, heap) = (self.opening.as_ref()?, &mut self.heap);
        self.registers[..opening.globals.len()].copy_from_slice(&opening.globals);
        for (object, kept) in heap.objects[heap.lasting..].iter_mut().zip(&opening.objects) {
            object.shape = kept.shape;
            object.items.clone_from(&kept.items);
        }
        (heap.used, heap.room) = (heap.lasting + opening.objects.len(), opening.room);
        (self.passes, self.calls) = opening.work;
        Some(opening.next)
    }

    #[inline]
    pub(super) fn allocate(&mut self, at: usize, shape: Shape) -> Result<i64, Trap> {
        if self.heap.room == 0 {
            self.sweep(at)?;
        }
        Ok(self.heap.make(shape))
    }

    #[inline]
    pub(super) fn holds_an_object(&self, shape: Shape, place: usize) -> bool {
        match shape {
            Shape::Record(record) => self.code.pointer_maps[usize::from(record)].get(place) == Some(&true),
            shape => shape == Shape::Pointers,
        }
    }

    #[cold]
    fn sweep(&mut self, at: usize) -> Result<(), Trap> {
        let (fixed, used, mut in_reach) = (self.heap.fixed, self.heap.used, 0);
        for (register, within) in &self.code.roots {
            if within.contains(&(at as Address)) || self.returns.iter().any(|back| within.contains(&(back - 1))) {
                self.heap.waiting.push(self.registers[usize::from(*register)]);
            }
        }
        while let Some(object) = self.heap.waiting.pop() {
            // A register that has not been written to yet may hold anything.
            if !(fixed as i64..used as i64).contains(&object)
                || std::mem::replace(&mut self.heap.notes[object as usize], 1) == 1
            {
                continue;
            }
            in_reach += 1;
            let shape = self.heap.shape(object);
            for place in
                (0..self.heap.items(object).len()).take_while(|_| matches!(shape, Shape::Pointers | Shape::Record(_)))
            {
                if self.holds_an_object(shape, place) {
                    self.heap.waiting.push(self.heap.items(object)[place]);
                }
            }
        }
        let Heap { objects, lasting, notes, free, room, .. } = &mut self.heap;
        notes[fixed..*lasting].fill(0);
        free.clear();
        free.extend((*lasting..used).rev().filter(|&object| std::mem::take(&mut notes[object]) == 0));
        free.iter().for_each(|&object| objects[object].items.clear());
        *room = in_reach.min(OBJECTS.saturating_sub(in_reach)).max(if in_reach + BREATHING_SPACE > OBJECTS {
            16
        } else {
            BREATHING_SPACE
        });
        if in_reach >= OBJECTS { Err(Trap::Objects) } else { Ok(()) }
    }

    /// All the way down. What the original holds twice, the copy holds twice.
    pub(super) fn copy(&mut self, at: usize, original: i64) -> Result<i64, Trap> {
        if self.heap.room == 0 {
            self.sweep(at)?;
        }
        let copy = self.copy_once(original);
        while let Some(copied) = self.heap.waiting.pop() {
            self.heap.notes[copied as usize] = 0;
        }
        Ok(copy)
    }

    fn copy_once(&mut self, original: i64) -> i64 {
        if original == 0 || self.heap.notes[original as usize] != 0 {
            return self.heap.notes[original as usize];
        }
        let shape = self.heap.shape(original);
        let copy = self.heap.make(shape);
        self.heap.notes[original as usize] = copy;
        self.heap.waiting.push(original);
        for place in 0..self.heap.items(original).len() {
            let item = self.heap.items(original)[place];
            let item = if self.holds_an_object(shape, place) { self.copy_once(item) } else { item };
            self.heap.objects[copy as usize].items.push(item);
        }
        copy
    }
}
