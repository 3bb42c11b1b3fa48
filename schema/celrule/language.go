package celrule

import (
	"net/mail"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"github.com/google/uuid"
)

// dialect is CEL with all that any of Confluent's clients adds to it.
type dialect struct {
	env *cel.Env
	// signatures holds, for each overload, its result and then its operands.
	signatures map[string][][]kinds
	bindings   map[string]*functions.Overload
}

var (
	namespaces       = []string{"math", "strings", "decimals", "variants"}
	variantFunctions = []string{
		"variant", "variants.parseJson", "variants.tryParseJson", "variants.type", "variants.isNull", "variants.path",
		"variants.field", "variants.index", "variants.as", "variants.tryAs", "variants.toJson",
	}
)

// language is built when the first rule needs it.
var language = sync.OnceValue(func() *dialect {
	options := append(decimalFunctions(),
		cel.CustomTypeAdapter(adapter{}), ext.Strings(), ext.Math(),
		cel.Macros(cel.ReceiverMacro("reduce", 4, expandReduce), cel.ReceiverMacro("min", 0, expandMin)),
		cel.Function("timestamp", cel.Overload("timestamp_at_precision", []*cel.Type{cel.IntType, cel.IntType}, cel.TimestampType, cel.BinaryBinding(timestampAt))),
		textTest("isEmail", isEmail), textTest("isHostname", isHostname), textTest("isUri", isURI), textTest("isUriRef", isURIRef),
		textTest("isUuid", func(text string) bool { return uuid.Validate(text) == nil }),
		addressTest("isIpv4", netip.Addr.Is4), addressTest("isIpv6", netip.Addr.Is6),
	)
	for _, name := range variantFunctions {
		options = append(options, cel.Function(name,
			cel.Overload(name+"_1", []*cel.Type{cel.DynType}, cel.DynType), cel.Overload(name+"_2", []*cel.Type{cel.DynType, cel.DynType}, cel.DynType)))
	}
	env, err := cel.NewEnv(options...)
	if err != nil {
		panic(err)
	}
	d := &dialect{env: env, signatures: map[string][][]kinds{}, bindings: map[string]*functions.Overload{}}
	for name, function := range env.Functions() {
		for _, overload := range function.OverloadDecls() {
			signature := []kinds{kindsOf(overload.ResultType())}
			for _, operand := range overload.ArgTypes() {
				signature = append(signature, kindsOf(operand))
			}
			d.signatures[name] = append(d.signatures[name], signature)
		}
		bindings, err := function.Bindings()
		if err != nil {
			panic(err)
		}
		for _, binding := range bindings {
			d.bindings[binding.Operator] = binding
		}
	}
	for name, extra := range extensions {
		d.signatures[name] = append(d.signatures[name], extra.signatures...)
		d.bindings[name] = &functions.Overload{Operator: name, Function: extra.before(d.bindings[name])}
	}
	for name, want := range map[string]bool{operators.Equals: true, operators.NotEquals: false} {
		d.bindings[name] = &functions.Overload{Operator: name, Binary: func(a, b ref.Val) ref.Val {
			return types.Bool((types.Equal(a, b) == types.True) == want)
		}}
	}
	return d
})

func timestampAt(count, precision ref.Val) ref.Val {
	var at time.Time
	switch n := int64(count.(types.Int)); precision.(types.Int) {
	case 0:
		return count.ConvertToType(types.TimestampType)
	case 3:
		at = time.UnixMilli(n)
	case 6:
		at = time.UnixMicro(n)
	case 9:
		at = time.Unix(0, n)
	default:
		return types.NewErr("a timestamp's precision is 0, 3, 6 or 9")
	}
	return types.Timestamp{Time: at.UTC()}
}

func textTest(name string, test func(string) bool) cel.EnvOption {
	return cel.Function(name, cel.MemberOverload(name+"_string", []*cel.Type{cel.StringType}, cel.BoolType,
		cel.UnaryBinding(func(text ref.Val) ref.Val { return types.Bool(test(string(text.(types.String)))) })))
}

func addressTest(name string, test func(netip.Addr) bool) cel.EnvOption {
	return cel.Function(name,
		cel.MemberOverload(name+"_string", []*cel.Type{cel.StringType}, cel.BoolType, cel.UnaryBinding(func(text ref.Val) ref.Val {
			address, err := netip.ParseAddr(string(text.(types.String)))
			return types.Bool(err == nil && test(address))
		})),
		cel.MemberOverload(name+"_bytes", []*cel.Type{cel.BytesType}, cel.BoolType, cel.UnaryBinding(func(packed ref.Val) ref.Val {
			address, ok := netip.AddrFromSlice(packed.(types.Bytes))
			return types.Bool(ok && test(address))
		})))
}

func isEmail(text string) bool {
	address, err := mail.ParseAddress(text)
	local, host, _ := strings.Cut(text, "@")
	return err == nil && address.Address == text && len(text) <= 254 && len(local) <= 64 && isHostname(host)
}

var hostLabel = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?$`) })

func isHostname(text string) bool {
	var last string
	for label := range strings.SplitSeq(strings.TrimSuffix(text, "."), ".") {
		if last = label; len(label) > 63 || !hostLabel().MatchString(label) {
			return false
		}
	}
	return len(text) <= 253 && strings.Trim(last, "0123456789") != ""
}

func isURI(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.IsAbs()
}

func isURIRef(text string) bool {
	_, err := url.Parse(text)
	return err == nil
}
