//! The embedded typeface, DejaVu Sans, and the system's fonts for the letters that it lacks. It is wider than the fonts
//! that an SVG viewer would fall back on, so labels that fit in it fit everywhere.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use ab_glyph::{Font, FontRef, GlyphId};
use resvg::usvg::FontdbResolver;
use resvg::usvg::fontdb::{Database, FaceInfo, Source, Style, Weight};

const NO_GLYPH: GlyphId = GlyphId(0);

/// Regular and bold.
fn files() -> [&'static [u8]; 2] {
    [dejavu::sans::regular(), dejavu::sans::bold()]
}

static FACES: LazyLock<[FontRef<'static>; 2]> =
    LazyLock::new(|| files().map(|bytes| FontRef::try_from_slice(bytes).expect("a valid embedded font")));

/// Read only when a letter calls for it.
static SYSTEM: LazyLock<Database> = LazyLock::new(|| {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    fonts
});

/// In pixels, at `size` pixels to the em. A letter from another font is given a whole em, as Chinese and Japanese take,
/// so that a chart is laid out alike on every machine.
pub fn width(text: &str, size: f64, bold: bool) -> f64 {
    let face = &FACES[usize::from(bold)];
    let em = face.units_per_em().unwrap_or(2048.0);
    let glyphs = || text.chars().map(|letter| face.glyph_id(letter));
    let advances: f32 = glyphs().map(|glyph| if glyph == NO_GLYPH { em } else { face.h_advance_unscaled(glyph) }).sum();
    let kerning: f32 = glyphs().zip(glyphs().skip(1)).map(|(left, right)| face.kern_unscaled(left, right)).sum();
    size * f64::from((advances + kerning) / em)
}

/// The fonts to draw `text` with, and the letters that none on this machine has.
pub fn covering(text: &str) -> (FontdbResolver, BTreeSet<char>) {
    let mut fonts = Database::new();
    files().into_iter().for_each(|bytes| drop(fonts.load_font_source(Source::Binary(Arc::new(bytes)))));
    let letters: BTreeSet<char> = text.chars().filter(|letter| !letter.is_ascii() && !letter.is_whitespace()).collect();
    let mut missing = letters;
    missing.retain(|&letter| FACES.iter().any(|face| face.glyph_id(letter) == NO_GLYPH));
    for face in if missing.is_empty() { Vec::new() } else { system_faces() } {
        let before = missing.len();
        SYSTEM.with_face_data(face.id, |bytes, index| {
            let font = FontRef::try_from_slice_and_index(bytes, index);
            missing.retain(|&letter| !font.as_ref().is_ok_and(|font| draws(font, letter)));
        });
        if missing.len() < before {
            fonts.push_face_info(face.clone());
        }
        if missing.is_empty() {
            break;
        }
    }
    // The embedded font has a few letters in one weight only.
    missing.retain(|&letter| FACES.iter().all(|face| face.glyph_id(letter) == NO_GLYPH));
    (FontdbResolver::new(move || fonts), missing)
}

/// The most like the embedded one first. Those that macOS hides include one that has a box for every letter.
fn system_faces() -> Vec<&'static FaceInfo> {
    let is_hidden = |name: &str| name.starts_with('.') || name.contains("LastResort");
    let mut faces: Vec<_> = SYSTEM.faces().filter(|face| !is_hidden(&face.post_script_name)).collect();
    faces.sort_by_key(|face| {
        let name = &face.post_script_name;
        (face.style != Style::Normal, face.weight != Weight::NORMAL, !name.contains("Sans"), face.monospaced, name)
    });
    faces
}

/// A letter that is held as a photograph, as some emoji are, has no outline and is not drawn.
fn draws(font: &FontRef<'_>, letter: char) -> bool {
    let glyph = font.glyph_id(letter);
    glyph != NO_GLYPH && font.outline(glyph).is_some()
}
