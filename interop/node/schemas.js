const fs = require('node:fs')
const path = require('node:path')

/** @type {(file: string) => string} */
const read = file => fs.readFileSync(path.join(__dirname, '../schemas', file), 'utf8')

/** @type {(...fields: object[]) => string} */
const record = (...fields) => JSON.stringify({ type: 'record', name: 'R', namespace: 'n', fields: [{ name: 'a', type: 'int' }, ...fields] })

/** @type {(name: string, subject?: string) => {name: string, subject: string, version: number}} */
const reference = (name, subject = name) => ({ name, subject, version: 1 })

/** Each format's files, each after those that it refers to. */
const files = {
  AVRO: [
    { file: 'money.avsc' },
    { file: 'customer.avsc', references: [reference('shop.Money', 'money.avsc')] },
    { file: 'order.avsc', references: [reference('shop.Customer', 'customer.avsc')] },
  ],
  JSON: [
    { file: 'money.json' },
    { file: 'customer.json', references: [reference('money.json')] },
    { file: 'order.json', references: [reference('customer.json')] },
  ],
  PROTOBUF: [{ file: 'shop/money.proto' }, { file: 'shop/customer.proto', references: [reference('shop/money.proto')] }],
}

module.exports = {
  read,
  reference,
  files,
  first: record(),
  second: record({ name: 'b', type: 'int', default: 0 }),
  breaking: record({ name: 'c', type: 'int' }),
  order: { id: 7, customer: { name: 'Zoë', credit: { currency: 'EUR', cents: 250 } }, tags: ['gift'], note: null },
}
