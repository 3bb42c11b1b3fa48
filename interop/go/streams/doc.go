// Package streams tests Stempel's serializers against Confluent's, through a real Kafka broker.
package streams
