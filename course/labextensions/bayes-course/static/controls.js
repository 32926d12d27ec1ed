// An explorer's controls, as the browser's own inputs. Each reports a place in its list of stops.

const PLAY_TIME = 12000; // milliseconds for a slider to play from end to end
const QUICKEST_STEP = 30; // a longer slider takes several stops in one step
const SLOWEST_STEP = 600;

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function makeControl(about, link) {
  const Kind = { slider: Slider, menu: Menu, "tick box": TickBox }[about.kind];
  return new Kind(about, link);
}

let made = 0;

class Control {
  constructor({ name, label }, link, input) {
    Object.assign(this, { name, link, input });
    input.id = `course-control-${made++}`;
    input.addEventListener("input", () => this.moved());
    const caption = element("label", { htmlFor: input.id, title: label }, label);
    this.field = element("div", { className: "course-field" }, input);
    this.nodes = [caption, this.field];
  }

  moved() {
    this.link.ask({ move: { [this.name]: this.place } });
  }

  pause() {}
}

class Menu extends Control {
  constructor(about, link) {
    const options = about.texts.map((text) => element("option", {}, text));
    super(about, link, element("select", {}, ...options));
  }

  get place() {
    return this.input.selectedIndex;
  }

  show({ place }) {
    if (place !== this.place) this.input.selectedIndex = place;
  }
}

class TickBox extends Control {
  constructor(about, link) {
    super(about, link, element("input", { type: "checkbox" }));
  }

  get place() {
    return Number(this.input.checked);
  }

  show({ place }) {
    this.input.checked = Boolean(place);
  }
}

class Slider extends Control {
  constructor(about, link) {
    super(about, link, element("input", { type: "range", min: 0, step: 1 }));
    this.label = about.label;
    this.texts = about.texts;
    this.box = element("input", { type: "text", autocomplete: "off", spellcheck: false });
    this.box.setAttribute("aria-label", `${about.label}, as a number`);
    this.box.addEventListener("input", () => this.startTyping());
    this.box.addEventListener("blur", () => this.finishTyping());
    this.box.addEventListener("keydown", (event) => this.onBoxKey(event));
    this.input.addEventListener("input", () => this.pause());
    this.field.append(this.box);
    if (about.plays) {
      this.button = element("button", { type: "button", className: "course-play" });
      this.button.addEventListener("click", () => (this.timer ? this.pause() : this.play()));
      this.field.prepend(this.button);
      this.pause();
    }
  }

  get place() {
    return this.input.valueAsNumber;
  }

  get top() {
    return Number(this.input.max);
  }

  show({ place, top, text, ends }) {
    if (top !== this.top || !this.input.max) this.input.max = top;
    if (place !== this.place) this.input.value = place;
    this.input.setAttribute("aria-valuemin", ends[0].replaceAll(",", ""));
    this.input.setAttribute("aria-valuemax", ends[1].replaceAll(",", ""));
    this.say(text);
  }

  // The input's own value is only a place, so a screen reader is told the number.
  say(text) {
    this.text = text;
    this.input.setAttribute("aria-valuetext", text);
    this.input.setAttribute("aria-valuenow", text.replaceAll(",", ""));
    if (!this.typing) this.box.value = text;
  }

  moved() {
    super.moved();
    if (this.texts.length) this.say(this.texts[this.place]);
  }

  goTo(place) {
    this.input.value = place;
    this.moved();
  }

  onBoxKey(event) {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (event.key === "Enter") {
      this.finishTyping();
    } else if (event.key === "Escape") {
      this.typing = false;
      this.say(this.text);
    } else if (step) {
      event.preventDefault();
      this.typing = false;
      this.pause();
      this.goTo(this.place + step);
    }
  }

  startTyping() {
    this.typing = true;
    this.box.setCustomValidity("");
    this.pause();
  }

  finishTyping() {
    if (!this.typing) return;
    this.typing = false;
    this.link.ask({ type: { [this.name]: this.box.value } });
  }

  refuse(reason) {
    if (document.activeElement !== this.box) return;
    this.box.setCustomValidity(reason);
    this.box.reportValidity();
    this.box.select();
  }

  play() {
    const pace = PLAY_TIME / Math.max(this.top, 1);
    const stride = Math.ceil(QUICKEST_STEP / pace);
    if (this.place === this.top) this.goTo(0);
    const step = () => {
      if (this.link.awaits(this.name)) return; // every step is seen, however slow the drawing
      this.goTo(this.place + stride);
      if (this.place === this.top) this.pause();
    };
    this.timer = setInterval(step, Math.min(pace * stride, SLOWEST_STEP));
    this.nameButton("Pause");
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    if (this.button) this.nameButton("Play");
  }

  nameButton(action) {
    this.button.dataset.action = action;
    this.button.title = `${action} ${this.label}`;
    this.button.setAttribute("aria-label", this.button.title);
  }
}
