// An explorer on the page. It is "still" with no kernel behind it, "waiting" while the kernel is
// busy, and otherwise "live". The other end is course/display/explorer/messages.py.

import { element, makeControl } from "./controls.js";

const STILL = "A saved picture. To bring it to life, choose Run ▸ Run All Cells, or";
const WAITING = "Waiting for Python to finish what it is running…";

export class Explorer {
  constructor(saved, runToHere) {
    this.saved = saved;
    this.controls = [];
    this.picture = element("img", { alt: saved.alt, draggable: false });
    if (saved.width) Object.assign(this.picture, { width: saved.width, height: saved.height });
    this.panel = element("div", { className: "course-controls" });
    this.readout = element("div", { className: "course-readout" });
    this.readout.setAttribute("role", "status");
    const run = element("button", { type: "button", onclick: runToHere }, "Run to here");
    const reset = element("button", { type: "button", onclick: () => this.reset() }, "Reset");
    this.node = element(
      "div",
      { className: "course-explorer" },
      element("div", { className: "course-still" }, `${STILL} `, run),
      this.panel,
      element("div", { className: "course-frame" }, this.picture),
      element("div", { className: "course-footer" }, this.readout, reset),
    );
    this.picture.after(element("div", { className: "course-waiting" }, WAITING));
    this.node.addEventListener("keydown", keepFromNotebook);
    this.showStill();
  }

  setState(state) {
    if (this.node.dataset.state !== state) this.node.dataset.state = state;
  }

  showStill() {
    this.setControls([]);
    this.setState("still");
    this.setPicture("png", this.saved.png);
    this.setReadout(this.saved.readout, false);
  }

  showReply({ controls, positions, refused, readout, failed }, jpeg) {
    this.setPicture("jpeg", base64(jpeg));
    this.setReadout(readout, failed);
    if (controls && !this.described) {
      this.setControls(controls.map((about) => makeControl(about, this.link)));
      this.described = true;
    }
    if (this.described) this.setState("live");
    for (const control of this.controls) {
      if (!this.link.awaits(control.name)) control.show(positions[control.name]);
      if (Object.hasOwn(refused, control.name)) control.refuse(refused[control.name]);
    }
  }

  setControls(controls) {
    this.controls.forEach((control) => control.pause());
    this.controls = controls;
    this.described = false;
    this.panel.replaceChildren(...controls.flatMap((control) => control.nodes));
  }

  // A blob's address would cost a round trip to another of the browser's processes.
  setPicture(format, text) {
    if (text !== this.shown) this.picture.src = `data:image/${format};base64,${text}`;
    this.shown = text;
  }

  // The read-out grows to fit and never shrinks, so the page does not jump about in a drag.
  setReadout(text, failed) {
    const lines = text.split("\n").length;
    if (this.described && lines > (this.mostLines ?? 3)) {
      this.mostLines = lines;
      this.readout.style.setProperty("--lines", lines);
    }
    this.readout.textContent = text;
    this.readout.classList.toggle("course-failed", failed);
  }

  reset() {
    this.controls.forEach((control) => control.pause());
    this.link.ask({ reset: true });
  }
}

function base64(view) {
  const bytes = new Uint8Array(view.buffer ?? view, view.byteOffset, view.byteLength);
  return bytes.toBase64?.() ?? btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

// In a notebook, "m" turns the cell into Markdown and Down leaves it. Saving and running the cell,
// and Escape to go back to the notebook, must still work.
function keepFromNotebook(event) {
  const command = event.ctrlKey || event.metaKey || (event.key === "Enter" && event.shiftKey);
  if (!command && event.key !== "Escape") event.stopPropagation();
}
