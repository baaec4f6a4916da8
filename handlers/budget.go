package handlers

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
)

// sizeClasses each have room of their own, so that larger bodies never crowd out smaller ones.
var sizeClasses = [...]struct{ largest, room int64 }{
	// There is a first buffer for every connection that the server allows, and some to spare.
	{firstRead, 28 << 20},
	{256 << 10, 8 << 20},
	{maxBody + 1, 16 << 20},
}

// An ordinary review has some 500 values.
const (
	// A body of more than manyValues can decode to over a megabyte, so only maxCrowded are worked on at once.
	manyValues = 1_500
	maxCrowded = 4
	// One of more than heavyValues can decode to many megabytes, and is worked on alone.
	heavyValues = 5_000
)

// budget bounds the memory that requests hold. One that is shed gets a 503, which the API server treats by the failure policy.
type budget struct {
	used [len(sizeClasses)]atomic.Int64
	// heavy and crowded hold the turns of reviews that decode into many times their size.
	heavy, crowded chan struct{}
}

func newBudget() *budget {
	return &budget{heavy: make(chan struct{}, 1), crowded: make(chan struct{}, maxCrowded)}
}

// share is what one request holds.
type share struct {
	*budget
	held  [len(sizeClasses)]int64
	turn  chan struct{}
	first *[firstRead]byte
}

var firstBuffers = sync.Pool{New: func() any { return new([firstRead]byte) }}

// buffer returns an empty one of a size, which is valid until release.
func (s *share) buffer(size int) []byte {
	if s.first != nil {
		return make([]byte, 0, size)
	}
	s.first = firstBuffers.Get().(*[firstRead]byte)
	return s.first[:0]
}

// grow raises the share to a size, and reports whether there was room.
func (s *share) grow(size int) bool {
	class := 0
	for int64(size) > sizeClasses[class].largest {
		class++
	}
	more := int64(size) - s.held[class]
	for {
		// A request that does not fit takes nothing, even for a moment, or it would shed others.
		used := s.used[class].Load()
		if used+more > sizeClasses[class].room {
			return false
		}
		if s.used[class].CompareAndSwap(used, used+more) {
			s.held[class] += more
			return true
		}
	}
}

// takeTurn reports whether a body may be decoded. An ordinary one never waits.
func (s *share) takeTurn(ctx context.Context, body string) bool {
	values := strings.Count(body, ",") + strings.Count(body, "[")
	if values <= manyValues {
		return true
	}
	turns := s.crowded
	if values > heavyValues {
		turns = s.heavy
	}
	select {
	case turns <- struct{}{}:
		s.turn = turns
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *share) endTurn() {
	if s.turn != nil {
		<-s.turn
		s.turn = nil
	}
}

func (s *share) release() {
	s.endTurn()
	for class, held := range s.held {
		if held > 0 {
			s.used[class].Add(-held)
		}
	}
	if s.first != nil {
		firstBuffers.Put(s.first)
	}
}
