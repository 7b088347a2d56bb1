// The entry point of the page that has no server: the live page, and the views for files and links that only it has.

import "./parts.js";
import "../../page/assets/main.js";
import "./views/links.js";
import "./views/opening.js";
import "./views/stored.js";
