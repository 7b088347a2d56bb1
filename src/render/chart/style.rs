//! The widths and colours of charts. The series' colours stay distinct under the common kinds of colour blindness.

pub use plotters::style::RGBColor as Colour;

#[derive(Clone, Copy, Debug)]
pub enum Width {
    Page,
    Phone,
}

impl Width {
    /// The chart's total width and its margin, in pixels.
    pub fn pixels(self) -> (f64, f64) {
        match self {
            Self::Page => (760.0, 20.0),
            Self::Phone => (400.0, 12.0),
        }
    }
}

pub const BACKGROUND: Colour = Colour(255, 255, 255);
pub const FOREGROUND: Colour = Colour(34, 34, 34);
pub const MUTED: Colour = Colour(96, 96, 96);
pub const GRID_LINE: Colour = Colour(226, 226, 226);
/// The fill of the band round a reference line.
pub const BAND: Colour = Colour(236, 240, 244);
/// The fill of a heat map's empty cells.
pub const EMPTY_CELL: Colour = Colour(245, 245, 245);

/// The palette of Masataka Okabe and Kei Ito, with grey for its black.
const SERIES: [Colour; 8] = [
    Colour(0, 114, 178),
    Colour(230, 159, 0),
    Colour(0, 158, 115),
    Colour(213, 94, 0),
    Colour(86, 180, 233),
    Colour(204, 121, 167),
    Colour(110, 110, 110),
    Colour(240, 228, 66),
];

pub fn series(index: usize) -> Colour {
    SERIES[index % SERIES.len()]
}

/// The sequential colour scale of heat maps: from pale to dark blue, as `share` goes from 0 to 1.
pub fn shade(share: f64) -> Colour {
    let (pale, dark) = (Colour(226, 239, 249), Colour(6, 64, 120));
    let blend = |from: u8, to: u8| (f64::from(from) + (f64::from(to) - f64::from(from)) * share.clamp(0.0, 1.0)) as u8;
    Colour(blend(pale.0, dark.0), blend(pale.1, dark.1), blend(pale.2, dark.2))
}

/// White or dark text, whichever is readable on this background, judged by its luma (ITU-R BT.601).
pub fn text_colour_on(Colour(red, green, blue): Colour) -> Colour {
    let luma = 0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue);
    if luma < 132.0 { BACKGROUND } else { FOREGROUND }
}
