// KafkaJS's client. Reads go through a second client, since each caches what it wrote.
const assert = require('node:assert/strict')
const { test } = require('node:test')
const { SchemaRegistry, COMPATIBILITY } = require('@kafkajs/confluent-schema-registry')
const { serve } = require('./registry')
const { read, files, first, second, breaking, order } = require('./schemas')

const registry = serve()
const fresh = () => new SchemaRegistry({ host: registry.url, retry: { retries: 0 } })
const avro = schema => ({ type: 'AVRO', schema })
const plain = value => JSON.parse(JSON.stringify(value))

test('lookup after register, and latest', async () => {
  const { id } = await fresh().register(avro(first))
  assert.equal(await fresh().getRegistryIdBySchema('n.R', avro(first)), id)
  const newest = await fresh().register(avro(second))
  assert.equal(await fresh().getLatestSchemaId('n.R'), newest.id)
  assert.equal(await fresh().getRegistryId('n.R', 1), id)
  const data = await fresh().encode(id, { a: 1 })
  assert.deepEqual(plain(await fresh().decode(data, { AVRO: { readerSchema: JSON.parse(second) } })), { a: 1, b: 0 })
})

// The client takes a 404 for a subject's config to mean that it may set the level.
test('config', async () => {
  await fresh().register(avro(first), { subject: 'full', compatibility: COMPATIBILITY.FULL })
  await assert.rejects(fresh().register(avro(second), { subject: 'full' }), /BACKWARD != FULL/)
})

test('contexts', async () => {
  const { id } = await fresh().register(avro(first), { subject: ':.team:things' })
  assert.equal(await fresh().getLatestSchemaId(':.team:things'), id)
  await assert.rejects(fresh().getLatestSchemaId(':.other:things'), { status: 404 })
})

test('typed errors', async () => {
  await fresh().register(avro(first), { subject: 'errors' })
  await assert.rejects(fresh().getRegistryIdBySchema('errors', avro(second)), { name: 'ConfluentSchemaRegistryError' })
  await assert.rejects(fresh().register(avro(breaking), { subject: 'errors' }), { status: 409, message: /READER_FIELD_MISSING_DEFAULT_VALUE/ })
  await assert.rejects(fresh().getSchema(999999), { status: 404 })
})

for (const [type, value] of [
  ['AVRO', order],
  ['JSON', order],
  ['PROTOBUF', { name: 'Zoë', credit: { currency: 'EUR', cents: 250 } }],
]) {
  test(`${type} with references`, async () => {
    let id
    for (const { file, references } of files[type]) {
      // This client finds a JSON reference by its $id alone.
      const schema = type === 'JSON' ? JSON.stringify({ $id: file, ...JSON.parse(read(file)) }) : read(file)
      id = (await fresh().register({ type, schema, references }, { subject: file })).id
    }
    const got = plain(await fresh().decode(await fresh().encode(id, value)))
    // Protobuf's JSON form quotes 64-bit integers.
    if (type === 'PROTOBUF') got.credit.cents = Number(got.credit.cents)
    assert.deepEqual(got, value)
  })
}
