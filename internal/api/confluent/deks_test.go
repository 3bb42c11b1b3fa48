package confluent_test

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
)

const keksPath = "/dek-registry/v1/keks"

// askKeys runs lines of "METHOD PATH BODY => STATUS PART", where ~ is the KEKs' path.
func askKeys(t *testing.T, s *servertest.Server, script string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(script)) {
		request, wanted, _ := strings.Cut(strings.TrimSpace(line), " => ")
		method, request, _ := strings.Cut(request, " ")
		path, body, _ := strings.Cut(request, " ")
		wantedStatus, part, _ := strings.Cut(wanted, " ")
		status, answer := s.Send(method, strings.Replace(path, "~", keksPath, 1), body)
		if strconv.Itoa(status) != wantedStatus || !strings.Contains(answer, part) {
			t.Errorf("%s\ngot %d %s", strings.TrimSpace(line), status, answer)
		}
	}
}

func TestTheLifeOfKeys(t *testing.T) {
	s := servertest.Start(t)
	askKeys(t, s, `
		POST ~ {"name":"k","kmsType":"AWS","kmsKeyId":"arn:aws:kms:x"} => 200 {"name":"k","kmsType":"aws-kms","kmsKeyId":"arn:aws:kms:x","kmsProps":{},"shared":false,"ts":
		POST ~ {"name":"k","kmsType":"AWS","kmsKeyId":"arn:aws:kms:x"} => 409 40971
		POST ~ {"name":"1k","kmsType":"t","kmsKeyId":"x"} => 422 42271
		POST ~ {"name":"g","kmsType":"gcp-kms","kmsKeyId":"x"} => 422 projects/
		POST ~ {"name":"g","kmsKeyId":"x"} => 422 kmsType
		POST ~ {"name":"g","kmsType":"t","kmsKeyId":"x","shared":true} => 422 Shared KEKs are not supported
		PUT ~/k {"shared":true} => 422 Shared KEKs are not supported
		PUT ~/k {"doc":"d","kmsProps":{"a":"b"},"kmsKeyId":"other"} => 200 "kmsKeyId":"arn:aws:kms:x","kmsProps":{"a":"b"},"doc":"d"
		PUT ~/k {"doc":null} => 200 {"a":"b"},"shared"
		POST ~/k/test => 422 42271
		POST ~/none/deks/s {"encryptedKeyMaterial":"b25l"} => 404 40470
		POST ~/k/deks/s {} => 422 encryptedKeyMaterial
		POST ~/k/deks/s {"encryptedKeyMaterial":"?"} => 422 base64
		POST ~/k/deks/s {"encryptedKeyMaterial":"b25l","version":0} => 422 42202
		POST ~/k/deks/s {"encryptedKeyMaterial":"b25l","algorithm":"DES"} => 422 42271
		POST ~/k/deks {"encryptedKeyMaterial":"b25l"} => 422 subject
		POST ~/k/deks {"subject":"s","encryptedKeyMaterial":"b25l"} => 200 {"kekName":"k","subject":"s","version":1,"algorithm":"AES256_GCM","encryptedKeyMaterial":"b25l","ts":
		POST ~/k/deks/s {"encryptedKeyMaterial":"b25l"} => 409 40971
		POST ~/k/deks/s {"encryptedKeyMaterial":"dHdv","version":256} => 200
		POST /contexts/dev~/k/deks/s {"encryptedKeyMaterial":"c2l2","algorithm":"AES256_SIV"} => 200 ":.dev:s"
		GET ~/k/deks/s => 200 b25l
		GET ~/k/deks/s/versions/-1 => 200 dHdv
		GET ~/k/deks/s/versions => 200 [1,256]
		GET ~/k/deks/:.dev:s => 404 40470
		GET ~/k/deks => 200 [":.dev:s","s"]
		GET ~?subjectPrefix=t&subjectPrefix=:.dev: => 200 ["k"]
		GET ~?subjectPrefix=t => 200 []
		PUT /config/t {"alias":"u","aliasForDeks":"s"} => 200
		GET ~/k/deks/t => 200 b25l
		PUT /config/u {"alias":"s"} => 200
		POST ~/k/deks/u {"encryptedKeyMaterial":"dHdv"} => 409 40971
		DELETE ~/k => 422 42272
		DELETE ~/k/deks/s/versions/256 => 204
		DELETE ~/k/deks/s?permanent=true => 404 40471
		GET ~/k/deks/s/versions/latest => 200 b25l
		GET ~/k/deks/s/versions/latest?deleted=True => 200 "deleted":true
		POST ~/k/deks/s {"encryptedKeyMaterial":"bmV3","version":256} => 409 soft-deleted
		POST ~/k/deks/s {"encryptedKeyMaterial":"dHdv","version":256} => 200
		POST ~/k/deks/s?rewrap=true {"encryptedKeyMaterial":"bmV3"} => 200 bmV3
		DELETE ~/k/deks/:.dev:s?algorithm=AES256_SIV => 204
		DELETE ~/k/deks/s => 204
		DELETE ~/k/deks/s => 204
		DELETE ~/k => 204
		GET ~ => 200 []
		POST ~/k/deks/s/undelete => 404 40472
		DELETE ~/k?permanent=true => 422 42272
		POST ~/k/undelete => 204
		POST ~/k/deks/s/versions/1/undelete => 204`)
	s.Restart()
	_, file := s.Send("GET", "/stempel/v1/backup", "")
	restored := servertest.Start(t)
	if status, answer := restored.Send("POST", "/stempel/v1/restore", file); status != 200 {
		t.Fatal(answer)
	}
	if status, answer := restored.Send("POST", "/stempel/v1/restore", file); status != 409 {
		t.Fatal(answer)
	}
	askKeys(t, restored, `
		GET ~/k/deks/s/versions => 200 [1]
		GET /stempel/v1/export => 200 "encryptedKeyMaterial":"bmV3","formerKeyMaterial":["b25l"]
		GET /stempel/v1/audit => 200 dek.rewrapped
		GET /stempel/v1/changes?since=1 => 200
		POST /stempel/v1/import {"records":[{"kind":"dek","kek":"k","subject":"s","version":1,"removed":true}]} => 200 must be soft-deleted
		POST /stempel/v1/import {"records":[{"kind":"kek","kek":"k","replace":true,"encryptionKey":{"kmsType":"t","kmsKeyId":"y"}}]} => 200 another key
		PUT /stempel/v1/migration {"closed":true} => 200
		POST ~/k/deks/new {"encryptedKeyMaterial":"b25l"} => 422 42205
		PUT /stempel/v1/migration {"closed":false} => 200
		DELETE ~/k/deks/s => 204
		DELETE ~/k/deks/s?permanent=true => 204
		DELETE ~/k/deks/:.dev:s/versions/1?algorithm=AES256_SIV&permanent=true => 204
		DELETE ~/k?permanent=true => 404 40471
		DELETE ~/k => 204
		DELETE ~/k?permanent=true => 204
		GET ~?deleted=true => 200 []`)
	if _, log := restored.Send("GET", "/stempel/v1/audit", ""); strings.Contains(log, "b25l") || strings.Contains(log, "bmV3") || strings.Contains(log, "kmsProps") {
		t.Errorf("the audit log tells too much: %s", log)
	}
}

