//! The page's HTML, CSS and JavaScript, embedded in the program.

use crate::render::html;

pub struct Asset {
    /// The URL path, relative to the page's address. It is empty for `index.html`.
    pub name: &'static str,
    pub media_type: &'static str,
    pub text: &'static str,
}

/// CodeMirror, as `build.rs` has bundled it. It is empty if that could not be done.
const LIBRARIES: &str = include_str!(concat!(env!("OUT_DIR"), "/libraries.js"));
pub const HAS_EDITOR: bool = !LIBRARIES.is_empty();

macro_rules! assets {
    ($($script:literal)*) => {&[
        Asset { name: "", media_type: "text/html", text: include_str!("assets/index.html") },
        Asset { name: "report.css", media_type: "text/css", text: html::STYLE },
        Asset { name: "page.css", media_type: "text/css", text: include_str!("assets/page.css") },
        Asset { name: "editor/libraries.js", media_type: "text/javascript", text: LIBRARIES },
        $(Asset { name: $script, media_type: "text/javascript", text: include_str!(concat!("assets/", $script)) },)*
    ]};
}

pub const ASSETS: &[Asset] = assets! {
    "main.js" "address.js" "dom.js" "server.js" "transport.js" "run.js"
    "store/store.js" "store/outbox.js" "store/steps.js"
    "editor/codemirror.js" "editor/language.js" "editor/help.js" "editor/plain.js" "editor/sheet.js" "editor/csv.js"
    "editor/versions.js"
    "views/banner.js" "views/controls.js" "views/files.js" "views/grid.js" "views/guide.js" "views/house-rule.js" "views/inputs.js"
    "views/keep.js" "views/overrulings.js" "views/pins.js" "views/results.js" "views/rules.js" "views/start.js"
    "views/studies.js" "views/tools.js"
};
