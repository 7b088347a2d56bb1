//! The embedded typeface, DejaVu Sans. It is wider than the fonts that an SVG viewer would fall back on, so labels
//! that fit in it fit everywhere.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, Glyph, PxScale, ScaleFont, point};

static FACES: LazyLock<[FontRef<'static>; 2]> = LazyLock::new(|| {
    [dejavu::sans::regular(), dejavu::sans::bold()]
        .map(|bytes| FontRef::try_from_slice(bytes).expect("a valid embedded font"))
});

/// Sets `text` on a baseline from the origin, `size` pixels to the em. Returns its glyphs and its width.
fn set(text: &str, size: f64, bold: bool) -> (Vec<Glyph>, f64) {
    let face = &FACES[usize::from(bold)];
    let font =
        face.as_scaled(PxScale::from(size as f32 * face.height_unscaled() / face.units_per_em().unwrap_or(2048.0)));
    let (mut glyphs, mut x) = (Vec::<Glyph>::new(), 0.0);
    for mut glyph in text.chars().map(|letter| font.scaled_glyph(letter)) {
        x += glyphs.last().map_or(0.0, |last| font.kern(last.id, glyph.id));
        glyph.position = point(x, 0.0);
        x += font.h_advance(glyph.id);
        glyphs.push(glyph);
    }
    (glyphs, x.into())
}

pub fn width(text: &str, size: f64, bold: bool) -> f64 {
    set(text, size, bold).1
}

/// Calls `ink` with each pixel of the text, relative to the start of its baseline, and how much of it is covered.
pub fn rasterize(text: &str, size: f64, bold: bool, mut ink: impl FnMut(i32, i32, f32)) {
    for outline in set(text, size, bold).0.into_iter().filter_map(|glyph| FACES[usize::from(bold)].outline_glyph(glyph))
    {
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, cover| ink(corner.x as i32 + x as i32, corner.y as i32 + y as i32, cover));
    }
}
