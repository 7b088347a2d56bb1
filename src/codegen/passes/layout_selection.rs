//! Chooses each class's [`ListLayout`]. It goes by what analysis has proved where that is tight, and otherwise guesses
//! from the profile, with a margin. A guess is guarded in the compiled code.

use super::capacity_analysis::Lengths;
use super::range::Range;
use super::range_analysis::Ranges;
use super::type_inference::{Lists, Types};
use crate::codegen::ir::{Class, Type, Width};
use crate::codegen::list_layout::{Array, ListLayout, Packed, VECTOR};
use crate::language::limits::ITEMS;
use crate::vm::bytecode::{Address, Code, Instruction, ListOperation};
use crate::vm::profile::{Extent, Profile};

/// The sizes of a lane, in order of preference: a power of two needs no multiplication.
const LANES: [i64; 8] = [4, 8, 6, 5, 10, 12, 15, 20];
/// A mask of one word has a bit for each item in this many vectors.
const LONGEST_STRIDE: i64 = 3;
/// A proved range of items is used if it has no more numbers than this.
const TIGHT: i128 = 4096;

/// All that expansion needs to know about a class.
#[derive(Clone)]
pub struct ListClass {
    pub lists: Lists,
    pub lengths: Lengths,
    pub layout: ListLayout,
    /// The length that its lists are guessed always to have when they are read.
    pub usual_length: Option<usize>,
}

pub fn select(
    types: &Types,
    lengths: &[Lengths],
    ranges: &Ranges<'_>,
    (code, profile): (&Code, &Profile),
) -> Vec<ListClass> {
    let class = |(class, (lists, &lengths)): (u32, (&Lists, &Lengths))| {
        let constants = lists.objects.iter().map(|it| Extent::of(&code.objects[*it as usize].items));
        let seen =
            lists.sites.iter().map(|at| profile.at(*at).list).chain(constants).fold(Extent::NOTHING, Extent::union);
        let layout = layout(lists, lengths, ranges.of_items(Class(class)), seen);
        ListClass { lists: lists.clone(), lengths, layout, usual_length: usual_length(lists, code, profile) }
    };
    (0..).zip(types.classes.iter().zip(lengths)).map(class).collect()
}

/// A party, for one, is made once and never changes its size, though that size may come from a parameter or a loop.
fn usual_length(lists: &Lists, code: &Code, profile: &Profile) -> Option<usize> {
    let may_grow = |at: &Address| {
        matches!(
            code.instructions[*at as usize],
            Instruction::PushIf { .. } | Instruction::OnList(ListOperation::Add, ..) | Instruction::Tabulation(..)
        )
    };
    let origins = || lists.origins.iter().map(|at| profile.at(*at));
    let may_vary = lists.are_edited || lists.may_be_none || lists.is_unprofiled || lists.sites.iter().any(may_grow);
    let constants = lists.objects.iter().map(|it| code.objects[*it as usize].items.len());
    let mut seen = origins().filter_map(|it| it.lengths).flat_map(|(least, most)| [least, most]).chain(constants);
    let is_trusted = origins().any(|it| it.lengths.is_some()) && !origins().any(|it| it.has_been_missed);
    seen.next().filter(|first| is_trusted && !may_vary && seen.all(|it| it == *first))
}

fn layout(lists: &Lists, lengths: Lengths, proved: Range, seen: Extent) -> ListLayout {
    let capacity =
        lengths.most.unwrap_or(if lists.is_unprofiled { ITEMS } else { ITEMS.min(2 * seen.longest + 8) }) as i64;
    let array = |width: Width| {
        let usual_bytes = width.bytes() * capacity.min(seen.longest as i64);
        ListLayout::Array(Array {
            width,
            capacity,
            stride: ((usual_bytes + VECTOR - 1) / VECTOR).clamp(1, LONGEST_STRIDE),
        })
    };
    if lists.item != Type::Number {
        return array(Width::I32);
    }
    // `margin` is how many times as far as the items that were seen a guess reaches.
    let items = |margin: i128| {
        let (lowest, highest) = (i128::from(seen.lowest), i128::from(seen.highest));
        let (lowest, highest) = if proved.is_empty() {
            (1, 1)
        } else if proved.highest - proved.lowest < TIGHT || lowest > highest || lists.is_unprofiled {
            (proved.lowest, proved.highest)
        } else {
            let spare = margin * (highest.max(0) - lowest.min(0)) / 2 + 1;
            (
                (if lowest < 0 { lowest - spare } else { lowest.min(1) }).max(proved.lowest),
                (highest + spare).min(proved.highest),
            )
        };
        let [lowest, highest] = [lowest, highest].map(|it| it.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        Extent { longest: 0, lowest, highest }
    };
    let wanted = Extent { longest: lengths.most.unwrap_or(seen.longest + 2 + seen.longest / 4), ..items(1) };
    let is_moderate = wanted.lowest.unsigned_abs().max(wanted.highest.unsigned_abs()) < 1 << 40;
    let packed = LANES.into_iter().flat_map(|bits| [1, 0, wanted.lowest].map(|lowest| Packed { bits, lowest }));
    let packed =
        packed.filter(|_| is_moderate && !lists.is_unprofiled).map(ListLayout::Packed).find(|it| it.holds(wanted));
    let mut arrays = [Width::I8, Width::I16, Width::I32].map(array).into_iter();
    packed.or_else(|| arrays.find(|it| it.holds(items(8)))).unwrap_or(array(Width::I64))
}

impl ListClass {
    /// Makes the profile say that a list of this class has been seen that is too long for its layout, or else one whose
    /// items are far outside its range.
    pub fn record_outgrown(&self, profile: &mut Profile, is_too_long: bool) {
        let Extent { longest, lowest, highest } = self.layout.extent();
        let spare = highest.saturating_sub(lowest).saturating_mul(4);
        let outgrown = match is_too_long {
            true => Extent { longest: longest + longest / 2 + 1, ..Extent::NOTHING },
            false => {
                Extent { longest: 0, lowest: lowest.saturating_sub(spare), highest: highest.saturating_add(spare) }
            }
        };
        for at in &self.lists.sites {
            let seen = &mut profile.counts[*at as usize].list;
            *seen = seen.union(outgrown);
        }
    }
}
