// Work that would stall the page: hashing uploads, and thumbnails.

import { serve } from "./protocol/index.js";

const JOBS = {
  async hash({ buffer }) {
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", buffer));
    return btoa(String.fromCharCode(...digest));
  },

  async thumbnail({ file, side }, work) {
    const bitmap = await createImageBitmap(file);
    try {
      await work.check();
      const scale = Math.min(1, side / Math.max(bitmap.width, bitmap.height));
      const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
      canvas.getContext("2d").drawImage(bitmap, 0, 0, canvas.width, canvas.height);
      return { blob: await canvas.convertToBlob(), width: bitmap.width, height: bitmap.height };
    } finally {
      bitmap.close();
    }
  },
};

serve((payload, work) => JOBS[payload.job](payload, work));
