// Confluent's JavaScript client. Reads go through a second client, since each caches what it wrote.
const assert = require('node:assert/strict')
const { test } = require('node:test')
const { create, createFileRegistry, fromBinary, toBinary } = require('@bufbuild/protobuf')
const { FileDescriptorProtoSchema } = require('@bufbuild/protobuf/wkt')
const confluent = require('@confluentinc/schemaregistry')
const { serve } = require('./registry')
const { read, files, first, second, breaking, order } = require('./schemas')

const { SchemaRegistryClient, SerdeType, RestError } = confluent
const registry = serve()
const fresh = (path = '') => new SchemaRegistryClient({ baseURLs: [registry.url + path] })
const plain = value => JSON.parse(JSON.stringify(value))
const refused = (call, status, errorCode) =>
  assert.rejects(call, error => {
    assert.ok(error instanceof RestError, error)
    assert.deepEqual([error.status, error.errorCode], [status, errorCode])
    return true
  })

// This client parses Avro references outermost first, so it can follow one level only: a customer, not an order.
async function registerCustomer(schemaType, topic) {
  const needed = files[schemaType].slice(0, 2)
  for (const entry of needed) {
    const subject = entry === needed.at(-1) ? `${topic}-value` : entry.file
    await fresh().register(subject, { schemaType, schema: read(entry.file), references: entry.references }, false)
  }
}

test('lookup after register, and latest', async () => {
  const made = await fresh().registerFullResponse('things', { schema: first, metadata: { properties: { major: '1' } } }, false)
  assert.equal(await fresh().getId('things', { schema: first, metadata: { properties: { major: '1' } } }, false), made.id)
  assert.equal((await fresh().getBySubjectAndId('things', made.id)).schema, first)
  assert.equal((await fresh().getByGuid(made.guid)).schema, first)
  const newest = await fresh().register('things', { schema: second, metadata: { properties: { major: '2' } } }, false)
  assert.equal((await fresh().getLatestSchemaMetadata('things')).id, newest)
  assert.equal((await fresh().getLatestWithMetadata('things', { major: '1' }, true)).id, made.id)
  assert.deepEqual(await fresh().getAllVersions('things'), [1, 2])
})

test('normalize', async () => {
  const id = await fresh().register('normal', { schemaType: 'JSON', schema: '{"type":"string","title":"T"}' }, true)
  assert.equal(await fresh().getId('normal', { schemaType: 'JSON', schema: '{"title":"T","type":"string"}' }, true), id)
})

test('contexts', async () => {
  const id = await fresh().register(':.team:own', { schema: first }, false)
  assert.equal((await fresh().getBySubjectAndId(':.team:own', id)).schema, first)
  assert.equal((await fresh('/contexts/.team').getLatestSchemaMetadata('own')).id, id)
  await refused(fresh().getAllVersions('own'), 404, 40401)
})

test('deletes', async () => {
  for (const schema of [first, second]) await fresh().register('doomed', { schema }, false)
  assert.equal(await fresh().deleteSubjectVersion('doomed', 1, false), 1)
  assert.equal(await fresh().getVersion('doomed', { schema: first }, false, true), 1)
  assert.deepEqual(await fresh().deleteSubject('doomed', false), [2])
  assert.ok(!(await fresh().getAllSubjects()).includes('doomed'))
  assert.deepEqual(await fresh().deleteSubject('doomed', true), [1, 2])
})

test('config', async () => {
  await fresh().register('set', { schema: first }, false)
  assert.equal((await fresh().getDefaultConfig()).compatibilityLevel, 'BACKWARD')
  assert.equal(await fresh().testSubjectCompatibility('set', { schema: second }), true)
  assert.equal(await fresh().testCompatibility('set', 1, { schema: breaking }), false)
  await fresh().updateCompatibility('set', 'NONE')
  assert.equal(await fresh().getCompatibility('set'), 'NONE')
  await fresh().updateConfig('set', { compatibility: 'FULL', normalize: true })
  assert.deepEqual(await fresh().getConfig('set'), { compatibilityLevel: 'FULL', normalize: true })
})

test('typed errors', async () => {
  await fresh().register('errors', { schema: first }, false)
  await refused(fresh().getSchemaMetadata('errors', 9, false), 404, 40402)
  await refused(fresh().getId('errors', { schema: second }, false), 404, 40403)
  await refused(fresh().register('errors', { schema: '{' }, false), 422, 42201)
  await assert.rejects(fresh().register('errors', { schema: breaking }, false), { status: 409, message: /READER_FIELD_MISSING_DEFAULT_VALUE/ })
})

for (const [framing, schemaIdSerializer] of [
  ['prefix', confluent.PrefixSchemaIdSerializer],
  ['header', confluent.HeaderSchemaIdSerializer],
]) {
  for (const [schemaType, Serializer, Deserializer] of [
    ['AVRO', confluent.AvroSerializer, confluent.AvroDeserializer],
    ['JSON', confluent.JsonSerializer, confluent.JsonDeserializer],
  ]) {
    test(`${schemaType} with references, id in the ${framing}`, async () => {
      const topic = `${schemaType}-${framing}`
      await registerCustomer(schemaType, topic)
      const headers = {}
      const serializer = new Serializer(fresh(), SerdeType.VALUE, { useLatestVersion: true, validate: true, schemaIdSerializer })
      const data = await serializer.serialize(topic, order.customer, headers)
      assert.equal('__value_schema_id' in headers, framing === 'header')
      assert.deepEqual(plain(await new Deserializer(fresh(), SerdeType.VALUE, { validate: true }).deserialize(topic, data, headers)), order.customer)
    })
  }

  test(`PROTOBUF with references, id in the ${framing}`, async () => {
    // The descriptors that generated code would hold come from the registry.
    await registerCustomer('PROTOBUF', 'source')
    const descriptor = async subject => {
      const { schema } = await fresh().getLatestSchemaMetadata(subject, 'serialized')
      return fromBinary(FileDescriptorProtoSchema, Buffer.from(schema, 'base64'))
    }
    const money = { ...(await descriptor('shop/money.proto')), name: 'shop/money.proto' }
    const customer = { ...(await descriptor('source-value')), name: 'shop/customer.proto' }
    const Customer = createFileRegistry(customer, () => money).getMessage('shop.Customer')

    const serializer = new confluent.ProtobufSerializer(fresh(), SerdeType.VALUE, { autoRegisterSchemas: true, schemaIdSerializer })
    serializer.registry.add(Customer)
    const headers = {}
    const sent = create(Customer, { name: 'Zoë', credit: { cents: 250n } })
    const data = await serializer.serialize(framing, sent, headers)
    const got = await new confluent.ProtobufDeserializer(fresh(), SerdeType.VALUE, {}).deserialize(framing, data, headers)
    assert.deepEqual(toBinary(Customer, got), toBinary(Customer, sent))
    assert.equal((await fresh().getLatestSchemaMetadata('shop/money.proto')).version, 1)
  })
}
