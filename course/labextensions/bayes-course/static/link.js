// The line between one explorer and its kernel. It says whether anyone is there, and keeps one
// request in flight, so that a fast drag skips frames and does not queue them.
//
// It borrows the comm of the explorer's plain widgets, and talks on the kernel's main thread:
// JupyterLab would give a comm a thread of its own, and matplotlib is not safe on two.

const PATIENCE = 800; // milliseconds without an answer before the picture is marked as stale
const LONGEST_HOLD = 50; // milliseconds for which a picture may keep other messages waiting
const GONE = ["starting", "restarting", "autorestarting", "terminating", "dead"];

export class Link {
  constructor(session, id, explorer, createMessage) {
    Object.assign(this, { session, id, explorer, createMessage, queue: [], sent: null });
    explorer.link = this;
    session.kernelChanged.connect(this.look, this);
    session.connectionStatusChanged.connect(this.look, this);
    session.statusChanged.connect(this.onStatus, this);
    this.look();
  }

  dispose() {
    this.session.kernelChanged.disconnect(this.look, this);
    this.session.connectionStatusChanged.disconnect(this.look, this);
    this.session.statusChanged.disconnect(this.onStatus, this);
    this.heard?.disconnect(this.onMessage, this);
    this.hangUp();
  }

  get kernel() {
    return this.session.session?.kernel;
  }

  // Start from the saved picture, and come to life only if the kernel answers for this explorer.
  look() {
    this.hangUp();
    this.heard?.disconnect(this.onMessage, this);
    this.heard = this.kernel?.anyMessage; // which, unlike iopubMessage, does not wait its turn
    this.heard?.connect(this.onMessage, this);
    if (this.kernel?.connectionStatus !== "connected") return;
    if (this.kernel.status === "busy") this.explorer.setState("waiting");
    this.ask({ describe: true });
  }

  hangUp() {
    clearTimeout(this.timer);
    Object.assign(this, { queue: [], sent: null });
    this.explorer.showStill();
  }

  onStatus(_, status) {
    if (GONE.includes(status)) this.hangUp();
  }

  onMessage(_, { msg: { header, parent_header, content, buffers }, direction }) {
    if (direction !== "recv" || content.comm_id !== this.id) return;
    if (header.msg_type === "comm_close") return this.hangUp();
    if (content.data?.method !== "custom") return;
    const reply = content.data.content;
    if (parent_header.msg_id === this.sent?.id) {
      const { onPainted } = this.sent;
      requestAnimationFrame(() => setTimeout(onPainted));
      this.next();
    }
    this.explorer.showReply(reply, buffers[0]);
  }

  ask(request) {
    const last = this.queue.at(-1);
    if (last?.move && request.move) Object.assign(last.move, request.move);
    else this.queue.push(request);
    if (!this.sent) this.next();
  }

  // Whether the student has changed this control since the values that were last drawn.
  awaits(name) {
    const requests = this.sent ? [this.sent.request, ...this.queue] : [];
    return requests.some(({ move, type }) => Object.hasOwn(move ?? type ?? {}, name));
  }

  next() {
    clearTimeout(this.timer);
    this.sent = null;
    const request = this.queue.shift();
    if (!request || !this.kernel) return;
    const message = this.createMessage({
      msgType: "comm_msg",
      channel: "shell",
      session: this.kernel.clientId,
      username: this.kernel.username,
      content: { comm_id: this.id, data: { method: "custom", content: request } },
    });
    const sent = (this.sent = { id: message.header.msg_id, request });
    this.timer = setTimeout(() => this.explorer.setState("waiting"), PATIENCE);
    // A kernel that finishes without answering was interrupted, or has lost the explorer.
    const unanswered = () => {
      if (this.sent === sent) request.describe ? this.hangUp() : this.look();
    };
    const future = this.kernel.sendShellMessage(message, false, true);
    future.done.then(unanswered, unanswered);
    // JupyterLab waits for this before it redraws its own status lights, so the picture goes first.
    const painted = new Promise((done) => {
      sent.onPainted = done;
      setTimeout(done, LONGEST_HOLD);
    });
    future.onIOPub = () => painted;
  }
}
