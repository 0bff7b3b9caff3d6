// Each module listens on the document, so it also serves what a redraw puts there.

import "./actions.js";
import "./complete.js";
import "./controls.js";
import "./copy.js";
import "./merge.js";
import "./naming.js";
import "./player.js";
import "./review.js";
import "./transcript.js";
