//! The embedded typeface, DejaVu Sans. It is wider than the fonts that an SVG viewer would fall back on, so labels
//! that fit in it fit everywhere.

use std::sync::{Arc, LazyLock};

use ab_glyph::{Font, FontRef};
use resvg::usvg::FontdbResolver;
use resvg::usvg::fontdb::{Database, Source};

/// Regular and bold.
fn files() -> [&'static [u8]; 2] {
    [dejavu::sans::regular(), dejavu::sans::bold()]
}

static FACES: LazyLock<[FontRef<'static>; 2]> =
    LazyLock::new(|| files().map(|bytes| FontRef::try_from_slice(bytes).expect("a valid embedded font")));

pub static EMBEDDED: LazyLock<FontdbResolver> = LazyLock::new(|| FontdbResolver::new(embedded));

fn embedded() -> Database {
    let mut fonts = Database::new();
    files().into_iter().for_each(|bytes| drop(fonts.load_font_source(Source::Binary(Arc::new(bytes)))));
    fonts
}

/// In pixels, at `size` pixels to the em.
pub fn width(text: &str, size: f64, bold: bool) -> f64 {
    let face = &FACES[usize::from(bold)];
    let glyphs = || text.chars().map(|letter| face.glyph_id(letter));
    let advances: f32 = glyphs().map(|glyph| face.h_advance_unscaled(glyph)).sum();
    let kerning: f32 = glyphs().zip(glyphs().skip(1)).map(|(left, right)| face.kern_unscaled(left, right)).sum();
    size * f64::from((advances + kerning) / face.units_per_em().unwrap_or(2048.0))
}
