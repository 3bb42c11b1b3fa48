package encrypt

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/serde/rules"
)

const (
	kekParam       = "encrypt.kek.name"
	kmsTypeParam   = "encrypt.kms.type"
	kmsKeyParam    = "encrypt.kms.key.id"
	algorithmParam = "encrypt.dek.algorithm"
	expiryParam    = "encrypt.dek.expiry.days"
	// alternatesProperty is among a KEK's kmsProps.
	alternatesProperty = "encrypt.alternate.kms.key.ids"
)

type params struct {
	kekName, kmsType, kmsKeyID string
	algorithm                  client.Algorithm
	expiryDays                 int64
}

func (p params) rotates() bool { return p.expiryDays > 0 }

func readParams(rule rules.Rule) (params, error) {
	p := params{algorithm: client.AES256GCM}
	p.kmsType, _ = rule.Param(kmsTypeParam)
	p.kmsKeyID, _ = rule.Param(kmsKeyParam)
	if p.kekName, _ = rule.Param(kekParam); p.kekName == "" {
		return p, errors.New("the parameter " + kekParam + " is missing")
	}
	if name, ok := rule.Param(algorithmParam); ok {
		if p.algorithm = client.Algorithm(name); keySizes[p.algorithm] == 0 {
			return p, fmt.Errorf("%s is %q: use AES128_GCM, AES256_GCM or AES256_SIV", algorithmParam, name)
		}
	}
	if text, ok := rule.Param(expiryParam); ok {
		var err error
		if p.expiryDays, err = strconv.ParseInt(text, 10, 32); err != nil || p.expiryDays < 0 {
			return p, fmt.Errorf("%s is %q: use a number of days, or 0 for never", expiryParam, text)
		}
	}
	return p, nil
}
