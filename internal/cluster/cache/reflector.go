package cache

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
)

// pageSize is half of what a command asks for. All informers list at once, and each holds a page whole until it has
// trimmed it.
const pageSize = 250

// Kind says what an informer watches, and what it keeps.
type Kind[T Object] struct {
	Resource string
	// Namespace, Name and LabelSelector, if set, leave all other objects out.
	Namespace, Name, LabelSelector string
	// Example has the type that the API server sends, and Trim returns what is kept of one.
	Example runtime.Object
	Trim    func(runtime.Object) T
	// Indexes has, by an index's name, the values under which it lists an object.
	Indexes map[string]func(T) []string
}

// NewInformer returns an informer that is empty until it is run.
func NewInformer[T Object](group rest.Interface, kind Kind[T]) *Informer[T] {
	i := &Informer[T]{kind: kind, objects: map[string]map[string]T{}, indexes: map[string]map[string]sets.Set[T]{}}
	for name := range kind.Indexes {
		i.indexes[name] = map[string]sets.Set[T]{}
	}
	narrow := func(options *metav1.ListOptions) {
		options.LabelSelector = kind.LabelSelector
		if kind.Name != "" {
			options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, kind.Name).String()
		}
	}
	source := toolscache.NewFilteredListWatchFromClient(group, kind.Resource, kind.Namespace, narrow)
	source.ListWithContextFunc = i.trimEachPage(source.ListWithContextFunc)
	i.source = source
	return i
}

// trim returns what is kept of an object. It reuses the cached one if that has not changed, so that a list after an
// expired watch does not hold each object twice.
func (i *Informer[T]) trim(whole runtime.Object) T {
	var none T
	known, version := i.Get(nameOf(whole)), metadataOf(whole).GetResourceVersion()
	if known != none && version != "" && metadataOf(known).GetResourceVersion() == version {
		return known
	}
	return i.kind.Trim(whole)
}

// trimEachPage returns a list function that trims a page at a time. It ignores the reflector's options, with which the
// API server may answer in one page.
func (i *Informer[T]) trimEachPage(list toolscache.ListWithContextFunc) toolscache.ListWithContextFunc {
	pages := pager.ListPager{
		PageSize: pageSize,
		PageFn: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			page, err := list(ctx, options)
			if err != nil {
				return nil, err
			}
			header := page.(metav1.ListInterface)
			trimmed := &metainternal.List{
				ListMeta: metav1.ListMeta{ResourceVersion: header.GetResourceVersion(), Continue: header.GetContinue()},
			}
			return trimmed, meta.EachListItemWithAlloc(page, func(item runtime.Object) error {
				trimmed.Items = append(trimmed.Items, i.trim(item))
				return nil
			})
		},
	}
	return func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
		all, _, err := pages.List(ctx, metav1.ListOptions{})
		return all, err
	}
}

// The methods below are for the reflector.
var _ toolscache.TransformingStore = (*Informer[*Packed])(nil)

// Transformer trims each object of a streamed list as it arrives.
func (i *Informer[T]) Transformer() toolscache.TransformFunc {
	return func(whole any) (any, error) { return i.trim(whole.(runtime.Object)), nil }
}

// Add trims and stores a new object.
func (i *Informer[T]) Add(whole any) error { return i.Update(whole) }

// Update trims and stores a changed object.
func (i *Informer[T]) Update(whole any) error {
	object := i.trim(whole.(runtime.Object))
	i.set(nameOf(object), object)
	return nil
}

// Delete removes an object.
func (i *Informer[T]) Delete(whole any) error {
	var none T
	i.set(nameOf(whole.(runtime.Object)), none)
	return nil
}

// Replace stores a list that has been trimmed in place of all objects, and reports only what differs.
func (i *Informer[T]) Replace(list []any, _ string) error {
	var none T
	listed := make(sets.Set[T], len(list))
	for _, item := range list {
		object := item.(T)
		listed.Insert(object)
		i.set(nameOf(object), object)
	}
	for _, object := range i.All() {
		if !listed.Has(object) {
			i.set(nameOf(object), none)
		}
	}
	i.synced.Store(true)
	return nil
}

// Resync does nothing. There is no resync period, so it is never called.
func (i *Informer[T]) Resync() error { return nil }
