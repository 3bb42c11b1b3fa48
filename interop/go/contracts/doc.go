// Package contracts tests `stempel verify` on topics of a real Kafka broker.
package contracts
