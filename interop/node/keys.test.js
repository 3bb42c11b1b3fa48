// Each client shows a key through its usual settings, and throws its usual error for a refusal.
const assert = require('node:assert/strict')
const { execFileSync } = require('node:child_process')
const { test } = require('node:test')
const { SchemaRegistryClient, RestError } = require('@confluentinc/schemaregistry')
const { SchemaRegistry } = require('@kafkajs/confluent-schema-registry')
const { azureClient } = require('./azure')
const { serve } = require('./registry')
const { first } = require('./schemas')

const adminKey = 'the-admin-key-of-a-test'
const registry = serve({ adminKey })
const secure = serve({ adminKey, tls: true })

function createKey({ url, certificate }, name) {
  const command = ['key', 'create', name, '--grant', 'writer:orders-*', '--url', url, '--token', adminKey]
  return execFileSync(process.env.INTEROP_STEMPEL, command, { encoding: 'utf8', stdio: 'pipe', env: { SSL_CERT_FILE: certificate } }).trim()
}

for (const [name, settings] of Object.entries({
  basic: secret => ({ basicAuthCredentials: { credentialsSource: 'USER_INFO', userInfo: `basic:${secret}` } }),
  // Only Confluent Cloud reads the last two.
  bearer: token => ({ bearerAuthCredentials: { credentialsSource: 'STATIC_TOKEN', token, logicalCluster: 'unused', identityPoolId: 'unused' } }),
})) {
  test(`Confluent's client, ${name}`, async () => {
    const client = secret => new SchemaRegistryClient({ baseURLs: [registry.url], ...settings(secret) })
    const refused = (call, status, errorCode) =>
      assert.rejects(call, error => {
        assert.ok(error instanceof RestError, error)
        assert.deepEqual([error.status, error.errorCode], [status, errorCode])
        return true
      })
    const secret = createKey(registry, name)
    const id = await client(secret).register(`orders-${name}`, { schema: first })
    assert.equal((await client(secret).getLatestSchemaMetadata(`orders-${name}`)).id, id)
    await refused(client(secret).register('wages', { schema: first }), 403, 40301)
    await refused(client(secret).deleteSubject(`orders-${name}`), 403, 40301)
    await refused(client('wrong').getAllSubjects(), 401, 401)
  })
}

test("KafkaJS's client", async () => {
  const client = password => new SchemaRegistry({ host: registry.url, auth: { username: 'kafkajs', password }, retry: { retries: 0 } })
  const secret = createKey(registry, 'kafkajs')
  // After a first version, this client sets the subject's level unless it is told not to.
  const register = subject => client(secret).register({ type: 'AVRO', schema: first }, { subject, updateConfig: false })
  const { id } = await register('orders-kafkajs')
  assert.equal(await client(secret).getLatestSchemaId('orders-kafkajs'), id)
  await assert.rejects(register('wages'), { name: 'ResponseError', status: 403 })
  await assert.rejects(client('wrong').getSchema(id), { name: 'ResponseError', status: 401 })
})

test("Azure's client", async () => {
  const client = azureClient({ ...secure, token: createKey(secure, 'azure') })
  const register = name => client.registerSchema({ groupName: 'default-registry', name, format: 'Avro', definition: first })
  const { id } = await register('orders-azure')
  assert.equal((await client.getSchema(id)).definition, first)
  await assert.rejects(register('wages'), { name: 'RestError', statusCode: 403 })
  await assert.rejects(azureClient({ ...secure, token: 'wrong' }).getSchema(id), { name: 'RestError', statusCode: 401 })
})
