const fs = require('node:fs')
const { SchemaRegistryClient } = require('@azure/schema-registry')

const fixedToken = { getToken: async () => ({ token: 'dummy', expiresOnTimestamp: Date.now() + 3_600_000 }) }

/**
 * Azure's client, with a dummy token, for a test's server.
 * @param {{url: string, certificate: string}} registry
 * @param {{apiVersion?: string}} options
 * @param {typeof SchemaRegistryClient} Client
 * @returns {SchemaRegistryClient}
 */
function azureClient({ url, certificate }, options = {}, Client = SchemaRegistryClient) {
  return new Client(url, fixedToken, { tlsOptions: { ca: fs.readFileSync(certificate) }, retryOptions: { maxRetries: 0 }, ...options })
}

module.exports = { azureClient }
