// promptfoo extension hooks that run only the chosen tests, for one provider and prompt.
// Any other test is answered here with an error, before its variables are loaded or a judge is asked.
const { createHash } = require("node:crypto");
const { readFileSync } = require("node:fs");

const plan = JSON.parse(readFileSync(process.env.EVALCARD_CHOSEN, "utf8"));
const chosen = new Set(plan.keys);
const runtimeVars = new RegExp(`^(?:${plan.runtimeVars})$`);
const nobody = { id: () => "evalcard", callApi: async () => ({ error: "not chosen", cached: true }) };

function keyOf(test) {
  const vars = Object.entries(test.vars || {}).filter(([name]) => !runtimeVars.test(name) && !plan.ignored.includes(name));
  const checks = (list) => (list || []).map((each) => [each.type, each.value, each.threshold, checks(each.assert)]);
  return createHash("sha256").update(JSON.stringify([test.description, vars, checks(test.assert)])).digest("hex").slice(0, 16);
}

// A prompt that is a function is not called for a test that was passed over.
function guarded(prompt) {
  const make = prompt.function;
  return make ? { ...prompt, function: async (context) => (context.vars.__passedOver ? "-" : make(context)) } : prompt;
}

exports.beforeAll = ({ suite }) => {
  if (process.argv.filter((word) => /^(-o|--output$|--output=)/.test(word)).length > 1) {
    console.error("A script adds --output, which a rerun would overwrite. Give evalcard promptfoo's own command.");
    process.exit(1);
  }
  // Last, so that it sees what the team's own hooks made of a test.
  suite.extensions.push(`file://${__filename}:beforeEach`);
  suite.prompts = suite.prompts.map(guarded);
  if (plan.column) {
    suite.prompts = suite.prompts.filter((prompt) => prompt.label === plan.column.prompt);
    const others = suite.providers.map((each) => each.label || each.id()).filter((name) => name !== plan.column.provider);
    suite.providerPromptMap = { ...suite.providerPromptMap, ...Object.fromEntries(others.map((name) => [name, []])) };
  }
  return { suite };
};

exports.beforeEach = ({ test }) => {
  const key = keyOf(test);
  if (chosen.has(key)) return { test: { ...test, evalcard: { key } } };
  const { description, vars, assert, threshold } = test;
  const evalcard = { key, test: plan.column ? undefined : { description, vars, assert, threshold } };
  return { test: { provider: nobody, vars: { __passedOver: true }, evalcard } };
};
