// Package vendors tests the Confluent, Glue and Azure APIs together, with each vendor's own serializers.
package vendors
