openapi: 3.0.3
info:
  title: Stempel's own API
  version: "1"
  description: What only Stempel has. Schemas, subjects, config and modes are in the Confluent API, on the same port.
servers:
  - url: /stempel/v1
security: [{bearer: []}, {basic: []}, {}]
paths:
  /changes:
    get:
      operationId: changes
      summary: Read a page of the change feed
      description: Only the newest change to each version, config, mode and context is kept.
      parameters:
        - name: since
          in: query
          description: The `next` of an earlier page, a revision, or `now`. With 0 the present state is listed first.
          schema: {type: string, default: "0"}
        - name: limit
          in: query
          description: The most events on the page.
          schema: {type: integer, minimum: 1, maximum: 10000, default: 1000}
        - name: wait
          in: query
          description: Seconds to wait for an event if there is none.
          schema: {type: number, minimum: 0, maximum: 60, default: 0}
      responses:
        "200":
          description: A page, which may be empty.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Changes"}
        "410":
          description: The changes are no longer kept (41001), or the position is not in this registry's history (41002). Start over since 0.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Error"}
        "400": {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
  /versions/{uuid}:
    get:
      operationId: versionByUUID
      summary: Find a version by its UUID, which is Glue's and Azure's id
      description: Searches all contexts, and finds soft-deleted versions. An unknown UUID gives 40403.
      parameters:
        - name: uuid
          in: path
          required: true
          description: With or without hyphens.
          schema: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Version"}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
  /subjects/{subject}/versions/{version}:
    get:
      operationId: versionOfSubject
      summary: Read a subject's version with its UUID
      parameters:
        - $ref: "#/components/parameters/Subject"
        - name: version
          in: path
          required: true
          description: A number, or `latest`.
          schema: {type: string}
        - name: deleted
          in: query
          description: Also finds a soft-deleted version.
          schema: {type: boolean, default: false}
      responses:
        "200": {$ref: "#/components/responses/Version"}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
  /subjects/{subject}/undelete:
    post:
      operationId: undeleteSubject
      summary: Bring back all soft-deleted versions of a subject, or none
      parameters:
        - $ref: "#/components/parameters/Subject"
        - $ref: "#/components/parameters/Force"
      responses:
        "200": {$ref: "#/components/responses/Undeleted"}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
  /subjects/{subject}/versions/{version}/undelete:
    post:
      operationId: undeleteVersion
      summary: Bring back a soft-deleted version
      parameters:
        - $ref: "#/components/parameters/Subject"
        - name: version
          in: path
          required: true
          schema: {type: integer, format: int32, minimum: 1}
        - $ref: "#/components/parameters/Force"
      responses:
        "200": {$ref: "#/components/responses/Undeleted"}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
  /apply:
    post:
      operationId: apply
      summary: Bring many subjects to a state, all or nothing
      description: A refusal of any subject is a plan with `refused`, and changes nothing. A dry run needs the role reader, and an apply the roles of its changes.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ApplyRequest"}
          application/vnd.schemaregistry.v1+json:
            schema: {$ref: "#/components/schemas/ApplyRequest"}
      responses:
        "200":
          description: The plan.
          content:
            application/json:
              schema:
                type: object
                required: [refused, applied, steps, users]
                additionalProperties: false
                properties:
                  refused: {type: boolean}
                  applied: {type: boolean}
                  steps:
                    description: One for each subject of the request, in order, then the deletes.
                    type: array
                    items: {$ref: "#/components/schemas/Step"}
                  users:
                    description: Other subjects that use a changed one. They are checked, and never written.
                    type: array
                    items: {$ref: "#/components/schemas/Step"}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
  /backup:
    get:
      operationId: backup
      summary: Download one consistent moment of all data
      responses:
        "200":
          description: The backup file.
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
  /restore:
    post:
      operationId: restore
      summary: Put a backup into an empty registry, all or nothing
      description: The request limit does not apply. Refused if the registry is not empty (40990), or if the file is cut, damaged, foreign, newer or past max-restore-size (42290).
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        "200":
          description: What was restored.
          content:
            application/json:
              schema:
                type: object
                required: [taken, subjects, versions, schemas, records]
                additionalProperties: false
                properties:
                  taken: {type: string, format: date-time, description: When the backup was made.}
                  subjects: {type: integer}
                  versions: {type: integer}
                  schemas: {type: integer}
                  records: {type: integer, format: int64}
                  keys: {type: array, items: {type: string}, description: The names of the keys that came in.}
                  keysLeftOut: {type: array, items: {type: string}, description: "Those that the registry had revoked, or whose name was taken."}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
  /import:
    post:
      operationId: import
      summary: Store another registry's records as they are
      description: In order, all or none, whatever the modes. It can be repeated. Needs an admin.
      requestBody:
        required: true
        content:
          "*/*":
            schema:
              type: object
              additionalProperties: false
              properties:
                records: {type: array, items: {$ref: "#/components/schemas/Record"}}
                dryRun: {type: boolean, default: false}
      responses:
        "200":
          description: The outcome. If it has clashes, nothing was written.
          content:
            application/json:
              schema:
                type: object
                required: [changed]
                additionalProperties: false
                properties:
                  changed: {type: integer, description: How many records the registry did not hold as they are.}
                  clashes: {type: array, items: {$ref: "#/components/schemas/Clash"}}
                  unparsed: {type: array, items: {$ref: "#/components/schemas/Clash"}, description: New schemas that are stored though they cannot be read. A dry run lists none.}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
  /export:
    get:
      operationId: export
      summary: Read a page of all records
      description: Needs an admin.
      parameters:
        - $ref: "#/components/parameters/From"
      responses:
        "200":
          description: Up to 2,000 records, or about 4 MiB.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                additionalProperties: false
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Record"}}
                  next: {type: string, description: Left out on the last page.}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
  /refused-history:
    get:
      operationId: refusedHistory
      summary: List the subjects whose own history would be refused
      description: Needs an admin.
      parameters:
        - $ref: "#/components/parameters/From"
      responses:
        "200":
          description: A page, which may be empty before the last.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                additionalProperties: false
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/RefusedVersion"}}
                  next: {type: string, description: Left out on the last page.}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
  /migration:
    get:
      operationId: migration
      summary: Tell whether the registry is closed for a migration
      responses:
        "200":
          description: The state.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Migration"}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
    put:
      operationId: setMigration
      summary: Close the registry to all changes of its data but imports, or open it
      requestBody:
        required: true
        content:
          "*/*":
            schema: {$ref: "#/components/schemas/Migration"}
      responses:
        "200":
          description: The state.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Migration"}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
  /keys:
    get:
      operationId: listKeys
      summary: List the API keys by name, expired ones too
      description: For admins.
      responses:
        "200":
          description: The keys, without their secrets.
          content:
            application/json:
              schema:
                type: object
                required: [keys]
                additionalProperties: false
                properties:
                  keys: {type: array, items: {$ref: "#/components/schemas/Key"}}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
    post:
      operationId: createKey
      summary: Create an API key
      description: For admins. The first key turns access control on for good. A name in use gives 40991, and an invalid name, grant or expiry 42291.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/KeyRequest"}
          application/vnd.schemaregistry.v1+json:
            schema: {$ref: "#/components/schemas/KeyRequest"}
      responses:
        "200": {$ref: "#/components/responses/Key"}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
  /keys/{name}:
    delete:
      operationId: revokeKey
      summary: Revoke an API key for good
      description: For admins. An unknown name gives 40491, and a secret in its place 42291.
      parameters:
        - name: name
          in: path
          required: true
          schema: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Key"}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
  /audit:
    get:
      operationId: audit
      summary: Read a page of the audit log, newest first
      description: For admins.
      parameters:
        - name: subject
          in: query
          description: A qualified name, or a context's own settings as `:.context:`.
          schema: {type: string}
        - name: actor
          in: query
          description: The name of a key or user.
          schema: {type: string}
        - name: before
          in: query
          description: Only entries with a lower number. Pass the `next` of the last page.
          schema: {type: integer, format: int64, minimum: 1}
        - name: limit
          in: query
          schema: {type: integer, minimum: 1, maximum: 1000, default: 100}
      responses:
        "200":
          description: A page, which may be short or empty before the last.
          content:
            application/json:
              schema:
                type: object
                required: [entries]
                additionalProperties: false
                properties:
                  entries: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
                  next: {type: integer, format: int64, description: Left out on the last page.}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
  /search:
    get:
      operationId: search
      summary: Find subjects by name, field, doc, tag, owner or id
      description: All that is given must hold, and letter case never counts. Hits by id come first, then by name, then by content.
      parameters:
        - {name: q, in: query, description: "Words that must all occur, or an id, GUID or UUID.", schema: {type: string}}
        - {name: tag, in: query, description: A whole tag of a field or record., schema: {type: string}}
        - {name: owner, in: query, description: A part of the owner's name., schema: {type: string}}
        - {name: context, in: query, description: One context; `.` is the default one., schema: {type: string}}
        - {name: schemaType, in: query, schema: {type: string, enum: [AVRO, PROTOBUF, JSON]}}
        - {name: deleted, in: query, description: Take soft-deleted versions in., schema: {type: boolean}}
        - {name: allVersions, in: query, description: Look beyond each subject's newest version., schema: {type: boolean}}
        - {name: after, in: query, description: The `next` of the last page., schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 20}}
      responses:
        "200":
          description: A page, which may be short or empty before the last.
          content:
            application/json:
              schema:
                type: object
                required: [hits]
                additionalProperties: false
                properties:
                  next: {type: string, description: Left out on the last page.}
                  hits:
                    type: array
                    items:
                      type: object
                      required: [subject, version, id, schemaType, by]
                      additionalProperties: false
                      properties:
                        subject: {type: string}
                        version: {type: integer}
                        id: {type: integer}
                        schemaType: {type: string, enum: [AVRO, PROTOBUF, JSON]}
                        deleted: {type: boolean}
                        by: {type: string, enum: [id, name, content]}
                        terms:
                          type: object
                          additionalProperties: false
                          properties:
                            owner: {type: string}
                            contact: {type: string}
                            freshness: {type: string}
                            changeProcedure: {type: string}
                        fieldCount: {type: integer, description: Counts the fields left out too.}
                        fields:
                          type: array
                          description: All that carry the tag, or else the first ten that hold a word.
                          items:
                            type: object
                            required: [path]
                            additionalProperties: false
                            properties:
                              path: {type: string}
                              isType: {type: boolean}
                              type: {type: string}
                              doc: {type: string}
                              tags: {type: array, items: {type: string}}
        4XX: {$ref: "#/components/responses/Error"}
        5XX: {$ref: "#/components/responses/Error"}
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
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: "A key's secret, or an OIDC token."}
    basic: {type: http, scheme: basic, description: A key's name and secret.}
  parameters:
    Subject:
      name: subject
      in: path
      required: true
      description: A name, or one in a context as `:.context:name`.
      schema: {type: string}
    From:
      name: from
      in: query
      description: The `next` of the last page.
      schema: {type: string}
    Force:
      name: force
      in: query
      description: Skips the compatibility check.
      schema: {type: boolean, default: false}
  responses:
    Key:
      description: The key.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Key"}
    Version:
      description: A version and its schema.
      content:
        application/json:
          schema:
            type: object
            required: [subject, version, uuid, id, guid, schemaType, schema, deleted]
            additionalProperties: false
            properties:
              subject: {type: string}
              version: {type: integer}
              uuid: {type: string, format: uuid, description: The version's own.}
              id: {type: integer}
              guid: {type: string, description: Shared by all versions with this schema.}
              schemaType: {type: string, enum: [AVRO, PROTOBUF, JSON]}
              schema: {type: string}
              references: {type: array, items: {type: object}, description: As in the Confluent API.}
              metadata: {type: object, description: As in the Confluent API.}
              ruleSet: {type: object, description: As in the Confluent API.}
              deleted: {type: boolean}
    Undeleted:
      description: The versions that are live again, oldest first.
      content:
        application/json:
          schema:
            type: object
            required: [subject, versions]
            additionalProperties: false
            properties:
              subject: {type: string}
              versions:
                type: array
                minItems: 1
                items:
                  type: object
                  required: [version, id, uuid]
                  additionalProperties: false
                  properties:
                    version: {type: integer}
                    id: {type: integer}
                    uuid: {type: string, format: uuid}
    Error:
      description: A refusal or a failure.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
  schemas:
    Record:
      type: object
      required: [kind]
      additionalProperties: false
      properties:
        kind: {type: string, enum: [context, config, mode, version, subject, kek, dek, counter]}
        subject: {type: string, description: "A name, or a context as `:.context:`. Left out for the default context."}
        version: {type: integer}
        removed: {type: boolean, description: Deletes the thing for good.}
        config: {type: object, description: "As the Confluent API answers it, and `disabled` for Glue's DISABLED."}
        mode: {type: string}
        lastId: {type: integer, description: The highest id that was ever given out.}
        kek: {type: string, description: "The name of a KEK, or of a DEK's."}
        algorithm: {type: string, description: A DEK's.}
        replace: {type: boolean, description: "Lets an import rewrap a DEK, or give a KEK without DEKs another key."}
        encryptionKey:
          type: object
          additionalProperties: false
          properties:
            kmsType: {type: string}
            kmsKeyId: {type: string}
            kmsProps: {type: object, additionalProperties: {type: string}}
            doc: {type: string}
            holders: {type: array, items: {type: string}, description: "The grants of a KEK's creator, unless it could write everywhere."}
            encryptedKeyMaterial: {type: string}
            formerKeyMaterial: {type: array, items: {type: string}, description: "What rewraps replaced, oldest first."}
            ts: {type: integer}
            deleted: {type: boolean}
            author: {type: string}
        details:
          type: object
          additionalProperties: false
          properties:
            description: {type: string}
            tags: {type: object, additionalProperties: {type: string}}
            properties: {type: object, additionalProperties: {type: string}}
            format: {type: string}
            checkpoint: {type: integer}
            created: {type: integer, format: int64}
            updated: {type: integer, format: int64}
        schema:
          type: object
          additionalProperties: false
          properties:
            schemaType: {type: string, enum: [AVRO, PROTOBUF, JSON, CUSTOM]}
            schema: {type: string}
            submitted: {type: string, description: "The text as its author sent it, where that differs."}
            references: {type: array, items: {type: object}, description: As in the Confluent API.}
            metadata: {type: object, description: As in the Confluent API.}
            ruleSet: {type: object, description: As in the Confluent API.}
            id: {type: integer}
            guid: {type: string}
            uuid: {type: string}
            formerUuids: {type: array, items: {type: string}, description: Those of the versions that this one replaced.}
            created: {type: integer, format: int64, description: Milliseconds since 1970.}
            updated: {type: integer, format: int64}
            deleted: {type: boolean}
            author: {type: string}
            api: {type: string}
            labels:
              type: array
              items:
                type: object
                additionalProperties: false
                properties: {key: {type: string}, value: {type: string}, created: {type: integer, format: int64}}
    Clash:
      type: object
      required: [index, kind, message]
      additionalProperties: false
      properties:
        index: {type: integer, description: The record's place in the request.}
        kind: {type: string}
        kek: {type: string}
        algorithm: {type: string}
        subject: {type: string}
        version: {type: integer}
        message: {type: string}
    RefusedVersion:
      type: object
      required: [subject, version, level, policy, message]
      additionalProperties: false
      properties:
        subject: {type: string}
        version: {type: integer, description: The subject's first that would be refused.}
        level: {type: string}
        policy: {type: string}
        rule: {type: string, description: Left out for a schema that is invalid.}
        message: {type: string}
    Migration:
      type: object
      required: [closed]
      additionalProperties: false
      properties:
        closed: {type: boolean}
        source: {type: string, maxLength: 2048, description: What is being copied. It goes into the audit log.}
    ApplyRequest:
      type: object
      additionalProperties: false
      properties:
        dryRun: {type: boolean, default: false}
        delete: {type: array, items: {type: string}, description: Subjects to soft-delete.}
        subjects:
          description: What each latest version should hold, after the subjects that it refers to.
          type: array
          items:
            type: object
            required: [subject, schema]
            additionalProperties: false
            properties:
              subject: {type: string}
              schemaType: {type: string, enum: [AVRO, PROTOBUF, JSON]}
              schema: {type: string}
              references: {type: array, items: {type: object}, description: As in the Confluent API. Version -1 is the latest once the request is applied.}
              metadata: {type: object, description: As in the Confluent API.}
              ruleSet: {type: object, description: As in the Confluent API.}
              properties: {type: object, additionalProperties: {type: string}, description: "Laid over the metadata: the one given, or else the latest version's."}
              compatibilityLevel: {type: string}
              compatibilityPolicy: {type: string}
    Step:
      type: object
      required: [subject, action]
      additionalProperties: false
      properties:
        subject: {type: string}
        action: {type: string, enum: [unchanged, new, changed, reverted, deleted, refused, blocked]}
        version: {type: integer, description: The latest after the step.}
        id: {type: integer, description: Left out until the version exists.}
        oldVersion: {type: integer}
        oldSchema: {type: string, description: "The canonical text before, if it changes."}
        schema: {type: string, description: "The canonical text after, if it changes."}
        changed: {type: array, items: {type: string, enum: [schema, references, metadata, ruleSet]}}
        compatibilityLevel: {type: string, description: Only if it changes.}
        oldCompatibilityLevel: {type: string}
        compatibilityPolicy: {type: string, description: Only if it changes.}
        oldCompatibilityPolicy: {type: string}
        uses: {type: array, items: {type: string}, description: The changed subjects that this one refers to.}
        line: {type: integer, description: Where an invalid schema is at fault.}
        column: {type: integer}
        message: {type: string}
        findings:
          type: array
          items: {$ref: "#/components/schemas/Finding"}
        suggestedSchema: {type: string}
    KeyRequest:
      type: object
      required: [name, grants]
      additionalProperties: false
      properties:
        name: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"}
        grants: {type: array, minItems: 1, maxItems: 100, items: {type: string, example: "writer:orders-*"}}
        expires: {type: string, format: date-time}
    Key:
      type: object
      required: [name, grants, created, sigv4]
      additionalProperties: false
      properties:
        name: {type: string}
        grants: {type: array, items: {type: string}}
        created: {type: string, format: date-time}
        creator: {type: string}
        expires: {type: string, format: date-time}
        sigv4: {type: boolean, description: Whether the key also works as an AWS access key.}
        secret: {type: string, description: Only in the answer that creates the key.}
    AuditEntry:
      type: object
      required: [number, time, action]
      additionalProperties: false
      properties:
        number: {type: integer, format: int64, description: "Counts from 1, without gaps."}
        time: {type: string, format: date-time}
        actor: {type: string, description: Left out for a write to an open registry.}
        api: {type: string, enum: [confluent, glue, azure, stempel]}
        action:
          type: string
          description: A type of `Event`, or one of `version.refused`, `version.labelled`, `subject.described`, `context.described`, `key.created`, `key.revoked`, `kek.*`, `dek.*`, `migration.set` and `backup.restored`.
        forced: {type: boolean, description: Set if the request used `force`.}
        subject: {type: string}
        version: {type: integer}
        id: {type: integer}
        old: {description: "The config, mode, key, description or labels before the change."}
        new: {description: The same after it.}
    Error:
      type: object
      required: [error_code, message]
      additionalProperties: false
      properties:
        error_code: {type: integer, description: "The HTTP status, or that and two more digits."}
        message: {type: string}
        findings:
          description: Why a change is incompatible (40901).
          type: array
          items: {$ref: "#/components/schemas/Finding"}
    Finding:
      type: object
      required: [rule, severity, path, message]
      additionalProperties: false
      properties:
        rule: {type: string}
        severity: {type: string, enum: [error, warning]}
        direction: {type: string, enum: [backward, forward]}
        version: {type: integer, description: The earlier version of the pair.}
        path: {type: string}
        line: {type: integer}
        column: {type: integer}
        message: {type: string}
        advice: {type: string}
        witness:
          description: A message that the reader fails on or misreads.
          type: object
          required: [value, outcome]
          additionalProperties: false
          properties:
            type: {type: string, description: The full name of a Protobuf message.}
            value: {nullable: true, description: The message as JSON.}
            bytes: {type: string, format: byte}
            outcome: {type: string}
    Changes:
      type: object
      required: [events, next, more]
      additionalProperties: false
      properties:
        events:
          type: array
          items: {$ref: "#/components/schemas/Event"}
        next: {type: string, description: "The `since` of the next request, to any node. Treat it as opaque."}
        more: {type: boolean, description: Whether the reader has yet to catch up. The page may be empty even so.}
    Event:
      type: object
      required: [type, subject]
      additionalProperties: false
      properties:
        revision: {type: integer, format: int64, description: Left out in a listing of the present state.}
        type:
          type: string
          enum:
            - version.registered
            - version.deleted
            - version.undeleted
            - version.purged
            - config.set
            - config.removed
            - mode.set
            - mode.removed
            - context.created
            - context.removed
        subject: {type: string, minLength: 1, description: "A qualified name, or a context as `:.context:`. The default context is `:.:`."}
        version: {type: integer}
        id: {type: integer}
        uuid: {type: string, format: uuid, description: The version's.}
        schemaType: {type: string, enum: [AVRO, PROTOBUF, JSON]}
        config: {type: object, description: "The whole record, with the fields of the Confluent API's `GET /config`, and `disabled: true` for Glue's DISABLED."}
        mode: {type: string, enum: [READWRITE, READONLY, READONLY_OVERRIDE, IMPORT, FORWARD]}
