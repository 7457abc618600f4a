// Starts the viewer.

import { Viewer } from "./viewer.js";

// A global, for use from the browser's console.
globalThis.viewer = new Viewer();
globalThis.viewer.start();
