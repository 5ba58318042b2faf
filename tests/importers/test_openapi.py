import pytest

SPEC = """
openapi: 3.1.0
servers:
  - url: "BASE/{version}"
    variables: {version: {default: v2}}
  - {url: BASE/sandbox, description: Sandbox server}
security: [{key: []}]
paths:
  /pets/{pet id}:
    parameters:
      - {name: pet id, in: path, required: true, schema: {type: string, example: a/b}}
    get:
      operationId: getPet
      parameters:
        - {name: zip, in: query, required: true, example: 010}
        - {name: tag, in: query, required: true, schema: {type: array, example: [no, 1.10]}}
        - {name: ids, in: query, required: true, explode: false, example: [1, 2]}
        - {name: verbose, in: query, schema: {type: boolean}}
        - $ref: "#/components/parameters/Tenant"
      responses:
        200:
          content:
            application/json: {schema: {$ref: "#/components/schemas/Pet"}}
    put:
      security: []
      requestBody:
        content:
          application/json: {schema: {$ref: "#/components/schemas/Pet"}}
components:
  parameters:
    Tenant: {name: X-Tenant, in: header, required: true, schema: {enum: [acme]}}
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Api-Key}
  schemas:
    Named:
      required: [name]
      properties:
        name: {type: string, example: "{{Rex}}"}
    Pet:
      allOf:
        - $ref: "#/components/schemas/Named"
        - required: [id, owner]
          properties:
            id: {type: integer, readOnly: true}
            owner: {type: [string, "null"]}
            nick's: {type: string}
            never: {type: string, nullable: true}
            parent: {$ref: "#/components/schemas/Pet"}
"""


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "key-1234")


def test_reads_are_sent_as_described_and_writes_are_skipped(importer):
    (call,) = importer.sent(SPEC)
    assert call.path == "/v2/pets/a%2Fb?zip=010&tag=no&tag=1.10&ids=1%2C2"
    assert (call.headers["x-api-key"], call.headers["x-tenant"]) == ("key-1234", "acme")
    assert importer.request("PUT /pets/{pet id}").skip
    assert importer.suite.environments["sandbox"].base_url.endswith("/sandbox")
    assert "Optional parameters are not sent: verbose" in importer.text


def test_a_write_has_a_body_once_it_is_let_through(importer, project, service):
    importer(SPEC)
    importer.edit("    skip: true\n", "")
    project.record("--samples", "1")
    assert service.calls[-1].json == {"name": "{{Rex}}", "owner": "string"}
    assert "x-api-key" not in service.calls[-1].headers


def test_a_field_may_be_null_by_the_spec_but_vanish_only_by_the_samples(importer, project, service):
    service["/v2/pets/a%2Fb"] = {"id": 1, "name": "Rex", "owner": "Ann", "nick's": "R"}
    importer(SPEC)
    assert "matches nothing" not in project.record().err
    service["/v2/pets/a%2Fb"] = {"id": 1, "name": "Rex", "owner": None, "nick's": "R"}
    checked = project.check()
    assert checked.code == 0 and "matches nothing" not in checked.err + checked.out
    service["/v2/pets/a%2Fb"] = {"id": 1, "owner": "Ann"}
    removed = [("removed", "$.name"), ("removed", "$['nick\\'s']")]
    assert project.check().failing("getPet") == removed


def test_a_mistyped_rule_of_the_user_still_warns(importer, project, service):
    service["/v2/pets/a%2Fb"] = {"id": 1}
    importer(SPEC)
    importer.edit("  - name: getPet\n", "  - name: getPet\n    ignore: $.typo\n")
    assert "$.typo` matches nothing" in project.record().err


def test_swagger_2(importer, service):
    listed = {"name": "a", "in": "query", "required": True, "type": "array", "default": [1, 2]}
    field = {"name": "title", "in": "formData", "type": "string", "default": "x"}
    spec = {
        "swagger": "2.0",
        "host": f"127.0.0.1:{service.server_port}",
        "basePath": "/api",
        "schemes": ["http"],
        "paths": {"/pets": {"get": {"parameters": [listed]}, "post": {"parameters": [field]}}},
    }
    assert [call.path for call in importer.sent(spec)] == ["/api/pets?a=1%2C2"]
    assert importer.request("POST /pets").form == {"title": ["x"]}


def test_a_spec_without_a_host_asks_for_one(importer):
    ran = importer({"openapi": "3.0.0", "servers": [{"url": "/v1"}], "paths": {"/a": {"get": {}}}})
    assert "SHOP_URL" in ran.out
    assert importer.suite.base_url == "{{env.SHOP_URL}}/v1"


def test_references_reach_files_and_never_the_network(importer, service):
    importer.write("parts/pets.yaml", "get: {parameters: [{$ref: 'common.yaml#/Limit'}]}")
    importer.write("parts/common.yaml", "Limit: {name: n, in: query, required: true, example: 5}")
    paths = {"/pets": "parts/pets.yaml", "/far": "BASE/far.yaml", "/loop": "#/paths/~1loop"}
    paths = {path: {"$ref": ref} for path, ref in paths.items()}
    ran = importer({"openapi": "3.0.0", "servers": [{"url": "BASE"}], "paths": paths})
    assert importer.request("GET /pets").query == {"n": ["5"]}
    assert "remote $ref is not fetched" in ran.out and service.calls == []


@pytest.mark.parametrize(
    ("ref", "is_found"),
    [
        ("#/x-all/0", True),
        ("#x-all/0", True),
        ("my parts/a.yaml#/a~1b", True),
        ("./my%20parts/a.yaml#Next", True),
        ("my parts/a.yaml#/Up", True),
        ("#/x-all/first", False),
        ("#/openapi/0/x", False),
        ("my parts/a.yaml#/Lost", False),
        ("gone.yaml", False),
        ("gone.yaml#/Limit", False),
        ("my parts", False),
        ("urn:limit", False),
    ],
)
def test_a_reference_is_followed_or_named(importer, ref, is_found):
    limit = {"name": "n", "in": "query", "required": True, "example": 5}
    parts = {"a/b": limit, "Next": {"$ref": "#/a~1b"}, "Up": {"$ref": "../limit.json"}}
    importer.write("my parts/a.yaml", parts | {"Lost": {"$ref": "#/none"}})
    importer.write("limit.json", limit)
    paths = {"/pets": {"get": {"parameters": [{"$ref": ref}]}}}
    ran = importer({"openapi": "3.0.0", "x-all": [limit], "paths": paths})
    assert importer.request("GET /pets").query == ({"n": ["5"]} if is_found else {})
    assert ("leads nowhere" in ran.out) != is_found and "file:" not in ran.out


def test_a_tangle_of_schemas_gives_few_lines(importer):
    fields = {f"f{n}": {"$ref": f"#/definitions/S{n}"} for n in range(30)}
    schemas = {f"S{n}": {"properties": fields, "required": list(fields)[1:]} for n in range(30)}
    body = [{"in": "body", "name": "body", "schema": fields["f0"]}]
    operation = {"parameters": body, "responses": {"200": {"schema": fields["f0"]}}}
    ran = importer({"swagger": "2.0", "definitions": schemas, "paths": {"/a": {"put": operation}}})
    assert len(importer.text.splitlines()) < 150 and "deepest fields" in ran.out


def test_a_parameter_in_an_unknown_place_is_named(importer):
    city = {"name": "city", "in": "QUERY", "required": True}
    ran = importer({"openapi": "3.0.0", "paths": {"/pets": {"get": {"parameters": [city]}}}})
    assert 'does not know its "in"' in ran.out and "city" in importer.text
