package main

import _ "embed"

// Each release of a program carries the schema that it was built with.
var (
	//go:embed order_v1.avsc
	schemaV1 string
	//go:embed order_v2.avsc
	schemaV2 string
	//go:embed order_v3.avsc
	schemaV3 string
)

type orderV1 struct {
	ID   int64  `avro:"id"`
	Item string `avro:"item"`
}

type orderV2 struct {
	ID       int64  `avro:"id"`
	Item     string `avro:"item"`
	Quantity int32  `avro:"quantity"`
}

type orderV3 struct {
	ID       int64  `avro:"id"`
	Item     string `avro:"item"`
	Quantity int32  `avro:"quantity"`
	Address  string `avro:"address"`
}
