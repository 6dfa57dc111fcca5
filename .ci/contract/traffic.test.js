// Shows that the traffic check can fail: each wrong sample differs from a right one in one place.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { checkAll } = require("./traffic");

const exchange = { client: "curiam", method: "POST", query: {}, injected: false };

const status = {
  ...exchange,
  path: "/repos/acme/widgets/statuses/main",
  request: { state: "success" },
  status: 201,
  response: {
    id: 1,
    node_id: "SC_1",
    url: "http://127.0.0.1/status",
    state: "success",
    context: "default",
    description: null,
    target_url: null,
    avatar_url: null,
    creator: null,
    created_at: "2027-01-01T00:00:00Z",
    updated_at: "2027-01-01T00:00:00Z",
  },
};

const viewer = {
  ...exchange,
  path: "/graphql",
  request: { query: "query { viewer { login } }" },
  status: 200,
  response: { data: { viewer: { login: "someone" } } },
};

test("right samples pass", () => assert.deepEqual(checkAll([status, viewer]).problems, []));

const wrongSamples = [
  [/no request of curiam/, []],
  [/no request of curiam/, [{ ...status, client: "testkit" }]],
  [/no such endpoint/, [{ ...status, path: "/repos/acme/widgets/verdicts" }]],
  [/parameter size is not declared/, [{ ...status, query: { size: "1" } }]],
  [/request\/state must be equal/, [{ ...status, request: { state: "neutral" } }]],
  [/additional properties/, [{ ...status, request: { state: "success", contxt: "typo" } }]],
  [/status 200 is not documented/, [{ ...status, status: 200 }]],
  [/response\/id must be integer/, [{ ...status, response: { ...status.response, id: "1" } }]],
  [/Cannot query field "handle"/, [{ ...viewer, request: { query: "{ viewer { handle } }" } }]],
  [/non-nullable field/, [{ ...viewer, response: { data: { viewer: { login: null } } } }]],
  [/shape and types/, [{ ...viewer, response: { data: { viewer: { login: 7 } } } }]],
];

for (const [expected, sample] of wrongSamples) {
  test(`fails with ${expected}`, () => assert.match(checkAll(sample).problems.join(), expected));
}
