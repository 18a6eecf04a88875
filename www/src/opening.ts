/** How a user's own language model gets a name that a spec can hold. */

import { inputError } from "./error.js";
import { load } from "./runtime/modules.js";

/** Takes the files of a GPT-2 or Llama checkpoint, and gives the name for a spec's `checkpoint`. They are read when it runs. */
export async function openCheckpoint(given: Iterable<File>): Promise<string> {
  const files = [...given];
  // All other faults show when the files are read, but this slip should not cost the model that is open.
  if (files.length < 3) throw inputError("Give config.json, tokenizer.json and model.safetensors, all three at once.");
  return (await load.language()).checkpoints.keep(files);
}
