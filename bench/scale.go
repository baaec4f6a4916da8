package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/holdfast-k8s/holdfast/bench/synthetic"
)

// scaled returns a multiple of the small cluster, and its description.
func scaled(times int) ([]synthetic.Object, string) {
	shape, pods := synthetic.Shape{Nodes: 500 * times, Namespaces: 100 * times, Sets: 1667 * times}, 15_000*times
	return synthetic.Settled(shape, pods), fmt.Sprintf("%d nodes, %d pods, %d claims", shape.Nodes, pods, shape.Sets*synthetic.Replicas)
}

func runScale(ctx context.Context, o options, dir string, out io.Writer) error {
	if err := prepareDaemons(ctx, dir); err != nil {
		return err
	}
	for _, streams := range []bool{true, false} {
		small, err := measureSynthetic(ctx, o, dir, out, 1, streams)
		if err != nil {
			return err
		}
		large, err := measureSynthetic(ctx, o, dir, out, 10, streams)
		if err != nil {
			return err
		}
		var goals string
		for i, d := range daemons {
			goals += d.goals(small[i], large[i])
		}
		if _, err := fmt.Fprintln(out, goals); err != nil {
			return err
		}
	}
	return nil
}

func (d daemon) goals(small, large footprint) string {
	linear := large.wall <= mostGrowth*small.wall && large.cpu <= mostGrowth*small.cpu && large.memory <= mostGrowth*small.memory
	return fmt.Sprintf("%s: under %d MB: %s. Time to ready grows %s, CPU %s and memory %s, at most %dx: %s. No writes: %s.\n",
		d.name, d.mostMemory, verdict(large.memory < d.mostMemory*1e6),
		ratio(large.wall, small.wall), ratio(large.cpu, small.cpu), ratio(large.memory, small.memory), mostGrowth, verdict(linear),
		verdict(small.writes+large.writes == 0))
}

// measureSynthetic prints and returns each daemon's median cost, with the calls of all its runs.
func measureSynthetic(ctx context.Context, o options, dir string, out io.Writer, times int, streams bool) ([]footprint, error) {
	objects, size := scaled(times)
	api, err := synthetic.Serve(objects)
	if err != nil {
		return nil, err
	}
	defer api.Close()
	api.Streams.Store(streams)
	if err := os.WriteFile(filepath.Join(dir, "kubeconfig"), fmt.Appendf(nil, syntheticKubeconfig, api.URL), 0o600); err != nil {
		return nil, err
	}
	lists := "paged"
	if streams {
		lists = "streamed"
	}
	table := footprintHeader(fmt.Sprintf("Synthetic API server, %s lists: %s", lists, size))
	var footprints []footprint
	for _, d := range daemons {
		flags := []string{"--kubeconfig=kubeconfig"}
		if d.name == "controller" {
			// The server stores nothing, so it cannot keep a lease.
			flags = append(flags, "--leader-elect=false")
		}
		var c command
		for range o.rounds {
			spent, _, err := d.measure(ctx, dir, 0, flags...)
			if err != nil {
				return nil, err
			}
			c.runs = append(c.runs, spent)
		}
		f := footprint{c.median(), api.Writes.Swap(0), api.PodReads.Swap(0)}
		if unknown := api.Unknown.Load(); unknown > 0 {
			err = fmt.Errorf("the %s made %d reads that the synthetic server cannot answer", d.name, unknown)
		}
		if err := errors.Join(err, d.verify(f)); err != nil {
			return nil, err
		}
		table, footprints = table+f.row(d.name), append(footprints, f)
	}
	_, err = fmt.Fprintln(out, table)
	return footprints, err
}
