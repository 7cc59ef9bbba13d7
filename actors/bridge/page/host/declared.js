// The settings and formats, as the host declares them.

import { get, patiently } from "./api.js";

export const { settings: SETTINGS, formats: FORMATS } = await patiently(() => get("settings"));

export const settingsIn = (group) => SETTINGS.filter((setting) => setting.group === group);
