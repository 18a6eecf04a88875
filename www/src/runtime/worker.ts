/** A worker's whole script. Its first message is the compiled module, and it answers that with "ready". */

// For the other modules, the build swaps this import.
import * as api from "#wasm/race";
import { Engine, type Reply, type Request } from "./engine.js";

function reply(message: Reply): void {
  const transfer = "report" in message ? message.report[1].map(([, , data]) => data.buffer) : [];
  postMessage(message, { transfer });
}

self.onmessage = async ({ data: module }: MessageEvent<WebAssembly.Module>) => {
  const exports = await api.default({ module_or_path: module }).catch(() => undefined);
  if (!exports) return postMessage("refused");
  api.onPanic((message: string) => reply({ type: "crashed", message }));
  const engine = new Engine(api, reply, exports, module);
  self.onmessage = ({ data }: MessageEvent<Request>) => engine.handle(data);
  postMessage("ready");
};
self.onmessageerror = () => postMessage("refused");
// Running out of memory traps without a panic.
self.onerror = (message) => reply({ type: "crashed", message: String(message) });
self.onunhandledrejection = ({ reason }) => reply({ type: "crashed", message: String(reason) });
