import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

const CONTROLS = /node_modules\/(antd|@ant-design|@rc-component)\//;
const LARGE_AND_RARE =
  /(antd\/es|@rc-component)\/(index\.js|(table|tree|pagination|upload|splitter|(date-|time-)?picker)\/)/;

/** The server sends these instead of compressing at each request. */
const gzippedCopies: Plugin = {
  name: "gzipped-copies",
  writeBundle({ dir = "" }, bundle) {
    for (const name of Object.keys(bundle).filter((each) => /\.(js|css)$/.test(each))) {
      writeFileSync(join(dir, `${name}.gz`), gzipSync(readFileSync(join(dir, name))));
    }
  },
};

export default defineConfig({
  plugins: [react(), gzippedCopies],
  resolve: { alias: { "@": fileURLToPath(new URL("src", import.meta.url)) } },
  build: {
    outDir: "../myapp/web/bundle",
    emptyOutDir: true,
    assetsInlineLimit: 0, // the content security policy allows no data: font
    chunkSizeWarningLimit: 1500,
    reportCompressedSize: false,
    license: { fileName: "assets/licenses.md" },
    rolldownOptions: {
      checks: { moduleLevelDirective: false, pluginTimings: false },
      output: {
        // Left alone, each icon and control becomes a file, and a page waits for sixty requests.
        codeSplitting: {
          groups: [
            { name: "controls", test: (id) => CONTROLS.test(id) && !LARGE_AND_RARE.test(id) },
            { name: "ui", test: /src\/(api|ui)\/(?!Chart|CodeMirror|codeLook|Markdown)/ },
          ],
        },
      },
    },
  },
});
