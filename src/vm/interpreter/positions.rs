//! A position as bytes: where play stands, and all that is in reach and will be read again. Objects are numbered in
//! the order first met, so two positions that will play alike are written alike.

use super::Machine;
use crate::vm::bytecode::{Address, Shape};
use crate::vm::liveness::{Frame, Liveness};

/// As a signed LEB128 varint, so that a small number of either sign takes one byte.
#[inline]
fn write(bytes: &mut Vec<u8>, number: i64) {
    leb128::write::signed(bytes, number).expect("a vector takes any bytes");
}

#[inline]
fn read(bytes: &mut &[u8]) -> i64 {
    leb128::read::signed(bytes).expect("a position is read as it was written")
}

const SHAPES: [Shape; 3] = [Shape::Plain, Shape::Sorted, Shape::Pointers];

impl Machine<'_> {
    /// Adds the position at which play has paused.
    pub fn save(&mut self, liveness: &Liveness, at: usize, bytes: &mut Vec<u8>) {
        write(bytes, self.returns.len() as i64);
        for place in 0..=self.returns.len() {
            let at = self.returns.get(place).map_or(at, |back| *back as usize - 1);
            let Frame { numbers, objects, .. } = &liveness.frames[at];
            write(bytes, at as i64);
            numbers.iter().for_each(|&register| write(bytes, self.get(register)));
            objects.iter().for_each(|&register| write(bytes, self.number(self.get(register))));
        }
        let mut written = 0;
        while let Some(&object) = self.heap.waiting.get(written) {
            let (shape, length) = (self.heap.shape(object), self.heap.items(object).len());
            match shape {
                Shape::Record(record) => write(bytes, !i64::from(record)),
                _ => {
                    write(bytes, (SHAPES.len() * length + SHAPES.iter().take_while(|it| **it != shape).count()) as i64)
                }
            }
            written += 1;
            if matches!(shape, Shape::Plain | Shape::Sorted) {
                self.heap.items(object).iter().for_each(|&item| write(bytes, item));
                continue;
            }
            for place in 0..length {
                let item = self.heap.items(object)[place];
                write(bytes, if self.holds_an_object(shape, place) { self.number(item) } else { item });
            }
        }
        while let Some(object) = self.heap.waiting.pop() {
            self.heap.notes[object as usize] = 0;
        }
    }

    /// An object that never changes keeps its own. The others count down from -1.
    #[inline]
    fn number(&mut self, object: i64) -> i64 {
        if self.heap.is_fixed(object) {
            return object;
        }
        if self.heap.notes[object as usize] == 0 {
            self.heap.waiting.push(object);
            self.heap.notes[object as usize] = -(self.heap.waiting.len() as i64);
        }
        self.heap.notes[object as usize]
    }

    /// Returns the address at which it was saved. The metrics that it does not hold start from 0.
    pub(super) fn restore(&mut self, liveness: &Liveness, bytes: &[u8]) -> usize {
        self.reset();
        let (bytes, first) = (&mut &*bytes, self.heap.lasting as i64);
        let object = |number: i64| if number < 0 { first + !number } else { number };
        for _ in 0..=read(bytes) {
            let at = read(bytes) as Address;
            let Frame { numbers, objects, .. } = &liveness.frames[at as usize];
            numbers.iter().for_each(|&register| self.set(register, read(bytes)));
            objects.iter().for_each(|&register| self.set(register, object(read(bytes))));
            self.returns.push(at + 1);
        }
        while !bytes.is_empty() {
            let (shape, length) = match read(bytes) {
                list @ 0.. => (SHAPES[list as usize % SHAPES.len()], list as usize / SHAPES.len()),
                record => (Shape::Record(!record as u16), self.code.pointer_maps[!record as usize].len()),
            };
            let fields =
                if let Shape::Record(record) = shape { &self.code.pointer_maps[usize::from(record)][..] } else { &[] };
            let is_an_object = |place: usize| fields.get(place).copied().unwrap_or(shape == Shape::Pointers);
            self.heap.make_of(
                shape,
                (0..length).map(|place| if is_an_object(place) { object(read(bytes)) } else { read(bytes) }),
            );
        }
        let at = self.returns.pop().expect("a position has a frame") as usize - 1;
        liveness.frames[at].settled.iter().for_each(|&metric| self.set(metric, 0));
        at
    }
}
