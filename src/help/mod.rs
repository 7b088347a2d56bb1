//! Output that is made from a game's declarations, with nothing played: `list`, `explain`, `init` and `schema`.

pub mod reference;
pub mod schema;
pub mod template;
