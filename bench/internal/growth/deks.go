package growth

import "github.com/stempel-registry/stempel/client"

const (
	keks = "/dek-registry/v1/keks"
	deks = keks + "/main/deks"
)

// fillDEKs gives many subjects one DEK each, and the first as many versions.
func fillDEKs(s *stage) {
	s.send("POST "+keks, `{"name":"main","kmsType":"local-kms","kmsKeyId":"main"}`)
	s.importRecords(2*s.size-1, func(n int) client.Record {
		key := client.RecordKey{Kind: client.DEKKind, KEK: "main", Algorithm: "AES256_GCM", Subject: catalogued(n), Version: 1}
		if n >= s.size {
			key.Subject, key.Version = catalogued(0), 2+n-s.size
		}
		return client.Record{RecordKey: key, EncryptionKey: &client.EncryptionKeyRecord{EncryptedKeyMaterial: []byte("wrapped")}}
	})
}

var manyDEKs = scene{1000, "subjects with a DEK, and versions of one", fillDEKs, []job{
	{"All KEKs", 1, plain, func(s *stage) { s.lists(keks, 1) }},
	{"The KEKs of a prefix", 1, plain, func(s *stage) { s.lists(keks+"?subjectPrefix=none", 0) }},
	{"A KEK's subjects", 10, plain, func(s *stage) { s.lists(deks, s.size) }},
	{"A DEK's versions", 10, plain, func(s *stage) { s.lists(deks+"/"+catalogued(0)+"/versions", s.size) }},
	{"The latest DEK", 1, plain, func(s *stage) {
		s.want("the version", read[struct{ Version int }](s, s.get(deks+"/"+catalogued(0)+"/versions/latest")).Version, s.size)
	}},
	{"Create a DEK, and delete it softly and for good", 1, plain, func(s *stage) {
		s.holds(s.send("POST "+deks, `{"subject":"passing","encryptedKeyMaterial":"a2V5"}`), "a2V5")
		s.send("DELETE "+deks+"/passing", "")
		s.send("DELETE "+deks+"/passing?permanent=true", "")
	}},
}}
