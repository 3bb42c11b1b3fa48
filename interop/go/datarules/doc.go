// Package datarules tests Stempel's data rules and encryption against those of Confluent's Python serializers.
package datarules
