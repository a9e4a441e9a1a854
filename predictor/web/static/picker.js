// The model picker.

import { byId } from "./dom.js";
import { remember } from "./settings.js";

const select = byId("model-picker");

// Remembered for each default, so that `serve --model mine` opens on that model.
export const picker = remember(select, `model:${select.options[0].value}`);
export const language = () => picker.selectedOptions[0].dataset.language;
