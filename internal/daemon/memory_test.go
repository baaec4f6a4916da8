package daemon

import "testing"

func TestHowFarAHeapMayGrow(t *testing.T) {
	const mebibyte = 1 << 20
	for headroom, percents := range map[Headroom]map[uint64]int{
		WebhookHeadroom:    {0: 600, 8: 300, 24: 100, 96: 25, 128: 22, 1000: 22},
		ControllerHeadroom: {0: 600, 8: 300, 24: 100, 32: 75, 72: 50, 144: 50, 288: 25, 1000: 22},
	} {
		for live, want := range percents {
			if got := headroom.growthPercent(live * mebibyte); got != want {
				t.Errorf("with %d MiB of headroom, %d MiB may grow by %d%%, want %d%%",
					headroom/mebibyte, live, got, want)
			}
		}
	}
}
