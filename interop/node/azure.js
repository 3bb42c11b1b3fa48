const fs = require('node:fs')
const { SchemaRegistryClient } = require('@azure/schema-registry')

/**
 * Azure's client, with a fixed token, for a test's server.
 * @param {{url: string, certificate: string, token?: string}} registry
 * @param {{apiVersion?: string}} options
 * @param {typeof SchemaRegistryClient} Client
 * @returns {SchemaRegistryClient}
 */
function azureClient({ url, certificate, token = 'dummy' }, options = {}, Client = SchemaRegistryClient) {
  const fixedToken = { getToken: async () => ({ token, expiresOnTimestamp: Date.now() + 3_600_000 }) }
  return new Client(url, fixedToken, { tlsOptions: { ca: fs.readFileSync(certificate) }, retryOptions: { maxRetries: 0 }, ...options })
}

module.exports = { azureClient }
