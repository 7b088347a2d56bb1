//! Test dice that return a predetermined sequence of faces.

use std::collections::VecDeque;

use super::{Chance, Dice};

/// Returns the listed faces in order. For a chance, 1 means true and 0 means false. Panics when dropped unless every
/// face was used.
pub struct Scripted(VecDeque<i32>);

impl Scripted {
    pub fn new(faces: &[i32]) -> Self {
        Self(faces.iter().copied().collect())
    }
}

impl Dice for Scripted {
    fn roll(&mut self, sides: u32) -> i32 {
        let face = self.0.pop_front().unwrap_or_else(|| panic!("the script has no face left for a d{sides}"));
        assert!((1..=sides as i32).contains(&face), "a d{sides} cannot show {face}; {} faces are left", self.0.len());
        face
    }

    fn chance(&mut self, _: Chance) -> bool {
        let answer = self.0.pop_front().expect("the script has no answer left for a chance");
        assert!(answer == 0 || answer == 1, "a chance takes 0 or 1, not {answer}; {} faces are left", self.0.len());
        answer == 1
    }
}

impl Drop for Scripted {
    fn drop(&mut self) {
        assert!(self.0.is_empty() || std::thread::panicking(), "these faces were never rolled: {:?}", self.0);
    }
}
