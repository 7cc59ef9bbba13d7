// The settings, the formats and the folders, as the host declares them.

import { get, patiently } from "./api.js";

export const { settings: SETTINGS, formats: FORMATS } = await patiently(() => get("settings"));
const session = await patiently(() => get("session"));
export const { folders: FOLDERS, start_command: START_COMMAND, address_command: ADDRESS_COMMAND } = session;

export const settingsIn = (group) => SETTINGS.filter((setting) => setting.group === group);
