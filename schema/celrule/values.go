package celrule

import (
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"time"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
)

// adapter turns the values of an [Input] into CEL's, as far as a rule looks.
type adapter struct{}

func (a adapter) NativeToValue(value any) ref.Val {
	switch value := value.(type) {
	case nil:
		return types.NullValue
	case string:
		return types.String(value)
	case int64:
		return types.Int(value)
	case float64:
		return types.Double(value)
	case bool:
		return types.Bool(value)
	case []byte:
		return types.Bytes(value)
	case map[string]any:
		return types.NewStringInterfaceMap(a, value)
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return types.Int(whole)
		}
		return types.String(value).ConvertToType(types.DoubleType)
	case time.Time:
		return types.Timestamp{Time: value}
	case time.Duration:
		return types.Duration{Duration: value}
	case big.Rat:
		return decimalOfRatio(&value)
	case uuid.UUID:
		return types.String(value.String())
	case ref.Val:
		return value
	case Record:
		return record{value}
	case proto.Message:
		return protoValue(value.ProtoReflect())
	}
	return a.reflected(reflect.ValueOf(value))
}

func (a adapter) reflected(value reflect.Value) ref.Val {
	switch kind := value.Kind(); {
	case value.CanInt():
		return types.Int(value.Int())
	case value.CanUint():
		return types.Uint(value.Uint())
	case value.CanFloat():
		return types.Double(value.Float())
	case kind == reflect.String:
		return types.String(value.String())
	case kind == reflect.Bool:
		return types.Bool(value.Bool())
	case kind == reflect.Pointer && value.IsNil():
		return types.NullValue
	case kind == reflect.Pointer:
		return a.NativeToValue(value.Elem().Interface())
	case kind == reflect.Map:
		return types.NewDynamicMap(a, value.Interface())
	case kind != reflect.Slice && kind != reflect.Array:
		return types.NewErr("a rule cannot read a value of type %v", value.Type())
	case value.Type().Elem().Kind() == reflect.Uint8:
		data := make([]byte, value.Len())
		reflect.Copy(reflect.ValueOf(data), value)
		return types.Bytes(data)
	}
	return types.NewDynamicList(a, value.Interface())
}

// keyed is a list, map or record.
type keyed interface {
	traits.Iterable
	traits.Indexer
	traits.Sizer
}

// native turns a result into what [Program.Transform] promises.
func native(value ref.Val) (any, error) {
	switch value := value.(type) {
	case *types.Err:
		return nil, value
	case types.Null:
		return nil, nil
	case record:
		return value.Value(), nil
	case traits.Lister:
		items := []any{}
		for each := value.Iterator(); each.HasNext() == types.True; {
			item, err := native(each.Next())
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		return items, nil
	case traits.Mapper:
		entries := map[string]any{}
		for each := value.Iterator(); each.HasNext() == types.True; {
			key := each.Next()
			item, err := native(value.Get(key))
			if err != nil {
				return nil, err
			}
			entries[fmt.Sprint(key.Value())] = item
		}
		return entries, nil
	}
	return value.Value(), nil
}

// record is a map to a rule, but no traits.Mapper, on which has() could not
// tell a Protobuf field that is unset from one that is set.
type record struct{ Record }

func (r record) Type() ref.Type { return types.MapType }
func (r record) Size() ref.Val  { return types.Int(len(r.FieldNames())) }

func (r record) Value() any {
	if message, ok := r.Record.(protoRecord); ok {
		return message.Interface()
	}
	return r.Record
}

func (r record) Get(key ref.Val) ref.Val {
	name, _ := key.(types.String)
	value, ok := r.Field(string(name))
	if !ok {
		return types.NewErr("no such key: %v", key)
	}
	return adapter{}.NativeToValue(value)
}

func (r record) Contains(key ref.Val) ref.Val {
	name, _ := key.(types.String)
	_, ok := r.Field(string(name))
	return types.Bool(ok)
}

func (r record) IsSet(key ref.Val) ref.Val {
	if message, ok := r.Record.(protoRecord); ok {
		name, _ := key.(types.String)
		return types.Bool(message.isSet(string(name)))
	}
	return r.Contains(key)
}

func (r record) Iterator() traits.Iterator {
	return types.NewStringList(adapter{}, r.FieldNames()).Iterator()
}

func (r record) Equal(other ref.Val) ref.Val {
	if message, ok := r.Value().(proto.Message); ok {
		if second, ok := other.Value().(proto.Message); ok {
			return types.Bool(proto.Equal(message, second))
		}
	}
	second, ok := other.(keyed)
	if !ok || other.Type() != types.MapType || second.Size() != r.Size() {
		return types.False
	}
	for _, name := range r.FieldNames() {
		if types.Equal(r.Get(types.String(name)), second.Get(types.String(name))) != types.True {
			return types.False
		}
	}
	return types.True
}

func (r record) ConvertToNative(to reflect.Type) (any, error) {
	return nil, fmt.Errorf("a record is no %v", to)
}

func (r record) ConvertToType(to ref.Type) ref.Val {
	if to == types.TypeType {
		return types.MapType
	}
	return types.NewErr("a record is no %s", to.TypeName())
}
