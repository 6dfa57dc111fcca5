// Checks a GraphQL exchange against GitHub's schema.

const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { isDeepStrictEqual } = require("node:util");
const graphql = require("graphql");

// The package exports only an ES module, which NODE_PATH does not reach.
const schemaFile = join(process.env.NODE_PATH, "@octokit/graphql-schema/schema.graphql");
const schema = graphql.buildSchema(readFileSync(schemaFile, "utf8"), { assumeValid: true });

const messages = (errors) => (errors ?? []).map((error) => error.message);

/** Runs the query over the recorded data. If the data is well typed, it comes out unchanged. */
function responseProblems(document, variableValues, { data, errors }) {
  if (errors) return messages(errors.filter((error) => error.type === "UNDEFINED_FIELD"));
  const result = graphql.executeSync({
    schema,
    document,
    variableValues,
    rootValue: data,
    fieldResolver: (source, _arguments, _context, info) => source[info.path.key],
    typeResolver: (value, _context, info, type) => value.__typename ?? likeliestType(info, type),
  });
  if (result.errors) return messages(result.errors);
  const isUnchanged = isDeepStrictEqual(JSON.parse(JSON.stringify(result.data)), data);
  return isUnchanged ? [] : ["the response does not have the shape and types of the query"];
}

/** Without `__typename`, the type that an inline fragment names, else any possible one. */
function likeliestType(info, type) {
  const fragment = info.fieldNodes[0].selectionSet.selections.find((it) => it.typeCondition);
  return fragment?.typeCondition.name.value ?? schema.getPossibleTypes(type)[0].name;
}

exports.check = ({ request: { query, variables }, status, response, injected }) => {
  const document = graphql.parse(query);
  const { operation, selectionSet, variableDefinitions } = graphql.getOperationAST(document);
  const request = [
    ...messages(graphql.validate(schema, document)),
    ...messages(graphql.getVariableValues(schema, variableDefinitions, variables ?? {}).errors),
  ];
  const isCheckable = request.length === 0 && status === 200 && !injected;
  return {
    operation: `${operation} ${selectionSet.selections[0].name?.value}`,
    request,
    response: isCheckable ? responseProblems(document, variables, response) : [],
  };
};
