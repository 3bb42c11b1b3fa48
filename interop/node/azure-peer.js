// Azure's JavaScript serializers, driven by ../go/vendors, which describes the requests.
const readline = require('node:readline')
const { AvroSerializer } = require('@azure/schema-registry-avro')
const { JsonSchemaSerializer } = require('@azure/schema-registry-json')
const { azureClient } = require('./azure')

/**
 * @typedef {{value?: object, data?: string, contentType?: string, error?: string}} Answer
 * @typedef {Answer & Record<'action' | 'url' | 'certificate' | 'group' | 'name' | 'format' | 'schema', string>} Request
 * @type {(request: Request) => Promise<Answer>}
 */
async function handle(request) {
  const client = azureClient(request)
  const groupName = request.group
  const isAvro = request.format === 'AVRO'
  const serializer = isAvro ? new AvroSerializer(client, { groupName, autoRegisterSchemas: true }) : new JsonSchemaSerializer(client, { groupName })
  if (request.action === 'read') {
    return { value: await serializer.deserialize({ data: Buffer.from(request.data, 'base64'), contentType: request.contentType }) }
  }
  // The JSON serializer only looks up.
  if (!isAvro) await client.registerSchema({ groupName, name: request.name, format: 'Json', definition: request.schema })
  const { data, contentType } = await serializer.serialize(request.value, request.schema)
  return { data: Buffer.from(data).toString('base64'), contentType }
}

async function main() {
  for await (const line of readline.createInterface(process.stdin)) {
    const answer = await handle(JSON.parse(line)).catch(error => ({ error: `${error.name} ${error.code}: ${error.message}` }))
    console.log(JSON.stringify(answer))
  }
}

main()
