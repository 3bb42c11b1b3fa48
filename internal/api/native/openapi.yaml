openapi: 3.0.3
info:
  title: Stempel's own API
  version: "1"
  description: What only Stempel has. Schemas, subjects, config and modes are in the Confluent API, on the same port.
servers:
  - url: /stempel/v1
paths:
  /openapi.yaml:
    get:
      operationId: describe
      summary: This description
      responses:
        "200":
          description: The OpenAPI document.
          content:
            application/yaml:
              schema: {type: object}
components:
  responses:
    Error:
      description: A refusal or a failure.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
  schemas:
    Error:
      type: object
      required: [error_code, message]
      additionalProperties: false
      properties:
        error_code: {type: integer, description: "The HTTP status, or that and two more digits."}
        message: {type: string}
