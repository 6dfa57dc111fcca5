// Checks a REST exchange against GitHub's OpenAPI description.

const Ajv = require("ajv");
const addFormats = require("ajv-formats");
const openapi = require("@octokit/openapi/generated/api.github.com.json");

// The description leaves out that an outdated comment has no line.
openapi.components.schemas["pull-request-review-comment"].properties.line.nullable = true;

const ajv = addFormats(new Ajv({ strict: false, logger: false, inlineRefs: false }));
for (const [name, schema] of Object.entries(openapi.components.schemas)) {
  ajv.addSchema(toJsonSchema(schema, false), name, undefined, false);
}

const operations = Object.entries(openapi.paths)
  .flatMap(([template, methods]) =>
    Object.entries(methods).map(([method, spec]) => describeOperation(template, method, spec)),
  )
  .sort((one, other) => other.literalSegments - one.literalSegments);

/** OpenAPI 3.0 to JSON Schema. A closed object admits no undeclared field, which catches typos. */
function toJsonSchema(source, closed) {
  const { nullable, discriminator, example, examples, ...schema } = source;
  const convert = (inner) => toJsonSchema(inner, closed);
  if (schema.$ref) schema.$ref = schema.$ref.split("/").pop();
  if (schema.items) schema.items = convert(schema.items);
  if (typeof schema.additionalProperties === "object") {
    schema.additionalProperties = convert(schema.additionalProperties);
  }
  if (schema.properties) {
    const properties = Object.entries(schema.properties);
    schema.properties = Object.fromEntries(properties.map(([name, it]) => [name, convert(it)]));
    if (closed) schema.additionalProperties ??= false;
  }
  for (const keyword of ["oneOf", "anyOf", "allOf"]) {
    // Beside `properties`, each alternative describes only a part of the object.
    schema[keyword] &&= schema[keyword].map((it) => toJsonSchema(it, closed && !schema.properties));
  }
  return nullable ? { if: { type: "null" }, else: schema } : schema;
}

function dereference(object) {
  const [, , section, name] = object?.$ref?.split("/") ?? [];
  return name ? openapi.components[section][name] : object;
}

function describeOperation(template, method, spec) {
  const parameters = (spec.parameters ?? []).map(dereference);
  const pattern = template.replace(/\{([^}]+)\}/g, (_, name) =>
    parameters.find((it) => it.name === name)?.["x-multi-segment"] ? ".+" : "[^/]+",
  );
  return {
    ...spec,
    method: method.toUpperCase(),
    name: `${method.toUpperCase()} ${template}`,
    pattern: new RegExp(`^${pattern}$`),
    literalSegments: template.split("/").filter((it) => !it.includes("{")).length,
    query: parameters.filter((it) => it.in === "query"),
  };
}

const validators = new Map();

function violations(subject, schema, value, { closed = false } = {}) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(toJsonSchema(schema, closed)));
  const validate = validators.get(schema);
  if (validate(value)) return [];
  const [{ instancePath, message, params }] = validate.errors;
  return [`${subject}${instancePath} ${message} ${JSON.stringify(params)}`];
}

function jsonSchemaOf(body) {
  return dereference(body)?.content?.["application/json"]?.schema;
}

function requestProblems(operation, { query, request }) {
  const problems = Object.entries(query).flatMap(([name, text]) => {
    const schema = operation.query.find((it) => it.name === name)?.schema;
    if (!schema) return [`query parameter ${name} is not declared`];
    const isText = (schema.type ?? "string") === "string";
    return violations(`query parameter ${name}`, schema, isText ? text : JSON.parse(text));
  });
  const schema = jsonSchemaOf(operation.requestBody);
  if (schema && (request !== null || operation.requestBody.required)) {
    problems.push(...violations("request", schema, request, { closed: true }));
  }
  return problems;
}

function responseProblems(operation, { status, response }) {
  const documented = operation.responses[status];
  if (!documented && status < 400) return [`status ${status} is not documented`];
  if (response?.message?.includes("the fake has no such endpoint")) return [response.message];
  // The description lists few of the errors that any endpoint can answer.
  const schema = documented ? jsonSchemaOf(documented) : openapi.components.schemas["basic-error"];
  const isDiff = typeof response === "string";
  return schema && !isDiff ? violations("response", schema, response) : [];
}

exports.check = (exchange) => {
  const operation = operations.find(
    ({ method, pattern }) => method === exchange.method && pattern.test(exchange.path),
  );
  if (!operation) return { request: ["GitHub has no such endpoint"], response: [] };
  return {
    operation: operation.name,
    request: requestProblems(operation, exchange),
    response: exchange.injected ? [] : responseProblems(operation, exchange),
  };
};