func encrypting(params string) string {
	return `{"schema":"\"string\"","ruleSet":{"domainRules":[{"name":"e","type":"ENCRYPT","tags":["PII"],"params":{` + params + `}}]}}`
}

func TestARuleGetsItsKEKName(t *testing.T) {
	rule := encrypting(`"encrypt.kms.key.id":"arn:aws:kms:eu:1:key/a.b"`)
	askKeys(t, servertest.Start(t), `
		POST /subjects/s/versions `+rule+` => 200
		GET /subjects/s/versions/1 => 200 "encrypt.kek.name":"aws-kms-eu-1-key-a-b"
		GET /subjects/s/versions/1 => 200 "encrypt.kms.type":"aws-kms"
		POST /subjects/s `+rule+` => 200 "version":1
		POST /stempel/v1/import {"records":[{"kind":"version","subject":"i","version":1,"schema":`+rule+`}]} => 200 "changed":1
		GET /subjects/i/versions/1 => 200 "params":{"encrypt.kms.key.id":"arn:aws:kms:eu:1:key/a.b"}`)
}

func TestTeamsKeepTheirKeysApart(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	producer, reader := s.As(s.NewKey("producer", "writer:orders-*")), s.As(s.NewKey("reader", "reader:orders-value"))
	owner, other := s.As(s.NewKey("owner", "owner:orders-*")), s.As(s.NewKey("other", "owner:wages-*"))
	askKeys(t, producer, `
		POST ~ {"name":"k","kmsType":"t","kmsKeyId":"x"} => 200
		POST ~/k/deks/orders-value {"encryptedKeyMaterial":"b25l"} => 200
		POST ~/k/deks/wages-value {"encryptedKeyMaterial":"b25l"} => 403
		POST ~/k/deks/orders-value?rewrap=true {"encryptedKeyMaterial":"dHdv"} => 403
		POST ~/k/deks/orders-value {"encryptedKeyMaterial":"b25l","deleted":true} => 409
		POST ~ {"name":"k","kmsType":"t","kmsKeyId":"x","deleted":true} => 409`)
	askKeys(t, reader, `
		GET ~/k => 200
		GET ~/k/deks/orders-value => 200 b25l`)
	askKeys(t, owner, `PUT ~/k {"doc":"ours"} => 200`)
	askKeys(t, s, `
		POST ~ {"name":"forAll","kmsType":"t","kmsKeyId":"y"} => 200
		PUT /config/wages-alias {"aliasForDeks":"orders-value"} => 200`)
	askKeys(t, other, `
		POST /subjects/wages-a/versions `+encrypting(`"encrypt.kek.name":"k"`)+` => 200
		GET ~ => 200 []
		POST ~/k/deks/wages-a {"encryptedKeyMaterial":"dHdv"} => 404
		POST /subjects/wages-b/versions `+encrypting(`"encrypt.kek.name":"forAll"`)+` => 200
		POST /subjects/wages-c/versions `+encrypting(`"encrypt.kek.name":"k","encrypt.kms.key.id":"x"`)+` => 200
		GET ~ => 200 ["forAll","k"]
		POST ~/k/deks/wages-c {"encryptedKeyMaterial":"dHdv"} => 200
		GET ~/k/deks => 200 ["wages-c"]
		GET ~/k/deks/orders-value => 404
		GET ~/k/deks/wages-alias => 404
		DELETE ~/k/deks/wages-alias => 403
		PUT ~/k {"doc":"mine"} => 403
		DELETE ~/forAll => 403`)
	askKeys(t, owner, `PUT ~/k {"kmsProps":{"a":"b"}} => 403`)
}

func TestOneDEKWinsAcrossNodes(t *testing.T) {
	store := servertest.On(postgrestest.URL(t))
	nodes := []*servertest.Server{servertest.Start(t, store), servertest.Start(t, store)}
	askKeys(t, nodes[0], `POST ~ {"name":"k","kmsType":"t","kmsKeyId":"x"} => 200`)
	var racers sync.WaitGroup
	won := make(chan string, 16)
	for i := range cap(won) {
		racers.Go(func() {
			material := fmt.Sprintf("%04d", i)
			if status, answer := nodes[i%2].Send("POST", keksPath+"/k/deks/s", `{"encryptedKeyMaterial":"`+material+`"}`); status == 200 {
				won <- material
			} else if status != 409 {
				t.Error(answer)
			}
		})
	}
	racers.Wait()
	if len(won) != 1 {
		t.Fatalf("%d clients won", len(won))
	}
	material := <-won
	for _, node := range nodes {
		askKeys(t, node, `GET ~/k/deks/s => 200 "`+material+`"`)
	}
}
