package encrypt

import (
	"crypto/rand"
	"fmt"

	aead "github.com/tink-crypto/tink-go/v2/aead/subtle"
	daead "github.com/tink-crypto/tink-go/v2/daead/subtle"
	gcmpb "github.com/tink-crypto/tink-go/v2/proto/aes_gcm_go_proto"
	sivpb "github.com/tink-crypto/tink-go/v2/proto/aes_siv_go_proto"
	"google.golang.org/protobuf/proto"

	"github.com/stempel-registry/stempel/client"
)

var keySizes = map[client.Algorithm]int{client.AES128GCM: 16, client.AES256GCM: 32, client.AES256SIV: 64}

// cipher is one of Tink's primitives, with no key prefix in its output.
type cipher struct {
	seal, open func(text, associatedData []byte) ([]byte, error)
}

// newMaterial makes a data key as Confluent's clients wrap it: Tink's message
// for one key, not a key set.
func newMaterial(a client.Algorithm) ([]byte, error) {
	key := make([]byte, keySizes[a])
	_, _ = rand.Read(key) // It never fails.
	if a == client.AES256SIV {
		return proto.Marshal(&sivpb.AesSivKey{KeyValue: key})
	}
	return proto.Marshal(&gcmpb.AesGcmKey{KeyValue: key})
}

func newCipher(a client.Algorithm, material []byte) (cipher, error) {
	var key interface {
		proto.Message
		GetKeyValue() []byte
	} = &gcmpb.AesGcmKey{}
	if a == client.AES256SIV {
		key = &sivpb.AesSivKey{}
	}
	if proto.Unmarshal(material, key) != nil || len(key.GetKeyValue()) != keySizes[a] {
		return cipher{}, fmt.Errorf("it is not a key for %s", a)
	}
	if a == client.AES256SIV {
		siv, err := daead.NewAESSIV(key.GetKeyValue())
		return cipher{siv.EncryptDeterministically, siv.DecryptDeterministically}, err
	}
	gcm, err := aead.NewAESGCM(key.GetKeyValue())
	return cipher{gcm.Encrypt, gcm.Decrypt}, err
}
