/** How the tests start the Chromium that is installed. */

import { findProgram } from "../../scripts/browsers.js";

export const executablePath = findProgram("chromium");

export const QUIET = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
];

/** SwiftShader runs real shaders without a GPU. With only the first flag, showing a frame destroys the device. */
export const WEBGPU = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  // Otherwise SwiftShader would also paint the page, many times more slowly than the CPU's own code.
  "--disable-accelerated-2d-canvas",
  "--disable-gpu-rasterization",
];
