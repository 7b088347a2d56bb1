//! Serialises a position (the state of a paused trial) to canonical bytes for the solver, and restores it.
//!
//! The bytes hold the call stack, the live registers and the objects that are reachable from them. Objects are
//! renumbered in breadth-first order, so positions that differ only in dead values or in heap addresses have the same
//! bytes.

use super::Machine;
use crate::vm::bytecode::{Address, Shape};
use crate::vm::liveness::{Frame, Liveness};

/// Appends a signed LEB128 varint, so that a small number of either sign takes one byte.
#[inline]
fn write(bytes: &mut Vec<u8>, number: i64) {
    leb128::write::signed(bytes, number).expect("a vector takes any bytes");
}

#[inline]
fn read(bytes: &mut &[u8]) -> i64 {
    leb128::read::signed(bytes).expect("a position is read as it was written")
}

/// The shapes of list. A list's header is `3 * length + index of its shape`. A record's header is negative: `!record`.
const SHAPES: [Shape; 3] = [Shape::Plain, Shape::Sorted, Shape::Pointers];

impl Machine<'_> {
    /// Appends the current position to `bytes`. Play has paused at the address `at`.
    pub fn save(&mut self, liveness: &Liveness, at: usize, bytes: &mut Vec<u8>) {
        write(bytes, self.return_addresses.len() as i64);
        for depth in 0..=self.return_addresses.len() {
            let at = self.return_addresses.get(depth).map_or(at, |return_address| *return_address as usize - 1);
            let Frame { numbers, objects, .. } = &liveness.frames[at];
            write(bytes, at as i64);
            numbers.iter().for_each(|&register| write(bytes, self.get(register)));
            objects.iter().for_each(|&register| write(bytes, self.object_number(self.get(register))));
        }
        let mut written = 0;
        while let Some(&object) = self.heap.worklist.get(written) {
            let (shape, length) = (self.heap.shape(object), self.heap.items(object).len());
            match shape {
                Shape::Record(record) => write(bytes, !i64::from(record)),
                Shape::Plain | Shape::Sorted | Shape::Pointers => {
                    write(bytes, (SHAPES.len() * length + SHAPES.iter().take_while(|it| **it != shape).count()) as i64)
                }
            }
            written += 1;
            if matches!(shape, Shape::Plain | Shape::Sorted) {
                self.heap.items(object).iter().for_each(|&item| write(bytes, item));
                continue;
            }
            for index in 0..length {
                let item = self.heap.items(object)[index];
                write(bytes, if self.is_pointer(shape, index) { self.object_number(item) } else { item });
            }
        }
        while let Some(object) = self.heap.worklist.pop() {
            self.heap.marks[object as usize] = 0;
        }
    }

    /// The number that stands for an object in the bytes. A constant object keeps its index. The others are numbered
    /// -1, -2 and so on, and are queued for writing when first seen.
    #[inline]
    fn object_number(&mut self, object: i64) -> i64 {
        if self.heap.is_constant(object) {
            return object;
        }
        if self.heap.marks[object as usize] == 0 {
            self.heap.worklist.push(object);
            self.heap.marks[object as usize] = -(self.heap.worklist.len() as i64);
        }
        self.heap.marks[object as usize]
    }

    /// Restores a saved position, and returns the address at which it was saved. The metrics that the position does not
    /// hold are set to 0.
    pub(super) fn restore(&mut self, liveness: &Liveness, bytes: &[u8]) -> usize {
        self.reset();
        let (bytes, first) = (&mut &*bytes, self.heap.permanent as i64);
        let object = |number: i64| if number < 0 { first + !number } else { number };
        for _ in 0..=read(bytes) {
            let at = read(bytes) as Address;
            let Frame { numbers, objects, .. } = &liveness.frames[at as usize];
            numbers.iter().for_each(|&register| self.set(register, read(bytes)));
            objects.iter().for_each(|&register| self.set(register, object(read(bytes))));
            self.return_addresses.push(at + 1);
        }
        while !bytes.is_empty() {
            let (shape, length) = match read(bytes) {
                list @ 0.. => (SHAPES[list as usize % SHAPES.len()], list as usize / SHAPES.len()),
                record => (Shape::Record(!record as u16), self.code.pointer_maps[!record as usize].len()),
            };
            let fields =
                if let Shape::Record(record) = shape { &self.code.pointer_maps[usize::from(record)][..] } else { &[] };
            let is_an_object = |index: usize| fields.get(index).copied().unwrap_or(shape == Shape::Pointers);
            self.heap.new_object_with(
                shape,
                (0..length).map(|index| if is_an_object(index) { object(read(bytes)) } else { read(bytes) }),
            );
        }
        let at = self.return_addresses.pop().expect("a position has a frame") as usize - 1;
        liveness.frames[at].settled.iter().for_each(|&metric| self.set(metric, 0));
        at
    }
}
