//! A position as bytes: where play stands, and all that is in reach and will be read again. Objects are numbered in
//! the order first met, so two positions that will play alike are written alike.

use super::Machine;
use crate::language::code::{Address, Shape};
use crate::language::survey::{Frame, Survey};

/// A byte holds one of this many digits, and a flag for whether more follow.
const BASE: u64 = 0x80;

/// Small numbers of either sign take one byte.
#[inline]
fn write(bytes: &mut Vec<u8>, number: i64) {
    let mut rest = ((number << 1) ^ (number >> 63)) as u64;
    while rest >= BASE {
        bytes.push((rest % BASE + BASE) as u8);
        rest /= BASE;
    }
    bytes.push(rest as u8);
}

#[inline]
fn read(bytes: &mut std::slice::Iter<'_, u8>) -> i64 {
    let (mut all, mut weight) = (0, 1);
    for digit in bytes.map(|&byte| u64::from(byte)) {
        all += digit % BASE * weight;
        if digit < BASE {
            break;
        }
        weight *= BASE;
    }
    (all >> 1) as i64 ^ -((all & 1) as i64)
}

const SHAPES: [Shape; 3] = [Shape::Plain, Shape::Sorted, Shape::Nest];

impl Machine<'_> {
    /// Adds the position at which play has paused.
    pub fn save(&mut self, survey: &Survey, at: usize, bytes: &mut Vec<u8>) {
        write(bytes, self.returns.len() as i64);
        for place in 0..=self.returns.len() {
            let at = self.returns.get(place).map_or(at, |back| *back as usize - 1);
            let Frame { numbers, objects, .. } = &survey.frames[at];
            write(bytes, at as i64);
            numbers.iter().for_each(|&register| write(bytes, self.get(register)));
            objects.iter().for_each(|&register| write(bytes, self.number(self.get(register))));
        }
        let mut written = 0;
        while let Some(&object) = self.store.waiting.get(written) {
            let (shape, length) = (self.store.shape(object), self.store.items(object).len());
            match shape {
                Shape::Record(record) => write(bytes, !i64::from(record)),
                _ => {
                    write(bytes, (SHAPES.len() * length + SHAPES.iter().take_while(|it| **it != shape).count()) as i64)
                }
            }
            written += 1;
            if matches!(shape, Shape::Plain | Shape::Sorted) {
                self.store.items(object).iter().for_each(|&item| write(bytes, item));
                continue;
            }
            for place in 0..length {
                let item = self.store.items(object)[place];
                write(bytes, if self.holds_an_object(shape, place) { self.number(item) } else { item });
            }
        }
        while let Some(object) = self.store.waiting.pop() {
            self.store.notes[object as usize] = 0;
        }
    }

    /// An object that never changes keeps its own. The others count down from -1.
    #[inline]
    fn number(&mut self, object: i64) -> i64 {
        if self.store.is_fixed(object) {
            return object;
        }
        if self.store.notes[object as usize] == 0 {
            self.store.waiting.push(object);
            self.store.notes[object as usize] = -(self.store.waiting.len() as i64);
        }
        self.store.notes[object as usize]
    }

    /// Returns the address at which it was saved. The metrics that it does not hold start from 0.
    pub(super) fn restore(&mut self, survey: &Survey, bytes: &[u8]) -> usize {
        self.reset();
        let (bytes, first) = (&mut bytes.iter(), self.store.lasting as i64);
        let object = |number: i64| if number < 0 { first + !number } else { number };
        for _ in 0..=read(bytes) {
            let at = read(bytes) as Address;
            let Frame { numbers, objects, .. } = &survey.frames[at as usize];
            numbers.iter().for_each(|&register| self.set(register, read(bytes)));
            objects.iter().for_each(|&register| self.set(register, object(read(bytes))));
            self.returns.push(at + 1);
        }
        while bytes.len() > 0 {
            let (shape, length) = match read(bytes) {
                list @ 0.. => (SHAPES[list as usize % SHAPES.len()], list as usize / SHAPES.len()),
                record => (Shape::Record(!record as u16), self.code.stored_fields[!record as usize].len()),
            };
            let fields =
                if let Shape::Record(record) = shape { &self.code.stored_fields[usize::from(record)][..] } else { &[] };
            let is_an_object = |place: usize| fields.get(place).copied().unwrap_or(shape == Shape::Nest);
            self.store.make_of(
                shape,
                (0..length).map(|place| if is_an_object(place) { object(read(bytes)) } else { read(bytes) }),
            );
        }
        let at = self.returns.pop().expect("a position has a frame") as usize - 1;
        survey.frames[at].settled.iter().for_each(|&metric| self.set(metric, 0));
        at
    }
}
