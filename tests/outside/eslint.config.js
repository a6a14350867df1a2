// For the setup page. The server joins its scripts into one module, so each sees the others' top-level names.
import { readdirSync, readFileSync } from "node:fs";

import js from "@eslint/js";
import globals from "globals";

const FOLDER = "websearch_mcp/transport/setup_page";
const DECLARATION = /^(?:async )?(function\*?|class|const|let) (\w+)/gm;
const scripts = readdirSync(FOLDER)
  .filter((name) => name.endsWith(".js"))
  .map((name) => `${FOLDER}/${name}`);

function declaredIn(script) {
  const declarations = [...readFileSync(script, "utf8").matchAll(DECLARATION)];
  return declarations.map(([, keyword, name]) => [name, keyword === "let" ? "writable" : "readonly"]);
}

export default scripts.map((script) => {
  const shared = Object.fromEntries(scripts.filter((other) => other !== script).flatMap(declaredIn));
  return {
    files: [script],
    languageOptions: {
      sourceType: "script",
      parserOptions: { ecmaFeatures: { impliedStrict: true } },
      globals: { ...globals.browser, ...shared },
    },
    rules: {
      ...js.configs.recommended.rules,
      "no-unused-vars": ["error", { vars: "local" }],
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  };
});
