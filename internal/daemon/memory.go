package daemon

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// Headroom is how many bytes a heap of middling size may grow by between two collections.
type Headroom uint64

// The controller has more, as it decodes every pod in the cluster, and so makes far more garbage.
const (
	WebhookHeadroom    Headroom = leastGrowthBytes
	ControllerHeadroom Headroom = 72 << 20
)

// A small heap may always grow by leastGrowthBytes, and a large one by leastGrowthPercent.
const leastGrowthBytes, leastGrowthPercent = 24 << 20, 22

var memoryTuned sync.Once

// TuneMemory suits the garbage collector to a long-running process whose heap is mostly caches. Only
// the first call counts.
func TuneMemory(headroom Headroom) {
	memoryTuned.Do(func() { tuneMemory(headroom) })
}

func tuneMemory(headroom Headroom) {
	// The chart sets GOMEMLIMIT to the container's whole limit, which must also
	// hold the program itself and what a burst allocates during a collection.
	if limit := debug.SetMemoryLimit(-1); limit != math.MaxInt64 {
		debug.SetMemoryLimit(limit / 3 * 2)
	}
	if os.Getenv("GOGC") == "" {
		paceCollector(headroom)
	}
}

// paceCollector sets GOGC from the size of the live heap, and runs again after each collection. No fixed value suits
// both a small heap, which would be collected every few hundred reviews, and a large one, which must not double.
func paceCollector(headroom Headroom) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(headroom.growthPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), paceCollector, headroom)
}

// growthPercent returns the GOGC for a heap. It lets the heap grow by half, until that takes more than the headroom.
// Go's doubling would also double a burst's garbage, as what is allocated during a collection counts as live.
func (h Headroom) growthPercent(liveBytes uint64) int {
	const smallestHeap = 4 << 20
	growth := max(leastGrowthBytes, min(liveBytes/2, uint64(h)))
	return max(leastGrowthPercent, int(100*growth/max(liveBytes, smallestHeap)))
}
