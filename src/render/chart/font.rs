//! Measures text in the embedded typeface, DejaVu Sans. It is wider than the fonts that an SVG viewer would fall back
//! on, so labels that fit in it fit everywhere.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, GlyphId};

/// The `.notdef` glyph, which a font returns for a character that it lacks.
pub const NO_GLYPH: GlyphId = GlyphId(0);

/// The font files: regular, then bold.
pub fn files() -> [&'static [u8]; 2] {
    [dejavu::sans::regular(), dejavu::sans::bold()]
}

pub static FACES: LazyLock<[FontRef<'static>; 2]> =
    LazyLock::new(|| files().map(|bytes| FontRef::try_from_slice(bytes).expect("a valid embedded font")));

/// The width of `text` in pixels, with kerning, at `size` pixels to the em. A character that the font lacks counts as
/// one em, the width of Chinese and Japanese characters, so that the layout does not depend on the installed fonts.
pub fn width(text: &str, size: f64, bold: bool) -> f64 {
    let face = &FACES[usize::from(bold)];
    let em = face.units_per_em().unwrap_or(2048.0);
    let glyphs = || text.chars().map(|letter| face.glyph_id(letter));
    let advances: f32 = glyphs().map(|glyph| if glyph == NO_GLYPH { em } else { face.h_advance_unscaled(glyph) }).sum();
    let kerning: f32 = glyphs().zip(glyphs().skip(1)).map(|(left, right)| face.kern_unscaled(left, right)).sum();
    size * f64::from((advances + kerning) / em)
}
