// Azure's SDK and its serializers, over TLS. Reads go through a second serializer, since each caches what it wrote.
const assert = require('node:assert/strict')
const { randomUUID } = require('node:crypto')
const { once } = require('node:events')
const fs = require('node:fs')
const https = require('node:https')
const { createRequire } = require('node:module')
const { test } = require('node:test')
const { AvroSerializer } = require('@azure/schema-registry-avro')
const { JsonSchemaSerializer } = require('@azure/schema-registry-json')
const { azureClient } = require('./azure')
const { serve } = require('./registry')
const { read, first, second, breaking } = require('./schemas')

// The Avro serializer brings version 1.2.0, which sends a lookup's body differently.
const OlderClient = createRequire(require.resolve('@azure/schema-registry-avro'))('@azure/schema-registry').SchemaRegistryClient

const registry = serve({ tls: true })
const person = JSON.stringify({ $id: 'https://example.com/person.json', type: 'object', properties: { name: { type: 'string' } } })

async function newGroup(schemaType) {
  const name = randomUUID()
  const options = { method: 'PUT', ca: fs.readFileSync(registry.certificate), headers: { 'Content-Type': 'application/json' } }
  const body = JSON.stringify({ schemaType, schemaCompatibility: schemaType === 'Custom' ? 'None' : 'Backward' })
  const [answer] = await once(https.request(`${registry.url}/$schemagroups/${name}`, options).end(body), 'response')
  assert.equal(answer.resume().statusCode, 201)
  return name
}

for (const [label, format, definition, options, Client] of [
  ['Avro', 'Avro', first],
  ['JSON', 'Json', person],
  ['custom', 'Custom', 'naam: Zoë\n'],
  ['Avro, 2021-10', 'Avro', first, { apiVersion: '2021-10' }],
  ['JSON, 2022-10', 'Json', person, { apiVersion: '2022-10' }],
  ['Avro, SDK 1.2.0', 'Avro', first, {}, OlderClient],
]) {
  test(`register, look up and fetch: ${label}`, async () => {
    const client = azureClient(registry, options, Client)
    const description = { groupName: await newGroup(format), name: 'n.R', format, definition }
    const made = await client.registerSchema(description)
    assert.match(made.id, /^[0-9a-f]{32}$/)
    assert.deepEqual(made, { id: made.id, groupName: description.groupName, name: 'n.R', version: 1, format })
    assert.deepEqual(await client.registerSchema(description), made)
    assert.deepEqual(await client.getSchemaProperties(description), made)
    for (const got of [await client.getSchema(made.id), await client.getSchema('n.R', description.groupName, 1)]) {
      assert.deepEqual(got, { definition, properties: made })
    }
  })
}

test('Protobuf, which the SDK knows only by its content type', async () => {
  const client = azureClient(registry)
  const description = { groupName: await newGroup('Protobuf'), name: 'shop.Money', format: 'Protobuf', definition: read('shop/money.proto') }
  const { id } = await client.registerSchema(description)
  const { definition, properties } = await client.getSchema(id)
  assert.deepEqual([definition, properties.format], [description.definition, 'text/vnd.ms.protobuf'])
})

test('a bare Avro type, whose text is a JSON string', async () => {
  const client = azureClient(registry)
  const description = { groupName: await newGroup('Avro'), name: 'text', format: 'Avro', definition: '"string"' }
  assert.deepEqual(await client.registerSchema(description), await client.getSchemaProperties(description))
})

test('the Avro serializer', async () => {
  const groupName = await newGroup('Avro')
  const fresh = options => new AvroSerializer(azureClient(registry), { groupName, ...options })
  await assert.rejects(fresh().serialize({ a: 1 }, first), /not found in registry group/)
  const registering = fresh({ autoRegisterSchemas: true })
  const message = await registering.serialize({ a: 1 }, first)
  assert.deepEqual(await fresh().serialize({ a: 1 }, first), message)
  assert.deepEqual({ ...(await fresh().deserialize(message, { schema: second })) }, { a: 1, b: 0 })
  assert.deepEqual({ ...(await fresh().deserialize(await registering.serialize({ a: 1, b: 2 }, second))) }, { a: 1, b: 2 })
  await assert.rejects(registering.serialize({ a: 1, c: 2 }, breaking), { statusCode: 400, message: /Give c a default/ })
})

test('the JSON serializer, which names a schema by its URL', async () => {
  const groupName = await newGroup('Json')
  const fresh = () => new JsonSchemaSerializer(azureClient(registry), { groupName })
  await assert.rejects(fresh().serialize({ name: 'Zoë' }, person), /not found in registry group/)
  const name = JSON.parse(person).$id
  const made = await azureClient(registry).registerSchema({ groupName, name, format: 'Json', definition: person })
  assert.equal(made.name, name)
  const message = await fresh().serialize({ name: 'Zoë' }, person)
  assert.equal(message.contentType, `application/json+${made.id}`)
  assert.deepEqual(await fresh().deserialize(message), { name: 'Zoë' })
})

test('typed errors', async () => {
  const client = azureClient(registry)
  const known = { groupName: await newGroup('Avro'), name: 'n.R', format: 'Avro', definition: first }
  await client.registerSchema(known)
  const missing = { name: 'RestError', statusCode: 404, code: 'ItemNotFound' }
  const invalid = { name: 'RestError', statusCode: 400, code: 'InvalidRequest' }
  await assert.rejects(client.getSchema('0'.repeat(32)), missing)
  await assert.rejects(client.getSchema('n.R', known.groupName, 2), missing)
  await assert.rejects(client.getSchemaProperties({ ...known, definition: second }), missing)
  await assert.rejects(client.registerSchema({ ...known, groupName: 'nowhere' }), missing)
  await assert.rejects(client.getSchema('no-id'), invalid)
  await assert.rejects(client.registerSchema({ ...known, definition: '{"type":"nothing"}' }), invalid)
  await assert.rejects(client.registerSchema({ ...known, format: 'Json', definition: person }), { statusCode: 415, code: 'InvalidSchemaType' })
})
