//! Rasterises a chart's SVG with resvg. Letters that the embedded font lacks are drawn with the system's fonts.

use std::collections::BTreeSet;
use std::io;
use std::sync::{Arc, LazyLock};

use ab_glyph::{Font, FontRef};
use resvg::usvg::FontdbResolver;
use resvg::usvg::fontdb::{Database, FaceInfo, Source, Style, Weight};
use resvg::{tiny_skia, usvg};

use crate::render::chart::font::{self, FACES, NO_GLYPH};

/// The PNG's scale relative to the SVG, so that it stays sharp on a high-density screen.
const PNG_ZOOM: f32 = 1.5;

/// The system's fonts, which are loaded only when a chart has a letter that the embedded font lacks.
static SYSTEM: LazyLock<Database> = LazyLock::new(|| {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    fonts
});

/// Returns the PNG's bytes, and the characters that it shows as empty boxes because no font has them.
pub fn from_svg(svg: &str) -> io::Result<(Vec<u8>, BTreeSet<char>)> {
    let (fonts, missing) = fonts_covering(svg);
    let resolvers = usvg::Resolvers { font: &fonts, ..usvg::Resolvers::default() };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).map_err(io::Error::other)?;
    let [width, height] = [tree.size().width(), tree.size().height()].map(|length| (length * PNG_ZOOM) as u32);
    let mut picture = tiny_skia::Pixmap::new(width, height).ok_or_else(|| io::Error::other("the chart is empty"))?;
    picture.fill(tiny_skia::Color::WHITE);
    resvg::render(&tree, tiny_skia::Transform::from_scale(PNG_ZOOM, PNG_ZOOM), &mut picture.as_mut());
    Ok((picture.encode_png().map_err(io::Error::other)?, missing))
}

/// Font fallback: returns the fonts needed to draw `text`, and the characters that no available font has.
fn fonts_covering(text: &str) -> (FontdbResolver, BTreeSet<char>) {
    let mut fonts = Database::new();
    font::files().into_iter().for_each(|bytes| drop(fonts.load_font_source(Source::Binary(Arc::new(bytes)))));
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
    // The embedded font has a few characters in one weight only. They can be drawn, so they are not missing.
    missing.retain(|&letter| FACES.iter().all(|face| face.glyph_id(letter) == NO_GLYPH));
    (FontdbResolver::new(move || fonts), missing)
}

/// The system's font faces, with those most like the embedded font first. macOS's hidden fonts are left out, as
/// LastResort has a placeholder box for every character.
fn system_faces() -> Vec<&'static FaceInfo> {
    let is_hidden = |name: &str| name.starts_with('.') || name.contains("LastResort");
    let mut faces: Vec<_> = SYSTEM.faces().filter(|face| !is_hidden(&face.post_script_name)).collect();
    faces.sort_by_key(|face| {
        let name = &face.post_script_name;
        (face.style != Style::Normal, face.weight != Weight::NORMAL, !name.contains("Sans"), face.monospaced, name)
    });
    faces
}

/// Whether the font has an outline for the character. Bitmap glyphs, such as some emoji, have none and are not drawn.
fn draws(font: &FontRef<'_>, letter: char) -> bool {
    let glyph = font.glyph_id(letter);
    glyph != NO_GLYPH && font.outline(glyph).is_some()
}
