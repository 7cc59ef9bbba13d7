// A clip's sound, which the player's clock follows.

import { address, post } from "../host/api.js";
import { h, iconButton, relabel } from "../ui/dom.js";

const MAX_DRIFT_S = 0.25;

export class Sound {
  audio = h("audio", { preload: "auto" });
  button = iconButton("sound", "Mute", () => this.toggle());
  #taskId = null;

  /** Resolves once it can be played. Null leaves it silent. */
  async load(taskId) {
    this.#taskId = taskId;
    this.audio.removeAttribute("src");
    this.button.hidden = !taskId;
    if (!taskId) return;
    const made = await post("tasks", { kind: "sound", after: taskId, listed: false, first: true }, { wait: 3600 });
    if (made.error) throw made.error;
    if (taskId === this.#taskId) this.audio.src = address(`tasks/${made.id}/file`);
  }

  toggle() {
    this.audio.muted = !this.audio.muted;
    relabel(this.button, ...(this.audio.muted ? ["muted", "Unmute"] : ["sound", "Mute"]));
  }

  playFrom(seconds) {
    if (!this.audio.hasAttribute("src")) return;
    this.audio.currentTime = seconds;
    this.audio.play().catch(() => {}); // a pause may interrupt it, and the frames go on without sound
  }

  /** The player's time, drawn a little towards the sound's. If they are far apart, the sound jumps. */
  reconciled(seconds) {
    const { audio } = this;
    if (audio.paused || audio.seeking || audio.readyState <= audio.HAVE_CURRENT_DATA) return seconds;
    if (Math.abs(audio.currentTime - seconds) < MAX_DRIFT_S) return seconds + (audio.currentTime - seconds) / 10;
    return (audio.currentTime = seconds);
  }
}
