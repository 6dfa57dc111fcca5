// Checks every exchange that the fake GitHub recorded in a folder.

const { readdirSync, readFileSync } = require("node:fs");
const { join } = require("node:path");
const graphql = require("./graphql");
const rest = require("./rest");

/** The user agent of the fake's own tests. */
const SELF_TEST = "testkit";

function readExchanges(folder) {
  return readdirSync(folder)
    .flatMap((name) => readFileSync(join(folder, name), "utf8").split("\n"))
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

function checkAll(exchanges) {
  const [problems, operations] = [new Set(), new Set()];
  if (exchanges.every(({ client }) => client === SELF_TEST)) {
    problems.add("no request of curiam was recorded");
  }
  for (const exchange of exchanges) {
    const api = exchange.path === "/graphql" ? graphql : rest;
    const { operation = `${exchange.method} ${exchange.path}`, ...found } = api.check(exchange);
    const isWrongOnPurpose = exchange.client === SELF_TEST && exchange.status === 422;
    operations.add(operation);
    for (const problem of [...(isWrongOnPurpose ? [] : found.request), ...found.response]) {
      problems.add(`${operation}: ${problem}`);
    }
  }
  return { problems: [...problems], operations };
}

function main(folder) {
  const exchanges = readExchanges(folder);
  const { problems, operations } = checkAll(exchanges);
  problems.forEach((problem) => console.error(problem));
  console.log(
    `${exchanges.length} exchanges of ${operations.size} operations: ${problems.length} problems.`,
  );
  process.exitCode = problems.length > 0 ? 1 : 0;
}

if (require.main === module) main(process.argv[2]);

module.exports = { checkAll };
