// The page's one Python. It takes requests in turn, and is replaced to stop one.

import type { Answer, Event, Message, Request } from "./protocol";

const PATIENCE = 12_000; // milliseconds without a byte, after which loading counts as stalled
const script = document.currentScript as HTMLScriptElement;

export interface Job {
  /** Called when the job's turn comes, so that it can ask for the latest thing. */
  request: () => Request;
  /** What the reader is told if it takes a while. */
  words: string;
  onEvent?: (event: Event) => void;
  stop?: AbortSignal;
}

interface Turn {
  job: Job;
  finish: (answer: Answer) => void;
  began: number;
}

class Python {
  state: "idle" | "loading" | "stalled" | "ready" | "failed" = "idle";
  /** How much of it has been downloaded. */
  percent = 0;
  /** Why it failed. */
  reason = "";
  starts = 0;
  current: Turn | undefined;
  private worker: Worker | undefined;
  private queue: Turn[] = [];
  private timer = 0;
  private watchers: (() => void)[] = [];

  /** Call `watcher` now, and whenever the state or the percentage changes. */
  watch(watcher: () => void) {
    this.watchers.push(watcher);
    watcher();
  }

  start() {
    if (this.worker) return;
    if (location.protocol === "file:") {
      this.fail("this page was opened as a file. Serve the site, as `minigrad serve` does");
      return;
    }
    this.starts += 1;
    this.worker = new Worker(new URL("worker.js", script.src), { type: "module" });
    this.worker.onmessage = ({ data }) => this.receive(data);
    this.worker.onerror = (event) => {
      event.preventDefault();
      this.receive({ broken: event.message ?? "worker.js could not be downloaded" });
    };
    this.loaded(0);
  }

  /** Whatever is waiting goes on waiting, for the new Python. */
  restart() {
    this.end();
    this.start();
  }

  /** Never rejects: whatever goes wrong is the answer's `error`. */
  ask(job: Job): Promise<Answer> {
    return new Promise((finish) => {
      const turn = { job, finish, began: 0 };
      job.stop?.addEventListener("abort", () => this.stop(turn));
      this.queue.push(turn);
      this.start();
      this.next();
    });
  }

  /** Static hosts do not allow the shared memory that an interrupt needs, so Python restarts. */
  stop(turn: Turn, words = "Stopped.") {
    this.queue = this.queue.filter((other) => other !== turn);
    turn.finish({ error: { words }, cutShort: true });
    if (turn === this.current) this.restart();
  }

  private next() {
    if (this.state !== "ready" || this.current) return;
    this.current = this.queue.shift();
    if (!this.current) return;
    this.current.began = performance.now();
    this.worker?.postMessage(JSON.stringify(this.current.job.request()));
  }

  private receive(message: Message) {
    if ("loaded" in message) this.loaded(message.loaded);
    else if ("ready" in message) {
      clearTimeout(this.timer);
      this.enter("ready");
    } else if ("event" in message) this.current?.job.onEvent?.(JSON.parse(message.event));
    else if ("answer" in message) {
      this.current?.finish(JSON.parse(message.answer));
      this.current = undefined;
    } else if (this.current) this.stop(this.current, `Python crashed: ${message.broken}`);
    else this.fail(message.broken);
    this.next();
  }

  /** A stalled download is left running, since it may yet come through. */
  private loaded(fraction: number) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.enter("stalled"), PATIENCE);
    const before = this.percent;
    this.percent = Math.min(Math.floor(100 * fraction), 100);
    if (this.state !== "loading" || this.percent !== before) this.enter("loading");
  }

  private fail(reason: string) {
    this.end();
    this.reason = `Python cannot run: ${reason}.`;
    if (reason.endsWith("downloaded")) this.reason += " Check your connection.";
    this.enter("failed");
    for (const turn of this.queue) this.stop(turn, this.reason);
  }

  private end() {
    clearTimeout(this.timer);
    this.current = undefined;
    if (this.worker) {
      // Cut off in mid-run, it may still report an error, which must not count against the next.
      this.worker.onmessage = this.worker.onerror = (event: globalThis.Event) =>
        event.preventDefault();
      this.worker.terminate();
    }
    this.worker = undefined;
  }

  private enter(state: Python["state"]) {
    this.state = state;
    document.documentElement.dataset.python = state;
    for (const watcher of this.watchers) watcher();
  }
}

export const python = new Python();
