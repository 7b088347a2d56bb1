//! The page's HTML, CSS and JavaScript, embedded in the program.

use crate::render::html;

pub struct Asset {
    /// The URL path, relative to the page's address. It is empty for `index.html`.
    pub name: &'static str,
    pub media_type: &'static str,
    pub text: &'static str,
}

macro_rules! script {
    ($name:literal) => {
        Asset { name: $name, media_type: "text/javascript", text: include_str!(concat!("assets/", $name)) }
    };
}

pub const ASSETS: &[Asset] = &[
    Asset { name: "", media_type: "text/html", text: include_str!("assets/index.html") },
    Asset { name: "report.css", media_type: "text/css", text: html::STYLE },
    Asset { name: "page.css", media_type: "text/css", text: include_str!("assets/page.css") },
    script!("controls.js"),
    script!("dom.js"),
    script!("grid.js"),
    script!("keep.js"),
    script!("main.js"),
    script!("pins.js"),
    script!("results.js"),
    script!("rules.js"),
    script!("server.js"),
    script!("start.js"),
    script!("tools.js"),
    script!("work.js"),
];
