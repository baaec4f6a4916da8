package review

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/bytedance/sonic"
	"github.com/bytedance/sonic/option"
	kubejson "sigs.k8s.io/json"
)

// fast only finds the end of a value that it skips, without checking the inside.
var fast = sonic.Config{CaseSensitive: true, ValidateString: true, NoValidateJSONSkip: true}.Froze()

// unmarshal leaves the last word, and the wording of any error, to Kubernetes' own decoder.
func unmarshal[T Header | Review](body string) (*envelope[T], error) {
	// On a platform that sonic does not support, it ignores letter case.
	if result := new(envelope[T]); sonic.APIKind == sonic.UseSonicJSON && fast.UnmarshalFromString(body, result) == nil {
		return result, nil
	}
	return unmarshalSlowly[T](body)
}

func unmarshalSlowly[T Header | Review](body string) (*envelope[T], error) {
	result := new(envelope[T])
	return result, kubejson.UnmarshalCaseSensitivePreserveInts([]byte(body), result)
}

// stringMap is for labels and the like.
type stringMap map[string]string

// UnmarshalJSON keeps a null from the fast decoder, which would skip it for a
// repeated key where Kubernetes' own empties the value.
func (m *stringMap) UnmarshalJSON(text []byte) error {
	plain, borrowed := (*map[string]string)(m), unsafe.String(unsafe.SliceData(text), len(text))
	if !strings.Contains(borrowed, "null") && fast.UnmarshalFromString(borrowed, plain) == nil {
		return nil
	}
	return kubejson.UnmarshalCaseSensitivePreserveInts(text, plain)
}

// Prepare compiles the decoder to its full depth, which the first review of each kind would otherwise wait for.
func Prepare() {
	// A decoder that does not compile fails on each review too, and the slow one takes over.
	_ = sonic.PretouchMany([]reflect.Type{reflect.TypeFor[envelope[Review]](), reflect.TypeFor[map[string]string]()}, option.WithCompileRecursiveDepth(16))
}
