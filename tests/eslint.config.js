// ESLint runs from the repository's root, so the patterns start there.

import js from "@eslint/js";
import globals from "globals";

/** The viewer's folders. Each may import only from those before it. */
const FOLDERS = ["model", "draw", "timeline", "page"];

const oneWayImports = FOLDERS.slice(0, -1).map((folder, i) => ({
  files: [`render/flamegraph/viewer/${folder}/*.js`],
  rules: {
    "no-restricted-imports": [
      "error",
      { patterns: FOLDERS.slice(i + 1).map((later) => `../${later}/*`) },
    ],
  },
}));

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-implicit-coercion": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    // The model runs in Node too, so it may not touch the browser.
    files: ["render/**/*.js"],
    ignores: ["**/model/*.js"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["render/**/*.js"],
    languageOptions: { globals: globals["shared-node-browser"] },
    rules: {
      // A profile's names must never be read as markup or as code.
      "no-eval": "error",
      "no-new-func": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  ...oneWayImports,
  { files: ["tests/**/*.js"], languageOptions: { globals: globals.node } },
  {
    files: ["tests/browser/*.js", "tests/bench/*.js"],
    languageOptions: { globals: globals.browser },
  },
];
