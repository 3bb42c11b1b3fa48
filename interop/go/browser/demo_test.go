package browser

import (
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// Long names have no place where a line could break.
var (
	longWord    = strings.Repeat("Grensoverschrijdend", 8)
	longSubject = strings.Repeat("arbeidsongeschiktheidsverzekering", 7) + "-value"
)

const (
	money = `{"type": "record", "name": "Money", "namespace": "shop", "doc": "An amount in one currency.", "fields": [
  {"name": "cents", "type": "long", "doc": "In the currency's smallest unit."},
  {"name": "currency", "type": {"type": "enum", "name": "Currency", "symbols": ["EUR", "GBP", "USD"], "default": "EUR"}}]}`
	address = `{"type": "record", "name": "Address", "namespace": "shop", "doc": "Where a parcel or a letter goes.", "fields": [
  {"name": "street", "type": "string", "confluent:tags": ["PII"]},
  {"name": "postcode", "type": "string", "confluent:tags": ["PII"]},
  {"name": "country", "type": "string", "default": "NL", "doc": "ISO 3166, two letters."}]}`
	shipment = `syntax = "proto3";

package shop;

import "google/protobuf/timestamp.proto";

// A parcel on its way to a customer.
message Shipment {
  string order_id = 1;
  // What the carrier prints on the label.
  string tracking_code = 2;
  google.protobuf.Timestamp sent_at = 3;
  repeated Scan scans = 4;

  message Scan {
    string depot = 1;
    bool damaged = 2;
  }
}
`
	review = `{"title": "Review", "description": "What a customer thinks of a product.", "type": "object", "additionalProperties": false,
  "required": ["sku", "stars"], "properties": {
  "sku": {"type": "string"},
  "stars": {"type": "integer", "minimum": 1, "maximum": 5},
  "author": {"type": "string", "description": "Shown beside the text.", "confluent:tags": ["PII"]}}}`

	couponField  = `{"name": "coupon", "type": ["null", "string"], "default": null, "doc": "The code that the customer entered."}`
	channelField = `{"name": "channel", "type": {"type": "enum", "name": "Channel", "symbols": ["WEB", "APP", "STORE"]}, "default": "WEB"}`
)

// record is an Avro record with a field a line.
func record(name, doc string, fields ...string) string {
	return `{"type": "record", "name": "` + name + `", "doc": "` + doc + `", "fields": [` + "\n  " + strings.Join(fields, ",\n  ") + "\n]}"
}

func order(quantityType string, more ...string) string {
	return record("shop.Order", "An order, sent once its payment has started.", append([]string{
		`{"name": "order_id", "type": {"type": "string", "logicalType": "uuid"}}`,
		`{"name": "placed_at", "type": {"type": "long", "logicalType": "timestamp-millis"}}`,
		`{"name": "email", "type": "string", "doc": "Where the receipt goes.", "confluent:tags": ["PII"]}`,
		`{"name": "lines", "type": {"type": "array", "items": {"type": "record", "name": "Line", "fields": [
    {"name": "sku", "type": "string"}, {"name": "quantity", "type": "` + quantityType + `", "default": 1}, {"name": "price", "type": "shop.Money"}]}}}`,
		`{"name": "ship_to", "type": "shop.Address"}`,
	}, more...)...)
}

func longRecord(fieldType string, more ...string) string {
	return record(longWord, longWord, append([]string{
		`{"name": "` + longWord + `", "type": "` + fieldType + `", "doc": "` + longWord + `", "confluent:tags": ["` + longWord + `"]}`,
		`{"name": "price", "type": "shop.Money"}`,
	}, more...)...)
}

func ownedBy(owner, contact string) *schema.Metadata {
	return &schema.Metadata{Properties: map[string]string{"stempel:owner": owner, "stempel:contact": contact, "stempel:freshness": "15m"}}
}

func condition(name, doc, expression string) *schema.RuleSet {
	return &schema.RuleSet{DomainRules: []schema.DataRule{{Name: name, Doc: doc, Kind: "CONDITION", Mode: "WRITE", Type: "CEL", Expr: expression}}}
}

// avroString is a string as Avro writes it.
func avroString(text string) string { return string(binary.AppendVarint(nil, int64(len(text)))) + text }

// framed is a message in Confluent's framing, as hex.
func framed(id int, payload string) string {
	return hex.EncodeToString(append(binary.BigEndian.AppendUint32([]byte{0}, uint32(id)), payload...))
}

// furnishDemo fills the registry with a small shop, and gives a message of an ordinary subject and of one with long names.
func (s *site) furnishDemo() (orderMessage, longMessage string) {
	anouk, pipeline := s.client(s.newKey("anouk", "owner:*")), s.client(s.newKey("release-pipeline", "writer:*"))
	s.newKey("warehouse", "reader:orders-*", "reader:shop.*", "writer:shipments-*")
	usesMoney := schema.Reference{Name: "shop.Money", Subject: "shop.Money", Version: 1}
	shared := []schema.Reference{usesMoney, {Name: "shop.Address", Subject: "shop.Address", Version: 1}}

	s.register(anouk, "shop.Money", client.Content{Text: money, Metadata: ownedBy("platform", "#platform")})
	s.register(anouk, "shop.Address", client.Content{Text: address, Metadata: ownedBy("platform", "#platform")})
	orderID := s.register(anouk, "orders-value", client.Content{
		Text: order("int"), References: shared, Metadata: ownedBy("checkout", "checkout@example.com"),
		RuleSet: condition("has-lines", "An order is never empty.", "size(message.lines) > 0"),
	})
	s.register(pipeline, "orders-value", client.Content{Text: order("int", couponField), References: shared})
	s.register(pipeline, "orders-value", client.Content{Text: order("long", couponField, channelField), References: shared})
	s.register(pipeline, "orders-key", client.Content{Text: `"string"`})
	s.register(anouk, ":.finance:refunds-value", client.Content{Text: record("Refund", "Money that goes back.", `{"name": "order_id", "type": "string"}`)})
	s.register(pipeline, "invoices-value", client.Content{
		Text:       record("Invoice", "What a customer owes.", `{"name": "total", "type": "shop.Money"}`, `{"name": "bill_to", "type": "shop.Address"}`),
		References: shared, Metadata: ownedBy("billing", "billing@example.com"),
	})
	s.register(pipeline, "shipments-value", client.Content{Format: schema.Protobuf, Text: shipment, Metadata: ownedBy("warehouse", "#warehouse")})
	s.register(pipeline, "reviews-value", client.Content{Format: schema.JSON, Text: review, Metadata: ownedBy("storefront", "#storefront")})
	s.register(anouk, "wishlists-value", client.Content{Text: record("Wish", "No longer sent.", `{"name": "sku", "type": "string"}`)})
	s.delete("wishlists-value")

	longAuthor := s.client(s.newKey(longWord[:64], "owner:"+longSubject, "reader:*"))
	long := client.Content{
		Text: longRecord("string"), References: []schema.Reference{usesMoney}, Metadata: ownedBy(longWord, longWord),
		RuleSet: condition(longWord[:64], longWord, "message."+longWord+" != ''"),
	}
	longID := s.register(longAuthor, longSubject, long)
	long.Text = longRecord("string", `{"name": "`+longWord+`2", "type": "string", "default": "`+longWord+`"}`)
	s.register(longAuthor, longSubject, long)

	const euros = "\xce\x26\x00" // 2471 cents
	orderMessage = framed(orderID, avroString("7f1b0c52-3c1e-4a7e-9d55-0b8f6f1c2a90")+string(binary.AppendVarint(nil, 1767225600000))+avroString("femke@example.com")+
		"\x02"+avroString("KAAS-48")+"\x04"+euros+"\x00"+avroString("Markt 1")+avroString("2801 JG")+avroString("NL"))
	return orderMessage, framed(longID, avroString(longWord)+euros)
}
