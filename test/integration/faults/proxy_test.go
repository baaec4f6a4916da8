//go:build unix

package faults_test

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/holdfast-k8s/holdfast/internal/sandbox"
)

// proxy lies between Holdfast and the API server.
type proxy struct {
	kubeconfig string
	forward    http.Handler
	// While failing is set, one call in three is refused, or is carried out and then reported as failed.
	failing                       atomic.Bool
	failed, renewals, otherWrites atomic.Int64
	// before, if set, is called with each request other than a watch.
	before atomic.Pointer[func(*http.Request)]

	mu      sync.Mutex
	random  *rand.Rand
	watches map[*http.Request]context.CancelFunc
	// stale counts, by path, the watches that are still to be told that their version is too old.
	stale map[string]int
}

func newProxy(t *testing.T, s *sandbox.Sandbox, seed uint64) *proxy {
	target, err := url.Parse(s.Config.Host)
	must(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.Transport, err = rest.TransportFor(s.Config)
	must(t, err)
	forward.FlushInterval, forward.ErrorLog = -1, log.New(io.Discard, "", 0)
	p := &proxy{
		kubeconfig: filepath.Join(s.Dir, "proxy.kubeconfig"), forward: forward,
		random:  rand.New(rand.NewPCG(seed, 0)),
		watches: map[*http.Request]context.CancelFunc{}, stale: map[string]int{},
	}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"proxy": {Server: server.URL}},
		Contexts: map[string]*clientcmdapi.Context{"proxy": {Cluster: "proxy"}}, CurrentContext: "proxy",
	}, p.kubeconfig))
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("watch") == "true" {
		p.watch(w, r)
		return
	}
	if before := p.before.Load(); before != nil {
		(*before)(r)
	}
	if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/leases/") {
		p.renewals.Add(1)
	} else if r.Method != http.MethodGet {
		p.otherWrites.Add(1)
	}
	p.mu.Lock()
	lot := p.random.IntN(12)
	p.mu.Unlock()
	if !p.failing.Load() || lot >= 4 {
		p.forward.ServeHTTP(w, r)
		return
	}
	p.failed.Add(1)
	if lot == 3 {
		p.forward.ServeHTTP(httptest.NewRecorder(), r)
	}
	codes := []int32{409, 429, 500, 500}
	reasons := []metav1.StatusReason{"Conflict", "TooManyRequests", "InternalError", "InternalError"}
	refuse(w, codes[lot], reasons[lot])
}

func (p *proxy) watch(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	p.mu.Lock()
	expired := p.stale[r.URL.Path] > 0 && r.URL.Query().Get("resourceVersion") != ""
	if expired {
		p.stale[r.URL.Path]--
	} else {
		p.watches[r] = cancel
	}
	p.mu.Unlock()
	if expired {
		refuse(w, http.StatusGone, metav1.StatusReasonExpired)
		return
	}
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.watches, r)
	}()
	p.forward.ServeHTTP(w, r.WithContext(ctx))
}

// expireWatches cuts every watch, so that it has to list again, and counts them.
func (p *proxy) expireWatches() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.stale)
	for r, cancel := range p.watches {
		p.stale[r.URL.Path]++
		cancel()
	}
	return len(p.watches)
}

func refuse(w http.ResponseWriter, code int32, reason metav1.StatusReason) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(code))
	_ = json.NewEncoder(w).Encode(metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: code,
		Reason: reason, Message: "injected",
	})
}
